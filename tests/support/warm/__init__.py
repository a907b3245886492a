"""Spares the quick tests the time that Python takes to import Wardkeep, which was most of theirs.

The daemon, and each command that `world.run` waits for, is forked from a process that has done its imports already.
Proxies, hooks and whatever `world.start` starts are real processes still. `pytest --cold` starts everything afresh, as
`make test-real` does, and a test that is about starting up is marked `cold`.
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
