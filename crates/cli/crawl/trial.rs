//! `--try FILE`: parsing one saved page as a source would, without making a request.

use std::path::Path;

use anyhow::{Context as _, anyhow};
use tagcube_gate::{Page, Response};
use tagcube_posts::format_time;
use tagcube_sites::Source;

use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Cell, Report};
use crate::ui::count;

pub fn names(context: &Context, source: Option<&str>, file: &Path) -> anyhow::Result<Exit> {
    let (source, page) = &open(context, source, file)?;
    let found = source.read_listing(page).map_err(|error| failure(source, file, &error.problem))?;
    if found.people.is_empty() && found.links.is_empty() {
        return Err(failure(source, file, "names nobody"));
    }
    let mut report = Report::open(context.format, &["user", "link"], None)?;
    for person in &found.people {
        let address = person.address.as_ref().map_or(Cell::Empty, |address| Cell::Text(address.as_str()));
        report.push(&[Cell::Text(&person.name), address])?;
    }
    for link in &found.links {
        report.push(&[Cell::Empty, Cell::Text(link)])?;
    }
    report.finish()?;
    Ok(Exit::Done)
}

pub fn posts(context: &Context, source: Option<&str>, file: &Path) -> anyhow::Result<Exit> {
    let (source, page) = &open(context, source, file)?;
    let read = source.read_posts(page).map_err(|error| failure(source, file, &error.problem))?;
    let mut report = Report::open(context.format, &["link", "title", "note", "tags", "time"], None)?;
    for post in &read.posts {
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
    if let Some(feed) = &read.feed {
        context.ui.note(format!("The page names the feed {feed}."));
    }
    let next = read.next.map_or("No next page.".into(), |next| format!("Next page: {next}"));
    context.ui.note(format!(
        "{} in {}. {next}",
        count(read.posts.len(), "post"),
        count(read.records, "record")
    ));
    Ok(Exit::Done)
}

fn open(context: &Context, source: Option<&str>, file: &Path) -> anyhow::Result<(Source, Page)> {
    let sources = context.config.sources_to_crawl(source).map_err(tagcube_service::Error::from)?;
    let Ok([source]) = <[Source; 1]>::try_from(sources) else {
        Err(Usage("say whose page it is with --source NAME".into()))?
    };
    let body = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let page = Page { url: source.base.clone(), response: Response::new(200, body) };
    Ok((source, page))
}

fn failure(source: &Source, file: &Path, problem: &str) -> anyhow::Error {
    let spec = source.spec;
    let selectors = spec.has_selectors.then(|| format!(", and the selectors in [source.{}]", spec.name));
    anyhow!("{} {problem}. Check the source's `kind`{}", file.display(), selectors.unwrap_or_default())
}
