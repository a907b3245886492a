"""Sends each burst as a message with buttons, and takes the paired user's presses."""

import asyncio
import contextlib
import html
import os
from collections.abc import Callable, MutableMapping

from msgspec import Struct

from wardkeep.approvals.bursts import Backlog, Burst
from wardkeep.approvals.questions import Answer, Answerer, Choice, Closure, Notice, Question, confirmation
from wardkeep.approvals.telegram.bot import CONFLICT, POLL_SECONDS, Bot, BotError, Message, Press
from wardkeep.approvals.wording import fitted, wording
from wardkeep.errors import InputError

_BUTTONS: dict[Choice, str] = {"once": "Allow Once", "session": "Allow Session", "deny": "Deny"}
_ROOM = 3200
"""With the title, the notes and the ending, that stays under a message's 4,096 characters."""
_MOST_NOTICES = 20
_PACE_SECONDS = 1.0
"""Telegram asks for no more than a message a second in one chat."""
_LONGEST_PAUSE = 60
_PLAIN = {"parse_mode": "HTML", "link_preview_options": {"is_disabled": True}}


class Sent(Struct):
    """A message whose buttons are live. Stored, so that they work after the daemon restarts."""

    questions: list[str]
    text: str
    message: int = 0
    ending: str = "no longer open"
    was_answered: bool = False


class Telegram:
    def __init__(
        self, bot: Bot, user: int, sent: MutableMapping[str, Sent], answer: Answerer, report: Callable[[str], None]
    ) -> None:
        """`report` is told what is wrong, or "" once nothing is."""
        self._bot = bot
        self._user = user
        self._sent = sent
        self._answer = answer
        self._report = report
        self._backlog = Backlog()
        self._ended = asyncio.Event()
        self._notices = asyncio.Queue[str](_MOST_NOTICES)
        self._problems = {"hearing": "connecting", "sending": ""}

    def reaches_person(self, pid: int) -> bool:
        return not any(self._problems.values())

    def catch_up(self, questions: list[Question]) -> None:
        """Take in what was asked and answered while this channel was not running."""
        still_open = {question.id for question in questions}
        for ticket, sent in list(self._sent.items()):
            sent.questions = [one for one in sent.questions if one in still_open]
            if not sent.message:
                del self._sent[ticket]
        self._ended.set()
        for question in questions:
            if question.is_held:
                self.show(question)

    def show(self, question: Question) -> None:
        if not any(question.id in sent.questions for sent in self._sent.values()):
            self._backlog.add(question)

    def withdraw(self, question: Question, closure: Closure) -> None:
        self._backlog.discard([question])
        for ticket, sent in list(self._sent.items()):
            if question.id in sent.questions:
                sent.questions.remove(question.id)
                # A question is settled by an answer to another of its burst, and that answer says more.
                if not (closure.cause == "settled" and sent.was_answered):
                    sent.ending = str(closure)
                    sent.was_answered = closure.cause == "answered"
                self._sent[ticket] = sent
                self._ended.set()

    def tell(self, notice: Notice) -> None:
        if not self._notices.full():
            self._notices.put_nowait(f"<b>Wardkeep:</b> <code>{html.escape(fitted(notice.notice, _ROOM))}</code>")

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for work in (self._hear(), self._send(), self._send_notices(), self._take_back()):
                tasks.create_task(work)

    async def _hear(self) -> None:
        pause = 1
        wait = 0  # The first poll returns at once, to show that Telegram is there.
        while True:
            try:
                updates = await self._bot.updates(wait)
            except BotError as error:
                self._note("hearing", str(error))
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
                # A rival's poll ends ours, so only a long one shows that the rival has gone.
                wait = POLL_SECONDS if error.code == CONFLICT else 0
                continue
            pause, wait = 1, POLL_SECONDS
            self._note("hearing", "")
            for update in updates:
                heard = update.callback_query or update.message
                if heard and heard.sender and heard.sender.id == self._user:
                    self._note("sending", "")
                    if isinstance(heard, Press):
                        await self._on_press(heard)

    async def _on_press(self, press: Press) -> None:
        word, _, ticket = press.data.partition(" ")
        choice = next((known for known in _BUTTONS if known == word), None)
        sent = self._sent.get(ticket)
        reply = "That question is no longer open."
        if choice and sent:
            with contextlib.suppress(InputError):
                answered = self._answer(list(sent.questions), Answer(choice, "telegram"))
                reply = confirmation(choice, answered)
        with contextlib.suppress(BotError):  # Too late for a reply, perhaps; the answer stands.
            await self._bot.call("answerCallbackQuery", bool, callback_query_id=press.id, text=reply)

    async def _send(self) -> None:
        pause = _PACE_SECONDS
        while True:
            await self._backlog.gather()
            if burst := self._backlog.first_burst():
                delivered = await self._deliver(burst)
                pause = _PACE_SECONDS if delivered else min(2 * pause, _LONGEST_PAUSE)
                await asyncio.sleep(pause)

    async def _send_notices(self) -> None:
        while True:
            text = await self._notices.get()
            try:
                await self._bot.call("sendMessage", Message, chat_id=self._user, text=text, **_PLAIN)
            except BotError as error:
                self._note("sending", str(error))
            await asyncio.sleep(_PACE_SECONDS)

    async def _deliver(self, burst: Burst) -> bool:
        # A ticket, since a button carries 64 bytes at most, and a burst's numbers may take more.
        ticket, text = os.urandom(8).hex(), _text(burst)
        buttons = [[{"text": label, "callback_data": f"{choice} {ticket}"} for choice, label in _BUTTONS.items()]]
        self._backlog.discard(burst)
        sent = self._sent[ticket] = Sent([question.id for question in burst], text)
        try:
            message = await self._bot.call(
                "sendMessage",
                Message,
                chat_id=self._user,
                text=text,
                reply_markup={"inline_keyboard": buttons},
                **_PLAIN,
            )
        except BotError as error:
            del self._sent[ticket]
            self._note("sending", str(error))
            for question in burst:
                # What Telegram calls a bad request would be one the next time too, and hold up the rest.
                if question.id in sent.questions and error.code != 400:
                    self._backlog.add(question)
            return False
        sent.message = message.message_id
        self._sent[ticket] = sent
        self._ended.set()
        self._note("sending", "")
        return True

    async def _take_back(self) -> None:
        """Replace a message's buttons with what became of its questions."""
        while True:
            await self._ended.wait()
            self._ended.clear()
            for ticket, sent in list(self._sent.items()):
                if sent.message and not sent.questions:
                    text = f"{sent.text}\n\n<b>{html.escape(sent.ending.capitalize())}.</b>"
                    with contextlib.suppress(BotError):  # The buttons then stay, and say that it is over.
                        await self._bot.call(
                            "editMessageText", Message, chat_id=self._user, message_id=sent.message, text=text, **_PLAIN
                        )
                    del self._sent[ticket]

    def _note(self, part: str, problem: str) -> None:
        if self._problems[part] != problem:
            self._problems[part] = problem
            self._report(self._problems["hearing"] or self._problems["sending"])


def _text(burst: Burst) -> str:
    """An agent's words are set as code, where Telegram makes no links, mentions or commands of them."""
    title, items, notes = wording(burst, _ROOM)
    listed = (f"<code>{html.escape(what)}</code>\n<pre>{html.escape(calls)}</pre>" for what, calls in items)
    *ours, place = map(html.escape, notes)
    return "\n".join((f"<b>Wardkeep:</b> <code>{html.escape(title)}</code>\n", *listed, *ours, f"<code>{place}</code>"))
