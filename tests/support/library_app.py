"""A small lending library in SQLAlchemy, Django and SQL, to which tests add code that queries."""

from textwrap import dedent

MARK = "# <-"

ALCHEMY = """
    import sqlalchemy as sa
    from sqlalchemy import Column, ForeignKey, Integer, String, Table, Text
    from sqlalchemy.ext.associationproxy import association_proxy
    from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

    class Base(DeclarativeBase): ...

    book_tags = Table(
        "book_tags", Base.metadata,
        Column("book_id", ForeignKey("book.id"), primary_key=True),
        Column("tag_id", ForeignKey("tag.id"), primary_key=True),
    )
    visits = Table(
        "visits", Base.metadata,
        Column("id", Integer, primary_key=True),
        Column("door", String, index=True),
        Column("card", String),
        Column("day", String),
        Column("hour", String),
        sa.Index("by_day", "day", "hour"),
    )

    class Tag(Base):
        __tablename__ = "tag"
        id: Mapped[int] = mapped_column(primary_key=True)
        word: Mapped[str]

    class Author(Base):
        __tablename__ = "author"
        id: Mapped[int] = mapped_column(primary_key=True)
        name: Mapped[str]
        email: Mapped[str] = mapped_column(unique=True)
        books: Mapped[list["Book"]] = relationship(back_populates="author")

    class Book(Base):
        __tablename__ = "book"
        id: Mapped[int] = mapped_column(primary_key=True)
        title: Mapped[str]
        isbn: Mapped[str] = mapped_column(index=True)
        is_lent: Mapped[bool]
        blurb: Mapped[str] = mapped_column(Text)
        author_id: Mapped[int] = mapped_column(ForeignKey("author.id"), index=True)
        author: Mapped["Author"] = relationship(back_populates="books")
        tags: Mapped[list[Tag]] = relationship(secondary=book_tags)
        words = association_proxy("tags", "word")
        loans: Mapped[list["Loan"]] = relationship(back_populates="book")

        def to_dict(self):
            return {"title": self.title}

    class Loan(Base):
        __tablename__ = "loan"
        id: Mapped[int] = mapped_column(primary_key=True)
        book_id: Mapped[int] = mapped_column(ForeignKey("book.id"))
        book: Mapped[Book] = relationship(back_populates="loans")
"""
DJANGO = """
    from django.db import models

    class Member(models.Model):
        card = models.CharField(max_length=9, unique=True)
        name = models.CharField(max_length=80)
        town = models.CharField(max_length=80)
        joined = models.DateTimeField()
        is_active = models.BooleanField()
        notes = models.TextField()

    class Fine(models.Model):
        member = models.ForeignKey(Member, models.CASCADE, related_name="fines")
        reason = models.CharField(max_length=80)
"""
SQL = """
    CREATE TABLE shelves (id INTEGER PRIMARY KEY, room TEXT, code TEXT UNIQUE, is_full BOOLEAN);
    CREATE TABLE copies (id INTEGER PRIMARY KEY, shelf_id INTEGER REFERENCES shelves, mark TEXT);
"""
_IMPORTS = """
    import sqlite3
    import sqlalchemy as sa
    from django.db.models import Count, Prefetch, Q
    from django.http import JsonResponse
    from fastapi import Depends, FastAPI
    from pydantic import BaseModel
    from sqlalchemy import and_, delete, func, insert, or_, select, text, update
    from sqlalchemy.ext.asyncio import AsyncSession
    from sqlalchemy.orm import Session, aliased, joinedload, load_only, selectinload
    from desk.models import Fine, Member
    from desk.tables import Author, Base, Book, Loan, Tag, book_tags, visits

    app = FastAPI()
"""


def function(body):
    """The body as that of a function with a session, a connection and some unknown values."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().split("\n"))
    return f"def work(db: Session, conn: sqlite3.Connection, keys, x):\n{lines}"


def route(body):
    return '@app.get("/work")\n' + function(body)


def files_with(code):
    return {
        "desk/tables.py": ALCHEMY,
        "desk/models.py": DJANGO,
        "schema.sql": SQL,
        "desk/work.py": dedent(_IMPORTS) + dedent(code),
    }


def flagged_and_marked(project, rule, code, more=None):
    """The lines on which the rule fires, and those that end in `MARK`."""
    files = files_with(code) | (more or {})
    lines = (line.strip() for text in files.values() for line in text.split("\n"))
    return sorted(project.flagged(rule, files)), sorted(one for one in lines if one.endswith(MARK))
