"""Confirm every citation of a survey against the project's files, without using Lobbi's code.

Usage: python scripts/confirm_citations.py PROJECT [FOLDER [PACKAGES]]

FOLDER is a run's `codebase-analysis` or `library-docs-fetch`; by default the newest survey.
PACKAGES is a `site-packages` or `node_modules` outside the project. Exits 1 on a fault.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FACT = re.compile(
    r"^\[CB-FINDING:(F\d+)\] \S.*\n"
    r"\[EVIDENCE:\1\] file: (?P<path>.+) lines: (?P<first>\d+)-(?P<last>\d+)\n"
    r"(?P<quote>(?:(?: {4}.*)?\n)+)"
    r"\[CONFIDENCE:\1\] (?:HIGH|MED|LOW)$",
    re.MULTILINE,
)
TAG = re.compile(r"\[(?:CB-FINDING|EVIDENCE|CONFIDENCE):")
# A masked secret, a character that is spelled out, and the end of a long line.
HIDDEN = re.compile(r"\*{4}|\\(?:x\w{2}|u\w{4}|U\w{8})|\.{3}$")


def is_quoted(quote: str, line: str) -> bool:
    quote, line = ("".join(text.split()) for text in (quote, line))
    parts = (re.escape(part.replace("\\", "")) for part in HIDDEN.split(quote))
    return re.fullmatch(".*".join(parts), line.replace("\\", "")) is not None


def faults(project: Path, text: str, packages: Path) -> Iterator[str]:
    facts = list(FACT.finditer(text))
    if len(TAG.findall(text)) != 3 * len(facts):
        yield "a tag stands outside a whole fact"
    if len({fact[1] for fact in facts}) != len(facts):
        yield "an id is used twice"
    for fact in facts:
        file = packages / fact["path"][4:] if fact["path"][:4] == ".../" else project / fact["path"]
        lines = file.read_text("utf-8-sig", "replace").split("\n") if file.is_file() else []
        cited = lines[int(fact["first"]) - 1 : int(fact["last"])]
        quote = fact["quote"].removesuffix("\n").split("\n")
        if len(cited) != len(quote) or not all(map(is_quoted, quote, cited)):
            yield f"{fact[1]}: {fact['path']}:{fact['first']} does not say what is quoted"


def main(project: Path, folder: Path | None = None, packages: Path | None = None) -> int:
    folder = folder or max(project.glob("e2e-evidence/*/codebase-analysis"), default=None)
    if folder is None or not (files := sorted(folder.glob("*-FINDINGS.md"))):
        sys.exit("there is no survey here; run `lobbi survey` first")
    text = "\n".join(file.read_text("utf-8") for file in files)
    found = list(faults(project, text, packages or project))
    print(*found, f"{len(FACT.findall(text))} citations, {len(found)} faults", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3, 4) or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    sys.exit(main(*map(Path, sys.argv[1:])))
