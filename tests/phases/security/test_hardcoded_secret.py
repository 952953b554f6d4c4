import random
import string

import pytest

RULE = "hardcoded-secret"


def noise(size, seed):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=size))


VALUE, OTHER = noise(24, 1), noise(24, 2)
ISSUED = "ghp_" + noise(36, 3)
PEM = ["-----BEGIN " + "PRIVATE KEY-----", noise(64, 4), noise(64, 5), "-----END PRIVATE KEY-----"]


def lines(project, path, text):
    project.write({path: text.replace("§", VALUE)})
    return [one.line for one in project.scan("security").findings if one.rule == RULE]


@pytest.mark.parametrize(
    "code",
    [
        'self.api_key = "§"',
        'app.config["SECRET_KEY"] = b"§"',
        'user, password = "me", "§"',
        'connect(password="§".encode())',
        'async def connect(host, *, token="§"): ...',
        'ok = "§" == request.headers.get("X-Api-Key")',
        'ok = hmac.compare_digest(token, "§")',
        'value = os.getenv("API_TOKEN", "§")',
        'TOKEN = os.getenv("T") or "§"',
        'TOKEN = env.str("T", default="§")',
        'TOKEN = getattr(settings, "T", "§")',
        'token: SecretStr = SecretStr("§")',
        'parser.add_argument("--api-key", default="§")',
        'get(url, auth=("me", "§"))',
        'get(url, headers={"Authorization": "Bearer §"})',
        'jwt.encode(claims, "§")',
        'API_KEYS = {"prod": "§", **others}',
        'directory.simple_bind_s("cn=admin", "§")',
        'options = {"example": "none", "token": "§"}',
        'K = "§"; Client(api_key=K); Other(token=K)',
        'URL = f"postgres://me:§@{host}/shop"',
        pytest.param(f"# was {ISSUED}", id="comment"),
        pytest.param(f'"""Use {ISSUED}."""', id="docstring"),
        pytest.param(f'TOKEN = "{ISSUED}"', id="named-and-shaped"),
        pytest.param(f'TOKEN = "{ISSUED[:9]}" "{ISSUED[9:]}"', id="in-pieces"),
    ],
)
def test_python_holds_one_secret(project, code):
    assert lines(project, "app.py", code) == [1]


@pytest.mark.parametrize(
    "code",
    [
        'TOKEN = os.environ.get("§")',
        'CHECKSUM = "§"',
        'CREDENTIALS = {"client_id": "§"}',
        'extra = {"examples": [{"access_token": "§"}]}',
        'body = Body(example={"url": "postgres://me:§@db/shop"})',
        'OpenApiExample("Signed in", value={"token": "§"})',
        'PASSWORD = f"{prefix}§"',
        '"""Such as postgres://me:§@db/shop."""',
        'if SECRET_KEY == "§":\n    raise RuntimeError("set a key of your own")',
        'dependencies = [("authtoken", "0004_alter_tokenproxy_options")]',
    ],
)
def test_python_holds_none(project, code):
    assert lines(project, "app.py", code) == []


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("compose.yml", "environment:\n  - DB_PASSWORD=§\n", [2]),
        ("prod.yml", "DB_PASSWORD: Harbour2019!\n", [1]),
        ("template.yaml", "api:\n  key: §\ncache:\n  key: §\n", [2]),
        ("deploy.yml", "tokens:\n  github: §\nimages:\n  prod: §\n", [2]),
        ("pod.yml", "- name: API_TOKEN\n  value: §\n", [2]),
        ("vars.yml", "password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  §\n", []),
        ("sealed.yml", "encryptedData:\n  password: §\n", []),
        ("api.yml", "openapi: 3.1.0\ntoken: §\n", []),
        (".github/workflows/a.yml", "POSTGRES_PASSWORD: §\nDEPLOY_TOKEN: §\n", [2]),
        ("shop/fixtures/users.json", '{"token": "§"}', []),
        ("shop/migrations/0001_initial.py", 'TOKEN = "§"', [1]),
        ("vendor/client.py", 'TOKEN = "§"', [1]),
        pytest.param("tests/test_a.py", f'TOKEN = "§"\nB = "{ISSUED}"', [2], id="tests"),
        pytest.param("a.yml", "\n  ".join(["private_key: |", *PEM]), [2], id="pem-yaml"),
        pytest.param("a.toml", "\n".join(['private_key = """', *PEM]), [2], id="pem-toml"),
        pytest.param("a.py", "PRIVATE_KEY = " + repr("\n".join(PEM)), [1], id="pem-python"),
    ],
)
def test_files(project, path, text, expected):
    assert lines(project, path, text) == expected


@pytest.mark.parametrize("unit", ['\\"', "a://b:", "token=", "sk-proj-", "${a:", "{", "/*", " "])
@pytest.mark.parametrize("path", ["a.json", "a.yml", ".env"])
def test_an_enormous_line_is_read_to_its_end(project, path, unit):
    assert lines(project, path, f'"key": "@{unit * 50_000} {ISSUED}') == [1]


@pytest.mark.parametrize(
    "comment",
    ["nosec", "nosec B105", "pragma: allowlist secret", "gitleaks:allow", f"lobbi: ignore[{RULE}]"],
)
def test_suppressions(project, comment):
    assert lines(project, "a.py", f'TOKEN = (\n    "§"\n)  # {comment}\n') == []
    assert lines(project, "a.yml", f"token: §  # {comment}\nsecret: §\n") == [2]


def test_bandits_findings_merge_into_it(project):
    project.write(
        {
            "lobbi.toml": "[rules.B105]\nenabled = true\n[rules.B107]\nenabled = true",
            "a.py": f'password = "{VALUE}"\ndef connect(\n    password="{OTHER}",\n): ...',
        }
    )
    assert [one.rule for one in project.scan("security").findings] == [RULE, RULE]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"a.py": f"\n\nAPI_TOKEN = (\n    '{VALUE}'\n)"}, 0),
        ({"a.py": f'SERVICE_TOKEN = "{VALUE}"'}, 0),
        ({"a.py": "", "b.py": f'API_TOKEN = "{VALUE}"'}, 0),
        ({"a.py": f'API_TOKEN = "{OTHER}"'}, 1),
    ],
    ids=["reformatted", "renamed", "moved", "changed"],
)
def test_only_a_changed_secret_is_new(repo, files, status):
    repo.commit({"a.py": f'API_TOKEN = "{VALUE}"'}).write(files)
    assert repo.lobbi("check", "--phase", "security", "--base", "HEAD").status == status


def test_the_value_is_in_no_output_and_no_cache(repo, monkeypatch):
    monkeypatch.delenv("LOBBI_CACHE_DIR", raising=False)
    sources = {
        "app.py": f"""
            import requests
            PASSWORD = "{VALUE}"  # TODO: rotate {ISSUED}
            def fetch(token="{VALUE}"):
                return requests.get("https://me:{OTHER}@corp.net", verify=False)
        """,
        ".env": f"DATABASE_URL=postgres://me:{OTHER}@db/shop\n",
        "pyproject.toml": f'[tool.deploy]\ntoken = "{VALUE}"\n',
        "lobbi.toml": "[rules.B105]\nenabled = true\n[rules.B107]\nenabled = true",
    }
    repo.commit(sources)
    runs = [repo.lobbi("report", "--format", "json"), repo.lobbi("report"), repo.lobbi("check")]
    runs.append(repo.lobbi("baseline"))
    assert sum(one["rule"] == RULE for one in runs[0].json["findings"]) == 6
    cached = [one for one in (repo.root / ".lobbi_cache").rglob("*") if one.is_file()]
    assert cached
    written = [one.read_bytes() for one in (*cached, repo.root / ".lobbi-baseline.json")]
    everything = b"".join([*written, *(one.text.encode() for one in runs)])
    for secret in (VALUE, OTHER, ISSUED):
        assert secret[4:12].encode() not in everything


@pytest.mark.parametrize(
    ("value", "count"),
    [
        ('config.get("SECRET_KEY", "secret")', 1),
        ('config.get("secret_key", "secret")', 1),
        ('config.get("site", "secret", fallback="lantern")', 1),
        ('getattr(configuration, "SECRET_KEY", "lantern")', 1),
        ('config.get("site", "secret")', 0),
        ('getattr(configuration, "SECRET_KEY")', 0),
    ],
)
def test_the_name_of_an_option_is_no_default(project, value, count):
    project.write({"settings.py": f"INSTALLED_APPS = []\nSECRET_KEY = {value}"})
    assert [one.rule for one in project.scan("security").findings] == [RULE] * count


@pytest.mark.parametrize(
    ("path", "code", "annotates"),
    [
        ("cli.js", "meow(`\n  Usage\n    $ send --api_key=§\n`);", True),
        ("cli.py", 'TEXT = """Examples:\n  send --api_key=§\n"""', True),
        ("cli.py", 'parser.add_argument("-o", help="such as api_key=§")', True),
        ("cli.py", 'run("send --api_key=§")', False),
        ("a.py", 'INSTALLED_APPS = []\nSECRET_KEY = "hello!" if DEBUG else env("K")', True),
        ("a.py", 'if settings.DEBUG:\n    API_TOKEN = "§"', True),
        ("a.py", 'if not DEBUG:\n    pass\nelse:\n    API_TOKEN = "§"', True),
        ("a.py", 'API_TOKEN = env("K") if DEBUG else "§"', False),
        ("a.py", 'if not DEBUG:\n    API_TOKEN = "§"', False),
        ("a.py", 'if DEBUG or hosted:\n    API_TOKEN = "§"', False),
        ("a.py", f'if DEBUG:\n    API_TOKEN = "{ISSUED}"', False),
        ("a.js", 'const token = process.env.NODE_ENV === "production" ? read() : "§";', True),
        ("a.js", 'if (process.env.NODE_ENV === "development") { token = "§"; }', True),
        ("a.js", 'if (process.env.NODE_ENV !== "development") { token = "§"; }', False),
    ],
    ids=range(14),
)
def test_a_key_in_help_or_for_development_annotates(project, path, code, annotates):
    report = project.write({path: code.replace("§", VALUE)}).scan("security")
    assert [one.confidence < 0.7 for one in report.findings if one.rule == RULE] == [annotates]


def test_a_chat_webhook_fails_without_capping_the_score(project):
    url = "https://hooks.slack.com/" + f"services/T0AB12CD3/B0EF45GH6/{VALUE}"
    (one,) = project.write({"codecov.yml": f"url: {url}\n"}).scan("security").findings
    assert (one.impact, one.confidence, one.caps) == (9, 0.75, False)
