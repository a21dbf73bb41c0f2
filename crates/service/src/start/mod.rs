//! What `tagcube start` adds to the jobs: per-user folders, a set-up, settings, and a schedule that suits a laptop.

pub mod app;
pub mod autostart;
mod config_file;
pub mod folders;
pub mod instance;
pub mod progress;
pub mod schedule;
pub mod settings;
pub mod stage;
