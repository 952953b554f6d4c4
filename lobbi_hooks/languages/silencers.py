"""The suppression comments of ESLint, oxlint, Biome and Svelte.

A rule lists its counterparts among its aliases, as `eslint:alt-text` (without the plugin's name),
`biome:a11y/useAltText` or `svelte:a11y_missing_attribute`.
"""

import re
import sys
from collections.abc import Iterable, Iterator

from lobbi_hooks.core.triage import Suppression

_DIRECTIVE = r"""(?xs)\W*(?: (?:es|ox)lint-(?P<eslint>disable(?:-next-line|-line)?|enable)
    | biome-(?P<biome>ignore(?:-all|-start|-end)?) | (?P<svelte>svelte-ignore) )
    (?![\w-])(?P<rest>.*)"""
_SETTINGS = r"/\*\s*eslint\s"
_TURNED_OFF = r"""([\w-]+)["']?\s*:\s*\[?\s*["']?(?:off|0)\b"""
_OPENING, _CLOSING = ("disable", "ignore-start"), ("enable", "ignore-end")


def silenced_by(comments: Iterable[tuple[str, int, int]]) -> Iterator[Suppression]:
    """Each comment comes with its own line and the next line of code."""
    opened: dict[str, int] = {}
    for text, line, following in comments:
        if re.match(_SETTINGS, text):
            off = re.findall(_TURNED_OFF, text)
            yield from (Suppression((f"eslint:{name}",), None) for name in off)
        match = re.match(_DIRECTIVE, text)
        if match is None:
            continue
        verb, names = match["eslint"] or match["biome"], _names(match)
        if verb in _OPENING:
            opened = dict.fromkeys(names, line) | opened
        elif verb in _CLOSING:
            closed = [one for one in opened if one in names or names == ("eslint:*",)]
            yield from (Suppression((one,), opened.pop(one), line) for one in closed)
        elif verb == "ignore-all":
            yield Suppression(names, None)
        else:
            yield Suppression(names, line if verb == "disable-line" else following)
    yield from (Suppression((name,), line, sys.maxsize) for name, line in opened.items())


def _names(match: re.Match[str]) -> tuple[str, ...]:
    words = re.findall(r"[@\w][\w/-]*", re.split(r"\s--|:", match["rest"])[0])
    if match["eslint"]:
        return tuple(f"eslint:{word.rpartition('/')[2]}" for word in words) or ("eslint:*",)
    if match["svelte"]:
        return tuple(f"svelte:{word.replace('-', '_')}" for word in words if "a11y" in word)
    rules = (word.split("/")[1:] for word in words if word.split("/")[0] == "lint")
    return tuple("biome:" + "/".join([*rule, "*"][:2]) for rule in rules)
