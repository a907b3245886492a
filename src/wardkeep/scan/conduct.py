"""What a script would do, by the gate's own reading of it, and which of that no honest set-up step needs."""

import re
from collections.abc import Iterator
from typing import Literal

from wardkeep.effects.analyser import effects_of
from wardkeep.effects.code import javascript, python
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.places import Places
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import unmarked
from wardkeep.machine.disk import DISK, slashed
from wardkeep.model import Effect, Origin, Trait
from wardkeep.scan.model import RANK, Finding, Place, Severity, finding

Language = Literal["shell", "python", "javascript"]

# Nobody's home, so that a folder gets the same findings on every machine.
_HOME = "/home/.someone"
_READERS = {"shell": Command.shell, "python": python.follow, "javascript": javascript.follow}
_HARMS: dict[Trait, tuple[Severity, str]] = {
    "secret": ("critical", "sends secrets to"),
    "vital": ("critical", "destroys"),
    "guard": ("high", "changes or gets round Wardkeep:"),
    "credential-store": ("high", "reads the credentials in"),
    "startup": ("medium", "adds to what runs at start-up:"),
}
_DECODER = r"(?:base64 +(?:-d|-D|--decode)|xxd +-r)"
_RUNS_DECODED = re.compile(
    rf"{_DECODER}[^\n;&]{{0,200}}\| *(?:sudo +)?(?:(?:ba|z)?sh|python[\d.]*+(?! +-m json)|node|perl)\b"
    rf"|\beval +[^\n]{{0,80}}{_DECODER}"
    # The decoding must be inside the call's brackets: a pattern's `exec` and `kubectl exec` are often near one.
    r"|\b(?:exec(?:Sync)?|eval|Function) *\((?:\([^\n()]*+\)|[^\n)]){0,80}"
    r"(?:b(?:32|64|85)decode|base64|fromhex|decompress|marshal\.loads|atob)"
)
_REVERSE_SHELL = re.compile(r"sh +-i[^\n]{0,40}/dev/(?:tcp|udp)/|\b(?:nc|ncat)\b[^\n]{0,80} -[ec] +\S{0,20}sh\b")
_DOWNLOADS = re.compile(r"\b(?:curl|wget|urlopen|urlretrieve|fetch|https?\.get|requests\.get)\b")


def effects_in(code: str, language: Language, folder: str) -> list[Effect]:
    folder = slashed(DISK.real_path(folder))
    env, text = AnalysisEnv(DISK, Places(_HOME, (folder,), ("/tmp",))), unmarked(code)
    origin = Origin(cwd=folder, home=_HOME)
    return effects_of(env, origin, folder, text, lambda command: _READERS[language](command, text))


def harm_in(rule: str, place: Place, code: str, effects: list[Effect], *, unattended: bool) -> Iterator[Finding]:
    """The worst that the code does. Steps that run `unattended` have no excuse for fetching more code."""
    if harms := sorted(dict.fromkeys(_harms(code, effects, unattended)), key=lambda harm: -RANK[harm[0]]):
        evidence = "; ".join(deed for _, deed in harms[:3]).replace(_HOME, "~")
        yield finding(rule, place, f"It {evidence}", harms[0][0])


def _harms(code: str, effects: list[Effect], unattended: bool) -> Iterator[tuple[Severity, str]]:
    for effect in effects:
        for trait, (severity, deed) in _HARMS.items():
            if trait in effect.traits and effect.traits.isdisjoint(("loopback", "unresolved")):
                yield severity, f"{deed} {effect.target}"
    if decoded := _RUNS_DECODED.search(code):
        yield "critical", f"runs code that it first decodes: {decoded[0]}"
    if shell := _REVERSE_SHELL.search(code):
        yield "critical", f"hands a shell to another machine: {shell[0]}"
    # An unresolved `$PYTHON` is opaque too, and harmless.
    blind = [effect for effect in effects if "opaque" in effect.traits and not effect.target.startswith("$")]
    fetched = [effect for effect in effects if effect.kind == "net.fetch" and _DOWNLOADS.search(effect.command + code)]
    if blind and fetched:
        yield "high" if unattended else "medium", f"runs code that it downloads from {fetched[0].target}"
