"""Stored text fails if anybody's request can write it, and passes if its writers clean it."""

import re
from textwrap import dedent

from marked import assert_as_marked

HEAD = """
import bleach, vendor
from django.db import models
from django.forms import ModelForm
from django.utils.html import escape
from django.views.generic import CreateView, DetailView, ListView, UpdateView
from rest_framework.serializers import ModelSerializer
from rest_framework.viewsets import ModelViewSet
"""
MARKS = {"public": "# fails", "unsure": "# annotates", "clean": ""}


def assert_as_named(project, files, methods=""):
    """Each column of `Note` is shown raw, and its name starts with the verdict on that."""
    columns = dict.fromkeys(re.findall(r"\b((public|unsure|clean)\d+)", f"{files} {methods}"))
    fields = "".join(f"    {name} = models.TextField()\n" for name, _ in columns)
    page = "\n".join(f"<p>{{{{ note.{name}|safe }}}} {MARKS[kind]}" for name, kind in columns)
    code = {path: f"{HEAD}from models import Note\n{dedent(text)}" for path, text in files.items()}
    code["models.py"] = f"{HEAD}class Note(models.Model):\n{fields}{methods}"
    assert_as_marked(project, code | {"templates/page.html": page})


def test_calls_and_assignments(project):
    code = """
        def write(request, note, other):
            a = request.POST["a"]
            Note(public1=a, unsure1="x")
            Note.objects.create(**{"public2": a})
            Note.objects.get_or_create(defaults={"public3": a})
            Note.objects.filter(unsure2=a).update(public4=a)
            note.public5 = a
            other.unsure3 = a
            note.unsure4 = int(request.POST["n"])
            note.unsure5 = vendor.load(a)
            if a.isdigit(): note.unsure6 = a
            note.clean1 = escape(a)
            note.clean2 = vendor.sanitize(a)
            Note.objects.create(clean3=bleach.clean(a), public6=f"{a}!")
            note.public7 = escape(a)
            note.public7 = a
            note.clean4 = note.public8 = a
            note.public9 = a
            fill(a)
            if vendor.is_valid(a): note.unsure7 = a
        def fill(text): Note.objects.create(public10=text)
    """
    methods = """
    def save(self, other):
        self.clean4 = bleach.clean(self.clean4)
        self.public8 = self.public8.strip()
        other.public9 = bleach.clean(other.public9)
    def take(self, request): self.public11 = request.POST["a"]
    """
    assert_as_named(project, {"views.py": code}, methods)


def test_what_only_staff_write_annotates(project):
    code = """
        @vendor.permission_required("a")
        def decorated(request, note): note.unsure1 = note.public1 = request.POST["a"]
        @vendor.login_required
        def signed_in(request, note): note.public1 = request.POST["a"]
        def edit_as_admin(request, note): note.unsure2 = request.POST["a"]
        class StaffPage:
            def post(self, request, note): note.unsure3 = request.POST["a"]
        class Mixed(vendor.SuperuserMixin):
            def post(self, request, note): note.unsure4 = request.POST["a"]
        class Guarded:
            permission_classes = [vendor.IsAdminUser]
            def post(self, request, note): note.unsure5 = request.POST["a"]
        class Open(vendor.View):
            permission_classes = [vendor.IsAuthenticated]
            def post(self, request, note): note.public2 = request.POST["a"]
        def both(request, note):
            note.unsure6 = escape(request.POST["a"])
            fill(note, request.POST["a"])
        def staff(request, note): note.unsure6 = request.POST["a"]
        def fill(note, text): note.public3 = text
        def store(note, text): note.unsure7 = text
        class Add(vendor.StaffMixin, CreateView):
            model, other = Note, 1
        class Edit(vendor.StaffMixin, UpdateView):
            model = Note
            fields = ["unsure8"]
    """
    dashboard = """
        from views import store
        def edit(request, note):
            note.unsure9 = request.POST["a"]
            store(note, request.POST["a"])
        class Edit(UpdateView):
            model = Note
            fields = ["unsure10"]
    """
    assert_as_named(project, {"views.py": code, "dashboard/views.py": dashboard})


def test_forms_and_serializers(project):
    def form(name, base, *fields, model="Note", more=""):
        meta = f" class Meta:\n  model = {model}\n  fields = {list(fields)}\n"
        return f"class {name}({base}):\n{meta}{more}\n"

    hooks = (
        " def clean_clean1(self): return vendor.tidy(self.data)\n"
        " def validate_clean2(self, text): return escape(text)\n"
        " def validate_public2(self, text): return escape(text) if vendor.on else f'{text}!'\n"
        " clean_public3 = None"
    )
    forms = [
        form("Bound", "ModelForm", "public1", "clean1", "clean2", "public2", "public3", more=hooks),
        form("ByKeyword", "ModelForm", "public4", "clean3"),
        form("Blank", "ModelForm", "unsure1"),
        form("Unused", "ModelForm", "unsure2"),
        form("OfAnother", "ModelForm", "unsure3", model="vendor.Other"),
        form("Table", "vendor.Table", "unsure4"),
        form("Named", "ModelForm", "public5"),
        form("Shown", "ModelForm", "unsure5"),
        form("ReadSerializer", "ModelSerializer", "unsure6"),
        form("WriteSerializer", "ModelSerializer", "public6"),
        form("SetSerializer", "ModelSerializer", "public7", "unsure7")
        + "  read_only_fields = ('unsure7',)\n",
    ]
    views = """
        from forms import *
        def edit(request, note):
            Bound(request.POST), ByKeyword(data=request.POST), Blank(), OfAnother(request.POST)
            Table(request.POST), ReadSerializer(note), WriteSerializer(data=request.data)
            note.clean3 = escape(note.clean3)
        class Add(CreateView): form_class = Named
        class Show(DetailView): form_class = Shown
        class Notes(ModelViewSet): serializer_class = SetSerializer
        class Listed(ListView):
            model = Note
            fields = ["unsure8"]
    """
    assert_as_named(project, {"forms.py": "".join(forms), "views.py": views})


def test_a_form_writes_all_that_it_does_not_exclude(project):
    code = """
        class Rest(ModelForm):
            class Meta:
                model = Note
                exclude = ["unsure1"]
        def edit(request): Rest(request.POST).instance.public1
    """
    assert_as_named(project, {"views.py": code})


MODELS = """
class Entry(models.Model):
    words = models.TextField()
    stars = models.IntegerField()
    def show(self): HttpResponse(self.words)  # fails
    def plain(self): return self.words
    def tidy(self): return escape(self.words)
    def doubtful(self): return sanitize(self.words)
    rule = "<hr>"
class BlogPost(models.Model):
    words = models.CharField()
class Reply(Entry):
    parent = models.ForeignKey(Entry)
    origin = models.ForeignKey("blog.BlogPost")
    source = models.ForeignKey(vendor.Other)
class Draft:
    words: str
def sanitize(text): return text.replace("&", "")
def write(request):
    a = request.POST["a"]
    Entry(words=a, stars=a), BlogPost(words=a), Draft(words=a)
"""


def test_which_model_a_row_is_of(project):
    code = """
        def by_name(entry, entries, entry_list, blog_post, draft, other, user):
            HttpResponse(entry.words)  # fails
            HttpResponse(entry.stars)
            HttpResponse(entry.missing)
            HttpResponse(entries[0].words)  # fails
            HttpResponse(entry_list[0].words)  # fails
            HttpResponse(blog_post.words)  # fails
            HttpResponse(draft.words)
            HttpResponse(other.words)
            HttpResponse(user.blogposts.first.words)  # fails
            HttpResponse(user.entry_set.all()[0].words)  # fails
            HttpResponse(other.parent.words)  # fails
            HttpResponse(other.origin.words)  # fails
            HttpResponse(other.source.words)
            HttpResponse(entry.source.words)
        def by_type(row: Entry, other: Draft):
            HttpResponse(row.words)  # fails
            HttpResponse(other.words)
        def by_maker(session, entry):
            HttpResponse(Entry.objects.get(pk=1).words)  # fails
            HttpResponse(vendor.load(Entry, 1).words)  # fails
            HttpResponse(vendor.load(1, Entry).words)
            HttpResponse(vendor.load(entry).words)
            HttpResponse(session.query(Entry).one().words)  # fails
            HttpResponse(session.execute(vendor.select(Entry).limit(1)).one().words)  # fails
            HttpResponse(vendor.entries().words)
            row = Entry.objects.first()
            HttpResponse(row.words)  # fails
        class Rows(ListView):
            model = Entry
            template_name = "rows.html"
        class Named(DetailView):
            queryset = Entry.objects.all()
            context_object_name = "shown"
            template_name = "rows.html"
    """
    page = """
        {% for row in object_list %}{{ row.words|safe }}{% endfor %} # fails
        <p>{{ shown.words|safe }} # fails
        {{ object.plain|safe }} # fails
        {{ object.tidy|safe }}
        {{ object.doubtful|safe }} # annotates
        {{ object.rule|safe }}
        {{ object.missing|safe }} # annotates
    """
    text = f"from django.http import HttpResponse{HEAD}{MODELS}{dedent(code)}"
    by_default = {"templates/entry_detail.html": "<p>{{ object.words|safe }} # fails"}
    assert_as_marked(project, {"app.py": text, "templates/rows.html": page} | by_default)


def test_sqlalchemy_columns(project):
    code = """
        import sqlalchemy as sa
        from flask import make_response, request
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
        class Base(DeclarativeBase): pass
        class Post(Base):
            __tablename__ = "post"
            first = sa.Column(sa.Text)
            second = sa.Column("other", sa.String(9))
            typed: Mapped[str] = mapped_column()
            number: Mapped[int] = mapped_column()
        def view(post):
            a = request.form["a"]
            Post(first=a, second=a, typed=a, number=a)
            make_response(post.first)  # fails
            make_response(post.second)  # fails
            make_response(post.typed)  # fails
            make_response(post.number)
    """
    assert_as_marked(project, {"app.py": code})


def test_prisma_columns(project):
    code = """
        const app = require("express")(), admin = (handler) => handler;
        app.post("/", (req) => prisma.blogPost.upsert({
          create: { first: req.body.a },
          update: { second: req.body.a },
          where: { third: req.body.a },
        }));
        app.post("/", admin, (req) => prisma.blogPost.update({ data: { fourth: req.body.a } }));
        app.get("/", async (req, res) => {
          const row = await prisma.blogPost.findFirst();
          res.send(row.first); // fails
          res.send(row.second); // fails
          res.send(row.third);
          res.send(row.fourth);
          res.send(`<p>${row.third}`); // annotates
        });
    """
    columns = "".join(f"  {name} String\n" for name in ("first", "second", "third", "fourth"))
    schema = f"model BlogPost {{\n  id Int @id\n{columns}}}\n"
    assert_as_marked(project, {"app.js": code, "schema.prisma": schema})


def test_the_evidence_leads_from_the_request_through_the_row(project):
    code = """
        from django.db import models; from django.forms import ModelForm
        class Note(models.Model):
            called = models.TextField()
            filled = models.TextField()
        def add(request):
            text = request.POST["a"]
            Note.objects.create(
                called=f"{text}!")
        class Edit(ModelForm):
            class Meta:
                model = Note
                fields = ["filled"]
        def edit(request): Edit(request.POST)
    """
    files = {"app.py": code, "templates/a.html": "{{ note.called|safe }}\n{{ note.filled|safe }}"}
    found = project.found("security", "xss-sink", files)
    assert [
        [(one.path, one.line, one.end_line, one.note) for one in f.evidence] for f in found
    ] == [
        [
            ("app.py", 6, 6, "It comes from the request."),
            ("app.py", 8, 8, "It is built into text here."),
            ("app.py", 7, 8, "A request can write Note.called here."),
            ("templates/a.html", 1, 1, "`note.called` comes from here."),
        ],
        [
            ("app.py", 9, 9, "A request can write Note.filled here."),
            ("templates/a.html", 2, 2, "`note.filled` comes from here."),
        ],
    ]
