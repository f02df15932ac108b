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
