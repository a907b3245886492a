"""The Merkle tree of RFC 6962, with the proof checks of RFC 9162 §2.1. It stores nothing itself."""

import hashlib
from collections.abc import Mapping, Sequence

Node = tuple[int, int]
"""A complete subtree: its level, where leaves are 0, and its position on that level."""
Span = tuple[int, int]
"""The leaves from one index up to another."""

EMPTY_ROOT = hashlib.sha256().digest()


def leaf_hash(leaf: bytes) -> bytes:
    return hashlib.sha256(b"\0" + leaf).digest()


def _parent(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\1" + left + right).digest()


def nodes_of(span: Span) -> list[Node]:
    """The complete subtrees that make up a span of the tree, left to right."""
    start, stop = span
    nodes = []
    while start < stop:
        level = (stop - start).bit_length() - 1
        nodes.append((level, start >> level))
        start += 1 << level
    return nodes


def hash_of(span: Span, known: Mapping[Node, bytes]) -> bytes:
    hashes = [known[node] for node in nodes_of(span)]
    if not hashes:
        return EMPTY_ROOT
    root = hashes.pop()
    for left in reversed(hashes):
        root = _parent(left, root)
    return root


def grown(size: int, edge: Mapping[Node, bytes], leaves: Sequence[bytes]) -> dict[Node, bytes]:
    """The nodes that these leaf hashes complete. `edge` holds `nodes_of((0, size))`."""
    new: dict[Node, bytes] = {}
    for position, value in enumerate(leaves, start=size):
        level, index = 0, position
        new[level, index] = value
        while index % 2:
            left = (level, index - 1)
            new[level + 1, index // 2] = _parent(new.get(left) or edge[left], new[level, index])
            level, index = level + 1, index // 2
    return new


def _split(start: int, stop: int) -> int:
    """Where a span divides: its left part is the largest power of two that is smaller than the whole."""
    level = (stop - start - 1).bit_length() - 1
    return start + (1 << level)


def inclusion_spans(index: int, size: int) -> list[Span]:
    """RFC 6962 §2.1.1: the spans whose hashes prove that a leaf is in the tree."""
    start, stop = 0, size
    spans = []
    while stop - start > 1:
        middle = _split(start, stop)
        if index < middle:
            spans.append((middle, stop))
            stop = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """RFC 6962 §2.1.2: the spans whose hashes prove that a tree only grew. Needs 0 < old <= new."""
    start, stop = 0, new
    spans = []
    while stop != old:
        middle = _split(start, stop)
        if old <= middle:
            spans.append((middle, stop))
            stop = middle
        else:
            spans.append((start, middle))
            start = middle
    if start > 0:  # Otherwise this span is the whole old tree, whose root the verifier has.
        spans.append((start, stop))
    return spans[::-1]


def is_included(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or len(leaf) != len(EMPTY_ROOT):
        return False
    spans = inclusion_spans(index, size)
    if len(proof) != len(spans):
        return False
    reached = leaf
    for (start, _), sibling in zip(spans, proof, strict=True):
        if start > index:
            reached = _parent(reached, sibling)
        else:
            reached = _parent(sibling, reached)
    return reached == root


def is_consistent(old: int, old_root: bytes, new: int, new_root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 < old <= new:
        return False
    spans = consistency_spans(old, new)
    if len(proof) != len(spans):
        return False
    before = after = old_root
    for (start, stop), sibling in zip(spans, proof, strict=True):
        if start >= old:
            after = _parent(after, sibling)
        elif stop == old:
            before = after = sibling
        else:
            before = _parent(sibling, before)
            after = _parent(sibling, after)
    return before == old_root and after == new_root
