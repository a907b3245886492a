import subprocess
import sys

from tests.support.programs import ROOT
from wardkeep.confine import bubblewrap


def test_demo_without_bubblewrap_or_node_shows_what_it_can_and_says_what_it_skipped(world):
    program = bubblewrap.find()
    without_it = [program, "--dev-bind", "/", "/", "--ro-bind", world.write("~/not-a-program"), program]
    (no_node := world.home / "bin").mkdir()
    command = [*without_it, sys.executable, ROOT / "examples/demo.py"]
    done = subprocess.run(command, env=world.env | {"PATH": str(no_node)}, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" in done.stdout and "bubblewrap is not installed" in done.stdout
    assert "chapter.md is back" in done.stdout and "It ends at the anchor" in done.stdout
    assert not world.state.exists()
