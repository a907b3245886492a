"""How large and how deep a call or a result may be, at every door. Hooks import this, so it imports nothing."""

MAX_MESSAGE_MIB = 64
MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 1024 * 1024
MAX_DEPTH = 128
LARGE_BYTES = 256 * 1024
"""The daemon parses and hashes anything larger off its loop."""

Buffer = bytes | bytearray


def nests_too_deeply(content: Buffer, value: object) -> bool:
    """`value` is what the JSON in `content` was read as."""
    if content.count(b"[") + content.count(b"{") <= MAX_DEPTH:
        return False
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        objects = [item.values() for item in level if isinstance(item, dict)]
        arrays = [item for item in level if isinstance(item, list)]
        if not objects and not arrays:
            return False
        level = [child for container in (*objects, *arrays) for child in container]
    return True
