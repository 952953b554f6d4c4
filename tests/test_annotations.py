"""From Python 3.14 an annotation is evaluated late, and sees every name that its class binds."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent


def shadowed(source):
    """The names in a class's annotations that are also members of the class."""
    found = set()
    for kind in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ClassDef)):
        members, annotations = set(), []
        for line in kind.body:
            if isinstance(line, ast.FunctionDef | ast.AsyncFunctionDef):
                members.add(line.name)
                arguments = (one for one in ast.walk(line.args) if isinstance(one, ast.arg))
                annotations += [line.returns, *(one.annotation for one in arguments)]
            elif isinstance(line, ast.AnnAssign):
                members |= names([line.target] if line.value else [])
                annotations.append(line.annotation)
            elif isinstance(line, ast.Assign):
                members |= names(line.targets)
        found |= members & names(annotations)
    return found


def names(trees):
    nodes = (node for tree in trees if tree for node in ast.walk(tree))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def test_a_later_member_shadows_a_type():
    source = "class A:\n  a: dict[str, int]\n  def list(self) -> list[int]: ...\n  dict = list"
    assert shadowed(source) == {"dict", "list"}


def test_no_member_of_a_class_shadows_a_type_in_its_annotations():
    files = [file for top in ("lobbi_hooks", "lobbi_pytest") for file in (ROOT / top).rglob("*.py")]
    assert files
    assert {file.name: found for file in files if (found := shadowed(file.read_bytes()))} == {}
