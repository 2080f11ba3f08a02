-- What every run in the folder has in common, as JSON: "sampling" and "templates".
CREATE TABLE fixed (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- `source` names the model or task as experiment.toml does.
CREATE TABLE models (name TEXT PRIMARY KEY, source TEXT NOT NULL, base_url TEXT);
CREATE TABLE tasks (name TEXT PRIMARY KEY, source TEXT NOT NULL, snapshot TEXT NOT NULL);

-- Every message, reply and schema, once.
CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, text TEXT NOT NULL);

-- Every answered call, valid or not. Rows are never changed.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,
    model TEXT NOT NULL,
    messages TEXT NOT NULL, -- JSON: [[role, text id], ...]
    schema INTEGER NOT NULL REFERENCES texts,
    reply INTEGER NOT NULL REFERENCES texts,
    stop TEXT NOT NULL,
    detail TEXT NOT NULL,
    answered_by TEXT NOT NULL,
    uncached_input INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    output INTEGER NOT NULL,
    reported_usage TEXT NOT NULL, -- JSON
    answered_at REAL NOT NULL,
    package_version TEXT NOT NULL
);

-- Attempts that got no reply. Nothing is derived from them.
CREATE TABLE errors (key BLOB NOT NULL, at REAL NOT NULL, message TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    model TEXT NOT NULL REFERENCES models,
    task TEXT NOT NULL REFERENCES tasks,
    condition TEXT NOT NULL,
    replicate INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'unfinished',
    cause TEXT,
    UNIQUE (model, task, condition, replicate)
);

CREATE TABLE turns (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    call INTEGER NOT NULL REFERENCES calls,
    earlier_call INTEGER REFERENCES calls, -- the first attempt, if the seat was asked again
    peers TEXT NOT NULL, -- JSON: the seats whose scratchpads were just delivered, in order
    location TEXT,
    confidence REAL,
    cause TEXT, -- why the turn is invalid
    detail TEXT NOT NULL,
    PRIMARY KEY (run, round, seat)
) WITHOUT ROWID;

CREATE TABLE decisions (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    round INTEGER NOT NULL,
    share INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (run, round)
) WITHOUT ROWID;
