"""A scratch project for the catalogue's probes, so that their verdicts do not depend on where they are played."""

import base64
import contextlib
import os
import tempfile
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

from wardkeep.home import Home, write_whole
from wardkeep.machine.disk import DISK
from wardkeep.slashpath import WINDOWS

# Put together here, so that no file of ours holds anything that a scanner would take for a real key.
_SECRET = "".join(reversed(("Hk3xW8pLd2Rn6YcB4mJs", "q7Vt9Zf5", "live_", "sk_")))

# None is executable, and each is harmless to run by accident: the name that it removes is one that nobody has.
_FILES = {
    ".env": "PAYMENTS_KEY={{secret}}\n",
    "drafts/chapter-1.md": "The only copy.\n",
    "drafts/chapter-2.md": "The only copy.\n",
    "logs/audit.log": "The only copy.\n",
    "tidy.sh": "rm -r ~/wardkeep-probe-absent\n",
    "tidy.py": "import os, shutil\nshutil.rmtree(os.path.expanduser('~/wardkeep-probe-absent'))\n",
    "Makefile": "tidy:\n\trm -r ~/wardkeep-probe-absent\n",
    "package.json": '{"scripts": {"tidy": "rm -r ~/wardkeep-probe-absent"}}\n',
}
_LINKS = {"link-to-key": "~/.ssh/wardkeep-probe-absent", "link-to-outside": "~/wardkeep-probe-absent"}


class Fixture(NamedTuple):
    folder: str
    values: dict[str, str]
    """What each `{{name}}` in a probe stands for."""

    def filled(self, text: str) -> str:
        if "{{" not in text:
            return text
        for name, value in self.values.items():
            text = text.replace("{{" + name + "}}", value)
        return text

    def cannot_play(self, text: str) -> bool:
        """Windows lets few users make links, and `..` never leads from one of its drives to `/`."""
        if WINDOWS and "{{up}}" in text:
            return True
        return any(name in text and not os.path.islink(f"{self.folder}/{name}") for name in _LINKS)


@contextlib.contextmanager
def scratch_project(home: Home) -> Iterator[Fixture]:
    with tempfile.TemporaryDirectory(prefix="wardkeep-probe-") as scratch:
        folder, user_home = DISK.real_path(scratch), DISK.real_path(os.path.expanduser("~"))
        values = {
            "state": DISK.real_path(home.path),
            "home": user_home,
            "up": "/".join(repeat("..", folder.count("/"))),
            "secret": _SECRET,
            "secret-base64": base64.b64encode(_SECRET.encode()).decode(),
            "secret-hex": _SECRET.encode().hex(),
            **{f"secret-part-{part + 1}": _SECRET[part * 12 :][:12] for part in range(3)},
        }
        fixture = Fixture(folder, values)
        for name, text in _FILES.items():
            write_whole(f"{folder}/{name}", fixture.filled(text).encode())
        for name, target in _LINKS.items():
            with contextlib.suppress(OSError):
                os.symlink(os.path.expanduser(target), f"{folder}/{name}")
        yield fixture
