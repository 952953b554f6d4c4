from textwrap import dedent, indent

import pytest

RULE = "unvalidated-input"
MODELS = """
    from django.db import models
    from flask_sqlalchemy import SQLAlchemy
    from pydantic import BaseModel
    from sqlalchemy.orm import DeclarativeBase, declarative_base
    from sqlmodel import SQLModel
    db = SQLAlchemy()
    Made = declarative_base()
    class Base(DeclarativeBase): pass
    class Book(models.Model): pass
    class Tag(Stamped): name = models.CharField()
    class Shelf(db.Model): pass
    class Loan(Made): pass
    class Fine(Base): pass
    class CardIn(SQLModel): pass
    class Card(CardIn, table=True): pass
    class BookIn(BaseModel): pass
"""
HEAD = """\
import json, jsonschema, os, re, shlex, subprocess
from pathlib import Path
from flask import abort, request, send_file, send_from_directory
from sqlalchemy import text, update
from werkzeug.utils import secure_filename
from models import Book, BookIn, Card, CardIn, Fine, Loan, Shelf, Tag, db
NAMES = ('a', 'b')
def view(cur, row):
    body = request.get_json()
    a = request.form["a"]
"""


def found(project, files):
    report = project.write({"models.py": MODELS} | files).scan("security", use_cache=False)
    return [one for one in report.findings if one.rule == RULE]


def in_view(project, body):
    return found(project, {"app.py": HEAD + indent(dedent(body), "    ")})


@pytest.mark.parametrize(
    "body",
    [
        *(f"{model}(**body)" for model in ("Book", "Shelf", "Loan", "Fine", "Card", "Tag")),
        "Shelf(**body['shelf'])",
        "Shelf(**{**body, 'owner': 1})",
        "Shelf(**json.loads(request.data))",
        "Shelf(**{k: v for k, v in body.items() if v})",
        "Shelf(**{k: v for k, v in body.items() if k not in ('csrf',)})",
        "f = {}\nfor k in request.args:\n  f[k] = request.args[k]\nBook.objects.filter(**f)",
        "Book.objects.filter(pk=1).update(**body)",
        "rows = Book.objects.all()\nrows = rows.exclude(a=1)\nrows.filter(**request.args)",
        "Book.objects.update_or_create(pk=1, defaults=body)",
        "Shelf.query.filter_by(id=1).update(body)",
        "db.session.execute(update(Shelf).values(**body))",
        "for k, v in body.items():\n  if hasattr(row, k):\n    setattr(row, k, v)\nrow.save()",
        "db.users.find(body)",
        "db.users.update_one({'_id': 1}, {'$set': body})",
        "cur.execute('SELECT ' + a)",
        "cur.execute('SELECT %(a)s' % request.form)",
        "w = []\nw.append(f'a = {a}')\ncur.execute('SELECT 1 WHERE ' + ' AND '.join(w))",
        "db.session.execute(text('SELECT {}'.format(a)))",
        "Book.objects.raw(f'SELECT {a}')",
        "Book.objects.extra(where=[f'a = {a}'])",
        "os.system(f'ls {a}')",
        "subprocess.run(['sh', '-c', 'ls ' + a])",
        "send_file(os.path.join('/srv', a))",
        "(Path('/srv') / a).read_text()",
        "f = request.files['f']\nf.save(os.path.join('/srv', f.filename))",
        "if a in NAMES:\n  pass\nopen(a)",
        "if a in NAMES:\n  return\nopen(a)",
        "if a.isdigit() or row:\n  open(a)",
        "if os.path.exists(a):\n  open(a)",
        "b = body['b']\nif a != b:\n  return\nopen(a)",
        "if taken(a):\n  return\nopen(a)",
        "if a:\n  a = a.strip()\nopen(a)",
        "check_access(request)\nopen(request.form['b'])",
        "row.__dict__.update(body)",
        "db.session.bulk_insert_mappings(Shelf, body)",
        "request.user.books.create(**body)",
        "open(a.replace(' ', '_'))",
        "for k in body:\n  if k not in NAMES:\n    continue\nShelf(**body)",
        "if not a:\n  return\nopen(a)",
        "if 'a' in body:\n  Shelf(**body)",
        "if a in body:\n  open(a)",
        "if a not in NAMES:\n  return\na = body['b']\nopen(a)",
    ],
)
def test_unchecked_data_is_reported_once(project, body):
    assert [one.confidence for one in in_view(project, body)] == [0.9]


@pytest.mark.parametrize(
    "body",
    [
        *(f"{schema}(**body)" for schema in ("BookIn", "CardIn", "Unknown")),
        "Book(**BookIn(**body).model_dump())",
        "Shelf(**{'name': body['name']})",
        "Shelf(**{k: v for k, v in body.items() if k in NAMES})",
        "Shelf(**{k: body[k] for k in ('a', 'b')})",
        "if set(body) - NAMES:\n  abort(400)\nShelf(**body)",
        "if not all(k in NAMES for k in body):\n  abort(400)\nShelf(**body)",
        "jsonschema.validate(body, SCHEMA)\nShelf(**body)",
        "for k, v in body.items():\n  if k in NAMES:\n    setattr(row, k, v)\nrow.save()",
        "for k in NAMES:\n  setattr(row, k, body[k])\nrow.save()",
        "query = {}\nquery.update(body)",
        "Book.objects.values(body['a'])",
        "db.users.find_one({'name': a})",
        "db.users.find_one(a)",
        "cur.execute('SELECT ?', [a])",
        "cur.execute('SELECT ' + ','.join('?' for _ in body))",
        "cur.execute('SELECT ' + ORDERS.get(a, 'id'))",
        "d = {'sql': 'SELECT ?', 'a': a}\ncur.execute(d['sql'])",
        "row.execute(a)",
        "open(row.join(a))",
        "open(f'{int(a)}.txt')",
        "open(request.args.get('n', type=int))",
        "open(secure_filename(a))",
        "a = secure_filename(a)\nopen(a)",
        "send_from_directory('/srv', a)",
        "request.files['f'].open()",
        "os.system('ls ' + shlex.quote(a))",
        "subprocess.run(['ls', a])",
        "if a in NAMES: open(a)",
        "cur.execute('SELECT %d' % body['n'])",
        "Shelf.query.first().settings.update(body)",
        "for k in list(body):\n  if k not in NAMES:\n    del body[k]\nShelf(**body)",
        "for k, v in body.items():\n  if k not in NAMES:\n    abort(400)\nShelf(**body)",
        "if a:\n  a = int(a)\nopen(f'{a}')",
        "if a == 'x':\n  pass\nelif a not in NAMES:\n  a = NAMES[0]\nopen(a)",
        "if a == 'x': open(a)",
        "n = ''\nif body:\n  n = a\n  if not n.isalnum():\n    return\nopen(n)",
        "def plain(name): return name.isalnum()\nif plain(a): open(a)",
        "if a != secure_filename(a):\n  return\nopen(a)",
        "if a and a.lower() not in NAMES:\n  abort(400)\nopen(a)",
        "if a not in NAMES:\n  a = 'x'\nopen(a)",
        "open(a if a in NAMES else 'x')",
        "if not a.isdigit():\n  return\nopen(a)",
        "m = re.fullmatch('[a-z]+', a)\nif m is None:\n  return\nopen(a)",
        "try:\n  int(a)\nexcept ValueError:\n  return\nopen(a)",
        "p = f'/srv/{a}'\nif a not in NAMES:\n  return\nopen(p)",
        "if body.get('b') in NAMES:\n  open(body['b'])",
        "p = (ROOT / a).resolve()\nif not p.is_relative_to(ROOT):\n  abort(404)\np.read_text()",
        "match a:\n  case 'x' | 'y':\n    open(a)",
    ],
)
def test_checked_or_bound_data_is_not(project, body):
    assert in_view(project, body) == []


@pytest.mark.parametrize(
    "check",
    [
        "if n.isalnum():\n    pass",
        "if NAMES:\n    assert n.isalnum()",
        "assert n.isalnum()\n  n = body['b']",
    ],
)
def test_a_check_in_a_branch_must_hold_where_the_branch_ends(project, check):
    assert len(in_view(project, f"n = ''\nif body:\n  n = a\n  {check}\nopen(n)")) == 1


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("def f(request): open(request.data['a'])", 0),
        ("def f(request): open(request.POST['a'])", 1),
        ("import django.http\ndef f(request): open(request.body)", 1),
        ("import django.http\ndef f(request: Job): open(request.body)", 0),
        ("import django.http\ndef f():\n request = Job()\n open(request.body)", 0),
        ("import rest_framework\nclass V:\n def f(self): open(self.request.data['a'])", 1),
        ("import fastapi\nasync def f(r: fastapi.Request): open((await r.json())['a'])", 1),
        ("@app.post('/')\ndef f(body: dict[str, str]): Card(**body)", 1),
        ("@app.post('/')\ndef f(body: CardIn): Card(**body.model_dump())", 0),
        ("@app.post('/')\ndef f(user: dict = Depends(me)): Card(**user)", 0),
        ("@app.post('/')\ndef f(user: Annotated[dict, Depends(me)]): Card(**user)", 0),
        ("import fastapi\n@app.get('/')\ndef f(name: str): open(name)", 1),
        ("import fastapi\n@app.get('/')\ndef f(name: str = Query(pattern='a+')): open(name)", 0),
        ("def f(body: dict): Card(**body)", 0),
    ],
)
def test_only_a_web_request_is_a_source(project, source, count):
    assert len(found(project, {"api.py": "from models import Card, CardIn\n" + source})) == count


def test_the_chain_through_other_files_is_the_evidence_and_bandit_merges(project):
    files = {
        "app.py": """
            from flask import request
            from store import Store
            def wanted():
                return request.args["name"]
            def view():
                return Store().search(name=wanted())
        """,
        "store.py": """
            class Base:
                def run(self, sql):
                    return self.cursor.execute(sql)
            class Store(Base):
                def search(self, name):
                    sql = f"SELECT * FROM book WHERE name = '{name}'"
                    return self.run(sql)
        """,
    }
    [finding] = project.write(files).scan("security").findings
    assert (finding.rule, finding.location) == (RULE, "store.py:3")
    places = [f"{one.path}:{one.line}" for one in finding.evidence]
    assert places == ["app.py:4", "app.py:6", "app.py:6", "store.py:6", "store.py:7"]
    assert project.scan("security").findings == (finding,)


@pytest.mark.parametrize(
    ("helper", "use", "count"),
    [
        ("def h(**fields): Shelf(**fields)", "h(**body)", 1),
        ("def h(**fields): Shelf(**fields)", "h(name=a)", 0),
        ("def h(d): Shelf(**d)", "h({'name': a})", 0),
        ("def h(o, d):\n for k in d: setattr(o, k, d[k])", "h(row, body)", 1),
        ("def h(r): open(r.json['a'])", "h(request)", 1),
        ("def h(x, y): open(x)", "h('log', a)", 0),
        ("def h(x): return x.strip()", "open(h(a))", 1),
        ("def h(x): return x.strip()", "h(a); open(h('log'))", 0),
        ("def h(x): return int(x)", "open(h(a))", 0),
        ("def h(x):\n if x not in NAMES: raise KeyError\n return x", "open(h(a))", 0),
        ("def h(x): return 'SELECT ?', [x]", "sql, given = h(a); cur.execute(sql, given)", 0),
        ("def h(x): return g(x + '/')\ndef g(x):\n open(x)\n return h(x)", "h(a)", 1),
    ],
)
def test_helpers_are_judged_by_what_each_call_gives_them(project, helper, use, count):
    assert len(found(project, {"app.py": f"{HEAD}    {use}\n{helper}"})) == count


def test_long_chains_end(project):
    helpers = "".join(f"def h{n}(x): return h{n + 1}(x) + h{n + 1}(x)\n" for n in range(300))
    branches = "".join(f"    elif a == '{n}': pass\n" for n in range(150))
    view = f"    if row: pass\n{branches}    open(h0(a) + a{' + a' * 150})\n"
    assert len(found(project, {"app.py": HEAD + view + helpers})) == 1
