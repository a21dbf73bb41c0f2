//! An evaluation's figures as rows.

use tagcube_recommender::evaluate::{Figures, Record};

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
];

/// What fits a terminal. `similarity` and `revcall` show as their harmonic mean.
const SHORT_LINK_COLUMNS: &[&str] =
    &["ranker", "k", "precision", "recall", "f1", "ndcg", "ndcg 95%", "f1_soft", "coverage"];
const SHORT_TAG_COLUMNS: &[&str] = &["ranker", "k", "precision", "recall", "f1", "f1 95%", "ndcg"];

fn number(value: f64) -> Cell<'static> {
    Cell::Number(value as f32)
}

/// Every field, for programs.
pub fn write_all(format: Format, figures: &[Figures], record: &Record) -> anyhow::Result<()> {
    let mut report = Report::open(format, COLUMNS, None)?;
    for row in figures {
        let mut cells =
            vec![Cell::Text(&row.ranker), Cell::Count(row.k as u64), Cell::Count(row.users as u64)];
        cells.extend([row.precision, row.recall, row.f1, row.ndcg].map(number));
        cells.extend(row.soft.map_or([Cell::Empty; 4], |soft| {
            [soft.similarity, soft.revcall, soft.f1, soft.coverage].map(number)
        }));
        cells.extend(
            [row.ndcg_interval.0, row.ndcg_interval.1, row.f1_interval.0, row.f1_interval.1].map(number),
        );
        cells.extend([record.version, &record.corpus, &record.split].map(Cell::Text));
        cells.extend([Cell::Count(record.seed), Cell::Text(&record.settings)]);
        report.push(&cells)?;
    }
    report.finish()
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
        let mut cells = vec![Cell::Text(&row.ranker), Cell::Count(row.k as u64)];
        cells.extend([row.precision, row.recall, row.f1].map(number));
        match row.soft {
            Some(soft) => cells.extend([
                number(row.ndcg),
                Cell::Text(&interval),
                number(soft.f1),
                number(soft.coverage),
            ]),
            None => cells.extend([Cell::Text(&interval), number(row.ndcg)]),
        }
        report.push(&cells)?;
    }
    report.finish()
}
