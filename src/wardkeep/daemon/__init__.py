"""One process for each user, which holds the gate. `assembly` lists all that it serves and runs."""
