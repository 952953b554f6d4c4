import pytest
from library_app import files_with, flagged_and_marked, function

RULE = "n-plus-one"

PER_ITEM = [
    "[b.author.name for b in db.scalars(select(Book)).unique().all()]",
    "[b.author for b, _ in db.execute(select(Book, func.count()).group_by(Book.id))]",
    "[a.books for _, a in db.execute(select(Book, Author).join(Book.author))]",
    "[r.Book.author for r in db.execute(select(Book))]",
    "[r[0].author for r in db.execute(select(Book))]",
    "[b.author for b in db.query(Book).from_statement(text('SELECT * FROM book'))]",
    "[b.author for b in db.scalars(select(Book).union(select(Book))).all() or db.query(Book)]",
    "[b.author for b in db.query(Book).join(Loan).filter(Loan.id > x).distinct()]",
    "[b.author for b in db.query(Book).options(joinedload(Book.tags))]",
    "[b.author for b in db.query(Book).options(sa.orm.immediateload(Book.tags)).limit(9)[:9]]",
    "[b.author for b in db.scalars(select(Book)).fetchmany(100)]",
    "[b.author for part in db.scalars(select(Book)).partitions(100) for b in part]",
    "[list(b.words) for b in db.query(Book)]",
    "[b.tags for a in db.query(Author).options(selectinload(Author.books)) for b in a.books]",
    "[b.blurb for b in db.query(Book).options(load_only(Book.title))]",
    "[db.get(Book, key) for key in keys]",
    "[db.query(Book).get(key) for key in keys]",
    "[db.query(func.count(Book.id)).filter(Book.isbn == key).scalar() for key in keys]",
    "[db.scalar(select(func.count()).select_from(Book).where(Book.isbn == k)) for k in keys]",
    "[db.scalar(select(sa.exists().where(Book.isbn == key))) for key in keys]",
    "[db.query(db.query(Book).filter_by(isbn=key).exists()).scalar() for key in keys]",
    "[db.execute(update(Book).where(Book.id == key).values(title=x)) for key in keys]",
    "[db.execute(insert(Book).values(title=key)) for key in keys]",
    "[db.execute(insert(visits), {'card': key}) for key in keys]",
    "[db.execute(visits.insert().values(card=key)) for key in keys]",
    "[db.execute(select(visits).where(visits.c.door == key)).all() for key in keys]",
    "[db.execute(visits.select().where(visits.c.door == key)) for key in keys]",
    "[db.execute(Book.__table__.delete().where(Book.id == key)) for key in keys]",
    "[db.execute(text('SELECT 1 FROM book WHERE id = :k'), {'k': key}) for key in keys]",
    "[db.execute(text('SELECT 1 FROM book WHERE id = :k').bindparams(k=key)) for key in keys]",
    "[db.merge(Book(id=key)) for key in keys]",
    "[conn.execute('DELETE FROM copies WHERE id = ?', (key,)) for key in keys]",
    "[conn.cursor().execute(f'SELECT * FROM copies WHERE id = {key}') for key in keys]",
    "[x.execute('SELECT * FROM copies WHERE id = %s' % key) for key in keys]",
    "[x.execute('SELECT * FROM copies WHERE id = {}'.format(key)) for key in keys]",
    "[x.execute('-- one\\nSELECT * FROM copies WHERE id = ?', [key]) for key in keys]",
    "[x.execute('UPDATE copies c SET mark = 1 WHERE id = ?', [key]) for key in keys]",
]
AT_ONCE = [
    "[b.author_id for b in db.query(Book)]",
    "[b.author for b in db.query(Book).options(joinedload(Book.author))]",
    "[b.author for b in db.query(Book).options(joinedload('author'))]",
    "[b.author for b in db.query(Book).options(sa.orm.raiseload('*'))]",
    "[b.author for b in db.query(Book).options(*x)]",
    "[b.author for b in db.query(Book).limit(3)]",
    "[b.author for b, _ in db.execute(select(Book, Author).join(Book.author))]",
    "[b.author for b in db.query(Book).filter(Book.author_id == x)]",
    "[b.author for b in db.query(Book).filter_by(author=x)]",
    "[list(b.words) for b in db.query(Book).options(selectinload(Book.tags))]",
    "[o.book.author for o in db.query(Loan)"
    ".options(joinedload(Loan.book).joinedload(Book.author))]",
    "[o.book.tags for o in db.query(Loan)"
    ".options(joinedload(Loan.book).options(joinedload(Book.tags)))]",
    "[b.author for a in db.query(Author).options(selectinload(Author.books)) for b in a.books]",
    "[db.add(Book(title=key)) for key in keys]",
    "[db.delete(book) for book in db.query(Book)]",
    "[select(Book).where(Book.id == key) for key in keys]",
    "[db.get(Book, key) for key in (1, 2, 3)]",
    "[db.query(Book).filter(Book.id.in_(part)).all() for part in keys]",
    "[db.execute(insert(Book), part) for part in keys]",
    "[db.execute(insert(Book).values(part)) for part in keys]",
    "[db.get(Book, b.id) for b in db.query(Book).all()]",
    "[conn.executemany('INSERT INTO copies VALUES (?)', part) for part in keys]",
    "[conn.execute(f'DROP TABLE {key}') for key in keys]",
    "[conn.execute(f'SELECT count(*) FROM {key}') for key in keys]",
    "[conn.execute(key) for key in keys]",
    "[db.execute(insert(table), rows) for table, rows in keys]",
    "[x.append('SELECT * FROM copies') for key in keys]",
]


@pytest.mark.parametrize("code", PER_ITEM)
def test_a_query_for_each_item(project, code):
    assert project.flagged(RULE, files_with(function(code))) == [code]


@pytest.mark.parametrize("code", AT_ONCE)
def test_no_query_for_each_item(project, code):
    assert project.flagged(RULE, files_with(function(code))) == []


SCHEMAS = """
class AuthorOut(BaseModel):
    name: str

class BookOut(BaseModel):
    title: str
    author: AuthorOut | None  # <-
"""
MARSHMALLOW = """
from marshmallow import Schema, fields

class AuthorSchema(Schema):
    name = fields.Str()
"""
PROGRAMS = {
    "add and flush": function("""
        for key in keys:
            db.add(Book(title=key))
            db.flush()  # <-
    """),
    "add and commit": function("""
        for key in keys:
            db.add(Book(title=key))
            db.commit()  # <-
    """),
    "commit now and then": function("""
        for n, key in enumerate(keys):
            db.add(Book(title=key))
            if n % 1000 == 0:
                db.commit()
    """),
    "commit among loaded rows": function("""
        for book in db.query(Book).all():
            book.title = x
            db.commit()  # <-
    """),
    "one commit": function("""
        for book in db.query(Book).all():
            book.title = x
        db.commit()
    """),
    "parents loaded before": function("""
        authors = db.query(Author).all()
        return authors, [book.author.name for book in db.query(Book)]
    """),
    "options under a condition": function("""
        query = db.query(Book)
        if x:
            query = query.options(joinedload(Book.author))
        return [book.author for book in query]
    """),
    "async": """
        async def work(db: AsyncSession, keys):
            for key in keys:
                await db.execute(select(Book).where(Book.id == key))  # <-
            async for book in await db.stream_scalars(select(Book)):
                await db.refresh(book, ["tags"])  # <-
            for book in (await db.scalars(select(Book))).all():
                await book.awaitable_attrs.author  # <-
    """,
    "refreshed relation": """
        async def work(db: AsyncSession):
            for book in await db.scalars(select(Book)):
                await db.refresh(book, ["tags"])  # <-
                print(book.tags)
    """,
    "repository": """
        class Repository:
            def __init__(self, session):
                self.session = session
            def get(self, key):
                return self.session.get(self.model, key)  # <-
        class Books(Repository):
            model = Book
        def work(session, keys):
            books = Books(session)
            return [books.get(key) for key in keys]
    """,
    "the row's own session": function("""
        for book in db.query(Book):
            sa.orm.object_session(book).query(Loan).filter_by(book_id=book.id).count()  # <-
    """),
    "asyncpg": """
        FIND = "SELECT * FROM copies WHERE id = $1"
        async def work(pool, keys):
            async with pool.acquire() as conn:
                for key in keys:
                    await conn.fetchrow(FIND, key)  # <-
    """,
    "dedented SQL": """
        from textwrap import dedent
        def work(cursor, keys):
            for key in keys:
                cursor.execute(dedent("SELECT * FROM copies WHERE id = %s"), [key])  # <-
    """,
    "composed SQL": """
        from psycopg import sql
        def work(cursor, keys):
            for key in keys:
                cursor.execute(sql.SQL("SELECT * FROM copies WHERE id = %s"), [key])  # <-
    """,
    "response_model": SCHEMAS
    + """
@app.get("/", response_model=list[BookOut])
def work(db=Depends(Session)):
    return db.query(Book).all()
""",
    "page of a response": SCHEMAS
    + """
class Page(BaseModel):
    items: list[BookOut]

@app.get("/", response_model=Page)
def work(db: Session):
    return {"items": db.query(Book).all()}
""",
    "generic page": SCHEMAS
    + """
from typing import Generic, TypeVar
T = TypeVar("T")

class Page(BaseModel, Generic[T]):
    items: list[T]

@app.get("/", response_model=Page[BookOut])
def work(db: Session):
    return {"items": db.query(Book).all()}
""",
    "model_validate": SCHEMAS
    + function("return [BookOut.model_validate(b) for b in db.query(Book)]"),
    "TypeAdapter": SCHEMAS
    + "from pydantic import TypeAdapter\n"
    + function("return TypeAdapter(list[BookOut]).validate_python(db.query(Book).all())"),
    "no response model": SCHEMAS.replace("  # <-", "")
    + """
@app.get("/", response_model=None)
def work(db: Session) -> list[BookOut]:
    return db.query(Book).all()
""",
    "excluded from the response": SCHEMAS.replace("  # <-", "")
    + """
@app.get("/", response_model=list[BookOut])
def work(db: Session):
    return db.query(Book).options(joinedload(Book.author)).all()
""",
    "aliased field": """
        from pydantic import Field
        class BookOut(BaseModel):
            labels: list[str] = Field(validation_alias="tags")  # <-
            author: str = Field(validation_alias="title")
        def work(db: Session):
            return [BookOut.model_validate(b) for b in db.query(Book)]
    """,
    "marshmallow": MARSHMALLOW
    + """
class BookSchema(Schema):
    writer = fields.Nested(AuthorSchema, attribute="author")  # <-
    tags = fields.List(fields.Str(), load_only=True)
    count = fields.Method("counted")

    def counted(self, book):
        return len(book.loans)  # <-

books_schema = BookSchema(many=True)

def work(db: Session):
    return books_schema.dump(db.query(Book).all())
""",
    "marshmallow, nested many": MARSHMALLOW
    + """
class BookSchema(Schema):
    class Meta:
        fields = ("title", "tags")  # <-

class Bibliography(AuthorSchema):
    books = fields.Nested("BookSchema", many=True)

def work(db: Session, x):
    return Bibliography().dump(db.get(Author, x))
""",
    "marshmallow, left out": MARSHMALLOW
    + """
class BookSchema(Schema):
    title = fields.Str()
    author = fields.Nested(AuthorSchema)

def work(db: Session, x):
    BookSchema(only=("title",)).dump(db.query(Book).all(), many=True)
    BookSchema(exclude=["author"], many=True).dump(db.query(Book).all())
    BookSchema(only=x, many=True).dump(db.query(Book).all())
    BookSchema().dump(db.get(Book, x))
""",
    "Flask-SQLAlchemy": """
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        class Room(db.Model):
            id = db.Column(db.Integer, primary_key=True)
            desks = db.relationship("Desk", backref=db.backref("room"), lazy=True)
        class Desk(db.Model):
            id = db.Column(db.Integer, primary_key=True)
            room_id = db.Column(db.ForeignKey("room.id"))
        def work(keys):
            [desk.room for desk in Desk.query.paginate(page=1).items]  # <-
            [room.desks for room in db.paginate(db.select(Room))]  # <-
            [Desk.query.get_or_404(key) for key in keys]  # <-
            [desk.room for desk in Desk.query.options(db.joinedload(Desk.room))]
    """,
    "SQLModel": """
        import sqlmodel
        from sqlmodel import Field, Relationship, SQLModel
        class Club(SQLModel, table=True):
            id: int = Field(primary_key=True)
            readers: list["Reader"] = Relationship(sa_relationship_kwargs={"lazy": "selectin"})
        class Reader(SQLModel, table=True):
            id: int = Field(primary_key=True)
            club_id: int = Field(foreign_key="club.id")
            club: Club | None = Relationship()
        def work(db: sqlmodel.Session):
            [club.readers for club in db.exec(sqlmodel.select(Club))]
            [reader.club for reader in db.exec(sqlmodel.select(Reader))]  # <-
    """,
}


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_programs(project, code):
    flagged, marked = flagged_and_marked(project, RULE, code)
    assert flagged == marked


def test_the_cure_names_the_loaders(project):
    code = function("[o.book.tags for o in db.query(Loan)]")
    (finding,) = project.findings(RULE, files_with(code))
    assert "options(selectinload(Loan.book).selectinload(Book.tags))" in finding.message


@pytest.mark.parametrize(
    ("session", "expires"),
    [
        ("Session(engine, expire_on_commit=True)", True),
        ("Session(engine, expire_on_commit=False)", False),
        ("Session(engine, expire_on_commit=setting)", False),
        ("Session(engine, **setting)", False),
        ("sessionmaker(engine, expire_on_commit=True)()", True),
        ("sessionmaker(engine, expire_on_commit=False)(expire_on_commit=True)", True),
        ("sessionmaker(engine)(expire_on_commit=False)", False),
        ("given; Session(expire_on_commit=True)", True),
        ("given; Session(expire_on_commit=False)", False),
        ("given; print({'expire_on_commit': False})", False),
        ("given; given.expire_on_commit = False", False),
    ],
)
def test_rows_expire_at_a_commit_unless_that_is_turned_off(project, session, expires):
    source = f"""
        from sqlalchemy import select
        from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, sessionmaker

        class Base(DeclarativeBase): pass
        class Pot(Base):
            __tablename__ = "pot"
            id: Mapped[int] = mapped_column(primary_key=True)
            glaze: Mapped[str]

        def touch(engine, setting, given: Session):
            session = {session}
            pots = session.scalars(select(Pot)).all()
            session.commit()
            return [pot.glaze for pot in pots]
    """
    assert len(project.found("performance", RULE, {"db.py": source})) == expires
