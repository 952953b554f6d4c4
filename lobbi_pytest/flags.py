"""The flags, which pytest and Django's runner share."""

from collections.abc import Callable

PHASES = ("health", "patterns", "tests", "security", "ux", "performance")


def add_shared_flags(add: Callable[..., object]) -> None:
    add("--lobbi", action="store_true", help="score the project in every phase")
    add("--lobbi-fail-under", type=float, metavar="N", help="fail if the score is under N")
    add("--lobbi-json", metavar="FILE", help="write Lobbi's JSON report to FILE")
    add("--lobbi-base", metavar="REF", help="compare with the merge base with REF")
    for flag, purpose in (
        ("--lobbi-no-watch", "do not watch the tests' queries and blocking calls"),
        ("--lobbi-fail-on-observed", "fail on repeated queries and blocking calls that tests make"),
        ("--lobbi-accept-observed", "add those that this run shows to the baseline"),
    ):
        add(flag, action="store_true", help=purpose)


def add_flag(add: Callable[..., object], phase: str) -> None:
    add(f"--lobbi-{phase}", action="store_true", help=f"score the project in the {phase} phase")
