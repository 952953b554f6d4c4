"""Pip's `--find-links`, and the flat indexes of other tools."""

import re
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from lobbi_hooks.project.registries.settings_files import has_variable, project_index
from lobbi_hooks.project.registries.web import Index, LookupFailedError, MissingError


class FindLinks(Index):
    """A folder or page of files. It tells no latest version, only that a package is its own."""

    def __init__(self, address: str, folder: Path) -> None:
        super().__init__("")
        self._address = address
        self._folder = folder

    @cached_property
    def _listing(self) -> str:
        if re.match(r"https?://", self._address, re.IGNORECASE) or has_variable(self._address):
            return unquote(project_index(self._address).get().decode(errors="replace"))
        place = self._folder / unquote(re.sub(r"^file:(//)?", "", self._address))
        try:
            return " ".join(f"{path.name}-0" for path in place.iterdir())
        except OSError:
            raise LookupFailedError("a folder of packages that it may be in is missing") from None

    def get(self, path: str = "", accept: str = "*/*") -> bytes:
        name = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", path.rstrip("/"))))
        if re.search(rf"(?<![\w.-]){name}-\d", self._listing, re.IGNORECASE):
            raise LookupFailedError("it is taken from a folder or page of files")
        raise MissingError("the registry does not have it")
