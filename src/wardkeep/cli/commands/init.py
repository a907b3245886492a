"""`wardkeep init`."""

import contextlib
import os
from typing import TYPE_CHECKING, Annotated, cast

import typer
from typer import Exit, Option

from wardkeep.cli.confining import choose_confinement
from wardkeep.cli.consent import Yes, asking, confirm
from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.enrolled import report_wiring
from wardkeep.cli.output import remark, say, say_table
from wardkeep.cli.scanning import propose_policy
from wardkeep.cli.wiring import Clients, DryRun, for_each, show_edits, show_health, show_skipped, wiring_here
from wardkeep.errors import InputError, WardkeepError
from wardkeep.policy.schema import Profile

if TYPE_CHECKING:
    from wardkeep.clients.wiring import Edit, Target, Wiring
    from wardkeep.policy.evaluate import Policy
    from wardkeep.scan.amendment import Amendment

app = new_app()

_PROFILES = {
    "balanced": "Asks before what cannot be undone, and refuses catastrophes. It runs unknown programs.",
    "strict": "Refuses whatever no rule of yours allows.",
    "observe": "Records every verdict, and stops nothing.",
}


@app.command(epilog=examples("wardkeep init --client claude-code --dry-run"))
def init(
    client: Clients = None,
    profile: Annotated[Profile | None, Option(help="The profile to use. By default it stays as it is.")] = None,
    project: Annotated[
        bool | None, Option(help="Wrap the servers in this project's files. By default, only in those not in git.")
    ] = None,
    prompts: Annotated[
        bool | None, Option(help="Also hold back prompts with a secret, private data or a catastrophe in them.")
    ] = None,
    confine: Annotated[
        bool | None, Option(help="Have the system hold each command to its verdict. By default, on Linux.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Scan the agent clients on this machine, propose a policy, and put their tools behind the gate.

    Exits 1 if there is nothing to wire, or if a client is left less than guarded.
    """
    wiring = wiring_here(project=project is not False)
    wiring.changes_tracked_files = project is True
    wiring.prompts = prompts
    names = _find_clients(wiring, client or [])
    new_profile = _choose_profile(profile, ask=not (yes or dry_run))
    rules = _propose_rules(new_profile or _policy().profile, project=project is not False)
    confined = choose_confinement(wiring, names, confine)
    targets = [target for name in names for target in wiring.targets(name, confined.get(name))]
    sound, changes = _show_plan(wiring, targets, new_profile, new_rules=bool(rules), in_full=dry_run)
    if dry_run:
        raise Exit(len(sound) < len(targets))
    if changes and not yes:
        confirm()
    if rules:
        rules.apply(wiring.home)
    wired = _wire(wiring, sound, new_profile)
    proved = _prove(wiring, names)
    report_wiring()
    if proved and not yes:
        _offer_anchor(wiring)
    raise Exit(not proved or len(wired) < len(targets))


def _find_clients(wiring: "Wiring", named: list[str]) -> list[str]:
    from wardkeep.client_table import clients, clients_named

    if not (names := clients_named(named) or wiring.site.present()):
        raise WardkeepError(f"found no client's settings; start yours once, or name it: --client {'|'.join(clients())}")
    say(f"Found {', '.join(clients()[name].title for name in names)}.")
    return names


def _choose_profile(given: Profile | None, *, ask: bool) -> Profile | None:
    """None if it is the one in force."""
    current = _policy().profile
    chosen: str = given or current
    if ask and not given:
        say_table((((name, "bold"), meaning) for name, meaning in _PROFILES.items()), indent="  ")
        with asking():
            while (chosen := typer.prompt("Profile", default=current, err=True).strip().lower()) not in _PROFILES:
                remark(f"Choose from {', '.join(_PROFILES)}.")
    else:
        say("Profile ", (chosen, "bold"), f": {_PROFILES[chosen]}")
    return None if chosen == current else cast("Profile", chosen)


def _propose_rules(profile: Profile, *, project: bool) -> "Amendment | None":
    """None if there are none to add. The profile guards without them, so a failure here does not stop the wiring."""
    say()
    try:
        change = propose_policy(profile, project=project)
    except WardkeepError as error:
        remark(("No rules were added: ", "yellow"), str(error))
        return None
    return change if change.after != change.before else None


def _show_plan(
    wiring: "Wiring", targets: list["Target"], profile: Profile | None, *, new_rules: bool, in_full: bool
) -> tuple[list["Target"], bool]:
    """The files that can be wired, and whether anything would change."""
    from wardkeep.clients.setup import needs_codex_trust

    edits: list[Edit] = []
    sound = for_each(targets, lambda target: edits.append(wiring.edit_to_wire(target)))
    edits = [edit for edit in edits if edit.changes]
    say()
    show_edits(edits, in_full=in_full)
    notes = [f"The profile in {wiring.home.policy} becomes {profile}."] if profile else []
    if new_rules:
        notes.append(f"The policy above is written to {wiring.home.policy}.")
    if wiring.prompts is None and any(target.hooks or target.content for target, *_ in edits):
        notes.append("Add --prompts to also hold back a prompt that has a secret or private data in it.")
    if needs_codex_trust(sound):
        notes.append("Codex runs only hooks that you trust, so Wardkeep's are marked as trusted in its settings.")
    if any(not edit.target.personal for edit in edits):
        notes.append(
            "This project's files will name a path on this machine: keep that out of commits, or use --no-project."
        )
    if edits:
        notes.append(f"Each file is first copied to {wiring.home.file('backups')}; `wardkeep uninstall` gives it back.")
    for note in notes or ["There is nothing to change."]:
        say(note)
    return sound, bool(notes)


def _wire(wiring: "Wiring", targets: list["Target"], new_profile: Profile | None) -> list["Target"]:
    from wardkeep.clients import setup
    from wardkeep.policy_files.personal import set_profile

    if new_profile:
        set_profile(wiring.home, new_profile)
    wired = setup.wire(wiring, targets)
    for error in wired.errors:
        show_skipped(error)
    if wired.step_left:
        remark(("One step is left: ", "yellow"), str(wired.step_left))
    return wired.targets


def _prove(wiring: "Wiring", names: list[str]) -> bool:
    from wardkeep.clients import setup

    say()
    proof = setup.prove(wiring, names)
    for report in proof.reports:
        show_health(report, limits=False)
    for name, failure in proof.failures.items():
        remark((f"The test call through {name} failed: ", "bold red"), failure)
    if not proof.wired:
        remark("Nothing was wired.")
    if proof.holds:
        say()
        say("A forbidden test call was refused through each client's wiring. Restart the clients that are running.")
    has_gaps = any(report.fixes for report in proof.reports)
    if proof.holds and has_gaps:
        say(("Not everything is guarded yet; see the fixes above.", "yellow"))
    return proof.holds and not has_gaps


def _offer_anchor(wiring: "Wiring") -> None:
    from wardkeep.evidence.anchors import schedule_to_path
    from wardkeep.globs import is_within

    if _policy().settings.evidence.anchors:
        return
    say("An anchor kept elsewhere proves that the record was not cut short, even if your home folder is lost.")
    with contextlib.suppress(typer.Abort):  # The wiring is done, whatever happens here.
        while path := typer.prompt(
            "A path for it outside home (Enter skips)", "", show_default=False, err=True
        ).strip():
            try:
                if is_within(os.path.realpath(os.path.expanduser(path)), os.path.realpath(wiring.site.user_home)):
                    raise InputError(f"{path} is in your home folder; choose another drive or a network share")
                schedule_to_path(wiring.home, path)
                say(f"Anchors will be added to {path}.")
                break
            except InputError as error:
                remark(str(error))


def _policy() -> "Policy":
    from wardkeep.policy_files.loading import own_policy_in_force

    return own_policy_in_force(home())
