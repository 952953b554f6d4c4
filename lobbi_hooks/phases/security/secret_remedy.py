"""The cure of a hard-coded secret."""

import re

from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.secrets import Secret
from lobbi_hooks.languages.secrets.masking import MASK

_WORD = r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])"


def for_secret(path: str, secret: Secret) -> Remedy:
    """The swaps fit a value that is masked whole."""
    variable = "_".join(re.findall(_WORD, secret.name)).upper()
    # One word, such as `Authorization`, is a header's or a field's name and not the secret's.
    what = variable if "_" in variable else re.sub(r"^(An?|The) ", "the ", secret.label)
    what = what.replace("`", "")
    name = secret.name.rpartition(".")[2]
    step = f"Revoke the value in {path}, since history keeps it, and give the server a new one."
    swaps = tuple(
        (f"{lead}{sign}{quote}{MASK}{quote}", f"{lead}{sign}{read}")
        for read in _readings(path, variable)
        for lead in (name, f'{name}"', f"{name}'", f'{name}"]', f"{name}']")
        for sign in (" = ", ": ")
        for quote in "\"'"
    )
    action = f"Revoke {what} in {path} and read it from the environment"
    return Remedy(action, first_step=step, swaps=swaps)


def _readings(path: str, variable: str) -> list[str]:
    if not variable or not (PYTHON.claims(path) or JAVASCRIPT.claims(path)):
        return []
    return [f'os.environ["{variable}"]' if PYTHON.claims(path) else f"process.env.{variable}"]
