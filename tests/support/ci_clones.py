"""A repository with a pull request, and clones of it like those that CI makes."""

from samples import EVAL, OTHER_EVAL
from sandbox import Sandbox


def with_pull_request(repo):
    """`topic` adds new.py; `main` has old.py, and has moved on since; `merged` joins the two."""
    repo.commit({"old.py": EVAL}).git("checkout", "-qb", "topic")
    repo.commit({"new.py": OTHER_EVAL}).commit().git("checkout", "-q", "main")
    repo.commit({"later.py": "exec(text)\n"}).git("checkout", "-qb", "merged")
    repo.git("merge", "-q", "--no-edit", "topic")
    return repo


def clone(origin, branch, depth):
    folder = origin.root.with_name("clone")
    shallow = [f"--depth={depth}"] if int(depth) else []
    origin.git("clone", "-q", f"--branch={branch}", *shallow, origin.root.as_uri(), folder)
    return Sandbox(folder)
