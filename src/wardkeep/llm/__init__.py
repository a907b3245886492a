"""The one client for language models' APIs. The judge and the router both speak through it."""
