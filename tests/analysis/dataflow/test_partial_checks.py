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
