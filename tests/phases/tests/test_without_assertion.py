import pytest

RULE = "test-without-assertion"
HEAD = "import pytest, subprocess, unittest\nfrom shop import pay\nfrom tests import kit\n"
AROUND = {
    "shop.py": "def pay(sum=0):\n    if sum < 0:\n        raise ValueError\n",
    "tests/kit.py": """
        import contextlib, unittest

        def deep(value):
            _deeper(value)
        def _deeper(value):
            assert value
        def idle(value):
            idle(value)
        @contextlib.contextmanager
        def quiet():
            yield
            _deeper(1)
        def guarded(test):
            def wrapper():
                assert test() is None
            return wrapper
        class Counter:
            def __exit__(self, *error):
                assert not error
        class Page:
            def shows(self, text):
                assert text
        class Base(unittest.TestCase):
            def same(self, a, b):
                self.assertEqual(a, b)
            def log_in(self):
                self.user = 1
    """,
    "tests/conftest.py": """
        import pytest

        @pytest.fixture(name="no_leaks")
        def _no_leaks():
            yield
            assert not leaks()
        @pytest.fixture
        def clean(no_leaks):
            return 1
        @pytest.fixture
        def build():
            return dict
    """,
}


def flagged(project, source):
    return project.flagged(RULE, AROUND | {"tests/test_shop.py": HEAD + source})


@pytest.mark.parametrize(
    "source",
    [
        "def test_a():\n    with pytest.warns(Warning): pay()",
        "def test_a():\n    if not pay(): pytest.fail('no')",
        "def test_a():\n    if not pay(): raise RuntimeError",
        "def test_a():\n    subprocess.run(['shop'], check=True)",
        "def test_a():\n    kit.deep(pay())",
        "def test_a():\n    pay(kit.deep)",
        "def test_a():\n    with kit.quiet(): pay()",
        "def test_a():\n    with kit.Counter(): pay()",
        "@kit.guarded\ndef test_a():\n    pay()",
        "def test_a(page):\n    page.shows(pay())",
        "def test_a(clean):\n    pay()",
        "@pytest.mark.usefixtures('no_leaks')\nclass TestA:\n    def test_a(self): pay()",
        "@pytest.fixture(autouse=True)\ndef f():\n    yield\n    assert 1\ndef test_a(): pay()",
        "class A(kit.Base):\n    def test_a(self): self.same(pay(), 1)",
        "class A(kit.Base):\n    def tearDown(self): assert 1\n    def test_a(self): pay()",
        "class M:\n    def test_a(self): self.same(pay(), 1)\nclass A(M, kit.Base): ...",
    ],
)
def test_a_check_is_followed_wherever_it_is(project, source):
    assert flagged(project, source) == []


@pytest.mark.parametrize(
    "source",
    [
        "from lib import verify_all\ndef test_a(): verify_all(pay())",
        "from .missing import run\ndef test_a(): run(pay())",
        "def test_a(from_a_plugin): from_a_plugin(pay())",
        "import lib\nclass A(lib.TestCase):\n    def test_a(self): self.same(pay(), 1)",
    ],
)
def test_a_helper_that_cannot_be_read_is_trusted(project, source):
    assert flagged(project, source) == []


@pytest.mark.parametrize(
    "source",
    [
        "@unittest.skip('later')\ndef test_a(): pay()",
        "@pytest.mark.skip\nclass TestA:\n    def test_a(self): pay()",
        "pytestmark = [pytest.mark.skip]\ndef test_a(): pay()",
        "def test_a():\n    pytest.skip('later')\n    pay()",
        "class A:\n    def test_a(self): assert 1\nclass TestB(A):\n    def test_a(self): ...",
        "import lib\nclass A(lib.TestCase):\n    def test_a(self): pass",
        "def test_a(benchmark): benchmark.pedantic(pay)",
        "class Fake:\n    def test_a(self): pay()",
        "class TestA:\n    __test__ = False\n    def test_a(self): pay()",
        "class TestA:\n    def __init__(self): ...\n    def test_a(self): pay()",
        "def make():\n    def test_a(): pay()",
        "def test_hook(): pass\nHOOKS = [test_hook]",
        "def test_avatar(user): return 'a.png'",
        "def test_hook(event): pay()\nHOOKS = [test_hook]",
    ],
)
def test_what_is_not_run_as_a_test_is_left_alone(project, source):
    assert flagged(project, source) == []


@pytest.mark.parametrize(
    "source",
    [
        "def test_a():\n    pay() == 1",
        "def test_a():\n    'To be written.'\n    ...",
        "class A(unittest.TestCase):\n    def test_a(self):\n        pass",
        "def test_a(cart):\n    cart.checkout()\n    cart.approve()",
        "def test_a():\n    print('assert', pay())",
        "def test_a():\n    kit.idle(pay())",
        "def test_a(build):\n    pay(build())",
        "def test_a(mock):\n    pay()\n    mock.assert_called_once",
        "def test_a(app):\n    app.test_client().get('/')",
        "def test_a():\n    job = pay()\n    job.fail()",
        "def test_a():\n    expected = 3\n    pay(expected)",
        "@pytest.mark.skipif(False, reason='')\ndef test_a():\n    pay()",
        "class A(kit.Base):\n    def test_a(self):\n        self.log_in()\nclass B(A): ...",
        "class TestA:\n    class TestB:\n        def test_a(self):\n            pay()",
    ],
)
def test_a_test_that_checks_nothing_is_reported_once(project, source):
    (line,) = flagged(project, source)
    assert line.startswith("def test_a(")


def test_it_stays_the_same_finding_when_its_body_changes(project):
    (before,) = project.findings(RULE, {"test_a.py": "def test_a():\n    print(1)"})
    (after,) = project.findings(RULE, {"test_a.py": "import os\ndef test_a():\n    os.getcwd()"})
    assert before.id == after.id
