//! The features of a candidate tag.

use crate::model::features;

/// What the features of one tag are computed from. The extractor collects its sums in the fields of the features
/// that they become.
pub(crate) struct TagCandidate<'a> {
    /// The sums for this tag.
    pub sums: &'a TagFeatures,
    /// The values that are the same for every tag.
    pub common: &'a TagFeatures,
    /// How many users use the tag, and how many links have it.
    pub users: f32,
    pub links: f32,
}

features! {
    TagFeatures from tag: TagCandidate {
        /// The share of the link's savers who gave it the tag.
        on_link: Root = tag.sums.on_link;
        /// The same share, with more weight for savers who use the person's tags.
        on_link_by_peers: Root = tag.sums.on_link_by_peers;
        /// Base-level activation (Kowald et al.), relative to the person's most active tag.
        activation: Root = tag.sums.activation;
        /// The tag's use in the person's recent posts, with weights that fade slowly and quickly.
        lately: Root = tag.sums.lately;
        just_now: Root = tag.sums.just_now;
        /// The tag's use in the person's posts that resemble the link, by their own tags and by other people's.
        on_similar: Root = tag.sums.on_similar;
        on_similar_to_others: Root = tag.sums.on_similar_to_others;
        /// How often the person gives this tag to links to which other people gave this link's tags.
        translation: Root = tag.sums.translation;
        /// How reliably the tag is meant, if the link's title, address or folder mentions it.
        in_words: Root = tag.sums.in_words;
        /// The tag's share of everyone's links on the same site, and of the person's own.
        on_host: Root = tag.sums.on_host;
        on_own_host: Root = tag.sums.on_own_host;
        /// The share of the person's posts that have the tag.
        uses: Root = tag.sums.uses;
        on_link_lately: Root = tag.sums.on_link_lately;
        log_on_link: Raw = (tag.sums.on_link * tag.common.log_savers.exp_m1()).ln_1p();
        log_uses: Raw = (tag.sums.uses * tag.common.log_posts.exp_m1()).ln_1p();
        on_last_post: Raw = tag.sums.on_last_post;
        log_posts_since: Raw = tag.sums.log_posts_since;
        log_seconds_since: Raw = tag.sums.log_seconds_since;
        /// How often the person gave the tag when others had given it to the same link.
        adoption: Raw = tag.sums.adoption;
        /// How often others had given the tag to one of the person's links.
        log_offers: Raw = tag.sums.log_offers;
        agreement: Root = (tag.sums.on_link * tag.sums.activation).sqrt();
        log_users: Raw = tag.users.ln_1p();
        /// High for one person's private label, and low for a common word.
        log_uses_per_user: Raw = (tag.links / tag.users.max(1.0)).ln_1p();
        log_savers: Raw = tag.common.log_savers;
        log_posts: Raw = tag.common.log_posts;
        log_idle: Raw = tag.common.log_idle;
        tags_per_post: Raw = tag.common.tags_per_post;
        /// The share of the person's tags that others had given the same link.
        conformity: Raw = tag.common.conformity;
        /// The share of the person's tags that repeat those of their previous post.
        repetition: Raw = tag.common.repetition;
        /// How much the person's last post resembles the link.
        last_post_likeness: Raw = tag.common.last_post_likeness;
        /// The tag's share among the person's posts, and among everyone's links, whose titles are most similar.
        on_own_alike: Root = tag.sums.on_own_alike;
        on_alike: Root = tag.sums.on_alike;
    }
}

impl TagFeatures {
    /// The logit before any training. The weights were chosen by hand.
    pub fn fixed_logit(&self) -> f32 {
        3.5 * self.on_link
            + 2.0 * self.activation
            + self.lately
            + 2.0 * self.on_similar
            + 4.0 * self.in_words
            + 3.0 * self.on_own_alike
            + 1.5 * self.on_alike
            + 2.0 * self.on_host
            + 2.0 * self.on_own_host
            + 0.05 * self.log_users
    }
}
