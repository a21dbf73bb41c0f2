//! The read side of tagcube, shared by the command line and the server.
//!
//! A front end opens a [`Dataset`], creates a [`View`] of it for the viewer, parses a [`Question`] with clap or serde,
//! and renders the rows of its answer. Only [`View::user`] decides who may see a private post.

mod cache;
mod dataset;
mod error;
mod facts;
mod feedback;
mod folder;
mod followed_entries;
mod follows;
mod inbox;
mod interests;
mod keys;
mod leaders;
mod live;
mod mutes;
mod params;
mod phrases;
mod questions;
mod resurface;
mod rows;
mod search;
mod tag_list;
mod text_model;
mod user;
mod view;

pub use dataset::Dataset;
pub use error::{Error, Unknown};
pub use facts::Facts;
pub use folder::DataFolder;
pub use follows::FollowRow;
pub use inbox::{DAILY_LINKS, Inbox, InboxEntry};
pub use interests::InterestRow;
pub use keys::Keys;
pub use live::LiveDataset;
pub use mutes::{HiddenLinks, MuteRow};
pub use params::{Length, PageNumber};
pub use questions::{
    duplicates::*, link::*, link_report::*, lists::*, popular::*, posts::*, recent::*, recommend::*,
    search::*, similar::*, suggest::*, tag::*, untagged::*,
};
pub use rows::{Health, LinkRef, LinkRow, Paged, PostRow, TagRow, Time, UserRow};
pub use search::excerpt::Excerpt;
pub use tag_list::join_tags;
// Types of other crates that appear in answers, so that a front end needs only this crate.
pub use tagcube_evaluation::stats::{Distribution, Month, Stats};
pub use tagcube_evaluation::{Figures, Lead, main_depth};
pub use tagcube_recommender::{Coverage, Freshness, Kind};
pub use tagcube_sentences::Error as ModelError;
pub use tagcube_store::{
    Access, Follow, FollowState, LinkState, Mute, MuteKind, NamedLink, Person, SESSION_SECONDS, Unsaved,
    is_untitled, new_secret, secret_hash,
};
pub use text_model::{TextModel, TextSettings, private_sentences, prune_vectors};
pub use user::{TypedTags, User};
pub use view::{Counts, Question, View, Viewer};
