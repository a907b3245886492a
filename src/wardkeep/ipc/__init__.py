"""How a door or a command talks to the daemon.

`frames` and `dial` are all that a hook loads. `messages` types what doors send and get back, and `controls` what a
person's commands do. `connection` is one socket; `multiplexer`, `waiting` and `gate_client` build on it, for doors that
have many calls in flight. All but `controls` and `status` need only the standard library.
"""
