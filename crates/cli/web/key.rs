//! `key`.

use anyhow::{Context as _, anyhow};
use tagcube_gate::CrawlDb;
use tagcube_web::PublicUrl;

use crate::context::Context;
use crate::dataset::store;
use crate::output::{Cell, Format, Report, shown, write_document};
use crate::ui::count;

/// Make a key that shows one person their private posts on the web
///
/// Opening `address` signs a browser in, programs send `Authorization: Bearer KEY`, and `feed` is for a feed
/// reader. They are shown only now. The person's earlier keys go on working until --revoke.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube key
  tagcube key alice --public-url https://links.example.org
  tagcube key alice --revoke")]
pub struct KeyArgs {
    /// Whose key, as NAME or NAME@SOURCE [default: me]
    user: Option<String>,
    /// End all of that person's keys and feeds, also on a running server, and make none
    #[arg(long)]
    revoke: bool,
    /// Where they reach the server
    #[arg(long, value_name = "URL", default_value = PublicUrl::USUAL)]
    public_url: PublicUrl,
}

impl KeyArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let mut report = Report::open(context.format, &["user", "key", "address", "feed"], None)?;
        let mut store = store(context)?;
        let person = context.data_folder().person(self.user.as_deref())?;
        if self.revoke {
            let hashes = store.revoke_keys(&person)?;
            context.ui.note(format!("Revoked {} of {}.", count(hashes.len() / 2, "key"), person.name));
            CrawlDb::open(&context.crawl_file())
                .and_then(|db| db.add_revoked_keys(&hashes))
                .context("the keys have ended, but a restore over a damaged store would bring them back")?;
            return report.finish();
        }
        let account = person.accounts.first().ok_or_else(|| anyhow!("{} has no account", person.name))?;
        let key = store.make_key(account.id)?;
        let (address, feed) =
            (self.public_url.sign_in_address(&key.secret), self.public_url.feed_address(&key.feed_secret));
        if context.format == Format::Table {
            // A table would cut the addresses to fit the terminal.
            let (user, key) = (shown(&person.name), key.secret);
            return write_document(
                None,
                format!("user     {user}\nkey      {key}\naddress  {address}\nfeed     {feed}\n"),
            );
        }
        report.push(&[&person.name, &key.secret, &address, &feed].map(|text| Cell::Text(text)))?;
        report.finish()
    }
}
