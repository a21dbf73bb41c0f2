//! The tagcube SQLite schema, and the rule for who sees which post.
