"""Small pieces of English shared by messages."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 4) -> str:
    """`a`, `a and b`, `a, b and c`, or the first few and how many more there are."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def opening(label: str) -> str:
    """A label at the start of a sentence: a description takes a capital, and a name does not."""
    return f"The {label[4:]}" if label.startswith("the ") else label


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def with_reason(message: str, reason: str) -> str:
    """The message, followed by the reason for a low impact if there is one."""
    return f"{message} Minor: {reason}." if reason else message


def effort_in_words(rating: int) -> str:
    """`low`, `medium` or `high`, for a rating in which 10 is the easiest."""
    return "low" if rating >= 7 else "medium" if rating >= 4 else "high"
