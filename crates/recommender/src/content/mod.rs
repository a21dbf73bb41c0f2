//! The content of links: the words of their titles and addresses, their sites and their tags.
//!
//! Only 1% or 2% of a real reader's links are saved by anyone else, so the link that they want usually has one
//! saver, who is a stranger. This module retrieves such links and compares them with a person's own posts.
//!
//! | Step | Modules |
//! |---|---|
//! | A link becomes hashed terms | `words`, `address`, `title`, `subjects`, `terms` |
//! | Everyone's links are counted and indexed | `crowd`, `postings`, `term_matrix`, `index` |
//! | A person's posts are weighed against those | `sentences`, `history`, `taste`, `meaning`, `senses`, `interests`, `reactions` |
//! | Links are retrieved, compared and explained | `story`, `topic`, `quotes`, `reasons`, `matcher`, `similar`, `pairing` |
//!
//! Unless its comment says otherwise, a constant here either bounds time or was chosen on validation splits of real
//! readers' histories.

mod address;
mod crowd;
mod history;
mod index;
mod interests;
mod matcher;
mod meaning;
mod pairing;
mod postings;
mod quotes;
mod reactions;
mod reasons;
mod senses;
mod sentences;
mod similar;
mod story;
mod subjects;
mod taste;
mod term_matrix;
mod terms;
mod title;
mod topic;
pub(crate) mod words;

pub use self::history::is_stock_folder;
pub(crate) use self::history::topical_folders;
pub(crate) use self::index::{Content, ContentIndex, LinkTerms, has_text};
pub use self::interests::InterestSummary;
pub(crate) use self::matcher::{Matcher, Retrieval};
pub(crate) use self::meaning::{MeaningFit, imputed};
pub use self::pairing::Pairing;
pub(crate) use self::postings::ENTRIES_READ;
pub use self::quotes::Quotable;
pub(crate) use self::quotes::is_quoted;
pub(crate) use self::reasons::asked_for;
pub use self::sentences::SentenceModel;
pub(crate) use self::similar::LINKS_COMPARED;
pub(crate) use self::story::Headline;
pub use self::subjects::{subject_named, subjects_in};
pub(crate) use self::taste::{CategoryFit, Fit};
pub(crate) use self::terms::{Block, Category, Terms, Text, topical_hashes};
pub(crate) use self::title::own_words;
pub use self::title::sentence_of;
pub(crate) use self::words::word_hash;
