"""surface.txt lists all that is public. Add a line for what is new; take none out."""

import inspect
import json
import re
from pathlib import Path
from typing import get_args

import pytest

import wardkeep
from tests.formats.kept import V2, unpack
from tests.support.commands import choices_of, every_command
from tests.support.pages import PAGES
from tests.support.programs import ROOT
from wardkeep import model, pytest_plugin, testing
from wardkeep.home import Home
from wardkeep.ledger.server.app import create_app
from wardkeep.ledger.server.members import Terms
from wardkeep.ledger.server.opening import Ledger, ensure_key
from wardkeep.ledger.server.problems import PROBLEMS
from wardkeep.policy.schema import json_schema
from wardkeep.privacy.rule import Category, DataClass
from wardkeep.record import life
from wardkeep.web.routes import application

PINNED = Path(__file__).with_name("surface.txt")
RESULTS = {
    "check()": "decision rule reason instead flags effects",
    "check().effects[0]": "kind target path host command traits",
    "redact()": "text spans",
    "redact().spans[0]": "category start end",
    "route()": "route scores reasons ambiguous runs_on scorer",
    "RefusedError()": "rule",
    "Question()": "reason rule effects tool arguments ticket tool_call_id",
}
WORDS = {
    "decisions": model.Decision,
    "effects": model.Kind,
    "traits": model.Trait,
    "states of a call": life.State,
    "whether it ran": life.Ran,
    "outcomes": model.OutcomeStatus,
    "classes of data": DataClass,
    "categories of data": Category,
}
# This last section is kept by hand: a command that is run in tests/fixtures/v2, and keys that its objects must have.
JSON_HEADING = "\n# Keys of --json\n"


def python_api():
    for name in wardkeep.__all__:
        if inspect.isclass(value := getattr(wardkeep, name)):
            yield f"class {name}({value.__base__.__name__})"
        else:
            bare = [one.replace(annotation=one.empty) for one in inspect.signature(value).parameters.values()]
            yield f"{name}{inspect.Signature(bare)}"
    yield from (f"{result}: {attributes}" for result, attributes in RESULTS.items())


def helpers_for_tests():
    yield from testing.__all__
    for name, method in inspect.getmembers(testing.IsolatedGate, inspect.isfunction):
        if not name.startswith("_"):
            yield f"IsolatedGate.{name}({', '.join(inspect.signature(method).parameters)})"
    yield from (f"fixture {name}" for name in vars(pytest_plugin) if name.startswith("wardkeep_"))


def variables():
    """Those that the manual names."""
    manual = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES if page.startswith("docs/"))
    return sorted(set(re.findall(r"WARDKEEP_[A-Z_]+", manual)))


def words():
    for name, choices in WORDS.items():
        yield f"{name}: {' '.join(get_args(choices))}"
    yield f"problems of a device: {' '.join(PROBLEMS)}"


def commands():
    for words, command in sorted(every_command()):
        yield " ".join([*words, *(one.metavar for one in command.params if one.param_type_name == "argument")])
        for one in command.params:
            choices = "|".join(choices_of(one))
            if one.param_type_name == "option":
                value = "" if one.is_flag else choices or one.metavar
                yield "  " + " ".join(
                    filter(None, (*one.opts, *one.secondary_opts, value, one.envvar and f"${one.envvar}"))
                )
            elif choices:
                yield f"  {one.metavar} {choices}"


def routes(app):
    lines = (f"{method} {route.path}" for route in app.routes for method in route.methods - {"HEAD"})
    return sorted(line for line in lines if "/static/" not in line)


def policy_keys(node, shapes, place, seen):
    """A line for each section. One that has the shape of an earlier section is left out."""
    if "$ref" in node and node["$ref"] not in seen:
        seen.add(node["$ref"])
        node = shapes[node["$ref"].rpartition("/")[2]]
    if keys := node.get("properties", {}):
        yield f"{place}: {' '.join(keys)}"
    inner = [(place, one) for one in (*node.get("anyOf", ()), node.get("items"), node.get("additionalProperties"))]
    for name, part in [*inner, *((f"{place}.{key}", part) for key, part in keys.items())]:
        if isinstance(part, dict):
            yield from policy_keys(part, shapes, name, seen)


def test_public_surface_is_as_pinned(tmp_path):
    schema = json_schema()
    ensure_key(key := str(tmp_path / "key.json"), "")
    with Ledger(str(tmp_path / "ledger.db"), key) as opened:
        ledger = create_app(opened, Terms(120, 1200))
    sections = {
        "Python: wardkeep": python_api(),
        "Python: wardkeep.testing": helpers_for_tests(),
        "Variables": variables(),
        "Commands": commands(),
        "Policy": policy_keys(schema, schema["$defs"], "policy", set()),
        "Words in policies and in JSON": words(),
        "Ledger": routes(ledger),
        "Dashboard: for its own page": routes(application(Home(tmp_path), bool)),
    }
    found = "\n".join(f"# {title}\n" + "".join(f"{line}\n" for line in lines) for title, lines in sections.items())
    found += JSON_HEADING + PINNED.read_text().partition(JSON_HEADING)[2]
    (tmp_path / PINNED.name).write_text(found)
    assert found == PINNED.read_text(), f"if it has only grown, copy {tmp_path / PINNED.name} over {PINNED}"


def test_results_have_the_pinned_attributes(world):
    made = {
        "check": wardkeep.check("ls", cwd=world.project),
        "redact": wardkeep.redact("ana@example.com"),
        "route": wardkeep.route("Explain DNS", cwd=world.project),
        "RefusedError": wardkeep.RefusedError("No."),
        "Question": wardkeep.Question(**dict.fromkeys(inspect.signature(wardkeep.Question).parameters, "")),
    }
    for result, attributes in RESULTS.items():
        name, member = re.fullmatch(r"(\w+)\(\)(?:\.(\w+)\[0\])?", result).groups()
        value = getattr(made[name], member)[0] if member else made[name]
        assert set(attributes.split()) <= set(dir(value)), result


@pytest.mark.slow
def test_json_has_the_pinned_keys(world):
    unpack(world, V2)
    world.env |= {"WARDKEEP_LEDGER_DATABASE": "../ledger/ledger.db", "WARDKEEP_LEDGER_KEY": "../ledger/key.json"}
    [stamp] = V2.glob("stamps/*.txt")
    placeholders = {"CALL": world.log()[0]["id"], "STAMP": stamp}
    lines = PINNED.read_text().partition(JSON_HEADING)[2].splitlines()
    assert lines
    for line in lines:
        command, _, keys = line.partition(": ")
        arguments = [placeholders.get(word, word) for word in command.split()]
        out, err = world.start(*arguments, "--json", text=True, warm=True).communicate("")
        assert set(keys.split()) <= keys_in(out), (command, err)


def keys_in(output):
    """Of one object, or of one object a line."""
    try:
        return set(json.loads(output))
    except ValueError:
        return {key for line in output.splitlines() for key in json.loads(line)}
