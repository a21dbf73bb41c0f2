//! `recommend`.

use std::path::PathBuf;

use tagcube_posts::format_time;
use tagcube_query::{Kind, Recommend, Recommended, SetMember, User, View};
use tagcube_web::{Feed, PublicUrl, Subject};

use super::advice::coverage_note;
use super::feeds::prepare_folder;
use super::lists::Lists;
use crate::context::Context;
use crate::data::read::ReadArgs;
use crate::dataset::{freshness, note_hidden, with_view};
use crate::exit::Usage;
use crate::output::Format;

/// Recommend links, each with its reason
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube recommend alice -n 20
  tagcube recommend --about sailing
  tagcube recommend --tags rust,wasm
  tagcube recommend --like bookmarks.html
  tagcube recommend --format atom --since 7d -o new-links.xml
  tagcube recommend --all --ranker hyper:alpha=0.5,by=tags --format csv

Rankers and their settings:
  blend:fixed                the default; learns from the store's own past
  daily                      the list that `today` draws
  popular, random:seed
  utu:floor                  people who use your tags vote
  uhu:binary,floor           people who share your links vote
  uthu:mean,tag_weight       both
  uth:norm,tfidf             links whose tags are yours
  expand:k,norm,tfidf        uth with related tags
  hyper:by,alpha,tests,steps,evolve,rounds,cut,neighbours
  hyper-eigen:by,alpha,tests
  itemknn:k,weighting,k1,b,shrink, rp3beta:k,alpha,beta, ease:lambda")]
pub struct RecommendArgs {
    #[command(flatten)]
    question: Recommend,
    /// Recommend for every user, from their public posts
    #[arg(long, group = "who")]
    all: bool,
    /// Recommend for the owner of this bookmark export, without storing it
    #[arg(long, group = "who", value_name = "FILE")]
    like: Option<PathBuf>,
    /// Write to this file, replacing it atomically. With --all and --format atom, a folder for the feeds
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// With --ranker hyper:evolve=…, print the final sets in place of a list: the links kept, gained and lost
    #[arg(long)]
    sets: bool,
    /// The address of `tagcube serve`, which a feed links to [default: the running server's, else that of port
    /// 8417 on this machine]
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    #[command(flatten)]
    read: ReadArgs,
}

impl RecommendArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if self.all {
            context.share_output();
        }
        if self.all && context.format == Format::Atom && !self.sets {
            prepare_folder(context, self.output.as_deref())?;
        }
        // `--since` asks for the newest posts, so it needs a current index.
        let waits = self.all || self.question.since.is_some();
        with_view(context, freshness(waits), |view| self.answer(context, view))
    }

    fn answer<'a>(&'a self, context: &'a Context, view: &'a View) -> anyhow::Result<()> {
        let (question, output, ui) = (&self.question, self.output.as_deref(), &context.ui);
        let user = match &self.like {
            _ if self.all => None,
            Some(file) => Some(view.owner_of(self.read.read(context, file)?)?),
            None => Some(question.user(view)?),
        };
        if self.like.is_none() && user.as_ref().is_some_and(|user| !user.has_private_data) {
            context.share_output();
        }
        let ranker = question.ranker.as_ref().map(ToString::to_string).unwrap_or_default();
        let spinner = ui.spinner(&format!("preparing {ranker}"));
        let ranking = question.prepare(view)?;
        drop(spinner);
        if let Some(remark) = ranking.remark() {
            ui.note(format!("{ranker}: {remark}."));
        }
        if let Some(about) = question.about.as_ref().filter(|_| ranking.has_no_candidates()) {
            let nearest = view
                .nearest_names(Kind::Tag, about)
                .into_iter()
                .next()
                .map(|tag| format!(" The nearest tag is `{tag}`."));
            let within = if question.since.is_some() { " within --since" } else { "" };
            ui.note(format!("No link{within} is about `{about}`.{}", nearest.unwrap_or_default()));
        } else if ranking.has_no_candidates() {
            let newest = view.counts().newest.map(|time| format!("the newest is of {}", format_time(time)));
            let newest = newest.as_deref().unwrap_or("no post is dated");
            ui.note(format!("No post is within --since: {newest}. `tagcube run` looks for new ones."));
        }
        // A single user's list is computed here, because the coverage note below needs it too.
        let own = user.as_ref().map(|user| ranking.list(user));
        let list = |user: &User<'a>| anyhow::Ok(own.clone().unwrap_or_else(|| ranking.list(user)));
        let server = context.public_url_for_feed(self.public_url.as_ref())?;
        let lists = Lists { context, view, user, output };
        match context.format {
            _ if self.sets => lists.write_rows(&SetMember::default(), |user| {
                Ok(ranking.sets(user).ok_or_else(needs_evolve)?)
            })?,
            Format::Table => lists.write_listings("Links", list)?,
            Format::Json | Format::Csv => lists.write_rows(&Recommended::default(), list)?,
            Format::Atom => lists.write_feeds(|user| {
                let subject = match &self.like {
                    Some(file) => {
                        Subject::Export(file.file_name().unwrap_or_default().to_string_lossy().into())
                    }
                    None if question.tags.is_empty() => Subject::User(&user.name),
                    None => Subject::Tags(view.typed_tags(&question.tags, true)?.known),
                };
                Ok(Feed::new(view, &subject, question, &list(user)?, &server))
            })?,
        }
        let with_posts = lists.user.as_ref().filter(|_| question.tags.is_empty());
        if let Some(user) = with_posts.filter(|_| ranker.starts_with("blend") && !ui.quiet) {
            ui.note(coverage_note(view, user, own.as_deref().unwrap_or_default()));
        }
        note_hidden(context, with_posts.filter(|_| self.like.is_none()).map(|user| &*user.name))
    }
}

fn needs_evolve() -> Usage {
    Usage("--sets needs sets that move: add --ranker hyper:evolve=swap or hyper:evolve=cut".into())
}
