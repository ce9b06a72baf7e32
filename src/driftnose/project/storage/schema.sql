CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL             -- JSON
);

CREATE TABLE batches (
    number INTEGER PRIMARY KEY,     -- 0 is the reference; a number is never used again
    name TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    -- Summaries of the batch's inputs and events, rewritten with each of them:
    answers INTEGER NOT NULL DEFAULT 0,
    open_questions INTEGER NOT NULL DEFAULT 0,
    classes TEXT NOT NULL DEFAULT '[]',
    digest TEXT NOT NULL DEFAULT ''
);

CREATE TABLE inputs (
    number INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL REFERENCES batches,
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    rows INTEGER NOT NULL,
    checksum INTEGER NOT NULL,      -- CRC-32 of the readings of all its blocks
    unreadable TEXT NOT NULL,       -- JSON: [position in the file, id, cause] for each row that was left out
    remarks TEXT NOT NULL           -- JSON: what was noticed in reading it
);
CREATE INDEX inputs_of_batch ON inputs (batch);

CREATE TABLE blocks (
    input INTEGER NOT NULL REFERENCES inputs,
    start INTEGER NOT NULL,
    readings BLOB NOT NULL,         -- little-endian float64, row after row
    PRIMARY KEY (input, start)
);

CREATE TABLE texts (
    input INTEGER PRIMARY KEY REFERENCES inputs,
    checksum INTEGER NOT NULL,      -- CRC-32 of the next column
    parquet BLOB NOT NULL           -- the ids, the reference's labels and the notes
);

CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    batch INTEGER NOT NULL REFERENCES batches,
    action TEXT NOT NULL,
    row INTEGER,                    -- position in the batch, from 0
    id TEXT,
    label TEXT,
    source TEXT NOT NULL
);
CREATE INDEX events_of_batch ON events (batch);

CREATE TABLE cache (
    key TEXT PRIMARY KEY,           -- a hash of all that the data was derived from
    checksum INTEGER NOT NULL,
    data BLOB NOT NULL
);
