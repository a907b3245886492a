"""What other commands do on a device that is enrolled with a ledger."""

import contextlib

from msgspec.structs import replace

from wardkeep.cli.context import home, request
from wardkeep.cli.output import remark
from wardkeep.errors import WardkeepError
from wardkeep.ipc import controls
from wardkeep.ipc.origin import own_origin
from wardkeep.ledger.enrolment import Enrolment


def ledger_problem() -> str:
    """Report the device's state now, and return what is wrong with its ledger. Empty if it is not enrolled."""
    try:
        return request(controls.REPORT, None) if Enrolment.load(home()) else ""
    except WardkeepError as error:
        return str(error)


def report_wiring() -> None:
    """Also notes where this process finds the clients' settings, so that the daemon looks there from now on."""
    with contextlib.suppress(WardkeepError):  # The report meets the same error, and says so.
        if enrolment := Enrolment.load(home()):
            origin = own_origin("init")
            replace(enrolment, user_home=origin["home"], variables=origin["env"]).save(home())
    report_to_ledger()


def report_to_ledger() -> None:
    """After a change of wiring. The daemon may not be running, and after an uninstall nothing would start it."""
    if problem := ledger_problem():
        remark(f"The team's ledger may not have heard of this: {problem}")
