//! Infers the conventions that only a whole file shows: its tag separator, its date format, whether its links are plain
//! ids, and who owns it. The first records are buffered until these are known.

use std::collections::HashMap;

use tagcube_posts::Story;

use crate::collector::Collector;
use crate::dates::Dates;
use crate::dialects::{Dialect, FileKind};
use crate::draft::Draft;
use crate::error::Problem;
use crate::limits::{MAX_FOLDER_DEPTH, MAX_TAGS, folder_path};
use crate::link::{LinkKind, is_typed_address, looks_like_link};
use crate::options::Visibility;
use crate::owners::Owners;
use crate::report::Warning;
use crate::tags::{Separator, TagLists};

/// How many bytes of drafts are sampled. That is about 100,000 records, which covers any personal export.
const SAMPLE: usize = 48 << 20;

/// Turns drafts into records.
pub struct RecordBuilder<'a, 'b> {
    pub dialect: Dialect,
    pub out: &'a mut Collector<'b>,
    /// Each folder's name and parent by its id. JSON may give these after the bookmarks in it.
    pub folders: HashMap<String, (String, Option<String>)>,
    sample: Vec<Draft>,
    weight: usize,
    conventions: Option<Conventions>,
}

#[derive(Clone, Copy)]
struct Conventions {
    separator: Separator,
    dates: Dates,
    has_ids: bool,
    owners: Owners,
    /// Whether the posts that the file does not mark as private are public.
    is_public: bool,
}

impl<'a, 'b> RecordBuilder<'a, 'b> {
    pub fn new(dialect: Dialect, out: &'a mut Collector<'b>) -> Self {
        if !dialect.format.is_empty() {
            out.report.format = dialect.format;
        }
        Self { dialect, out, folders: HashMap::new(), sample: Vec::new(), weight: 0, conventions: None }
    }

    pub fn push(&mut self, mut draft: Draft) -> Result<(), Problem> {
        if self.dialect.kind == FileKind::DataSet {
            self.out.id_names.apply(&mut draft.record.post);
        }
        if let Some(conventions) = self.conventions {
            return self.build(draft, conventions);
        }
        self.weight += draft.weight();
        self.sample.push(draft);
        if self.weight > SAMPLE { self.flush() } else { Ok(()) }
    }

    /// Passes on the buffered records. A reader must call this at the end of its file.
    pub fn flush(&mut self) -> Result<(), Problem> {
        if self.conventions.is_none() {
            let conventions = self.infer_conventions()?;
            self.conventions = Some(conventions);
            std::mem::take(&mut self.sample)
                .into_iter()
                .try_for_each(|draft| self.build(draft, conventions))?;
        }
        Ok(())
    }

    fn infer_conventions(&mut self) -> Result<Conventions, Problem> {
        let (options, dialect) = (self.out.options, self.dialect);
        let has_ids =
            dialect.is_table && !self.sample.iter().any(|draft| is_typed_address(&draft.record.post.link));
        let sample: Vec<&Draft> = self.sample.iter().filter(|draft| self.has_link(draft, has_ids)).collect();
        let lists: Vec<&str> = sample.iter().filter_map(|draft| draft.tag_list.as_deref()).collect();
        let tags = options.tag_separator.map_or(dialect.tags, TagLists::Split);
        let separator = tags.separator(&lists);
        let is_guess = separator == Separator::Space && !matches!(tags, TagLists::Split(_));
        self.out.report.warn(Warning::TagsSplitAtSpaces, is_guess);

        // A numeric user name is kept in a data set, and in a file that may have more users after the sample.
        let keeps_number = options.is_test_data
            || options.source.is_some()
            || dialect.kind == FileKind::DataSet
            || (dialect.is_table && (has_ids || self.weight > SAMPLE));
        // A last row such as `Total,2` must not pass for a second user.
        let is_post = |draft: &&Draft| {
            has_ids || draft.record.source.is_some() || draft.record.post.link.parse::<f64>().is_err()
        };
        let owners = match Owners::of(sample.iter().copied().filter(is_post)) {
            Owners::AccountNumber if keeps_number => Owners::One,
            owners => owners,
        };
        Ok(Conventions {
            separator,
            dates: Dates::of(&sample, options.date_order.or(dialect.date_order), dialect.is_table)?,
            has_ids,
            owners,
            is_public: options.visibility == Visibility::Public
                || match dialect.kind {
                    FileKind::DataSet => true,
                    FileKind::ByUsers => options.is_test_data || owners == Owners::Several,
                    FileKind::Personal | FileKind::Suggestions => false,
                },
        })
    }

    fn has_link(&self, Draft { record, .. }: &Draft, has_ids: bool) -> bool {
        match LinkKind::of(&record.post.link) {
            LinkKind::Address => true,
            LinkKind::Plain if has_ids || record.source.is_some() => true,
            LinkKind::Plain => self.dialect.is_table && looks_like_link(&record.post.link),
            LinkKind::Unusable => false,
        }
    }

    fn build(&mut self, draft: Draft, conventions: Conventions) -> Result<(), Problem> {
        let has_link = self.has_link(&draft, conventions.has_ids);
        let Draft { mut record, tag_list, time, private, has_invalid_flag, folder_id, .. } = draft;
        record.post.story = Story::new(draft.points, draft.comments, draft.discussion.as_deref());
        let has_unusable_discussion = draft.discussion.is_some()
            && record.post.story.as_ref().is_none_or(|story| story.discussion().is_none());
        if conventions.owners == Owners::AccountNumber {
            record.user = None;
        }
        let is_ownerless =
            matches!(conventions.owners, Owners::One | Owners::Several) && record.user.is_none();
        if !has_link || is_ownerless {
            self.out.report.warn(Warning::NoUser, has_link);
            self.out.skip();
            return Ok(());
        }
        if conventions.has_ids && record.source.is_none() {
            record.source = Some(self.out.folder.to_owned());
        }
        let post = &mut record.post;
        let report = &mut self.out.report;
        report
            .warn(Warning::NoScheme, record.source.is_none() && LinkKind::of(&post.link) == LinkKind::Plain);
        // Keep one tag more than the limit, so that the collector warns about it, but no more, to save memory.
        let tags = conventions.separator.split(tag_list.as_deref().unwrap_or_default()).take(MAX_TAGS + 1);
        post.tags.extend(tags.map(str::to_owned));
        // A "public" flag is trusted only in tagcube's own tag suggestions, and in test data, which is not stored.
        let are_suggestions = self.dialect.kind == FileKind::Suggestions;
        let is_public = conventions.is_public
            || ((are_suggestions || self.out.options.is_test_data) && private.is_some());
        let is_flagged = private == Some(true);
        post.private = is_flagged || !is_public;
        record.is_private_by_default = post.private && (!is_flagged || are_suggestions);
        report.assumed_private +=
            u64::from(post.private && !is_flagged && self.out.options.visibility != Visibility::Private);
        report.warn(Warning::UnreadablePoints, draft.has_unreadable_points);
        report.warn(Warning::UnusableDiscussions, has_unusable_discussion);
        report.warn(Warning::InvalidFlags, has_invalid_flag);
        match conventions.dates.read(&time) {
            Ok(time) => post.time = time,
            Err(_) => report.warn(Warning::UnreadableTimes, true),
        }
        if post.folder.is_empty() && folder_id.is_some() {
            let folder = |id: &Option<String>| self.folders.get(id.as_ref()?);
            // The depth is limited, because parent ids may form a cycle.
            let outward = std::iter::successors(folder(&folder_id), |(_, parent)| folder(parent))
                .take(MAX_FOLDER_DEPTH);
            post.folder = folder_path(outward.collect::<Vec<_>>().into_iter().rev().map(|(name, _)| name));
        }
        self.out.keep(record)
    }
}
