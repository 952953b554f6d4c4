"""Retries, redirects and proxies, against servers on the loopback interface."""

import socket
import sys
from contextlib import suppress

import pytest
from loopback_registry import serving

from lobbi_hooks.project.registries.web import Index, LookupFailedError


def in_turn(registry, *replies):
    left = list(replies)
    registry.replies["/page"] = lambda _: left.pop(0)
    return left


@pytest.mark.parametrize(
    "refusal",
    [
        (429, {"Retry-After": 0}),
        (429, {"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}),
        (503, {}),
        (502, {}),
    ],
)
def test_a_short_limit_or_outage_is_waited_out(registry, refusal):
    in_turn(registry, refusal, "found")
    assert Index(registry.url).get("page") == b"found"


@pytest.mark.parametrize(
    ("refusal", "tries"),
    [((503, {}), 3), ((503, {"Retry-After": 60}), 1), ((429, {}), 1), ((403, {}), 1)],
)
def test_how_often_a_refusal_is_tried(registry, refusal, tries):
    left = in_turn(registry, *[refusal] * 5)
    with pytest.raises(LookupFailedError, match=f"status {refusal[0]}|limiting"):
        Index(registry.url).get("page")
    assert 5 - len(left) == tries


def test_a_refusal_that_never_ends_is_not_read(registry):
    def endless(handler):
        registry.replies["/page"] = "found"
        handler.send_response(503)
        handler.end_headers()
        with suppress(OSError):
            while not registry.closing.wait(0.01):
                handler.wfile.write(b"x")
        return ""

    registry.replies["/page"] = endless
    assert Index(registry.url).get("page") == b"found"


def test_a_refused_connection_is_no_timeout(registry):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(LookupFailedError, match="could not be reached"):
            Index(f"http://127.0.0.1:{closed.getsockname()[1]}").get()


def test_a_redirect_within_a_host_keeps_its_login(registry):
    registry.replies |= {"/page": (301, {"Location": "page/"}), "/page/": "found"}
    assert Index(registry.url, "Bearer t").get("page") == b"found"
    assert registry.asked["/page/"]["Authorization"] == "Bearer t"


def test_a_redirect_leads_to_no_file_and_has_an_end(registry, tmp_path):
    (tmp_path / "file").write_text("private")
    for onward in ((tmp_path / "file").as_uri(), "/page"):
        registry.replies["/page"] = (302, {"Location": onward})
        with pytest.raises(LookupFailedError, match=r"not be reached|without end"):
            Index(registry.url).get("page")


def test_the_proxy_is_chosen_for_each_host(registry, monkeypatch):
    with serving(monkeypatch) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.replace("http://", "me:p%40ss@"))
        registry.replies["/page"] = (302, {"Location": "http://files.invalid/page"})
        proxy.replies["http://files.invalid/page"] = "found"
        assert Index(registry.url, "Bearer t").get("page") == b"found"
    (headers,) = proxy.asked.values()
    assert (headers["Proxy-Authorization"], headers["Authorization"]) == (
        "Basic bWU6cEBzcw==",
        None,
    )
    assert "Proxy-Authorization" not in registry.asked["/page"]


def test_a_gate_does_not_import_the_http_client(repo):
    repo.commit({"app.py": "import os", "requirements.txt": "flask"})
    script = "import sys; from lobbi_hooks.cli.main import main; main(['hook']); print(sys.modules)"
    loaded = repo.run(sys.executable, "-c", script).out
    assert "'lobbi_hooks.scan'" in loaded
    assert "urllib3" not in loaded
