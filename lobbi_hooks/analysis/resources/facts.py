"""Each file's facts on caches, pools, locks and responses, for the rules on resources to link."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from lobbi_hooks.analysis.resources.applications import (
    Application,
    applications_in,
    compresses,
    served_folders,
)
from lobbi_hooks.analysis.resources.blocking_requests import (
    Request,
    Submission,
    rejecting_in,
    requests_in,
    submissions_in,
)
from lobbi_hooks.analysis.resources.bundles import WholeImport, whole_imports
from lobbi_hooks.analysis.resources.caches import Kept, dropped, kept_for_ever
from lobbi_hooks.analysis.resources.long_lived import long_lived_in, singletons_in
from lobbi_hooks.analysis.resources.memoization import keepers
from lobbi_hooks.analysis.resources.pools import Concurrency, Pooling, concurrency_in, pools_in
from lobbi_hooks.analysis.resources.responses import sets_cache_headers
from lobbi_hooks.analysis.resources.rows import models_written, same_table
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.syntax_view import JsView
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.syntax_view import PythonView
from lobbi_hooks.languages.servers import SERVER_CONFIGURATION, Deployment, deployment_of
from lobbi_hooks.languages.syntax_view import SyntaxView
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project


class Resources(Struct, frozen=True, omit_defaults=True):
    keepers: tuple[str, ...] = ()
    """The keys of the functions that remember their work."""
    kept: tuple[Kept, ...] = ()
    dropped: tuple[str, ...] = ()
    written: dict[str, int] = {}
    """A line on which each model is written, by `same_table`."""
    pools: tuple[Pooling, ...] = ()
    concurrency: tuple[Concurrency, ...] = ()
    applications: tuple[Application, ...] = ()
    compresses: bool = False
    sets_cache_headers: bool = False
    served_folders: tuple[str, ...] = ()
    whole_imports: tuple[WholeImport, ...] = ()
    lasting: dict[str, str] = {}
    singletons: tuple[str, ...] = ()
    requests: dict[str, Request] = {}
    submissions: tuple[Submission, ...] = ()
    may_reject: tuple[str, ...] = ()


@lru_cache(maxsize=1)
def reading_of(parsed: PythonModule | Script) -> SyntaxView:
    """All the checks of a file share one."""
    return JsView(parsed) if isinstance(parsed, Script) else PythonView(parsed)


def resources_of(parsed: PythonModule | Script) -> Resources:
    code = reading_of(parsed)
    return Resources(
        keepers=tuple(sorted(map(code.key, keepers(code)))),
        kept=tuple(kept_for_ever(code)),
        dropped=tuple(sorted(set(dropped(code)))),
        written={same_table(name): code.evidence(at, "").line for name, at in models_written(code)},
        pools=tuple(pools_in(code)),
        concurrency=tuple(concurrency_in(code)),
        applications=tuple(applications_in(code)),
        lasting=long_lived_in(code),
        singletons=tuple(sorted(set(singletons_in(code)) - {""})),
        requests=requests_in(code),
        submissions=tuple(submissions_in(code)),
        may_reject=() if code.is_python else tuple(rejecting_in(code)),
        compresses=compresses(code),
        sets_cache_headers=sets_cache_headers(code),
        served_folders=tuple(filter(None, served_folders(code))),
        whole_imports=tuple(whole_imports(parsed)) if isinstance(parsed, Script) else (),
    )


_BY_LANGUAGE = tuple(
    Extractor(
        name=f"{language.name}-serving",
        language=language,
        extract=resources_of,
        returns=Resources,
        reads_excluded=True,
    )
    for language in (PYTHON, JAVASCRIPT)
)
DEPLOYMENTS = Extractor(
    name="deployments",
    language=SERVER_CONFIGURATION,
    extract=deployment_of,
    returns=Deployment,
    reads_excluded=True,
)
RESOURCE_FACTS: tuple[Extractor[Any], ...] = (*_BY_LANGUAGE, DEPLOYMENTS)


def servings(project: Project) -> Mapping[str, Resources]:
    """Use as `project.once(servings)`, with `RESOURCE_FACTS` among the check's needs."""
    return {
        path: resources
        for extractor in _BY_LANGUAGE
        for path, resources in project.facts(extractor).items()
    }
