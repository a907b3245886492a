"""Which lines get a credential store, or run unconfined. These commands are text to judge, and are never run."""

import pytest

from wardkeep.confine.compiler import why_unconfined
from wardkeep.confine.needs import needs_of
from wardkeep.effects.analyser import runs_of
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.places import Places
from wardkeep.machine.disk import DISK
from wardkeep.model import Origin


def needs(world, line):
    places = Places(str(world.home), (str(world.project),))
    return needs_of(runs_of(AnalysisEnv(DISK, places), Origin(**world.origin()), str(world.project), line), "")


def test_ssh_key_is_shown_only_to_a_line_of_known_programs(world):
    shown = [
        'git add . && git commit -m "$(cat <<EOF\nA message\nEOF\n)" && git push 2>&1 | tail -3',
        "git -C ../other fetch origin",
        "GIT_SSH_COMMAND='ssh -o BatchMode=yes' git pull",
        "sh -c 'git push'",
        "ssh build.example.com 'cd app && ./deploy'",
        "for name in a b; do gh pr view $name; done",
    ]
    hidden = [
        "git status && git commit -m x",
        "pytest && git push",
        "./git push",
        "PATH=.:$PATH git push",
        "GIT_SSH_COMMAND=./tool git push",
        "git -c core.hooksPath=hooks push",
        "ssh -o ProxyCommand=./tool build.example.com",
        "git push; $TOOL",
    ]
    assert [
        line
        for line in shown + hidden
        if any(".ssh" in str(one) or "{ssh" in str(one) for one in needs(world, line).met)
    ] == shown


@pytest.mark.parametrize(
    ("line", "is_unconfined"),
    [
        ("apt-get update && apt-get install -y jq | tail -1", True),
        ("apt-get install ./tool.deb", False),
        ("apt-get -o DPkg::Pre-Invoke::=tool install jq", False),
        ("apt-get install jq && make", False),
        ("apt-get install jq && git commit -m x", False),
        ("apt-get install jq && npm install", False),
    ],
)
def test_system_package_is_installed_unconfined_only_by_name_and_alone(world, line, is_unconfined):
    assert bool(why_unconfined((), needs(world, line))) == is_unconfined
