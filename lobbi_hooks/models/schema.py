"""The format of a model file.

A value of a library is named by its access path, in which calls leave no trace:
`sqlite3.connect.cursor.execute` in Python, `pg:Pool.query` in JavaScript. In a `match`, `*` stands
for any text and `{a,b}` for each alternative, so `*.append` is that method of any value.

A selector names a part of a call: `receiver`, `arg0`, `args` for all of them, a keyword, `kwargs`
for all keywords, or `**` for a spread mapping. A keyword that is called `args` is written `args=`.
 Dots lead into it, as in `arg0.where`.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Names = str | tuple[str, ...]
Selector = Annotated[str, Meta(pattern=r"^((\*\*|[^\W\d]\w*=?)(\.(\*|[\w$-]+))*(\(\))?)?$")]
Selectors = Selector | tuple[Selector, ...]
Kind = Literal[
    "sql", "command", "path", "html", "html-text", "mapping", "attribute",
    "code", "template", "deserializer", "xml", "url", "redirect",
]  # fmt: skip
"""What a sink does with its input."""
Kinds = tuple[Kind | Literal["*"], ...]
Form = Literal["text", "json", "fields", "query", "upload", "declared"]
"""`fields` maps the sender's keys to text; a `query` may also nest; `json` may be anything. What
is `declared` has the fields of a form or schema class, of which only free text counts."""
Shape = Literal[
    "same", "text", "flat", "piece", "parsed", "read", "entry", "item", "list",
    "keys", "values", "entries", "numbered", "zipped", "declared", "parts",
]  # fmt: skip
"""How a result is made from a value."""
Wait = Literal["network", "database", "process", "file", "stat", "sleep", "computation", "other"]
"""What a blocked thread waits for. A `stat` is one quick look at the file system."""
GuardKind = Literal["login", "permission", "owner", "signature", "public", "identity", "none"]
"""What a guard demands of a request. `public` opens a route on purpose, `identity` tells who sent
the request and refuses no one, and `none` does neither."""


def each(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


class _Record(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Sink(_Record, frozen=True):
    kind: Kind
    at: Selectors = "arg0"
    filters: bool = False
    """The mapping chooses rows, and so may just as well be a single key."""
    formatted: bool = False
    """Only a value that is built into longer text counts."""
    sent_as: Literal["html", "sniffed", "text"] | None = None
    """It is a response's body, of this type unless the code sets another."""
    filtered_by: Selectors = ()
    """Where one of these is given, it may vet the input, so a finding only annotates."""
    leading: bool = False
    """Only the start of a text counts, as it always does for a `url` or a `redirect`."""


class Check(_Record, frozen=True):
    at: Selectors = "arg0"
    """For middleware, `request` stands for the request that it lets through."""
    kinds: Kinds = ("*",)
    when: Literal["true", "false", "called"] = "true"
    """The outcome that shows the value to be safe."""
    among: Selector = ""
    """The selector of an allow-list, which must not be the sender's own."""
    each: bool = False
    """`at` holds a test for each item, as a comprehension or a callback."""


class Flow(_Record, frozen=True):
    of: Selectors = "receiver"
    """With `()` after a selector: what that callback returns."""
    shape: Shape = "same"
    under: str = ""
    """The key of the result that holds it."""


class Store(_Record, frozen=True):
    of: Selectors = "args"
    into: Selector = "receiver"
    shape: Literal["same", "list", "entry"] = "list"


class Callback(_Record, frozen=True):
    at: Selector = "arg0"
    parameter: int = 0
    given: Flow = Flow(shape="item")
    """Its `of` may also be `result`."""


class Step(_Record, frozen=True):
    """What one call adds to the query that a chain of calls builds. Its rows add up."""

    runs: Literal["read", "write"] | None = None
    ends: Literal["sent", "nested"] | None = None
    """The query is sent here; or it becomes a part of another, and is never sent by itself."""
    table: Literal["", "receiver", "arg0", "last", "name"] = ""
    """`last` is the last argument, and `name` the method's own, as in `getOrders()`."""
    table_first: bool = False
    """A class may come before the other arguments, and is then the table."""
    alias: Selector = ""
    where: Selector = ""
    """A filter, a piece of SQL, or a column that is followed by an operator or a value."""
    order: Selector = ""
    limit: Selector = ""
    columns: Selector = ""
    includes: Selector = ""
    rows: Selector = ""
    """The rows that it writes, which may be a list."""
    opaque: Selectors = ()
    """Where one of these is given, nothing is known of which rows the query finds."""
    one: bool = False
    """It gives one row, or one value."""
    under: str = ""
    """The key of the result that holds the rows."""
    joined: bool = False
    """Such calls that are made before anything is awaited become one query."""


Operator = Literal["equal", "among", "range", "prefix", "scan", "and", "or"]
Declares = Literal[
    "table", "view", "model", "column", "primary", "unique", "index", "foreign", "one", "many",
    "coarse", "heavy", "lazy",
]  # fmt: skip
Cure = Literal["page", "index", "migrate", "count", "test", "first", "few", "columns", "sizes"]


class Orm(_Record, frozen=True):
    """What holds for all the queries of a script's database client."""

    name: str
    sure: str = ""
    """A regular expression for a chain, as in `db.select().from()`, that can only be a query."""
    declared: str = ""
    """One for a chain that is a query if the schema has the table that it names."""
    nearby: str = ""
    """One for an awaited chain that is a query if its file has others."""
    never: str = ""
    """One for a chain that is no query, though it is the client's."""
    thenable: bool = False
    """Awaiting a `lazy` query sends it."""
    plain_rows: bool = False
    """A row has no methods or getters, which might read any of its fields."""
    batches: Names = ()
    """The methods that send a list of queries together."""
    operators: dict[Operator, Names] = {}
    declares: dict[Declares, Names] = {}
    """The decorators, functions, types and options with which a schema is written."""
    cures: dict[Cure, str] = {}
    """In which `$model`, `$table` and `$key` stand for the project's names."""


class Row(_Record, frozen=True, cache_hash=True, eq=False):
    match: Names
    origin: str = ""
    """The file and the row, which the loader fills in."""


class TypeRow(Row, frozen=True):
    name: str = ""
    """Other rows know these values by this name."""


class ObjectRow(Row, frozen=True, kw_only=True):
    """A kind of Python object that may block. `match` names the classes and functions that make
    one, and other rows name its members as `name.member`."""

    match: Names = ()
    name: str
    chained: bool = False
    """Any other attribute, item or call leads on to more of it, as in `client.chat.completions`."""
    waits_for: Wait | None = None
    """It is a service's client: each of its methods blocks, unless a row says otherwise."""
    local: Names = ()
    """A chained object's members that do no I/O and lead to none."""
    ready: Names = ()
    """Methods after which it may be known not to block, as a future that is `done()`."""


class AttributeRow(Row, frozen=True):
    gives: str = ""
    """The kind of object that it holds."""
    many: bool = False
    source: str = ""
    form: Form = "text"
    harmless: Kinds = ()
    """The sinks that nobody can harm through this source."""
    unlikely: Kinds = ()
    """Those that are hard to harm through it, so that a finding only annotates."""
    sink: Sink | None = None
    """What is assigned to it, as `arg0`."""
    sanitizes: Kinds = ()


class CallRow(Row, frozen=True):
    source: str = ""
    form: Form = "text"
    harmless: Kinds = ()
    """The sinks that nobody can harm through this source."""
    unlikely: Kinds = ()
    """Those that are hard to harm through it, so that a finding only annotates."""
    sink: Sink | None = None
    sanitizes: Kinds = ()
    """Its result is safe for these. Unless it `passes` something else, that is its arguments."""
    passes: tuple[Flow, ...] = ()
    doubts: bool = False
    """What it passes may or may not be safe, so a finding only annotates."""
    gives: str = ""
    """The type of its result."""
    stores: Store | None = None
    check: Check | None = None
    callback: Callback | None = None
    raises: bool = False
    asserts: bool = False
    """It returns only if its first argument is true."""
    guard: GuardKind | None = None
    """As a decorator, base class, permission class, dependency, middleware or plain call."""
    effect: Literal["blocking", "none"] | None = None
    waits_for: Wait = "other"
    lazy: bool = False
    """It does its work as its result is iterated."""
    brief: bool = False
    """It waits so little, as a rule, that it only annotates."""
    many: bool = False
    """It `gives` a collection of them."""
    query: Step | None = None

    receiver: str = ""
    """A regular expression that must be found in the receiver, as it is written."""
    resolved: bool = False
    """`receiver` may also be found in the access paths that the receiver resolves to."""
    subject: Selector = "receiver"
    """What `receiver` is matched against."""
    untyped: bool = False
    """It holds only if the receiver is not known to come from a library."""
    own: bool = False
    """It holds even if the call runs a function of the project's."""
    when: dict[Selector, Names] = {}
    """By selector, the traits of a literal, or `=text`, of which it must have one."""
    unless: dict[Selector, Names] = {}


class Model(_Record, frozen=True):
    """What Lobbi knows of one library."""

    language: Literal["python", "javascript"]
    packages: tuple[str, ...] = ()
    """It is loaded only for a project that imports or requires one of these; with none, always."""
    orm: Orm | None = None
    type: tuple[TypeRow, ...] = ()
    object: tuple[ObjectRow, ...] = ()
    attribute: tuple[AttributeRow, ...] = ()
    call: tuple[CallRow, ...] = ()
