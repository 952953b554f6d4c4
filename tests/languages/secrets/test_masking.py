import random
import string

import pytest

from lobbi_hooks.languages.secrets.masking import masked, masked_across_lines


def noise(size, seed):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=size))


KEY, BODY = noise(24, 1), noise(36, 3)
BEGIN, END = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
PEM = [noise(64, 4), noise(30, 5) + "/" + noise(33, 6), "QmuKtixz=="]
SSH = [noise(70, 7), noise(70, 8), "AQIDBA=="]
THIRDS = [KEY[:7], KEY[7:16], KEY[16:]]


def joined(glue, pieces=PEM):
    return glue.join([BEGIN, *pieces, END])


CASES = {
    "key in a template": ("a.js", "const k = `" + joined("\n") + "`", PEM),
    "key in a list": ("a.js", "k = [\n'" + joined("',\n'") + "']", PEM),
    "key in a sum": ("a.js", "k = '" + joined("\\n' +\n  '") + "'", PEM),
    "key in adjacent literals": ("a.py", 'K = ("' + joined('\\n"\n  "') + '")', PEM),
    "key on one line": ("a.json", '{"k": "' + joined("\\n") + '"}', PEM),
    "key in a block": ("a.yml", "k: |\n  " + joined("\n  ", SSH), SSH),
    "key in a comment": ("a.py", "# " + joined("\n# "), PEM),
    "key ending on its last line": (".env", f'K="{BEGIN}\n' + "\n".join(PEM) + f'{END}"', PEM),
    "sum on a line": ("a.js", "const token = '" + "' + '".join(THIRDS) + "'", THIRDS),
    "sum over lines": ("a.js", "const token =\n  '" + "' +\n  '".join(THIRDS) + "';", THIRDS),
    "leading plus": ("a.js", "f({ token: '" + "'\n  + '".join(THIRDS) + "' })", THIRDS),
    "adjacent": ("a.py", 'TOKEN = "' + '" "'.join(THIRDS) + '"', THIRDS),
    "split issued key": ("a.js", f"k = 'ghp_{BODY[:7]}' + '{BODY[7:]}'", [BODY[:7], BODY[7:]]),
    "quote inside": ("a.js", 'password = "Zx9\'kQ2m`Lp8vR4t"', ["Zx9", "kQ2m", "Lp8vR4t"]),
    "escape inside": ("a.py", 'password = "Zx9\\"kQ2mLp8vR4t"', ["Zx9", "kQ2mLp8vR4t"]),
    "brackets inside": ("a.js", "jwt.sign(claims, 'Zx9(kQ2m)Lp8vR4t')", ["kQ2m", "Lp8vR4t"]),
    "far from its name": ("a.py", 'K = "Zx9(kQ2m)Lp8"\n\n\n\n\nf(password=K)', ["kQ2m"]),
    "signs": (".env", "DB_PASSWORD=q7$Zx(9k;Q2]m,Lp8", ["q7$Zx", "Lp8"]),
    "in a URL": ("a.js", "c('redis://:p%40Zx9kQ2mLp8@db.acme.io')", ["Zx9kQ2mLp8"]),
    "long line": ("a.min.js", f"k='ghp_{BODY}';" + "f(a);" * 5000, [BODY[:8]]),
    "at the cut": ("a.min.js", "f(a);" * 45 + f"k='ghp_{BODY}'", [BODY[:6]]),
    "shortened line": ("a.min.js", f"a='{noise(9980, 9)}';k='ghp_{BODY}'", [BODY[:6]]),
    "attribute": ("a.html", '<x-chat api-secret="Summer2019!xy">', ["Summer2019"]),
    "npmrc": (".npmrc", f"//npm.acme.io/:_password={KEY}", [KEY[:8]]),
}


@pytest.mark.parametrize(("path", "text", "pieces"), CASES.values(), ids=CASES)
def test_what_the_rule_finds_is_masked(project, path, text, pieces):
    report = project.write({path: text}).scan("security")
    assert [one.rule for one in report.findings] == ["hardcoded-secret"]
    quoted = "\n".join(report.lines_of(path))
    assert [one for one in pieces if one in quoted] == []


@pytest.mark.parametrize(
    "line",
    [
        "const token = await jwt.sign({ id: user.id }, process.env.JWT_SECRET);",
        'localStorage.setItem("accessToken", reply.data.accessToken);',
        "el.innerHTML = '<li class=\"row\">' + item.name + '</li>';",
        "const label = 'Password' + ':' + ' ';",
        '<input type="password" autoComplete="current-password" onChange={setPassword} />',
        'import { useAuth0 } from "@auth0/auth0-react";',
        "headers: { Authorization: `Bearer ${token}` },",
        'parser.add_argument("--token", "-t", help="the token")',
        'document.querySelector("li:nth-child(2)>a.x1")',
    ],
)
def test_ordinary_code_stays_readable(line):
    assert masked(masked_across_lines(line)) == line


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- run: DB_PASSWORD=swordfish make test", "- run: DB_PASSWORD=**** make test"),
        ('"test": "PGPASSWORD=tulip psql tulip"', '"test": "PGPASSWORD=**** psql tulip"'),
        ("serve --password=swordfish; ls", "serve --password=****; ls"),
        ('run("mysql -u root -ptulip shop")', 'run("mysql -u root -p**** shop")'),
        ("mysqldump -p'tu;lip' shop", "mysqldump -p'****' shop"),
        ('["mysql", "-ptulip", name]', '["mysql", "-p****", name]'),
        ("sshpass -p tulip ssh -p 22 host", "sshpass -p **** ssh -p 22 host"),
        ("docker login -u ann -p tulip", "docker login -u ann -p ****"),
        ("redis-cli -a tulip ping", "redis-cli -a **** ping"),
        ("curl -u ann:tulip host", "curl -u ann:**** host"),
        ("serve --password tulip", "serve --password ****"),
        ("mysql -p shop -P3306 --port=1; mkdir -pv a", None),
        ('run(f"mysql -p{typed} -p$TYPED", "-p", name)', None),
        ("DB_PASSWORD=$OTHER LEVEL=swordfish make", None),
        ("serve --password-file=swordfish", None),
        ("DB_PASSWORD=settings.fish", None),
        ("connect(DB_PASSWORD=typed, password=typed)", None),
    ],
)
def test_a_plain_password_in_a_shell_command(line, expected):
    assert masked(line) == (expected or line)
