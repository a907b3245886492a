"""Runs the channels on which the daemon itself asks: a dialog on the desktop, and Telegram."""

import asyncio
import contextlib
import importlib
import os

from wardkeep.approvals.desktop.channel import Desktop
from wardkeep.approvals.questions import Answerer
from wardkeep.approvals.telegram.pairing import Pairing, pairing_file, stored_pairing
from wardkeep.daemon.pace import Pace
from wardkeep.errors import InputError
from wardkeep.gate.gate import Gate
from wardkeep.policy.settings.channels import Channels
from wardkeep.store import PersistentDict, Store

_CHECK_SECONDS = 1.0


def channel_problems(store: Store) -> PersistentDict[str]:
    """What is wrong with each channel, for `status`."""
    return store.mapping("channels", str)


async def ask_on_desktop(gate: Gate, answer: Answerer) -> None:
    problems = channel_problems(gate.store)
    desktop = Desktop(answer, lambda: _settings(gate).desktop, lambda problem: problems.update(desktop=problem))
    with gate.questions.asking_on(desktop):
        await desktop.run()


async def ask_on_telegram(gate: Gate, pace: Pace, answer: Answerer) -> None:
    """For as long as a bot is paired and the policy leaves the channel on."""
    while True:
        pairing = await _pairing_in_use(gate)
        if not pairing:
            await pace.pause(_CHECK_SECONDS)
            continue
        async with asyncio.TaskGroup() as tasks:
            asking = tasks.create_task(_run_bot(gate, pairing, answer))
            while await _pairing_in_use(gate) == pairing:
                await pace.pause(_CHECK_SECONDS)
            asking.cancel()


def _settings(gate: Gate) -> Channels:
    """With no good policy every call is refused, but a kept question can still be answered."""
    policy = gate.contexts.last_policy
    return policy.settings.channels if policy else Channels()


async def _pairing_in_use(gate: Gate) -> Pairing | None:
    if not os.path.exists(pairing_file(gate.home)):
        return None
    # `status` says what is wrong with either file.
    with contextlib.suppress(InputError):
        await gate.contexts.own_policy()
    with contextlib.suppress(InputError):
        return stored_pairing(gate.home) if _settings(gate).telegram else None
    return None


async def _run_bot(gate: Gate, pairing: Pairing, answer: Answerer) -> None:
    await asyncio.to_thread(importlib.import_module, "httpx")  # Slow, and no call should wait for it.
    from wardkeep.approvals.telegram.bot import Bot
    from wardkeep.approvals.telegram.channel import Sent, Telegram

    bot = await asyncio.to_thread(Bot, pairing.api, pairing.token)
    problems = channel_problems(gate.store)
    sent = gate.store.mapping(f"telegram {pairing.bot} {pairing.user}", Sent)
    telegram = Telegram(bot, pairing.user, sent, answer, lambda problem: problems.update(telegram=problem))
    try:
        with gate.questions.asking_on(telegram):
            telegram.catch_up(gate.questions.questions())
            await telegram.run()
    finally:
        await bot.close()
