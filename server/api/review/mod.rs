//! `review`: what governs a change, what it can break, and which tests to run first.

mod assess;
mod changed;
mod changed_lines;
mod comment;
mod file_links;
mod items;
mod report;
mod risk;
mod subject;
mod targets;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::changed_lines::ChangedLines;
use self::comment::Comment;
use self::file_links::FileLinks;
pub(crate) use self::risk::Risk;
use self::subject::Subject;
pub(crate) use self::targets::Targets;
use super::Question;
use super::brief::NoteBrief;
use super::site::{Site, TestSite};
use crate::govern::{Finding, Relaxation};
use crate::graph::reach::{Extent, Via};
use crate::graph::{Confidence, Gap};
use crate::revision::ChangeKind;
use crate::workspace::Snapshot;

/// What governs a change, what it can break, and which tests to run; by default the uncommitted diff
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Review {
    /// Paths or symbols that you will change
    #[arg(value_name = "PATH or SYMBOL")]
    pub targets: Vec<String>,
    /// All since the merge base with this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    #[arg(long, help = "Review what the next commit would hold")]
    pub staged: bool,
    /// Try an edit without writing it: the target file's new text
    #[arg(long, value_name = "TEXT or -", allow_hyphen_values = true, value_parser = text_or_stdin)]
    pub new_text: Option<String>,
    /// The part that it replaces, if not all
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub old_text: Option<String>,
    /// Follow dependents and tests to any distance
    #[arg(long)]
    #[serde(skip)]
    pub all: bool,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    #[serde(skip)]
    pub format: Format,
    /// For a comment's links, the address of the repository's files [default: from `origin`]
    #[arg(long, value_name = "URL")]
    #[serde(skip)]
    pub link_base: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    /// The whole review
    Markdown,
    /// A pull request comment about decisions alone, or nothing
    Comment,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct ReviewAnswer {
    /// What was reviewed, in words.
    pub subject: String,
    pub risk: Risk,
    /// The waivers, confirmations and weakened notes that the change adds.
    pub relaxations: Vec<Relaxation>,
    /// The strong links, then the next best.
    pub notes: Vec<NoteBrief>,
    pub findings: Vec<Finding>,
    pub files: Vec<ChangedFile>,
    pub changed: Vec<Changed>,
    /// Nearest first, without tests.
    pub impacted: Vec<Dependent>,
    /// The distance up to which `impacted` is whole; `None` if it is at any distance.
    pub impacted_complete_to: Option<u32>,
    pub importers: Vec<ImportingFile>,
    pub has_farther_importers: bool,
    pub flows: Vec<Flow>,
    pub tests: Vec<TestSite>,
    pub has_farther_tests: bool,
    pub commands: Vec<String>,
    pub untested: Vec<Site>,
    /// The code that was not read, in the change or among its possible users.
    pub unread: Vec<Gap>,
    /// Why the notes were ranked without the commits, if they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history_problem: Option<String>,
    /// The review in the format that was asked for, unless that is text.
    #[serde(skip)]
    formatted: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ChangedFile {
    pub path: String,
    /// `None` for a target that was only named.
    pub change: Option<ChangeKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Changed {
    /// For a removed symbol, where it was.
    #[serde(flatten)]
    pub site: Site,
    /// `None` for a target that was only named.
    pub change: Option<ChangeKind>,
    pub signature_changed: bool,
    /// The old name of a renamed symbol, with the old path if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    #[serde(skip)]
    is_test_code: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Dependent {
    /// The line is that of its use of `on`.
    #[serde(flatten)]
    pub site: Site,
    pub distance: u32,
    pub via: Via,
    pub on: String,
    pub confidence: Confidence,
}

#[derive(Debug, Serialize)]
pub(crate) struct ImportingFile {
    pub path: String,
    pub distance: u32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Flow {
    /// The entry point.
    #[serde(flatten)]
    pub site: Site,
    /// From the entry point to the changed symbol.
    pub steps: Vec<String>,
}

impl Question for Review {
    type Answer = ReviewAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<ReviewAnswer> {
        snapshot.require_readable()?;
        let is_posted = self.format == Format::Comment;
        let public_of = |it: &Snapshot| is_posted.then(|| it.for_publishing()).flatten();
        let public = public_of(snapshot);
        let snapshot = public.as_ref().unwrap_or(snapshot);
        // A view with another config reads the notes anew.
        let view = subject::view(&self, snapshot)?.map(|it| public_of(&it).unwrap_or(it));
        let reviewed = view.as_ref().unwrap_or(snapshot);
        let subject = Subject::new(&self, snapshot, reviewed)?;
        let extent = if self.all {
            Extent::All
        } else {
            Extent::Nearest
        };
        let lines = is_posted
            .then(|| ChangedLines::new(reviewed, subject.old.clone(), subject.changes.clone()));
        let mut review = assess::assess(reviewed, subject, extent);
        review.formatted = match lines {
            Some(lines) => {
                let links = FileLinks::new(reviewed, self.link_base.as_deref());
                Some(
                    Comment {
                        review: &review,
                        notes: reviewed.notes(),
                        lines,
                        links,
                    }
                    .markdown(),
                )
            }
            None => (self.format == Format::Markdown).then(|| review.markdown()),
        };
        Ok(review)
    }
}

fn text_or_stdin(argument: &str) -> std::io::Result<String> {
    match argument {
        "-" => std::io::read_to_string(std::io::stdin()),
        text => Ok(text.to_owned()),
    }
}
