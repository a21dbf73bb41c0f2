-- crawl.db, version 4.

-- Where the next harvest goes on, in a listing that starts with its oldest entries.
CREATE TABLE listing_cursors (
    source  TEXT NOT NULL,
    listing TEXT NOT NULL, -- the address of its first page
    next    TEXT NOT NULL,
    PRIMARY KEY (source, listing)
) WITHOUT ROWID;

-- The requests that have failed since a source's last successful one, with a row for each address.
CREATE TABLE failed_requests (
    source   TEXT NOT NULL,
    address  TEXT NOT NULL,    -- its SHA-256, since it may name someone who is later forgotten
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    status   INTEGER,          -- of the last answer; null if none came
    PRIMARY KEY (source, address)
) WITHOUT ROWID;
