"""What can be taken from the last survey."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from lobbi_hooks.core.wording import count
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.own_output import RUN_ID, SURVEY, earlier_runs
from lobbi_hooks.project.snapshot import Snapshot, dirty_files
from lobbi_hooks.survey.facts import Survey

FINGERPRINT_FILE, STORE_FILE = "cache-fingerprint.txt", "survey-cache.json"
_DATE = "%Y-%m-%dT%H:%M:%SZ"
_LONGEST_KEPT = timedelta(days=7)


class CacheFingerprint(Struct, frozen=True):
    head: str | None
    dirty: int
    surveyed: datetime
    """When everything was last done afresh, so that reuse never makes a survey younger."""

    @property
    def date(self) -> str:
        return self.surveyed.strftime(_DATE)

    def __str__(self) -> str:
        return f"HEAD: {self.head or 'none'}\ndirty: {self.dirty}\nsurveyed: {self.date}\n"


class Stored(Struct, frozen=True):
    made_by: str
    """A digest of Lobbi's code, its settings and the project's place."""
    survey: Survey


class ReusePlan(Struct, frozen=True):
    fingerprint: CacheFingerprint
    message: str
    earlier: Survey | None = None
    touched: frozenset[str] | None = None
    """The files to redo. None: the earlier survey, if there is one, holds whole."""


def plan(
    disk: Snapshot, evidence: Path, made_by: str, now: datetime, *, use_cache: bool = True
) -> ReusePlan:
    repository = Repository.around(disk.root)
    head = repository.commit("HEAD") if repository else None
    dirty = len(dirty_files(disk, repository)) if repository else 0

    def afresh(reason: str) -> ReusePlan:
        return ReusePlan(CacheFingerprint(head, dirty, now), f"full survey: {reason}")

    if not use_cache:
        return afresh("--no-cache was given")
    if repository is None or head is None:
        return afresh("there is no commit to compare with")
    if dirty:
        return afresh(f"the tree is dirty ({count(dirty, 'file')})")
    loaded = (_load(folder, made_by) for folder in earlier_runs(evidence, SURVEY))
    if not (last := next(filter(None, loaded), None)):
        return afresh("there is no earlier one to reuse")
    before, survey = last
    if survey.crash:
        return afresh("the last one is incomplete")
    if before.dirty:
        return afresh("the last one was of a dirty tree")
    if now - before.surveyed > _LONGEST_KEPT:
        return afresh("the last one is over 7 days old")
    fingerprint = CacheFingerprint(head, 0, before.surveyed)
    if before.head == head:
        return ReusePlan(fingerprint, f"using cache from {before.date}", survey)
    if not (commit := repository.commit(before.head or "none")):
        return afresh("the last one's commit is not in this clone")
    names = repository.records("diff", "--name-only", "--no-renames", "-z", commit, head)
    inside = (name.removeprefix(disk.prefix) for name in names if name.startswith(disk.prefix))
    # A file that was there but ignored, or the reverse, is in no diff.
    listed = {file.path for file in survey.inventory.files}
    touched = frozenset(inside).difference(disk.own_output) | listed.symmetric_difference(
        disk.paths
    )
    redone = f"{count(len(touched), 'touched file')}, dependencies and commands"
    return ReusePlan(fingerprint, f"new HEAD: redid {redone}", survey, touched)


def _load(folder: Path, made_by: str) -> tuple[CacheFingerprint, Survey] | None:
    """None for a run that is damaged, unfinished, or of another project or Lobbi."""
    try:
        file = folder / FINGERPRINT_FILE
        said = dict(re.findall(r"(.*?): (.*)", file.read_text("utf-8-sig")))
        stored = msgspec.json.decode((folder / STORE_FILE).read_bytes(), type=Stored)
        oldest = min(
            datetime.strptime(said["surveyed"], _DATE).replace(tzinfo=UTC),
            datetime.strptime(folder.parent.name, RUN_ID).replace(tzinfo=UTC),
            datetime.fromtimestamp(file.stat().st_mtime + 1, UTC),
        )
        fingerprint = CacheFingerprint(said["HEAD"], int(said["dirty"]), oldest)
    except (OSError, ValueError, KeyError, msgspec.MsgspecError):
        return None
    return (fingerprint, stored.survey) if stored.made_by == made_by else None
