import random
import string

import pytest


def noise(size, seed):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=size))


VALUE, BODY = noise(24, 1), noise(36, 3)
ISSUED = "ghp_" + BODY


def scanned(project, path, text):
    return project.write({path: text.replace("§", VALUE)}).scan("security")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "const apiKey: string = '§' as string"),
        ("a.js", "connect({ user: 'me', 'password': `§` })"),
        ("a.js", "class A { #clientSecret = '§' }"),
        ("a.js", "function f(token = '§') {}"),
        ("a.js", "const { API_TOKEN = '§' } = process.env"),
        ("a.js", "const s = process.env.JWT_SECRET || '§'"),
        ("a.js", "const signingKey = process.env['K'] ?? '§'"),
        ("a.js", "const s = '§'; jwt.sign(claims, s)"),
        ("a.js", "const secret = new TextEncoder().encode('§')"),
        ("a.js", "const env = { API_SECRET: z.string().default('§') }"),
        ("a.js", "const tokens = { prod: '§' }"),
        ("a.js", "if (req.get('x-api-key') !== '§') deny()"),
        ("a.js", "headers.set('X-Api-Key', '§')"),
        ("a.js", "mail.setApiKey('§')"),
        ("a.js", "get(url, { headers: { Authorization: 'Bearer §' } })"),
        ("a.js", "connect(`mongodb://me:§@${host}/shop`)"),
        ("a.js", "fetch('https://api.acme.io/v1?api_key=§')"),
        ("a.jsx", "<Chat apiSecret='§' />"),
        ("a.vue", "<template><Chat api-secret='§' /></template>"),
        ("a.html", "<script>var apiSecret = '§';</script>"),
        ("_site/a.js", "n={clientSecret:'§'}"),
        (".npmrc", "//registry.acme.io/:_authToken=§"),
        pytest.param("a.test.js", f"// {ISSUED}", id="issued"),
    ],
)
def test_finds_masks_and_cures(project, path, text):
    report = scanned(project, path, text)
    [finding] = report.findings
    assert (finding.rule, finding.line) == ("hardcoded-secret", 1)
    assert finding.remedy.action.startswith("Revoke")
    shown = repr(finding) + report.lines_of(path)[0]
    assert VALUE not in shown
    assert BODY not in shown


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "const password = process.env.PASSWORD || ''"),
        ("a.js", "const TOKEN_KEY = 'shop_access_token', key = '§'"),
        ("a.js", "const token = `${prefix}§`"),
        ("a.js", "fetch(url, { credentials: 'same-origin' })"),
        ("a.js", "const k = process.env.NEXT_PUBLIC_MAP_TILES_API_KEY || '§'"),
        ("a.js", "search({ apiKey: '§', indexName: 'docs' })"),
        ("a.js", "if (secret === '§') throw new Error('Change it')"),
        ("a.js", "describe({ example: { token: '§' } })"),
        ("a.js", "const token = '§' // lobbi: ignore[hardcoded-secret] revoked"),
        ("_site/a.js", "const token = '§' // lobbi: ignore[hardcoded-secret] revoked"),
        pytest.param("static/lib/a.js", f"k='AIza{BODY[:35]}'", id="a-widgets-own-key"),
        (".yarn/releases/yarn.cjs", "n={appId:'SHOP',apiKey:'§'}"),
        pytest.param(
            "a.js",
            f"src = 'https://www.google.com/maps/embed/v1/place?key=AIza{BODY[:35]}'",
            id="map",
        ),
        ("paths/post.json", '{"operationId": "enrol", "value": {"secret": "§"}}'),
        ("docker/ci.env", "SHOP_POSTGRESQL__PASSWORD=§"),
        ("a.test.js", "const token = '§'"),
        ("static/lib/a.js", "n={password:'Summer2019!x'}"),
        ("a.html", "<input name='csrf_token' value='§'><a data-token='{{ token }}'>"),
        (".npmrc", "//registry.acme.io/:_authToken=${NPM_TOKEN}"),
    ],
)
def test_leaves_alone(project, path, text):
    assert not scanned(project, path, text).findings


def test_only_the_projects_own_unreadable_scripts_are_listed(project):
    files = dict.fromkeys(("src/a.js", "_site/a.js", "static/lib/a.js", "_site/a.html"), b"\0\1")
    skipped = project.write(files).lobbi("--phase", "security", "--format", "json").json["skipped"]
    assert [one["path"] for one in skipped] == ["src/a.js"]
