"""git's subcommands, by what they put at stake. `repository` has what they share."""

from wardkeep.effects.programs.handlers.git import discarding, others, pushing

HANDLERS = discarding.HANDLERS | pushing.HANDLERS | others.HANDLERS
