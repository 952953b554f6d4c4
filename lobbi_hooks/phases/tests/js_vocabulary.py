"""What is known of JavaScript's test libraries, and of those that make a module critical."""

import re

from lobbi_hooks.core.regex import regex

RUNNERS = frozenset(
    {"vitest", "@jest/globals", "test", "bun:test", "mocha", "ava", "tap", "tape", "uvu", "qunit"}
    | {"@playwright/test", "playwright/test"}
)
TESTS = frozenset({"it", "test", "specify", "fit", "Deno.test", "QUnit.test", "tap.test", "t.test"})
MODIFIERS = frozenset(
    {"only", "each", "for", "concurrent", "sequential", "serial", "skipIf", "runIf", "if", "prop"}
)
SKIPPING = frozenset({"skip", "todo", "fixme", "ignore", "xdescribe", "xcontext"})
HOOKS = frozenset({"beforeEach", "afterEach"})

ASSERTION_LIBRARIES = (
    *("assert:", "assert/strict:", "power-assert:", "uvu/assert:", "tsd:", "expect-type:"),
    *("should:", "chai:expect", "chai:assert", "vitest:expect", "@jest/globals:expect"),
    *("@playwright/test:expect", "@std/assert", "jsr:@std/assert"),
)
# Names that check something wherever they come from.
ASSERTING = regex(
    r"(assert|expect|should)([A-Z_]\w*)?|fail|waitFor(?!Timeout|LoadState|Async)\w*|waitUntil"
)
# Testing Library's throw if they find nothing. Playwright's of the same names only describe.
THROWING_QUERY = regex(
    r"(get|find)(All)?By(Text|Role|LabelText|PlaceholderText|AltText|Title|DisplayValue|TestId)"
)
# The members of a test's context, and the commands of Cypress, that check nothing.
PASSIVE = frozenset(
    {"log", "end", "diagnostic", "comment", "mock", "context", "timeout", "teardown", "title"}
    | {"after", "before", "name", "signal", "task", "onTestFinished"}
)
PASSIVE_COMMANDS = frozenset(
    {"visit", "log", "intercept", "viewport", "reload", "fixture", "screenshot", "clearCookies"}
)
ABOUT_TYPES = regex(r"\b(typ(es?|ed|ings?)|typescript|type-?check\w*|compiles?)\b", re.I)

REQUESTING = frozenset(
    {"get", "post", "put", "patch", "delete", "del", "head", "options", "request", "fetch"}
    | {"$fetch", "inject", "goto", "visit", "axios"}
)
# These stand in for a URL, and do not request it.
STUBBING = regex(r"(^|\.)(intercept|route|unroute|mock\w*)$|^(msw:|nock:)")

AUTH_LIBRARIES = regex(
    r"(jsonwebtoken|jose|bcrypt(js)?|argon2|@node-rs/(argon2|bcrypt)|passport[\w-]*|lucia|otplib"
    r"|speakeasy|express-jwt|openid-client|@nestjs/(jwt|passport)|better-auth):|next-auth:$"
)
DATABASE_LIBRARIES = regex(
    r"(pg|postgres|mysql2?(/promise)?|sqlite3?|better-sqlite3|mongodb|mongoose|knex|sequelize|mssql"
    r"|kysely|drizzle-orm(/[\w-]+)?|redbean-node):(?!(Types\.)?ObjectId)|@prisma/client:PrismaClient"
    r"|typeorm:(DataSource|\w*Repository|EntityManager)"
)
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")


def words_of(name: str) -> list[str]:
    """`auth` and `guard` for `AuthGuard` and `auth.guard`."""
    return [one.lower() for one in _WORD.findall(name)]
