"""JSON as peers really send it."""

import json
import re
from typing import Any

import msgspec

from wardkeep.message_limits import MAX_DEPTH, Buffer, nests_too_deeply

_SURROGATE = re.compile("[\ud800-\udfff]")


def decode_json(content: Buffer) -> Any:
    """Raises ValueError. Half a surrogate pair, which JavaScript sends after cutting a string, becomes U+FFFD."""
    try:
        try:
            value = msgspec.json.decode(content)
        except msgspec.DecodeError:
            value = json.loads(_SURROGATE.sub("\ufffd", json.dumps(json.loads(content), ensure_ascii=False)))
    except RecursionError:
        raise ValueError(f"nested more than {MAX_DEPTH} deep") from None
    if nests_too_deeply(content, value):
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
    return value
