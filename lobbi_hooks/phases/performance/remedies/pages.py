"""What limits a query's rows, and the cure for one that nothing limits."""

from msgspec.structs import replace

from lobbi_hooks.analysis.frameworks.api_views import is_api_view
from lobbi_hooks.analysis.orm_interpreter.effects import Sent
from lobbi_hooks.analysis.orm_interpreter.values import Query
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.schema.model import DJANGO, PRISMA, SQL, Model
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Hit, Reasoning, Remedy
from lobbi_hooks.core.sketching import (
    COMMENT,
    KEPT,
    Swap,
    followed_by,
    under_comment,
)
from lobbi_hooks.languages import ir
from lobbi_hooks.phases.performance.remedies.js_cures import adding_option, cure_for
from lobbi_hooks.phases.performance.remedies.naming import code_at, query_of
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
    swaps: tuple[Swap, ...] = ()
    if sent.walk:
        sketch = under_comment("Use annotate() or filter() here, or move this to after pagination.")
        return Remedy(
            f"Keep the {model.name} queryset of {view} lazy until it is paginated", sketch
        )
    if "paginate_by" in sent.advice:
        sketch = followed_by("paginate_by = 50", f"In the body of {view}")
        step = f"Set paginate_by on {view}, and add links to the other pages to its template."
    elif "pagination class" in sent.advice:
        pages = f"{model.name}Pages"
        sketch = followed_by(f"pagination_class = {pages}", f"In the body of {view}")
        sketch += f"\n{COMMENT}Above it:\nclass {pages}(PageNumberPagination):\n    page_size = 50"
        step = f"Check that the clients of {view} can follow pages: its response changes shape."
    else:
        sketch, swaps = _one_page(model)
        step = f"Let {handler} take a page number, and order the rows so that pages are stable."
    action = f"Paginate the {model.name} rows that {handler} sends"
    return Remedy(action, sketch, first_step=step, swaps=swaps)


def _one_page(model: Model) -> tuple[str, tuple[Swap, ...]]:
    if model.orm == SQL:
        return under_comment(f"End the query of {model.name} with LIMIT and OFFSET."), ()
    if comment := cure_for(model, "page"):
        option = adding_option("skip: page * size, take: size")
        return under_comment(comment), option if model.orm == PRISMA else ()
    if model.orm == DJANGO:
        page, rows = "Paginator({}, 50).get_page(number)", query_of(model) + KEPT
        comment = f"Send {page.format('rows')} in place of all the {model.name} rows."
        # A query that is given a name may be narrowed later, which a page cannot be.
        uses = ("list(", "in ", ": ", "return ")
        return under_comment(comment), tuple((use + rows, use + page.format(rows)) for use in uses)
    cut = ".offset(start).limit(size)"
    whole = f"select({model.name}){KEPT}"
    swaps = [
        (f"{start}{KEPT}.all()", f"{start}{KEPT}{cut}.all()")
        for start in (f"query({model.name})", f"{model.name}.query")
    ]
    comment = f"End the query of the {model.name} rows with {cut}."
    return under_comment(comment), (*swaps, (whole, whole + cut))
