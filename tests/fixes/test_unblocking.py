import pytest
from fixing import assert_advised, assert_declined

RULE = "blocking-in-async"
ADVISED = {
    "sleep, with one import for all": '''
          """Polling."""

          from __future__ import annotations

        + import asyncio
          import time

          async def poll():
        -     time.sleep(1)  # be kind
        -     time.sleep(2)
        +     await asyncio.sleep(1)  # be kind
        +     await asyncio.sleep(2)

          def wait():
              time.sleep(1)
    ''',
    "aliases": """
          import asyncio as aio
          from time import sleep as nap

          async def poll():
        -     nap(1)
        +     await aio.sleep(1)
    """,
    "a function that is imported by name": """
          from asyncio import to_thread
          import shutil

          async def clear(folder):
        -     shutil.rmtree(folder)
        +     await to_thread(shutil.rmtree, folder)
    """,
    "a result that is used or chained": """
        + import asyncio
          import requests

          async def rate(url):
        -     answer = requests.get(url, timeout=5)
        -     print(requests.get(url).json()["rate"], requests.head(url))
        -     return requests.post(
        +     answer = await asyncio.to_thread(requests.get, url, timeout=5)
        +     print((await asyncio.to_thread(requests.get, url)).json()["rate"], \
await asyncio.to_thread(requests.head, url))
        +     return await asyncio.to_thread(
        +         requests.post,
                  url,
                  json=answer,
              )
    """,
    "helpers and methods": """
          import asyncio
          import subprocess
          from pathlib import Path

          class Builder:
              def build(self, names):
                  subprocess.run(["make", *names])

              async def serve(self, names, log: Path):
        -         self.build(one for one in names)
        -         log.write_text("done")
        -         return Path("out").read_text().strip()
        +         await asyncio.to_thread(self.build, (one for one in names))
        +         await asyncio.to_thread(log.write_text, "done")
        +         return (await asyncio.to_thread(Path("out").read_text)).strip()
    """,
}
DECLINED = {
    "db = sqlite3.connect(path)\n    db.execute('select 1')": "belongs to its thread",
    "tally(path)": "belongs to its thread",
    "notify(path)": "loop's thread",
    "with open(path) as file:\n        return file.read()": "whole block",
    "return list(os.walk(path))": "as its result is read",
    "return list(lines(path))": "on the loop",
    "with LOCK:\n        time.sleep(1)": "lock",
    "return sum(os.path.getsize(one) for one in path)": "generator expression",
    "session = requests.Session()\n    session.get(path)": "loop's thread",
    "asyncio = 1\n    time.sleep(1)": "asyncio is taken",
    "time.sleep(1)\n    import asyncio": "in time",
    "import trio\n    time.sleep(1)": "trio",
}
HEAD = """import os, sqlite3, threading, time, requests
LOCK = threading.Lock()

def tally(path):
    time.sleep(1)
    return sqlite3.connect(path).execute("select 1")

def notify(queue):
    time.sleep(1)
    queue.put_nowait(1)

def lines(path):
    yield from requests.get(path).text

async def work(path):
    """


@pytest.mark.parametrize("sample", ADVISED.values(), ids=ADVISED)
def test_an_await_is_only_advised(project, sample):
    assert_advised(project, RULE, sample, "other tasks would run")


@pytest.mark.parametrize(("code", "reason"), DECLINED.items())
def test_it_declines_what_is_tied_to_the_loop_s_thread(project, code, reason):
    assert_declined(project, RULE, f"{HEAD}{code}\n", reason)
