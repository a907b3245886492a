"""Tells a real value from something of the same shape: checksums, ranges, and the look of a made-up secret.

Most processes never make a check, so the patterns are left for `re` to compile when they are first used.
"""

import ipaddress
import re

# A network's leading digits, then as many more as its numbers have.
_NETWORKS = (
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14}|6(?:\d{15}|\d{18})"
    r"|(?:2131|1800)\d{11}"
)
_MADE_UP = (
    r"(?i)x{5}|\*{3}|\.{3}|your|[_-]here|placeholder|change[_-]?(?:me|this)|replace|redacted|masked|dummy|^\$[{(]"
    r"|\{\{|^(?:pass(?:w(?:or)?d)?|pwd|secret|token|none|null|true|false|string|test)$"
)
# A real password may hold one of these by chance.
_FILLED_IN_LATER = r"^\$[A-Za-z_]|^[<{\[].*[>}\]]$|%[s(]|\{\w*\}|^%\w+%$"
_NUMBER_IN_A_NAME = r"(?:8|16|32|64|128|256|384|512|509)(?!\d)|(?<=[Mm][Dd])5|(?<=[Aa]uth)[02]"
_EXPRESSION = (
    r"""[$@%&*!(\[{]*[A-Za-z_]\w*(?:[?!]?(?:\.|->|::|\|\||&&|\?\?)\$?\w+|(?:->)?(?:\(.*\)|\[.*\]|\{.*\})|<.*>)*"""
    r"""(?:[(\[{<][$\w.'"(\[{]*)?[?!]?[;,:.)\]}`'*]*"""
)
_WELL_KNOWN_DEFAULTS = ("postgres", "minioadmin", "rabbitmq", "keycloak", "wordpress", "required", "undefined")
_NEXT_SETTING = r"[;,&|] ?[A-Za-z_][\w.-]{2,}[=:]|&[a-z]+=|&&|\|\||</"
_PATH_AFTER_HOST = r"^\d{2,5}[/?#]|://|@(?:[\w-]+[.:][\w.:-]+|localhost|\$[\w{}]+)[/?]|[/?][^@]*\?\w+=|^[^\d]*/$"
_NAME_IN_CODE = r"[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)+!?|[A-Za-z]*(?:_[A-Za-z]+\d{0,3})+|[a-z]+(?:8|16|32|64)"
_DATE_OR_VERSION = r"(?:19|20)\d\d-\d\d(?:-\d\d.*)?|\d\d-\d\d-(?:19|20)\d\d|v\d+"
_NOT_A_STREET = r"(?i)\b(?:the|a|an|of|to|on|in|per|down|way|lane|and|or|is|for)\b."


def digits_of(value: str) -> str:
    return re.sub(r"\D", "", value)


def passes_luhn(digits: str) -> bool:
    from_the_right = [int(digit) for digit in reversed(digits)]
    doubled = [sum(divmod(digit * 2, 10)) for digit in from_the_right[1::2]]
    return (sum(from_the_right[::2]) + sum(doubled)) % 10 == 0


def is_card(value: str) -> bool:
    digits = digits_of(value)
    return bool(re.fullmatch(_NETWORKS, digits)) and passes_luhn(digits)


def is_iban(value: str) -> bool:
    """ISO 13616: with its first four characters moved to the end, it leaves 1 when divided by 97."""
    plain = re.sub(r"\W", "", value)
    if not 15 <= len(plain) <= 34:
        return False
    # In lower case, one hash or phrase in 97 would pass.
    is_hash = re.fullmatch(r"[\da-f]+", plain) and not plain[2:].isdecimal()
    is_phrase = not plain.isupper() and len(digits_of(plain)) < 10
    if is_hash or is_phrase:
        return False
    as_number = "".join(str(int(char, 36)) for char in plain[4:] + plain[:4])
    return int(as_number) % 97 == 1


def is_ssn(value: str) -> bool:
    """Some areas, groups and serial numbers are never issued."""
    digits = digits_of(value)
    return digits[:3] not in ("000", "666") and digits[0] != "9" and digits[3:5] != "00" and digits[5:] != "0000"


def is_routing_number(value: str) -> bool:
    digits = digits_of(value)
    return sum(int(digit) * weight for digit, weight in zip(digits, (3, 7, 1) * 3, strict=True)) % 10 == 0


def is_dea_number(value: str) -> bool:
    digits = [int(digit) for digit in value[2:]]
    return (sum(digits[0:6:2]) + 2 * sum(digits[1:6:2])) % 10 == digits[6]


def is_phone(value: str) -> bool:
    """E.164 allows 15 digits. An unbroken run needs more of them, or any signed number would do."""
    number = re.split(r"[ex]", value)[0].lstrip("+")
    count = len(digits_of(number))
    if number.isdecimal():
        return count == 11 if number[0] == "1" else 9 <= count <= 15
    is_fraction = re.fullmatch(r"\d{2,}\.\d+|\d\.\d{1,9}|\d\.\d{11,}", number)
    return 8 <= count <= 15 and not is_fraction


def is_labelled_phone(value: str) -> bool:
    return 7 <= len(digits_of(value)) <= 20 and not re.fullmatch(_DATE_OR_VERSION, value)


def is_national_phone(value: str) -> bool:
    return 10 <= len(digits_of(value)) <= 12 and not re.match(r"\d\d[./-]\d\d[./-](?:19|20)\d\d", value)


def is_ipv6(value: str) -> bool:
    try:
        return bool(ipaddress.IPv6Address(value) and digits_of(value))
    except ValueError:
        return False


def is_email(value: str) -> bool:
    """`logo@2x.png` and `git@host` are not people."""
    return not re.search(r"^git@|\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service|patch|tgz)$", value)


def is_spelled_email(value: str) -> bool:
    """Not "look at the dot com years" or "find us at acme dot com"."""
    return not re.search(r"(?i)^(?:us|me|it|them|is|online) | at (?:the|an?) ", value)


def is_document_number(value: str) -> bool:
    return 5 <= len(value) <= 26 and len(digits_of(value)) >= 3 and not re.fullmatch(_DATE_OR_VERSION, value)


def is_policy_number(value: str) -> bool:
    """A short run of digits after "insurance" is a price."""
    return is_document_number(value) and (len(value) > 6 or not value.isdecimal())


def is_street(value: str) -> bool:
    """In lower case, "3 miles down the road" has the same shape."""
    return not re.search(_NOT_A_STREET, value.partition(",")[0])


def is_real(value: str) -> bool:
    """Neither a stand-in such as `your-key-here`, nor a variable that is filled in later."""
    if re.search(_MADE_UP, value):
        return False
    return not re.search(_FILLED_IN_LATER, value) or _is_scrambled(value)


def _is_scrambled(value: str) -> bool:
    """Digits stand among letters of both cases as in no name that a programmer would choose: twice, or for a letter."""
    bare = re.sub(_NUMBER_IN_A_NAME, "", value)
    has_odd_digits = len(re.findall(r"[A-Za-z]\d", bare)) >= 2 or re.search(r"[A-Za-z][013457][a-z]", bare)
    is_name = "_" in value and re.fullmatch(_NAME_IN_CODE, value.strip("$%{}<>[]"))
    return bool(has_odd_digits) and _has_both_cases(value) and not is_name


def is_env_line_password(value: str) -> bool:
    """For a whole line of an env file, which holds no code."""
    is_code = re.search(r"[;&|][A-Z_]{2,}=|\w\.\w+[(\[]|[(\[]['\"]|`.*`|^[.~]?/", value)
    return len(value) >= 6 and not is_code and is_env_password(value.rstrip(",;"))


def is_password_to_line_end(value: str) -> bool:
    """For all that follows the name on a line of a settings file, punctuation included."""
    if len(value) < 8 or re.search(_NEXT_SETTING, value) or "://" in value or not is_real(value):
        return False
    if re.fullmatch(_EXPRESSION, value):
        return _is_scrambled(value) and value[-1] not in ";,:" and not re.search(r"\.[a-z]{2}|[a-z]{5}.*\(", value)
    if re.match(r"[.~]?/|[bfru]?['\"]|\w*[(\[{]['\"]", value) or value[-1] in ";,":
        return False  # A path, or code.
    has_digit_by_letter = re.search(r"[A-Za-z]\d|\d[A-Za-z]", value)
    has_symbol_inside = re.search(r"[\w)][#^~;@!]\w", value)
    return bool(has_digit_by_letter or (has_symbol_inside and _has_both_cases(value)))


def is_password_within_line(value: str) -> bool:
    """More may follow on the line, so more of what is there could be code."""
    return _is_scrambled(value) and is_password_to_line_end(value)


def is_password_in_url(value: str) -> bool:
    """It holds a character that should have been escaped. `host:3000/@vite` is a port and a path."""
    return not re.search(_PATH_AFTER_HOST, value) and is_real(value)


def is_default_password(value: str) -> bool:
    return is_bare_password(value) or is_password_to_line_end(value)


def is_variables_password(value: str) -> bool:
    """A plain word counts too, unless it is a default that everyone knows, as in `${DB_PASSWORD:-postgres}`."""
    is_word = value.isalpha() and len(value) >= 8 and value not in _WELL_KNOWN_DEFAULTS and is_real(value)
    return is_word or is_default_password(value)


def is_random_key(value: str) -> bool:
    return len(value) >= 20 and value.isalnum() and is_random(value)


def is_issued_key(value: str) -> bool:
    """Random after its prefix, unlike `sk-learn-is-a-library`."""
    looks_random = re.search(r"[\dA-Z]", value[4:]) or re.search(r"[a-z]{20}", value)
    is_stand_in = re.search(r"(?i)x{8}|your[_-]|[_-]here", value)
    return bool(looks_random) and not is_stand_in


def is_key(value: str) -> bool:
    """Random enough for a key that only the name before it gives away."""
    if len(value) < 12 or re.search(r"\s|://|^[./~]", value) or not is_real(value):
        return False
    digits = len(digits_of(value))
    if re.fullmatch(_NAME_IN_CODE, value) and digits < 5:
        return False
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    capitals = len(re.findall(r"[A-Z]", value))
    return digits >= 2 or case_changes * 5 > len(value) or (case_changes >= 3 and capitals * 3 > len(value))


def _has_both_cases(value: str) -> bool:
    return value not in (value.lower(), value.upper())


def is_random(value: str) -> bool:
    """For a name that says little. Digits and both cases are mixed, as in no word, hash or fingerprint."""
    return len(re.findall(r"\d+", value)) >= 2 and _has_both_cases(value) and is_real(value)


def is_strong_password(value: str) -> bool:
    return len(value) >= 8 and is_random(value) and not re.search(r"[(\[{]", value)


def is_quoted_password(value: str) -> bool:
    prose = re.search(r"(?i)^\W*$|^[\s,)]|[\s(]$|\s.*\s.*\s.*\s|^(?:\D*[ _.-])?password(?:[ _.:-]\D*)?$", value)
    return len(value) >= 4 and not prose and is_real(value)


def is_bare_password(value: str) -> bool:
    """With no quotes, a plain word is more likely a variable or a type."""
    unusual = re.search(r"[A-Za-z].*[\d!@#%^+]|\d.*[A-Za-z]|^\d+$|^[a-z]{18,}$", value)
    name = re.sub(r"\[\w*\]$", "_x", value)
    return len(value) >= 6 and bool(unusual) and not re.fullmatch(_NAME_IN_CODE, name) and is_real(value)


def is_env_password(value: str) -> bool:
    return len(value) >= 4 and not re.fullmatch(_NAME_IN_CODE, value) and is_real(value)
