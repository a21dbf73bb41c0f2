//! What only a whole file shows: its tag separator, its kind of dates, whether its links are plain ids,
//! and whether it marks private posts at all. The first records are held back until that is settled.

use tagcube_posts::TimeError;

use crate::columns::{Field, Mapping};
use crate::dates::{Dates, order_shown_by};
use crate::draft::Draft;
use crate::error::excerpt;
use crate::link::{LinkKind, is_like_a_link, is_typed_address};
use crate::read::Collector;
use crate::tags::TagLists;
use crate::{Problem, Separator};

/// The bytes of drafts that are looked at: about 100,000 records, so all of anyone's own export.
const SAMPLE: usize = 48 << 20;

/// Whose file it is. One person's own export is private unless it marks its private posts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeper {
    Person,
    Public,
    /// Only a collection of several people's posts says whose each one is.
    PersonUnlessUsersAreNamed,
    /// In a column such as `shared`, a blank cell is no consent.
    MarksWhatIsPublic,
}

impl Keeper {
    pub fn with_columns(self, mapping: &Mapping) -> Self {
        if mapping.has(Field::Shared) { Self::MarksWhatIsPublic } else { self }
    }
}

/// What a reader knows of its file beforehand.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub tags: TagLists,
    pub keeper: Keeper,
    /// Its links may be plain ids, and a time column that cannot be read at all is an error.
    pub is_table: bool,
}

/// Turns drafts into records.
pub struct Refiner<'a, 'b> {
    dialect: Dialect,
    out: &'a mut Collector<'b>,
    sample: Vec<Draft>,
    weight: usize,
    settled: Option<Conventions>,
}

#[derive(Clone, Copy)]
struct Conventions {
    separator: Separator,
    dates: Dates,
    has_ids: bool,
    has_users: bool,
    is_private_by_default: bool,
}

impl<'a, 'b> Refiner<'a, 'b> {
    pub fn new(dialect: Dialect, out: &'a mut Collector<'b>) -> Self {
        Self { dialect, out, sample: Vec::new(), weight: 0, settled: None }
    }

    pub fn push(&mut self, draft: Draft) -> Result<(), Problem> {
        if let Some(conventions) = self.settled {
            return self.refine(draft, conventions);
        }
        self.weight += draft.weight();
        self.sample.push(draft);
        if self.weight > SAMPLE { self.flush() } else { Ok(()) }
    }

    /// Passes on what is held back. A reader calls it at the end of its file.
    pub fn flush(&mut self) -> Result<(), Problem> {
        if self.settled.is_none() {
            let conventions = self.settle()?;
            self.settled = Some(conventions);
            std::mem::take(&mut self.sample)
                .into_iter()
                .try_for_each(|draft| self.refine(draft, conventions))?;
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<Conventions, Problem> {
        let options = self.out.options;
        let has_link = |draft: &&Draft| LinkKind::of(&draft.record.post.link) != LinkKind::Unusable;
        let sample: Vec<&Draft> = self.sample.iter().filter(has_link).collect();
        let lists: Vec<&str> = sample.iter().map(|draft| draft.tag_list.as_str()).collect();
        let tags = options.tag_separator.map_or(self.dialect.tags, TagLists::Split);
        let separator = tags.separator(&lists);
        self.out.reading.split_at_spaces =
            separator == Separator::Space && !matches!(tags, TagLists::Split(_));
        let has_flags = self.sample.iter().any(|draft| draft.private.is_some());
        let has_users = sample.iter().any(|draft| draft.record.user.is_some());
        let hides_unflagged = match self.dialect.keeper {
            Keeper::Public => false,
            Keeper::Person => !has_flags,
            Keeper::PersonUnlessUsersAreNamed => !has_flags && !has_users,
            Keeper::MarksWhatIsPublic => true,
        };
        Ok(Conventions {
            separator,
            dates: Dates::of(&sample, options.date_order, self.dialect.is_table)?,
            has_ids: self.dialect.is_table
                && !sample.iter().any(|draft| is_typed_address(&draft.record.post.link)),
            has_users,
            is_private_by_default: hides_unflagged && !options.public,
        })
    }

    fn refine(&mut self, draft: Draft, conventions: Conventions) -> Result<(), Problem> {
        let Draft { line, mut record, tag_list, time, private } = draft;
        if conventions.has_ids && record.source.is_none() {
            record.source = Some(self.out.folder.to_owned());
        }
        let link = &record.post.link;
        let kind = LinkKind::of(link);
        let is_usable = match kind {
            LinkKind::Address => true,
            LinkKind::Plain => record.source.is_some() || (self.dialect.is_table && is_like_a_link(link)),
            LinkKind::Unusable => false,
        };
        let is_ownerless = conventions.has_users && record.user.is_none();
        if !is_usable || is_ownerless {
            self.out.reading.ownerless += u64::from(is_usable);
            self.out.skip();
            return Ok(());
        }
        self.out.reading.schemeless += u64::from(kind == LinkKind::Plain && record.source.is_none());
        // One more than may be, so that the collector refuses the record before it takes much memory.
        let tags = conventions.separator.split(&tag_list).take(crate::read::TAG_LIMIT + 1);
        record.post.tags.extend(tags.map(str::to_owned));
        record.post.private = private.unwrap_or(conventions.is_private_by_default);
        self.out.reading.assumed_private += u64::from(private.is_none() && record.post.private);
        match conventions.dates.read(&time) {
            Ok(time) => record.post.time = time,
            Err(TimeError::Ambiguous) => return Err(Problem::AmbiguousDate { line, value: excerpt(&time) }),
            Err(TimeError::Unreadable) if order_shown_by(&time).is_some() => {
                return Err(Problem::MixedDates { line, value: excerpt(&time) });
            }
            Err(TimeError::Unreadable) => self.out.reading.unreadable_times += 1,
        }
        self.out.keep(record, || line)
    }
}
