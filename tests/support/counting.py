"""Seeing the services that a scan builds, to count what they compute."""

from lobbi_hooks.api import Options
from lobbi_hooks.scan import run_on_folder


def built_by_scan(project, monkeypatch, service, *phases):
    """The instances of a class that one scan in this process makes."""
    instances, original = [], service.__init__

    def noting(self, *arguments):
        original(self, *arguments)
        instances.append(self)

    with monkeypatch.context() as patch:
        patch.setattr(service, "__init__", noting)
        run_on_folder(project.root, Options(phases=phases, jobs=1))
    return instances
