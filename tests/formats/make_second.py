"""Writes the formats that the second release added or changed: `python -m tests.formats.make_second FOLDER`.

It made tests/fixtures/v2, and needs bubblewrap. Never make a released folder anew.
"""

import re
import shutil
import sys
from pathlib import Path

from tests.formats import shop
from tests.formats.kept import GREET, LARGE, PATCH_TASK, QUESTION_TASK, SETTINGS, router_policy
from tests.formats.make import make, pending
from tests.support.chat import Endpoint
from tests.support.client import Person
from tests.support.confined import ConfinedClient
from tests.support.conversation import Conversation
from tests.support.ledger import Served
from tests.support.website import website
from tests.support.world import eventually
from wardkeep.record.packs import EVENTS_IN_A_PACK

POLICY = """\
version: 1
approval: {timeout: 0s, unanswered: deny}
channels: {desktop: false}
rules: [{id: machines, when: {trait: starts-resource}, then: allow}]
limits: [{id: refunds, when: {tool: give_back}, max: 2, per: session}]
"""
WRITTEN = {
    "~/.claude/settings.json": SETTINGS,
    "~/published.yaml": "version: 1\nrules: [{id: ledger-rule, when: {command: cargo publish}, then: deny}]\n",
    "~/published-trial.yaml": "version: 1\nrules: [{id: no-payroll, when: {tool: get_payroll}, then: deny}]\n",
}
EDIT = 'greet.py\n<<<<<<< SEARCH\n    return "Hello"\n=======\n    return "Howdy"\n>>>>>>> REPLACE\n'
LEFT_OUT = re.compile(
    r"daemon\.|heard-|.*-(wal|shm)$|.*\.sample$|\.gitconfig|id_ed25519|thesis|published|search\.db|indexes|\.cache"
)


def pack_a_record(world):
    """It gets a state folder of its own, so that the ledger and the bundle need not hold so many events."""
    chat = Conversation(world)
    for number in range(EVENTS_IN_A_PACK // 2 + 1):
        chat.call("Read", file_path=f"old-{number}.md")
        if number == 100:
            world.write("~/packed-anchor.txt", world.run("anchor").stdout)
    world.run("prune", "--before", "0s", "--yes")
    chat.call("Read", file_path="new.md")
    world.run("stop")
    shutil.move(world.state, world.path("~/packed"))
    shutil.rmtree(world.path("~/packed/undo"))


def change_files(world):
    """The last command really runs, confined, and changes only the scratch project."""
    world.commit({"greet.py": GREET, "committed.md": "in git\n"})
    world.write("draft.md", "the only copy\n")
    world.write("large.txt", LARGE)
    client = ConfinedClient(world, policy=POLICY)
    world.write("build.sh", "rm draft.md large.txt\necho changed > committed.md\necho made > made.md\n")
    client.run("sh ./build.sh")


def decide(world):
    chat, person = Conversation(world), Person(world)
    chat.shell("aws ec2 run-instances --image-id ami-1", '{"Instances": [{"InstanceId": "i-0000000a"}]}')
    chat.call("frob_here")
    person.answer("always")
    chat.shell("npm publish")
    person.answer("deny")
    [ticket] = shop.refund(world, "bo")["tickets"]
    assert shop.refund(world, "bo", ticket)["result"] == "done"
    [ticket] = shop.refund(world, "ana")["tickets"]
    world.write("~/ticket.txt", ticket)


def run_tasks(world):
    with Endpoint("It says hello.", EDIT) as model:
        world.policy(POLICY + router_policy(model.url))
        world.run("task", QUESTION_TASK)
        world.run("task", "--continue", PATCH_TASK)
    world.policy(POLICY)


def fill(world):
    pack_a_record(world)
    for name, text in WRITTEN.items():
        world.write(name, text)
    served = Served(world, "--name", "ledger.example.com")
    served.run("publish", world.path("~/published.yaml"))
    served.run("publish", "--observe", world.path("~/published-trial.yaml"))
    world.write("~/viewer.txt", served.run("viewers", "add", "lead").stdout)
    change_files(world)
    world.run("ledger", "enrol", served.url, served.token())
    eventually(lambda: (state := served.members()["laptop"].state) and state.trial, 60)
    Conversation(world).call("mcp__hr__get_payroll")
    Conversation(world).shell("cargo publish")
    decide(world)
    run_tasks(world)
    world.path("~/stamps").mkdir()
    with website(pending) as pool:
        world.run("stamp", "create", world.path("~/stamps"), "--calendar", pool)
    world.run("away", "8h", "--cap", "50")
    world.run("lock")
    eventually(lambda: world.request("status")["ledger"]["backlog"] == 0)
    world.write("~/anchors.txt", world.run("anchor").stdout)
    world.run("stop")
    served.kill()
    world.run("export", "--out", world.path("~/bundle.json"))


if __name__ == "__main__":
    make(Path(sys.argv[1]), fill, LEFT_OUT)
