"""Enough of make to find a goal's recipe. Both sides of a conditional are read."""

import re
from collections.abc import Iterator

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command

_ASSIGNMENT = re.compile(r"(?:(?:export|override) +)*([\w.-]+) *(\?=|\+=|:{0,3}=|!=) *(.*)")
_DEFINITION = re.compile(r"(?ms)^define +(\S++)[^\n]*\n(.*?)(?:^endef|\Z)")
_RULE = re.compile(r"([^:=#]+)::?(?!=)([^;#]*)(?:;(.*))?")
_MAX_DEPTH = 12


class Makefile:
    def __init__(self, command: Command, text: str, overrides: dict[str, str]) -> None:
        self._command = command
        self._analysis = command.analysis
        self._overrides = overrides
        self._variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": command.state.cwd, "CC": "cc", "CXX": "c++"}
        self._needs: dict[str, list[str]] = {}
        self._lines: dict[str, list[str]] = {}
        self._read(text)

    def recipes(self, goals: list[str]) -> Iterator[str]:
        """Each line to run, prerequisites first."""
        default = self._variables.get(".DEFAULT_GOAL") or next((name for name in self._needs if name[0] != "."), "")
        done: set[str] = set()
        for goal in goals or [default]:
            yield from self._recipe(goal, done)

    def _recipe(self, goal: str, done: set[str]) -> Iterator[str]:
        if goal in done:
            return
        done.add(goal)
        name, stem = self._rule_for(goal)
        needs = [self._analysis.budget.replace(need, "%", stem) for need in self._needs.get(name, [])]
        for need in needs:
            yield from self._recipe(need, done)
        automatic = {"@": goal, "*": stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
        lines = [self._expand(line, automatic).lstrip("@+- \t") for line in self._lines.get(name, [])]
        yield from ["\n".join(lines)] if ".ONESHELL" in self._needs else lines

    def _rule_for(self, goal: str) -> tuple[str, str]:
        """The rule's target, and for a pattern rule what its % stands for."""
        if goal not in self._needs:
            for name in self._needs:
                if "%" in name and (match := re.fullmatch(re.escape(name).replace("%", "(.+)", 1), goal)):
                    return name, match[1]
        return goal, ""

    def _read(self, text: str) -> None:
        targets: list[str] = []
        text = _DEFINITION.sub(lambda m: f"{m[1]} = {m[2].strip().replace(chr(10), '; ')}", text)
        for line in re.sub(r"\\\r?\n", " ", text).splitlines():
            self._analysis.budget.spend()
            if line.startswith("\t"):
                self._analysis.budget.copy(line, len(targets))
                for target in targets:
                    self._lines.setdefault(target, []).append(line)
            elif assignment := _ASSIGNMENT.match(line.strip()):
                self._assign(*assignment.groups())
            elif included := re.match(r"-?s?include +(.*)", line):
                for path in self._expand(included[1], {}).split():
                    with self._analysis.budget.layer(path):
                        self._read("" if path.startswith(".env") else self._command.content(path) or "")
            elif rule := _RULE.match(line):
                targets = self._expand(rule[1], {}).split()
                needs = self._analysis.budget.copy(self._expand(rule[2], {}), len(targets)).replace("|", " ").split()
                for target in targets:
                    self._needs.setdefault(target, []).extend(needs)
                    self._lines.setdefault(target, []).extend(filter(None, [rule[3]]))

    def _assign(self, name: str, operator: str, value: str) -> None:
        value = re.sub(r"\s#.*", "", value).strip()
        if operator == "!=":
            value = f"$(shell {value})"
        if operator == "+=":
            value = f"{self._variables.get(name, '')} {value}"
        if operator != "?=" or name not in self._variables:
            self._variables[name] = self._analysis.budget.replace(value, f"$({name})", self._variables.get(name, ""))

    def _expand(self, text: str, automatic: dict[str, str], depth: int = 0) -> str:
        output, at = "", 0
        while (dollar := text.find("$", at)) >= 0 and depth < _MAX_DEPTH:
            self._analysis.budget.spend()
            end = _reference_end(text, dollar)
            inner = text[dollar + 2 : end - 1] if end > dollar + 2 else text[dollar + 1 : end]
            output += text[at:dollar] + ("$" if inner == "$" else self._value(inner, automatic, depth + 1))
            at = end
        return self._analysis.budget.copy(output + text[at:])

    def _value(self, inner: str, automatic: dict[str, str], depth: int) -> str:
        function, _, argument = inner.partition(" ")
        if function in ("shell", "wildcard", "abspath", "realpath", "strip", "sort") and argument:
            argument = self._expand(argument, automatic, depth)
            return f"$({argument})" if function == "shell" else argument
        if function in ("info", "warning", "error"):
            return ""
        for known in (automatic, self._overrides, self._variables):
            if inner in known:
                return self._expand(known[inner], automatic, depth)
        # The shell's own variables, such as HOME, are make's too.
        return f"${{{inner}}}" if inner.isidentifier() else UNKNOWN


def _reference_end(text: str, dollar: int) -> int:
    opener = text[dollar + 1 : dollar + 2]
    closer = {"(": ")", "{": "}"}.get(opener)
    if not closer:
        return dollar + 2
    depth = 0
    for at in range(dollar + 1, len(text)):
        if text[at] == opener:
            depth += 1
        elif text[at] == closer:
            depth -= 1
        if not depth:
            return at + 1
    return len(text)  # make stops at a reference that is never closed.
