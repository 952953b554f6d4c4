"""What a `pytest --lobbi` run measured, read from its JSON report."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from lobbi_hooks.core.errors import LobbiError


class _Confirmed(BaseModel):
    count: int
    test: str


class ObservedFinding(BaseModel):
    id: str
    rule: str
    path: str | None = None
    line: int | None = None
    message: str = ""
    confirmed: _Confirmed | None = None
    not_reproduced: bool = False


class ObservedRun(BaseModel):
    """Only what an assessment quotes, so that the report of any release opens."""

    findings: list[ObservedFinding]
    observed: list[ObservedFinding] = []


def read_run(file: Path) -> ObservedRun:
    cure = "write one with `pytest --lobbi --lobbi-json FILE`"
    try:
        return ObservedRun.model_validate_json(file.read_text("utf-8-sig"))
    except FileNotFoundError as error:
        raise LobbiError(f"{file} does not exist; {cure}") from error
    except (ValidationError, UnicodeDecodeError) as error:
        raise LobbiError(f"{file} is not a JSON report of Lobbi's; {cure}") from error
