"""No call changes the guard (invariant 7). Every way that Wardkeep knows of to change it is recognised here.

- `files`: Wardkeep's own files, and the client files that hold its entries.
- `settings`: whether a change to a client's settings removes those entries or turns them off.
- `commands` and `commands.yaml`: commands that start a client unguarded, end the daemon or change Wardkeep.

The analysis of a call asks these, and gives the effect the trait `guard`. `gate.checks.guard` refuses that trait.
What differs between clients is in the client table.
"""
