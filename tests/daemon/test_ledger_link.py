"""When an enrolled daemon looks whether it has something to tell its ledger."""

import asyncio
import contextlib
import time

import pytest

from wardkeep.daemon import ledger, pace
from wardkeep.daemon.ledger import LedgerLink
from wardkeep.daemon.pace import Pace


class CountingLink(LedgerLink):
    """It has no ledger, and only counts its looks."""

    looks = 0

    async def _open_link(self):
        return True

    async def _keep_in_step(self, _):
        self.looks += 1


@pytest.fixture
def idle(gate, monkeypatch):
    monkeypatch.setattr(ledger, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(ledger, "_LONGEST_REST_SECONDS", 600)
    monkeypatch.setattr(pace, "IDLE_AFTER_SECONDS", -1)
    link = CountingLink(gate.gate, Pace())
    link._renew_at = time.monotonic() + 600
    return link


async def settle():
    for _ in range(30):
        await asyncio.sleep(0)


@contextlib.asynccontextmanager
async def running(link):
    task = asyncio.create_task(link.run())
    await settle()
    yield
    task.cancel()


def test_idle_daemon_rests_until_it_is_used_or_a_call_waits_for_the_policy(idle):
    async def scenario():
        async with running(idle):
            assert idle.looks == 1
            idle._pace.note_use()
            await settle()
            assert idle.looks == 2
            await idle._catch_up(0)
            await settle()
            assert idle.looks > 2

    asyncio.run(scenario())


@pytest.mark.parametrize("reason", ["the lease is due", "the state may have changed"])
def test_rest_ends_by_itself(idle, monkeypatch, reason):
    if reason == "the lease is due":
        idle._renew_at = 0
    else:
        monkeypatch.setattr(ledger, "_LONGEST_REST_SECONDS", 0)

    async def scenario():
        async with running(idle):
            assert idle.looks > 1

    asyncio.run(scenario())
