import asyncio
import threading

from wardkeep.daemon import status
from wardkeep.daemon.controls import Controls


def test_calls_go_on_while_status_loads_the_reviewers(gate, monkeypatch):
    loading, loaded = threading.Event(), threading.Event()

    def slow_notes(*_):
        loading.set()
        assert loaded.wait(20), "the loop was blocked"
        return []

    monkeypatch.setattr(status, "_reviewer_notes", slow_notes)

    async def call_during_status():
        asking = asyncio.create_task(Controls(gate.gate).status(None, None))
        await asyncio.to_thread(loading.wait)
        judgement = await gate.gate.judge(gate.call("Read", file_path="a"))
        loaded.set()
        return judgement, await asking

    judgement, told = gate.run(call_during_status())
    assert (judgement.verdict.decision, told.running) == ("allow", True)
