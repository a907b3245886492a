"""Small JSON files that one run of `task` leaves for the next. Only the newest of each kind are kept."""

import contextlib
import glob
import hashlib
import os
from typing import Generic, TypeVar

import msgspec

from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError
from wardkeep.home import Home, write_whole

MAX_KEPT = 100

Content = TypeVar("Content")


class KeptFile(Generic[Content]):
    """The place for one `key`, in a `folder` of the state folder."""

    def __init__(self, home: Home, folder: str, key: str, shape: type[Content]) -> None:
        self._home = home
        self._shape = shape
        self._path = home.file(folder, f"{hashlib.sha256(os.fsencode(key)).hexdigest()}.json")

    def load(self) -> Content | None:
        try:
            with open(self._path, "rb") as file:
                content = file.read()
            refuse_newer(self._path, content)
            return msgspec.json.decode(content, type=self._shape)
        except FileNotFoundError:
            return None
        except (OSError, msgspec.MsgspecError) as error:
            remedy = "run the task again, without --apply or --continue"
            raise InputError(f"{self._path}: what the last task left cannot be read; {remedy}") from error

    def save(self, content: Content) -> None:
        try:
            write_whole(self._path, msgspec.json.encode(content))
            kept = glob.glob(os.path.join(glob.escape(os.path.dirname(self._path)), "*.json"))
            for path in sorted(kept, key=os.path.getmtime)[:-MAX_KEPT]:
                os.unlink(path)
        except OSError as error:
            raise self._home.unusable(error) from error

    def forget(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path)
