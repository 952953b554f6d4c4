"""What a piece of text looks like: random, a password that a person chose, or a stand-in."""

import re
from functools import lru_cache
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
_SEPARATOR = r"[-_./:]"
_HEX = r"[0-9a-f-]+|[0-9A-F-]+"
_SHORT_WORD = r"([A-Z]?[a-z]{1,14}|[A-Z]{1,14})\d{0,4}|\d+[a-z]?"
_FAKE = (
    r"(?i)example|sample|placeholder|change.?(me|this|it)|replace|dummy|fake|mock|redacted|your"
    r"|insert|todo|fixme|foobar|deadbeef|not.?(a.?)?(real|secret|secure)|invalid"
    r"|xxxxx|\*\*\*|\.\.\.|000000|123456|abcdef|qwerty|a1b2c3|1a2b3c|abc123"
)
_TEMPLATE = (
    r"\$\{|\{\{|\{%|<%|#\{\w+\}|%\(\w+\)|\$\([\w -]+\)|\{[\w.]*\}|<[\w .-]+>|^\$[A-Za-z_]+\d*$"
    r"|^\$[A-Z_\d]+$|^%\w+%$|^@[\w.]+@$|^__\w+__$|^\[.*\]$|^\{.*\}$|^<.*>$|%[sd](?![A-Za-z\d])"
)
_DIGEST_OR_CIPHERTEXT = (
    r"(?i)\$(\d[a-z]?|y|argon2\w*|pbkdf2[\w-]*|scrypt|bcrypt[\w-]*|apr1|[PH])\$|\$ANSIBLE_VAULT"
    r"|(pbkdf2|argon2|bcrypt|scrypt|sha-?\d+|md5|scram-sha-\d+)\w*[$:=-]|md5[0-9a-f]{32}$"
    r"|\{\w+\}|ENC[\[(]|(encrypted|vault|enc|kms|secure):|gAAAAA|AQICAH|Ag[A-D][\w+/]{200}"
    r"|\*[0-9A-F]{40}$|![A-Za-z\d]{40}$"
)
_PUBLIC = (
    r"pk[_.]|phc_|pub[-_]|sb_publishable_|ssh-|ecdsa-|age1|(tok|pm|pi|price|cus)_"
    r"|0x[0-9a-fA-F]{40}$|[13]x0{10}|6LeIxAcTAAAAA"
    # The storage key that Microsoft publishes for its emulators.
    r"|Eby8vdM02xNOcqFl|C2y6yDjf5/R\+ob0N"
)
_LOCATION = (
    r"[a-z][\w+.-]*://|(arn|urn|data|file|env|projects|secrets?)[:/]|[.~]{1,2}/|[A-Za-z]:\\"
    r"|/[a-z_.-]+/|[\w.+-]+@[a-z\d-]+\.[a-z.]+$"
    r"|[\w./-]+\.(pem|key|json|txt|crt|p12|jks|ya?ml|html|py|js|png|svg)$"
)
# A range counts only in brackets: `0-9` also turns up in UUIDs and URL-safe tokens.
_PATTERN = (
    r"\\[dwsb]|\[\^|\[[^\[\]]*(a-[fz]|A-[FZz]|0-9)|\(\?[:=!P<]|\.[*+]\??[)$]|[<>=~@]=?\d+\.\d"
    # A rate, such as the limit on resetting a password.
    r"|^\d+/\d*(s|m|h|d|sec|min|second|minute|hour|day)\b"
)
# JSON often spells the letters of other scripts so.
_ESCAPED_LETTER = r"\\u(?!00[0-7])[0-9a-fA-F]{4}"
_LEET = str.maketrans("@40$531", "aaossei")
_ENDINGS = "0123456789!@#$%*._-"
_TYPED = re.compile(r"(?=.*[a-z])(?=.*\d)[A-Za-z\d!@$][\w!@#$%^&*?.+~-]{7,63}")
_STOCK_PASSWORD = (
    r"(my|the|a)?(strong|secure|new|old)?"
    r"(pass(word|wd)?|secret|admin(istrator)?|root|guest|user|postgres|mysql|oracle|welcome|letmein)"
)
_NOT_CHOSEN = r"(?i)test|demo|local|default|^dev|^\d{4}-\d\d-|(sha|aes|base)-?\d"
_LONGEST = 4096


def _rare_pairs(letters: str) -> int:
    return sum(a + b not in _COMMON_PAIRS for a, b in pairwise(letters.lower()))


@lru_cache(maxsize=8192)
def is_word(piece: str) -> bool:
    """Whether a run of letters could be a word, or words written together."""
    return len(piece) >= 3 and piece.isalpha() and _rare_pairs(piece) <= (len(piece) + 1) // 6


def is_random(text: str) -> bool:
    """Whether a machine made it: varied, and neither words nor an alphabet."""
    pieces = _PIECE.findall(text) if len(text) >= 8 else []
    size = sum(map(len, pieces))
    if size < 8 or len(set(text)) < 7 or not any(map(str.isalpha, pieces)):
        return False
    if not re.fullmatch(_HEX, text) and (
        _is_mostly_words(text, pieces, size) or _is_compound_name(text) or _is_respelled(text)
    ):
        return False
    return sum(abs(ord(b) - ord(a)) <= 1 for a, b in pairwise(text)) <= len(text) * 0.55


def _is_mostly_words(text: str, pieces: list[str], size: int) -> bool:
    if len(pieces) == 1:
        return size < 16 or _rare_pairs(text) < size / 3
    # Three letters make a word by chance too often to count in full.
    in_words = (len(piece) if len(piece) > 3 else 1.5 for piece in pieces if is_word(piece))
    return len(pieces) < 4 or sum(in_words) >= size * (0.5 if size >= 20 else 0.4)


def _is_compound_name(text: str) -> bool:
    """`0004_alter_proxy`, or a resource's name with a generated ending."""
    parts = [part for part in re.split(_SEPARATOR, text) if part]
    if len(parts) > 1 and all(is_word(part) or re.fullmatch(_SHORT_WORD, part) for part in parts):
        return True
    has_word = any(len(part) > 4 and is_word(part) for part in parts)
    return len(parts) > 2 and has_word and text.islower() and max(map(len, parts)) <= 10


def _is_respelled(text: str) -> bool:
    """Words with digits and signs for some of their letters."""
    pieces = _PIECE.findall(text.rstrip(_ENDINGS).translate(_LEET))
    in_words = sum(len(piece) for piece in pieces if is_word(piece))
    return in_words >= max(6, sum(map(len, pieces)) * 0.8)


def is_chosen_password(text: str) -> bool:
    """Whether it is what a person makes up to pass a password policy, and no stock answer."""
    if not _TYPED.fullmatch(text) or re.search(_NOT_CHOSEN, text):
        return False
    if re.fullmatch(_STOCK_PASSWORD, text.rstrip(_ENDINGS).lower().translate(_LEET)):
        return False
    if re.search(r"[!@#$%^&*?]", text):
        return True
    is_respelled = len(re.findall(r"[A-Za-z][013457](?=[a-z])", text)) >= 2
    is_numbered = re.fullmatch(r"[A-Z][A-Za-z_]{4,}\d{2,4}", text)
    return bool(is_respelled or is_numbered) and "passw" not in text.lower()


def is_fake(text: str) -> bool:
    return bool(re.search(_FAKE, text))


def is_template(text: str) -> bool:
    return bool(re.search(_TEMPLATE, text))


def is_prose(text: str) -> bool:
    return len(text) > _LONGEST or not (text.isascii() and text.isprintable()) or " " in text


def grants_nothing(text: str) -> bool:
    """Whether it is prose, a stand-in, a reference, a hash, ciphertext or public by design."""
    return bool(
        is_prose(text)
        or is_fake(text)
        or is_template(text)
        or re.match(_DIGEST_OR_CIPHERTEXT, text)
        or re.match(_PUBLIC, text)
        or re.match(_LOCATION, text)
        or re.search(_PATTERN, text)
        or re.search(_ESCAPED_LETTER, text)
    )
