"""Guards a framework's own tool objects, and pauses a run in that framework's own way. One file for each framework.

Each of those files imports its framework, so it is loaded only when the app has brought that framework along.
"""
