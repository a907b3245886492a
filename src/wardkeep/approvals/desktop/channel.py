"""Shows one dialog at a time, and only for a call that is being held."""

import asyncio
import contextlib
import os
import re
import subprocess
import time
from collections.abc import Callable

from wardkeep.approvals.bursts import Backlog, Burst
from wardkeep.approvals.desktop import dialogs
from wardkeep.approvals.desktop.screens import Screen, is_there, screen_of
from wardkeep.approvals.questions import Answer, Answerer, Choice, Closure, Notice, Question
from wardkeep.approvals.wording import fitted, wording
from wardkeep.errors import InputError, UnavailableError

_ROOM = 2400
_MOST_NOTICES = 5
_REST_SECONDS = 60
"""How long a screen on which the dialog failed is not relied on."""
_READING_SECONDS = 0.7
"""A yes that comes sooner was meant for whatever was under the pointer before."""
_NO_SCREEN = re.compile(r"(?:open|connect to) display", re.IGNORECASE)


class Desktop:
    def __init__(self, answer: Answerer, is_on: Callable[[], bool], report: Callable[[str], None]) -> None:
        """`report` is told what is wrong, or "" once nothing is."""
        self._answer = answer
        self._is_on = is_on
        self._report = report
        self._backlog = Backlog()
        self._screens: dict[str, Screen] = {}
        """For each session that has a question in the backlog."""
        self._last_screen = screen_of(0)
        self._failure: tuple[Screen | None, float] = None, 0.0
        self._showing: dict[str, Question] = {}
        self._news = asyncio.Event()
        self._notices = asyncio.Queue[tuple[str, Screen]](_MOST_NOTICES)

    def reaches_person(self, pid: int) -> bool:
        if not self._is_on() or (screen := screen_of(pid)) is None:
            return False
        failed_on, when = self._failure
        return bool(dialogs.installed()) and not (screen == failed_on and time.monotonic() - when < _REST_SECONDS)

    def show(self, question: Question) -> None:
        if not (self._is_on() and question.is_held):
            return
        if question.id in self._showing:
            self._showing[question.id] = question
            return
        screen = self._last_screen = self._screen_for(question.pid)
        if screen is not None and is_there(screen):
            self._screens[question.session] = screen
            self._backlog.add(question)
            self._news.set()

    def withdraw(self, question: Question, closure: Closure) -> None:
        self._backlog.discard([question])
        self._showing.pop(question.id, None)
        self._news.set()

    def tell(self, notice: Notice) -> None:
        screen = self._screen_for(notice.pid)
        if self._is_on() and screen is not None and dialogs.installed() and not self._notices.full():
            self._notices.put_nowait((fitted(notice.notice, _ROOM), screen))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._ask_each())
            tasks.create_task(self._tell_each())

    def _screen_for(self, pid: int) -> Screen | None:
        """A caller with no screen, such as a scheduled job, gets the one on which the person was last asked."""
        screen = screen_of(pid)
        return self._last_screen if screen is None else screen

    async def _tell_each(self) -> None:
        while True:
            text, screen = await self._notices.get()
            program = dialogs.installed()
            with contextlib.suppress(UnavailableError):  # The next question reports what is wrong.
                dialog = await _start(program, dialogs.notice(program, text), screen)
                try:
                    await dialog.communicate()
                finally:
                    with contextlib.suppress(ProcessLookupError):
                        dialog.kill()

    async def _ask_each(self) -> None:
        while True:
            await self._backlog.gather()
            self._backlog.discard([one for one in self._backlog.questions.values() if not one.is_held])
            if burst := self._backlog.first_burst():
                self._backlog.discard(burst)
                await self._ask(burst, self._screens[burst[0].session])
            if not self._backlog.questions:
                self._screens.clear()

    async def _ask(self, burst: Burst, screen: Screen) -> None:
        self._showing = {question.id: question for question in burst}
        try:
            while self._showing:
                opened = time.monotonic()
                if not (choice := await self._dialog(str(wording(burst, _ROOM)), screen)):
                    break
                if choice == "deny" or time.monotonic() - opened > _READING_SECONDS:
                    with contextlib.suppress(InputError):  # Another channel won by a moment.
                        self._answer(list(self._showing), Answer(choice, "desktop"))
                    break
        except UnavailableError as error:
            self._failure = screen, time.monotonic()
            self._report(str(error))
        else:
            self._report("")
        finally:
            self._showing = {}

    async def _dialog(self, text: str, screen: Screen) -> Choice | None:
        """None if it was closed with no answer, by the person or by us."""
        if not (program := dialogs.installed()):
            raise UnavailableError("no dialog can be shown; install zenity or kdialog")
        invocation = dialogs.PROGRAMS[program](text)
        dialog = await _start(program, invocation, screen)
        pressed, needless = asyncio.create_task(dialog.communicate()), asyncio.create_task(self._until_needless())
        try:
            await asyncio.wait((pressed, needless), return_when=asyncio.FIRST_COMPLETED)
        finally:
            needless.cancel()
            with contextlib.suppress(ProcessLookupError):
                dialog.kill()
        if not pressed.done():
            await pressed
            return None
        out, err = (stream.decode(errors="replace").strip() for stream in pressed.result())
        if not out and dialog.returncode == 0:
            out = invocation.silent_success
        if out:
            return dialogs.BUTTONS.get(out.splitlines()[-1])
        if dialog.returncode not in (0, invocation.closed) or _NO_SCREEN.search(err):
            cause = err.splitlines()[-1][-200:] if err else f"status {dialog.returncode}"
            raise UnavailableError(f"{program} failed ({cause}); check that it runs where your agent does")
        return None

    async def _until_needless(self) -> None:
        """A dialog outlasts its call, for a late answer, but gives way to a call that is still held."""
        while self._showing:
            left = max(question.waits_until for question in self._showing.values()) - time.time()
            if left <= 0 and any(question.is_held for question in self._backlog.questions.values()):
                return
            self._news.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), left if left > 0 else None)


async def _start(program: str, invocation: dialogs.Invocation, screen: Screen) -> asyncio.subprocess.Process:
    inherited = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    try:
        return await asyncio.create_subprocess_exec(
            program,
            *invocation.arguments,
            env=inherited | screen | invocation.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise UnavailableError(f"{program} does not start ({error.strerror}); install it again") from error
