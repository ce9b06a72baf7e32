CREATE TABLE IF NOT EXISTS settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL             -- JSON
);

CREATE TABLE IF NOT EXISTS batches (
    number INTEGER PRIMARY KEY,     -- 0 is the reference; a number is never used again
    name TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    -- Summaries of the batch's inputs and events, rewritten with each of them:
    answers INTEGER NOT NULL DEFAULT 0,
    open_questions INTEGER NOT NULL DEFAULT 0,
    classes TEXT NOT NULL DEFAULT '[]',
    digest TEXT NOT NULL DEFAULT ''
);

CREATE TABLE IF NOT EXISTS inputs (
    number INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL REFERENCES batches,
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    rows INTEGER NOT NULL,
    checksum INTEGER NOT NULL,      -- CRC-32 of the readings of all its blocks
    unreadable TEXT NOT NULL,       -- JSON: [position in the file, id, cause] for each row that was left out
    remarks TEXT NOT NULL,          -- JSON: what was noticed in reading it
    contents TEXT,                  -- a hash of what a model learns from it. NULL if format 1 stored it
    removed TEXT                    -- when its rows were taken out
);
CREATE INDEX IF NOT EXISTS inputs_of_batch ON inputs (batch);

CREATE TABLE IF NOT EXISTS blocks (
    input INTEGER NOT NULL REFERENCES inputs,
    start INTEGER NOT NULL,
    readings BLOB NOT NULL,         -- little-endian float64, row after row
    PRIMARY KEY (input, start)
);

CREATE TABLE IF NOT EXISTS texts (
    input INTEGER PRIMARY KEY REFERENCES inputs,
    checksum INTEGER NOT NULL,      -- CRC-32 of the next column
    parquet BLOB NOT NULL           -- the ids, groups and notes, and the reference's labels and amounts
);

CREATE TABLE IF NOT EXISTS marks (
    input INTEGER PRIMARY KEY REFERENCES inputs,
    marks BLOB NOT NULL             -- derived: a float64 for each row, sorted, and then their rows as int32
);

CREATE TABLE IF NOT EXISTS events (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    batch INTEGER NOT NULL REFERENCES batches,
    action TEXT NOT NULL,
    row INTEGER,                    -- where the sample's first row now stands in the batch, from 0
    id TEXT,                        -- the sample's name
    label TEXT,
    source TEXT NOT NULL,
    amounts TEXT,                   -- JSON: a text for each analyte, such as "12.5", "<0.5" or ""
    author TEXT,                    -- who answered
    details TEXT,                   -- JSON: a worksheet's further columns, or an audit's score
    sha256 TEXT                     -- of the file that the answer came from
);
CREATE INDEX IF NOT EXISTS events_of_batch ON events (batch);
CREATE INDEX IF NOT EXISTS audits_of_batch ON events (batch) WHERE action = 'drawn for audit';

CREATE TABLE IF NOT EXISTS classes (
    number INTEGER PRIMARY KEY,     -- the order of first appearance, which never changes
    label TEXT NOT NULL UNIQUE
);

CREATE TABLE IF NOT EXISTS issues (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    batch INTEGER NOT NULL REFERENCES batches,
    model TEXT NOT NULL,            -- the model's id
    version TEXT NOT NULL,          -- of driftnose
    source TEXT NOT NULL,
    grounds TEXT NOT NULL,          -- JSON: why the model was trusted
    parquet BLOB NOT NULL           -- the results as they were issued
);

CREATE TABLE IF NOT EXISTS cache (
    key TEXT PRIMARY KEY,           -- a hash of all that the data was derived from
    checksum INTEGER NOT NULL,
    data BLOB NOT NULL
);
