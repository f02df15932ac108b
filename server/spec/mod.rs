//! The files of the spec workflow, one folder under `specs/` for each feature.
//!
//! The agent writes the prose. These commands make the files, tie the plan to the notes, and check
//! what can be checked. None overwrites what was written, but for the plan's generated list.

pub(crate) mod check;
mod feature;
mod outline;
pub(crate) mod plan;

use anyhow::{Result, ensure};
use serde::Serialize;

pub(crate) use self::feature::Feature;
use self::feature::template;
use self::outline::Outline;
use crate::files::Writer;
use crate::text::fill;
use crate::workspace::Snapshot;

#[derive(Default, Serialize)]
pub(crate) struct Progress {
    /// The spec's folder.
    pub spec: Option<String>,
    pub written: Vec<String>,
    /// The ids of the notes that govern the plan's code.
    pub notes: Vec<String>,
    pub open_tasks: Vec<String>,
    pub problems: Vec<check::Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    /// How things stand, and the next step.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
}

/// The text of a template, as a user would start from it.
pub(crate) fn show_template(snapshot: &Snapshot, name: &str) -> Result<Progress> {
    let name = name.to_lowercase().trim_end_matches(".md").to_owned();
    let mut text = template(snapshot, &name)?;
    if name == "agents" {
        let project = snapshot.root().file_name().unwrap_or_default();
        text = fill(&text, &[("title", &project.to_string_lossy())]);
    }
    Ok(Progress {
        template: Some(text),
        ..Progress::default()
    })
}

pub(crate) fn create(snapshot: &Snapshot, title: &str) -> Result<Progress> {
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

pub(crate) fn tasks(feature: &Feature<'_>) -> Result<Progress> {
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
