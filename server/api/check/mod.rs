//! `check`: every violation, drifted note and lint, or with a base only the new ones.

mod digest;
mod github;
mod revisions;
mod sarif;
mod terminal;
mod trial;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::revisions::Revisions;
use super::{Answer, Page, Question, Terminal, counted};
use crate::files::paths;
use crate::govern::{Finding, Relaxation, Severity};
use crate::syntax::Span;
use crate::workspace::{Document, Position, Snapshot};

/// Every finding: broken rules, notes whose code has changed, and faults in notes
///
/// Exits with 1 on an error or a warning.
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Check {
    /// Only what is new since the merge base with this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Judge git's index, for what the next commit adds
    #[arg(long, conflicts_with_all = ["at", "rule"])]
    #[serde(skip)]
    #[schemars(skip)]
    pub staged: bool,
    /// Judge this commit, not the work tree
    #[arg(long, value_name = "REV", conflicts_with = "rule")]
    #[serde(skip)]
    #[schemars(skip)]
    pub at: Option<String>,
    /// The remote that `at` is pushed to. What it already has is not new.
    #[arg(skip)]
    #[serde(skip)]
    #[schemars(skip)]
    pub remote: Option<String>,
    /// Fail on info findings too
    #[arg(long)]
    pub strict: bool,
    /// Try one rule with no note, such as 'forbid_pattern: eval($$$)'
    #[arg(long, value_name = "YAML", conflicts_with = "base")]
    #[serde(skip)]
    #[schemars(skip)]
    pub rule: Option<String>,
    /// The files, folders or globs to try the rule on; all by default
    #[arg(value_name = "PATH", requires = "rule")]
    #[serde(skip)]
    #[schemars(skip)]
    pub paths: Vec<String>,
    /// Print for another program
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["json", "budget"])]
    #[serde(skip)]
    #[schemars(skip)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// With source excerpts
    #[default]
    Text,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Serialize)]
pub(crate) struct CheckAnswer {
    findings: Vec<Finding>,
    /// With a base: the weakened notes, waivers and confirmations since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    relaxations: Vec<Relaxation>,
    #[serde(skip)]
    request: Check,
    #[serde(skip)]
    notes: usize,
    #[serde(skip)]
    documents: FxHashMap<Arc<str>, Arc<Document>>,
    /// The workspace's folder within the repository.
    #[serde(skip)]
    prefix: String,
}

impl Question for Check {
    type Answer = CheckAnswer;

    fn answer(mut self, snapshot: &Snapshot) -> Result<CheckAnswer> {
        snapshot.require_readable()?;
        self = self.for_pre_commit_stage();
        let revisions = Revisions::of(&self, snapshot)?;
        let trial = self
            .rule
            .as_ref()
            .map(|rule| trial::with_rule(snapshot, rule, &self.paths))
            .transpose()?;
        let (findings, relaxations) = match &trial {
            Some((snapshot, note)) => (trial::findings(snapshot, note)?, Vec::new()),
            None => revisions.findings(snapshot)?,
        };
        let view = trial.as_ref().map(|it| &it.0).or(revisions.judged.as_ref());
        let snapshot = view.unwrap_or(snapshot);
        let paths = findings.iter().map(|finding| &finding.path);
        let documents = paths
            .filter_map(|path| Some((path.clone(), snapshot.document(path)?)))
            .collect();
        let prefix = snapshot
            .git()
            .and_then(|git| paths::relative(git.top(), snapshot.root()));
        Ok(CheckAnswer {
            findings,
            relaxations,
            request: self,
            notes: snapshot.notes().len(),
            documents,
            prefix: prefix.unwrap_or_default(),
        })
    }
}

impl Answer for CheckAnswer {
    fn render(&self, page: &mut Page) {
        page.line(self.summary());
        let relaxations = self
            .relaxations
            .iter()
            .map(|it| format!("{}:{}: {}", it.path, it.line, it.message));
        page.list("this change asks for less", relaxations);
        let findings = digest::digest(&self.findings);
        page.items(findings.iter().map(|it| {
            let help = it
                .help
                .as_ref()
                .filter(|_| it.severity >= Severity::Warning);
            let help = help
                .map(|help| format!("\n  help: {help}"))
                .unwrap_or_default();
            format!(
                "{}:{}: {}[{}]: {}{help}",
                it.path, it.line, it.severity, it.code, it.message
            )
        }));
    }

    fn printed(&self, terminal: Terminal) -> Option<String> {
        Some(match self.request.format {
            Format::Text => terminal::report(self, terminal.colour),
            Format::Sarif => format!("{:#}\n", sarif::log(self)),
            Format::Github => github::annotations(self),
        })
    }

    fn has_findings(&self) -> bool {
        let failing = if self.request.strict {
            Severity::Info
        } else {
            Severity::Warning
        };
        self.findings.iter().any(|it| it.severity >= failing)
    }
}

impl CheckAnswer {
    fn summary(&self) -> String {
        let kinds = [
            (Severity::Error, "error"),
            (Severity::Warning, "warning"),
            (Severity::Info, "notice"),
            (Severity::Hint, "hint"),
        ];
        let count = |severity| {
            self.findings
                .iter()
                .filter(|it| it.severity == severity)
                .count()
        };
        let counts = kinds
            .into_iter()
            .filter(|&(severity, _)| count(severity) > 0);
        let counts: Vec<_> = counts
            .map(|(severity, noun)| counted(count(severity), noun))
            .collect();
        let found = if counts.is_empty() {
            "no findings".to_owned()
        } else {
            counts.join(", ")
        };
        let since = self
            .request
            .base
            .as_ref()
            .map(|base| format!(" since {base}"))
            .or_else(|| self.request.staged.then(|| " in what is staged".to_owned()))
            .unwrap_or_default();
        match self.notes {
            _ if self.request.rule.is_some() => found,
            0 if self.findings.is_empty() => {
                "no notes to check; write one with `precedent note new TITLE`".to_owned()
            }
            notes => format!("{found}{since}; checked {}", counted(notes, "note")),
        }
    }

    /// Where a span of a finding's file starts and ends.
    fn positions(&self, finding: &Finding, span: Span) -> Option<Range<Position>> {
        let document = self.documents.get(&finding.path)?;
        Some(document.position(span.start)..document.position(span.end))
    }

    /// Code hosts want paths from the top of the repository.
    fn path_in_repository(&self, path: &str) -> String {
        paths::child(&self.prefix, path)
    }
}
