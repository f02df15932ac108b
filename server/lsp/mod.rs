//! The door for editors: the Language Server Protocol on stdio. `docs/lsp.md` is its contract.
//!
//! It only translates; `api::editor` decides what is shown. Edits are taken in on the thread that
//! reads messages, in order and without waiting. Every answer is worked out on another thread, so
//! a slow one holds up nothing and a panic costs one reply.

mod actions;
mod capabilities;
mod commands;
mod errors;
mod features;
mod handlers;
mod input;
mod open_workspace;
mod protocol;
mod publish;
mod requests;
mod review;
mod server;
mod session;
mod settings;
mod threads;
mod uris;
mod view;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::BufReader;
use tower_lsp_server::LspService;

use self::server::Server;
use crate::workspace::Workspace;

/// Starts whatever else serves a workspace, for as long as the value that it returns is kept.
pub(crate) type OnOpen = fn(&Arc<Workspace>) -> Box<dyn Any + Send + Sync>;

/// Edits wait in the same queue as requests, so no number of slow requests may fill it.
const CONCURRENT_MESSAGES: usize = 1 << 16;
const INPUT_BYTES: usize = 64 << 10;
/// How long replies may still take once stdin has closed.
const GRACE: Duration = Duration::from_millis(200);

/// Serves until the client says `exit` or closes stdin.
pub(crate) async fn serve(on_open: OnOpen) {
    let (service, socket) = LspService::build(|client| Server::new(client, on_open))
        .custom_method("precedent/decisions", Server::decisions)
        .custom_method("precedent/diffSinceReview", Server::diff_since_review)
        .custom_method("precedent/locations", Server::locations)
        .custom_method("precedent/review", Server::review)
        .custom_method("precedent/status", Server::status)
        .custom_method("precedent/testRuns", Server::test_runs)
        .finish();
    let editor = service.inner().clone();
    // The library waits for every handler, and one may be waiting for a client that has gone.
    let (feed, messages) = tokio::io::duplex(INPUT_BYTES);
    let input_ends = async move {
        input::forward(
            BufReader::with_capacity(INPUT_BYTES, tokio::io::stdin()),
            feed,
        )
        .await
        .ok();
        tokio::time::sleep(GRACE).await;
    };
    let server = tower_lsp_server::Server::new(messages, tokio::io::stdout(), socket);
    tokio::select! {
        () = server.concurrency_level(CONCURRENT_MESSAGES).serve(service) => {}
        () = input_ends => {}
    }
    editor.close();
}
