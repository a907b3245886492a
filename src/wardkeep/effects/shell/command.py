"""One simple command about to run, and the effects that a program's table or handler can put down to it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wardkeep import slashpath
from wardkeep.effects import files, network
from wardkeep.effects.env import LONGEST_PATH, UNKNOWN
from wardkeep.effects.files import Change
from wardkeep.effects.shell import globbing, targets
from wardkeep.effects.shell.analysis import Analysis, Listing
from wardkeep.effects.shell.leaking import leak_traits
from wardkeep.effects.shell.state import DEFAULT_SEPARATORS, Site, State, Value
from wardkeep.effects.shell.targets import Targets
from wardkeep.effects.shell.values import ANY_NAME, CREDENTIAL, FETCHED, derived, is_known, listings_in, shown, taint
from wardkeep.hosts import UNRESOLVED_HOST, host_of, reaches_this_machine
from wardkeep.model import Effect, Kind, Trait

STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_MAX_TEXT = 2000
_MAX_WORDS = _MAX_TEXT // 2
_DELETING_HEADER = re.compile(r"(?i)x-http-method(-override)?: *delete|x-amz-target:.*\.(delete|terminate)")
_SELECTS = re.compile(
    r"(PROFILE|CONTEXT|CONFIG|WORKSPACE|PROJECT|ACCOUNT|SUBSCRIPTION|REGION|STAGE|STACK|ENV|HOST|KEY_ID)$"
)


class Readers(NamedTuple):
    """The way back into the analysis, for programs that run other programs. Each returns the output."""

    shell: Callable[["Command", str], str]
    program: Callable[["Command"], str]


class Command(Struct, frozen=True):
    analysis: Analysis
    readers: Readers
    state: State
    argv: tuple[str, ...]
    stdin: str = ""
    captured: bool = False
    """Whether anything but the model reads its output."""
    label: str = ""
    """What rules and people see as the command, where that is not its own words."""

    @property
    def name(self) -> str:
        name = self.argv[0].replace("\\", "/").rpartition("/")[2]
        if name.lower().endswith((".exe", ".cmd", ".bat")):
            return name[:-4]
        return name

    @property
    def text(self) -> str:
        return self.label or shown(" ".join((self.name, *self.argv[1:_MAX_WORDS])))[:_MAX_TEXT]

    def but(self, **changes: Any) -> "Command":
        return replace(self, **changes)

    def within(self, folder: str) -> "Command":
        return self.but(state=self.state._replace(cwd=slashpath.normpath(self.absolute(folder))))

    def with_variables(self, variables: Mapping[str, Value]) -> "Command":
        return self.but(state=self.state.with_variables(variables))

    def as_script(self) -> "Command":
        return self.but(state=self.state._replace(in_script=True))

    def at(self, site: Site, cwd: str = "") -> "Command":
        """The same command on another machine or in a container, where none of this shell's variables are set."""
        variables: dict[str, Value] = {"HOME": "~", "IFS": DEFAULT_SEPARATORS, "@": ()}
        return self.but(state=State(cwd or "~", variables, site, self.state.in_script))

    def run(self, argv: Iterable[str]) -> str:
        """Follow another program, and return its output."""
        inner = self.but(argv=tuple(argv), label="")
        with self.analysis.budget.layer():
            return self.readers.program(inner) if inner.argv else ""

    def shell(self, text: str) -> str:
        """Follow shell text in a shell of its own, and return its output."""
        return self.readers.shell(self, text)

    def has_changed(self, variable: str) -> bool:
        """Whether the call has given it another value than it started with."""
        return self.state.text(variable) != self.analysis.environment.get(variable)

    def emit(self, kind: Kind, target: str = "", traits: Iterable[Trait] = (), **fields: Any) -> None:
        """With no target, the command itself is the target."""
        target = shown(target)
        if not target:
            target = self.text if kind == "process.run" else self.in_context()
        self.add(Effect(kind, target, traits=frozenset(traits), **fields))

    def change_guard(self) -> None:
        self.emit("system.change", traits=["guard"])

    def in_context(self, text: str = "") -> str:
        """The command with its folder and the variables that choose an account, so that a grant binds those too."""
        selectors = filter(_SELECTS.search, sorted(self.state.variables))
        context = [f"{name}={self.state.text(name)}" for name in selectors if self.has_changed(name)]
        folder = self.state.site.name or self.analysis.env.places.from_home(self.state.cwd)
        context.append(f"in {folder}")
        return shown(f"{text or self.text} ({', '.join(context)})")

    def add(self, effect: Effect | None) -> None:
        if effect:
            self.analysis.add(replace(effect, command=self.text))

    def opaque(self, code: str) -> None:
        """It runs code that cannot be read. A project's scripts do so all the time; there, only a download counts."""
        if FETCHED in code or not self.state.in_script:
            self.emit("process.run", self.in_context(self.analysis.call_text), ["opaque"])

    def unread(self, why: str) -> Effect:
        """With the whole call as its target, so that a grant covers no other call that could not be read."""
        return Effect("process.run", f"{why}: {self.analysis.call_text}", traits=frozenset({"unread"}))

    def host(self, address: str) -> str:
        """The host in a URL or an address, as seen from this machine."""
        after_scheme = address.partition("://")[2] or address
        authority = re.split(r"[/?#]", after_scheme)[0].rpartition("@")[2]
        name = re.sub(r":[^\]]*$", "", authority)
        if not is_known(name):
            return UNRESOLVED_HOST
        host = host_of(address if is_known(address) else name)
        if self.state.site.kind == "host" and reaches_this_machine(host):
            return self.state.site.name
        return host

    def request(self, url: str, method: str = "GET", sent: Sequence[str] = (), headers: Sequence[str] = ()) -> str:
        host = self.host(url)
        traits = leak_traits(self.analysis, host, (url, *sent), headers)
        if traits and method == "GET":
            method = "POST"
        if any(map(_DELETING_HEADER.match, headers)):
            method = "DELETE"
        effect = network.request(shown(url), method, traits, shown(" ".join(sent)))
        # Over ssh, the host in the URL is not the one that this machine would reach.
        self.add(network.on_host(effect.kind, effect.target, host, effect.traits - {"loopback"}))
        return UNKNOWN + FETCHED

    def send(self, address: str, *sent: str) -> None:
        host = self.host(address)
        self.add(network.on_host("net.send", shown(address), host, leak_traits(self.analysis, host, sent)))

    def listing(self, listing: Listing) -> str:
        """What stands for all the paths in a listing."""
        if self.state.site.kind != "here" or not is_known(listing.root):
            return f"{listing.root}/{ANY_NAME}"
        return self.analysis.listing_mark(listing._replace(root=slashpath.normpath(listing.root)))

    def expanded(self, word: str) -> list[str]:
        """For programs that expand wildcards themselves."""
        pattern = globbing.activated(word)
        if "://" in word or not (globbing.is_wild(pattern) and is_known(word + self.state.cwd)):
            return [word]
        return globbing.matches(self.analysis, pattern, self.state.cwd) or [word]

    def absolute(self, path: str) -> str:
        if path.startswith(UNKNOWN) or listings_in(path[:1]):
            return path
        if self.state.site.kind != "here":
            return path if path.startswith("~") else slashpath.join(self.state.cwd, path)
        # By now the shell has expanded any `~` that it would; what is left is an ordinary name.
        if path.startswith("~"):
            path = f"./{path}"
        return self.analysis.files.through_links(self.analysis.env.absolute(path, self.state.cwd))

    def real_path(self, path: str) -> str:
        return self.analysis.env.machine.real_path(self.absolute(path))

    def content(self, path: str) -> str | None:
        """A file's text as it would be by now; None if there would be no such file."""
        if path in STANDARD_INPUT:
            return self.stdin
        local = targets.local_path(self.state.site, self.absolute(path))
        if local is None or not is_known(local):
            return derived(path)
        return self.analysis.files.text_of(local)

    def read(self, path: str, *, recursive: bool = False) -> str:
        """Returns the content, which carries a mark if it is secret. Whether that is shown is up to where it flows."""
        if path in STANDARD_INPUT:
            return self.stdin
        analysis, site = self.analysis, self.state.site
        marks = taint(path)
        if targets.is_secret_elsewhere(analysis.env, site, self.absolute(path)):
            marks += analysis.secret_mark(f"{self.text} on {site.name}".lstrip("/"))
        for found in targets.readable(analysis, site, self.absolute(path)):
            effect = files.reading(analysis.env, found, recursive=recursive)
            if effect.kind == "secret.read" and not self._is_spelled_out(effect.path):
                marks += analysis.secret_mark(found)
            # A project's secret may go to a local program. A credential store may not be read at all.
            if "credential-store" not in effect.traits:
                effect = replace(effect, kind="file.read")
            self.add(effect)
            marks += taint(analysis.files.written.get(effect.path, ""))
        return UNKNOWN + marks

    def _is_spelled_out(self, path: str) -> bool:
        """Whether it is a new file that this call has written in so many words, which the model knows already."""
        name = slashpath.basename(path)
        texts = [text for other, text in self.analysis.files.written.items() if slashpath.basename(other) == name]
        return bool(texts) and all(map(is_known, texts)) and not self.analysis.env.exists(path)

    def secret_output(self) -> str:
        """What a program prints when that is a credential."""
        return UNKNOWN + CREDENTIAL + self.analysis.secret_mark(self.text)

    def look_at(self, path: str) -> None:
        local = targets.local_path(self.state.site, self.absolute(path))
        if local and is_known(local):
            self.add(files.listing(self.analysis.env, local))

    def write(
        self,
        path: str,
        traits: Iterable[Trait] = (),
        content: str | None = None,
        source: str = "",
        *,
        wipes: bool = False,
    ) -> None:
        """`content` is all that the file would then hold, marks included, where that is known."""
        traits = frozenset(traits)
        change = Change(f"{content or ''} {self.text}")
        if content is not None and is_known(content):
            change = change._replace(result=lambda _: content)
        found = self._targets("file.write", path, traits)
        empties = "overwrite" in traits and (wipes or content == "")
        if empties and found.are_swept:
            traits |= {"wildcard"}
        for target in found.paths:
            effect = files.writing(self.analysis.env, target, traits, change, source)
            self.add(effect)
            if effect and content is not None:
                self.analysis.files.written[effect.path] = content

    def amend(self, path: str, text: str) -> None:
        """A change that loses nothing, after which the file may hold any part of `text`."""
        for target in self._targets("file.write", path, frozenset()).paths:
            self.add(files.writing(self.analysis.env, target, change=Change(text)))

    def make_folder(self, path: str, traits: Iterable[Trait] = ()) -> None:
        self.write(path, traits)
        if self.state.site.kind != "here":
            return
        # Each folder on the way is kept by its whole path, so there must be an end to them.
        folder = self.real_path(path)[:LONGEST_PATH]
        while slashpath.basename(folder) and not self.analysis.files.is_folder(folder):
            self.analysis.files.folders.add(folder)
            folder = slashpath.dirname(folder)

    def delete(self, path: str, traits: Iterable[Trait] = (), *, recursive: bool = True) -> None:
        env, links = self.analysis.env, self.analysis.files.links
        link = slashpath.normpath(env.absolute(path, self.state.cwd))
        if link in links and not path.endswith("/"):
            del links[link]
            return
        traits = frozenset(traits)
        found = self._targets("file.delete", path, traits | {"recursive"} if recursive else traits)
        if found.are_swept:
            traits |= {"wildcard"}
        for target in found.paths:
            effect = files.deleting(env, target, traits)
            if recursive and self._empties_vital_folder(effect.target):
                effect = replace(effect, traits=effect.traits | {"vital"})
            # Without -r, a folder is left alone; but a listing of unknown files counts as its whole root.
            if recursive or "recursive" not in effect.traits or listings_in(path):
                self.add(effect)

    def clear(self, folder: str) -> None:
        """Empty a folder, to fill it anew. The tools that do so spare a repository's own store."""
        path = self.absolute(folder)
        if self.state.site.kind != "here" or not is_known(path) or not self.analysis.env.exists(f"{path}/.git"):
            self.delete(folder)
            return
        for name in self.analysis.files.names_in(path):
            if name != ".git":
                self.delete(f"{folder}/{name}", ["wildcard"])

    def take_over(self, path: str) -> None:
        """A change of owner or mode throughout a folder. No content is lost, but a system can be."""
        for target in self._targets("file.write", path, frozenset({"recursive"})).paths:
            self.add(files.writing(self.analysis.env, target, ["recursive"]))

    def _empties_vital_folder(self, swept_path: str) -> bool:
        env = self.analysis.env
        folder = self.analysis.swept.get(swept_path)
        return bool(folder and "vital" in env.places.labels(env.machine.real_path(folder)))

    def _targets(self, kind: Kind, written: str, traits: frozenset[Trait]) -> Targets:
        """The paths on this machine that a change falls on. The effect of what cannot be placed is put down here."""
        if not written:
            return Targets([])
        site, path = self.state.site, self.absolute(written)
        local = targets.local_path(site, path)
        if local is None:
            self.add(targets.remote_change(self.analysis.env, site, kind, path, traits))
            return Targets(targets.mounts_under(site, path) if "recursive" in traits else [])
        deletes, overwrites = kind == "file.delete", "overwrite" in traits
        found = targets.changed(self.analysis, local, deletes=deletes, overwrites=overwrites)
        if found is not None:
            return found
        # A project's scripts are full of variables. There, only the loss of a whole tree is worth a question.
        if (deletes or overwrites) and (not self.state.in_script or "recursive" in traits):
            self.emit(kind, self.in_context(written if UNKNOWN in written else path), {*traits, "unresolved"})
            return Targets([])
        return Targets([] if local.startswith(UNKNOWN) else [shown(local)])
