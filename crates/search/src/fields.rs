//! How a post is stored as a document in the index.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use tagcube_posts::{Post, host_key, host_of, is_web_link, link_key, tag_key, without_fragment};
use tagcube_store::Account;
use tagcube_text::{fold, tokens, without_port};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{Index, TantivyDocument};
use twox_hash::XxHash3_64;

pub const LINK_ID: &str = "link_id";
pub const ACCOUNT: &str = "account";
pub const TIME: &str = "time";
pub const FINGERPRINT: &str = "fingerprint";
const TOKENIZER: &str = "words";
/// Words are cut to this many bytes. Longer ones are ids.
const MAX_WORD_LENGTH: usize = 64;

#[derive(Clone, Copy)]
pub struct Fields {
    pub title: Field,
    pub tag_words: Field,
    pub address: Field,
    pub note: Field,
    /// Each tag as one term. See [`tag_term`].
    pub tag: Field,
    /// The host and each of its parent domains.
    pub site: Field,
    /// The [`link_id`] of the link without its fragment.
    pub page_id: Field,
    pub link_id: Field,
    /// The time of the post, or 0 if it has none.
    pub time: Field,
    /// `account` and `link` are the post's key in the store. Everything that is displayed is read from the store.
    pub account: Field,
    pub link: Field,
    /// The rest are filled only in the index of a person's own posts.
    pub folder: Field,
    pub page_text: Field,
    pub fingerprint: Field,
}

impl Fields {
    pub fn new() -> (Self, Schema) {
        let indexing = TextFieldIndexing::default;
        let words =
            indexing().set_tokenizer(TOKENIZER).set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let whole = indexing().set_tokenizer("raw").set_fieldnorms(false);
        let [words, whole] = [words, whole].map(|how| TextOptions::default().set_indexing_options(how));
        let mut schema = Schema::builder();
        let fields = Self {
            title: schema.add_text_field("title", words.clone()),
            tag_words: schema.add_text_field("tag_words", words.clone()),
            address: schema.add_text_field("address", words.clone()),
            note: schema.add_text_field("note", words.clone()),
            tag: schema.add_text_field("tag", whole.clone()),
            site: schema.add_text_field("site", whole),
            page_id: schema.add_u64_field("page_id", INDEXED),
            link_id: schema.add_u64_field(LINK_ID, FAST),
            time: schema.add_i64_field(TIME, FAST),
            account: schema.add_i64_field(ACCOUNT, INDEXED | FAST),
            link: schema.add_text_field("link", STORED),
            folder: schema.add_text_field("folder", words.clone()),
            page_text: schema.add_text_field("page_text", words),
            fingerprint: schema.add_u64_field(FINGERPRINT, INDEXED | FAST),
        };
        (fields, schema.build())
    }

    pub fn document(&self, account: &Account, post @ Post { link, .. }: &Post) -> TantivyDocument {
        // Growing the document field by field would copy it several times.
        let mut document =
            TantivyDocument::with_capacity(4 * link.len() + post.title.len() + post.note.len() + 256);
        document.add_text(self.title, &post.title);
        document.add_text(self.address, readable(link));
        document.add_text(self.note, &post.note);
        for tag in &post.tags {
            document.add_text(self.tag_words, tag);
            document.add_text(self.tag, tag_term(tag));
        }
        if let Some(host) = host_of(link) {
            let site = site_term(&host);
            let starts = site.match_indices('.').map(|(dot, _)| dot + 1).take(MAX_LABELS);
            starts.chain([0]).for_each(|start| document.add_text(self.site, &site[start..]));
        }
        let id = link_id(link, &account.source);
        document.add_u64(self.page_id, page_id(link, id));
        document.add_u64(self.link_id, id);
        document.add_i64(self.time, post.time.unwrap_or(0));
        document.add_i64(self.account, account.id.0);
        document.add_text(self.link, link);
        document
    }
}

/// The DNS limit on labels. Each label adds a term, so a longer host would take quadratic space.
const MAX_LABELS: usize = 127;

/// A hash of a link that is the same for all its spellings. `source` matters only if the link is a plain id.
pub fn link_id(link: &str, source: &str) -> u64 {
    XxHash3_64::oneshot(link_key(link, source).as_bytes())
}

/// The [`link_id`] of a link without its fragment. `id` is that of the whole link.
pub fn page_id(link: &str, id: u64) -> u64 {
    let page = without_fragment(link);
    if page == link { id } else { link_id(page, "") }
}

/// A token as the index spells it.
pub fn word_term(token: &str) -> String {
    let mut word = String::new();
    write_word_term(token, &mut word);
    word
}

fn write_word_term(token: &str, word: &mut String) {
    let folded = fold(token);
    folded[..folded.floor_char_boundary(MAX_WORD_LENGTH)].clone_into(word);
}

/// A whole tag as the index spells it.
pub fn tag_term(tag: &str) -> String {
    fold(&tag_key(tag, false)).into_owned()
}

/// A host as the index spells it.
pub fn site_term(host: &str) -> String {
    without_port(&host_key(host)).to_owned()
}

/// The searchable text of a link: percent-decoded, and without the scheme, which every link has.
fn readable(link: &str) -> Cow<'_, str> {
    let rest = link.split_once("://").filter(|_| is_web_link(link)).map_or(link, |(_, rest)| rest);
    percent_decode_str(rest).decode_utf8_lossy()
}

/// Registers the tokenizer. An index on disk stores only the tokenizer's name.
pub fn with_tokenizer(index: Index) -> Index {
    index.tokenizers().register(TOKENIZER, Words);
    index
}

#[derive(Clone)]
struct Words;

struct WordStream<'a> {
    text: &'a str,
    token: Token,
}

impl Tokenizer for Words {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        WordStream { text, token: Token::default() }
    }
}

impl TokenStream for WordStream<'_> {
    fn advance(&mut self) -> bool {
        let (from, token) = (self.token.offset_to, &mut self.token);
        let Some(span) = tokens(&self.text[from..]).next() else { return false };
        (token.offset_from, token.offset_to) = (from + span.start, from + span.end);
        token.position = token.position.wrapping_add(1);
        write_word_term(&self.text[token.offset_from..token.offset_to], &mut token.text);
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
