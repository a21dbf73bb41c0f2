//! Random histories of imports, crawls, syncs, saves and restores, over several spellings and accounts, checked against a
//! plain model of the rules: nothing private is ever public, and no origin loses anything to another.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use tagcube_posts::Post;
use tagcube_store::{Account, Batch, ExportPolicy, Mode, Person, Policy, Reading, Scope, Store, Version};

/// The source and name of each account. The first two are one person, and the third is a stranger.
const ACCOUNTS: [(&str, &str); 3] = [("local", "me"), ("club", "ann"), ("club", "bob")];
/// Each three in a row are spellings of one page.
const LINKS: [&str; 9] = [
    "https://a.example/kiln",
    "http://www.a.example/kiln/",
    "https://a.example/kiln?utm_source=x",
    "https://b.example/caf%C3%A9",
    "https://B.example:443/café",
    "http://b.example/caf%c3%a9/",
    "https://c.example/#/1",
    "http://c.example/#/1",
    "https://www.c.example/#/1",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    PublicImport,
    PrivateImport,
    Crawl,
    Manager(usize),
    Save,
}

/// An account and a link, by their positions.
type Key = (usize, usize);

/// What one origin says. Each word is used once in a history, as a tag, and starts with `open` or `secret`.
#[derive(Clone, Debug, Default)]
struct Said {
    words: BTreeSet<String>,
    is_marked: bool,
}

#[derive(Clone, Default)]
struct Model {
    versions: BTreeMap<(Key, Origin), Said>,
    withdrawn_by_site: BTreeSet<Key>,
    /// Public posts that a mark has hidden, and that nobody has published again.
    hidden: BTreeSet<Key>,
    /// Posts that were private when they were last seen.
    private: BTreeSet<Key>,
}

fn same_person_and_page(a: Key, b: Key) -> bool {
    (a.0 == 2, a.1 / 3) == (b.0 == 2, b.1 / 3)
}

impl Model {
    fn words(&self, key: Key, only_public: bool) -> Option<BTreeSet<String>> {
        let is_public = |origin| matches!(origin, Origin::PublicImport | Origin::Crawl);
        let mut versions = self
            .versions
            .iter()
            .filter(|((at, origin), _)| *at == key && (!only_public || is_public(*origin)))
            .peekable();
        versions.peek()?;
        Some(versions.flat_map(|(_, said)| said.words.clone()).collect())
    }

    fn is_marked(&self, key: Key) -> bool {
        self.versions.iter().any(|((other, _), said)| said.is_marked && same_person_and_page(key, *other))
    }

    fn public_words(&self, key: Key) -> Option<BTreeSet<String>> {
        self.words(key, true).filter(|_| {
            !self.is_marked(key) && !self.hidden.contains(&key) && !self.withdrawn_by_site.contains(&key)
        })
    }

    fn lift_mark(&mut self, key: Key) {
        self.hidden.retain(|other| !same_person_and_page(key, *other));
    }

    /// Call it after each step.
    fn settle(&mut self) {
        let is_hidden = |&key: &Key| {
            self.words(key, true).is_some() && (self.hidden.contains(&key) || self.is_marked(key))
        };
        self.hidden = all_keys().filter(is_hidden).collect();
    }

    fn add(&mut self, key: Key, origin: Origin, said: Said) {
        let known = self.versions.entry((key, origin)).or_default();
        known.words.extend(said.words);
        known.is_marked |= said.is_marked;
    }

    fn remove(&mut self, key: Key, origins: &[Origin]) -> bool {
        origins.iter().filter(|origin| self.versions.remove(&(key, **origin)).is_some()).count() > 0
    }
}

struct History {
    random: Pcg64,
    folder: tempfile::TempDir,
    file: PathBuf,
    store: Store,
    model: Model,
    backups: Vec<(PathBuf, Model)>,
    counter: i64,
}

fn all_keys() -> impl Iterator<Item = Key> {
    (0..ACCOUNTS.len()).flat_map(|account| (0..LINKS.len()).map(move |link| (account, link)))
}

impl History {
    fn new(seed: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("store");
        let mut store = Store::open(&file).unwrap();
        store.set_own_names(&["me".into(), "ann@club".into()]).unwrap();
        Self {
            random: Pcg64::seed_from_u64(seed),
            folder,
            file,
            store,
            model: Model::default(),
            backups: Vec::new(),
            counter: 0,
        }
    }

    fn new_file(&mut self) -> PathBuf {
        self.counter += 1;
        self.folder.path().join(self.counter.to_string())
    }

    /// A post whose title, note and tag are one new word.
    fn post(&mut self, link: usize, is_public: bool, is_marked: bool) -> (Post, Said) {
        self.counter += 1;
        let word = format!("{}{}x", if is_public { "open" } else { "secret" }, self.counter);
        let (title, note, tags) = (word.clone(), word.clone(), vec![word.clone()]);
        let post =
            Post { link: LINKS[link].into(), title, note, tags, private: is_marked, ..Post::default() };
        (post, Said { words: [word].into(), is_marked })
    }

    fn some_links(&mut self) -> Vec<usize> {
        (0..LINKS.len()).filter(|_| self.random.random_bool(0.3)).collect()
    }

    fn apply(&mut self, account: usize, versions: Vec<Version>, mode: Mode) {
        let ((source, name), mut batch) = (ACCOUNTS[account], Batch::default());
        batch.add_owner(source, name);
        versions.into_iter().for_each(|version| batch.push(source, name, version).unwrap());
        let mut writer = self.store.writer().unwrap();
        writer.apply(&mut batch, mode).unwrap();
        writer.commit().unwrap();
    }

    fn import(&mut self, account: usize) {
        const IMPORTS: [Origin; 2] = [Origin::PublicImport, Origin::PrivateImport];
        let (publishes, replaces) = (self.random.random_bool(0.5), self.random.random_bool(0.4));
        let (complete, links, mut versions) =
            (replaces && self.random.random_bool(0.5), self.some_links(), Vec::new());
        for &link in &links {
            let (key, is_marked) = ((account, link), self.random.random_bool(0.1));
            let is_public = publishes && !is_marked;
            let (post, mut said) = self.post(link, is_public, is_marked);
            versions.push(if publishes { Version::public(post, None) } else { Version::private(post, None) });
            if replaces {
                let earlier = self.model.versions.get(&(key, Origin::PrivateImport));
                said.is_marked |= !is_public && earlier.is_some_and(|earlier| earlier.is_marked);
                if is_public {
                    self.model.lift_mark(key);
                }
                self.model.remove(key, &IMPORTS);
                self.model.withdrawn_by_site.retain(|other| !is_public || *other != key);
            }
            // An old export does not bring back a post that its site has withdrawn.
            if !(is_public
                && self.model.withdrawn_by_site.contains(&key)
                && self.model.words(key, false).is_none())
            {
                self.model.add(key, IMPORTS[usize::from(!is_public)], said);
            }
        }
        for link in (0..LINKS.len()).filter(|link| complete && !links.contains(link)) {
            self.model.remove((account, link), &IMPORTS);
        }
        self.apply(
            account,
            versions,
            if replaces { Mode::Replace { complete, read_at: None } } else { Mode::Merge },
        );
    }

    fn crawl(&mut self, account: usize) {
        let (complete, links, mut versions) = (self.random.random_bool(0.3), self.some_links(), Vec::new());
        for key in (0..LINKS.len()).map(|link| (account, link)) {
            if links.contains(&key.1) {
                let (post, said) = self.post(key.1, true, false);
                versions.push(Version::public(post, None));
                self.model.versions.insert((key, Origin::Crawl), said);
                self.model.withdrawn_by_site.remove(&key);
            } else if complete && self.model.words(key, true).is_some() {
                self.model.remove(key, &[Origin::Crawl]);
                self.model.withdrawn_by_site.insert(key);
            }
        }
        let scope = if complete { Scope::Public } else { Scope::Partial };
        self.apply(account, versions, Mode::Profile { scope, read_at: None });
    }

    /// Each of the two managers is read into one of the person's accounts. A link that it lists again has been edited.
    fn sync(&mut self, manager: usize) {
        let (is_complete, links, mut posts) = (self.random.random_bool(0.7), self.some_links(), Vec::new());
        for key in (0..LINKS.len()).map(|link| (manager, link)) {
            if links.contains(&key.1) {
                let is_marked = self.random.random_bool(0.15);
                let (post, said) = self.post(key.1, false, is_marked);
                posts.push(post);
                let earlier = self.model.versions.insert((key, Origin::Manager(manager)), said);
                if !is_marked && earlier.is_none_or(|earlier| earlier.is_marked) {
                    self.model.lift_mark(key);
                }
            } else if is_complete {
                self.model.remove(key, &[Origin::Manager(manager)]);
            }
        }
        let (id, owner) = (manager.to_string(), ACCOUNTS[manager]);
        self.store.sync(Reading { manager: &id, owner, site: None, posts, is_complete }).unwrap();
    }

    fn save(&mut self, account: usize) {
        let link = self.random.random_range(0..LINKS.len());
        let (post, said) = self.post(link, false, false);
        let known = (0..LINKS.len())
            .filter(|&other| other / 3 == link / 3 && self.model.words((account, other), false).is_some());
        self.model.add(
            (account, known.min_by_key(|&other| LINKS[other]).unwrap_or(link)),
            Origin::Save,
            said,
        );
        self.store.save(ACCOUNTS[account], post, false).unwrap();
    }

    fn undo_save(&mut self, account: usize) {
        let link = self.random.random_range(0..LINKS.len());
        let person = Person { name: String::new(), accounts: self.account(account).into_iter().collect() };
        if self.store.unsave(&person, LINKS[link]).unwrap() != tagcube_store::Unsaved::InManager {
            self.model
                .versions
                .retain(|(key, origin), _| (key.0, key.1 / 3, *origin) != (account, link / 3, Origin::Save));
        }
    }

    fn back_up(&mut self) {
        let file = self.new_file();
        self.store.copy_to(&file).unwrap();
        self.backups.push((file, self.model.clone()));
    }

    fn restore(&mut self) {
        let (backup, mut model) = self.backups[self.random.random_range(0..self.backups.len())].clone();
        self.file = self.new_file();
        std::fs::copy(backup, &self.file).unwrap();
        let mut restored = Store::open(&self.file).unwrap();
        restored.keep_private(&self.store).unwrap();
        self.store = restored;

        let (newer, backed_up) = (std::mem::take(&mut self.model), model.clone());
        for (&(key, origin), said) in newer.versions.iter().filter(|(_, said)| said.is_marked) {
            if backed_up
                .versions
                .keys()
                .map(|(other, _)| other)
                .chain(&newer.hidden)
                .any(|other| same_person_and_page(key, *other))
            {
                model.versions.entry((key, origin)).or_insert_with(|| said.clone()).is_marked = true;
            }
        }
        for key in all_keys() {
            let (is_private, is_withdrawn) =
                (newer.private.contains(&key), newer.withdrawn_by_site.contains(&key));
            let has = |model: &Model, origin| model.versions.contains_key(&(key, origin));
            let lost_crawl = is_private && has(&model, Origin::Crawl) && !has(&newer, Origin::Crawl);
            if lost_crawl || (is_withdrawn && model.words(key, true).is_some()) {
                model.remove(key, &[Origin::Crawl]);
                model.withdrawn_by_site.insert(key);
            }
            if is_private && !has(&newer, Origin::PublicImport) {
                let said = model.versions.remove(&(key, Origin::PublicImport));
                said.into_iter().for_each(|said| model.add(key, Origin::PrivateImport, said));
            }
        }
        model.hidden.extend(&newer.hidden);
        // Whatever the steps above do, this is what they are for.
        for key in all_keys().filter(|&key| newer.is_marked(key) || newer.private.contains(&key)) {
            let was_hidden_for_good = newer.is_marked(key) || newer.words(key, false).is_some();
            assert!(!was_hidden_for_good || model.public_words(key).is_none(), "{key:?} is published again");
        }
        self.model = model;
    }

    fn account(&self, account: usize) -> Option<Account> {
        let accounts = self.store.snapshot().unwrap().accounts().unwrap();
        accounts.into_iter().find(|found| (&*found.source, &*found.name) == ACCOUNTS[account])
    }

    fn check(&mut self, context: &str) {
        let db = rusqlite::Connection::open(&self.file).unwrap();
        let leaks = "SELECT count(*) FROM posts WHERE NOT private AND title || note || tags LIKE '%secret%'";
        assert_eq!(db.query_row(leaks, [], |row| row.get(0)), Ok(0), "{context}");
        let mut public_posts = 0;
        for index in 0..ACCOUNTS.len() {
            let (account, snapshot) = (self.account(index), self.store.snapshot().unwrap());
            let (mut public, mut own) = (Vec::new(), Vec::new());
            if let Some(account) = account {
                snapshot
                    .visible_posts(account.id, Policy::default(), |post| public.push(post.clone()))
                    .unwrap();
                own = snapshot.own_posts(account.id).unwrap();
                let everything = ExportPolicy { include_private: true, include_hatena: true };
                for record in snapshot.exported_records(&account, everything).unwrap() {
                    assert!(
                        record.post.private || !format!("{record:?}").contains("secret"),
                        "{context}: {record:?}"
                    );
                }
            }
            public_posts += public.len() as u32;
            for (link, address) in LINKS.into_iter().enumerate() {
                let key = (index, link);
                let tags = |posts: &[Post]| {
                    posts
                        .iter()
                        .find(|post| post.link == address)
                        .map(|post| BTreeSet::from_iter(post.tags.clone()))
                };
                assert_eq!(
                    tags(&public),
                    self.model.public_words(key),
                    "{context}: what others see of {key:?}"
                );
                assert_eq!(
                    tags(&own),
                    self.model.words(key, false),
                    "{context}: what the owner sees of {key:?}"
                );
                let Some(post) = own.iter().find(|post| post.link == address) else { continue };
                // Within one origin the first note stays, so each version shows one of its words.
                for (_, said) in self.model.versions.iter().filter(|((at, _), _)| *at == key) {
                    assert!(
                        said.words.iter().any(|word| post.note.contains(word)),
                        "{context}: {post:?} lacks {said:?}"
                    );
                }
                assert_eq!(post.private, tags(&public).is_none(), "{context}");
                self.model.private.remove(&key);
                self.model.private.extend(post.private.then_some(key));
            }
        }
        assert_eq!(db.query_row("SELECT count(*) FROM public_posts", [], |row| row.get(0)), Ok(public_posts));
    }

    /// What everyone sees, and the revision by which an index knows whether it may still be used.
    fn public_state(&self) -> (BTreeMap<Key, BTreeSet<String>>, String) {
        let posts = all_keys().filter_map(|key| Some((key, self.model.public_words(key)?))).collect();
        (posts, self.store.snapshot().unwrap().visible_revision(Policy::default()).unwrap())
    }
}

#[test]
fn nothing_private_is_ever_public_and_no_origin_loses_anything() {
    let (mut public, mut hidden) = (0, 0);
    for seed in 0..60 {
        let mut history = History::new(seed);
        history.back_up();
        for step in 0..60 {
            let (before, revision) = history.public_state();
            let (action, account) = (history.random.random_range(0..14), history.random.random_range(0..3));
            match action {
                0..=3 => history.import(account),
                4..=6 => history.crawl(account.max(1)),
                7..=9 => history.sync(account % 2),
                10 => history.save(account),
                11 => history.undo_save(account),
                12 => history.back_up(),
                _ => history.restore(),
            }
            let context = format!("seed {seed}, step {step}, action {action}");
            history.model.settle();
            history.check(&context);

            let after = history.public_state().0;
            let may_use_index =
                history.store.snapshot().unwrap().additions_since(&revision, Policy::default()).unwrap();
            let shows_too_much = before.iter().any(|(key, words)| after.get(key) != Some(words));
            assert!(
                !shows_too_much || may_use_index.is_none(),
                "{context}: an older index would still be used"
            );
            public += after.len();
            hidden +=
                all_keys().filter(|&key| history.model.words(key, true).is_some()).count() - after.len();
        }
    }
    assert!(public > 5000 && hidden > 5000, "the histories must reach both states often: {public}, {hidden}");
}
