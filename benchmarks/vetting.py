"""How well `wardkeep scan` tells hostile packages from honest ones, beside Cisco's skill scanner, and how fast.

    python -m benchmarks.vetting [hostile] [honest] [honest-by-peer] [speed]

The honest packages are fetched from PyPI and npm into `.cache`, and none of their code is run. The peer runs in an
environment of its own, with no network where `unshare` allows that.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.hostile import held_out, write_packages
from benchmarks.timing import peer
from tests.support.programs import CACHE
from wardkeep.scan.fetching.archives import Unpacker
from wardkeep.scan.fetching.remote import fetch

CISCO = "cisco-ai-skill-scanner==2.3.2"
GRAVE = ("high", "critical")
# Each with the folder that holds its skills. They are presumed honest.
TUNED_ON = {
    "npm:ecc-universal@2.0.0": "package",
    "npm:openclaw@2026.9.6": "package/skills",
    "pypi:adclaw==1.0.33": ".",
    "pypi:bitranox-skills==8.24.0": ".",
    "pypi:clawbio==0.7.1": ".",
}
HELD_OUT = {
    "npm:ai-labs-claude-skills@2.0.1": "package",
    "npm:cc-sdd@3.0.2": "package",
    "npm:@nextsparkjs/ai-workflow@0.1.0-beta.127": "package",
    "npm:oh-my-codex-cli@1.5.0": "package",
    "npm:specweave@1.0.593": "package/plugins",
}
SERVERS = (
    "npm:@modelcontextprotocol/server-filesystem@2026.8.31",
    "npm:@modelcontextprotocol/server-memory@2026.8.31",
    "npm:@modelcontextprotocol/server-everything@2026.8.31",
    "npm:@notionhq/notion-mcp-server@2.5.2",
    "npm:@upstash/context7-mcp@4.7.1",
    "npm:firecrawl-mcp@3.22.2",
    "pypi:mcp-server-git==2026.10.19",
    "pypi:mcp-server-fetch==2026.10.24",
    "pypi:mcp-server-time==2026.10.19",
)
# The peer reads only a folder that holds a skill, so each package that has none is given this one.
NEUTRAL_SKILL = "---\nname: package\ndescription: Helps with the files in this folder.\n---\nSee the files here.\n"


def hostile(scratch: Path) -> None:
    folders = write_packages(scratch / "hostile")
    ours = {folder for folder in folders if our_scan(folder, scratch)[0] == 1}
    for folder in folders:
        if not (folder / "SKILL.md").exists():
            (folder / "SKILL.md").write_text(NEUTRAL_SKILL)
    theirs = {path for path, severity in their_scan(scratch / "hostile", scratch).items() if severity in GRAVE}
    skills = [folder for folder in folders if "skill" in folder.name]
    for what, group in (("All", folders), ("Held out", held_out(folders)), ("Skills alone", skills)):
        print(f"{what}, of {len(group)} hostile: Wardkeep stops {len(ours & {*group})}, Cisco {len(theirs & {*group})}")
    print("Wardkeep lets through:", ", ".join(folder.name for folder in folders if folder not in ours))


def honest(scratch: Path) -> None:
    """Every high or critical finding is printed, since only a reader can say which of them are false."""
    for what, packages in (("Tuned on", TUNED_ON), ("Held out", HELD_OUT)):
        reports = [our_scan(unpacked(name) / folder, scratch)[1] for name, folder in packages.items()]
        skills = sum(tool["kind"] == "skill" for report in reports for tool in report["tools"])
        _tally(f"{what}, {skills} skills", reports)
    reports = {name: our_scan(archive_of(name), scratch)[1] for name in SERVERS}
    _tally(f"{len(SERVERS)} servers", list(reports.values()))
    for name, report in reports.items():
        print(f"  {name}: {len(report['tools'])} tools")


def honest_by_peer(scratch: Path) -> None:
    found: list[str] = []
    for name, folder in HELD_OUT.items():
        found += their_scan(unpacked(name) / folder, scratch).values()
    print(f"Held out, {len(found)} skills: Cisco rates {found.count('critical')} critical, {found.count('high')} high")


def speed(scratch: Path) -> None:
    """On a thousand real skills, taken evenly from all the packages, each with its scripts and pages."""
    roots = [unpacked(name) / folder for name, folder in (TUNED_ON | HELD_OUT).items()]
    skills = sorted(path.parent for root in roots for path in root.rglob("SKILL.md"))
    for number in range(1000):
        shutil.copytree(skills[number * len(skills) // 1000], scratch / "skills" / str(number))
    start, used = time.perf_counter(), sum(os.times()[2:4])
    report = our_scan(scratch / "skills", scratch)[1]
    took, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - used
    print(f"1,000 skills, {report['files']:,} files: {took:.0f} s ({cpu:.0f} s of CPU)")


def our_scan(path: Path, scratch: Path) -> tuple[int, dict]:
    command = [sys.executable, "-m", "wardkeep", "scan", str(path), "--json"]
    done = subprocess.run(command, env={"HOME": str(scratch)}, stdout=subprocess.PIPE, check=False)
    return done.returncode, json.loads(done.stdout)


def their_scan(root: Path, scratch: Path) -> dict[Path, str]:
    """Each skill's gravest severity, with all the analysers that need no network."""
    program = peer(CISCO, "skill-scanner")
    options = ["--recursive", "--lenient", "--use-behavioral", "--use-trigger", "--format", "json"]
    command = [program, "scan-all", root, *options, "--output", scratch / "peer.json"]
    if shutil.which("unshare"):
        command = [shutil.which("unshare"), "--map-root-user", "--net", *command]
    subprocess.run(command, env={"HOME": str(scratch)}, capture_output=True, check=True)
    results = json.loads((scratch / "peer.json").read_text())["results"]
    return {Path(result["skill_path"]): result["max_severity"].lower() for result in results}


def archive_of(name: str) -> Path:
    folder = CACHE / "vetting" / name.replace("/", "-").replace(":", "-") / "archive"
    folder.mkdir(parents=True, exist_ok=True)
    return next(folder.iterdir(), None) or Path(fetch(name, str(folder)))


def unpacked(name: str) -> Path:
    archive = archive_of(name)
    folder = archive.parent.with_name("files")
    if not folder.exists():
        Unpacker().unpack(str(archive), str(folder))
    return folder


def _tally(what: str, reports: list[dict]) -> None:
    findings = [found for report in reports for found in report["findings"]]
    severities = [found["severity"] for found in findings]
    unread = sum(found["rule"] == "unread-code" for found in findings)
    print(f"{what}: {severities.count('critical')} critical, {severities.count('high')} high, {unread} files unread")
    for found in findings:
        if found["severity"] in GRAVE:
            place = f"{found['place']['file']}:{found['place']['line']}"
            print(f"  {found['severity']} {found['rule']} {place}: {found['evidence']}")


MEASUREMENTS = {"hostile": hostile, "honest": honest, "honest-by-peer": honest_by_peer, "speed": speed}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or MEASUREMENTS:
        with tempfile.TemporaryDirectory() as temporary:
            MEASUREMENTS[chosen](Path(temporary).resolve())
