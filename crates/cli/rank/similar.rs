//! `similar`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tagcube_recommender::{Cube, Id, Kernel, KernelOptions, Kind, Meanings, Neighbour, Profile};

use super::batches::in_order;
use super::{Library, list_length};
use crate::context::Context;
use crate::exit::Usage;
use crate::output::{Cell, Report, Rows};

const COLUMNS: &[&str] = &["of", "rank", "name", "score", "distance"];

/// About how many rows one thread prepares at a time.
const ROWS_PER_PIECE: usize = 1000;

/// Find the users, links or tags most like a user, link or tag
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube similar tag python
  tagcube similar tag python --for alice
  tagcube similar user alice --to tag --tfidf
  tagcube similar tag --all -n 20 --format csv")]
pub struct Args {
    /// What NAME is
    #[arg(value_parser = kind())]
    kind: Kind,
    /// The user, link or tag to compare
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    name: Option<String>,
    /// Every one of its kind
    #[arg(long)]
    all: bool,
    /// What to compare it with [default: its own kind]
    #[arg(long, value_name = "KIND", value_parser = kind())]
    to: Option<Kind>,
    /// What two of one kind must share to be alike [default: link for users and tags, tag for links]
    #[arg(long, value_name = "KIND", value_parser = kind())]
    space: Option<Kind>,
    /// The plain inner product, not the cosine
    #[arg(long)]
    raw: bool,
    /// Weigh by TF-IDF, not by counts
    #[arg(long)]
    tfidf: bool,
    /// A tag as this user means it
    #[arg(long = "for", value_name = "USER", conflicts_with_all = ["raw", "tfidf"])]
    for_user: Option<String>,
    /// Leave out links and tags that fewer users have
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_users: usize,
    /// How many
    #[arg(short, default_value_t = 10, value_parser = list_length)]
    n: usize,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(["user", "link", "tag"]).map(|name| match name.as_str() {
        "user" => Kind::User,
        "link" => Kind::Link,
        _ => Kind::Tag,
    })
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let is_between_tags = self.kind == Kind::Tag && self.to.is_none_or(|to| to == Kind::Tag);
        if self.for_user.is_some() && !(is_between_tags && self.space.is_none_or(|space| space == Kind::Link))
        {
            Err(Usage("--for relates a tag to other tags, as in `similar tag python --for alice`".into()))?;
        }
        let mut report = Report::open(context.format, COLUMNS, self.output.as_deref())?;
        let library = Library::open(context)?;
        let index = library.index()?;
        let cube = index.cube();
        let own_user = self.for_user.as_deref().or(self.name.as_deref().filter(|_| self.kind == Kind::User));
        let own = own_user.map(|user| library.own_profile(Some(user), cube)).transpose()?;
        match &own {
            Some((_, profile)) if self.for_user.is_some() => {
                self.write_meanings(context, cube, profile, &mut report)?
            }
            Some((person, profile)) => {
                let (kernel, mut rows) = (self.kernel(cube)?, report.rows());
                let name = |id| Cell::Text(cube.name(kernel.to(), id));
                push_neighbours(&mut rows, &person.name, kernel.nearest_to(profile, self.n), name);
                report.append(rows)?;
            }
            None => self.write_neighbours(context, cube, &mut report)?,
        }
        if report.is_empty() {
            context.ui.note(
                "Nothing has anything in common with that. Another --space or --to may find something.",
            );
        }
        report.finish()?;
        library.note_hidden(own.as_ref().map(|(person, _)| person))
    }

    fn kernel(&self, cube: &Cube) -> anyhow::Result<Kernel> {
        let Self { to, space, raw, tfidf, min_users, .. } = *self;
        Ok(Kernel::new(cube, self.kind, KernelOptions { to, space, raw, tfidf, min_users })?)
    }

    fn write_neighbours(&self, context: &Context, cube: &Cube, report: &mut Report) -> anyhow::Result<()> {
        let kernel = self.kernel(cube)?;
        let checked = |id| Cell::checked(cube.name(kernel.to(), id));
        // With --all each name is written many times over.
        let ready: Vec<Cell> =
            if self.all { cube.ids(kernel.to()).map(checked).collect() } else { Vec::new() };
        let name = |id: Id| ready.get(id as usize).copied().unwrap_or_else(|| checked(id));
        self.write_each(context, cube, report, |rows, id| {
            push_neighbours(rows, cube.name(self.kind, id), kernel.nearest(id, self.n), name);
        })
    }

    fn write_meanings(
        &self,
        context: &Context,
        cube: &Cube,
        profile: &Profile,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        let meanings = Meanings::new(cube);
        self.write_each(context, cube, report, |rows, tag| {
            for (rank, (other, score)) in (1..).zip(meanings.related(profile, tag, self.n, self.min_users)) {
                let [of, name] = [tag, other].map(|tag| Cell::Text(cube.name(Kind::Tag, tag)));
                rows.push(&[of, Cell::Count(rank), name, Cell::Number(score), Cell::Empty]);
            }
        })
    }

    /// Writes the rows of the thing named, or of all that `--min-users` leaves in.
    fn write_each(
        &self,
        context: &Context,
        cube: &Cube,
        report: &mut Report,
        push: impl Fn(&mut Rows, Id) + Sync,
    ) -> anyhow::Result<()> {
        let is_common =
            |&id: &Id| self.kind == Kind::User || cube.popularity(self.kind, id) >= self.min_users;
        let ids: Vec<Id> = match &self.name {
            Some(name) => vec![cube.find(self.kind, name)?],
            None => cube.ids(self.kind).filter(is_common).collect(),
        };
        let blank = report.rows();
        let work = |piece: std::ops::Range<usize>| {
            let mut rows = blank.clone();
            ids[piece].iter().for_each(|&id| push(&mut rows, id));
            rows
        };
        let bar = context.ui.bar("comparing", ids.len() as u64);
        in_order(ids.len(), ROWS_PER_PIECE.div_ceil(self.n), &bar, work, |rows| report.append(rows))
    }
}

fn push_neighbours<'a>(rows: &mut Rows, of: &str, neighbours: Vec<Neighbour>, name: impl Fn(Id) -> Cell<'a>) {
    // Looked up together, so that the waits for memory overlap.
    let names: Vec<Cell> = neighbours.iter().map(|neighbour| name(neighbour.id)).collect();
    let of = Cell::checked(of);
    for ((rank, name), Neighbour { score, distance, .. }) in (1..).zip(names).zip(neighbours) {
        rows.push(&[of, Cell::Count(rank), name, Cell::Number(score), Cell::Number(distance)]);
    }
}
