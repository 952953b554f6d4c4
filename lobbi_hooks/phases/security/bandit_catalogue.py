"""How bandit rates its checks. Every run lists them, so that needs neither bandit nor TOML."""

from msgspec import Struct

LOW, MEDIUM, HIGH = "LOW", "MEDIUM", "HIGH"


class Entry(Struct, frozen=True):
    worst: str
    """The highest severity that bandit gives it."""
    cwe: int


_CWES = {
    HIGH: {
        "B103": 732, "B201": 94, "B202": 22, "B304": 327, "B312": 319, "B321": 319, "B324": 327,
        "B401": 319, "B402": 319, "B411": 20, "B412": 284, "B413": 327, "B415": 319, "B501": 295,
        "B502": 327, "B505": 326, "B507": 295, "B602": 78, "B605": 78, "B609": 155, "B613": 838,
        "B701": 94,
    },
    MEDIUM: {
        "B102": 78, "B104": 605, "B108": 377, "B113": 400, "B301": 502, "B302": 502, "B303": 327,
        "B305": 327, "B306": 377, "B307": 78, "B308": 79, "B310": 22, "B313": 20, "B314": 20,
        "B315": 20, "B316": 20, "B317": 20, "B318": 20, "B319": 20, "B323": 295, "B503": 327,
        "B506": 20, "B508": 319, "B509": 319, "B601": 78, "B604": 78, "B608": 89, "B610": 89,
        "B611": 89, "B612": 94, "B614": 502, "B615": 494, "B702": 80, "B703": 80, "B704": 79,
    },
    LOW: {
        "B101": 703, "B105": 259, "B106": 259, "B107": 259, "B110": 703, "B112": 703, "B311": 330,
        "B403": 502, "B404": 78, "B405": 20, "B406": 20, "B407": 20, "B408": 20, "B409": 20,
        "B504": 327, "B603": 78, "B606": 78, "B607": 78,
    },
}  # fmt: skip
CATALOGUE = dict(
    sorted((one, Entry(worst, cwe)) for worst, cwes in _CWES.items() for one, cwe in cwes.items())
)

IMPACTS = {HIGH: 8, MEDIUM: 6, LOW: 3}
CONFIDENCES = {HIGH: 0.9, MEDIUM: 0.75, LOW: 0.5}
_UNDERRATED = ("B102", "B307", "B323")
"""They run text as code, or accept any certificate."""


def impact_of(test_id: str, severity: str) -> int:
    return IMPACTS[HIGH if test_id in _UNDERRATED else severity]


def noqa_aliases(*test_ids: str) -> tuple[str, ...]:
    """Ruff numbers its forms of these checks as bandit does, and has B703 within S308."""
    numbers = [test_id[1:] for test_id in test_ids] + ["308"] * ("B703" in test_ids)
    return tuple(f"noqa:S{number}" for number in dict.fromkeys(numbers))


def nosec_aliases(*test_ids: str) -> tuple[str, ...]:
    """The comments that silence a rule of ours where it finds what these checks are about."""
    return ("nosec", *(f"nosec:{test_id}" for test_id in test_ids), *noqa_aliases(*test_ids))
