"""What each folder is for, in the repository's own words where it has any."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.survey.facts import Confidence, Fact, Folder
from lobbi_hooks.survey.inventory import language_of
from lobbi_hooks.survey.subject import Subject, folders_of, name_of

_OVERVIEW = re.compile(
    r"(^|/)(readme|architecture|contributing|hacking|develop(ment|ing)|overview|structure|layout"
    r"|design|codebase|agents|claude)[\w-]*\.(md|rst|txt)$",
    re.IGNORECASE,
)
# A row of a table, an item of a list or a branch of a drawn tree: a path, then words about it.
_ENTRY = re.compile(
    r"(?P<lead>[\s|│├└─*+-]*)(?P<mark>`*\[?`*)(?P<path>\.?[\w./-]*[\w/])[`*]*(\]\([^)]*\))?[`*]*"
    r"(\s*[|:#\u2013\u2014]\s*|\s+-+\s+|\s{2,}|(?<=/`) (?=(holds|contains|has) ))"
    r"(?P<words>[^|]*[A-Za-z]{2}[^|]*)"
)
_DOCSTRINGS = {
    "__init__.py": r'\A(?:\s*#.*\n)*\s*[ru]?(?:"{3}|\'{3})\s*(\w(?:(?!"{3}|\'{3}).|\n(?!\s*\n))*)',
    **dict.fromkeys(("lib.rs", "mod.rs", "main.rs"), r"(?m)^//! (\w.*(?:\n//! .+)*)"),
    **dict.fromkeys(("index.ts", "index.js"), r"\A/\*\*[\s*]+(\w.*)(?:\n.*?)*?\*/\n\n"),
    ".go": r"(?m)^(?://|/\*)\s*(Package \w+ .*(?:\n// .+)*)",
}
_DESCRIPTIONS = dict.fromkeys(
    ("pyproject.toml", "Cargo.toml", "package.json"),
    r'(?m)^(?:description = | {0,4}"description": |\t"description": )"([^"\n]+)"',
)
# Before any second heading: what follows one is about something else.
_FIRST_PARAGRAPH = {
    "readme": r"\A(?:.*\n(?!#{2})){0,30}?(?:(?<=\n\n)|#.*\n|\A)"
    r"([A-Z`][^\n=]* \S+ \S.*(?:\n(?:[^\W\d]|\[\w).*)*)"
}
_LEGAL = re.compile(r"copyright|licen[cs]ed|SPDX", re.IGNORECASE)


def folder_purposes(subject: Subject) -> tuple[Folder, ...]:
    below: dict[str, list[str]] = defaultdict(list)
    for path in subject.paths:
        for folder in folders_of(path):
            below[folder].append(path)
            if subject.project.role(f"{folder}x") is Role.VENDORED:
                break
    described = dict(reversed(list(_in_overviews(subject, set(below)))))
    stale = {folder for path in subject.touched for folder in folders_of(path)}
    kept = {
        old.path: old
        for old in (subject.earlier.folders if subject.earlier else ())
        if old.path not in stale and old.path not in described
        if old.fact is None or old.fact.evidence.path.startswith(old.path)
    }
    return tuple(
        kept.get(folder) or _folder(subject, folder, files, described.get(folder))
        for folder, files in sorted(below.items())
    )


def _folder(subject: Subject, folder: str, files: list[str], described: Fact | None) -> Folder:
    own = [path for path in files if folder_of(path) == folder]
    said = (
        *_said(subject, folder, own, _DOCSTRINGS, "HIGH"),
        *filter(None, [described]),
        *_said(subject, folder, own, _DESCRIPTIONS, "HIGH"),
        *_said(subject, folder, own, _FIRST_PARAGRAPH, "MED"),
    )
    fact = next(iter(said), None) or _by_a_module(subject, folder, own)
    if fact:
        purpose = fact.claim.removeprefix(_claim(folder, ""))
        return Folder(folder, len(files), purpose, fact.confidence, fact)
    return Folder(folder, len(files), _guess(folder, files, own), "LOW")


def _by_a_module(subject: Subject, folder: str, own: list[str]) -> Fact | None:
    """A folder's purpose from a module's docstring; doubtful unless it is the only module."""
    modules = [path for path in own if path.endswith(".py") and name_of(path) != "__init__.py"]
    patterns = {".py": _DOCSTRINGS["__init__.py"]}
    fact = next(_said(subject, folder, modules, patterns, "LOW" if modules[1:] else "MED"), None)
    if fact is None or (modules[1:] and _custom(folder)) or _custom(folder) == "Tests":
        return None
    source = f"By {name_of(fact.evidence.path)}, one of {len(modules)} modules: " * bool(
        modules[1:]
    )
    return replace(fact, claim=fact.claim.replace(_claim(folder, ""), _claim(folder, source), 1))


def _custom(folder: str) -> str | None:
    """The customary purpose of a folder of this name. Any folder among tests is for tests."""
    names = folder.lower().split("/")[:-1]
    purposes = [
        next(
            (p for key, p in vocabulary().folder_purposes.items() if re.fullmatch(key, name)), None
        )
        for name in names
    ]
    return "Tests" if "Tests" in purposes else next(reversed(purposes), None)


def _guess(folder: str, files: list[str], own: list[str]) -> str:
    kinds = Counter(language_of(path) or posixpath.splitext(path)[1] for path in files)
    kind, most = kinds.most_common(1)[0]
    contents = f"mostly {kind} files" if kind and most * 2 > len(files) else "assorted files"
    inside = dict.fromkeys(path[len(folder) :].partition("/")[0] for path in (*own, *files))
    names = [name for name in inside if not name.startswith(("_", "."))]
    such = f", such as {' and '.join(names[:2])}" if names else ""
    purpose = _custom(folder)
    if purpose and not (purpose == "Documentation" and kind in ("Go", "Rust", "Ruby")):
        return f"{purpose}, by its name; {contents}"
    if len({"models.py", "views.py", "urls.py", "apps.py", "admin.py"}.intersection(inside)) > 1:
        return "A web application's models or views, by the names of its files"
    return f"{contents[0].upper()}{contents[1:]}{such}"


def _claim(folder: str, words: str) -> str:
    return f"{folder or './'}: {words}"


def _said(
    subject: Subject, folder: str, own: list[str], patterns: dict[str, str], confidence: Confidence
) -> Iterator[Fact]:
    for path in own:
        name = name_of(path)
        keys = (name, posixpath.splitext(name)[1], name.lower().partition(".")[0])
        pattern = next(filter(None, map(patterns.get, keys)), None)
        text = subject.text(path) if pattern else ""
        if not pattern or not (found := re.search(pattern, text)) or _LEGAL.search(found[1]):
            continue
        first = text.count("\n", 0, found.start(1)) + 1
        last = first + _first_sentence(found[1]).count("\n")
        # The words that are repeated must come from the masked lines.
        lines = text.split("\n")
        lines[first - 1 : last] = subject.lines_of(path)[first - 1 : last]
        if shown := re.search(pattern, "\n".join(lines)):
            words = _plain(re.sub(r"\n\s*//!?", " ", _first_sentence(shown[1])))
            if fact := subject.fact(_claim(folder, words), confidence, path, first, last):
                yield fact


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[.!?])\s", text)[0].strip()


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"\[([^\]]*)\](\([^)]*\)|\[\w*\])", r"\1", markdown).split())


def _in_overviews(subject: Subject, folders: set[str]) -> Iterator[tuple[str, Fact]]:
    for path in sorted(filter(_OVERVIEW.search, subject.source), key=lambda path: path.count("/")):
        for number, line in enumerate(subject.text(path).split("\n"), 1):
            entry = _ENTRY.match(line) and _ENTRY.match(subject.lines_of(path)[number - 1])
            meant = entry and _names_a_path(entry, path) and _meant(subject, entry, path, folders)
            if not entry or not meant:
                continue
            folder, confidence = meant
            if fact := subject.fact(
                _claim(folder, _plain(entry["words"])), confidence, path, number
            ):
                yield folder, fact


def _names_a_path(entry: re.Match[str], overview: str) -> bool:
    if entry["path"].endswith("/") or not set(entry["lead"]).isdisjoint("├└"):
        return True
    # A bare word may be a command or an option, unless an outline of the code lists it.
    is_outline = re.search("architect|structure|layout", overview, re.IGNORECASE)
    return "`" in entry["mark"] and bool("/" in entry["path"] or is_outline)


def _meant(
    subject: Subject, entry: re.Match[str], overview: str, folders: set[str]
) -> tuple[str, Confidence] | None:
    """The folder at that path or, failing that, the only one of that name."""
    name = f"{entry['path'].removeprefix('./').strip('/')}/"
    exact = [path for path in (folder_of(overview) + name, name) if path in folders]
    near = [folder for folder in folders if folder.endswith(f"/{name}")]
    near = [path for path in near if subject.project.role(f"{path}x") is Role.SOURCE]
    is_nested = len(entry["lead"]) > len("├── ")
    if exact and not (is_nested and near):
        return exact[0], "HIGH"
    return (near[0], "MED") if len(near) == 1 else None
