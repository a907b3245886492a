"""`wardkeep ledger`: running one, and enrolling with one."""

from wardkeep.cli.commands.ledger import devices, enrolling, policies, serving, viewers
from wardkeep.cli.context import examples, new_app

app = new_app(
    help="See that a team's devices are guarded, publish its policy, and countersign their records.",
    epilog=examples("wardkeep ledger serve", "wardkeep ledger invite ana-laptop"),
    no_args_is_help=True,
)
app.add_typer(serving.app)
app.add_typer(devices.app)
app.add_typer(policies.app)
app.add_typer(enrolling.app)
app.add_typer(viewers.app, name="viewers")
