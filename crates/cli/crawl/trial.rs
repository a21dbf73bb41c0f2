//! `--try FILE`: what a source's selectors or format make of one saved page, with no request.

use std::path::Path;

use anyhow::anyhow;
use tagcube_gate::{Page, Response};
use tagcube_posts::format_time;
use url::Url;

use super::source::Source;
use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Cell, Report};
use crate::ui::count;

pub fn names(context: &Context, sources: &[Source], file: &Path) -> anyhow::Result<Exit> {
    let (source, page) = open(sources, file)?;
    let found = source.listings.read(&page).map_err(|error| failure(file, error.problem()))?;
    if found.people.is_empty() && found.leads.is_empty() {
        return Err(failure(file, "names nobody"));
    }
    let mut report = Report::open(context.format, &["user", "link"], None)?;
    for person in &found.people {
        let address = person.address.as_ref().map_or(Cell::Empty, |address| Cell::Text(address.as_str()));
        report.push(&[Cell::Text(&person.name), address])?;
    }
    for link in &found.leads {
        report.push(&[Cell::Empty, Cell::Text(link)])?;
    }
    report.finish()?;
    Ok(Exit::Done)
}

pub fn posts(context: &Context, sources: &[Source], file: &Path) -> anyhow::Result<Exit> {
    let (source, page) = open(sources, file)?;
    let leaf = source.layout.read(&page).map_err(|error| failure(file, error.problem()))?;
    let mut report = Report::open(context.format, &["link", "title", "note", "tags", "time"], None)?;
    for post in &leaf.posts {
        let time = post.time.map(|time| format_time(time).to_string());
        report.push(&[
            Cell::Text(&post.link),
            Cell::Text(&post.title),
            Cell::Text(&post.note),
            Cell::Text(&post.tags.join(", ")),
            time.as_deref().map_or(Cell::Empty, Cell::Text),
        ])?;
    }
    report.finish()?;
    let next = leaf.next.map_or("No next page.".into(), |next| format!("Next page: {}", next.url));
    context.ui.note(format!(
        "{} in {}. {next}",
        count(leaf.posts.len(), "post"),
        count(leaf.records, "record")
    ));
    Ok(Exit::Done)
}

fn open<'a>(sources: &'a [Source], file: &Path) -> anyhow::Result<(&'a Source, Page)> {
    let [source] = sources else { Err(Usage("say whose page it is with --source NAME".into()))? };
    Ok((source, saved_page(file, Some(source.layout.base.clone())).map_err(|problem| anyhow!(problem))?))
}

fn failure(file: &Path, problem: &str) -> anyhow::Error {
    anyhow!(
        "{} {problem}. Check the source's `kind`, and for html the selectors in [source.html]",
        file.display()
    )
}

/// A file as if it had been fetched from `url`, or else from where it is.
pub fn saved_page(file: &Path, url: Option<Url>) -> Result<Page, String> {
    let cannot = |error| format!("cannot read {}: {error}", file.display());
    let body = std::fs::read(file).map_err(cannot)?;
    let path = std::path::absolute(file).map_err(cannot)?;
    let url = url
        .or_else(|| Url::from_file_path(path).ok())
        .ok_or_else(|| format!("{} has no address", file.display()))?;
    Ok(Page::new(url, Response::new(200, body)))
}
