//! Turns what goes wrong into the protocol's errors.

use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

/// The protocol's code for a request that was understood, and failed.
const REQUEST_FAILED: i64 = -32803;

pub(super) fn parse<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|error| Error::invalid_params(error.to_string()))
}

/// An error whose message is for the user.
pub(super) fn failure(error: anyhow::Error) -> Error {
    Error {
        code: ErrorCode::ServerError(REQUEST_FAILED),
        message: format!("{error:#}").into(),
        data: None,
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

#[cfg(test)]
mod tests {
    use super::*;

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
