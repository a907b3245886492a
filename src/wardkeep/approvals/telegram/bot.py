"""The little of the Bot API that Wardkeep uses. The token is part of every URL, so no error here names one."""

import asyncio
from typing import Any, TypeVar

import httpx
import msgspec
from msgspec import Struct, field

from wardkeep.errors import UnavailableError
from wardkeep.http_client import client_for

T = TypeVar("T")

POLL_SECONDS = 25
CONFLICT = 409
_TOO_MANY_REQUESTS = 429
_UNKNOWN_TOKEN = "Telegram does not know this bot's token; get a new one from @BotFather, and pair again"
_WEBHOOK = (
    "this bot has a webhook, so Telegram sends its updates there; remove that with the Bot API's deleteWebhook, "
    "or make a second bot with @BotFather, and pair Wardkeep with that"
)
_EXPLANATIONS = {
    401: _UNKNOWN_TOKEN,
    403: "you have blocked the bot; unblock it in Telegram, and send it any message",
    404: _UNKNOWN_TOKEN,
    CONFLICT: "another program, such as OpenClaw, reads this bot's updates, and Telegram allows only one; "
    "make a second bot with @BotFather, and pair Wardkeep with that",
}


class User(Struct):
    id: int
    first_name: str = ""
    username: str = ""


class Chat(Struct):
    id: int
    type: str


class Message(Struct):
    message_id: int
    chat: Chat
    sender: User | None = field(name="from", default=None)
    text: str = ""


class Press(Struct):
    id: str
    sender: User = field(name="from")
    data: str = ""


class Update(Struct):
    update_id: int
    message: Message | None = None
    callback_query: Press | None = None


class _Advice(Struct):
    retry_after: float = 1


class _Reply(Struct):
    ok: bool
    result: Any = None
    error_code: int = 0
    description: str = ""
    parameters: _Advice = field(default_factory=_Advice)


class BotError(UnavailableError):
    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code
        """Telegram's own; 0 if it was not reached."""


def _explained(method: str, reply: _Reply) -> str:
    if reply.error_code == CONFLICT and "webhook" in reply.description.lower():
        return _WEBHOOK
    return _EXPLANATIONS.get(reply.error_code, f"Telegram refused {method} ({reply.description})")


class Bot:
    """Making one reads the system's certificates, which blocks."""

    def __init__(self, api: str, token: str) -> None:
        self._address = f"{api.rstrip('/')}/bot{token}"
        self._client = client_for(httpx.AsyncClient, api, timeout=httpx.Timeout(10, read=POLL_SECONDS + 10))
        self._offset = 0

    async def close(self) -> None:
        await self._client.aclose()

    async def call(self, method: str, shape: type[T], **parameters: object) -> T:
        try:
            while True:
                response = await self._client.post(f"{self._address}/{method}", json=parameters)
                reply = msgspec.json.decode(response.content, type=_Reply)
                if reply.ok:
                    return msgspec.convert(reply.result, shape)
                if reply.error_code != _TOO_MANY_REQUESTS:
                    raise BotError(_explained(method, reply), reply.error_code)
                await asyncio.sleep(reply.parameters.retry_after)
        except (httpx.HTTPError, httpx.InvalidURL, msgspec.MsgspecError) as error:
            raise BotError(f"Telegram cannot be reached ({type(error).__name__}); check the network") from None

    async def updates(self, wait: int = POLL_SECONDS) -> list[Update]:
        """Each update once: asking for the next ones confirms those before."""
        kinds = ["message", "callback_query"]
        updates = await self.call("getUpdates", list[Update], offset=self._offset, timeout=wait, allowed_updates=kinds)
        # Not kept past an empty reply: after a quiet week, Telegram numbers its updates anew.
        self._offset = updates[-1].update_id + 1 if updates else 0
        return updates

    async def sender_of(self, code: str) -> User:
        """Waits for someone to send `code` in a private chat. Nobody else gets a reply."""
        while True:
            for message in filter(None, (update.message for update in await self.updates())):
                said = message.text.removeprefix("/start").strip().upper()
                if message.sender and message.chat.type == "private" and said == code:
                    await self.updates(wait=0)
                    return message.sender
