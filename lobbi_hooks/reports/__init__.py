"""The built-in report formats. Each is imported only when it is asked for."""

from functools import partial
from importlib import import_module

from lobbi_hooks.core.report import Display, Format, Report
from lobbi_hooks.hookspecs import hookimpl


def _render(module: str, *arguments: object) -> str:
    return str(import_module(f"{__name__}.{module}").render(*arguments))


def _terminal(report: Report, display: Display) -> str:
    return _render("verdict" if display.gate else "dashboard", report, display)


_FORMATS = [
    Format("terminal", _terminal),
    Format("json", lambda report, _: _render("json_report", report)),
    Format("html", partial(_render, "html")),
    Format("markdown", partial(_render, "markdown")),
    Format("sarif", lambda report, _: _render("sarif", report)),
    Format("github", lambda report, display: _render("github", report, _terminal(report, display))),
    Format("gitlab", lambda report, _: _render("gitlab", report)),
    Format("junit", lambda report, _: _render("junit", report)),
]


@hookimpl
def lobbi_formats() -> list[Format]:
    return _FORMATS
