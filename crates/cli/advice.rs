//! The next step to suggest after each error or problem of a job.

use tagcube_datadir::Job;
use tagcube_gate::{Error, Failure, StateError};
use tagcube_harvester::ProfileError;
use tagcube_query::ModelError;
use tagcube_service::{Busy, Error as JobError, Invalid, Problem, login};
use tagcube_sites::{PageError, Source};

const CHECK_DISK: &str = "Check the disk's free space and the folder's permissions";

pub const HOW_TO_FILL: &str = "`tagcube start` sets up your daily links. Or fill it with `tagcube import FILE`, or crawl a \
    site with `tagcube init --kind KIND` and `tagcube run`. To look around first: `tagcube init --demo && tagcube run`";

pub const WHO_IS_ME: &str = "Import your bookmarks with `tagcube import FILE`, set `me` in pipeline.toml, name a user, \
    or try `recommend --tags A,B`";

pub fn for_error(error: &JobError) -> Option<&'static str> {
    Some(match error {
        JobError::Invalid(Invalid::UnreadableConfig(..)) => "`tagcube init` writes one",
        JobError::Invalid(Invalid::NoSources) => {
            "`tagcube init --demo` or `tagcube init --kind KIND` writes one"
        }
        JobError::Invalid(Invalid::NoListShown | Invalid::NoSuchNumber(_)) => "`tagcube today` shows it",
        JobError::Busy(Busy::Job(Job::Check, _)) => "`tagcube check --report` shows its results so far",
        JobError::Busy(Busy::Job(..)) => "`tagcube status` shows its progress",
        JobError::EmptyStore(_) | JobError::NoUsers(_) => HOW_TO_FILL,
        JobError::NoFolder(_) | JobError::NothingToBackUp(_) | JobError::UnwritableFolder(..) => {
            "Name your data folder with --data"
        }
        JobError::NoBookmarks(_) => "Export them again, or start with `tagcube init --kind KIND`",
        JobError::NothingPublic(..) => "Name tags with --tags, or import their file with --public",
        JobError::ReadOnlyUpgrade(_) => "Run `tagcube status` once as the folder's owner",
        JobError::State(StateError::Newer(..)) => "Upgrade tagcube, or name another folder with --data",
        JobError::State(StateError::Io { .. }) => CHECK_DISK,
        JobError::State(StateError::Sql(_)) => {
            "Check the disk's free space and the folder's permissions. If the file is damaged, delete it: \
             profiles and posts stay, but user names are harvested again, and each `forget` must be repeated"
        }
        JobError::UnfinishedForget(cause) => return for_error(cause),
        _ => return None,
    })
}

pub fn for_problem(problem: &Problem) -> Option<String> {
    let advice = match problem {
        Problem::Request(_, source, error) => return Some(for_request(source, error)),
        Problem::Listing(source, error) => return Some(for_page(source, error, "harvest")),
        Problem::Visit(_, source, failure) => return Some(for_visit(source, failure)),
        Problem::Job(error) => for_error(error)?,
        Problem::MostWithdrawn(..) => {
            "If that was a fault, check `url` and `profile`; `tagcube scrape --full` brings them back"
        }
        Problem::NoUsableListing(_) => "Check `url`, or name people in `users` and set `listings = []`",
        Problem::NoSourceAvailable => "Try again later, or add sites that you like with `tagcube follow`",
        Problem::NoProfiles(..) | Problem::AllMissing(_) => {
            "Check `url`, `profile` and the names; `tagcube status` shows the site's responses"
        }
        Problem::Model(ModelError::NotFetched { .. }) => "`tagcube index` fetches it",
        Problem::Model(ModelError::Fetch { .. }) => "The next `tagcube index` tries again",
        Problem::Model(_) => "Check `model` under [text] in the config",
        _ => return None,
    };
    Some(advice.into())
}

fn for_request(source: &Source, error: &Error) -> String {
    let step = match error {
        Error::Status { status: 401, .. } => {
            return match (&source.login_variables, login(source)) {
                (Some([user, key]), None) => format!("Set {user} and {key} to your user name and API key"),
                (Some([user, key]), Some(_)) => {
                    format!("The site refused the login in {user} and {key}; check them")
                }
                (None, _) => {
                    "If the site needs a login, name its variables in `user_env` and `key_env`".into()
                }
            };
        }
        Error::NoRobots(cause) if matches!(**cause, Error::Private(_)) => {
            "If that server is part of the site, add it to `hosts`"
        }
        Error::NoCertificates => {
            "Install the system's CA certificates (the package ca-certificates), or name a file of them in SSL_CERT_FILE"
        }
        Error::Failed { failure: Failure::NoResponse(cause), .. } if cause.contains("UnknownIssuer") => {
            "This machine does not trust the certificate's issuer: update its CA certificates, or name a file of them in SSL_CERT_FILE"
        }
        Error::NoRobots(cause) => return for_request(source, cause),
        Error::WaitTooLong { .. } | Error::OutOfBudget => "Progress is saved: run again then, or use --watch",
        Error::Forbidden { everything: true, .. } => {
            "Ask the site's owner to allow `tagcube`, or set `own_site = true` if the server is yours"
        }
        Error::Forbidden { .. } => "It is skipped",
        Error::NotCovered(_) => {
            "If the site has moved, change `url`; if that server is part of it, add it to `hosts`"
        }
        Error::Private(_) => "If you mean to crawl it, add it to `users`",
        Error::Status { status: 403, .. } => "The page is private, or the site does not want this crawl",
        Error::Status { status: 404 | 410, .. } | Error::Redirects(_) => {
            "Check the source's `url` and `kind`"
        }
        Error::Failed { failure: Failure::Endless(_), .. } => "If the site is only slow, raise `timeout`",
        Error::Failed {
            failure: Failure::NoHost(_) | Failure::PrivateName | Failure::NoResponse(_), ..
        } => "Check `url` and the network; a later run tries again",
        Error::Failed { failure: Failure::NotRecorded, .. } => {
            "Record it, or remove `replay` to ask the site"
        }
        Error::Status { .. } | Error::Failed { .. } | Error::State(_) => "A later run tries again",
    };
    step.into()
}

/// `command` is the command whose `--try` reads this kind of page.
fn for_page(source: &Source, error: &PageError, command: &str) -> String {
    match error {
        PageError::Gate(error) => for_request(source, error),
        PageError::Layout(error) if error.is_cut_off => "A later run tries again".into(),
        _ if source.spec.has_selectors => format!(
            "Save the page, and adjust [source.{}] until `tagcube {command} --try FILE` reads it",
            source.spec.name
        ),
        _ => "Open it in a browser, and check the source's `url` and `kind`".into(),
    }
}

fn for_visit(source: &Source, failure: &tagcube_scraper::Failure) -> String {
    use tagcube_scraper::Failure::*;
    let advice = match failure {
        Page(error) => return for_page(source, error, "scrape"),
        File(ProfileError::Io { .. }) => CHECK_DISK,
        File(ProfileError::Unreadable { .. }) => "Delete the file, and the profile will be read again",
        Loop(_) | Endless => "The posts read so far are kept; check the site's link to the next page",
        Moved(_) => {
            "It was not read. If they were renamed, crawl the new name; if all pages have moved, change `profile`"
        }
        Name => "If the name is in the config, check its spelling",
    };
    advice.into()
}
