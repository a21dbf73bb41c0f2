-- crawl.db, version 2: two names may be one person, and listings may give posts.

-- Set once a name is known to be another spelling of that one. It is then never visited.
ALTER TABLE names ADD COLUMN same_as INTEGER REFERENCES names ON DELETE CASCADE;
CREATE INDEX names_in_any_case ON names (source, name COLLATE NOCASE);
CREATE INDEX other_spellings ON names (same_as) WHERE same_as NOT NULL;

-- Version 1 may have read one person twice. Both are due at once, since a visit finds that out.
UPDATE progress SET visited_at = 0, read_whole_at = NULL WHERE state = 'read' AND name_id IN (
    SELECT a.id FROM names a JOIN names b ON a.source = b.source AND b.name = a.name COLLATE NOCASE AND a.id <> b.id
);

-- How many posts listings have put in their profile.
ALTER TABLE names ADD COLUMN listed_posts INTEGER NOT NULL DEFAULT 0;

-- The feed that their page named, which is then asked for directly.
ALTER TABLE progress ADD COLUMN feed TEXT;

-- Those who left a full queue unvisited, until their posts have left the store too.
CREATE TABLE dropped (
    source TEXT NOT NULL,
    name   TEXT NOT NULL,
    posts  INTEGER NOT NULL,
    PRIMARY KEY (source, name)
) WITHOUT ROWID;
