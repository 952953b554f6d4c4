import pytest
from hypothesis import given
from hypothesis import strategies as st

from lobbi_hooks.languages.sql import looks_like_sql, statements_in


def keys_in(script):
    return [(key.table, *key.columns) for one in statements_in(script) for key in one.keys]


@pytest.mark.parametrize(
    ("script", "keys"),
    [
        ("CREATE TABLE t (a INT PRIMARY KEY, b TEXT UNIQUE, c TEXT)", [("t", "a"), ("t", "b")]),
        ("create table t (a int, b int, constraint k unique (b, a))", [("t", "b", "a")]),
        ("CREATE TABLE `t` (`a` int, KEY `k` (`a`)) ENGINE=InnoDB", [("t", "a")]),
        ('CREATE UNIQUE INDEX IF NOT EXISTS k ON public."T" (A DESC, b)', [("t", "a", "b")]),
        ("ALTER TABLE ONLY t ADD CONSTRAINT k PRIMARY KEY (a)", [("t", "a")]),
        ("CREATE INDEX k ON t (a)\nGO\nCREATE INDEX j ON t (b)", [("t", "a"), ("t", "b")]),
        ("DO $x$ BEGIN CREATE INDEX k ON t (a); END $x$;", [("t", "a")]),
        ("INSERT INTO t VALUES ('it''s; -- so');\nCREATE INDEX k ON t (a);", [("t", "a")]),
        ("# it's MySQL\nCREATE INDEX k ON t (a); -- it's", [("t", "a")]),
        ("/* CREATE INDEX k ON t (a); */ -- CREATE INDEX j ON t (b);", []),
        ("CREATE INDEX k ON t (a);\n-- +goose Down\nDROP INDEX k;", [("t", "a")]),
        ("CREATE MATERIALIZED VIEW v AS SELECT a FROM t", [("v",)]),
        ("CREATE INDEX k ON t ((( nonsense", [("t",)]),
    ],
)
def test_the_keys_that_a_script_makes(script, keys):
    assert keys_in(script) == keys


def test_a_statement_knows_its_line():
    script = "/* one\ntwo */\n\nCREATE TABLE t (a TEXT DEFAULT '\n');\n\nCREATE TABLE u (a INT);"
    assert [one.line for one in statements_in(script)] == [4, 7]


@pytest.mark.parametrize("placeholder", ["?", "%s", "%(a)s", ":a", "$1", "'secret'"])
def test_a_query_keeps_its_columns_and_no_value(placeholder):
    (query,) = statements_in(f"SELECT * FROM t x WHERE x.a = {placeholder} ORDER BY b")
    assert [(one.table, one.column, one.how) for one in query.searches] == [
        ("t", "a", "equal"),
        ("", "b", "order"),
    ]
    assert "secret" not in repr(query)


@pytest.mark.parametrize("text", ["Update your profile", "Create a new table", "Select one", ""])
def test_prose_is_no_sql(text):
    assert not looks_like_sql(text)


WORDS = "CREATE ALTER DROP TABLE INDEX VIEW ON RENAME TO COLUMN ADD UNIQUE KEY SELECT FROM WHERE "
WORDS += "ORDER BY OR IN t a ( ) , ; ' $$ = ? --"
STARTS = ["CREATE TABLE", "CREATE INDEX", "ALTER TABLE t", "DROP INDEX", "SELECT a FROM t WHERE"]


@given(st.sampled_from(STARTS), st.lists(st.sampled_from(WORDS.split()), max_size=8))
def test_malformed_sql_is_read_without_a_crash(start, words):
    kinds = {one.kind for one in statements_in(" ".join([start, *words]))}
    assert kinds <= {"read", "write", "other", "key", "drop", "rename"}
