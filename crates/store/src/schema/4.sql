-- Each origin of a post has its own version of it, and the row in `posts` is derived from those.

-- The origin of the post's only version, which then equals this row. Null if its versions are in `versions`.
ALTER TABLE posts ADD COLUMN origin TEXT DEFAULT 'import';
-- One of its versions marks the link as private.
ALTER TABLE posts ADD COLUMN marked INTEGER NOT NULL DEFAULT 0;
-- It has a public version, which such a mark has hidden. The mark may be on another spelling or in another account.
ALTER TABLE posts ADD COLUMN hidden_by_mark INTEGER NOT NULL DEFAULT 0;
-- A crawl found that its site no longer shows it.
ALTER TABLE posts ADD COLUMN withdrawn_by_site INTEGER NOT NULL DEFAULT 0;

CREATE TABLE versions (
    account INTEGER NOT NULL REFERENCES accounts,
    link    TEXT NOT NULL,
    -- import, crawl, save, or manager:ID.
    origin  TEXT NOT NULL,
    private INTEGER NOT NULL,
    marked  INTEGER NOT NULL,
    title   TEXT NOT NULL,
    note    TEXT NOT NULL,
    tags    TEXT NOT NULL,
    folder  TEXT NOT NULL,
    time    INTEGER,
    site    TEXT,
    PRIMARY KEY (account, link, origin, private)
) STRICT, WITHOUT ROWID;

-- A copy of the config's `me`.
CREATE TABLE own_names (name TEXT NOT NULL) STRICT;
INSERT INTO own_names VALUES ('me');

-- The accounts that each manager has been read into.
CREATE TABLE synced_accounts (
    manager TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES accounts,
    PRIMARY KEY (manager, account)
) STRICT, WITHOUT ROWID;
INSERT INTO synced_accounts SELECT DISTINCT manager, account FROM synced;

-- Version 3 did not record origins. A crawled account's public post came from the crawl unless it has something that only
-- an import gives. `note_imported` is 1 for every post that an import inserted, but also for version 1's posts without a note,
-- which have `added` 0.
UPDATE posts SET origin = 'crawl'
WHERE account IN (SELECT id FROM accounts WHERE profile_time NOT NULL UNION SELECT account FROM profile_files)
  AND (NOT note_imported OR (added = 0 AND note = '' AND account IN (SELECT account FROM profile_files)))
  AND NOT private AND folder = '[]'
  AND NOT EXISTS (
      SELECT 1 FROM json_each(tags)
      WHERE lower(substr(value, 1, instr(value, ':'))) IN ('for:', 'hidden:', 'send:', 'sent:', 'relevantfor:', 'sys:')
         OR (value LIKE '.%' AND site IN ('pinboard', 'shaarli')));

-- No crawl could publish a private post, and no old export could bring back a crawled user's withdrawn one. Both stay so.
UPDATE posts SET marked = private AND NOT withdrawn, withdrawn_by_site = withdrawn AND NOT private
WHERE account IN (SELECT id FROM accounts WHERE profile_time NOT NULL) AND (private OR withdrawn);

ALTER TABLE posts DROP COLUMN note_imported;
CREATE INDEX marked_posts ON posts (account) WHERE marked OR hidden_by_mark;

-- Facts about a link: the points, comments and discussion that a source reports for a post of it. They are kept apart from
-- `posts`, so that updating them rebuilds no index. Each row belongs to one post, is as visible as that post, and goes with it.
CREATE TABLE stories (
    account    INTEGER NOT NULL REFERENCES accounts,
    link       TEXT NOT NULL,
    -- It came with a private version of the post.
    private    INTEGER NOT NULL,
    -- Equal for all spellings of the link.
    link_hash  INTEGER NOT NULL,
    points     INTEGER,
    comments   INTEGER,
    discussion TEXT,
    -- When the story was posted, and when the figures were read, in Unix seconds.
    posted_at  INTEGER,
    read_at    INTEGER NOT NULL,
    UNIQUE (account, link, private)
) STRICT;
CREATE INDEX stories_by_link ON stories (link_hash);
CREATE INDEX stories_by_time ON stories (posted_at);

-- Drawn at random by every transaction that writes to `stories`.
ALTER TABLE meta ADD COLUMN stories_revision INTEGER NOT NULL DEFAULT 0;

-- The feeds that each person follows. Two people who follow one feed each have a row and entries of their own, so that
-- neither can tell that the other does. Times are Unix seconds.
CREATE TABLE follows (
    -- Never reused, because a visit may end after its follow was deleted.
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    account       INTEGER NOT NULL REFERENCES accounts,
    -- The address that the person gave, and the one at which the feed was last read.
    address       TEXT NOT NULL,
    feed          TEXT,
    -- `address` is a web page that led to the feed.
    is_page       INTEGER NOT NULL DEFAULT 0,
    -- The private addresses that it may reach: 0 none, 1 those in the config's [pages] hosts, 2 also its own.
    trust         INTEGER NOT NULL,
    title         TEXT NOT NULL,
    state         TEXT NOT NULL DEFAULT 'new',
    problem       TEXT NOT NULL DEFAULT '',
    failures      INTEGER NOT NULL DEFAULT 0,
    visited_at    INTEGER NOT NULL DEFAULT 0,
    due_at        INTEGER NOT NULL DEFAULT 0,
    etag          TEXT,
    last_modified TEXT
) STRICT;
CREATE INDEX follows_by_account ON follows (account);
CREATE INDEX follows_by_feed ON follows (feed);

CREATE TABLE feed_entries (
    follow  INTEGER NOT NULL REFERENCES follows,
    link    TEXT NOT NULL,
    title   TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- When it was published, or else an estimate of that.
    time    INTEGER NOT NULL,
    -- What an aggregator's feed reports about the link, if anything.
    points     INTEGER,
    comments   INTEGER,
    discussion TEXT,
    -- `time` is the date that the feed gave.
    is_dated   INTEGER NOT NULL,
    UNIQUE (follow, link)
) STRICT;
CREATE INDEX feed_entries_by_time ON feed_entries (follow, time);

-- The follow whose entry this link is. The link is hidden once that follow is deleted.
ALTER TABLE shown ADD COLUMN follow INTEGER;
CREATE INDEX shown_by_follow ON shown (follow) WHERE follow NOT NULL;

-- What `check` learned about the page behind a bookmark. Each row belongs to one post, is private to that post's owner, and is
-- deleted with it. Times are Unix seconds.
CREATE TABLE pages (
    id         INTEGER PRIMARY KEY,
    account    INTEGER NOT NULL REFERENCES accounts,
    link       TEXT NOT NULL,
    -- ok, moved, dead, unreachable, forbidden or skipped, and the reason for it, which contains no address.
    state      TEXT NOT NULL,
    reason     TEXT NOT NULL,
    checked_at INTEGER NOT NULL,
    -- The number of checks in a row that did not find the page.
    failures   INTEGER NOT NULL,
    -- The number of days in a row on which its host was gone while other hosts answered, and the first such check.
    gone_days  INTEGER NOT NULL,
    gone_since INTEGER,
    -- Where its redirects led when it was last found, if it had any.
    final_url  TEXT,
    -- When the page was last read, and what it said then. A later check that fails changes none of these.
    read_at    INTEGER,
    title      TEXT NOT NULL DEFAULT '',
    excerpt    TEXT NOT NULL DEFAULT '',
    language   TEXT,
    canonical  TEXT,
    -- A JSON array of addresses.
    feeds      TEXT NOT NULL DEFAULT '[]',
    UNIQUE (account, link)
) STRICT;

-- The text is kept apart, so that listing a person's pages does not read it.
CREATE TABLE page_texts (page INTEGER PRIMARY KEY REFERENCES pages, text TEXT NOT NULL) STRICT;

-- Drawn at random by every change to the account's rows in `pages`.
ALTER TABLE accounts ADD COLUMN pages_revision INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER page_deleted AFTER DELETE ON pages BEGIN
    DELETE FROM page_texts WHERE page = old.id;
    UPDATE accounts SET pages_revision = random() WHERE id = old.account;
END;

-- The person wants one of their old bookmarks in each daily list.
ALTER TABLE accounts ADD COLUMN resurfaces INTEGER NOT NULL DEFAULT 0;

-- The last daily list that each checked bookmark was in. A row is deleted with its page.
CREATE TABLE resurfaced (
    page  INTEGER PRIMARY KEY REFERENCES pages,
    -- The list's local date, and the time at which the bookmark was chosen.
    day   TEXT NOT NULL,
    time  INTEGER NOT NULL,
    -- Its similarity to the nearest link of that list, and their common topic, which may be empty.
    score REAL NOT NULL,
    topic TEXT NOT NULL
) STRICT;
CREATE TRIGGER resurfaced_page_deleted AFTER DELETE ON pages BEGIN
    DELETE FROM resurfaced WHERE page = old.id;
END;

-- From here on, a change or removal no longer deletes the earlier revisions. It is marked instead, with the accounts that
-- it concerned, so that the search index can read only those again. `account` may have been deleted since.
ALTER TABLE public_revisions ADD COLUMN alters INTEGER NOT NULL DEFAULT 0;
CREATE TABLE altered_accounts (account INTEGER PRIMARY KEY, additions INTEGER NOT NULL) STRICT;
