//! Which rankers are compared, and with which settings.

use std::str::FromStr;

use tagcube_evaluation::{Figures, Grid, Task};
use tagcube_recommender::Error;

use crate::exit::Usage;
use crate::ui::Ui;

/// The rankers that are compared if none is named, each with the grid that `--tune` searches.
pub const FOR_SHARED_LINKS: &[&str] = &[
    "popular",
    "utu:floor=false/true",
    "uhu:binary=false/true",
    "uthu:mean=harmonic/geometric/arithmetic,tag_weight=0.5/0.2/0.8",
    "uth:norm=false/true,tfidf=false/true",
    "hyper:by=users/tags",
    "itemknn:k=200/50/1000,b=0.3/0/0.75",
    "rp3beta:k=200/1000,alpha=0.6/0.3/1,beta=0.3/0/0.6",
    "ease:lambda=50/10/25/100/200/500/1000",
    "blend",
];
/// Only one made-up user has each new link, so the collaborative rankers cannot find it.
pub const FOR_NEW_LINKS: &[&str] = &["random", "uth:norm=false/true,tfidf=false/true", "blend"];
pub const FOR_TAGS: &[&str] = &["popular", "user", "link", "bll", "folkrank:damping=0.7/0.5/0.9", "blend"];

pub struct Rankers<R> {
    grids: Vec<Grid<R>>,
    were_named: bool,
}

impl<R: FromStr<Err = Error> + std::fmt::Display> Rankers<R> {
    pub fn new<'a>(
        named: &'a [String],
        usual: impl Iterator<Item = &'a str>,
        tunes: bool,
    ) -> Result<Self, Usage> {
        let untuned =
            |text: &'a str| text.split(':').next().filter(|_| !tunes && text.contains('/')).unwrap_or(text);
        let usual = Vec::from_iter(usual);
        let with_grid = |name: &'a String| {
            usual
                .iter()
                .find(|grid| tunes && grid.split(':').next() == Some(name))
                .map_or(name.as_str(), |grid| grid)
        };
        let texts: Vec<&str> = if named.is_empty() {
            usual.iter().copied().map(untuned).collect()
        } else {
            named.iter().map(with_grid).collect()
        };
        let parse = |text: &str| match text.parse::<Grid<R>>() {
            Ok(grid) if tunes || grid.settings().len() == 1 => Ok(grid),
            Ok(_) => {
                Err(Usage(format!("--ranker {text}: add --tune to pick among these values, or give one")))
            }
            Err(error) => Err(Usage(format!("--ranker {text}: {error}"))),
        };
        Ok(Self {
            grids: texts.into_iter().map(parse).collect::<Result<_, _>>()?,
            were_named: !named.is_empty(),
        })
    }

    /// `validation` has the task and the depth on which settings are chosen.
    pub fn measure<T: Task<Ranker = R>>(
        &self,
        ui: &Ui,
        task: &T,
        validation: Option<(T, usize)>,
        ks: &[usize],
    ) -> Result<Vec<Figures>, Error> {
        let measure = |grid: &Grid<R>| {
            let choice = validation.as_ref().filter(|_| grid.settings().len() > 1).map(|(validation, k)| {
                let bar =
                    ui.bar(&format!("tuning {grid}"), (grid.settings().len() * validation.cases()) as u64);
                grid.best(validation, *k, || bar.inc(1))
            });
            let choice = choice.transpose()?;
            let ranker = choice.unwrap_or(&grid.settings()[0]);
            let bar = ui.bar(&ranker.to_string(), task.cases() as u64);
            let (mut figures, remark) = task.measure(ranker, ks, || bar.inc(1))?;
            figures.iter_mut().for_each(|row| row.grid = choice.map(|_| grid.to_string()));
            remark.into_iter().for_each(|remark| ui.note(format!("{ranker}: {remark}.")));
            Ok(figures)
        };
        let mut measured = Vec::new();
        for grid in &self.grids {
            match measure(grid) {
                Err(Error::TooLarge(why)) if !self.were_named => ui.warn(format!("left out: {why}")),
                figures => measured.extend(figures?),
            }
        }
        Ok(measured)
    }
}
