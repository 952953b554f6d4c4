"""A rule's hits in one function, before the rest of the project has a say."""

from textwrap import dedent, indent

from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.source import Role, SourceFile
from scripts import script

_IMPORTS = "import copy, csv, io, json\n"


def in_python(rule, body):
    """`body` is that of `work(rows, others, value)`."""
    source = f"{_IMPORTS}async def work(rows, others, value):\n{indent(dedent(body), '    ')}"
    module = PythonModule(SourceFile("a.py", Role.SOURCE, source.encode()))
    return list(rule.find(module, RuleSettings()))


def in_js(rule, body):
    source = f"import fs from 'node:fs';\nasync function work(rows, others, value) {{\n{body}\n}}"
    return list(rule.find_in_js(script(source, "a.tsx"), RuleSettings()))
