"""Whether git can answer for Wardkeep, for `doctor` to say."""

import os
import shutil

from wardkeep.home import Home
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import GitError, Repository, require_git
from wardkeep.machine.workspace import git_root

_CONSEQUENCE = "Until then, pushes and deletions in a repository are asked about."


def git_problem(home: Home, folder: str) -> str:
    """Empty if there is none, or if the folder is in no repository."""
    if not (root := git_root(folder)):
        return ""
    try:
        require_git()
        Repository(root, os.path.expanduser("~")).run("rev-parse", "--git-dir")
    except GitError as error:
        return f"Wardkeep cannot ask git about this project: {error.reason}. {_CONSEQUENCE}"
    if _daemon_lacks_git(home):
        return f"The daemon has no git on its PATH; add git to your client's, and run `wardkeep stop`. {_CONSEQUENCE}"
    return ""


def _daemon_lacks_git(home: Home) -> bool:
    import psutil  # Slow to import.

    try:
        daemon = psutil.Process(int(DISK.text_of(home.lock) or ""))
        path = daemon.environ().get("PATH", os.defpath)
        return "wardkeep.daemon" in daemon.cmdline() and not shutil.which("git", path=path)
    except (ValueError, psutil.Error):
        return False  # None is running.
