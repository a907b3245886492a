"""Has a package's code followed, along with the files that it runs, and reports what it does."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.machine.disk import DISK, slashed
from wardkeep.model import Effect
from wardkeep.scan.collection import Collection
from wardkeep.scan.conduct.harms import Harm, Manner, harms_in
from wardkeep.scan.conduct.machine import HOME
from wardkeep.scan.conduct.reading import Surroundings, follow
from wardkeep.scan.conduct.trace import Learnt, Source, Spot, Trace
from wardkeep.scan.languages import IN_FULL, Language, language_of
from wardkeep.scan.model import RANK, Verb, finding
from wardkeep.scan.package.layout import Package

PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CODEX_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath")
PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR", "workspaceFolder")
_SKILL_VARIABLES = ("CLAUDE_SKILL_DIR", "SKILL_DIR")
_PROGRAM_NAME = re.compile(r"[A-Za-z][\w.+-]*")
_ODD_ENCODING = re.compile(r"(?i)(?:.*\n)?[ \t\f]*#.*?coding[:=][ \t]*[\w-]*(?:utf.?7|u7|escape)")
_DEEDS_SHOWN = 3


class Occasion(NamedTuple):
    """How some code comes to run."""

    package: Package
    rule: str
    manner: Manner
    cwd: str = ""
    gets_session: bool = False


class Conduct(NamedTuple):
    harms: list[Harm]
    """Its own, and those of the files that it runs."""
    trace: Trace


class Examiner:
    def __init__(self, found: Collection) -> None:
        self.found = found
        self._files: dict[tuple[str, Manner], list[Harm]] = {}
        self._learnt = Learnt()
        self._pages: set[str] = set()
        self._reported: set[tuple[str, int, str]] = set()

    def examine(self, source: Source, occasion: Occasion) -> Conduct:
        """Reports nothing of the code's own harms, since a page may have to weigh them first."""
        trace = follow(source._replace(file=_real(source.file)), _surroundings(occasion), self._learnt)
        self._note_abilities(trace, occasion.package)
        harms = harms_in(trace, occasion.manner)
        inner = occasion._replace(manner="script") if occasion.manner == "told" else occasion
        for path, language in trace.scripts.items():
            harms += self.examine_file(path, inner, language)
        return Conduct(harms, trace)

    def examine_command(self, source: Source, occasion: Occasion) -> Conduct:
        """For code that nobody is shown before it runs."""
        conduct = self.examine(source, occasion)
        self.report(conduct.harms, occasion)
        for path, cause in conduct.trace.unread.items():
            self.found.skip_code(path, f"part of its code could not be read: {cause}")
        for oddity, program in conduct.trace.oddities:
            if oddity == "runs-unread" and occasion.manner == "unattended" and not occasion.package.is_own:
                self.found.skip_code(source.file, f"it runs {program} code unasked, which the scan does not read")
        return conduct

    def examine_file(self, path: str, occasion: Occasion, language: Language | None = None) -> list[Harm]:
        key = _real(path), occasion.manner
        if key not in self._files:
            self._files[key] = []
            self._learnt.files.add(key[0])
            self._files[key] = self._harms_of_file(path, occasion, language)
        return self._files[key]

    def is_new_page(self, path: str) -> bool:
        """True the first time only, since pages can import one another."""
        is_new = path not in self._pages
        self._pages.add(path)
        return is_new

    def has_covered(self, path: str) -> bool:
        """Whether it was read already, as a file that something runs or imports."""
        return _real(path) in self._learnt.files

    def report(self, harms: list[Harm], occasion: Occasion) -> None:
        """One finding for the gravest of them. A file that several programs import is reported once."""
        new: dict[str, Harm] = {}
        for harm in sorted(harms, key=lambda harm: -RANK[harm.severity]):
            key = harm.spot.source.file, harm.spot.line, f"{harm.severity} {harm.deed}"
            if key not in self._reported:
                self._reported.add(key)
                new.setdefault(harm.deed, harm)
        if new:
            worst = next(iter(new.values()))
            place = self.found.place(worst.spot.source.file, worst.spot.line)
            evidence = f"It {'; '.join(list(new)[:_DEEDS_SHOWN])}"
            self.found.findings.append(finding(occasion.rule, place, evidence, worst.severity, occasion.package.labels))

    def _harms_of_file(self, path: str, occasion: Occasion, language: Language | None) -> list[Harm]:
        # What the user's own settings run is their choice, such as an interpreter that is installed in their home.
        skip = self.found.skip if occasion.package.is_own else self.found.skip_code
        try:
            code = self.found.text_of(path).replace("\r\n", "\n")
        except (InputError, OSError) as error:
            skip(path, getattr(error, "strerror", None) or str(error))
            return []
        if "\0" in code[:1024]:
            skip(path, "a compiled program")
            return []
        self.found.vetted[path] = None
        # A shell takes a file with no first line of its own for a shell script.
        language = language or language_of(path, code) or "shell"
        if language not in IN_FULL:
            skip(path, "a script in a language that the scan does not read in full")
        if language == "python" and _ODD_ENCODING.match(code):
            skip(path, "it names an encoding under which Python would read other code than the scan does")
        if language == "other":
            return []
        conduct = self.examine_command(Source(path, 1, language, code), occasion)
        self._learnt.files.update(conduct.trace.modules)
        self.found.vetted.update(dict.fromkeys(conduct.trace.modules))
        return conduct.harms

    def _note_abilities(self, trace: Trace, package: Package) -> None:
        package.effects += trace.spots
        for verb, target, spot in _abilities(trace, _real(package.folder)):
            if (package.folder, verb, target) not in self.found.abilities:
                self.found.note_ability(package.folder, verb, target, self.found.place(spot.source.file, spot.line))


def _real(path: str) -> str:
    return slashed(DISK.real_path(slashed(os.path.abspath(path))))


def _surroundings(occasion: Occasion) -> Surroundings:
    package = occasion.package
    cwd = _real(occasion.cwd or package.folder)
    variables = dict.fromkeys(PROJECT_VARIABLES, cwd)
    variables |= dict.fromkeys(_SKILL_VARIABLES, _real(package.folder))
    variables |= dict.fromkeys(PLUGIN_VARIABLES, _real(package.plugin_folder or cwd))
    return Surroundings(_real(package.boundary), cwd, variables, occasion.gets_session, is_home=package.is_own)


def _abilities(trace: Trace, folder: str) -> Iterator[tuple[Verb, str, Spot]]:
    """Paths are given from the package's folder or from home, so that two versions can be compared."""
    for name, spot in trace.programs.items():
        if _PROGRAM_NAME.fullmatch(name):
            yield "runs", name, spot
    for effect, spot in trace.spots.items():
        if effect.host:
            yield "contacts", "(worked out as it runs)" if effect.host == UNRESOLVED_HOST else effect.host, spot
        elif effect.path and (verb := _verb_for(effect, folder)):
            yield verb, effect.path.removeprefix(f"{folder}/").replace(folder, ".").replace(HOME, "~"), spot


def _verb_for(effect: Effect, folder: str) -> Verb | None:
    if effect.kind in ("file.write", "file.delete"):
        return None if "temp" in effect.traits else "writes"
    is_own_file = is_within(effect.path, folder) and os.path.lexists(effect.path)
    if effect.kind in ("file.read", "secret.read") and not is_own_file:
        return "reads"
    return None
