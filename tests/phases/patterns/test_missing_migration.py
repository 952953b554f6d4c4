from textwrap import dedent

import pytest
from migration_samples import django_migration

RULE = "missing-migration"
FRAME = "migrations.CreateModel('Frame', [('wax', models.IntegerField())])"
DEPTH = "depth = models.IntegerField()"
ADD = "migrations.AddField('frame', 'depth', models.IntegerField())"


def missing(project, body="", *, below="", operations="", files=None):
    """What the findings name, for a model `Frame` with one migrated field."""
    source = f"""from django.db import models
from hive.bases import *
class Frame(models.Model):
    wax = models.IntegerField()
    {body}
{dedent(below)}
"""
    every = {
        "hive/models.py": source,
        "hive/bases.py": "",
        "hive/migrations/0001_initial.py": django_migration(FRAME),
        "hive/migrations/0002_next.py": django_migration(operations, "0001_initial"),
    }
    found = project.found("patterns", RULE, every | (files or {}))
    return [one.message.partition("creates ")[2].partition(",")[0].split()[-1] for one in found]


@pytest.mark.parametrize(
    ("body", "operations"),
    [
        (DEPTH, ""),
        ("depth: int = models.ForeignKey('self', models.CASCADE)", ""),
        ("depth = models.ManyToManyField('self')", ""),
        (DEPTH, f"{ADD}, migrations.RemoveField('frame', 'depth')"),
        (DEPTH, f"{ADD}, migrations.RenameField('frame', 'depth', 'height')"),
        (DEPTH, "migrations.AddField('comb', 'depth', models.IntegerField())"),
        (DEPTH, "migrations.RunPython(fill), AddTrigger('frame', name='audit')"),
    ],
)
def test_a_column_that_nothing_creates(project, body, operations):
    assert missing(project, body, operations=operations) == ["Frame.depth"]


@pytest.mark.parametrize(
    ("body", "operations"),
    [
        (DEPTH, ADD),
        (
            DEPTH,
            "migrations.RenameField(model_name='Frame', old_name='wax', new_name='depth'), "
            + ADD.replace("depth", "wax"),
        ),
        (DEPTH, f"migrations.SeparateDatabaseAndState(state_operations=[{ADD}])"),
        (DEPTH, "migrations.RunSQL('ALTER TABLE hive_frame ADD COLUMN depth int')"),
        (DEPTH, "AddSortedField('frame', 'depth')"),
        (DEPTH, "*shared_operations()"),
        (DEPTH, "*[migrations.AddField('frame', name, field) for name in NAMES]"),
        ("depth = models.IntegerField(db_column='wax')", ""),
        ("depth = models.ManyToManyField('self', through='Link')", ""),
        ("objects = models.Manager(); pk = models.CompositePrimaryKey('wax', 'id')", ""),
        (f"{DEPTH}\n    class Meta:\n        managed = False", ""),
        (f"{DEPTH}\n    class Meta:\n        managed = settings.TESTING", ""),
        (f"{DEPTH}\n    class Meta:\n        app_label = 'other'", ""),
    ],
)
def test_a_column_that_is_or_may_be_created(project, body, operations):
    assert missing(project, body, operations=operations) == []


@pytest.mark.parametrize(
    ("below", "expected"),
    [
        ("class Comb(models.Model): pass", ["Comb"]),
        ("class Deep(Frame): pass", ["Deep"]),
        ("class Deep(Frame):\n class Meta: proxy = True", []),
        ("class Base(models.Model):\n class Meta: abstract = True", []),
        ("class A(models.Model):\n class Meta: abstract = True\nclass B(A): pass", ["B"]),
        ("class Kind(models.TextChoices): A = 'a'", []),
        ("class Mixin:\n depth = models.IntegerField()", []),
        ("import views\nclass Report(views.View, models.Model): pass", []),
    ],
)
def test_tables(project, below, expected):
    assert missing(project, below=below) == expected


def test_a_renamed_model_keeps_its_columns(project):
    below = "class Comb(models.Model):\n wax = models.IntegerField()"
    assert missing(project, below=below, operations="migrations.RenameModel('Frame', 'Comb')") == [
        "Frame"
    ]


def test_only_abstract_bases_give_their_fields(project):
    bases = """
        from django.db import models
        class Mixin:
            loose = models.IntegerField()
        class Stamped(models.Model):
            made = models.DateField()
            hidden = models.DateField()
            class Meta:
                abstract = True
    """
    below = "class Comb(Mixin, Stamped, Frame):\n hidden = None"
    created = "migrations.CreateModel('Comb', [])"
    found = missing(project, below=below, operations=created, files={"hive/bases.py": bases})
    assert found == ["Comb.made"]


def test_another_class_is_a_field_only_on_evidence(project):
    bases = """
        from django.db import models
        from imagekit.models import ImageSpecField
        from phones import PhoneField
        class Grams(models.IntegerField): pass
        class Virtual(models.Field):
            def contribute_to_class(self, cls, name): pass
    """
    body = "a = Grams(); b = Virtual(); c = ImageSpecField(); d = PhoneField()"
    imports = "from hive.bases import Grams, Virtual, ImageSpecField, PhoneField"
    known = "migrations.AddField('frame', 'phone', phones.PhoneField())"
    found = missing(project, body, below=imports, operations=known, files={"hive/bases.py": bases})
    assert found == ["Frame.a", "Frame.d"]


def test_a_squash_stands_for_what_it_replaces(project):
    replaces = "replaces = [('hive', '0001_initial'), ('hive', '0002_next')]"
    files = {
        "hive/migrations/0001_squashed.py": django_migration(FRAME, inside=replaces),
        "hive/migrations/0000_depth.py": django_migration(ADD, "0002_next"),
    }
    assert missing(project, DEPTH, files=files) == []


@pytest.mark.parametrize(
    "files",
    [
        {"site/settings.py": "MIGRATION_MODULES = {'hive': 'site.hive_migrations'}"},
        {"hive/migrations/0003_broken.py": "def ("},
        {".gitattributes": "hive/migrations/0002_next.py linguist-generated"},
    ],
)
def test_silent_where_some_migrations_are_out_of_sight(project, files):
    assert missing(project, DEPTH, files=files) == []


def test_a_package_holds_only_the_models_that_it_imports(project):
    source = "from django.db import models\nclass {}(models.Model): pass"
    files = {
        "hive/migrations/0001_initial.py": django_migration(FRAME),
        "hive/models/__init__.py": "from .comb import Comb",
        "hive/models/comb.py": source.format("Comb"),
        "hive/models/draft.py": source.format("Draft"),
        "plain/models.py": source.format("Synced"),
    }
    assert [one.path for one in project.found("patterns", RULE, files)] == ["hive/models/comb.py"]


def test_a_migration_that_is_not_staged_is_missing(repo):
    assert missing(repo) == []
    assert missing(repo.commit(), DEPTH, operations=ADD) == []
    repo.git("add", "hive/models.py")
    assert repo.lobbi("check", "--staged", "--phase", "patterns").status == 1
    repo.git("add", "-A")
    assert repo.lobbi("check", "--staged", "--phase", "patterns").status == 0
