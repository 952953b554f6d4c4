"""Values and effects through Python's own constructs, seen as N+1 findings."""

from textwrap import dedent, indent

import pytest

MODELS = """
    from django.db import models

    class Baker(models.Model):
        name = models.CharField(max_length=40)

    class Loaf(models.Model):
        baker = models.ForeignKey(Baker, models.PROTECT, related_name="loaves")
        grams = models.IntegerField(db_index=True)
"""
HEADER = "import functools\nfrom django.core.cache import cache\nfrom bakery.models import *\n"


def flagged(project, source, files=None):
    written = {"bakery/models.py": MODELS, "bakery/work.py": HEADER + dedent(source)}
    return project.flagged("n-plus-one", written | (files or {}))


def in_function(body):
    return "def work(keys, flag, other):\n" + indent(dedent(body).strip("\n"), "    ") + "\n"


REPEATS = {
    "through a list built in a loop": """
        kept = []
        for one in Loaf.objects.all():
            kept.append(one)
        for loaf in kept:
            loaf.baker.name  # here
    """,
    "through a dictionary's values": """
        by_key = {one.pk: one for one in Loaf.objects.all()}
        for key in keys:
            by_key[key].baker.name  # here
    """,
    "through enumerate and zip": """
        for number, (key, loaf) in enumerate(zip(keys, Loaf.objects.all())):
            loaf.baker.name  # here
    """,
    "in a key function": """
        sorted(Loaf.objects.all(), key=lambda loaf: loaf.baker.name)  # here
    """,
    "in a closure": """
        def label(loaf):
            return loaf.baker.name  # here
        return list(map(label, Loaf.objects.all()))
    """,
    "when neither branch joins": """
        loaves = Loaf.objects.all()
        if flag:
            loaves = loaves.filter(grams=1)
        for loaf in loaves:
            loaf.baker.name  # here
    """,
    "by position": """
        loaves = list(Loaf.objects.all())
        for position in range(len(loaves)):
            loaves[position].baker.name  # here
    """,
    "over a literal of six": """
        for grams in (1, 2, 3, 4, 5, 6):
            Loaf.objects.filter(grams=grams).count()  # here
    """,
    "once, though a second loop reads the loaded key": """
        loaves = list(Loaf.objects.all())
        for loaf in loaves:
            loaf.baker.name  # here
        for loaf in loaves:
            loaf.baker.pk
    """,
}
SINGLE = {
    "one branch joins": """
        loaves = Loaf.objects.all()
        if flag:
            loaves = loaves.select_related("baker")
        return [loaf.baker.name for loaf in loaves]
    """,
    "an unknown function stands between": """
        return [one.baker.name for one in other(Loaf.objects.all())]
    """,
    "a literal of five": """
        for grams in (1, 2, 3, 4, 5):
            Loaf.objects.filter(grams=grams).count()
    """,
    "a slice of three": """
        return [loaf.baker.name for loaf in Loaf.objects.all()[:3]]
    """,
    "the query ends the loop": """
        for key in keys:
            if key:
                return Loaf.objects.get(pk=key)
    """,
    "a retry": """
        for _ in keys:
            try:
                Loaf.objects.create(grams=1)
                break
            except OSError:
                continue
    """,
    "batches": """
        for start in range(0, len(keys), 500):
            Loaf.objects.filter(pk__in=keys[start : start + 500]).delete()
    """,
    "polling": """
        while Loaf.objects.exists():
            other()
    """,
    "a cache that the loop fills": """
        seen = {}
        for key in keys:
            if key not in seen:
                seen[key] = Baker.objects.get(pk=key)
    """,
    "a queryset from before the loop keeps its rows": """
        bakers = Baker.objects.all()
        return [key in bakers for key in keys]
    """,
    "the same row in every turn": """
        first = Loaf.objects.get(pk=1)
        return [first.baker.name for _ in keys]
    """,
    "the loop sets the relation": """
        loaves = list(Loaf.objects.all())
        for loaf in loaves:
            loaf.baker = other
        return [loaf.baker.name for loaf in loaves]
    """,
}


@pytest.mark.parametrize("body", REPEATS.values(), ids=REPEATS)
def test_finds_a_query_for_each_item(project, body):
    (expected,) = [line.strip() for line in body.split("\n") if "# here" in line]
    assert flagged(project, in_function(body)) == [expected]


@pytest.mark.parametrize("body", SINGLE.values(), ids=SINGLE)
def test_leaves_alone(project, body):
    assert flagged(project, in_function(body)) == []


@pytest.mark.parametrize(
    ("decorator", "last", "found"),
    [
        ("", "pass", 1),
        ("@functools.lru_cache", "pass", 0),
        ("@queue.task()", "pass", 0),
        ("", "cache.set('total', total)", 0),
        ("", "cache = of_request.get(); cache['loaves']['total'] = total", 0),
        ("", "cache = {}; cache['total'] = total", 1),
        ("", "TOTALS['loaves'] = total", 1),
    ],
)
def test_a_cached_or_queued_helper_is_no_query_for_each_item(project, decorator, last, found):
    source = f"""
        {decorator}
        def count():
            total = Loaf.objects.count()
            {last}

        def work(keys):
            for key in keys:
                count()
    """
    assert len(flagged(project, source)) == found


def test_the_evidence_leads_from_the_query_to_the_read(project):
    source = """
        def stock():
            return Loaf.objects.all()

        def label(loaf):
            return loaf.baker.name

        def labels():
            for loaf in stock():
                yield label(loaf)
    """
    flagged(project, source)
    (finding,) = project.findings("n-plus-one")
    lines = project.read("bakery/work.py").split("\n")
    assert [lines[one.line - 1].strip() for one in finding.evidence] == [
        "return Loaf.objects.all()",
        "for loaf in stock():",
        "yield label(loaf)",
    ]
    assert 'select_related("baker")' in finding.message


def test_a_suppression_on_one_loop_leaves_the_helper_open_to_others(project):
    source = """
        def label(loaf):
            return loaf.baker.name

        def accepted():
            for loaf in Loaf.objects.all():  # lobbi: ignore[n-plus-one] there are few
                yield label(loaf)

        def other():
            return [label(loaf) for loaf in Loaf.objects.all()]
    """
    assert flagged(project, source) == ["return loaf.baker.name"]
    assert project.scan("performance").judgement.suppressed == 1


ENDLESS = {
    "functions": "def a(x): return b([x])\ndef b(x): return a((x, x))\na(Loaf.objects.all())",
    "variables": "a = b\nb = a\nc = [c, c]\nd = d.e\ndef f(): return a, c, d",
    "bases": "class A(B): x = Loaf\nclass B(A):\n  def f(self): return super().f(), self.x",
    "attributes": "class A:\n  def f(self): self.x = self.y\n  def g(self): self.y = A(self.x)",
    "calls": "class B:\n  __call__ = b\nb = B()\nb()",
    "a long chain": "".join(f"def f{n}(x): return f{n + 1}(x)\n" for n in range(300)),
    "a wide fan": "".join(f"def f{n}(x): f{n + 1}([x, x]); f{n + 1}((x,))\n" for n in range(40))
    + "f0(Loaf.objects.all())",
    "a deep fan": "".join(f"def f{n}(x): f{n + 1}([x, x]); f{n + 1}((x,))\n" for n in range(130))
    + "f0(Loaf.objects.all())",
    "a long sum": "def f(x): return " + " + ".join(["x.y"] * 900),
    "many branches": "def f(x):\n  if x: pass\n" + "  elif x.y: x.z()\n" * 400,
    "doubling": "def f():\n  a = [Loaf]\n" + "  a = a + a\n  b = [a, a]\n  a = [*a, b]\n" * 40,
    "nesting of nothing": "def f():\n  a = 1\n" + "  a = [a, {'k': a}]\n" * 60 + "  return f(a)",
    "nesting": "def f():\n  a = Loaf.objects.all()\n" + "  a = [a, a]\n" * 60 + "  return f(a)",
}


@pytest.mark.parametrize("source", ENDLESS.values(), ids=ENDLESS)
def test_ends_and_still_reports(project, source):
    fault = "\ndef work(): return [one.baker for one in Loaf.objects.all()]\n"
    assert flagged(project, source + fault) == [fault.strip()]


def test_ends_on_templates_that_include_and_extend_each_other(project):
    view = """
        from django.shortcuts import render

        def page(request):
            return render(request, "a.html", {"loaves": Loaf.objects.all()})
    """
    body = "{% for loaf in loaves %}{{ loaf.baker }}{% endfor %}"
    templates = {
        "templates/a.html": '{% include "b.html" %}{% include "c.html" %}\n' + body,
        "templates/b.html": '{% include "a.html" %}{% if a %}' + "{% elif b %}" * 2000,
        "templates/c.html": '{% extends "d.html" %}{% block x %}{{ block.super }}{% endblock %}',
        "templates/d.html": '{% extends "c.html" %}{% block x %}{% block x %}'
        + "{% if a %}" * 2000,
    }
    assert flagged(project, view, templates) == [body]


def test_a_password_that_looks_like_a_word_stays_out_of_the_cache(project):
    project.write(
        {"conf.py": 'DB_PASSWORD = "summerrain"\nconnect(password="winterwind")\n'}
    ).scan()
    stored = (project.root / ".lobbi_cache" / "facts.sqlite").read_bytes()
    assert b"DB_PASSWORD" in stored
    assert b"summerrain" not in stored
    assert b"winterwind" not in stored


def test_no_secret_in_code_or_a_template_reaches_the_cache(project):
    secret = "Hq7Vn2Lx9" + "Rk4TzB8mWc3Hd6"
    source = f"""
        API_KEY = "{secret}"

        def work(db, password="{secret}"):
            db.execute("SELECT a FROM b WHERE token = '{secret}'", headers={{"key": "{secret}"}})
    """
    flagged(project, source, {"templates/a.html": f'{{% widget key="{secret}" %}}'})
    project.scan()
    stored = b"".join(file.read_bytes() for file in (project.root / ".lobbi_cache").iterdir())
    assert b"API_KEY" in stored
    assert secret.lower().encode() not in stored.lower()


def test_the_comment_offered_for_a_template_is_a_template_comment_and_works(project):
    view = """
        from django.shortcuts import render

        def page(request):
            return render(request, "a.html", {"loaves": Loaf.objects.all()})
    """
    body = "{% for loaf in loaves %}\n{{ loaf.baker }}HERE\n{% endfor %}"
    flagged(project, view, {"templates/a.html": body})
    comment = "{# lobbi: ignore[n-plus-one] <reason> #}"
    assert f"`{comment}`" in project.lobbi("check").out
    assert flagged(project, view, {"templates/a.html": body.replace("HERE", comment)}) == []


@pytest.mark.parametrize("depth", [10, 41, 900])
@pytest.mark.parametrize("last", ["pass", "f0(x)"], ids=["chain", "cycle"])
def test_an_effect_is_found_however_many_calls_deep_it_lies(project, depth, last):
    chain = "".join(f"def f{n}(x): return f{n + 1}(x)\n" for n in range(depth))
    end = f"def f{depth}(x):\n  time.sleep(1)\n  print(x.baker)\n  {last}\n"
    callers = "async def poll(x): f0(x)\ndef work(): [f0(one) for one in Loaf.objects.all()]\n"
    assert flagged(project, f"import time\n{callers}{chain}{end}") == ["print(x.baker)"]
    [stall] = project.found("performance", "blocking-in-async", {})
    assert stall.confidence == 0.74
    assert stall.evidence[-1].note == "blocks here: time.sleep()"
