"""`wardkeep telegram`."""

import asyncio
import getpass
import os
import re
import secrets
import sys
from typing import Annotated

from typer import Option

from wardkeep.approvals.telegram.pairing import TELEGRAM, Pairing, pairing_file, stored_pairing
from wardkeep.cli.context import examples, home, new_app, request
from wardkeep.cli.output import remark, say
from wardkeep.errors import InputError, UnavailableError
from wardkeep.hosts import is_in_the_clear
from wardkeep.ipc import controls

app = new_app(help="Answer questions on your phone.", no_args_is_help=True, epilog=examples("wardkeep telegram pair"))

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_CODE_SECONDS = 600
# The token is part of every URL, so it travels in the clear on loopback only.
_URL = re.compile(r"https?://[^\s/]+(/\S*)?")


@app.command(epilog=examples("wardkeep telegram pair"))
def pair(
    api: Annotated[str, Option(metavar="URL", help="A Bot API server of your own.")] = TELEGRAM,
) -> None:
    """Pair a bot of your own with your Telegram account. Its token is asked for, or read from stdin."""
    if not _URL.fullmatch(api) or is_in_the_clear(api):
        raise InputError(f'"{api}" would expose the token; give an https:// address, or one on 127.0.0.1')
    if earlier := stored_pairing(home()):
        raise InputError(f"@{earlier.bot} is already paired with {earlier.name}; run `wardkeep telegram unpair` first")
    pairing = asyncio.run(_pair(api, _token()))
    pairing.save(home())
    request(controls.TELEGRAM_PAIRED, True)
    say(f"Paired with {pairing.name}. Questions now come from @{pairing.bot}, and only that account can answer them.")


@app.command(epilog=examples("wardkeep telegram unpair"))
def unpair() -> None:
    """Stop asking on Telegram, and forget the bot's token."""
    try:
        os.unlink(pairing_file(home()))
    except FileNotFoundError:
        remark("No bot is paired.")
    else:
        request(controls.TELEGRAM_PAIRED, False)
        say("Unpaired. The token is forgotten here; @BotFather can revoke it.")


def _token() -> str:
    if sys.stdin.isatty():
        remark("In Telegram, send /newbot to @BotFather. Use a bot that nothing else uses, not OpenClaw's.")
    typed = getpass.getpass("The bot's token: ") if sys.stdin.isatty() else sys.stdin.readline()
    if not (found := re.search(r"\d{3,}:[\w-]{20,}", typed, re.ASCII)):
        raise InputError("that is not a bot's token; paste the line from @BotFather that looks like 123456:ABC-DEF…")
    return found[0]


async def _pair(api: str, token: str) -> Pairing:
    from wardkeep.approvals.telegram.bot import Bot, Message, User

    bot, code = Bot(api, token), "".join(secrets.choice(_CODE_LETTERS) for _ in range(10))
    try:
        name = (await bot.call("getMe", User)).username
        remark("Send ", (code, "bold"), f" to @{name}, or open https://t.me/{name}?start={code}")
        user = await asyncio.wait_for(bot.sender_of(code), _CODE_SECONDS)
        await bot.call("sendMessage", Message, chat_id=user.id, text="Paired. Wardkeep's questions will come here.")
    except TimeoutError:
        raise UnavailableError("the code was not sent within ten minutes; run this again for a new one") from None
    finally:
        await bot.close()
    known_as = f"@{user.username}" if user.username else user.first_name
    return Pairing(api=api, token=token, bot=name, user=user.id, name=known_as)
