"""The built-in report formats. Each is imported only when it is asked for."""

from lobbi_hooks.core.report import Display, Format, Report
from lobbi_hooks.hookspecs import hookimpl


def _terminal(report: Report, display: Display) -> str:
    if display.gate:
        from lobbi_hooks.reports import verdict

        return verdict.render(report, display)
    from lobbi_hooks.reports import dashboard

    return dashboard.render(report, display)


def _json(report: Report, _: Display) -> str:
    from lobbi_hooks.reports import json_report

    return json_report.render(report)


_FORMATS = [Format("terminal", _terminal), Format("json", _json)]


@hookimpl
def lobbi_formats() -> list[Format]:
    return _FORMATS
