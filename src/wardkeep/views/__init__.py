"""What the command line and the dashboard tell a person, worked out once for both. It says only what was seen."""
