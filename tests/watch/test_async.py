"""Watching SQLAlchemy's engines, and calls that block an event loop."""

import pytest

APP = {
    "pytest.ini": "[pytest]\npythonpath = .\nfilterwarnings = error\n",
    "models.py": """
        from sqlalchemy import ForeignKey
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

        class Base(DeclarativeBase):
            pass

        class Author(Base):
            __tablename__ = "author"
            id: Mapped[int] = mapped_column(primary_key=True)
            books: Mapped[list["Book"]] = relationship()

        class Book(Base):
            __tablename__ = "book"
            id: Mapped[int] = mapped_column(primary_key=True)
            author_id: Mapped[int] = mapped_column(ForeignKey("author.id"), index=True)
    """,
    "shelf.py": """
        import asyncio
        from sqlalchemy import select
        from sqlalchemy.ext.asyncio import AsyncSession
        from sqlalchemy.orm import Session, selectinload
        from models import Author, Book

        def sizes(session: Session):
            authors = session.scalars(select(Author)).all()
            return [len(author.books) for author in authors]

        def eager_sizes(session: Session):
            authors = session.scalars(select(Author).options(selectinload(Author.books)))
            return [len(each.books) for each in authors]

        def each(session, name):
            return [getattr(row, name) for row in session.query(Author)]

        def stock(session, number):
            session.add_all(Author(books=[Book()]) for _ in range(number))
            session.commit()

        async def books(session: AsyncSession):
            found = []
            for author in await session.scalars(select(Author)):
                found += await session.scalars(select(Book).where(Book.author_id == author.id))
            return found

        async def book(sessions, key):
            async with sessions() as session:
                return await session.get(Book, key)

        async def together(sessions, keys):
            return await asyncio.gather(*map(book, [sessions] * len(keys), keys))
    """,
    "slow.py": """
        import asyncio
        import subprocess
        import sys
        from time import sleep

        def pause():
            sleep(0.001)

        async def paused():
            pause()

        async def polite():
            await asyncio.to_thread(pause)
            sleep(0)
            import colorsys
            process = await asyncio.create_subprocess_exec(sys.executable, "-S", "-c", "")
            await process.wait()

        def spawn():
            subprocess.run([sys.executable, "-S", "-c", ""])

        async def run_jobs(jobs):
            for job in jobs:
                job()

        async def read(source):
            return source.read_text()

        async def receive(peer):
            return peer.recv(1)

        async def count(run):
            return run("SELECT 1").scalar()
    """,
    "conftest.py": "import slow  # before anything is watched",
    "test_app.py": """
        import asyncio, pathlib, pickle, socket, sys, time
        import pytest
        import slow

        @pytest.fixture
        def engine(tmp_path):
            from sqlalchemy import create_engine
            from models import Base

            engine = create_engine(f"sqlite:///{tmp_path}/shelf.db")
            Base.metadata.create_all(engine)
            yield engine
            engine.dispose()

        def test_sync(engine):
            from sqlalchemy.orm import Session
            import shelf

            with Session(engine) as session:
                shelf.stock(session, 6)
            for work in (shelf.sizes, shelf.eager_sizes, lambda s: shelf.each(s, "books")):
                with Session(engine) as session:
                    assert len(work(session)) == 6

        def test_async(engine):
            from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine
            import shelf

            async def main():
                other = create_async_engine(engine.url.set(drivername="sqlite+aiosqlite"))
                sessions = async_sessionmaker(other)
                async with sessions() as session:
                    await session.run_sync(shelf.stock, 4)
                    for _ in range(2):
                        assert len(await shelf.books(session)) == 4
                await shelf.together(sessions, [1, 2, 3])
                await asyncio.gather(*(shelf.book(sessions, 1) for _ in range(5)))
                await other.dispose()

            asyncio.run(main())

        def test_blocking(engine):
            async def main():
                await slow.paused()
                await slow.paused()
                await slow.polite()
                slow.pause()
                await slow.run_jobs([slow.spawn])
                await slow.read(pathlib.Path(__file__))
                near, far = socket.socketpair()
                with near, far, engine.connect() as connection:
                    far.sendall(b"x")
                    await slow.receive(near)
                    await slow.count(connection.exec_driver_sql)

            asyncio.run(main())

        def test_nothing_else_changes():
            class Clock:
                wait = time.sleep

            Clock().wait(0)
            assert pickle.loads(pickle.dumps(time.sleep)) is time.sleep
            assert "django" not in sys.modules
    """,
    "auth.py": """
        def check_password(given):
            return given == 1

        def login(user):
            return user
    """,
    "permissions.py": """
        def has_permission(user):
            return user
    """,
    "test_indirect.py": """
        def test_it():
            assert getattr(__import__("perm" + "issions"), "has_" + "permission")(1)
    """,
}


@pytest.mark.parametrize("flags", [(), ("--cov=.", "--cov-report=")], ids=["alone", "traced"])
def test_exact_counts_with_and_without_coverage(project, run, flags):
    project.write(APP)
    done = run("--lobbi-performance", "--lobbi-tests", "-pno:django", *flags)
    done.result.assert_outcomes(passed=5)
    by_coverage = {"def check_password(given):": (2, "")} if flags else {}
    assert done.counts("findings") == {
        "return [len(author.books) for author in authors]": (6, "test_sync"),
        "found += await session.scalars(select(Book).where(Book.author_id == author.id))": (
            4,
            "test_async",
        ),
        "return await session.get(Book, key)": (3, "test_async"),
        "pause()": (2, "test_blocking"),
        **by_coverage,
    }
    assert done.counts("observed") == {
        "return [getattr(row, name) for row in session.query(Author)]": (6, "test_sync"),
        "job()": (1, "test_blocking"),
        "return source.read_text()": (1, "test_blocking"),
        "return peer.recv(1)": (1, "test_blocking"),
        'return run("SELECT 1").scalar()': (1, "test_blocking"),
    }
    refuted = [
        finding["path"] for finding in done.report["findings"] if finding.get("not_reproduced")
    ]
    assert refuted == (["permissions.py"] if flags else [])
    assert {
        "Author.books costs a query for each item.",
        "In async run_jobs(), spawn() blocks the event loop on another process, "
        "through subprocess.run().",
    } <= {finding["message"] for finding in done.report["observed"]}
