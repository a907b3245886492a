"""Where the paths that a policy names are, on this machine."""

import os

from wardkeep import globs, slashpath
from wardkeep.machine.disk import DISK, slashed


def locate(glob: str, home: str, roots: tuple[str, ...]) -> list[str]:
    """A path in a policy as absolute globs. A bare name matches anywhere; a relative path starts in the workspace."""
    first, slash, rest = slashed(glob).partition("/")
    is_bare_name = not slash and first not in (".", "..")
    if first in ("~", "$HOME", "${HOME}"):
        return _through_links(home + slash + rest, roots)
    if first == "**" or is_bare_name:
        return [f"**/{glob.removeprefix('**/').rstrip('/')}"]
    if os.path.isabs(glob):
        return _through_links(glob, roots)
    return [slashpath.normpath(f"{root}/{slashed(glob)}") for root in roots]


def locate_folder(name: str, home: str, roots: tuple[str, ...]) -> list[str]:
    """Where a policy names a folder, a bare name is one in the workspace."""
    if "/" not in slashed(name) and not name.startswith(("~", "$", ".")):
        name = f"./{name}"
    return [path.removesuffix("/**") or "/" for path in locate(name, home, roots)]


def _through_links(glob: str, roots: tuple[str, ...]) -> list[str]:
    """The glob as it is written, and as it is once the links in its fixed start are followed."""
    glob = slashpath.normpath(slashed(glob))
    start = globs.literal_start(glob)
    folder = start if start == glob else slashpath.dirname(start)
    # Links in the workspace are the agent's to make, so they must not stretch a rule.
    if any(globs.is_within(folder, root) for root in roots):
        return [glob]
    real = slashpath.normpath(f"{DISK.real_path(folder)}/{glob[len(folder) :]}".replace("//", "/"))
    return list(dict.fromkeys("/**" if path == "/" else path for path in (glob, real)))
