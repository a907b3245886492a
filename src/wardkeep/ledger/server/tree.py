"""The Merkle tree in the database. Only complete subtrees are stored, so a node never changes."""

from collections.abc import Iterable, Sequence

from wardkeep.ledger import merkle
from wardkeep.ledger.keys import Checkpoint
from wardkeep.ledger.server.database import Transaction


class Tree:
    def __init__(self, sql: Transaction) -> None:
        self._sql = sql
        self.size: int = sql.value("SELECT size FROM ledger")
        self._known: dict[merkle.Node, bytes] = {}
        """The nodes that this transaction has read or written, since every query lengthens the wait for its lock."""

    def append(self, leaves: Sequence[bytes]) -> None:
        """Only in a transaction that is alone."""
        new = merkle.grown(self.size, self._nodes([(0, self.size)]), leaves)
        self._sql.insert("nodes", [(_id(node), value) for node, value in new.items()])
        self._known |= new
        self.size += len(leaves)
        self._sql.run("UPDATE ledger SET size = ?", self.size)

    def checkpoint(self) -> Checkpoint:
        whole = (0, self.size)
        return Checkpoint(self.size, merkle.hash_of(whole, self._nodes([whole])))

    def proof(self, spans: Sequence[merkle.Span]) -> tuple[str, ...]:
        nodes = self._nodes(spans)
        return tuple(merkle.hash_of(span, nodes).hex() for span in spans)

    def _nodes(self, spans: Iterable[merkle.Span]) -> dict[merkle.Node, bytes]:
        """Has at least the nodes that make up these spans."""
        needed = [node for span in spans for node in merkle.nodes_of(span)]
        missing = {_id(node): node for node in needed if node not in self._known}
        for node_id, value in self._sql.among("SELECT id, hash FROM nodes WHERE id", choices=list(missing)):
            self._known[missing[node_id]] = value
        return self._known


def _id(node: merkle.Node) -> int:
    """Its place in an in-order walk, so that new nodes land at the end of the table."""
    level, index = node
    return (2 * index + 1) << level
