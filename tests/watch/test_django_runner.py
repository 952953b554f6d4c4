"""`manage.py test` with Lobbi's runner."""

import json
import sys

import pytest

SHOP = {
    "manage.py": """
        import multiprocessing, os, sys
        from django.core.management import execute_from_command_line

        if __name__ == "__main__":
            multiprocessing.set_start_method(os.environ.get("START", "spawn"))
            os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
            execute_from_command_line(sys.argv)
        """,
    "settings.py": """
        INSTALLED_APPS = ["shop"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        TEST_RUNNER = "shop.runner.Own"
        """,
    "shop/__init__.py": "",
    "shop/runner.py": """
        from django.test.runner import DiscoverRunner
        from lobbi_pytest.django import LobbiMixin

        class Own(LobbiMixin, DiscoverRunner):
            def setup_test_environment(self):
                print("our own set-up")
                super().setup_test_environment()
        """,
    "shop/models.py": """
        from django.db import models

        class Customer(models.Model):
            name = models.TextField()

        class Order(models.Model):
            customer = models.ForeignKey(Customer, models.CASCADE)
        """,
    "shop/reports.py": """
        from shop.models import Customer, Order

        def names():
            return [order.customer.name for order in Order.objects.all()]

        def fill(names):
            for name in names:
                Order.objects.create(customer=Customer.objects.create(name=name))
        """,
    "shop/tests.py": """
        from django.test import TestCase
        from shop import reports

        class Few(TestCase):
            def setUp(self):
                reports.fill("abc")

            def test_names(self):
                self.assertIn("a", reports.names())

        class Many(TestCase):
            @classmethod
            def setUpTestData(cls):
                reports.fill("abcdefg")

            def test_names(self):
                self.assertIn("g", reports.names())
        """,
}
RUNNER = "--testrunner=lobbi_pytest.django.Runner"
FAIL = "--lobbi-fail-on-observed"


def manage(project, *flags, **env):
    return project.run(sys.executable, "manage.py", "test", "--lobbi-performance", *flags, env=env)


@pytest.mark.parametrize(("processes", "start"), [(1, "spawn"), (2, "fork"), (2, "spawn")])
def test_the_tests_confirm_a_finding(project, processes, start):
    flags = RUNNER, f"--parallel={processes}", "--lobbi-json=.out/report.json"
    done = manage(project.write(SHOP), *flags, START=start)
    assert done.status == 0, done.text
    assert "confirmed: shop/reports.py:4: n-plus-one: 7 queries" in done.out
    report = json.loads(project.read(".out/report.json"))
    seen = [finding["confirmed"] for finding in report["findings"] if "confirmed" in finding]
    assert seen == [{"count": 7, "test": "shop/tests.py::Many::test_names"}]
    assert (report["observed"], report["gate"]["warnings"]) == ([], [])


def test_a_runner_of_the_projects_own_fails_until_the_finding_is_accepted(project):
    done = manage(project.write(SHOP), FAIL)
    assert done.status == 1
    assert "our own set-up" in done.out
    assert "FAILED: tests showed 1 finding" in done.out
    project.lobbi("baseline")
    done = manage(project, FAIL)
    assert done.status == 0
    assert "confirmed: 1 accepted finding" in done.out
    assert "reports.py:4: n-plus-one" not in done.out


def test_a_failing_test_fails_the_run_and_lobbi_can_be_left_out(project):
    project.write(SHOP | {"shop/tests.py": SHOP["shop/tests.py"].replace('"g"', '"z"')})
    assert manage(project).status == 1
    assert "= lobbi =" not in manage(project, "--no-lobbi").out


def test_a_broken_configuration_exits_2(project):
    done = manage(project.write(SHOP | {"lobbi.toml": "fail_undr = 1"}))
    assert done.status == 2
    assert "ERROR: lobbi.toml" in done.out
