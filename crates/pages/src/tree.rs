//! Parses HTML in bounded time and memory.
//!
//! html5ever takes time in proportion to size times depth, and to the square of a tag's number of attributes. So a
//! filter between its tokeniser and its tree builder flattens what is nested too deeply, and parsing stops at a limit.
//! Whatever came before the limit is kept.

use std::cell::Cell;

use dom_query::{Document, NodeId};
use html5ever::buffer_queue::BufferQueue;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{Tracer, TreeBuilder};
use html5ever::{TokenizerResult, local_name};
use memchr::memchr2_iter;

use crate::attribute_cost::AttributeCost;

/// Real pages stay far below this, unless they leave tags unclosed.
const MAX_DEPTH: usize = 100;
/// Enough for many times the text that is kept.
const MAX_NODES: usize = 60_000;
/// The most words in one tag or comment, such as a drawing.
const MAX_TAG_WORDS: u64 = 30_000;
const PIECE_BYTES: usize = 1024;

/// The attributes that this crate or Readability reads.
const USED_ATTRIBUTES: [&str; 16] = [
    "aria-hidden",
    "aria-modal",
    "class",
    "content",
    "hidden",
    "href",
    "id",
    "itemprop",
    "lang",
    "name",
    "property",
    "rel",
    "role",
    "style",
    "title",
    "type",
];
/// The parser copies the attributes of an unclosed element into each paragraph that follows it.
const MAX_ATTRIBUTE_BYTES: usize = 2048;

pub fn parse(html: &str) -> Document {
    let filter = Filter {
        builder: TreeBuilder::new(Document::default(), Default::default()),
        is_in_code: Cell::new(false),
        is_after_block: Cell::new(false),
        has_new_token: Cell::new(false),
    };
    let tokenizer = Tokenizer::new(filter, Default::default());
    let input = BufferQueue::default();
    let (mut rest, mut cost) = (html, AttributeCost::default());
    while !rest.is_empty()
        && tokenizer.sink.builder.sink.tree.len() < MAX_NODES
        && !cost.exceeds(MAX_TAG_WORDS)
    {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        input.push_back(piece.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        if tokenizer.sink.is_in_code.get() {
            rest = without_code(piece, rest);
        }
        cost.add(piece, tokenizer.sink.has_new_token.take());
    }
    tokenizer.end();
    tokenizer.sink.builder.sink
}

/// Skips the start of `rest`, which continues a script, as far as it cannot affect where that script ends. The tokeniser is
/// slow at scripts, and many pages have hundreds of kilobytes of them.
fn without_code<'a>(piece: &str, rest: &'a str) -> &'a str {
    let is_in_tag = piece.bytes().rev().take("</script>".len()).any(|byte| b"<-".contains(&byte));
    if is_in_tag {
        return rest;
    }
    let is_significant = |&at: &usize| rest[at..].starts_with('<') || rest[..at].ends_with("--");
    let end = memchr2_iter(b'<', b'>', rest.as_bytes()).find(is_significant).unwrap_or(rest.len());
    &rest[rest[..end].trim_end_matches('-').len()..]
}

struct Filter {
    builder: TreeBuilder<NodeId, Document>,
    /// Inside a script or a style sheet, whose text is dropped. It is half of a typical page.
    is_in_code: Cell<bool>,
    /// After the tag of a common block, where white space means nothing. Indentation would be a third of the nodes.
    is_after_block: Cell<bool>,
    has_new_token: Cell<bool>,
}

impl Filter {
    /// Whether a start tag may enter the tree.
    fn admits(&self, tag: &Tag) -> bool {
        let open = OpenElements::default();
        self.builder.trace_handles(&open);
        // These hold no other elements. Without its start tag, a script would be read as text.
        let is_leaf = matches!(&*tag.name, "script" | "style" | "title" | "meta" | "link" | "br")
            && !self.builder.adjusted_current_node_present_but_not_in_html_namespace();
        open.0.get() < MAX_DEPTH || is_leaf
    }
}

impl TokenSink for Filter {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if matches!(token, Token::ParseError(_)) {
            return TokenSinkResult::Continue;
        }
        self.has_new_token.set(true);
        let token = match token {
            Token::CommentToken(_) => return TokenSinkResult::Continue,
            Token::CharacterTokens(_) if self.is_in_code.get() => return TokenSinkResult::Continue,
            Token::CharacterTokens(text) if self.is_after_block.get() && text.trim_ascii().is_empty() => {
                return TokenSinkResult::Continue;
            }
            // A space keeps the words on both sides apart.
            Token::TagToken(tag) if tag.kind == TagKind::StartTag && !self.admits(&tag) => {
                Token::CharacterTokens(" ".into())
            }
            Token::TagToken(mut tag) => {
                tag.attrs.retain(|attribute| {
                    USED_ATTRIBUTES.contains(&&*attribute.name.local)
                        && attribute.value.len() <= MAX_ATTRIBUTE_BYTES
                });
                self.is_after_block.set(matches!(
                    &*tag.name,
                    "div" | "li" | "ul" | "p" | "tr" | "td" | "section" | "option"
                ));
                let is_code = matches!(tag.name, local_name!("script") | local_name!("style"));
                let result = self.builder.process_token(Token::TagToken(tag), line);
                self.is_in_code.set(is_code && matches!(result, TokenSinkResult::RawData(_)));
                return result;
            }
            token => token,
        };
        self.is_after_block.set(false);
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// Counts the elements that the tree builder has open, or is going to reopen.
#[derive(Default)]
struct OpenElements(Cell<usize>);

impl Tracer for OpenElements {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
    }
}
