-- "pde1": tells this database from another program's.
PRAGMA application_id = 0x70646531;

-- Times are milliseconds since 1970, except events.at, which is on its run's clock.

CREATE TABLE workflows (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    -- Counts up across the table whenever a workflow is planned or run: the highest is `last`.
    touched INTEGER NOT NULL
) STRICT;
CREATE INDEX workflows_by_touch ON workflows (touched);

CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    workflow TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    stage_count INTEGER NOT NULL,
    task_count INTEGER NOT NULL,
    intention TEXT NOT NULL,
    draft TEXT NOT NULL,
    UNIQUE (workflow, revision)
) STRICT;

CREATE TABLE runs (
    -- Never reused, so that a process still holding a deleted run cannot write into a new one.
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    -- The revision that it began with.
    plan TEXT NOT NULL,
    mode TEXT NOT NULL,
    -- What the journal says, kept for listing. It cannot tell whether a driver lives.
    status TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    setup TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_workflow ON runs (workflow);

CREATE TABLE events (
    run INTEGER NOT NULL REFERENCES runs (key) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (run, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE outputs (
    run INTEGER NOT NULL REFERENCES runs (key) ON DELETE CASCADE,
    task TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    -- Of its first byte in all that the attempt wrote. A gap between rows is a cut.
    position INTEGER NOT NULL,
    -- The same in its own stream, which tells whose bytes a cut took.
    stream_offset INTEGER NOT NULL,
    is_stderr INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (run, task, attempt, position)
) STRICT;

-- What other processes ask of a run while a driver has it.
CREATE TABLE requests (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs (key) ON DELETE CASCADE,
    ask TEXT NOT NULL,
    answer TEXT
) STRICT;

-- Text that was typed but not planned yet.
CREATE TABLE unsent (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    text TEXT NOT NULL,
    -- The workflow whose intention it changes.
    workflow TEXT REFERENCES workflows (id) ON DELETE SET NULL
) STRICT;
