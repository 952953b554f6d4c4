"""The findings for tooling that some members of a workspace lack."""

from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.javascript.tooling import JsTooling, purposes_of_package
from lobbi_hooks.analysis.javascript.workspace import JS_WORKSPACE, JsWorkspace
from lobbi_hooks.analysis.tooling import Setup, Tooling
from lobbi_hooks.analysis.workspace import WORKSPACE
from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.manifests.tools import known_tools
from lobbi_hooks.phases.health.toolchains import Toolchain, toolchains
from lobbi_hooks.project.project import Project

TOOLING_FACTS = (*WORKSPACE, *JS_WORKSPACE)

# Someone may well run it by hand or from an editor.
_ONLY_INSTALLED = 0.5


def where(lacking: Sequence[Setup], tooling: Tooling | JsTooling) -> str:
    """Names the members, unless the gap is the whole project's."""
    if len(lacking) == len(tooling.setups):
        return ""
    return f" in {listing([setup.folder or 'the root' for setup in lacking])}"


def anchor_of(toolchain: Toolchain, purpose: Purpose) -> Anchor:
    return Anchor(digest(toolchain.language.lower(), purpose))


def share_of(toolchain: Toolchain, project: Project) -> float:
    """Of the code. A tool that both languages lack is so paid for once."""
    scripts = project.once(JsWorkspace)
    js = sum(sum(member.code.values()) for member in scripts.members)
    if len(project.once(toolchains)) == 1 or not js + scripts.python_lines:
        return 1.0
    own = scripts.python_lines if toolchain.language == "Python" else js
    return round(own / (js + scripts.python_lines), 2)


def missing_tool(project: Project, purpose: Purpose, noun: str) -> Iterator[Hit]:
    """One hit a language, however many members lack the tool: the root's would serve them all."""
    for toolchain in project.once(toolchains):
        tooling = toolchain.tooling
        lacking = [setup for setup in tooling.setups if purpose not in setup.served]
        if not lacking:
            continue
        installed = sorted({tool for setup in lacking for tool in setup.installed})
        idle = [
            one
            for one in installed
            if purpose in (known_tools().get(one) or purposes_of_package(one))
        ]
        code = f"the {toolchain.language} code{where(lacking, tooling)}"
        message = f"No {noun} is configured or run for {code}"
        message += f", though it depends on {listing(idle)}." if idle else "."
        yield Hit(
            message,
            anchor=anchor_of(toolchain, purpose),
            confidence=_ONLY_INSTALLED if idle else None,
            remedy=toolchain.tool_remedy(purpose, lacking),
            scale=share_of(toolchain, project),
        )
