//! Shaarli's Atom feed.

use tagcube_gate::{Css, Element, LayoutError, Page, text_of};
use tagcube_posts::Post;

use crate::Leaf;

pub fn read(page: &Page) -> Result<Leaf, LayoutError> {
    let feed = page.xml(&["feed"])?;
    let anchor = Css::fixed("a[href]");
    let entries = feed.children("entry").map(|entry| bookmark(page, entry, &anchor));
    Ok(super::leaf(entries.collect::<Result<Vec<_>, _>>()?.into_iter()))
}

/// `None` for a note, which links to nothing but itself.
fn bookmark(page: &Page, entry: &Element, anchor: &Css) -> Result<Option<Post>, LayoutError> {
    let permalink = entry.text_of("id");
    let Some(mut link) = entry.child("link").and_then(|link| link.attribute("href")).map(str::to_owned)
    else {
        return Err(page.error("has an <entry> without a link: a changed format"));
    };
    let (note, footer) = split_footer(entry.text_of("content"));
    // In permalink mode the two links change places.
    if link == permalink {
        let footer = page.embedded_html(footer)?;
        match anchor.first(footer.root_element()).and_then(|anchor| anchor.attr("href")) {
            Some(direct) if direct != permalink => link = direct.to_owned(),
            _ => return Ok(None),
        }
    }
    // `term` is in lower case.
    let tags = entry.children("category").filter_map(|tag| tag.attribute("label").or(tag.attribute("term")));
    Ok(Some(Post {
        link,
        title: entry.text_of("title").to_owned(),
        note: text_of(page.embedded_html(note)?.root_element()),
        tags: super::tags(tags),
        time: super::time(entry.text_of("published")),
        ..Post::default()
    }))
}

/// Splits off the line break, dash and link that end every entry. The link's label is translated, so it
/// is known by its shape.
fn split_footer(content: &str) -> (&str, &str) {
    let is_footer = |footer: &str| {
        let line = footer.split_once('>').map_or("", |(_, line)| line.trim_start());
        ["&#8212;", "&mdash;", "—"].iter().any(|dash| line.starts_with(dash)) && line.ends_with("</a>")
    };
    let split = content.rfind("<br").map(|at| content.split_at(at));
    split.filter(|(_, footer)| is_footer(footer)).unwrap_or((content, ""))
}
