-- crawl.db, version 1. Times are Unix microseconds, and lengths of time are microseconds.

-- The gate's tables.

CREATE TABLE hosts (
    host       TEXT PRIMARY KEY, -- or its SHA-256, once its owner is forgotten
    last_at    INTEGER NOT NULL, -- when the last request ended
    not_before INTEGER NOT NULL, -- no request starts earlier
    backoff    INTEGER NOT NULL, -- the wait that failures have built up; 0 when there is none
    spacing    INTEGER NOT NULL, -- the larger of `delay` and Crawl-delay
    cause      TEXT NOT NULL     -- of the wait until not_before
) WITHOUT ROWID;

CREATE TABLE answers (
    source TEXT NOT NULL,
    host   TEXT NOT NULL,
    answer TEXT NOT NULL, -- an HTTP status, or the kind of failure
    count  INTEGER NOT NULL,
    PRIMARY KEY (source, host, answer)
) WITHOUT ROWID;

CREATE TABLE robots (
    origin     TEXT PRIMARY KEY,
    fetched_at INTEGER NOT NULL,
    body       BLOB NOT NULL -- empty when the site has no robots.txt
);

-- The harvester's tables.

CREATE TABLE names (
    id       INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, as a running scraper may hold a forgotten one
    source   TEXT NOT NULL,
    name     TEXT NOT NULL,
    address  TEXT,             -- where the user has a server of their own
    given    INTEGER NOT NULL, -- 1 while the config names them
    listed   INTEGER NOT NULL, -- 1 once a page or a command has; someone who is neither is not visited
    interest INTEGER NOT NULL, -- on how many pages of a guided harvest they were
    found_at INTEGER NOT NULL,
    UNIQUE (source, name)
);

-- SHA-256 of the source, a line feed and the name, so that the name itself is not kept.
CREATE TABLE forgotten (digest TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE listings (
    source        TEXT NOT NULL,
    url           TEXT NOT NULL,
    read_at       INTEGER NOT NULL,
    etag          TEXT,
    last_modified TEXT,
    PRIMARY KEY (source, url)
) WITHOUT ROWID;

-- The scraper's tables.

CREATE TABLE progress (
    name_id       INTEGER PRIMARY KEY REFERENCES names ON DELETE CASCADE,
    state         TEXT NOT NULL,    -- reading, read, gone, forbidden, failed or refused
    visited_at    INTEGER NOT NULL,
    read_whole_at INTEGER,          -- when the last page was last reached
    complete      INTEGER NOT NULL, -- 1 if that showed every post
    pages         INTEGER NOT NULL, -- how many pages that took
    posts         INTEGER NOT NULL, -- in the profile's file
    failures      INTEGER NOT NULL, -- visits in a row that failed, or found the user gone
    error         TEXT,
    etag          TEXT,             -- of the first page
    last_modified TEXT
);

-- The pages of a reading that has not ended yet.
CREATE TABLE pages (
    name_id    INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    is_refresh INTEGER NOT NULL, -- 1 if the reading ends at the first known post
    url        TEXT NOT NULL,
    next       TEXT NOT NULL,
    is_guess   INTEGER NOT NULL, -- 1 if the site did not say that there is a next page
    records    INTEGER NOT NULL, -- on the page, usable or not
    total      INTEGER,          -- that the site claims to have
    posts      BLOB NOT NULL,    -- as del.icio.us XML
    PRIMARY KEY (name_id, number)
);
