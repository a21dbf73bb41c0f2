//! A link as hashed terms: its words, their character n-grams, its tags, and where it is.

use tagcube_text::{fold, is_unspaced, title_script};
use twox_hash::XxHash3_64;

use super::address::Address;
use super::subjects::{Field, Keyword, Subject};
use super::title::{SiteNames, own_title};
use super::words::{is_number, is_topical, is_vague, lowercase_start, word_hash, words};
use crate::cube::{Cube, LinkId, TagId};
use crate::sparse::best_ids;

/// How many of a link's most common tags are read.
const TAGS_READ: usize = 8;
/// This bounds the search for repeats among one link's words.
const WORDS_KEPT: usize = 100;

/// The text of a link or a post.
#[derive(Clone, Default)]
pub(crate) struct Text<'a> {
    pub link: &'a str,
    pub title: &'a str,
    pub tags: Vec<&'a str>,
    /// The folders that may name a topic.
    pub folders: Vec<&'a str>,
}

impl<'a> Text<'a> {
    pub fn of_link(cube: &'a Cube, link: LinkId, keeps: impl Fn(TagId) -> bool) -> Self {
        let tags = leading_tags(cube, link, keeps).into_iter().map(|tag| cube.name(tag)).collect();
        Self { link: cube.name(link), title: cube.title(link), tags, folders: Vec::new() }
    }

    /// Each tag and folder, hashed as a word is.
    pub(super) fn labels(&self) -> impl Iterator<Item = u32> {
        self.tags.iter().chain(&self.folders).map(|label| word_hash(&lowercase_start(label)))
    }
}

/// The kinds of term that a link can have several of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Block {
    /// Words of the title and the address.
    Words,
    /// Other words, from tags and folders. They are hashed like title words, so one person's tag can match
    /// another's title.
    TagWords,
    /// Runs of four characters, which join the forms of a word in any language.
    Grams,
    Tags,
}

pub(super) const BLOCKS: [Block; 4] = [Block::Words, Block::TagWords, Block::Grams, Block::Tags];

/// The kinds of term of which a link has at most one.
#[derive(Clone, Copy)]
pub(crate) enum Category {
    Site,
    Section,
    Domain,
    Suffix,
    PageKind,
    Script,
    Subject,
    Field,
}

pub(super) const CATEGORIES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub hash: u32,
    /// How many of the crowd's links have it. The crowd fills this in.
    pub frequency: u16,
    /// Whether it is a word that the link can be said to be about.
    pub is_topical: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Terms {
    pub(super) blocks: [Vec<Term>; BLOCKS.len()],
    pub(super) categories: [Option<Term>; CATEGORIES],
    /// The keywords among the topical words and the tags.
    pub(super) keywords: Vec<Keyword>,
    pub(super) subject: Option<Subject>,
    /// How many of the first words and n-grams are the title's.
    title_words: usize,
    title_grams: usize,
    /// A hash of the numbers in the title, which tell the parts of a series apart. 0 without any.
    pub(super) numbers: u32,
}

fn term(kind: u64, text: &str) -> Term {
    Term {
        hash: XxHash3_64::oneshot_with_seed(kind, text.as_bytes()) as u32,
        frequency: 0,
        is_topical: false,
    }
}

pub(super) fn field_term(field: Field) -> Term {
    term(2 << 8 | u64::from(field.number()), "")
}

fn site_term(address: &Address) -> Term {
    term(1, &address.host)
}

/// The hashes of the words of a tag, title or path that something can be about.
pub(crate) fn topical_hashes(text: &str, mut each: impl FnMut(u32)) {
    words(&lowercase_start(text)).filter(|word| is_topical(word)).for_each(|word| each(word_hash(word)));
}

/// The keys under which a link is indexed, apart from its tags: the site and the topical words of its [`Terms`].
/// This is much cheaper than building the terms.
pub(super) fn keys(link: &str, title: &str, site_names: &SiteNames, mut each: impl FnMut(u32)) {
    let address = Address::parse(link);
    address.iter().for_each(|address| each(site_term(address).hash));
    match (own_title(title, address.as_ref(), &[site_names]), &address) {
        ("", Some(address)) => topical_hashes(&address.path, each),
        (title, _) => topical_hashes(title, each),
    }
}

/// A link's most common tags among those that `keeps` allows.
pub(super) fn leading_tags(cube: &Cube, link: LinkId, keeps: impl Fn(TagId) -> bool) -> Vec<TagId> {
    best_ids(cube.tags_on(link).iter().filter(|&(tag, _)| keeps(tag)), TAGS_READ)
}

impl Terms {
    /// Without `grams` this is faster, and the result is enough for retrieval.
    pub(super) fn new(text: &Text, site_names: &[&SiteNames], grams: bool) -> Self {
        let room = [16, 2 * text.tags.len(), if grams { 80 } else { 0 }, text.tags.len()];
        let mut terms = Self { blocks: room.map(Vec::with_capacity), ..Self::default() };
        let address = Address::parse(text.link);
        let title = lowercase_start(own_title(text.title, address.as_ref(), site_names));
        terms.add_words(Block::Words, &title, true, grams);
        (terms.title_words, terms.title_grams) =
            (terms.block(Block::Words).len(), terms.block(Block::Grams).len());
        terms.categories[Category::Script as usize] =
            title_script(&title).map(|script| term(1 << 8 | u64::from(script), ""));
        let has_digit = |text: &&str| text.bytes().any(|byte| byte.is_ascii_digit());
        for number in Some(&*title).filter(has_digit).into_iter().flat_map(words).filter(has_digit) {
            terms.numbers = terms.numbers.wrapping_add(word_hash(number));
        }
        if let Some(address) = &address {
            terms.add_words(Block::Words, &lowercase_start(&address.path), title.is_empty(), grams);
            terms.add_words(Block::Words, address.name(), false, grams);
            let site = site_term(address);
            let section = term(site.hash.into(), &lowercase_start(address.section()));
            let (domain, suffix) = address.domain_and_suffix();
            let page_kind = term(4 << 8 | address.page_kind() as u64, "");
            let places = [site, section, term(2, domain), term(3, suffix), page_kind];
            terms.categories[..places.len()].copy_from_slice(&places.map(Some));
        }
        // A typed interest is nothing but a tag, and should find the other forms of its words.
        let grams = grams && text.link.is_empty();
        for (at, label) in text.tags.iter().chain(&text.folders).take(WORDS_KEPT).enumerate() {
            let label = lowercase_start(label);
            terms.add_words(Block::TagWords, &label, true, grams);
            terms.blocks[Block::Tags as usize].extend((at < text.tags.len()).then(|| term(4, &fold(&label))));
        }
        terms.subject = Subject::of(&terms.keywords);
        if let Some(subject) = terms.subject {
            terms.categories[Category::Subject as usize] =
                Some(term(3 << 8 | u64::from(subject.number()), ""));
            terms.categories[Category::Field as usize] = Some(field_term(subject.field()));
        }
        terms
    }

    fn add_words(&mut self, block: Block, text: &str, may_be_topical: bool, grams: bool) {
        let mut previous = None;
        for word in words(text) {
            let hash = word_hash(word);
            let keyword = may_be_topical
                .then(|| Keyword::ending_at(hash, previous.replace(hash), block == Block::TagWords))
                .flatten();
            self.keywords.extend(keyword.filter(|keyword| !self.keywords.contains(keyword)));
            if is_number(word) {
                continue;
            }
            let is_topical = may_be_topical && is_topical(word);
            let [own, of_tags, all_grams, _] = &mut self.blocks;
            if let Some(known) = own.iter_mut().chain(of_tags.iter_mut()).find(|known| known.hash == hash) {
                known.is_topical |= is_topical;
            } else if own.len() + of_tags.len() < WORDS_KEPT {
                if block == Block::Words { own } else { of_tags }.push(Term {
                    hash,
                    frequency: 0,
                    is_topical,
                });
                if grams {
                    add_grams(&fold(word), all_grams);
                }
            }
        }
    }

    pub(super) fn block(&self, block: Block) -> &[Term] {
        &self.blocks[block as usize]
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &Term> {
        self.block(Block::Words).iter().chain(self.block(Block::TagWords))
    }

    pub(super) fn topical_words(&self) -> impl Iterator<Item = &Term> {
        self.words().filter(|word| word.is_topical)
    }

    /// The topical words that are not vague.
    pub(super) fn specific_words(&self) -> impl Iterator<Item = &Term> {
        self.topical_words().filter(|word| !is_vague(word.hash))
    }

    pub(super) fn has_word(&self, hash: u32) -> bool {
        self.topical_words().any(|word| word.hash == hash)
    }

    pub(super) fn has_in_title(&self, hash: u32) -> bool {
        self.title_words().iter().any(|word| word.hash == hash)
    }

    pub(super) fn field(&self) -> Option<Field> {
        self.subject.map(Subject::field)
    }

    /// The hash of the link's site.
    pub(super) fn site(&self) -> Option<u32> {
        self.categories[Category::Site as usize].map(|site| site.hash)
    }

    /// The hashes by which a link can be found: its topical words and its site.
    pub(super) fn keys(&self) -> impl Iterator<Item = u32> {
        self.topical_words().map(|word| word.hash).chain(self.site())
    }

    pub(super) fn title_words(&self) -> &[Term] {
        &self.block(Block::Words)[..self.title_words]
    }

    /// Without a title, those of the address.
    pub(super) fn title_grams(&self) -> &[Term] {
        let grams = self.block(Block::Grams);
        if self.title_grams > 0 { &grams[..self.title_grams] } else { grams }
    }

    pub(super) fn all(&mut self) -> impl Iterator<Item = &mut Term> {
        self.blocks.iter_mut().flatten().chain(self.categories.iter_mut().flatten())
    }
}

/// A word's ends count as characters. In unspaced text a single character already has a meaning.
fn add_grams(word: &str, grams: &mut Vec<Term>) {
    let gram = |characters: u64| {
        let mixed = (characters ^ characters >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Term { hash: (mixed >> 32) as u32, frequency: 0, is_topical: false }
    };
    if word.starts_with(is_unspaced) {
        return grams.extend(word.chars().map(|c| gram(c.into())));
    }
    let mut last_four = u64::from(b' ');
    for (at, c) in word.chars().enumerate() {
        last_four = last_four << 16 | u64::from(c) & 0xffff;
        if at >= 2 {
            grams.push(gram(last_four));
        }
    }
    grams.push(gram(last_four << 16 | u64::from(b' ')));
}
