//! del.icio.us and Pinboard XML, and scraped profiles.

use tagcube_posts::{Site, XmlReader};

use super::Text;
use crate::Problem;
use crate::link::LinkKind;
use crate::read::Collector;

/// Whether the first element is `<posts>`, or the file stops before it has one.
pub fn is_xml(start: &str) -> bool {
    let mut elements = start.split('<').skip(1).filter(|tag| tag.starts_with(char::is_alphabetic));
    start.starts_with('<')
        && elements.next().map_or(start.starts_with("<?xml"), |root| root.starts_with("posts"))
}

pub fn read(text: Text, out: &mut Collector) -> Result<(), Problem> {
    let mut reader = XmlReader::new(text)?;
    let header = reader.header().clone();
    let is_profile = header.complete.is_some() || header.gone;
    out.reading.format = if is_profile { "profile" } else { "delicious-xml" };
    while let Some(mut record) = reader.next_record()? {
        if record.site == Some(Site::Pinboard) && !is_profile {
            out.reading.format = "pinboard-xml";
        }
        record.user = record.user.or_else(|| header.user.clone());
        record.source = record.source.or_else(|| header.source.clone());
        match LinkKind::of(&record.post.link) {
            LinkKind::Unusable => out.skip(),
            LinkKind::Plain if record.source.is_none() => out.skip(),
            LinkKind::Plain | LinkKind::Address => out.keep(record, || reader.line())?,
        }
    }
    out.reading.control_characters = reader.control_characters();
    out.reading.unreadable_times = reader.unreadable_times();
    out.reading.header = Some(header);
    Ok(())
}
