"""Works out whom an answer about a call belongs to, and which later call counts as its retry."""

from msgspec.structs import replace

from wardkeep.approvals.call_line import without_incidentals
from wardkeep.approvals.questions import Asker
from wardkeep.client_table import client_named
from wardkeep.gate.examination import Arrival, fingerprint
from wardkeep.gate.sessions import has_conversation


def asks_app(arrival: Arrival) -> bool:
    """Never in a coding agent's session, nor for a program that a coding agent runs confined."""
    call = arrival.call
    if not (call.pausing and call.pausing.can_ask) or call.origin.door != "function" or call.origin.is_nested:
        return False
    return not has_conversation(arrival.session)


def asker_of(arrival: Arrival) -> Asker:
    call, origin = arrival.call, arrival.call.origin
    is_app = origin.door == "function"
    # Only a client's own tools are known well enough to say that a field changes nothing.
    arguments = call.arguments if is_app else without_incidentals(call.server, call.arguments)
    is_whole = len(arguments) == len(call.arguments)
    return Asker(
        client=client_named(origin.client) or origin.client,
        project=arrival.session.project,
        session=arrival.session.id,
        is_customer=is_app and bool(origin.conversation),
        asks_app=asks_app(arrival),
        gist=arrival.fingerprint if is_whole else fingerprint(replace(call, arguments=arguments)),
        fingerprint=arrival.fingerprint,
    )
