"""Errors, split by whose fault they are. Each message gives the place, the cause and the remedy."""


class WardkeepError(Exception):
    """Something that a person can act on, as opposed to a bug."""


class Location:
    """A file, and a line in it where one is known."""

    def __init__(self, file: str, line: int = 0) -> None:
        self.file = file
        self.line = line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class InputError(WardkeepError):
    """A file or an argument is wrong."""

    def __init__(self, problem: str, location: Location | None = None) -> None:
        super().__init__(f"{location}: {problem}" if location else problem)
        self.problem = problem
        self.location = location


class UnavailableError(WardkeepError):
    """The machine is in the way: a full disk, a dead daemon, a missing extra."""


class DamagedError(UnavailableError):
    """A stored file no longer holds what was written to it."""


class RefusedError(WardkeepError):
    """Wardkeep refused a call, or withheld its result. The message is written for the agent."""

    def __init__(self, message: str, rule: str = "cannot-judge") -> None:
        super().__init__(message)
        self.rule = rule


class MalformedCallError(RefusedError):
    """The call was refused because it could not be read."""


def missing_extra(extra: str) -> UnavailableError:
    """The line names the extra's own packages, so it works wherever Wardkeep itself came from."""
    import sys
    from importlib.metadata import requires
    from importlib.util import find_spec

    listed = (line.partition(";") for line in requires("wardkeep") or ())
    packages = [f'"{name.strip()}"' for name, _, marker in listed if marker.strip(" '\"").endswith(extra)]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    # The environments that uv makes have no pip.
    install = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return UnavailableError(f'this needs the "{extra}" extra; run: {install} {" ".join(packages)}')
