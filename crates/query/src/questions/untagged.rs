//! Tags for the posts that someone left untagged.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use tagcube_posts::Post;
use tagcube_recommender::untagged::PersonalTagger;
use tagcube_store::Account;

use crate::error::Error;
use crate::user::User;
use crate::view::View;

/// The default threshold: a tag is suggested if it is at least as likely to be right as wrong.
pub const LEAST_CHANCE: f32 = 0.5;

/// A row of `suggest-tags --untagged`. It has every field that `import` needs to add the tag to the same post.
#[derive(Default, Serialize)]
pub struct TagForPost {
    /// The account's name within its `source`.
    pub user: String,
    pub link: String,
    pub rank: usize,
    pub tag: String,
    /// The estimated probability that the person would have chosen this tag.
    pub score: f32,
    /// The title as the person wrote it. A fetched one would be stored with the post by `import`, and perhaps published.
    pub title: String,
    pub source: String,
    pub private: bool,
    /// The title to show, which may be a fetched one.
    #[serde(skip)]
    pub label: String,
}

impl View {
    /// Up to `n` likely tags for each untagged post that the viewer may see, newest post first. A post's list may be
    /// empty.
    pub fn untagged(&self, user: &User, n: usize, least_chance: f32) -> Result<Vec<Vec<TagForPost>>, Error> {
        let (mut posts, others) = (self.posts_with_accounts(user)?, self.dataset.suggester(None)?);
        let with_sources = Vec::from_iter(posts.iter().map(|(account, post)| (&*account.source, post)));
        let tagger = PersonalTagger::new(&with_sources, &user.profile, &others);
        posts.retain(|(_, post)| post.tags.is_empty());
        posts.sort_by_key(|(_, post)| Reverse(post.time));
        let written = self.written_titles(user, &posts)?;
        let with_tags = |(Account { id, source, name, .. }, post): (Account, Post)| {
            let title = written.get(&(id.0, post.link.clone())).unwrap_or(&post.title);
            let likely =
                tagger.suggest(&source, &post).into_iter().take_while(|&(_, chance)| chance >= least_chance);
            let row = |(rank, (tag, score)): (usize, (&str, f32))| TagForPost {
                user: name.clone(),
                link: post.link.clone(),
                rank,
                tag: tag.into(),
                score,
                title: title.clone(),
                label: post.title.clone(),
                source: source.clone(),
                private: post.private,
            };
            (1..).zip(likely.take(n)).map(row).collect()
        };
        Ok(posts.into_par_iter().map(with_tags).collect())
    }

    /// The stored titles in the accounts of these posts, by account and link. Only the owner's view has other titles.
    fn written_titles(
        &self,
        user: &User,
        posts: &[(Account, Post)],
    ) -> Result<HashMap<(i64, String), String>, Error> {
        let mut titles = HashMap::new();
        self.folder().read(|snapshot| {
            for id in posts.iter().map(|(account, _)| account.id).unique().filter(|_| user.is_own) {
                titles.extend(
                    snapshot.written_posts(id)?.into_iter().map(|post| ((id.0, post.link), post.title)),
                );
            }
            Ok(())
        })?;
        Ok(titles)
    }
}
