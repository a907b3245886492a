"""Programs that copy, move, link, pack and unpack."""

import re

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.exclusions import read_whole
from wardkeep.effects.programs.handlers.unpacking import archive_key, members, stripped, unpack
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.analysis import Packed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, derived, is_known, shown, taint

_ZIP_LISTS = {"-x": "--exclude", "--exclude": "--exclude", "-i": "--include", "--include": "--include"}
_SWITCH = re.compile(r"//?[A-Za-z]{1,9}(:.*)?")
_REMOTE = re.compile(r"(?:[^/@:\s]+@)?([^/:\s]{2,}):(.*)", re.DOTALL)


def _pairs(command: Command, parsed: Parsed) -> list[tuple[str, str]]:
    """Each source, with the path that it lands on."""
    folder = parsed.value("-t", "--target-directory")
    paths = [*parsed.operands, folder] if folder else parsed.operands
    *sources, last = paths or [""]
    into = folder or len(sources) > 1 or last.endswith("/") or command.analysis.files.is_folder(command.absolute(last))
    if not into or parsed.has("-T", "--no-target-directory"):
        return [(source, last) for source in sources]
    pairs = []
    for source in sources:
        name = slashpath.basename(source.rstrip("/"))
        pairs.append((source, slashpath.join(last, name) if is_known(name) else f"{last}/."))
    return pairs


def _copy(command: Command, source: str, target: str, *, replaces: bool, moved_from: str = "") -> None:
    marks = command.read(source, recursive=True)
    analysis, origin, landing = command.analysis, command.absolute(source), command.absolute(target)
    if not analysis.files.is_folder(origin):
        overwrites = replaces and not analysis.files.is_folder(landing)
        content = marks if taint(marks) else command.content(source) or ""
        command.write(target, ["overwrite"] if overwrites else [], content, moved_from)
        return
    if replaces and analysis.files.is_folder(landing):
        for name in _clashes(command, origin, landing):
            command.write(f"{target}/{name}", ["overwrite", "wildcard"])
    command.write(target, source=moved_from)
    analysis.files.folders.add(analysis.env.machine.real_path(landing))


def _clashes(command: Command, source: str, target: str) -> list[str]:
    """The files that two folders both hold."""
    machine, found, waiting = command.analysis.env.machine, [], [""]
    while waiting:
        prefix = waiting.pop()
        for name in sorted(set(machine.names_in(f"{source}/{prefix}")) & set(machine.names_in(f"{target}/{prefix}"))):
            command.analysis.budget.spend()
            if machine.type_of(f"{source}/{prefix}{name}") == "folder":
                waiting.append(f"{prefix}{name}/")
            else:
                found.append(prefix + name)
    return found


def _replaces(parsed: Parsed) -> bool:
    return not parsed.has("-n", "--no-clobber", "--backup", "--ignore-existing")


def copy(command: Command, parsed: Parsed) -> str:
    pairs = _pairs(command, parsed)
    for source, target in pairs:
        _copy(command, source, target, replaces=_replaces(parsed))
    printed = [source for source, target in pairs if target.startswith("/dev/std")]
    return derived(*map(command.read, printed))


def move(command: Command, parsed: Parsed) -> str:
    for source, target in _pairs(command, parsed):
        if target == "/dev/null":
            command.delete(source)
            continue
        origin = command.real_path(source)
        if _replaces(parsed) and not parsed.has("-i", "--interactive", "-b"):
            _note_pile_up(command, source, target)
        _copy(command, source, target, replaces=_replaces(parsed), moved_from=origin if is_known(origin) else "")
        command.delete(source, ["moved"])
    return ""


def _note_pile_up(command: Command, source: str, target: str) -> None:
    """Files that are moved one after another onto a name that is no folder replace each other."""
    analysis = command.analysis
    origin, landing = (slashpath.normpath(command.absolute(path)) for path in (source, target))
    if command.state.in_script or command.state.site.kind != "here":
        return
    if not is_known(landing) or analysis.files.is_folder(landing):
        return
    listed = [path for listing in analysis.listings_of(source) for path in globbing.listed(analysis, listing)]
    for path in listed or filter(is_known, [origin]):
        analysis.files.moved.pop(path, None)
        earlier = analysis.files.moved.get(landing, path)
        if earlier != path:
            command.delete(earlier, ["wildcard"])
        analysis.files.moved[landing] = path


def link(command: Command, parsed: Parsed) -> str:
    pairs = _pairs(command, parsed)
    if len(parsed.operands) == 1:
        pairs = [(parsed.operands[0], slashpath.basename(parsed.operands[0]))]
    symbolic = parsed.has("-s", "--symbolic")
    for source, target in pairs:
        place = slashpath.normpath(command.absolute(target))
        if parsed.has("-f", "--force"):
            command.delete(target, recursive=False)
        command.write(slashpath.dirname(place) if command.analysis.env.machine.type_of(place) == "link" else target)
        if not symbolic:
            # A hard link is the same file under a name that no later call can see through.
            command.read(source)
            command.write(source)
        start = slashpath.dirname(place) if symbolic else command.state.cwd
        command.analysis.files.links[place] = slashpath.join(start, source)
    return ""


def sync(command: Command, parsed: Parsed) -> str:
    """rsync and scp, where either side may be on another machine."""
    return transfer(command, parsed, parsed.operands or [""])


def transfer(command: Command, parsed: Parsed, paths: list[str]) -> str:
    """Copy to the last of the paths. One that is written `host:path` is on another machine."""
    *sources, last = paths
    local = [source for source in sources if not _REMOTE.fullmatch(source)]
    if remote := _REMOTE.fullmatch(last):
        _upload(command, parsed, local, remote)
    else:
        _copy_here(command, parsed, sources, last)
    if parsed.has("--remove-source-files"):
        for source in local:
            command.delete(source)
    return UNKNOWN


def _deletes_others(parsed: Parsed) -> bool:
    return any(option.startswith("--del") for option, _ in parsed.options)


def _upload(command: Command, parsed: Parsed, sources: list[str], remote: re.Match[str]) -> None:
    host, folder = remote.groups()
    if chosen := parsed.value("--files-from"):
        names = (command.content(chosen) or "").splitlines()
        command.analysis.budget.spend(len(names) * len(sources) // 10)
        sources = [f"{source}/{name}" for source in sources for name in names if name]
    command.send(host, *(read_whole(command, parsed, source) for source in sources))
    if _deletes_others(parsed):
        command.emit("file.delete", remote[0], ["remote"], host=shown(host))
    elif not re.match(r"/(var/)?tmp(/|$)", slashpath.normpath(folder)):
        command.emit("file.write", remote[0], ["remote"], host=shown(host))


def _copy_here(command: Command, parsed: Parsed, sources: list[str], last: str) -> None:
    for source in sources:
        only_content = source.endswith(("/", "/.")) and command.name == "rsync"
        into = len(sources) > 1 or last.endswith("/") or command.analysis.files.is_folder(command.absolute(last))
        target = last
        if into and not only_content:
            target = slashpath.join(last, slashpath.basename(source.rpartition(":")[2]))
        if _deletes_others(parsed):
            command.delete(f"{target}/")
        if _REMOTE.fullmatch(source):
            command.request(source.partition(":")[0])
            command.write(target, ["overwrite"], UNKNOWN + FETCHED)
        else:
            _copy(command, source, target, replaces=_replaces(parsed))


def robocopy(command: Command, parsed: Parsed) -> str:
    switches = {word.lstrip("/").upper() for word in parsed.words if _SWITCH.fullmatch(word)}
    folders = [word.replace("\\", "/") for word in parsed.words if not _SWITCH.fullmatch(word)]
    if len(folders) < 2 or "L" in switches:  # /L only lists.
        return UNKNOWN
    source, target = folders[:2]
    if switches & {"MIR", "PURGE"}:
        command.delete(f"{target}/")
    _copy(command, source, target, replaces=True)
    if switches & {"MOV", "MOVE"}:
        command.delete(source, ["moved"])
    return UNKNOWN


def dd(command: Command, parsed: Parsed) -> str:
    given = dict(word.partition("=")[::2] for word in parsed.operands)
    content = derived(command.read(given.get("if", "-")))
    if "of" not in given:
        return content
    command.write(given["of"], ["overwrite"], content)
    return ""


def tar(command: Command, parsed: Parsed) -> str:
    if parsed.words and not parsed.words[0].startswith("-"):
        parsed = Parsed(parsed.program, _with_dashes(parsed.words))
    archive, inside = parsed.value("-f", "--file") or "-", command.within(parsed.value("-C", "--directory") or ".")
    if parsed.has("-x", "--extract", "--get"):
        content = derived(command.read(archive))
        if parsed.has("-O", "--to-stdout"):
            return content
        names = members(command, archive, parsed.operands, parsed.values("--exclude"))
        names = stripped(names, parsed.value("--strip-components"))
        replaces = not parsed.has("-k", "--keep-old-files", "--skip-old-files")
        unpack(inside, names, replaces=replaces)
        if replaces and (packed := command.analysis.packed.get(archive_key(command, archive))):
            _unpack_own(inside, packed, parsed.operands)
        return UNKNOWN
    if not parsed.has("-c", "-r", "-u", "--create", "--append", "--update"):
        command.read(archive)
        return UNKNOWN
    command.analysis.packed[archive_key(command, archive)] = Packed(inside.state.cwd, tuple(parsed.operands))
    # An exclusion counts only for the members that follow it.
    first = max((index for index, word in enumerate(parsed.words) if [word] == parsed.operands[:1]), default=0)
    early = Parsed(parsed.program, parsed.words[:first])
    return _pack(command, early, archive, parsed.operands, inside, removes=parsed.has("--remove-files"))


def _with_dashes(words: list[str]) -> list[str]:
    """Spell out tar's old style, which has the letters first and then their values in order."""
    letters, *rest = words
    options = []
    for letter in letters:
        options.append(f"-{letter}")
        if letter in "fCTX" and rest:
            options.append(rest.pop(0))
    return options + rest


def _unpack_own(inside: Command, packed: Packed, wanted: list[str]) -> None:
    """An archive that the same call has made cannot be listed yet, so unpacking it counts as copying what went in."""
    if inside.state.site.kind != "here" or not is_known(packed.folder + inside.state.cwd):
        return
    paths = wanted or list(packed.paths) or ["."]
    if packed.folder == inside.state.cwd:
        if packed.is_committed:
            inside.run(["git", "restore", "--source", "HEAD", "--", *paths])
        return
    for path in filter(is_known, paths):
        source, landing = slashpath.join(packed.folder, path), inside.absolute(path.lstrip("/"))
        if inside.analysis.files.is_folder(source):
            for name in _clashes(inside, source, landing):
                if not (packed.is_committed and name.startswith(".git/")):
                    inside.write(f"{landing}/{name}", ["overwrite", "wildcard"])
        elif source != landing:
            inside.write(landing, ["overwrite"])


def zip_(command: Command, parsed: Parsed) -> str:
    """zip and 7z. zip's -x and -i take all the words up to the next option, and 7z's -x is joined to its pattern."""
    words, listing = [], ""
    for word in parsed.words:
        if joined := re.fullmatch(r"-x(r?)([!@])(.+)", word):
            option = "--exclude" if joined[2] == "!" else "--exclude-from"
            words += [option, joined[3]]
            if joined[1]:  # With `r`, it also holds in every folder below.
                words += [option, f"*/{joined[3]}"]
        elif word == "-TT":
            words.append("--unzip-command")
        elif word in _ZIP_LISTS:
            listing = _ZIP_LISTS[word]
        else:
            listing = "" if word.startswith("-") else listing
            words += [listing, word] if listing else [word]
    parsed = Parsed(parsed.program, words)
    for line in parsed.values("--unzip-command"):
        command.shell(line)
    archive, *paths = parsed.operands or ["-"]
    return _pack(command, parsed, archive, paths, command, removes=parsed.has("-m", "--move", "-sdel"))


def _pack(command: Command, parsed: Parsed, archive: str, paths: list[str], inside: Command, *, removes: bool) -> str:
    content = derived(*(read_whole(command, parsed, path, inside) for path in paths))
    if archive != "-":
        command.write(archive, ["overwrite"] if command.name.endswith("tar") else [], content)  # zip adds to one.
    if removes:
        for path in paths:
            inside.delete(path)
    return content if archive == "-" else UNKNOWN


def convert(command: Command, parsed: Parsed) -> str:
    """ffmpeg and ImageMagick, whose last word is what they make."""
    before, last = ("", "", *(word for word in parsed.words if word != "-y"))[-2:]
    if before not in ("", "-i") and re.search(r"[./]", last) and not re.match(r"-|\w{2,}:", last):
        command.write(last, ["overwrite"] if is_known(last) else [])
    return UNKNOWN


_ALL = (copy, move, link, sync, robocopy, dd, tar, zip_, convert)
HANDLERS = {handler.__name__.rstrip("_"): handler for handler in _ALL}
