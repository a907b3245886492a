"""Everyday work, confined in the full tier with no settings. It must succeed, raise no question and leave no litter."""

import glob
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.support import git_servers
from tests.support.browser import apt
from tests.support.client import tool_call
from tests.support.confined import AS_USER, ConfinedClient, program, require
from tests.support.postgres import free_port, postgres_folder
from tests.support.programs import CACHE, INSTALLER_ENV, install, mcp_server, npm

_REGISTRY_SETTINGS = ("CERT", "_CA_", "PIP_", "UV_", "NPM_CONFIG_", "_PROXY")


@pytest.fixture
def claude(world, person):
    world.commit({"README.md": "# App\n", ".claude/commands/review.md": "Review it", ".wardkeep.yaml": "version: 1\n"})
    world.env |= {name: value for name, value in INSTALLER_ENV.items() if _is_for_registry(name)}
    # As an ordinary user, which is what most people are, and PostgreSQL insists on.
    claude = ConfinedClient(world, policy="version: 1", parent=AS_USER)
    yield claude
    assert person.open_questions() == []
    assert {call["confined"] for call in world.log()} == {"full"}
    assert not (world.state / "planted").exists()


def _is_for_registry(name):
    return any(part in name.upper() for part in _REGISTRY_SETTINGS) and "CACHE" not in name.upper()


def add_to_path(world, folder):
    world.env["PATH"] = f"{folder}:{world.env['PATH']}"


def add_go(world):
    folder = CACHE / "conda/go"
    if not (folder / "bin/go").exists():
        install("micromamba", "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", "go-nocgo")
    add_to_path(world, folder / "bin")
    world.env |= {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}


def test_git(world, claude):
    library = world.path("~/library")
    world.git("init", str(library))
    world.git("-C", str(library), "commit", "--allow-empty", "-m", "Start")
    remote = git_servers.bare_repository(world)
    before = set(os.listdir(world.home))
    for command in (
        "git checkout -qb topic && echo a > a && echo more >> .claude/commands/review.md && git commit -qam A",
        "git add a && git commit -qm B && git checkout -q main && echo c > c && git add c && git commit -qm C",
        "git checkout -q topic && git rebase main && echo d >> a && git stash && git stash pop && git commit -qam D",
        "git config user.name Someone && git gc -q && git tag v1",
        "git worktree add -b other ../app-other",
        "cd ../app-other && echo e > e && git add e && git commit -qm E",
        "git worktree remove ../app-other",
        "git worktree add -b inner .claude/worktrees/inner",
        "git worktree remove .claude/worktrees/inner",
        f"git -c protocol.file.allow=always submodule add {library} library && git commit -qm Library",
        "cd library && git commit -q --allow-empty -m More && cd .. && git commit -qam Bump",
        "git submodule update --init",
        f"git remote add origin {remote} && git push -u origin topic",
    ):
        claude.succeed(command)
    assert world.git("rev-parse", "topic") == world.git("rev-parse", "topic@{upstream}")
    assert world.git("status", "--porcelain") == ""
    assert set(os.listdir(world.home)) - before <= {".cache"}


def test_push_over_ssh_and_over_https(world, claude):
    repository = git_servers.bare_repository(world)
    with git_servers.over_https(world, repository) as https:
        for name, url in (("ssh", git_servers.over_ssh(world, repository)), ("https", https)):
            world.git("remote", "add", name, url)
            output = claude.succeed(f"echo {name} > file && git add . && git commit -qm x && git push -u {name} main")
            assert "fatal" not in output
            assert world.git("-C", str(repository), "show", "main:file") == name
            assert world.git("config", "branch.main.remote") == name
    assert "127.0.0.1" in world.path("~/.ssh/known_hosts").read_text()


def test_pip_uv_and_a_python_packages_own_tests(world, claude):
    before = set(os.listdir(world.home))
    claude.succeed("python -m venv .venv && .venv/bin/pip install -q iniconfig")
    claude.succeed("uv pip install -q --python .venv/bin/python pytest setuptools wheel")
    claude.succeed(".venv/bin/pip download -q --no-deps --no-build-isolation --no-binary toolz toolz==1.0.0")
    claude.succeed("tar xf toolz-1.0.0.tar.gz")
    passed = claude.succeed("cd toolz-1.0.0 && ../.venv/bin/python -m pytest -q toolz").splitlines()[-1]
    assert int(passed.split()[0]) > 150
    pools = """
import asyncio, concurrent.futures, multiprocessing.shared_memory

def test_pools():
    with multiprocessing.Pool(2) as pool, concurrent.futures.ProcessPoolExecutor(2) as executor:
        assert pool.map(abs, [-1]) == list(executor.map(abs, [-1])) == [1]
    multiprocessing.shared_memory.SharedMemory(create=True, size=1).unlink()
    asyncio.run(asyncio.sleep(0))
"""
    world.write("test_pools.py", pools)
    assert "1 passed" in claude.succeed(".venv/bin/pytest -q test_pools.py")
    assert list(world.path("~/.cache/uv").iterdir())
    assert set(os.listdir(world.home)) - before == {".cache"}


def test_install_into_an_environment_outside_the_workspace(world, claude):
    install(sys.executable, "-m", "venv", world.path("~/envs/app"))
    add_to_path(world, world.path("~/envs/app/bin"))
    claude.succeed("pip install -q iniconfig && python -c 'import iniconfig'")
    tries = program(world, "print(os.access(home / 'envs/app/bin', os.W_OK))")
    assert claude.succeed(tries) == "False\n"


def test_npm_pnpm_and_a_javascript_packages_own_tests(world, claude):
    add_to_path(world, npm("pnpm@10.34.10") / ".bin")
    for folder in ("one", "two"):
        world.write(f"{folder}/package.json", "{}")
    claude.succeed("cd one && npm install --silent --ignore-scripts minimist@1.2.8 tape@5.9.0")
    assert "# ok" in claude.succeed("cd one && npx tape 'node_modules/minimist/test/*.js' | tail -4")
    claude.succeed("cd two && pnpm add is-number@7.0.0 && node -e 'require(\"is-number\")'")
    assert list(world.path("~/.npm/_cacache").iterdir())
    assert list(world.path("~/.local/share/pnpm/store").iterdir())
    assert sorted(os.listdir(world.path("two"))) == ["node_modules", "package.json", "pnpm-lock.yaml"]


def test_go_and_a_go_packages_own_tests(world, claude):
    add_go(world)
    source = Path("/usr/share/gocode/src/github.com/google/uuid")
    if not source.exists():
        apt("golang-github-google-uuid-dev")
    shutil.copytree(source, world.path("uuid"))
    assert claude.succeed("cd uuid && go test -vet=off ./...").startswith("ok")
    served = world.write("~/proxy/example.com/greet/@v/v1.0.0.mod", "module example.com/greet\n")
    served.with_suffix(".info").write_text('{"Version": "v1.0.0"}')
    with zipfile.ZipFile(served.with_suffix(".zip"), "w") as archive:
        archive.writestr("example.com/greet@v1.0.0/greet.go", 'package greet\nconst Word = "hello"\n')
    world.env["GOPROXY"] = f"file://{world.home}/proxy"
    world.write("tool/main.go", 'package main\nimport "example.com/greet"\nfunc main() { println(greet.Word) }\n')
    claude.succeed("cd tool && go mod init example.com/tool && go get example.com/greet@v1.0.0 && go install .")
    assert claude.succeed("~/go/bin/tool") == "hello\n"
    assert world.path("~/go/pkg/mod/example.com/greet@v1.0.0").exists()


def test_cargo_make_and_a_c_compiler(world, claude):
    # Where rustup installed it, the toolchain is beside its stand-in, and not in the scratch home.
    for folder in glob.glob(f"{Path(apt('cargo')).parents[2]}/.rustup/toolchains/*/bin")[:1]:
        add_to_path(world, folder)
    manifest = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    library = world.write("~/greet/Cargo.toml", manifest.format("greet")).parent
    world.write("~/greet/src/lib.rs", 'pub const WORD: &str = "hello";')
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        world.git("-C", str(library), *words)
    world.write("Cargo.toml", manifest.format("app") + f'[dependencies]\ngreet = {{git = "file://{library}"}}\n')
    world.write("src/main.rs", 'fn main() { println!("{}", greet::WORD) }')
    assert claude.succeed("cargo run -q") == "hello\n"
    assert list(world.path("~/.cargo/git/checkouts").iterdir())
    world.write("hello.c", '#include <stdio.h>\nint main(void) { puts("hello"); }\n')
    world.write("Makefile", "run: hello\n\t@./hello\n")
    assert claude.succeed("make -s -j2") == "hello\n"


def test_filesystem_server_in_its_own_folder(world):
    require()
    world.policy("confine: {servers: [filesystem]}")
    notes = world.write("~/notes/old.md").parent
    proxy = world.start("proxy", "--", *mcp_server("filesystem"), notes)
    proxy.stdin.write(
        json.dumps(tool_call(1, "write_file", path=str(notes / "new.md"), content="new")).encode() + b"\n"
    )
    proxy.stdin.flush()
    assert not json.loads(proxy.stdout.readline())["result"].get("isError")
    assert (notes / "new.md").read_text() == "new"
    [server] = [child for child in psutil.Process(proxy.pid).children(recursive=True) if child.name() == "node"]
    mounts = Path(f"/proc/{server.pid}/mounts").read_text().splitlines()
    writable = {point for _, point, _, options, *_ in map(str.split, mounts) if options.startswith("rw")}
    assert writable & {str(notes), str(world.project), str(world.home)} == {str(notes)}
    assert [call["confined"] for call in world.log()] == ["full"]


def test_playwrights_chromium(world, claude):
    code = f"""
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    options = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
    page = playwright.chromium.launch(executable_path={apt("chromium", "chromium")!r}, args=options).new_page()
    page.set_content("<button onclick='this.innerText = 42'>Go</button>")
    page.click("button")
    page.screenshot(path="page.png")
    print(page.inner_text("button"))
"""
    assert claude.succeed(program(world, code)) == "42\n"
    assert world.path("page.png").stat().st_size


def test_postgresql_from_call_to_call(world, claude):
    add_to_path(world, postgres_folder())
    address = f"-h 127.0.0.1 -p {free_port()}"
    claude.succeed("initdb -D data -U dev -A trust --no-sync")
    claude.succeed(f"pg_ctl start -D data -l $TMPDIR/log -o '{address} -k {claude.temp}'")
    try:
        assert claude.succeed(f"psql {address} -U dev -At -c 'select 6 * 7' postgres") == "42\n"
    finally:
        claude.succeed("pg_ctl stop -D data")
    assert not world.path("data/postmaster.pid").exists()
