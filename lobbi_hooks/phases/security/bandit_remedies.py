"""The cure of each of bandit's checks: an action, and how to show it in the user's own line."""

from lobbi_hooks.core.finding import SAME_CODE, Remedy
from lobbi_hooks.core.sketching import (
    DROPPED,
    KEPT,
    Swap,
    call_swaps,
    followed_by,
    under_comment,
)


def _like(code: str) -> str:
    return under_comment(f"Instead, as in: {code}")


def _passing(argument: str) -> str:
    return f"{{call}}({KEPT}, {argument})"


def _defused(module: str) -> str:
    return under_comment(f"Keep the calls, with: from defusedxml import {module}")


# `{call}` is what the code calls. A change is a swap, a sketch around `SAME_CODE`, or what takes
# the call's place, with its arguments as `KEPT`.
_TABLE: dict[str, tuple[str, str | Swap]] = {
    "B101": ("Raise an exception instead of asserting", _like("if not ...: raise ValueError")),
    "B102": ("Replace exec() with a table of functions", "ACTIONS[name](*arguments)"),
    "B103": ("Narrow the permissions that {call} grants", _like("os.chmod(path, 0o600)")),
    "B104": ("Take the listening address from configuration", _like('os.environ["HOST"]')),
    "B105 B106 B107": ("Read the password from the environment", _like('os.environ["PASSWORD"]')),
    "B108": ("Make the temporary path with tempfile", _like("tempfile.mkdtemp()")),
    "B110 B112": (
        "Log or narrow the swallowed exception",
        under_comment("Name the exception that is expected, or call logger.exception()."),
    ),
    "B113": ("Give {call} a timeout", _passing("timeout=10")),
    "B201": (
        "Take Flask's debug flag from the environment",
        ("debug=True", 'debug=os.environ.get("DEBUG") == "1"'),
    ),
    "B202": ("Filter the entries that {call} unpacks", _passing('filter="data"')),
    "B403": ("Use JSON instead of pickle", _like("import json")),
    "B301 B302": ("Use JSON instead of {call}", _like("json.loads(text)")),
    "B303 B324": ("Replace {call} with SHA-256", _like("hashlib.sha256(data)")),
    "B304 B305 B413": (
        "Encrypt with AES-GCM from cryptography",
        _like("AESGCM(key).encrypt(nonce, data, None)"),
    ),
    "B306": ("Replace mktemp() with mkstemp()", _like("descriptor, path = tempfile.mkstemp()")),
    "B307": ("Replace eval() with ast.literal_eval()", ("eval", "ast.literal_eval")),
    "B308 B703": ("Build the HTML with format_html()", _like('format_html("<b>{}</b>", value)')),
    "B310": (
        "Check the scheme of the URL that {call} opens",
        f'if urlsplit(url).scheme != "https":\n    raise ValueError(url)\n{SAME_CODE}',
    ),
    "B311": ("Draw from secrets instead of {call}", ("random.", "secrets.SystemRandom().")),
    "B312 B401": ("Replace Telnet with SSH", _like("paramiko.SSHClient()")),
    "B313 B314 B405": ("Parse XML with defusedxml", _defused("ElementTree")),
    "B315": ("Parse XML with defusedxml", _defused("expatreader")),
    "B316 B407": ("Parse XML with defusedxml", _defused("expatbuilder")),
    "B317 B406": ("Parse XML with defusedxml", _defused("sax")),
    "B318 B408": ("Parse XML with defusedxml", _defused("minidom")),
    "B319 B409": ("Parse XML with defusedxml", _defused("pulldom")),
    "B321 B402": ("Replace FTP with SFTP or HTTPS", _like("paramiko.SSHClient().open_sftp()")),
    "B323": ("Verify certificates", ("_create_unverified_context", "create_default_context")),
    "B404 B603 B606": (
        "Fix the program and options that are run",
        under_comment('Name the program and its options here, and put "--" before the values.'),
    ),
    "B411": ("Patch xmlrpc with defusedxml", followed_by("defusedxml.xmlrpc.monkey_patch()")),
    "B412": (
        "Serve through WSGI instead of CGI",
        _like("wsgiref.simple_server.make_server(host, port, app)"),
    ),
    "B415": ("Replace IPMI with Redfish", ""),
    "B501": ("Verify the certificate in {call}", ("verify=False", "verify=True")),
    "B502 B503 B504": ("Use the default TLS context", _like("ssl.create_default_context()")),
    "B505": (
        "Lengthen the key that {call} makes",
        under_comment("Ask for 3072 bits, or a curve of 256."),
    ),
    "B506": ("Replace {call} with yaml.safe_load()", _like("yaml.safe_load(stream)")),
    "B507": ("Reject unknown SSH hosts", ("AutoAddPolicy", "RejectPolicy")),
    "B508 B509": ("Use SNMP 3 with both keys", "UsmUserData(user, auth_key, privacy_key)"),
    "B601": (
        "Quote the values in the command of {call}",
        under_comment("Pass each value in the command through shlex.quote()."),
    ),
    "B602 B604 B605 B609": (
        "Run the command of {call} without a shell",
        _like("subprocess.run([program, *arguments])"),
    ),
    "B607": ("Give the full path of the program", _like("shutil.which(program)")),
    "B608": (
        "Bind the values of the SQL",
        under_comment("Write a placeholder for each value, and run it as execute(sql, values)."),
    ),
    "B610": ("Bind the values given to extra()", _like('extra(where=["x = %s"], params=[x])')),
    "B611": ("Bind the values given to RawSQL()", _like('RawSQL("x = %s", [x])')),
    "B612": ("Verify the configuration that {call} accepts", _passing("verify=check_signature")),
    "B613": ("Remove the bidirectional control character", ""),
    "B614": ("Load only weights with {call}", _passing("weights_only=True")),
    "B615": ("Pin the revision that {call} downloads", _passing('revision="<commit hash>"')),
    "B701": ("Turn on Jinja's autoescaping", _passing("autoescape=jinja2.select_autoescape()")),
    "B702": ("Turn on Mako's escaping", _passing('default_filters=["h"]')),
    "B704": ("Build the HTML with Markup.format()", _like('Markup("<b>{}</b>").format(value)')),
}
_BY_ID = {test_id: entry for ids, entry in _TABLE.items() for test_id in ids.split()}


def _either_quote(old: str, new: str) -> tuple[Swap, ...]:
    return (old, new), (old.replace('"', "'"), new)


# These are tried first: the code may have an argument that is to change.
_SWAPS: dict[str, tuple[Swap, ...]] = {
    "B104": _either_quote('"0.0.0.0"', 'os.environ.get("HOST", "127.0.0.1")'),  # nosec B104: a swap
    "B113": (("timeout=None", "timeout=10"),),
    "B614": (("weights_only=False", "weights_only=True"),),
    "B615": _either_quote('revision="main"', 'revision="<commit hash>"'),
    "B701": (("autoescape=False", "autoescape=jinja2.select_autoescape()"),),
}
_SUCCESSORS = {
    "hashlib.md5": "hashlib.sha256",
    "hashlib.sha1": "hashlib.sha256",
    "pickle.load": "json.load",
    "pickle.loads": "json.loads",
    "marshal.load": "json.load",
    "marshal.loads": "json.loads",
}
_FIRST_STEPS = {
    "B301": "See who can write this data. To move to JSON, change what writes it too.",
    "B324": "If the hash protects nothing, pass `usedforsecurity=False`; else see what stores "
    "or compares it, since SHA-256 gives other values.",
}
_ARGUMENTS = "[program, *arguments]"


def without_shell(callee: str, arguments: str = _ARGUMENTS) -> tuple[Swap, ...]:
    """A call of `subprocess` keeps its other arguments."""
    if callee.rpartition(".")[2] == "system":
        return call_swaps(callee, f"subprocess.call({arguments})", DROPPED)
    new = f"{{call}}({arguments},{KEPT}shell=False{KEPT})"
    return call_swaps(callee, new, f"{DROPPED},{KEPT}shell=True{KEPT}")


def remedy_of(test_id: str, callee: str, path: str) -> Remedy:
    """The hits of one check on one callee in one file share it."""
    action, change = _BY_ID[test_id]
    action = action.replace("{call}", f"{callee}()" if callee else "the code") + f" in {path}"
    sketch, swaps = "", _SWAPS.get(test_id, ())
    if isinstance(change, tuple):
        swaps += (change,)
    elif SAME_CODE in change:
        sketch = change
    elif change and callee:
        swaps += call_swaps(callee, change)
    if successor := _SUCCESSORS.get(callee):
        swaps += call_swaps(callee, f"{successor}({KEPT})")
    if test_id in ("B602", "B605") and callee:
        swaps += without_shell(callee)
    return Remedy(action, sketch, first_step=_FIRST_STEPS.get(test_id, ""), swaps=swaps)
