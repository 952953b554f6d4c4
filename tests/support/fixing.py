"""Running `lobbi fix` on a sample whose lines say what is to change."""

from textwrap import dedent


def sides(sample):
    """Before and after: a line that starts with `-` goes, and one that starts with `+` comes."""
    lines = dedent(sample).removeprefix("\n").splitlines(keepends=True)
    return tuple(
        "".join(line[2:] or "\n" for line in lines if not line.startswith(mark)) for mark in "+-"
    )


def fix(project, rule, *more):
    done = project.lobbi("fix", "--rule", rule, "--jobs", "1", "--write", *more)
    assert done.status == 0, done.text
    return done


def assert_rewritten(project, rule, sample, *, path="work.py", head=""):
    before, after = sides(sample)
    done = fix(project.write({path: (head + before).encode()}), rule)
    assert project.read(path) == head + after, done.err
    assert fix(project, rule).out == ""


def assert_declined(project, rule, code, reason, *, path="work.py", head=""):
    text = head + dedent(code)
    done = fix(project.write({path: text.encode()}), rule)
    assert project.read(path) == text
    assert "declined: " in done.err
    assert reason in done.err, done.err
    return done


def assert_advised(project, rule, sample, reason="", *, path="work.py", head=""):
    """The file stays, and the lines that would come and go are shown under the reason."""
    before, after = (one.splitlines() for one in sides(sample))
    done = assert_declined(project, rule, sides(sample)[0], reason, path=path, head=head)
    for mark, own, other in (("-", before, after), ("+", after, before)):
        shown = {line[5:] for line in done.err.splitlines() if line.startswith(f"    {mark}")}
        assert shown - set(other) == set(own) - set(other), done.err
    assert done.out == ""
