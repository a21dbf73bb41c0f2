//! One request as a handler sees it, and what a handler gives back.

use std::sync::Arc;

use serde::Serialize;
use tagcube_recommender::{Cube, Error, Id, Kind};

use super::access::Access;
use super::edition::{Edition, Owner};
use super::params::Params;
use super::problem::Unknown;
use super::site::Site;
use super::{Problem, SourceStatus, Upload};
use crate::Feed;
use crate::pages::Page;

pub struct Visit {
    pub site: Arc<Site>,
    /// It stays the same to the end of the request, whatever happens to the store.
    pub edition: Arc<Edition>,
    pub params: Params,
    /// The body of a POST.
    pub upload: Option<Upload>,
    /// In Unix seconds.
    pub now: i64,
    pub(super) access: Access,
}

pub enum Reply {
    Page(Page),
    Json(String),
    Atom(Feed),
}

impl Reply {
    pub fn json(value: &impl Serialize) -> Result<Self, Problem> {
        serde_json::to_string(value).map(Self::Json).map_err(Problem::internal)
    }
}

impl Visit {
    pub fn cube(&self) -> &Cube {
        self.edition.index.cube()
    }

    /// Whether the visitor is taken to be the one who runs the server.
    pub fn is_owner(&self) -> bool {
        self.access.is_owner
    }

    /// `me`, if that is who is asking.
    pub fn owner(&self) -> Option<&Owner> {
        self.edition.owner.as_ref().filter(|_| self.is_owner())
    }

    /// A page's address with the scheme and host.
    pub fn absolute(&self, address: &str) -> String {
        format!("{}{address}", self.access.origin)
    }

    pub fn find(&self, kind: Kind, typed: &str) -> Result<Id, Problem> {
        self.cube().find(kind, typed).map_err(|error| match error {
            Error::Unknown { name, nearest, .. } => Problem::unknown(Unknown { kind, name, nearest }),
            other => other.into(),
        })
    }

    pub fn crawl_status(&self) -> Result<Vec<SourceStatus>, Problem> {
        self.site.operator.crawl_status().map_err(Problem::internal)
    }
}
