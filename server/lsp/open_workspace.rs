//! One workspace as the editor knows it: its open files, their versions, and the URI of each path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::watch;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, Uri};

use super::uris::file_uri;
use super::view::to_engine;
use crate::files::paths;
use crate::workspace::Workspace;

pub(super) struct OpenWorkspace {
    pub live: Arc<Workspace>,
    /// The root as the editor spells it, which may be through a symlink.
    shown_root: PathBuf,
    /// Held across each edit, so a version that is read is never ahead of the next snapshot.
    open: Mutex<BTreeMap<Arc<str>, OpenFile>>,
    /// Signals that the user changed a setting, so what is shown must be worked out again.
    pub settings_changed: watch::Sender<()>,
    /// Set at the first confirmation. Until then, a save has none to record.
    pub has_confirmed: AtomicBool,
}

struct OpenFile {
    uri: Uri,
    version: i32,
}

impl OpenWorkspace {
    /// Opens the workspace at the canonical `root`, which the editor reached by the path `seen`.
    pub(crate) fn open(root: &Path, seen: &Path) -> Result<Self> {
        let is_root = |above: &&Path| dunce::canonicalize(above).is_ok_and(|real| real == root);
        Ok(Self {
            live: Arc::new(Workspace::open(root)?),
            shown_root: seen.ancestors().find(is_root).unwrap_or(root).to_owned(),
            open: Mutex::default(),
            settings_changed: watch::Sender::new(()),
            has_confirmed: AtomicBool::new(false),
        })
    }

    pub(crate) fn root(&self) -> &Path {
        self.live.root()
    }

    /// The workspace path of a file or folder; empty for the root, and `None` outside it.
    pub(crate) fn path_of(&self, file: &Path) -> Option<Arc<str>> {
        paths::relative(self.root(), file).map(Arc::from)
    }

    /// The URI by which the editor knows a path, or would. A note's path may be absolute.
    pub(crate) fn uri(&self, path: &str) -> Uri {
        if let Some(file) = self.open.lock().get(path) {
            return file.uri.clone();
        }
        let absolute = if path.is_empty() {
            self.shown_root.clone()
        } else {
            self.shown_root.join(path)
        };
        file_uri(&absolute)
    }

    /// `None` for a file that is not open.
    pub(crate) fn version(&self, path: &str) -> Option<i32> {
        self.open.lock().get(path).map(|file| file.version)
    }

    /// Is ready once the file is no longer at `version`.
    pub(crate) async fn edited(&self, path: &str, version: Option<i32>) {
        let mut changes = self.live.changes();
        while self.version(path) == version && changes.changed().await.is_ok() {}
    }

    pub(crate) fn open_files(&self) -> Vec<(Arc<str>, i32)> {
        self.open
            .lock()
            .iter()
            .map(|(path, file)| (path.clone(), file.version))
            .collect()
    }

    /// Opens or edits a buffer. A change that cannot be made is left out, and the first is reported.
    pub(crate) fn edit(
        &self,
        path: &Arc<str>,
        uri: &Uri,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
    ) -> Result<()> {
        let mut open = self.open.lock();
        open.insert(
            path.clone(),
            OpenFile {
                uri: uri.clone(),
                version,
            },
        );
        let mut outcome = Ok(());
        for change in changes {
            match change.range {
                Some(range) => {
                    outcome = outcome.and(self.live.edit_buffer(
                        path,
                        to_engine(range.start)..to_engine(range.end),
                        &change.text,
                    ))
                }
                None => self.live.set_buffer(path, &change.text),
            }
        }
        outcome
    }

    pub(crate) fn close(&self, path: &str) {
        let mut open = self.open.lock();
        open.remove(path);
        self.live.close_buffer(path);
    }
}
