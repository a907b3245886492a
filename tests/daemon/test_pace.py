import asyncio

from wardkeep.daemon import pace
from wardkeep.daemon.pace import Pace


async def has_ended(task):
    for _ in range(10):
        await asyncio.sleep(0)
    return task.done()


def test_a_task_rests_while_the_daemon_is_idle_and_goes_on_when_it_is_used(monkeypatch):
    async def scenario():
        daemon_pace = Pace()
        assert await has_ended(asyncio.create_task(daemon_pace.pause(0)))

        monkeypatch.setattr(pace, "IDLE_AFTER_SECONDS", -1)
        resting = asyncio.create_task(daemon_pace.pause(0))
        assert not await has_ended(resting)
        daemon_pace.note_use()
        assert await has_ended(resting)

    asyncio.run(scenario())


def test_a_rest_ends_by_itself(monkeypatch):
    monkeypatch.setattr(pace, "IDLE_AFTER_SECONDS", -1)
    monkeypatch.setattr(pace, "_REST_SECONDS", 0)

    async def scenario():
        _, still_resting = await asyncio.wait([asyncio.create_task(Pace().pause(0))], timeout=30)
        assert not still_resting

    asyncio.run(scenario())
