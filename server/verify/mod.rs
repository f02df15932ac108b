//! Runs the `bash:verify` blocks of notes.

mod shell;
mod trust;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::notes::{Format, Located, Note};
use crate::workspace::Snapshot;

#[derive(Debug, Serialize)]
pub(crate) struct Block {
    note: String,
    pub path: String,
    pub line: u32,
    pub script: String,
    pub trusted: bool,
    pub result: Outcome,
    pub exit_code: Option<i32>,
    pub output: String,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Passed,
    Failed,
    TimedOut,
    Untrusted,
    NotRun,
}

impl Block {
    /// A block of a note, not yet run.
    pub(crate) fn new(snapshot: &Snapshot, note: &Note, script: &Located) -> Self {
        // Akatsuki's blocks are written to run in the vault.
        let home = snapshot.notes().layout().home_of(&note.path);
        Self {
            note: note.id.clone(),
            path: note.path.clone(),
            line: script.line,
            script: script.value.clone(),
            trusted: trust::is_trusted(snapshot.root(), &script.value),
            result: Outcome::NotRun,
            exit_code: None,
            output: String::new(),
            folder: match home.format {
                Format::Akatsuki => snapshot.root().join(&home.folder),
                _ => snapshot.root().to_owned(),
            },
        }
    }

    /// Runs it, and remembers that the user trusts its text in this workspace.
    pub(crate) fn trust_and_run(&mut self, root: &Path, limit: Duration) -> Result<()> {
        if !self.trusted {
            trust::trust(root, &self.script)?;
            self.trusted = true;
        }
        let run = shell::run(&self.script, &self.folder, limit)?;
        self.result = match run.exit_code {
            Some(0) => Outcome::Passed,
            Some(_) => Outcome::Failed,
            None => Outcome::TimedOut,
        };
        (self.exit_code, self.output) = (run.exit_code, run.output);
        if run.is_cut {
            self.output += "\n[the rest of the output was dropped]";
        }
        Ok(())
    }
}
