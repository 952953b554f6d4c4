"""The page as a file, and in a browser."""

import os
import re
import shutil

import pytest
from reporting import MESS, PHASES, finding, rendered, report_of, report_quoting, suggestion
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from lobbi_hooks.core.advice import Advice
from lobbi_hooks.core.finding import Remedy, Severity
from lobbi_hooks.core.score import score

FINDINGS = [
    finding(0, severity=Severity.CRITICAL),
    finding(1, new=False),
    finding(2, MESS, new=False),
    finding(3, MESS, path="billing/api.py"),
    finding(4, MESS, path=None, line=None, new=False),
]
REPORT = report_of(
    FINDINGS,
    compared_with=("main",),
    base_scores=score(PHASES, FINDINGS[1:]),
    lines_of=lambda path: [f"line_{n}()" for n in range(1, 10)],
    advice=Advice(
        mode="council", suggestions=(suggestion("Do", (FINDINGS[1].id, FINDINGS[3].id)),)
    ),
)


def test_the_page_refers_to_nothing_outside_itself():
    page = rendered("html", REPORT)
    assert not re.search(r'https?:|\bsrc=|href="[^#]|url\(|@import|unsafe-', page)
    assert "default-src 'none'" in page


def test_it_shows_the_change_the_cap_and_what_tests_saw():
    page = rendered("html", REPORT)
    drop = REPORT.base_scores.overall.value - REPORT.scores.overall.value
    assert f">-{drop:.1f}</span> against the base" in page
    assert "Held down by a critical finding" in page
    page = rendered("html", report_quoting("x"))
    for words in ("Seen 3 times", "seen only under test", ">After<", "1 file skipped"):
        assert words in page


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
    )
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*flags.split(), *(["--no-sandbox"] if is_root else [])]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


class Tab:
    def __init__(self, browser, file):
        self.browser, self.file = browser, file

    def open(self, report):
        self.file.write_text(rendered("html", report), "utf-8")
        self.browser.get("about:blank")
        self.browser.get(self.file.as_uri())
        # On a busy machine the driver can return while the page is still being parsed.
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self["#status"].text)
        return self

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(30):
            self.press(Keys.TAB)
            if self.browser.switch_to.active_element == self[selector]:
                return
        pytest.fail(f"the Tab key does not reach {selector}")

    @property
    def shown(self):
        script = """return [...document.querySelectorAll(".finding")]
            .filter((one) => one.checkVisibility()).map((one) => one.dataset.id)"""
        return sorted(int(text, 16) for text in self.browser.execute_script(script))


@pytest.fixture
def tab(browser, tmp_path):
    yield Tab(browser, tmp_path / "report.html").open(REPORT)
    assert browser.get_log("browser") == [], "a script failed, or the policy refused something"


def test_the_filters_by_mouse(tab):
    for name, value, shown in (
        ("phase", "security", [0, 1]),
        ("severity", "critical", [0]),
        ("rule", "mess", [2, 3, 4]),
    ):
        tab["#clear"].click()
        Select(tab[f"[name={name}]"]).select_by_value(value)
        assert tab.shown == shown
    tab["[name=new]"].click()
    assert (tab.shown, tab["#status"].text) == ([3], "1 of 5 findings")
    tab["[name=text]"].send_keys("views")
    assert (tab.shown, tab["#empty"].is_displayed()) == ([], True)

    tab["[data-label='patterns in shop/']"].click()
    assert (tab.shown, tab["#scope"].text) == ([2], "patterns in shop/")
    tab["#scope"].click()
    assert tab.shown == [0, 1, 2, 3, 4]
    tab[".suggestion button"].click()
    assert tab.shown == [1, 3]


def test_the_filters_and_frames_by_keyboard(tab):
    tab.tab_to("[data-label='security in shop/']")
    tab.press(Keys.ENTER)
    assert tab.shown == [0, 1]
    tab.tab_to(".finding summary")
    assert not tab[".finding .frame"].is_displayed()
    tab.press(Keys.ENTER)
    assert tab[".finding .frame"].text.split() == ["line_1()", "line_2()", "line_3()"]
    assert tab[".finding .marked"].text == "line_1()"

    tab.press("/", "SHOP/ fault")
    tab.tab_to("#clear")
    tab.press(Keys.SPACE)
    tab.press("/", "SHOP/ fault")
    assert tab.shown == [0, 1, 2]
    tab.press(Keys.TAB, Keys.DOWN)
    assert tab.shown == [0, 1]
    tab.tab_to("[name=new]")
    tab.press(Keys.SPACE)
    assert tab.shown == [0]


def test_many_findings_are_grouped_by_cause_and_searched_whole(tab):
    shared = Remedy("Mend the loop")
    many = [finding(n, remedy=shared if n < 3 else None) for n in range(20)]
    tab.open(report_of(many + [finding(n, MESS) for n in range(20, 500)]))
    counts = tab.browser.find_elements("css selector", ".matching")
    assert (tab.shown, [count.text for count in counts]) == ([], ["20", "480"])
    tab[".cause > summary"].click()
    assert (tab.shown, tab[".cure > p"].text) == (list(range(20)), "Mend the loop")
    tab["[name=text]"].send_keys("views.py:250")
    assert (tab.shown, counts[0].is_displayed(), counts[1].text) == ([249], False, "1")


def test_the_theme_follows_the_system_until_it_is_switched(tab):
    def is_dark():
        return int(re.search(r"\d+", tab["body"].value_of_css_property("background-color"))[0]) < 50

    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        tab.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        tab.open(REPORT)
        assert is_dark() == (scheme == "dark")
        tab["#theme"].click()
        assert is_dark() != (scheme == "dark")
