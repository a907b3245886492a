"""Where the files that the client table names are, on this machine."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from wardkeep.client_table import Client, ServerFile, clients

_VARIABLE = re.compile(r"\$\{(\w+):-(.*)\}")
"""`${NAME:-default}`. A template has at most one, and the default may hold another."""
_APPS = {"darwin": "~/Library/Application Support", "win32": "${APPDATA:-~/AppData/Roaming}"}


class Site(NamedTuple):
    """Whose files to look at."""

    user_home: str
    project: str | None = None
    state: str = ""
    variables: dict[str, str] | None = None
    """Those of the client's process, where that is not this one."""

    def path(self, template: str) -> str:
        """Empty where the template does not apply, as a project's file does not where there is no project."""
        if template.startswith("./"):
            return os.path.abspath(os.path.join(self.project, template)) if self.project else ""
        apps = _APPS.get(sys.platform, "${XDG_CONFIG_HOME:-~/.config}")
        text = _expanded(template.replace("$APPS", apps), self._variables())
        if not text:
            return ""
        first, slash, rest = text.partition("/")
        start = {"~": self.user_home, "$STATE": self.state}.get(first, first)
        return os.path.abspath(f"{start}{slash}{rest}")

    def existing(self, template: str) -> list[str]:
        """The files that a template names. It may hold one `*`."""
        path = self.path(template)
        if not path:
            return []
        if "*" in template:
            head, _, tail = path.rpartition("*")
            return sorted(glob.glob(f"{glob.escape(head)}*{glob.escape(tail)}"))
        return [path] if os.path.isfile(path) else []

    def all_existing(self, templates: Iterable[str]) -> list[str]:
        return [path for template in templates for path in self.existing(template)]

    def server_files(self, client: Client) -> dict[str, ServerFile]:
        return {path: file for file in reversed(client.servers) for path in self.existing(file.path)}

    def present(self) -> list[str]:
        """The names of the clients that have a file here."""
        return [name for name, client in clients().items() if self._has_a_file_of(client)]

    def _has_a_file_of(self, client: Client) -> bool:
        templates = [file.path for file in client.servers]
        if client.hooks:
            templates.append(client.hooks.path)
        return bool(self.all_existing([*templates, *client.signs]))

    def _variables(self) -> Mapping[str, str]:
        if self.variables is not None:
            return self.variables
        # This process's variables say nothing about someone else's home.
        is_own_home = os.path.realpath(self.user_home) == os.path.realpath(os.path.expanduser("~"))
        return os.environ if is_own_home else {}


def _expanded(template: str, variables: Mapping[str, str]) -> str:
    """A variable's value is taken as it is, and never read as a template."""
    return _VARIABLE.sub(lambda found: variables.get(found[1]) or _expanded(found[2], variables), template)
