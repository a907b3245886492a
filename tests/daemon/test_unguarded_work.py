import json
import os
import time

from tests.support.ledger import HEALTHY
from wardkeep.daemon.unguarded_work import UnguardedWork
from wardkeep.home import Home
from wardkeep.ledger.enrolment import Enrolment
from wardkeep.record.events import timestamp


def test_call_from_while_the_daemon_was_stopped_is_found_and_an_idle_gap_is_not(world, gate, monkeypatch):
    Enrolment(url="", ledger="", device="", seed="", user_home=str(world.home)).save(Home(world.state))
    start = time.time()

    def look_after_a_start(minutes):
        monkeypatch.setattr(time, "time", lambda: start + 60 * minutes)
        work = UnguardedWork(gate.gate)
        gate.run(work.look(HEALTHY))
        return work.latest

    def agent_calls(minutes):
        use = {"type": "tool_use", "id": str(minutes), "name": "Bash", "input": {"command": "make deploy"}}
        line = {"timestamp": timestamp(start + 60 * minutes), "message": {"content": [use]}}
        path = world.write(f"~/.claude/projects/app/{minutes}.jsonl", json.dumps(line))
        os.utime(path, (start + 60 * minutes,) * 2)

    agent_calls(-5)  # Before the enrolment.
    assert look_after_a_start(0) == look_after_a_start(60) == ""
    agent_calls(120)  # The very call that starts the daemon, and is not yet on the record.
    assert look_after_a_start(120) == ""
    agent_calls(130)
    assert look_after_a_start(180) == timestamp(start + 60 * 130)
    assert look_after_a_start(180 + 25 * 60) == ""
