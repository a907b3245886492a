"""Finds the flaws in a valid policy: examples that fail, rules that are dead, and extras that are missing."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.gate.described import described_call, shell_call
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home
from wardkeep.machine.disk import DISK
from wardkeep.model import STRICTNESS, Call, Decision
from wardkeep.policy.dead_rules import dead_rules
from wardkeep.policy.source import Source
from wardkeep.policy_files.loading import read_source
from wardkeep.protection.files import PROJECT_POLICY


class _Example(NamedTuple):
    rule: str
    place: tuple[str | int, ...]
    call: Call
    expected: Decision


def rehearsal_of(home: Home, file: str | None) -> tuple[Rehearsal, str]:
    """One that applies `file` and no grants, and the folder to judge its examples in."""
    if not file or os.path.basename(file) != PROJECT_POLICY:
        return Rehearsal(home, file, remembers=False), ""
    rehearsal = Rehearsal(home, remembers=False)
    folder = DISK.real_path(os.path.dirname(os.path.abspath(file)))
    # Its author wants to know what it does once accepted.
    rehearsal.policies.trust(f"{folder}/{PROJECT_POLICY}", read_source(file, "project").digest)
    return rehearsal, folder


async def flaws_in(rehearsal: Rehearsal, sources: Sequence[Source], cwd: str) -> list[InputError]:
    from wardkeep.evidence.sinks import missing_extras  # Slow to import, and `--help` does not need it.

    lacking = [flaw for source in sources for flaw in missing_extras(source)]
    return [*await _failed_examples(rehearsal, sources, cwd), *dead_rules(sources), *lacking]


async def _failed_examples(rehearsal: Rehearsal, sources: Iterable[Source], cwd: str) -> list[InputError]:
    failures = []
    for source in sources:
        for example in _examples(source, cwd):
            verdict = await rehearsal.check(example.call)
            if verdict.decision != example.expected:
                got = f'gets {verdict.decision} from "{verdict.rule}". {verdict.reason}'
                problem = f'an example of "{example.rule}" expects {example.expected} and {got}'
                failures.append(source.document.error(example.place, problem))
    return failures


def _examples(source: Source, cwd: str) -> Iterator[_Example]:
    for index, rule in enumerate(source.file.rules):
        for expected in STRICTNESS:
            for number, example in enumerate(getattr(rule.examples, expected)):
                if isinstance(example, str):
                    call = shell_call(example, cwd)
                else:
                    call = described_call(example.tool, example.arguments, cwd, example.server, example.client)
                yield _Example(rule.id, ("rules", index, "examples", expected, number), call, expected)
