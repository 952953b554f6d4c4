"""The terms in which libraries are described."""


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def each(names: str, value: str, prefix: str = "") -> dict[str, str]:
    return {prefix + name: value for name in names.split()}
