import json
import os

import pytest

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.policy_files.loading import NamedPolicy, PolicyFiles
from wardkeep.policy_files.tables import OwnTables
from wardkeep.store import Store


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


def test_teams_file_still_binds_after_an_app_has_named_it_as_its_own(world):
    team = world.write("~/team.yaml", NO_X)
    world.policy(f"extends: {team}\nprofile: observe\n")
    files = PolicyFiles(Home(world.state), Store(Home(world.state).state, write=False))
    files.in_force(str(world.home), named=NamedPolicy(str(team), replaces=True))
    assert [source.is_binding for source in files.in_force(str(world.home)).sources] == [True, False]


def test_folder_of_tables_that_cannot_be_listed_is_not_empty(world, monkeypatch):
    world.write("~/.wardkeep/tables/acme.yaml", "programs: {acme: cloud.destroy}")

    # File modes do not hold root back, and the tests may run as root.
    def refuse(_):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refuse)
        patch.setattr(os, "scandir", refuse)
        with pytest.raises(InputError, match="cannot be listed"):
            OwnTables(Home(world.state)).current()
