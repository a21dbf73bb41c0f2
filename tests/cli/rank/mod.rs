//! End-to-end tests of the rank commands.
