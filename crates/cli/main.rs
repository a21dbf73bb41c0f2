//! The `tagcube` command. It parses arguments, calls `tagcube_service` or `tagcube_query`, and prints the result.

mod advice;
mod args;
mod background;
mod choices;
mod context;
mod crawl;
mod data;
mod dataset;
mod events;
mod exit;
mod import_messages;
mod inbox;
mod init;
mod manual;
mod output;
mod rank;
mod search;
mod signals;
mod status;
mod ui;
mod web;

use std::process::ExitCode;

/// Ranking is limited by memory access, and mimalloc uses huge pages. It is also faster at freeing memory that another
/// thread allocated, which an import does constantly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    exit::code(args::Args::parse_grouped().run())
}
