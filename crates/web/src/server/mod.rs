//! The HTTP server. One thread handles connections, a few workers answer queries, one thread stores people's actions,
//! and another keeps the dataset up to date.

mod actions;
mod posts;
mod render;
mod routes;
mod state;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use axum::serve::ListenerExt;
use tagcube_datadir::ServerAddress;
use tagcube_query::{Keys, LiveDataset};
use tagcube_service::{App, Service, now};
use tokio::sync::Semaphore;

use self::actions::ActionQueue;
use self::state::ServerState;
use crate::context::Shared;
use crate::form::REJECTION_MEMORY;
use crate::public_url::PublicUrl;
use crate::stash::Stash;
use crate::upload::{BOOKMARK_MEMORY, UPLOAD_MEMORY};

const POLL: Duration = Duration::from_millis(500);
/// How long requests in progress may take to finish after the server is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// Why the server did not start, or stopped.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The address is in use, or does not belong to this machine.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// `include_private` is set, but other machines could reach the server.
    #[error("everyone's private posts are treated as public, so the server must not be reachable by others")]
    WouldPublishPrivatePosts,
    /// The store or the index could not be read.
    #[error(transparent)]
    Data(#[from] tagcube_query::Error),
    /// The operating system could not create a thread or a socket.
    #[error(transparent)]
    System(#[from] io::Error),
}

/// A server that has bound its address and opened the index, and is ready to [`run`](Self::run).
pub struct Server {
    listener: TcpListener,
    state: Arc<ServerState>,
    recorded_address: ServerAddress,
}

impl Server {
    /// Binds the address and opens the index, building it if the store has changed. `public_url` is the server's
    /// address behind a reverse proxy.
    pub fn bind(
        address: SocketAddr,
        public_url: Option<PublicUrl>,
        service: Service,
    ) -> Result<Self, ServeError> {
        let listen = || TcpListener::bind(address).map_err(|cause| ServeError::Listen(address, cause));
        Self::new(address, listen, public_url, service, None)
    }

    /// The server of `tagcube start`. It adds the set-up and the settings, and answers only to a key.
    pub fn of_app(listener: &TcpListener, app: &App) -> Result<Self, ServeError> {
        Self::new(
            listener.local_addr()?,
            || Ok(listener.try_clone()?),
            None,
            app.service.clone(),
            Some(app.clone()),
        )
    }

    /// `listen` is called only if it is safe to serve at `address`.
    fn new(
        address: SocketAddr,
        listen: impl FnOnce() -> Result<TcpListener, ServeError>,
        public_url: Option<PublicUrl>,
        service: Service,
        app: Option<App>,
    ) -> Result<Self, ServeError> {
        let folder = app.as_ref().map_or_else(|| service.data_folder(), App::folder_for_pages);
        if folder.settings.include_private
            && (public_url.is_some() || !address.ip().to_canonical().is_loopback())
        {
            return Err(ServeError::WouldPublishPrivatePosts);
        }
        let listener = listen()?;
        listener.set_nonblocking(true)?;
        let home = public_url.as_ref().map_or(home_address(listener.local_addr()?), |url| url.address("/"));
        let recorded_address = ServerAddress::new(service.data.clone(), home);
        let state = ServerState {
            address: listener.local_addr()?,
            public_url,
            dataset: LiveDataset::open(folder.clone(), now())?,
            shared: Arc::new(Shared {
                keys: Keys::new(folder)?,
                service,
                app,
                uploads: Stash::new(BOOKMARK_MEMORY),
                rejections: Stash::new(REJECTION_MEMORY),
                responses: Default::default(),
            }),
            actions: ActionQueue::default(),
            workers: Arc::new(Semaphore::new(
                thread::available_parallelism().map_or(2, usize::from).clamp(2, 8),
            )),
            upload_memory: Arc::new(Semaphore::new(UPLOAD_MEMORY)),
        };
        Ok(Self { listener, state: Arc::new(state), recorded_address })
    }

    /// The bound address. If port 0 was requested, it has the port that the system chose.
    pub fn address(&self) -> SocketAddr {
        self.state.address
    }

    /// The address of the home page on this machine.
    pub fn home_address(&self) -> String {
        home_address(self.address())
    }

    /// A sign-in address for `me` that is valid until this server stops. `None` unless the server listens on loopback.
    pub fn sign_in_address(&self) -> Option<String> {
        let root =
            self.state.public_url.clone().or_else(|| format!("http://{}", self.address()).parse().ok())?;
        self.state
            .is_loopback()
            .then(|| root.address(&PublicUrl::sign_in_path(&self.state.shared.keys.temporary)))
    }

    /// Serves requests until `stop` completes, then finishes the requests in progress. `stop` is polled on the server's
    /// own Tokio runtime.
    pub fn run(self, stop: impl Future<Output = ()>) -> Result<(), ServeError> {
        let Self { listener, state, recorded_address } = self;
        let (_running, stopped) = mpsc::channel::<()>();
        let watched = Arc::clone(&state);
        thread::Builder::new().spawn(move || keep_fresh(&watched, recorded_address, &stopped))?;
        // Rankers keep large scratch vectors in each thread, so there are few worker threads and they are long-lived.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(state.workers.available_permits() + 1)
            .thread_keep_alive(Duration::from_secs(3600))
            .enable_all()
            .build()?;
        let served = runtime.block_on(async {
            let listener =
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            let (stopping, told) = tokio::sync::oneshot::channel::<()>();
            let serve = axum::serve(listener, routes::router(state))
                .with_graceful_shutdown(async { drop(told.await) });
            let give_up = async {
                stop.await;
                drop(stopping);
                tokio::time::sleep(SHUTDOWN_GRACE).await;
            };
            tokio::select! {
                served = serve.into_future() => served,
                () = give_up => Ok(()),
            }
        });
        runtime.shutdown_background();
        Ok(served?)
    }
}

/// The home page's address. A server that listens on every interface is named by loopback, the only one that is sure
/// to reach it.
fn home_address(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    format!("http://{address}/")
}

/// Polls the store, refreshes the index and drops expired uploads until the sender of `stopped` is dropped.
fn keep_fresh(
    ServerState { dataset, shared, .. }: &ServerState,
    mut address: ServerAddress,
    stopped: &Receiver<()>,
) {
    let mut pause = POLL;
    while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        shared.uploads.drop_expired(now());
        shared.rejections.drop_expired(now());
        address.try_to_record();
        shared.service.refresh(dataset);
        pause = if shared.service.has_index_failed() { PAUSE_AFTER_FAILURE } else { POLL };
    }
}
