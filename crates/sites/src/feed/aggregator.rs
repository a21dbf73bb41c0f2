//! Entries of link aggregators. Their feeds have no fields for the article, the discussion or the points, so each
//! program writes them into the entry's text in its own layout.

use tagcube_posts::{host_of, is_web_link};

use crate::feed::entry::Entry;

/// What an aggregator's entry says about the link that was submitted.
#[derive(Default)]
pub struct Submission {
    /// Set if the entry's own link may be the discussion.
    pub article: Option<String>,
    pub discussion: Option<String>,
    pub points: Option<i64>,
    pub comments: Option<i64>,
    /// What the submitter wrote, without the aggregator's own lines.
    pub text: Option<String>,
}

impl Submission {
    /// `None` if the entry is not an aggregator's.
    pub fn of(entry: &Entry) -> Option<Self> {
        let found =
            [reddit, lemmy, labelled_lines, comments_elsewhere].iter().find_map(|read| read(entry))?;
        Some(Self { article: found.article.filter(|link| is_web_link(link)), ..found })
    }
}

/// `TEXT submitted by /u/NAME [link] [comments]`, where the last two are links.
fn reddit(entry: &Entry) -> Option<Submission> {
    let [.., (link_label, article), (comments_label, discussion)] = &entry.text.links[..] else {
        return None;
    };
    if (link_label.as_str(), comments_label.as_str()) != ("[link]", "[comments]") {
        return None;
    }
    let text = entry.text.joined();
    Some(Submission {
        article: Some(article.clone()),
        discussion: Some(discussion.clone()),
        text: Some(text.rsplit_once("submitted by").map_or("", |(written, _)| written.trim()).into()),
        ..Submission::default()
    })
}

/// The lines `submitted by NAME to COMMUNITY`, `12 points | 3 comments` and the article's address, and then the text.
/// The article is the enclosure, or in older versions the entry's link.
fn lemmy(entry: &Entry) -> Option<Submission> {
    let [byline, figures, rest @ ..] = &entry.text.lines[..] else { return None };
    let (points, comments) = figures.split_once(" | ").filter(|_| byline.starts_with("submitted by "))?;
    let (_, discussion) = entry.text.links.iter().find(|(label, _)| label == comments)?;
    let article = entry.enclosure.as_ref().or(entry.links.first());
    let written =
        rest.iter().map(String::as_str).filter(|line| article.is_none_or(|article| article != line));
    Some(Submission {
        article: article.cloned(),
        discussion: Some(discussion.clone()),
        points: Some(points.strip_suffix(" points")?.parse().ok()?),
        comments: comments.strip_suffix(" comments")?.parse().ok(),
        text: Some(written.collect::<Vec<_>>().join(" ")),
    })
}

/// Lines such as `Comments URL: ADDRESS` and `Points: 12`, as hnrss and Tildes write them.
fn labelled_lines(entry: &Entry) -> Option<Submission> {
    let mut found = Submission::default();
    let mut written = Vec::new();
    for line in &entry.text.lines {
        match line.split_once(": ") {
            Some(("Article URL" | "Link URL", address)) => found.article = Some(address.into()),
            Some(("Comments URL", address)) => found.discussion = Some(address.into()),
            Some(("Points" | "Votes", number)) => found.points = number.parse().ok(),
            Some(("# Comments" | "Comments", number)) => found.comments = number.parse().ok(),
            _ => written.push(line.as_str()),
        }
    }
    found.discussion.is_some().then(|| Submission { text: Some(written.join(" ")), ..found })
}

/// The article is the entry's link, and `<comments>` is on another site, as on Lobsters and Hacker News. A blog's
/// own comment section is not a discussion in this sense.
fn comments_elsewhere(entry: &Entry) -> Option<Submission> {
    let (article, discussion) = (entry.links.first()?, entry.comments_page.as_ref()?);
    let written = entry.text.lines.iter().map(String::as_str).filter(|line| *line != "Comments");
    (host_of(article) != host_of(discussion)).then(|| Submission {
        article: Some(article.clone()),
        discussion: Some(discussion.clone()),
        points: None,
        comments: entry.comment_count,
        text: Some(written.collect::<Vec<_>>().join(" ")),
    })
}
