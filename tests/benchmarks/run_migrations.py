"""Runs each of `migration_samples` on PostgreSQL, and prints those that do not do as they say.

    PYTHONPATH=tests/support python tests/benchmarks/run_migrations.py PORT

It needs Django, Alembic and psycopg2, and a server on 127.0.0.1 that trusts the user `postgres`.
It makes the database `migration_samples`, which must not exist, and drops it afterwards.
"""

import sys
from contextlib import closing

import django
import migration_samples as samples
import psycopg2
import sqlalchemy
from alembic.migration import MigrationContext
from alembic.operations import Operations
from django.conf import settings
from django.db import connection
from django.db.migrations.state import ProjectState

DATABASE = "migration_samples"
ROWS = "INSERT INTO hive_frame (wax, label, note) VALUES (1, 'a', 'a'), (2, 'b', 'b')"
FILE = "SELECT relfilenode FROM pg_class WHERE relname = 'hive_frame'"
# After each statement: how many indexes the table has, and whether writes to it have to wait.
WATCH = """
CREATE TABLE seen (step serial, indexes int, blocks bool);
CREATE FUNCTION look() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO seen (indexes, blocks) SELECT
        (SELECT count(*) FROM pg_index WHERE indrelid = 'hive_frame'::regclass),
        EXISTS (SELECT FROM pg_locks WHERE relation = 'hive_frame'::regclass AND mode IN
            ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'));
END $$;
CREATE EVENT TRIGGER looking ON ddl_command_end EXECUTE FUNCTION look();
"""
BLOCKED = """SELECT bool_or(blocks AND indexes > before) FROM
    (SELECT *, lag(indexes, 1, 1) OVER (ORDER BY step) AS before FROM seen) AS steps"""


def query(text):
    with connection.cursor() as cursor:
        cursor.execute(text)
        return cursor.fetchone()[0] if cursor.description else None


def run_sql(text, _):
    query(text.partition("-- migrate:down")[0])


def run_django(text, state):
    module = {}
    exec(samples.django_migration(text), module)  # nosec B102: the samples are this project's
    with connection.schema_editor(atomic="Concurrently" not in text) as editor:
        return module["Migration"]("next", "hive").apply(state or ProjectState(), editor)


def run_alembic(text, _):
    module = {}
    exec(samples.alembic_migration(text, "next"), module)  # nosec B102: as above
    address = f"postgresql+psycopg2://postgres@127.0.0.1:{sys.argv[1]}/{DATABASE}"
    with sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool).connect() as link:
        context = MigrationContext.configure(link)
        with Operations.context(context), context.begin_transaction():
            module["upgrade"]()


def outcome(run, table, text):
    query("DROP EVENT TRIGGER IF EXISTS looking; DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    state = run(table, None)
    query(f"{ROWS}; {WATCH}")
    file = query(FILE)
    try:
        run(text, state)
    except (django.db.IntegrityError, sqlalchemy.exc.IntegrityError):
        return samples.FAILS
    if query(FILE) != file:
        return samples.REWRITES
    return samples.INDEXES if query(BLOCKED) else samples.SAFE


def compare():
    for run, table, stated in (
        (run_sql, samples.SQL_TABLE, samples.SQL),
        (run_django, samples.DJANGO_TABLE, samples.DJANGO),
        (run_alembic, samples.ALEMBIC_TABLE, samples.ALEMBIC),
    ):
        found = {text: outcome(run, table, text) for text in stated}
        wrong = [text for text in stated if found[text] != stated[text]]
        print(f"{run.__name__}: {len(stated) - len(wrong)} of {len(stated)} agree")
        for text in wrong:
            print(f"    {found[text]}, not {stated[text]}: {text}")


def main():
    server = {"host": "127.0.0.1", "port": sys.argv[1], "user": "postgres"}
    database = {key.upper(): value for key, value in server.items()}
    database |= {"ENGINE": "django.db.backends.postgresql", "NAME": DATABASE}
    settings.configure(DATABASES={"default": database})
    django.setup()
    with closing(psycopg2.connect(**server)) as admin:
        admin.autocommit = True
        admin.cursor().execute(f"CREATE DATABASE {DATABASE}")
        try:
            compare()
        finally:
            admin.cursor().execute(f"DROP DATABASE {DATABASE} WITH (FORCE)")


if __name__ == "__main__":
    main()
