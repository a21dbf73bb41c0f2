//! `tagcube search`.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::io::{IsTerminal, Write as _};

use serde::Serialize;
use tagcube_query::{Excerpt, Found, FoundLink, Freshness, Length, Match, PageNumber, Search, Time, View};
use tagcube_web::age;

use crate::context::Context;
use crate::dataset::with_any_view;
use crate::exit::Usage;
use crate::output::{Format, Report, printable, shown};
use crate::rank::story_line;
use crate::ui::count;

/// Search the titles, addresses, tags and notes of links
///
/// Case and accents do not matter, and the start of a word is enough. Narrow a search with tag:NAME, site:HOST,
/// user:NAME and "a phrase", and exclude any of them or a word with a `-` before it. With a sentence model, links with a similar meaning are listed last.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube search wood kiln --mine
  tagcube search glaze user:me --mine        (only your own)
  tagcube search tag:rust site:example.org --page 2
  tagcube search rust -game -site:example.org
  tagcube search '\"wood kiln\"'              (a phrase; the outer quotes are for the shell)
  tagcube search https://example.org/kilns")]
pub struct SearchArgs {
    /// What to look for
    #[arg(value_name = "WORDS", required = true)]
    words: Vec<String>,
    /// Also search your private posts, your folders and the pages that `check` has read, and list your own posts first
    #[arg(long)]
    mine: bool,
    /// How many links to show
    #[arg(short, default_value = "10")]
    n: Length,
    /// Which page of results to show
    #[arg(long, value_name = "N", default_value = "1")]
    page: PageNumber,
}

/// A [`FoundLink`] with its tags in one cell.
#[derive(Default, Serialize)]
struct CsvRow<'a> {
    rank: usize,
    link: &'a str,
    title: &'a str,
    tags: String,
    users: usize,
    time: Option<Time>,
    passage: Option<&'a str>,
}

impl SearchArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        anyhow::ensure!(context.format != Format::Atom, Usage::no_feed());
        context.store()?;
        with_any_view(context, Freshness::MayBeEmpty, |view| self.answer(context, &view))
    }

    fn answer(&self, context: &Context, view: &View) -> anyhow::Result<()> {
        let owner = self.mine.then(|| view.own_person(None)).transpose()?;
        let search = |words: &[String]| {
            Search { q: words.join(" "), n: self.n, page: self.page }.answer_for(view, owner.clone())
        };
        // `tag:"wood fire"` and `"tag:wood fire"` are the same after the shell removes the quotes. The first
        // reading is used if it finds anything and has no unknown name with a space.
        let quoted =
            Vec::from_iter(self.words.iter().map(|word| with_quoted_value(word).unwrap_or(word.clone())));
        let is_misread =
            |found: &Found| found.total == 0 || found.unknown.iter().any(|filter| filter.name.contains(' '));
        let found = match search(&quoted)? {
            found if is_misread(&found) && quoted != self.words => search(&self.words)?,
            found => found,
        };
        let (rows, format) = (&found.links.rows, context.format);
        if format == Format::Table {
            let is_styled = std::io::stdout().is_terminal() && console::colors_enabled();
            std::io::stdout().write_all(listing(view, &found, is_styled).as_bytes())?;
        } else {
            let mut report = Report::of::<CsvRow>(format, None)?;
            report.append(match format {
                Format::Json => format.encode([Vec::from_iter(rows)])?,
                _ => format.encode([rows.iter().map(csv_row).collect()])?,
            })?;
            report.finish()?;
        }
        let (links, page, pages) = (count(found.total, "link"), found.links.number, found.links.last);
        found.unknown.iter().for_each(|filter| context.ui.note(printable(&filter.message()).to_string()));
        match found.total {
            0 if !found.unknown.is_empty() => {}
            0 => context
                .ui
                .note("No link matches all of that. Try fewer words or filters, or the start of a word."),
            _ if page < pages => context.ui.note(format!("{links} in all; --page {} goes on.", page + 1)),
            _ if page > pages => context.ui.note(format!("{links} in all, which end on page {pages}.")),
            _ => {}
        }
        if !self.mine && context.data_folder().has_hidden_posts_of_me()? {
            context.ui.note("Your private posts were not searched; --mine adds them.");
        }
        Ok(())
    }
}

/// Puts a space before an argument such as `-game`, so that clap takes it for a word. `search` has no short flag but
/// `-n` and single letters.
pub fn with_exclusion_as_word(argument: OsString) -> OsString {
    let is_count = |word: &str| {
        word.strip_prefix('n').is_some_and(|n| n.starts_with(|c: char| c == '=' || c.is_ascii_digit()))
    };
    let is_flag = |word: &str| word.len() < 2 || word.starts_with('-') || is_count(word);
    match argument.to_str().and_then(|text| text.strip_prefix('-')) {
        Some(word) if !is_flag(word) => format!(" -{word}").into(),
        _ => argument,
    }
}

fn with_quoted_value(word: &str) -> Option<String> {
    let (filter, value) = word.split_once(':')?;
    let is_filter =
        ["tag", "user"].iter().any(|known| filter.trim_start_matches([' ', '-']).eq_ignore_ascii_case(known));
    (is_filter && value.contains(' ') && !value.contains('"')).then(|| format!("{filter}:\"{value}\""))
}

fn csv_row(FoundLink { rank, link, title, tags, users, time, passage, .. }: &FoundLink) -> CsvRow<'_> {
    CsvRow {
        rank: *rank,
        link,
        title,
        tags: tags.join(","),
        users: *users,
        time: *time,
        passage: passage.as_deref(),
    }
}

/// Each link gets its own line, so that it never has to be truncated.
fn listing(view: &View, Found { links, matches, .. }: &Found, is_styled: bool) -> String {
    let marked = |excerpt: &Excerpt| {
        let piece = |(text, matches)| {
            console::style(printable(text)).bold().yellow().force_styling(is_styled && matches).to_string()
        };
        excerpt.pieces().map(piece).collect::<String>()
    };
    let digits = links.rows.last().map_or(1, |last| last.rank.to_string().len());
    let mut out = String::new();
    for (row, why @ Match { note, tags, .. }) in links.rows.iter().zip(matches) {
        let is_whole = why.link.text() == row.link;
        let facts = [
            why.own.then(|| if why.private { "yours, private" } else { "yours" }.into()),
            why.folder.as_ref().map(|folder| format!("in {}", marked(folder))),
            (row.users > 0).then(|| format!("saved by {}", row.users)),
            row.time.map(|time| age(time.0, view.now)),
            why.by_meaning.then(|| "close in meaning".into()),
        ];
        let facts = format!("[{}]", facts.into_iter().flatten().collect::<Vec<String>>().join(", "));
        let lines = [
            marked(&why.title),
            if is_whole { marked(&why.link) } else { shown(&row.link) },
            note.as_ref().map(marked).unwrap_or_default(),
            why.passage.as_ref().map(|passage| format!("“{}”", marked(passage))).unwrap_or_default(),
            tags.iter().map(marked).chain([facts]).collect::<Vec<_>>().join("  "),
            row.id.and_then(|id| view.facts(id)).as_ref().map(story_line).unwrap_or_default(),
        ];
        let lines: Vec<String> = lines.into_iter().filter(|line| !line.trim().is_empty()).collect();
        let _ = writeln!(out, "{:digits$}. {}", row.rank, lines.join(&format!("\n{:digits$}  ", "")));
    }
    out
}
