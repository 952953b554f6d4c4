import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import unmemoized_recursion as rule


@pytest.mark.parametrize(
    "body",
    [
        "def f(n, k):\n return 1 if n < 2 else f(n - 1, k) + f(n - 2, k)",
        "def f(n, k):\n a = f(n[1:], k)\n b = f(n, k[1:])\n return max(a, b)",
        "def f(n, k):\n return sum(f(n - c, k) for c in k)",
        "def f(n, k):\n if n % 2: return k\n return f(n // 2, k) * f(n // 2, k)",
        "def f(n, k):\n if f(n + 1, k): return True\n return f(n + 1, k - value[n])",
        "class A:\n def f(self, n):\n  return self.f(n - 1) + self.f(n - 2)",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "def f(n, k):\n if k: return f(n - 1, k)\n return f(n - 2, k)",
        "def f(n, k):\n return f(n - 1, k) if k else f(n - 2, k)",
        "def f(n, k):\n if k: a = f(n - 1, k)\n else: a = f(n - 2, k)\n return a",
        "def f(n, k):\n k[n] = f(n - 1, k) + f(n - 2, k)\n return k[n]",
        "def f(n, k):\n m = len(n) // 2\n return f(n[:m], k) + f(n[m:], k)",
        "def f(n, k):\n return sum(f(c, k + 1) for c in n.children)",
        "def f(n, k):\n print(n)\n return f(n - 1, k) + f(n - 2, k)",
        "@cache\ndef f(n, k):\n return f(n - 1, k) + f(n - 2, k)",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "function f(n) { if (n < 2) return n; return Math.max(f(n - 1), f(n - 2)); }",
        "const f = (a, b) => f(a.slice(1), b) + f(a, b.slice(1));",
        "class A { f(n) { return this.f(n - 1) + this.f(n - 2); } }",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "const f = memoize((n) => f(n - 1) + f(n - 2));",
        "function f(n) { if (n % 2) { return f(n - 1); } return f(n - 2); }",
        "const f = (n) => (n % 2 ? f(n - 1) : f(n - 2));",
        "function f(n) { const r = f(n - 1) + f(n - 2); value.set(n, r); return r; }",
        "function f(x, y) { f(x - 1, y); f(x, y - 1); }",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)
