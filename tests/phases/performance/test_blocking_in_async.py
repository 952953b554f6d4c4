import pytest
from stalls import reported_and_marked, stalls

DJANGO = {
    "app/__init__.py": "",
    "app/models.py": """
        from django.db import models
        class Author(models.Model):
            name = models.CharField()
        class Book(models.Model):
            author = models.ForeignKey(Author, models.CASCADE)
    """,
}
ALCHEMY = {
    "app/__init__.py": "",
    "app/db.py": """
        from sqlalchemy import Column, ForeignKey, Integer, create_engine
        from sqlalchemy.orm import declarative_base, relationship, sessionmaker
        Base, engine = declarative_base(), create_engine("sqlite://")
        Local = sessionmaker(bind=engine)
        class Author(Base):
            __tablename__ = "author"
            id = Column(Integer, primary_key=True)
            books = relationship("Book")
        class Book(Base):
            __tablename__ = "book"
            id = Column(Integer, primary_key=True)
            author_id = Column(ForeignKey("author.id"))
        def get_db():
            db = Local()
            try:
                yield db
            finally:
                db.close()
    """,
}


def test_the_finding_names_the_call_and_holds_the_chain(project):
    source = """
        def fetch():
            return requests.get("u")
        def rate():
            return fetch()
        async def quote():
            return rate()
    """
    (found,) = stalls(project, source)
    assert found.message.startswith(
        "In async quote(), rate() blocks the event loop on the network, through requests.get();"
    )
    assert [one.note for one in found.evidence] == ["calls fetch()", "blocks here: requests.get()"]


@pytest.mark.parametrize(
    ("source", "impact"),
    [
        ("async def page(request): time.sleep(1)", 8),
        ("async def poll(): time.sleep(1)", 7),
        ("async def page(request): os.path.exists('a')", 6),
        ("async def page(request): Path('a').mkdir(exist_ok=True)", 6),
        ("async def main(): time.sleep(1)\nif __name__ == '__main__': asyncio.run(main())", 5),
        ("@contextlib.asynccontextmanager\nasync def lifespan(app):\n input()\n yield", 5),
        ("@app.on_event('startup')\nasync def prepare(): input()", 5),
        ("async def create_app(): input()", 5),
        ("@app.get('/app')\nasync def get_app(request): input()", 8),
        ("@cli.command()\ndef wipe():\n async def work(): input()\n asyncio.run(work())", 5),
        ("@bot.command()\nasync def wipe(context): input()", 7),
        ("async def setup(bot): input()", 5),
        ("async def setup(hass): input()", 7),
        ("async def load(): input()\nasync def startup(): await load()", 5),
        ("async def load(): input()\nasync def startup(): kept = asyncio.create_task(load())", 7),
        ("async def f(): input()\nasync def startup(): await f()\nasync def g(): await f()", 7),
        ("@app.before_serving\nasync def prepare(): input()", 5),
        ("@app.post('/shutdown')\nasync def stop(request): input()", 8),
    ],
)
def test_impact_goes_by_who_waits(project, source, impact):
    assert [one.impact for one in stalls(project, source)] == [impact]


def test_synchronous_code_and_tests_are_left_alone(project):
    others = {"tests/test_a.py": "import time\nasync def test_a(): time.sleep(1)"}
    assert stalls(project, "def page(request): time.sleep(1)", others) == []


def test_django_queries(project):
    source = """
        from asgiref.sync import sync_to_async
        from django.shortcuts import aget_object_or_404, get_object_or_404
        from .models import Author, Book
        async def find(pk):
            return await Author.objects.filter(pk=pk).afirst()
        async def page(request, pk):
            books = Book.objects.filter(pk=pk).order_by("id")
            await books.acount()
            books.count()  # blocks
            [book async for book in Book.objects.all()]
            [book for book in Book.objects.all()]  # blocks
            [book async for book in books]
            len(books)
            await sync_to_async(list)(Book.objects.all())
            await sync_to_async(Book.objects.get)(pk=pk)
            await sync_to_async(lambda: Book.objects.first())()
            Author.objects.create(name="a")  # blocks
            get_object_or_404(Book, pk=pk)  # blocks
            book = await aget_object_or_404(Book, pk=pk)
            book.author_id
            book.author  # blocks
            joined = await Book.objects.select_related("author").aget(pk=pk)
            joined.author.name
            await joined.asave()
            joined.save()  # blocks
            author = await find(pk)
            author.book_set.exists()  # blocks
            await author.book_set.aexists()
    """
    reported, marked = reported_and_marked(project, source, DJANGO)
    assert reported == marked


def test_sqlalchemy_sessions(project):
    source = """
        from fastapi import Depends
        from sqlalchemy import select, text
        from sqlalchemy.ext.asyncio import AsyncSession
        from sqlalchemy.orm import Session
        from somewhere import Unknown
        from .db import Author, Local, engine, get_db
        def everyone(db):
            return db.query(Author).all()
        async def page(typed: Session, awaited: AsyncSession, untyped, db=Depends(get_db)):
            query = typed.query(Author).filter(Author.id > 1)
            query.first()  # blocks
            everyone(db)  # blocks
            everyone(untyped)  # blocks
            db.add(Author())
            db.commit()  # blocks
            db.execute(select(Author))  # blocks
            db.get(Unknown, 1)  # blocks
            db.query(Unknown).filter_by(id=1).first()  # blocks
            with Local() as session:
                session.get(Author, 1)  # blocks
            with engine.connect() as connection:  # blocks
                connection.execute(text("select 1"))  # blocks
            result = await awaited.execute(select(Author))
            result.scalars().all()
            await awaited.run_sync(everyone)
            await untyped.commit()
            await asyncio.gather(untyped.execute(select(Author)))
    """
    reported, marked = reported_and_marked(project, source, ALCHEMY)
    assert reported == marked


@pytest.mark.parametrize(
    ("helper", "fails"),
    [
        (
            "def load():\n global kept\n if kept is None:\n  kept = open('a', 'rb')\n return kept",
            False,
        ),
        ("def load(n):\n if n in kept:\n  return kept[n]\n kept[n] = open(n)", False),
        ("def load(n):\n old = kept.get(n)\n if old:\n  return old\n kept[n] = open(n)", False),
        ("def load(n):\n if n in kept:\n  return kept[n]\n kept[n] = os.system(n)", True),
        ("def load(n):\n f = open(n)\n if n in kept:\n  return kept[n]\n kept[n] = f", True),
        ("def load(n):\n if n in kept:\n  return kept[n]\n return open(n)", True),
        ("def load():\n global kept\n if not kept:\n  open('a')\n  kept = None", True),
    ],
)
def test_work_that_fills_a_cache_only_annotates(project, helper, fails):
    source = f"import os\nkept = {{}}\n{helper}\nasync def page(request): load(*request)"
    assert [one.confidence >= 0.7 for one in stalls(project, source)] == [fails]


def test_renaming_the_helper_that_blocks_makes_nothing_new(repo):
    source = "import time\ndef rest(): time.sleep(1)\nasync def page(request): rest()"
    repo.commit({"app.py": source})
    repo.write({"app.py": source.replace("rest", "pause")}).git("add", "-A")
    assert repo.findings("blocking-in-async")
    assert repo.lobbi("hook", "performance").status == 0


@pytest.mark.parametrize(
    ("body", "impact"),
    [
        ("os.replace('a', 'b')", 6),
        ("open('settings.json')", 6),
        ("open('film', 'rb')", 8),
        ("open(request.query['name'])", 8),
        ("setting('a')", 6),
    ],
)
def test_brief_and_cached_waits_only_annotate(project, body, impact):
    helper = "kept = {}\ndef setting(n):\n if n in kept:\n  return kept[n]\n return open(n, 'rb')"
    (finding,) = stalls(project, f"{helper}\nasync def page(request): {body}")
    assert (finding.impact, "Minor" in finding.message) == (impact, impact == 6)


def test_a_relation_that_the_row_of_one_branch_lacks(project):
    source = """
        from .models import Author
        async def page(request, pk):
            if pk:
                author = await Author.objects.prefetch_related("book_set").aget(pk=pk)
            else:
                author = await Author.objects.afirst()
            author.book_set.exists()  # blocks
    """
    reported, marked = reported_and_marked(project, source, DJANGO)
    assert reported == marked
