"""Seeded programs for Django and SQLAlchemy, some of which notice when their rows are loaded."""

from random import Random
from textwrap import indent

DJANGO_MODELS = """
from django.db import models

class Country(models.Model):
    name = models.CharField(max_length=80)

class Author(models.Model):
    name = models.CharField(max_length=80, db_index=True)
    credit = models.IntegerField(default=0)
    country = models.ForeignKey(Country, models.CASCADE)

    def __str__(self):
        return self.name

    @property
    def paid(self):
        Author.objects.update(credit=models.F("credit") + 1)
        return self.credit

class Tag(models.Model):
    name = models.CharField(max_length=80)

    class Meta:
        ordering = ["name", "pk"]

class Label(models.Model):
    name = models.CharField(max_length=80)

class Book(models.Model):
    title = models.CharField(max_length=80)
    author = models.ForeignKey(Author, models.CASCADE, related_name="books")
    editor = models.ForeignKey(Author, models.CASCADE, null=True, related_name="+")
    ghost = models.ForeignKey(Country, models.DO_NOTHING, db_constraint=False)
    tags = models.ManyToManyField(Tag)
    labels = models.ManyToManyField(Label)

class Review(models.Model):
    book = models.ForeignKey(Book, models.CASCADE, related_name="reviews")
    stars = models.IntegerField()

class Shelf(models.Model):
    book = models.ForeignKey(Book, models.CASCADE, related_name="shelves")
    tags = models.ManyToManyField(Tag)

    class Meta:
        ordering = ["tags__name"]
"""
DJANGO_SETUP = """
import django
from django.conf import settings

settings.configure(
    INSTALLED_APPS=["app"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
)
django.setup()
from django.core.management import call_command
from django.db import connection, transaction
from app.models import *

call_command("migrate", run_syncdb=True, verbosity=0)
countries = [Country.objects.create(name=name()) for _ in range(3)]
authors = [Author.objects.create(name=name(), country=pick(countries)) for _ in range(4)]
tags, labels = ([model.objects.create(name=name()) for _ in range(5)] for model in (Tag, Label))
for n in range(16):
    book = Book.objects.create(
        title=name(), author=pick(authors), editor=pick([None, *authors]), ghost_id=n % 4 + 1
    )
    shelf = Shelf.objects.create(book=book)
    for _ in range(3):
        book.tags.add(pick(tags))
        book.labels.add(pick(labels))
        shelf.tags.add(pick(tags))
        book.reviews.create(stars=pick(range(5)))
connection.cursor().execute("ANALYZE")
connection.execute_wrappers.append(lambda run, *given: queries.append(1) or run(*given))

def attempt(job, flag):
    with transaction.atomic():
        queries.clear()
        try:
            return job(flag)
        finally:
            transaction.set_rollback(True)
"""
DJANGO = {
    "models": DJANGO_MODELS,
    "setup": DJANGO_SETUP,
    "head": """from django.db import models
from app.models import Author, Book, Review, Shelf, Tag

def pay():
    Author.objects.update(credit=5)
""",
    "parameters": "flag",
    "queries": [
        "Book.objects.all()",
        'Book.objects.order_by("pk")',
        'Book.objects.order_by("-title", "id")',
        'Book.objects.filter(pk__gt=2).exclude(title="z").order_by("-pk")',
        'Book.objects.filter(title__gte="a")',
        'Book.objects.order_by("tags__name", "pk")',
        'Book.objects.select_related("author").order_by("pk")[:14]',
        'Book.objects.filter(tags__name__gte="b")',
        'Book.objects.order_by("tags__name")',
        'Book.objects.filter(labels__name__gte="a").distinct()',
        "Book.objects.all()[:12]",
        "Book.objects.filter(editor__isnull=False)",
        "Book.objects.filter(author_id__in=[1, 2, 3])",
        'Book.objects.filter(author__name__gte="b")',
        'Book.objects.exclude(title="a").order_by("-title")',
        'Book.objects.order_by("-author_id")',
        'Book.objects.select_related("editor").order_by("title")',
    ],
    "reads": [
        "row.author.name",
        "row.author.credit",
        "row.author.country.name",
        'f"{row.title} by {row.author}"',
        "(row.editor.name if row.editor else None)",
        "[tag.name for tag in row.tags.all()]",
        "sorted(label.name for label in row.labels.all())",
        "sum(review.stars for review in row.reviews.all())",
        "[label.name for label in row.labels.all()]",
        "[review.stars for review in row.reviews.all()]",
        "row.reviews.count()",
        "row.author.books.count()",
    ],
    "odd reads": [
        "(row.ghost.name if row.ghost_id < 4 else None)",
        "row.shelves.count()",
        "sorted(book.editor_id or 0 for book in row.author.books.all())",
        "row.author.paid",
        "(row.tags.count() if row.pk == 3 else 0)",
    ],
    "writes": [
        "pay()",
        "Author.objects.update(credit=7)",
        "Review.objects.create(book_id=5, stars=9)",
        'Tag.objects.update(name="x")',
    ],
    "row writes": ["row.tags.clear()", "row.author.credit += 1", "row.reviews.create(stars=1)"],
    "counted": ["Shelf.objects.all()", 'Shelf.objects.order_by("pk")', "Tag.objects.filter(pk=99)"],
}

ALCHEMY_MODELS = """
from sqlalchemy import ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)

class Town(Base):
    __tablename__ = "town"
    name: Mapped[str]

class Shop(Base):
    __tablename__ = "shop"
    name: Mapped[str]
    town_id: Mapped[int] = mapped_column(ForeignKey("town.id"))
    town: Mapped[Town] = relationship()
    sales: Mapped[list["Sale"]] = relationship(order_by="Sale.id")
    visits: Mapped[list["Visit"]] = relationship()

class Sale(Base):
    __tablename__ = "sale"
    total: Mapped[int]
    shop_id: Mapped[int] = mapped_column(ForeignKey("shop.id"))

class Visit(Base):
    __tablename__ = "visit"
    hour: Mapped[int]
    shop_id: Mapped[int] = mapped_column(ForeignKey("shop.id"))
"""
ALCHEMY_SETUP = """
from sqlalchemy import create_engine, event
from sqlalchemy.orm import Session
from app.models import *

engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
with Session(engine) as session, session.begin():
    session.connection().exec_driver_sql("CREATE INDEX by_hour ON visit (shop_id, hour)")
    towns = [Town(name=name()) for _ in range(12)]
    session.add_all(Shop(name=name(), town=pick(towns)) for _ in range(16))
    for _ in range(50):
        session.add(Sale(total=pick(range(9)), shop_id=pick(range(1, 17))))
        session.add(Visit(hour=pick(range(24)), shop_id=pick(range(1, 17))))
event.listen(engine, "before_cursor_execute", lambda *given: queries.append(1))

def attempt(job, flag):
    with Session(engine) as session:
        session.add(Shop(name="pending", town_id=1))
        queries.clear()
        return job(session, flag)
"""
ALCHEMY = {
    "models": ALCHEMY_MODELS,
    "setup": ALCHEMY_SETUP,
    "head": """from sqlalchemy import select, update
from sqlalchemy.orm import Session
from app.models import Sale, Shop, Town

def rename(session):
    session.execute(update(Town).values(name="x"), execution_options={"synchronize_session": False})
""",
    "parameters": "session: Session, flag",
    "queries": [
        "session.query(Shop).all()",
        "session.query(Shop).filter(Shop.id > 2).order_by(Shop.name).all()",
        "session.query(Shop).filter(Sale.shop_id == Shop.id).all()",
        "session.query(Shop).limit(12).all()",
        "session.scalars(select(Shop)).all()",
        "session.scalars(select(Shop).where(Shop.id > 16)).all()",
        "session.execute(select(Shop).order_by(Shop.id)).scalars().all()",
    ],
    "reads": [
        "row.town.name",
        "[sale.total for sale in row.sales]",
        "len(row.visits)",
        "sum(visit.hour for visit in row.visits)",
    ],
    "odd reads": ["[visit.hour for visit in row.visits]", "(row.town.name if flag else None)"],
    "writes": ["rename(session)", "session.add(Sale(total=99, shop_id=9))"],
    "row writes": ["session.add(Sale(total=1, shop_id=row.id + 1))", "row.town_id = 2"],
    "counted": ["session.query(Shop).filter(Shop.id == Sale.shop_id, Shop.id == 3).all()"],
}

LOOPS = [
    "return [{read} for row in {query}]",
    "rows = {query}\nreturn [({read}, {other}) for row in rows]",
    "rows = list({query})\n{between}\nreturn [{read} for row in rows]",
    "out = []\nfor row in {query}:\n    {inside}\n    out.append({read})\nreturn out",
    "out = {{}}\nfor n, row in enumerate({query}):\n    out[n] = {read}\n    {inside}\nreturn out",
    "return sorted(str({read}) for row in {query})",
    'return "".join(str({read}) for row in {query})',
]
ODD_LOOPS = [
    "rows = {query}\nout = [{read} for row in rows]\n{write}\nreturn out, [{read} for row in rows]",
    "if flag:\n    rows = {query}\nelse:\n    rows = {second}\nreturn [{read} for row in rows]",
    "rows = {query}\nids = [row.id for row in rows]\nreturn ids, [{read} for row in rows[:10]]",
    "out = []\nfor value in ({read} for row in {query}):\n    {write}\n    out.append(value)\n"
    "return out",
    "kept = []\nfor row in {query}:\n    str({read})\n    kept.append(row)\n{write}\n"
    "return [{read} for row in kept]",
    "for row in {query}:\n    str({read})\n{write}\nreturn {read}",
]
COUNTS = [
    "return len({counted})",
    "return len({counted}) == 0",
    "if {counted}:\n    return 1\nreturn 0",
    "rows = {counted}\n{between}\nreturn len(rows)",
]
RUN = """
import importlib, json, pathlib, random, warnings

warnings.simplefilter("ignore")
pick, queries = random.Random({seed}).choice, []

def name():
    return pick("abcdef")

{setup}
def outcome(job, flag):
    try:
        return repr(attempt(job, flag)), len(queries)
    except Exception as error:
        return type(error).__name__, 0

modules = sorted(one.stem for one in pathlib.Path("app").glob("job*.py"))
jobs = {{one: importlib.import_module(f"app.{{one}}").job for one in modules}}
print(json.dumps({{one: [outcome(job, True), outcome(job, False)] for one, job in jobs.items()}}))
"""


def _body(orm, random):
    def seldom(odd, usual):
        return random.choice(odd if random.random() < 0.2 else usual)

    return seldom(ODD_LOOPS, LOOPS + LOOPS + COUNTS).format(
        query=random.choice(orm["queries"]),
        second=random.choice(orm["queries"]),
        counted=seldom(orm["counted"], orm["queries"]),
        read=seldom(orm["odd reads"], orm["reads"]),
        other=seldom(orm["odd reads"], orm["reads"]),
        write=random.choice(orm["writes"]),
        between=seldom(orm["writes"], ["size = 3"]),
        inside=seldom(orm["writes"] + orm["row writes"], ["size = 3"]),
    )


def program(orm, seed, jobs):
    """A project with one module for each job. `tests.run` prints each result and query count."""
    random = Random(seed)
    head = f"{orm['head']}\ndef job({orm['parameters']}):\n"
    return {
        "app/__init__.py": "",
        "app/models.py": orm["models"],
        "tests/__init__.py": "",
        "tests/run.py": RUN.format(seed=seed, setup=orm["setup"]),
        **{f"app/job{n}.py": head + indent(_body(orm, random), "    ") for n in range(jobs)},
    }
