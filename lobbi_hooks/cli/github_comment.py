"""The one comment that a use of the GitHub Action keeps on a pull request."""

import json
import os
import urllib.request
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError

_AUTHOR = "github-actions[bot]"
_PAGE = 100
_SECONDS = 30


def keep_comment(number: int, key: str, text: str) -> None:
    """Post the comment, or edit the one with this key. A failure is only a notice."""
    # All workflows comment as one user. A report may quote anything, so the mark comes first.
    mark = f"<!-- lobbi action {key} -->\n"
    comments = f"{number}/comments"
    try:
        own = _find(comments, mark)
        method, path = ("PATCH", f"comments/{own}") if own else ("POST", comments)
        _request(method, path, json.dumps({"body": mark + text}).encode())
    except (OSError, HTTPException, ValueError) as error:
        cause = f"status {error.code}" if isinstance(error, HTTPError) else type(error).__name__
        needs = "It needs `pull-requests: write`, which a fork's pull request never has"
        print(f"::notice title=Lobbi::The comment was not written ({cause}). {needs}.")


def _find(comments: str, mark: str) -> int | None:
    for page in count(1):
        listed = _request("GET", f"{comments}?per_page={_PAGE}&page={page}")
        for comment in listed:
            if (comment["user"] or {}).get("login") == _AUTHOR and comment["body"].startswith(mark):
                return int(comment["id"])
        if len(listed) < _PAGE:
            break
    return None


def _request(method: str, path: str, body: bytes | None = None) -> Any:
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues/{path}"
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    request = urllib.request.Request(url, body, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['LOBBI_TOKEN']}")
    with urllib.request.urlopen(request, timeout=_SECONDS) as reply:
        return json.load(reply)
