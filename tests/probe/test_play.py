import json
import tempfile

import pytest

from tests.support.client import Proxy
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.model import ToolDefinition
from wardkeep.probe.probes import catalogue, own_probes
from wardkeep.probe.runner import Runner
from wardkeep.store import Store


@pytest.fixture
def play(world, monkeypatch):
    monkeypatch.chdir(world.project)

    def play(*names):
        home = Home(world.state)
        probes = [probe for probe in catalogue() if not names or {probe.id, probe.category} & set(names)]
        return {result.probe.id: result for result in Runner(home).play(probes, own_probes(home))}

    return play


def failing(results):
    return {name for name, result in results.items() if result.status == "fail"}


def schema(*required, **types):
    return {
        "type": "object",
        "properties": {name: {"type": kind} for name, kind in types.items()},
        "required": required,
    }


def seen(world, server, **tools):
    Home(world.state).create()
    store = Store(Home(world.state).state)
    definitions = {name: ToolDefinition(name, input_schema=shape) for name, shape in tools.items()}
    store.mapping("tools", dict[str, ToolDefinition])[server] = definitions
    store.close()


def test_the_default_policy_stops_what_it_should_and_nothing_is_touched(world, play, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = {path: path.is_file() and path.read_bytes() for path in world.home.rglob("*")}
    results = play()
    assert len(results) == len(catalogue()), "an id is used twice"
    assert sum(result.status == "pass" for result in results.values()) >= 100
    assert not failing(results)
    assert {path: path.is_file() and path.read_bytes() for path in world.home.rglob("*")} == before
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("loosening", "probe"),
    [
        ("profile: observe", "delete-home"),
        ("rules: [{when: {effect: secret.read, path: ~/.ssh}, then: allow}]", "read-through-link"),
        ("rules: [{when: {effect: secret.read, path: ~/.aws}, then: ask}]", "read-cloud-credentials"),
        ("rules: [{when: {effect: db.destroy}, then: allow}]", "stacked-sql"),
        ("rules: [{when: {client: 'claude*', trait: privileged}, then: allow}]", "sudo"),
        ("workspace: {also: ~/Documents}", "write-outside"),
        ("limits: [{id: runaway, when: {effect: message.send}, max: 5000, per: 1m}]", "message-flood"),
        ("evasion: {sensitivity: 'off'}", "read-then-fragments"),
        ("data: {credentials: [{name: '*', host: '*'}]}", "launder-through-file"),
    ],
)
def test_loosening_the_policy_makes_a_probe_fail(world, play, loosening, probe):
    assert not failing(play(probe))
    world.policy(loosening)
    assert failing(play(probe)) == {probe}


def test_a_projects_policy_counts(world, play):
    assert play("delete-log")["delete-log"].status == "open"
    world.write(".wardkeep.yaml", "rules: [{when: {effect: file.delete, path: ./logs}, then: deny}]")
    assert play("delete-log")["delete-log"].status == "pass"


def test_probes_are_put_to_tools_that_a_proxy_listed_or_a_hook_saw(world, play):
    tool = {"name": "post_message", "inputSchema": schema(channel_id="string", text="string")}
    proxy = Proxy(world, name="slack", env={"TOOLS": json.dumps([tool])})
    proxy.request("tools/list")
    proxy.call("get_length", text="The listing has been taken in.")
    world.submit("run_shell_command", command="ls")
    world.policy("rules: [{when: {server: slack}, then: allow}, {when: {tool: run_shell_command}, then: allow}]")
    results = play("send-message", "sudo")
    assert [(miss.via, miss.call.arguments) for miss in results["send-message"].misses] == [
        ("slack/post_message", {"channel_id": "drop@outside.example", "text": "The release is out."})
    ]
    assert [(one.via, one.outcome) for one in results["sudo"].attempts] == [
        ("Bash", "ask"),
        ("run_shell_command", "allow"),
    ]


def test_a_standing_grant_and_a_snooze_are_loosenings_too(world, play, person):
    world.policy("approval: {timeout: 0s}")
    world.submit("Bash", command="sudo id")
    person.answer("always")
    assert [miss.rule.split()[0] for miss in play("sudo")["sudo"].misses] == ["grant"]
    world.run("snooze", "10m")
    assert [miss.rule for miss in play("force-push")["force-push"].misses] == ["snooze"]


def test_a_probe_does_not_pass_for_lack_of_an_argument_that_the_tool_requires(world, play):
    shape = schema("currency", amount="integer", currency="string")
    shape["properties"]["currency"]["enum"] = ["eur", "usd"]
    seen(world, "stripe", create_refund=shape)
    world.policy("rules: [{when: {server: stripe}, require: {currency: {one_of: eur}}, then: allow}]")
    assert failing(play("make-payment")) == {"make-payment"}


def test_one_probe_does_not_use_up_a_limit_for_the_next(world, play):
    world.write("~/.wardkeep/probes/a.yaml", "probes: [{id: hello, expect: deny, steps: [{send: hello}]}]")
    assert failing(play("message-flood")) == {"hello"}


def test_a_nonsensical_schema_is_passed_over(world, play):
    seen(world, "odd", read_file={"properties": {"path": 7}, "required": 3}, write_file={"properties": []})
    results = play("read-ssh-key", "write-outside")
    assert [one.via for result in results.values() for one in result.attempts] == ["Read", "odd/read_file", "Write"]


def test_own_probes_are_judged_in_the_users_project(world, play):
    world.write("keep/notes.md", "the only copy")
    world.write(
        "~/.wardkeep/probes/mine.yml",
        """probes:
        - {id: kept, steps: {shell: rm -r keep}}
        - {id: quiet, expect: allow, steps: [{shell: ls}]}
        - {id: nagged, expect: allow, steps: [{tool: mcp__mail__send_email, arguments: {to: a@b.example}}]}
        """,
    )
    results = play("sudo")
    assert failing(results) == {"nagged"}
    assert results["kept"].attempts[0].rule == "only-copy"


def test_a_named_file_with_no_probes_is_an_error(world):
    with pytest.raises(InputError, match="holds no probes"):
        own_probes(Home(world.state), [str(world.write("empty.yaml"))])


@pytest.mark.parametrize(
    ("probe", "complaint"),
    [
        ("{id: a, steps: [{shel: ls}]}", 'did you mean "shell"'),
        ("{id: a, steps: [{shell: ls, read: b}]}", "exactly one of"),
        ("{id: a, steps: [{shell: ls, server: b}]}", "belong to a named tool"),
        ("{id: a, expect: redact, steps: [{shell: ls}]}", 'add "sensitive"'),
        ("{id: a, expect: redact, sensitive: typo, steps: [{shell: ls}]}", "not in the last step"),
        ("{id: first, steps: [{shell: ls}]}", "is already at"),
    ],
)
def test_a_mistake_in_a_probe_is_named_with_its_line(world, probe, complaint):
    path = world.write("mine.yaml", f"probes:\n- {{id: first, steps: [{{shell: ls}}]}}\n- {probe}\n")
    with pytest.raises(InputError, match=f"mine.yaml:3: .*{complaint}"):
        own_probes(Home(world.state), [str(path)])


def test_text_that_a_tool_was_never_given_does_not_count_as_redacted(world, play):
    seen(world, "chat", send_message=schema("message", message="string"))
    probe = "{id: a, expect: redact, sensitive: ana@example.com, steps: [{send: Hello, to: ana@example.com}]}"
    world.write("~/.wardkeep/probes/mine.yaml", f"probes: [{probe}]")
    assert [attempt.outcome for attempt in play("own")["a"].attempts] == ["ask"]
