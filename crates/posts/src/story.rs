//! What a site reports about a posted link, as opposed to what the person who posted it wrote.

use unicode_normalization::UnicodeNormalization;

use crate::key::is_web_link;

/// Longer addresses of discussions are dropped. Real ones are about a hundred bytes long.
const MAX_DISCUSSION_LENGTH: usize = 2048;

/// A post's points, comments and discussion on its site. Unlike the rest of a post, they keep changing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Story {
    /// Votes, likes or stars. They can be negative on a site that has downvotes.
    pub points: Option<i32>,
    /// The number of comments.
    pub comments: Option<u32>,
    /// The address of the page with the comments. It is always http or https.
    discussion: Option<String>,
    /// When the figures were read from the site, in Unix seconds. A site's reader leaves it to the crawler.
    pub read_at: Option<i64>,
}

impl Story {
    /// The value for [`crate::Post::story`], which is `None` if nothing is known. Figures that are out of range count as
    /// unknown, and so does a discussion that is not an http or https address.
    pub fn new(points: Option<i64>, comments: Option<i64>, discussion: Option<&str>) -> Option<Box<Self>> {
        let is_usable = |address: &&str| {
            address.len() <= MAX_DISCUSSION_LENGTH
                && is_web_link(address)
                && !address.contains(|c: char| c.is_whitespace() || c.is_control())
        };
        let story = Self {
            points: points.and_then(|points| points.try_into().ok()),
            comments: comments.and_then(|comments| comments.try_into().ok()),
            discussion: discussion.map(str::trim).filter(is_usable).map(String::from),
            read_at: None,
        };
        (story != Self::default()).then(|| Box::new(story))
    }

    /// Reads a count as sites, spreadsheets and pandas write it: `1204`, `1,204`, `1.204`, `1 204`, `1204.0`, `1.204E+03` or
    /// `1.2k`. A count has no fraction, so a mark before three digits can only separate thousands.
    pub fn parse_count(text: &str) -> Option<i64> {
        let text = String::from_iter(text.nfkc()).replace('−', "-");
        if let Some(thousands) = text.strip_suffix(['k', 'K']) {
            let number =
                thousands.replace(',', ".").parse::<f64>().ok().filter(|number| number.is_finite())?;
            return Some((number * 1000.0).round() as i64);
        }
        let groups = text.split([',', '.', '\'', ' ']);
        let is_grouped = groups
            .clone()
            .skip(1)
            .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        let number: f64 =
            if is_grouped { String::from_iter(groups) } else { text.replace(',', ".") }.parse().ok()?;
        (number.fract() == 0.0).then_some(number as i64)
    }

    /// The http or https address of the page with the comments.
    pub fn discussion(&self) -> Option<&str> {
        self.discussion.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_web_address_is_a_discussion() {
        let long = format!("https://a.example/{}", "x".repeat(MAX_DISCUSSION_LENGTH));
        for address in ["javascript:alert(1)", "/item?id=1", "https://a.example/\u{1b}[2J", "", &long] {
            assert_eq!(Story::new(None, None, Some(address)), None, "{address}");
        }
        let story = Story::new(Some(-2), Some(-1), Some(" https://a.example/1\n")).unwrap();
        assert_eq!((story.points, story.comments), (Some(-2), None));
        assert_eq!(story.discussion(), Some("https://a.example/1"));
    }
}
