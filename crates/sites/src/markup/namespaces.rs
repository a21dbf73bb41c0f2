//! Gives XML names the prefixes that feeds conventionally use, whichever prefixes a document has chosen.

use std::collections::HashMap;

/// The conventional prefix for each namespace, by its address without the scheme. RSS's own elements have none.
const KNOWN: [(&str, &str); 14] = [
    ("purl.org/rss/1.0", ""),
    ("backend.userland.com/rss2", ""),
    ("my.netscape.com/rdf/simple/0.9", ""),
    ("www.w3.org/2005/atom", "atom"),
    ("purl.org/atom/ns#", "atom"),
    ("purl.org/rss/1.0/modules/content", "content"),
    ("purl.org/dc/elements/1.1", "dc"),
    ("purl.org/dc/terms", "dcterms"),
    ("rssnamespace.org/feedburner/ext/1.0", "feedburner"),
    ("www.itunes.com/dtds/podcast-1.0.dtd", "itunes"),
    ("search.yahoo.com/mrss", "media"),
    ("www.w3.org/1999/02/22-rdf-syntax-ns#", "rdf"),
    ("purl.org/rss/1.0/modules/slash", "slash"),
    ("www.w3.org/1999/xhtml", "xhtml"),
];

/// The prefixes that a document has declared so far. Their scope is ignored, because no feed gives one prefix two
/// meanings.
#[derive(Default)]
pub struct Namespaces {
    conventional: HashMap<String, &'static str>,
    /// Whether the root is Atom's, whose elements then have no prefix.
    is_atom: Option<bool>,
}

impl Namespaces {
    /// Records the declarations among an element's attributes, and returns the element's conventional name. A name
    /// in an unknown namespace stays as it was written.
    pub fn name_of(&mut self, written: &str, attributes: &[(String, String)]) -> String {
        let (prefix, local) = written.split_once(':').unwrap_or(("", written));
        let is_root = self.is_atom.is_none();
        let is_atom = *self.is_atom.get_or_insert(local == "feed");
        let mut own_default = None;
        for (key, address) in attributes {
            if key == "xmlns" {
                own_default = conventional_prefix(address);
            } else if let Some(declared) = key.strip_prefix("xmlns:") {
                self.conventional.extend(conventional_prefix(address).map(|known| (declared.into(), known)));
            }
        }
        if is_root && !prefix.is_empty() {
            self.conventional.entry(prefix.into()).or_insert("");
        }
        let known = if prefix.is_empty() { own_default } else { self.conventional.get(prefix).copied() };
        match known {
            None => written.into(),
            Some(known) if known.is_empty() || is_root || (known == "atom" && is_atom) => local.into(),
            Some(known) => format!("{known}:{local}"),
        }
    }
}

fn conventional_prefix(address: &str) -> Option<&'static str> {
    let address = address.split_once("://")?.1.trim_end_matches('/');
    KNOWN.iter().find(|(known, _)| known.eq_ignore_ascii_case(address)).map(|(_, prefix)| *prefix)
}
