"""Requests with limits of time and size, whose errors never show credentials."""

import base64
import re
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from typing import Any, Self, TypeVar
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from lobbi_hooks import __version__

SECONDS_EACH, SECONDS_IN_ALL = 10.0, 60.0
MAX_BYTES = 64_000_000
_AT_ONCE = 8
_LONGEST_PAUSE = 3
_MOST_REDIRECTS = 10
_TIMEOUTS = (TimeoutError, exceptions.ConnectTimeoutError, exceptions.ReadTimeoutError)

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
        if not self._url.lower().startswith(("http://", "https://")):
            # Such as a folder of wheels, which must not keep the next index from being asked.
            raise MissingError("the registry's address is not HTTP or HTTPS")
        try:
            return self._get(f"{self._url}/{path}" if path else self._url, accept)
        except (exceptions.HTTPError, OSError, ValueError) as error:
            raise LookupFailedError(_trouble(error)) from None

    def follow(self, page: str, link: str) -> bytes:
        """The body at a link on one of its pages."""
        try:
            url = urljoin(f"{self._url}/{page}", link)
            return Index(url, self._login_for(url)).get()
        except ValueError:
            raise LookupFailedError("the registry's link is no address") from None

    def _login_for(self, url: str) -> str:
        """Credentials stay with the scheme and host for which they were given."""
        return self._authorization if urlsplit(url)[:2] == urlsplit(self._url)[:2] else ""

    def _get(self, url: str, accept: str) -> bytes:
        deadline = time.monotonic() + SECONDS_EACH
        for _ in range(_MOST_REDIRECTS):  # not left to urllib3, as each may need another proxy
            headers = {"Accept": accept, "User-Agent": f"lobbi/{__version__}"}
            headers |= {"Authorization": login} if (login := self._login_for(url)) else {}
            pool = _pool_for(url)
            reply = pool.urlopen("GET", url, redirect=False, headers=headers, preload_content=False)
            with closing(reply):
                if not (onward := reply.get_redirect_location()):
                    return _body(reply, deadline)
            url = urljoin(url, onward)
        raise LookupFailedError("the registry redirects without end")


class _Retry(urllib3.Retry):
    def increment(self, *args: Any, **kwargs: Any) -> Self:
        if (response := kwargs.get("response")) is not None:
            response.close()  # or urllib3 would read the refusal to its end, which may never come
            if (self.get_retry_after(response) or 0) > _LONGEST_PAUSE:
                raise exceptions.MaxRetryError(kwargs["_pool"], "")
        return super().increment(*args, **kwargs)


_RETRY = _Retry(
    total=2,
    connect=0,
    read=0,
    other=0,
    status_forcelist=(500, 502, 503, 520, 527),  # as in pip
    backoff_factor=0.25,
    raise_on_status=False,
)


def _pool_for(url: str) -> urllib3.PoolManager:
    scheme, host = urlsplit(url)[:2]
    if not (proxy := getproxies().get(scheme)) or proxy_bypass(host):
        return urllib3.PoolManager(retries=_RETRY, timeout=SECONDS_EACH)
    address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = {"Proxy-Authorization": basic(unquote(address.auth))} if address.auth else {}
    return urllib3.ProxyManager(
        address.url, proxy_headers=login, retries=_RETRY, timeout=SECONDS_EACH
    )


def basic(user_and_password: str) -> str:
    pair = user_and_password if ":" in user_and_password else f"{user_and_password}:"
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


def _body(reply: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
        raise _failure(reply.status)
    body = bytearray()
    while chunk := reply.read1(1 << 16, decode_content=False):
        body += chunk
        if len(body) > MAX_BYTES:
            raise LookupFailedError("the registry's reply is too large")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)


def _trouble(error: Exception) -> str:
    if isinstance(
        error, exceptions.ProtocolError
    ):  # half of a list of versions would pass for a whole one
        return "the registry's reply was cut short"
    # Exact types, since urllib3 derives the error of a refused connection from a timeout's.
    is_slow = type(getattr(error, "reason", error)) in _TIMEOUTS
    return f"the registry {'took too long' if is_slow else 'could not be reached'}"


def _failure(status: int) -> LookupFailedError:
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE, HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS):
        return MissingError("the registry does not have it")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return LookupFailedError("the registry is limiting requests")
    return LookupFailedError(f"the registry answered with status {status}")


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
