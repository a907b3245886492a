"""Finds what this machine offers, says what that holds, and spells a plan for it."""

import os
import subprocess
import sys
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.confine import bubblewrap, landlock, seatbelt
from wardkeep.confine.launch import Launch, Tier
from wardkeep.confine.plan import Plan

Wish = Literal["best", "full", "landlock"]

TIERS: tuple[Tier, ...] = ("full", "landlock", "macos")
_PROBE_SECONDS = 20
_APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
_INSTALLERS = {
    "/usr/bin/apt-get": "sudo apt-get install bubblewrap",
    "/usr/bin/dnf": "sudo dnf install bubblewrap",
    "/usr/bin/pacman": "sudo pacman -S bubblewrap",
    "/usr/bin/zypper": "sudo zypper install bubblewrap",
    "/sbin/apk": "sudo apk add bubblewrap",
}
_APPARMOR_REMEDY = (
    "run `sudo apt-get install apparmor-profiles && sudo install -m 644 "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor`"
)
_HELD = "writes outside the workspace, temp and caches; credential stores; Wardkeep's state and switches"


class Offer(Struct, frozen=True, kw_only=True):
    """The best tier that this machine can give."""

    tier: Tier
    abi: int = 0
    """Landlock's version."""
    program: str = ""
    cause: str = ""
    remedy: str = ""
    """Why the tier is not `full`, and what would make it so."""

    @property
    def held(self) -> str:
        if not self.tier:
            return ""
        return _HELD if self.tier == "landlock" else f"{_HELD}; git's hooks and clients' settings; control sockets"

    @property
    def not_held(self) -> list[str]:
        """What this tier leaves unprotected, apart from what every tier does."""
        alone, on_linux = self.tier == "landlock", self.tier in ("full", "landlock")
        gaps = {
            "git's hooks and clients' settings inside the workspace": alone,
            "files' modes and times": alone,
            "the other files in a folder where a yes makes or removes one": alone,
            "emptying a file": alone and self.abi < landlock.TRUNCATE_ABI,
            "control sockets in temp": alone and self.abi >= landlock.SOCKETS_ABI,
            "control sockets": alone and self.abi < landlock.SOCKETS_ABI,
            "signals and abstract sockets": on_linux and self.abi < landlock.SCOPES_ABI,
            "anything for certain, since this tier is untested": self.tier == "macos",
        }
        return [gap for gap, applies in gaps.items() if applies]


def probe(wish: Wish = "best") -> Offer:
    """Find the best tier. This starts bubblewrap once, since only that shows whether the system allows it."""
    if sys.platform == "darwin" and os.access(seatbelt.PROGRAM, os.X_OK):
        return Offer(tier="macos", program=seatbelt.PROGRAM)
    if sys.platform == "linux":
        from wardkeep.confine import kernel

        return _on_linux(wish, kernel.landlock_abi())
    return Offer(tier="", cause="this system has no confinement that Wardkeep can use", remedy="use Linux or WSL 2")


def enclosing_offer() -> Offer | None:
    """The tier that this very process is confined in. A probe from in there would tell of less than the machine has."""
    tier = os.environ.get("WARDKEEP_CONFINED")
    return next((replace(probe("landlock"), tier=one, cause="", remedy="") for one in TIERS if one == tier), None)


def launch_for(plan: Plan, offer: Offer) -> Launch:
    if offer.tier == "macos":
        return Launch(tier="macos", wrapper=[offer.program, "-p", seatbelt.profile_for(plan)])
    if offer.tier == "landlock":
        return Launch(tier="landlock", ruleset=landlock.ruleset_for(plan, offer.abi))
    return Launch(
        tier="full",
        ruleset=landlock.scopes_for(plan, offer.abi),
        bubblewrap=offer.program,
        mounts=bubblewrap.options_for(plan),
        copies=bubblewrap.files_to_copy(),
    )


def _on_linux(wish: Wish, abi: int) -> Offer:
    program = bubblewrap.find()
    if wish == "landlock":
        cause, remedy = "the policy asks for Landlock alone", "remove `confine.tier` from it"
    elif not program:
        line = next((line for tool, line in _INSTALLERS.items() if os.path.exists(tool)), "")
        cause, remedy = "bubblewrap is not installed", f"run `{line}`" if line else "install bubblewrap"
    elif failure := _failure_of(program):
        cause, remedy = f"bubblewrap cannot start ({failure})", _remedy_for_refusal()
    else:
        return Offer(tier="full", abi=abi, program=program)
    if wish == "full":
        return Offer(tier="", abi=abi, cause=f"{cause}, and the policy asks for the full tier", remedy=remedy)
    if abi < landlock.MIN_ABI:
        return Offer(tier="", abi=abi, cause=f"{cause}, and the kernel has no usable Landlock", remedy=remedy)
    return Offer(tier="landlock", abi=abi, cause=cause, remedy=remedy)


def _failure_of(program: str) -> str:
    command = [program, *bubblewrap.base_options(), "/bin/sh", "-c", ":"]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", env={}, timeout=_PROBE_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    said = done.stderr.decode(errors="replace").strip().removeprefix("bwrap: ").partition("\n")[0]
    return (said or f"exit status {done.returncode}") if done.returncode else ""


def _remedy_for_refusal() -> str:
    if os.path.exists(_APPARMOR_SWITCH):
        return _APPARMOR_REMEDY
    if os.path.exists("/.dockerenv"):
        return "start the container with `--security-opt seccomp=unconfined`, as a user other than root"
    return "run `sudo sysctl user.max_user_namespaces=15000`, or leave the sandbox that Wardkeep runs in"
