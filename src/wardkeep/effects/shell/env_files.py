"""Loads a project's env files into a shell, with marks in place of their secret values."""

import re

from wardkeep.effects.env import UNKNOWN, variables_in
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.state import State, Value
from wardkeep.effects.shell.values import CREDENTIAL, taint
from wardkeep.privacy.secrets import mask

LOADED = "loaded secrets"
"""A variable that no script can name. It holds the marks of the env files that were loaded."""

# In an env file, a hint is enough.
_TERSE_SECRET = re.compile(r"(?i)key|secret|(^|_)(pass|pw|pwd|salt|pepper|auth|cookie|pin|seed|mnemonic|dsn)$")


def is_secret_setting(name: str, value: str) -> bool:
    line = f"{name}={value}"
    return mask(line) != line or bool(_TERSE_SECRET.search(name)) or "$" in value


def with_env_files(command: Command, marks: str) -> State:
    """Load the env files that `marks` stand for. Their secret values stay out of all that is recorded."""
    analysis = command.analysis
    variables: dict[str, Value] = {LOADED: (command.state.text(LOADED) or "") + taint(marks)}
    for path in analysis.secret_paths(marks):
        for name, value in variables_in(analysis.files.text_of(path) or "").items():
            if is_secret_setting(name, value):
                variables[name] = f"{UNKNOWN}{CREDENTIAL}{analysis.secret_mark(path)}${name}"
            else:
                variables[name] = value
    return command.state.with_variables(variables)
