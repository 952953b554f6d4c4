"""The shared plugin: the options of every phase, and the scan when one of them is given."""

import pytest

from lobbi_pytest.flags import PHASES, add_shared_flags


def pytest_addoption(parser: pytest.Parser) -> None:
    add_shared_flags(parser.getgroup("lobbi", "scoring the project with Lobbi").addoption)


def pytest_configure(config: pytest.Config) -> None:
    asking = ("", "_json", "_base", "_fail_on_observed", "_accept_observed")
    names = (*(f"lobbi{end}" for end in asking), *(f"lobbi_{phase}" for phase in PHASES))
    has_threshold = config.getoption("lobbi_fail_under") is not None
    if not (has_threshold or any(config.getoption(name, None) for name in names)):
        return

    from lobbi_pytest.assert_rewriting import spare_rewriting

    spare_rewriting(config)
    if hasattr(config, "workerinput"):  # under xdist the controller scans
        from lobbi_pytest.watching import join_as_worker

        join_as_worker(config)
        return

    from lobbi_pytest.session import LobbiSession

    config.pluginmanager.register(LobbiSession(config), "lobbi-session")
