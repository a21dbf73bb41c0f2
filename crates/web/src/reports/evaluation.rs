//! Plots an evaluation: bar charts of all rankers at one list length, then curves over all lengths for each family of
//! rankers.

use askama::Template;
use tagcube_query::{Figures, Lead, main_depth};

use crate::plot::{Bar, Bars, Plot, Point, Scale, Series, SeriesStyle};

/// The baseline ranker, which is included in the plots of every family.
const BASELINE: &str = "popular";

/// Each family's heading, its figures in the thesis, and its rankers. All other link rankers form a last family.
const FAMILIES: [(&str, &str, &[&str]); 2] = [
    ("Similar people vote", "figures 7.1 to 7.3, and 7.7", &["utu", "uhu", "uthu"]),
    ("A person’s tags against a link’s", "figures 7.4 to 7.6, and 7.8", &["uth", "expand"]),
];

struct Measure {
    name: &'static str,
    meaning: &'static str,
    /// `None` where the task does not have this measure.
    value: fn(&Figures) -> Option<f64>,
    interval: fn(&Figures) -> Option<(f64, f64)>,
}

const fn measure(name: &'static str, meaning: &'static str, value: fn(&Figures) -> Option<f64>) -> Measure {
    Measure { name, meaning, value, interval: |_| None }
}

/// The order places each of the thesis's soft measures directly below the corresponding exact measure.
const MEASURES: [Measure; 11] = [
    Measure {
        interval: |row| Some(row.f1_interval),
        ..measure("F1", "the harmonic mean of precision and recall", |row| Some(row.mean.f1()))
    },
    measure("precision", "the share of recommendations that are hits", |row| Some(row.mean.precision)),
    measure("recall", "the share of the targets found", |row| Some(row.mean.recall)),
    Measure {
        interval: |row| Some(row.ndcg_interval),
        ..measure("nDCG", "early hits count for more", |row| Some(row.mean.ndcg))
    },
    measure("soft F1", "the harmonic mean of Similarity and RevCall", |row| Some(row.soft?.f1)),
    measure("Similarity", "near misses get partial credit", |row| Some(row.soft?.similarity)),
    measure("RevCall", "little-known links count for more", |row| Some(row.soft?.revcall)),
    measure("coverage", "the share of links shown to anyone", |row| Some(row.soft?.coverage)),
    measure("MRR", "the reciprocal rank of the first hit", |row| Some(row.mean.mrr)),
    measure("MAP", "the mean precision at each hit", |row| Some(row.mean.map)),
    measure("hit rate", "the share of lists with a hit", |row| Some(row.mean.hit_rate)),
];

/// One ranker's results, sorted by list length.
struct Ranker<'a> {
    name: &'a str,
    style: SeriesStyle,
    rows: Vec<&'a Figures>,
}

struct Section {
    heading: &'static str,
    note: &'static str,
    plots: Vec<Plot>,
}

#[derive(Template)]
#[template(path = "reports/evaluation.html")]
pub struct Evaluation<'a> {
    record: &'a str,
    depth: usize,
    lead: Option<Lead<'a>>,
    bars: Vec<Bars>,
    sections: Vec<Section>,
}

impl<'a> Evaluation<'a> {
    pub fn new(record: &'a str, figures: &'a [Figures]) -> Self {
        let rankers = rankers(figures);
        let is_links = figures.iter().any(|row| row.soft.is_some());
        let depth = main_depth(figures.iter().map(|row| row.k), is_links);
        let lead = Lead::at(figures, depth);
        let sections = match is_links {
            _ if figures.iter().all(|row| row.k == depth) => Vec::new(),
            true => link_sections(&rankers, lead.as_ref().map_or(&[], |lead| &lead.best)),
            false => vec![Section::new("By number of tags", "", &Vec::from_iter(&rankers), Scale::Linear)],
        };
        let bars = MEASURES.iter().filter_map(|measure| measure.bars(&rankers, depth)).collect();
        Self { record, depth, lead, bars, sections }
    }
}

fn rankers(figures: &[Figures]) -> Vec<Ranker<'_>> {
    let mut rankers: Vec<Ranker> = Vec::new();
    for rows in figures.chunk_by(|a, b| a.ranker == b.ranker) {
        let name = rows[0].ranker.as_str();
        let coloured = rankers.iter().filter(|ranker| ranker.name != BASELINE).count();
        let style = if name == BASELINE { SeriesStyle::Baseline } else { SeriesStyle::Nth(coloured) };
        let mut rows: Vec<&Figures> = rows.iter().collect();
        rows.sort_by_key(|row| row.k);
        rankers.push(Ranker { name, style, rows });
    }
    rankers
}

fn link_sections(rankers: &[Ranker], best: &[&str]) -> Vec<Section> {
    /// The most rankers that are readable in one plot.
    const FEW: usize = 5;
    let (baseline, mut others): (Vec<&Ranker>, Vec<&Ranker>) =
        rankers.iter().partition(|ranker| ranker.name == BASELINE);
    let section = |heading, note, members: &[&Ranker]| {
        Section::new(heading, note, &[members, &baseline].concat(), Scale::Log)
    };
    if rankers.len() <= FEW {
        return vec![section("By length of list", "as in figures 7.1 to 7.11", &others)];
    }
    let family_of = |ranker: &Ranker| {
        let name = ranker.name.split(':').next().unwrap_or_default();
        FAMILIES.iter().position(|(.., members)| members.contains(&name)).unwrap_or(FAMILIES.len())
    };
    others.sort_by_key(|ranker| family_of(ranker));
    let families = others.chunk_by(|a, b| family_of(a) == family_of(b)).map(|members| {
        let (heading, note, _) = FAMILIES.get(family_of(members[0])).unwrap_or(&("Other rankers", "", &[]));
        section(heading, note, members)
    });
    let mut sections: Vec<Section> = families.collect();
    others.retain(|ranker| best.contains(&ranker.name));
    // If too many rankers are tied for one plot, there is no such section, because a selection would suggest winners.
    if (1..=FEW).contains(&others.len()) {
        let heading = if best.len() == 1 { "The leader" } else { "Tied for the lead" };
        sections.push(section(heading, "figures 7.9 to 7.11", &others));
    }
    sections
}

impl Section {
    fn new(heading: &'static str, note: &'static str, rankers: &[&Ranker], depths: Scale) -> Self {
        let plots = MEASURES.iter().filter_map(|measure| measure.curves(rankers, depths));
        Self { heading, note, plots: plots.collect() }
    }
}

impl Measure {
    fn bars(&self, rankers: &[Ranker], depth: usize) -> Option<Bars> {
        let bar = |ranker: &Ranker| {
            let row = ranker.rows.iter().find(|row| row.k == depth)?;
            Some(Bar {
                name: ranker.name.into(),
                style: if ranker.name == BASELINE { SeriesStyle::Baseline } else { SeriesStyle::Nth(0) },
                value: (self.value)(row)?,
                interval: (self.interval)(row),
            })
        };
        let bars: Vec<Bar> = rankers.iter().filter_map(bar).collect();
        (!bars.is_empty()).then(|| Bars::new(self.name, self.meaning, bars))
    }

    fn curves(&self, rankers: &[&Ranker], depths: Scale) -> Option<Plot> {
        let point = |row: &&Figures| {
            let y = (self.value)(row)?;
            Some(Point { x: row.k as f64, y, hint: format!("{} at {}: {y:.4}", row.ranker, row.k) })
        };
        let curve = |ranker: &&Ranker| {
            let points = ranker.rows.iter().map(point).collect::<Option<_>>()?;
            Some(Series {
                name: ranker.name.into(),
                style: ranker.style,
                longest_step: f64::INFINITY,
                points,
            })
        };
        let series = rankers.iter().map(curve).collect::<Option<_>>()?;
        let x_label = if depths == Scale::Log { "length of list, k (log)" } else { "length of list, k" };
        Some(Plot::new(self.name, "", (x_label, depths), (self.name, Scale::Linear), series))
    }
}
