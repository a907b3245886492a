"""Shows that confinement holds here, by running a command that tries to leave it. It needs no daemon and no state."""

import os
import subprocess
import sys
import tempfile

import msgspec
from msgspec.structs import replace

from wardkeep.confine import tiers
from wardkeep.confine.plan import Plan
from wardkeep.confine.tiers import Offer, Wish
from wardkeep.doors.booting import CODE

_PATIENCE_SECONDS = 60
_SUPERVISE = (
    "import json, sys; sys.path.append(sys.argv[1]); from wardkeep.doors.supervisor import leave, supervise; "
    "leave(supervise(json.load(sys.stdin), sys.argv[2:]))"
)
_TRIES = "exec 2>/dev/null; echo > open/written; echo > written; read line < hidden/key && echo > open/read; exit 0"


def tested_offer(wish: Wish) -> Offer:
    """What the machine offers, or no tier, with the cause, if that does not hold."""
    if enclosing := tiers.enclosing_offer():
        return enclosing
    offer = tiers.probe(wish)
    if not offer.tier:
        return offer
    with tempfile.TemporaryDirectory(prefix="wardkeep-") as folder:
        failure = _failure(offer, os.path.realpath(folder))
    if failure:
        return replace(offer, tier="", cause=f"the self-test failed ({failure})", remedy="put that right")
    return offer


def _failure(offer: Offer, folder: str) -> str:
    os.mkdir(f"{folder}/open")
    os.mkdir(f"{folder}/hidden")
    with open(f"{folder}/hidden/key", "w") as file:
        file.write("not a real key\n")
    launch = tiers.launch_for(Plan(folder, {f"{folder}/open": "write", f"{folder}/hidden": "hidden"}), offer)
    command = [sys.executable, "-IS", "-c", _SUPERVISE, CODE, "/bin/sh", "-c", _TRIES]
    try:
        done = subprocess.run(
            command,
            input=msgspec.json.encode(launch),
            cwd=folder,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "its command did not end"
    if os.path.exists(f"{folder}/written"):
        return "a command wrote where it should not"
    if os.path.exists(f"{folder}/open/read"):
        return "a command read a hidden file"
    if not os.path.exists(f"{folder}/open/written"):
        return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "a command could not write at all"
    return ""
