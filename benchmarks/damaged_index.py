"""How often a damaged search index gives a wrong answer: `python -m benchmarks.damaged_index [ROUNDS]`."""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.dashboard import fill
from tests.support.damage import DAMAGE
from wardkeep.home import Home
from wardkeep.record import index
from wardkeep.record.log import Filter, Log
from wardkeep.record.tally import Tally

EVENTS = 2000
SEARCHES = (Filter(text="pytest", tool="bash"), Filter(text="part"), Filter(verdict="deny"))


def answers(home):
    with Log(home) as record, Tally(home) as tally:
        found = [[call.id for call in record.calls(wanted)] for wanted in SEARCHES]
        return found, tally.sessions(), tally.changes_by_project(undone=())


def main():
    rounds = int(sys.argv[1]) if sys.argv[1:] else 128
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)
        fill(home, EVENTS)
        path = Path(index.path_of(home))
        sound = path.read_bytes()
        index.discard(home)
        expected = answers(home)
        outcomes = Counter()
        for seed in range(rounds):
            index.discard(home)
            path.write_bytes(sound)
            DAMAGE[seed % len(DAMAGE)](path, random.Random(seed))
            outcomes["right" if answers(home) == expected else "wrong"] += 1
    print(f"Of {rounds} damaged indexes: {dict(outcomes)}")


if __name__ == "__main__":
    main()
