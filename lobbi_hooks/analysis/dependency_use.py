"""Whether anything in a workspace uses the dependencies that a member declares."""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from lobbi_hooks.analysis import distributions
from lobbi_hooks.analysis.distributions import names_of
from lobbi_hooks.analysis.workspace import Member, Workspace
from lobbi_hooks.languages.manifests.facts import squashed, word_digest
from lobbi_hooks.project.project import Project

_API_VERSION = r"_v\d\w*$"
# Too many distributions share these for them to tell one from another.
_GENERIC = frozenset({"python", "django", "flask", "client", "core", "tools", "utils", "common"})
_SHORTEST_LIKENESS = 4


class _Uses:
    """What the files of one member import and name."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.declared = member.declared()
        self.imports = {name for usage in member.code.values() for name in usage.imports}
        self.modules = {prefix for name in self.imports for prefix in _prefixes(name)}

    @cached_property
    def configured(self) -> set[int]:
        return set().union(*(manifest.words for manifest in self.member.manifests.values()))

    @cached_property
    def _strings(self) -> set[int]:
        return set().union(*(usage.words for usage in self.member.code.values()))

    def has(self, names: Collection[str]) -> bool:
        return not self.modules.isdisjoint(names) or any(
            digest in self._strings or digest in self.configured
            for digest in map(word_digest, names)
        )

    @cached_property
    def companions(self) -> set[str]:
        hosts = (*self.declared, *distributions.hosts_among(self.modules))
        return {companion for host in hosts for companion in distributions.companions_of(host)}

    @cached_property
    def own_modules(self) -> set[str]:
        parts = {part for path in self.member.code for part in path.removesuffix(".py").split("/")}
        return {squashed(part) for part in parts}

    @cached_property
    def unexplained(self) -> set[str]:
        """The imported packages that no declared dependency is known to provide."""
        provided = {name for key in self.declared | self.companions for name in names_of(key)}
        tops = {_prefixes(one)[0] for one in self.imports if provided.isdisjoint(_prefixes(one))}
        return tops - self.own_modules


class DependencyUse:
    """Use as `project.once(DependencyUse)`, with `WORKSPACE` as the check's needs."""

    def __init__(self, project: Project) -> None:
        members = project.once(Workspace).members
        self._uses = {member.folder: _Uses(member) for member in members}
        self._local = {
            squashed(manifest.name): member.folder
            for member in members
            for manifest in member.manifests.values()
            if manifest.name
        }

    def may_be_used(self, member: Member, key: str) -> bool:
        """False only if all the files that could use the dependency were read, and none does."""
        if distributions.works_without_import(key):
            return True
        names = self._names(member, key)
        users = list(self._users(member, key))
        above = [uses for uses in self._uses.values() if uses.member.holds(member)]
        return (
            any(uses.member.unread or uses.has(names) for uses in users)
            or any(word_digest(name) in uses.configured for uses in above for name in names)
            or any(key in uses.companions for uses in users)
            or any(_is_like(key, module) for uses in users for module in uses.unexplained)
        )

    def has_unexplained_imports(self, member: Member) -> bool:
        """One of them may come from a dependency whose name is nothing like it."""
        return bool(self._uses[member.folder].unexplained)

    def _names(self, member: Member, key: str) -> set[str]:
        # With both declared, importing `redis` says nothing of `django-redis`.
        declared = self._uses[member.folder].declared if key.startswith("django-") else ()
        names = set(names_of(key)) - {squashed(one) for one in declared if one != key}
        if (folder := self._local.get(squashed(key))) is not None:
            paths = (path.removeprefix(folder) for path in self._uses[folder].member.code)
            tops = {path.removeprefix("src/").split("/")[0].removesuffix(".py") for path in paths}
            names |= {squashed(top) for top in tops - {"tests"}}
        return names

    def _users(self, member: Member, key: str) -> Iterator[_Uses]:
        """The member, and those inside or around it that may rely on its declaration."""
        is_package = member.is_package
        for uses in self._uses.values():
            other = uses.member
            relies = member.holds(other) and (key not in uses.declared or not member.code)
            # A bare requirements file, say for a deployment, may serve the code around it.
            if other is member or relies or (other.holds(member) and not is_package):
                yield uses


@cache
def _prefixes(module: str) -> tuple[str, ...]:
    parts = [re.sub(_API_VERSION, "", part) for part in module.split(".")]
    return tuple(squashed("".join(parts[:end])) for end in range(1, len(parts) + 1))


def _is_like(key: str, module: str) -> bool:
    """Whether a module of unknown origin could be this distribution's, going by their names."""
    if module in _GENERIC:
        return False
    words = [word for word in key.split("-") if word not in _GENERIC]
    return (
        module in words
        or (len(module) >= _SHORTEST_LIKENESS and module in squashed(key))
        or any(len(word) >= _SHORTEST_LIKENESS and word in module for word in words)
    )
