//! The files and symbols under review, as the answer lists them.

use super::{Changed, ChangedFile};
use crate::api::site::Site;
use crate::graph::{Graph, Symbol};
use crate::revision::{ChangeKind, FileChange, SymbolChange};

impl ChangedFile {
    pub(super) fn new(file: &FileChange) -> Self {
        let was = file.old_path.as_ref().filter(|old| **old != file.path);
        Self {
            path: file.path.to_string(),
            change: Some(file.kind),
            was: was.map(ToString::to_string),
        }
    }
}

impl Changed {
    pub(super) fn unchanged(symbol: Symbol<'_>) -> Self {
        Self {
            site: Site::of_symbol(symbol),
            change: None,
            signature_changed: false,
            was: None,
            is_test_code: symbol.is_test_code(),
        }
    }

    pub(super) fn new(graph: &Graph, file: &FileChange, change: &SymbolChange) -> Self {
        let symbol = change.symbol.map(|it| graph.symbol(it));
        let line = symbol
            .map(Symbol::line)
            .or(change.old.as_ref().map(|old| old.line));
        let was = (change
            .old
            .as_ref()
            .filter(|_| change.kind == ChangeKind::Renamed))
        .map(|old| {
            if old.path == file.path {
                old.name.clone()
            } else {
                format!("{}#{}", old.path, old.name)
            }
        });
        let is_test_file = || {
            graph
                .file(&file.path)
                .is_some_and(|it| graph.is_test_file(it))
        };
        Self {
            site: Site {
                path: file.path.to_string(),
                line: line.unwrap_or(1),
                symbol: change.name.clone(),
            },
            change: Some(change.kind),
            signature_changed: change.signature_changed,
            was,
            is_test_code: symbol.map_or_else(is_test_file, Symbol::is_test_code),
        }
    }
}
