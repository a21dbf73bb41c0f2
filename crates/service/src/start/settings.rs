//! What the set-up asks and the settings page changes.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tagcube_sites::{Account, AccountConfig, MANAGERS};
use toml_edit::{Table, value};

use super::app::App;
use super::config_file::ConfigFile;
use super::stage::Stage;
use crate::browsers::profiles::{BrowserProfile, browser_profiles};
use crate::config::{Config, is_valid_contact};
use crate::error::{Error, Invalid, Outcome};
use crate::managers::token::{is_valid_token, token_file_name};
use crate::private_file::write_secret;
use crate::setup::like::ReaderSetup;

const DEFAULT_MODEL: &str = "minilm";
/// In bytes. The contact goes into a header of every request.
const LONGEST_CONTACT: usize = 200;

/// The settings as the config file has them now.
pub struct Settings {
    /// The config file.
    pub file: PathBuf,
    /// Empty if there is none.
    pub contact: String,
    /// Whether a sentence model is set.
    pub has_model: bool,
    /// Whether the pages of the reader's bookmarks are checked.
    pub checks_pages: bool,
    /// The browsers and managers that are read.
    pub accounts: Vec<AccountSetting>,
    /// The browser profiles on this machine that are not read yet.
    pub browsers: Vec<BrowserChoice>,
    /// The sources that a crawl contacts.
    pub sources: Vec<SourceSetting>,
    /// The hosts from which catalogues of feeds are fetched.
    pub catalogue_hosts: Vec<String>,
}

impl Settings {
    /// Whether any of the accounts is a manager.
    pub fn has_manager(&self) -> bool {
        self.accounts.iter().any(|account| !account.is_browser)
    }

    /// The name of the manager that saved links go to. It is empty if there is none.
    pub fn receiver_of_saves(&self) -> &str {
        self.accounts.iter().find(|account| account.receives_saves).map_or("", |account| &account.name)
    }
}

/// A browser or a manager in the config.
pub struct AccountSetting {
    /// Its name in the config.
    pub name: String,
    /// The address of a manager, or the folder of a browser's profile.
    pub place: String,
    /// Whether it is a browser, which is read without any request.
    pub is_browser: bool,
    /// Whether saved links are sent to it.
    pub receives_saves: bool,
}

/// A browser profile that can be added.
pub struct BrowserChoice {
    /// The browser's and the profile's names.
    pub label: String,
    /// The profile's folder, which identifies the choice.
    pub path: String,
    kind: &'static str,
}

/// A source, as far as a reader must know it to give consent.
pub struct SourceSetting {
    /// Its name in the config.
    pub name: String,
    /// The host of its site.
    pub host: String,
    /// Whether its users have servers of their own, which are contacted too.
    pub has_other_hosts: bool,
    /// The tags that the config has it searched for.
    pub tags: Vec<String>,
}

/// A manager to add. If the config has one of that kind at that address, only its token is replaced. The address may be
/// left out if the config has just one manager of that kind.
#[expect(missing_docs, reason = "the fields are those of an account in the config")]
pub struct NewManager<'a> {
    pub kind: &'a str,
    pub url: Option<&'a str>,
    pub token: &'a str,
}

/// Changes to the settings. `None` leaves a setting as it is.
#[derive(Default)]
pub struct Changes<'a> {
    /// An e-mail address or a web address. Setting the first one gives consent.
    pub contact: Option<&'a str>,
    /// Whether to use a sentence model. One that was chosen by hand stays.
    pub has_model: Option<bool>,
    /// Whether to check the pages of the reader's bookmarks.
    pub checks_pages: Option<bool>,
    /// The name of the manager that saved links go to, or an empty name for none.
    pub receiver_of_saves: Option<&'a str>,
    /// The names of the accounts to remove.
    pub removed_accounts: Vec<&'a str>,
    /// The [paths](BrowserChoice::path) of the browser profiles to add.
    pub added_browsers: Vec<&'a str>,
    /// A manager to add.
    pub manager: Option<NewManager<'a>>,
}

/// The kinds of manager, each with where to find its token.
pub fn manager_kinds() -> Vec<(&'static str, &'static str)> {
    MANAGERS.iter().map(|manager| (manager.spec().name, manager.spec().token_help)).collect()
}

impl App {
    /// Reads the config file, and looks for browsers.
    pub fn settings(&self) -> Result<Settings, Error> {
        let config = ConfigFile::open(&self.file)?.config()?;
        let sources = config.all_sources()?.into_iter().zip(&config.sources);
        let sources =
            sources.filter(|(source, _)| source.replay.is_none()).map(|(source, written)| SourceSetting {
                name: source.name().into(),
                host: source.base.host_str().unwrap_or_default().into(),
                has_other_hosts: source.spec.is_federated || source.spec.has_own_servers,
                tags: written.tags.clone(),
            });
        Ok(Settings {
            file: self.file.clone(),
            contact: config.contact.clone().unwrap_or_default(),
            has_model: config.text.model.is_some(),
            checks_pages: config.pages.check,
            accounts: config.accounts.iter().map(account_setting).collect(),
            browsers: browser_choices(&config),
            sources: sources.collect(),
            catalogue_hosts: self.catalogue_hosts(),
        })
    }

    /// Applies all of the changes or none, and ends this app so that the next one uses them.
    pub fn change_settings(&self, changes: &Changes) -> Result<(), Error> {
        let mut file = ConfigFile::open(&self.file)?;
        let old = file.config()?;
        if let Some(typed) = changes.contact.filter(|&typed| Some(typed) != old.contact.as_deref()) {
            file.set(None, "contact", contact(typed)?);
        }
        match (old.text.model.is_some(), changes.has_model) {
            (false, Some(true)) => file.set(Some("text"), "model", DEFAULT_MODEL),
            (true, Some(false)) => file.remove("text", "model"),
            _ => {}
        }
        if let Some(checks) = changes.checks_pages.filter(|&checks| checks != old.pages.check) {
            file.set(Some("pages"), "check", checks);
        }
        if let Some(name) = changes.receiver_of_saves {
            file.send_saves_to(name);
        }
        changes.removed_accounts.iter().for_each(|name| file.remove_account(name));
        for BrowserChoice { kind, path, .. } in browser_choices(&old) {
            if changes.added_browsers.contains(&&*path) {
                let mut table = new_account(&file.config()?, kind);
                table["path"] = value(path);
                file.add_account(table);
            }
        }
        if let Some(manager) = &changes.manager {
            let account = add_manager(&mut file, manager)?;
            write_secret(&self.data, &token_file_name(&account), manager.token.trim().as_bytes())?;
        }
        // The stage is written first: if the process dies in between, the consent screen is shown again.
        if !self.has_consent() && changes.contact.is_some() {
            self.advance(self.stage(), Stage::Review)?;
        }
        file.save()?;
        self.lifetime.stop();
        let kept = Vec::from_iter(file.config()?.all_accounts()?.iter().map(token_file_name));
        for name in old.all_accounts()?.iter().map(token_file_name).filter(|name| !kept.contains(name)) {
            let path = self.data.secrets().join(name);
            tagcube_datadir::unless_missing(fs::remove_file(&path))
                .map_err(|error| Error::Delete(path, error))?;
        }
        Ok(())
    }

    /// Imports an uploaded export as the reader's private bookmarks, as `init --like` does. If it names its owner, they
    /// are added to `me`.
    pub fn import_export(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let mut file = ConfigFile::open(&self.file)?;
        // The name is the uploader's, so only what tells the format is used.
        let endings =
            name.split('.').skip(1).filter(|ending| ending.chars().all(|c| c.is_ascii_alphanumeric()));
        let copy = ["upload"].into_iter().chain(endings).join(".");
        write_secret(&self.data, &copy, bytes)?;
        let copy = self.data.secrets().join(copy);
        let reader = ReaderSetup::import(self, &copy);
        let _ = fs::remove_file(&copy);
        let (reader, me) = (reader?, file.config()?.me);
        if reader.import.outcome != Outcome::Done {
            Err(Invalid::Setting("file", "the file could not be imported; export it again".into()))?;
        }
        // The first of the reader's names is the default one, which the file's posts have only if it names nobody.
        let added = Vec::from_iter(reader.me.iter().skip(1).filter(|name| !me.contains(name)));
        if !added.is_empty() {
            file.set(None, "me", toml_edit::Array::from_iter(me.iter().chain(added)));
            file.save()?;
            self.lifetime.stop();
        }
        Ok(())
    }
}

fn contact(typed: &str) -> Result<String, Invalid> {
    let typed = typed.trim();
    let is_domain = |domain: &str| {
        domain.contains('.') && domain.chars().all(|letter| letter.is_alphanumeric() || "-.".contains(letter))
    };
    let contact = match typed.split_once('@') {
        Some((name, domain)) if !typed.contains([':', ' ', '/']) => {
            (!name.is_empty() && is_domain(domain)).then(|| format!("mailto:{typed}"))
        }
        _ => typed.contains(['@', '.']).then(|| typed.to_owned()),
    };
    let problem = "write an e-mail address or a web address, such as me@example.org";
    contact
        .filter(|_| is_valid_contact(typed) && typed.len() <= LONGEST_CONTACT)
        .ok_or_else(|| Invalid::Setting("contact", problem.into()))
}

fn account_setting(account: &AccountConfig) -> AccountSetting {
    let manager = MANAGERS.iter().map(|manager| manager.spec()).find(|spec| spec.name == account.kind);
    let url =
        account.url.as_ref().map(|url| url.0.to_string()).or_else(|| Some(manager.as_ref()?.home?.into()));
    let place = url.or_else(|| Some(account.path.as_ref()?.display().to_string()));
    AccountSetting {
        name: account.name.clone(),
        place: place.unwrap_or_else(|| "the default profile".into()),
        is_browser: manager.is_none(),
        receives_saves: account.save_here,
    }
}

fn browser_choices(config: &Config) -> Vec<BrowserChoice> {
    let is_read = |path: &Path| config.accounts.iter().any(|account| account.path.as_deref() == Some(path));
    let profiles = browser_profiles().into_iter().filter(|profile| !is_read(&profile.path));
    let choice = |profile: BrowserProfile| {
        Some(BrowserChoice { path: profile.path.to_str()?.into(), kind: profile.kind, label: profile.name })
    };
    profiles.filter_map(choice).collect()
}

/// An account that is named for its kind, with a number if that name is taken.
fn new_account(config: &Config, kind: &str) -> Table {
    let is_free =
        |name: &String| !config.accounts.iter().any(|account| account.name.eq_ignore_ascii_case(name));
    let mut names = [kind.to_owned()].into_iter().chain((2..).map(|number| format!("{kind}-{number}")));
    Table::from_iter([("name", names.find(is_free).unwrap_or_default()), ("kind", kind.into())])
}

/// Returns the account that the token belongs to.
fn add_manager(
    file: &mut ConfigFile,
    &NewManager { kind, url, token }: &NewManager,
) -> Result<Account, Invalid> {
    let mistake = |field, problem: &str| Invalid::Setting(field, problem.into());
    let spec = MANAGERS.iter().map(|manager| manager.spec()).find(|spec| spec.name == kind);
    let spec = spec.ok_or_else(|| mistake("manager", "choose the kind of your manager"))?;
    if !is_valid_token(token.trim()) {
        return Err(mistake("token", &format!("enter {}", spec.token_help)));
    }
    let bad_url =
        || mistake("url", "write the address of your server alone, such as https://links.example.org");
    let old = file.config()?;
    let mut table = new_account(&old, kind);
    if let Some(url) = url.map(str::trim) {
        table["url"] = value(if url.contains("://") { url.into() } else { format!("https://{url}") });
    }
    table["token_env"] = value(format!("{}_TOKEN", kind.to_uppercase()));
    if !old.accounts.iter().any(|account| account.save_here) {
        table["save_here"] = value(true);
    }
    let new: AccountConfig = toml::from_str(&table.to_string()).map_err(|_| bad_url())?;
    let of_kind = || old.accounts.iter().filter(|other| other.kind == kind);
    let known = match url {
        None if of_kind().count() == 1 => of_kind().next(),
        _ => of_kind().find(|other| account_setting(other).place == account_setting(&new).place),
    };
    let account = Account::new(known.unwrap_or(&new)).map_err(|_| bad_url())?;
    if known.is_none() {
        file.add_account(table);
    }
    Ok(account)
}
