//! End-to-end tests of the data commands.
