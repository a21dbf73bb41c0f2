//! XML with an element for each field: XBEL, which floccus, Konqueror and Midori write, and wallabag's export.

use tagcube_posts::RECORD_LIMIT;
use tagcube_posts::markup::{Tokens, UsedNames, unescape};

use crate::collector::Collector;
use crate::columns::Field;
use crate::conventions::RecordBuilder;
use crate::dialects::{Dialect, EXPORT};
use crate::draft::Draft;
use crate::error::Problem;
use crate::input::Text;
use crate::limits::{check_nesting, folder_path};

/// The element names that one program uses. An attribute is treated as a child of its element.
pub struct Schema {
    format: &'static str,
    bookmark: &'static str,
    /// For each field: the path from the bookmark to the element's parent, and the element's name.
    fields: &'static [(&'static str, &'static str, Field)],
    /// The elements that contain other elements. The content of any other element is text, even if it looks like
    /// markup.
    parents: &'static [&'static str],
}

pub const XBEL: Schema = Schema {
    format: "xbel",
    bookmark: "bookmark",
    fields: &[
        ("bookmark", "href", Field::Link),
        ("bookmark", "added", Field::Time),
        ("bookmark", "tags", Field::Tags),
        ("bookmark", "title", Field::Title),
        ("bookmark", "desc", Field::Note),
        ("folder", "title", Field::Folder),
    ],
    parents: &["xbel", "folder", "bookmark"],
};

pub const WALLABAG: Schema = Schema {
    format: "wallabag-xml",
    bookmark: "entry",
    fields: &[
        ("entry", "url", Field::Link),
        ("entry", "created_at", Field::Time),
        ("entry", "title", Field::Title),
        ("entry/tags", "entry", Field::Tag),
        ("entry/annotations/entry", "text", Field::Note),
    ],
    parents: &["result", "entry", "tags", "annotations"],
};

fn is_field(name: &str) -> bool {
    XBEL.fields.iter().chain(WALLABAG.fields).any(|field| field.1 == name)
}

pub fn read(text: Text, schema: &Schema, out: &mut Collector) -> Result<(), Problem> {
    let mut builder = RecordBuilder::new(Dialect { format: schema.format, ..EXPORT }, out);
    let mut tokens = Tokens::new(text, UsedNames { attribute: is_field, element: is_field })?;
    let field = |parent: &str, name: &str| {
        schema.fields.iter().find(|field| (field.0, field.1) == (parent, name)).map(|field| field.2)
    };
    // The open elements, the name of each that is a folder, and the open bookmark with its depth.
    let (mut open, mut folders) = (Vec::<String>::new(), Vec::new());
    let mut bookmark: Option<(usize, Draft)> = None;
    while let Some(token) = tokens.next(false)?.filter(|token| token.is_whole) {
        let (name, line, opens) = (token.name.to_owned(), token.line, token.opens());
        let from = bookmark.as_ref().map_or(open.len().saturating_sub(1), |(depth, _)| *depth);
        let wanted = field(&open[from..].join("/"), &name);
        if name == schema.bookmark && !token.is_end && bookmark.is_none() {
            let (_, draft) = bookmark.insert((open.len(), Draft::at(line)));
            draft.record.post.folder = folder_path(&folders);
            for (key, value) in token.attributes() {
                field(&name, key).inspect(|field| draft.set(*field, &unescape(value).0));
            }
        }
        if token.is_end && open.last() == Some(&name) {
            open.pop();
            folders.pop();
        } else if opens && wanted.is_none() && schema.parents.contains(&name.as_str()) {
            open.push(name.clone());
            folders.push(String::new());
            check_nesting(open.len(), line)?;
        } else if opens && wanted.is_none() {
            tokens.skip_content(&name)?;
        } else if opens {
            let after_tag = token.text.to_owned();
            let content = tokens.content(&name, &after_tag)?;
            match (wanted, &mut bookmark, folders.last_mut()) {
                (Some(Field::Folder), _, Some(folder)) => *folder = content.trim().into(),
                (Some(Field::Note), Some((_, draft)), _) => draft.add_note(content.trim()),
                (Some(field), Some((_, draft)), _) => draft.set(field, content.trim()),
                _ => {}
            }
        }
        if let Some((_, draft)) = bookmark.take_if(|(depth, _)| *depth == open.len()) {
            builder.push(draft)?;
        }
        if bookmark.is_none() {
            tokens.text.allow(RECORD_LIMIT);
        }
        if open.is_empty() && !name.is_empty() {
            if std::iter::from_fn(|| tokens.next(false).map(|next| next.map(|next| next.opens())).transpose())
                .any(|opens| !matches!(opens, Ok(false)))
            {
                return Err(Problem::at(
                    line,
                    format!("more follows </{name}>; keep one document to a file"),
                ));
            }
            return builder.flush();
        }
    }
    Err(Problem::at(
        tokens.text.line(),
        "the file ends before its root closes, so it is cut off or malformed",
    ))
}
