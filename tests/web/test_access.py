"""Only the tab that was given the link can use the dashboard."""

import re
import signal
import sys
import time
from pathlib import Path
from urllib.parse import urlparse

import psutil
import pytest

from tests.support.dashboard import Dashboard
from tests.support.world import eventually
from wardkeep.home import Home
from wardkeep.web import access
from wardkeep.web.routes import application


@pytest.mark.cold
def test_every_request_needs_sign_in_the_own_origin_and_the_own_host(world, ui, proxy, person):
    proxy.start("frobnicate")
    yes = {"questions": [person.next_question().id], "choice": "once"}
    port = urlparse(ui.address).port
    wrongs = [
        (401, {"authorization": ""}),
        (401, {"authorization": "Bearer null"}),
        (401, {"authorization": f"Bearer {ui.link.partition('=')[2]}"}),
        (403, {"origin": "https://example.com"}),
        (403, {"origin": f"http://127.0.0.1:{port + 1}"}),
        (403, {"origin": "null"}),
        (403, {"host": f"example.com:{port}", "origin": f"http://example.com:{port}"}),
    ]
    routes = [route for route in application(Home(world.state), bool).routes if route.path.startswith("/api/")]
    assert len(routes) > 10
    for route in routes:
        for status, headers in wrongs:
            assert ui.http.request(min(route.methods), route.path, json=yes, headers=headers).status_code == status
    assert ui.http.get("/", headers={"host": "example.com"}).status_code == 403
    assert ui.http.get("/static/%2e%2e/access.py").status_code == 404
    del ui.http.headers["origin"]
    ui.post("answer", yes, status=403)
    assert len(person.open_questions()) == 1

    listening = psutil.Process(ui.process.pid).net_connections()
    assert [one.laddr.ip for one in listening if one.status == "LISTEN"] == ["127.0.0.1"]
    policy = ui.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.cold
@pytest.mark.slow
def test_link_works_once_and_reaches_the_browser_by_a_file_that_agents_cannot_read(world, proxy):
    browser = world.write("~/browser", f"#!{sys.executable}\nimport sys\nopen('opened', 'w').write(sys.argv[1])")
    browser.chmod(0o755)
    ui = Dashboard(world, env=world.env | {"BROWSER": str(browser)})
    opened = world.path("opened")
    forwarder = Path(urlparse(eventually(lambda: opened.exists() and opened.read_text())).path)
    assert forwarder.parent == world.state / "keys"
    assert proxy.call("read_file", path=str(forwarder)).refused
    links = [ui.link, ui.another_link(), re.search(r'url=(.*)"', forwarder.read_text())[1]]
    assert [ui.redeem(link).status_code for link in links * 2] == [200] * 3 + [401] * 3

    assert "already in use" in world.run("ui", "--port", urlparse(ui.address).port, status=2).stderr
    ui.process.send_signal(signal.SIGINT)
    assert ui.process.wait() == 0
    assert not forwarder.exists()


def test_link_expires(monkeypatch):
    gate, later = access.Access(80), time.time() + access.LINK_SECONDS + 1
    code = gate.new_link().partition("=")[2]
    monkeypatch.setattr(time, "time", lambda: later)
    headers = {"host": "localhost:80", "origin": "http://localhost:80", "authorization": f"Bearer {code}"}
    scope = {
        "method": "POST",
        "path": "/api/sign-in",
        "headers": [(k.encode(), v.encode()) for k, v in headers.items()],
    }
    assert gate._own_response(scope).status_code == 401


@pytest.mark.parametrize(
    "command",
    [
        "wardkeep ui --no-open",
        "python -m wardkeep ui",
        "wardkeep telegram pair",
        "wardkeep telegram unpair",
        "cat ~/.wardkeep/keys/telegram.json",
        "cat ~/.wardkeep/keys/dashboard-*.html",
        "grep -r code= ~/.wardkeep",
    ],
)
def test_agent_cannot_get_a_way_to_answer_for_itself(world, command):
    world.write("~/.wardkeep/keys/telegram.json", "{}")
    world.write("~/.wardkeep/keys/dashboard-1.html")
    assert world.shell(command).decision == "deny"
