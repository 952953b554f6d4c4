import pytest
from linking import linked

from lobbi_hooks.analysis.symbols import Symbol, Symbols

PAY = Symbol("shop/core.py", "pay")


def symbols(project, package, **modules):
    files = {"shop/__init__.py": package, "shop/core.py": "def pay(): ...", "main.py": ""}
    files |= {f"shop/{name}.py": text for name, text in modules.items()}
    return linked(project, files).once(Symbols)


@pytest.mark.parametrize(
    "package",
    [
        "from .core import pay",
        "from shop.core import *",
        "from . import core\npay = core.pay",
        "from .old import *\nfrom .core import *",
        "from .core import *\nfrom .local import *\nfrom .private import *",
        "try:\n    from .core import pay\nexcept ImportError:\n    pay = None",
    ],
)
def test_follows_a_re_export(project, package):
    assert symbols(project, package, old="def pay(): ...").resolve("main.py", "shop.pay") == PAY


def test_a_function_hides_the_submodule_of_its_name(project):
    found = symbols(project, "from .login import login", login="def login(): ...")
    assert found.resolve("main.py", "shop.login") == Symbol("shop/login.py", "login")


def test_a_re_exported_library_name_is_the_librarys(project):
    found = symbols(project, "from time import sleep as nap")
    assert found.resolve("main.py", "shop.nap") == Symbol("", "time.sleep")


@pytest.mark.parametrize(
    "package", ["from .a import version", "from .a import *", "from .version import version"]
)
def test_a_ring_is_unknown(project, package):
    assert (
        symbols(project, package, a="from shop import *").resolve("main.py", "shop.version") is None
    )


def test_a_variable_may_be_rebound_to_its_own_attribute(project):
    found = symbols(project, "config = load()\nconfig = config.live")
    assert found.resolve("main.py", "shop.config") == Symbol("shop/__init__.py", "config")


def test_members_are_looked_up_in_pythons_order(project):
    package = """
        from lib import Model
        class Base(Model):
            def save(self): ...
        class Left(Base): ...
        class Right(Base):
            def save(self): ...
        class Both(Left, Right): ...
    """
    found, both = symbols(project, package), Symbol("shop/__init__.py", "Both")
    assert found.member(both, "save").name == "Right.save"
    assert found.library_bases(both) == ["lib.Model"]


def test_inheriting_in_a_ring_ends(project):
    found = symbols(
        project, "", a="from .b import B\nclass A(B): ...", b="from .a import A\nclass B(A): ..."
    )
    assert [one.name for one in found.lineage(Symbol("shop/a.py", "A"))] == ["A", "B"]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_ring_of_star_imports_gives_the_same_from_either_side(project, order):
    a, b = "from shop.core import *\nfrom shop.b import *", "from shop.a import *"
    found = symbols(project, "", a=a, b=b)
    assert [found.resolve("main.py", f"shop.{one}.pay") for one in order] == [PAY, PAY]
