"""Tells what kind of place a path is, from `places.yaml`, the client table and the session's own folders."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from wardkeep.client_table import clients
from wardkeep.documents import bundled
from wardkeep.globs import PathLabels, is_within
from wardkeep.protection.files import Protected

Label = Literal[
    "credential-store", "secret", "perhaps-secret", "public", "startup",
    "client-config", "client-switches", "guard", "agent-notes", "vital", "sink",
]  # fmt: skip
Region = Literal["workspace", "temp", "outside"]

# Enough to tell that a folder holds credentials without walking it.
_USUAL_STORES = (
    ".ssh", ".aws/credentials", ".gnupg", ".netrc", ".kube/config", ".docker/config.json", ".config/gh",
    ".config/gcloud", ".config/sops", ".local/share/keyrings", "Library/Keychains", "Library/Cookies",
    "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox",
    "Library/Application Support/Arc", "Library/Application Support/Bitwarden", "Library/Application Support/sops",
    "Library/Application Support/doctl",
)  # fmt: skip


@cache
def place_globs() -> dict[Label, list[str]]:
    globs = bundled(__file__, "places.yaml", dict[Label, list[str]])
    for client in clients().values():
        globs.setdefault("client-config", []).extend(client.globs.settings)
        globs.setdefault("client-switches", []).extend(client.globs.switches)
        globs.setdefault("agent-notes", []).extend(client.globs.notes)
        globs["credential-store"].extend(client.globs.credentials)
        globs.setdefault("guard", []).extend(client.globs.guard)
    return globs


@cache
def _labels() -> PathLabels[Label]:
    return PathLabels(place_globs())


class Places(NamedTuple):
    """Every path here is real: no links, no `..`."""

    home: str
    workspace: tuple[str, ...] = ()
    temp: tuple[str, ...] = ()
    protected: Protected = Protected()

    def labels(self, path: str) -> set[Label]:
        # The disks of macOS and Windows ignore case, so /users/ANA may be home.
        folded, home = path.lower(), self.home.lower()
        is_at_home = home != "/" and is_within(folded, home)
        labels = _labels().of("~" + folded[len(home) :] if is_at_home else path)
        if is_within(home, folded):
            labels.add("vital")
        if self.protected.is_own(path):
            labels.add("guard")
            if self.protected.is_private(path):
                labels.add("credential-store")
        return labels

    def region(self, path: str) -> Region:
        for root in self.workspace:
            if is_within(path, root):
                return "workspace"
        # Home is never temp, wherever it lies; nor is a folder that holds home or the workspace.
        if any(is_within(kept, path) for kept in (self.home, *self.workspace)):
            return "outside"
        temp = [folder for folder in self.temp if is_within(path, folder) and path != folder]
        if is_within(path, self.home):
            temp = [folder for folder in temp if not is_within(self.home, folder)]
        return "temp" if temp else "outside"

    def stores_under(self, folder: str) -> Iterator[str]:
        stores = [f"{self.home}/{name}" for name in _USUAL_STORES]
        if self.protected.state:
            stores.append(f"{self.protected.state}/keys")
        return (store for store in stores if is_within(store.lower(), folder.lower()))

    def from_home(self, path: str) -> str:
        if self.home != "/" and is_within(path, self.home):
            return "~" + path[len(self.home) :]
        return path

    def short(self, path: str) -> str:
        """A path as a person would say it."""
        for root in self.workspace[:1]:
            if path != root and is_within(path, root):
                return path[len(root) + 1 :]
        return self.from_home(path)
