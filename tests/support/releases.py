"""Earlier versions of Wardkeep, installed from this checkout's history."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.support.programs import ROOT, install

FIRST_RELEASE = "5255ad5"
UV = Path(sys.executable).with_name("uv")


def install_version(commit, folder, extras=""):
    """Returns the virtual environment that it makes in `folder`, with that version's own pins."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this checkout's history does not reach {commit}")
    source, venv = folder / "source", folder / "venv"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(source, filter="data")
    install(UV, "venv", "-q", "--python", sys.executable, venv)
    install(UV, "pip", "install", "-q", "--python", venv, "-c", source / "constraints.txt", f"{source}{extras}")
    return venv
