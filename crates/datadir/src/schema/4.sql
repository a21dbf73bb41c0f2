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

-- At most one row: the key of the codes in the names of feeds.
CREATE TABLE feed_name_key (key BLOB NOT NULL);

-- Version 3 named a feed by its address. The new name depends on the config and must reach the store too, so the
-- service does the renaming. It deletes the rows of names that stay, and keeps the others for the setting `me`.
CREATE TABLE former_names (
    name_id    INTEGER PRIMARY KEY REFERENCES names ON DELETE CASCADE,
    name       TEXT NOT NULL,
    is_renamed INTEGER NOT NULL
);
INSERT INTO former_names SELECT id, name, 0 FROM names WHERE address NOT NULL;

-- When a listing last showed each post. For someone who is never visited, that decides when the post expires.
CREATE TABLE listed_posts (
    name_id   INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    link      TEXT NOT NULL, -- empty for all the posts that version 3 listed, which count from the upgrade
    listed_at INTEGER NOT NULL,
    PRIMARY KEY (name_id, link)
) WITHOUT ROWID;
INSERT INTO listed_posts SELECT id, '', unixepoch() * 1000000 FROM names WHERE listed_posts > 0;

-- Posts that have left a profile although their site may still show them, until the next import removes them from the store.
CREATE TABLE removed_posts (
    source     TEXT NOT NULL,
    name       TEXT NOT NULL,
    link       TEXT NOT NULL,
    is_expired INTEGER NOT NULL, -- 0 if its link showed a feed's secret
    PRIMARY KEY (source, name, link)
) WITHOUT ROWID;
DROP TABLE dropped;
