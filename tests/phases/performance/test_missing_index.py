import pytest
from library_app import files_with, flagged_and_marked, function

RULE = "missing-index"

UNSERVED = {
    "Member.objects.get(name=x)": "desk_member.name",
    "Member.objects.filter(Q(name=x), is_active=True)": "desk_member.name",
    "Member.objects.filter(Q(name=x) | Q(card=x))": "desk_member.name",
    "Member.objects.filter(name__in=keys)": "desk_member.name",
    "Member.objects.filter(joined__lt=x).delete()": "desk_member.joined",
    "Member.objects.exclude(card=x).filter(town=x)": "desk_member.town",
    "Member.objects.order_by('-joined')[:10]": "desk_member.joined",
    "Member.objects.latest('joined')": "desk_member.joined",
    "Member.objects.update_or_create(name=x, defaults={'card': x})": "desk_member.name",
    "Fine.objects.filter(member__inherited_flag=True, reason=x)": "desk_fine.reason",
    "Fine.objects.filter(member__town=x)": "desk_member.town",
    "db.query(Book).filter_by(title=x)": "book.title",
    "db.query(Loan).filter(Loan.book == x)": "loan.book_id",
    "db.query(Book).filter(and_(Book.title == x, Book.is_lent))": "book.title",
    "db.query(Book).filter(or_(Book.title == x, Book.isbn == x))": "book.title",
    "db.query(Book).filter((Book.title == x) | (Book.isbn == x))": "book.title",
    "db.query(Book).filter(Book.title.between(x, keys))": "book.title",
    "select(func.count()).select_from(Book).where(Book.title == x)": "book.title",
    "select(Book).order_by(Book.title.desc()).limit(10)": "book.title",
    "select(Book).order_by(sa.desc('title')).limit(10)": "book.title",
    "select(Loan).join(Loan.book).where(Book.isbn == x)": "loan.book_id",
    "select(Loan).join(Book).filter_by(isbn=x)": "loan.book_id",
    "select(Author).join(Book).join(Loan).where(Author.id == x)": "loan.book_id",
    "select(sa.exists().where(Book.title == x))": "book.title",
    "delete(Loan).where(Loan.book_id == x)": "loan.book_id",
    "select(visits).where(visits.c.card == x)": "visits.card",
    "visits.select().where(visits.c.hour == x)": "visits.hour",
    "select(book_tags).where(book_tags.c.tag_id == x)": "book_tags.tag_id",
    "db.execute(text('SELECT * FROM book WHERE title = :x'))": "book.title",
    "conn.execute('SELECT * FROM desk_member WHERE town = %s', [x])": "desk_member.town",
    "conn.execute('UPDATE shelves SET code = ? WHERE room = ?', keys)": "shelves.room",
    "conn.execute('SELECT * FROM shelves WHERE room = ? OR code = ?', keys)": "shelves.room",
    "conn.execute('SELECT * FROM shelves ORDER BY room LIMIT 5')": "shelves.room",
    "conn.execute('SELECT 1 FROM shelves s JOIN copies c ON c.shelf_id = s.id WHERE code = ?')": (
        "copies.shelf_id"
    ),
}
SERVED = [
    "Member.objects.get(pk=x)",
    "Member.objects.filter(card=x, name=x)",
    "Member.objects.filter(name=x).filter(card=x)",
    "Member.objects.filter(name=x).get(pk=x)",
    "Member.objects.filter(Q(pk=x) | Q(card=x), name=x)",
    "Member.objects.filter(Q(name__icontains=x) | Q(town=x))",
    "Member.objects.filter(name=x, **keys)",
    "Member.objects.filter(is_active=True)",
    "Member.objects.filter(name__contains=x)",
    "Member.objects.filter(name__isnull=True)",
    "Member.objects.filter(card=x).order_by('name')",
    "Member.objects.filter(card__startswith=x, name=x)",
    "Member.objects.get(pk=x).fines.filter(reason=x)",
    "Fine.objects.filter(member=x, reason=x)",
    "Fine.objects.filter(member__card=x, reason=x)",
    "db.query(Book).filter_by(title=x, isbn=x)",
    "db.query(Book).filter(Book.title == x, x)",
    "db.query(Book).filter(Book.title.ilike(x))",
    "db.query(Book).filter(Book.title != x)",
    "db.query(Book).filter(or_(Book.id == x, Book.isbn == x), Book.title == x)",
    "db.query(Book).with_parent(x).filter(Book.title == x)",
    "select(Book).join(Book.author).where(Author.email == x, Book.title == x)",
    "select(Loan).join(Loan.book).where(Loan.id == x)",
    "select(visits).where(visits.c.door == x)",
    "select(visits).where(visits.c.day == x, visits.c.hour == x)",
    "conn.execute('SELECT * FROM shelves WHERE room = ? AND code = ?', keys)",
    "conn.execute('SELECT * FROM shelves WHERE is_full = 1')",
    "conn.execute('SELECT * FROM shelves WHERE room LIKE ?', keys)",
    "conn.execute('SELECT * FROM elsewhere WHERE room = ?', keys)",
    "conn.execute('SELECT * FROM shelves WHERE room = ? ' + x, keys)",
    "conn.execute(f'SELECT * FROM shelves WHERE room = ? {x}', keys)",
]


@pytest.mark.parametrize(("code", "column"), UNSERVED.items())
def test_a_column_without_an_index(project, code, column):
    (finding,) = project.findings(RULE, files_with(function(code)))
    assert f" {column}," in finding.message


@pytest.mark.parametrize("code", SERVED)
def test_a_query_that_needs_no_index(project, code):
    assert project.flagged(RULE, files_with(function(code))) == []


PROGRAMS = {
    "narrowed at a later stage": function("""
        found = Member.objects.filter(name=x)
        return found.filter(card=x)
    """),
    "narrowed under a condition": function("""
        found = Member.objects.all()
        if x:
            found = found.filter(card=x)
        if keys:
            found = found.filter(town=keys)  # <-
        return list(found)
    """),
    "narrowed in either branch": function("""
        found = Member.objects.filter(card=x) if x else Member.objects.filter(pk=keys)
        return list(found.filter(town=keys))
    """),
    "a helper with narrowed callers": """
        def in_town(found, town):
            return found.filter(town=town)
        def work(x):
            return in_town(Member.objects.filter(card=x), x)
    """,
    "a library's queryset method": "Member.objects.select_subclasses().filter(town=1)  # <-",
    "unmanaged": """
        from django.db import models
        class Total(models.Model):
            town = models.CharField(max_length=9)
            class Meta:
                managed = False
        Total.objects.filter(town=1)
    """,
    "reflected": """
        class Legacy(Base):
            __tablename__ = "legacy"
            __table_args__ = {"autoload_with": app}
            code = sa.Column(sa.String)
        select(Legacy).where(Legacy.code == 1)
    """,
    "a view": """
        class Shelf(Base):
            __tablename__ = "full_shelves"
            room = sa.Column(sa.String)
        select(Shelf).where(Shelf.room == 1)
    """,
    "declared with a table": """
        class Visit(Base):
            __table__ = visits
        select(Visit).where(Visit.door == 1)
        select(Visit).where(Visit.card == 1)  # <-
    """,
    "an index after the table": """
        sa.Index("by_card", visits.c.card)
        sa.Index("by_title", Book.title.desc())
        select(visits).where(visits.c.card == 1)
        select(Book).where(Book.title == 1)
    """,
}


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_programs(project, code):
    view = {"views.sql": "CREATE OR REPLACE VIEW full_shelves AS SELECT * FROM shelves;"}
    flagged, marked = flagged_and_marked(project, RULE, code, view)
    assert flagged == marked


def test_one_column_is_one_finding_with_each_query_as_evidence(project):
    code = function("Member.objects.get(name=x)\nMember.objects.filter(name=keys)")
    (finding,) = project.findings(RULE, files_with(code))
    assert [one.note for one in finding.evidence] == [
        "desk_member.name is declared here",
        "also searched here",
    ]


@pytest.mark.parametrize(
    ("requirements", "count"), [("PyMySQL", 0), ("psycopg", 1), ("PyMySQL\npsycopg2-binary", 1)]
)
def test_mysql_indexes_foreign_keys_by_itself(project, requirements, count):
    files = files_with("select(Loan).where(Loan.book_id == 1)") | {"requirements.txt": requirements}
    assert len(project.findings(RULE, files)) == count


def alembic(revision, follows, body):
    return (
        f"import sqlalchemy as sa\nfrom alembic import op\nrevision = {revision!r}\n"
        f"down_revision = {follows!r}\ndef upgrade():\n    {body}\n"
        "def downgrade():\n    op.drop_index('ix')\n"
    )


MAKE = "op.create_index('ix', 'book', ['title'])"


@pytest.mark.parametrize(
    ("steps", "count"),
    [
        ([MAKE], 0),
        (["op.create_index(op.f('ix'), table_name='book', columns=[sa.text('title DESC')])"], 0),
        (["op.create_unique_constraint('ix', 'book', ['title', 'isbn'])"], 0),
        (["with op.batch_alter_table('book') as b: b.create_index('ix', ['title'])"], 0),
        (["op.execute('CREATE INDEX CONCURRENTLY ix ON public.book USING btree (title)')"], 0),
        (["for name in ['book']: op.create_index('ix', name, ['title'])"], 0),
        (["op.create_index('ix', 'old', ['title'])", "op.rename_table('old', 'book')"], 0),
        (
            [
                "op.create_index('ix', 'book', ['name'])",
                "op.alter_column('book', 'name', new_column_name='title')",
            ],
            0,
        ),
        (["op.create_index('ix', 'book', ['blurb', 'title'])"], 1),
        (["op.create_index('ix', 'author', ['title'])"], 1),
        ([MAKE, "op.drop_index('ix', table_name='book')"], 1),
        ([MAKE, "op.execute('DROP INDEX IF EXISTS ix')"], 1),
    ],
)
def test_alembic_migrations_run_in_their_order(project, steps, count):
    versions = {
        f"alembic/versions/{9 - n}_step.py": alembic(f"r{n}", f"r{n - 1}", body)
        for n, body in enumerate(steps)
    }
    files = files_with("select(Book).where(Book.title == 1)") | versions
    assert len(project.findings(RULE, files)) == count


@pytest.mark.parametrize(
    ("operations", "count"),
    [
        ("m.AddIndex('member', models.Index(fields=['-town'], name='ix'))", 0),
        ("m.AddIndex('member', models.Index(models.F('town').desc(), name='ix'))", 0),
        ("m.RunSQL(['CREATE INDEX ix ON desk_member (town)'], 'DROP INDEX ix')", 0),
        ("m.RunSQL('DROP INDEX ix', reverse_sql='CREATE INDEX ix ON desk_member (town)')", 1),
        (
            "m.AddIndex('member', models.Index(fields=['town'], name='ix')),"
            "m.RenameIndex('member', new_name='iy', old_name='ix'), m.RemoveIndex('member', 'iy')",
            1,
        ),
    ],
)
def test_django_migrations(project, operations, count):
    migration = (
        "from django.db import migrations as m, models\n"
        f"class Migration(m.Migration):\n    operations = [{operations}]\n"
    )
    files = files_with("Member.objects.get(town=1)") | {"desk/migrations/0002_x.py": migration}
    assert len(project.findings(RULE, files)) == count


@pytest.mark.parametrize(
    ("scripts", "count"),
    [
        ({"V2__a.sql": "CREATE INDEX i ON shelves (room)", "V10__b.sql": "DROP INDEX i"}, 1),
        ({"V10__a.sql": "CREATE INDEX i ON shelves (room)", "V2__b.sql": "DROP INDEX i"}, 0),
        ({"1.up.sql": "CREATE INDEX i ON shelves (room)", "1.down.sql": "DROP INDEX i"}, 0),
        ({"a.sql": "DO $$ BEGIN CREATE INDEX i ON shelves (room); END $$;"}, 0),
        (
            {"setup_db.py": "db.executescript('CREATE INDEX i ON shelves (room);')"},
            0,
        ),
    ],
)
def test_sql_scripts(project, scripts, count):
    code = function("conn.execute('SELECT * FROM shelves WHERE room = ?', keys)")
    assert len(project.findings(RULE, files_with(code) | scripts)) == count


def test_a_table_that_python_creates(project):
    code = """
        SCHEMA = "CREATE TABLE keys (a TEXT, b TEXT); CREATE INDEX i ON keys (b)"
        def work(conn, x):
            conn.executescript(SCHEMA)
            conn.execute("SELECT * FROM keys WHERE a = ?", x)  # <-
            conn.execute("SELECT * FROM keys WHERE b = ?", x)
    """
    flagged, marked = flagged_and_marked(project, RULE, code)
    assert flagged == marked


@pytest.mark.parametrize(("path", "number"), [("scripts/seed.ts", 0), ("scripts/remind.ts", 1)])
def test_a_seed_earns_no_index(project, path, number):
    files = {
        "package.json": '{"dependencies": {"@prisma/client": "5"}}',
        "prisma/schema.prisma": "model Member {\n  id Int @id\n  town String\n}\n",
        path: """
            import { PrismaClient } from "@prisma/client";
            await new PrismaClient().member.findFirst({ where: { town: "Ely" } });
        """,
    }
    assert len(project.found("performance", "missing-index", files)) == number
