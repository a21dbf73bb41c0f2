//! A tag: its best links, and the people who use it most.

use serde::{Deserialize, Serialize};
use tagcube_recommender::Cube;

use crate::error::Error;
use crate::leaders::{top_columns, uses};
use crate::params::{Length, PageNumber};
use crate::rows::{LinkRef, LinkRow, Paged, TagRow, UserRow};
use crate::view::{Question, View};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AboutTag {
    pub name: String,
    #[serde(default)]
    pub n: Length,
    #[serde(default)]
    pub page: PageNumber,
}

/// In `best_links` and `best_users`, the counts are the number of posts with this tag.
#[derive(Serialize)]
pub struct TagDetails<'a> {
    pub tag: &'a str,
    pub users: usize,
    pub links: usize,
    pub best_links: Paged<LinkRow<'a>>,
    pub best_users: Vec<UserRow<'a>>,
}

impl Question for AboutTag {
    type Answer<'a> = TagDetails<'a>;

    fn answer<'a>(&self, view: &'a View) -> Result<TagDetails<'a>, Error> {
        let (cube, id) = (view.cube(), view.find(Cube::find_tag, &self.name)?);
        let TagRow { tag, users } = view.tag_row(id);
        let link = |link| LinkRow { users: uses(cube.posts_on(link), id), ..view.link_row(LinkRef(link)) };
        let user = |user| UserRow { links: uses(cube.posts_of(user), id), ..view.user_row(user) };
        let tagged = cube.links_tagged(id);
        let links = tagged.ids.len();
        let places = Paged::new(0..links, self.n, self.page);
        let best = top_columns(cube, tagged, places.rows.last().map_or(0, |last| last + 1));
        let best_users = top_columns(cube, cube.users_of(id), self.n.0).into_iter().map(user).collect();
        Ok(TagDetails { tag, users, links, best_links: places.map(|place| link(best[place])), best_users })
    }
}
