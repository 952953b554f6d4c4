import os
import sysconfig

import pytest
from hypothesis import settings
from sandbox import Sandbox

settings.register_profile("lobbi", derandomize=True, deadline=None, database=None)
settings.load_profile("lobbi")


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    """Keep the user's git and pre-commit settings, and those of a hook around us, out of tests."""
    home = tmp_path_factory.mktemp("home")
    (home / "gitconfig").write_text(
        "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "PRE_COMMIT", "LOBBI_", "FORCE_COLOR", "SKIP")):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture
def project(tmp_path):
    """An empty project outside git."""
    return Sandbox(tmp_path / "project")


@pytest.fixture
def repo(project):
    """An empty git repository."""
    project.git("init", "-q")
    return project
