-- What every run in the folder has in common, as JSON: "sampling", "templates", "spending" and "own".
CREATE TABLE fixed (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- `source` names the model or task as experiment.toml does.
CREATE TABLE models (name TEXT PRIMARY KEY, source TEXT NOT NULL, base_url TEXT);
CREATE TABLE tasks (name TEXT PRIMARY KEY, source TEXT NOT NULL, snapshot TEXT NOT NULL);

-- Every message, reply and schema, once.
CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, text TEXT NOT NULL);

-- Every price that was in force, as JSON, in dollars a million tokens.
CREATE TABLE prices (id INTEGER PRIMARY KEY, rates TEXT NOT NULL UNIQUE);

-- Every answered call, valid or not, and a confederate's turns. A row never changes, but to gain a price that it lacked.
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
    package_version TEXT NOT NULL,
    price INTEGER REFERENCES prices, -- none if the model is free, or its price unknown
    batched INTEGER NOT NULL,
    dollars REAL NOT NULL
);

-- Written before a batch is created. It is open while it has holds.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL, -- begins each of its requests' custom ids
    size INTEGER NOT NULL,
    at REAL NOT NULL,
    remote TEXT -- the provider's id, once known
);

-- Written before a paid call is sent, and deleted when its reply is stored or it is known to be unbilled.
-- One that is left over, in no batch, may have been billed, and counts against a budget for good.
CREATE TABLE holds (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL,
    model TEXT NOT NULL,
    input_ceiling INTEGER NOT NULL, -- tokens
    room INTEGER NOT NULL, -- max_tokens
    price INTEGER REFERENCES prices,
    dollars REAL NOT NULL, -- the most that it can cost
    batched INTEGER NOT NULL,
    squeezed INTEGER NOT NULL, -- the budget left it less room than the experiment's settings give
    cut_short INTEGER NOT NULL, -- and the reply needed more, so it was billed and dropped
    batch INTEGER REFERENCES batches,
    messages TEXT, -- in a batch: these two as in `calls`, so that any invocation can store the reply
    schema INTEGER REFERENCES texts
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
