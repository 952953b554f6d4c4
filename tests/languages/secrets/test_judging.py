import base64
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lobbi_hooks.languages.secrets import (
    Strength,
    credential_named,
    may_be_secret,
    secret_named,
    secrets_within,
    shaped_in,
)

ALNUM = string.ascii_letters + string.digits


def noise(size, alphabet=ALNUM, seed=3):
    return "".join(random.Random(seed).choices(alphabet, k=size))


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "name",
    """password DB_PASS PGPASSWORD clientSecret X-Api-Key apikey SECRET_KEY_BASE STRIPE_KEY
    spring.datasource.password AWS_SECRET_ACCESS_KEY token_prod Authorization _authToken
    PAGE_ACCESS_TOKEN CACHE_PASSWORD CSRF_SECRET API_KEY_STRIPE TOKEN_GITHUB SERVICE_JWT
    GPG_PRIVATE_KEY""".split(),  # noqa: SIM905
)
def test_names_of_credentials(name):
    assert credential_named(name)


@pytest.mark.parametrize(
    "name",
    """key cache_key primary_key token_url password_hash hashed_password PUBLIC_API_KEY bypass
    RECAPTCHA_SITE_KEY nextPageToken secretName api_key_id tokenizer VITE_API_KEY
    render_pass checksum/secret GPG_SIGNING_KEY KMS_MASTER_KEY""".split(),  # noqa: SIM905
)
def test_names_of_other_things(name):
    assert credential_named(name) is None


@pytest.mark.parametrize(
    "alphabet",
    [
        ALNUM,
        string.ascii_letters,
        "0123456789abcdef",
        ALNUM + "+/",
        ALNUM.lower() + "!@#$%^&*(-_=+)",
    ],
)
def test_nearly_all_random_values_are_found(alphabet):
    values = [noise(32, alphabet, seed) for seed in range(200)]
    assert sum(bool(secret_named("api_key", value)) for value in values) >= 194


@pytest.mark.parametrize(
    "value",
    [
        *("", "changeme", "postgres", "password123", "P@ssw0rd123", "new_password1"),
        *("${DB_PASSWORD}", "{{ vault_db_password }}", "%(password)s", "<your password>"),
        *("Mot de passe oublié", "auth.hashers.Argon2PasswordHasher", "0004_alter_tokenproxy"),
        *("/run/secrets/db1", "k8s-db-creds-7f9c8d6b5", "pyjwt>=2.0.0", r"^(?=.*\d)[A-Za-z]{8,}$"),
        *("[A-Za-z0-9_-]{20,64}", "^tk[0-9a-f]{32}"),
        *(ALNUM, "x" * 30, "django-insecure-change-me", encoded("admin:password")),
        *(f"$2b$12${noise(53)}", f"pbkdf2_sha256$600000${noise(40)}", f"ENC[AES,data:{noise(20)}]"),
        *(f"pk_live_{noise(24)}", noise(64, "0123456789abcdef")),
        r"\u10de\u10d0\u10da\u10e3",
    ],
)
def test_values_that_grant_nothing(value):
    assert secret_named("password", value) is None


@pytest.mark.parametrize(
    ("value", "strength"),
    [
        ("Harbour2019!", Strength.CHOSEN),
        ("c0rr3ct-h0rs3", Strength.CHOSEN),
        (f"django-insecure-{noise(50)}", Strength.RANDOM),
        (f"${{DB_PASSWORD:-{noise(20)}}}", Strength.RANDOM),
        ("-".join(("5e2b7c91", "0d3f", "4a80", "9c6e", "f17a24d8b3c5")), Strength.RANDOM),
        (f"{noise(12)}a-z{noise(12, seed=4)}", Strength.RANDOM),
        (encoded(noise(20)), Strength.RANDOM),
        (encoded("ghp_" + noise(36)), Strength.RANDOM),
    ],
)
def test_strength(value, strength):
    assert secret_named("password", value).strength is strength


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"redis://:{noise(20)}@cache:6379", 1),
        ("mysql://shop:Harbour2019!@db.corp.net/shop", 1),
        (f"Server=db;Uid=shop;Pwd={noise(20)};", 1),
        (f"https://maps.corp.net/v1?api_key={noise(20)}&q=1", 1),
        (f"curl -H 'Authorization: Bearer {noise(30)}' localhost", 1),
        (f"Basic {encoded('shop:' + noise(20))}", 1),
        ("mysql://shop:Harbour2019!@localhost/shop", 0),
        ("postgres://user:password@db.corp.net/shop", 0),
        (f"https://badges.corp.net/cover.svg?token={noise(20)}", 0),
        ("Basic authentication", 0),
    ],
)
def test_strings_that_label_their_own_secret(text, count):
    assert len(list(secrets_within(text))) == count


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("ghp_" + noise(36), 1),
        ("xoxb-" + "2718281828-3141592653-" + noise(24), 1),
        ("AKIA" + noise(16, string.ascii_uppercase) + f",{noise(40)}", 1),
        ("AIza" + noise(35), 1),
        ("/bot2718281828:AA" + noise(33), 1),
        ("digest:AA" + noise(33), 0),
        ("-----BEGIN " + "PRIVATE KEY-----\\n" + noise(64), 1),
        ("-----BEGIN " + "PRIVATE KEY-----\n...\n", 0),
        ("AKIA" + "IOSFODNN7EXAMPLE", 0),
        ("?X-Amz-Credential=AKIA" + noise(16, string.ascii_uppercase), 0),
        ("AKIA" + noise(16, string.ascii_uppercase) + "/20240105/eu-west-1/s3/aws4_request", 0),
        ('<input placeholder="Such as ghp_' + noise(36), 0),
        ('<input placeholder="Key" value="ghp_' + noise(36), 1),
        ("shop.firebaseapp.com AIza" + noise(35), 0),
        ("ghp_" + "x" * 36, 0),
        ("ghp_" + ALNUM[:36], 0),
        ("highp_" + noise(36), 0),
    ],
)
def test_providers_keys(text, count):
    assert len(list(shaped_in(text))) == count


def test_a_name_that_could_be_the_secret_is_not_shown():
    assert secret_named(f"{noise(20, seed=9)}_token", noise(20)).label == "A token"


@pytest.mark.parametrize("text", [noise(20), f"/hook/{noise(24)}/", "db://a:b@c", "Harbour2019!"])
def test_may_be_secret(text):
    assert may_be_secret(text)


@pytest.mark.parametrize(
    "text", ["", "/api/v1/orders/<int:pk>/", "shop/order_list.html", "user_id"]
)
def test_may_not_be_secret(text):
    assert not may_be_secret(text)


@given(st.text())
def test_whatever_is_reported_is_kept_out_of_caches(text):
    assert may_be_secret(text) or secret_named("password", text) is None
