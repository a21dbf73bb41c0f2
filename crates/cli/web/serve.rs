//! `tagcube serve`.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::anyhow;
use tagcube_service::{Budget, Watcher};
use tagcube_web::{PublicUrl, ServeError, Server};

use crate::context::Context;
use crate::dataset::note_hidden;
use crate::exit::{Exit, Usage};
use crate::signals::stop_on_signal;

pub const PORT: u16 = 8417;

/// Serve the web pages, the feeds and the JSON API
///
/// Private posts are shown only to their owner's key: see `tagcube key`. On loopback the server prints an address
/// that signs you in. The pages update as the store changes. With --crawl, the server also fills the store.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube serve
  tagcube serve --listen 0.0.0.0:8080
  tagcube serve --crawl --public-url https://example.org/links/")]
pub struct ServeArgs {
    /// An IP address and a port, or one of them
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8417", value_parser = address)]
    listen: SocketAddr,
    /// The address at which others reach the server, through a reverse proxy
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Also sync, crawl, import and index, as `run --watch` does
    #[arg(long)]
    crawl: bool,
}

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    (text.parse())
        .or_else(|_| text.parse::<IpAddr>().map(|ip| (ip, PORT).into()))
        .or_else(|_| text.parse::<u16>().map(|port| (Ipv4Addr::LOCALHOST, port).into()))
        .map_err(|_| "write it as 127.0.0.1:8417, 0.0.0.0:8080, [::1]:8417 or 8080".into())
}

impl ServeArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let ui = &context.ui;
        match context.filled_store()? {
            Some(_) => note_hidden(context, None)?,
            None if self.crawl => {}
            None => ui.warn(format!(
                "the store in {} is empty. The pages will fill once `tagcube import FILE` or `tagcube run` has filled it",
                context.data.display()
            )),
        }
        let is_proxied = self.public_url.is_some();
        let spinner = ui.spinner("opening the index");
        let server =
            Server::bind(self.listen, self.public_url, context.service.clone()).map_err(with_advice)?;
        drop(spinner);
        let budget = stop_on_signal(Budget::default())?;
        if is_proxied || !server.address().ip().is_loopback() {
            ui.note(
                "Anyone who can reach the server can read every public post. Private ones need their owner's key.",
            );
        }
        let sign_in = server.sign_in_address().map(|address| format!("\nSign in as yourself: {address}"));
        ui.note(format!(
            "Listening on http://{}/ (Ctrl-C stops it){}",
            server.address(),
            sign_in.unwrap_or_default()
        ));
        // A crawl that ends by itself stops the budget and so the server, and a supervisor then restarts both.
        let crawling = self.crawl.then(|| context.watch(budget.clone()));
        let served = server.run(budget.stopped());
        budget.stop();
        let exit = crawling.map_or(Ok(Exit::Done), Watcher::join);
        served?;
        Ok(exit?)
    }
}

pub fn with_advice(error: ServeError) -> anyhow::Error {
    match &error {
        ServeError::WouldPublishPrivatePosts => Usage(format!(
            "{error}. Drop --include-private (or `include_private` in the config), or listen on loopback with no \
             --public-url. To publish a browser's export, import it with --public"
        ))
        .into(),
        ServeError::Listen(_, cause) if cause.kind() == ErrorKind::AddrInUse => {
            anyhow!("{error}. Stop the program that has it, or name another port with --listen")
        }
        ServeError::Listen(..) => anyhow!("{error}. Give --listen an address of this machine, and a port above 1023"),
        ServeError::Data(_) | ServeError::System(_) => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_alone_stays_on_loopback() {
        let read =
            ["8080", "localhost:1", "0.0.0.0", "[::1]:2"].map(|text| address(text).unwrap().to_string());
        assert_eq!(read, ["127.0.0.1:8080", "127.0.0.1:1", "0.0.0.0:8417", "[::1]:2"]);
        assert!(address("links.example:80").is_err());
    }
}
