"""What limits a query's rows, and the cure for one that nothing limits."""

from msgspec.structs import replace

from lobbi_hooks.analysis.frameworks.api_views import is_api_view
from lobbi_hooks.analysis.orm_interpreter.effects import Sent
from lobbi_hooks.analysis.orm_interpreter.values import Query
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Hit, Reasoning, Remedy
from lobbi_hooks.languages import ir
from lobbi_hooks.phases.performance.remedies.js_cures import cure_for
from lobbi_hooks.phases.performance.remedies.naming import code_at
from lobbi_hooks.project.project import Project

_CHECKS = (
    "No slice, limit or paginator is applied between the query and the response.",
    "No condition picks the rows by a unique key or by one parent.",
)


def bound_of(query: Query | None, program: Program) -> str:
    if query is None or query.limit is None:
        return ""
    if query.limit:
        return f"a limit of {query.limit:,} rows"
    size = _page_size(query.row.origin, program) if query.row.origin else None
    return f"a page of {size:,}" if type(size) is int else ""


def _page_size(origin: Site, program: Program) -> object:
    """Of the view or admin class in which the query is built."""
    owner: Symbol | None = Symbol(origin.path, origin.symbol.partition(".")[0])
    if owner is None or not program.class_body(owner):
        return None
    if paginator := program.attribute(owner, "pagination_class"):
        owner = program.symbol_of(paginator.path, paginator.value)
    elif is_api_view(program, owner):
        return _default_page_size(program)
    for name in ("paginate_by", "list_per_page", "page_size", "default_limit"):
        if owner and (declared := program.attribute(owner, name)):
            return program.constant(declared.path, declared.value)
    return None


def _default_page_size(program: Program) -> object:
    setting = program.setting("REST_FRAMEWORK")
    if setting is None or not isinstance(setting.value, ir.Pairs):
        return None
    options = dict(zip(map(ir.text, setting.value.keys), setting.value.values, strict=True))
    # A class of the project's own may have another size.
    is_stock = (ir.text(options.get("DEFAULT_PAGINATION_CLASS")) or "").startswith("rest_")
    return program.constant(setting.path, options.get("PAGE_SIZE")) if is_stock else None


def with_remedy(hit: Hit, sent: Sent, project: Project) -> Hit:
    remedy, tables = _paging(sent, project), (sent.query.row.model.table,)
    return replace(hit, remedy=remedy, tables=tables, reasoning=Reasoning(checks=_CHECKS))


def _paging(sent: Sent, project: Project) -> Remedy:
    model, handler = sent.query.row.model, code_at(sent.handler, project.once(Program))
    view = sent.handler.symbol.partition(".")[0]
    if sent.walk:
        return Remedy(
            f"Keep the {model.name} queryset of {view} lazy until it is paginated",
            first_step="Use annotate() or filter() here, or move this to after pagination.",
        )
    if "paginate_by" in sent.advice:
        step = f"Set paginate_by on {view}, and add links to the other pages to its template."
    elif "pagination class" in sent.advice:
        step = f"Check that the clients of {view} can follow pages: its response changes shape."
    else:
        step = f"Let {handler} take a page number, and order the rows so that pages are stable."
        step = f"{step} {cure_for(model, 'page')}".rstrip()
    action = f"Paginate the {model.name} rows that {handler} sends"
    return Remedy(action, first_step=step)
