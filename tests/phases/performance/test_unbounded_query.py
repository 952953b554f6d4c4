import pytest
from library_app import files_with, function, route

RULE = "unbounded-query"

UNBOUNDED = [
    "return db.query(Book).all()",
    "return db.query(Book).offset(x).all()",
    "return db.query(Book).limit(None).all()",
    "return db.query(Book).all()[x:]",
    "return {'books': [b.to_dict() for b in db.scalars(select(Book))]}",
    "return {b.id: b.title for b in db.query(Book)}",
    "return db.execute(select(Book.id, Book.title)).mappings().all()",
    "return db.query(Book).filter(Book.title.ilike(x)).all()",
    "return db.query(Book).filter(Book.title == x).all()",
    "found = []\nfor b in db.query(Book):\n    found.append({'id': b.id})\nreturn found",
    "return db.execute(select(visits)).fetchall()",
    "return conn.execute('SELECT * FROM shelves').fetchall()",
    "c = conn.cursor()\nc.execute('SELECT * FROM shelves')\nreturn [dict(r) for r in c.fetchall()]",
    "return db.execute(text('SELECT * FROM book')).mappings().all()",
    "return JsonResponse(list(Member.objects.values('name')), safe=False)",
    "return JsonResponse({'all': sorted(m.name for m in Member.objects.all())})",
    "q = db.query(Book)\nif x:\n    q = q.filter(Book.author_id == x)\nreturn q.all()",
    "q = Member.objects.all()\nif x:\n    q = q.filter(pk=x)\nreturn list(q.values())",
    "return list(Member.objects.annotate(n=Count('fines')).values())",
]
BOUNDED = [
    "return db.query(Book).limit(x).all()",
    "return db.query(Book)[:20]",
    "return db.query(Book).slice(x, keys).all()",
    "return db.query(Book).first()",
    "return db.query(Book).count()",
    "return len(db.query(Book).all())",
    "return sum(b.id for b in db.query(Book))",
    "return db.scalars(select(Book)).fetchmany(20)",
    "return db.query(Book).filter(Book.id.in_(keys)).all()",
    "return db.query(Book).filter(Book.author_id == x).limit(50).all()",
    "return db.query(Author).filter(Author.email == x).all()",
    "return db.execute(select(Book.is_lent, func.count()).group_by(Book.is_lent)).all()",
    "return db.execute(select(Book.is_lent).distinct()).all()",
    "return conn.execute('SELECT * FROM shelves LIMIT 20').fetchall()",
    "return conn.execute('SELECT * FROM shelves').fetchone()",
    "return conn.execute('SELECT count(*) FROM shelves').fetchall()",
    "return conn.execute('SELECT * FROM shelves WHERE id = ?', keys).fetchall()",
    "return conn.execute('SELECT * FROM shelves ' + x).fetchall()",
    "return conn.execute(f'SELECT * FROM shelves {x}').fetchall()",
    "return list(Member.objects.filter(card=x).values())",
    "return list(Member.objects.values('town').annotate(n=Count('id')))",
    "return list(Member.objects.all()[x:x + 20].values())",
    "from fastapi_pagination.ext.sqlalchemy import paginate\nreturn paginate(db, select(Book))",
    "from fastapi.responses import StreamingResponse\n"
    "return StreamingResponse(b.title for b in db.query(Book).yield_per(100))",
    "from django.http import StreamingHttpResponse\n"
    "return StreamingHttpResponse(m.name for m in Member.objects.iterator())",
]


@pytest.mark.parametrize("code", UNBOUNDED)
def test_every_row_is_sent(project, code):
    assert len(project.findings(RULE, files_with(route(code)))) == 1


@pytest.mark.parametrize("code", BOUNDED)
def test_the_rows_are_bounded(project, code):
    assert project.flagged(RULE, files_with(route(code))) == []


def test_only_handlers_send(project):
    assert project.flagged(RULE, files_with(function("return db.query(Book).all()"))) == []


@pytest.mark.parametrize(
    ("before", "code"),
    [
        ("class Out(BaseModel):\n    data: list", "return Out(data=db.query(Book).all())"),
        (
            "import marshmallow\nclass Out(marshmallow.Schema): ...",
            "return {'data': Out(many=True).dump(db.query(Book).all())}",
        ),
    ],
)
def test_rows_inside_a_schema(project, before, code):
    assert len(project.findings(RULE, files_with(f"{before}\n{route(code)}"))) == 1


@pytest.mark.parametrize(("decorator", "count"), [("", 1), ("@paginate\n", 0)])
def test_a_decorator_may_paginate(project, decorator, count):
    code = (
        "from ninja import NinjaAPI\nfrom ninja.pagination import paginate\napi = NinjaAPI()\n"
        f"@api.get('/members')\n{decorator}def members(request):\n    return Member.objects.all()"
    )
    assert len(project.findings(RULE, files_with(code))) == count
