"""Fetches a repository, an archive or a registry's package with the user's own git, npm or pip."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from urllib.parse import urlsplit

from wardkeep.errors import InputError
from wardkeep.privacy.secrets import mask
from wardkeep.quantities import spell_size
from wardkeep.scan.fetching import archives

PATIENCE = 300.0

# Anything else that npm or pip takes, such as a repository or a folder, would be built, and so run.
_NPM_PACKAGE = re.compile(r"(?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*(?:@[\w^~][\w.^~+-]*)?")
_PYPI_PACKAGE = re.compile(r"[A-Za-z0-9][\w.-]*(?:==[\w.!+-]+)?")
_GIT_URL = re.compile(r"(?:git\+)?(?:https?|ssh|git|file)://.+|\w[\w.-]*@\w[\w.-]*:.+")
_GIT_REF = re.compile(r"\w[\w./-]*")
# With these, the files come out as they were committed, and no filter of the user's is started for them.
_PLAIN_CHECKOUT = "* -filter -text -ident -working-tree-encoding\n"


def is_remote(target: str) -> bool:
    return not os.path.lexists(target) and _fetcher(target) is not None


def fetch(target: str, folder: str) -> str:
    """Returns the folder or the archive that it made inside `folder`. Raises InputError."""
    fetcher = _fetcher(target)
    assert fetcher
    try:
        return fetcher(target, folder)
    except InputError as error:
        raise InputError(f"{shown(target)}: {mask(str(error))}") from error


def shown(target: str) -> str:
    """Without a password or a signed query."""
    return re.sub(r"(?<=://)[^/]*@|\?[^#]*", "", target)


def _fetcher(target: str) -> Callable[[str, str], str] | None:
    if target.startswith("npm:"):
        return _from_npm
    if target.startswith("pypi:"):
        return _from_pypi
    if target.startswith(("http://", "https://")) and archives.is_named_archive(re.split("[?#]", target)[0]):
        return _from_web
    return _from_git if _GIT_URL.fullmatch(target) else None


def _from_npm(target: str, folder: str) -> str:
    package = target.removeprefix("npm:")
    if not _NPM_PACKAGE.fullmatch(package) or archives.is_named_archive(package):
        raise InputError("not the name of a package; write it like npm:name or npm:@scope/name@1.2.3")
    _run(["npm", "pack", "--ignore-scripts", "--loglevel=error", package], folder)
    return _only_file(folder)


def _from_pypi(target: str, folder: str) -> str:
    package = target.removeprefix("pypi:")
    if not _PYPI_PACKAGE.fullmatch(package) or archives.is_named_archive(package):
        raise InputError("not the name of a package; write it like pypi:name or pypi:name==1.2.3")
    pip = [sys.executable, "-m", "pip"] if importlib.util.find_spec("pip") else ["pip3"]
    # To download a source archive, pip runs its setup.py.
    options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--disable-pip-version-check", "--quiet"]
    advice = "check the name, or, if it has no wheel, give the URL of its source archive"
    _run([*pip, "download", *options, package], folder, advice)
    return _only_file(folder)


def _from_git(target: str, folder: str) -> str:
    url, _, ref = target.removeprefix("git+").partition("#")
    if ref and not _GIT_REF.fullmatch(ref):
        raise InputError(f'"{ref}" is no branch, tag or commit; write it like URL#v1.2.3')
    git = ["git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "protocol.ext.allow=never"]
    _run([*git, "init", "--quiet", "--template="], folder)
    os.makedirs(os.path.join(folder, ".git", "info"), exist_ok=True)
    with open(os.path.join(folder, ".git", "info", "attributes"), "w", encoding="utf-8") as file:
        file.write(_PLAIN_CHECKOUT)
    _run([*git, "fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "--", url, ref or "HEAD"], folder)
    _run([*git, "checkout", "--quiet", "--no-recurse-submodules", "FETCH_HEAD"], folder)
    return folder


def _from_web(url: str, folder: str) -> str:
    import httpx  # Slow to import, and most scans fetch nothing.

    from wardkeep.http_client import HTTP_ERRORS, client_for

    try:
        path = os.path.join(folder, f"download{os.path.splitext(urlsplit(url).path)[1]}")
        with (
            client_for(httpx.Client, url, follow_redirects=True, timeout=60) as client,
            client.stream("GET", url) as response,
            open(path, "xb") as file,
        ):
            if response.is_error:
                raise InputError(f"the server answered {response.status_code}; check the address")
            for piece in response.iter_bytes():
                if file.tell() + len(piece) > archives.MAX_BYTES:
                    raise InputError(f"larger than {spell_size(archives.MAX_BYTES)}; unpack it and scan the folder")
                file.write(piece)
    except (*HTTP_ERRORS, ValueError) as error:
        raise InputError(f"it could not be fetched ({error}); check the address") from error
    return path


def _run(command: list[str], folder: str, advice: str = "check the address, and that you may read it") -> None:
    if not (program := shutil.which(command[0])):
        raise InputError(f"{command[0]} is not installed; install it, or download the package and scan the file")
    # A hook or an agent may have started the scan with these pointing at another repository.
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    try:
        done = subprocess.run(
            [program, *command[1:]],
            cwd=folder,
            env=env | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"it was not fetched in {PATIENCE:g} s; download it and scan the file") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"it could not be fetched ({said[:200]}); {advice}")


def _only_file(folder: str) -> str:
    names = os.listdir(folder)
    if len(names) != 1:
        raise InputError("the registry gave no single archive; download it and scan the file")
    return os.path.join(folder, names[0])
