//! An evaluation's figures as rows.

use std::path::Path;

use tagcube_evaluation::{Figures, Record};

use crate::output::{Cell, Format, Report};

const COLUMNS: &[&str] = &[
    "ranker",
    "k",
    "users",
    "precision",
    "recall",
    "f1",
    "ndcg",
    "similarity",
    "revcall",
    "f1_soft",
    "coverage",
    "ndcg_low",
    "ndcg_high",
    "f1_low",
    "f1_high",
    "version",
    "corpus",
    "split",
    "seed",
    "settings",
    "mrr",
    "map",
    "hit_rate",
    "p",
    "p_holm",
    "grid",
];
const PER_USER_COLUMNS: &[&str] =
    &["ranker", "k", "user", "precision", "recall", "f1", "ndcg", "mrr", "map", "hit_rate"];

/// The columns that fit in a terminal. `f1_soft` stands in for `similarity` and `revcall`.
const SHORT_LINK_COLUMNS: &[&str] =
    &["ranker", "k", "precision", "recall", "f1", "ndcg", "ndcg 95%", "f1_soft", "p_holm"];
const SHORT_TAG_COLUMNS: &[&str] = &["ranker", "k", "precision", "recall", "f1", "f1 95%", "ndcg", "p_holm"];

fn number(value: f64) -> Cell<'static> {
    Cell::Number(value as f32)
}

/// Every field, for programs.
pub fn write_all(format: Format, figures: &[Figures], record: &Record) -> anyhow::Result<()> {
    let mut report = Report::open(format, COLUMNS, None)?;
    for row in figures {
        let mut cells = vec![
            Cell::Text(&row.ranker),
            Cell::Count(row.k as u64),
            Cell::Count(row.per_user().len() as u64),
        ];
        cells.extend([row.mean.precision, row.mean.recall, row.mean.f1(), row.mean.ndcg].map(number));
        cells.extend(row.soft.map_or([Cell::Empty; 4], |soft| {
            [soft.similarity, soft.revcall, soft.f1, soft.coverage].map(number)
        }));
        cells.extend(
            [row.ndcg_interval.0, row.ndcg_interval.1, row.f1_interval.0, row.f1_interval.1].map(number),
        );
        cells.extend([record.version, &record.corpus, &record.split].map(Cell::Text));
        cells.extend([Cell::Count(record.seed), Cell::Text(&record.settings)]);
        cells.extend([row.mean.mrr, row.mean.map, row.mean.hit_rate].map(number));
        cells.extend(row.p.map_or([Cell::Empty; 2], |(p, corrected)| [p, corrected].map(number)));
        cells.push(row.grid.as_deref().map_or(Cell::Empty, Cell::Text));
        report.push(&cells)?;
    }
    report.finish()
}

pub fn write_per_user(file: &Path, figures: &[Figures]) -> anyhow::Result<()> {
    let mut report = Report::open(Format::Csv, PER_USER_COLUMNS, Some(file))?;
    for row in figures {
        for (user, list) in row.per_user() {
            let mut cells = vec![Cell::Text(&row.ranker), Cell::Count(row.k as u64), Cell::Text(user)];
            cells.extend(
                [list.precision, list.recall, list.f1(), list.ndcg, list.mrr, list.map, list.hit_rate]
                    .map(number),
            );
            report.push(&cells)?;
        }
    }
    report.finish()
}

/// A tiny p-value is not rounded to 0, which would claim certainty.
fn p_value(p: f64) -> String {
    if p < 1e-4 { "<.0001".into() } else { format!("{p:.4}") }
}

/// The main fields, for people, with the rankers of one depth together.
pub fn write_short(mut figures: Vec<&Figures>) -> anyhow::Result<()> {
    let is_links = figures.iter().any(|row| row.soft.is_some());
    let mut report =
        Report::open(Format::Table, if is_links { SHORT_LINK_COLUMNS } else { SHORT_TAG_COLUMNS }, None)?;
    figures.sort_by_key(|row| row.k);
    for row in figures {
        let (low, high) = if is_links { row.ndcg_interval } else { row.f1_interval };
        let interval = format!("{low:.3}-{high:.3}");
        let p_holm = row.p.map(|(_, corrected)| p_value(corrected)).unwrap_or_default();
        let mut cells = vec![Cell::Text(&row.ranker), Cell::Count(row.k as u64)];
        cells.extend([row.mean.precision, row.mean.recall, row.mean.f1()].map(number));
        match row.soft {
            Some(soft) => cells.extend([number(row.mean.ndcg), Cell::Text(&interval), number(soft.f1)]),
            None => cells.extend([Cell::Text(&interval), number(row.mean.ndcg)]),
        }
        cells.push(Cell::Text(&p_holm));
        report.push(&cells)?;
    }
    report.finish()
}
