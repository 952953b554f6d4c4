"""Requests with limits of time and size, whose errors never show credentials."""

import base64
import re
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import unquote, urljoin, urlsplit

from lobbi_hooks import __version__

SECONDS_EACH, SECONDS_IN_ALL = 10.0, 60.0
MAX_BYTES = 64_000_000
_AT_ONCE = 8
_LONGEST_PAUSE = 3
_BACKOFFS = (0.25, 0.5)
_TRANSIENT = (500, 502, 503, 520, 527)
"""The statuses after which pip tries again."""

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class LookupFailedError(Exception):
    """The answer is unknown. The message says why, and holds nothing of the address."""


class MissingError(LookupFailedError):
    """The index does not have it."""


class Index:
    """A service's base address. Its credentials are kept apart, and are never printed."""

    def __init__(self, address: str, authorization: str = "") -> None:
        scheme, _, rest = address.strip().partition("://")
        user, _, place = rest.rpartition("@") if "@" in rest.split("/")[0] else ("", "", rest)
        self._url = f"{scheme}://{place}".rstrip("/")
        self._authorization = basic(unquote(user)) if user else authorization

    def __repr__(self) -> str:
        """Only the host, since some services put a token in the path."""
        return self._url.rpartition("@")[2].rpartition("://")[2].split("/")[0].split("?")[0]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self._url)

    def with_login(self, logins: Mapping[str, str]) -> "Index":
        """With its host's credentials, if it has none of its own."""
        login = logins.get(re.sub(r":\d+$", "", repr(self).lower()))
        return Index(self._url, login) if login and not self._authorization else self

    def get(self, path: str = "", accept: str = "*/*") -> bytes:
        """The body at a path below the address, or `LookupFailedError`."""
        try:
            return self._get(f"{self._url}/{path}" if path else self._url, accept, _BACKOFFS)
        except (OSError, HTTPException, ValueError) as error:
            is_slow = isinstance(getattr(error, "reason", error), TimeoutError)
            cause = "took too long" if is_slow else "could not be reached"
            raise LookupFailedError(f"the registry {cause}") from None

    def follow(self, page: str, link: str) -> bytes:
        """The body at a link on one of its pages. Credentials go only to its own host."""
        try:
            url = urljoin(f"{self._url}/{page}", link)
            is_own = urlsplit(url)[:2] == urlsplit(self._url)[:2]
        except ValueError:
            raise LookupFailedError("the registry's link is no address") from None
        return Index(url, self._authorization if is_own else "").get()

    def _get(self, url: str, accept: str, backoffs: Sequence[float]) -> bytes:
        if urlsplit(url).scheme not in ("http", "https"):
            # Such as a folder of wheels, which must not keep the next index from being asked.
            raise MissingError("the registry's address is not HTTP or HTTPS")
        headers = {"Accept": accept, "User-Agent": f"lobbi/{__version__}"}
        headers |= {"Authorization": self._authorization} if self._authorization else {}
        deadline = time.monotonic() + SECONDS_EACH
        request = urllib.request.Request(url, headers=headers)
        try:
            with urllib.request.build_opener(_Redirects).open(request, None, SECONDS_EACH) as reply:
                return _body(reply, deadline)
        except HTTPError as refusal:
            refusal.close()
            asked = refusal.headers.get("Retry-After", "")
            is_short = asked.isdecimal() and int(asked) <= _LONGEST_PAUSE
            if backoffs and (is_short or (not asked and refusal.code in _TRANSIENT)):
                time.sleep(int(asked) if asked else backoffs[0])
                return self._get(url, accept, backoffs[1:])
            raise _failure(refusal.code) from None


def basic(user_and_password: str) -> str:
    pair = user_and_password if ":" in user_and_password else f"{user_and_password}:"
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


def _body(reply: Any, deadline: float) -> bytes:
    body = bytearray()
    while chunk := reply.read1(1 << 16):
        body += chunk
        if len(body) > MAX_BYTES:
            raise LookupFailedError("the registry's reply is too large")
        if time.monotonic() > deadline:
            raise TimeoutError
    if reply.length:  # half of a list of versions would pass for a whole one
        raise LookupFailedError("the registry's reply was cut short")
    return bytes(body)


def _failure(status: int) -> LookupFailedError:
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE, HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS):
        return MissingError("the registry does not have it")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return LookupFailedError("the registry is limiting requests")
    return LookupFailedError(f"the registry answered with status {status}")


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Credentials stay with the scheme and host for which they were given."""

    def redirect_request(self, req: urllib.request.Request, *rest: Any) -> Any:
        onward = super().redirect_request(req, *rest)
        if onward and urlsplit(onward.full_url)[:2] != urlsplit(req.full_url)[:2]:
            onward.remove_header("Authorization")
        return onward if onward and onward.type in ("http", "https") else None


def concurrently(
    ask: Callable[[Question], Answer], questions: Sequence[Question]
) -> dict[Question, Answer | LookupFailedError]:
    """Each answer or failure. What has not started when the time is up fails too."""
    deadline = time.monotonic() + SECONDS_IN_ALL

    def attempt(question: Question) -> Answer | LookupFailedError:
        if time.monotonic() > deadline:
            return LookupFailedError("the time for look-ups ran out")
        try:
            return ask(question)
        except LookupFailedError as failure:
            return failure

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(questions, pool.map(attempt, questions), strict=True))
