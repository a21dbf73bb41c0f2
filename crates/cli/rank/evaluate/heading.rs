//! What was measured, in the lines above a table or a report.

use tagcube_evaluation::{Experiment, Figures};
use tagcube_recommender::Kind;

use crate::ui::count;

pub fn heading(experiment: &Experiment, measured: &[Figures]) -> String {
    let (train, record) = (experiment.train(), experiment.record());
    let [users, links, tags] =
        [Kind::User, Kind::Link, Kind::Tag].map(|kind| count(train.len(kind), kind.name()));
    let mut lines = vec![
        format!(
            "tagcube {}, corpus {}, split {}, seed {}",
            record.version, record.corpus, record.split, record.seed
        ),
        format!("Settings: {}", record.settings),
        format!("Training: {}, {users}, {links}, {tags}", count(train.post_count(), "post")),
        format!(
            "Test: {}; the figures are over {}",
            count(experiment.test().post_count(), "post"),
            count(measured.first().map_or(0, |row| row.per_user().len()), "user")
        ),
    ];
    let pooled = train.posts().filter(|post| experiment.is_pooled(post)).count();
    lines.extend((pooled > 0).then(|| {
        format!(
            "To choose from: {}, counted in training as made-up strangers' posts",
            count(pooled, "new link")
        )
    }));
    let tuned = measured.chunk_by(|a, b| a.ranker == b.ranker).filter_map(|rows| rows[0].grid.as_ref());
    lines.extend(tuned.map(|grid| format!("Tuned: {grid}")));
    lines.extend(record.caveats.iter().map(|caveat| format!("Note: {caveat}.")));
    lines.join("\n")
}
