//! How a command ends: its exit status, and its last message.

use std::io::{self, Write};
use std::process::ExitCode;

use tagcube_service::Error as JobError;
pub use tagcube_service::Outcome as Exit;

use crate::advice;
use crate::output::terminal::message_lines;

/// A mistake in the arguments, which exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

impl Usage {
    /// The error for `--format atom` on a command that writes no feed.
    pub fn no_feed() -> Self {
        Self("only `recommend` and `today` write a feed; use --format table, json or csv".into())
    }
}

const FAILED: u8 = 1;
const USAGE: u8 = 2;
/// `EX_TEMPFAIL` of sysexits.h, which cron wrappers and systemd understand.
const TRY_LATER: u8 = 75;

pub fn code(result: anyhow::Result<Exit>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Exit::Done) => 0,
        Ok(Exit::Failed) => FAILED,
        Ok(Exit::TryLater) => TRY_LATER,
        // The reading process has all it wanted, as with `| head`.
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            let (code, advice) = classify(&error);
            let advice = advice.map(|advice| format!(". {advice}")).unwrap_or_default();
            let _ = writeln!(io::stderr(), "error: {}", message_lines(&format!("{error:#}{advice}")));
            code
        }
    })
}

/// The exit status for an error, and any advice to add to its message.
fn classify(error: &anyhow::Error) -> (u8, Option<&'static str>) {
    let (query, index) = match error.downcast_ref() {
        Some(JobError::Query(error)) => (Some(error), None),
        Some(JobError::Index(error)) => (None, Some(error)),
        Some(error @ JobError::Invalid(_)) => return (USAGE, advice::for_error(error)),
        Some(error) => {
            return (if error.is_temporary() { TRY_LATER } else { FAILED }, advice::for_error(error));
        }
        None => (error.downcast_ref(), error.downcast_ref()),
    };
    match (query, index) {
        (Some(tagcube_query::Error::Invalid(_)), _) | (_, Some(tagcube_recommender::Error::Invalid(_))) => {
            (USAGE, None)
        }
        (Some(tagcube_query::Error::NoMe(_)), _) => (FAILED, Some(advice::WHO_IS_ME)),
        (Some(tagcube_query::Error::Unwritable(tagcube_store::Error::Busy)), _) => (TRY_LATER, None),
        _ => (if error.is::<Usage>() { USAGE } else { FAILED }, None),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
