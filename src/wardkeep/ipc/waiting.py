"""The multiplexer, for callers who each wait for their own reply, in a thread or in a coroutine."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from wardkeep.home import Home
from wardkeep.ipc.messages import Asking, Reply, Request
from wardkeep.ipc.multiplexer import Multiplexer

_TICK_SECONDS = 0.2


class DaemonClient:
    """A caller who is interrupted or cancelled while waiting has its request withdrawn.

    The methods that end in `_soon` or `_async` are for event loops, and never block.
    """

    def __init__(self, home: Home) -> None:
        self._line = Multiplexer(home, self._on_reply)
        self._waiting: dict[str, Future[Reply]] = {}
        self._busy = threading.Event()
        self._is_closed = False
        # Sending can block, as when it starts the daemon. One thread does it for event loops, which keeps their order.
        self._sender = ThreadPoolExecutor(1, "wardkeep")
        self._handed_over: set[Future[None]] = set()
        threading.Thread(target=self._keep_time, name="wardkeep", daemon=True).start()

    def ask(self, request: Request, seconds: float) -> Reply:
        reply = self._expect(request.id)
        try:
            self._line.ask(request, seconds)
            return reply.result()
        except BaseException:
            self._waiting.pop(request.id, None)
            self._line.withdraw(request.id)
            raise

    async def ask_async(self, request: Request, seconds: float) -> Reply:
        try:
            return await self.ask_soon(request, seconds)
        except BaseException:
            self.withdraw_soon(request.id)
            raise

    def ask_soon(self, request: Request, seconds: float) -> asyncio.Future[Reply]:
        reply = self._expect(request.id)
        due = time.monotonic() + seconds
        if not self._sends_at_once(request, seconds):
            self._hand_over(lambda: self._line.ask(request, due - time.monotonic()))
        return asyncio.wrap_future(reply)

    def tell(self, request: Request) -> None:
        self._line.tell(request)

    def tell_soon(self, request: Request) -> None:
        if not self._sends_at_once(request):
            self._hand_over(lambda: self._line.tell(request))

    def withdraw_soon(self, request_id: str) -> None:
        self._waiting.pop(request_id, None)
        if not self._is_closed:
            self._hand_over(lambda: self._line.withdraw(request_id))

    def close(self) -> None:
        """Send what is still to be sent, and hang up."""
        self._is_closed = True
        self._sender.shutdown()
        self._line.close()
        self._busy.set()

    def _sends_at_once(self, request: Request, seconds: float = 0) -> bool:
        """Waking the sender's thread takes longer than sending. Nothing may overtake what that thread still holds."""
        return not self._handed_over and self._line.send_if_free(request, seconds)

    def _hand_over(self, sending: Callable[[], None]) -> None:
        unsent = self._sender.submit(sending)
        self._handed_over.add(unsent)
        unsent.add_done_callback(self._handed_over.discard)

    def _expect(self, request_id: str) -> Future[Reply]:
        reply = Future[Reply]()
        reply.set_running_or_notify_cancel()  # So that a reply can never meet a cancelled future.
        self._waiting[request_id] = reply
        self._busy.set()
        return reply

    def _on_reply(self, reply: Reply) -> None:
        if not isinstance(reply.body, Asking) and (waiting := self._waiting.pop(reply.id, None)):
            waiting.set_result(reply)

    def _keep_time(self) -> None:
        while not self._is_closed and self._busy.wait():
            self._busy.clear()
            while self._waiting:
                time.sleep(_TICK_SECONDS)
                self._line.expire()
