import codecs

import pytest

from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.policy.source import Source

RULE = "rules:\n  - id: r\n    then: deny\n    "
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2", "p:1: format 2 is newer"),
        ("profile:strict", 'the file needs keys and values, not "profile:strict"'),
        ("approval:\n  timeout: 45", 'p:2: "timeout" needs a duration such as 45s'),
        ("profile: strict\nprofile: observe", 'p:2: "profile" is already set on line 1'),
        ("rules:\n\t- id: r", "p:2: a tab"),
        (RULE, 'p:2: "when" is missing'),
        (RULE + "when: {efect: db.write}", 'p:4: unknown key "efect"; did you mean "effect"?'),
        (RULE + "when: {effect: db.wirte}", 'did you mean "db.write"?'),
        (RULE + "when: {host: *.prod.example.com}", "p:4: YAML reads a leading * as an alias"),
        (RULE + "when: {host: \u201cprod\u201d}", "curly quotes"),
        (RULE + "when: {host: 'https://a.org'}", "leave out the scheme"),
        (RULE + "when: {tool: []}", "empty list"),
        (RULE + "when:\n      path:", 'p:5: "path" needs a list, not nothing'),
        (RULE + "when: {}\n    require: {a: {maxx: 1}}", 'p:5: unknown key "maxx"'),
        (RULE + "when: {}\n    require: {a: {max: ten}}", '"max" needs a number'),
        (RULE + "when: {}\n    require: {a: {every: {pattern: '(?=x)'}}}", "not a valid pattern"),
        (RULE + "when: {}\n    require: {a: {cidr: 10.0.0/8}}", "not a valid cidr"),
        (RULE + "when: {}\n    require: {a: {not_domain: 'https://a.org'}}", 'p:5: "https://a.org" is not a valid'),
        (RULE + "when: {}\n    require: {a: {not_domain: '*a.org'}}", "write it like example.com"),
        (RULE + "when: {}\n    require: {a: {not_scheme: 'http://'}}", "is more than a scheme"),
        (RULE + "when: {}\n    require: {a: {not_under: [~/a/**, ~/*/keys]}}", '"~/*/keys" has a wildcard'),
        ("limits: [{when: {}, max: 1, per: 0s}]", "give a longer window"),
        ("evidence: {feeds: {syslog: {to: 'tcp://a.example', ca: /ca.pem}}}", "only tls:// uses certificates"),
        ("evidence: {feeds: {otel: {to: 'http://a.example', ca: /ca.pem}}}", "only https:// uses"),
        (RULE + "when: {}\n  - {id: r, when: {}, then: ask}", 'p:5: "r" is already at p:2'),
        ("limits: [{when: {}, max: 1, per: fortnight}]", '"session", "day" or a duration'),
        ("a: !!python/object:os.system x", "as a tag"),
        ("a: " + "[" * 40, "more than 32 levels"),
        (BOMB, "500,000 values"),
    ],
    ids=range(29),
)
def test_mistake_is_named_with_its_line(text, message):
    with pytest.raises(InputError) as raised:
        Source(text, "p", "personal")
    assert message in str(raised.value)


CLEAN = "profile: strict\nrules:\n  - when: {path: café/**, arguments: {country: no}}\n    then: deny\n"


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("  ", "\u00a0\u00a0").encode(),
        f"---\n{CLEAN}limits:\n  # none yet\n...\n".replace(": strict", ":\tstrict").encode(),
    ],
)
def test_file_reads_the_same_however_it_was_saved(saved):
    assert Source(decode_text(saved), "p", "personal").file == Source(CLEAN, "p", "personal").file


def test_quantity_that_the_schema_accepts_can_be_read(world):
    world.policy("undo:\n  max_size: |\n    1MiB\nlimits:\n  - when: {}\n    max: 1\n    per: |\n      1h\n")
    world.write("notes.md", "text")
    assert world.submit("Bash", command="rm notes.md")["decision"] == "allow"


def test_unnamed_rules_whose_ids_begin_alike_by_chance_get_different_ids():
    def ids(*numbers):
        rules = "".join(f"  - {{when: {{tool: t{number}}}, then: deny}}\n" for number in numbers)
        return [rule.id for rule in Source(f"rules:\n{rules}", "policy.yaml", "personal").file.rules]

    assert ids(760) == ids(5863)
    assert len(set(ids(760, 5863))) == 2
