//! The data folder: the names of its files ([`DataDir`]), its [`permissions`], the [`Lock`]s that processes take on
//! it, and the state of each [`Job`].
//!
//! This crate also opens and migrates `crawl.db` ([`CrawlDb`]), because the gate, the harvester and the scraper all
//! keep tables there, and one file needs one sequence of versions. Each of those crates has its own queries.

mod carry_over;
mod crawl_db;
mod error;
mod failure_kind;
mod history;
mod job;
mod layout;
mod lock;
mod moment;
pub mod permissions;
mod server_address;
mod sql;
pub mod swap;

pub use carry_over::CarryOver;
pub use crawl_db::CrawlDb;
pub use error::{StateError, unless_missing};
pub use failure_kind::FailureKind;
pub use history::{Attempt, History};
pub use job::{Activity, HEARTBEAT, Job, RunningJob};
pub use layout::{CRAWL_DB, DEFAULT_FOLDER, DataDir, PROFILES, SESSIONS_DB, STORE_DB};
pub use lock::Lock;
pub use moment::{Moment, micros};
pub use server_address::ServerAddress;
pub use sql::{Select, open_immutable};
