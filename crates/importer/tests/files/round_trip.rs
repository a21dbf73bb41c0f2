//! Export and then import gives the same posts, for seeded random stores of awkward text.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use tagcube_importer::{ExportFormat, ExportOptions, Record, Visibility, export};
use tagcube_posts::{Post, Site};
use tagcube_store::{Batch, ExportPolicy, Mode, Store, Version};

use crate::support::{import_as, stored};

#[rustfmt::skip]
const PIECES: [&str; 40] = [
    "a", "B", "é", "e\u{301}", "日本", "🎨", " ", "\u{a0}", "\t", "\n", "\r\n", "\r", "\u{1}", "\u{85}", ",", ";", "|",
    "/", "\\", "\"", "'", "=", "-", "@", ".", "[", "]", "{", "<", ">", "&", "&amp;", "&region=", "<DT>", "</A>",
    "<!--", "]]>", "for:", "1.0", "null",
];

fn text(random: &mut Pcg64) -> String {
    (0..random.random_range(0..5)).map(|_| *PIECES.choose(random).unwrap()).collect()
}

/// Up to three different texts, none of them blank.
fn list(random: &mut Pcg64) -> Vec<String> {
    let mut items: Vec<String> = (0..random.random_range(0..4)).map(|_| text(random)).collect();
    items.retain(|item| !item.replace('\u{1}', "").trim().is_empty());
    items
}

/// With no line break, and nothing to trim, as no reader gives any other.
fn name(random: &mut Pcg64, start: &str) -> String {
    format!("{start}{}z", text(random).replace(['\n', '\r', '\u{1}'], ""))
}

fn random_records(seed: u64) -> Vec<Record> {
    let random = &mut Pcg64::seed_from_u64(seed);
    let owners = [(); 3].map(|()| (name(random, "s"), name(random, "=")));
    let owners = &owners[..random.random_range(1..=3)];
    let record = |_| {
        let (source, user) = owners.choose(random).unwrap().clone();
        let start = if owners.len() > 1 && random.random_bool(0.2) { "+" } else { "http://a.example/" };
        let post = Post {
            story: None,
            link: name(random, start),
            title: text(random),
            note: text(random),
            tags: list(random),
            folder: list(random),
            time: random.random_bool(0.8).then(|| random.random_range(-1_000_000_000..4_000_000_000)),
            private: random.random_bool(0.3),
        };
        let site = *[None, None, Some(Site::Pinboard), Some(Site::Hatena)].choose(random).unwrap();
        Record { source: Some(source), user: Some(user), site, post, ..Record::default() }
    };
    (0..30).map(record).collect()
}

fn store_of(records: impl IntoIterator<Item = Record>) -> Store {
    let (mut store, mut batch) = (Store::in_memory().unwrap(), Batch::default());
    for Record { source, user, site, post, .. } in records {
        batch.push(&source.unwrap(), &user.unwrap(), Version::public(post, site)).unwrap();
    }
    let mut writer = store.writer().unwrap();
    writer.apply(&mut batch, Mode::Merge).unwrap();
    writer.commit().unwrap();
    store
}

/// `held` gives what the format keeps of a store's records.
fn check(format: ExportFormat, held: fn(Vec<Record>) -> Vec<Record>) {
    let options = ExportOptions {
        policy: ExportPolicy { include_private: true, include_hatena: true },
        ..ExportOptions::new(format)
    };
    for seed in 0..60 {
        let store = store_of(random_records(seed));
        let snapshot = store.snapshot().unwrap();
        let mut file = Vec::new();
        export(&snapshot, &snapshot.accounts().unwrap(), &options, &mut file).unwrap();
        drop(snapshot);

        let mut copy = Store::in_memory().unwrap();
        import_as(&mut copy, &file, Visibility::Public);
        let (found, expected) = (stored(&copy, true), stored(&store_of(held(stored(&store, true))), true));
        assert_eq!(found.len(), expected.len(), "seed {seed}");
        found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected, "seed {seed}"));
    }
}

#[test]
fn json_lines_hold_everything() {
    check(ExportFormat::JsonLines, |records| records);
}

#[test]
fn parquet_holds_everything() {
    check(ExportFormat::Parquet, |records| records);
}

#[test]
fn csv_holds_everything() {
    check(ExportFormat::Csv, |records| records);
}

#[test]
fn xml_holds_everything_but_control_characters() {
    check(ExportFormat::Xml, |mut records| {
        for Record { post, .. } in &mut records {
            [&mut post.title, &mut post.note].into_iter().for_each(|text| text.retain(|c| c != '\u{1}'));
        }
        records
    });
}

#[test]
fn html_holds_everything_but_the_name_of_a_sole_owner() {
    check(ExportFormat::Html, |records| {
        if records
            .iter()
            .any(|record| (&record.source, &record.user) != (&records[0].source, &records[0].user))
        {
            return records;
        }
        let mine = |record| Record { source: Some("local".into()), user: Some("me".into()), ..record };
        records.into_iter().map(mine).collect()
    });
}
