//! `stats`, the pages of plots, feeds and `serve`.

mod actions;
mod api;
mod both_fronts;
mod browsing;
pub mod client;
mod facts;
mod feeds;
mod forms;
mod freshness;
mod interests;
pub mod keys;
mod lists;
mod pages;
mod privacy;
mod recommendations;
mod reports;
mod saving;
mod sessions;
mod strangers;
mod today;
mod truth;

use crate::sandbox::Sandbox;

/// A club small enough to work out by hand. ann shares a link with bob and a tag with cy, and nothing with dee.
const CLUB: &str = "\
user,link,title,tags,time
ann,http://ferns.example/,Ferns of the north,\"plants,shade\",2006-01-10
ann,http://rails.example/,Narrow gauge,trains,2006-01-20
bob,http://ferns.example/,Ferns of the north,botany,2006-02-01
bob,http://moss.example/,Moss up close,botany,2006-02-02
cy,http://trams.example/,Trams at night,\"trains,tcp/ip\",2006-03-01
dee,http://kites.example/,Box kites,wind,2006-03-05
";

fn club() -> Sandbox {
    let sandbox = Sandbox::new();
    add(&sandbox, CLUB);
    sandbox
}

fn add(sandbox: &Sandbox, table: &str) {
    sandbox.write("posts.csv", table);
    sandbox.ok("import posts.csv --public");
}
