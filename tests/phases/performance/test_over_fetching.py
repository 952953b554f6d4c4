import pytest
from library_app import files_with, function

RULE = "over-fetching"

WASTEFUL = {
    "return len(Member.objects.all())": "count them",
    "return len(list(Member.objects.filter(town=x))) > 0": "count them",
    "return len(Member.objects.values_list('id', flat=True))": "count them",
    "return len([m for m in Member.objects.all()])": "count them",
    "return sum(1 for _ in Member.objects.all())": "count them",
    "return len(Member.objects.get(pk=x).fines.all())": "count them",
    "return len(db.query(Book).all())": "count them",
    "return len(db.query(Book.id).all())": "count them",
    "return len(db.execute(select(Book)).all())": "count them",
    "return len(conn.execute('SELECT * FROM shelves').fetchall())": "count them",
    "return bool(Member.objects.filter(name=x))": "whether there is one",
    "return not Member.objects.filter(name=x)": "whether there is one",
    "return 1 if db.query(Book).all() else 0": "whether there is one",
    "return db.query(Book).all() != []": "whether there is one",
    "return x in Member.objects.all()": "whether there is one",
    "return x in Member.objects.values_list('card', flat=True)": "whether there is one",
    "return list(Member.objects.all())[0]": "the first",
    "return db.query(Book).all()[-1]": "the first",
    "return next(iter(Member.objects.all()), None)": "the first",
    "found = db.query(Book).all()\nreturn found[0] if found else None": "",
    "return db.query(Book).all()[:10]": "a few",
    "return list(Member.objects.all())[:10]": "a few",
    "return [m.name for m in Member.objects.all()]": "read only name",
    "return {b.id: b.title for b in db.query(Book)}": "read only id and title",
    "return [m.name for m in Member.objects.prefetch_related('fines').only('name')]": "fines",
    "return [f.reason for f in Fine.objects.select_related('member')]": "member of each Fine",
    "return [o.id for o in db.query(Loan).options(joinedload(Loan.book))]": "book of each Loan",
    "return [a.name for a in db.query(Author).options(selectinload(Author.books))]": "books",
}
FRUGAL = [
    "return Member.objects.count()",
    "return Member.objects.all()[0]",
    "return len(Member.objects.all()[:5])",
    "return len(Member.objects.prefetch_related('fines').get(pk=x).fines.all())",
    "return bool(Member.objects.filter(pk=x))",
    "return db.query(Book).filter(Book.id == x).all()[0]",
    "found = Member.objects.all()\nreturn len(found), list(found)",
    "found = db.query(Book).all()\nreturn found[:10], len(found)",
    "found = Member.objects.all()\nreturn [key for key in keys if key in found]",
    "author = db.get(Author, x)\nreturn len(author.books), author.books",
    "return Member.objects.filter(name=x) or keys",
    "return len({m.town for m in Member.objects.only('town')})",
    "return len([m for m in Member.objects.all() if x(m)])",
    "return len(set(Member.objects.values_list('town')))",
    "return sorted(Member.objects.all(), key=x)[0]",
    "return [m.name for m in Member.objects.only('name')]",
    "return [m.notes for m in Member.objects.all()]",
    "return [x(m) for m in Member.objects.prefetch_related('fines')]",
    "return [b.to_dict() for b in db.query(Book)]",
    "return [f.member.name for f in Fine.objects.select_related('member')]",
    "return [a.books for a in db.query(Author).options(selectinload(Author.books))]",
    "for m in Member.objects.all():\n    m.name = x",
]


@pytest.mark.parametrize(("code", "words"), WASTEFUL.items())
def test_more_is_loaded_than_is_used(project, code, words):
    (finding,) = project.findings(RULE, files_with(function(code)))
    assert words in finding.message


@pytest.mark.parametrize("code", FRUGAL)
def test_what_is_loaded_is_used(project, code):
    assert project.flagged(RULE, files_with(function(code))) == []
