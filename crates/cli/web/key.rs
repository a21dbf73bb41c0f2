//! `tagcube key`.

use tagcube_web::PublicUrl;

use crate::context::Context;
use crate::output::{Cell, Format, Report, shown, write_document};
use crate::ui::count;

/// Create a key with which a person signs in on the web
///
/// Opening `address` signs a browser in, programs send `Authorization: Bearer KEY`, and `feed` is for a feed
/// reader. The key gives access to that person's private posts, and is shown only once. Their earlier keys stay
/// valid until --revoke.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube key
  tagcube key alice --public-url https://links.example.org
  tagcube key alice --revoke")]
pub struct KeyArgs {
    /// Whose key, as NAME or NAME@SOURCE [default: me]
    user: Option<String>,
    /// Revoke all of that person's keys and feeds instead. This takes effect on a running server too
    #[arg(long)]
    revoke: bool,
    /// The address at which they reach the server [default: that of the running server]
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
}

impl KeyArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let mut report = Report::open(context.format, &["user", "key", "address", "feed"], None)?;
        context.store()?;
        let person = context.data_folder().person(self.user.as_deref())?;
        if self.revoke {
            let keys = context.revoke_keys(&person)?;
            context.ui.note(format!("Revoked {} of {}.", count(keys, "key"), person.name));
            return report.finish();
        }
        let key = context.create_key(&person)?;
        let server = context.public_url(self.public_url.as_ref());
        if server.is_none() {
            context.ui.note(
                "No server is running on this data folder, so `address` and `feed` are only paths. Put the address \
                 that `tagcube serve` prints before them.",
            );
        }
        let [address, feed] = [PublicUrl::sign_in_path(&key.secret), PublicUrl::feed_path(&key.feed_secret)]
            .map(|path| server.as_ref().map_or_else(|| path.clone(), |server| server.address(&path)));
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
