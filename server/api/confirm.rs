//! `confirm`: records that notes still hold for today's code.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Page, Question, counted, some_of};
use crate::files::Writer;
use crate::govern::{Confirmed, RECORDS_FOLDER};
use crate::notes::Note;
use crate::workspace::Snapshot;

/// Record that notes still hold for today's code
///
/// Writes one review record for each note, under .precedent/reviewed, to be committed with the code.
#[derive(Debug, clap::Args)]
pub(crate) struct Confirm {
    /// Ids, numbers or paths of notes; with --interactive, also paths of code
    #[arg(
        value_name = "NOTE",
        required_unless_present_any = ["all", "interactive"],
        conflicts_with = "all"
    )]
    pub notes: Vec<String>,
    /// Go through the findings one cause at a time, with the note's sentence and the diff
    #[arg(short, long, conflicts_with_all = ["all", "violations", "json", "budget"])]
    pub interactive: bool,
    /// Every note in force
    #[arg(long)]
    all: bool,
    /// Also tolerate their violations of today, which become info
    #[arg(long)]
    violations: bool,
    /// Why they still hold
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
}

/// After reading a note, record that it still holds for the changed code
///
/// An agent must not be able to silence a finding unseen, so it names each note and gives a reason.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct ConfirmNamed {
    notes: Vec<String>,
    /// Why they still hold; reviewers see it
    reason: String,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct ConfirmAnswer {
    confirmed: Vec<Confirmed>,
    /// With `--all`, why each of the others could not be confirmed.
    skipped: Vec<String>,
    #[serde(skip)]
    is_all: bool,
}

impl Question for Confirm {
    type Answer = ConfirmAnswer;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<ConfirmAnswer> {
        let set = snapshot.notes();
        let notes: Vec<_> = match self.all {
            true => set
                .iter()
                .filter(|note| set.governs(note) && !note.is_personal())
                .collect(),
            false => self
                .notes
                .iter()
                .map(|name| named(snapshot, name))
                .collect::<Result<_>>()?,
        };
        let writer = Writer::lock(snapshot.root())?;
        let reason = self.reason.unwrap_or_default();
        let mut answer = ConfirmAnswer {
            is_all: self.all,
            ..ConfirmAnswer::default()
        };
        for note in notes {
            match snapshot
                .governance()
                .drift
                .confirm(&writer, note, None, &reason)
            {
                Ok(mut confirmed) => {
                    if self.violations {
                        let (count, record) = snapshot
                            .governance()
                            .tolerate_violations(&writer, note, &reason)?;
                        confirmed.tolerated = Some(count);
                        confirmed.record = record.or(confirmed.record);
                    }
                    answer.confirmed.push(confirmed);
                }
                Err(error) if self.all && !note.problems.is_empty() => {
                    answer.skipped.push(format!("{error:#}"))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(answer)
    }
}

impl Question for ConfirmNamed {
    type Answer = ConfirmAnswer;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<ConfirmAnswer> {
        ensure!(
            !self.notes.is_empty(),
            "name the notes to confirm; `check` lists those that need review"
        );
        ensure!(
            !self.reason.trim().is_empty(),
            "give a `reason`: why the notes still hold for the changed code"
        );
        let request = Confirm {
            notes: self.notes,
            interactive: false,
            all: false,
            violations: false,
            reason: Some(self.reason),
        };
        request.answer(snapshot)
    }
}

/// A note by any of its names, provided that neither it nor its code is unsaved in an editor.
fn named<'a>(snapshot: &'a Snapshot, name: &str) -> Result<&'a Arc<Note>> {
    let notes = snapshot.notes();
    let by_path = snapshot.locate(name).and_then(|path| notes.get(&path));
    let note = by_path.map_or_else(|| notes.named(name), Ok)?;
    let anchors = snapshot.governance().drift.tracked_anchors(note);
    let code = anchors
        .iter()
        .flat_map(|anchor| &anchor.targets)
        .map(|target| &*target.path);
    if let Some(path) = code
        .chain([note.path.as_str()])
        .find(|path| snapshot.is_unsaved(path))
    {
        bail!(
            "{path} has unsaved edits in the editor; ask the user to save it, then confirm {}",
            note.label()
        );
    }
    Ok(note)
}

impl Answer for ConfirmAnswer {
    fn render(&self, page: &mut Page) {
        let has_news = |it: &&Confirmed| {
            !self.is_all
                || it.tolerated > Some(0)
                || !it.cleared.is_empty()
                || !it.unresolved.is_empty()
        };
        page.items(self.confirmed.iter().filter(has_news).map(describe));
        page.list("not confirmed", &self.skipped);
        let records: Vec<_> = self
            .confirmed
            .iter()
            .filter_map(|it| it.record.as_deref())
            .collect();
        match records[..] {
            [] if self.is_all => page.line("every review record is up to date"),
            [] => {}
            [record] => page.line(format!("wrote {record}; commit it with the code")),
            _ => page.line(format!(
                "wrote {} under {RECORDS_FOLDER}; commit them with the code",
                counted(records.len(), "record")
            )),
        }
    }

    fn has_findings(&self) -> bool {
        !self.skipped.is_empty()
    }
}

fn describe(confirmed: &Confirmed) -> String {
    let tolerated = confirmed
        .tolerated
        .map(|it| format!("tolerates {}", counted(it, "violation")));
    let outcome = match (&confirmed.cleared[..], confirmed.covered) {
        ([], _) if tolerated.is_some() => "confirmed".to_owned(),
        ([], 0) => {
            "nothing to confirm: it names no symbol or file that keeps a baseline".to_owned()
        }
        ([], _) => "confirmed; its code had not changed".to_owned(),
        (cleared, _) => format!("confirmed for {}", some_of(cleared, 5)),
    };
    let unresolved = match &confirmed.unresolved[..] {
        [] => String::new(),
        anchors => format!(
            "\n  broken or ambiguous, so left as it was: {}",
            some_of(anchors, 5)
        ),
    };
    let tolerated = tolerated.map(|it| format!("; {it}")).unwrap_or_default();
    format!("{}: {outcome}{tolerated}{unresolved}", confirmed.note)
}
