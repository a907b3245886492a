"""One call's way through the daemon, for doors that make the call themselves: judged before, finished after."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from wardkeep.errors import MalformedCallError, RefusedError
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc import messages
from wardkeep.ipc.messages import (
    CallFields,
    DeclarationFields,
    Failure,
    Finished,
    Judged,
    OriginFields,
    PausingFields,
    Reply,
    Request,
    Status,
)
from wardkeep.ipc.origin import own_origin
from wardkeep.ipc.waiting import DaemonClient
from wardkeep.message_limits import MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB

ENDED = "Wardkeep has ended this session. Stop, and tell the user; `wardkeep log` says why."
_TOO_LARGE = f"larger than {MAX_MESSAGE_MIB} MiB"

log = logging.getLogger("wardkeep")


class Proposal(NamedTuple):
    tool: str
    arguments: bytes
    """As a JSON object."""
    deadline: float
    server: str = ""
    cwd: str = ""
    fault: str = ""
    """Why the call cannot be read. It is then refused, and on record as such."""
    session: str = ""
    """The name that an app has given to the call's session."""
    declared: DeclarationFields | None = None
    pausing: PausingFields | None = None


class Permit(NamedTuple):
    call: str
    arguments: bytes
    """What to use in place of the proposed arguments, if the daemon changed them."""
    review: bool
    deadline: float
    session: str = ""


class GateClient:
    """One session, beside those that an app names.

    `admit` raises RefusedError. `finish` returns the result's replacement, if there is one.
    """

    def __init__(self, home: Home, door: str, client: str, pid: int = 0, app: str = "") -> None:
        """With the agent's `pid`, the session is shared with the proxies that the agent starts."""
        self._daemon = DaemonClient(home)
        self._door = door
        self._app = app
        self._identity = OriginFields(client=client, connection=new_id(), pid=pid)
        self._has_ended = False
        self._notices: Sequence[str] = ()

    def admit(self, proposal: Proposal) -> Permit:
        return self.permit(proposal, self.propose(proposal))

    async def admit_async(self, proposal: Proposal) -> Permit:
        return self.permit(proposal, await self.propose_async(proposal))

    def propose(self, proposal: Proposal) -> Reply:
        """The first half of `admit`. `permit` is the second."""
        return self._daemon.ask(self._judging(proposal), proposal.deadline)

    async def propose_async(self, proposal: Proposal) -> Reply:
        return await self._daemon.ask_async(self._judging(proposal), proposal.deadline)

    def finish(self, permit: Permit, status: Status, result: bytes | None) -> bytes:
        """`result` is JSON, or None if it cannot be written as such."""
        request = _finishing(permit, status, result)
        if request.id:
            return self._reviewed(permit, self._daemon.ask(request, permit.deadline))
        self._daemon.tell(request)
        return _unreviewed(permit)

    async def finish_async(self, permit: Permit, status: Status, result: bytes | None) -> bytes:
        request = _finishing(permit, status, result)
        if request.id:
            return self._reviewed(permit, await self._daemon.ask_async(request, permit.deadline))
        self._daemon.tell_soon(request)
        return _unreviewed(permit)

    def abandon(self, permit: Permit, status: Status) -> None:
        """The call has no result."""
        self._daemon.tell_soon(messages.finish(permit.call, status, b"null"))

    def close(self) -> None:
        self._daemon.close()

    def _judging(self, proposal: Proposal) -> Request:
        arguments = proposal.arguments
        fault = ENDED if self._has_ended and not proposal.session else proposal.fault
        if len(arguments) > MAX_MESSAGE_BYTES:
            arguments, fault = b"{}", f"Its arguments are {_TOO_LARGE}."
        origin = own_origin(self._door, proposal.cwd) | self._identity
        if proposal.session:
            origin |= OriginFields(conversation=proposal.session, app=self._app)
        call = CallFields(id=new_id(), tool=proposal.tool, server=proposal.server, origin=origin, fault=fault)
        if proposal.declared:
            call["declared"] = proposal.declared
        if proposal.pausing:
            call["pausing"] = proposal.pausing
        return messages.judge(call, arguments, call["id"])

    def permit(self, proposal: Proposal, reply: Reply) -> Permit:
        judged = reply.body
        if isinstance(judged, Failure):
            raise RefusedError(f"Wardkeep refused this call: {judged.message}. Tell the user.")
        assert isinstance(judged, Judged)
        self._tell_user(judged.notices)
        if judged.decision == "allow":
            return Permit(judged.call, reply.payload, judged.review, proposal.deadline, proposal.session)
        # The end of one customer's session is no matter for the others. The daemon remembers it.
        if not proposal.session:
            if self._has_ended:
                raise RefusedError(ENDED, "ended")
            self._has_ended = judged.end
        error = MalformedCallError if judged.malformed else RefusedError
        raise error(judged.message, judged.rule)

    def _tell_user(self, notices: Sequence[str]) -> None:
        for notice in notices:
            if notice not in self._notices:
                log.warning("wardkeep: %s", notice)
        self._notices = notices

    def _reviewed(self, permit: Permit, reply: Reply) -> bytes:
        if isinstance(reply.body, Failure):
            raise _withheld(reply.body.message)
        if isinstance(reply.body, Finished) and reply.body.end and not permit.session:
            self._has_ended = True
        return reply.payload


def _finishing(permit: Permit, status: Status, result: bytes | None) -> Request:
    """It has an id if the daemon's answer is to be waited for."""
    if not result or len(result) > MAX_MESSAGE_BYTES:
        return messages.finish(permit.call, status, b"null")
    return messages.finish(permit.call, status, result, new_id() if permit.review else "")


def _unreviewed(permit: Permit) -> bytes:
    if permit.review:
        raise _withheld(f"it cannot be checked, being {_TOO_LARGE}, nested too deeply or a generator")
    return b""


def _withheld(why: str) -> RefusedError:
    return RefusedError(f"The call ran, but Wardkeep withheld its result: {why}.")
