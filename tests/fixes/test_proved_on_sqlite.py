"""The fixed code runs on the real ORMs: it gives the same result with fewer queries."""

import sys

import pytest
from library import MODELS

DJANGO_CODE = """
    from django.contrib import admin
    from django.db.models import Prefetch
    from django.shortcuts import render
    from django.views import generic
    from rest_framework import generics, serializers
    from app.models import Author, Book, Review

    def nested():
        return [one.book.author.country.name for one in Review.objects.order_by("pk")[:20]]

    def mixed():
        books = (
            Book.objects
            .select_related("author")
            .order_by("pk")
        )
        return [(one.author.country.name, [tag.name for tag in one.tags.all()]) for one in books]

    def after_a_prefetch():
        newest = Prefetch("books", Book.objects.order_by("-pk"))
        authors = Author.objects.prefetch_related(newest).order_by("pk")
        return [[book.tags.count() for book in one.books.all()] for one in authors]

    class Shown(serializers.ModelSerializer):
        author = serializers.CharField(source="author.name")

        class Meta:
            model = Book
            fields = ["title", "author", "tags"]

    class Api(generics.ListAPIView):
        queryset = Book.objects.order_by("pk")
        serializer_class = Shown
        authentication_classes = []

    class Page(generic.ListView):
        model = Review

    def page(request):
        return render(request, "app/review_list.html", {"object_list": Review.objects.all()})

    @admin.register(Review)
    class Reviews(admin.ModelAdmin):
        list_display = ["title"]

        def title(self, review):
            return review.book.title
"""
DJANGO_RUN = """
    import json
    import django
    from django.conf import settings

    settings.configure(
        INSTALLED_APPS=[
            *(f"django.contrib.{one}" for one in ("admin", "auth", "contenttypes")), "app"
        ],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": 1}],
    )
    django.setup()
    from django.core.management import call_command
    from django.db import connection
    from django.test import RequestFactory
    from django.test.utils import CaptureQueriesContext
    from app import views
    from app.models import *

    call_command("migrate", run_syncdb=True, verbosity=0)
    for n in range(8):
        author = Author.objects.create(name=f"a{n}", country=Country.objects.create(name=f"c{n}"))
        book = Book.objects.create(title=f"b{n}", author=author)
        book.tags.create(name=f"t{n}")
        Review.objects.create(book=book, stars=n)
    request = RequestFactory().get("/")
    jobs = [views.nested, views.mixed, views.after_a_prefetch]
    jobs += [lambda: views.Api.as_view()(request).data]
    jobs += [lambda: views.Page.as_view()(request).rendered_content]
    jobs += [lambda: views.page(request).content.decode()]
    from django.contrib import admin, auth
    request.user, listing = auth.models.User(is_superuser=True), views.Reviews(Review, admin.site)
    jobs += [lambda: list(map(listing.title, listing.get_changelist_instance(request).result_list))]
    results = []
    for job in jobs:
        with CaptureQueriesContext(connection) as queries:
            results.append([job(), len(queries)])
    print(json.dumps(results))
"""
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
        town_id: Mapped[int] = mapped_column(ForeignKey("town.id"))
        town: Mapped[Town] = relationship()
        sales: Mapped[list["Sale"]] = relationship(back_populates="shop", order_by="Sale.id")

    class Sale(Base):
        __tablename__ = "sale"
        shop_id: Mapped[int] = mapped_column(ForeignKey("shop.id"))
        shop: Mapped[Shop] = relationship(back_populates="sales")
"""
ALCHEMY_CODE = {
    "app/plain.py": """
        import sqlalchemy as sa
        from sqlalchemy.orm import Session
        from app.models import Sale as Sold
        from app.models import Shop

        def job(session: Session):
            sales = session.scalars(sa.select(Sold).order_by(Sold.id).limit(20)).all()
            return [one.shop.town.name for one in sales]
    """,
    "app/joined.py": """
        from sqlalchemy import orm
        from .models import Sale

        def job(session: orm.Session):
            sales = session.query(Sale).options(orm.joinedload(Sale.shop)).order_by(Sale.id).all()
            return [one.shop.town.name for one in sales]
    """,
    "app/both.py": """
        from sqlalchemy import select
        from app import models

        def job(session):
            shops = session.execute(select(models.Shop)).scalars()
            return [(one.town.name, [sale.id for sale in one.sales]) for one in shops]
    """,
}
ALCHEMY_RUN = """
    import json
    from sqlalchemy import create_engine, event
    from sqlalchemy.orm import Session
    from app import both, joined, plain
    from app.models import *

    engine = create_engine("sqlite://")
    Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        session.add_all(Sale(shop=Shop(town=Town(name=f"t{n}"))) for n in range(8))
    queries, results = [], []
    event.listen(engine, "before_cursor_execute", lambda *given: queries.append(given))
    for module in (plain, joined, both):
        queries.clear()
        with Session(engine) as session:
            results.append([module.job(session), len(queries)])
    print(json.dumps(results))
"""
DJANGO = {
    "ruff.toml": "line-length = 120",
    "app/models.py": MODELS,
    "app/views.py": DJANGO_CODE,
    "app/templates/app/review_list.html": (
        "{% for one in object_list %}{{ one.book.title }}{% endfor %}"
    ),
    "tests/run.py": DJANGO_RUN,
}
ALCHEMY = {
    "ruff.toml": "line-length = 160",
    "app/models.py": ALCHEMY_MODELS,
    "tests/run.py": ALCHEMY_RUN,
    **ALCHEMY_CODE,
}


COUNTING = """
    import asyncio, json
    from sqlalchemy import select
    from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
    from sqlalchemy.orm import Session
    from app.models import Base, Town

    def measure(session: Session):
        large = select(Town).where(Town.id > 2)
        total = len(session.scalars(large).all())
        if not session.execute(select(Town).where(Town.id > 9)).scalars().all():
            return total

    async def main(session: AsyncSession):
        await session.run_sync(lambda one: Base.metadata.create_all(one.connection()))
        session.add_all(Town(name="x") for _ in range(5))
        total = len((await session.scalars(select(Town))).all())
        print(json.dumps([total, await session.run_sync(measure)]))
        await session.close()
        await session.bind.dispose()

    asyncio.run(main(AsyncSession(create_async_engine("sqlite+aiosqlite://"))))
"""


def test_the_database_counts_what_python_did(project):
    project.write({"app/models.py": ALCHEMY_MODELS, "count.py": COUNTING})
    project.write({"ruff.toml": "line-length = 120"})
    assert project.run(sys.executable, "-B", "count.py").json == [5, 3]
    assert "Fixed 3 findings" in project.lobbi("fix", "--write", "--rule", "over-fetching").err
    assert ".all()" not in project.read("count.py")
    assert project.run(sys.executable, "-B", "count.py").json == [5, 3]


def test_a_table_of_over_a_thousand_keys(project):
    code = """
        from app.models import Book

        def nested():
            return [one.author.books.count() for one in Book.objects.order_by("pk")]
    """
    script = DJANGO_RUN.replace("range(8)", "range(1100)").replace("in jobs:", "in jobs[:1]:")
    script = script.replace(", views.mixed, views.after_a_prefetch", "")
    script = script.replace("views.Reviews(Review, admin.site)", "None")
    files = {"app/views.py": code, "tests/run.py": script, "app/__init__.py": ""}
    results, queries = run(project.write(DJANGO | files))
    project.lobbi("fix", "--write", "--rule", "n-plus-one")
    assert (queries, tuple(run(project))) == ((2201,), (results, (2,)))


def run(project):
    done = project.run(sys.executable, "-B", "-m", "tests.run")
    assert done.status == 0, done.text
    return zip(*done.json, strict=True)


@pytest.mark.parametrize(
    ("files", "slow", "quick"),
    [
        (DJANGO, (25, 17, 10, 17, 9, 9, 11), (1, 2, 10, 17, 1, 1, 3)),
        (ALCHEMY, (17, 9, 17), (3, 2, 3)),
    ],
    ids=["django", "sqlalchemy"],
)
def test_the_same_result_takes_fewer_queries(project, files, slow, quick):
    results, queries = run(project.write({"app/__init__.py": "", "tests/__init__.py": ""} | files))
    assert queries == slow
    done = project.lobbi("fix", "--write", "--jobs", "1")
    assert tuple(run(project)) == (results, quick), done.text
