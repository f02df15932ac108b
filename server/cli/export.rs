//! `export`: the index in forms that other programs read.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::entry::{print, with_snapshot};
use crate::api;
use crate::workspace::Reading;

/// Print the index for other programs
#[derive(clap::Args)]
pub(super) struct Export {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Every call, as TSV: call_file, call_line, def_file, def_line, def_name
    Calls,
    /// Code and notes as Cytoscape JSON, DOT or Mermaid
    Graph(api::export_graph::ExportGraph),
}

pub(super) fn run(request: Export, start: &Path) -> Result<ExitCode> {
    super::prefer_small_pages();
    with_snapshot(start, Reading::Keep, false, |snapshot| {
        match request.what {
            What::Calls => api::export_calls::write_rows(snapshot.source_graph(), print)?,
            What::Graph(graph) => print(&graph.text(snapshot)?)?,
        }
        Ok(ExitCode::SUCCESS)
    })
}
