"""Secrets that one commit of a push adds and a later one removes. They would still be published."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.gate import is_serious
from lobbi_hooks.core.report import Report
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.facts import FactStore
from lobbi_hooks.project.pushes import Push
from lobbi_hooks.project.revisions import Revisions
from lobbi_hooks.project.settings import load_settings
from lobbi_hooks.rule_runner import RuleRunner

_RULE = "hardcoded-secret"


def with_pushed_secrets(report: Report, revisions: Revisions, registry: Registry) -> Report:
    if revisions.push is None or _RULE not in report.judgement.rules:
        return report
    reasons = (*report.verdict.reasons, *_reasons(report, revisions, revisions.push, registry))
    return replace(report, verdict=replace(report.verdict, reasons=reasons))


def _reasons(report: Report, revisions: Revisions, push: Push, registry: Registry) -> Iterator[str]:
    head, rule = revisions.head, registry.rules[_RULE]
    config = load_settings(head).config
    store = FactStore(head, config, registry.open_cache(head.root))
    runner = RuleRunner([registry.phases[rule.phase]], [rule], store)
    found: dict[str, tuple[str, Finding]] = {}
    for tree, commits in push.earlier_versions(head):
        for finding in runner.judge(tree).findings:
            if is_serious(finding, config):
                found.setdefault(
                    finding.anchor.code, (commits[f"{head.prefix}{finding.path}"], finding)
                )
    # Those at the tip are the gate's to judge, and those of the base are published already.
    for judgement in (
        (report.judgement, *map(runner.judge, revisions.bases.values())) if found else ()
    ):
        for finding in (*judgement.findings, *judgement.silenced):
            found.pop(finding.anchor.code, None)
    for commit, finding in found.values():
        yield (
            f"commit {commit[:10]} has a secret at {finding.location}, which a later commit "
            "removes but the push would publish; take it out of that commit with `git rebase -i`"
        )
