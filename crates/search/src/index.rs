//! Writing posts to an index, and searching it.

use std::collections::HashSet;

use rayon::prelude::*;
use tagcube_store::{AccountId, Policy, Snapshot};
use tantivy::collector::DocSetCollector;
use tantivy::indexer::UserOperation;
use tantivy::query::{Bm25StatisticsProvider, EnableScoring, Query as _, TermQuery, Weight};
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::{DocAddress, Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, Term};

use crate::error::Error;
use crate::fields::{ACCOUNT, Fields, LINK_ID, TIME, link_id, page_id, with_tokenizer};
use crate::hits::{Hit, Hits, POSTS_PER_TASK};
use crate::matching::{conditions, matcher};
use crate::query::Query;

/// The writer's buffer for each thread, in bytes. A segment is written whenever it is full.
const WRITER_MEMORY: usize = 128 << 20;
/// The store is read by one thread, which cannot keep more indexing threads than this busy.
const MAX_THREADS: usize = 4;
/// The batch size. Sending posts to the indexing threads one by one is a tenth slower, and large batches use too much
/// memory, because tantivy queues up to 10,000 of them.
const BATCH_SIZE: usize = 16;
/// The least that tantivy accepts. A merge does not use it.
const MERGE_MEMORY: usize = 16 << 20;

/// A searchable snapshot of some posts. It can be shared between threads.
pub struct PostIndex {
    fields: Fields,
    pub(crate) searcher: Searcher,
}

impl PostIndex {
    /// Indexes everyone's visible posts in memory, for when the data folder is read-only.
    pub fn of_everyone(snapshot: &Snapshot, policy: Policy) -> Result<Self, Error> {
        let index = with_tokenizer(Index::create_in_ram(Fields::new().1));
        add_everyone(&index, "", snapshot, policy)?;
        Self::new(&index)
    }

    pub(crate) fn new(index: &Index) -> Result<Self, Error> {
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { fields: Fields::new().0, searcher: reader.searcher() })
    }

    /// Finds every matching link, including those that the query excludes. `accounts` are the accounts that its
    /// `user:` filters name.
    pub fn search(&self, query: &Query, accounts: &[AccountId]) -> Result<Hits, Error> {
        let mut hits = self.in_one_post(&*self.weight(query, accounts)?, |_| true)?;
        let conditions = conditions(query);
        if conditions.len() > 1 {
            hits.extend(self.across_posts(&conditions, accounts, &hits)?);
        }
        let addresses = query.terms.iter().flat_map(|term| &term.addresses);
        hits.typed = addresses.map(|address| link_id(address, "")).collect();
        Ok(hits)
    }

    /// The links that meet all conditions and are not `known`. A link is shown with everyone's tags, so different posts of
    /// it may meet different conditions.
    fn across_posts(
        &self,
        conditions: &[Query],
        accounts: &[AccountId],
        known: &Hits,
    ) -> Result<Hits, Error> {
        let mut weights = Vec::new();
        for condition in conditions {
            let (weight, mut matches) = (self.weight(condition, accounts)?, 0);
            for reader in self.searcher.segment_readers() {
                matches += u64::from(weight.scorer(reader, 1.0)?.size_hint());
            }
            weights.push((matches, weight));
        }
        // The rarest condition leaves the fewest links for the others, and often none.
        weights.sort_by_key(|&(matches, _)| matches);
        let mut across: Option<Hits> = None;
        for (_, weight) in weights {
            let links = across.as_ref().unwrap_or(known).links();
            let mut found = self.in_one_post(&*weight, |link| links.contains(&link) == across.is_some())?;
            if found.is_empty() {
                return Ok(found);
            }
            across.iter().for_each(|earlier| found.combine(earlier));
            across = Some(found);
        }
        Ok(across.unwrap_or_default())
    }

    fn weight(&self, query: &Query, accounts: &[AccountId]) -> Result<Box<dyn Weight>, Error> {
        let scoring = EnableScoring::enabled_from_searcher(&self.searcher);
        let has_pages = self.searcher.total_num_tokens(self.fields.page_text)? > 0;
        Ok(matcher(&self.fields, query, accounts, has_pages).weight(scoring)?)
    }

    /// The links that have a matching post, among those whose id `keeps` accepts.
    fn in_one_post(&self, weight: &dyn Weight, keeps: impl Fn(u64) -> bool) -> Result<Hits, Error> {
        let mut hits = Vec::new();
        for (segment, reader) in (0..).zip(self.searcher.segment_readers()) {
            let mut posts = Vec::new();
            weight.for_each(reader, &mut |post, score| posts.push((post, score)))?;
            if posts.is_empty() {
                continue;
            }
            let columns = reader.fast_fields();
            let (links, times, accounts) =
                (columns.u64(LINK_ID)?.values, columns.i64(TIME)?.values, columns.i64(ACCOUNT)?.values);
            // A weight also reports the posts that are deleted and not yet purged.
            posts.retain(|&(post, _)| !reader.is_deleted(post) && keeps(links.get_val(post)));
            hits.par_extend(posts.into_par_iter().with_min_len(POSTS_PER_TASK).map(|(post, score)| {
                let (link, time, account) =
                    (links.get_val(post), times.get_val(post), AccountId(accounts.get_val(post)));
                let best_post = DocAddress::new(segment, post);
                Hit { link, posts: 1, score, time, account, best_post, is_in_one_post: true }
            }));
        }
        Ok(Hits::of_posts(hits))
    }

    /// The number of accounts that have a post of this link.
    pub fn savers(&self, link: &str, source: &str) -> Result<usize, Error> {
        let (id, mut accounts) = (link_id(link, source), HashSet::new());
        let page = Term::from_field_u64(self.fields.page_id, page_id(link, id));
        for post in self.searcher.search(&TermQuery::new(page, IndexRecordOption::Basic), &DocSetCollector)? {
            let columns = self.searcher.segment_reader(post.segment_ord).fast_fields();
            if columns.u64(LINK_ID)?.first(post.doc_id) == Some(id) {
                accounts.insert(columns.i64(ACCOUNT)?.first(post.doc_id));
            }
        }
        Ok(accounts.len())
    }

    /// The link of a hit from this index, as its best post spells it.
    pub fn spelling(&self, hit: &Hit) -> Result<String, Error> {
        let document: TantivyDocument = self.searcher.doc(hit.best_post)?;
        Ok(document.get_first(self.fields.link).and_then(|value| value.as_str()).unwrap_or_default().into())
    }
}

/// Adds everyone's visible posts, as [`write`] does.
pub(crate) fn add_everyone(
    index: &Index,
    label: &str,
    snapshot: &Snapshot,
    policy: Policy,
) -> Result<(), Error> {
    let fields = Fields::new().0;
    write(index, label, |send| {
        for account in snapshot.accounts()? {
            let add = |post: &_| send(UserOperation::Add(fields.document(&account, post)));
            snapshot.visible_posts(account.id, policy, add)?;
        }
        Ok(())
    })
}

/// Makes changes in one transaction, and stores `label` to record what the index now holds.
pub(crate) fn write(
    index: &Index,
    label: &str,
    changes: impl FnOnce(&mut dyn FnMut(UserOperation)) -> Result<(), Error>,
) -> Result<(), Error> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut writer = index.writer_with_num_threads(threads, threads * WRITER_MEMORY)?;
    let (mut batch, mut added) = (Vec::new(), Ok(0));
    changes(&mut |change| {
        batch.push(change);
        if batch.len() == BATCH_SIZE {
            added = std::mem::replace(&mut added, Ok(0)).and(writer.run(batch.drain(..)));
        }
    })?;
    added.and(writer.run(batch))?;
    let mut commit = writer.prepare_commit()?;
    commit.set_payload(label);
    commit.commit()?;
    Ok(writer.wait_merging_threads()?)
}

/// tantivy only marks a document as deleted. Its words stay until its segment is rewritten.
pub(crate) fn purge_deleted(index: &Index) -> Result<(), Error> {
    let segments = index.searchable_segment_metas()?;
    let marked =
        Vec::from_iter(segments.iter().filter(|segment| segment.has_deletes()).map(|segment| segment.id()));
    // The files of a segment are kept while anything refers to it.
    drop(segments);
    if !marked.is_empty() {
        let mut writer: IndexWriter = index.writer_with_num_threads(1, MERGE_MEMORY)?;
        writer.merge(&marked).wait()?;
        writer.garbage_collect_files().wait()?;
        writer.wait_merging_threads()?;
    }
    Ok(())
}
