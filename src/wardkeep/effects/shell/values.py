"""Words and output streams are plain strings, with marks in them for what is not known or must be followed.

The marks are Unicode noncharacters and private-use characters, which are taken out of any text that is read.
Being characters, they travel through variables, pipes and files with no further bookkeeping.
"""

import re

from wardkeep.effects.env import UNKNOWN
from wardkeep.privacy.secret_rules import SECRET_NAME

ANY_NAME = "\ufdd1"
"""Some number or name with no slash in it, as from `$$` or `date`."""
FETCHED = "\ufdd2"
"""It came from the network, or was decoded."""
ENVIRONMENT = "\ufdd3"
"""The whole environment."""
SETUP = "\ufdd4"
"""Shell code that a local tool prints for `eval`."""
CREDENTIAL = "\ufdd5"
"""One value out of an env file, which may go to its own service."""
REWORKED = "\ufdd6"
"""The secret in it may no longer be in `NAME=value` lines."""
UNSIFTED = "\ufdd7"
"""All of an environment's values, before any search has picked from them."""

SECRET_BASE = 0xF0000
"""From here up, the content of the nth secret file of a call."""
LISTING_BASE = 0x100000
"""From here up, the paths that the nth `find` or the like would print."""

_MARK = re.compile("[\ufdd0-\ufdd7\U000f0000-\U0010ffff]")
_TAINT = re.compile("[\ufdd2-\ufdd7\U000f0000-\U000fffff]")
_SECRET = re.compile("[\U000f0000-\U000fffff]")
_LISTING = re.compile("[\U00100000-\U0010ffff]")
_VARIABLE = re.compile(rf"{UNKNOWN}\$([A-Z\d_]+)")
# PWD is a folder, and GOOGLE_APPLICATION_CREDENTIALS a path.
_SECRET_VARIABLE = re.compile(rf"(?!PWD$|\w*CREDENTIALS$)(?=[A-Z\d_]+$)\w*(?i:{SECRET_NAME})")
_ESCAPE = re.compile(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U000[\da-fA-F]{5}|0?[0-7]{1,3}|.)", re.DOTALL)
_ESCAPES = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unmarked(text: str) -> str:
    return text if text.isascii() else _MARK.sub("\ufffd", text)


def is_known(text: str) -> bool:
    return text.isascii() or not _MARK.search(text)


def shown(text: str) -> str:
    """For a person to read: a wildcard for some name, an ellipsis for a listing, and no other mark."""
    if text.isascii():
        return text
    return _MARK.sub("", _LISTING.sub("…", text.replace(ANY_NAME, "*")))


def taint(*texts: str) -> str:
    """The marks that survive a program whose output cannot be worked out."""
    return "".join(dict.fromkeys(mark for text in texts if not text.isascii() for mark in _TAINT.findall(text)))


def derived(*texts: str) -> str:
    """The output of a program that read these, where that cannot be worked out."""
    return UNKNOWN + taint(*texts)


def secrets_in(text: str) -> list[int]:
    return [] if text.isascii() else [ord(mark) - SECRET_BASE for mark in dict.fromkeys(_SECRET.findall(text))]


def listings_in(text: str) -> list[int]:
    return [] if text.isascii() else [ord(mark) - LISTING_BASE for mark in _LISTING.findall(text)]


def carries_secret(*texts: str) -> bool:
    """Whether these hold a secret or the whole environment."""
    return any(ENVIRONMENT in text or secrets_in(text) for text in texts)


def reworked(text: str) -> str:
    return text + REWORKED if carries_secret(text) else text


def names_secret(variable: str) -> bool:
    """The agent's environment is not consulted, so a name is all there is to go by."""
    return len(variable) < 100 and _SECRET_VARIABLE.fullmatch(variable) is not None


def secret_variables(text: str) -> list[str]:
    """Those of the agent's environment whose values are in the text as they are."""
    return [] if text.isascii() else [name for name in _VARIABLE.findall(text) if names_secret(name)]


def quoted_secrets(*texts: str) -> str:
    """What survives of those variables where a text is passed on whole."""
    return "".join(f" {UNKNOWN}${name}" for text in texts for name in secret_variables(text))


def passed_on(*texts: str) -> str:
    """The output of a text tool, which may be all that went in."""
    return derived(*texts) + quoted_secrets(*texts)


def unescaped(text: str) -> str:
    """Backslash escapes, as in `$'…'` and `printf`."""
    return _ESCAPE.sub(lambda match: unmarked(_escaped_character(match)).encode(errors="replace").decode(), text)


def _escaped_character(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) > 1 and code[0] in "xuU":
        return chr(int(code[1:], 16))
    if code[0] in "01234567":
        return chr(int(code, 8))
    return _ESCAPES.get(code, match[0])
