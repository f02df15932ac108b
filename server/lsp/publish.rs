//! What the server sends unasked: diagnostics, progress, lens refreshes and the status.
//!
//! Each workspace has three tasks, which sleep until it changes. One answers a key press with that
//! file's diagnostics. One waits for a pause in the typing before it checks the whole repository.
//! One reports indexing. Work that a later edit has made stale is stopped, and never sent.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, ProgressToken, Uri};
use tracing::instrument;

use super::open_workspace::OpenWorkspace;
use super::protocol::DidChange;
use super::server::Server;
use super::session::WorkspacePath;
use super::view::ClientView;
use crate::api::editor;
use crate::workspace::Progress;

/// The pause after which the open files that were not edited are checked.
const SHORT_PAUSE: Duration = Duration::from_millis(50);
/// The pause after which the whole repository is; longer than the gap between two key presses.
const LONG_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Dropping it stops the tasks and takes back their diagnostics.
pub(super) struct Publishing {
    _tasks: JoinSet<()>,
    server: Server,
    root: PathBuf,
    sent: Sent,
}

/// Each file's diagnostics by the root of their workspace. A file of a nested one has several.
pub(super) type Shown = Mutex<HashMap<Uri, BTreeMap<PathBuf, Vec<Diagnostic>>>>;

/// What the client has for each path. Held while sending, which keeps the messages in order.
type Sent = Arc<Mutex<BTreeMap<Arc<str>, Published>>>;

#[derive(PartialEq)]
struct Published {
    uri: Uri,
    /// `None` for a closed file.
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Clone)]
struct Publisher {
    server: Server,
    workspace: Arc<OpenWorkspace>,
    sent: Sent,
    changes: watch::Receiver<()>,
    settings_changed: watch::Receiver<()>,
}

pub(super) fn start(server: &Server, workspace: &Arc<OpenWorkspace>) -> Publishing {
    let publisher = Publisher {
        server: server.clone(),
        workspace: workspace.clone(),
        sent: Sent::default(),
        changes: workspace.live.changes(),
        settings_changed: workspace.settings_changed.subscribe(),
    };
    let (mut tasks, sent) = (JoinSet::new(), publisher.sent.clone());
    tasks.spawn(publisher.clone().follow_open_files());
    tasks.spawn(publisher.clone().follow_closed_files());
    tasks.spawn(publisher.follow_indexing());
    Publishing {
        _tasks: tasks,
        server: server.clone(),
        root: workspace.root().to_owned(),
        sent,
    }
}

pub(super) async fn send_status(server: &Server) {
    // Each workspace sends the status of all, and an older one must not arrive last.
    let _turn = server.status_turn.lock().await;
    if server.abilities().wants_status()
        && let Ok(status) = server.status(serde_json::Value::Null).await
    {
        server.client.send_notification::<DidChange>(status).await;
    }
}

/// Replaces one workspace's diagnostics of a file, and sends them with those of any other.
async fn publish(
    server: &Server,
    root: &Path,
    uri: Uri,
    own: Vec<Diagnostic>,
    version: Option<i32>,
) {
    let mut shown = server.shown.lock().await;
    let mut by_root = shown.remove(&uri).unwrap_or_default();
    by_root.insert(root.to_owned(), own);
    by_root.retain(|_, it| !it.is_empty());
    let all = by_root.values().flatten().cloned().collect();
    if !by_root.is_empty() {
        shown.insert(uri.clone(), by_root);
    }
    server.client.publish_diagnostics(uri, all, version).await;
}

impl Drop for Publishing {
    fn drop(&mut self) {
        let (server, root, sent) = (self.server.clone(), self.root.clone(), self.sent.clone());
        tokio::spawn(async move {
            for file in std::mem::take(&mut *sent.lock().await).into_values() {
                publish(&server, &root, file.uri, Vec::new(), None).await;
            }
        });
    }
}

impl Publisher {
    async fn follow_open_files(mut self) {
        loop {
            let (edited, others) = self.open_files().await;
            for (path, version) in edited {
                self.check_open(path, version).await;
            }
            if timeout(SHORT_PAUSE, self.changed()).await.is_ok() {
                continue;
            }
            for (path, version) in others.into_iter().take_while(|_| !self.has_changed()) {
                self.check_open(path, version).await;
            }
            self.changed().await;
        }
    }

    async fn follow_closed_files(mut self) {
        let (mut pause, mut shown) = (LONG_PAUSE, Vec::new());
        loop {
            while timeout(pause, self.changed()).await.is_ok() {}
            if self.server.abilities().refreshes_lenses() {
                let client = self.server.client.clone();
                tokio::spawn(async move { client.code_lens_refresh().await });
            }
            self.show_new_problems(&mut shown).await;
            let started = Instant::now();
            self.check_closed().await;
            // A check that takes long is only worth starting after a long pause.
            pause = started.elapsed().clamp(LONG_PAUSE, LONGEST_PAUSE);
            if !self.has_changed() {
                send_status(&self.server).await;
                self.prepare_completion().await;
            }
            self.changed().await;
        }
    }

    async fn follow_indexing(mut self) {
        loop {
            let Progress { done, total } = self.workspace.live.progress();
            if done < total {
                self.report_indexing().await;
            }
            self.changed().await;
        }
    }

    async fn changed(&mut self) {
        // The workspace holds both senders, so neither channel closes.
        tokio::select! {
            _ = self.changes.changed() => {}
            _ = self.settings_changed.changed() => {}
        }
    }

    /// As [`Self::changed`], but the change still counts as unseen afterwards.
    async fn next_change(&self) {
        self.clone().changed().await;
    }

    fn has_changed(&self) -> bool {
        [&self.changes, &self.settings_changed]
            .iter()
            .any(|it| it.has_changed().unwrap_or_default())
    }

    /// The open files with a version that has no diagnostics yet, and the rest.
    async fn open_files(&self) -> (Vec<(Arc<str>, i32)>, Vec<(Arc<str>, i32)>) {
        let sent = self.sent.lock().await;
        let is_edited = |(path, version): &(Arc<str>, i32)| {
            sent.get(path).is_none_or(|it| it.version != Some(*version))
        };
        self.workspace.open_files().into_iter().partition(is_edited)
    }

    #[instrument(level = "debug", skip_all)]
    async fn check_open(&self, path: Arc<str>, version: i32) {
        let find = |view: &ClientView, path: &str| {
            let findings =
                editor::diagnostics(&view.snapshot, path, |code| view.settings.shows(code));
            Ok(findings.into_iter().map(|it| view.diagnostic(it)).collect())
        };
        let edited = self.workspace.edited(&path, Some(version));
        let answer = self.server.ask_until(self.at(&path), edited, find);
        if let Some(diagnostics) = self.logged(answer).await {
            self.send(path, Some(version), diagnostics).await;
        }
    }

    /// Gives closed files their errors and warnings, once the index is whole.
    #[instrument(level = "debug", skip_all)]
    async fn check_closed(&self) {
        let find = |view: &ClientView| {
            let is_whole = view.snapshot.graph().is_complete();
            let files = is_whole.then(|| {
                editor::diagnostics_everywhere(&view.snapshot, |code| view.settings.shows(code))
            });
            let closed = files
                .into_iter()
                .flatten()
                .filter(|(path, _)| view.workspace.version(path).is_none());
            closed
                .map(|(path, findings)| {
                    (
                        path,
                        findings.into_iter().map(|it| view.diagnostic(it)).collect(),
                    )
                })
                .collect()
        };
        let files = self
            .logged(
                self.server
                    .ask_in_background(self.at(""), self.next_change(), find),
            )
            .await;
        let Some(mut files): Option<BTreeMap<_, Vec<_>>> = files.filter(|_| !self.has_changed())
        else {
            return;
        };
        for path in self.sent.lock().await.keys() {
            files.entry(path.clone()).or_default();
        }
        for (path, diagnostics) in files {
            self.send(path, None, diagnostics).await;
        }
    }

    /// Sends diagnostics that the client does not have yet, unless the file has been edited, opened or closed since `version`.
    async fn send(&self, path: Arc<str>, version: Option<i32>, diagnostics: Vec<Diagnostic>) {
        let mut sent = self.sent.lock().await;
        let file = Published {
            uri: self.workspace.uri(&path),
            version,
            diagnostics,
        };
        if self.workspace.version(&path) != version || sent.get(&path) == Some(&file) {
            return;
        }
        let (server, root) = (&self.server, self.workspace.root());
        // An editor may spell an open file's URI in its own way, and keep the two apart.
        if let Some(old) = sent.remove(&path).filter(|old| old.uri != file.uri) {
            publish(server, root, old.uri, Vec::new(), None).await;
        }
        publish(
            server,
            root,
            file.uri.clone(),
            file.diagnostics.clone(),
            version,
        )
        .await;
        if version.is_some() || !file.diagnostics.is_empty() {
            sent.insert(path, file);
        }
    }

    /// Tells the user once of each thing that could not be read, since it has no file to show in.
    async fn show_new_problems(&self, shown: &mut Vec<String>) {
        let find = |view: &ClientView, _: &str| Ok(view.snapshot.problems());
        let Some(problems) = self.logged(self.server.ask(self.at(""), find)).await else {
            return;
        };
        for problem in problems.iter().filter(|it| !shown.contains(it)) {
            let message = format!("precedent: {problem}");
            (self.server.client.show_message(MessageType::ERROR, message)).await;
        }
        *shown = problems;
    }

    async fn prepare_completion(&self) {
        let prepare = |view: &ClientView| {
            for (path, _) in view
                .workspace
                .open_files()
                .iter()
                .filter(|_| view.settings.note_completion())
            {
                editor::prepare_completion(&view.snapshot, path);
            }
        };
        self.logged(
            self.server
                .ask_in_background(self.at(""), self.next_change(), prepare),
        )
        .await;
    }

    async fn report_indexing(&mut self) {
        static TOKENS: AtomicU32 = AtomicU32::new(0);
        let client = self.server.client.clone();
        let token = ProgressToken::String(format!(
            "precedent/indexing/{}",
            TOKENS.fetch_add(1, Relaxed)
        ));
        send_status(&self.server).await;
        let is_shown = self.server.abilities().shows_progress()
            && client
                .create_work_done_progress(token.clone())
                .await
                .is_ok();
        let bar = match is_shown {
            true => Some(
                client
                    .progress(token, "Indexing")
                    .with_percentage(0)
                    .begin()
                    .await,
            ),
            false => None,
        };
        while let Progress { done, total } = self.workspace.live.progress()
            && done < total
        {
            if let Some(bar) = &bar {
                bar.report_with_message(
                    format!("{done}/{total} files"),
                    (100 * done / total) as u32,
                )
                .await;
            }
            self.changed().await;
        }
        if let Some(bar) = bar {
            bar.finish().await;
        }
    }

    fn at(&self, path: &str) -> WorkspacePath {
        WorkspacePath {
            workspace: self.workspace.clone(),
            path: path.into(),
        }
    }

    /// `None` for stale work, and after a panic, which is logged. What was last shown stays until the next change.
    async fn logged<T>(&self, answer: impl Future<Output = jsonrpc::Result<T>>) -> Option<T> {
        match answer.await {
            Ok(answer) => Some(answer),
            Err(error) if error.code == jsonrpc::ErrorCode::ContentModified => None,
            Err(error) => {
                self.server
                    .client
                    .log_message(MessageType::ERROR, error.message)
                    .await;
                None
            }
        }
    }
}
