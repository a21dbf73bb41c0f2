//! What all stages of tagcube share: the [`Post`] record, the keys that decide when two links or two tags are the same,
//! text decoding, time parsing, and del.icio.us XML.
//!
//! ```
//! use tagcube_posts::{Post, Profile, XmlHeader};
//!
//! let post = Post { link: "http://a.example/?a&b".into(), tags: vec!["two words".into()], ..Post::default() };
//! let header = XmlHeader { user: Some("alice".into()), complete: Some(true), ..XmlHeader::default() };
//! let profile = Profile { header, posts: vec![post] };
//!
//! let mut xml = Vec::new();
//! profile.write(&mut xml)?;
//! assert_eq!(Profile::read(xml.as_slice())?, profile);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod json;
mod key;
pub mod markup;
mod nearest;
mod pasted;
mod post;
mod reader;
mod story;
mod text;
mod time;
mod xml;

pub use decode::{Decoder, WrongEncoding, declared_encoding, decode, encoding_named, preview};
pub use encoding_rs::Encoding;
pub use json::mend_json;
pub use key::{KEY_VERSION, host_key, host_of, is_web_link, link_hash, link_key, tag_key, without_fragment};
pub use nearest::nearest_names;
pub use pasted::{is_pasted_web_link, pasted_addresses};
pub use post::{Post, Record, Site};
pub use reader::{RECORD_LIMIT, TextError, TextReader};
pub use story::Story;
pub use text::{clipped, from_spreadsheet_cell, parse_flag, to_csv_cell};
pub use time::{DateOrder, TimeError, format_time, parse_duration, parse_time};
pub use xml::{Profile, Repairs, Window, XmlError, XmlHeader, XmlReader, XmlWriter};
