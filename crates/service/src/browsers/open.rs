//! Opens an address in the user's browser.

use std::path::Path;

use url::Url;

use crate::error::{Error, Invalid};

/// Opens an http or https address in the default browser, or in the one that `BROWSER` names. The address is passed as
/// one argument, without a shell.
pub fn open_in_browser(address: &str) -> Result<(), Error> {
    let url = address.parse().ok().filter(|url: &Url| matches!(url.scheme(), "http" | "https"));
    webbrowser::open(url.ok_or_else(|| Invalid::Link(address.into()))?.as_str()).map_err(Error::NoBrowser)
}

/// Opens a page that tagcube has written, given its absolute path.
pub fn open_file_in_browser(page: &Path) -> Result<(), Error> {
    let url = Url::from_file_path(page).map_err(|()| Invalid::UnusablePath(page.into()))?;
    webbrowser::open(url.as_str()).map_err(Error::NoBrowser)
}
