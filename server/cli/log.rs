//! Sends `tracing` to stderr: warnings always, and more as `PRECEDENT_LOG` asks.

use std::{env, io};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{self, format::FmtSpan};
use tracing_subscriber::prelude::*;

pub(super) fn start() {
    let wanted = env::var("PRECEDENT_LOG").unwrap_or_default().to_lowercase();
    let (ours, libraries) = match wanted.as_str() {
        "" | "0" | "off" | "error" | "warn" => (LevelFilter::WARN, LevelFilter::OFF),
        "trace" => (LevelFilter::TRACE, LevelFilter::TRACE),
        _ => (LevelFilter::DEBUG, LevelFilter::WARN),
    };
    let filter = Targets::new()
        .with_target(env!("CARGO_CRATE_NAME"), ours)
        .with_default(libraries);
    let lines = fmt::layer()
        .with_writer(io::stderr)
        .with_span_events(FmtSpan::CLOSE);
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
}
