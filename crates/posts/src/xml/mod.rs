//! The XML format of del.icio.us's `posts/all`. Pinboard uses it too, and tagcube stores scraped profiles in it.
//!
//! tagcube adds some attributes. On the root they are `source`, `kind`, `complete`, `gone`, `shown`, `since`,
//! `withdrawn` and `version`. On a post they are `exact_tags` and `folder` (both JSON arrays), `site`, `user`,
//! `source`, `points`, `comments`, `discussion` and `counted`, which is when the points and comments were read.

mod header;
mod read;
mod write;

use std::io::{self, Read, Write};

pub use header::{Window, XmlHeader};
pub use read::{Repairs, XmlError, XmlReader};
pub use write::XmlWriter;

use crate::post::{Post, Record};
use crate::reader::TextReader;

/// One user's whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The owner, and how completely the posts were read.
    pub header: XmlHeader,
    /// In the file's order.
    pub posts: Vec<Post>,
}

impl Profile {
    /// Reads a UTF-8 file, such as [`Self::write`] produces.
    pub fn read(bytes: impl Read) -> Result<Self, XmlError> {
        let mut reader = XmlReader::new(TextReader::new(bytes))?;
        let mut posts = Vec::new();
        while let Some(record) = reader.next_record()? {
            posts.push(record.post);
        }
        Ok(Self { header: reader.header().clone(), posts })
    }

    /// Writes the posts in order, without the characters that XML forbids. It makes many small writes, so buffer `out`.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut writer = XmlWriter::new(out, &self.header, self.posts.len() as u64)?;
        for post in &self.posts {
            writer.write(&Record { post: post.clone(), ..Record::default() })?;
        }
        writer.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::post::Site;

    fn records(xml: &str) -> Result<Vec<Record>, XmlError> {
        let mut reader = XmlReader::new(TextReader::new(xml.as_bytes()))?;
        std::iter::from_fn(|| reader.next_record().transpose()).collect()
    }

    #[test]
    fn writes_the_syntax_of_the_api() {
        let header = XmlHeader {
            user: Some("alice".into()),
            source: Some("demo".into()),
            update: Some(1_145_954_602),
            complete: Some(true),
            ..XmlHeader::default()
        };
        let post = Post {
            link: "abc".into(),
            title: "<\"日本\" &\u{1}\n".into(),
            tags: vec!["a b".into(), "c".into()],
            time: Some(86_400),
            ..Post::default()
        };
        let mut xml = Vec::new();
        Profile { header, posts: vec![post] }.write(&mut xml).unwrap();
        // The hash is RFC 1321's test vector.
        let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<posts user="alice" tag="" update="2006-04-25T08:43:22Z" total="1" source="demo" complete="yes" version="1">
  <post href="abc" description="&lt;&quot;日本&quot; &amp;&#10;" extended="" tag="a_b c" time="1970-01-02T00:00:00Z" hash="900150983cd24fb0d6963f7d28e17f72" exact_tags="[&quot;a b&quot;,&quot;c&quot;]"/>
</posts>
"#;
        assert_eq!(String::from_utf8(xml).unwrap(), expected);
    }

    #[test]
    fn a_broken_file_is_refused_with_its_line() {
        for (xml, expected) in [
            ("<posts>\n<post href='a'/>\n", "line 3: the file ends before </posts>"),
            ("<posts>\n<post href='a", "line 2: "),
            ("<posts>\n\n<post href='a\n<post href='b'/></posts>", "line 3: "),
            ("<posts>\n<post href='a'/>\n<posts></posts>", "line 3: another <posts>"),
            ("<posts/>\n<posts/>", "line 2: more follows </posts>"),
            ("<result code='denied'/>", "line 1: the root is <result>"),
            ("<posts version='2' complete='yes'/>", "a newer tagcube"),
            (&format!("<posts>{}", "<a>".repeat(999)), "line 1: elements nest deeper"),
        ] {
            let error = records(xml).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }

    #[test]
    fn control_characters_are_dropped_raw_or_escaped() {
        let read = records("<posts><post href='a' description='b\u{8}c&#11;d&#0;e'/></posts>").unwrap();
        assert_eq!(read[0].post.title, "bcde");
    }

    #[test]
    fn a_privacy_flag_that_is_not_understood_hides_the_post() {
        for (flag, private) in [
            ("", false),
            ("shared='yes'", false),
            ("shared='NO'", true),
            ("private='yes' shared='yes'", true),
            ("shared='friends'", true),
        ] {
            let read = records(&format!("<posts><post href='a' {flag}/></posts>")).unwrap();
            assert_eq!(read[0].post.private, private, "{flag}");
        }
    }

    #[test]
    fn pinboard_is_told_from_delicious() {
        for (xml, site) in [
            ("<posts user='a'><post href='a' shared='yes'/></posts>", Some(Site::Pinboard)),
            ("<posts user='a' tag=''><post href='a' shared='yes'/></posts>", None),
            ("<posts user='a'><post href='a'/></posts>", None),
            ("<posts tag='' kind='shaarli'><post href='a'/></posts>", Some(Site::Shaarli)),
        ] {
            assert_eq!(records(xml).unwrap()[0].site, site, "{xml}");
        }
    }
}
