//! `tagcube start`.

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use tagcube_service::{App, Budget, Claim, Event, Note, Place, Problem, Service, open_file_in_browser};
use tagcube_web::{PublicUrl, ServeError, Server};

use super::serve::{PORT, address, with_advice};
use crate::context::Global;
use crate::events;
use crate::signals::stop_on_signal;
use crate::ui::Ui;

/// How many ports are tried from the usual one on, so that the address stays the same from day to day.
const PORTS_TRIED: u16 = 20;

/// Open your daily links in the browser, and keep them coming
///
/// The first time, this opens a short set-up. It then serves the pages and crawls until you stop it. It needs no file and
/// works from any folder, and answers only to your key. If it is already running, this just opens it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagcube start\n  tagcube start --no-open --listen 8080")]
pub struct Start {
    /// An IP address and a port, or one of them [default: 127.0.0.1:8417, or the next free port]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    listen: Option<SocketAddr>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl Start {
    pub fn run(self, global: &Global) -> anyhow::Result<()> {
        let (place, ui) = (place(global)?, Ui::new(global.quiet));
        place.create_config()?;
        let open = |data| App::open(place.config.clone(), data, global.include_private, printer(ui.clone()));
        let mut app = open(place.data.clone())?;
        let instance = match app.claim()? {
            Claim::First(instance) => instance,
            Claim::Running(home) => {
                ui.note(format!("tagcube is already running at {home}"));
                let page = sign_in_page(&app, &ui, &home)?;
                self.open(&ui, &page);
                return Ok(());
            }
        };
        let listener = self.bind().map_err(with_advice)?;
        let quit = stop_on_signal(Budget::default())?;
        app.own_key()?;
        let mut server = Server::of_app(&listener, &app).map_err(with_advice)?;
        instance.announce(&server.home_address())?;
        ui.note(format!("Listening on {} (Ctrl-C stops it)", server.home_address()));
        let (page, browser_ui) = (sign_in_page(&app, &ui, &server.home_address())?, ui.clone());
        // A browser that runs in the terminal returns only when it is closed.
        std::thread::spawn(move || self.open(&browser_ui, &page));
        let mut schedule = app.schedule(None);
        // Each change of the config ends the app. The listener stays open, so requests wait for the next server.
        loop {
            let served = server.run(async {
                tokio::select! {
                    () = quit.stopped() => {}
                    () = app.lifetime.stopped() => {}
                }
            });
            app.lifetime.stop();
            if quit.is_stopped() || served.is_err() {
                schedule.join();
                return Ok(served?);
            }
            app = open(Some(app.data.to_path_buf()))?;
            server = Server::of_app(&listener, &app).map_err(with_advice)?;
            schedule = app.schedule(Some(schedule));
        }
    }

    fn bind(&self) -> Result<TcpListener, ServeError> {
        let bind = |address| TcpListener::bind(address).map_err(|cause| ServeError::Listen(address, cause));
        let on_loopback = |port| bind((Ipv4Addr::LOCALHOST, port).into());
        match self.listen {
            Some(address) => bind(address),
            None => (PORT..PORT + PORTS_TRIED)
                .map(on_loopback)
                .find(Result::is_ok)
                .unwrap_or_else(|| on_loopback(0)),
        }
    }

    fn open(&self, ui: &Ui, page: &Path) {
        if !self.no_open
            && let Err(error) = open_file_in_browser(page)
        {
            ui.warn(error);
        }
    }
}

/// Writes the page that signs a browser in, and says how to sign in by hand.
fn sign_in_page(service: &Service, ui: &Ui, home: &str) -> anyhow::Result<PathBuf> {
    let server: PublicUrl = home.parse().map_err(anyhow::Error::msg)?;
    let sign_in = server.address(&PublicUrl::sign_in_path(&service.own_key()?));
    let page = service.write_sign_in_page(&sign_in)?;
    // A log may be readable by other accounts, so only a terminal is shown the key.
    match io::stderr().is_terminal() {
        true => ui.note(format!("Sign in at {sign_in}")),
        false => ui.note(format!("To sign in, open {}", page.display())),
    }
    Ok(page)
}

pub fn place(global: &Global) -> Result<Place, tagcube_service::Error> {
    Ok(Place::of(global.config.as_deref(), global.data.as_deref())?)
}

/// The pages show the routine work, and waiting for a network is routine on a laptop. So only problems are printed.
fn printer(ui: Ui) -> impl Fn(Event) + Send + Sync {
    let print = events::printer(ui);
    move |event| match event {
        Event::Warning(Problem::Backoff(_) | Problem::Paused(..)) => {}
        Event::Warning(_) | Event::Failure(_) | Event::Note(Note::WaitingForRestore) => print(event),
        _ => {}
    }
}
