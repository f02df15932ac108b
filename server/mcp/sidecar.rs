//! Serves MCP from an editor's live workspace, on a socket that only the same user can open.
//!
//! With several editors on one workspace, the first holds the socket. The others each keep a
//! connection to it, and try for it when that closes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::task::{AbortHandle, JoinSet, spawn_blocking};

use super::server::{Backend, Server};
use super::tool::Call;
use crate::workspace::{Workspace, editor_socket};

/// Serves until dropped.
pub(crate) struct Sidecar(AbortHandle);

impl Sidecar {
    /// Must be called within a Tokio runtime.
    pub(crate) fn start(workspace: &Arc<Workspace>) -> Self {
        let (root, editor) = (
            workspace.root().to_owned(),
            Editor(Arc::downgrade(workspace)),
        );
        let task = tokio::spawn(async move {
            if let Err(error) = serve(root, editor).await {
                tracing::warn!("agents will not see unsaved edits: {error}");
            }
        });
        Self(task.abort_handle())
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Clone)]
struct Editor(Weak<Workspace>);

impl Backend for Editor {
    async fn answer(&self, call: Call, _: RequestContext<RoleServer>) -> Result<String> {
        let workspace = self
            .0
            .upgrade()
            .context("the editor has closed this workspace")?;
        let is_own = call
            .workspace
            .as_ref()
            .is_none_or(|path| Path::new(path) == workspace.root());
        ensure!(
            is_own,
            "this socket serves only {}",
            workspace.root().display()
        );
        spawn_blocking(move || call.answer(&workspace)).await?
    }
}

async fn serve(root: PathBuf, editor: Editor) -> io::Result<()> {
    let listener = loop {
        if let Some(listener) = claim(&root)? {
            break listener;
        }
        if let Ok(mut holder) = Stream::connect(editor_socket::address(&root)?).await {
            holder.read_u8().await.ok();
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    };
    let mut sessions = JoinSet::new();
    loop {
        let stream = listener.accept().await?;
        while sessions.try_join_next().is_some() {}
        sessions.spawn(converse(stream, editor.clone()));
    }
}

/// An MCP session, or the one question that a command asks before it writes a note.
async fn converse(stream: Stream, editor: Editor) -> Result<()> {
    let mut stream = BufReader::new(stream);
    if stream.fill_buf().await?.first() != Some(&editor_socket::ASK_UNSAVED) {
        Server(editor).serve(stream).await?.waiting().await?;
        return Ok(());
    }
    let workspace = editor.0.upgrade().context("the workspace is closed")?;
    let snapshot = spawn_blocking(move || workspace.snapshot()).await?;
    let unsaved: Vec<&str> = snapshot.unsaved().map(|path| &**path).collect();
    Ok(stream.write_all(&serde_json::to_vec(&unsaved)?).await?)
}

/// The socket, unless a live server has it. One left by a dead server is replaced.
fn claim(root: &Path) -> io::Result<Option<Listener>> {
    // Two servers must not both find the socket dead, and each replace the other's.
    #[cfg(unix)]
    let _turn = std::fs::File::open(editor_socket::folder()?)
        .and_then(|folder| folder.lock().map(|()| folder))?;
    if editor_socket::connect(root).is_ok() {
        return Ok(None);
    }
    ListenerOptions::new()
        .name(editor_socket::address(root)?)
        .try_overwrite(true)
        .create_tokio()
        .map(Some)
}
