"""What Lobbi says of each of bandit's checks, so that listing them needs no import of bandit."""

from msgspec import Struct

LOW, MEDIUM, HIGH = "LOW", "MEDIUM", "HIGH"

_CATCH = "Catch the exception that you expect, or log it."
_FORMAT = "Build the HTML with `format_html`, which escapes its arguments."
_JSON = "Use JSON for data that anyone else can write."
_SECRET = "Read it from the environment or a secret store."
_SHELL = "Pass a list of arguments to `subprocess.run`, with no shell."
_SQL = "Pass the values as bound parameters."
_TLS = "Use `ssl.create_default_context()`."
_XML = "Parse XML from outside with `defusedxml`."


class Entry(Struct, frozen=True):
    worst: str
    """The highest severity that bandit gives it."""
    cwe: int
    summary: str
    cure: str


CATALOGUE = {
    "B101": Entry(
        LOW,
        703,
        "An assert guards something, and `python -O` removes it.",
        "Raise an exception instead.",
    ),
    "B102": Entry(
        MEDIUM, 78, "`exec` runs text as code.", "Call a function chosen from a table instead."
    ),
    "B103": Entry(
        HIGH,
        732,
        "A file is made writable or executable by others.",
        "Grant the least access that works, such as 0o600.",
    ),
    "B104": Entry(
        MEDIUM,
        605,
        "A server may listen on every network interface.",
        "Take the address from configuration.",
    ),
    "B105": Entry(LOW, 259, "A string looks like a password.", _SECRET),
    "B106": Entry(LOW, 259, "An argument looks like a password.", _SECRET),
    "B107": Entry(LOW, 259, "A parameter's default looks like a password.", _SECRET),
    "B108": Entry(
        MEDIUM,
        377,
        "A path in a shared temporary folder is predictable.",
        "Make the file or folder with `tempfile`.",
    ),
    "B110": Entry(LOW, 703, "Every exception is swallowed with `pass`.", _CATCH),
    "B112": Entry(LOW, 703, "Every exception is swallowed with `continue`.", _CATCH),
    "B113": Entry(
        MEDIUM, 400, "An HTTP request has no timeout.", "Pass `timeout=` with a number of seconds."
    ),
    "B201": Entry(
        HIGH,
        94,
        "Flask's debugger is on, and lets a visitor run code.",
        "Take `debug` from configuration.",
    ),
    "B202": Entry(
        HIGH, 22, "A tar archive is unpacked wherever its entries say.", 'Pass `filter="data"`.'
    ),
    "B301": Entry(MEDIUM, 502, "Unpickling runs whatever code the data holds.", _JSON),
    "B302": Entry(MEDIUM, 502, "`marshal` is not safe on data from outside.", _JSON),
    "B303": Entry(MEDIUM, 327, "A broken hash function is used.", "Use SHA-256 or better."),
    "B304": Entry(HIGH, 327, "A broken cipher is used.", "Use AES-GCM or ChaCha20-Poly1305."),
    "B305": Entry(
        MEDIUM, 327, "The ECB cipher mode leaks patterns.", "Use an authenticated mode such as GCM."
    ),
    "B306": Entry(
        MEDIUM,
        377,
        "Another process can take the name that `mktemp` returns.",
        "Use `NamedTemporaryFile` or `mkstemp`.",
    ),
    "B307": Entry(
        MEDIUM,
        78,
        "`eval` runs text as code.",
        "Parse the text with `ast.literal_eval` or `json.loads`.",
    ),
    "B308": Entry(MEDIUM, 79, "`mark_safe` turns off escaping.", _FORMAT),
    "B310": Entry(
        MEDIUM,
        22,
        "`urllib` also opens `file:` URLs.",
        "Check that the scheme is http or https first.",
    ),
    "B311": Entry(
        LOW, 330, "`random` is predictable.", "Use `secrets` wherever a guess would do harm."
    ),
    "B312": Entry(HIGH, 319, "Telnet sends everything in the clear.", "Use SSH."),
    "B313": Entry(MEDIUM, 20, "`cElementTree` parses XML that may be hostile.", _XML),
    "B314": Entry(MEDIUM, 20, "`ElementTree` parses XML that may be hostile.", _XML),
    "B315": Entry(MEDIUM, 20, "`expatreader` parses XML that may be hostile.", _XML),
    "B316": Entry(MEDIUM, 20, "`expatbuilder` parses XML that may be hostile.", _XML),
    "B317": Entry(MEDIUM, 20, "`xml.sax` parses XML that may be hostile.", _XML),
    "B318": Entry(MEDIUM, 20, "`minidom` parses XML that may be hostile.", _XML),
    "B319": Entry(MEDIUM, 20, "`pulldom` parses XML that may be hostile.", _XML),
    "B321": Entry(HIGH, 319, "FTP sends everything in the clear.", "Use SFTP or HTTPS."),
    "B323": Entry(
        MEDIUM, 295, "A TLS context checks no certificates.", "Use `ssl.create_default_context()`."
    ),
    "B324": Entry(
        HIGH,
        327,
        "A weak hash function is used.",
        "Use SHA-256, or pass `usedforsecurity=False` if it protects nothing.",
    ),
    "B401": Entry(HIGH, 319, "A Telnet module is imported.", "Use SSH."),
    "B402": Entry(HIGH, 319, "An FTP module is imported.", "Use SFTP or HTTPS."),
    "B403": Entry(LOW, 502, "A pickling module is imported.", _JSON),
    "B404": Entry(
        LOW, 78, "`subprocess` is imported.", "Check that no outside text reaches a command."
    ),
    "B405": Entry(LOW, 20, "`ElementTree` is imported.", _XML),
    "B406": Entry(LOW, 20, "`xml.sax` is imported.", _XML),
    "B407": Entry(LOW, 20, "`expatbuilder` is imported.", _XML),
    "B408": Entry(LOW, 20, "`minidom` is imported.", _XML),
    "B409": Entry(LOW, 20, "`pulldom` is imported.", _XML),
    "B411": Entry(
        HIGH,
        20,
        "`xmlrpc` parses XML that may be hostile.",
        "Call `defusedxml.xmlrpc.monkey_patch()` first.",
    ),
    "B412": Entry(
        HIGH,
        284,
        "A CGI handler lets a request header set the proxy.",
        "Serve through WSGI or ASGI.",
    ),
    "B413": Entry(HIGH, 327, "The abandoned PyCrypto may be imported.", "Use `cryptography`."),
    "B415": Entry(
        HIGH,
        319,
        "The IPMI protocol is weakly protected.",
        "Use an encrypted protocol such as Redfish.",
    ),
    "B501": Entry(
        HIGH,
        295,
        "A request does not check the server's certificate.",
        "Remove `verify=False`, or give it a CA bundle.",
    ),
    "B502": Entry(HIGH, 327, "A broken version of SSL or TLS is chosen.", _TLS),
    "B503": Entry(MEDIUM, 327, "A broken version of SSL or TLS is a parameter's default.", _TLS),
    "B504": Entry(LOW, 327, "A socket is wrapped with no version of TLS given.", _TLS),
    "B505": Entry(
        HIGH,
        326,
        "A key is short enough to break.",
        "Use 2048 bits or more for RSA and DSA, and 224 for curves.",
    ),
    "B506": Entry(
        MEDIUM, 20, "This YAML loader can build any Python object.", "Use `yaml.safe_load`."
    ),
    "B507": Entry(
        HIGH, 295, "An unknown SSH host is trusted.", "Load the known hosts and use `RejectPolicy`."
    ),
    "B508": Entry(MEDIUM, 319, "SNMP 1 and 2 send everything in the clear.", "Use SNMP 3."),
    "B509": Entry(
        MEDIUM,
        319,
        "SNMP 3 is used without encryption.",
        "Give both an authentication key and a privacy key.",
    ),
    "B601": Entry(
        MEDIUM, 78, "A command is run by a remote shell.", "Quote each value with `shlex.quote`."
    ),
    "B602": Entry(HIGH, 78, "A subprocess is run through a shell.", _SHELL),
    "B603": Entry(
        LOW,
        78,
        "A subprocess is started.",
        "Check that no outside text chooses the program or its options.",
    ),
    "B604": Entry(MEDIUM, 78, "A function is called with `shell=True`.", _SHELL),
    "B605": Entry(HIGH, 78, "A command is run through a shell.", _SHELL),
    "B606": Entry(
        LOW,
        78,
        "A program is started.",
        "Check that no outside text chooses the program or its options.",
    ),
    "B607": Entry(LOW, 78, "A program is looked up on the PATH.", "Give its full path."),
    "B608": Entry(MEDIUM, 89, "SQL is put together from strings.", _SQL),
    "B609": Entry(
        HIGH,
        155,
        "A shell wildcard lets a file's name act as an option.",
        "List the files, or put `--` before the wildcard.",
    ),
    "B610": Entry(MEDIUM, 89, "`extra()` is given SQL that is not constant.", _SQL),
    "B611": Entry(MEDIUM, 89, "`RawSQL` is given SQL that is not constant.", _SQL),
    "B612": Entry(
        MEDIUM, 94, "Logging accepts unverified configuration from a socket.", "Pass `verify=`."
    ),
    "B613": Entry(
        HIGH,
        838,
        "A bidirectional control character can disguise code.",
        "Remove it, or write it as an escape.",
    ),
    "B614": Entry(
        MEDIUM, 502, "`torch.load` runs whatever code the file holds.", "Pass `weights_only=True`."
    ),
    "B615": Entry(
        MEDIUM,
        494,
        "A model or data set is downloaded at no fixed revision.",
        "Pass a commit hash as `revision=`.",
    ),
    "B701": Entry(
        HIGH, 94, "Jinja does not escape what it renders.", "Pass `autoescape=select_autoescape()`."
    ),
    "B702": Entry(
        MEDIUM, 80, "Mako does not escape what it renders.", 'Pass `default_filters=["h"]`.'
    ),
    "B703": Entry(MEDIUM, 80, "A value that is not constant is marked as safe HTML.", _FORMAT),
    "B704": Entry(
        MEDIUM,
        79,
        "A value that is not constant becomes `Markup`.",
        'Use `Markup("...").format(value)`, which escapes the value.',
    ),
}

IMPACTS = {HIGH: 8, MEDIUM: 6, LOW: 3}
CONFIDENCES = {HIGH: 0.9, MEDIUM: 0.75, LOW: 0.5}
_UNDERRATED = ("B102", "B307", "B323")
"""They run text as code, or accept any certificate."""


def impact_of(test_id: str, severity: str) -> int:
    return IMPACTS[HIGH if test_id in _UNDERRATED else severity]


def noqa_aliases(*test_ids: str) -> tuple[str, ...]:
    """Ruff numbers its forms of these checks as bandit does, and has B703 within S308."""
    numbers = [one[1:] for one in test_ids] + ["308"] * ("B703" in test_ids)
    return tuple(f"noqa:S{number}" for number in dict.fromkeys(numbers))


def nosec_aliases(*test_ids: str) -> tuple[str, ...]:
    """The comments that silence a rule of ours where it finds what these checks are about."""
    return ("nosec", *(f"nosec:{one}" for one in test_ids), *noqa_aliases(*test_ids))
