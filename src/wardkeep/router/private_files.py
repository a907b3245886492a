"""What makes a repository's file private, beyond the values that redaction finds in it."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from wardkeep.privacy.redaction import find
from wardkeep.router.private_matters import data_in
from wardkeep.router.scores import PRIVATE, Finding
from wardkeep.router.vocabulary import pattern

_EDGE_CHARACTERS = 2000
"""A marking stands at the top or the bottom of a document."""
_TITLE_LINES = 5
_LONGEST_HEADING = 40
_RECORD_CHARACTERS = 200
"""A field that is this near to a person's name is taken to be theirs."""
_DOCUMENT = re.compile(
    r"[^.]*|.*\.(md|markdown|txt|rst|adoc|org|tex|rtf|html?|eml|csv|tsv|psv|dat|jsonl?|ndjson|ipynb|vcf|xml|log"
    r"|ya?ml|sql)"
)
_COPY_ENDING = re.compile(r"(?:\.(?:bak|backup|old|orig|tmp|\d+)|~)+$")
_DATA_FILE = re.compile(r"\.(?:csv|tsv|psv|eml|jsonl|ndjson|txt|vcf)$")
_PRIVATE_PLACE = re.compile(r"(?<![a-z])(?:hr|payroll|salaries|payslips?|patients?|medical|personnel)(?![a-z])")
_CREDITS = re.compile(
    r"readme|authors|contribut|maintainers|owners|codeowners|licen[cs]e|notice|security|code.of|change"
    r"|history|package|composer|citation|pom"
)
_MARKING = (
    r"(?m)^\W{0,20}(?:\w+\W{1,3}){0,3}?confidential(?: \w+)?(?:\W{0,9}$|\s?[:(\u2013\u2014-])"
    r"|(?-i:\bCONFIDENTIAL\b)|\b(?:strictly|highly|company|and) confidential\b|\binternal (?:use )?only\b"
    r"|\bthis (?:memo|document|note|report|e-?mail|file) is confidential\b"
    r"|\bnot for (?:\w+ )?(?:distribution|release)\b|\battorney.client privilege|\bunder (?:an )?nda\b"
    r"|\bdo not (?:distribute|circulate|forward|disclose|share outside)\b"
    r"|^\W{0,20}classification\W{1,6}(?:restricted|secret|internal)\W{0,9}$"
    r"|^\W{0,20}(?:streng )?(?:vertraulich|confidentiel|confidencial)\W{0,9}$"
)
_ABOUT_A_PERSON = r"\b(?:patient|employee|client|colleague|he|she)\b(?: \S+){0,6} <condition>\b"
_PRIVATE_FIELD = (
    r"(?<![a-z])(?:diagnos[ie]s|icd\w*|medications?|prescriptions?|symptoms?|treatments?|allerg(?:y|ies)|disabilit\w+"
    r"|salar(?:y|ies)|wages?|compensation|income|bonus|(?:gross|net|base|annual).pay|credit.score"
    r"|religion|ethnicity|sexual.orientation|criminal.record|performance.rating)(?![a-z])"
)
# What stands between a field and its value in YAML, TOML, JSON, XML, a form, or code.
_IS = r"""["'*]{0,2} ?[:=>][ "'*\[]{0,6}"""
_FULL_NAME = re.compile(rf"(?i:name|patient|employee){_IS}[A-Z][^\W\d_]+,? [A-Z][^\W\d_]+")
_FIELD_WITH_A_VALUE = re.compile(rf"(?i)({_PRIVATE_FIELD}){_IS}[\w$€£]")
_JSON_FIELD = re.compile(r'"([^"\n]{1,40})"\s*:\s*(?:"[^"]|\d)')
_YAML_FIELD = re.compile(r"""(?m)^[ -]*([\w ]{1,40}): +(?:["'][^"']|[$€£]?\d)""")
_SQL_COLUMNS = re.compile(r"(?i)\b(?:insert\s+into|copy)\s+\S{1,100}\s*\(([^()]{1,2000})\)")
_HTML_HEADING = re.compile(r"(?i)<th\b[^<>]{0,200}>([^<>]{1,40})</th>")
_RULER = re.compile(r"[|: ]*-{3}[-|: ]*")


def private_in(path: str, text: str) -> Iterator[Finding]:
    """Each reason names the file, and none a value in it."""
    yield from data_in(f"{path}\n{text}", path)
    name = _COPY_ENDING.sub("", posixpath.basename(path).lower())
    if "confidential" in re.split(r"[\W_]", path.lower()) or _is_marked(text):
        yield Finding("privacy", PRIVATE, f"{path} is marked confidential")
    if field := _field_of_a_named_person(text):
        yield Finding("privacy", PRIVATE, f"{path} holds a named person's {field}")
    if not _DOCUMENT.fullmatch(name):
        return  # Code names such fields and conditions without holding anyone's.
    if _DATA_FILE.search(name) and _PRIVATE_PLACE.search(path.lower()):
        yield Finding("privacy", PRIVATE, f"{path} is named like a file of staff or patient records")
    if fields := _private_fields(name, text):
        yield Finding("privacy", PRIVATE, f"{path} holds records of {', '.join(fields)}")
    if pattern(_ABOUT_A_PERSON).search(text):
        yield Finding("privacy", PRIVATE, f"{path} is about someone's private life")
    if not _CREDITS.match(name) and len(_mail_addresses(text)) > 1:
        yield Finding("privacy", PRIVATE, f"{path} lists mail addresses")


def _is_marked(text: str) -> bool:
    return any(pattern(_MARKING).search(edge) for edge in (text[:_EDGE_CHARACTERS], text[-_EDGE_CHARACTERS:]))


def _field_of_a_named_person(text: str) -> str:
    """In any format. The name is what tells a person's diagnosis from a bug's, and a record from a schema."""
    for person in _FULL_NAME.finditer(text):
        start = max(0, person.start() - _RECORD_CHARACTERS)
        if field := _FIELD_WITH_A_VALUE.search(text, start, person.end() + _RECORD_CHARACTERS):
            return field[1].lower()
    return ""


def _private_fields(name: str, text: str) -> list[str]:
    found = (pattern(_PRIVATE_FIELD).search(heading) for heading in _headings(name, text))
    return sorted({match[0].lower() for match in found if match})


def _headings(name: str, text: str) -> list[str]:
    """The names of a table's columns, or of the fields that hold values."""
    if name.endswith((".json", ".jsonl", ".ndjson")):
        return _JSON_FIELD.findall(text)
    if name.endswith((".yaml", ".yml")):
        return _YAML_FIELD.findall(text)
    if name.endswith((".html", ".htm", ".ipynb")):
        return _HTML_HEADING.findall(text)
    if name.endswith(".sql"):
        return [column for columns in _SQL_COLUMNS.findall(text) for column in columns.split(",")]
    lines = text.splitlines()
    rows = [above for above, line in pairwise(lines) if "|" in above and _RULER.fullmatch(line)]
    if name.endswith((".csv", ".tsv", ".psv", ".dat", ".txt")):
        rows += [line for line in lines[:-1][:_TITLE_LINES] if re.search(r"[,;\t|]", line)]
    return [cell for row in rows for cell in re.split(r"[,;\t|]", row) if len(cell.strip()) <= _LONGEST_HEADING]


def _mail_addresses(text: str) -> set[str]:
    return {text[span.start : span.end] for span in find(text, frozenset({"email"}))}
