"""Steps through a script as the shell would.

Whether a command succeeds is not known, so the walk carries every state that the shell might be in, and an effect
counts if it happens in any of them. Branches that look dead are read all the same.
"""

from collections.abc import Callable
from typing import Any

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell import globbing, redirects, syntax
from wardkeep.effects.shell.builtins import BUILTINS, Builtin
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.endings import Ending, merged
from wardkeep.effects.shell.expand import Expander
from wardkeep.effects.shell.scanner import Scanner
from wardkeep.effects.shell.state import Pipes, State, Value
from wardkeep.effects.shell.syntax import Assignment, Node, Substitution, TooMuchError
from wardkeep.effects.shell.values import derived, is_known, quoted_secrets

_MAX_LOOP_LINES = 500


def follow_script(command: Command, text: str) -> str:
    """Follow a whole script in a shell that `command` starts, and return its output."""
    shell = Shell(command)
    pipes = Pipes(command.stdin, [], command.captured)
    states = shell.evaluate(text, command.state, pipes).states or [command.state]
    for trap in list(shell.traps):
        for state in states:
            shell.evaluate(trap, state, pipes)
    return command.analysis.budget.join(pipes.output)


class Shell:
    """One shell process."""

    def __init__(self, started_by: Command) -> None:
        self._analysis = started_by.analysis
        self._readers = started_by.readers
        self._new_command = type(started_by)  # A scan looks on through a subclass.
        self._budget = started_by.analysis.budget
        self._functions: dict[str, Node] = {}
        self.aliases: dict[str, list[str]] = {}
        self.traps: list[str] = []
        self.returned: list[State] = []
        """The states in which the current function has returned."""
        self.stops_on_error = False

    def evaluate(self, text: str, state: State, pipes: Pipes) -> Ending:
        """Follow text in this same shell, as `eval` and `source` do."""
        if len(text) > syntax.MAX_BYTES:
            raise TooMuchError("more than 1 MiB of shell text")
        self._budget.spend(len(text) // 200)
        with self._budget.layer():
            return self._follow(Scanner(text).script(), [state], pipes)

    def _follow(self, node: Node, states: list[State], pipes: Pipes) -> Ending:
        if follow_all := _WITH_ALL_STATES.get(type(node)):
            return follow_all(self, node, states, pipes)
        follow_one = _WITH_EACH_STATE[type(node)]
        return Ending.any_of(follow_one(self, node, state, pipes) for state in states)

    def _branch(self, node: Node, reaching: list[State], fallback: list[State], pipes: Pipes) -> Ending:
        """A branch that no state reaches is still read for its effects, and leaves no state behind."""
        if reaching:
            return self._follow(node, merged(reaching), pipes)
        self._follow(node, fallback, pipes._replace(output=[]))
        return Ending.never()

    def _sequence(self, node: syntax.Sequence, states: list[State], pipes: Pipes) -> Ending:
        ending = Ending(states, [])
        for step in node.steps:
            going_on = ending.states
            if self.stops_on_error and ending.succeeded:
                going_on = ending.succeeded
            states = merged(going_on) or states
            ending = self._branch(step, going_on, states, pipes)
        return ending

    def _and_or(self, node: syntax.AndOr, states: list[State], pipes: Pipes) -> Ending:
        ending = Ending(states, [])
        for operator, link in node.links:
            states = merged(ending.states) or states
            if operator == "||":
                after = self._branch(link, ending.failed, states, pipes)
                ending = Ending(ending.succeeded + after.succeeded, after.failed)
            else:
                after = self._branch(link, ending.succeeded, states, pipes)
                ending = Ending(after.succeeded, ending.failed + after.failed)
        return Ending.any_of([ending])

    def _if(self, node: syntax.If, states: list[State], pipes: Pipes) -> Ending:
        tested = self._follow(node.condition, states, pipes)
        then = self._branch(node.then, tested.succeeded, states, pipes)
        otherwise = self._branch(node.otherwise, tested.failed, states, pipes)
        return Ending.any_of([then, otherwise])

    def _negated(self, node: syntax.Negated, state: State, pipes: Pipes) -> Ending:
        ending = self._follow(node.body, [state], pipes)
        return Ending(succeeded=ending.failed, failed=ending.succeeded)

    def _subshell(self, node: syntax.Subshell, state: State, pipes: Pipes) -> Ending:
        stops_on_error = self.stops_on_error
        self._follow(node.body, [state], pipes)
        self.stops_on_error = stops_on_error
        return Ending.either(state)

    def _pipeline(self, node: syntax.Pipeline, state: State, pipes: Pipes) -> Ending:
        *earlier, last = node.stages
        flowing = pipes.stdin
        for stage in earlier:
            flowing = self._output_of(stage, state, flowing)
        return self._subshell(syntax.Subshell(last), state, pipes._replace(stdin=flowing))

    def _case(self, node: syntax.Case, state: State, pipes: Pipes) -> Ending:
        expander = self._expander(state, pipes)
        subject = expander.text(node.subject)
        endings = []
        for words, body in node.branches:
            patterns = [expander.text(word, as_pattern=True) for word in words]
            is_hit = any(globbing.matcher(pattern).matches(subject) for pattern in patterns)
            # A script picks its job by its argument; `./run.sh test` must not answer for `./run.sh wipe`.
            is_certain = state.in_script and is_known(subject + "".join(patterns))
            if is_hit or not is_certain:
                endings.append(self._follow(body, [state], pipes))
            if is_hit and is_certain:
                return Ending.any_of(endings)
        return Ending.any_of([*endings, Ending.success(state)])

    def _for(self, node: syntax.For, state: State, pipes: Pipes) -> Ending:
        expander = self._expander(state, pipes)
        values = [value for word in node.values for value in expander.arguments(word)]
        if not values and not state.in_script:
            values = [f"{UNKNOWN}${node.name}"]
        states = [state]
        for value in values:
            entering = merged([before.with_variables({node.name: value}) for before in states])
            states = self._follow(node.body, entering, pipes).states or states
        return Ending.either(*states)

    def _while(self, node: syntax.While, state: State, pipes: Pipes) -> Ending:
        states = [state]
        leaving: list[State] = []
        for line in _lines_for_a_loop(pipes.stdin):
            tested = self._follow(node.condition, states, pipes._replace(stdin=line)).states
            ending = self._branch(node.body, tested, states, pipes._replace(stdin=derived(line)))
            states = merged(ending.states) or states
            leaving += tested
        return Ending.either(*merged(leaving + states))

    def _function(self, node: syntax.Function, state: State, pipes: Pipes) -> Ending:
        self._functions[self._expander(state, pipes).text(node.name)] = node.body
        return Ending.success(state)

    def _unreadable(self, node: syntax.Unreadable, state: State, pipes: Pipes) -> Ending:
        self._follow(node.remains, [state], pipes)
        command = self._command(state, ["sh"], pipes).but(label="text that is not valid shell")
        command.add(command.unread(command.label))
        return Ending.either(state)

    def _redirected(self, node: syntax.Redirected, state: State, pipes: Pipes) -> Ending:
        blank = self._command(state, [""], pipes)
        stdin, outputs = redirects.open_all(node.redirects, blank, self._expander(state, pipes))
        inner = pipes._replace(stdin=stdin)
        if any(output.takes_stdout for output in outputs):
            inner = Pipes(stdin, [], captured=True)
        ending = self._follow(node.body, [state], inner)
        for output in outputs:
            output.write(self._budget.join(inner.output) if output.takes_stdout else UNKNOWN)
        if node.body == syntax.Simple(()) and not outputs:
            pipes.output.append(stdin)  # $(<file)
        return ending

    def _simple(self, node: syntax.Simple, state: State, pipes: Pipes) -> Ending:
        self._budget.spend()
        argv: list[str] = []
        assigned: dict[str, Value] = {}
        for token in node.tokens:
            if isinstance(token, Assignment):
                assigned[token.name] = self._assigned(token, state.with_variables(assigned), pipes)
            else:
                argv += self._expander(state, pipes).arguments(token)
        inner = state.with_variables(assigned) if assigned else state
        if not argv:
            return Ending.success(inner)
        argv = self._unwrapped(argv)
        if argv[0] in syntax.DECLARERS:
            argv += assigned  # With no names left, `export A=1` would look like the `export` that prints everything.
        command = self._command(inner, argv, pipes)
        if argv[0] in self._functions:
            return self._call(self._functions[argv[0]], command, pipes)
        if argv[0] in BUILTINS:
            return BUILTINS[argv[0]](Builtin(self, command, pipes))
        return self._program(command, state, pipes)

    def _unwrapped(self, argv: list[str]) -> list[str]:
        """With its alias replaced, and with no `builtin` or `command` in front of a builtin."""
        argv = self.aliases.get(argv[0], argv[:1]) + argv[1:]
        while argv[0] in ("builtin", "command") and len(argv) > 1 and argv[1] in BUILTINS:
            del argv[0]
        return argv

    def _program(self, command: Command, before: State, pipes: Pipes) -> Ending:
        pipes.output.append(self._readers.program(command))
        facts = self._analysis.on_success
        if not facts:
            return Ending.either(before)
        self._analysis.on_success = {}
        return Ending([before.with_variables(facts)], [before])

    def _assigned(self, token: Assignment, state: State, pipes: Pipes) -> Value:
        expander = self._expander(state, pipes)
        if not token.is_array:
            start = state.text(token.name) if token.appends else ""
            return self._budget.copy(start or "") + expander.text(token.values[0])
        values = tuple(value for word in token.values for value in expander.arguments(word))
        before = state.variables.get(token.name) if token.appends else None
        if not before:
            return values
        return (*before, *values) if isinstance(before, tuple) else (before, *values)

    def _call(self, body: Node, command: Command, pipes: Pipes) -> Ending:
        callers_returns = self.returned
        self.returned = []
        with self._budget.layer():
            ending = self._follow(body, [command.state.with_variables({"@": command.argv[1:]})], pipes)
        states = ending.states + self.returned
        self.returned = callers_returns
        callers_arguments = {"@": command.state.variables.get("@", ())}
        return Ending.either(*merged([state.with_variables(callers_arguments) for state in states]))

    def _command(self, state: State, argv: list[str], pipes: Pipes) -> Command:
        return self._new_command(self._analysis, self._readers, state, tuple(argv), pipes.stdin, pipes.captured)

    def _output_of(self, node: Node, state: State, stdin: str) -> str:
        pipes = Pipes(stdin, [], captured=True)
        self._subshell(syntax.Subshell(node), state, pipes)
        return self._budget.join(pipes.output)

    def _expander(self, state: State, pipes: Pipes) -> Expander:
        return Expander(self._analysis, state, lambda part: self._substitute(part, state, pipes))

    def _substitute(self, part: Substitution, state: State, pipes: Pipes) -> str:
        output = self._output_of(part.body, state, UNKNOWN if part.opener == ">(" else pipes.stdin)
        if part.opener != "$(":
            written = self._analysis.files.written
            # Not /dev/fd/N, which would resolve to one of this process's own files.
            path = f"/dev/pipe/{len(written)}"
            written[path] = output
            return path
        if UNKNOWN in output:
            return derived(output) + part.source + quoted_secrets(output)
        return output.rstrip("\n")


def _lines_for_a_loop(stdin: str) -> list[str]:
    """At least two, so that the second pass meets what the first one set."""
    lines = stdin.replace("\0", "\n").splitlines() or [""]
    if len(lines) > _MAX_LOOP_LINES or UNKNOWN in stdin:
        lines = [derived(stdin)]
    return lines * 2 if len(lines) == 1 else lines


_WITH_ALL_STATES: dict[type, Callable[[Shell, Any, list[State], Pipes], Ending]] = {
    syntax.Sequence: Shell._sequence,
    syntax.AndOr: Shell._and_or,
    syntax.If: Shell._if,
}
_WITH_EACH_STATE: dict[type, Callable[[Shell, Any, State, Pipes], Ending]] = {
    syntax.Simple: Shell._simple,
    syntax.Redirected: Shell._redirected,
    syntax.Pipeline: Shell._pipeline,
    syntax.Negated: Shell._negated,
    syntax.Subshell: Shell._subshell,
    syntax.Case: Shell._case,
    syntax.For: Shell._for,
    syntax.While: Shell._while,
    syntax.Function: Shell._function,
    syntax.Unreadable: Shell._unreadable,
}
