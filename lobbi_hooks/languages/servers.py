"""The configuration of proxies, application servers and hosting platforms."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.text import TextFile, text_language
from lobbi_hooks.models.loader import vocabulary

_SUFFIXES = ("conf", "vhost", "nginx", "vcl", "tf", "ini", "service", "sh", "htaccess")
_NAMES = ("caddyfile", "dockerfile", "procfile", "_headers", "web.config")
_GENERAL_SUFFIXES = ("yml", "yaml", "toml", "cfg", "json", "default")
"""Files with these count only where their path speaks of deployment."""
_TEMPLATES = ("j2", "tmpl", "template", "example", "sample", "dist", "prod", "production")
_DEPLOYMENT = r"""(?x)
    nginx|apache|httpd|caddy|traefik|haproxy|envoy|uwsgi|ingress|compose|values|serverless
    |cloudf|deploy|k8s|kubernetes|helm|charts/|infra|proxy|sites-"""
_PLATFORMS = (
    *("vercel.json", "now.json", "netlify.toml", "fly.toml", "render.yaml", "firebase.json"),
    *("wrangler.toml", "wrangler.json", "wrangler.jsonc", "amplify.yml"),
)
"""These hosts compress whatever they serve."""
_COMMENT = r"(^|\s)(#|//\s).*|^\s*;.*"


class Deployment(Struct, frozen=True, array_like=True):
    compresses: bool = False
    sets_cache_headers: bool = False
    has_pooler: bool = False
    threads: tuple[tuple[int, int], ...] = ()
    """The line that gives a Python server's process its threads, and how many."""


def _claims(path: str) -> bool:
    name = path[path.rfind("/") + 1 :].lower()
    stem, _, suffix = name.rpartition(".")
    if suffix in ("py", "js", "ts", "md"):
        return False
    is_template = suffix in _TEMPLATES
    if suffix in _SUFFIXES or (is_template and stem.rpartition(".")[2] in _SUFFIXES):
        return True
    if name in _PLATFORMS or name.startswith(_NAMES) or suffix in _NAMES:
        return True
    return (is_template or suffix in _GENERAL_SUFFIXES) and bool(
        re.search(_DEPLOYMENT, path.lower())
    )


SERVER_CONFIGURATION = text_language("server-configuration", _claims, surroundings=True)


def deployment_of(file: TextFile) -> Deployment:
    lines = [re.sub(_COMMENT, "", line[:1000]) for line in file.lines]
    text = "\n".join(filter(str.strip, lines))
    is_platform = file.path.rpartition("/")[2] in _PLATFORMS
    return Deployment(
        compresses=is_platform or bool(re.search(vocabulary().compression_directives, text)),
        sets_cache_headers=bool(re.search(vocabulary().cache_directives, text)),
        has_pooler=bool(re.search(vocabulary().poolers, text)),
        threads=tuple(_threads(lines)) if re.search("gunicorn|waitress|uwsgi", text) else (),
    )


def _threads(lines: list[str]) -> Iterator[tuple[int, int]]:
    for number, line in enumerate(lines, 1):
        if found := re.search(vocabulary().thread_counts, line):
            yield number, int(found[1])
