//! Opens an address in the user's browser.

use url::Url;

use crate::error::{Error, Invalid};

/// Opens an http or https address in the default browser, or in the one that `BROWSER` names. The address is passed as
/// one argument, without a shell.
pub fn open_in_browser(address: &str) -> Result<(), Error> {
    let url = address.parse().ok().filter(|url: &Url| matches!(url.scheme(), "http" | "https"));
    webbrowser::open(url.ok_or_else(|| Invalid::Link(address.into()))?.as_str()).map_err(Error::NoBrowser)
}
