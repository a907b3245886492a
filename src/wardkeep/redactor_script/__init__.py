"""Redaction of files and pipes, for `wardkeep redact` and for the one-file script that it can write out."""
