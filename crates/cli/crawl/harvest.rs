//! `tagcube harvest`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, bail};
use tagcube_gate::{Stage, StateError};
use tagcube_harvester::{self as harvester, Event, Guide, Harvester, Trouble};
use tagcube_store::{Policy, Store, find_account};

use super::session::{Gated, Scope, Session};
use super::source::Source;
use super::{advice, trial};
use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Cell, Format, Report};
use crate::ui::count;

/// Find user names on the sources' listing pages
///
/// With --tags or --near, find the people behind given tags and links instead, and put them first in the
/// queue. Those tags and links are sent to the sites, so private posts are never used.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagcube harvest --tags sourdough,typography\n  tagcube harvest --near me"
)]
pub struct Harvest {
    /// People who use these tags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// People who share this user's commonest public tags and newest public links
    #[arg(long, value_name = "USER")]
    near: Option<String>,
    /// Only print the names on this saved page, to try a source's selectors
    #[arg(long = "try", value_name = "FILE", conflicts_with_all = ["tags", "near", "watch"])]
    trial: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

impl Harvest {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let sources = Source::chosen(&context.config, self.scope.source.as_deref())?;
        if let Some(file) = &self.trial {
            return trial::names(context, &sources, file);
        }
        let guide = self.guide(context)?;
        let session = Session::open(context, &sources, &self.scope, &[Stage::Harvest])?;
        let job = Job { guide: guide.as_ref(), ..Job::new(&session) };
        let harvests = session.each(|gated| job.run(gated))?;

        if context.format != Format::Table {
            let mut report =
                Report::open(context.format, &["source", "requests", "new_names", "failed"], None)?;
            for (Gated { source, gate }, harvest) in session.sources.iter().zip(harvests) {
                let [requests, new, failed] =
                    [gate.requests(), harvest.new_names, harvest.failed].map(Cell::Count);
                report.push(&[Cell::Text(source.name()), requests, new, failed])?;
            }
            report.finish()?;
        }
        Ok(session.close())
    }

    fn guide(&self, context: &Context) -> anyhow::Result<Option<Guide>> {
        let near = self.near.as_deref().map(|user| near(context, user)).transpose()?;
        let tags: Vec<String> =
            self.tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect();
        if tags.is_empty() && !self.tags.is_empty() {
            Err(Usage("--tags needs at least one tag, as in --tags bread,tea".into()))?;
        }
        let mut guide = near.unwrap_or_default();
        guide.tags.retain(|tag| !tags.contains(tag));
        guide.tags.splice(..0, tags);
        Ok((guide != Guide::default()).then_some(guide))
    }
}

/// `include_private` is not heeded: it is about the operator's own results, and this goes to other people.
fn near(context: &Context, typed: &str) -> anyhow::Result<Guide> {
    let store = Store::open_existing(&context.store_file())?.context(
        "--near needs that user's posts in the store; `tagcube import --public FILE` puts them there",
    )?;
    let snapshot = store.snapshot()?;
    let accounts = snapshot.accounts()?;
    let me = &context.config.me;
    let is_me = typed == "me" || me.iter().any(|name| name == typed);
    let mut chosen: Vec<_> =
        me.iter().filter(|_| is_me).filter_map(|name| find_account(&accounts, name).ok()).collect();
    if chosen.is_empty() {
        chosen.push(find_account(&accounts, typed)?);
    }

    let (mut posts, mut private) = (Vec::new(), 0);
    for account in chosen {
        snapshot.visible_posts(account.id, Policy::default(), |post| posts.push(post.clone()))?;
        private += snapshot.census(account.id, None)?.private;
    }
    let kept_back = format!(
        "{} kept back, as private posts never reach a crawled site, even with --include-private",
        count(private, "post")
    );
    let guide = Guide::near(&posts);
    if guide == Guide::default() {
        bail!(
            "{typed} has no public tag or link ({kept_back}). Name tags with --tags, or import the file with --public"
        );
    } else if private > 0 {
        context.ui.note(format!("{kept_back}."));
    }
    Ok(guide)
}

/// The harvest of each source of a session.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    session: &'a Session<'a>,
    guide: Option<&'a Guide>,
    /// Pages read less than this long ago are passed over.
    pub fresh_for: Duration,
    /// Whether a site that lists nobody is no failure, as when only the config's users are wanted.
    pub is_optional: bool,
}

impl<'a> Job<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, guide: None, fresh_for: Duration::ZERO, is_optional: false }
    }

    /// One pass, or with `--watch` one every `harvest_every`. The figures are those of all passes.
    pub async fn run(self, gated: &Gated<'_>) -> Result<harvester::Harvest, StateError> {
        let (crawl, source) = (&self.session.crawl, gated.source);
        let mut harvester = Harvester::new(&gated.gate, &source.listings).skipping_fresh(self.fresh_for);
        if let Some(guide) = self.guide {
            harvester = harvester.guided(guide);
            if !harvester.is_guided() {
                self.session.ui.warn(format!(
                    "{}: this site cannot be asked for those, so it is harvested as usual",
                    source.name()
                ));
            }
        }
        let mut all = harvester::Harvest::default();
        loop {
            let started = crawl.now();
            let harvest = self.pass(harvester, source).await?;
            all.new_names += harvest.new_names;
            all.failed += harvest.failed;
            all.halt = harvest.halt;
            if self.session.watch {
                let retry_at = all.halt.as_ref().and_then(|error| error.retry_at(crawl.now()));
                let next = retry_at.unwrap_or(started + source.harvest_every);
                // Also a pass that makes no request must not spin.
                crawl.sleep(next.since(crawl.now()).max(Duration::from_millis(100))).await;
            }
            if !self.session.watch || crawl.is_over() {
                return Ok(all);
            }
        }
    }

    async fn pass(self, harvester: Harvester<'_>, source: &Source) -> Result<harvester::Harvest, StateError> {
        let (session, name) = (self.session, source.name());
        let bar = session.ui.spinner(&format!("{name}: harvesting"));
        let explain = |trouble: &Trouble| match trouble {
            Trouble::Gate(error) => format!("{name}: {}", advice::on_request(source, error)),
            Trouble::Layout(error) => format!("{name}: {}", advice::on_layout(source, error, "harvest")),
        };
        let report = |event: Event| match event {
            Event::Read(so_far) => bar.set_message(count(so_far.new_names, "new name")),
            Event::Barren(trouble) => session.ui.warn(explain(trouble)),
            Event::Failed(trouble) => session.fail(explain(trouble)),
        };
        let harvest = harvester.pass(&report).await?;
        drop(bar);

        match &harvest.halt {
            Some(error) => session.halt(source, error),
            None if harvest.pages == 0 && harvest.barren > 0 && !self.is_optional => session.fail(format!(
                "{name}: no listing page could be used: each is missing, forbidden by robots.txt or names nobody. \
                 Check `url`, or name people in `users` and set `listings = []`"
            )),
            None => {}
        }
        if source.listings.pages.is_empty() && !harvester.is_guided() && !self.is_optional && !session.watch {
            session.ui.note(format!("{name}: no listing to harvest; the config names its users."));
        } else if harvest.pages > 0 || harvester.is_guided() {
            session.ui.note(format!(
                "{name}: {} on {}.",
                count(harvest.new_names, "new name"),
                count(harvest.pages, "page")
            ));
        }
        Ok(harvest)
    }
}
