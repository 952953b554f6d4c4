"""An eager load is applied only where nothing can tell when the relation was loaded."""

import pytest
from fixing import assert_declined, assert_rewritten
from library import files_of

RULE = "n-plus-one"
VIEWS = {"path": "app/views.py", "head": "from app.models import *\n"}
REWRITTEN = {
    "rows with no ordering keep the one that they had": """
          def f():
        -     for book in Book.objects.all():
        +     for book in Book.objects.select_related("author", "editor").order_by("pk"):
                  print(book.author, book.editor.email)
    """,
    "equal rows keep their order, wherever the ordering is written": """
          def f(key):
        -     books = Book.objects.filter(author=key, title__gt="a")
        -     return [one.author.name for one in books.order_by("-title")]
        +     books = Book.objects.filter(author=key, title__gt="a").select_related("author")
        +     return [one.author.name for one in books.order_by("-title", "pk")]
    """,
    "a reverse relation, and a logger": """
          import logging
          log = logging.getLogger(__name__)
          def f():
        -     for author in Author.objects.all():
        +     for author in Author.objects.prefetch_related("books"):
                  for book in author.books.all():
                      log.info("%s", book.title)
    """,
    "rows in a fixed order are joined": """
          def f():
        -     for book in Book.objects.order_by("title", "pk"):
        +     for book in Book.objects.order_by("title", "pk").select_related("author"):
                  print(book.author.name.upper())
    """,
    "a variable for a relation, and a dictionary of lists": """
          def f(wanted):
              groups = {}
        -     for book in Book.objects.order_by("pk"):
        +     for book in Book.objects.order_by("pk").select_related("author"):
                  author = book.author
                  if book.title == wanted:
                      groups.setdefault(author.name, []).append(book.title)
              return groups
    """,
    "a many-to-many relation keeps its order": """
        + from app.models import Tag
        + from django.db.models import Prefetch
          def f():
        -     books = Book.objects.all()
        +     books = Book.objects.prefetch_related(Prefetch("tags", Tag.objects.order_by("pk")))
              return [[tag.name for tag in one.tags.all()] for one in books]
    """,
    "a collection that is only counted": """
          def f():
        -     books = list(Book.objects.all()[:50])
        +     books = list(Book.objects.prefetch_related("tags")[:50])
              return [one.tags.count() for one in books]
    """,
    "a key before a collection is joined, since prefetching it fails on 1,000 rows": """
          def f():
        -     books = Book.objects.all()
        +     books = (
        +         Book.objects.select_related("author")
        +         .prefetch_related("author__books")
        +         .order_by("pk")
        +     )
              return sum(one.author.books.count() for one in books)
    """,
    "a suppressed finding": """
          def f():
        -     for book in Book.objects.order_by("pk"):
        +     for book in Book.objects.order_by("pk").select_related("author"):
                  print(book.author.name)
                  print(book.tags.count())  # lobbi: ignore[n-plus-one] few books
    """,
}
LOOP = "for book in Book.objects.order_by('pk'):\n        print(book.author.name)\n        "
DECLINED = {
    f"{LOOP}Author.objects.update(name='x')": "not a plain field",
    f"{LOOP}book.tags.clear()": "clear() may write",
    f"{LOOP}key(book.pk)": "key() may write",
    f"{LOOP}key.total": ".total is not a plain field",
    f"{LOOP}key[book.pk] = 1": "unknown object",
    f"{LOOP}list(key)": "list() may write",
    f"{LOOP}book.author_id = 1": "may change a row",
    f"{LOOP}yield book.pk": "other code may run",
    f"{LOOP}print([book.author])": "Author rows are handed on",
    f"{LOOP}if key:\n            break": "may end early",
    f"{LOOP}[key][0].tags.add(1)": "not a plain field",
    f"owners = [key]\n    {LOOP}owners[0].add(1)": "add() may write",
    f"owners = [key]\n    {LOOP}[one.clear() for one in owners]": "clear() may write",
    f"{LOOP}last = book\n    return last": "keeps a row",
    "books = list(Book.objects.all())\n    Author.objects.update(name='x')\n"
    "    return [one.author.name for one in books]": "not a plain field",
    "books = Book.objects.all()\n    ids = [one.pk for one in books]\n"
    "    return ids, [one.tags.count() for one in books[:10]]": "used again",
    "if key:\n        books = Book.objects.all()\n    else:\n        books = Book.objects.all()"
    "\n    return [one.author.name for one in books]": "another path",
    "return (one.author.name for one in Book.objects.all())": "between its turns",
    "return [one.tags.count() for one in Book.objects.all() if one.pk < 9]": "only some turns",
    "return [one.author.name for one in Book.objects.order_by('pk') if key if key]": "confidence",
    "return any(one.tags.count() for one in Book.objects.all())": "any()",
    "return [key and one.tags.count() for one in Book.objects.all()]": "only some turns",
    "return [one.author.name for one in Book.objects.filter(tags__name=key)]": "another order",
    "return [one.author.name for one in Book.objects.filter(author__in=key)]": "another order",
    "return [one.author.name for one in Book.objects.filter(key)]": "another order",
    "return [one.author.name for one in Book.objects.order_by('tags__name')]": "another order",
    "return sorted(one.author.name for one in Book.objects.all()[:50])": "other rows in the slice",
    "return [sorted(b.author.name for b in one.book_set.all()) for one in Tag.objects.all()]": (
        "prefetching the key author"
    ),
}
LOAN = """
    def f():
        return [one.book.title for one in Loan.objects.order_by("pk")]
    --- models.py
    class Recent(models.Manager):
        def get_queryset(self):
            return super().get_queryset().filter(pk__gt=3)

    class Loan(models.Model):
        book = models.ForeignKey(Book, models.CASCADE{option})
        {member}
"""


@pytest.mark.parametrize("sample", REWRITTEN.values(), ids=REWRITTEN)
def test_a_loop_that_only_reads_is_rewritten(project, sample):
    assert_rewritten(project.write(files_of("")), RULE, sample, **VIEWS)


@pytest.mark.parametrize(("code", "reason"), DECLINED.items())
def test_any_other_loop_gets_advice(project, code, reason):
    code = f"def f(key):\n    {code}\n"
    done = assert_declined(project.write(files_of("")), RULE, code, reason, **VIEWS)
    assert "_related(" in done.err


@pytest.mark.parametrize(
    ("option", "member", "reason"),
    [
        ("", "pass", "Fixed 1"),
        (", db_constraint=False", "pass", "an option that may load other rows"),
        (", **OPTIONS", "pass", "an option that may load other rows"),
        ("", "class Meta: managed = False", "Meta.managed"),
        ("", "def __init__(self): pass", "its own __init__"),
        ("", "def from_db(cls): pass", "its own from_db"),
        ("", "objects = Recent()", "its own get_queryset"),
        ("", "def hook(self): models.signals.post_init.connect(print)", "uses post_init"),
    ],
)
def test_only_plain_models_are_rewritten(project, option, member, reason):
    files = files_of(LOAN.format(option=option, member=member))
    done = project.write(files).lobbi("fix", "--write", "--rule", RULE)
    assert reason in done.err
    assert ("select_related" in project.read("app/views.py")) == reason.startswith("Fixed")
