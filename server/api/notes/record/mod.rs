//! `note new|set|append|replace|link|recur|suggest`: the ways to write a note.

mod link;
mod new;
mod set;
mod suggest;
mod tool;

use anyhow::Result;
use serde::Serialize;

use self::link::link;
pub(crate) use self::new::NewNote;
use self::set::SetKey;
pub(crate) use self::suggest::add_anchors;
use self::suggest::{Suggest, Suggested};
pub(crate) use self::tool::Record;
use crate::api::{Answer, Page, Question};
use crate::notes::edit::RootCause;
use crate::notes::today;
use crate::notes::vocabulary::relation_name;
use crate::transaction::{Recorded, Transaction};
use crate::workspace::Snapshot;

/// Write a note, or change one in its own format
#[derive(Debug, clap::Args)]
pub(crate) struct NoteCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    #[command(flatten)]
    Change(Change),
    Suggest(Suggest),
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum NoteAnswer {
    Recorded(Recorded),
    Suggested(Suggested),
}

#[derive(Debug, clap::Subcommand)]
enum Change {
    New(Box<NewNote>),
    Set(SetKey),
    /// Add text to a note, or to one of its sections
    Append {
        note: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The heading to add it under; a missing one is made
        #[arg(long)]
        section: Option<String>,
        /// Date it as a correction, which hovers then show with the summary
        #[arg(long)]
        correction: bool,
    },
    /// Replace the text of one section
    Replace {
        note: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The heading of the section
        #[arg(long)]
        section: String,
    },
    /// Add a typed relation; `supersedes` also retires its target
    Link {
        note: String,
        /// Such as supersedes, mitigates, caused_by or depends_on; any name will do
        relation: String,
        target: String,
    },
    Recur(Recurrence),
}

/// Count one more recurrence of an incident; from the second on, it takes all three answers
#[derive(Debug, clap::Args)]
struct Recurrence {
    pub note: String,
    /// What happened this time
    pub text: Option<String>,
    /// Which code or data should own this state
    #[arg(long, value_name = "TEXT")]
    pub source_of_truth: Option<String>,
    /// The rule that must always hold; it becomes an invariant of the note
    #[arg(long, value_name = "TEXT")]
    pub broken_invariant: Option<String>,
    /// What earlier fixes treated instead of the cause
    #[arg(long, value_name = "TEXT")]
    pub why_fixes_failed: Option<String>,
}

impl Question for NoteCommand {
    type Answer = NoteAnswer;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<NoteAnswer> {
        match self.action {
            Action::Change(change) => change.make(snapshot).map(NoteAnswer::Recorded),
            Action::Suggest(suggest) => suggest.answer(snapshot).map(NoteAnswer::Suggested),
        }
    }
}

impl Answer for NoteAnswer {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Recorded(recorded) => recorded.render(page),
            Self::Suggested(suggested) => suggested.render(page),
        }
    }

    fn has_findings(&self) -> bool {
        matches!(self, Self::Suggested(it) if it.has_findings())
    }
}

impl Change {
    fn make(self, snapshot: &Snapshot) -> Result<Recorded> {
        let mut transaction = Transaction::begin(snapshot)?;
        let note = match self {
            Change::New(new) => new.stage(&mut transaction, snapshot)?,
            Change::Set(set) => set.stage(&mut transaction, snapshot)?,
            Change::Append {
                note,
                text,
                section,
                correction,
            } => transaction.edit(&note, |draft, _| match correction {
                true => draft.correct(section.as_deref(), &text, today()),
                false => draft.append(section.as_deref(), &text),
            })?,
            Change::Replace {
                note,
                text,
                section,
            } => transaction.edit(&note, |draft, _| draft.replace(&section, &text))?,
            Change::Link {
                note,
                relation,
                target,
            } => link(&mut transaction, &note, &relation_name(&relation), &target)?,
            Change::Recur(again) => {
                let cause = RootCause {
                    source_of_truth: again.source_of_truth.as_deref(),
                    broken_invariant: again.broken_invariant.as_deref(),
                    why_fixes_failed: again.why_fixes_failed.as_deref(),
                };
                transaction.edit(&again.note, |draft, _| {
                    draft.recur(again.text.as_deref(), cause, today())
                })?
            }
        };
        transaction.finish(&note)
    }
}

impl Answer for Recorded {
    fn render(&self, page: &mut Page) {
        let verb = match self.written.is_empty() {
            true => "nothing to change in",
            false if self.created => "created",
            false => "updated",
        };
        page.line(format!("{verb} {}: {}", self.id, self.path));
        for other in self.written.iter().filter(|path| **path != self.path) {
            page.line(format!("also updated {other}"));
        }
        self.warnings
            .iter()
            .for_each(|warning| page.line(format!("warning: {warning}")));
    }
}
