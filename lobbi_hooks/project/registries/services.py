"""How each registry tells the latest release of a package."""

import re
from collections.abc import Callable, Iterable
from html.parser import HTMLParser
from typing import TypeVar
from urllib.parse import quote, unquote

import msgspec
from msgspec import Struct
from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.other_ecosystems import go_directives
from lobbi_hooks.project.registries.web import Index, LookupFailedError, MissingError

Reply = TypeVar("Reply")

_STABLE = r"(?a)v?(\d{1,18}(?:\.\d{1,18})*)(\+[\w.-]{1,80})?"
_SIMPLE_API = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_ABBREVIATED = "application/vnd.npm.install-v1+json, application/json;q=0.8"
_GO_MAJOR = r"(gopkg\.in/.+\.v)(\d+)|(.+/v)([2-9]|[1-9]\d+)"
_MOST_GO_MAJORS = 20
MALFORMED = "the registry's reply is not what its protocol says"
_NO_RELEASE = "it has only pre-releases or withdrawn releases"


class PythonFile(Struct):
    filename: str
    yanked: bool | str = False
    url: str = ""
    core_metadata: object = msgspec.field(name="core-metadata", default=False)
    """Unless it is false, its metadata is served beside it."""


class _Files(Struct):
    files: list[PythonFile]


class _NpmVersion(Struct):
    deprecated: object = None


class _Packument(Struct):
    tags: dict[str, str] = msgspec.field(name="dist-tags")
    versions: dict[str, _NpmVersion]


class _Crate(Struct):
    vers: str
    yanked: bool = False


def _decoded(body: bytes, shape: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        raise LookupFailedError(MALFORMED) from None


def _numbers(version: str) -> tuple[int, ...]:
    """Empty for a pre-release."""
    stable = re.fullmatch(_STABLE, version)
    return tuple(map(int, stable[1].split("."))) if stable else ()


def _newest(versions: Iterable[str]) -> str:
    if newest := max(filter(_numbers, versions), key=_numbers, default=None):
        return newest
    raise LookupFailedError(_NO_RELEASE)


class _Links(HTMLParser):
    """The files on a page of the Simple API's HTML form."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.files: list[PythonFile] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a":
            url = given.get("href") or ""
            name = unquote(re.split("[#?]", url)[0].rpartition("/")[2])
            has_metadata = not given.keys().isdisjoint(
                {"data-core-metadata", "data-dist-info-metadata"}
            )
            self.files.append(PythonFile(name, "data-yanked" in given, url, has_metadata))


def python_files(index: Index, name: str) -> list[tuple[Version, PythonFile]]:
    """A package's wheels and source archives, yanked ones too."""
    body = index.get(f"{quote(name, safe='')}/", _SIMPLE_API)
    is_json = body.lstrip().startswith(b"{")
    page = _decoded(body, _Files) if is_json else _Links(body.decode(errors="replace"))
    files = []
    for file in page.files:
        parse = parse_wheel_filename if file.filename.endswith(".whl") else parse_sdist_filename
        try:
            files.append((parse(file.filename)[1], file))
        except ValueError:
            continue  # an egg or an installer
    return files


def _pypi(index: Index, name: str) -> str:
    versions = (version for version, file in python_files(index, name) if file.yanked is False)
    if stable := [version for version in versions if not version.is_prerelease]:
        return max(stable).public
    raise LookupFailedError(_NO_RELEASE)


def _npm(index: Index, name: str) -> str:
    """What the `latest` tag names, since that is what npm installs."""
    package = _decoded(index.get(quote(name, safe="@"), _ABBREVIATED), _Packument)
    kept = [version for version, info in package.versions.items() if not info.deprecated]
    usable = kept or list(package.versions)
    tagged = package.tags.get("latest", "")
    limit = _numbers(tagged.partition("-")[0])
    return _newest(version for version in usable if not limit or _numbers(version) <= limit)


def crate_folder(name: str) -> str:
    key = quote(name.lower(), safe="")
    return {1: "1", 2: "2", 3: f"3/{key[:1]}"}.get(len(key), f"{key[:2]}/{key[2:4]}")


def _crates(index: Index, name: str) -> str:
    page = index.get(f"{crate_folder(name)}/{quote(name.lower(), safe='')}")
    lines = filter(bytes.strip, page.splitlines())
    return _newest(crate.vers for line in lines if not (crate := _decoded(line, _Crate)).yanked)


def _rubygems(index: Index, name: str) -> str:
    """The compact index lists no yanked version. A platform follows a hyphen."""
    lines = index.get(f"info/{quote(name, safe='')}").decode(errors="replace").splitlines()
    if "---" not in lines:
        raise LookupFailedError(MALFORMED)
    return _newest(re.split("[ -]", line)[0] for line in lines[lines.index("---") + 1 :])


def _go(index: Index, module: str) -> str:
    """Each major version from 2 on is a module of its own, so the next ones are tried in turn."""
    latest = _go_release(index, module)
    numbered = re.fullmatch(_GO_MAJOR, module)
    stem = (numbered[1] or numbered[3]) if numbered else f"{module}/v"
    first = max(_numbers(latest or "v0")[0], int(numbered[2] or numbered[4]) if numbered else 1) + 1
    for major in range(first, first + _MOST_GO_MAJORS):
        try:
            newer = _go_release(index, f"{stem}{major}")
        except MissingError:
            break
        if newer is None:
            break
        latest = newer
    return _newest([latest or ""])


def go_escaped(text: str) -> str:
    """As Go's proxy and module cache spell capitals."""
    return re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", text)


def _go_release(index: Index, module: str) -> str | None:
    escaped = quote(go_escaped(module), safe="/!")
    listed = index.get(f"{escaped}/@v/list").decode(errors="replace").split()
    versions = sorted(filter(_numbers, listed), key=_numbers)
    compatible = [version for version in versions if not version.endswith("+incompatible")]
    if not versions:
        return None
    text = index.get(f"{escaped}/@v/{(compatible or versions)[-1]}.mod").decode(errors="replace")
    directives = list(go_directives(text))
    # The proxy makes up a file of one line for a version from before modules.
    has_module_file = len(directives) > 1
    retracted = [
        [_numbers(version) for version in re.findall(r"v[\d.]+", " ".join(words))]
        for _, verb, words, _ in directives
        if verb == "retract"
    ]
    kept = [
        version
        for version in (compatible if compatible and has_module_file else versions)
        if not any(ends and ends[0] <= _numbers(version) <= ends[-1] for ends in retracted)
    ]
    return kept[-1] if kept else None


LATEST: dict[Ecosystem, Callable[[Index, str], str]] = {
    Ecosystem.PYPI: _pypi,
    Ecosystem.NPM: _npm,
    Ecosystem.CRATES: _crates,
    Ecosystem.GO: _go,
    Ecosystem.RUBYGEMS: _rubygems,
}
