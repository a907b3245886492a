"""The rules for personal data. A shape that many things share counts only after a label."""

from wardkeep.privacy.address_rules import ADDRESS_RULES
from wardkeep.privacy.checks import (
    is_card,
    is_dea_number,
    is_document_number,
    is_email,
    is_iban,
    is_ipv6,
    is_labelled_phone,
    is_national_phone,
    is_phone,
    is_policy_number,
    is_routing_number,
    is_spelled_email,
    is_ssn,
)
from wardkeep.privacy.labels import after_label, label_pattern
from wardkeep.privacy.rule import Rule

# A value that is one piece of a longer number, a hash, a UUID or a path.
_AFTER_PIECE = r"\d[.-]|[0-9a-f]{4}-|[+/_%$]"
_BEFORE_PIECE = r"[.-]\d|-[0-9a-f]{4}"
_AFTER_REFERENCE = (
    rf"{_AFTER_PIECE}|(?i:(?:order|invoice|part|sku|ticket|tracking|serial|isbn|build|seed|[\b_ ]id|^id)"
    r"(?:[ _]?(?:number|no|id))?(?: is)?\W{1,4})|[a-z]Id\W{1,4}"
)
_AFTER_VERSION = r"\w\.|[A-Za-z][/-]|[=~<>]=|(?i:version|\bver|release|section|build|firmware|upgraded to|\boid)\W{1,5}"

_CARD = r"\b(?:\d{4}(?:[ .-]{1,3}\d{4}){3}|\d{4}[ .-]\d{6}[ .-]\d{4,5}|[2-6]\d{12,18}|1800\d{11})\b"
_EXPIRY = r"(?:0?[1-9]|1[0-2]) ?[/|.-] ?(?:20)?\d\d\b"
_UNLABELLED_EXPIRY = _EXPIRY.replace(".", "")  # With a point and no label, it is an amount.
_MONTH = (
    r"(?i:jan|feb|mar|apr|ma[yig]|ju[nil]|aug|sep|o[ck]t|nov|de[czs]"
    r"|ene|a[bv]r|ago|aou|dic|fev|gen|giu|lug|set|ott|out|mei)[a-z]{0,7}\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATES = [
    r"\d{4} ?[./年년-] ?\d\d? ?[./月월-] ?\d\d?日?",
    r"\d\d?[./ -] ?\d\d?[./ -] ?(?:\d{4}|\d\d)\b",
    r"(?:19|20)\d{6}\b|\d{4}(?:19|20)\d\d\b",
    rf"{_DAY}[ /-]?(?:of |de )?(?:{_MONTH}|[\x80-\xff]{{3,8}}),?[ /-]?(?:de )?(?:\d{{4}}|'?\d\d)\b",
    rf"{_MONTH}[ -]{_DAY},?[ -]\d{{4}}\b",
]
_NORTH_AMERICAN = r"(?:\b1[ .-])?(?:\([2-9]\d\d\)[ -]?\d{3}[ .-]|\b[2-9]\d\d(?:-\d{3}-|\.\d{3}\.| [2-9]\d\d[ -]))\d{4}"
_DOCUMENT = r"(?:[A-Z]{1,5}[ .-]{1,2}){0,2}[A-Za-z*]{0,7}\d[A-Za-z\d]*(?:[ -][A-Z]{0,4}\d[A-Z\d]*|-[A-Z]+|\.\d{3,})*\b"
_DOMAIN = r"(?:(?:[A-Za-z\d-]+\.)+[A-Za-z]{2,24}\b|[\x80-\xff]{2,63}\.[\x80-\xff]{2})"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_EXTENSION = r"(?: ?(?:x|ext\.?) ?\d{1,5})?\b"
_IBAN_LENGTHS = {
    15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}  # fmt: skip
_IBANS = "|".join(
    rf"(?:{countries.replace(' ', '|')})\d\d(?:[ -]?[A-Z\d]){{{length - 4}}}"
    for length, countries in _IBAN_LENGTHS.items()
)
# How a cell or a field is put to the rules, after its heading.
_CELL = ': "'

PERSONAL_RULES = [
    Rule("payment_card", r"\b\d{4}(?:[ -]\d{4}){2}[ -](?:\d{4}[ -]\d{3}|\d{1,3})\b", "", is_card, _AFTER_PIECE),
    Rule("payment_card", _CARD, "", is_card, _AFTER_REFERENCE, _BEFORE_PIECE),
    # After a year, which the rule above takes for its first group.
    Rule("payment_card", r"\d{4}(?: \d{4}){3}\b", r"\b20\d\d ", is_card),
    Rule("payment_card", rf"{_CARD}|\d{{12}}\b", after_label("payment_card", 1)),
    # A spreadsheet takes it for a quantity, and groups it in thousands or adds ".0".
    Rule("payment_card", r"\d{1,3}(?:[,. ]?\d{3}){4,5}\b", r"""(?i:card)["']{0,2}: ["']{0,2}""", is_card),
    Rule("cvv", r"\d{3,4}\b", after_label("cvv", 0), not_before=_BEFORE_PIECE),
    Rule("cvv", r"\d{3,4}\b", rf"\b[3-6]\d{{3}}(?:[ -]?\d){{11,12}}[ ,;|]+{_EXPIRY}[ ,;|]+", not_before=r"\.\d"),
    Rule("card_expiry", _UNLABELLED_EXPIRY, r"\b[3-6]\d{3}(?:[ -]?\d){11,12}[ ,;|]+", not_before=r"[/.-]\d"),
    Rule(
        "card_expiry",
        rf"{_EXPIRY}|{_MONTH} 20\d\d\b|20\d\d[/-][01]\d\b|(?:0[1-9]|1[0-2])(?:2[5-9]|3\d)\b",
        after_label("card_expiry", 0),
        not_before=r"[/.-]\d",
    ),
    Rule(
        "card_expiry", r"(?:20)?\d\d?\b", r"""(?i:exp(?:iry|iration)?[ _-]?(?:month|year))["']{0,2} ?[:=] ?["']{0,2}"""
    ),
    # A number or a word may follow the last group, so only the country says where it ends.
    Rule("iban", rf"\b(?i:{_IBANS})\b", check=is_iban),
    # For countries that are not in the table.
    *(
        Rule("iban", rf"\b[A-Z]{{2}}\d\d(?:[ -][A-Z\d]{{4}}){{2,7}}{end}\b", check=is_iban)
        for end in ("", r"[ -][A-Z\d]{1,3}")
    ),
    Rule("iban", r"\b[A-Z]{2}\d\d[A-Z\d]{11,30}\b", check=is_iban),
    Rule("iban", r"[A-Za-z]{2}\d\d(?: ?[A-Za-z]{4})?(?: ?[A-Za-z]?\d){10,28}\b", after_label("iban", 2)),
    Rule("routing_number", r"\d(?:[ -]?\d){8}\b", after_label("routing_number", 4), is_routing_number),
    Rule(
        "routing_number",
        r"\d{8,9}\b|\d\d[ -]\d\d[ -]\d\d\b|\d{3}(?:-\d{3}| \d{3} \d\d)\b",
        after_label("routing_number", 0),
    ),
    Rule("medical_licence", _DOCUMENT, after_label("medical_licence", 3), is_document_number),
    Rule("medical_licence", r"\b[ABFGM][A-Z]\d{7}\b", "", is_dea_number, _AFTER_REFERENCE),
    # Brazil's councils go by state. With none, CRM is a sales tool.
    Rule("medical_licence", r"\d{4,6}\b", r"\bCRM[/-][A-Z]{2}:? "),
    Rule("insurance_id", r"[A-Z]{2}(?: \d\d){3} [A-D]\b", after_label("insurance_id", 3)),  # Britain's.
    Rule("insurance_id", _DOCUMENT, after_label("insurance_id", 3), is_policy_number),
    Rule("ssn", r"\d{3}(?:[ .-]?\d\d[ .-]?\d{4}|(?:[ .,-]\d{3}){2})\b", after_label("ssn", 4)),
    Rule("ssn", r"\b\d{3}(?:-\d\d-| \d\d )\d{4}\b", "", is_ssn, rf"{_AFTER_REFERENCE}|\d ", r"[ .-]\d|-\w"),
    # A spreadsheet drops the zeros in front.
    Rule("ssn", r"\d{7,8}", label_pattern("ssn") + _CELL, trail=r'(?:\.0)?"'),
    Rule("ssn", r"\d{4}\b", r"(?i:last (?:4|four) (?:digits )?of (?:\w+ )?(?:ssn|social)(?: is| are)?:? )"),
    # The two machine-readable lines of its photo page (ICAO 9303).
    Rule("passport", r"\bP<[A-Z]{3}[A-Z<]{39}(?:\s+[A-Z\d<]{44})?"),
    Rule("passport", _DOCUMENT, after_label("passport", 4), is_document_number),
    Rule("driving_licence", _DOCUMENT, after_label("driving_licence", 4), is_document_number),
    Rule("date_of_birth", "|".join(_DATES), after_label("date_of_birth", 4) + r"|\(b\. "),
    # A spreadsheet's serial number, which counts days from 1900.
    Rule("date_of_birth", r"[1-5]\d{4}(?:[.,]\d+)?|[3-9]\d{3}", label_pattern("date_of_birth") + _CELL, trail='"'),
    Rule(
        "email",
        r"(?:\b\w[\w.%+'-]{0,63}|[\x80-\xff]{1,32})(?:@|%40)" + _DOMAIN,
        check=is_email,
        not_after=r"://(?:[^\s/]*:[^\s/]*|[^\s/:]*:(?!\d{2,5}/)[^\s,]*)?",
        context=80,
        not_before=r"\(|:[\w~-]*/",
    ),
    Rule("email", r"\b\w[\w.+-]{0,63} ?[\[(](?i:at)[\])] ?[\w-]+(?:(?:\.| ?[\[(](?i:dot)[\])] ?)[A-Za-z]+)+"),
    Rule("email", r"\b\w[\w.+-]{0,63} at [\w-]{2,63} dot (?:com|org|net|edu|co dot uk)\b", check=is_spelled_email),
    Rule(
        "phone",
        rf"\+(?:[1-9]\d{{0,2}}| [1-9]\d{{0,2}} )(?:[ .-]?\(\d{{1,4}}\))?(?:[ ./-]?\d){{5,13}}{_EXTENSION}",
        "",
        is_phone,
        r"[\w)+]",
    ),
    Rule(
        "phone",
        rf"\(\+\d{{1,3}}\)(?:[ .-]?\d){{7,12}}\b|\b00[1-9]\d{{0,2}}[ -](?:[ .-]?\d){{8,11}}{_EXTENSION}",
        not_after=r"[\d.:] ?",
    ),
    Rule(
        "phone",
        rf"[+(]{{0,2}}\d(?:(?:[ ./()-]{{0,2}}| [/-] )\d){{6,14}}{_EXTENSION}",
        after_label("phone", 2),
        is_labelled_phone,
    ),
    Rule(
        "phone",
        _NORTH_AMERICAN + _EXTENSION,
        not_after=rf"{_AFTER_REFERENCE}|\d ",
        not_before=r"[ .-]\d",
    ),
    Rule(
        "phone",
        r"\b0[1-9](?:(?: \d\d){4}|(?:\.\d\d){4})\b|(?:\(0[1-9]\d{0,3}\) ?|\b0[1-9]\d{0,3}[ /-])\d{3,4}[ -]?\d{3,4}\b",
        check=is_national_phone,
        not_after=rf"{_AFTER_REFERENCE}|[\d:] ?(?<!: )",
        not_before=r"[ .:-]\d",
    ),
    # Loopback, netmasks and 0.0.0.0 say nothing about anyone.
    Rule(
        "ip_address",
        rf"\b(?:2[0-4]\d|1[013-9]\d|12[0-689]|[1-9]\d?)(?:\.{_OCTET}){{3}}\b",
        not_after=_AFTER_VERSION,
        context=14,
        not_before=r"\.\w|-[A-Za-z]",
    ),
    # As security reports write one. It has its own rule, to keep the common one quick.
    Rule("ip_address", r"\b\d{1,3}(?:\[?\.\]?\d{1,3}){2}\[\.\]\d{1,3}\b"),
    Rule(
        "ip_address",
        r"\b(?i:(?:[23][0-9a-f]|f[cde])[0-9a-f]{2}(?:::?[0-9a-f]{1,4}){2,7}|fe80::[0-9a-f]{1,4})\b",
        check=is_ipv6,
    ),
    *ADDRESS_RULES,
]
