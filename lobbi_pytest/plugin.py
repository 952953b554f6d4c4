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
    group.addoption("--lobbi-base", metavar="REF", help="compare with the merge base with REF")
    for flag, purpose in (
        ("--lobbi-no-watch", "do not watch the tests' queries and blocking calls"),
        ("--lobbi-fail-on-observed", "fail on repeated queries and blocking calls that tests make"),
        ("--lobbi-accept-observed", "add those that this run shows to the baseline"),
    ):
        group.addoption(flag, action="store_true", help=purpose)


def pytest_configure(config: pytest.Config) -> None:
    # None where `-p no:lobbi-<phase>` has dropped the phase's plugin, and its flag with it.
    flags = {phase: config.getoption(f"lobbi_{phase}", None) for phase in PHASES}
    least, json_file = config.getoption("lobbi_fail_under"), config.getoption("lobbi_json")
    everything = config.getoption("lobbi")
    needs_watch = any(config.getoption(f"lobbi_{one}_observed") for one in ("fail_on", "accept"))
    has_option = least is not None or json_file or config.getoption("lobbi_base")
    if not (everything or any(flags.values()) or has_option or needs_watch):
        return

    from lobbi_pytest.imports import spare_rewriting

    spare_rewriting(config)
    if hasattr(config, "workerinput"):  # under xdist the controller scans
        from lobbi_pytest.watch.recording.watcher import join_as_worker

        join_as_worker(config)
        return
    if least is not None and not 0 <= least <= 100:
        raise pytest.UsageError("--lobbi-fail-under takes a number from 0 to 100")

    from lobbi_hooks.scan import Options
    from lobbi_pytest.session import LobbiSession, project_folder, refuse_misplaced_root
    from lobbi_pytest.watch.joining.watch import Watch

    if json_file:
        refuse_misplaced_root(config, json_file)
    options = Options(
        phases=() if everything else tuple(phase for phase in PHASES if flags[phase]),
        without=tuple(phase for phase in PHASES if flags[phase] is None),
        fail_under=least,
        thresholds_only=True,
    )
    json_path = config.invocation_params.dir / json_file if json_file else None
    watch = Watch(config, project_folder(config), options)
    config.pluginmanager.register(watch, "lobbi-watch")
    config.pluginmanager.register(LobbiSession(options, json_path, watch), "lobbi-session")
