//! Reads a fetched web page: its title, its article's text, its language and its feeds. Nothing here does any I/O.
//!
//! ```
//! let html = "<title>Wood kilns</title><nav>Home</nav><p>A wood kiln is fired for three days.";
//! let content = tagcube_pages::extract(html.as_bytes(), None, &"https://clay.example/kilns".parse()?);
//! assert_eq!(content.title, "Wood kilns");
//! assert_eq!(content.text, "A wood kiln is fired for three days.");
//! # Ok::<(), url::ParseError>(())
//! ```

mod article;
mod attribute_cost;
mod content;
mod links;
mod plain;
mod title;
mod tree;

pub use article::MAX_TEXT_BYTES;
pub use attribute_cost::AttributeCost;
pub use content::{Content, extract};
pub use links::{feeds_named, rebased};
