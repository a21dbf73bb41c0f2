//! The `tagcube` command: arguments, config, the wiring of the stages, progress and output.

mod accounts;
mod args;
mod background;
mod backup;
mod config;
mod context;
mod crawl;
mod data;
mod dataset;
mod exit;
mod inbox;
mod manual;
mod output;
mod rank;
mod search;
mod status;
mod ui;
mod upgrade;
mod web;

use std::process::ExitCode;

use clap::Parser;

/// Ranking waits mostly for memory, and this one asks the system for huge pages. It also frees faster what
/// another thread allocated, as an import does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    exit::code(args::Args::parse().run())
}
