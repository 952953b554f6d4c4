"""The public interface, for plugins and for programs that run a scan. The rest may change."""

from lobbi_hooks.analysis.handlers import HANDLER_FACTS, Handler, Handlers
from lobbi_hooks.analysis.imports import ImportGraph
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.errors import LobbiError, UnreadableError
from lobbi_hooks.core.finding import SAME_CODE, Anchor, Evidence, Finding, Hit, Remedy, Severity
from lobbi_hooks.core.report import Display, Format, Report
from lobbi_hooks.core.rule import Declined, Example, Phase, Rule, RuleSettings, Tally
from lobbi_hooks.hookspecs import hookimpl
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.markup.page import PAGE, Page
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.text import TextFile, text_language
from lobbi_hooks.project.extractor import Extractor, FileCheck, ProjectCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.rule_index import rules_in
from lobbi_hooks.scan import Options, scan_folder

__all__ = [
    "HANDLER_FACTS",
    "JAVASCRIPT",
    "PAGE",
    "PYTHON",
    "SAME_CODE",
    "STRUCTURE",
    "Anchor",
    "Declined",
    "Display",
    "Evidence",
    "Example",
    "Extractor",
    "FileCheck",
    "Finding",
    "Format",
    "Handler",
    "Handlers",
    "Hit",
    "ImportGraph",
    "LobbiError",
    "Options",
    "Page",
    "Phase",
    "Project",
    "ProjectCheck",
    "PythonModule",
    "Remedy",
    "Report",
    "Role",
    "Rule",
    "RuleSettings",
    "Script",
    "Severity",
    "Symbol",
    "Symbols",
    "Tally",
    "TextFile",
    "UnreadableError",
    "hookimpl",
    "rules_in",
    "scan_folder",
    "text_language",
]
