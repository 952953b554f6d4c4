"""Clones that hold less than the commit, or hold it in another form."""

import hashlib

import pytest
from samples import CLEAN, EVAL, OTHER_EVAL, SECRET
from sandbox import Sandbox


def gate(repo, *words):
    return repo.lobbi(*words, "--phase=security", "--format=json").json


def cloned(repo, *flags):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *flags, repo.root.as_uri(), repo.root.with_name("clone"))
    return Sandbox(repo.root.with_name("clone"))


def fetches(clone):
    return len([*clone.root.glob(".git/objects/pack/*.promisor")])


def filtered(repo, name):
    repo.git("config", f"filter.{name}.clean", "gzip -n")
    repo.git("config", f"filter.{name}.smudge", "gzip -d")
    return repo.commit({".gitattributes": f"*.py filter={name}"})


def test_a_link_that_is_checked_out_as_text_is_no_code(repo):
    (repo.write({"lib/a.py": CLEAN}).root / "b.py").symlink_to("./lib/a.py")
    report = gate(cloned(repo.commit(), "-c", "core.symlinks=false"), "check")
    assert (report["skipped"], report["gate"]["passed"]) == ([], True)


def test_a_filtered_file_is_read_as_it_is_checked_out(repo):
    filtered(repo, "zip").commit({"old.py": SECRET})
    assert gate(repo, "check", "--base=HEAD")["gate"]["passed"]
    repo.write({"a.py": CLEAN, "b.py": EVAL}).git("add", "-A")
    report = gate(repo, "hook")
    assert report["skipped"] == []
    assert {finding["path"] for finding in report["findings"] if finding["new"]} == {"b.py"}


def test_a_secret_may_be_committed_only_while_git_encrypts_it(repo):
    filtered(repo, "git-crypt").write({"keys.py": SECRET}).git("add", "-A")
    assert gate(repo, "hook")["gate"]["passed"]
    repo.git("config", "--remove-section", "filter.git-crypt")
    repo.git("add", "--renormalize", ".")
    assert gate(repo, "hook")["gate"]["failing"]


def test_a_file_in_git_lfs_is_read_from_its_store(repo):
    data = b"import sys\neval(sys.argv[1])\n"
    name = hashlib.sha256(data).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(data)}\n"
    repo.write({"a.py": pointer, f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": data})
    repo.git("add", "-A")
    assert [(finding["path"], finding["line"]) for finding in gate(repo, "hook")["findings"]] == [
        ("a.py", 2)
    ]


def test_a_sparse_checkout_is_judged_as_the_whole_commit(repo):
    repo.commit({"in/a.py": CLEAN, "out/b.py": EVAL, "tests/test_a.py": CLEAN, "README.md": "A"})
    whole = repo.lobbi("check", "--base=HEAD", "--format=json").json
    repo.git("sparse-checkout", "set", "in")
    sparse = repo.lobbi("check", "--base=HEAD", "--format=json", "--no-cache").json
    assert not (repo.root / "out").exists()
    assert (sparse["findings"], sparse["scores"]) == (whole["findings"], whole["scores"])


def test_a_commit_in_a_partial_clone_fetches_nothing(repo):
    repo.commit({"a.py": CLEAN} | {f"out/m{number}.py": f"X = {number}\n" for number in range(3)})
    clone = cloned(repo, "--filter=blob:none", "--sparse")
    before = fetches(clone)
    clone.write({"a.py": CLEAN + "B = 1\n"}).git("add", "-A")
    report = gate(clone, "hook")
    assert (report["gate"]["passed"], len(report["skipped"]), fetches(clone)) == (True, 3, before)


def test_a_partial_clone_fetches_what_changed_since_the_base_at_once(repo):
    old = {f"m{number}.py": f"{EVAL}X = {number}\n" for number in range(3)}
    repo.commit(old).commit({path: f"{text}Y = 1\n" for path, text in old.items()})
    clone = cloned(repo, "--filter=blob:none")
    before = fetches(clone)
    report = gate(clone, "check", "--base=HEAD^")
    assert (report["gate"]["passed"], report["skipped"], fetches(clone)) == (True, [], before + 1)


@pytest.mark.parametrize("change", ["# note\n", OTHER_EVAL])
def test_a_working_tree_encoding_changes_no_verdict(repo, change):
    rule = "*.py working-tree-encoding=ISO-8859-1 eol=crlf"
    start = f"# coding: latin-1\n# café\n{EVAL}"
    repo.commit({".gitattributes": rule, "a.py": start.encode("latin-1")})
    repo.write({"a.py": (start + change).encode("latin-1")}).git("add", "-A")
    for words in (["hook"], ["check", "--base=HEAD"]):
        assert gate(repo, *words)["gate"]["passed"] == (change != OTHER_EVAL)
