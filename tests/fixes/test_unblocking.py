import sys

import pytest
from fixing import assert_declined, assert_rewritten, fix

RULE = "blocking-in-async"
REWRITTEN = {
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
        +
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

          TOOL = "make"

          def build(name):
              done = subprocess.run([TOOL, name], capture_output=True)
              return done.stdout.decode()

          def record(name):
              with open(name, "w") as file:
                  file.write(build(name))

          async def serve(name, log: Path):
        -     record(name)
        -     log.write_text("done")
        -     return Path("out").read_text().strip()
        +     await asyncio.to_thread(record, name)
        +     await asyncio.to_thread(log.write_text, "done")
        +     return (await asyncio.to_thread(Path("out").read_text)).strip()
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
    "return whose()": "thread's state",
    "return through(path)": "thread's state",
    "return reading(path)": "thread's state",
    "requests.get(path, auth=sign)": "carry code",
    "requests.post(path, data=(one for one in path))": "carry code",
    "with path.patched():\n        time.sleep(1)": "inside the `with`",
    "size = path.size\n    time.sleep(1)\n    path.size = size + 1": "may change path.size",
    "global N\n    N += len(requests.get(path).text)": "may change N",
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

STATE = threading.local()
N = 0

def whose():
    time.sleep(1)
    return getattr(STATE, "user", None)

def through(path):
    requests.get(path)
    return whose()

def reading(state):
    time.sleep(1)
    return state.text

async def work(path):
    """


@pytest.mark.parametrize("sample", REWRITTEN.values(), ids=REWRITTEN)
def test_a_call_that_runs_in_any_thread_is_awaited(project, sample):
    assert_rewritten(project, RULE, sample)


def test_arguments_are_still_evaluated_on_the_loop(project):
    code = """
        import asyncio, subprocess, sys, threading

        STATE = threading.local()
        STATE.user = "7"

        async def main():
            return subprocess.check_output([sys.executable, "-c", f"print({STATE.user})"])

        print(int(asyncio.run(main())))
    """
    project.write({"work.py": code})
    assert "Fixed 1" in fix(project, RULE).err
    assert project.run(sys.executable, "work.py").json == 7


@pytest.mark.parametrize(("code", "reason"), DECLINED.items())
def test_it_declines_what_is_tied_to_the_loop_s_thread(project, code, reason):
    assert_declined(project, RULE, f"{HEAD}{code}\n", reason)
