//! Translates a [`Query`] into a tantivy query. The weights were chosen by reading results, not fitted.

use std::ops::Bound;
use std::slice;

use tagcube_posts::{host_of, link_key, without_fragment};
use tagcube_store::AccountId;
use tantivy::Term as Key;
use tantivy::query::{
    AllQuery, BooleanQuery, BoostQuery, ConstScoreQuery, DisjunctionMaxQuery, InvertedIndexRangeQuery, Occur,
    PhraseQuery, Query as Matcher, TermQuery,
};
use tantivy::schema::{Field, IndexRecordOption};

use crate::fields::{Fields, link_id, site_term, tag_term};
use crate::query::{Query, Term};

/// The weights of the BM25 scores of the title, the tags, the address, the note, the folder and the page's text.
const FIELD_WEIGHTS: [f32; 6] = [1.0, 0.8, 0.3, 0.4, 0.6, 0.05];
/// Where pages are searched, the bonus for a post that matches without its page. It outweighs any BM25 score.
const WITHOUT_PAGE_SCORE: f32 = 400.0;
/// The smaller bonus for a page that has the words in a row, if there are at least `MIN_WORDS_IN_A_ROW`. Many long
/// pages have the words of a remembered sentence somewhere.
const IN_A_ROW_SCORE: f32 = 200.0;
const MIN_WORDS_IN_A_ROW: usize = 3;
/// The weight of a match on the singular or plural of the typed word.
const OTHER_FORM_WEIGHT: f32 = 0.7;
/// The score of a prefix match. Nearly every whole-word match scores higher.
const PREFIX_SCORE: f32 = 0.5;
/// The score of the page whose address was typed. No match on words scores as high.
const PAGE_SCORE: f32 = 1000.0;
/// The score of the other pages of a site whose front page was typed.
const SITE_SCORE: f32 = 0.5;

type Part = Box<dyn Matcher>;

/// `accounts` are the accounts that the query's `user:` filters name. `has_pages` is whether the index holds any
/// page's text.
pub fn matcher(fields: &Fields, query: &Query, accounts: &[AccountId], has_pages: bool) -> BooleanQuery {
    let mut parts: Vec<Part> = query.terms.iter().map(|term| of_term(fields, term, has_pages)).collect();
    let mut filter = |keys: Vec<Key>| parts.push(scored(any(keys.into_iter().map(has).collect()), 0.0));
    query.tags.iter().for_each(|tag| filter(vec![Key::from_field_text(fields.tag, &tag_term(tag))]));
    if !query.sites.is_empty() {
        filter(query.sites.iter().map(|host| Key::from_field_text(fields.site, &site_term(host))).collect());
    }
    if !query.users.is_empty() {
        filter(accounts.iter().map(|account| Key::from_field_i64(fields.account, account.0)).collect());
    }
    if parts.is_empty() {
        // The query only excludes things.
        parts.push(Box::new(AllQuery));
    }
    let mut parts = Vec::from_iter(parts.into_iter().map(|part| (Occur::Must, part)));
    if has_pages && !query.terms.is_empty() {
        parts.push((Occur::Should, bonus(fields, &query.terms)));
    }
    BooleanQuery::new(parts)
}

fn bonus(fields: &Fields, terms: &[Term]) -> Part {
    let without_page =
        BooleanQuery::intersection(terms.iter().map(|term| of_term(fields, term, false)).collect());
    let mut bonuses = vec![scored(Box::new(without_page), WITHOUT_PAGE_SCORE)];
    let words = Vec::from_iter(terms.iter().flat_map(|term| term.words.clone()));
    if words.len() >= MIN_WORDS_IN_A_ROW {
        bonuses.push(scored(phrase(fields.page_text, &words), IN_A_ROW_SCORE));
    }
    Box::new(DisjunctionMaxQuery::new(bonuses))
}

/// A query for each tag and each term, with the same sites and users.
pub fn conditions(query: &Query) -> Vec<Query> {
    let base = Query { sites: query.sites.clone(), users: query.users.clone(), ..Query::default() };
    let tags = query.tags.iter().map(|tag| Query { tags: vec![tag.clone()], ..base.clone() });
    tags.chain(query.terms.iter().map(|term| Query { terms: vec![term.clone()], ..base.clone() })).collect()
}

fn of_term(fields: &Fields, term: &Term, with_page: bool) -> Part {
    let mut alternatives = Vec::new();
    for address in &term.addresses {
        let page = Key::from_field_u64(fields.page_id, link_id(without_fragment(address), ""));
        alternatives.push(scored(has(page), PAGE_SCORE));
        let is_front_page =
            !link_key(without_fragment(address), "").trim_start_matches('/').contains(['/', '?']);
        if let Some(host) = host_of(address).filter(|_| is_front_page) {
            alternatives.push(scored(has(Key::from_field_text(fields.site, &site_term(&host))), SITE_SCORE));
        }
    }
    if term.words.is_empty() {
        alternatives.push(has(Key::from_field_text(fields.tag, &tag_term(&term.typed))));
        return any(alternatives);
    }
    let of_post = [fields.title, fields.tag_words, fields.address, fields.note, fields.folder];
    for (field, weight) in of_post.into_iter().chain(with_page.then_some(fields.page_text)).zip(FIELD_WEIGHTS)
    {
        let weighted = |part, factor: f32| Box::new(BoostQuery::new(part, weight * factor)) as Part;
        alternatives.push(weighted(phrase(field, &term.words), 1.0));
        alternatives.extend(
            term.other_forms
                .iter()
                .map(|word| weighted(phrase(field, slice::from_ref(word)), OTHER_FORM_WEIGHT)),
        );
        alternatives
            .extend(term.prefix().map(|prefix| scored(with_prefix(field, prefix), weight * PREFIX_SCORE)));
    }
    any(alternatives)
}

fn phrase(field: Field, words: &[String]) -> Part {
    let keys: Vec<Key> = words.iter().map(|word| Key::from_field_text(field, word)).collect();
    match &keys[..] {
        [key] => Box::new(TermQuery::new(key.clone(), IndexRecordOption::WithFreqs)),
        _ => Box::new(PhraseQuery::new(keys)),
    }
}

fn with_prefix(field: Field, prefix: &str) -> Part {
    let [first, last] = [prefix, &format!("{prefix}{}", char::MAX)]
        .map(|word| Bound::Excluded(Key::from_field_text(field, word)));
    Box::new(InvertedIndexRangeQuery::new(first, last))
}

fn has(key: Key) -> Part {
    Box::new(TermQuery::new(key, IndexRecordOption::Basic))
}

fn any(parts: Vec<Part>) -> Part {
    Box::new(BooleanQuery::union(parts))
}

fn scored(part: Part, score: f32) -> Part {
    Box::new(ConstScoreQuery::new(part, score))
}
