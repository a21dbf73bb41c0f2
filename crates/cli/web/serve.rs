//! `serve`.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::anyhow;
use tagcube_gate::Budget;
use tagcube_query::Health;
use tagcube_web::{Environment, PublicUrl, ServeError, Server};

use crate::config::Config;
use crate::context::Context;
use crate::crawl;
use crate::dataset::{filled_store, note_hidden};
use crate::exit::{Exit, Usage};
use crate::status::Overview;
use tagcube_datadir::Lock;

const PORT: u16 = 8417;

/// How long an import or an index may hold up the end of the service. Either can be cut off at any point.
const GRACE: Duration = Duration::from_secs(20);

/// Serve the web pages, the feeds and the JSON API
///
/// Private posts are shown only to their owner's key: see `tagcube key`. On loopback the server prints an address
/// that signs you in. It follows the store by itself, and with --crawl it fills it too.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagcube serve
  tagcube serve --listen 0.0.0.0:8080
  tagcube serve --crawl --public-url https://example.org/links/")]
pub struct ServeArgs {
    /// An IP address and a port, or one of them
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8417", value_parser = address)]
    listen: SocketAddr,
    /// Where others reach it through a reverse proxy
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Also sync, crawl, import and index, as `run --watch` does
    #[arg(long)]
    crawl: bool,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    (text.parse())
        .or_else(|_| text.parse::<IpAddr>().map(|ip| (ip, PORT).into()))
        .or_else(|_| text.parse::<u16>().map(|port| (Ipv4Addr::LOCALHOST, port).into()))
        .map_err(|_| "write it as 127.0.0.1:8417, 0.0.0.0:8080, [::1]:8417 or 8080".into())
}

impl ServeArgs {
    pub fn run(self, context: Context) -> anyhow::Result<Exit> {
        let ui = context.ui.clone();
        match filled_store(&context)? {
            Some(_) => note_hidden(&context, None)?,
            None if self.crawl => {}
            None => ui.warn(format!(
                "the store in {} is empty. The pages will fill once `tagcube import FILE` or `tagcube run` has filled it",
                context.data.display()
            )),
        }
        let is_proxied = self.public_url.is_some();
        let spinner = ui.spinner("opening the index");
        let service = Arc::new(Service { context: context.clone(), is_crawling: self.crawl });
        let server = Server::bind(self.listen, self.public_url, context.data_folder(), service)
            .map_err(with_advice)?;
        drop(spinner);
        let budget = crawl::stop_on_signal(Budget::new(None, None))?;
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
        let crawling = self.crawl.then(|| start_crawl(context.clone(), budget.clone()));
        let served = server.run(budget.stopped());
        budget.stop();
        let exit = crawling.and_then(|ended| ended.recv_timeout(GRACE).ok()).unwrap_or(Ok(Exit::Done));
        served.map_err(Into::into).and(exit)
    }
}

/// A crawl that ends by itself takes the server with it, so that whatever runs the service starts both again.
fn start_crawl(context: Context, budget: Budget) -> Receiver<anyhow::Result<Exit>> {
    let (end, ended) = mpsc::channel();
    std::thread::spawn(move || {
        let crawled = catch_unwind(AssertUnwindSafe(|| crawl::watch(&context, budget.clone())));
        let _ = end.send(crawled.unwrap_or(Ok(Exit::Failed)));
        budget.stop();
    });
    ended
}

fn with_advice(error: ServeError) -> anyhow::Error {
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

struct Service {
    context: Context,
    is_crawling: bool,
}

impl Service {
    /// The config of whatever crawls next: this process keeps the one it started with, and cron's run reads it anew.
    fn crawling_config(&self) -> Result<Config, String> {
        match self.is_crawling {
            true => Ok(self.context.config.clone()),
            false => Config::load(self.context.config.file.as_deref()).map_err(|error| error.to_string()),
        }
    }
}

impl Environment for Service {
    fn health(&self, has_index_failed: bool) -> Result<Vec<Health>, String> {
        let Config { sources, accounts, stale_after, .. } = self.crawling_config()?;
        let mut context = self.context.clone();
        context.config = Config { sources, accounts, stale_after, ..context.config };
        Ok(Overview::read(&context, has_index_failed).map_err(|error| format!("{error:#}"))?.all())
    }

    fn hold_folder(&self) {
        self.context.use_folder(false).unwrap_or_else(|error| self.warn(&format!("{error:#}")));
    }

    fn is_store_changing(&self) -> bool {
        Lock::is_held(&self.context.store_lock_file())
    }

    fn has_manager_for_saves(&self) -> bool {
        let config = self.crawling_config();
        config.as_ref().unwrap_or(&self.context.config).accounts.iter().any(|account| account.save_here)
    }

    fn warn(&self, message: &str) {
        self.context.ui.error(message);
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
