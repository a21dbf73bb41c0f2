//! Jobs run through the library alone, on the recorded demo site.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::path::Path;
use std::sync::{Arc, Mutex};

use tagcube_service::{
    Busy, Config, CrawlOptions, Error, Event, Invalid, NewSave, Outcome, Service, Setup, Task, Template,
};

/// Sets up the demo in `folder`. Each finished task is added to `finished`.
fn demo(folder: &Path, finished: &Arc<Mutex<Vec<Task>>>) -> Service {
    let (root, file) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), folder.join("pipeline.toml"));
    if !file.exists() {
        let config = std::fs::read_to_string(root.join("pipeline.toml")).unwrap().replace("fixtures/", "");
        let recording = std::fs::read(root.join("fixtures/demo.warc.gz")).unwrap();
        let template = Template::Demo(&config, "demo.warc.gz", &recording);
        Setup { file: &file, data: None, contact: None }.write(template, |_| {}).unwrap();
    }
    let finished = Arc::clone(finished);
    Service::new(Config::load(Some(&file)).unwrap(), None, move |event| match event {
        Event::Finished(task) => finished.lock().unwrap().push(task.clone()),
        Event::Failure(problem) => panic!("{problem}"),
        _ => {}
    })
}

fn users(service: &Service) -> Vec<String> {
    let accounts = service.store().unwrap().snapshot().unwrap().accounts().unwrap();
    accounts.into_iter().map(|account| account.name).collect()
}

#[test]
fn a_crawl_is_run_backed_up_changed_and_restored() {
    let (folder, finished) = (tempfile::tempdir().unwrap(), Arc::default());
    let service = demo(folder.path(), &finished).open(false).unwrap();
    assert!(!service.health().unwrap()[0].healthy);

    assert_eq!(service.run(&CrawlOptions::default()).unwrap().0, Outcome::Done);
    let stages = [Task::Harvest("demo".into()), Task::Scrape("demo".into()), Task::Import, Task::Index];
    assert_eq!(finished.lock().unwrap()[..4], stages);
    assert_eq!(Vec::from_iter(service.health().unwrap().iter().map(|part| part.state)), ["up to date"; 2]);
    let (outcome, rows) = service.scrape(&CrawlOptions::default(), &["alice".into()], true).unwrap();
    assert_eq!((outcome, rows[0].read), (Outcome::Done, 1));

    let (backup, mut expected) = (folder.path().join("backup.zip"), users(&service));
    service.backup(&backup).unwrap();
    service.save(NewSave { link: "https://example.org/kilns".into(), ..NewSave::default() }).unwrap();
    assert!(users(&service).contains(&"me".into()));
    assert_eq!(service.forget("alice").unwrap().holdings[0].user, "alice@demo");

    let restorer = demo(folder.path(), &finished);
    assert!(matches!(restorer.restore(&backup), Err(Error::Busy(Busy::Folder(_)))));
    drop(service);
    let sessions = restorer.data.join(tagcube_datadir::SESSIONS_DB);
    std::fs::write(&sessions, "signed in after the backup").unwrap();
    assert_eq!(restorer.restore(&backup).unwrap().forgotten, 1);
    expected.retain(|name| name != "alice");
    assert_eq!(users(&restorer), expected);
    assert_eq!(std::fs::read_to_string(sessions).unwrap(), "signed in after the backup");
}

#[test]
fn a_job_that_cannot_start_says_why_in_its_type() {
    let folder = tempfile::tempdir().unwrap();
    let service = Service::new(Config::default(), Some(folder.path().into()), |_| {});
    assert!(matches!(service.run(&CrawlOptions::default()), Err(Error::Invalid(Invalid::NoSources))));
    assert!(matches!(service.sync(), Err(Error::Invalid(Invalid::NoAccounts))));
    assert!(matches!(service.index(), Err(Error::EmptyStore(_))));
    let _import = tagcube_datadir::Lock::wait(&service.data.import_lock()).unwrap();
    assert!(service.import_profiles(|_| {}).is_err_and(|error| error.is_temporary()));
}
