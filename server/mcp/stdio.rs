//! `precedent mcp`: which workspace a call is for, and who answers it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{RoleServer, ServiceExt};
use tokio::task::spawn_blocking;
use tower_lsp_server::ls_types::Uri;

use super::forward::forward;
use super::indexes::Indexes;
use super::server::{Backend, Server};
use super::tool::Call;
use crate::files::Git;
use crate::workspace::{editor_socket, find_root, is_marked_root};

/// Serves on stdio until stdin closes. Besides the workspace that holds `start` and the client's
/// roots, calls may name the `others`.
pub(crate) async fn serve(start: &Path, others: &[PathBuf]) -> Result<()> {
    let named = others
        .iter()
        .map(|folder| find_root(folder))
        .collect::<Result<_>>()?;
    let agent = Agent {
        home: find_root(start)?,
        named,
        indexes: Arc::default(),
    };
    let indexes = agent.indexes.clone();
    if is_project(&agent.home) && editor_socket::connect(&agent.home).is_err() {
        indexes.open(&agent.home)?;
    }
    match Server(agent).serve(rmcp::transport::stdio()).await {
        Ok(session) => drop(session.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => bail!("the client did not start an MCP session: {error}"),
    }
    indexes.close_all();
    Ok(())
}

struct Agent {
    /// The root above the folder that the server was started in.
    home: PathBuf,
    named: Vec<PathBuf>,
    indexes: Arc<Indexes>,
}

impl Backend for Agent {
    async fn answer(&self, call: Call, client: RequestContext<RoleServer>) -> Result<String> {
        let root = match &call.workspace {
            Some(asked) => self.permitted_root(asked, &client).await?,
            None => self.default_root(&client).await?,
        };
        let indexes = self.indexes.clone();
        spawn_blocking(move || match forward(&root, &call) {
            Some(answer) => {
                indexes.close(&root);
                answer
            }
            None => call.answer(&*indexes.open(&root)?),
        })
        .await?
    }
}

impl Agent {
    /// Some clients start their servers in the user's home, or in `/`.
    async fn default_root(&self, client: &RequestContext<RoleServer>) -> Result<PathBuf> {
        if is_project(&self.home) {
            return Ok(self.home.clone());
        }
        let roots = client_roots(client).await;
        let root = self.named.first().or(roots.first()).unwrap_or(&self.home);
        ensure!(
            !is_too_wide(root),
            "started in {}, which is no project; run it as `precedent -C DIR mcp`",
            root.display()
        );
        find_root(root)
    }

    async fn permitted_root(
        &self,
        asked: &str,
        client: &RequestContext<RoleServer>,
    ) -> Result<PathBuf> {
        let mut permitted = self.named.clone();
        permitted.extend(Some(self.home.clone()).filter(|home| !is_too_wide(home)));
        if let Some(root) = self.root_among(asked, &permitted) {
            return Ok(root);
        }
        permitted.extend(client_roots(client).await);
        self.root_among(asked, &permitted).with_context(|| {
            let permitted: Vec<_> = permitted.iter().map(|folder| folder.display().to_string()).collect();
            format!(
                "the workspace `{asked}` is not a folder in {} or in a worktree of one; the user can add it with `precedent mcp --workspace DIR`",
                permitted.join(", ")
            )
        })
    }

    /// The root of `asked`, a path or the name of a permitted folder, if it may be read.
    fn root_among(&self, asked: &str, permitted: &[PathBuf]) -> Option<PathBuf> {
        let by_name = permitted
            .iter()
            .find(|folder| folder.file_name().is_some_and(|name| name == asked));
        let root = find_root(by_name.unwrap_or(&self.home.join(asked))).ok()?;
        let covers = |folder: &PathBuf| {
            root.starts_with(folder)
                || find_root(folder).is_ok_and(|own| own == root)
                || is_worktree_of(&root, folder)
        };
        permitted.iter().any(covers).then_some(root)
    }
}

fn is_project(root: &Path) -> bool {
    !is_too_wide(root) && is_marked_root(root)
}

fn is_too_wide(root: &Path) -> bool {
    root.parent().is_none() || dirs::home_dir().is_some_and(|home| home == root)
}

/// Whether `root` lies in the place that `folder` has in another work tree of its repository.
fn is_worktree_of(root: &Path, folder: &Path) -> bool {
    let (Some(theirs), Some(ours)) = (Git::discover(root), Git::discover(folder)) else {
        return false;
    };
    let place = folder.strip_prefix(ours.top()).unwrap_or(folder);
    theirs.common_dir() == ours.common_dir() && root.starts_with(theirs.top().join(place))
}

/// The folders that the client has open, if it tells.
#[expect(
    deprecated,
    reason = "later protocols drop roots, but today's clients still offer them"
)]
async fn client_roots(client: &RequestContext<RoleServer>) -> Vec<PathBuf> {
    if client
        .client_capabilities()
        .is_none_or(|offered| offered.roots.is_none())
    {
        return Vec::new();
    }
    let Ok(Ok(listed)) =
        tokio::time::timeout(Duration::from_secs(5), client.peer.list_roots()).await
    else {
        return Vec::new();
    };
    let folder = |uri: &str| dunce::canonicalize(uri.parse::<Uri>().ok()?.to_file_path()?).ok();
    listed
        .roots
        .iter()
        .filter_map(|root| folder(&root.uri))
        .collect()
}
