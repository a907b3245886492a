"""Programs that are told by a file which other files to write: archives and patches."""

import re
from collections.abc import Iterable, Iterator, Sequence

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import apply_roles
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import derived, is_known

UNCOMMITTED = f"{UNKNOWN}$(git diff)"
"""How a diff of uncommitted work starts. Its paths follow, each on a line."""
MAX_ARCHIVES = 10
"""Listed for one call, since each can take a second."""
# One header line alone could be a changed line that happens to begin so.
_PATCH_HEADER = re.compile(r"^(?:--- (.+)\n\+\+\+|\*\*\* (.+)\n---) (.+)\n(?=@@|\*{15})", re.MULTILINE)
_GIT_HEADER = re.compile(r'^diff --git "?(\S+?)"? "?(\S+?)"?$', re.MULTILINE)


def archive_key(command: Command, archive: str) -> str:
    """Its name in `Analysis.packed`."""
    return archive if archive == "-" else slashpath.normpath(command.absolute(archive))


def members(command: Command, archive: str, wanted: Sequence[str], unwanted: Sequence[str]) -> Iterator[str]:
    """Lazily, so that an archive is opened only where its names matter."""
    analysis, path = command.analysis, command.absolute(archive)
    if command.state.site.kind != "here" or not is_known(path):
        return
    if path not in analysis.archives and len(analysis.archives) < MAX_ARCHIVES:
        analysis.budget.spend(100)
        analysis.archives[path] = analysis.env.machine.members_of(path)
    names = analysis.archives.get(path, [])
    analysis.budget.spend(len(names) * (5 + len(wanted) + len(unwanted)) // 100)
    left_out = set(_matching(names, unwanted))
    # Words that match nothing are more likely the values of options.
    chosen = _matching(names, wanted) if all(map(is_known, wanted)) else []
    yield from (name for name in chosen or names if name not in left_out)


def _matching(names: list[str], patterns: Sequence[str]) -> list[str]:
    """A folder stands for all that is in it."""
    plain = (slashpath.normpath(pattern) for pattern in patterns)
    fits = [globbing.matcher(globbing.activated(pattern + end)).matches for pattern in plain for end in ("", "/*")]
    return [name for name in names if any(fit(name.removeprefix("./")) for fit in fits)]


def unpack(inside: Command, names: Iterable[str], *, replaces: bool) -> None:
    """Only what replaces a file or lands in a place that matters is put down, and not all that a new folder gets."""
    inside.write(".")
    env, folder = inside.analysis.env, inside.state.cwd
    if env.places.region(env.machine.real_path(f"{folder}/new")) == "temp" or not env.exists(folder):
        return
    for name in (slashpath.normpath(name.lstrip("/")) for name in names if is_known(name)):
        if env.exists(f"{folder}/{name}"):
            if replaces:
                inside.write(name, ["overwrite"])
            continue
        in_new_folder = not name.startswith(".") and not env.exists(f"{folder}/{name.partition('/')[0]}")
        if not in_new_folder and env.places.labels(f"{folder}/{name}") & {"guard", "startup", "client-config"}:
            inside.write(name)


def stripped(names: Iterable[str], count: str) -> Iterator[str]:
    """Without their first `count` folders."""
    skipped = int(count) if re.fullmatch(r"[0-9]{1,3}", count) else 0
    return (rest for name in names if (rest := "/".join(name.split("/")[skipped:])))


def unzip(command: Command, parsed: Parsed) -> str:
    archive, *named = parsed.operands or ["-"]
    content = derived(command.read(archive))
    if parsed.has("-p", "-c") or not parsed.operands:
        return content
    # -x takes all the words after it, and which those are is no longer known.
    names = members(command, archive, () if parsed.has("-x") else named, parsed.values("-x"))
    names = (slashpath.basename(name) for name in names) if parsed.has("-j") else names
    unpack(command.within(parsed.value("-d") or "."), names, replaces=parsed.has("-o"))
    return UNKNOWN


def patch(command: Command, parsed: Parsed) -> str:
    apply_roles(command, parsed)
    if not parsed.operands:
        text = command.content(parsed.value("-i", "--input") or "-") or ""
        if parsed.has("-R", "--reverse") and text.startswith(UNCOMMITTED):
            command.but(stdin=text).run(["git", "apply", "-R"])
        apply_diff(command, text, parsed.value("-p", "--strip"))
    return UNKNOWN


def apply_diff(inside: Command, text: str, strip: str) -> None:
    """A patch can be reversed, so nothing is lost by it; but it can write any file that it names."""
    text = text.replace("\r\n", "\n")
    headers = (*_PATCH_HEADER.findall(text), *_GIT_HEADER.findall(text))
    names = dict.fromkeys(name.partition("\t")[0].strip(' "') for header in headers for name in header)
    inside.analysis.budget.spend(len(names))
    for name in stripped((name for name in names if name not in ("", "/dev/null") and is_known(name)), strip):
        # As after `diff -u ../old/a a`. Neither git nor GNU patch follows a name out of the folder.
        inside.amend(slashpath.basename(name) if name.startswith(("/", "../")) else name, text)


HANDLERS = {handler.__name__: handler for handler in (unzip, patch)}
