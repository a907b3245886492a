"""Where the files that the client table names are, on this machine."""

import glob
import os
import re
import sys
from typing import NamedTuple

from wardkeep.client_table import Client, ServerFile, clients

_INNERMOST_DEFAULT = re.compile(r"\$\{(\w+):-([^{}]*)\}")
_APPS = {"darwin": "~/Library/Application Support", "win32": "${APPDATA:-~/AppData/Roaming}"}


class Site(NamedTuple):
    """Whose files to look at."""

    user_home: str
    project: str | None = None
    state: str = ""
    variables: dict[str, str] | None = None
    """Those of the client's process, where that is not this one."""

    def path(self, template: str) -> str:
        """Empty where the template does not apply."""
        # This process's variables say nothing about someone else's home.
        own = os.path.realpath(self.user_home) == os.path.realpath(os.path.expanduser("~"))
        variables = os.environ if own else dict[str, str]()
        if self.variables is not None:
            variables = self.variables
        in_project = template.startswith("./")
        text = template.replace("$APPS", _APPS.get(sys.platform, "${XDG_CONFIG_HOME:-~/.config}"))
        while _INNERMOST_DEFAULT.search(text):
            text = _INNERMOST_DEFAULT.sub(lambda found: variables.get(found[1]) or found[2], text)
        if not text or (in_project and not self.project):
            return ""
        first, slash, rest = text.partition("/")
        start = {"~": self.user_home, "$STATE": self.state, ".": self.project if in_project else "."}.get(first, first)
        return os.path.abspath(f"{start}{slash}{rest}")

    def existing(self, template: str) -> list[str]:
        path = self.path(template)
        if "*" in template:
            head, _, tail = path.rpartition("*")
            return sorted(glob.glob(f"{glob.escape(head)}*{glob.escape(tail)}"))
        return [path] if os.path.isfile(path) else []

    def server_files(self, client: Client) -> dict[str, ServerFile]:
        return {path: file for file in reversed(client.servers) for path in self.existing(file.path)}

    def present(self) -> list[str]:
        def templates(client: Client) -> list[str]:
            return [*(file.path for file in (*client.servers, client.hooks) if file), *client.signs]

        return [name for name, client in clients().items() if any(map(self.existing, templates(client)))]
