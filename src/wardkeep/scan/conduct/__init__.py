"""What a piece of a package would do, and which of that is harm.

The gate's own analysis does the reading. It keeps values as strings, with marks in them for secrets and downloads
(`effects/shell/values.py`). A scan can afford more than the gate can for one call, so it adds three things:

- `watching.py` looks on as commands are followed, and notes each act with its file and line in a `Trace`.
- `code.py` carries values into a package's own functions, and through its imports.
- `machine.py` stands in for the user's disk, so that a package gets the same findings everywhere.

`reading.py` is the way in, and `harms.py` weighs what was seen.
"""
