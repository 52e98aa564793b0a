-- Format 3. A later format may only add tables, indexes and trailing columns that may be NULL: see migration.py.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    started_at TEXT NOT NULL,
    config TEXT NOT NULL,
    finished_at TEXT,
    outcome TEXT,
    message TEXT,
    counts TEXT,
    last_seq INTEGER,
    head TEXT
);

-- What the head of each run of format 2 is made from; see seals.py.
CREATE TABLE seals (run INTEGER PRIMARY KEY, secret BLOB NOT NULL, summary BLOB NOT NULL, root BLOB NOT NULL);

-- The last log entry that was written in each earlier format.
CREATE TABLE earlier_formats (format INTEGER PRIMARY KEY, last_seq INTEGER NOT NULL);

-- Zstandard-compressed bytes by their SHA-256: pages, files, stylesheets, and the JSON of
-- extracted content, dropped fragments and links.
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    data BLOB NOT NULL
);

CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content_type TEXT NOT NULL,
    last_modified TEXT,
    sheets TEXT NOT NULL
);
CREATE INDEX snapshots_by_bytes ON snapshots (substr(sha256, 1, 8));

CREATE TABLE extractions (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL,
    extractor TEXT NOT NULL,
    options TEXT NOT NULL,
    reason TEXT,
    message TEXT,
    selector TEXT,
    title TEXT,
    text_sha256 TEXT,
    identity TEXT,
    fingerprint TEXT,
    content TEXT,
    removed TEXT,
    hidden_links TEXT NOT NULL,
    hidden_percent INTEGER NOT NULL,
    asides TEXT NOT NULL,
    words INTEGER,
    gaps INTEGER,
    obsolete TEXT
);
CREATE INDEX extractions_by_key ON extractions (key);

CREATE TABLE log (
    seq INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    event TEXT NOT NULL,
    url TEXT NOT NULL,
    fetched_at TEXT NOT NULL,
    http_status INTEGER,
    status TEXT NOT NULL,
    reason TEXT,
    message TEXT,
    change TEXT,
    cause TEXT,
    rule TEXT,
    snapshot INTEGER,
    extraction INTEGER,
    url_key INTEGER NOT NULL,  -- CRC-32 of the URL: an index on the URL itself would double the log
    hash BLOB NOT NULL
);
CREATE INDEX log_by_url ON log (url_key);
CREATE INDEX log_of_erasures ON log (url) WHERE event IN ('erase', 'lift');

CREATE VIEW log_entries AS
SELECT seq, run, event, log.url, fetched_at, http_status, snapshots.sha256,
       CASE status WHEN 'ok' THEN text_sha256 END AS text_sha256,
       rule, selector, extractor, status, log.reason,
       coalesce(log.message, CASE log.reason WHEN extractions.reason THEN extractions.message END) AS message,
       change, cause, lower(hex(hash)) AS hash
FROM log
LEFT JOIN snapshots ON snapshots.id = log.snapshot
LEFT JOIN extractions ON extractions.id = log.extraction;

-- Append-only: each state that a document has had in the export. The latest row of a URL is current.
CREATE TABLE publications (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    url TEXT NOT NULL,
    change TEXT,
    cause TEXT,
    snapshot INTEGER NOT NULL,
    extraction INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    rule TEXT,
    access_level TEXT NOT NULL,
    stale INTEGER NOT NULL,
    linked INTEGER NOT NULL,
    changed_at TEXT,
    stale_since TEXT,
    stale_reason TEXT,
    moved_from TEXT,
    referrers TEXT,
    audiences TEXT,
    obsolete TEXT,
    superseded TEXT
);
CREATE INDEX publications_by_url ON publications (url, id);
CREATE INDEX publications_by_run ON publications (run);

CREATE TABLE decisions (
    seq INTEGER PRIMARY KEY,  -- of its log entry
    event TEXT NOT NULL,
    url TEXT NOT NULL,
    sha256 TEXT,
    reason TEXT NOT NULL
);

-- The ids that the rows of an erased version had in an export, as a JSON array for each unit.
CREATE TABLE erased_rows (publication INTEGER NOT NULL, unit TEXT NOT NULL, ids TEXT NOT NULL, UNIQUE (publication, unit));

-- For each version of a withheld URL, a JSON array of its sentences: [CRC-32, number of words].
CREATE TABLE erased_sentences (url TEXT NOT NULL, sentences TEXT NOT NULL, UNIQUE (url, sentences));

-- The rest is working state, which a crawl can rebuild.

CREATE TABLE pages (url TEXT NOT NULL, stylesheet INTEGER NOT NULL, state TEXT NOT NULL, UNIQUE (url, stylesheet));

CREATE TABLE cases (
    url TEXT PRIMARY KEY,
    reason TEXT NOT NULL,
    message TEXT NOT NULL,
    since_run INTEGER NOT NULL,
    snapshot INTEGER,
    extraction INTEGER
);

-- The normalised sections of every version, with their stems and headings; see packing.search_texts.
CREATE VIRTUAL TABLE search USING fts5 (
    text, stems, context, content = '', tokenize = "unicode61 remove_diacritics 0 tokenchars '_'"
);
