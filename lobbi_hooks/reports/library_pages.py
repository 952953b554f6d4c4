"""Writing a run's sources, with `SUMMARY.md`, `INDEX.md` and `README.md`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from lobbi_hooks.core.judgement import Skipped
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.project.own_output import RUN_ID
from lobbi_hooks.project.writing import rewrite
from lobbi_hooks.reports.library_copies import SOURCES, as_page, used_at
from lobbi_hooks.reports.markdown_text import bullets, code, fenced, prose, table
from lobbi_hooks.reports.plain import inert
from lobbi_hooks.survey.library_docs.api import Api
from lobbi_hooks.survey.library_docs.copies import Copy
from lobbi_hooks.survey.library_docs.gathering import Library, Status

_LONGEST_NAME = 100
_MOST_REQUIREMENTS, _MOST_PLACES, _MOST_CALLS = 4, 3, 8
_TAG = re.compile(r"\[(CB-FINDING|EVIDENCE|CONFIDENCE)(?=:)")
_ONLY_VERSIONS = re.compile(r"([^`<]|<(?=[= \d]))+")
_README = """\
# Library documentation

`lobbi docs` described the project's direct dependencies here at {now}: {tally}.

- [SUMMARY.md](SUMMARY.md) starts with the calls to what is deprecated.
- [API-FINDINGS.md](API-FINDINGS.md) quotes the lines behind each declaration and use.
- [INDEX.md](INDEX.md) lists the copies, and where and when each was taken.
- `sources/` has the API that the project calls, in each package's words and under its licence.

A copy under 7 days old is reused, and keeps the time in its name. An older one is taken again, or
marked stale if that cannot be done.
"""


def tally(libraries: Sequence[Library]) -> str:
    numbers = Counter(one.status for one in libraries)
    return ", ".join(f"{numbers[one]} {one}" for one in Status if numbers[one]) or "none declared"


def write_run(
    folder: Path, libraries: Sequence[Library], skipped: Sequence[Skipped], now: datetime
) -> None:
    files = list(zip(libraries, _file_names(libraries), strict=True))
    (folder / SOURCES).mkdir()
    for one, file in files:
        if one.copy:
            rewrite(folder / file, as_page(one.copy, one.api, is_stale=one.status is Status.STALE))
    heads = ("Library", "Ecosystem", "Version", "Status", "From", "Copy")
    index = table(heads, (_index_row(one, file) for one, file in files))
    others = "See also [README.md](README.md) and [SUMMARY.md](SUMMARY.md)."
    rewrite(folder / "SUMMARY.md", "\n\n".join(_summary(files, skipped)) + "\n")
    rewrite(folder / "API-FINDINGS.md", "\n\n".join(_citations(libraries)) + "\n")
    rewrite(folder / "INDEX.md", f"# Index\n\n{others}\n\n{index}\n")
    moment = f"{now:%Y-%m-%dT%H:%M:%SZ}"
    rewrite(folder / "README.md", _README.format(now=moment, tally=tally(libraries)))


def _file_names(libraries: Sequence[Library]) -> Iterator[str]:
    """Two packages may share a name, or differ in what a file's name cannot hold."""
    seen: Counter[str] = Counter()
    for one in libraries:
        if not one.copy:
            yield ""
            continue
        plain = re.sub(r"[^A-Za-z0-9._-]+", "-", one.name)[-_LONGEST_NAME:].strip(".-") or "package"
        seen[plain.lower()] += 1
        number = f"+{seen[plain.lower()]}" if seen[plain.lower()] > 1 else ""
        yield f"{SOURCES}/{plain}{number}-{one.copy.taken.strftime(RUN_ID)}.md"


def _index_row(one: Library, file: str) -> tuple[str, ...]:
    version, origin = (one.copy.package.version, one.copy.origin) if one.copy else ("", "")
    link = file and f"[{code(file)}]({file})"
    return code(one.name), one.ecosystem, code(version), one.status, prose(origin), link


def _summary(files: Sequence[tuple[Library, str]], skipped: Sequence[Skipped]) -> Iterator[str]:
    yield "# Libraries"
    yield f"Direct dependencies: {tally([one for one, _ in files])}."
    yield from _deprecated([one for one, _ in files])
    for one, file in sorted(files, key=lambda its: -sum(len(api.places) for api in its[0].api)):
        if one.copy:
            yield f"## {code(one.name)} ({one.ecosystem})"
            if one.status is Status.STALE:
                yield f"**STALE:** taken on {one.copy.taken:%Y-%m-%d}; now {prose(one.why_not)}."
            yield bullets(f"{fact} [source: {file}]" for fact in _facts(one.copy, one.api))
    if missing := [one for one, _ in files if not one.copy]:
        yield "## Without documentation"
        yield bullets(
            f"{code(one.name)} ({one.ecosystem}, {_requirement(one.declared[0])}): "
            f"{prose(one.why_not)}."
            for one in missing
        )
    if skipped:
        yield "## Files that could not be read"
        yield bullets(f"{code(one.path)}: {prose(one.reason)}" for one in skipped)


def _deprecated(libraries: Sequence[Library]) -> Iterator[str]:
    yield "## Deprecated"
    packages = ((one.name, one.copy.package.deprecation) for one in libraries if one.copy)
    rows = [
        (code(each.name), code(one.declaration.name), code(advice.text), used_at(one))
        for each in libraries
        for one in each.api
        if one.declaration.is_deprecated and (advice := one.declaration.advice)
    ]
    rows += [(code(name), "the whole package", code(said), "") for name, said in packages if said]
    read = sum(len(one.api) for one in libraries)
    yield f"Read in the installed packages: {count(read, 'declaration')} that the project calls."
    yield table(
        ("Library", "What", "Its advice", "Used at"), rows, empty="None is marked so." * bool(read)
    )
    if unread := [
        code(one.name) for one in libraries if one.copy and one.copy.used and not one.api
    ]:
        yield f"Not checked, as no call was followed into them: {listing(unread, len(unread))}."
    if absent := [code(one.name) for one in libraries if not one.copy]:
        yield f"Not checked, as they are not installed: {listing(absent, _MOST_CALLS)}."


def _citations(libraries: Sequence[Library]) -> Iterator[str]:
    yield "# Citations"
    cited = ((api, *one) for each in libraries for api in each.api for one in api.citations)
    for number, (api, what, at) in enumerate(cited, 1):
        quote = (_TAG.sub(r"\g<0>\\", f"    {line}".rstrip()) for line in at.quote)
        lines = (
            f"[CB-FINDING:F{number}] {api.declaration.name} {what}",
            f"[EVIDENCE:F{number}] file: {at.path} lines: {at.first}-{at.last}",
            *quote,
            f"[CONFIDENCE:F{number}] HIGH",
        )
        yield fenced(lines, "text")


def _requirement(text: str) -> str:
    """`code` would spell out `<2` and `||` as entities, though here they can do nothing."""
    return f"`{text}`" if _ONLY_VERSIONS.fullmatch(text) and inert(text) == text else code(text)


def _facts(copy: Copy, api: Sequence[Api]) -> Iterator[str]:
    package = copy.package
    where = "installed" if copy.is_installed else "in the registry"
    declared = listing(list(map(_requirement, copy.declared)), _MOST_PLACES)
    yield f"Version: {code(package.version)}, {where}; declared at {declared}."
    requires = listing(list(map(_requirement, package.requires)), _MOST_REQUIREMENTS)
    yield f"Requires: {requires or 'nothing stated'}."
    yield f"Licence: {code(package.licence) or 'none stated'}."
    yield f"Deprecation: {code(package.deprecation) or 'no notice in this copy'}."
    places = listing(list(map(code, copy.used)), _MOST_PLACES)
    files = count(len(copy.used), "file")
    yield f"Used in {files}: {places}." if places else "Used in: no import of it was found."
    names = dict.fromkeys(code(one.declaration.name) for one in api)
    if names:
        yield f"Calls: {listing(list(names), _MOST_CALLS)}."
