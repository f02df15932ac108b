//! `docs plan|new`: the request and its text.

use anyhow::{Context, Result};

use super::{Answer, Page, Question, counted};
use crate::docs::{DocsPlan, create, plan};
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
            Step::Plan { path: Some(path) } => (snapshot.locate(&path))
                .filter(|it| snapshot.root().join(it).exists())
                .map(|scope| plan(snapshot, &scope))
                .with_context(|| format!("{path}: no such file or folder in the workspace")),
        }
    }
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
