"""How `wardkeep ledger` shows the devices, their refusals and the spread of a policy."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import asdict, replace

from wardkeep.cli.output import local_time, remark, say, say_json
from wardkeep.errors import InputError
from wardkeep.quantities import counted
from wardkeep.visible import visible

if TYPE_CHECKING:
    from wardkeep.ledger.server.counts import Tally
    from wardkeep.ledger.server.fleet import Member, NewestEvent, Spread
    from wardkeep.ledger.server.opening import Ledger


def problem_codes(given: list[str]) -> set[str]:
    from wardkeep.ledger.server.problems import PROBLEMS

    codes = {code.strip().lower() for listed in given for code in listed.split(",")}
    for code in sorted(codes):
        if code not in PROBLEMS:
            raise InputError(f'"{code}" is not a problem\'s code; choose from {", ".join(PROBLEMS)}')
    return codes


def devices(ledger: "Ledger", ignored: set[str], *, only_troubled: bool, with_retired: bool, as_json: bool) -> bool:
    """Returns whether all is well: some device is enrolled, and none has a problem that is not `ignored`."""
    from wardkeep.ledger.server import fleet

    with ledger.database.transaction() as sql:
        members = fleet.members(sql, with_retired=with_retired)
        newest = fleet.newest_events(sql)
    members = [_without(member, ignored) for member in members]
    enrolled = [member for member in members if member.standing != "retired"]
    troubled = [member for member in enrolled if member.problems]
    listed = troubled if only_troubled else members
    if as_json:
        for member in listed:
            say_json({**asdict(member), "last_event": newest[member.id].arrived, "anchor": newest[member.id].anchor})
    elif listed:
        heading = ("DEVICE", "LABEL", "STATE", "LAST CONTACT", "REFUSED", "ANCHOR")
        _say_rows([heading, *(_row(member, newest[member.id]) for member in listed)])
        _explain_problems(listed)
    elif enrolled:
        say(f"No problem on {counted(len(enrolled), 'device')}.")
    if not enrolled:
        remark("No device is enrolled; `wardkeep ledger invite` makes a token for one.")
    return bool(enrolled) and not troubled


def history(ledger: "Ledger", name: str, *, as_json: bool) -> None:
    from wardkeep.ledger.server.history import of_device

    device = ledger.members.named(name)
    with ledger.database.transaction() as sql:
        happenings = of_device(sql, device)
    if as_json:
        for happening in happenings:
            say_json(happening._asdict())
    else:
        _say_rows([(local_time(happening.time), happening.what) for happening in happenings])


def refusals(ledger: "Ledger", since: str, *, as_json: bool) -> None:
    from wardkeep.ledger.server import counts, fleet

    with ledger.database.transaction() as sql:
        by_rule = counts.tallies(sql, "rule", since=since)
        by_device = counts.tallies(sql, "device", since=since)
        labels = fleet.labels(sql)
    if as_json:
        for line in _tally_lines(by_rule, by_device, labels):
            say_json(line)
    elif by_device:
        _say_tallies(by_rule, by_device, labels, ("REFUSED", "ASKED"))
    else:
        remark("No call was refused or asked about.")


def spread(ledger: "Ledger", *, as_json: bool) -> None:
    from wardkeep.ledger.server import fleet

    with ledger.database.transaction() as sql:
        found = fleet.spread(sql, fleet.members(sql))
        labels = fleet.labels(sql)
    if as_json:
        say_json(_spread_as_json(found, labels))
        return
    of_all = f"of {counted(found.devices, 'device')}"
    if found.policy:
        say(f"Policy {found.policy.serial} is on {found.up_to_date:,} {of_all}.")
    else:
        say("No policy is published.")
    if not found.trial:
        return
    say(f"Trial {found.trial.serial} began at {local_time(found.trial.time)}, and is on {found.observing:,} {of_all}.")
    if found.trial_by_device:
        say()
        _say_tallies(found.trial_by_rule, found.trial_by_device, labels, ("WOULD REFUSE", "WOULD ASK"))
    else:
        say("It would have stopped no call so far.")


def warn_of_first_release(ledger: "Ledger") -> None:
    from wardkeep.ledger.server import fleet

    with ledger.database.transaction() as sql:
        old = fleet.problem_counts(fleet.members(sql))["not-reporting"]
    if old:
        remark(f'The first release cannot read "confine"; upgrade the {counted(old, "device")} shown as not-reporting.')


def _without(member: "Member", ignored: set[str]) -> "Member":
    return replace(member, problems=[code for code in member.problems if code not in ignored])


def _row(member: "Member", newest: "NewestEvent") -> tuple[str, ...]:
    words = list(member.problems)
    if not words:
        words.append("retired" if member.standing == "retired" else "ok")
    if member.state and member.state.away:
        words.append("(away)")
    if member.state and member.state.locked:
        words.append("(locked)")
    contact = local_time(member.last_contact) if member.last_contact else "never"
    return member.id, member.label, " ".join(words), contact, str(member.refused), newest.anchor


def _explain_problems(members: list["Member"]) -> None:
    from wardkeep.ledger.server import fleet
    from wardkeep.ledger.server.problems import PROBLEMS

    for code, count in fleet.problem_counts(members).items():
        if count:
            print(f"{code} ({count:,}): {PROBLEMS[code].meaning} {PROBLEMS[code].remedy}", file=sys.stderr)


def _tally_lines(
    by_rule: Mapping[str, "Tally"], by_device: Mapping[str, "Tally"], labels: Mapping[str, str]
) -> list[dict[str, object]]:
    lines: list[dict[str, object]] = []
    for rule, tally in by_rule.items():
        if rule:
            lines.append({"rule": rule, **msgspec.to_builtins(tally)})
    for device, tally in by_device.items():
        lines.append({"device": device, "label": labels.get(device, ""), **msgspec.to_builtins(tally)})
    return lines


def _spread_as_json(found: "Spread", labels: Mapping[str, str]) -> dict[str, object]:
    trial = None
    if found.trial:
        counts = _tally_lines(found.trial_by_rule, found.trial_by_device, labels)
        trial = {"number": found.trial.serial, "began": found.trial.time, "devices": found.observing, "counts": counts}
    serial = found.policy.serial if found.policy else 0
    return {"policy": serial, "devices": found.devices, "up_to_date": found.up_to_date, "trial": trial}


def _say_tallies(
    by_rule: Mapping[str, "Tally"], by_device: Mapping[str, "Tally"], labels: Mapping[str, str], heads: tuple[str, str]
) -> None:
    rows: list[Sequence[str]] = [("RULE", *heads)]
    for rule, tally in by_rule.items():
        rows.append((rule or "(not the team's)", f"{tally.refused:,}", f"{tally.asked:,}"))
    rows += [("", "", ""), ("DEVICE", *heads)]
    for device, tally in by_device.items():
        rows.append((f"{labels.get(device, '')} ({device})", f"{tally.refused:,}", f"{tally.asked:,}"))
    _say_rows(rows)


def _say_rows(rows: Sequence[Sequence[str]]) -> None:
    """Aligned columns. `say_table` would take seconds over thousands of rows."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    print("\n".join(lines), flush=True)
