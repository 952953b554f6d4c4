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
from lobbi_hooks.reports.markdown_text import bullets, code, document, fenced, prose, table
from lobbi_hooks.reports.plain import inert
from lobbi_hooks.survey.library_docs.api import Api
from lobbi_hooks.survey.library_docs.copies import Copy
from lobbi_hooks.survey.library_docs.gathering import DocumentedLibrary, Status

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


def tally(libraries: Sequence[DocumentedLibrary]) -> str:
    numbers = Counter(library.status for library in libraries)
    return (
        ", ".join(f"{numbers[status]} {status}" for status in Status if numbers[status])
        or "none declared"
    )


def write_run(
    folder: Path, libraries: Sequence[DocumentedLibrary], skipped: Sequence[Skipped], now: datetime
) -> None:
    files = list(zip(libraries, _file_names(libraries), strict=True))
    (folder / SOURCES).mkdir()
    for library, file in files:
        if library.copy:
            rewrite(
                folder / file,
                as_page(library.copy, library.api, is_stale=library.status is Status.STALE),
            )
    heads = ("Library", "Ecosystem", "Version", "Status", "From", "Copy")
    index = table(heads, (_index_row(library, file) for library, file in files))
    others = "See also [README.md](README.md) and [SUMMARY.md](SUMMARY.md)."
    rewrite(folder / "SUMMARY.md", document(_summary(files, skipped)))
    rewrite(folder / "API-FINDINGS.md", document(_citations(libraries)))
    rewrite(folder / "INDEX.md", f"# Index\n\n{others}\n\n{index}\n")
    moment = f"{now:%Y-%m-%dT%H:%M:%SZ}"
    rewrite(folder / "README.md", _README.format(now=moment, tally=tally(libraries)))


def _file_names(libraries: Sequence[DocumentedLibrary]) -> Iterator[str]:
    """Two packages may share a name, or differ in what a file's name cannot hold."""
    seen: Counter[str] = Counter()
    for library in libraries:
        if not library.copy:
            yield ""
            continue
        plain = (
            re.sub(r"[^A-Za-z0-9._-]+", "-", library.name)[-_LONGEST_NAME:].strip(".-") or "package"
        )
        seen[plain.lower()] += 1
        number = f"+{seen[plain.lower()]}" if seen[plain.lower()] > 1 else ""
        yield f"{SOURCES}/{plain}{number}-{library.copy.taken.strftime(RUN_ID)}.md"


def _index_row(library: DocumentedLibrary, file: str) -> tuple[str, ...]:
    version, origin = (
        (library.copy.package.version, library.copy.origin) if library.copy else ("", "")
    )
    link = file and f"[{code(file)}]({file})"
    return code(library.name), library.ecosystem, code(version), library.status, prose(origin), link


def _summary(
    files: Sequence[tuple[DocumentedLibrary, str]], skipped: Sequence[Skipped]
) -> Iterator[str]:
    yield "# Libraries"
    yield f"Direct dependencies: {tally([library for library, _ in files])}."
    yield from _deprecated([library for library, _ in files])
    for library, file in sorted(files, key=lambda its: -sum(len(api.places) for api in its[0].api)):
        if library.copy:
            yield f"## {code(library.name)} ({library.ecosystem})"
            if library.status is Status.STALE:
                day = library.copy.taken.date()
                yield f"**STALE:** taken on {day}; now {prose(library.why_not)}."
            yield bullets(f"{fact} [source: {file}]" for fact in _facts(library.copy, library.api))
    if missing := [library for library, _ in files if not library.copy]:
        yield "## Without documentation"
        yield bullets(
            f"{code(library.name)} ({library.ecosystem}, {_requirement(library.declared[0])}): "
            f"{prose(library.why_not)}."
            for library in missing
        )
    if skipped:
        yield "## Files that could not be read"
        yield bullets(f"{code(skip.path)}: {prose(skip.reason)}" for skip in skipped)


def _deprecated(libraries: Sequence[DocumentedLibrary]) -> Iterator[str]:
    yield "## Deprecated"
    packages = (
        (library.name, library.copy.package.deprecation) for library in libraries if library.copy
    )
    rows = [
        (code(library.name), code(api.declaration.name), code(advice.text), used_at(api))
        for library in libraries
        for api in library.api
        if api.declaration.is_deprecated and (advice := api.declaration.advice)
    ]
    rows += [(code(name), "the whole package", code(said), "") for name, said in packages if said]
    read = sum(len(library.api) for library in libraries)
    yield f"Read in the installed packages: {count(read, 'declaration')} that the project calls."
    yield table(
        ("Library", "What", "Its advice", "Used at"), rows, empty="None is marked so." * bool(read)
    )
    if unread := [
        code(library.name)
        for library in libraries
        if library.copy and library.copy.used and not library.api
    ]:
        yield f"Not checked, as no call was followed into them: {listing(unread, len(unread))}."
    if absent := [code(library.name) for library in libraries if not library.copy]:
        yield f"Not checked, as they are not installed: {listing(absent, _MOST_CALLS)}."


def _citations(libraries: Sequence[DocumentedLibrary]) -> Iterator[str]:
    yield "# Citations"
    cited = (
        (api, *citation)
        for library in libraries
        for api in library.api
        for citation in api.citations
    )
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
    names = dict.fromkeys(code(used.declaration.name) for used in api)
    if names:
        yield f"Calls: {listing(list(names), _MOST_CALLS)}."
