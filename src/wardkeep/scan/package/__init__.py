"""One model of a package, for every client: pages that the model reads, settings that the client obeys, and code."""
