"""`lobbi init` and `lobbi baseline`: taking a project on as it is today."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from lobbi_hooks.analysis.enclosing import TodaysCode, exists
from lobbi_hooks.cli.output import say
from lobbi_hooks.cli.scanning import open_project, run_scan
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.history import Past
from lobbi_hooks.core.ratchet import accepting_nothing, observed_part, shrunk, updated
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.score import CRITICAL_CAP
from lobbi_hooks.core.wording import count
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project import hook_managers
from lobbi_hooks.project.baseline import load_baseline, write_baseline
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.hook_managers import LAUNCHER, Manager
from lobbi_hooks.project.installation import InstallSource, source_of_hook
from lobbi_hooks.project.revisions import Revisions, for_check
from lobbi_hooks.project.settings import BASELINE_FILE, load_settings, project_root
from lobbi_hooks.project.thresholds import Thresholds, changed_thresholds, with_thresholds
from lobbi_hooks.project.writing import editable_text, rewrite
from lobbi_hooks.reports.plain import caveats

_MOST_NAMED = 10


def baseline(options: argparse.Namespace) -> int:
    revisions = for_check(project_root(options.path))
    report = _complete_scan(revisions, options)
    accepted = Past.of(report.judgement)
    # Writing it again is the cure for a broken one, unless other phases' entries would be lost.
    before = None
    if options.phase or options.level:
        config = load_settings(revisions.head).config
        rules = (rule for rule in Registry().rules.values() if config.phase(rule.phase).enabled)
        before = load_baseline(revisions.head) or accepting_nothing([*filter(config.runs, rules)])
    else:
        with suppress(LobbiError):
            before = observed_part(load_baseline(revisions.head))
    write_baseline(revisions.head.root, updated(before, accepted) if before else accepted)
    say(f"{BASELINE_FILE}: accepted {count(len(report.findings), 'finding')}", *caveats(report))
    return 0


def init(options: argparse.Namespace) -> int:
    root = project_root(options.path or ".")
    revisions = for_check(root)
    # Whatever can be refused is, before the first file is written.
    settings = load_settings(revisions.head)
    before = None if options.reset else load_baseline(revisions.head)
    repository = Repository.around(root)
    manager = hook_managers.manager_of(repository) if repository else None
    files, source = _hook_files(repository, manager, options)
    report = _complete_scan(revisions, options)
    changes = changed_thresholds(settings.config, report, reset=options.reset)
    # Thresholds that stay as they were may be for the score before.
    dated = options.reset or not settings.config.has_thresholds
    with_thresholds(root / settings.source, changes, dated=dated)

    if repository and source:
        _add_hook(repository, files, source)
        # Having a hook is part of the score.
        report = _complete_scan(revisions := for_check(root), options)
        changes = changed_thresholds(settings.config, report, reset=options.reset)

    _write_thresholds(root / settings.source, changes, dated=dated)
    today = Past.of(report.judgement)
    accepted = today
    if before:
        project = open_project(root, options, None)
        accepted = shrunk(before, report.judgement, partial(exists, project), TodaysCode(project))
    write_baseline(root, accepted)
    say(_baseline_news(before, accepted, today, report), *caveats(report), *_caps(report))
    if not repository or not manager:
        raise LobbiError("no hook will run: this is no git repository; run `lobbi init` in one")
    written = (settings.source, BASELINE_FILE, *_keep_from_prettier(root))
    ours = [repository.prefix + name for name in written]
    say(*_sharing(repository, manager, dict.fromkeys([manager.file, LAUNCHER, *ours])))
    if obstacle := hook_managers.install(repository, manager):
        raise LobbiError(f"no hook will run: {obstacle}")
    say(f"The hook is installed, under {manager.name}.")
    return 0


def _hook_files(
    repository: Repository | None, manager: Manager | None, options: argparse.Namespace
) -> tuple[dict[str, str], InstallSource | None]:
    if not repository or not manager:
        return {}, None
    needs_launcher = hook_managers.lacks_launcher(repository, manager)
    repins = options.rev and not manager.installs_lobbi
    if hook_managers.has_hook(repository, manager) and not (needs_launcher or repins):
        return {}, None
    source = source_of_hook(options.repo, options.rev)
    return hook_managers.with_hook(repository, manager, source), source


def _add_hook(repository: Repository, files: dict[str, str], source: InstallSource) -> None:
    for name, text in files.items():
        file = repository.top / name
        is_new_script = text.startswith("#!") and not file.exists()
        rewrite(file, text)
        if is_new_script:
            file.chmod(0o755)
        news = "installs Lobbi once, with uv or Python 3.11+" if name == LAUNCHER else ""
        say(f"{name}: {news or 'added the hook `lobbi`'}")
    if source.is_on_this_machine:
        cure = "change that to a URL your team shares"
        say(f"warning: the hook installs Lobbi from {source.url}, which colleagues lack; {cure}")


def _keep_from_prettier(root: Path) -> list[str]:
    """List the baseline in `.prettierignore`, and return that file's name if it applies."""
    manifest, file = root / "package.json", root / ".prettierignore"
    if file.is_symlink() or not manifest.is_file() or b'"prettier"' not in manifest.read_bytes():
        return []
    text = editable_text(file)
    if BASELINE_FILE not in text:
        rewrite(file, "".join(f"{line}\n" for line in [*text.splitlines(), BASELINE_FILE]))
        say(f"{file.name}: added {BASELINE_FILE}")
    return [file.name]


def _sharing(repository: Repository, manager: Manager, files: Iterable[str]) -> Iterator[str]:
    written = [name for name in files if (repository.top / name).exists()]
    ignored = [name for name in written if repository.ask("check-ignore", "--", name)]
    for name in ignored:
        yield f"warning: git ignores {name}, so colleagues will not get it; `git add -f` it"
    if shared := [name for name in written if name not in ignored]:
        yield f"Commit {', '.join(shared)}."
    command = hook_managers.colleagues_command(repository, manager)
    yield f"In another clone, `{command}` turns the hook on."


def _write_thresholds(file: Path, changes: Thresholds, *, dated: bool) -> None:
    if changes or dated:
        rewrite(file, with_thresholds(file, changes, dated=dated))
    listed = ", ".join(f"{phase or 'overall'} {least:g}" for phase, least in changes.items())
    say(f"{file.name}: {f'fail_under is now {listed}' if changes else 'no threshold changed'}")


def _complete_scan(revisions: Revisions, options: argparse.Namespace) -> Report:
    report = run_scan(revisions, options, use_baseline=False)
    for crash in report.judgement.crashes:
        raise LobbiError(
            f"{crash}, so nothing was written; rerun with --debug, or disable the rule"
        )
    return report


def _baseline_news(before: Past | None, accepted: Past, today: Past, report: Report) -> str:
    news = f"{BASELINE_FILE}: holds {count(len(accepted.findings), 'finding')}"
    if unreported := len(report.judgement.dormant):
        news += f" ({unreported:,} within a rule's limit, and so in no report)"
    if before and (gone := len(before.findings) - len(accepted.findings)):
        news += f", {gone:,} fewer than before"
    if left_out := len(today.findings) - len(accepted.findings):
        news += f"; {left_out:,} newer are not accepted (`lobbi baseline` would accept them)"
    return news


def _caps(report: Report) -> Iterator[str]:
    critical = [finding for finding in report.findings if finding.caps]
    if critical:
        cap = f"the score is capped at {CRITICAL_CAP:g}"
        yield f"{cap} by {count(len(critical), 'critical finding')}, baseline or not:"
        yield from (
            f"  {finding.location}: {finding.rule} {finding.message}"
            for finding in critical[:_MOST_NAMED]
        )
    if len(critical) > _MOST_NAMED:
        yield f"  ... and {len(critical) - _MOST_NAMED:,} more; `lobbi --all` lists them"
