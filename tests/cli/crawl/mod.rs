//! End-to-end tests of the crawl commands.
