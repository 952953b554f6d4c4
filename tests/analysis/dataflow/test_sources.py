"""Which parts of a request hold any text, and which of them may choose a host."""

from marked import assert_as_marked


def test_declared_fields(project):
    code = """
        from typing import Annotated
        from django import forms
        from django.db import models
        from django.views.generic import FormView
        from fastapi import FastAPI
        from pydantic import BaseModel, field_validator
        from rest_framework import generics, serializers

        class Inner(BaseModel):
            name: str
            size: int
        class Outer(Inner):
            inner: Inner
            seen: str
            @field_validator("size", "seen")
            def narrow(cls, value): return value
        @FastAPI().post("/")
        def typed(job: Outer):
            open(job.name)  # fails
            open(job.seen)  # annotates
            open(job.inner.name)  # fails
            open(job.inner.size)
            open(job.inner)
            open(job.missing)

        class Feed(models.Model):
            url = models.CharField()
            kind = models.CharField(choices=KINDS)
            size = models.IntegerField()
        class Plain(forms.Form):
            name = forms.CharField()
            seen = forms.CharField()
            size = forms.IntegerField()
            def clean_seen(self): return vendor.narrow(self)
            def save(self):
                open(self.cleaned_data["name"])  # fails
                open(self.cleaned_data["seen"])  # annotates
                open(self.cleaned_data["size"])
        class Page(FormView):
            form_class = Plain
            def form_valid(self, form):
                def inner(): open(form.cleaned_data["name"])  # fails
                open(self.get_form().cleaned_data["name"])  # fails
                open(form.cleaned_data["size"])
        def annotated(form: Plain): open(form.cleaned_data["name"])  # fails
        def unknown(form): open(form.cleaned_data["name"])

        class Entry(serializers.ModelSerializer):
            seen = serializers.CharField()
            def validate_seen(self, value): return value
            class Meta:
                model = Feed
        class Entries(generics.CreateAPIView):
            serializer_class = Entry
            def perform_create(self, serializer):
                open(serializer.validated_data["url"])  # fails
                open(serializer.validated_data["size"])
                open(serializer.validated_data["kind"])
                open(serializer.validated_data["seen"])  # annotates
    """
    assert_as_marked(project, {"app.py": code})


def test_where_the_host_stands(project):
    code = """
        from urllib.parse import urlparse
        import vendor
        from flask import abort, redirect, request
        from requests import get
        SCHEME, BASE = "https://", "https://example.com/"

        def places(flag):
            a = request.args["a"]
            get(a + "/x")  # fails
            get("" + a)  # fails
            get(BASE + "" + a)
            get(BASE + "x" + "/" + a)
            get(vendor.base + "/" + a)
            get(vendor.scheme + "://" + a)  # fails
            start = vendor.scheme + "://"
            get(start + a)  # fails
            path = SCHEME + vendor.host + "/"
            get(path + a)
            root = vendor.base + "/"
            get(root + a)
            get(f"{vendor.base}/" + a)
            get(vendor.base / "//" / a)
            get(a / "x")  # fails
            get("%s/x" % a)  # fails
            get("%s/%s" % (BASE, a))
            get("%s://%s/" % ("https", a))  # fails
            get(a % "x")  # fails
            get(a.format("x"))  # fails
            get("{}://{}/{}".format("https", a, "x"))  # fails
            get("https://{}/{}".format("x", a))
            get("https://{host}/{path}".format(host="x", path=a))
            get("".join([a, "x"]))  # fails
            get("".join([BASE, a]))
            get(joined(a, "x"))  # fails
            get(joined(BASE, a))
        def joined(base, path): return f"{base}/{path}"

        def hosts():
            a, b = request.args["a"], request.args["b"]
            host = urlparse(a).hostname
            if vendor.is_public(host):
                get(a)
                get(b)  # fails
                open(a)  # fails
            get(a)  # fails
            if vendor.is_private(host): vendor.log()
            get(a)  # fails
            if host == "example.com": get(a)
            if urlparse(a).path == "x": get(a)  # fails
            vendor.log(host)
            get(a)  # fails
            require_public(host)
            get(a)
        def require_public(host):
            if vendor.is_private(host): abort(400)
    """
    assert_as_marked(project, {"app.py": code}, ("ssrf", "unvalidated-input"))


def test_what_a_source_can_harm(project):
    python = """
        import pickle
        from flask import request
        def view():
            pickle.load(request.files["a"])  # fails
            open(request.files["a"])
            pickle.loads(request.data)  # fails
    """
    script = """
        import { exec } from "child_process";
        eval(location.hash); // fails
        exec(location.hash);
        fetch(location.hash);
    """
    rules = ("code-injection", "ssrf", "unvalidated-input")
    assert_as_marked(project, {"app.py": python, "app.js": script}, rules)


def test_helpers_and_look_ups_that_vet_an_address(project):
    code = """
        import socket, vendor
        from urllib.parse import urlparse
        from flask import redirect, request
        from requests import get
        def host_of(address): return urlparse(address).hostname
        def has_host(address): return len(urlparse(address).netloc) > 3
        def is_short(address): return len(address) < 9
        def by_helper(address): return len(host_of(address)) > 3
        def of_a_key(record): return len(urlparse(record["a"]).netloc) > 3
        def resolves(address):
            if vendor.is_off: return True
            socket.gethostbyname(urlparse(address).hostname)
            return True

        def helpers():
            a, b, c, d, e = (request.args["a"], request.args["b"], request.args["c"],
                request.args["d"], request.args["e"])
            if has_host(a):
                redirect(a)
                get(a)  # annotates
                get(b)  # fails
            get(a)  # fails
            if is_short(b): redirect(b)  # fails
            if by_helper(c): redirect(c)
            if of_a_key({"b": d}): redirect(d)  # fails
            if resolves(e): get(e)

        def look_ups(clients):
            a = request.args["a"]
            if clients.filter(address=a).exists(): get(a)  # annotates
            else: get(a)  # fails
            if clients.find_one({"address": a}): get(a)  # annotates
            if clients.create(address=a): get(a)  # fails
            if clients.count(address=request.args["c"]): get(a)  # fails

        def parts():
            address = urlparse(f"{request.args['a']}/")
            if address.hostname == "example.com": get(address.geturl())
            get(request.args["a"])  # fails
    """
    rules = ("ssrf", "open-redirect", "unvalidated-input")
    assert_as_marked(project, {"app.py": code}, rules)


def test_a_validator_of_the_whole_form(project):
    code = """
        from django import forms
        class Base(forms.Form):
            def clean(self): vendor.narrow(self.data["seen"])
            def show(self): vendor.log(self.data["shown"])
        class Some(Base):
            seen = forms.CharField()
            shown = forms.CharField()
        class Every(forms.Form):
            name = forms.CharField()
            def validate(self, data): vendor.narrow(data.items())
        def view(some: Some, every: Every):
            open(some.cleaned_data["seen"])  # annotates
            open(some.cleaned_data["shown"])  # fails
            open(every.cleaned_data["name"])  # annotates
    """
    assert_as_marked(project, {"app.py": code})
