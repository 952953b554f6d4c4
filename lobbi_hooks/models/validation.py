"""Turning a model file into a `Model`, or into an error that says how to mend it."""

import re
from typing import Any

import msgspec

from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.toml import parse_toml
from lobbi_hooks.models.index import patterns_of
from lobbi_hooks.models.schema import CallRow, Model, ObjectRow, each

_TABLES = ("type", "object", "attribute", "call")
_TRAITS = ("any", "true", "false")
_SELECTORS = "write one such as arg0, arg1.where, args, kwargs, **, receiver or a keyword"


def parse_model(name: str, text: str) -> Model:
    """Each row's `origin` is the file's `name` with the row's number."""
    try:
        tables = parse_toml(text)
    except ValueError as error:
        raise LobbiError(f"{name}: not valid TOML: {error}") from error
    try:
        model = msgspec.convert(tables, Model)
    except msgspec.ValidationError as error:
        raise LobbiError(_explained(name, str(error))) from error
    for table in _TABLES:
        for number, row in enumerate(getattr(model, table), 1):
            origin = f"{name}, [[{table}]] {number}"
            if problem := _problem(row, tables[table][number - 1], model.language):
                raise LobbiError(f"{origin}: {problem}")
            msgspec.structs.force_setattr(row, "origin", origin)
    return model


def json_schema() -> dict[str, Any]:
    """Of a file, which leaves out the key that the loader fills in."""
    _, definitions = msgspec.json.schema_components([Model], ref_template="#/$defs/{name}")
    for definition in definitions.values():
        definition["properties"].pop("origin", None)
    return {**definitions.pop("Model"), "$defs": definitions}


def _problem(row: Any, written: dict[str, object], language: str) -> str | None:
    if "origin" in written:
        return "unknown key 'origin'; remove it"
    for pattern in (list(patterns_of(row)) or [""]) if "match" in written else ():
        if not pattern or re.search(r"[{}()]", pattern):
            return f"match: {pattern!r} is no access path; write one such as acme.db.{{run,query}}"
    try:
        re.compile(getattr(row, "receiver", ""))
    except (re.error, OverflowError, RecursionError) as error:
        return f"receiver: not a regular expression: {error}"
    if isinstance(row, ObjectRow) and language != "python":
        return "objects are only for Python; match a method by its path, as in pg:Pool.query"
    return _problem_of_effect(row, written, language) if isinstance(row, CallRow) else None


def _problem_of_effect(row: CallRow, written: dict[str, object], language: str) -> str | None:
    """A condition that is not evaluated would silently make the row hold everywhere."""
    if not row.effect:
        return "waits_for: add effect = 'blocking'" if "waits_for" in written else None
    for key in ("receiver", "untyped", *(() if language == "python" else ("when", "unless"))):
        if key in written:
            return f"{key}: it cannot limit an effect; give the effect a row of its own"
    for selector, traits in (*row.when.items(), *row.unless.items()):
        if re.search(r"[.(]", selector) or selector in ("receiver", "result"):
            return f"{selector}: an effect can depend only on whole arguments, such as arg0"
        for trait in each(traits):
            if trait not in _TRAITS and not trait.startswith("="):
                return (
                    f"{selector}: an effect cannot depend on '{trait}'; {nearest(trait, _TRAITS)}"
                )
    return None


def _explained(name: str, message: str) -> str:
    """msgspec's message ends in the place of the fault, as in `$.call[0].sink.kind`."""
    problem, _, place = message.rpartition(" - at `") if " - at `" in message else (message, "", "")
    steps = re.findall(r"\w+", place.partition("$")[2])
    if is_in_row := len(steps) > 1 and steps[0] in _TABLES:
        name += f", [[{steps[0]}]] {int(steps[1]) + 1}"
    keys = [step for step in steps[2 if is_in_row else 0 :] if not step.isdigit()]
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.S):
        hint = nearest(unknown[1], _allowed(steps))
        return f"{name}: unknown key {'.'.join([*keys, unknown[1]])!r}; {hint}"
    if wrong := re.fullmatch(r"Invalid enum value '(.*)'", problem):
        problem = f"unknown value '{wrong[1]}'; {nearest(wrong[1], _allowed(steps))}"
    elif "matching regex" in problem:
        problem = f"not a selector; {_SELECTORS}"
    elif missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        problem = f"the key '{missing[1]}' is missing; add it"
    return ": ".join(filter(None, [name, ".".join(keys), problem.replace("`object", "`table")]))


def _allowed(steps: list[str]) -> list[str]:
    """The keys of the table, or the values of the key, to which these steps lead."""
    schema = json_schema()

    def alternatives(part: dict[str, Any]) -> list[dict[str, Any]]:
        if "$ref" in part:
            return [schema["$defs"][part["$ref"].rpartition("/")[2]]]
        return [
            alternative for each in part.get("anyOf", ()) for alternative in alternatives(each)
        ] or [part]

    parts = [schema]
    for step in steps:
        inner = (
            p.get("items") if step.isdigit() else p.get("properties", {}).get(step) for p in parts
        )
        parts = [alternative for part in inner if part for alternative in alternatives(part)]
    return [name for part in parts for name in part.get("properties") or part.get("enum", ())]
