"""Reads a command line as its program would: subcommands, clustered and abbreviated options, and `--`."""

import fnmatch
from collections.abc import Sequence

from wardkeep.effects.program_table import Program, Role

_NOT_DRY = ("none", "false", "no", "0")
_LAST_WORDS = ("delete", "destroy", "terminate")


class Parsed:
    def __init__(self, program: Program, words: Sequence[str]) -> None:
        self.program = program
        self.subcommands: list[str] = []
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None
        self.asks_for_help = False
        self.words = list(words)
        """What follows the last subcommand, as it was written."""
        self._has_lone_h = "-h" in words
        """In `-bhello`, the h is part of a value that the table does not know of."""
        self._spelled_out: list[str] = []
        """The options of the `with` row that applies. What the row says of one outranks `dry`."""
        self._read(list(reversed(words)))
        self._refine()

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))

    def values(self, *names: str) -> list[str]:
        return [value for option, value in self.options if any(self._means(option, name) for name in names)]

    def value(self, *names: str) -> str:
        return next(reversed(self.values(*names)), "")

    def with_role(self, role: Role) -> list[str]:
        return [value for option, value in self.options if self.program.option_roles.get(option) == role]

    @property
    def is_dry(self) -> bool:
        names = [name for name in self.program.dry.split() if name not in self._spelled_out]
        if "-h" in names and not self._has_lone_h:
            names.remove("-h")
        return any(option in names and value.lower() not in _NOT_DRY for option, value in self.options)

    def _means(self, option: str, name: str) -> bool:
        """GNU programs and git take any unambiguous start of a long option, unless that is an option of its own."""
        if option == name:
            return True
        is_a_start = len(option) > 2 and option.startswith("--") and name.startswith(option)
        return is_a_start and "-" not in name[len(option) :] and option not in self.program.option_roles

    def _read(self, waiting: list[str]) -> None:
        after_flag = False
        while waiting:
            word = waiting.pop()
            if word == "--" and not (self.program.subcommands and not self.operands):
                self.after_dashes = waiting[::-1]
                break
            if word.startswith("-") and word != "-":
                if word.partition("=")[0] == "--help":
                    # After an option that the table does not list, it may be that option's value.
                    self.asks_for_help = word == "--help" and not after_flag
                after_flag = self._option(word, waiting)
            elif not self.operands and word in self.program.subcommands:
                self.program, self.words, after_flag = self.program.subcommands[word], waiting[::-1], False
                self.subcommands.append(word)
            elif after_flag and not self.operands and any(later in self.program.subcommands for later in waiting):
                after_flag = False  # The value of an option that the table does not list.
            else:
                self.operands.append(word)
                if self.program.wraps and len(self.operands) >= len(self.program.operands.split()):
                    self.operands += waiting[::-1]
                    break
        self.operands += self.after_dashes or []

    def _option(self, word: str, waiting: list[str]) -> bool:
        """Returns whether it was taken for a flag with no value."""
        takes_value = self.program.option_roles
        name, equals, value = word.partition("=")
        if not (word.startswith("--") or self.program.single_dash or (name in takes_value and value)):
            for index, letter in enumerate(word[1:], start=2):
                name, value = f"-{letter}", word[index:]
                # What follows a dot is a suffix, as in `sed -i.save`, and not more options.
                if name in takes_value or value[:1] in ("", "."):
                    break
                self.options.append((name, ""))
            equals = value
        if name in takes_value and not equals and waiting:
            value = waiting.pop()
        self.options.append((name, value))
        return not equals and name not in takes_value

    def _refine(self) -> None:
        """Lay the table's `anywhere` and `with` rows that fit over the program's entry."""
        leading = []
        for word in self.operands[: self.program.leading]:
            leading.append(word.lower())
            if word.lower() in _LAST_WORDS:
                break  # What follows such a verb is a name, even if it is `list`.
        rows = self.program.anywhere
        while entry := next((row for globs, row in rows.items() if _any_fits(globs, leading)), None):
            self.program = self.program.overlaid(entry)
            rows = {} if isinstance(entry, str) else entry.anywhere
        for names, entry in self.program.with_options.items():
            if self._meets(names.split()):
                self.program = self.program.overlaid(entry)
                self._spelled_out = [name.partition("=")[0] for name in names.split()]
                break

    def _meets(self, names: list[str]) -> bool:
        """`-o=name` asks for that value in the last of those options, and `-o=*name*` for a match in any of them."""
        options = [name.partition("=")[0] for name in names]
        for name in names:
            option, _, wanted = name.partition("=")
            if not wanted:
                is_met = self.has(option)
            elif "*" in wanted:
                is_met = _any_fits(wanted, self.values(option))
            else:
                is_met = self.value(*options) == wanted
            if is_met:
                return True
        return False


def _any_fits(globs: str, words: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(word, glob) for glob in globs.split() for word in words)
