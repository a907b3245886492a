"""Tickets: an app's proof that a question is its own.

A ticket is a question's number with a signature. None is stored, so none can be read from the state or the record, and
a call that is made again gets the same one. Only a question that was put to an app is ever signed.
"""

import hashlib
import hmac
import os
import re
from functools import cached_property

import msgspec
from msgspec import Struct

from wardkeep.approvals.questions import Question
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import DamagedError, InputError, UnavailableError
from wardkeep.home import Home, write_whole

FORMAT_VERSION = 1
_TICKET = re.compile(r"wkt_([0-9]{1,20})_[0-9a-f]{32}")


class _KeyFile(Struct):
    version: int
    key: bytes = b""


def question_named_by(ticket: str) -> str:
    """The number that a ticket claims to be for."""
    if match := _TICKET.fullmatch(ticket):
        return match[1]
    raise InputError("that is not a ticket; give the `ticket` of the question, as `on_ask` or the framework gave it")


class Tickets:
    def __init__(self, home: Home) -> None:
        # Beside the keys, which no agent may read and no confined command can.
        self._path = home.file("keys", "tickets.json")

    def ticket_for(self, question: Question) -> str:
        # More than the number is signed, since numbers begin again if the state is lost.
        assert question.asker
        signed = repr((question.id, question.asker.owner, question.fingerprint)).encode()
        return f"wkt_{question.id}_{hmac.new(self._key, signed, hashlib.sha256).hexdigest()[:32]}"

    def is_for(self, ticket: str, question: Question) -> bool:
        if not (question.asker and question.asker.asks_app):
            return False
        return hmac.compare_digest(ticket, self.ticket_for(question))

    @cached_property
    def _key(self) -> bytes:
        try:
            if not os.path.exists(self._path):
                write_whole(self._path, msgspec.json.encode(_KeyFile(FORMAT_VERSION, os.urandom(32))))
            with open(self._path, "rb") as file:
                content = file.read()
            refuse_newer(self._path, content, FORMAT_VERSION)
            stored = msgspec.json.decode(content, type=_KeyFile)
        except OSError as error:
            raise UnavailableError(f"{self._path}: {error.strerror}; make it readable and writable") from error
        except msgspec.DecodeError:
            stored = _KeyFile(FORMAT_VERSION)
        if not stored.key:
            raise DamagedError(f"{self._path} is damaged; delete it, and paused calls get new tickets when resumed")
        return stored.key
