//! Finds user names on social bookmarking sites.
