//! `docs plan|new`: which symbols lack a page of documentation, and which pages are stale.
//!
//! A page is an OKF note anchored to one symbol, so it drifts and is confirmed like any note.

mod create;
mod order;
mod pages;

use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::Serialize;

use self::create::create;
use self::order::callees_first;
use self::pages::{Places, documented, pages};
use super::{Answer, Page, Question, counted};
use crate::files::paths;
use crate::govern::{Resolution, Review, Target};
use crate::graph::FileId;
use crate::notes::Note;
use crate::workspace::Snapshot;

/// Document the code, with pages that are flagged when their symbol changes
#[derive(clap::Args)]
pub(crate) struct Docs {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// List the stale pages, then the symbols that have none, callees first
    Plan {
        /// Only this file or folder
        path: Option<String>,
    },
    /// Start the page of a symbol
    New { symbol: String },
}

#[derive(Default, Serialize)]
pub(crate) struct DocsPlan {
    #[serde(skip_serializing_if = "Option::is_none")]
    created: Option<String>,
    documented: usize,
    stale: Vec<Stale>,
    missing: Vec<Missing>,
}

#[derive(Serialize)]
struct Stale {
    note: String,
    doc: String,
    reason: &'static str,
}

#[derive(Serialize)]
struct Missing {
    path: String,
    line: u32,
    symbol: String,
    doc: String,
}

impl Question for Docs {
    type Answer = DocsPlan;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<DocsPlan> {
        match self.step {
            Step::New { symbol } => Ok(DocsPlan {
                created: Some(create(snapshot, &symbol)?),
                ..DocsPlan::default()
            }),
            Step::Plan { path: None } => Ok(plan(snapshot, "")),
            Step::Plan {
                path: Some(written),
            } => {
                let path = snapshot
                    .locate(&written)
                    .filter(|path| snapshot.root().join(path).exists());
                Ok(plan(
                    snapshot,
                    &path.with_context(|| {
                        format!("{written}: no such file or folder in the workspace")
                    })?,
                ))
            }
        }
    }
}

fn plan(snapshot: &Snapshot, scope: &str) -> DocsPlan {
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
    let unanchored = governance
        .anchors(note)
        .iter()
        .find_map(|anchor| match anchor.resolution {
            Resolution::Missing => Some("its code is gone"),
            Resolution::Moved(_) => Some("its code has moved"),
            Resolution::Ambiguous => Some("its title names several symbols"),
            _ => None,
        });
    unanchored
        .or_else(|| {
            (governance.review_of_note(note) == Review::NeedsReview)
                .then_some("its code has changed")
        })
        .or_else(|| {
            note.text
                .contains("[FILL IN")
                .then_some("it is not filled in")
        })
}

impl Answer for DocsPlan {
    fn render(&self, page: &mut Page) {
        if let Some(path) = &self.created {
            return page.line(format!(
                "created {path}; fill in its description and summary"
            ));
        }
        page.line(format!(
            "{} of {} documented",
            self.documented,
            counted(self.documented + self.missing.len(), "symbol")
        ));
        page.list(
            "stale",
            self.stale
                .iter()
                .map(|it| format!("{}: {}", it.doc, it.reason)),
        );
        page.list(
            "to document, callees first",
            self.missing
                .iter()
                .map(|it| format!("{}#{}", it.path, it.symbol)),
        );
        if !self.missing.is_empty() {
            page.line("`precedent docs new SYMBOL` starts a page");
        }
    }
}
