import json
import re

import pytest
from marked import assert_as_marked

from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.security.bandit_catalogue import CATALOGUE

CODE = """
    import os
    from pathlib import Path
    def formula(text):
        return eval(text)  # fails
    def fixed():
        return eval("1 + " + "2")
    def profile(name):
        exec(compile(Path(name).read_text(), name, "exec"))  # annotates
    def plugin(code, module):
        exec(code, module.__dict__)  # annotates
    def download(url, names):
        exec(urlopen(url).read(), names)  # fails
    def option():
        return eval(os.environ["SIZES"])  # annotates
    def other(eval, text):
        return eval(text)
"""
SHELL = """
    import os, shlex, subprocess
    from shop import settings
    LIST = "ls -l"
    def pack(name):
        subprocess.run(f"gzip {name}", shell=True)  # fails
        subprocess.run(f"gzip {shlex.quote(name)}", shell=True)
        os.system(f"gzip {shlex.quote(name)} {name}")  # fails
        os.system(LIST + " | head -%d" % int(name))
        subprocess.run(settings.AFTER_SAVE, shell=True)  # annotates
        subprocess.run(name, shell=settings.USE_SHELL)  # annotates
        os.system(f"chown shop {name}")  # annotates
    def index():
        for table in os.listdir("maps"):
            os.system(f"postmap {table}")  # annotates
        os.system("ls " + input())  # fails
    def hook(self, command, job, client, link):
        subprocess.run(command, shell=True)  # annotates
        os.system(self.on_done)  # annotates
        os.popen(job[f"after_{self.step}"].strip())  # annotates
        line = job.command or self.default
        subprocess.Popen(line, shell=True, cwd=self.root + "/build")  # annotates
        os.system(link.recv(80))  # fails
    def convert(template, name, words, quiet):
        os.system(template.format(name))  # fails
        os.system(template % name)  # fails
        os.system(template.replace("FILE", name).strip())  # fails
        os.system(" ".join(words))  # fails
        os.system(template if quiet else f"echo {name}")  # fails
        line = template
        line += name
        os.system(line)  # fails
"""
HASHES = """
    import hashlib, random
    def etag(body):
        return hashlib.md5(body).hexdigest()  # annotates
    def store(user, password):
        user.digest = hashlib.sha1(password.encode()).hexdigest()  # fails
    def hash_password(raw):
        return hashlib.md5(raw).hexdigest()  # fails
    def reset_token():
        return hashlib.md5(str(random.random()).encode()).hexdigest()  # fails
"""
ARCHIVES = """
    import tarfile, zipfile
    def unpack(name, folder, other):
        zipfile.ZipFile(name).extractall(folder)
        other.extractall(folder)  # annotates
        with tarfile.open(name) as archive:
            archive.extractall(folder)  # fails
            archive.extract("a", folder)  # fails
            archive.extract("a", folder, filter="data")
            archive.extractall(folder, filter=tarfile.data_filter)
            archive.extractall(folder, filter="fully_trusted")  # fails
    def checked(archive: tarfile.TarFile, folder):
        assert all((folder / one.name).resolve().is_relative_to(folder) for one in archive)
        archive.extractall(folder)  # annotates
"""
SQL = """
    TABLE = "towns"
    EXTRA = []
    def run(db, keys, name):
        db.execute(f"DELETE FROM {TABLE} WHERE id = ?", keys)
        db.execute("SELECT a FROM b WHERE id IN ({})".format(",".join("?" for _ in keys)), keys)
        for table in ("a", "b"):
            db.execute("DELETE FROM " + table)
        db.execute("DELETE FROM " + TABLE + " WHERE name = " + name)  # fails
        db.execute("SELECT a FROM b WHERE id IN (%s)" % ",".join(keys))  # fails
        EXTRA.append(name)
        db.execute("SELECT a FROM b WHERE " + " AND ".join(EXTRA))  # fails
        query = f"select a, b from towns where name = {name}"  # annotates
        hint = f"Please select one of the towns from the list for {name}"
        raise LookupError(f"Select one from {name}")
"""
NETWORK = """
    import ftplib  # annotates
    import requests, ssl
    def call(url, lax):
        requests.get(url, verify=False, timeout=1)  # fails
        requests.get("https://localhost:8443/up", verify=False, timeout=1)  # annotates
        if lax:
            return ssl._create_unverified_context()  # annotates
        return ssl._create_unverified_context()  # fails
"""
FLASK = """
    from flask import Flask
    app = Flask(__name__)
    app.run(debug=True)  # annotates
    app.run(debug=True, host=HOST)  # fails
"""
CLIENT = """
    import hashlib
    def sign_in(password):
        digest = hashlib.md5(password).hexdigest()  # annotates
        return post("https://files.example/login", digest)
"""
JINJA = "import jinja2\npages = jinja2.Environment()  # {}\npages.get_template('{}')\n"
COMMAND = """
    import os, sys
    def build(target):
        os.system(f"make {target}")  # annotates
    if __name__ == "__main__":
        build(sys.argv[1])
"""


@pytest.mark.parametrize(
    "files",
    [
        *({"a.py": one} for one in (CODE, SHELL, HASHES, ARCHIVES, SQL, NETWORK, FLASK, COMMAND)),
        {"a.py": CLIENT},
        {"a.py": JINJA.format("fails", "a.html"), "b.py": JINJA.format("annotates", "unit.j2")},
        {"a.py": "from tarfile import open as tar\ntar(name).extractall()  # fails\n"},
        {"a.py": "eval(text)  # fails\n", "scripts/a.py": "eval(text)  # annotates\n"},
    ],
)
def test_verdicts(project, files):
    assert_as_marked(project, files, CATALOGUE)


def test_the_message_gives_the_reason(project):
    (finding,) = project.found("security", "B324", {"a.py": "import hashlib\nhashlib.md5(a)\n"})
    assert "only if someone gains by forging" in finding.message


@pytest.mark.parametrize(("package", "count"), [("pycrypto", 1), ("pycryptodome", 0)])
def test_only_the_abandoned_pycrypto_is_reported(project, package, count):
    files = {"requirements.txt": package, "a.py": "from Crypto.Cipher import AES\n"}
    assert len(project.found("security", "B413", files)) == count


def test_every_row_is_about_something_and_gives_its_reason():
    known = vocabulary()
    for row in known.verdicts.rows:
        assert row.about <= CATALOGUE.keys() | known.settings.protections.keys()
        assert row.reason or row.then != "annotates"
    for row in (*known.verdicts.rows, *known.settings.python, *known.settings.javascript):
        assert all(map(re.compile, (*row.when.values(), *row.unless.values())))


VIEW = "import os\ndef run(request, name):\n    os.system('ls ' + {}){}\n"
TAINTED = "request.GET['a']"


@pytest.mark.parametrize(
    ("comment", "rules"),
    [
        ("", ["unvalidated-input"]),
        ("  # nosec B605", []),
        ("  # lobbi: ignore[B605] ours", []),
        ("  # lobbi: ignore[B301] ours", ["unvalidated-input"]),
    ],
)
def test_what_silenced_bandit_silences_the_rule_that_absorbs_it(project, comment, rules):
    project.write({"views.py": VIEW.format(TAINTED, comment)})
    assert [one.rule for one in project.scan("security").findings] == rules


@pytest.mark.parametrize(("is_older", "status"), [(True, 0), (False, 1)])
def test_an_older_baseline_excuses_the_rule_that_absorbs_its_entry(project, is_older, status):
    off = "[rules.unvalidated-input]\nenabled = false\n"
    project.write({"views.py": VIEW.format(TAINTED, ""), "lobbi.toml": off})
    project.lobbi("baseline")
    stored = json.loads(project.read(".lobbi-baseline.json"))
    assert "B605" in [one["rule"] for one in stored["findings"]]
    stored["rules"].append("unvalidated-input")
    if is_older:
        stored["rules"].remove("insecure-setting")
    project.write({".lobbi-baseline.json": json.dumps(stored), "lobbi.toml": ""})
    assert project.lobbi("check", "--phase", "security").status == status
