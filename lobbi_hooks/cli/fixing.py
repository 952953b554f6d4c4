"""`lobbi fix`: the diff goes to stdout, and what was done or declined to stderr."""

import argparse
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from lobbi_hooks.cli.output import emit_bytes, say_aside
from lobbi_hooks.cli.scanning import run_scan
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.fixes.planning import Plan, Planner, marked_new
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.revisions import Revisions, for_check
from lobbi_hooks.project.settings import project_holding, project_root
from lobbi_hooks.project.snapshot import EditedSnapshot, Snapshot
from lobbi_hooks.project.writing import replace_unchanged
from lobbi_hooks.reports.patch import advice, patch
from lobbi_hooks.reports.plain import skipped_line


def fix(options: argparse.Namespace) -> int:
    registry = Registry(options.phase)
    rules = _rules(options.rule, options.phase, registry)
    options.phase = sorted({rule.phase for rule in rules.values()})
    root = project_root(None) if options.path is None else project_holding(options.path)
    scope = Path(options.path or root).resolve()
    head = for_check(root).head
    report = run_scan(Revisions(head), options, registry, use_baseline=False)
    if crash := next((crash for crash in report.judgement.crashes if crash.rule in rules), None):
        raise LobbiError(f"rule {crash.rule} crashed; rerun with --debug and report the traceback")

    def is_inside(path: str | None) -> bool:
        return path is not None and (root / path).is_relative_to(scope)

    def is_wanted(finding: Finding) -> bool:
        return is_inside(finding.path) or bool(
            finding.cure_place and is_inside(finding.cure_place.path)
        )

    def bar(finding: Finding) -> str | None:
        path = finding.cure_place.path if finding.cure_place else ""
        return None if is_inside(path) else f"only {options.path} may be changed"

    planner = Planner(head, rules, partial(_rescan, head, report, options, registry))
    plan = planner.plan(report.judgement.findings, is_wanted, bar)
    for file in report.judgement.skipped:
        if file.scored and is_inside(file.path):
            say_aside(skipped_line(file))
    return _deliver(plan, head, write=options.write)


def _rules(names: Sequence[str], phases: Sequence[str], registry: Registry) -> dict[str, Rule]:
    fixable = {
        name: rule
        for name, rule in registry.rules.items()
        if rule.fix and rule.phase in (phases or [rule.phase])
    }
    for name in names:
        if name not in registry.rules:
            raise LobbiError(f"unknown rule '{name}'; {nearest(name, registry.rules)}")
        if name not in fixable:
            others = listing(list(fixable), most=len(fixable))
            raise LobbiError(f"{name} has no rewrite, unlike {others}; see `lobbi explain {name}`")
    if not fixable:
        raise LobbiError(f"no rule of {listing(phases)} has a rewrite; leave out --phase")
    return {name: fixable[name] for name in names or fixable}


def _rescan(
    head: Snapshot,
    first: Report,
    options: argparse.Namespace,
    registry: Registry,
    files: Mapping[str, bytes],
    phases: Sequence[str],
) -> Sequence[Finding]:
    edited = Revisions(EditedSnapshot(head, files))
    narrowed = argparse.Namespace(**vars(options) | {"phase": phases})
    after = run_scan(edited, narrowed, registry, use_baseline=False)
    return marked_new(after.judgement, first.judgement, head)


def _deliver(plan: Plan, head: Snapshot, *, write: bool) -> int:
    fixed, files, status = list(plan.fixed), 0, 0
    for path, after in plan.files.items():
        before = head.read(path)
        try:
            if write:
                replace_unchanged(head.root / path, before, after)
        except LobbiError as error:
            say_aside(f"lobbi: {error}")
            fixed = [
                finding
                for finding in fixed
                if not finding.cure_place or finding.cure_place.path != path
            ]
            status = 2
            continue
        diff, is_real = patch(path, before, after)
        emit_bytes(diff)
        files += 1
        if not is_real and not write:
            say_aside(f"note: {path} is masked in the diff, so `git apply` will leave it as it is")
    for cure, refusal in plan.declined.items():
        for line in dict.fromkeys(_declined(finding, refusal.reason) for finding in cure.findings):
            say_aside(line)
        for line in advice(cure.place.path, *refusal.advice) if refusal.advice else ():
            say_aside(line)
    declined = sum(len(cure.findings) for cure in plan.declined)
    say_aside(_summary(len(fixed), files, declined, write=write))
    return status


def _declined(finding: Finding, reason: str) -> str:
    place = finding.cure_place
    where = f"{place.path}:{place.line}" if place else finding.location
    cure = "" if where == finding.location else f" (its cure goes at {where})"
    return f"declined: {finding.location}: {finding.rule}: {reason}{cure}"


def _summary(fixed: int, files: int, declined: int, *, write: bool) -> str:
    rest = f"; {declined:,} declined" if declined else ""
    if not fixed:
        return f"Nothing {'was changed' if write else 'to change'}{rest}."
    done = f"{count(fixed, 'finding')} in {count(files, 'file')}{rest}"
    return f"Fixed {done}." if write else f"Would fix {done}. Apply with --write."
