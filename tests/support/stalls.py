"""Programs in which each line that blocks the event loop is marked."""

from textwrap import dedent

MARK = "# blocks"
IMPORTS = """\
import abc, asyncio, contextlib, dataclasses, functools, io, os, queue, socket, subprocess
import threading, time, typing, zipfile
import anyio, attr, boto3, httpx, pymongo, redis, requests
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
"""


def stalls(project, source, others=None):
    """Each place that blocks in a module, which needs none of the usual imports."""
    project.write({"app/main.py": IMPORTS + dedent(source), **(others or {})})
    report = project.scan("performance", use_cache=False)
    return [one for one in report.judgement.findings if one.rule == "blocking-in-async"]


def reported_and_marked(project, source, others=None):
    found = stalls(project, source, others)
    lines = project.read("app/main.py").split("\n")
    reported = [lines[line - 1].strip() for line in sorted(one.line for one in found)]
    return reported, [line.strip() for line in lines if line.endswith(MARK)]
