import json

import pytest


@pytest.mark.parametrize(("edit", "ending"), [("profile: strikt", '"strict"? The last'), ("rules: [", ". The last")])
def test_notice_of_a_bad_edit_reads_as_sentences(world, edit, ending):
    world.policy("profile: balanced")
    world.submit("Read", file_path="a")
    world.policy(edit)
    world.submit("Read", file_path="a")
    assert ending in " ".join(world.run("status").stdout.split())


NO_X = "# Mine.\nrules: [{id: no-x, when: {tool: get_x}, then: deny}]\n"


@pytest.mark.parametrize("file", ["~/.wardkeep/policy.yaml", ".wardkeep.yaml"])
@pytest.mark.parametrize("left", ["", " \r\n", "\ufeff", "# Mine.\n"])
def test_file_that_lost_its_content_is_a_bad_edit(world, file, left):
    world.write(file, NO_X)
    assert world.submit("get_x")["rule"] == "no-x"
    world.write(file, left)
    for _ in ("this daemon", "the next one"):
        verdict = world.submit("get_x")
        assert verdict["rule"] == "no-x"
        assert "version: 1" in verdict["notices"][0]
        world.kill_daemon()
    assert "it is empty" in world.run("check", "ls", status=2).stderr
    world.write(file, "version: 1\n")
    assert world.submit("get_x")["decision"] == "allow"


@pytest.mark.parametrize(("mode", "rule"), [(0o500, "no-x"), (0o700, "default")], ids=["read-only", "writable"])
def test_policy_in_a_read_only_home_applies_though_the_state_had_to_go_elsewhere(world, mode, rule):
    folder = world.policy(NO_X).parent
    folder.chmod(mode)
    world.state = world.home / "elsewhere"
    world.env["WARDKEEP_HOME"] = str(world.state)
    assert world.submit("get_x")["rule"] == rule
    assert json.loads(world.start("check", "--tool", "get_x", "--json").communicate()[0])["rule"] == rule
    world.write("~/elsewhere/policy.yaml", "version: 1\n")
    assert world.submit("get_x")["rule"] == "default"
    folder.chmod(0o700)
