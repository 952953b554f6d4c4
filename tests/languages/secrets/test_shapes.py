"""Each provider's shape, from keys that are made up here."""

import base64
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lobbi_hooks.languages.secrets import providers, secret_named, shaped_in

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
    "d": string.digits,
}
UUID = "{h8}-{h4}-{h4}-{h4}-{h12}"
KEYS = {
    "1Password service": "ops_eyJ{a300}",
    "1Password secret": "A3-{U6}-{U6}-{U5}-{U5}-{U5}-{U5}",
    "Airtable": "pat{a14}.{h64}",
    "Artifactory key": "AKCp{a69}",
    "Artifactory token": "cmVmd{a59}",
    "Bedrock": "ABSK{a120}==",
    "Azure AD": "{a3}8Q~{a34}",
    "Doppler": "dp.st.prd.{a43}",
    "Dynatrace": "dt0c01.{U24}.{U64}",
    "Facebook": "EAAM{a180}",
    "Fly.io": "FlyV1 fm2_{a200}",
    "Grafana token": "glc_{a100}=",
    "Grafana key": "eyJrIjoi{a90}==",
    "Terraform": "{a14}.atlasv1.{a67}",
    "Heroku": "HRKU-AA{a58}",
    "Linear": "lin_api_{a40}",
    "Notion": "ntn_{d11}{a35}",
    "Perplexity": "pplx-{a48}",
    "PlanetScale": "pscale_pw_{a43}",
    "Postman": "PMAK-{h24}-{h34}",
    "Pulumi": "pul-{h40}",
    "RubyGems": "rubygems_{h48}",
    "Brevo": "xkeysib-{h64}-{a16}",
    "Sentry token": "sntryu_{h64}",
    "Sentry": "sntrys_eyJpYXQiO{a120}_{a43}",
    "Square": "EAAA{a60}",
    "Twilio": "SK{h32}",
    "Teams": f"https://a.webhook.office.com/webhookb2/{UUID}@{UUID}/IncomingWebhook/{{h32}}/{UUID}",
    "temporary AWS": "ASIA{U16}', '{a40}",
    "AWS": "AKIA{U16}', '{a40}",
}


class Noise(dict):
    def __missing__(self, key):
        return "".join(self["random"].choices(ALPHABETS[key[0]], k=int(key[1:])))


def made(pattern, seed=0):
    return pattern.format_map(Noise(random=random.Random(seed)))


@pytest.mark.parametrize("provider", KEYS)
def test_a_key_is_found_without_a_telling_name(provider):
    found = [list(shaped_in(f"Client('{made(KEYS[provider], seed)}')")) for seed in range(50)]
    assert all(provider in one.shape.label for keys in found for one in keys)
    assert sum(len(keys) == 1 for keys in found) >= 48


def test_an_id_without_its_secret_opens_nothing():
    assert not list(shaped_in(made("https://shop.test/?SubscriptionId=AKIA{U16}&sum={h40}")))


def test_every_shape_has_a_literal_to_look_for_and_one_random_part():
    for shape in providers._shapes():
        assert len(shape.lead) >= 2, shape.label
        assert shape.compiled.groups == 1, shape.label


@settings(max_examples=20)
@given(st.integers())
def test_inlined_pictures_hold_no_key(seed):
    chance = random.Random(seed)
    data = bytes(chance.choice([0, 0, 16, chance.randrange(256)]) for _ in range(20_000))
    assert not list(shaped_in(base64.encodebytes(data).decode()))
    assert not list(shaped_in(base64.b64encode(data).decode()))


@pytest.mark.parametrize(
    ("claims", "is_secret"),
    [('{"sub":"1234567890","iat":1}', False), ('{"role":"service_role","iat":1}', True)],
)
def test_a_sample_jwt_is_known_by_its_claims(claims, is_secret):
    parts = (
        base64.urlsafe_b64encode(one.encode()).decode().rstrip("=")
        for one in ('{"alg":"HS256"}', claims)
    )
    assert bool(secret_named("jwt", ".".join([*parts, made("{a43}")]))) is is_secret
