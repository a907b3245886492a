"""How often a question's answer is in the files that a local model is sent, and how soon they are sent.

    python -m benchmarks.router_files [--misses]

The projects in router_questions.toml are fetched from their registries into .cache, and only read.
"""

import contextlib
import json
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
from pathlib import Path

from tests.support.chat import Endpoint
from tests.support.programs import CACHE, install
from tests.support.world import WARDKEEP, World
from wardkeep.home import Home
from wardkeep.router import download, excerpts
from wardkeep.router.asking import room_for_files
from wardkeep.router.chat import Chat
from wardkeep.router.gathering import Gatherer
from wardkeep.router.repository import tree_of
from wardkeep.router.routing import Router
from wardkeep.router.screening import Screen

STATE = Home(CACHE / "router")
PROJECTS = tomllib.loads(Path(__file__).with_name("router_questions.toml").read_text())
LARGE_PROJECT = "django"
FETCHERS = {
    "pypi": lambda name: (
        sys.executable,
        "-m",
        "pip",
        "download",
        "-q",
        "--no-deps",
        "--no-binary",
        name.split("=")[0],
    ),
    "npm": lambda _: ("npm", "pack", "--silent"),
    "debian": lambda _: ("apt-get", "download"),
}


def project(name):
    """Its folder, as a git repository with nothing committed."""
    folder = CACHE / "repositories" / name
    if not folder.exists():
        registry, package = PROJECTS[name]["fetch"]
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            install(*FETCHERS[registry](package), package, cwd=scratch)
            [archive] = Path(scratch).iterdir()
            _unpacked(archive, Path(scratch, "files")).rename(folder)
        install("git", "init", "-q", folder)
    return folder


def _unpacked(archive, folder):
    if archive.suffix == ".deb":
        install("dpkg-deb", "-x", archive, folder)
        return next(folder.rglob("go.mod")).parent
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return next(folder.iterdir())


def outcomes(name, embedder, key="questions"):
    """Each question with its file, and the files that are sent under the default settings."""
    root = str(project(name))
    router = Router(STATE, root)
    gatherer = Gatherer(STATE, tree_of(root), Screen(router.policy, router.origin, root, ""), embedder)
    chat = Chat.local(STATE, router.settings.local)
    for question, path in PROJECTS[name][key]:
        assert Path(root, path).is_file(), path
        candidates = gatherer.gather(question, router.settings.max_files).candidates
        yield question, path, excerpts.paths_of(excerpts.fit(candidates, room_for_files(chat, f"Task: {question}")))


def right_files():
    for key in ("questions", "later_questions"):
        for scorer, embedder in (("words alone", None), ("with the sentence model", download.embedder(STATE.path))):
            rows = [row for name in PROJECTS for row in outcomes(name, embedder, key)]
            missed = [(question, path, sent) for question, path, sent in rows if path not in sent]
            first = sum(sent[:1] == [path] for _, path, sent in rows)
            usual = statistics.median(len(sent) for *_, sent in rows)
            print(
                f"{key}, {scorer}: the right file is sent for {len(rows) - len(missed)} of {len(rows)} (target 90%), "
                f"and is first for {first}; a median of {usual:.0f} files"
            )
            if "--misses" in sys.argv:
                print(*missed, sep="\n")


def seconds_to_first_request(world, model, question):
    start = time.perf_counter()
    command = [*WARDKEEP, "task", "--repo", project(LARGE_PROJECT), question]
    subprocess.run(command, env=world.env, cwd=world.project, capture_output=True, check=True)
    return model.times[-1] - start


def seconds_to_import_langgraph(world):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import langgraph.graph, os; os._exit(0)"], env=world.env, check=True)
    return time.perf_counter() - start


def speed():
    questions = [question for question, _ in PROJECTS[LARGE_PROJECT]["questions"]]
    files = len(tree_of(str(project(LARGE_PROJECT))).stamps)
    with (
        tempfile.TemporaryDirectory(prefix="wk") as scratch,
        Endpoint("Done.") as model,
        contextlib.closing(World(Path(scratch).resolve())) as world,
    ):
        # With no threshold, no question waits for a person.
        never = {"confirm_security": 11, "confirm_privacy": 11, "cloud_complexity": 11}
        world.policy(f"router: {json.dumps({'local': {'url': model.url}, 'thresholds': never})}")
        print(f"{files:,} files, no index: {seconds_to_first_request(world, model, questions[0]):.1f} s")
        for scorer in ("words alone", "with the sentence model"):
            times = [
                (seconds_to_first_request(world, model, question), seconds_to_import_langgraph(world))
                for question in questions[:7]
            ]
            ours, floor = map(statistics.median, zip(*times, strict=True))
            print(f"warm, {scorer}: {ours:.2f} s (target 2 s), {ours / floor:.1f} × importing LangGraph")
            shutil.copytree(STATE.file("models"), world.state / "models", dirs_exist_ok=True)


if __name__ == "__main__":
    right_files()
    speed()
