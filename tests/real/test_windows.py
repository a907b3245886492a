"""Runs tests/windows with CPython for Windows, under Wine."""

import os
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.browser import apt
from tests.support.programs import CACHE, ROOT, install

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="Wine does not emulate a processor")

# Rust extensions need this function, and Wine 8 has it only under its older name.
FORWARD = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


@pytest.fixture
def python():
    folder, linker = CACHE / "windows", apt("x86_64-w64-mingw32-ld", "binutils-mingw-w64-x86-64")
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        install("micromamba", "create", "-qy", "-p", folder, "--platform", "win-64", "-c", "conda-forge", "python=3.11")
        (folder / "forward.def").write_text(FORWARD)
        install(linker, "-shared", "-e", "0", "-o", "bcryptprimitives.dll", "forward.def", cwd=folder)
        uv = (Path(sys.executable).with_name("uv"), "pip", "install", "-q", "--python", sys.executable)
        target = ("--python-platform", "windows", "--python-version", "3.11", "--target", folder / "Lib/site-packages")
        wanted = ("-c", "constraints.txt", "-r", "pyproject.toml", "hypothesis", "pytest", "pytest-timeout")
        install(*uv, *target, *wanted, cwd=ROOT)
        (folder / "Lib/site-packages/wardkeep.pth").write_text(f"Z:{ROOT / 'src'}\n")
        (folder / "ready").touch()
    return folder / "python.exe"


@pytest.mark.timeout(1200)
def test_windows(world, python):
    # Wine asks its server about every file. From another core, that can outlast the time that a daemon has to start.
    one_core = str(min(os.sched_getaffinity(0)))
    wine = ["taskset", "--cpu-list", one_core, apt("wine", "wine", "wine64")]
    env = world.env | {
        "WINEPREFIX": str(world.home / "wine"),
        "WINEPATH": f"Z:{python.parent / 'Library/bin'}",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # Otherwise Wine offers to download them.
    }
    options = {"env": env, "cwd": ROOT, "stdin": subprocess.DEVNULL}
    # As pipx and uv install it: there, python.exe is a launcher that starts the real one.
    venv = world.home / "venv"
    tests = [*wine, venv / "Scripts/python.exe", "-m", "pytest", "-qp", "no:cacheprovider", "tests/windows"]
    with ThreadPoolExecutor() as pool:
        try:
            subprocess.run([*wine, "winecfg", "-v", "win10"], check=True, **options)
            making = [*wine, python, "-m", "venv", "--without-pip", "--system-site-packages", f"Z:{venv}"]
            subprocess.run(making, check=True, capture_output=True, **options)
            running = subprocess.Popen(tests, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
            # Wine's own services may hold the pipe open until they are ended.
            report = pool.submit(running.stdout.read)
            running.wait()
        finally:
            subprocess.run(["wineserver", "--kill"], check=False, **options)
    assert running.returncode == 0, report.result().decode(errors="replace")
