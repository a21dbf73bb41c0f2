//! A list for one person or for everyone, in each format.

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use tagcube_query::{Recommended, User, View};
use tagcube_web::{Feed, feed_file_name};

use super::batches::in_order;
use super::feeds::is_taken;
use super::listing::listing;
use crate::context::Context;
use crate::output::{Report, Sink, write_document};

pub struct Lists<'a> {
    pub context: &'a Context,
    pub view: &'a View,
    /// `None` for everyone.
    pub user: Option<User<'a>>,
    pub output: Option<&'a Path>,
}

impl<'a> Lists<'a> {
    /// Runs `work` for each user, and `write` on its results in order.
    fn for_each<T: Send>(
        &self,
        work: impl Fn(&User<'a>) -> anyhow::Result<T> + Sync,
        mut write: impl FnMut(T) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<()> {
        if let Some(user) = &self.user {
            return write(work(user)?);
        }
        let users = self.view.counts().users;
        let bar = self.context.ui.bar("recommending", users as u64);
        in_order(users, 1, &bar, |piece| work(&self.view.nth_user(piece.start)), |done| write(done?))
    }

    pub fn write_listings(
        &self,
        heading: &str,
        list: impl Fn(&User<'a>) -> anyhow::Result<Vec<Recommended<'a>>> + Sync,
    ) -> anyhow::Result<()> {
        let mut sink = Sink::open(self.output)?;
        let (width, mut gap) = (sink.terminal_width(), "");
        self.for_each(
            |user| Ok(listing(heading, &user.name, &list(user)?, width, self.view.now)),
            |text| Ok(write!(sink, "{}{text}", std::mem::replace(&mut gap, "\n"))?),
        )?;
        sink.finish()
    }

    /// `example` supplies the column names.
    pub fn write_rows<Row: Serialize>(
        &self,
        example: &Row,
        list: impl Fn(&User<'a>) -> anyhow::Result<Vec<Row>> + Sync,
    ) -> anyhow::Result<()> {
        let format = self.context.format;
        let mut report = Report::like(example, format, self.output)?;
        self.for_each(|user| format.encode([list(user)?]), |rows| report.append(rows))?;
        report.finish()
    }

    /// Writes one feed, or with no user a folder with a feed for everyone.
    pub fn write_feeds(&self, feed: impl Fn(&User<'a>) -> anyhow::Result<Feed> + Sync) -> anyhow::Result<()> {
        let write = |user: &User<'a>| {
            let folder = self.output.filter(|_| self.user.is_none());
            let in_folder = folder.map(|folder| folder.join(feed_file_name(&user.name)));
            if let Some(file) = in_folder.as_deref().filter(|file| is_taken(file)) {
                self.context.ui.error(format!(
                    "{} is not a feed of tagcube's, so it stays, and that user gets no feed; move it, or name another folder",
                    file.display()
                ));
                return Ok(());
            }
            write_document(in_folder.as_deref().or(self.output), feed(user)?)
        };
        self.for_each(write, Ok)
    }
}
