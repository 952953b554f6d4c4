"""What is known of test libraries, and of the libraries that make a module critical."""

import re

from lobbi_hooks.core.regex import regex

# Names that check something wherever they come from.
ASSERTING = regex(
    r"(?i:(\w*_)?assert\w*)|raises|raises_group|RaisesGroup|warns|deprecated_call"
    r"|fail(If|Unless)\w*|failureException|expect|should(nt|_\w+)?|(no_)?(fnmatch|re_match)_line\w*"
    r"|raise_for_status|check_(call|output|returncode)"
)
# Names of functions that may check something, when their code cannot be seen.
MAY_ASSERT = regex(
    r"(^|_)(check(?!out|in$|box|sum|point)|verif|validate|ensure|confirm|compare|expect|must|require[ds]?(_|$)|snapshot"
    r"|approval|wait_(for|until)|until|fail[s_])|^_test|_test$",
    re.IGNORECASE,
)
# Fixtures of pytest plugins that fail a test by themselves, or that time it instead.
JUDGING_FIXTURES = ("benchmark", "benchmark_weave", "aio_benchmark", "httpx_mock")
SKIPPING_DECORATORS = frozenset(
    {"skip", "xfail", "expectedFailure", "benchmark", "abstractmethod", "overload", "property"}
)
SKIPPING_CALLS = frozenset({"skip", "xfail", "skipTest", "SkipTest", "NotImplementedError"})
FIXTURE_DECORATORS = frozenset({"fixture", "yield_fixture"})
AROUND_EACH_TEST = (
    *("setUp", "tearDown", "asyncSetUp", "asyncTearDown"),
    *("setup_method", "teardown_method", "setup_function", "teardown_function"),
)
RUN_BY_USING_A_CLASS = (
    *("__init__", "__call__", "__eq__"),
    *("__enter__", "__exit__", "__aenter__", "__aexit__"),
)
# Base classes whose only checking methods are named `assert...` or `fail...`.
PLAIN_BASES = ("unittest.", "django.", "rest_framework.", "builtins.", "abc.", "typing.")
TEST_CASE = regex(r"(TestCase|Tests?|TestBase)$")
SUPPORT_MODULES = frozenset({"tests", "conftest", "helpers", "support", "testutils", "test_utils"})

REQUESTING = frozenset(
    {"get", "post", "put", "patch", "delete", "head", "options", "open", "request", "generic"}
    | {"websocket_connect", "fetch", "goto", "visit"}
)
CLIENT = regex(r"client|app$|browser|page$|driver|selenium|^api$|^a?c$", re.IGNORECASE)
REVERSING = regex(r"\w*reverse\w*|url_for|url_path_for|resolve_url")

AUTH_WORDS = regex(
    r"o?auth[nz2]?|authenticat(e|ion|ors?)|authori[sz](e|ation)|login|signin|jwt|passwords?"
    r"|permissions?|sso|saml|oidc|rbac|acl"
)
# A module called `security` may be about anything, so its functions must tell.
CREDENTIAL_WORDS = regex(r"auth|login|passw|token|permission|credential|user|role|api_key")
AUTH_LIBRARIES = (
    *("bcrypt", "argon2", "passlib", "pwdlib", "jwt", "jose", "authlib", "pyotp", "flask_bcrypt"),
    *("werkzeug.security.check_password_hash", "werkzeug.security.generate_password_hash"),
    *("django.contrib.auth.hashers", "django.contrib.auth.backends", "fastapi.security"),
)
DATABASE_WORDS = regex(r"db|database|repositor(y|ies)|dao|crud")
ONLY_ERRORS = regex(r"\.(exc|errors|exceptions)\.|Error\.$")
DATABASE_LIBRARIES = (
    *("sqlite3", "aiosqlite", "psycopg", "psycopg2", "asyncpg", "pymysql", "MySQLdb"),
    *("mysql.connector", "oracledb", "pyodbc", "pymongo", "motor", "peewee", "tortoise"),
    *("sqlalchemy", "sqlmodel", "flask_sqlalchemy", "django.db.connection"),
)
# Words of a path that say what kind of file it is, and not what it is about.
GENERIC_WORDS = frozenset(
    {"test", "tests", "src", "app", "api", "views", "routes", "routers", "models", "init", "main"}
)


LAYERS = frozenset({"tests", "models", "views", "routes", "routers", "endpoints", "blueprints"})


def words_of(path: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", path.removesuffix(".py").lower())
