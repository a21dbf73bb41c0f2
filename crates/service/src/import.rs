//! The import job, which puts files or scraped profiles into the store.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use tagcube_datadir::CrawlDb;
use tagcube_harvester::RemovedPost;
use tagcube_importer::{ImportOptions, Imported, Outcome as FileOutcome};
use tagcube_store::Store;

use crate::error::{Error, Outcome};
use crate::event::{Event, Task};
use crate::import_summary::ImportSummary;
use crate::service::Service;
use crate::words::count;

impl Service {
    /// Imports files and folders. `each` is called for every file that is imported.
    pub fn import(
        &self,
        paths: &[PathBuf],
        options: &ImportOptions,
        mut each: impl FnMut(&Imported),
    ) -> Result<ImportSummary, Error> {
        let ((_lock, mut store), mut summary) = (self.lock_store()?, ImportSummary::default());
        let each = |file| self.count_file(&mut summary, &file, &mut each);
        tagcube_importer::import(&mut store, paths, options, self.import_progress(), each)?;
        self.index_pages(&store);
        Ok(summary)
    }

    /// Imports the scraped profiles that have changed. `each` is called for every profile that is imported.
    pub fn import_profiles(&self, each: impl FnMut(&Imported)) -> Result<ImportSummary, Error> {
        let mut summary = ImportSummary::default();
        self.import_profiles_into(&mut summary, each).map(|()| summary)
    }

    /// Like [`Self::import_profiles`], for a caller that needs the totals after a failure too.
    pub(crate) fn import_profiles_into(
        &self,
        summary: &mut ImportSummary,
        mut each: impl FnMut(&Imported),
    ) -> Result<(), Error> {
        let (_lock, mut store) = self.lock_store()?;
        self.apply_removals(&mut store)?;
        let each = |file| self.count_file(summary, &file, &mut each);
        summary.unchanged_profiles = tagcube_importer::import_profiles(
            &mut store,
            &self.data.profiles(),
            self.import_progress(),
            each,
        )?;
        Ok(())
    }

    /// Removes from the store the posts that the crawl has removed from its profiles. This must come before the
    /// profiles are imported, because a post may have returned to its profile since.
    pub(crate) fn apply_removals(&self, store: &mut Store) -> Result<(), Error> {
        // The profiles can still be imported if `crawl.db` is missing or damaged.
        let Ok(db) = CrawlDb::open_existing(&self.data.crawl_db()) else { return Ok(()) };
        let Some(posts) = RemovedPost::all(&db).ok().filter(|posts| !posts.is_empty()) else { return Ok(()) };
        let mut writer = store.writer()?;
        let seen = writer.links_seen_by_readers()?;
        for post in posts.iter().filter(|post| !(post.is_expired && seen.contains(&post.link))) {
            writer.remove_crawled(&post.source, &post.name, &post.link)?;
        }
        writer.commit()?;
        Ok(RemovedPost::clear(&db, &posts)?)
    }

    fn count_file(&self, summary: &mut ImportSummary, file: &FileOutcome, each: &mut dyn FnMut(&Imported)) {
        self.report(Event::File(file));
        match file {
            FileOutcome::Imported(imported) => {
                summary.add(imported);
                each(imported);
            }
            FileOutcome::Ignored(_) => {}
            FileOutcome::Failed(_) => summary.outcome = Outcome::Failed,
        }
    }

    fn import_progress(&self) -> impl Fn(u64) + Sync {
        let (task, total) = (self.start(Task::Import), AtomicU64::new(0));
        move |records| {
            task.update(None, &count(total.fetch_add(records, Ordering::Relaxed) + records, "record"))
        }
    }
}
