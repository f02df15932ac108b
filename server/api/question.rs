//! What every question has in common, so that each door needs one line to offer it.

use anyhow::Result;
use serde::Serialize;

use super::{Page, Terminal};
use crate::workspace::{Reading, Snapshot};

/// A request. Derive `clap::Args` for the CLI, and `Deserialize` and `JsonSchema` for MCP; the doc
/// comments of the struct and its fields are the help and the tool's description.
pub(crate) trait Question: Sized {
    type Answer: Answer;

    /// The tokens that the text may take, unless the asker says otherwise.
    const BUDGET: usize = 2_500;
    /// Whether answering may write to the workspace. Such a call is never retried.
    const WRITES: bool = false;
    /// What a command does with files that are not in the cache.
    const READING: Reading = Reading::Keep;

    /// The same, where that depends on the request or on the notes. `unread` may lack any file's facts.
    fn reading(&self, _unread: &Snapshot) -> Reading {
        Self::READING
    }

    /// Whether a command empties the cache before it scans.
    fn empties_cache(&self) -> bool {
        false
    }

    /// An error is for the user: where, what, then the next step, in lower case.
    fn answer(self, snapshot: &Snapshot) -> Result<Self::Answer>;
}

/// A whole answer. Its JSON is never cut; its text keeps to a budget.
pub(crate) trait Answer: Serialize {
    /// Lays out the compact text, most important first.
    fn render(&self, page: &mut Page);

    /// What the CLI prints, whole, in place of the compact text: a report for a terminal, or a
    /// format for another program.
    fn printed(&self, _: Terminal) -> Option<String> {
        None
    }

    /// Whether the command exits with status 1.
    fn has_findings(&self) -> bool {
        false
    }
}

/// The compact text of `answer` within `budget` tokens, led by `caveats`.
pub(crate) fn render(answer: &impl Answer, caveats: &[String], budget: usize) -> String {
    let mut page = Page::new(budget);
    caveats
        .iter()
        .for_each(|caveat| page.line(format!("note: {caveat}")));
    answer.render(&mut page);
    page.finish()
}

/// What a reader must know about where any answer from this snapshot comes from.
pub(crate) fn caveats(snapshot: &Snapshot) -> Vec<String> {
    let mut caveats = snapshot.problems();
    let mut note = |lead: &str, paths: Vec<String>| {
        if !paths.is_empty() {
            let rest = if paths.len() > 3 {
                format!(" and {} more (see status)", paths.len() - 3)
            } else {
                String::new()
            };
            caveats.push(format!(
                "{lead}: {}{rest}",
                paths[..paths.len().min(3)].join(", ")
            ));
        }
    };
    let (half_typed, whole): (Vec<_>, _) = snapshot
        .unsaved()
        .map(ToString::to_string)
        .partition(|path| snapshot.is_half_typed(path));
    note("includes unsaved edits from the editor", whole);
    note(
        "unsaved and half-typed in the editor, so taken as it last parsed",
        half_typed,
    );
    note(
        "taken from the disk, which changed under unsaved edits in the editor",
        snapshot
            .overruled()
            .iter()
            .map(ToString::to_string)
            .collect(),
    );
    note(
        "not indexed",
        snapshot
            .skipped()
            .iter()
            .map(|(path, reason)| format!("{path} ({reason})"))
            .collect(),
    );
    caveats
}
