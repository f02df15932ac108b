//! Which symbols lack a page of documentation, and which pages are stale.
//!
//! A page is an OKF note anchored to one symbol, so it drifts and is confirmed like any note.

mod create;
mod order;
mod pages;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub(crate) use self::create::create;
use self::order::callees_first;
use self::pages::{Places, documented, pages};
use crate::files::paths;
use crate::govern::{Resolution, Review, Target};
use crate::graph::FileId;
use crate::notes::Note;
use crate::workspace::Snapshot;

#[derive(Default, Serialize)]
pub(crate) struct DocsPlan {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<String>,
    pub documented: usize,
    pub stale: Vec<Stale>,
    pub missing: Vec<Missing>,
}

#[derive(Serialize)]
pub(crate) struct Stale {
    note: String,
    pub doc: String,
    pub reason: &'static str,
}

#[derive(Serialize)]
pub(crate) struct Missing {
    pub path: String,
    line: u32,
    pub symbol: String,
    pub doc: String,
}

/// The stale pages and the symbols with none, in a file or folder.
pub(crate) fn plan(snapshot: &Snapshot, scope: &str) -> DocsPlan {
    let graph = snapshot.graph();
    let is_in_scope = |path: &str| path == scope || paths::is_under(path, scope);
    let mut plan = DocsPlan::default();
    let documented = documented(snapshot);
    for note in pages(snapshot) {
        let mut anchors = note.symbols.iter().chain(&note.applies_to);
        if anchors.any(|it| is_in_scope(it.value.split('#').next().unwrap_or_default())) {
            let stale = |reason| Stale {
                note: note.id.clone(),
                doc: note.path.clone(),
                reason,
            };
            plan.stale.extend(staleness(snapshot, note).map(stale));
        }
    }
    let files: Vec<FileId> = graph
        .files()
        .filter(|&file| is_in_scope(graph.path(file)) && !graph.is_test_file(file))
        .collect();
    let mut places = Places::new(snapshot);
    let mut seen = FxHashSet::default();
    for symbol in callees_first(graph, &files)
        .into_iter()
        .map(|id| graph.symbol(id))
    {
        let address = Target::of_symbol(symbol).address();
        if !seen.insert(address.clone()) {
            continue;
        }
        if documented.contains_key(&address) {
            plan.documented += 1;
        } else {
            plan.missing.push(Missing {
                path: symbol.path.to_owned(),
                line: symbol.line(),
                symbol: symbol.qualified_name(),
                doc: places.take(symbol),
            });
        }
    }
    plan
}

fn staleness(snapshot: &Snapshot, note: &Arc<Note>) -> Option<&'static str> {
    let governance = snapshot.governance();
    let unanchored =
        governance
            .anchors
            .of_note(note)
            .iter()
            .find_map(|anchor| match anchor.resolution {
                Resolution::Missing => Some("its code is gone"),
                Resolution::Moved(_) => Some("its code has moved"),
                Resolution::Ambiguous => Some("its title names several symbols"),
                _ => None,
            });
    unanchored
        .or_else(|| {
            (governance.drift.review_of_note(note) == Review::NeedsReview)
                .then_some("its code has changed")
        })
        .or_else(|| {
            note.text
                .contains("[FILL IN")
                .then_some("it is not filled in")
        })
}
