"""`wardkeep configure`."""

from wardkeep.cli.consent import Yes, confirm
from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import say
from wardkeep.cli.scanning import Connect, ScanPath, propose_policy
from wardkeep.cli.wiring import DryRun

app = new_app()


@app.command(epilog=examples("wardkeep configure --connect --dry-run"))
def configure(path: ScanPath = None, connect: Connect = False, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Add rules for the servers and skills that a scan finds. Your profile and your own edits stay."""
    from wardkeep.policy_files.loading import own_policy_in_force

    profile = own_policy_in_force(home()).profile
    change = propose_policy(profile, path, connect=connect)
    if change.after == change.before:
        say("The policy needs no change.")
    elif not dry_run:
        if not yes:
            confirm()
        change.apply(home())
        say(f"Wrote {home().policy}. It applies at once.")
