import os
import shutil
import subprocess
import sys

import psutil
import pytest

from wardkeep.machine.linux_process import LinuxProcess
from wardkeep.machine.processes import agent_process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")


def test_it_agrees_with_psutil_whatever_the_program_is_called(tmp_path):
    program = shutil.copy(shutil.which("cat"), tmp_path / "a) S 1 (é")
    with subprocess.Popen([program, "-u"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        child.stdin.write(b"\n")
        child.stdout.readline()  # It has started.
        ours, theirs = LinuxProcess(child.pid), psutil.Process(child.pid)
        for question in ("name", "cmdline", "exe", "create_time"):
            assert getattr(ours, question)() == getattr(theirs, question)()
        assert ours.parent().pid == os.getpid()
    assert agent_process(child.pid, "hook", "it has ended") == ""
