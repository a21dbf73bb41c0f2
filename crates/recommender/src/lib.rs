//! Stage 4 of tagcube: from people's posts to a [`Cube`], and from the cube to recommended links, suggested
//! tags and similarities.
//!
//! ```
//! use tagcube_posts::Post;
//! use tagcube_recommender::rank::neighbours::Uhu;
//! use tagcube_recommender::{Cube, Index, Posts, Profile, Recommender, Scope, Settings};
//!
//! let mut posts = Posts::default();
//! for (user, link) in [("ann", "ferns"), ("bob", "ferns"), ("bob", "moss"), ("cy", "trams")] {
//!     posts.add(user, "local", Post { link: format!("http://{link}.example/"), ..Post::default() });
//! }
//! let now = 1_800_000_000;
//! let index = Index::new(Cube::build(&posts, &Settings::default(), now)?);
//! let cube = index.cube();
//!
//! let recommender = Recommender::new(&index, &Uhu { binary: true, ..Uhu::default() }.into())?;
//! let ann = Profile::of_user(cube, cube.find_user("ann")?);
//! let first = &recommender.recommend(&ann, 1, &Scope::default())[0];
//! assert_eq!(cube.name(first.link), "http://moss.example/");
//! assert_eq!(first.why, "saved by bob, who shares 1 of your links");
//! # Ok::<(), tagcube_recommender::Error>(())
//! ```
//!
//! With a store, [`Index::open`] keeps the cube in a file that is mapped and not loaded, and [`Profile::of_owner`]
//! adds a person's private posts.
//!
//! The modules form layers, each of which uses only the ones before it: `storage`; [`sparse`]; `cube`; profiles,
//! feedback, points, follows, kernels and `list`; `content` and `model`; `blend`; `index`; [`rank`] and [`suggest`]; [`untagged`].
//! The default ranker's pipeline is in `blend::links`.

mod blend;
mod config;
mod content;
mod corpus;
mod cube;
mod error;
mod feedback;
mod fitting;
mod follows;
mod holdout;
mod hypergeometric;
mod index;
mod kernel;
mod list;
mod meaning;
mod model;
mod points;
mod profile;
pub mod rank;
mod settings;
mod similar_links;
pub mod sparse;
mod storage;
mod subject;
pub mod suggest;
pub mod untagged;
mod usage;

pub use blend::{Coverage, DailyLink, DailyRanker};
pub use content::words::is_topical;
pub use content::{
    InterestSummary, Pairing, Quotable, SentenceModel, is_stock_folder, sentence_of, subject_named,
    subjects_in,
};
pub use corpus::{Corpus, EachPost, Posts};
pub use cube::{AnyId, Cube, DAY, Kind, LinkId, PostId, Saved, TagId, UserId};
pub use error::Error;
pub use feedback::Feedback;
pub use fitting::{StreamCase, WeightFitter};
pub use follows::{EntryState, FollowedEntry, OLDEST_ENTRY_AGE};
pub use holdout::{Case, ndcg};
pub use index::{Freshness, Index, IndexStatus, Step};
pub use kernel::{Kernel, KernelOptions, Neighbour};
pub use list::{Change, Item, MovedSet, Scope};
pub use meaning::Meanings;
pub use points::{Popularities, Popularity, StoryPoints, story_points};
pub use profile::Profile;
pub use rank::{LinkRanker, Recommendation, Recommender};
pub use settings::Settings;
pub use similar_links::SimilarLinks;
pub use sparse::{Id, Row};
pub use subject::Subject;
pub use suggest::{Suggester, TagRanker};
pub use usage::Usage;
