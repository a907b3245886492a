"""Makes links that leave docs/ work on the site, as they do in the repository. MkDocs calls these functions by name.

The pages in `ROOT_PAGES` join the site. A link to any other file outside docs/ becomes its text and a plain path.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parent.parent
ROOT_PAGES = ("CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md")

_LINK_OUT_OF_DOCS = re.compile(r"\[(?P<text>[^\]]+)\]\(\.\./(?P<path>[^)#]+)(?P<anchor>#[^)]*)?\)")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for name in ROOT_PAGES:
        files.append(File.generated(config, name, abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri in ROOT_PAGES:
        return markdown.replace("](docs/", "](")
    return _LINK_OUT_OF_DOCS.sub(_link_on_the_site, markdown)


def _link_on_the_site(link: re.Match[str]) -> str:
    text, path = link["text"], link["path"]
    if path in ROOT_PAGES:
        return f"[{text}]({path}{link['anchor'] or ''})"
    if not (ROOT / path).exists():
        raise PluginError(f"{link[0]} leads to no file in the repository")
    if text.strip("`") == path:
        return f"`{path}`"
    return f"{text} (`{path}`)"
