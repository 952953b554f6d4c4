"""The part of the tests phase that a project earns by how much of it is tested."""

from lobbi_hooks.core.finding import Severity
from lobbi_hooks.core.score import scale_for
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.mentions import TOOL_SETTINGS
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.coverage import load_coverage
from lobbi_hooks.project.project import Project, outlines_of

_UNTESTED, _NEARLY = 0.1, 0.97


def lines_by_path(project: Project, role: Role) -> dict[str, int]:
    return {
        path: outline.lines_of_code
        for language in (PYTHON, JAVASCRIPT)
        for path, outline in project.facts(outlines_of(language)).items()
        if outline.role is role and outline.lines_of_code and not TOOL_SETTINGS.search(path)
    }


def covered_share(project: Project) -> float | None:
    """Of the source that the report measures. None without one."""
    coverage = project.once(load_coverage)
    sources = lines_by_path(project, Role.SOURCE) if coverage else {}
    ran = [value for path, lines in coverage.items() if path in sources for value in lines.values()]
    return sum(ran) / len(ran) if ran else None


def scale_of(share: float) -> float:
    """For a project that has this share of the tests that it should."""
    grade = _UNTESTED + (_NEARLY - _UNTESTED) * min(share, 1.0)
    return scale_for(grade, Severity.HIGH)
