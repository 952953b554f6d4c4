"""The flag that each phase's plugin adds."""

import pytest


def add_flag(parser: pytest.Parser, phase: str) -> None:
    parser.getgroup("lobbi").addoption(
        f"--lobbi-{phase}", action="store_true", help=f"score the project in the {phase} phase"
    )
