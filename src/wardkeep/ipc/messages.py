"""What doors say to the daemon, and what it says back.

A proxy that was started before an upgrade goes on talking to the new daemon, so these only ever gain fields.
The daemon reads a door's fields into the types of the same names in `model`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, NamedTuple, NotRequired, TypedDict, TypeVar

Params = TypeVar("Params")
Result = TypeVar("Result")

Status = Literal["ok", "error", "cancelled", "lost", "paused"]


class OriginFields(TypedDict, total=False):
    cwd: str
    home: str
    door: str
    client: str
    conversation: str
    app: str
    policy: str
    connection: str
    pid: int
    env: dict[str, str]
    roots: list[str]
    folders: list[str]
    database: str
    confined: str


class RoutedTaskFields(TypedDict):
    route: Literal["CONFIRM", "BLOCKED"]
    target: str
    because: str


class DeclarationFields(TypedDict):
    effect: str
    target: list[str]
    amount: str
    recipients: list[str]


class PausingFields(TypedDict, total=False):
    can_ask: bool
    only_asks: bool
    step: str
    repeat: int
    choice: str
    shown: str


class TicketAnswerFields(TypedDict):
    ticket: str
    choice: str
    by: str


class CallFields(TypedDict, total=False):
    """The arguments go as the payload."""

    id: str
    tool: str
    server: str
    origin: OriginFields
    deadline: float
    resumes: str
    fault: str
    routed: RoutedTaskFields
    declared: DeclarationFields
    pausing: PausingFields


class OutcomeFields(TypedDict):
    """The result goes as the payload."""

    call: str
    status: Status
    usage: NotRequired[dict[str, int]]


class ListingFields(TypedDict):
    """One page of the server's tools goes as the payload."""

    server: str


class Judged(NamedTuple):
    """The payload holds the arguments to use, if they were redacted."""

    call: str
    decision: Literal["allow", "ask", "deny"]
    rule: str = ""
    reason: str = ""
    message: str = ""
    """For the agent, if the call is refused."""
    notices: Sequence[str] = ()
    """For the person: what is wrong with a policy file."""
    review: bool = False
    """Whether the daemon must see the result before the model does."""
    end: bool = False
    """Whether the session is over."""
    malformed: bool = False
    question: str = ""
    """The number of a question about the call that is still open."""
    for_app: dict[str, Any] | None = None
    """That question, with its ticket, if the app is to put it to its own user."""
    was_paused: bool = False
    """Whether the call paused its framework's step when that was run before."""
    runs_once: bool = False
    """Whether its step has made it, now or before, and will not make it again after a pause."""
    has_run_before: bool = False
    """Whether it is refused because an earlier run of its step has made it."""


class Finished(NamedTuple):
    """The payload holds the result to show, if it was redacted."""

    end: bool = False
    note: str = ""
    """For the agent: what confinement refused, or what the call did that was not expected."""


class Asking(NamedTuple):
    """Comes before `Judged`, if the person is asked."""

    question: str
    reason: str


class Failure(NamedTuple):
    message: str
    is_input: bool = False
    """Whether what was sent is at fault, and not the daemon or the machine."""


class Operation(Generic[Params, Result]):
    """`write` turns the parameters into plain JSON values, and `read` makes the result of such values."""

    def __init__(
        self, name: str, read: Callable[[Any], Result], write: Callable[[Params], Any] = lambda params: params
    ) -> None:
        self.name = name
        self.read = read
        self.write = write


def _reader(shape: Any) -> Callable[[Any], Any]:
    """A later daemon may send more fields."""
    known = frozenset(shape._fields)

    def read(fields: dict[str, Any]) -> Any:
        if not known.issuperset(fields):
            fields = {name: fields[name] for name in known.intersection(fields)}
        return shape(**fields)

    return read


JUDGE = Operation[CallFields, Judged]("judge", _reader(Judged))
FINISH = Operation[OutcomeFields, Finished]("finish", _reader(Finished))
LISTED = Operation[ListingFields, None]("listed", lambda _: None)
SERVER_TIER = Operation[dict[str, object], str]("server_tier", str)
"""The tier in which a wrapped server is to be confined, if any."""
ANSWER_TICKET = Operation[TicketAnswerFields, None]("answer_ticket", lambda _: None)
CANCEL = Operation[str, None]("cancel", lambda _: None)
"""Takes the id of a request that is no longer wanted."""


class Request(NamedTuple):
    """With no id, no reply comes."""

    operation: Operation[Any, Any]
    params: Any
    payload: bytes = b""
    id: str = ""


def judge(call: CallFields, arguments: bytes, request_id: str = "") -> Request:
    return Request(JUDGE, call, arguments, request_id)


def finish(call: str, status: Status, result: bytes = b"", request_id: str = "") -> Request:
    return Request(FINISH, OutcomeFields(call=call, status=status), result, request_id)


def listed(server: str, tools: bytes) -> Request:
    return Request(LISTED, ListingFields(server=server), tools)


class Reply(NamedTuple):
    id: str
    body: Judged | Finished | Asking | Failure
    payload: bytes = b""


def read_body(header: dict[str, Any], operation: Operation[Any, Result]) -> Result | Asking | Failure:
    if "error" in header:
        return Failure(header["error"], header.get("input", False))
    if "asking" in header:
        asking: Asking = _reader(Asking)(header["asking"])
        return asking
    return operation.read(header["result"])
