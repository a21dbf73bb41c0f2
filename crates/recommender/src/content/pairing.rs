//! Chooses the one of a person's posts that goes best with a list of links.

use tagcube_posts::Post;

use super::index::Content;
use super::similar::Weighted;
use super::terms::{Terms, Text};

/// What a common subject adds to the cosine of two titles. It outweighs one shared word, which may have two senses.
const SAME_SUBJECT: f32 = 0.3;

/// A post that goes with a list.
pub struct Pairing {
    /// Its position among the posts that were offered.
    pub post: usize,
    /// Its similarity to the nearest link of the list, which is 0 if they have nothing in common.
    pub score: f32,
    /// A keyword or subject that both have.
    pub topic: Option<&'static str>,
}

impl Content {
    /// `list` has the address and title of each link. Of equally good posts, the last is chosen.
    pub fn pairing(&self, posts: &[Post], list: &[(&str, &str)]) -> Option<Pairing> {
        let read =
            |link, title, tags| self.index.crowd.words(&Text { link, title, tags, folders: Vec::new() });
        let list = Vec::from_iter(list.iter().map(|&(link, title)| {
            let terms = read(link, title, Vec::new());
            (Weighted::new(terms.specific_words(), &self.idf), terms)
        }));
        let nearest = |(at, post): (usize, &Post)| {
            let tags = post.tags.iter().map(String::as_str).collect();
            let text = Text { link: &post.link, title: &post.title, tags, folders: Vec::new() };
            let own = self.index.crowd.words(&text);
            let pairings = list.iter().map(|(words, terms)| {
                let topic = common_topic(&own, terms);
                let score = words.cosine(own.specific_words()) + topic.map_or(0.0, |_| SAME_SUBJECT);
                Pairing { post: at, score, topic }
            });
            pairings.max_by(|a, b| a.score.total_cmp(&b.score))
        };
        posts.iter().enumerate().filter_map(nearest).max_by(|a, b| a.score.total_cmp(&b.score))
    }
}

/// `None` unless both have one subject. A keyword that both have is more specific than the subject's name.
fn common_topic(a: &Terms, b: &Terms) -> Option<&'static str> {
    let subject = a.subject.filter(|&subject| b.subject == Some(subject))?;
    let keyword = a.keywords.iter().find(|keyword| keyword.is_topic() && b.keywords.contains(keyword));
    Some(keyword.map_or(subject.name(), |keyword| keyword.text()))
}
