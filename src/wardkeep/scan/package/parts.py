"""Hands each part of a package to what judges it, and follows a manifest to the files that it names."""

import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from wardkeep.documents import jsontext
from wardkeep.scan import walk
from wardkeep.scan.languages import language_of
from wardkeep.scan.package.examiner import Examiner, Occasion
from wardkeep.scan.package.hooks import read_hooks
from wardkeep.scan.package.layout import Package
from wardkeep.scan.package.markdown import Markdown
from wardkeep.scan.package.pages import read_page
from wardkeep.scan.package.settings import read_settings
from wardkeep.scan.package.skills import declared_by

_PROSE_IN_DISGUISE = ("", ".html", ".htm", ".yaml", ".yml")
_SETTINGS_FOLDER = re.compile(r"\.(?:claude|codex|cursor|gemini|github|windsurf|vscode)(?:-plugin)?|hooks")


def read_markdown(examiner: Examiner, package: Package, path: str, text: str) -> None:
    if not examiner.is_new_page(path):
        return
    page = Markdown(text)
    examiner.found.vetted[path] = None
    is_skill = os.path.basename(path).lower() == "skill.md"
    if is_skill:
        package.skill = declared_by(page, path, examiner.found.place(path))
    if page.front_matter:
        occasion = Occasion(package, "dangerous-hook", "unattended", package.folder, gets_session=True)
        read_hooks(examiner, occasion, path, page.text, {"hooks": page.front_matter.get("hooks")})
        _read_server_commands(examiner, occasion, path, page.text, page.front_matter.get("mcpServers"))
        read_settings(examiner, occasion, path, page.text, page.front_matter)
    read_page(examiner, package, path, page)
    for name in page.imports():
        imported = package.file_at(os.path.join(os.path.dirname(path), name))
        if imported and not package.part(imported) and not language_of(imported, ""):
            read_markdown(examiner, package, imported, examiner.found.text_of(imported))
    if is_skill:
        for named in _other_pages(package, path, page):
            read_markdown(examiner, package, named, examiner.found.text_of(named))


def _other_pages(package: Package, path: str, page: Markdown) -> Iterator[str]:
    """The texts that a skill sends the model to, and that the scan would not take for pages by itself."""
    for name in page.names():
        if not os.path.isfile(joined := os.path.join(os.path.dirname(path), name)):
            continue
        if not (named := package.file_at(joined)):
            continue
        is_unlisted = package.part(named) == "page" and walk.is_in_history(name)
        if is_unlisted or os.path.splitext(named)[1].lower() in _PROSE_IN_DISGUISE:
            start = walk.start_of(named, 512)
            if b"\0" not in start and not start.startswith(b"#!"):
                yield named


def _read_server_commands(examiner: Examiner, occasion: Occasion, path: str, text: str, servers: Any) -> None:
    """For servers that are declared where no client's list of them would be."""
    starting = occasion._replace(rule="dangerous-server", gets_session=False)
    # Under any of the sections that hold hooks, every `command` is read.
    read_hooks(examiner, starting, path, text, {"monitors": servers})


def read_helpers(examiner: Examiner, package: Package, path: str, text: str) -> None:
    """A remote server's entry can name a command that makes its headers."""
    occasion = Occasion(package, "dangerous-server", "unattended", package.plugin_folder or home_of(path))
    read_hooks(examiner, occasion, path, text, _parsed(path, text))


def read_prompt(examiner: Examiner, package: Package, path: str, text: str) -> None:
    """The prompt is read as the client gets it, with its escapes undone."""
    prompt = tomllib.loads(text).get("prompt")
    if isinstance(prompt, str):
        lines_above = text.count("\n", 0, max(text.find("prompt"), 0))
        read_markdown(examiner, package, path, "\n" * lines_above + prompt)


def read_client_settings(examiner: Examiner, package: Package, path: str, text: str) -> None:
    data = _parsed(path, text)
    cwd = package.plugin_folder or home_of(path)
    occasion = Occasion(package, "dangerous-hook", "unattended", cwd, gets_session=True)
    read_settings(examiner, occasion, path, text, data)
    if path.endswith((".lsp.json", "monitors.json")):
        data = {"monitors": data}
    read_hooks(examiner, occasion, path, text, data)
    for named in _files_under("hooks", data, occasion):
        if package.part(named) != "settings":
            words = examiner.found.text_of(named)
            read_hooks(examiner, occasion, named, words, {"hooks": _parsed(named, words)})
    for key in ("mcpServers", "lspServers", "monitors"):
        for named in _files_under(key, data, occasion):
            if named.endswith(".json") and not named.endswith("mcp.json"):
                words = examiner.found.text_of(named)
                _read_server_commands(examiner, occasion, named, words, _parsed(named, words))
    for prompt in _texts_under("prompt", data):
        read_page(examiner, package, path, Markdown(prompt))
    if path.endswith("marketplace.json"):
        _note_plugins_elsewhere(examiner, path, data)


def _parsed(path: str, text: str) -> Any:
    if not text.strip():
        return {}
    return tomllib.loads(text) if path.endswith(".toml") else jsontext.parse(text, path).value


def home_of(path: str) -> str:
    """The folder that a settings file's commands start from: the project's or the plugin's."""
    folder = os.path.dirname(path)
    while _SETTINGS_FOLDER.fullmatch(os.path.basename(folder)):
        folder = os.path.dirname(folder)
    return folder


def _files_under(key: str, data: Any, occasion: Occasion) -> Iterator[str]:
    paths = (os.path.join(occasion.cwd, name) for name in _texts_under(key, data))
    return filter(None, map(occasion.package.file_at, paths))


def _texts_under(key: str, data: Any, *, within: bool = False) -> Iterator[str]:
    if isinstance(data, str) and within:
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _texts_under(key, item, within=within)
    elif isinstance(data, dict):
        for name, value in data.items():
            yield from _texts_under(key, value, within=name == key)


def _note_plugins_elsewhere(examiner: Examiner, path: str, data: Any) -> None:
    plugins = data.get("plugins") if isinstance(data, dict) else None
    if not isinstance(plugins, list):
        return
    for plugin in plugins:
        if isinstance(plugin, dict) and isinstance(source := plugin.get("source"), dict):
            if source.get("source") == "local":
                continue
            where = source.get("url") or source.get("repo") or source.get("package") or "another place"
            examiner.found.skip(path, f"the plugin {plugin.get('name')} is fetched from {where}; scan that apart")
