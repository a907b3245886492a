"""A team's server, and the device's side of it. docs/ledger-server.md gives the protocol."""
