//! `spec check`: what a spec's documents still lack.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Serialize;

use super::feature::Feature;
use super::outline::Outline;
use super::{Progress, plan};
use crate::files::paths;
use crate::text::counted;

const DOCUMENTS: [&str; 4] = ["spec", "plan", "tasks", "checklist"];

static GAP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\[(FILL IN|NEEDS CLARIFICATION)\b[^\]\n]*\]?").unwrap());
static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bF?R-?\d+\b").unwrap());
/// A requirement is stated by a line that starts with its id.
static STATEMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[-*+#|\t ]*(F?R-?\d+)\b").unwrap());

#[derive(Serialize)]
pub(crate) struct Problem {
    path: String,
    line: usize,
    message: String,
}

struct Document {
    path: String,
    text: String,
    outline: Outline,
    line_starts: Vec<usize>,
}

pub(crate) fn run(feature: &Feature<'_>, done: bool) -> Result<Progress> {
    let [spec, plan, tasks, checklist] = DOCUMENTS.map(|name| Document::read(feature, name));
    let documents = [spec?, plan?, tasks?, checklist?];
    let mut problems = Vec::new();
    for (name, document) in DOCUMENTS.into_iter().zip(&documents) {
        match document {
            Some(document) => {
                problems.extend(document.gaps());
                problems.extend(document.open_boxes().filter(|_| done));
            }
            None if done => problems.push(Problem {
                path: feature.path(name),
                line: 1,
                message: "missing".to_owned(),
            }),
            None => {}
        }
    }
    if let [_, Some(plan), ..] = &documents {
        problems.extend(loose_ends(feature, plan)?);
    }
    if let [Some(spec), _, Some(tasks), _] = &documents {
        problems.extend(coverage(spec, tasks));
    }
    let checked: Vec<&str> = documents
        .iter()
        .flatten()
        .map(|it| paths::file_name(&it.path))
        .collect();
    let summary = format!(
        "{} in {}",
        counted(problems.len(), "problem"),
        checked.join(", ")
    );
    Ok(Progress {
        problems,
        ..feature.progress(&summary)
    })
}

fn loose_ends(feature: &Feature<'_>, plan: &Document) -> Result<Vec<Problem>> {
    let unlisted = plan::unlisted_notes(feature, &plan.text)?;
    let unlisted = unlisted.into_iter().map(|it| plan.problem(0, it));
    let unrecorded = plan::unrecorded(&plan.outline, &plan.text).map(|it| {
        plan.problem(
            it.start,
            "this decision is not a note yet; run `precedent spec plan --record`".to_owned(),
        )
    });
    Ok(unlisted.chain(unrecorded).collect())
}

/// Requirements with no task, and tasks for requirements that the spec lacks.
fn coverage(spec: &Document, tasks: &Document) -> Vec<Problem> {
    let stated = STATEMENT
        .captures_iter(&spec.text)
        .filter_map(|found| found.get(1));
    let stated: Vec<_> = stated
        .filter(|id| spec.outline.is_prose(id.start()))
        .collect();
    let served = tasks.outline.boxes.iter().flat_map(|task| {
        REQUIREMENT
            .find_iter(&task.text)
            .map(|id| (task.start, id.as_str()))
    });
    let served: Vec<_> = served.collect();
    let stated_ids: BTreeSet<&str> = stated.iter().map(regex::Match::as_str).collect();
    let served_ids: BTreeSet<&str> = served.iter().map(|(_, id)| *id).collect();
    let unserved = stated.iter().filter(|id| !served_ids.contains(id.as_str()));
    let unstated = served.iter().filter(|(_, id)| !stated_ids.contains(id));
    (unserved.map(|id| spec.problem(id.start(), format!("no task names {}", id.as_str()))))
        .chain(unstated.map(|(start, id)| tasks.problem(*start, format!("the spec has no {id}"))))
        .collect()
}

impl Document {
    fn read(feature: &Feature<'_>, name: &str) -> Result<Option<Self>> {
        Ok(feature.read(name)?.map(|text| Self {
            path: feature.path(name),
            outline: Outline::of(&text),
            line_starts: text
                .match_indices('\n')
                .map(|(offset, _)| offset + 1)
                .collect(),
            text,
        }))
    }

    fn gaps(&self) -> impl Iterator<Item = Problem> {
        let gaps = GAP
            .find_iter(&self.text)
            .filter(|gap| self.outline.is_prose(gap.start()));
        gaps.map(|gap| self.problem(gap.start(), gap.as_str().trim_end().to_owned()))
    }

    fn open_boxes(&self) -> impl Iterator<Item = Problem> {
        let open = self.outline.boxes.iter().filter(|it| !it.is_ticked);
        open.map(|it| self.problem(it.start, format!("not done: {}", it.text)))
    }

    fn problem(&self, offset: usize, message: String) -> Problem {
        Problem {
            path: self.path.clone(),
            line: self.line_starts.partition_point(|&start| start <= offset) + 1,
            message,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}: {}", self.path, self.line, self.message)
    }
}
