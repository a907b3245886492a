"""The scorer that needs no download: vocabulary.yaml for the words, the gate for commands, privacy/ for data."""

from wardkeep.router.ambiguity import ambiguities
from wardkeep.router.effort import complexity, latency
from wardkeep.router.private_matters import private_matters
from wardkeep.router.reading import Reading
from wardkeep.router.risks import Judge, risks
from wardkeep.router.scores import Finding


def findings(task: str, reading: Reading, judge: Judge) -> list[Finding]:
    return [
        *risks(reading, judge),
        *private_matters(task, reading),
        *ambiguities(reading),
        complexity(reading),
        latency(task),
    ]
