"""What a piece of text looks like: random, a password that a person chose, or a stand-in."""

import re
from itertools import pairwise

# For each letter, those that commonly follow it in English words and in identifiers.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstuy d:adeilorsu e:abcdefgiklmnopqrstuvwxy
    f:aefilorstuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:u k:eils l:acdeilopstuy
    m:abdeimopstu n:acdefgiklnopstuvy o:abcdfgiklmnoprstuvw p:aeiloprstuy q:u
    r:acdefgiklmnoprstuvy s:acefhiklmnopstuy t:acdefhilmoprstuy u:abcdefgilmnoprst v:aeio
    w:aehinors x:ceipt y:einpst z:e
"""
_COMMON_PAIRS = frozenset(
    entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:]
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SEPARATOR = re.compile(r"[-_./:]")
_HEX = re.compile(r"[0-9a-f-]+|[0-9A-F-]+")
_SHORT_WORD = re.compile(r"([A-Z]?[a-z]{1,5}|[A-Z]{1,5})\d{0,4}|\d+[a-z]?")
_FAKE = re.compile(
    r"example|sample|placeholder|change.?(me|this|it)|replace|dummy|fake|mock|redacted|your"
    r"|insert|todo|fixme|foobar|deadbeef|not.?(a.?)?(real|secret|secure)|invalid"
    r"|xxxxx|\*\*\*|\.\.\.|000000|123456|abcdef|qwerty|a1b2c3|1a2b3c|abc123",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"\$\{|\{\{|\{%|<%|#\{\w+\}|%\(\w+\)|\$\([\w -]+\)|\{[\w.]*\}|<[\w .-]+>|^\$[A-Za-z_]+\d*$"
    r"|^\$[A-Z_\d]+$|^%\w+%$|^@[\w.]+@$|^__\w+__$|^\[.*\]$|^\{.*\}$|^<.*>$|%[sd](?![A-Za-z\d])"
)
_DIGEST_OR_CIPHERTEXT = re.compile(
    r"\$(\d[a-z]?|y|argon2\w*|pbkdf2[\w-]*|scrypt|bcrypt[\w-]*|apr1|[PH])\$|\$ANSIBLE_VAULT"
    r"|(pbkdf2|argon2|bcrypt|scrypt|sha-?\d+|md5|scram-sha-\d+)\w*[$:=-]|md5[0-9a-f]{32}$"
    r"|\{\w+\}|ENC[\[(]|(encrypted|vault|enc|kms|secure):|gAAAAA|AQICAH|Ag[A-D][\w+/]{200}"
    r"|\*[0-9A-F]{40}$|![A-Za-z\d]{40}$",
    re.IGNORECASE,
)
_PUBLIC = re.compile(
    r"pk[_.]|phc_|pub[-_]|sb_publishable_|ssh-|ecdsa-|age1|(tok|pm|pi|price|cus)_"
    r"|0x[0-9a-fA-F]{40}$|[13]x0{10}|6LeIxAcTAAAAA"
    # The storage key that Microsoft publishes for its emulators.
    r"|Eby8vdM02xNOcqFl|C2y6yDjf5/R\+ob0N"
)
_LOCATION = re.compile(
    r"[a-z][\w+.-]*://|(arn|urn|data|file|env|projects|secrets?)[:/]|[.~]{1,2}/|[A-Za-z]:\\"
    r"|/[a-z_.-]+/|[\w.+-]+@[a-z\d-]+\.[a-z.]+$"
    r"|[\w./-]+\.(pem|key|json|txt|crt|p12|jks|ya?ml|html|py|js|png|svg)$"
)
_PATTERN = re.compile(r"\\[dwsb]|\[\^|[aA]-[zZ]|0-9|\(\?[:=!P<]|\.[*+]\??[)$]")
_LEET = str.maketrans("@40$531", "aaossei")
_STOCK_PASSWORD = re.compile(
    r"(my|the|a)?(strong|secure|super|new|old)?"
    r"(pass(word|wd)?|secret|admin(istrator)?|root|guest|user|postgres|mysql|oracle|welcome|letmein)"
)
_NOT_CHOSEN = re.compile(
    r"password|passwd|test|demo|local|default|^dev|^\d{4}-\d\d-", re.IGNORECASE
)
_LONGEST = 4096


def is_word(piece: str) -> bool:
    """Whether a run of letters could be a word, or words written together."""
    rare = sum(a + b not in _COMMON_PAIRS for a, b in pairwise(piece.lower()))
    return len(piece) >= 3 and piece.isalpha() and rare <= (len(piece) + 1) // 6


def is_random(text: str) -> bool:
    """Whether a machine made it: varied, and neither words nor an alphabet."""
    pieces = _PIECE.findall(text)
    size = sum(map(len, pieces))
    if size < 8 or len(set(text)) < 7 or not any(map(str.isalpha, pieces)):
        return False
    if sum(abs(ord(b) - ord(a)) <= 1 for a, b in pairwise(text)) > len(text) * 0.55:
        return False
    if _HEX.fullmatch(text):
        return True
    parts = _SEPARATOR.split(text)
    if len(parts) > 1 and all(
        not one or is_word(one) or _SHORT_WORD.fullmatch(one) for one in parts
    ):
        return False
    words = [one for one in pieces if is_word(one)]
    if len(pieces) == 1:
        rare = sum(a + b not in _COMMON_PAIRS for a, b in pairwise(text.lower()))
        return size >= 16 and rare >= size / 3
    # Three letters make a word by chance too often to count in full.
    in_words = sum(len(one) if len(one) > 3 else 1.5 for one in words)
    return in_words < size * (0.5 if size >= 20 else 0.4) and len(pieces) >= 4


def is_chosen_password(text: str) -> bool:
    """Whether it is what a person makes up to pass a password policy, and no stock answer."""
    if not 8 <= len(text) <= 64 or _NOT_CHOSEN.search(text):
        return False
    stem = text.rstrip("0123456789!@#$%*._-").lower().translate(_LEET)
    if _STOCK_PASSWORD.fullmatch(stem) or not re.search(r"[a-z]", text):
        return False
    has_symbol = bool(re.search(r"[!@#$%^&*?]", text))
    has_digit = bool(re.search(r"\d", text))
    has_capital = text != text.lower()
    has_leet = len(re.findall(r"[A-Za-z][013457][a-z]", text)) >= 2
    ends_in_number = bool(re.fullmatch(r"[A-Za-z_-]{5,}\d{2,4}", text))
    if re.search(r"[()\[\]{}=/\\:,|]", text):
        return False
    return has_digit and (has_symbol or has_leet or (has_capital and ends_in_number))


def is_fake(text: str) -> bool:
    return bool(_FAKE.search(text))


def grants_nothing(text: str) -> bool:
    """Whether it is prose, a stand-in, a reference, a hash, ciphertext or public by design."""
    if len(text) > _LONGEST or not (text.isascii() and text.isprintable()) or " " in text:
        return True
    return bool(
        is_fake(text)
        or _TEMPLATE.search(text)
        or _DIGEST_OR_CIPHERTEXT.match(text)
        or _PUBLIC.match(text)
        or _LOCATION.match(text)
        or _PATTERN.search(text)
    )
