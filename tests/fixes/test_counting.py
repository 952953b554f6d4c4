import pytest
from fixing import assert_declined, assert_rewritten
from library import files_of

RULE = "over-fetching"
DJANGO = {"path": "app/views.py", "head": "from app.models import *\n"}
ALCHEMY = """from sqlalchemy import Column, ForeignKey, Integer
from sqlalchemy.orm import Session, declarative_base

Base = declarative_base()

class Vote(Base):
    __tablename__ = "vote"
    id = Column(Integer, primary_key=True)

"""
REWRITTEN = {
    "len(Book.objects.all())": "Book.objects.all().count()",
    "1 + len(list(Book.objects.filter(pk__gt=key)))": "1 + Book.objects.filter(pk__gt=key).count()",
    "len(Book.objects.all()) > 0": "Book.objects.all().exists()",
    "len(Book.objects.all()) == 0": "not Book.objects.all().exists()",
    "[len(Book.objects.all()) == 0][0]": "[(not Book.objects.all().exists())][0]",
    "bool(Book.objects.exclude(pk=key))": "Book.objects.exclude(pk=key).exists()",
    "not Book.objects.all()": "not Book.objects.all().exists()",
    "1 if key and Tag.objects.all() else 2": "1 if key and Tag.objects.all().exists() else 2",
}


@pytest.mark.parametrize(("before", "after"), REWRITTEN.items())
def test_the_database_is_asked(project, before, after):
    sample = f"  def f(key):\n-     return {before}\n+     return {after}\n"
    assert_rewritten(project.write(files_of("")), RULE, sample, **DJANGO)


def test_a_variable_with_one_use(project):
    sample = """
          def has(key):
              books = Book.objects.all()
        -     if books:
        +     if books.exists():
                  return 1
    """
    assert_rewritten(project.write(files_of("")), RULE, sample, **DJANGO)


def test_sqlalchemy_s_query(project):
    sample = """
          def turnout(session: Session):
        -     return len(session.query(Vote).all())
        +     return session.query(Vote).count()

          def is_empty(session: Session):
        -     if not session.query(Vote).filter(Vote.id > 3).all():
        +     if session.query(Vote).filter(Vote.id > 3).first() is None:
                  return True
    """
    assert_rewritten(project, RULE, sample, head=ALCHEMY)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return len(Book.objects.select_for_update())", "locks"),
        ("books = list(Book.objects.all())\n    return len(books)", "unread query"),
        ("books = Book.objects.all() if key else None\n    return not books", "unread query"),
        ("books = Book.objects.all()\n    if books:\n        return len(books)", "used again"),
        ("return len(Book.objects.all()), len(Tag.objects.all())", "does not start at"),
        ('return len(Book.objects.order_by("tags__name"))', "its ordering may join"),
        ("return len(Book.objects.order_by(key))", "its ordering may join"),
        ('return len(Book.objects.values("tags__name").all())', "values()"),
        ('return len(Book.objects.select_related("author"))', "select_related()"),
        ("books = Book.objects.all()\n    return len(books), locals()", "locals()"),
    ],
)
def test_it_declines_when_unsure(project, body, reason):
    code = f"def f(key):\n    {body}\n"
    assert_declined(project.write(files_of("")), RULE, code, reason, **DJANGO)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("session.query(Vote).filter(Vote.id < Poll.id)", "may join another table"),
        ("session.query(Vote).filter(key)", "may join another table"),
        ("session.query(Vote).filter(Vote.id > key)", "may join another table"),
        ("session.query(Vote).options(key)", "options()"),
    ],
)
def test_sqlalchemy_may_count_other_rows(project, code, reason):
    code = f"def f(session: Session, key):\n    return len({code}.all())\n"
    assert_declined(project, RULE, code, reason, head=ALCHEMY)


def test_loader_criteria_anywhere_in_the_project_stop_it(project):
    hiding = """
        from sqlalchemy.orm import with_loader_criteria
        from work import Vote

        def hide(state):
            state.statement = state.statement.options(with_loader_criteria(Vote, Vote.id > 1))
    """
    code = "def f(session: Session):\n    return len(session.query(Vote).all())\n"
    reason = "hiding.py uses with_loader_criteria"
    assert_declined(project.write({"hiding.py": hiding}), RULE, code, reason, head=ALCHEMY)
