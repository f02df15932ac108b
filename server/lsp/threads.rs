//! The threads on which answers are worked out, and how that work is stopped.

use std::pin::pin;

use rayon::ThreadPoolBuilder;
use tower_lsp_server::jsonrpc::{Error, Result};

use super::errors::failure;
use crate::cancel::Token;
use crate::workspace::STACK_BYTES;

struct CancelOnDrop(Token);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Runs `work` on a thread of its own. A panic there is an error that names the file.
pub(super) async fn guarded<T: Send + 'static>(
    path: &str,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome.map_err(failure),
        Err(error) => {
            let place = if path.is_empty() {
                "this workspace"
            } else {
                path
            };
            let message =
                format!("{place}: this is a bug in precedent; please report it ({error})");
            Err(Error {
                message: message.into(),
                ..Error::internal_error()
            })
        }
    }
}

/// Awaits what `start` begins under a new token. The token is cancelled once `stale` is ready, or
/// when this future is dropped, which is what the protocol library does at `$/cancelRequest`.
pub(super) async fn until<T, Answer: Future<Output = Result<Option<T>>>>(
    stale: impl Future<Output = ()>,
    start: impl FnOnce(Token) -> Answer,
) -> Result<T> {
    let guard = CancelOnDrop(Token::default());
    let mut answer = pin!(start(guard.0.clone()));
    tokio::select! {
        biased;
        answer = &mut answer => answer?.ok_or_else(Error::request_cancelled),
        () = stale => {
            drop(guard);
            // Waiting until it has stopped keeps fast typing from piling up threads.
            answer.await?;
            Err(Error::content_modified())
        }
    }
}

/// Runs work on a whole repository. Its threads are its own, so that a key press never queues behind
/// it and cancelling it stops nothing else. They are half as many as there are cores.
pub(super) fn in_background<T: Send>(work: impl FnOnce() -> T + Send) -> anyhow::Result<T> {
    let token = Token::current();
    let pool = ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads().div_ceil(2))
        .stack_size(STACK_BYTES)
        .start_handler(move |_| drop(token.enter()))
        .build()?;
    Ok(pool.install(work))
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::sync::{Arc, OnceLock};

    use rayon::prelude::*;
    use tokio::sync::mpsc;
    use tower_lsp_server::jsonrpc::ErrorCode;

    use super::*;
    use crate::cancel;

    /// Fills `cache` by parallel work that ends only if it is cancelled.
    async fn endless(
        token: Token,
        cache: Arc<OnceLock<()>>,
        running: mpsc::UnboundedSender<()>,
    ) -> Result<Option<()>> {
        let step = move |_| {
            running.send(()).ok();
            loop {
                cancel::check();
                std::thread::yield_now();
            }
        };
        let fill = move || *cache.get_or_init(|| (0..4).into_par_iter().for_each(step));
        guarded("", move || token.run(|| in_background(fill)).transpose()).await
    }

    #[tokio::test]
    async fn stale_work_stops_and_caches_nothing() {
        let (cache, (running, mut has_begun)) = (Arc::default(), mpsc::unbounded_channel());
        let stale = async { has_begun.recv().await.unwrap() };
        let answer = until(stale, |token| endless(token, Arc::clone(&cache), running));
        assert_eq!(answer.await, Err(Error::content_modified()));
        assert_eq!(cache.get(), None);
    }

    #[tokio::test]
    async fn the_work_of_a_dropped_request_stops() {
        let (running, mut steps) = mpsc::unbounded_channel();
        let answer = until(pending(), |token| endless(token, Arc::default(), running));
        tokio::select! {
            _ = answer => unreachable!("the work is endless"),
            _ = steps.recv() => {}
        }
        // The channel closes when the work lets go of its end.
        while steps.recv().await.is_some() {}
    }

    #[tokio::test]
    async fn a_panic_costs_one_reply_and_names_the_file() {
        let error = guarded::<()>("src/pay.py", || panic!("out of range"))
            .await
            .unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError);
        assert!(
            error.message.starts_with("src/pay.py: ") && error.message.contains("out of range"),
            "{error}"
        );
        assert_eq!(guarded("src/pay.py", || Ok(1)).await, Ok(1));
    }
}
