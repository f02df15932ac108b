//! `status`: what the index holds, what it left out, and how the notes are doing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use super::index::IndexSize;
use super::{Answer, Page, Question};
use crate::files::CommitId;
use crate::graph::{Cause, Gap};
use crate::notes::Unread;
use crate::text::some_of;
use crate::workspace::{Reading, Snapshot, editor_socket};

/// Index size, skipped files, note health, and whether an editor is attached
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Status {}

#[derive(Debug, Serialize)]
pub(crate) struct StatusAnswer {
    root: PathBuf,
    git: bool,
    head: Option<CommitId>,
    #[serde(flatten)]
    index: IndexSize,
    /// The code that no answer takes into account, apart from the `skipped` files.
    unread: Vec<Gap>,
    notes: usize,
    notes_in_force: usize,
    coverage: Coverage,
    /// Pages that look like records and are not read.
    unread_records: Vec<Unread>,
    /// How many findings `check` has of each code.
    findings: BTreeMap<&'static str, usize>,
    editor_attached: bool,
    unsaved: Vec<String>,
    cache: Cache,
}

#[derive(Debug, Serialize)]
struct Cache {
    path: PathBuf,
    problem: Option<String>,
}

impl Question for Status {
    type Answer = StatusAnswer;
    const READING: Reading = Reading::Cache;

    fn answer(self, snapshot: &Snapshot) -> Result<StatusAnswer> {
        let notes = snapshot.notes();
        let mut findings = BTreeMap::new();
        for finding in snapshot.governance().findings() {
            *findings.entry(finding.code.as_str()).or_default() += 1;
        }
        let coverage = Coverage::of(snapshot);
        snapshot.save();
        Ok(StatusAnswer {
            root: snapshot.root().to_owned(),
            git: snapshot.git().is_some(),
            head: snapshot.head().cloned(),
            index: IndexSize::of(snapshot),
            unread: snapshot
                .unread()
                .all()
                .into_iter()
                .filter(|it| it.cause != Cause::Skipped)
                .collect(),
            notes: notes.len(),
            notes_in_force: notes.iter().filter(|note| notes.governs(note)).count(),
            coverage,
            unread_records: notes.unread_records(&**snapshot.source()),
            findings,
            editor_attached: editor_socket::connect(snapshot.root()).is_ok(),
            unsaved: snapshot
                .unsaved()
                .chain(snapshot.overruled())
                .map(ToString::to_string)
                .collect(),
            cache: Cache {
                path: snapshot.store().path(),
                problem: snapshot.store().problem(),
            },
        })
    }
}

impl Answer for StatusAnswer {
    fn render(&self, page: &mut Page) {
        let history = match &self.head {
            Some(head) => format!("at {}", head.short()),
            None if self.git => "no commit yet".to_owned(),
            None => "no git".to_owned(),
        };
        page.line(format!("workspace: {} ({history})", self.root.display()));
        self.index.render(page);
        page.list("not read", by_cause(&self.unread));
        page.line(match self.notes {
            0 => "notes: none; write one with `precedent note new TITLE`".to_owned(),
            notes => format!("notes: {notes}, {} in force", self.notes_in_force),
        });
        self.coverage.render(page);
        page.list("not read, though they look like records (`notes` in .precedent/config.toml adds pages)", &self.unread_records);
        let findings: Vec<_> = self
            .findings
            .iter()
            .map(|(code, count)| format!("{count} {code}"))
            .collect();
        page.line(match findings.join(", ").as_str() {
            "" => "findings: none".to_owned(),
            findings => format!("findings: {findings}; `check` lists them"),
        });
        page.line(if self.editor_attached {
            "editor: attached"
        } else {
            "editor: not attached"
        });
        page.list("unsaved in the editor", &self.unsaved);
        let problem = self
            .cache
            .problem
            .as_ref()
            .map(|cause| format!(" (not in use: {cause})"));
        page.line(format!(
            "cache: {}{}",
            self.cache.path.display(),
            problem.unwrap_or_default()
        ));
    }
}

/// One line for each kind of gap, with its first few places.
fn by_cause(gaps: &[Gap]) -> Vec<String> {
    let mut kinds: BTreeMap<String, Vec<&Gap>> = BTreeMap::new();
    for gap in gaps {
        let kind = match &gap.cause {
            Cause::BrokenImport { .. } => "an import leads to no file".to_owned(),
            cause => cause.to_string(),
        };
        kinds.entry(kind).or_default().push(gap);
    }
    let line = |(kind, mut gaps): (String, Vec<&Gap>)| {
        gaps.dedup_by_key(|it| it.path.clone());
        let place = |it: &&Gap| {
            it.line
                .map_or(it.path.to_string(), |line| format!("{}:{line}", it.path))
        };
        format!(
            "{kind}: {}",
            some_of(&gaps.iter().map(place).collect::<Vec<_>>(), 3)
        )
    };
    kinds.into_iter().map(line).collect()
}
