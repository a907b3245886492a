"""Where Wardkeep keeps its state. Proxies import this, so it uses `os` alone."""

import os

from wardkeep.errors import UnavailableError


class Home:
    """The state folder: `--home`, else `WARDKEEP_HOME`, else `~/.wardkeep`.

    The user's policy is in it, unless `WARDKEEP_POLICY` names another file.
    """

    def __init__(self, path: "str | os.PathLike[str] | None" = None) -> None:
        chosen = path or os.environ.get("WARDKEEP_HOME") or "~/.wardkeep"
        self.path = os.path.abspath(os.path.expanduser(chosen))
        named = os.environ.get("WARDKEEP_POLICY")
        self.has_named_policy = bool(named)
        self.policy = named_policy(named) if named else self.file("policy.yaml")
        self.record = self.file("record.db")
        self.state = self.file("state.db")
        self.device = self.file("keys", "device.json")
        self.lock = self.file("daemon.lock")
        self.log = self.file("daemon.log")

    def file(self, *names: str) -> str:
        return os.path.join(self.path, *names)

    def create(self) -> None:
        try:
            os.makedirs(self.path, mode=0o700, exist_ok=True)
            # Only others' access is taken away: a folder that its owner made read-only stays so.
            if (mode := os.stat(self.path).st_mode) & 0o077:
                os.chmod(self.path, mode & 0o700)
        except OSError as error:
            raise self.unusable(error) from error

    def unusable(self, error: OSError) -> UnavailableError:
        return UnavailableError(
            f"{self.path}: cannot write to the state folder ({error.strerror}); "
            "make it writable, or name another with --home or WARDKEEP_HOME"
        )


def named_policy(name: str) -> str:
    """The path in `WARDKEEP_POLICY`."""
    return os.path.abspath(os.path.expanduser(name))


def write_whole(path: str, content: bytes, mode: int = 0o600) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            from wardkeep.syncing import sync_to_drive  # A door imports this module, and seldom writes.

            sync_to_drive(file.fileno())
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def near_home(path: str) -> str:
    """With `~` for this user's home folder."""
    home = os.path.expanduser("~")
    return f"~{path[len(home) :]}" if f"{path}/".startswith(f"{home}/") else path
