"""One tree of files and the facts about it: what a project check is given."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar, cast

from lobbi_hooks.core.judgement import Crash, Skipped
from lobbi_hooks.core.triage import Suppression
from lobbi_hooks.languages.source import EVERY_ROLE, FOREIGN, OWN_CODE, Language, Outline, Role
from lobbi_hooks.project.extraction import Extractor, Facts
from lobbi_hooks.project.facts import FactStore, Fetched, Request, claimed_by
from lobbi_hooks.project.pytest_naming import PytestNaming
from lobbi_hooks.project.roles import Roles, is_scaffold, matcher, roles_in
from lobbi_hooks.project.snapshot import Snapshot

Built = TypeVar("Built")


@cache
def outlines_of(language: Language[Any]) -> Extractor[Outline]:
    """The extractor of each file's role, size and suppressions."""
    return Extractor(
        name=f"{language.name}-outline",
        language=language,
        extract=language.outline,
        returns=Outline,
        roles=EVERY_ROLE,
    )


class Project:
    def __init__(
        self,
        snapshot: Snapshot,
        store: FactStore,
        own: Collection[str] = (),
        needs: Iterable[Extractor[Any]] = (),
    ) -> None:
        """`own` are the files that are source whatever their paths suggest.

        The files of any extractor other than `needs` count as consulted.
        """
        self.own = frozenset(own)
        self.snapshot = snapshot
        self.config = store.config
        self.added_models = store.models
        self.cache = store.cache
        self.wants_remedies = store.remedies
        """If not, nobody will see them, and a rule may leave out those that are costly."""
        self.is_excluded = matcher(self.config.exclude)
        self.notes: list[str] = []
        """What a rule wants the reader of the report to know."""
        self._store = store
        self._claimed: dict[Language[Any], dict[str, Role]] = {}
        self._files: dict[object, dict[str, Role]] = {}
        self._extractors: dict[str, Extractor[Any]] = {}
        self._extracted: dict[str, Fetched] = {}
        self._outlined: list[Fetched] = []
        self._built: dict[Callable[[Project], object], object] = {}
        self._prepare(needs)

    @cached_property
    def roles(self) -> Roles:
        return roles_in(self.snapshot, self.cache, self.own)

    @property
    def test_naming(self) -> PytestNaming:
        return self.roles.test_naming

    @property
    def paths(self) -> tuple[str, ...]:
        """Every file, whatever its kind, excluded ones too."""
        return self.snapshot.paths

    @property
    def forks(self) -> int:
        """How many workers a service may `spread` its work over."""
        return self._store.forks

    def applies(self, rule_id: str, path: str) -> bool:
        """Neither the general `exclude` nor the rule's own matches the file."""
        return not (self.is_excluded(path) or matcher(self.config.rule(rule_id).exclude)(path))

    def role(self, path: str) -> Role:
        """The part that a file plays, by its content if that has been read."""
        for fetched in self._outlined:
            if outline := fetched.facts.get(path):
                return cast("Role", outline.role)
        return self.roles.of(path)

    def facts(self, extractor: Extractor[Facts]) -> Mapping[str, Facts]:
        """By path, in order, for the readable files of the extractor's language and roles."""
        return self._fetched(extractor).facts

    def facts_of(self, extractor: Extractor[Facts], path: str) -> Facts | None:
        """As `facts`, for a service that needs few of the files."""
        return cast("Facts | None", self._fetched(extractor).of(path))

    def _fetched(self, extractor: Extractor[Any]) -> Fetched:
        if extractor.name not in self._extracted:
            self.prepare([extractor])
        return self._extracted[extractor.name]

    def earlier_facts(self, extractor: Extractor[Facts], path: str, content: str) -> Facts | None:
        """Of a file when it had another content id, if the cache still holds them."""
        return self._store.kept(extractor, path, self.roles.of(path), content)

    def facts_in(
        self, tree: Snapshot, extractor: Extractor[Facts], paths: Iterable[str]
    ) -> Mapping[str, Facts]:
        """Of a few files as they are in any tree, such as a base."""
        claims = extractor.language.claims
        files = {path: self.roles.of(path) for path in paths if path in tree and claims(path)}
        tree.consulted.update(files)
        return self._store.fetch(tree, [Request(extractor, files)])[0].facts if files else {}

    def has_same_facts(
        self, other: Snapshot, extractors: Iterable[Extractor[Any]], paths: Collection[str]
    ) -> bool:
        """Whether some files, which both trees have, give each extractor the same in both."""
        requests = []
        for extractor in extractors:
            files = self._files_for(extractor)
            requests.append(Request(extractor, {p: files[p] for p in paths if p in files}))
        now, before = (self._store.fetch(tree, requests) for tree in (self.snapshot, other))
        return all(
            not ours.crashes and ours.entry(path) == theirs.entry(path)
            for ours, theirs in zip(now, before, strict=True)
            for path in ours.paths
        )

    def once(self, build: Callable[["Project"], Built]) -> Built:
        """`build(project)`, made on first use and shared by all rules."""
        if build not in self._built:
            self._built[build] = build(self)
        return cast("Built", self._built[build])

    def prepare(self, extractors: Iterable[Extractor[Any]]) -> None:
        """Extract for all of them in one pass over the files."""
        for extractor in self._prepare(extractors):
            self.snapshot.consulted.update(self._files_for(extractor))

    def _prepare(self, extractors: Iterable[Extractor[Any]]) -> Iterable[Extractor[Any]]:
        """Gives those that were not yet prepared."""
        wanted = {
            one.name: one
            for extractor in extractors
            if extractor.name not in self._extracted
            for one in (outlines_of(extractor.language), extractor)
            if one.name not in self._extracted
        }
        if wanted:
            requests = [
                Request(extractor, self._files_for(extractor)) for extractor in wanted.values()
            ]
            self._extracted |= zip(wanted, self._store.fetch(self.snapshot, requests), strict=True)
            self._extractors |= wanted
            outlines = (outlines_of(language).name for language in self._claimed)
            self._outlined = [self._extracted[name] for name in outlines if name in self._extracted]
        return wanted.values()

    def _files_for(self, extractor: Extractor[Any]) -> dict[str, Role]:
        language = extractor.language
        if language not in self._claimed:
            paths = claimed_by(language, self.snapshot, self.cache)
            self._claimed[language] = self.roles.of_each(paths)
        # Content can show a file of the project's own to be generated, but never the reverse.
        roles = extractor.roles | (OWN_CODE if extractor.roles - OWN_CODE else frozenset())
        kind = language, roles, extractor.reads_excluded or not self.config.exclude
        if kind not in self._files:
            self._files[kind] = {
                path: role
                for path, role in self._claimed[language].items()
                if role in roles and (extractor.reads_excluded or not self.is_excluded(path))
            }
        return self._files[kind]

    def _outlines(self, path: str) -> list[Outline]:
        return [fetched.facts[path] for fetched in self._outlined if path in fetched.facts]

    def suppressions_in(self, path: str) -> list[Suppression]:
        return [
            suppression for outline in self._outlines(path) for suppression in outline.suppressions
        ]

    def suppressions(self) -> dict[str, list[Suppression]]:
        """Of each file that has any."""
        outlines = (pair for fetched in self._outlined for pair in fetched.facts.items())
        return {path: self.suppressions_in(path) for path, its in outlines if its.suppressions}

    def skipped(self) -> list[Skipped]:
        files: dict[str, Skipped] = {}
        for name, extracted in self._extracted.items():
            required = self._extractors[name].language.required
            for path, reason in extracted.unreadable.items():
                scored = self.role(path) in required and not is_scaffold(path)
                is_listed = scored or (self.roles.of(path) not in FOREIGN and path not in files)
                if is_listed and not self.is_excluded(path):
                    files[path] = Skipped(path, reason, self.snapshot.content_id(path), scored)
        return [files[path] for path in sorted(files)]

    def unread_parts(self) -> list[str]:
        """As `path:line`, where the first such part of each file starts."""
        return sorted(
            f"{path}:{outline.unread_line}"
            for language in self._claimed
            for path, outline in self._extracted[outlines_of(language).name].facts.items()
            if outline.unread_line
        )

    def crashes(self) -> list[Crash]:
        return [crash for extracted in self._extracted.values() for crash in extracted.crashes]
