-- crawl.db, version 3: how each job has gone, for `status`, and what `restore` must know.

CREATE TABLE outcomes (
    job          TEXT NOT NULL,    -- harvest, scrape, withdrawal, sync or index
    name         TEXT NOT NULL,    -- of the source or the account
    tried_at     INTEGER NOT NULL,
    succeeded_at INTEGER,
    gave_at      INTEGER,          -- when it last brought a new post
    trouble      TEXT,             -- the kind of failure, until a success
    PRIMARY KEY (job, name)
) WITHOUT ROWID;

INSERT INTO outcomes SELECT 'harvest', source, max(read_at), max(read_at), NULL, NULL FROM listings GROUP BY source;
INSERT INTO outcomes SELECT 'scrape', source, max(visited_at), max(visited_at) FILTER (WHERE state = 'read'), NULL, NULL
FROM progress JOIN names ON id = name_id GROUP BY source;

-- The kind of `error`, which names nobody.
ALTER TABLE progress ADD COLUMN trouble TEXT;

-- The hashes that store.db no longer has. It is damage to that file that calls for a restore, so they are kept here.
CREATE TABLE revoked_keys (hash BLOB PRIMARY KEY) WITHOUT ROWID;
