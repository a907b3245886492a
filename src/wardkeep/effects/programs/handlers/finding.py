"""Programs that select files, and those that run a command on each."""

import re
import shlex
from collections.abc import Callable, Iterable

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.analysis import Listing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import ANY_NAME, derived, is_known

Test = Callable[[str], bool | None]
"""None for a test that cannot be applied here, such as a file's age. Such a file may be selected."""

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_WITH_VALUE = re.compile(
    r"-(i?l?name|i?path|i?wholename|i?regex|regextype|x?type|[acm](time|min)|[ac]?newer\w*|size|user|group|[ug]id"
    r"|perm|links|inum|samefile|fstype|m(ax|in)depth|printf|fprint0?|fls)"
)
_TYPES = {"f": "file", "d": "folder", "l": "link"}


def find(command: Command, parsed: Parsed) -> str:
    words = [word for word in parsed.words if word not in ("-L", "-H", "-P", "-E")]
    split = next((index for index, word in enumerate(words) if word[:1] in "-(!"), len(words))
    output = ""
    for root in words[:split] or ["."]:
        command.look_at(root)
        expression = _Expression(command, root, words[split:])
        found = expression.listing()
        for argv in expression.commands:
            output += command.run(command.analysis.budget.replace(word, "{}", found) for word in argv)
        if "-delete" in words:
            command.delete(found)
        if not expression.commands:
            output += UNKNOWN if "-printf" in words else f"{found}\n"
    return output


class _Expression:
    """find's tests, by recursive descent: `!` binds tightest, then `-a`, then `-o`."""

    def __init__(self, command: Command, root: str, words: list[str]) -> None:
        self._command = command
        self._root = root
        self._base = slashpath.normpath(command.absolute(root))
        self._words = words[::-1]
        self._depths = {"-mindepth": 0, "-maxdepth": 1000}
        self._acts = any(word in (*_RUNNERS, "-delete") for word in words)
        self._reached = False
        """Whether the tests, run on one path, got as far as an action."""
        # -delete goes depth first, and so enters a folder before -prune can stop it.
        self._can_prune = "-prune" in words and not {"-delete", "-depth"} & set(words)
        self._is_sure = True
        """Whether every test so far could be applied."""
        self._is_pruned = False
        self.commands: list[list[str]] = []
        self._test = self._any()

    def listing(self) -> str:
        if not is_known(self._base) or self._command.state.site.kind != "here":
            return f"{self._base}/{ANY_NAME}"
        enters = self._enters if self._can_prune else None
        return self._command.listing(Listing(self._base, self._accepts, self._depths["-maxdepth"], enters))

    def _enters(self, folder: str) -> bool:
        self._is_sure, self._is_pruned = True, False
        self._accepts(folder)
        return not self._is_pruned

    def _accepts(self, path: str) -> bool:
        depth = path[len(self._base.rstrip("/")) :].count("/")
        if depth < self._depths["-mindepth"] or (path == self._base and self._root == "."):
            return False
        self._reached = False
        selected = self._test(path) is not False
        # `-delete -name x` deletes everything: what counts is whether the action is reached.
        return self._reached if self._acts else selected

    def _any(self) -> Test:
        tests = [self._all()]
        while self._words and self._words[-1] != ")":
            self._words.pop()
            tests.append(self._all())
        return lambda path: _settled((test(path) for test in tests), by=True)

    def _all(self) -> Test:
        tests: list[Test] = []
        while self._words and self._words[-1] not in ("-o", "-or", ",", ")"):
            tests.append(self._one(self._words.pop()))
        return lambda path: _settled((test(path) for test in tests), by=False)

    def _one(self, word: str) -> Test:
        if word in ("!", "-not") and self._words:
            negated = self._one(self._words.pop())
            return lambda path: None if (answer := negated(path)) is None else not answer
        if word == "(":
            inner = self._any()
            del self._words[-1:]
            return inner
        if word in _RUNNERS:
            self.commands.append([])
            while self._words and (argument := self._words.pop()) not in (";", "+"):
                self.commands[-1].append(argument)
        if word in (*_RUNNERS, "-delete"):
            return self._act
        if word == "-prune":
            return self._prune
        return self._on_file(word, self._words.pop() if _WITH_VALUE.fullmatch(word) and self._words else "")

    def _act(self, _: str) -> None:
        self._reached = True

    def _prune(self, _: str) -> bool:
        self._is_pruned = self._is_sure
        return True

    def _cannot_tell(self, _: str) -> None:
        self._is_sure = False

    def _is_empty(self, path: str) -> bool:
        machine = self._command.analysis.env.machine
        return not machine.names_in(path) if machine.type_of(path) == "folder" else machine.text_of(path) == ""

    def _on_file(self, word: str, value: str) -> Test:
        machine = self._command.analysis.env.machine
        if word in self._depths and value.isdecimal():
            self._depths[word] = int(value[:4])
        elif re.fullmatch(r"-i?(name|path|wholename)", word) and is_known(value):
            matches = globbing.matcher(globbing.activated(value), fold_case=word[1] == "i").matches
            if word in ("-name", "-iname"):
                return lambda path: matches(slashpath.basename(path))
            return lambda path: matches(self._root.rstrip("/") + path[len(self._base) :])
        elif word == "-type" and value in _TYPES:
            return lambda path: machine.type_of(path) == _TYPES[value]
        elif word == "-empty":
            return self._is_empty
        elif word not in ("-a", "-and", "-print", "-print0", "-depth", "-xdev"):
            return self._cannot_tell
        return lambda _: True


def _settled(answers: Iterable[bool | None], *, by: bool) -> bool | None:
    """Stops at the first answer that settles it, as find does."""
    unsure = False
    for answer in answers:
        if answer is by:
            return by
        unsure |= answer is None
    return None if unsure else not by


def fd(command: Command, parsed: Parsed) -> str:
    argv: list[str] = []
    for index, word in enumerate(parsed.words):
        if word in ("-x", "-X", "--exec", "--exec-batch"):
            argv = parsed.words[index + 1 :]
            parsed = Parsed(parsed.program, parsed.words[:index])
            break
    endings = tuple(f".{extension}" for extension in parsed.values("-e", "--extension"))
    accepts = (lambda path: path.endswith(endings)) if endings else None
    found = [command.listing(Listing(command.absolute(root), accepts)) for root in parsed.operands[1:] or ["."]]
    return "".join(command.run(_filled(command, argv, "{}", item)) for item in found) if argv else "\n".join(found)


def delete_matching(command: Command, parsed: Parsed) -> str:
    """rimraf and its kin expand quoted wildcards themselves."""
    for path in (path for word in parsed.operands for path in command.expanded(word)):
        command.delete(path)
    return ""


def xargs(command: Command, parsed: Parsed) -> str:
    """xargs, and GNU parallel, whose items may follow `:::`."""
    argv = parsed.operands
    text = (command.content(path) or "") if (path := parsed.value("-a", "--arg-file")) else command.stdin
    if ":::" in argv:
        argv, text = argv[: argv.index(":::")], "\n".join(argv[argv.index(":::") + 1 :])
    slot = parsed.value("-I", "-J") or ("{}" if parsed.has("-i", "--replace") or command.name == "parallel" else "")
    by_line = slot or parsed.has("-0", "--null", "-d", "--delimiter")
    item_pattern = r"[^\n\0]+" if by_line else r"\S+"
    items = [derived(text) + "…"] if UNKNOWN in text else re.findall(item_pattern, text)
    command = command.but(stdin="")
    if command.name == "parallel":
        return "".join(command.shell(_parallel_line(command, argv, slot, item)) for item in items or [UNKNOWN])
    argv = argv or ["echo"]
    if re.fullmatch(r"-[a-z]*c", argv[-1]) and argv[0].endswith("sh"):
        # The input is the shell's code. How xargs would split it is not worth trusting.
        return "".join(command.run([*argv, re.sub(r"^(['\"])(.*)\1$", r"\2", line)]) for line in text.splitlines())
    if slot:
        lines = ([command.analysis.budget.replace(word, slot, item) for word in argv] for item in items or [""])
        return "".join(map(command.run, lines))
    return command.run([*argv, *(item.strip("'\"") for item in items)])


def _parallel_line(command: Command, argv: list[str], slot: str, item: str) -> str:
    """With no command, each item is one. Otherwise an item is quoted, so that it stays one word."""
    if argv and " " in item and is_known(item):
        item = shlex.quote(item)
    return " ".join(_filled(command, argv, slot, item))


def _filled(command: Command, argv: list[str], slot: str, item: str) -> list[str]:
    filled = [command.analysis.budget.replace(word, slot, item) for word in argv]
    return filled if any(slot in word for word in argv) else [*argv, item]


HANDLERS = {handler.__name__: handler for handler in (find, fd, delete_matching, xargs)}
