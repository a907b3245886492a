"""Spares the quick tests the time that Python takes to import Wardkeep, which was most of theirs.

The daemon, and each command that is started as `warm`, is forked from a process that has done its imports already.
Stdio proxies, hooks and all that a test sends signals to are started afresh. So is all under `pytest --cold`, which
`make test-real` runs, and in a test that is marked `cold`.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


@contextlib.contextmanager
def warm_python_path():
    """The folder to put in PYTHONPATH."""
    with tempfile.TemporaryDirectory(prefix="wk") as folder:
        shutil.copy(HERE / "sitecustomize.py", folder)
        command = [sys.executable, "-P", HERE / "preloaded.py", f"{folder}/socket"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env={"HOME": folder, "LANG": "C.UTF-8"}, **pipes) as preloaded:
            assert preloaded.stdout.readline() == b"ready\n", preloaded.stderr.read().decode()
            yield folder
