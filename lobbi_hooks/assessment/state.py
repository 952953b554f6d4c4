"""`state.json` and `audit.log`, which stand beside an assessment."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.writing import editable_text, rewrite

STATE_FILE, AUDIT_FILE = "state.json", "audit.log"


class Counts(BaseModel):
    total: int
    high: int
    medium: int
    low: int


class State(BaseModel):
    """The outcome of the latest `lobbi assess`."""

    version: Literal[1]
    status: Literal["complete", "incomplete"]
    assessed_at: str = Field(description="In UTC, as ISO 8601.")
    report: str = Field(description="Its file's name.")
    depth: int
    escalated: bool
    reasons: list[str] = Field(description="Why it went, or did not go, to each level.")
    commit: str | None = Field(description="HEAD, in a git repository that has one.")
    counts: Counts
    checks: dict[str, bool] = Field(description="It is complete if all hold.")
    decisions: list[str] = Field(description="The records that it links to, from the project.")


def load_state(folder: Path) -> State | None:
    """Refuses a file that it would be a loss to write over."""
    file = folder / STATE_FILE
    text = editable_text(file)
    try:
        return State.model_validate_json(text) if text.strip() else None
    except ValidationError as invalid:
        versions = (error["input"] for error in invalid.errors() if error["loc"] == ("version",))
        if isinstance(version := next(versions, None), int) and version > 1:
            raise LobbiError(f"{file} was written by a newer Lobbi; upgrade Lobbi") from invalid
        cure = "delete it, or give an --output in another folder"
        raise LobbiError(f"{file} is not the state of an assessment; {cure}") from invalid


def save_state(folder: Path, state: State) -> None:
    rewrite(folder / STATE_FILE, state.model_dump_json(indent=2) + "\n")
    facts = state.model_dump(include={"status", "depth", "commit"}) | state.counts.model_dump()
    facts["failed"] = ",".join(name for name, holds in state.checks.items() if not holds)
    facts["decisions"] = ",".join(state.decisions)
    words = " ".join(f"{name}={value}" for name, value in facts.items() if value not in ("", None))
    with (folder / AUDIT_FILE).open("a", encoding="utf-8") as log:
        log.write(f"{state.assessed_at} performance {words}\n")
