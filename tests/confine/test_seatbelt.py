"""The text of the macOS profile. Nothing here runs it."""

from wardkeep.confine import compiler, seatbelt, tiers
from wardkeep.confine.plan import Plan
from wardkeep.confine.table import Locator
from wardkeep.effects.places import Places
from wardkeep.model import Effect
from wardkeep.protection.files import Protected


def profile_lines(world, *effects):
    world.commit({"README.md": ""})
    world.write("~/.wardkeep/keys/daemon.key")
    world.write("~/.ssh/config")
    places = Places(str(world.home), (str(world.project),), (), Protected(str(world.state)))
    order = compiler.Order(places, Locator(places.home, {}), str(world.project), effects)
    plan = compiler.compile_plan(order, compiler.needs_in(order))
    program, option, text = tiers.launch_for(plan, tiers.Offer(tier="macos", program=seatbelt.PROGRAM)).wrapper
    assert (program, option) == ("/usr/bin/sandbox-exec", "-p")
    return text.replace(str(world.home), "~").splitlines()


def test_profile_has_the_plans_rules_with_the_narrower_last(world):
    lines = profile_lines(world)
    in_order = [
        "(deny file-write*)",
        "(allow signal (target same-sandbox))",
        '(deny file-read-data file-write* (subpath "~/.ssh"))',
        '(allow file-read* (subpath "~/.ssh/config"))',
        '(deny file-read-data file-write* (subpath "~/.wardkeep/keys"))',
        '(allow file-read* file-write* (subpath "~/app"))',
        '(deny file-write* (subpath "~/app/.git/hooks"))',
        '(deny file-write* (subpath "~/app/.wardkeep.yaml"))',
        '(deny file-write-unlink (literal "~/app/.git"))',
    ]
    assert [line for line in lines if line in in_order] == in_order


def test_yes_to_a_new_file_opens_that_name_and_not_its_folder(world):
    new = str(world.path("~/Documents/new.txt"))
    allowed = [line for line in profile_lines(world, Effect("file.write", new, new)) if "allow file" in line]
    assert [line for line in allowed if "write" in line and "Documents" in line] == [
        '(allow file-write* (subpath "~/Documents/new.txt"))'
    ]


def test_a_name_cannot_end_its_string():
    profile = seatbelt.profile_for(Plan("/home", {'/a\\")) (allow default': "hidden"}))
    assert r'(subpath "/a\\\")) (allow default")' in profile
