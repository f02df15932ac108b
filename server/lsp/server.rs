//! The server's state, and the threads on which its answers are worked out.

use std::any::Any;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{MessageType, Uri};

use super::capabilities::Abilities;
use super::errors::failure;
use super::open_workspace::OpenWorkspace;
use super::session::{Session, StartTasks, WorkspacePath};
use super::settings::Settings;
use super::threads::{guarded, in_background, until};
use super::view::ClientView;
use super::{OnOpen, publish};

#[derive(Clone)]
pub(super) struct Server(Arc<State>);

pub(super) struct State {
    pub client: Client,
    pub session: Mutex<Session>,
    /// Where the diffs go that are shown as files; made when first needed.
    pub scratch: Mutex<Option<tempfile::TempDir>>,
    pub shown: super::publish::Shown,
    pub status_turn: tokio::sync::Mutex<()>,
    abilities: OnceLock<Arc<Abilities>>,
    settings: Mutex<Arc<Settings>>,
    /// The folders of `initialize`, which are opened at `initialized`.
    pub first_folders: Mutex<Vec<Uri>>,
    /// Lenses are counted one request at a time, which leaves a core for what is being typed, and
    /// lets a request that an edit has made stale be dropped before it starts.
    pub lens_turn: Semaphore,
    on_open: OnOpen,
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Server {
    pub(crate) fn new(client: Client, on_open: OnOpen) -> Self {
        Self(Arc::new(State {
            client,
            session: Mutex::default(),
            scratch: Mutex::default(),
            shown: Default::default(),
            status_turn: Default::default(),
            abilities: OnceLock::new(),
            settings: Mutex::default(),
            first_folders: Mutex::default(),
            lens_turn: Semaphore::new(1),
            on_open,
        }))
    }

    /// Stops serving every workspace.
    pub(crate) fn close(&self) {
        drop(std::mem::take(&mut *self.session.lock()));
        self.scratch.lock().take();
    }

    /// Learns what the client can do.
    pub(crate) fn set_abilities(&self, abilities: Abilities) -> &Abilities {
        self.abilities.get_or_init(|| Arc::new(abilities))
    }

    pub(crate) fn abilities(&self) -> &Arc<Abilities> {
        self.abilities.get_or_init(Arc::default)
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.settings.lock().clone()
    }

    /// Runs `work` to its end on the latest snapshot, off the thread that reads messages.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        at: WorkspacePath,
        work: impl FnOnce(&ClientView, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (abilities, settings, path) =
            (self.abilities().clone(), self.settings(), at.path.clone());
        let span = tracing::debug_span!("work", path = &*path);
        guarded(&path, move || {
            let _span = span.entered();
            work(
                &ClientView::new(at.workspace, abilities, settings),
                &at.path,
            )
        })
        .await
    }

    /// As [`Self::ask`], for work that writes nothing. It stops early once `stale` is ready, or the
    /// client cancels the request.
    pub(crate) async fn ask_until<T: Send + 'static>(
        &self,
        at: WorkspacePath,
        stale: impl Future<Output = ()>,
        work: impl FnOnce(&ClientView, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        until(stale, |token| {
            self.ask(at, move |view, path| {
                let outcome = token.run(|| work(view, path));
                if outcome.is_none() {
                    tracing::debug!("cancelled");
                }
                outcome.transpose()
            })
        })
        .await
    }

    /// As [`Self::ask_until`], for work on a whole repository.
    pub(crate) async fn ask_in_background<T: Send + 'static>(
        &self,
        at: WorkspacePath,
        stale: impl Future<Output = ()>,
        work: impl FnOnce(&ClientView) -> T + Send + 'static,
    ) -> Result<T> {
        self.ask_until(at, stale, |view, _| in_background(|| work(view)))
            .await
    }

    /// The place that a command's optional `uri` means.
    pub(crate) fn require(&self, uri: Option<&Uri>) -> Result<WorkspacePath> {
        self.session.lock().require(uri).map_err(failure)
    }

    /// Changes the session at once, and then tells the user if that failed.
    pub(crate) async fn update(
        &self,
        change: impl FnOnce(&mut Session, StartTasks) -> anyhow::Result<()>,
    ) {
        let start = |workspace: &Arc<OpenWorkspace>| -> Box<dyn Any + Send> {
            Box::new((
                (self.on_open)(&workspace.live),
                publish::start(self, workspace),
            ))
        };
        let outcome = change(&mut self.session.lock(), &start);
        if let Err(error) = outcome {
            self.client
                .show_message(MessageType::WARNING, format!("precedent: {error:#}"))
                .await;
        }
    }

    pub(crate) async fn add_folders(&self, folders: Vec<Uri>) {
        let add_all = |session: &mut Session, start: StartTasks| {
            let outcomes: Vec<_> = folders
                .iter()
                .map(|folder| session.add_folder(folder, start))
                .collect();
            outcomes.into_iter().collect()
        };
        self.update(add_all).await;
    }

    pub(crate) fn configure(&self, settings: Value) {
        *self.settings.lock() = Arc::new(Settings(settings));
        for workspace in self.session.lock().workspaces() {
            workspace.settings_changed.send_replace(());
        }
    }
}
