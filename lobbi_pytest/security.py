"""`pytest --lobbi-security`."""

import pytest

from lobbi_pytest.flags import add_flag


def pytest_addoption(parser: pytest.Parser) -> None:
    add_flag(parser.getgroup("lobbi").addoption, "security")
