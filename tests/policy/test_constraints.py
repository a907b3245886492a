import os

import pytest

from wardkeep.globs import Pattern
from wardkeep.policy.constraints import Resolvers, breach_in

MEANS = Resolvers(Pattern, lambda path: [os.path.realpath(path)], lambda folder: [os.path.realpath(folder)])

# A constraint, values that meet it, and values that do not.
CASES = [
    ({"one_of": ["eur", "usd"]}, ["eur"], ["EUR", "gbp", ["eur"], 1]),
    ({"one_of": [1, 2]}, [1, 2.0], [True, "1", 3]),
    ({"not_one_of": ["root"]}, ["dev"], ["root", ["root"]]),
    ({"equals": False}, [False], [True, 0, "false"]),
    ({"prefix": ["a", "b"], "not_suffix": [".sh"]}, ["a.py", "b"], ["c", "a.sh", 1]),
    ({"suffix": ["@example.com"], "not_prefix": ["all"]}, ["me@example.com"], ["all@example.com", "me@x.org"]),
    ({"contains": ["x"], "not_contains": ["y"]}, ["axb"], ["ab", "xy", ["x"]]),
    ({"pattern": [r"ch_\w+"]}, ["ch_1"], ["ch_1\nmore", " ch_1", 5]),
    ({"not_pattern": ["(?i)drop"]}, ["select"], ["x; DROP y", 5]),
    ({"pattern": ["(a+)+b"]}, ["aab"], ["a" * 100_000]),
    ({"min_length": 1, "max_length": 2}, ["é", [1, 2]], ["", "abc", [], 5]),
    ({"min": 0, "max": 10}, [0, 9.5], [-1, 11, "5", True, float("nan"), float("inf"), 10**400]),
    ({"integer": True}, [1, 2.0], [1.5]),
    ({"under": ["/srv/app"]}, ["/srv/app", "/srv/app/a/../b"], ["/srv/app/../x", "/srv/app2", "/srv/app/\0", 1]),
    ({"not_under": ["/srv/app"]}, ["/srv/app2"], ["/srv/x/../app/a", "/srv/APP/a"]),
    ({"scheme": ["https"]}, ["HTTPS://a.org"], ["http://a.org", "a.org"]),
    ({"not_scheme": ["file", "http"]}, ["https://a.org"], ["file:/etc/passwd", "file:///etc/passwd", "a.org"]),
    ({"not_domain": ["bücher.example"]}, ["a.org"], ["https://BÜCHER.example", "xn--bcher-kva.example"]),
    (
        {"domain": ["example.com"]},
        ["https://example.com", "https://API.example.com./x", "example.com:8080"],
        [
            "https://example.com.evil.org",
            "https://example.com@evil.org",
            "https://evil.org\\@example.com",
            "notexample.com",
        ],
    ),
    ({"domain": ["*.example.com"]}, ["a.example.com"], ["example.com"]),
    (
        {"not_domain": ["evil.org"]},
        ["https://a.org"],
        ["https://a.evil.org", "https://%65vil.org", "https://ev\til.org", "https:/evil.org"],
    ),
    ({"cidr": ["10.0.0.0/8"]}, ["10.1.2.3", "http://10.0.0.1:80/"], ["11.0.0.1", "example.com"]),
    (
        {"not_cidr": ["127.0.0.0/8"]},
        ["http://example.com", "::2"],
        ["http://127.1", "http://0x7f000001", "http://2130706433/", "http://[::ffff:127.0.0.1]", "localhost:80"],
    ),
    ({"port": [443]}, ["https://a.org", "a.org:443", 443], ["https://a.org:8443", "a.org", "https://a.org:x"]),
    ({"not_port": [22]}, [80], ["ssh://a.org", "22"]),
    ({"every": {"suffix": [".md"]}, "max_length": 2}, [[], ["a.md"]], [["a.md", "b.sh"], "a.md", [1]]),
]


@pytest.mark.parametrize(("constraint", "good", "bad"), CASES, ids=[" ".join(case[0]) for case in CASES])
def test_constraint(constraint, good, bad):
    assert [value for value in good if breach_in({"x": value}, "x", constraint, MEANS)] == []
    assert [value for value in bad if not breach_in({"x": value}, "x", constraint, MEANS)] == []


def test_link_out_of_the_folder_is_not_under_it(tmp_path):
    (tmp_path / "out").symlink_to("/etc")
    assert breach_in({"x": f"{tmp_path}/out/passwd"}, "x", {"under": [str(tmp_path)]}, MEANS)


def test_missing_argument_fails_unless_optional():
    assert breach_in({}, "a.b", {"max": 1}, MEANS).reason == "a.b is missing"
    assert not breach_in({"a": {}}, "a.b", {"max": 1, "optional": True}, MEANS)
    assert breach_in({"a": '{"b": 5}'}, "a.b", {"max": 1, "optional": True}, MEANS)


def test_dotted_name_reaches_nested_values():
    assert breach_in({"a": [{"b": 5}]}, "a.0.b", {"max": 1}, MEANS).reason == "a.0.b must be at most 1"


def test_second_spelling_of_a_name_fails():
    assert breach_in({"amount": 1, "Amount": 999}, "amount", {"max": 5}, MEANS)
