"""Which functions each function of a JS/TS file calls or hands on."""

from collections import defaultdict

from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import CALLS, FUNCTIONS, arguments_of, function_of

Callees = dict[str, tuple[str, ...]]
"""References, by the key of the function that makes them; the file's own level has an empty key."""


def callees_of(script: Script) -> Callees:
    key, reference_of = script.naming.key, script.references.of
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for call in script.tree.nodes(*CALLS):
        handed = (arg for arg in arguments_of(call) if arg.kind in (*FUNCTIONS, "identifier"))
        references = (script.references.called(call), *map(reference_of, handed))
        found[key(function_of(call))] |= {ref: None for ref in references if ref and ":" in ref}
    return {caller: tuple(references) for caller, references in found.items() if references}
