//! The contents of an index. Each part is computed when it is first needed.

use std::io;
use std::sync::{Arc, OnceLock};

use tagcube_store::{Policy, Snapshot};

use super::sketch::Sketch;
use crate::blend::{
    Context, Coverage, CubeSummary, DailyRanker, LinkBlend, LinkModel, SideInfo, TagModel, Topics,
};
use crate::content::{Content, ContentIndex, SentenceModel, sentence_of};
use crate::cube::{Cube, LinkId, TagId};
use crate::error::Error;
use crate::list::Scope;
use crate::points::{IndexedPoints, Popularities};
use crate::profile::Profile;
use crate::storage::{Reader, Spill, Stored, Writer, stored};

const MOST_TOPICS: usize = 10;

/// Everything that rankers need. Cloning shares it.
#[derive(Clone)]
pub struct Index(Arc<Contents>, Option<Arc<dyn SentenceModel>>);

struct Contents {
    origin: Origin,
    cube: Cube,
    points: IndexedPoints,
    side: OnceLock<SideInfo>,
    summary: OnceLock<CubeSummary>,
    content: OnceLock<Option<ContentIndex>>,
    link_model: OnceLock<LinkModel>,
    tag_model: OnceLock<TagModel>,
    trained_on: OnceLock<Sketch>,
}

stored!(Contents { origin, cube, points, side, summary, content, link_model, tag_model, trained_on });

/// The state of the store that a cube was read from.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Origin {
    pub revision: String,
    /// The accounts that were joined into the one user `me`.
    pub joined: Vec<i64>,
}

stored!(Origin as json);

/// The trained networks. They contain no ids of users, links or tags, so they can be reused for any cube with
/// mostly the same posts.
pub(super) struct Learned {
    link_model: LinkModel,
    tag_model: TagModel,
    trained_on: Sketch,
}

impl Index {
    /// An index in memory. It trains when `blend` is first used.
    pub fn new(cube: Cube) -> Self {
        Self::with_origin(cube, Origin::default(), IndexedPoints::default())
    }

    pub(super) fn with_origin(cube: Cube, origin: Origin, points: IndexedPoints) -> Self {
        let (side, summary, content, link_model, tag_model, trained_on) = Default::default();
        Self(
            Arc::new(Contents {
                origin,
                cube,
                points,
                side,
                summary,
                content,
                link_model,
                tag_model,
                trained_on,
            }),
            None,
        )
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// Computes every part that needs no training.
    pub(super) fn summarise(&self, spill: Spill) {
        rayon::join(
            || once(&self.0.content, || spill.keep(ContentIndex::new(self.cube()))),
            || self.summary(),
        );
    }

    /// Trains the networks. Each training split is nearly as large as the cube, so it is spilled to disk too.
    pub(super) fn train(&self, spill: Spill) {
        self.link_model(spill);
        self.tag_model(spill);
        self.learned();
    }

    /// Trains, unless that has been done.
    pub(super) fn learned(&self) -> Learned {
        Learned {
            link_model: self.link_model(Spill::default()).clone(),
            tag_model: self.tag_model(Spill::default()).clone(),
            trained_on: once(&self.0.trained_on, || Sketch::new(self.cube())).clone(),
        }
    }

    /// Reuses another index's networks, unless the posts have changed too much since they were trained.
    pub(super) fn adopt(&self, Learned { link_model, tag_model, trained_on }: Learned) -> bool {
        !Sketch::new(self.cube()).has_drifted_from(&trained_on)
            && self.0.link_model.set(link_model).is_ok()
            && self.0.tag_model.set(tag_model).is_ok()
            && self.0.trained_on.set(trained_on).is_ok()
    }

    /// The cube.
    pub fn cube(&self) -> &Cube {
        &self.0.cube
    }

    /// How the stories of the cube's last month compare by points, as of `snapshot`.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn popularities(&self, snapshot: &Snapshot, policy: Policy) -> Result<Popularities, Error> {
        self.0.points.current(self.cube(), snapshot, policy)
    }

    pub(crate) fn side(&self) -> &SideInfo {
        once(&self.0.side, || SideInfo::new(self.cube()))
    }

    fn summary(&self) -> &CubeSummary {
        once(&self.0.summary, || CubeSummary::new(self.cube(), self.side()))
    }

    /// The same index, in which `blend` also asks a sentence model. Nothing that is stored depends on the model.
    pub fn with_sentence_model(self, model: Arc<dyn SentenceModel>) -> Self {
        Self(self.0, Some(model))
    }

    pub(crate) fn by_words(&self) -> Self {
        Self(self.0.clone(), None)
    }

    fn content_index(&self) -> Option<&ContentIndex> {
        once(&self.0.content, || ContentIndex::new(self.cube())).as_ref()
    }

    pub(crate) fn content(&self) -> Option<Arc<Content>> {
        let content = Content::new(self.cube(), self.content_index()?);
        content.use_model(self.1.as_ref());
        Some(content.into())
    }

    /// Every link, the last saved first, unless none has a title or an address.
    pub fn newest_links(&self) -> &[LinkId] {
        self.content_index().map_or(&[], |index| &index.postings.newest)
    }

    /// The text that a sentence model reads for each of [`Self::newest_links`].
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = String> {
        self.newest_links().iter().map(|&link| sentence_of(self.cube().name(link), self.cube().title(link)))
    }

    /// A typed interest as the index spells it: a tag, or words that links are about. `None` if it is neither.
    pub fn interest(&self, typed: &str) -> Option<String> {
        let is_known = || self.by_words().content().is_some_and(|content| content.has_words(typed));
        self.cube()
            .tag(typed)
            .map(|tag| self.cube().name(tag).to_owned())
            .or_else(|| is_known().then(|| typed.to_lowercase()))
    }

    /// The part of a scope that is about a topic, by tags and titles. Commas separate topics, of which any will do.
    pub fn about(&self, scope: Scope, typed: &str) -> Scope {
        let (cube, content, mut links) = (self.cube(), self.by_words().content(), Vec::new());
        let whole = Some(typed.trim()).filter(|whole| whole.contains(',') && cube.tag(whole).is_some());
        for phrase in typed.split(',').map(str::trim).take(MOST_TOPICS).chain(whole) {
            links.extend(cube.tag(phrase).iter().flat_map(|&tag| cube.links_tagged(tag).ids));
            links.extend(content.iter().flat_map(|content| content.links_about(phrase)));
        }
        scope.about(cube, typed.trim(), links)
    }

    /// Prepares `blend` for drawing a day's links.
    pub fn daily_ranker(&self) -> DailyRanker {
        let mut blend = self.by_words().link_blend(false);
        // A person's interests and followed feeds need content, even if the cube is empty or has only plain ids.
        let of_any = || Content::new(self.cube(), &ContentIndex::of_any(self.cube())).into();
        blend.context.content.get_or_insert_with(of_any).prepare_for_daily_lists(self.1.as_ref());
        DailyRanker(blend)
    }

    /// How much of a profile this index can use. A post that shares no whole word with any link can still be
    /// similar to one, so a post also counts if one of `reasons` quotes it.
    pub fn coverage(&self, profile: &Profile, reasons: &[&str]) -> Coverage {
        self.by_words().link_blend(true).coverage(profile, reasons)
    }

    /// The tags that say most about a profile, the strongest first. For untagged posts they are guessed.
    pub fn interests(&self, profile: &Profile) -> Vec<TagId> {
        self.by_words()
            .link_blend(true)
            .preferences(profile)
            .topic(Topics::Own)
            .iter()
            .map(|&(tag, _)| tag)
            .collect()
    }

    /// Prepares `blend` for links. With `fixed`, it uses only the built-in weights and needs no training.
    pub(crate) fn link_blend(&self, fixed: bool) -> LinkBlend {
        let model = if fixed { LinkModel::default() } else { self.link_model(Spill::default()).clone() };
        let (cube, side, summary) = (self.cube().clone(), self.side().clone(), self.summary().clone());
        LinkBlend { context: Context { cube, side, summary, content: self.content() }, model }
    }

    fn link_model(&self, spill: Spill) -> &LinkModel {
        once(&self.0.link_model, || {
            LinkModel::learn(self.cube(), self.side(), self.by_words().content(), spill)
        })
    }

    pub(crate) fn tag_model(&self, spill: Spill) -> &TagModel {
        once(&self.0.tag_model, || {
            TagModel::learn(self.cube(), self.side(), self.by_words().content().as_deref(), spill)
        })
    }
}

/// Initialises a cell. `make` runs outside the cell's lock, because it uses the thread pool, and a pool thread that
/// waited on the cell could deadlock.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

impl Stored for Index {
    fn write(&self, out: &mut Writer) -> io::Result<()> {
        self.0.write(out)
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some(Self(Arc::new(Contents::read(from)?), None))
    }
}

impl<T: Stored> Stored for OnceLock<T> {
    fn write(&self, out: &mut Writer) -> io::Result<()> {
        self.get().ok_or_else(|| io::Error::other("the index is not complete"))?.write(out)
    }

    fn read(from: &mut Reader) -> Option<Self> {
        T::read(from).map(Self::from)
    }
}
