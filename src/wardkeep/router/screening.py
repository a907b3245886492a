"""What may go to a cloud model: `router.never_cloud`, the policy's rules and data boundaries, and privacy scores."""

import posixpath
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from wardkeep import globs
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import real_folder
from wardkeep.model import Call, Effect, Origin, Ruling
from wardkeep.policy.constraints import Resolvers
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.matching import Selector, Subject
from wardkeep.policy.settings.match import Match
from wardkeep.policy_files.paths import locate
from wardkeep.privacy.redaction import find
from wardkeep.router.private_files import private_in
from wardkeep.sessions.chains import crossings, taint_from
from wardkeep.sessions.reading import read_labels
from wardkeep.sessions.taint import Taint

_NO_ARGUMENTS_ARE_PATHS = Resolvers(globs.pattern, lambda _: [], lambda _: [])


class Objection(NamedTuple):
    because: str
    is_final: bool = True
    """False where the policy only wants the person to be asked."""


class Screen:
    """`root` is where the repository's files are taken to be, and `host` is the cloud model's."""

    def __init__(self, policy: Policy, origin: Origin, root: str, host: str) -> None:
        self._policy = policy
        self._root = root
        self._origin = origin
        # Even on loopback, a cloud model's address leads off this machine.
        self._sending = self._subject("Task", Effect("net.send", host, host=host))
        home = real_folder(origin.home)
        listed = [glob for source in policy.sources for glob in source.file.router.never_cloud]
        listed += [_behind_links(glob, root) for glob in listed]
        paths = tuple(dict.fromkeys(reading for glob in listed for reading in _readings_of(glob)))
        self._never_cloud = Selector(Match(path=paths), lambda glob: locate(glob, home, (root,))) if paths else None

    def forbids_reading(self, path: str) -> bool:
        """Whether a rule keeps agents from reading the file unasked. No model is shown it then."""
        rulings = _rulings(self._policy.rule_on(self._reading(path)))
        return any(ruling.author == "rule" for ruling in rulings)

    def objections_to_words(self, text: str) -> Iterator[Objection]:
        """To sending the task, or what was said before it."""
        for ruling in _rulings(self._policy.rule_on(self._sending)):
            if ruling.author == "rule":
                yield _objection(f"the rule {ruling.rule} covers {self._sending.effect.host}", ruling)
        yield from self._crossings("the task", text, Taint())

    def objections_to_path(self, path: str) -> Iterator[Objection]:
        """Those that hold whatever is in the file."""
        reading = self._reading(path)
        if self._never_cloud and self._never_cloud.may_select([reading]):
            yield Objection(f"{path} is in router.never_cloud")
        if find(path):
            yield Objection(f"{path} has personal data in its name")
        yield from self._crossings(path, "", taint_from(self._policy.flows, [reading], path))

    def objections_to_file(self, path: str, text: str) -> list[Objection]:
        """The whole file is scored, since a marking at its top holds for any fragment of it."""
        threshold = self._policy.settings.router.thresholds.confirm_privacy
        private = [Objection(found.because) for found in private_in(path, text) if found.score >= threshold]
        return [*self.objections_to_path(path), *self._crossings(path, f"{path}\n{text}", Taint()), *private]

    def _crossings(self, name: str, text: str, declared: Taint) -> Iterator[Objection]:
        flows = self._policy.flows
        if not flows.restricts:
            return
        taint = declared.plus(Taint(dict.fromkeys(read_labels(text), name)))
        for ruling in _rulings(crossings(flows, [self._sending], taint, text)):
            yield _objection(f"{name} holds data that the rule {ruling.rule} keeps from there", ruling)

    def _reading(self, path: str) -> Subject:
        whole = f"{self._root}/{path}"
        return self._subject("Read", Effect("file.read", whole, path=whole, traits=frozenset({"workspace"})))

    def _subject(self, tool: str, effect: Effect) -> Subject:
        return Subject(Call(tool=tool, origin=self._origin), effect, _NO_ARGUMENTS_ARE_PATHS)


def _readings_of(glob: str) -> list[str]:
    """As a rule reads it, and as `.gitignore` does, since a path that is misread here leaks."""
    if glob.startswith("/"):
        return [glob, f".{glob}"]
    return [glob, glob.removesuffix("/")]


def _behind_links(glob: str, root: str) -> str:
    """Files are listed under their real paths, so a glob that starts with a link in the repository would miss them."""
    parts = glob.strip("/").split("/")
    fixed = list(takewhile(lambda part: globs.literal_start(part) == part, parts))
    written = posixpath.normpath(posixpath.join(root, *fixed))
    real = DISK.real_path(written)
    if real == written:
        return glob
    return posixpath.join(real, *parts[len(fixed) :])


def _rulings(findings: Iterable[object]) -> list[Ruling]:
    return [finding for finding in findings if isinstance(finding, Ruling) and finding.decision != "allow"]


def _objection(because: str, ruling: Ruling) -> Objection:
    return Objection(because, is_final=ruling.decision == "deny")
