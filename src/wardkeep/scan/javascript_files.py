"""What both readers of JavaScript need: where an import leads, and TypeScript in a form that the grammar can take."""

import re
from collections.abc import Iterator

from wardkeep import slashpath

_TYPE = r"(?:string|number|boolean|void|any|unknown|[A-Z][\w.]*)(?:<[^()=\n]{1,100}>)?(?:\[\])?"
# The grammar takes a type for an error, and may drop what follows it. These are the forms that cost the most.
_TYPES = re.compile(
    r"\b((?:const|let) \w+): [^=\n\"'`]{1,200}(?== )"
    r"| (?:as const|satisfies [A-Z][\w.\[\]]*)(?=[;,\n])"
    rf"|(\)): {_TYPE}(?: \| \w+)*(?= (?:=>|\{{))"
    r"|(\b\w+)\??: (?:string|number|boolean|any|unknown)(?:\[\])?(?=[,)])"
)
_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts")


def without_types(code: str) -> str:
    """Every line stays in its place."""
    return _TYPES.sub(r"\1\2\3", code)


def files_for(name: str, importer: str) -> Iterator[str]:
    """The files that a relative import could mean. TypeScript's sources import each other by their built names."""
    if not name.startswith(".") or name.endswith(".json"):
        return
    path = slashpath.normpath(f"{slashpath.dirname(importer)}/{name}")
    yield from (path + ending for ending in _ENDINGS)
    yield re.sub(r"js$", "ts", path)
