"""Shell text as single commands, each without whatever only launches it."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.languages.secrets.masking import MASK, masked

_TOKEN = re.compile(
    r"""\#.*|&&|\|\||[;|\n]|&(?=\s)"""
    r"""|(?:\$\{\{.*?\}\}|\$\([^)\n]*\)|"[^"]*"|'[^']*'|>&|\\.|[^\s;&|])+"""
)
_KEYWORDS = frozenset({"if", "then", "else", "do", "!", "{", "(", "exec", "time", "-"})
_REDIRECTION = re.compile(r"\d?[<>]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VARIABLE = re.compile(rf"[$`{{]|{re.escape(MASK)}")
_LAUNCHER = re.compile(
    r"((uv|poetry|pipenv|pipx|rye|coverage) run|(bundle|npm|pnpm|yarn) (exec|dlx)|npx|bunx|uvx"
    r"|xvfb-run|env|cross-env|sudo|python[\d.]*|py|bash|sh|ruby"
    r"|(?P<container>docker[ -]compose (run|exec)))( |$)"
)
_TAKES_A_VALUE = re.compile(
    r"--(with|group|extra|python|package|project|directory|from|env-file|source|rcfile|omit)|-[WXe]"
)


class Step(Struct, frozen=True):
    """One command, and where it is written."""

    words: tuple[str, ...]
    folder: str
    """Where it runs, with a final slash; the root is empty."""
    path: str
    line: int

    @property
    def core(self) -> tuple[str, ...]:
        """From the program itself on: `pytest -q` for `CI=1 uv run python -m pytest -q`."""
        words = [word.strip("\"'") for word in self.words]
        while words:
            program = posixpath.basename(words[0])
            launcher = _LAUNCHER.match(" ".join([program, *words[1:3]]))
            if _ASSIGNMENT.match(words[0]):
                words = words[1:]
            elif launcher:
                words = _after_options(words[len(launcher[1].split()) :])
                words = words[1:] if launcher["container"] else words
            elif program.startswith("$"):
                words = _after_options(words[1:])
            else:
                break
        return tuple(words)

    @property
    def is_in_container(self) -> bool:
        return self.core[:1] != ("docker",) and not {"docker", "docker-compose"}.isdisjoint(
            self.words
        )

    @property
    def is_whole(self) -> bool:
        """It can be typed as it stands: it holds no variable and no secret."""
        return not _VARIABLE.search(masked(" ".join(self.words)))

    @property
    def text(self) -> str:
        """As far as it can be typed, which is up to its first variable."""
        words = masked(" ".join(self.words)).split(" ")
        start = len(words) - len(" ".join(self.words[-len(self.core) :]).split(" "))
        if _VARIABLE.search(" ".join(words[: max(start, 0)])):
            words = words[start:]
        words[0] = posixpath.basename(words[0]) if _VARIABLE.search(words[0]) else words[0]
        end = next((n for n, word in enumerate(words) if _VARIABLE.search(word)), len(words))
        if end < len(words):
            while end > 1 and re.search("[\"']", " ".join(words[:end])):
                end -= 1
            end -= end > 1 and words[end - 1].startswith("-") and not words[end].startswith("-")
        return " ".join(words[:end])


def _after_options(words: list[str]) -> list[str]:
    while words and words[0].startswith("-"):
        if words[0] == "-c":
            return []
        if words[:2] == ["-m", "build"]:
            return ["pyproject-build", *words[2:]]
        words = words[2 if _TAKES_A_VALUE.fullmatch(words[0]) else 1 :]
    return words


def within(folder: str, relative: str) -> str:
    """A folder as seen from another. One that is made at run time is taken for the same."""
    path = posixpath.normpath(folder + relative.strip("\"'"))
    if _VARIABLE.search(relative) or relative.startswith(("/", "~", "-")):
        return folder
    return "" if path == "." else f"{path}/"


def steps_in(
    script: str, folder: str, path: str, lines: Sequence[str], start: int, *, apart: bool = False
) -> Iterator[Step]:
    """The script is written in `lines` from `start` on. `apart`: each line has its own shell."""
    here, is_piped = folder, False
    words: list[str] = []
    for token in (*_TOKEN.findall(re.sub(r"\\\n", " ", script)), "\n"):
        if token not in ("&&", "||", ";", "|", "&", "\n"):
            if not token.startswith("#") and (words or token not in _KEYWORDS):
                words.append(token if words else token.lstrip("@+(-") or token)
            continue
        end = next((n for n, word in enumerate(words) if _REDIRECTION.match(word)), len(words))
        if words[:1] == ["cd"] and words[1:]:
            here = within(here, words[1])
        elif end and not is_piped:
            if words[end - 1].endswith(")") and "(" not in words[end - 1]:
                words[end - 1] = words[end - 1].rstrip(")")
            start = _line_of(words[:end], lines, start)
            yield Step(tuple(words[:end]), here, path, start)
        words, is_piped = [], token == "|"
        here = folder if apart and token == "\n" else here


def _line_of(words: list[str], lines: Sequence[str], start: int) -> int:
    for wanted in (words, words[:2]):
        for number, line in enumerate(lines[start - 1 : start + 200], start):
            if not re.match(r"\s*(#|-? ?name:)", line) and all(word in line for word in wanted):
                return number
    return start
