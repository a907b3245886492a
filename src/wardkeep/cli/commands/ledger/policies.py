"""Publishing the team's policy, and trying one first."""

from typing import Annotated

from typer import Argument, Option

from wardkeep.cli import fleet as show
from wardkeep.cli.commands.ledger.options import Database, KeyFile, opened
from wardkeep.cli.context import AsJson, examples, new_app
from wardkeep.cli.output import remark, say
from wardkeep.quantities import counted

app = new_app()


@app.command(epilog=examples("wardkeep ledger publish team.yaml --observe", "wardkeep ledger publish team.yaml"))
def publish(
    policy: Annotated[str, Argument(metavar="FILE", help="A policy file.")],
    observe: Annotated[
        bool, Option("--observe", help="Put it on trial: count what it would stop, and leave the present one in force.")
    ] = False,
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Sign a policy for the team. Every enrolled device applies it, with its Wasm modules."""
    from wardkeep.ledger import team

    with opened(database, key) as ledger:
        source, modules = team.gather(policy)
        if observe:
            number = ledger.policies.start_trial(source.text)
            say(f"Began trial {number}, which stops nothing. `wardkeep ledger policy` shows what it would stop.")
            if unobserved := team.unobserved_sections(source):
                remark(f"A trial does not try these sections: {', '.join(unobserved)}.")
        else:
            serial = ledger.policies.publish(source.text, modules)
            say(f"Published policy {serial}, with {counted(len(modules), 'Wasm module')}.")
        if source.file.confine.required:
            show.warn_of_first_release(ledger)


@app.command("policy", epilog=examples("wardkeep ledger policy --json"))
def show_policy(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """Show the policy's spread, and what a trial would stop."""
    with opened(database, key) as ledger:
        show.spread(ledger, as_json=as_json)


@app.command("end-trial", epilog=examples("wardkeep ledger end-trial"))
def end_trial(database: Database = "", key: KeyFile = "") -> None:
    """Drop the policy that is on trial. Publishing a policy ends a trial too."""
    with opened(database, key) as ledger:
        say(f"Ended trial {ledger.policies.end_trial()}.")
