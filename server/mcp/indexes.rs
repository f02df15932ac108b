//! The workspaces that an MCP server indexes itself, for want of an editor.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use crate::workspace::Workspace;

/// Past this many indexes of its own, the server drops the one least recently used.
const MAX_OPEN: usize = 8;

/// The most recently used last.
#[derive(Default)]
pub(super) struct Indexes(Mutex<Vec<Arc<Workspace>>>);

impl Indexes {
    pub(crate) fn open(&self, root: &Path) -> Result<Arc<Workspace>> {
        let mut open = self.0.lock();
        let workspace = match open.iter().position(|workspace| workspace.root() == root) {
            Some(known) => open.remove(known),
            None => Arc::new(Workspace::open(root)?),
        };
        open.push(workspace.clone());
        if open.len() > MAX_OPEN {
            open.remove(0);
        }
        Ok(workspace)
    }

    /// An editor's index serves `root` now, so a second one would only cost memory and time.
    pub(crate) fn close(&self, root: &Path) {
        self.0.lock().retain(|workspace| workspace.root() != root);
    }

    /// Saves their caches.
    pub(crate) fn close_all(&self) {
        self.0.lock().clear();
    }
}
