//! `why`: the notes that bear on a line, symbol or file, and the commits that wrote it.

use std::cmp::Reverse;
use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{DiffTag, TextDiff};

use super::brief::NoteBrief;
use super::target::{ResolvedName, resolve};
use super::{Answer, Page, Question, counted, one_line};
use crate::graph::Address;
use crate::links::{Link, Ranker};
use crate::workspace::Snapshot;

const COMMITS_IN_TEXT: usize = 5;
const SUBJECT_CHARACTERS: usize = 120;

/// Why a line, symbol or file is as it is: its notes and commits
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Why {
    #[arg(value_name = "PATH:LINE, SYMBOL or PATH")]
    target: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct WhyAnswer {
    /// What was asked about, in words.
    subject: String,
    /// The strong links, then the next best.
    notes: Vec<NoteBrief>,
    /// Those that wrote the most lines first.
    commits: Vec<CommitBrief>,
    uncommitted_lines: usize,
    /// Why the commits are not all there, if they are not.
    #[serde(skip_serializing_if = "Option::is_none")]
    history_problem: Option<String>,
}

#[derive(Debug, Serialize)]
struct CommitBrief {
    id: String,
    date: String,
    subject: String,
    lines: usize,
}

/// The lines of one file, and their links.
struct Code {
    subject: String,
    path: String,
    lines: RangeInclusive<usize>,
    links: Vec<Link>,
}

impl Question for Why {
    type Answer = WhyAnswer;

    fn answer(self, snapshot: &Snapshot) -> Result<WhyAnswer> {
        let code = Code::find(snapshot, &self.target)?;
        let mut answer = WhyAnswer {
            subject: code.subject.clone(),
            notes: NoteBrief::all(snapshot, &code.links),
            commits: Vec::new(),
            uncommitted_lines: 0,
            history_problem: Ranker::new(snapshot).history_problem(),
        };
        if let Err(error) = answer.add_commits(snapshot, &code) {
            answer.history_problem = Some(format!("{error:#}"));
        }
        Ok(answer)
    }
}

impl Code {
    fn find(snapshot: &Snapshot, target: &str) -> Result<Self> {
        let (graph, ranker) = (snapshot.graph(), Ranker::new(snapshot));
        if let Some((path, line)) = line_of_file(snapshot, target) {
            let text = snapshot.source().read(&path).context(path.clone())?;
            let Some(words) = line.checked_sub(1).and_then(|it| text.lines().nth(it)) else {
                bail!(
                    "{path} has no line {line}; it has {}",
                    counted(text.lines().count(), "line")
                );
            };
            let symbol = graph.find(&format!("{path}:{line}")).pop();
            let within = symbol.map(|it| format!(", in {}", graph.symbol(it).qualified_name()));
            return Ok(Self {
                subject: format!("{path}:{line}{}", within.unwrap_or_default()),
                links: ranker.on_line(&path, symbol, words),
                path,
                lines: line..=line,
            });
        }
        match resolve(snapshot, target)? {
            ResolvedName::File(path) => Ok(Self {
                subject: path.clone(),
                links: ranker.on_code(&[path.as_str().into()], &[]),
                path,
                lines: 1..=usize::MAX,
            }),
            ResolvedName::Symbol(overloads) => {
                let main = graph.symbol(overloads[0]);
                let (first, last) = main.facts.lines_with_doc(main.definition);
                Ok(Self {
                    subject: format!("{} ({}:{})", main.qualified_name(), main.path, main.line()),
                    links: ranker.on_code(&[], &overloads),
                    path: main.path.to_owned(),
                    lines: first as usize..=last as usize,
                })
            }
            ResolvedName::Folder(_) => bail!("{target} is a folder; `review` takes those"),
            ResolvedName::Note(_) => bail!("{target} is a note; `read` shows it"),
        }
    }
}

/// The file and line of `path:line`, in any language or none.
fn line_of_file(snapshot: &Snapshot, target: &str) -> Option<(String, usize)> {
    let target = target.trim().trim_matches('`');
    let (path, line) = target.match_indices(':').find_map(|(at, _)| {
        let path = snapshot.locate(&target[..at])?;
        snapshot
            .source()
            .contains(&path)
            .then_some((path, &target[at + 1..]))
    })?;
    let address = Address {
        path: Some(&path),
        name: line,
    };
    let line = address.line()? as usize;
    Some((path, line))
}

impl WhyAnswer {
    /// Lines are traced at HEAD, so those that are not committed yet are only counted.
    fn add_commits(&mut self, snapshot: &Snapshot, code: &Code) -> Result<()> {
        let git = snapshot.require_git()?;
        let committed = snapshot.governance().uncommitted.old.text(&code.path)?;
        let [old, new] = [
            committed.unwrap_or_default(),
            snapshot.source().read(&code.path)?,
        ];
        let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
        let mut ranges = Vec::new();
        for step in TextDiff::from_slices(&old, &new).ops() {
            let (tag, was, now) = step.as_tag_tuple();
            let first = (now.start + 1).max(*code.lines.start());
            let last = now.end.min(*code.lines.end());
            match tag {
                _ if first > last => {}
                DiffTag::Equal => {
                    ranges.push(first + was.start - now.start..=last + was.start - now.start)
                }
                _ => self.uncommitted_lines += last - first + 1,
            }
        }
        let Some(head) = snapshot.head() else {
            return Ok(());
        };
        let mut commits = git.blame(head, &code.path, &ranges)?;
        if commits
            .extract_if(.., |it| git.is_shallow_boundary(&it.commit))
            .count()
            > 0
        {
            let problem = "this shallow clone stops before some of these lines were written";
            self.history_problem = Some(problem.to_owned());
        }
        commits.sort_by_key(|it| Reverse((it.lines, it.time)));
        for commit in commits {
            let time = jiff::Timestamp::from_second(commit.time).unwrap_or_default();
            self.commits.push(CommitBrief {
                id: commit.commit.to_string(),
                date: time
                    .to_string()
                    .chars()
                    .take_while(|&it| it != 'T')
                    .collect(),
                subject: commit.subject,
                lines: commit.lines,
            });
        }
        Ok(())
    }
}

impl Answer for WhyAnswer {
    fn render(&self, page: &mut Page) {
        let strong: Vec<_> = self.notes.iter().filter(|it| it.strong).collect();
        match strong.is_empty() {
            true => page.line(format!("{}: no note is known to bear on it", self.subject)),
            false => page.line(&self.subject),
        }
        page.list("Notes", strong);
        page.list_first("Commits that wrote it", &self.commits, COMMITS_IN_TEXT);
        if self.uncommitted_lines > 0 {
            page.line(format!(
                "Not committed: {}",
                counted(self.uncommitted_lines, "line")
            ));
        }
        if let Some(problem) = &self.history_problem {
            page.line(format!("Commits are missing: {problem}"));
        }
    }
}

impl fmt::Display for CommitBrief {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, lines) = (
            one_line(&self.subject, SUBJECT_CHARACTERS),
            counted(self.lines, "line"),
        );
        write!(out, "{} {} {subject} ({lines})", &self.id[..8], self.date)
    }
}
