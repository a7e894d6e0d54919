-- src/store/upgrade/format_1.rs runs after this file: it moves `plans` into `revisions`, drops `plans`, and takes the
-- plans out of events and requests.
--
-- Revisions, runs and events say who caused them in the same three columns, all NULL where nobody did or it is unknown:
--   author       the person or the worker
--   happened_at  when it happened, if that is not when it was recorded
--   reason       why

-- From the latest revision's settings.
ALTER TABLE workflows ADD COLUMN name TEXT;
CREATE UNIQUE INDEX workflows_by_name ON workflows (name) WHERE name IS NOT NULL;

-- The latest revision's intention, so that listing rebuilds no plan.
CREATE TABLE intentions (
    workflow TEXT PRIMARY KEY REFERENCES workflows (id) ON DELETE CASCADE,
    text TEXT NOT NULL
) STRICT;
INSERT INTO intentions
SELECT workflow, intention FROM plans p WHERE revision = (SELECT max(revision) FROM plans WHERE workflow = p.workflow);

CREATE TABLE revisions (
    id TEXT PRIMARY KEY,
    workflow TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    -- NULL for a plan that format 1 held only inside an event or a request.
    number INTEGER,
    recorded_at INTEGER NOT NULL,
    author TEXT,
    happened_at INTEGER,
    reason TEXT,
    stage_count INTEGER NOT NULL,
    task_count INTEGER NOT NULL,
    -- Either the difference from the revision before it,
    diff TEXT,
    -- or each task's stage and the whole draft.
    stages TEXT,
    draft TEXT,
    UNIQUE (workflow, number),
    CHECK ((diff IS NULL) = (draft IS NOT NULL) AND (stages IS NULL) = (draft IS NULL))
) STRICT;

ALTER TABLE runs ADD COLUMN author TEXT;
ALTER TABLE runs ADD COLUMN happened_at INTEGER;
ALTER TABLE runs ADD COLUMN reason TEXT;
-- The run's id on the engine that hosts it. NULL for a local run.
ALTER TABLE runs ADD COLUMN remote_id TEXT;

ALTER TABLE events ADD COLUMN author TEXT;
ALTER TABLE events ADD COLUMN happened_at INTEGER;
ALTER TABLE events ADD COLUMN reason TEXT;
-- The revision that a "revised" event moves the run to.
ALTER TABLE events ADD COLUMN revision TEXT;

-- Large values that belong to an event and that replay does not read, such as a baseline or a shell's state.
CREATE TABLE attachments (
    run INTEGER NOT NULL REFERENCES runs (key) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (run, kind, seq)
) STRICT;

-- A worker's hold on an attempt. Renewing it changes this row, and adds nothing to the journal.
CREATE TABLE claims (
    id TEXT NOT NULL UNIQUE,
    run INTEGER NOT NULL REFERENCES runs (key) ON DELETE CASCADE,
    task TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    worker TEXT,
    renewed_at INTEGER NOT NULL,
    -- In milliseconds from renewed_at. NULL if it does not expire.
    lease INTEGER,
    PRIMARY KEY (run, task, attempt)
) STRICT;

ALTER TABLE requests RENAME COLUMN ask TO batch;

-- Text that was typed but not planned yet, one row for each editor that keeps any.
CREATE TABLE unplanned_texts (
    editor TEXT PRIMARY KEY,
    -- The workflow whose intention it changes.
    workflow TEXT REFERENCES workflows (id) ON DELETE SET NULL,
    -- NULL for a text from format 1.
    saved_at INTEGER,
    text TEXT NOT NULL
) STRICT;
INSERT INTO unplanned_texts SELECT 'main', workflow, NULL, text FROM unsent;
DROP TABLE unsent;
