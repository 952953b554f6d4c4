"""Checks that look at a part of a value, and values that only look like a user's."""

from marked import assert_as_marked


def test_a_check_of_segments_or_of_the_second_character(project):
    code = """
        from flask import abort, redirect, request
        def read():
            name = request.args["name"]
            open("/srv/" + name)  # fails
            if ".." in name.split("/"):
                abort(403)
            open("/srv/" + name)  # annotates
        def leave():
            to = request.args["to"]
            redirect(to)  # fails
            if not to.startswith("/") or to[1:2] in ("/", "\\\\"):
                to = "/"
            redirect(to)  # annotates
    """
    assert_as_marked(project, {"app.py": code}, ("unvalidated-input", "open-redirect"))


def test_a_column_with_a_pattern_is_no_free_text(project):
    code = """
        from django.core.validators import MinLengthValidator
        from vendor import slug_regex_validator
        from django.db import models
        from django.forms import ModelForm
        from django.utils.safestring import mark_safe
        class Team(models.Model):
            name = models.CharField(validators=[slug_regex_validator])
            motto = models.CharField(validators=[MinLengthValidator(3)])
        class TeamForm(ModelForm):
            class Meta:
                model = Team
                fields = ["name", "motto"]
        def edit(request):
            TeamForm(request.POST).save()
        def show(team):
            mark_safe(f"<b>{team.name}</b>")  # likely
            mark_safe(f"<b>{team.motto}</b>")  # fails
    """
    assert_as_marked(project, {"app/views.py": code})


def test_an_element_is_not_the_value_that_it_was_given(project):
    code = """
        $("p").html($("<input>").val(location.hash)); // annotates
        $("p").html(location.hash); // fails
    """
    assert_as_marked(project, {"app.js": code})


def test_a_field_that_is_checked_before_its_object_is_passed_on(project):
    code = """
        from fastapi import FastAPI, UploadFile
        app = FastAPI()
        def plain(name):
            if "/" in name:
                raise ValueError(name)
        def keep(file):
            open("/srv/" + file.filename)
        def keep_any(file):
            open("/srv/" + file.filename)  # fails
        @app.post("/")
        def upload(file: UploadFile):
            keep_any(file)
            plain(file.filename)
            keep(file)
    """
    assert_as_marked(project, {"app.py": code}, ("unvalidated-input",))


def test_a_validator_in_an_annotation_has_seen_its_field(project):
    code = """
        from typing import Annotated
        from fastapi import FastAPI
        from pydantic import AfterValidator, BaseModel, Field
        from .names import plain
        app = FastAPI()
        class Note(BaseModel):
            title: Annotated[str, AfterValidator(plain)] = Field(None)
            folder: Annotated[str, Field(pattern="^[a-z]+$")]
            text: Annotated[str, Field(max_length=90)]
        @app.post("/")
        def write(note: Note):
            open("/srv/" + note.title)  # annotates
            open("/srv/" + note.folder)
            open("/srv/" + note.text)  # fails
    """
    assert_as_marked(project, {"app.py": code}, ("unvalidated-input",))


def test_what_a_pattern_captures_may_be_anything(project):
    script = """
        const { exec } = require("child_process");
        require("express")().post("/", (req, res) => {
          exec("identify " + req.body.text.match(/src=(.*)/)[1]); // annotates
        });
    """
    code = """
        import re
        from flask import request
        def read():
            open("/srv/" + re.search("src=(.*)", request.args["text"]).group(1))  # annotates
            open("/srv/" + re.match("src=(.*)", request.args["text"])[1])  # annotates
    """
    assert_as_marked(project, {"app.js": script, "app.py": code}, ("unvalidated-input",))


def test_a_check_for_each_forbidden_sign(project):
    code = """
        from flask import abort, request
        def plain(name):
            signs = '<>/|'
            if any(sign in name for sign in signs):
                raise ValueError(name)
        def read():
            name, other, last = request.args["a"], request.args["b"], request.args["c"]
            plain(name)
            open("/srv/" + name)
            if any(sign in other for sign in ("..", "/")):
                abort(403)
            open("/srv/" + other)
            if any(sign in last for sign in "<>|"):
                abort(403)
            open("/srv/" + last)  # fails
    """
    assert_as_marked(project, {"app.py": code}, ("unvalidated-input",))


def test_a_graphql_input_has_only_its_declared_fields(project):
    code = """
        const mongoose = require("mongoose");
        const { exec } = require("child_process");
        const Note = mongoose.model("Note", new mongoose.Schema({}));
        require("express")().post("/", (req) => Note.create(req.body)); // fails
        module.exports = {
          Mutation: {
            add: async (parent, args) => {
              await Note.create(args.input);
              const copy = Object.entries(args.input).reduce((all, [key, value]) => {
                all[key] = value;
                return all;
              }, {});
              await Note.create(copy); // annotates
              exec("run " + args.name); // fails
            },
          },
        };
    """
    assert_as_marked(project, {"src/resolvers.js": code}, ("unvalidated-input",))
