"""Watching a Django project's tests."""

SHOP = {
    "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npythonpath = .\n",
    "settings.py": """
        SECRET_KEY = "x"
        STATIC_URL = "/"
        PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        INSTALLED_APPS = [f"django.contrib.{one}" for one in ("contenttypes", "auth", "admin")]
        INSTALLED_APPS += ["shop"]
        ROOT_URLCONF = "shop.urls"
        DATABASES = {
            name: {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{name}.db"}
            for name in ("default", "archive")
        }
        TEMPLATES = [
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ]
    """,
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models

        class Customer(models.Model):
            name = models.CharField(max_length=80)

            def order_count(self):
                return self.orders.filter(pk__gt=0).count()

        class Order(models.Model):
            customer = models.ForeignKey(Customer, models.CASCADE, related_name="orders")

            def label(self):
                return f"for {self.customer.name}"
    """,
    "shop/templates/orders.html": """
        <ul>
        {% for order in orders %}
          <li>{{ order.pk }}</li>
          <li>{{ order.customer.name }}</li>
        {% endfor %}
        </ul>
    """,
    "shop/templates/quiet.html": """
        {% for order in orders %}
          {% if loud %}{{ order.customer.name }}{% endif %}
        {% endfor %}
    """,
    "shop/templates/untested.html": """
        {% for customer in customers %}{{ customer.order_count }}{% endfor %}
    """,
    "shop/templates/twice.html": "{{ buyer.order_count }} order{{ buyer.order_count|pluralize }}",
    "shop/admin.py": """
        from django.contrib import admin
        from shop.models import Order

        @admin.register(Order)
        class OrderAdmin(admin.ModelAdmin):
            list_display = ["id", "customer__name"]
    """,
    "shop/views.py": """
        from django.http import JsonResponse
        from django.shortcuts import render
        from rest_framework import generics, serializers
        from shop.models import Customer, Order

        def order_list(request):
            return render(request, "orders.html", {"orders": Order.objects.all()})

        def untested_list(request):
            return render(request, "orders.html", {"orders": Order.objects.order_by("pk")})

        def quiet_list(request):
            return render(request, "quiet.html", {"orders": Order.objects.filter(pk__gt=0)})

        def order_detail(request, pk):
            return JsonResponse({"label": Order.objects.get(pk=pk).label()})

        async def totals(request):
            found = []
            async for customer in Customer.objects.filter(pk__gt=0):
                found.append(await Order.objects.filter(customer=customer).acount())
            return JsonResponse({"totals": found})

        class OrderSerializer(serializers.ModelSerializer):
            buyer = serializers.CharField(source="customer.name")

            class Meta:
                model = Order
                fields = ["id", "buyer"]

        class OrderApi(generics.ListAPIView):
            queryset = Order.objects.all()
            serializer_class = OrderSerializer
    """,
    "shop/urls.py": """
        from django.contrib import admin
        from django.urls import path
        from shop import views

        urlpatterns = [
            path("admin/", admin.site.urls),
            path("orders/", views.order_list),
            path("untested/", views.untested_list),
            path("quiet/", views.quiet_list),
            path("orders/<int:pk>/", views.order_detail),
            path("totals/", views.totals),
            path("api/", views.OrderApi.as_view()),
        ]
    """,
    "shop/reports.py": """
        from concurrent.futures import ThreadPoolExecutor
        from django.db import connection
        from shop.models import Customer, Order

        def buyers():
            names = []
            for order in Order.objects.all():
                names.append(order.customer.name)
            return names

        def archived():
            return [old.customer.name for old in Order.objects.using("archive").all()]

        def column(name):
            return [getattr(row, name) for row in Order.objects.all()]

        def by_text(names):
            run = getattr(connection.cursor(), "exe" + "cute")
            for name in names:
                run(f"SELECT id FROM shop_customer WHERE name = '{name}' /* {name} */")

        def _name(pk):
            return Customer.objects.get(pk=pk).name

        def in_threads(keys):
            with ThreadPoolExecutor(1) as pool:
                return list(getattr(pool, "m" + "ap")(_name, keys))

        def in_batches(keys):
            for start in range(0, len(keys), 2):
                Order.objects.filter(pk__in=keys[start : start + 2], customer__gt=0).count()
            for word in ("a", "b", "c"):
                Customer.objects.filter(name=word).count()
            Customer.objects.bulk_create([Customer(name="x") for _ in keys], batch_size=1)

        def latest():
            return [_name(row.customer_id) for row in Order.objects.filter(pk__gt=0)[:4]]

        def labels(orders):
            return [order.label() for order in orders]

        def export():
            return labels(Order.objects.select_related("customer").filter(pk__gt=0))

        def seed(names):
            for name in names:
                Customer.objects.create(name=name)

        def _everything():
            return Order.objects.filter(pk__gt=0)

        def briefly(loud=False):
            rows = list(_everything())
            return [row.customer.name if loud else row.pk for row in rows]

        def first_only(loud=False):
            for first in Order.objects.filter(pk__gt=0):
                if loud:
                    print(first.customer.name)
                if first.pk:
                    break

        def picked(form):
            return [Order.objects.get(pk=key[1:]) for key in form if key.startswith("#")]

        def none():
            return [absent.customer.name for absent in Order.objects.filter(pk__lt=0)]

        def accepted():
            orders = Order.objects.filter(pk__gt=0)  # lobbi: ignore[n-plus-one] few rows
            return [one.customer.name for one in orders]
    """,
    "tests/test_shop.py": """
        import pytest
        from django.contrib import admin
        from django.template.loader import render_to_string
        from django.test import TestCase
        from shop import reports
        from shop.models import Customer, Order

        pytestmark = pytest.mark.django_db(databases="__all__")

        def fill(number, using="default"):
            for _ in range(number):
                customer = Customer.objects.using(using).create(name="Ann")
                Order.objects.using(using).create(customer=customer)
            return list(Customer.objects.using(using).values_list("pk", flat=True))

        @pytest.mark.parametrize("rows", [3, 7], ids=["few", "hunter2-in-id"])
        def test_loop(rows):
            fill(rows)
            assert len(reports.buyers()) == rows

        def test_order_list(client):
            fill(41)
            for _ in range(2):
                assert client.get("/orders/").content.count(b"Ann") == 41

        def test_api(client):
            fill(5)
            assert len(client.get("/api/").json()) == 5

        def test_admin(rf, admin_user):
            fill(9)
            request = rf.get("/")
            request.user = admin_user
            admin.site.get_model_admin(Order).changelist_view(request).render()

        def test_async_view(client):
            fill(4)
            assert client.get("/totals/").json() == {"totals": [1] * 4}

        def test_other_database():
            fill(6, "archive")
            assert len(reports.archived()) == 6

        def test_unpredicted():
            fill(8)
            assert len(reports.column("customer")) == 8
            reports.by_text([f"hunter2-in-sql-{n}" for n in range(9)])

        @pytest.mark.django_db(transaction=True)
        def test_threads():
            assert reports.in_threads(fill(3)) == ["Ann"] * 3

        @pytest.fixture
        def seeded():
            reports.seed("abcdefgh")

        def test_what_is_not_a_fault(client, seeded):
            reports.in_batches(fill(10))
            for order in Order.objects.all():
                assert order.label() == client.get(f"/orders/{order.pk}/").json()["label"]
            assert reports.briefly() and reports.accepted() and not reports.none()
            assert client.get("/quiet/").status_code == 200
            assert render_to_string("twice.html", {"buyer": order.customer}) == "1 order"
            reports.first_only()
            assert reports.latest() and reports.labels(Order.objects.all())
            reports.picked({"a": 1, "b": 2})

        class Counted(TestCase):
            def setUp(self):
                reports.seed("abcdefgh")
                fill(2)

            def test_count(self):
                with self.assertNumQueries(1):
                    reports.column("pk")
    """,
}
LOOP = "names.append(order.customer.name)"
TEMPLATE = "<li>{{ order.customer.name }}</li>"
SERIALIZER = 'buyer = serializers.CharField(source="customer.name")'
COLUMN = "return [getattr(row, name) for row in Order.objects.all()]"


def test_exact_counts_alone_and_shared_out(project, run):
    project.write(SHOP)
    done = run("--lobbi-performance")
    done.result.assert_outcomes(passed=11)
    assert done.result.ret == 0
    assert done.counts("findings") == {
        LOOP: (7, "test_loop"),
        TEMPLATE: (41, "test_order_list"),
        SERIALIZER: (5, "test_api"),
        'list_display = ["id", "customer__name"]': (9, "test_admin"),
        "found.append(await Order.objects.filter(customer=customer).acount())": (
            4,
            "test_async_view",
        ),
        'return [old.customer.name for old in Order.objects.using("archive").all()]': (
            6,
            "test_other_database",
        ),
    }
    assert done.counts("observed") == {
        COLUMN: (8, "test_unpredicted"),
        """run(f"SELECT id FROM shop_customer WHERE name = '{name}' /* {name} */")""": (
            9,
            "test_unpredicted",
        ),
        "return Customer.objects.get(pk=pk).name": (3, "test_threads"),
    }
    assert done.unconfirmed(not_reproduced=True) == {
        "return [row.customer.name if loud else row.pk for row in rows]",
        "{% if loud %}{{ order.customer.name }}{% endif %}",
    }
    assert done.unconfirmed(not_reproduced=False) == {
        TEMPLATE,  # for the rows of `untested_list`
        "Customer.objects.create(name=name)",
        "print(first.customer.name)",
        "return self.orders.filter(pk__gt=0).count()",  # twice for one row, in another template
        'return [Order.objects.get(pk=key[1:]) for key in form if key.startswith("#")]',
        "return [absent.customer.name for absent in Order.objects.filter(pk__lt=0)]",
    }
    assert "hunter2" not in done.text
    assert "confirmed" in done.report["findings"][0]
    assert "confirmed" in done.report["suggestions"][0]["tags"]
    threaded = next(
        finding for finding in done.report["observed"] if finding["confirmed"]["count"] == 3
    )
    assert [evidence["note"] for evidence in threaded["evidence"][1:]] == [
        "SELECT on shop_customer is sent here",
        "reached from in_threads()",
    ]
    done.result.stdout.fnmatch_lines(
        [
            "confirmed: *: n-plus-one: 41 queries from orders.html:4 in test_order_list",
            "observed: *: 8 queries from reports.py:15 in test_unpredicted. Order.customer costs *",
            "not reproduced: *",
        ]
    )
    unwatched = project.lobbi("report", "--phase=performance", "--format=json").json
    assert done.report["scores"] == unwatched["scores"]
    assert run("--lobbi-performance", "-n2").report == done.report


def test_eager_loading_brings_silence_whether_or_not_the_rule_sees_it(project, run):
    project.write(SHOP)
    eager = 'Order.objects.all().select_related("customer")'
    for path in ("shop/reports.py", "shop/views.py"):
        project.write({path: project.read(path).replace("Order.objects.all()", eager)})
    chosen = "-k", "test_loop or test_order_list or test_api"
    done = run("--lobbi-fail-on-observed", *chosen)
    assert (done.result.ret, done.counts("findings"), done.report["observed"]) == (0, {}, [])
    assert not done.unconfirmed(not_reproduced=True)

    hidden = """
        from django.db.models import Manager

        every = Manager.all
        Manager.all = lambda self: every(self).select_related("customer")
    """
    project.write(SHOP | {"shop/__init__.py": hidden})
    done = run("--lobbi-fail-on-observed", *chosen)
    assert (done.result.ret, done.counts("findings"), done.report["observed"]) == (0, {}, [])
    assert done.unconfirmed(not_reproduced=True) == {LOOP, TEMPLATE, SERIALIZER}
