//! `spec ...`: the files of the spec workflow, one folder under `specs/` for each feature.
//!
//! The agent writes the prose. These commands make the files, tie the plan to the notes, and check
//! what can be checked. None overwrites what was written, but for the plan's generated list.

mod check;
mod feature;
mod outline;
mod plan;

use anyhow::{Result, ensure};
use serde::Serialize;

use self::feature::{Feature, template};
use self::outline::Outline;
use super::template::fill;
use super::{Answer, Page, Question};
use crate::files::Writer;
use crate::notes::one_line;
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

#[derive(Default, Serialize)]
pub(crate) struct Progress {
    /// The spec's folder.
    spec: Option<String>,
    written: Vec<String>,
    /// The ids of the notes that govern the plan's code.
    notes: Vec<String>,
    open_tasks: Vec<String>,
    problems: Vec<check::Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<String>,
    /// How things stand, and the next step.
    #[serde(skip_serializing_if = "String::is_empty")]
    summary: String,
}

impl Question for Spec {
    type Answer = Progress;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<Progress> {
        match self.step {
            Step::Create { title } => create(snapshot, &one_line(&title.join(" "))),
            Step::Plan {
                which,
                touch,
                record,
            } => plan::run(&Feature::find(snapshot, which.spec)?, &touch, record),
            Step::Tasks { which } => tasks(&Feature::find(snapshot, which.spec)?),
            Step::Check { which, done } => check::run(&Feature::find(snapshot, which.spec)?, done),
            Step::Template { name } => {
                let name = name.to_lowercase().trim_end_matches(".md").to_owned();
                let text = template(snapshot, &name)?;
                let project = snapshot
                    .root()
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy();
                let text = if name == "agents" {
                    fill(&text, &[("title", &project)])
                } else {
                    text
                };
                Ok(Progress {
                    template: Some(text),
                    ..Progress::default()
                })
            }
        }
    }
}

fn create(snapshot: &Snapshot, title: &str) -> Result<Progress> {
    ensure!(!title.is_empty(), "a spec needs a title");
    let writer = Writer::lock(snapshot.root())?;
    let feature = Feature::next(snapshot, title)?;
    let path = feature.path("spec");
    writer.write(&path, feature.blank("spec", title)?)?;
    Ok(Progress {
        written: vec![path],
        ..feature.progress("fill it in, then run `precedent spec plan`")
    })
}

fn tasks(feature: &Feature<'_>) -> Result<Progress> {
    let writer = Writer::lock(feature.snapshot.root())?;
    ensure!(
        feature.read("plan")?.is_some(),
        "{} is missing; run `precedent spec plan` first",
        feature.path("plan")
    );
    let mut written = Vec::new();
    for name in ["tasks", "checklist"] {
        if feature.read(name)?.is_none() {
            writer.write(&feature.path(name), feature.blank(name, &feature.title()?)?)?;
            written.push(feature.path(name));
        }
    }
    let text = feature.read("tasks")?.unwrap_or_default();
    let boxes = Outline::of(&text).boxes;
    let open_tasks: Vec<String> = boxes
        .iter()
        .filter(|it| !it.is_ticked)
        .map(|it| it.text.clone())
        .collect();
    let summary = format!(
        "{} of {} tasks done",
        boxes.len() - open_tasks.len(),
        boxes.len()
    );
    Ok(Progress {
        written,
        open_tasks,
        ..feature.progress(&summary)
    })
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

    fn printed(&self, _colour: bool) -> Option<String> {
        self.template
            .as_deref()
            .map(|text| crate::api::printable(text).into_owned())
    }

    fn has_findings(&self) -> bool {
        !self.problems.is_empty()
    }
}
