"""The findings for tooling that some members of a workspace lack."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.tooling import Setup, Tooling
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.manifests.tools import TOOLS, Purpose
from lobbi_hooks.project.project import Project

# Someone may well run it by hand or from an editor.
_ONLY_INSTALLED = 0.5


def where(lacking: Sequence[Setup], tooling: Tooling) -> str:
    """Names the members, unless the gap is the whole project's."""
    if len(lacking) == len(tooling.setups):
        return ""
    return f" in {listing([one.folder or 'the root' for one in lacking])}"


def missing_tool(project: Project, purpose: Purpose, noun: str) -> Iterator[Hit]:
    """One hit however many members lack the tool: one setting at the root serves them all."""
    tooling = project.once(Tooling)
    lacking = [one for one in tooling.setups if purpose not in one.served]
    if not lacking:
        return
    idle = sorted({tool for one in lacking for tool in one.installed if purpose in TOOLS[tool]})
    message = f"No {noun} is configured or run for the Python code{where(lacking, tooling)}"
    message += f", though it depends on {listing(idle)}." if idle else "."
    anchor = Anchor(digest("python", purpose))
    yield Hit(message, anchor=anchor, confidence=_ONLY_INSTALLED if idle else None)
