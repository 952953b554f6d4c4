"""Which parts of a script's values come from a request that nothing has validated."""

import re
from collections.abc import Iterator
from functools import cached_property

from lobbi_hooks.analysis.javascript.handlers import SCRIPT_ROUTING, ScriptHandlers
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript.names import parts_of
from lobbi_hooks.phases.security.flow.sinks import Use
from lobbi_hooks.phases.security.scripts.checks import names_validator
from lobbi_hooks.phases.security.scripts.facts import Call
from lobbi_hooks.phases.security.scripts.input_sinks import InputSink, Proof, fills
from lobbi_hooks.phases.security.scripts.links import Links
from lobbi_hooks.phases.security.scripts.parts import EACH, Part, Parts, Source, as_text
from lobbi_hooks.project.project import Project

_MAPPERS = ("mongoose", "mongodb", "sequelize", "sequelize-typescript", "typeorm", "objection")
_DATABASES = regex(
    rf"({'|'.join(_MAPPERS)}|knex|drizzle-orm|kysely|@prisma/client|pg|pg-promise|postgres|mysql2?"
    r"|mariadb|mssql|sqlite3?|better-sqlite3|@supabase/supabase-js|@vercel/postgres)(/.*)?"
)
_JOINS = regex(r"path(/posix)?:(posix\.)?(join|resolve|normalize)|util:format")
_COPIES = regex(r"lodash[\w./-]*[:./](omit|omitBy|merge|assign|defaults|clone|cloneDeep):?")
_REQUEST_NAMES = ("req", "request")
_BODIES = ("body", "json()", "formData()", "text()")
_QUERIES = ("query", "searchParams")
_ONLY_TEXT = ("params", "param()", "headers", "cookies", "url", "originalUrl")
_HOLDERS = ("request", "req", "nextUrl")
_NAMES_MAPPING = regex(r"filters?|where|query|conditions?|criteria", re.IGNORECASE)
_NAMES_VALUE = regex(r"(^id|Id|_id|ID)s?$|^(email|name|slug|token|get\(\))$")


class RequestLinks(Links):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._reported: set[tuple[str, int | None]] = set()

    def reached(self) -> Iterator[tuple[InputSink, list[Part]]]:
        """Each sink that request data gets to, with that data."""
        sinks = [
            (path, sink)
            for path, flows in self.flows.items()
            for sink in flows.input_sinks
            if self._is_proved(path, sink)
        ]
        # SQL is reported where it is written, and not again in the wrapper that runs it.
        self._reported = {(path, sink.hit.line) for path, sink in sinks if sink.use is Use.SQL}
        for path, sink in sinks:
            if found := [one for one in self.origins(path, sink.parts) if self._harms(one, sink)]:
                yield sink, found

    def through_library(self, call: Call, reference: str, arguments: Parts) -> Parts | None:
        if _JOINS.fullmatch(reference):
            return as_text(arguments)
        return arguments if _COPIES.fullmatch(reference) else None

    def counts(self, path: str, call: Call) -> bool:
        return (path, call.line) not in self._reported

    def is_start(self, part: Part) -> bool:
        function = Symbol(part.path, part.name)
        handler = self._project.once(ScriptHandlers).by_symbol.get(function)
        return handler is not None and (bool(handler.method) or not self.callers(function))

    def _is_proved(self, path: str, sink: InputSink) -> bool:
        if sink.proof is Proof.NONE:
            return True
        library = parts_of(self.symbols.outside(path, sink.reference))[0] or ""
        if _DATABASES.fullmatch(library):
            return True
        if sink.proof is Proof.DATABASE or self.function(path, sink.reference):
            return False
        if sink.proof is Proof.NOT_OWN:
            return True
        is_unknown = not library or library.startswith(("@/", "~", "$"))
        return is_unknown and self._project.once(Packages).requires(path, *_MAPPERS)

    def _harms(self, part: Part, sink: InputSink) -> bool:
        if part.source is not Source.PARAMETER or not fills(part, sink.use):
            return False
        keys = self._read_from_request(part)
        if not keys or Symbol(part.path, part.name) in self._vetted:
            return False
        if sink.use is not Use.MAPPING:
            return True
        fields = [one for one in keys[1:] if one != EACH]
        if keys[0] in _QUERIES or (sink.is_filter and keys[0] in _BODIES):
            return not fields or _NAMES_MAPPING.fullmatch(fields[-1]) is not None
        return keys[0] in _BODIES and not (fields and _NAMES_VALUE.search(fields[-1]))

    def _read_from_request(self, part: Part) -> tuple[str, ...]:
        """The keys from the request's body, query or other part on; empty if it is none."""
        handler = self._project.once(ScriptHandlers).by_symbol.get(Symbol(part.path, part.name))
        if handler and handler.is_action:
            # Its parameters are the body; but under `useActionState` the first is the last result.
            return () if "state" in self._parameter(part).lower() else ("body", *part.keys)
        keys = part.keys
        is_request = self._parameter(part) in _REQUEST_NAMES or keys[:1] == ("request",)
        if handler and handler.framework == "nest" and not is_request:
            return ()
        while keys and (keys[0] in _HOLDERS or keys[:2] == ("url", "searchParams")):
            keys = keys[1:]
        if handler and (part.number == 0 or keys[:1] == ("params",)):
            return keys if keys and keys[0] in (*_BODIES, *_QUERIES, *_ONLY_TEXT) else ()
        return keys if is_request and keys and keys[0] in (*_BODIES, *_QUERIES, "params") else ()

    def _parameter(self, part: Part) -> str:
        return self.values(part.path).functions[part.name].parameters[part.number]

    @cached_property
    def _vetted(self) -> set[Symbol | None]:
        found = {self.function(p, one) for p, flows in self.flows.items() for one in flows.vetted}
        for path, routing in self._project.facts(SCRIPT_ROUTING).items():
            guarded = []
            for route in routing.routes:
                is_mount = route.method == "use"
                before = route.handlers if is_mount else route.handlers[:-1]
                is_guarded = any(self._validates(path, one) for one in before)
                if is_mount and is_guarded:
                    guarded.append(route.url)
                elif is_guarded or route.url.startswith(tuple(guarded)):
                    found.update(self.function(path, one) for one in route.handlers)
        return found

    def _validates(self, path: str, middleware: str) -> bool:
        symbol = self.function(path, middleware)
        function = self.values(symbol.path).functions.get(symbol.name) if symbol else None
        library = self.symbols.outside(path, middleware)
        is_named = names_validator(middleware.rpartition(":")[2]) or names_validator(library)
        return is_named or bool(function and function.checks_request)
