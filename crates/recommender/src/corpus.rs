//! What a cube is built from.

use tagcube_posts::Post;
use tagcube_store::People;

use crate::error::Error;

/// A callback that takes a user's name, the name of a source, and one of that user's posts from that source.
pub type EachPost<'a> = dyn FnMut(&str, &str, &Post) + 'a;

/// People's posts, all of them public.
pub trait Corpus {
    /// Calls `each` with every post, in any order. Grouping the posts by user saves memory.
    fn posts(&self, each: &mut EachPost) -> Result<(), Error>;
}

impl<F: Fn(&mut EachPost) -> Result<(), Error>> Corpus for F {
    fn posts(&self, each: &mut EachPost) -> Result<(), Error> {
        self(each)
    }
}

/// A corpus held in memory.
#[derive(Clone, Debug, Default)]
pub struct Posts(Vec<(String, String, Post)>);

impl Posts {
    /// Adds a post. `source` matters only to links that are plain ids.
    pub fn add(&mut self, user: &str, source: &str, mut post: Post) {
        post.tags.retain(|tag| tagcube_store::is_cube_tag(tag));
        self.0.push((user.to_owned(), source.to_owned(), post));
    }
}

impl Corpus for Posts {
    fn posts(&self, each: &mut EachPost) -> Result<(), Error> {
        self.0.iter().for_each(|(user, source, post)| each(user, source, post));
        Ok(())
    }
}

impl Corpus for People<'_> {
    fn posts(&self, each: &mut EachPost) -> Result<(), Error> {
        for person in self.everyone() {
            for account in &person.accounts {
                let each = |post: &Post| each(&person.name, &account.source, post);
                self.snapshot().visible_posts(account.id, self.policy(), each)?;
            }
        }
        Ok(())
    }
}
