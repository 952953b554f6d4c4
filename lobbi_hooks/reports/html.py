"""One self-contained page. Its templates, style and script are in `page/`."""

import base64
import hashlib
from collections import Counter
from functools import partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import Struct

from lobbi_hooks import __version__
from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.report import Display, Report
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports import annotating, differences, gauges, plain
from lobbi_hooks.reports.frames import frame
from lobbi_hooks.reports.heatmap import heatmap
from lobbi_hooks.reports.markdown_text import MARKED_AS_CODE

_MOST_FOLDERS = 14
_MOST_OPEN = 30
"""With more findings to show than this, their groups start closed."""


class _Inline(Struct, frozen=True):
    """A style or script, with the hash by which the page's policy allows it and nothing else."""

    text: str
    hash: str


def render(report: Report, display: Display) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        change=partial(differences.change, report),
        count=count,
        cure=partial(annotating.cure, report),
        diff=differences.diff,
        effect=gauges.effect,
        effort=gauges.effort,
        frame=partial(frame, report),
        gain=partial(gauges.gain, report=report),
        grade=gauges.grade,
        hidden_lines=plain.hidden_lines,
        loosening_text=plain.loosening_text,
        is_capped=gauges.is_capped,
        split_at_code=MARKED_AS_CODE.split,
        under_test=annotating.under_test,
        unread_in=partial(plain.unread_in, report),
        whole=gauges.half_up,
    )
    findings = [*annotating.by_urgency(report), *report.observed]
    by_phase = Counter(dict.fromkeys(report.scores.phases, 0))
    by_phase.update(finding.phase for finding in findings)
    page = environment.get_template("page.html.j2").render(
        report=report,
        gate=display.gate,
        name=report.fingerprint.name if report.fingerprint else "Project",
        facts=_facts(report.fingerprint) if report.fingerprint else [],
        overall=report.scores.overall,
        tally=plain.tally(report),
        notes=list(annotating.notes(report, gate=display.gate)),
        suggestions=report.advice.suggestions if report.advice else (),
        heatmap=heatmap(report, _MOST_FOLDERS),
        packages=plain.package_rows(report),
        score_names=[name for name, _ in plain.score_rows(report)],
        phase_of={finding.id: finding.phase for finding in report.findings},
        findings=findings,
        causes=_by_cause(findings),
        most_open=_MOST_OPEN,
        by_phase=by_phase,
        by_severity={
            s: sum(finding.severity is s for finding in findings) for s in reversed(Severity)
        },
        by_rule=Counter(finding.rule for finding in findings),
        style=_inline("page.css"),
        script=_inline("page.js"),
        version=__version__,
    )
    # With these references the page reads the same through any console, and is no CI command.
    defused = page.replace("##", "#&#35;")
    return defused.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _by_cause(findings: list[Finding]) -> dict[str, dict[str, list[Finding]]]:
    """Group findings by rule, then by a cure that several share. The rest go under ""."""
    cures = [
        (finding.rule, finding.remedy.action if finding.remedy else "") for finding in findings
    ]
    sharing = Counter(cures)
    groups: dict[str, dict[str, list[Finding]]] = {}
    for finding, (rule, action) in zip(findings, cures, strict=True):
        shared = action if sharing[rule, action] > 1 else ""
        groups.setdefault(rule, {}).setdefault(shared, []).append(finding)
    return groups


def _visible(value: object) -> object:
    """Spells out control characters, such as those that reverse the text. Markup is our own."""
    return plain.printable(value) if type(value) is str else value


def _inline(name: str) -> _Inline:
    text = (files(__package__) / "page" / name).read_text("ascii")
    return _Inline(
        text, f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
    )


def _facts(project: Fingerprint) -> list[tuple[str, str]]:
    lines = count(sum(project.languages.values()), "line")
    facts = {
        "Size": [f"{lines} in {count(project.files, 'file')}"],
        "Languages": list(project.languages),
        "Frameworks": project.frameworks,
        "Data": project.orms + project.databases,
        "Packages": project.package_managers,
        "Monorepo": [count(project.members, "member")] if project.members else [],
        "CI and containers": project.ci + project.containers,
        "Quality tools": project.quality_tools,
    }
    return [(label, ", ".join(names)) for label, names in facts.items() if names]
