//! `tagcube harvest`.

use std::path::PathBuf;

use super::scope::{Scope, finish};
use super::trial;
use crate::context::Context;
use crate::exit::{Exit, Usage};

/// Find user names on the sources' listing pages
///
/// With --tags or --near, it searches for the people who use given tags and links, and scrapes them first. Those
/// tags and links are sent to the sites, so private posts are never used.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagcube harvest --tags sourdough,typography\n  tagcube harvest --near me"
)]
pub struct Harvest {
    /// Find people who use these tags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// Find people who share this user's most common public tags and newest public links
    #[arg(long, value_name = "USER")]
    near: Option<String>,
    /// Only print the names on this saved page, to test a source's selectors
    #[arg(long = "try", value_name = "FILE", conflicts_with_all = ["tags", "near", "watch"])]
    trial: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

impl Harvest {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        if let Some(file) = &self.trial {
            return trial::names(context, self.scope.source.as_deref(), file);
        }
        let tags =
            Vec::from_iter(self.tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()));
        if tags.is_empty() && !self.tags.is_empty() {
            Err(Usage("--tags needs at least one tag, as in --tags bread,tea".into()))?;
        }
        finish(context, context.harvest(&self.scope.options(context)?, &tags, self.near.as_deref())?)
    }
}
