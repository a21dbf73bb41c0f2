//! Knowing a link by what it says: the words of its title and address, its site and its tags.
//!
//! Real readers share one or two in a hundred of their links with anyone, so the link that they want has one
//! saver, who is a stranger. This layer finds such links and scores them against a person's own posts.
//!
//! | Step | Modules |
//! |---|---|
//! | A link becomes hashed terms | `words`, `address`, `title`, `terms` |
//! | Everyone's links are counted and indexed | `crowd`, `postings`, `index` |
//! | A person's posts are weighed against those | `history`, `taste`, `interests`, `reactions`, `sentences` |
//! | Links are retrieved, compared and explained | `story`, `topic`, `reasons`, `matcher`, `similar` |
//!
//! Unless its comment says otherwise, a constant here was chosen on cuts of real readers' histories, or bounds time.

mod address;
mod crowd;
mod history;
mod index;
mod interests;
mod matcher;
mod postings;
mod reactions;
mod reasons;
mod sentences;
mod similar;
mod story;
mod taste;
mod terms;
mod title;
mod topic;
pub(crate) mod words;

pub use self::history::is_stock_folder;
pub(crate) use self::index::{Content, ContentIndex, LinkTerms, has_text};
pub(crate) use self::matcher::Matcher;
pub use self::reasons::Quotable;
pub(crate) use self::reasons::is_quoted;
pub use self::sentences::SentenceModel;
pub(crate) use self::sentences::filled_in;
pub(crate) use self::story::Headline;
pub(crate) use self::taste::{CategoryFit, Fit};
pub(crate) use self::terms::{Block, Category, Terms, Text, topical_hashes, word_hash};
pub(crate) use self::title::own_words;
pub use self::title::sentence_of;
