"""What other commands do on a device that is enrolled with a ledger."""

from wardkeep.cli.context import home, request
from wardkeep.cli.output import remark
from wardkeep.errors import WardkeepError
from wardkeep.ipc import controls
from wardkeep.ledger.enrolment import Enrolment


def ledger_problem() -> str:
    """Report the device's state now, and return what is wrong with its ledger. Empty if it is not enrolled."""
    try:
        return request(controls.REPORT, None) if Enrolment.load(home()) else ""
    except WardkeepError as error:
        return str(error)


def report_to_ledger() -> None:
    """After a change of wiring. The daemon may not be running, and after an uninstall nothing would start it."""
    if problem := ledger_problem():
        remark(f"The team's ledger may not have heard of this: {problem}")
