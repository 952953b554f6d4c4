import pytest
from migration_samples import (
    ALEMBIC,
    ALEMBIC_TABLE,
    DJANGO,
    DJANGO_TABLE,
    FAILS,
    INDEXES,
    REWRITES,
    SAFE,
    SQL,
    SQL_TABLE,
    alembic_migration,
    django_migration,
)

RULE = "unsafe-migration"
FIRST = {"hive/migrations/0001_initial.py": django_migration(DJANGO_TABLE)}
REQUIRED = "migrations.AddField('frame', 'depth', models.IntegerField())"
INDEX = "migrations.AddIndex('frame', models.Index(fields=['wax'], name='by_wax'))"


def second(operations, **more):
    return {"hive/migrations/0002_next.py": django_migration(operations, "0001_initial", **more)}


def model(*fields):
    lines = "".join(f"    {name} = models.IntegerField()\n" for name in fields)
    return {"hive/models.py": f"from django.db import models\nclass Frame(models.Model):\n{lines}"}


def outcomes(project, files):
    words = {"fails": FAILS, "rewrites": REWRITES, "building": INDEXES, "dropped": "drops"}
    words |= {"renamed": "renames"}
    found = project.found("performance", RULE, files)
    return [next(kind for word, kind in words.items() if word in one.message) for one in found]


def change(repo, files):
    """The exit status, and the rule's new findings."""
    repo.write(files).git("add", "-A")
    options = ("--staged", "--phase", "performance", "--format", "json")
    done = repo.lobbi("check", *options)
    return done.status, [one for one in done.json["findings"] if one["rule"] == RULE and one["new"]]


@pytest.mark.parametrize(("text", "outcome"), SQL.items())
def test_sql(project, text, outcome):
    files = {"db/V2__start.sql": SQL_TABLE, "db/V10__next.sql": text}
    assert outcomes(project, files) == [outcome] * (outcome != SAFE)


@pytest.mark.parametrize(("text", "outcome"), DJANGO.items())
def test_django(project, text, outcome):
    assert outcomes(project, FIRST | second(text)) == [outcome] * (outcome != SAFE)


@pytest.mark.parametrize(("text", "outcome"), ALEMBIC.items())
def test_alembic(project, text, outcome):
    files = {
        "db/versions/f1.py": alembic_migration(ALEMBIC_TABLE, "f1"),
        "db/versions/a2.py": alembic_migration(text, "a2", "f1"),
    }
    assert outcomes(project, files) == [outcome] * (outcome != SAFE)


def test_only_a_base_shows_that_a_migration_is_yet_to_run(repo):
    status, [finding] = change(repo.commit(FIRST), second(REQUIRED))
    assert (status, finding["impact"]) == (1, 7)
    assert "`db_default`" in finding["message"]
    assert repo.commit().lobbi("check", "--phase", "performance").status == 0
    assert change(repo, model("wax")) == (0, [])


def test_a_lock_only_annotates(repo):
    status, [finding] = change(repo.commit(FIRST), second(INDEX))
    assert (status, finding["impact"]) == (0, 6)


def test_a_table_made_in_the_same_change_is_empty(repo):
    assert change(repo.commit(model("wax")), FIRST | second(f"{REQUIRED}, {INDEX}")) == (0, [])


def test_old_migrations_are_left_alone_unless_the_change_brings_them(repo):
    later = {f"hive/migrations/000{n}_a.py": django_migration("", "0002_next") for n in (3, 4, 5)}
    assert change(repo.commit(FIRST), second(REQUIRED) | later)[0] == 1
    assert outcomes(repo, {}) == []


def test_moving_or_reformatting_a_migration_is_not_new(repo):
    repo.commit(FIRST | second(REQUIRED)).git("mv", "hive", "moved")
    (repo.root / "src").mkdir()
    repo.git("mv", "moved", "src/hive")
    edited = second(REQUIRED, above="\n\n# Depth.\n")["hive/migrations/0002_next.py"]
    assert change(repo, {"src/hive/migrations/0002_next.py": edited}) == (0, [])


def test_a_squash_is_not_new(repo):
    replaces = "replaces = [('hive', '0002_next')]"
    squash = django_migration(REQUIRED, "0001_initial", inside=replaces)
    repo.commit(FIRST | second(REQUIRED))
    assert change(repo, {"hive/migrations/0002_squashed.py": squash}) == (0, [])


def test_code_that_may_delete_the_rows_first_only_annotates(repo):
    status, found = change(repo.commit(FIRST), second(f"migrations.RunPython(clear),\n{REQUIRED}"))
    assert (status, len(found)) == (0, 1)


def test_a_comment_in_sql_accepts_it(repo):
    repo.commit({"migrations/1.sql": SQL_TABLE})
    text = "ALTER TABLE hive_frame ADD a int NOT NULL; -- lobbi: ignore[unsafe-migration]"
    assert change(repo, {"migrations/2.sql": text}) == (0, [])


def test_a_drop_counts_while_a_model_reads_the_column(repo):
    drop = second("migrations.RemoveField('frame', 'wax')")
    repo.commit(FIRST | model("wax", "label"))
    assert outcomes(repo, drop) == ["drops"]
    assert outcomes(repo, model("label")) == []
    status, [finding] = change(repo, {})
    assert (status, finding["impact"]) == (0, 6)


def test_a_drop_after_the_code_is_released_is_safe(repo):
    repo.commit(FIRST | model("label"))
    assert change(repo, second("migrations.RemoveField('frame', 'wax')")) == (0, [])


def test_a_rename_is_safe_if_the_column_keeps_its_name(project):
    rename = "migrations.RenameField('frame', 'wax', 'comb')"
    assert outcomes(project, FIRST | model("comb") | second(rename)) == ["renames"]
    pin = "migrations.AlterField('frame', 'wax', models.IntegerField(db_column='wax'))"
    assert outcomes(project, second(f"{pin}, {rename}")) == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"requirements.txt": "django\npsycopg[binary]"}, [FAILS, INDEXES]),
        ({"site/settings.py": "ENGINE = 'django.db.backends.sqlite3'  # or postgres"}, [FAILS]),
        ({"requirements/base.txt": "mysqlclient"}, []),
    ],
)
def test_each_database_has_its_own_harms(project, settings, expected):
    assert outcomes(project, FIRST | second(f"{REQUIRED},\n{INDEX}") | settings) == expected


def test_prisma(project):
    text = 'ALTER TABLE "Frame" DROP COLUMN "wax",\r\nADD COLUMN     "depth" INTEGER NOT NULL;'
    files = {
        "prisma/schema.prisma": "model Frame {\n  id Int @id\n  wax Int\n}",
        "prisma/migrations/migration_lock.toml": 'provider = "postgresql"',
        "prisma/migrations/2_depth/migration.sql": text.encode("utf-8-sig"),
    }
    drop, add = project.found("performance", RULE, files)
    assert (drop.line, add.line) == (1, 2)
    assert "`@ignore`" in drop.message
    assert "`@default`" in add.message


def test_a_table_that_sqlite_rebuilds_is_not_dropped(project):
    text = (
        "CREATE TABLE new_Frame (id int); DROP TABLE Frame; ALTER TABLE new_Frame RENAME TO Frame"
    )
    files = {"schema.prisma": "model Frame {\n  id Int @id\n}", "migrations/2/migration.sql": text}
    assert outcomes(project, files) == []


@pytest.mark.parametrize(
    ("imports", "body", "is_live"),
    [
        ("from hive.models import Frame", "Frame.objects.all()", True),
        ("from ..models import Frame as F", "F.objects.all()", True),
        ("from hive import models as own", "own.Frame(wax=1).save()", True),
        ("from django.contrib.auth import get_user_model", "get_user_model().objects.all()", True),
        ("from django.apps import apps as every", "every.get_model('hive.Frame').objects", True),
        (
            "from hive.models import Frame",
            "Frame = apps.get_model('hive.Frame'); Frame.objects",
            False,
        ),
        ("from hive.models import Frame, Kind", "print(Frame.DEEP, Kind.A)", False),
        ("from django.contrib.auth.models import Group", "Group.objects.all()", False),
    ],
)
def test_live_models(project, imports, body, is_live):
    above = f"{imports}\ndef fill(apps, editor):\n    {body}"
    files = FIRST | model("wax") | second("migrations.RunPython(fill)", above=above)
    assert outcomes(project, files) == [FAILS] * is_live


def test_live_models_in_alembic(project):
    text = alembic_migration("session.query(Frame).all()", "a", above="from app.db import Frame")
    assert project.flagged(RULE, {"versions/a.py": text}) == ["from app.db import Frame"]
