"""A small Django project, and code in it whose lines say where a finding is due."""

import re
from textwrap import dedent

import pytest

MODELS = """
from django.conf import settings
from django.db import models

class Country(models.Model):
    name = models.CharField(max_length=80)

class Author(models.Model):
    name = models.CharField(max_length=80)
    country = models.ForeignKey(Country, models.PROTECT)

class Tag(models.Model):
    name = models.CharField(max_length=80)

class Book(models.Model):
    title = models.CharField(max_length=80)
    text = models.TextField()
    author = models.ForeignKey(Author, models.PROTECT, related_name="books")
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    tags = models.ManyToManyField(Tag)

class Review(models.Model):
    book = models.ForeignKey(Book, models.CASCADE)
    stars = models.IntegerField()
"""
IMPORTS = """
from django import forms, template
from django.contrib import admin
from django.core.paginator import Paginator
from django.db import models
from django.db.models import Count, Prefetch, prefetch_related_objects
from django.shortcuts import get_object_or_404, render
from django.views import generic
from rest_framework import generics, serializers, viewsets
from app.models import *
"""


def files_of(sample):
    """A sample is the module `app/views.py`, then any files, each after a line `--- path`."""
    views, *rest = re.split(r"(?m)^--- (\S+)\n", dedent(sample))
    others = {f"app/{path}": text for path, text in zip(rest[::2], rest[1::2], strict=True)}
    models = MODELS + others.pop("app/models.py", "")
    return {
        "app/__init__.py": "",
        "app/models.py": models,
        "app/views.py": IMPORTS + views,
    } | others


def assert_found_as_marked(project, sample):
    """The findings are on the lines that hold `#!`, and each message has the words after it."""
    files = files_of(sample)
    marked = sorted(
        (path, number, words.removesuffix("#}").strip())
        for path, text in files.items()
        for number, line in enumerate(text.removeprefix("\n").split("\n"), 1)
        for words in line.split("#!")[1:]
    )
    report = project.write(files).scan("performance", use_cache=False)
    found = sorted(
        (f.path, f.line, f.message) for f in report.judgement.findings if f.rule == "n-plus-one"
    )
    assert [one[:2] for one in found] == [one[:2] for one in marked], found
    for (*_, message), (*_, words) in zip(found, marked, strict=True):
        assert words in message


def samples(**named):
    return pytest.mark.parametrize("sample", named.values(), ids=named)
