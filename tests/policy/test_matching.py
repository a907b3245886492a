import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wardkeep.model import Call, Effect, Loss, Origin
from wardkeep.policy.index import RuleIndex
from wardkeep.policy.matching import Subject
from wardkeep.policy.schema import Rule
from wardkeep.policy.settings.match import Match

LETTERS = ["a", "A", "b", "ß", ".", " ", "/", "a" * 30]
TEXT = st.lists(st.sampled_from(LETTERS), max_size=4).map("".join)
GLOB = st.lists(st.sampled_from([*LETTERS, "*", "*", "**", "?", "[ab]", "{a,b}"]), min_size=1, max_size=3).map("".join)
PATH = TEXT.map("/{}".format)
FIELDS = st.dictionaries(
    st.sampled_from(["tool", "server", "command", "target", "path", "host"]),
    st.lists(GLOB, min_size=1, max_size=2).map(tuple),
    max_size=2,
).filter(lambda fields: "/" not in "".join(fields.get("host", ())))
EFFECT = st.builds(
    Effect,
    kind=st.just("file.delete"),
    target=TEXT,
    path=PATH,
    host=TEXT | st.just("?"),
    command=TEXT,
    traits=st.sampled_from([frozenset(), frozenset({"recursive"})]),
    loss=st.none() | st.builds(Loss, only_copies=st.tuples(PATH)),
)


@settings(max_examples=300, deadline=None)
@given(st.lists(FIELDS, min_size=1, max_size=20), EFFECT, TEXT, TEXT)
@pytest.mark.slow
def test_index_finds_every_rule_that_trying_them_all_would(matches, effect, tool, server):
    rules = [Rule(id=str(number), when=Match(**fields), then="deny") for number, fields in enumerate(matches)]
    subject = Subject(Call(tool=tool, server=server, origin=Origin(cwd="/", home="/")), effect, None)
    index = RuleIndex(rules, lambda glob: [f"/{glob}"])
    assert {scoped for scoped in index.rules if scoped.may_apply(subject)} <= {*index.candidates(subject)}
