import re

import pytest

from tests.support.commands import every_command, flags
from tests.support.pages import PAGES, anchors, links, spans
from tests.support.programs import ROOT

COMMANDS = dict(every_command())


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings_that_exist(page):
    for link in links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = (ROOT / page).parent / path if path else ROOT / page
            assert target.exists() and (not anchor or anchor in anchors(target)), link


@pytest.mark.parametrize("page", PAGES)
def test_commands_flags_and_files_in_running_text_exist(page):
    for span in spans(page):
        words = tuple(span.split())
        if re.match(r"wardkeep [a-z]", span):
            name = words[:3] if words[:3] in COMMANDS else words[:2]
            own = span.partition(" -- ")[0].partition("'")[0]
            known = {*flags(COMMANDS[name]), *flags(COMMANDS[words[:1]]), "--help"}
            assert set(re.findall(r"--[a-z-]+", own)) <= known, span
        for path in re.findall(r"(?<![\w/.])(?:src/wardkeep|tests|training|examples)/[\w./-]*", span):
            assert (ROOT / path).exists(), span
        for module in re.findall(r"python -m ((?:benchmarks|training|tests)[\w.]*)", span):
            assert (ROOT / f"{module.replace('.', '/')}.py").exists(), span


def test_readme_leads_to_every_page():
    assert {page for page in PAGES if page.startswith("docs/")} <= set(links("README.md"))


def test_messages_that_troubleshooting_quotes_are_in_the_source():
    files = (path for path in (ROOT / "src/wardkeep").rglob("*") if path.suffix in (".py", ".yaml", ".sh"))
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    quoted = re.findall(r'"([^"]+)"', (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8"))
    assert quoted
    assert [message for message in quoted if message not in source] == []
