"""Gets a package's files into a scratch folder, without installing or running any of it."""
