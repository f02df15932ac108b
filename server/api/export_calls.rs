//! `export calls`: every call edge, as TSV.

use std::borrow::Cow;
use std::fmt::Write;

use rayon::prelude::*;

use crate::graph::{FileId, Graph};

/// Few enough files that their rows are no burden, and enough to keep every core busy.
const FILES_AT_ONCE: usize = 256;

/// Hands `write` the rows, some files at a time, in path order.
pub(crate) fn write_rows<E>(graph: &Graph, write: impl Fn(&str) -> Result<(), E>) -> Result<(), E> {
    let files: Vec<_> = graph.files().collect();
    files.chunks(FILES_AT_ONCE).try_for_each(|files| {
        let rows = files
            .par_iter()
            .with_max_len(1)
            .map(|&file| rows_of(graph, file));
        write(&rows.collect::<Vec<_>>().concat())
    })
}

fn rows_of(graph: &Graph, file: FileId) -> String {
    let mut calls: Vec<_> = graph
        .calls_in(file)
        .into_iter()
        .map(|call| (call.line, call.to))
        .collect();
    graph.forget_edges(file);
    calls.sort_unstable();
    calls.dedup();
    let (path, mut rows) = (cell(graph.path(file)), String::new());
    for (line, callee) in calls {
        let callee = graph.symbol(callee);
        writeln!(
            rows,
            "{path}\t{line}\t{}\t{}\t{}",
            cell(callee.path),
            callee.line(),
            cell(callee.name())
        )
        .ok();
    }
    rows
}

/// Escapes what would end a cell or a row, or command a terminal.
fn cell(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        text.escape_debug().collect()
    } else {
        text.into()
    }
}
