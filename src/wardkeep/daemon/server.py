"""Listens for doors, and ends when told to, when its code is replaced, or when its state folder goes."""

import asyncio
import contextlib
import gc
import hmac
import logging
import os
import re
import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec import Struct

import wardkeep
from wardkeep.daemon.assembly import assemble
from wardkeep.daemon.background import Background
from wardkeep.daemon.own_files import refuse_plain_opens
from wardkeep.daemon.pace import Pace
from wardkeep.daemon.peer import Peer, Service
from wardkeep.daemon.witness import Witness
from wardkeep.errors import UnavailableError
from wardkeep.gate.gate import Gate
from wardkeep.gate.own_thread import THREADS
from wardkeep.home import Home, write_whole
from wardkeep.ipc import frames
from wardkeep.ipc.dial import address_file, key_file, socket_file, uses_socket_file
from wardkeep.machine.disk import file_version

_CHECK_SECONDS = 1
_IDLE_CHECK_SECONDS = 5
_MAX_LOG_BYTES = 1024 * 1024
_BACKLOG = 512


class _Hello(Struct):
    wire: int
    version: str
    token: str = ""
    key: str = ""


class _Greeting(Struct):
    token: str
    ending: bool


def serve(home: Home, on_ready: Callable[[], object]) -> None:
    if os.path.exists(home.log) and os.path.getsize(home.log) > _MAX_LOG_BYTES:
        os.truncate(home.log, 0)
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    if sys.platform == "win32":
        asyncio.run(_Server(home).run(on_ready))
    else:
        import uvloop

        uvloop.run(_Server(home).run(on_ready))


class _Server:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._gate = Gate(home)
        self._witness = Witness(self._gate)
        self._witness.renew()
        self._background = Background()
        self._pace = Pace()
        self._gate.record.listeners.append(self._pace.note_use)
        self._peers: set[Peer] = set()
        self._ending = asyncio.Event()
        self._farewell = ""
        """Why waiting calls fail. With none, their doors send them to the next daemon."""
        self._code = file_version(wardkeep.__file__)
        self._key = os.urandom(16).hex()
        # One token proves the door and the other the daemon, so taking over the port gains a stranger nothing.
        self._doors_token = self._own_token = ""
        if not uses_socket_file(home.path):
            self._doors_token, self._own_token = os.urandom(16).hex(), os.urandom(16).hex()

    async def run(self, on_ready: Callable[[], object]) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS, "wardkeep"))
        operations, tasks = assemble(self._gate, self._background, self._pace, self._stop)
        by_name = {operation.name: operation for operation in operations}
        service = Service(self._greet, self._may_be_confined, by_name, self._background, self._peers, self._home.log)
        write_whole(key_file(self._home.path), self._key.encode())
        refuse_plain_opens(self._home)
        listener, address = await self._listen(lambda: Peer(service))
        if sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._ending.set)
        for task in (*tasks, self._witness.keep_renewing):
            self._background.keep_running(task)
        await asyncio.sleep(0)  # Each task sets itself up before the first call is heard.
        _tune_interpreter()
        on_ready()
        await self._serve_until_ending(address)
        listener.close()
        await self._close()

    async def _listen(self, new_peer: Callable[[], Peer]) -> tuple[asyncio.AbstractServer, str]:
        """Also returns the file by which doors find it."""
        loop, state = asyncio.get_running_loop(), self._home.path
        if uses_socket_file(state):
            return await loop.create_unix_server(new_peer, socket_file(state), backlog=_BACKLOG), socket_file(state)
        listener = await loop.create_server(new_peer, "127.0.0.1", 0, backlog=_BACKLOG)
        _, port = listener.sockets[0].getsockname()
        write_whole(address_file(state), f"{port} {self._doors_token} {self._own_token}".encode())
        return listener, address_file(state)

    async def _serve_until_ending(self, address: str) -> None:
        ours = file_version(address)
        while not self._ending.is_set() and not self._is_outdated() and file_version(address) == ours:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_IDLE_CHECK_SECONDS if self._pace.is_idle else _CHECK_SECONDS):
                    await self._ending.wait()
        if file_version(address) == ours:
            os.unlink(address)

    async def _close(self) -> None:
        self._gate.questions.closing = True
        for peer in list(self._peers):
            # The proxies live on, so their calls are not lost: the next daemon hears how they end.
            peer.on_close.clear()
            peer.close(self._farewell)
        await self._background.close()
        await asyncio.sleep(0.01)  # The calls that were cancelled with their peers go on record.
        self._witness.renew()
        self._gate.close()

    def _stop(self) -> None:
        self._farewell = "Wardkeep was stopped while the call waited; try it again"
        self._ending.set()

    def _may_be_confined(self, peer: Peer) -> bool:
        return not peer.has_key and self._gate.confinement.marks.has_been_used

    def _greet(self, peer: Peer, params: bytes) -> _Greeting:
        hello = msgspec.json.decode(params, type=_Hello)
        if not hmac.compare_digest(hello.token.encode(), self._doors_token.encode()):
            raise UnavailableError("wrong token")
        self._pace.note_use()
        is_door_newer = hello.wire > frames.VERSION or _number(hello.version) > _number(wardkeep.__version__)
        peer.has_key = hmac.compare_digest(hello.key.encode(), self._key.encode())
        if (is_door_newer and not self._may_be_confined(peer)) or self._is_outdated():
            self._ending.set()
        return _Greeting(self._own_token, self._ending.is_set())

    def _is_outdated(self) -> bool:
        return file_version(wardkeep.__file__) != self._code or not self._gate.is_in_place


def _tune_interpreter() -> None:
    # Calls leave few cycles, so the collector need not walk the imports or run during every call.
    gc.freeze()
    gc.set_threshold(10_000)
    gc.enable()
    # The loop waits this long for a busy thread after each of its system calls, and a call makes about twenty.
    sys.setswitchinterval(0.0003)


def _number(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]
