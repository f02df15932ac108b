//! `checkpoint`: where the work stands, for whoever takes it up next.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Log;
use crate::api::{Answer, Page, Question};
use crate::files::paths::child;
use crate::notes::{Format, NoteSet, one_line};
use crate::transaction::Transaction;
use crate::workspace::{Reading, Snapshot};

const CHECKPOINT_PATH: &str = ".precedent/checkpoint.md";

/// Save working state for whoever comes next; with no arguments, show it
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Checkpoint {
    #[arg(help = "Where the work stands")]
    pub summary: Option<String>,
    #[arg(
        long = "task",
        value_name = "TEXT",
        help = "Something still to do; repeat for more"
    )]
    pub tasks: Vec<String>,
    #[arg(
        long = "decision",
        value_name = "TEXT",
        help = "Something settled; repeat for more"
    )]
    pub decisions: Vec<String>,
    /// A line for today's ledger
    #[arg(skip)]
    pub log: Option<String>,
}

/// The checkpoint, or a page of the ledger.
#[derive(Debug, Serialize)]
pub(crate) struct State {
    path: String,
    /// `None` when there is no such file yet.
    text: Option<String>,
    written: bool,
}

impl Question for Checkpoint {
    type Answer = State;
    const WRITES: bool = true;
    const READING: Reading = Reading::Defer;

    fn answer(self, snapshot: &Snapshot) -> Result<State> {
        let logged = self
            .log
            .map(|line| {
                Log {
                    text: vec![line],
                    ..Log::default()
                }
                .answer(snapshot)
            })
            .transpose()?;
        let path = checkpoint_path(snapshot.notes());
        let summary = self.summary.as_deref().unwrap_or_default().trim();
        if summary.is_empty() && self.tasks.is_empty() && self.decisions.is_empty() {
            return Ok(logged.unwrap_or_else(|| State::shown(snapshot, path)));
        }
        let mut text = format!(
            "# Working state\n\nAs of {}.\n",
            jiff::ZonedDateTime::now().strftime("%F %R")
        );
        if !summary.is_empty() {
            text.push_str(&format!("\n{summary}\n"));
        }
        for (heading, bullet, items) in [
            ("To do", "- [ ]", &self.tasks),
            ("Settled", "-", &self.decisions),
        ] {
            let lines: String = items
                .iter()
                .map(|item| format!("{bullet} {}\n", one_line(item)))
                .collect();
            if !lines.is_empty() {
                text.push_str(&format!("\n## {heading}\n\n{lines}"));
            }
        }
        Transaction::begin(snapshot)?.rewrite(&path, |_| Ok(text.clone()))?;
        Ok(State::written(path, text))
    }
}

impl State {
    pub(super) fn written(path: String, text: String) -> Self {
        Self {
            path,
            text: Some(text),
            written: true,
        }
    }

    pub(super) fn shown(snapshot: &Snapshot, path: String) -> Self {
        let file = snapshot.notes().text_of(&**snapshot.source(), &path).ok();
        Self {
            path,
            text: file.map(|file| file.text.to_string()),
            written: false,
        }
    }
}

impl Answer for State {
    fn render(&self, page: &mut Page) {
        match &self.text {
            _ if self.written => page.line(format!("wrote {}", self.path)),
            Some(text) => page.text(text),
            None => page.line(format!("nothing has been written to {} yet", self.path)),
        }
    }
}

/// The text of the last checkpoint.
pub(crate) fn last(snapshot: &Snapshot) -> Option<String> {
    State::shown(snapshot, checkpoint_path(snapshot.notes())).text
}

fn checkpoint_path(notes: &NoteSet) -> String {
    let vault = notes.layout().own_vault(Format::Bathynaut);
    vault.map_or(CHECKPOINT_PATH.to_owned(), |vault| {
        child(vault, "activeContext.md")
    })
}
