"""Bitcoin block headers, from a source that the user names."""

import hashlib
import os
import re
from typing import NamedTuple

from wardkeep.errors import InputError, UnavailableError
from wardkeep.machine.disk import DISK
from wardkeep.record.events import timestamp

# OpenTimestamps began long after blocks first needed 2**64 hashes, so an easier header is a made-up one.
_EASIEST_TARGET = 2 ** (256 - 64)


class Block(NamedTuple):
    header: bytes

    @classmethod
    def given(cls, text: str) -> "Block":
        """80 bytes in hex, or a file with them in hex or as they are."""
        if os.path.isfile(text) and os.path.getsize(text) == 80:
            with open(text, "rb") as file:
                return cls(file.read())
        digits = "".join((DISK.text_of(text) or text).split())
        if not re.fullmatch(r"[0-9a-fA-F]{160}", digits):
            raise InputError("that is not a block's header; give what `bitcoin-cli getblockheader HASH false` prints")
        return cls(bytes.fromhex(digits))

    @classmethod
    def fetched(cls, explorer: str, height: int) -> "Block":
        """From an Esplora API."""
        import httpx

        from wardkeep.http_client import client_for

        try:
            with client_for(httpx.Client, explorer, base_url=explorer, timeout=15) as http:
                name = bytes.fromhex(http.get(f"block-height/{height}").raise_for_status().text).hex()
                block = cls(bytes.fromhex(http.get(f"block/{name}/header").raise_for_status().text))
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise UnavailableError(f"{explorer}: no header for block {height} ({cause}); check the address") from error
        if len(block.header) != 80 or block.hash != name:
            raise UnavailableError(f"{explorer}: its header is not that of block {height}; name another source")
        return block

    @property
    def hash(self) -> str:
        return hashlib.sha256(hashlib.sha256(self.header).digest()).digest()[::-1].hex()

    @property
    def merkle_root(self) -> bytes:
        return self.header[36:68]

    @property
    def time(self) -> str:
        return timestamp(int.from_bytes(self.header[68:72], "little"))

    @property
    def has_work(self) -> bool:
        """Whether its hash meets the target that it states, and that target is a hard one."""
        mantissa = int.from_bytes(self.header[72:75], "little")
        exponent = self.header[75]
        target: int = mantissa * 256**exponent // 256**3
        return int(self.hash, 16) <= target <= _EASIEST_TARGET
