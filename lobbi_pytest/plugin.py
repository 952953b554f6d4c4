"""The shared plugin: the options of every phase, and the scan when one of them is given."""

import pytest

PHASES = ("health", "patterns", "tests", "security", "ux", "performance")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lobbi", "scoring the project with Lobbi")
    group.addoption("--lobbi", action="store_true", help="score the project in every phase")
    group.addoption(
        "--lobbi-fail-under", type=float, metavar="N", help="fail if the score is under N"
    )
    group.addoption("--lobbi-json", metavar="FILE", help="write Lobbi's JSON report to FILE")


def pytest_configure(config: pytest.Config) -> None:
    # None where `-p no:lobbi-<phase>` has dropped the phase's plugin, and its flag with it.
    flags = {phase: config.getoption(f"lobbi_{phase}", None) for phase in PHASES}
    least, json_file = config.getoption("lobbi_fail_under"), config.getoption("lobbi_json")
    everything = config.getoption("lobbi")
    is_asked = everything or any(flags.values()) or least is not None or json_file
    if not is_asked or hasattr(config, "workerinput"):  # under xdist the controller scans
        return
    if least is not None and not 0 <= least <= 100:
        raise pytest.UsageError("--lobbi-fail-under takes a number from 0 to 100")

    from lobbi_hooks.scan import Options
    from lobbi_pytest.session import LobbiSession

    options = Options(
        phases=() if everything else tuple(phase for phase in PHASES if flags[phase]),
        without=tuple(phase for phase in PHASES if flags[phase] is None),
        fail_under=least,
        thresholds_only=True,
    )
    json_path = config.invocation_params.dir / json_file if json_file else None
    config.pluginmanager.register(LobbiSession(options, json_path), "lobbi-session")
