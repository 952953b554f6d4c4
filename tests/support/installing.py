"""Installing the hooks of the manifest in a throwaway repository."""

import yaml
from samples import CHECKOUT

MANIFEST = CHECKOUT / ".pre-commit-hooks.yaml"
HOOKS = {hook["id"]: hook for hook in yaml.safe_load(MANIFEST.read_text())}


def hooked(repo, *ids, **settings):
    """The manifest's own hooks, run from this environment so that nothing is downloaded."""
    hooks = [HOOKS[one] | {"language": "system"} | settings for one in ids or ["lobbi-security"]]
    repo.write(
        {".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]})}
    )
    repo.git("add", ".pre-commit-config.yaml")
    assert repo.run("pre-commit", "install").status == 0
    return repo
