//! Tags for the posts that someone left untagged.

use std::cmp::Reverse;

use rayon::prelude::*;
use tagcube_posts::Post;
use tagcube_recommender::untagged::PersonalTagger;

use super::suggest::Suggested;
use crate::error::Error;
use crate::user::User;
use crate::view::View;

/// A tag is suggested if it is at least as likely to be right as wrong.
pub const LEAST_CHANCE: f32 = 0.5;

pub struct UntaggedPost<'a> {
    pub title: String,
    /// Each score is the chance that the person would have given that tag. Empty if none is likely enough.
    pub tags: Vec<Suggested<'a>>,
}

impl View {
    /// Those that the viewer may see, newest first, each with up to `n` tags.
    pub fn untagged<'a>(
        &'a self,
        user: &User<'a>,
        n: usize,
        least_chance: f32,
    ) -> Result<Vec<UntaggedPost<'a>>, Error> {
        let (mut posts, others) = (self.posts_with_sources(user)?, self.dataset.suggester(None)?);
        let tagger = PersonalTagger::new(&Vec::from_iter(posts.iter().map(|(_, post)| post)), &others);
        posts.retain(|(_, post)| post.tags.is_empty());
        posts.sort_by_key(|(_, post)| Reverse(post.time));
        let with_tags = |(source, post): (String, Post)| {
            let likely =
                tagger.suggest(&source, &post).into_iter().take_while(|&(_, chance)| chance >= least_chance);
            let row = |(rank, (tag, score)): (usize, (&str, f32))| Suggested {
                user: user.name.clone(),
                link: post.link.clone(),
                rank,
                tag: tag.to_owned().into(),
                score,
            };
            UntaggedPost { tags: (1..).zip(likely.take(n)).map(row).collect(), title: post.title }
        };
        Ok(posts.into_par_iter().map(with_tags).collect())
    }
}
