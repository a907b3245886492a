"""The files and shell commands that an awk program names. Its flow of control is not followed."""

import re
from itertools import accumulate, takewhile

from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import derived, is_known, unescaped

_DEPTH_CHANGES = {"(": 1, ")": -1}
_WORTH_READING = re.compile(r"system|getline|[>|]")
# A string, a comment, a regular expression where an operand is due, a name, or an operator.
_TOKEN = re.compile(
    r'"(?:\\.|[^"\\\n])*"?|#.*|(?:^|(?<=[~(,{};!&|\n])) ?/(?:\\.|[^/\\\n])*/?|\$?\w+|>>|[<>=!]=|\|[|&]?|\S|\n'
)


def follow(command: Command, code: str, variables: dict[str, str], text: str) -> str:
    """`text` is what the program works on. Returns the marks of what else it may print."""
    if not _WORTH_READING.search(code):
        return ""
    program = _Program(command.but(stdin=""), variables, derived(text))
    statement: list[str] = []
    command.analysis.budget.spend(len(code) // 50)
    for token in (*_TOKEN.findall(re.sub(r"[ \t]+", " ", code.replace("\\\n", ""))), ";"):
        if token in ("{", "}", ";", "\n"):
            program.follow(statement)
            statement = []
        elif token[0] != "#":
            statement.append(token)
    return program.output


class _Program:
    def __init__(self, command: Command, variables: dict[str, str], data: str) -> None:
        self._command = command
        self._variables = variables
        self._data = data
        self.output = ""

    def follow(self, tokens: list[str]) -> None:
        printing = None
        for index, (token, depth) in enumerate(zip(tokens, _depths(tokens), strict=True)):
            if token in ("print", "printf"):
                printing = depth  # Inside brackets of its own, `>` compares.
            elif token == "=" and index:
                self._variables[tokens[index - 1]] = self._value(tokens[index + 1 :])
            elif token == "system":
                self._run(self._value(tokens[index + 2 :]))
            elif token == "getline" and tokens[index - 1] in ("|", "|&"):
                self._run(self._value(_since_last_bracket(tokens[: index - 1])))
            elif token == "<" and "getline" in tokens[max(0, index - 2) : index]:
                self.output += self._command.read(self._value(tokens[index + 1 : index + 2]))
            elif token in ("|", "|&") and depth == printing:
                self._run(self._value(tokens[index + 1 :]), self._data)
            elif token in (">", ">>") and depth == printing:
                # Splitting into files that are named after the data is everyday work.
                path = self._value(tokens[index + 1 :])
                self._command.write(path, ["overwrite"] if token == ">" and is_known(path) else [], self._data)

    def _run(self, line: str, stdin: str = "") -> None:
        self.output += self._command.but(stdin=stdin).run(["sh", "-c", line])

    def _value(self, tokens: list[str]) -> str:
        """Of strings and variables side by side, up to the bracket that closes them."""
        self._command.analysis.budget.spend(1 + len(tokens) // 10)
        if tokens[:2] == ["sprintf", "("]:
            return re.sub(r"%[-\d.]*[a-z]", lambda _: self._data, self._value(tokens[2:3]))
        inside = takewhile(lambda pair: pair[1] >= 0, zip(tokens, _depths(tokens), strict=True))
        return self._command.analysis.budget.join(
            unescaped(token[1:-1]) if token[0] == '"' else self._variables.get(token, self._data)
            for token, _ in inside
            if token not in ("(", ")")
        )


def _depths(tokens: list[str]) -> list[int]:
    """How many brackets are open after each token."""
    return list(accumulate(_DEPTH_CHANGES.get(token, 0) for token in tokens))


def _since_last_bracket(tokens: list[str]) -> list[str]:
    start = max((index + 1 for index, token in enumerate(tokens) if token == "("), default=0)
    return tokens[start:]
