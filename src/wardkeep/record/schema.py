"""The record's one table."""

# The columns to search by are computed from the signed header, so they cannot disagree with it.
# Between two events at which the clock went back, times are in order and can be bisected with no index.
SCHEMA = """
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    header TEXT NOT NULL,
    signature BLOB NOT NULL,
    body TEXT,
    salt BLOB,
    private_salt BLOB,
    clock_went_back INTEGER,
    kind TEXT AS (json_extract(header, '$.kind')),
    time TEXT AS (json_extract(header, '$.time')),
    session TEXT AS (json_extract(header, '$.session')),
    call TEXT AS (json_extract(header, '$.call'))
);
CREATE INDEX clock_steps ON events (seq) WHERE clock_went_back;
CREATE INDEX events_by_call ON events (call);
CREATE INDEX events_by_session ON events (session) WHERE kind != 'outcome'
"""
