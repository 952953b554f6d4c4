"""In every format, a user's text stays text and a secret stays out."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reporting import rendered, report_quoting
from samples import KEY

from lobbi_hooks.reports.markdown_text import code, prose
from lobbi_hooks.reports.plain import inert, printable

FORMATS = ["html", "markdown", "sarif", "github", "gitlab", "junit"]
TEXTS = [
    "</pre></script><img src=x onerror=alert(1)>",
    "\"><b a='&amp;]]><!--",
    "::error file=a,line=1::b%0A",
    "a\n::error::b\r::stop-commands::c",
    "##[error]a ##vso[task.complete]",
    "a|b \\| c\\",
    "a` ``` b\n```\n# c",
    "@octocat #12 :smile: www.example.com $x$",
    "*a* __b__ ~~c~~ [d](e) ![f](g) {0} {{ 7 * 7 }}",
    "\x00\x1b[2J\x85\u2028\u202e\ufffe\udc80 é",
]
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.shape, self.text, self.outside_code, self._in_code = [], "", "", False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.shape.append((tag, *(name for name, _ in attrs)))
        self._in_code |= tag == "code"

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_data(self, data):
        self.text += data
        self.outside_code += "" if self._in_code else data

    @property
    def layout(self):
        """Without what depends on the number of lines and of words set as code."""
        return [
            tag for tag in self.shape if tag[0] not in ("code", "wbr") and "data-line" not in tag
        ]


@pytest.mark.parametrize("text", TEXTS)
class TestText:
    @pytest.mark.parametrize("gate", [True, False])
    @pytest.mark.parametrize("name", [*FORMATS, "terminal", "json"])
    def test_it_gives_no_command_to_a_terminal_or_to_ci(self, name, gate, text):
        def commands(output):
            return re.findall(r"^\s*::[\w-]*", output, re.MULTILINE)

        output = rendered(name, report_quoting(text), gate=gate)
        assert all(line.isprintable() for line in output.split("\n"))
        assert not re.search(r"##(vso)?\[", output)
        assert commands(output) == commands(rendered(name, report_quoting("plain"), gate=gate))

    def test_html(self, text):
        page, usual = (Page(rendered("html", report_quoting(quote))) for quote in (text, "plain"))
        assert page.layout == usual.layout
        assert printable(f"{text}/{text}:1") in page.text

    def test_markdown(self, text):
        page, usual = (
            Page(GFM.render(rendered("markdown", report_quoting(quote))))
            for quote in (text, "plain")
        )
        assert page.layout == usual.layout
        assert inert(f"{text}/{text}:1") in page.text
        assert not re.search(r"@|#12|:smile:|www\.|\$", page.outside_code)

    def test_sarif(self, text):
        result = json.loads(rendered("sarif", report_quoting(text)))["runs"][0]["results"][0]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        assert re.fullmatch(r"[\w%/.~-]+", uri, re.ASCII)
        assert unquote(uri, errors="surrogatepass") == f"{text}/{text}"
        assert not re.search(r"(?<!\\)\]\(|(?<!\{)\{0", result["message"]["text"])

    def test_github(self, text):
        annotation = rendered("github", report_quoting(text)).split("\n")[1]
        _, head, message = annotation.split("::", 2)
        assert [part.split("=")[0] for part in head.split(",")] == [
            "error file", "line", "endLine", "title"
        ]  # fmt: skip
        assert unquote(message).split("\n")[0] == inert(text)

    def test_gitlab(self, text):
        issue = json.loads(rendered("gitlab", report_quoting(text)))[0]
        assert issue["location"]["path"] == f"{text}/{text}"
        assert issue["description"].startswith(inert(text))

    def test_junit(self, text):
        root = ElementTree.fromstring(rendered("junit", report_quoting(text)))
        assert root.find(".//failure").get("message") == inert(text)


@settings(max_examples=300)
@given(st.text(st.sampled_from("a1 `*_~[]()<>&;|\\@#!:.$-\n"), min_size=1))
def test_markdown_of_any_text_is_only_text_and_code(text):
    table = f"| a |\n| --- |\n| x {code(text)} |\n| x {prose(text)} |"
    page = Page(GFM.render(table))
    assert page.layout == Page(GFM.render("| a |\n| --- |\n| x |\n| x |")).layout
    assert f"x {inert(text)}\n" in page.text
    assert "@" not in page.outside_code


def test_no_format_holds_a_secret_even_when_it_lies_beside_another_finding(project):
    password = "tr0ub4dor" + "-Horse9"
    source = f"""
        def run(text):
            db_password = "{password}"
            return eval(text + "{KEY}")
        """
    project.write({"a.py": source, ".env": f"DB_PASSWORD={password}\n"})
    outputs = [f"--output={name}:out/{name}" for name in FORMATS]
    done = project.lobbi("check", "--phase=security", "--all", *outputs)
    texts = [project.read(f"out/{name}") for name in FORMATS]
    assert all("hardcoded-secret" in text for text in texts)
    assert "eval(text + " in texts[0]
    for text in (done.text, *texts):
        assert KEY[4:] not in text
        assert password not in text
