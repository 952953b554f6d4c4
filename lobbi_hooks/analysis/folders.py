"""What a path says of code that is no part of the product: examples, and what is run by hand.

A folder's name is weak evidence, and each question risks something else by trusting it. So they
share the names that always hold, and each adds its own.
"""

import re

SCRIPTS = "scripts?|bin|cli"
EXAMPLES = "examples?|docs|benchmarks"

_EXAMPLE = rf"(^|/)({EXAMPLES}|samples?|demos?|tutorials?|docs?(_src)?|notebooks|bench(mark)?)/"
_PRINTS = (
    rf"^(tools|ci|hooks|\.[\w-]+)/|(^|/)({SCRIPTS}|_scripts?|management/commands)/"
    r"|(^|/)(__main__|_?cli|\w+_cli|cli_\w+|setup|manage|noxfile|fabfile|dodo|hatch_build"
    r"|example|demo)\.pyw?$"
)
_CHORE = (
    rf"(^|/)({SCRIPTS}|{EXAMPLES}|commands|tools|fixtures|seeds)/"
    r"|(^|/)(cli|commands|__main__|setup|manage|factories)\.py$"
)


def is_example(path: str) -> bool:
    return bool(re.search(_EXAMPLE, path))


def is_program_path(path: str) -> bool:
    """Python that speaks to a terminal, so that its prints are meant."""
    return is_example(path) or bool(re.search(_PRINTS, path))


def is_chore_path(path: str) -> bool:
    """Python that someone runs by hand, so that no visitor waits for it."""
    return bool(re.search(_CHORE, path))
