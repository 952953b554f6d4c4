"""A plain word that signs tokens is a secret by its place alone, and is shown nowhere."""

import pytest

SCRIPT = """const jwt = require("jsonwebtoken");
const cookieParser = require("cookie-parser");
"""
MODULE = "import jwt, os\nfrom itsdangerous import URLSafeSerializer\n"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.js", "jwt.sign({}, process.env.JWT_SECRET || 'wombat');"),
        ("a.ts", "jwt.sign({}, process.env.KEY ?? (`wombat` as string));"),
        ("a.js", 'jwt.verify(token,\n  "plain wombat",\n  done);'),
        ("a.js", 'app.use(cookieParser("womb\\x61t wombat"));'),
        ("a.js", 'const word = "wombat";\njwt.sign({}, word);'),
        ("a.py", 'jwt.encode({"é": 1}, b"wombat")'),
        ("a.py", 'URLSafeSerializer("plain "\n    "wombat")'),
        ("a.py", 'word = "wombat"\njwt.decode(token, word)'),
        ("a.py", 'jwt.encode({}, key=os.environ.get("WORD", "wombat"))'),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_it_reaches_no_report_and_no_cache(project, path, code, end):
    text = f"{MODULE if path.endswith('.py') else SCRIPT}{code}\n"
    project.write({path: text.replace("\n", end).encode()})
    for form in ("json", "html"):
        shown = project.lobbi("report", f"--format={form}").out
        assert "hardcoded-secret" in shown
        assert "wombat" not in shown
    assert b"wombat" not in (project.root / ".lobbi_cache/facts.sqlite").read_bytes()


def test_the_name_of_a_variable_is_no_key(project):
    settings = 'INSTALLED_APPS = []\nSECRET_KEY = env.str("SECRET_KEY")\n'
    assert project.findings("hardcoded-secret", {"settings.py": settings}) == []


@pytest.mark.parametrize(("head", "caps"), [("from django.test import Client", False), ("", True)])
def test_a_key_in_a_helper_of_tests_caps_no_score(project, head, caps):
    code = f'{head}\nCLIENT_SECRET = "{"x8Kq2LmZ7v" + "Rt4YbNc9LpD3hGf6JsA1eU"}"\n'
    (found,) = project.findings("hardcoded-secret", {"tools/helpers.py": code})
    assert (found.caps, found.impact >= 8) == (caps, True)
