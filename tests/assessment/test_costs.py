import json

SHOP = {
    "shop/models.py": """
        from django.db import models

        class Buyer(models.Model):
            name = models.CharField(max_length=80)

        class Order(models.Model):
            buyer = models.ForeignKey(Buyer, models.PROTECT)
            payer = models.ForeignKey(Buyer, models.PROTECT, related_name="paid")
    """,
    "shop/views.py": """
        import time
        from shop.models import Order

        async def slow(request):
            time.sleep(1)

        def names(request):
            return [order.buyer.name for order in Order.objects.all()[:25]]

        def both(request):
            buyers = [order.buyer.name for order in Order.objects.all()[:30]]
            return buyers + [order.payer.name for order in Order.objects.all()[:30]]

        def ping(request):
            return None
    """,
    "shop/urls.py": """
        from django.urls import path
        from shop import views

        urlpatterns = [
            path("slow/", views.slow),
            path("names/", views.names),
            path("v2/names/", views.names),
            path("both/", views.both),
            path("ping/", views.ping),
        ]
    """,
}


def costs(project, *flags):
    project.lobbi("assess", "--level", "1", *flags)
    text = project.read("specs/assessment/performance.md").partition("## Summary")[0]
    rows = [line[2:-2].split(" | ") for line in text.split("\n") if line.startswith("| `")]
    return text, rows


def test_queries_that_grow_come_before_waits(project):
    text, (both, names, slow) = costs(project.write(SHOP))
    assert "reach a finding: 4 of 5" in text
    assert both[1].startswith("**N more in each of 2 places**")
    assert names[0].startswith("`/names` and `/v2/names` at `shop/")
    assert names[1].startswith("**N more**")
    assert "with a limit of 25 rows" in names[1]
    assert slow[1:4] == ["no growth seen", "blocks the event loop (finding 4)", "not measured"]


def test_what_a_test_measured_comes_first(project):
    run = project.write(SHOP).lobbi("--format", "json", "--phase", "performance").json
    (slow,) = (finding for finding in run["findings"] if finding["rule"] == "blocking-in-async")
    slow["confirmed"] = {"count": 3, "test": "test_slow"}
    _, rows = costs(project.write({"run.json": json.dumps(run)}), "--observed", "run.json")
    assert rows[0][0].startswith("`/slow`")
    assert rows[0][3] == "**Measured:** 3 blocking calls in `test_slow`."


def test_a_rule_that_is_off_shows_no_flat_cost(project):
    _, (slow,) = costs(project.write(SHOP | {"lobbi.toml": "[rules.n-plus-one]\nenabled = false"}))
    assert slow[1] == "growth not checked"


def test_a_scripts_route_is_costed(project):
    server = """
        import express from "express";
        import { PrismaClient } from "@prisma/client";
        const app = express();
        const prisma = new PrismaClient();
        app.get("/posts", async (req, res) => {
          for (const post of await prisma.post.findMany()) {
            res.write(await prisma.user.findUnique({ where: { id: post.userId } }));
          }
        });
    """
    _, (posts,) = costs(project.write({"server.ts": server}))
    assert posts[0].startswith("`GET /posts`")
    assert posts[1].startswith("**N more**")


def test_a_finding_that_is_no_query_or_wait_is_named(project):
    view = "def ping(request, a, b):\n return [x for x in a for y in b if x.k == y.k]"
    files = {"shop/urls.py": SHOP["shop/urls.py"], "shop/views.py": view}
    _, (ping,) = costs(project.write(files), "--level", "3")
    assert ping[4] == "`nested-loop-join` (finding 1)"
