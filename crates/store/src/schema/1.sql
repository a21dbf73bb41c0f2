-- One row.
CREATE TABLE meta (
    -- Random, so that two stores never have the same revision.
    id       TEXT NOT NULL,
    -- Rises with every transaction that changes a post.
    revision INTEGER NOT NULL,
    -- The key of pseudonyms, and of the names in `forgotten`.
    secret   BLOB NOT NULL
) STRICT;
INSERT INTO meta VALUES (lower(hex(randomblob(8))), 0, randomblob(32));

CREATE TABLE accounts (
    id           INTEGER PRIMARY KEY,
    source       TEXT NOT NULL,
    name         TEXT NOT NULL,
    -- When the newest imported profile was read from its site, in Unix seconds.
    profile_time INTEGER,
    UNIQUE (source, name)
) STRICT;

-- Clustered by account, with no index on links or tags: importing one person touches only their pages,
-- however large the store is.
CREATE TABLE posts (
    account   INTEGER NOT NULL REFERENCES accounts,
    link      TEXT NOT NULL,
    title     TEXT NOT NULL,
    note      TEXT NOT NULL,
    -- JSON arrays of strings.
    tags      TEXT NOT NULL,
    folder    TEXT NOT NULL,
    -- Unix seconds.
    time      INTEGER,
    private   INTEGER NOT NULL,
    -- pinboard, shaarli or hatena: the sites whose rules follow a post.
    site      TEXT,
    withdrawn INTEGER NOT NULL,
    PRIMARY KEY (account, link)
) STRICT, WITHOUT ROWID;
CREATE INDEX private_posts ON posts (account) WHERE private AND NOT withdrawn;

-- People who are never imported again, by a keyed hash of their name.
CREATE TABLE forgotten (
    source TEXT NOT NULL,
    hash   BLOB NOT NULL,
    PRIMARY KEY (source, hash)
) STRICT, WITHOUT ROWID;

-- The scraped profiles that are in, so that unchanged ones are not read again.
CREATE TABLE profile_files (
    path    TEXT PRIMARY KEY,
    -- Changes whenever the file does.
    stamp   TEXT NOT NULL,
    account INTEGER REFERENCES accounts
) STRICT, WITHOUT ROWID;

CREATE VIEW public_posts AS
SELECT source, name AS user, link, title, note, time
FROM posts JOIN accounts ON accounts.id = posts.account
WHERE NOT private AND NOT withdrawn;

-- A row per tag that others may see.
CREATE VIEW public_assignments AS
SELECT source, name AS user, link, tag.value AS tag, time
FROM posts JOIN accounts ON accounts.id = posts.account, json_each(posts.tags) AS tag
WHERE NOT private AND NOT withdrawn
  AND tag.value NOT LIKE 'for:%' AND tag.value NOT LIKE 'system:%'
  AND tag.value <> 'linkding:bookmarks.archived'
  AND NOT (tag.value LIKE '.%' AND coalesce(site, '') IN ('pinboard', 'shaarli'));
