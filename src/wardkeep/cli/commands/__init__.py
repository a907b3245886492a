"""Each module here is the command of its name. It has a Typer `app`, and `cli/groups.py` places it in the help."""
