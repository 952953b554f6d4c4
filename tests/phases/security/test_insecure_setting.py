import pytest
from marked import assert_as_marked

from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.security.insecure_setting import RULE

PYTHON_TLS = """
    import aiohttp, requests, ssl
    def call(url, check, mode):
        requests.get(url, verify=False)
        session = requests.Session()
        session.get(url, verify=False)  # fails
        session.verify = False  # fails
        session.verify = check
        aiohttp.TCPConnector(ssl=False)  # fails
        schema.load(url, verify=False)
        context = ssl.create_default_context()
        if not check:
            context.verify_mode = ssl.CERT_NONE
        if mode == 2:
            context.verify_mode = ssl.CERT_NONE  # annotates
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE  # fails
    ssl._create_default_https_context = ssl._create_unverified_context  # fails
"""
PYTHON_CLIENTS = """
    import aiosmtplib, boto3, hvac, redis
    from elasticsearch import Elasticsearch
    from pymongo import MongoClient
    from tornado.httpclient import HTTPRequest
    boto3.client("s3", verify=False)  # fails
    boto3.Session().resource("s3", verify=False)  # fails
    session = boto3.session.Session()
    session.client("s3", verify=False)  # fails
    boto3.client("s3", verify=None)
    hvac.Client(url, verify=False)  # fails
    Elasticsearch(url, verify_certs=False)  # fails
    Elasticsearch(url, verify_certs=True)
    MongoClient(url, tlsAllowInvalidCertificates=True)  # fails
    MongoClient(url, tlsInsecure=True)  # fails
    MongoClient(url, tlsInsecure=False)
    aiosmtplib.SMTP(validate_certs=False)  # fails
    HTTPRequest(url, validate_cert=False)  # fails
    redis.Redis(ssl=True, ssl_cert_reqs=None)  # fails
    redis.from_url(url, ssl_cert_reqs="none")  # fails
    redis.Redis(ssl=True, ssl_cert_reqs="required")
"""
PYTHON_TOKENS = """
    import jwt
    def member(request):
        options = {"verify_signature": False}  # fails
        return jwt.decode(request.headers["X-Token"], options=options)
    def old(request):
        return jwt.decode(request.token, verify=False)  # annotates
    def expiry(token):
        return jwt.decode(token, options={"verify_signature": False})["exp"]  # annotates
    def by_issuer(request, keys):
        issuer = jwt.decode(request.token, options={"verify_signature": False})["iss"]
        return jwt.decode(request.token, keys[issuer], algorithms=["RS256"])
    def lasting(token, key):
        return jwt.decode(token, key, options={"verify_exp": False})  # fails
"""
FASTAPI = """
    from fastapi import FastAPI
    app = FastAPI(debug=True)  # fails
    ANY = ["*"]
    app.add_middleware(CORSMiddleware, allow_origins=ANY, allow_credentials=True)  # fails
    app.add_middleware(CORSMiddleware, allow_origins=ANY)
    app.add_middleware(CORSMiddleware, allow_origins=["https://a.example"], allow_credentials=True)
    Tracer(debug=True)
    def sign_in(response, key):
        response.set_cookie("session", key, httponly=False)  # fails
        response.set_cookie("theme", key, httponly=False)
        response.set_cookie("csrftoken", key, httponly=False)
"""
FLASK = """
    from flask import Flask
    from flask_cors import CORS
    app = Flask(__name__)
    app.config["DEBUG"] = True  # fails
    app.config["WTF_CSRF_ENABLED"] = False  # fails
    app.jinja_env.autoescape = False  # fails
    CORS(app, supports_credentials=True)  # fails
    CORS(app, supports_credentials=True, origins=["https://a.example"])
    CORS(app, supports_credentials=True, resources={"/api": {"origins": "*"}})  # fails
    CORS(app)
    class DevelopmentConfig:
        DEBUG = True
        WTF_CSRF_ENABLED = False
    class ProductionConfig:
        DEBUG = True  # fails
"""
EXEMPT = """
    @login_required
    @csrf_exempt  # fails
    def rename(request):
        request.user.save()
    @csrf_exempt
    def webhook(request):
        Event.objects.create()
"""
NODE = """
    import https from "node:https";
    new https.Agent({ rejectUnauthorized: false }); // fails
    new https.Agent({ rejectUnauthorized: !lax });
    https.createServer({ requestCert: true, rejectUnauthorized: false });
    process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"; // fails
    if (process.env.NODE_ENV !== "production") process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";
    if (process.env.NODE_ENV === "production") db.ssl = { rejectUnauthorized: false }; // fails
    const options = { ...(config.allowSelfSigned && { rejectUnauthorized: false }) };
    const ssl = url ? { rejectUnauthorized: false } : false; // annotates
"""
EXPRESS = """
    const express = require("express"), jwt = require("jsonwebtoken");
    app.use(cors({ origin: true, credentials: true })); // fails
    app.enableCors({ origin: (origin, done) => done(null, true), credentials: true }); // fails
    app.use(cors({ origin: (origin, done) => done(null, ours(origin)), credentials: true }));
    app.use(cors({ origin: "*", credentials: true })); // annotates
    app.use(cors({ origin: true }));
    app.use(session({ cookie: { httpOnly: false } })); // fails
    app.use(session({ cookie: { secure: false } })); // fails
    mailer.createTransport({ port: 587, secure: false });
    nunjucks.configure("views", { autoescape: false }); // fails
    function member(req) {
      if (req.headers.authorization) return jwt.decode(req.headers.authorization); // fails
    }
    function checked(req) {
      const { header } = jwt.decode(req.token, { complete: true });
      return jwt.verify(req.token, keys[header.kid]);
    }
    const expiry = (token) => jwt.decode(token).exp; // annotates
    const text = (req) => decoder.decode(req.body);
"""


def settings(**modules):
    return {f"shop/settings/{name}.py": text for name, text in modules.items()}


def launching(module):
    return {"shop/wsgi.py": f'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.{module}")\n'}


def debug(mark="", hosts='"*"'):
    return f"ALLOWED_HOSTS = [{hosts}]\nDEBUG = True{f'  # {mark}' * bool(mark)}\n"


HEIR = "from .base import *\n"
MIDDLEWARE = """
    MIDDLEWARE = [{}
        "django.contrib.sessions.middleware.SessionMiddleware",
        {}"django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ]
"""
CORS = "CORS_ALLOW_CREDENTIALS = {}\nCORS_ALLOW_ALL_ORIGINS = True{}\n"


@pytest.mark.parametrize(
    "files",
    [
        *({"app.py": one} for one in (PYTHON_TLS, PYTHON_TOKENS, FASTAPI, FLASK, EXEMPT)),
        *({"app.js": one} for one in (NODE, EXPRESS)),
        {"clients.py": PYTHON_CLIENTS},
        {"svelte.config.js": "export default { kit: { csrf: { checkOrigin: false } } }; // fails"},
        {"svelte.config.js": 'export const kit = { csrf: { trustedOrigins: ["*"] } }; // fails'},
        {"astro.config.mjs": "defineConfig({ security: { checkOrigin: false } }); // fails"},
        {"scripts/seed.js": "get({ rejectUnauthorized: false }); // annotates\n"},
        settings(production=debug("fails"), dev=debug()),
        settings(base=debug("fails", ""), prod=HEIR),
        settings(base=debug("fails"), web=HEIR) | launching("settings.web"),
        settings(main=debug("fails", '"shop.example.org"')),
        settings(main=debug("annotates")),
        settings(production=debug("annotates") + "from .local import *\n"),
        settings(production=MIDDLEWARE.format("  # fails", "# "), live=MIDDLEWARE.format("", "")),
        settings(production=CORS.format(True, "  # fails"), live=CORS.format(False, "")),
    ],
)
def test_protections_that_are_off(project, files):
    assert_as_marked(project, files, [RULE.id])


@pytest.mark.parametrize(
    "files",
    [
        settings(base=debug(), production=HEIR + "DEBUG = False\n"),
        settings(base=debug(hosts="")) | launching("settings.base"),
        settings(anna=debug(), web="DEBUG = False\n") | launching("settings.web"),
        settings(production='DEBUG = os.environ.get("DEBUG") == "1"\nALLOWED_HOSTS = []\n'),
        {"shop/log.py": "DEBUG = True\n"},
        settings(dev=debug(), main="if not LIVE:\n    from .dev import *\n")
        | launching("settings.main"),
    ],
)
def test_debug_mode_outside_production(project, files):
    assert project.found("security", RULE.id, files) == []


def test_an_edit_to_another_module_changes_the_verdict(project):
    project.write(settings(base=debug(), production=HEIR + "DEBUG = False\n"))
    assert project.scan("security").findings == ()
    project.write(settings(production=HEIR))
    assert [one.rule for one in project.scan("security").findings] == [RULE.id]


def test_each_finding_has_its_own_weakness_and_cure(project):
    found = project.found("security", RULE.id, {"app.py": FASTAPI})
    assert [one.standards for one in found] == [("CWE-489",), ("CWE-942",), ("CWE-1004",)]
    assert "`allow_origins`" in found[1].remedy.first_step
    weaknesses = {f"CWE-{one.cwe}" for one in vocabulary().settings.protections.values()}
    assert weaknesses == set(RULE.standards)


def test_flask_cors_may_take_its_origins_from_the_configuration(project):
    view = "import flask_cors\n@flask_cors.cross_origin(supports_credentials=True)\ndef a(): ..."
    assert project.found("security", RULE.id, {"views.py": view}) == []


def test_a_bom_and_crlf_change_nothing(project):
    project.write({"app.js": NODE, "app.py": FLASK})
    before = project.scan("security").findings
    for name in ("app.js", "app.py"):
        text = project.read(name).replace("\n", "\r\n")
        (project.root / name).write_bytes(text.encode("utf-8-sig"))
    assert before
    assert project.scan("security").findings == before


def test_an_unsigned_algorithm_beside_a_key_only_annotates(project):
    code = """const jwt = require("jsonwebtoken");
    module.exports = (req) => jwt.verify(req.headers.token, key, { algorithms: ["HS256", "none"] });
    """
    (found,) = project.found("security", "insecure-setting", {"auth.js": code})
    assert found.confidence < 0.7
    assert "only while the key is empty" in found.message
