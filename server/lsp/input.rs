//! Reads the client's messages, and mends what editors really send but the protocol library refuses.
//!
//! The library drops a message whose URI has a bare `[`, as in `app/[id]/page.tsx`, and stops for
//! good at a stray byte or half a surrogate pair in a buffer's text.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{self, AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tower_lsp_server::jsonrpc::{Request, Response};

#[rustfmt::skip]
const NOT_IN_URIS: &AsciiSet = &CONTROLS
    .add(b' ').add(b'"').add(b'<').add(b'>').add(b'[').add(b']')
    .add(b'\\').add(b'^').add(b'`').add(b'{').add(b'|').add(b'}');

/// Passes each message on, until the input ends.
pub(super) async fn forward(
    mut input: impl AsyncBufRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    loop {
        let length = content_length(&mut input).await?;
        let mut body = Vec::new();
        (&mut input).take(length).read_to_end(&mut body).await?;
        match mend(&String::from_utf8_lossy(&body)) {
            Ok(body) => {
                output
                    .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
                    .await?
            }
            Err(error) => tracing::warn!("ignored a message from the editor: {error}"),
        }
    }
}

async fn content_length(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<u64> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match (line.split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().ok()
            }
            (None, Some(length)) => return Ok(length),
            _ => {}
        }
    }
}

fn mend(body: &str) -> serde_json::Result<String> {
    let mut message: Value = serde_json::from_str(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(body)))?;
    // The library also stops at JSON that is no message.
    Request::deserialize(&message)
        .map(drop)
        .or_else(|_| Response::deserialize(&message).map(drop))?;
    encode_uris(&mut message);
    Ok(message.to_string())
}

fn without_lone_surrogates(json: &str) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\\\|\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)|(?<lone>\\u(?i:d[89a-f]..))")
            .expect("the pattern is valid")
    });
    let mended = |escape: &Captures| {
        if escape.name("lone").is_some() {
            "\u{fffd}"
        } else {
            &escape[0]
        }
        .to_owned()
    };
    ESCAPES.replace_all(json, mended).into_owned()
}

fn encode_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(encode_uris),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(uri) if key == "uri" || key == "rootUri" => {
                        *uri = utf8_percent_encode(uri, NOT_IN_URIS).to_string()
                    }
                    _ => encode_uris(field),
                }
            }
        }
        _ => {}
    }
}
