import pytest
from fixing import assert_declined, assert_rewritten, fix

REWRITTEN = {
    "a line of its own": """
          def total(lines):
              # the sum

        -     breakpoint()  # why?
              return sum(lines)
    """,
    "the only statement": """
          def total(lines):
              if not lines:
                  # look
        -         breakpoint()
        +         pass
        -     if lines: breakpoint()
        +     if lines: pass
    """,
    "two that are all of a block": """
          def total(lines):
        -     breakpoint()
        -     breakpoint()
        +     pass
    """,
    "a shared line": """
        - a = 1; breakpoint()  # one
        - breakpoint(); b = 2
        - c = 3; breakpoint(); d = "é"; breakpoint()
        + a = 1  # one
        + b = 2
        + c = 3; d = "é"
    """,
    "with its own import": """
          def total(lines):
        -     import pdb; pdb.set_trace()
              lines.sort()
        -     from ipdb import set_trace as stop
        -     stop()
              return lines
    """,
    "an import that is used again": """
          import pdb
        - pdb.set_trace()
          pdb.pm()
    """,
}


@pytest.mark.parametrize("sample", REWRITTEN.values(), ids=REWRITTEN)
def test_a_stop_is_dropped(project, sample):
    assert_rewritten(project, "debug-output", sample)


@pytest.mark.parametrize("code", ["ready or breakpoint()\n", "breakpoint(header=save())\n"])
def test_a_stop_that_does_more_is_declined(project, code):
    assert_declined(project, "debug-output", code, "the stop")


def test_a_string_does_not_become_a_docstring(project):
    assert_declined(project, "debug-output", 'breakpoint()\n"note"\n', "docstring")


def test_prints_are_left(project):
    code = "def total(lines):\n" + "    print(lines)\n" * 6 + "    return sum(lines)\n"
    assert project.findings("debug-output", {"work.py": code})
    assert fix(project, "debug-output").text == "Nothing was changed.\n"
