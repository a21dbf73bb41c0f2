-- The keys of names in `forgotten` that came from another store, which a restore put this one in place of.
CREATE TABLE other_name_keys (key BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
