//! `recommend`.

use std::io::Write;
use std::path::PathBuf;

use tagcube_recommender::{
    Change, Cube, Id, Index, Kind, LinkRanker, Person, Profile, Recommendation, Recommender, Scope,
};
use tagcube_web::Feed;

use super::batches::in_order;
use super::listing::{coverage_note, listing};
use super::{Library, list_length, now, ranker};
use crate::context::Context;
use crate::data::ReadArgs;
use crate::duration::Span;
use crate::exit::Usage;
use crate::output::{Cell, Format, Report, Rows, Sink, printable};
use crate::web::Feeds;

const COLUMNS: &[&str] = &["user", "rank", "link", "title", "score", "why"];
const SET_COLUMNS: &[&str] = &["user", "set", "link", "title", "change"];

/// The `user` of `--like` and `--tags`.
const VISITOR: &str = "visitor";

/// Recommend links, each with its reason
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube recommend alice -n 20
  tagcube recommend --tags rust,wasm
  tagcube recommend --like bookmarks.html
  tagcube recommend --format atom --since 7d -o new-links.xml
  tagcube recommend --all --ranker hyper:alpha=0.5,by=tags --format csv

Rankers and their settings:
  blend:fixed                the default; learns from the store's own past
  popular, random:seed
  utu:floor                  people who use your tags vote
  uhu:binary,floor           people who share your links vote
  uthu:mean,tag_weight       both
  uth:norm,tfidf             links whose tags are yours
  expand:k,norm,tfidf        uth with related tags
  hyper:by,alpha,tests,steps,evolve,rounds,cut,neighbours
  hyper-eigen:by,alpha,tests
  itemknn:k,weighting,k1,b,shrink, rp3beta:k,alpha,beta, ease:lambda")]
pub struct Args {
    /// Whom to recommend for, as NAME or NAME@SOURCE [default: me]
    #[arg(group = "who")]
    user: Option<String>,
    /// For everyone, from their public posts
    #[arg(long, group = "who")]
    all: bool,
    /// For the owner of this bookmark export, which is not stored
    #[arg(long, group = "who", value_name = "FILE")]
    like: Option<PathBuf>,
    /// For someone who likes these tags
    #[arg(long, group = "who", value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// NAME[:key=value,…]
    #[arg(long, default_value = "blend")]
    ranker: String,
    /// Only links that someone saved this recently, such as 7d
    #[arg(long, value_name = "DURATION")]
    since: Option<Span>,
    /// How many links
    #[arg(short, default_value_t = 10, value_parser = list_length)]
    n: usize,
    /// Write to this file, whole or not at all. With --all and --format atom, a folder of feeds
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print the final sets of hyper:evolve=… instead: links kept, gained and lost
    #[arg(long)]
    sets: bool,
    #[command(flatten)]
    read: ReadArgs,
}

/// Whom the lists are for.
enum Audience {
    Everyone,
    One { name: String, profile: Profile, person: Option<Person> },
}

/// A ranker, ready to answer for each member of an audience.
struct Answers<'a> {
    cube: &'a Cube,
    audience: Audience,
    recommender: Recommender,
    scope: Scope,
    n: usize,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let ranker: LinkRanker = ranker(&self.ranker)?;
        let library = Library::open(context)?;
        let index = library.index()?;
        let cube = index.cube();
        let audience = self.audience(context, &library, &index)?;
        let spinner = context.ui.spinner(&format!("preparing {ranker}"));
        let recommender = Recommender::new(&index, &ranker)?;
        drop(spinner);
        if let Some(remark) = recommender.remark() {
            context.ui.note(format!("{ranker}: {remark}."));
        }
        let scope = self
            .since
            .map_or_else(Scope::default, |since| Scope::since(cube, now() - since.0.as_secs() as i64));
        let answers = Answers { cube, audience, recommender, scope, n: self.n };
        let output = self.output.as_deref();
        match context.format {
            _ if self.sets => {
                answers.write_sets(context, Report::open(context.format, SET_COLUMNS, output)?)?
            }
            Format::Table => answers.write_listings(context, Sink::open(output)?)?,
            Format::Atom => answers.write_feeds(context, &Feeds::open(output, self.all)?, &self.tags)?,
            format => answers.write_rows(context, Report::open(format, COLUMNS, output)?)?,
        }
        if let Audience::One { profile, person, .. } = &answers.audience
            && self.tags.is_empty()
            && self.ranker.starts_with("blend")
            && !context.ui.quiet
        {
            context.ui.note(coverage_note(index.coverage(profile), person.is_some()));
        }
        library.note_hidden(match &answers.audience {
            Audience::One { person, .. } => person.as_ref(),
            Audience::Everyone => None,
        })
    }

    fn audience(&self, context: &Context, library: &Library, index: &Index) -> anyhow::Result<Audience> {
        let cube = index.cube();
        let visitor = |profile| Audience::One { name: VISITOR.into(), profile, person: None };
        if self.all {
            return Ok(Audience::Everyone);
        }
        if !self.tags.is_empty() {
            let typed = self.tags.iter().map(|tag| tag.trim()).filter(|tag| !tag.is_empty());
            let tags = typed.map(|tag| cube.find(Kind::Tag, tag)).collect::<Result<Vec<Id>, _>>()?;
            return Ok(visitor(Profile::of_tags(&tags)));
        }
        if let Some(file) = &self.like {
            let posts = library.attributed(self.read.read(context, file)?)?;
            return Ok(visitor(Profile::of_posts(
                cube,
                posts.iter().map(|(_, source, post)| (source.as_str(), post)),
                now(),
            )));
        }
        let (person, profile) = library.own_profile(self.user.as_deref(), cube)?;
        Ok(Audience::One { name: person.name.clone(), profile, person: Some(person) })
    }
}

impl Answers<'_> {
    /// Runs `work` for each member of the audience, and `write` on its results in order.
    fn for_each<T: Send>(
        &self,
        context: &Context,
        work: impl Fn(&str, &Profile) -> T + Sync,
        mut write: impl FnMut(T) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<()> {
        if let Audience::One { name, profile, .. } = &self.audience {
            return write(work(name, profile));
        }
        let users = self.cube.len(Kind::User);
        let of_user = |user: Id| work(self.cube.name(Kind::User, user), &Profile::of_user(self.cube, user));
        in_order(
            users,
            1,
            &context.ui.bar("recommending", users as u64),
            |piece| of_user(piece.start as Id),
            write,
        )
    }

    fn list(&self, profile: &Profile) -> Vec<Recommendation> {
        self.recommender.recommend(profile, self.n, &self.scope)
    }

    fn write_listings(&self, context: &Context, mut sink: Sink) -> anyhow::Result<()> {
        let width = sink.terminal_width();
        let work = |name: &str, profile: &Profile| match &self.list(profile)[..] {
            [] => {
                format!("No links for {}: they have saved all that could be recommended.\n", printable(name))
            }
            list => listing(self.cube, name, list, width),
        };
        let mut gap = "";
        self.for_each(context, work, |text| {
            Ok(write!(sink, "{}{text}", std::mem::replace(&mut gap, "\n"))?)
        })?;
        sink.finish()
    }

    fn write_rows(&self, context: &Context, mut report: Report) -> anyhow::Result<()> {
        let blank = report.rows();
        let work = |name: &str, profile: &Profile| {
            let mut rows = blank.clone();
            for (rank, Recommendation { link, score, why }) in (1..).zip(self.list(profile)) {
                let [link, title] = self.link_cells(link);
                rows.push(&[
                    Cell::Text(name),
                    Cell::Count(rank),
                    link,
                    title,
                    Cell::Number(score),
                    Cell::Text(&why),
                ]);
            }
            rows
        };
        self.for_each(context, work, |rows| report.append(rows))?;
        report.finish()
    }

    /// A feed for `tags` is named for them, so that a reader can tell two such feeds apart.
    fn write_feeds(&self, context: &Context, feeds: &Feeds, tags: &[String]) -> anyhow::Result<()> {
        let work = |name: &str, profile: &Profile| {
            let subject = if tags.is_empty() { name.to_owned() } else { tags.join(", ") };
            feeds.write(name, &Feed::new(self.cube, &subject, &self.list(profile), now()))
        };
        self.for_each(context, work, |written| written)
    }

    fn write_sets(&self, context: &Context, mut report: Report) -> anyhow::Result<()> {
        let blank = report.rows();
        let work = |name: &str, profile: &Profile| -> Option<Rows> {
            let mut rows = blank.clone();
            for set in self.recommender.moved_sets(profile)? {
                let label = Cell::Text(set.tag.map_or("", |tag| self.cube.name(Kind::Tag, tag)));
                for (link, change) in set.links {
                    let [link, title] = self.link_cells(link);
                    let change = match change {
                        Change::Kept => "kept",
                        Change::Gained => "gained",
                        Change::Lost => "lost",
                    };
                    rows.push(&[Cell::Text(name), label, link, title, Cell::Text(change)]);
                }
            }
            Some(rows)
        };
        let needs_evolve = || {
            Usage("--sets needs sets that move: add --ranker hyper:evolve=swap or hyper:evolve=cut".into())
        };
        self.for_each(context, work, |rows| report.append(rows.ok_or_else(needs_evolve)?))?;
        report.finish()
    }

    fn link_cells(&self, link: Id) -> [Cell<'_>; 2] {
        [Cell::Text(self.cube.name(Kind::Link, link)), Cell::Text(self.cube.title(link))]
    }
}

/// How `run` ends: a short list for `me`, or else for someone well connected, and what to try next.
pub fn first_recommendations(context: &Context) -> anyhow::Result<()> {
    const SHOWN: usize = 5;
    let Some(library) = Library::open_if_filled(context)?.filter(|_| !context.ui.quiet) else {
        return Ok(());
    };
    let index = library.open_index(true)?;
    let cube = index.cube();
    let shared_links =
        |&user: &Id| cube.links_of(user).iter().filter(|&&link| cube.savers(link).len() > 1).count();
    let Some(example) = cube.ids(Kind::User).rev().max_by_key(shared_links) else {
        return library.note_hidden(None);
    };
    let has_me = library.with_people(|people| Ok(people.me().is_some()))?;
    let (name, profile) = match has_me {
        true => library.own_profile(None, cube).map(|(me, profile)| (me.name, profile))?,
        false => (cube.name(Kind::User, example).to_owned(), Profile::of_user(cube, example)),
    };
    let recommender = Recommender::new(&index, &ranker("blend")?)?;
    let audience = Audience::One { name: name.clone(), profile, person: None };
    let answers = Answers { cube, audience, recommender, scope: Scope::default(), n: SHOWN };
    match context.format {
        Format::Table | Format::Atom => answers.write_listings(context, Sink::open(None)?)?,
        format => answers.write_rows(context, Report::open(format, COLUMNS, None)?)?,
    }
    // These lines get pasted into a shell, so only a name that means nothing to one is filled in.
    let is_plain = |name: &&str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "_-.@".contains(c))
    };
    let user = Some(name.as_str()).filter(is_plain).unwrap_or("USER");
    let tag = cube
        .ids(Kind::Tag)
        .rev()
        .max_by_key(|&tag| cube.popularity(Kind::Tag, tag))
        .map(|tag| cube.name(Kind::Tag, tag));
    let tag = tag.filter(is_plain).unwrap_or("TAG");
    context.ui.note(format!(
        "\nTry next:\n  tagcube recommend {user} -n 20\n  tagcube similar tag {tag}\n  tagcube recommend --like YOUR-BOOKMARKS.html\n  \
         tagcube evaluate\n  tagcube serve"
    ));
    Ok(())
}
