"""Secrets are sought in every text file, and rated by what they are likely to guard."""

import json
import random
import string

import pytest

RULE = "hardcoded-secret"


def noise(size, seed):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=size))


VALUE, ISSUED = noise(24, 1), "ghp_" + noise(36, 3)
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----\n"
BODY = f"{noise(64, 4)}\n{noise(64, 5)}\n-----END RSA PRIVATE KEY-----\n"
GOOGLE = "AIza" + noise(35, 6)
APP_PASSWORD = "qzkv hwtm" + " xbrd plcj"
FILES = """server.pem id_rsa nginx.conf deploy.sh Dockerfile Makefile README.md requirements.txt
    prod.tfvars schema.prisma main.go docs/guide.html"""


def ratings(project, files):
    found = project.found("security", RULE, files)
    return [(one.severity, one.confidence >= 0.7) for one in found]


@pytest.mark.parametrize("path", FILES.split())
@pytest.mark.parametrize("secret", [f"{ISSUED}\n", BEGIN + BODY], ids=["token", "private-key"])
def test_a_commit_is_refused_whatever_the_kind_of_file(repo, path, secret):
    repo.commit().write({path: f"first\n{secret}"}).git("add", "-A")
    done = repo.lobbi("check", "--staged", "--phase=security")
    assert done.status == 1
    assert f"{path}:2: {RULE}" in done.out
    assert secret[-50:-35] not in done.text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig"])
def test_text_in_any_unicode_encoding(project, encoding):
    text = f"A=1\r\nDB_PASSWORD={VALUE}\r\n".encode(encoding)
    assert [one.line for one in project.found("security", RULE, {".env": text})] == [2]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("data.json", json.dumps({"rows": ["a row of it"] * 450_000, "x": ISSUED})),
        ("large.py", "x = 1\n" * 900_000 + f"y = '{ISSUED}'"),
        ("old.py", f"print 'x'\npassword = '{VALUE}'"),
        ("merged.ts", f"<<<<<<< a\nconst token = '{VALUE}'\n=======\n>>>>>>> b\n"),
        ("a.ipynb", json.dumps({"cells": [{"source": [f'api_key = "{VALUE}"\n']}]})),
        ("stray.log", f"a line with a stray \0 in it, and then {ISSUED}"),
        ("Dockerfile", f"ENV API_TOKEN={VALUE}"),
        ("Makefile", f"API_TOKEN ?= {VALUE}"),
        ("requirements.txt", f"--index-url https://ci:{VALUE}@packages.acme.io/simple"),
        ("id_rsa", f"{BEGIN}Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{BODY}"),
        ("key.pem", (BEGIN + BODY).replace("RSA", "ENCRYPTED")),
        ("src/lock.ts", f"export const redisPassword = '{VALUE}'"),
        ("src/email-template.ts", f"export const smtpPassword = '{VALUE}'"),
        ("app/translations/client.py", f"DEEPL_API_KEY = '{VALUE}'"),
        (".env", f"AUTH_DOMAIN=acme.firebaseapp.com\nGEMINI_API_KEY={GOOGLE}"),
        (".env", f"EMAIL_HOST_PASSWORD={APP_PASSWORD}"),
        ("a.py", f"TOKEN = '{VALUE}'  # nosec B6O8"),
        ("a.py", f"TOKEN = '{VALUE}'  # nosec hardcoded_sql_expressions"),
    ],
    ids=lambda value: value[:16].replace("\0", ""),
)
def test_critical(project, path, text):
    assert ratings(project, {path: text}) == [("critical", True)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.bin", b"\x7fELF" + b"\0\1\xfe" * 100 + ISSUED.encode()),
        ("a.sh", f"TOKEN={ISSUED}  # gitleaks:allow"),
        ("a.py", f"TOKEN = '{VALUE}'  # nosec hardcoded_password_string"),
        ("a.js", f"init({{ apiKey: '{GOOGLE}', authDomain: 'a.firebaseapp.com' }})"),
        ("a.js", f"const searchApiKey = '{VALUE}'"),
        ("a.svg", f"base64,{noise(40, 7)}/EAAB{noise(120, 8)}\n"),
        ("a.py", "password = 'this will make more'"),
        ("a.py", "LIMITS = {'reset_password': '20/m/ip,5/m/key'}"),
        ("tests/key.pem", BEGIN + BODY),
        ("locales/de.json", f'{{"password": "{VALUE}"}}'),
        ("a.py", "secret = parser.get('site', 'secret')\nclient = Minio(secret_key='minio')"),
        ("a.py", "import jwt\njwt.encode(claims, settings.KEY)"),
    ],
    ids=lambda value: str(value[:16]),
)
def test_left_alone(project, path, text):
    assert ratings(project, {path: text}) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "import jwt\njwt.encode(claims, 'secret')"),
        ("a.py", "import jwt\nKEY = 'garden gate'\njwt.decode(text, key=KEY)"),
        ("a.py", "app.secret_key = os.getenv('KEY', 'garden gate')"),
        ("a.py", "app.config['SECRET_KEY'] = 'garden gate'"),
        ("a.js", "const session = require('express-session')\nsession({ secret: 'a b' })"),
        ("a.ts", "import jwt from 'jsonwebtoken'\njwt.sign(a, process.env.K || 'secret')"),
        ("settings.py", f"DEBUG = True\nSECRET_KEY = '{VALUE}'"),
        ("docker-compose.yml", f"API_TOKEN: {VALUE}"),
        ("vendor/widget.js", f"a('{ISSUED}')"),
    ],
    ids=lambda value: value[:30],
)
def test_fails_the_gate_without_capping_the_score(project, path, text):
    assert ratings(project, {path: text}) == [("high", True)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("demoshop/settings.py", f"SECRET_KEY = '{VALUE}'"),
        ("compose.yml", "DB_PASSWORD: Harbour2019!"),
        (".env.example", f"TOKEN={VALUE}"),
        ("docker-compose.ci.yml", f"API_TOKEN: {VALUE}"),
        ("dev/settings.py", f"SECRET_KEY = '{VALUE}'"),
        ("docs/conf.py", f"TOKEN = '{VALUE}'"),
        ("README.md", f"api_key = '{VALUE}'"),
        ("a.ts", f"const googleMapsApiKey = '{GOOGLE}'"),
    ],
    ids=lambda value: value[:20],
)
def test_only_annotates(project, path, text):
    assert ratings(project, {path: text}) == [("medium", False)]


@pytest.mark.parametrize(
    "line",
    [
        'EMAIL_HOST_PASSWORD = "{}"',
        'test_password: str = "{}"',
        'PASSWORD = os.environ.get("P") or "{}"',
        'value = os.getenv("API_TOKEN", "{}")',
        'PASSWORD = (\n    "{}"\n)',
        'options = {{"secret": """{}"""}}',
    ],
)
@pytest.mark.parametrize("value", [APP_PASSWORD, "plain old words", "walrus"])
def test_no_value_under_a_secret_like_name_is_quoted(project, line, value):
    project.write({"a.py": f"{line.format(value)}; eval(text)\n"})
    page = project.lobbi("report", "--format=html", "--phase=security").out
    assert "eval(text)" in page
    assert value not in page


def test_a_suite_is_known_by_its_conftest(project):
    assert ratings(project, {"t/unit/conftest.py": "", "t/unit/keys/a.pem": BEGIN + BODY}) == []
