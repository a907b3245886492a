import json
import subprocess

import psutil
import pytest

from tests.support.browser import apt
from tests.support.certificates import certificate
from tests.support.postgres import free_port
from tests.support.programs import CACHE, install
from tests.support.world import eventually

HOSTILE = 'a "quoted" ] [forged@1 x="y"] back\\slash\\\n<13>1 2001-01-01T00:00:00Z evil app - - - injected\r\né\u2028'
INPUTS = {
    "udp": 'module(load="imudp") input(type="imudp" address="127.0.0.1" port="{port}")',
    "tcp": 'module(load="imtcp") input(type="imtcp" address="127.0.0.1" port="{port}")',
    "tls": """global(defaultNetstreamDriverCAFile="{pem}" defaultNetstreamDriverCertFile="{pem}"
            defaultNetstreamDriverKeyFile="{pem}")
        module(load="imtcp" streamDriver.name="ossl" streamDriver.mode="1" streamDriver.authMode="x509/certvalid")
        input(type="imtcp" address="127.0.0.1" port="{port}")""",
}
OUTPUT = """
module(load="mmpstrucdata")
action(type="mmpstrucdata")
template(name="parsed" type="string" string="%jsonmesg%\\n")
action(type="omfile" file="{out}" template="parsed")
"""


@pytest.fixture(scope="module")
def rsyslog():
    """Unpacked, not installed, so that it never becomes this machine's logger."""
    folder = CACHE / "rsyslog"
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        apt("rsyslog-libraries", "libestr0", "libfastjson4", "liblognorm5")
        install("apt-get", "-qq", "download", "rsyslog", "rsyslog-openssl", cwd=folder)
        for package in folder.glob("*.deb"):
            install("dpkg-deb", "-x", package, folder)
        (folder / "ready").touch()
    return [folder / "usr/sbin/rsyslogd", "-n", "-iNONE", "-M", next(folder.glob("usr/lib/*/rsyslog"))]


class Collector:
    def __init__(self, world, program, scheme):
        self.world, self.port, self.pem = world, free_port(), certificate(world, "collector")
        self._scheme, self._out = scheme, world.write("parsed.jsonl")
        settings = (INPUTS[scheme] + OUTPUT).format(port=self.port, pem=self.pem, out=self._out)
        self._command = [*program, "-f", world.write("rsyslog.conf", settings)]

    def start(self):
        self.process = subprocess.Popen(self._command, env={})
        self.world.processes.append(self.process)
        eventually(lambda: psutil.Process(self.process.pid).net_connections())

    def subscribe(self):
        syslog = {"to": f"{self._scheme}://127.0.0.1:{self.port}"}
        syslog |= {"ca": str(self.pem), "certificate": str(self.pem)} if self._scheme == "tls" else {}
        self.world.policy(json.dumps({"evidence": {"feeds": {"syslog": syslog}}}))

    def messages(self):
        lines = self._out.read_bytes().split(b"\n")[:-1]
        return [message for message in map(json.loads, lines) if not message["app-name"].startswith("rsyslogd")]

    def fields(self):
        return [message["$!"]["rfc5424-sd"]["wardkeep@32473"] for message in self.messages()]


def feed(world):
    return next(iter(world.request("status")["feeds"]), {})


@pytest.mark.parametrize("scheme", INPUTS)
def test_rsyslog_parses_the_fields_and_arguments_stay_text(world, rsyslog, scheme):
    collector = Collector(world, rsyslog, scheme)
    collector.start()
    collector.subscribe()
    world.submit("Write", file_path=str(world.path("a")), content=HOSTILE)
    world.submit("Write", file_path=str(world.path("b")), content=HOSTILE * 150)
    world.submit("Read", file_path=str(world.key))
    eventually(lambda: len(collector.messages()) >= 3, 60)
    small, large, refused = collector.fields()
    expected = json.dumps({"file_path": str(world.path("a")), "content": HOSTILE})
    assert json.loads(small["arguments"]) == json.loads(expected)
    assert (large["truncated"], large["tool"], large["seq"]) == ("true", "Write", "2")
    assert (refused["decision"], refused["status"], refused["rule"]) == ("deny", "refused", world.log()[2]["rule"])
    heads = [
        (one["app-name"], one["msgid"], one["syslogfacility"], one["syslogseverity"]) for one in collector.messages()
    ]
    assert heads == [("wardkeep", "intent", "13", severity) for severity in "664"]
    eventually(lambda: feed(world)["backlog"] == 0)


@pytest.mark.parametrize("scheme", ["tcp", "tls"])
def test_collector_that_dies_with_events_unread_gets_them_when_it_is_back(world, rsyslog, scheme):
    collector = Collector(world, rsyslog, scheme)
    collector.start()
    collector.subscribe()
    world.submit("Read", file_path="first")
    eventually(lambda: collector.messages() and feed(world)["backlog"] == 0, 60)
    psutil.Process(collector.process.pid).suspend()
    for number in range(20):
        assert world.submit("Read", file_path=str(number))["decision"] == "allow"
    eventually(lambda: psutil.Process(world.daemon_pid()).net_connections())
    collector.process.kill()
    eventually(lambda: feed(world)["problem"], 60)
    world.run("stop")
    collector.start()
    eventually(lambda: feed(world)["backlog"] == 0 and len(collector.messages()) >= 21, 60)
    assert {int(fields["seq"]) for fields in collector.fields()} == set(range(1, 22))


def test_nothing_goes_to_a_collector_with_an_unknown_certificate(world, rsyslog):
    collector = Collector(world, rsyslog, "tls")
    collector.start()
    other = certificate(world, "other")
    world.policy(f"evidence: {{feeds: {{syslog: {{to: 'tls://127.0.0.1:{collector.port}', ca: {other}}}}}}}")
    world.submit("Read", file_path="a")
    assert "certificate verify failed" in eventually(lambda: feed(world).get("problem"), 60)
    assert not collector.messages()
