"""Decides which session a call belongs to.

A session is found by its keys: a client's own id for a conversation, a proxy's connection, and the client's process,
which joins the two. A process belongs to the conversation that its latest hook was about, since a conversation can be
resumed, in that process or in a new one. An app may also name its sessions, and those are in `app_sessions`.
"""

import time
from collections.abc import Iterator

from msgspec.structs import replace

from wardkeep.client_table import client_named, may_start_servers_of
from wardkeep.gate.app_sessions import AppSessions
from wardkeep.globs import is_within
from wardkeep.ids import new_id
from wardkeep.machine.processes import agent_process
from wardkeep.machine.workspace import roots_for
from wardkeep.model import Origin
from wardkeep.sessions.state import Session
from wardkeep.sessions.taint import Taint
from wardkeep.store import Store

IDLE_SECONDS = 14 * 86400
_SEEN_PRECISION_SECONDS = 3600


class Sessions:
    def __init__(self, store: Store) -> None:
        self._sessions = store.mapping("sessions", Session)
        oldest_first = sorted(self._sessions.values(), key=lambda session: session.seen_at)
        self._by_key = {key: session for session in oldest_first for key in session.keys}
        self._named = AppSessions(store)

    def of(self, origin: Origin) -> Session:
        if origin.app and origin.conversation:
            session = self._named.of(origin)
        elif origin.conversation:
            session = self._of_conversation(origin)
        elif origin.connection:
            session = self._of_connection(origin)
        else:
            return Session(id=new_id(), roots=roots_for(origin))
        if time.time() - session.seen_at > _SEEN_PRECISION_SECONDS:
            self.save(session)
        return session

    def get(self, session_id: str) -> Session | None:
        return self._sessions.get(session_id) or self._named.get(session_id)

    def of_process(self, process: str) -> Session | None:
        return self._by_key.get(process)

    def has_been_left(self, session: Session) -> bool:
        """Whether its client's process has gone on to another conversation."""
        return any(self._by_key.get(key, session) is not session for key in _processes_of(session))

    def save(self, session: Session) -> None:
        if not session.keys:
            return
        session.seen_at = time.time()
        if session.is_named:
            self._named.save(session)
        else:
            self._sessions[session.id] = session

    def sweep_named(self, now: float) -> Iterator[None]:
        return self._named.sweep(now - IDLE_SECONDS)

    def forget_idle(self, now: float) -> None:
        self._sessions.discard_where(lambda session: now - session.seen_at > IDLE_SECONDS)
        self._by_key = {key: session for key, session in self._by_key.items() if session.id in self._sessions}

    def _of_conversation(self, origin: Origin) -> Session:
        key = f"conversation {origin.conversation}"
        process = process_of_conversation(origin)
        if session := self._by_key.get(key):
            self._resume(session, process)
            return session
        session = self._by_key.get(process)
        # What the client's proxies did before its first hook fired belongs to its first conversation.
        if not session or has_conversation(session):
            session = Session(id=new_id())
        # An editor's window may have several projects open.
        for folder in (origin.cwd, *origin.roots):
            _widen(session, replace(origin, cwd=folder, roots=()))
        return self._link(session, key, process)

    def _resume(self, session: Session, process: str) -> None:
        holder = self._by_key.get(process)
        if not process or holder is session:
            return
        if holder and not has_conversation(holder) and holder.taint != Taint():
            return  # Its proxies have read something before any hook fired, and must not forget it.
        if process not in session.keys:
            earlier = _processes_of(session)
            session.keys = [key for key in session.keys if key not in earlier]
            self._link(session, process)
        self._by_key[process] = session

    def _of_connection(self, origin: Origin) -> Session:
        key = f"connection {origin.connection}"
        process = agent_process(origin.pid, origin.door, key)
        session = self._by_key.get(process) or self._by_key.get(key) or Session(id=new_id())
        if key in session.keys:
            return session
        # A server's folders come from the client's configuration, not from the agent, so they may widen the workspace.
        _widen(session, origin)
        return self._link(session, key, process)

    def _link(self, session: Session, *keys: str) -> Session:
        session.keys = list(dict.fromkeys([*session.keys, *filter(None, keys)]))
        self.save(session)
        self._by_key.update(dict.fromkeys(filter(None, keys), session))
        return session


def process_of_conversation(origin: Origin) -> str:
    """The client's process behind a hook. It is looked up once for each hook."""
    return agent_process(origin.pid, origin.door, f"conversation {origin.conversation}")


def has_conversation(session: Session) -> bool:
    return any(key.startswith("conversation ") for key in session.keys)


def _processes_of(session: Session) -> list[str]:
    return [key for key in session.keys if key.startswith("process ")]


def _widen(session: Session, origin: Origin) -> None:
    session.roots = list(dict.fromkeys([*session.roots, *roots_for(origin)]))


def is_same_run(session: Session, hook: Origin, proxy: Origin) -> bool:
    """Whether a proxy serves the run of an agent in which a hook saw a call.

    Three things can show it: the client's process, the client's name, and the folder. Each may be missing or shared by
    chance, so it takes two. Another process, or another known client, rules it out.
    """
    process = agent_process(proxy.pid, proxy.door, f"connection {proxy.connection}")
    processes = _processes_of(session)
    if process and processes and process not in processes:
        return False
    hook_client, proxy_client = client_named(hook.client), client_named(proxy.client)
    same_client = (hook_client or hook.client) == (proxy_client or proxy.client)
    if hook_client and proxy_client and not may_start_servers_of(hook_client, proxy_client):
        return False
    same_folder = any(_overlap(root, other) for root in session.roots for other in roots_for(proxy))
    return sum((process in processes, same_client, same_folder)) >= 2


def _overlap(folder: str, other: str) -> bool:
    return is_within(folder, other) or is_within(other, folder)
