//! `check`: every violation, drifted note and lint, or with a base only the new ones.

mod causes;
mod changes;
mod filter;
mod fix;
mod github;
mod gitlab;
mod identity;
mod revisions;
mod sarif;
mod terminal;
mod trial;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::causes::Cause;
pub(crate) use self::causes::causes;
pub(crate) use self::changes::diff_behind;
pub(crate) use self::filter::Filter;
use self::fix::Repairs;
pub(crate) use self::fix::{is_repairable, repair, write_fixes};
pub(crate) use self::identity::{Identity, identity};
use self::revisions::Revisions;
pub(crate) use self::terminal::headline;
use super::{Answer, Page, Question, Terminal, counted, some_of};
use crate::files::paths;
use crate::govern::{Code, Finding, Place, Relaxation, Severity};
use crate::syntax::Span;
use crate::workspace::{Document, Position, Reading, Snapshot};

/// How many other places of a cause are named, unless the request is narrowed.
const PLACES: usize = 3;

/// Every finding: broken rules, notes whose code has changed, and faults in notes
///
/// Exits with 1 on an error or a warning.
#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Check {
    /// Only for these notes or paths
    #[arg(value_name = "NOTE or PATH")]
    pub targets: Vec<String>,
    /// Only these codes, such as needs_review
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub code: Vec<String>,
    /// Show the code's diff since the review
    #[arg(long)]
    pub diff: bool,
    /// Apply the repairs that change no meaning, such as a followed rename
    #[arg(long, conflicts_with_all = ["rule", "staged", "at"])]
    #[serde(skip)]
    #[schemars(skip)]
    pub fix: bool,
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
    #[arg(long, help = "Fail on info findings too")]
    pub strict: bool,
    /// Try one rule with no note, on the paths or on everything, such as 'forbid_pattern: eval($$$)'
    #[arg(long, value_name = "YAML", conflicts_with = "base")]
    #[serde(skip)]
    #[schemars(skip)]
    pub rule: Option<String>,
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
    /// A Code Quality report for GitLab
    Gitlab,
}

#[derive(Serialize)]
pub(crate) struct CheckAnswer {
    findings: Vec<Finding>,
    /// With a base: the weakened notes, waivers and confirmations since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    relaxations: Vec<Relaxation>,
    #[serde(flatten)]
    repairs: Option<Repairs>,
    /// How many findings the request leaves out.
    #[serde(skip)]
    left_out: usize,
    #[serde(skip)]
    request: Check,
    #[serde(skip)]
    notes: usize,
    /// Their own notes were not checked.
    #[serde(skip)]
    nested_workspaces: Vec<Arc<str>>,
    #[serde(skip)]
    documents: FxHashMap<Arc<str>, Arc<Document>>,
    /// The workspace's folder within the repository.
    #[serde(skip)]
    prefix: String,
}

impl Question for Check {
    type Answer = CheckAnswer;

    fn reading(&self, unread: &Snapshot) -> Reading {
        let needs_index = match &self.rule {
            Some(rule) => {
                trial::with_rule(unread, rule, &self.targets).is_ok_and(|(tried, note)| {
                    tried.governance().needs_index(&|it| it.key == note.key)
                })
            }
            None => {
                self.fix
                    || !self.is_of_work_tree_alone()
                    || unread.governance().needs_index(&|_| true)
            }
        };
        if needs_index {
            Reading::Keep
        } else {
            Reading::Skim
        }
    }

    fn answer(self, snapshot: &Snapshot) -> Result<CheckAnswer> {
        snapshot.require_readable()?;
        match self.fix {
            true => self.repair_first(snapshot),
            false => self.for_pre_commit_stage().find(snapshot),
        }
    }
}

impl Check {
    fn find(self, snapshot: &Snapshot) -> Result<CheckAnswer> {
        let revisions = Revisions::of(&self, snapshot)?;
        let trial = self
            .rule
            .as_ref()
            .map(|rule| trial::with_rule(snapshot, rule, &self.targets))
            .transpose()?;
        let (mut findings, mut relaxations) = match &trial {
            Some((snapshot, note)) => (trial::findings(snapshot, note)?, Vec::new()),
            None => revisions.findings(snapshot)?,
        };
        let view = trial.as_ref().map(|it| &it.0).or(revisions.judged.as_ref());
        let snapshot = view.unwrap_or(snapshot);
        let targets = if trial.is_some() {
            &[][..]
        } else {
            &self.targets
        };
        let (filter, all) = (Filter::new(snapshot, targets, &self.code)?, findings.len());
        findings.retain(|it| filter.keeps(it));
        relaxations.retain(|it| filter.keeps_relaxation(it));
        if self.diff {
            findings
                .par_iter_mut()
                .for_each(|it| it.diff = diff_behind(snapshot, it));
        }
        let paths = findings.iter().map(|finding| &finding.path);
        let documents = paths
            .filter_map(|path| Some((path.clone(), snapshot.document(path)?)))
            .collect();
        let prefix = snapshot
            .git()
            .and_then(|git| paths::relative(git.top(), snapshot.root()));
        Ok(CheckAnswer {
            repairs: None,
            left_out: all - findings.len(),
            findings,
            relaxations,
            request: self,
            notes: snapshot.notes().len(),
            nested_workspaces: snapshot.source().nested_workspaces().to_vec(),
            documents,
            prefix: prefix.unwrap_or_default(),
        })
    }

    /// Repairs what the request finds in the work tree, and looks again.
    fn repair_first(self, snapshot: &Snapshot) -> Result<CheckAnswer> {
        let mut answer = self.clone().find(snapshot)?;
        let repairs = Repairs::apply(snapshot, &answer.findings);
        if !repairs.repaired.is_empty() {
            answer = self.find(&snapshot.reopened()?)?;
        }
        answer.repairs = Some(repairs);
        Ok(answer)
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
        page.items(
            causes(&self.findings)
                .iter()
                .flat_map(|it| self.compact(it)),
        );
    }

    fn printed(&self, terminal: Terminal) -> Option<String> {
        Some(match self.request.format {
            Format::Text => terminal::report(self, terminal),
            Format::Sarif => format!("{:#}\n", sarif::log(self)),
            Format::Gitlab => format!("{:#}\n", gitlab::report(self)),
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
            || self.repairs.iter().any(|it| !it.refused.is_empty())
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
        let left_out = (self.left_out > 0).then(|| format!(" ({} more left out)", self.left_out));
        let since = since + &left_out.unwrap_or_default();
        let nested = &self.nested_workspaces;
        let but_not = (!nested.is_empty())
            .then(|| format!("; for those of {}, run `check` there", some_of(nested, 3)));
        match (self.notes, but_not) {
            _ if self.request.rule.is_some() => found,
            (0, None) if self.findings.is_empty() => {
                "no notes to check; write one with `precedent note new TITLE`".to_owned()
            }
            (notes, but_not) => format!(
                "{found}{since}; checked {}{}",
                counted(notes, "note"),
                but_not.unwrap_or_default()
            ),
        }
    }

    /// The lines of a cause for an agent. The next step comes early, where a budget cannot cut it.
    fn compact(&self, cause: &Cause) -> Vec<String> {
        let findings = cause.folded(self.places_listed());
        let line = |it: &Finding| {
            format!(
                "{}:{}: {}[{}]: {}",
                it.path, it.line, it.severity, it.code, it.message
            )
        };
        let mut lines: Vec<_> = findings.iter().map(line).collect();
        let help =
            (findings[0].help.as_ref()).filter(|_| findings[0].severity >= Severity::Warning);
        lines[0].extend(help.map(|help| format!("\n  help: {help}")));
        let diffs = cause.diffs().into_iter().flat_map(str::lines);
        lines.extend(diffs.map(|it| format!("  {it}")));
        lines
    }

    /// One finding for each cause, but each violation that fails the check.
    fn digest(&self) -> Vec<Finding> {
        let causes = causes(&self.findings);
        causes
            .iter()
            .flat_map(|it| it.folded(self.places_listed()))
            .collect()
    }

    fn places_listed(&self) -> usize {
        match self.request.targets.is_empty() && self.request.code.is_empty() {
            true => PLACES,
            false => usize::MAX,
        }
    }

    /// The relaxations, for a format that knows only findings.
    fn relaxed(&self) -> Vec<Finding> {
        let finding = |it: &Relaxation| {
            let place = Place {
                path: it.path.clone(),
                span: Span::default(),
                line: it.line,
                label: it.message.clone(),
            };
            Finding {
                note: Some(it.note.clone()),
                matched: it.message.clone(),
                ..Finding::new(Code::RELAXED, Severity::Info, place)
            }
        };
        self.relaxations.iter().map(finding).collect()
    }

    /// What `--fix` did, a line for each cause, and what it could not do.
    fn repair_lines(&self) -> Vec<String> {
        let Some(repairs) = &self.repairs else {
            return Vec::new();
        };
        let causes = causes(&repairs.repaired);
        let repaired = causes.iter().flat_map(|it| it.folded(usize::MAX));
        (repaired.map(|it| format!("{}:{}: repaired: {}", it.path, it.line, it.message)))
            .chain(
                repairs
                    .refused
                    .iter()
                    .map(|it| format!("not repaired: {it}")),
            )
            .collect()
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
