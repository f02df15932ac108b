//! `spec ...`: the request and its text.

use anyhow::Result;

use super::notes::NewNote;
use super::{Answer, Page, Question, Terminal, printable};
use crate::notes::one_line;
use crate::spec::plan::Decision;
use crate::spec::{self, Feature, Progress, check, plan};
use crate::workspace::Snapshot;

/// Work from a spec: its plan, bound by the governing notes, its tasks and its checks
#[derive(clap::Args)]
pub(crate) struct Spec {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Start a spec in specs/NNN-title/spec.md
    Create {
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Start the plan, or refresh its list of the notes that govern the code it names
    Plan {
        #[command(flatten)]
        which: Which,
        /// A file, folder or symbol that the work will change; may be repeated
        #[arg(long, value_name = "TARGET")]
        touch: Vec<String>,
        /// Write each of the plan's decisions as a note, once
        #[arg(long)]
        record: bool,
    },
    /// Start the tasks and the checklist, and list what is open
    Tasks {
        #[command(flatten)]
        which: Which,
    },
    /// Find what is unfilled, unanswered, unrecorded or without a task
    Check {
        #[command(flatten)]
        which: Which,
        /// Also require every file, and every box ticked
        #[arg(long)]
        done: bool,
    },
    /// Print a template; a file of that name in .precedent/templates overrides it
    Template {
        /// spec, plan, tasks, checklist or agents
        name: String,
    },
}

#[derive(clap::Args)]
struct Which {
    /// The spec's folder or number [default: the one named like the branch, else the newest]
    spec: Option<String>,
}

impl Question for Spec {
    type Answer = Progress;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<Progress> {
        let find = |which: Which| Feature::find(snapshot, which.spec);
        let write_note = |decision: Decision| {
            let note = NewNote {
                title: decision.title,
                text: Some(decision.text),
                symbols: decision.symbols,
                applies_to: decision.paths,
                ..NewNote::default()
            };
            note.answer(snapshot)
        };
        match self.step {
            Step::Create { title } => spec::create(snapshot, &one_line(&title.join(" "))),
            Step::Plan {
                which,
                touch,
                record,
            } => plan::run(&find(which)?, &touch, record.then_some(&write_note)),
            Step::Tasks { which } => spec::tasks(&find(which)?),
            Step::Check { which, done } => check::run(&find(which)?, done),
            Step::Template { name } => spec::show_template(snapshot, &name),
        }
    }
}

impl Answer for Progress {
    fn render(&self, page: &mut Page) {
        self.written
            .iter()
            .for_each(|path| page.line(format!("wrote {path}")));
        page.list("governing notes", &self.notes);
        page.list("open tasks", &self.open_tasks);
        page.items(&self.problems);
        page.line(format!(
            "{}: {}",
            self.spec.as_deref().unwrap_or_default(),
            self.summary
        ));
    }

    fn printed(&self, _: Terminal) -> Option<String> {
        self.template
            .as_deref()
            .map(|text| printable(text).into_owned())
    }

    fn has_findings(&self) -> bool {
        !self.problems.is_empty()
    }
}
