"""Reading a package's metadata, in each ecosystem's format."""

import email
import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from lobbi_hooks.languages.json_text import plain_table, strings_in
from lobbi_hooks.languages.manifests.other_ecosystems import go_directives
from lobbi_hooks.languages.manifests.toml_text import load, strings_at, table_at, value_at
from lobbi_hooks.survey.library_docs.package_files import Files, first_named

_LONGEST_FACT = 300
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@|(?<=\S)\?[\w-]+=\S*")
_ONLY_WITH_AN_EXTRA = re.compile(r";.*\bextra\s*==")
_SAYS_DEPRECATED = re.compile(
    r"\W*deprecated\s*($|[^\w\s])|.*\bthis \w+ (is|has been) deprecated\b", re.IGNORECASE
)
_RUBY_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"|%q<([^>]*)>')


class Description(Struct, frozen=True, kw_only=True):
    version: str
    summary: str = ""
    requires: tuple[str, ...] = ()
    licence: str = ""
    deprecation: str = ""
    links: tuple[str, ...] = ()
    """As the package gives them. They are never fetched."""


def fact(text: str) -> str:
    """One short line, without the credentials that an address may hold."""
    line = _CREDENTIALS.sub("", " ".join(text[: 10 * _LONGEST_FACT].split()))
    return line if len(line) <= _LONGEST_FACT else f"{line[:_LONGEST_FACT]}..."


def _facts(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(fact, texts))))


def _string(data: object, *path: str) -> str:
    return fact(", ".join(strings_at(data, *path)))


def _licence_file(files: Files) -> str:
    name = first_named(files, "(un|mit-)?licen[cs]e|copying")
    return name and fact(
        f"see its file {name}, which begins: {files[name].strip().splitlines()[0]}"
    )


def of_distribution(metadata: str) -> Description:
    """From the `METADATA` or `PKG-INFO` of a Python package."""
    message = email.message_from_string(metadata)

    def fields(name: str) -> list[str]:
        return [str(value) for value in message.get_all(name, ()) if value != "UNKNOWN"]

    classifiers = fields("Classifier")
    classed = [
        classifier.rpartition(":: ")[2]
        for classifier in classifiers
        if classifier.startswith("License ::")
    ]
    # `License` may hold a name or the whole text.
    named = [field for field in fields("License") if field.strip() and "\n" not in field.strip()]
    begun = [field.strip().partition("\n")[0] for field in fields("License")]
    summary = fact(" ".join(fields("Summary")))
    notices = [classifier for classifier in classifiers if classifier.endswith("7 - Inactive")]
    needed = (field for field in fields("Requires-Dist") if not _ONLY_WITH_AN_EXTRA.search(field))
    return Description(
        version=fact("".join(fields("Version")[:1])),
        summary=summary,
        requires=_facts((*(f"Python {field}" for field in fields("Requires-Python")), *needed)),
        licence=fact(", ".join(fields("License-Expression") or named or classed or begun)),
        deprecation=summary if _SAYS_DEPRECATED.match(summary) else "".join(notices[:1]),
        links=_facts((*fields("Home-page"), *fields("Project-URL"))),
    )


def of_node_package(files: Files) -> Description:
    return of_node_manifest(plain_table(files.get("package.json", "")), files)


def of_node_manifest(data: dict[str, Any], files: Files) -> Description:
    tables = {"engines": "", "dependencies": "", "peerDependencies": " (peer)"}
    licences = data.get("license") or data.get("licenses")
    deprecated = data.get("deprecated")
    return Description(
        version=_string(data, "version"),
        summary=_string(data, "description"),
        requires=_facts(
            f"{name} {versions}{mark}"
            for table, mark in tables.items()
            for name, versions in table_at(data, table).items()
        ),
        licence=fact(", ".join(string for string in strings_in(licences) if "://" not in string))
        or _licence_file(files),
        deprecation=_string(deprecated) or "marked as deprecated" * bool(deprecated),
        links=_facts((*strings_at(data, "homepage"), *strings_at(data, "repository", "url"))),
    )


def of_crate(files: Files) -> Description:
    data = load(files.get("Cargo.toml", ""))
    package = table_at(data, "package")
    needed = (
        f"{name} {_string(wanted) or _string(wanted, 'version')}"
        for name, wanted in table_at(data, "dependencies").items()
        if not value_at(wanted, "optional")
    )
    is_deprecated = value_at(data, "badges", "maintenance", "status") == "deprecated"
    return Description(
        version=_string(package, "version"),
        summary=_string(package, "description"),
        requires=_facts(
            (*(f"Rust {string}" for string in strings_at(package, "rust-version")), *needed)
        ),
        licence=_string(package, "license") or _licence_file(files),
        deprecation="its maintenance status is deprecated" * is_deprecated,
        links=_facts(_string(package, key) for key in ("documentation", "homepage", "repository")),
    )


def of_go_module(files: Files, version: str) -> Description:
    text = files.get("go.mod", "")
    needed = (
        " ".join(words) if verb == "require" else f"Go {''.join(words)}"
        for _, verb, words, comment in go_directives(text)
        if verb in ("go", "require") and not comment.startswith("indirect")
    )
    head = re.match(r"(?s).*?^module\b[^\n]*", text, re.MULTILINE)
    notice = re.search(r"//\s*Deprecated:(.*(?:\n//.+)*)", head[0] if head else "")
    return Description(
        version=version,
        requires=_facts(needed),
        licence=_licence_file(files),
        deprecation=fact(notice[1].replace("\n//", "")) if notice else "",
    )


def of_installed_gem(files: Files, specification: str, version: str) -> Description:
    """RubyGems writes an installed specification itself, with one plain call on each line."""

    def calls(method: str) -> list[list[str]]:
        lines = re.findall(rf"(?m)^\s*s\.(?:{method})\b(.*)", specification)
        return [[a or b for a, b in _RUBY_STRING.findall(line)] for line in lines]

    ruby = (["Ruby", *call] for call in calls("required_ruby_version"))
    return Description(
        version=version,
        summary=fact("".join(map("".join, calls("summary")))),
        requires=_facts(map(" ".join, (*ruby, *calls("add_runtime_dependency")))),
        licence=fact("".join(map(", ".join, calls("licenses")))) or _licence_file(files),
        links=_facts(map("".join, calls("homepage"))),
    )


def of_packed_gem(files: Files, specification: dict[str, Any], needs: Iterable[str]) -> Description:
    return Description(
        version=_string(specification, "version", "version"),
        summary=_string(specification, "summary"),
        requires=_facts(needs),
        licence=_string(specification, "licenses") or _licence_file(files),
        links=_facts(strings_at(specification, "homepage")),
    )
