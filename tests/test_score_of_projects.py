"""What the score makes of whole projects."""

import pytest

CODE = "".join(f"def price_{n}(net):\n    return net * {n}\n" for n in range(150))
TEST = "from prices0 import price_1\n\ndef test_price():\n    assert price_1(2) == 2\n"
SOURCES = {f"prices{n}.py": CODE for n in range(10)}


def phase(project, name):
    return project.scan(name).scores.phases[name].value


def test_the_tests_phase_rises_with_the_tests(project):
    scores = [phase(project.write(SOURCES), "tests")]
    scores += (phase(project.write({f"test_{n}.py": TEST}), "tests") for n in range(3))
    assert scores[0] < 20
    assert scores == sorted(set(scores))
    assert scores[-1] == 100


def test_one_long_file_of_tests_counts_by_its_lines(project):
    many = TEST + "".join(f"def test_{n}():\n    assert price_1({n})\n" for n in range(500))
    assert phase(project.write(SOURCES | {"test_all.py": many}), "tests") > 95


@pytest.mark.parametrize(("run", "tests", "least", "most"), [(9, 1, 100, 100), (2, 5, 20, 40)])
def test_measured_coverage_decides(project, run, tests, least, most):
    lines = "".join(f"DA:{n + 1},{int(n < run)}\n" for n in range(10))
    report = {"lobbi.toml": 'coverage = "lcov.info"', "lcov.info": f"SF:prices0.py\n{lines}"}
    project.write(SOURCES | report | {f"test_{n}.py": TEST for n in range(tests)})
    assert least <= phase(project, "tests") <= most


def test_a_package_for_assets_does_not_pay_for_each_absence_again(project):
    alone = phase(project.write(SOURCES), "health")
    script = "".join(f"export const show{n} = () => {n};\n" for n in range(300))
    manifest = '{"dependencies": {}, "scripts": {"build": "webpack"}}'
    project.write({"package.json": manifest, "assets/main.js": script})
    assert abs(phase(project, "health") - alone) < 4


def test_a_traced_injection_caps_the_score(project):
    view = """
        import os
        from flask import Flask, request
        app = Flask(__name__)

        @app.get("/ping")
        def ping():
            return {"status": os.system("ping " + request.args["host"])}
    """
    report = project.write({"app.py": view}).scan("security")
    assert [one.severity for one in report.findings] == ["critical"]
    assert report.scores.phases["security"].value == 59


def test_thresholds_of_the_first_version_say_what_to_do(project):
    project.write({"a.py": CODE, "lobbi.toml": "[phases.security]\nfail_under = 50"})
    assert "`lobbi init --reset`" in project.lobbi("check").out
    project.lobbi("init")
    assert "score_version" not in project.read("lobbi.toml")
    project.lobbi("init", "--reset")
    assert "score_version = 2" in project.read("lobbi.toml")
    assert "version 1" not in project.lobbi("check").out


RANDOM = "Zq8vK2mXw7Rt4YbN" + "c9LpD3hGf6JsA1eU"


@pytest.mark.parametrize(
    ("path", "line", "caps"),
    [
        ("shop/db.py", f'DATABASE_PASSWORD = "{RANDOM}"', True),
        ("shop/settings/prod.py", f'SECRET_KEY = "{RANDOM}"', True),
        ("shop/settings/base.py", f'SECRET_KEY = "{RANDOM}"', False),
        ("shop/films.py", f'FILMS_API_KEY = "{RANDOM}"', False),
        ("shop/pay.py", f'STRIPE = "sk_test_{RANDOM}"', False),
    ],
)
def test_every_secret_fails_and_only_a_sure_and_grave_one_caps(project, path, line, caps):
    report = project.write({path: line}).scan("security")
    assert not report.verdict.passed
    assert [one.caps for one in report.findings] == [caps]


@pytest.mark.parametrize(("deep", "status"), [(1, 0), (3, 1)])
def test_a_score_that_was_under_its_threshold_lets_one_annotation_in(repo, deep, status):
    def nested(number):
        tests = "".join(f"{'    ' * n}if a > {n + number}:\n" for n in range(1, 5))
        return f"def step{number}(a):\n{tests}{'    ' * 5}return {number}\n"

    settings = "score_version = 2\n[phases.patterns]\nfail_under = 99"
    repo.write({"lobbi.toml": settings, "a.py": nested(0)}).commit()
    repo.write({f"b{n}.py": nested(n + 1) for n in range(deep)}).git("add", "-A")
    assert repo.lobbi("check", "--staged").status == status
