"""Programs that run a command, or copy files, on another machine or in a container."""

import re
import shlex

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.exclusions import read_whole
from wardkeep.effects.programs.handlers.copying import transfer
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.env_files import with_env_files
from wardkeep.effects.shell.state import Site
from wardkeep.effects.shell.values import FETCHED, derived, passed_on, shown
from wardkeep.hosts import reaches_this_machine

_COMPOSE_FILES = [
    f"{name}{part}.{end}"
    for name in ("compose", "docker-compose")
    for part in ("", ".override")
    for end in ("yaml", "yml")
]
_REMOTE_COMMAND = re.compile(r"(?is)remotecommand[ =]+(.*)")
_IN_CONTAINER = re.compile(r"([^/.:][^:]+):(.*)", re.DOTALL)
_LOOKING_MODULES = re.compile(r"ping|setup|debug|stat|find|wait_for\w*|\w+_(facts|info)")
_MAX_QUOTED = 4096  # shlex is slow on long words.
_ENV_FILES = re.compile(r"\benv_file:(.*(?:\n[ \t]*- .*)*)")


def ssh(command: Command, parsed: Parsed) -> str:
    if not parsed.operands:
        return UNKNOWN  # As in `rsync -e ssh`, where the host is named elsewhere.
    destination, *words = parsed.operands
    command.send(destination, command.stdin, *words)
    for setting in parsed.values("-o"):
        if remote := _REMOTE_COMMAND.match(setting):
            words.append(remote[1])
    there = command.at(Site("host", command.host(destination)))
    line = " ".join(word for word in words if word != "--")
    output = ""
    if line:
        output = there.run(["sh", "-c", line])
    elif command.stdin:
        output = there.run(["sh"])
    return passed_on(output, FETCHED)


def hosted(command: Command, parsed: Parsed) -> str:
    """A provider's way to run a line on one of its machines, as `heroku run` and `gcloud compute ssh --command` do."""
    words = parsed.values("-C", "--command") or parsed.after_dashes or []
    if not words and parsed.subcommands in (["run"], ["run:detached"], ["ssh"]):
        words = parsed.operands
    name = parsed.value("-a", "--app") or "".join(word for word in parsed.operands[-1:] if word not in words)
    there = command.at(Site("host", shown(name) or command.name), "/app")
    return passed_on(there.run(["sh", "-c", *words] if len(words) == 1 else words), FETCHED)


def device_shell(command: Command, parsed: Parsed) -> str:
    """`adb shell`, which joins its words into a line as ssh does."""
    there = command.at(Site("host", shown(parsed.value("-s")) or "device"), "/")
    return there.run(["sh", "-c", " ".join(parsed.operands)] if parsed.operands else ["sh"])


def _inside(command: Command, parsed: Parsed, site: Site) -> str:
    there = command.at(site, parsed.value("-w", "--workdir") or "/app")
    there = there.with_variables(dict(pair.split("=", 1) for pair in parsed.values("-e", "--env") if "=" in pair))
    argv = [word for index, word in enumerate(parsed.operands[1:]) if index or word != "--"]
    return there.run([*parsed.values("--entrypoint"), *argv])


def container_run(command: Command, parsed: Parsed) -> str:
    pairs = [volume.split(":")[:3] for volume in parsed.values("-v", "--volume")]
    for mount in parsed.values("--mount"):
        keys = dict(part.partition("=")[::2] for part in mount.split(","))
        source = keys.get("source") or keys.get("src", "")
        target = keys.get("target") or keys.get("dst") or keys.get("destination", "")
        pairs.append([source, target])
    bound = [pair for pair in pairs if len(pair) > 1 and re.match(f"[/.{UNKNOWN}]", pair[0])]
    mounts = tuple((pair[1].rstrip("/") or "/", command.absolute(pair[0])) for pair in bound)
    if parsed.has("--privileged"):
        command.emit("process.run", traits=["privileged"])
    # A named volume outlasts the container, so with one it is no throwaway.
    lasting = any(len(pair) > 1 and pair not in bound for pair in pairs)
    image = shown("".join(parsed.operands[:1]))
    return _inside(command, parsed, Site("container" if lasting else "throwaway", image, mounts))


def _remote_daemon(command: Command, parsed: Parsed) -> str:
    daemon = parsed.value("-H", "--host") or command.state.text("DOCKER_HOST") or ""
    return daemon if daemon.startswith(("ssh:", "tcp:")) else ""


def container_exec(command: Command, parsed: Parsed) -> str:
    if daemon := _remote_daemon(command, parsed):
        return _inside(command, parsed, Site("host", command.host(daemon)))
    return _inside(command, parsed, Site("container", shown("".join(parsed.operands[:1]))))


def pod_exec(command: Command, parsed: Parsed) -> str:
    argv = parsed.after_dashes if parsed.after_dashes is not None else parsed.operands[1:]
    pod = ".".join(filter(None, (*parsed.operands[:1], parsed.value("-n", "--namespace"), parsed.value("--context"))))
    return command.at(Site("host", shown(pod)), "/app").run(argv)


def container_copy(command: Command, parsed: Parsed) -> str:
    source, target = [*parsed.operands, "", ""][:2]
    if not (inner := _IN_CONTAINER.fullmatch(source)):
        content = read_whole(command, parsed, source)
        if (daemon := _remote_daemon(command, parsed)) and (inner := _IN_CONTAINER.fullmatch(target)):
            command.send(daemon, content)
            command.at(Site("host", command.host(daemon)), "/").write(inner[2])
        return UNKNOWN
    content = command.at(Site("container", shown(inner[1])), "/").read(inner[2])
    if target == "-":
        return content
    into = command.analysis.files.is_folder(command.absolute(target))
    command.write(slashpath.join(target, slashpath.basename(inner[2])) if into else target, ["overwrite"], content)
    return UNKNOWN


def pod_copy(command: Command, parsed: Parsed) -> str:
    """As scp, where a pod may have its namespace in front."""
    paths = [re.sub(r"^([\w-]+)/([^/:]+):", r"\2.\1:", path) for path in parsed.operands]
    return transfer(command, parsed, paths or [""])


def sftp(command: Command, parsed: Parsed) -> str:
    destination, *local = parsed.operands or [""]
    address, _, folder = re.sub(r"^sftp://([^/:]*)(:\d+)?", r"\1:", destination).partition(":")
    batch = command.content(parsed.value("-b") or "-") or ""
    if folder and not batch:
        return transfer(command, parsed, [f"{address}:{folder}", *(local or ["."])])
    command.send(address)
    there, output = command.at(Site("host", command.host(address)), folder), ""
    for line in (line.lstrip(" \t-@") for line in batch.splitlines()):
        command.analysis.budget.spend()
        verb, *paths = [word for word in _words(line) if not word.startswith("-")] or [""]
        first, second = [*paths, "", ""][:2]
        if line.startswith("!"):
            output += command.shell(line[1:])
        elif line.startswith(UNKNOWN):
            command.opaque(line)
        elif verb in ("put", "mput", "reput"):
            transfer(command, parsed, [*command.expanded(first), f"{address}:{there.absolute(second)}"])
        elif verb in ("get", "mget", "reget"):
            transfer(command, parsed, [f"{address}:{first}", second or "."])
        elif verb in ("rm", "rename"):
            there.delete(first, recursive=False)
        elif verb == "cd":
            there = there.within(first)
        elif verb == "lcd":
            command = command.within(first)
    return passed_on(output, FETCHED)


def ansible(command: Command, parsed: Parsed) -> str:
    """One module, run on the hosts that a pattern names."""
    module = (parsed.value("-m", "--module-name") or "command").rpartition(".")[2]
    text, hosts = parsed.value("-a", "--args"), shown("".join(parsed.operands[:1]))
    given = dict(word.split("=", 1) for word in _words(text) if "=" in word)
    path = given.get("path") or given.get("dest") or given.get("name")
    local = reaches_this_machine(hosts) or parsed.value("-c", "--connection") == "local"
    there = command if local else command.at(Site("host", hosts))
    if not hosts or _LOOKING_MODULES.fullmatch(module):
        return UNKNOWN
    if parsed.has("-b", "--become"):
        command.emit("process.run", traits=["privileged"])
    if not local:
        command.send(hosts, text, read_whole(command, parsed, given["src"]) if "src" in given else "")
    if module in ("command", "shell", "raw") and not text.startswith("{"):
        line = re.sub(r"(?<!\S)(?:(?:chdir|creates|removes|executable)=\S*|cmd=)", "", text)
        return passed_on(there.within(given.get("chdir", ".")).run(["sh", "-c", line]), FETCHED)
    if module not in ("file", "copy") or not path:
        command.emit("unknown")
    else:
        path = re.sub(r"^~(?=/|$)", lambda _: there.state.text("HOME") or "~", path)
        if given.get("state") == "absent":
            there.delete(path)
        else:
            there.write(path, ["overwrite"] if module == "copy" else [])
    return UNKNOWN


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line) if len(line) < _MAX_QUOTED else line.split()
    except ValueError:
        return line.split()


def compose_config(command: Command, parsed: Parsed) -> str:
    """It prints the project's services with their variables filled in, and their env files written out."""
    text = "\n".join(command.content(path) or "" for path in parsed.values("-f", "--file") or _COMPOSE_FILES)
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    loaded = with_env_files(command, "".join(map(command.read, parsed.values("--env-file") or [".env"])))
    names = [] if parsed.has("--no-interpolate") else re.findall(r"\$\{?(\w+)", text)
    listed = [] if parsed.has("--no-env-resolution") else _ENV_FILES.findall(text)
    files = [path for path in re.findall(r"[\w./][\w./-]*", " ".join(listed)) if command.content(path)]
    return derived(*(loaded.text(name) or "" for name in names), *map(command.read, files))


_ALL = (
    ssh, hosted, device_shell, sftp, ansible, container_run, container_exec, container_copy, pod_exec, pod_copy,
    compose_config,
)  # fmt: skip
HANDLERS = {handler.__name__: handler for handler in _ALL}
