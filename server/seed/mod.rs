//! `seed`: drafts notes from what a repository already remembers, in its history and its comments.
//!
//! Every draft is proposed, is anchored to code that exists, and quotes its evidence: nothing is
//! made up. All sources are scored on one scale, by whether they give a constraint or a failure
//! with its reason. The best are chosen before those already drafted are left out, so a second run
//! adds nothing.

mod comments;
mod fixes;
mod history;
mod message;
mod prose;
mod rule;

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use crate::graph::topology::is_incidental;
use crate::graph::{Graph, Symbol};
use crate::notes::edit::{Blank, Draft};
use crate::notes::{Kind, Status, today};
use crate::transaction::Transaction;
use crate::workspace::Snapshot;

/// The key that says what a draft was made from.
const PROVENANCE: &str = "seeded";
/// The provenance of every draft written, one a line, so that a deleted draft stays deleted.
pub(crate) const DRAFTED: &str = ".precedent/seeded.txt";

/// The score of a draft that says what to keep to and why.
const GOOD: i32 = 7;
/// The score that will do in a young repository with only a `FEW` drafts.
const WEAK: i32 = 3;
const FEW: usize = 10;
/// Beyond a `HANDFUL`, a draft needs this score: below it, about half are not worth keeping.
const STRONG: i32 = 9;
const HANDFUL: usize = 5;

const MAX_TITLE: usize = 120;
const MAX_SUMMARY: usize = 560;

/// How much evidence a draft takes. A long history has enough to choose from; a short one has not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Age {
    Young,
    Mature,
}

#[derive(Debug, Serialize)]
pub(crate) struct Candidate {
    kind: Kind,
    pub title: String,
    summary: String,
    /// Markdown that quotes the commits or the comment.
    evidence: String,
    pub symbols: Vec<String>,
    /// What it was made from, in words that stay the same from run to run.
    provenance: String,
    /// The words that it took from its source, by which a repetition is known.
    #[serde(skip)]
    gist: String,
    score: i32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Seeded {
    pub drafts: Vec<Drafted>,
    /// How many more were drafted by an earlier run.
    pub already_there: usize,
    pub written: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Drafted {
    pub id: String,
    path: String,
    #[serde(flatten)]
    pub candidate: Candidate,
}

/// Drafts at most `limit` notes from the last `max_commits` commits and the comments.
pub(crate) fn run(
    snapshot: &Snapshot,
    max_commits: usize,
    limit: usize,
    dry_run: bool,
) -> Result<Seeded> {
    let (history, age) = history::read(snapshot, max_commits)?;
    let mut candidates = fixes::candidates(&history, age);
    candidates.extend(comments::candidates(snapshot));
    let candidates = best(candidates, age, limit);

    let mut transaction = Transaction::begin(snapshot)?;
    let listed = transaction.read(DRAFTED)?.unwrap_or_default();
    let is_drafted = |it: &Candidate| {
        listed
            .lines()
            .any(|line| line.trim() == it.provenance.trim())
            || transaction.notes.iter().any(|note| {
                note.field(PROVENANCE)
                    .is_some_and(|field| field.value == it.provenance)
            })
    };
    let (old, new): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_drafted);
    // Not today's, so that the same commit gives the same drafts.
    let date = history.first().map_or_else(today, |newest| newest.date);
    let drafts: Vec<Drafted> = new
        .into_iter()
        .map(|it| it.stage(&mut transaction, date))
        .collect::<Result<_>>()?;
    let warnings = if dry_run || drafts.is_empty() {
        Vec::new()
    } else {
        let warnings = transaction.write()?.1;
        let new = drafts.iter().map(|it| it.candidate.provenance.as_str());
        let all: BTreeSet<&str> = listed.lines().chain(new).collect();
        transaction.rewrite(DRAFTED, |_| {
            Ok(all.into_iter().flat_map(|line| [line, "\n"]).collect())
        })?;
        warnings
    };
    Ok(Seeded {
        drafts,
        already_there: old.len(),
        written: !dry_run,
        warnings,
    })
}

/// The best that repeat no better one, by kind. Of equals, the earlier candidate wins.
fn best(mut candidates: Vec<Candidate>, age: Age, limit: usize) -> Vec<Candidate> {
    candidates.sort_by_key(|it| std::cmp::Reverse(it.score));
    let mut chosen: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        let least = match chosen.len() {
            ..FEW if age == Age::Young => WEAK,
            ..HANDFUL => GOOD,
            _ => STRONG,
        };
        if candidate.score < least || chosen.len() >= limit {
            break;
        }
        if !chosen.iter().any(|it| candidate.repeats(it, age)) {
            chosen.push(candidate);
        }
    }
    chosen.sort_by_key(|it| it.kind);
    chosen
}

impl Candidate {
    /// Where there is plenty, a function gets one draft: its fix and its comment often say the same.
    fn repeats(&self, other: &Self, age: Age) -> bool {
        let is_alike =
            !self.gist.is_empty() && strsim::sorensen_dice(&self.gist, &other.gist) > 0.75;
        let shares_symbol = ![self.kind, other.kind].contains(&Kind::Watchlist)
            && self.symbols.iter().any(|it| other.symbols.contains(it));
        self.title == other.title
            || (is_alike && self.kind == other.kind)
            || (shares_symbol && age == Age::Mature)
    }

    fn stage(mut self, transaction: &mut Transaction, date: Date) -> Result<Drafted> {
        (self.title, self.summary) = (inert(&self.title), inert(self.summary.trim()));
        let body = format!("## Evidence\n\n{}", self.evidence);
        let mut draft = Draft::create(
            &transaction.notes,
            Blank {
                title: &self.title,
                kind: self.kind,
                status: Status::Proposed,
                date,
                id: None,
                folder: None,
                near: "",
                summary: Some(&self.summary),
                body: Some(&body),
                has_rules: false,
            },
        )?;
        draft.set("symbols", &self.symbols.clone().into())?;
        draft.set(PROVENANCE, &self.provenance.as_str().into())?;
        let note = transaction.stage(&draft)?;
        Ok(Drafted {
            id: note.id.clone(),
            path: note.path.clone(),
            candidate: self,
        })
    }
}

/// The anchor of a symbol that a note may be about: product code, which the anchor names alone.
fn anchor(graph: &Graph, symbol: Symbol) -> Option<String> {
    let anchor = format!("{}#{}", symbol.path, symbol.qualified_name());
    let found = graph.find(&anchor);
    let is_alone = found
        .iter()
        .all(|&it| it == symbol.id || graph.symbol(it).is_overload_of(symbol));
    let is_nameable = !anchor.contains([',', ' ', '(']) && found.contains(&symbol.id);
    (is_alone && is_nameable && !symbol.is_test_code()).then_some(anchor)
}

/// Examples, benchmarks and copies of other projects teach nothing about this one.
fn is_product_code(graph: &Graph, path: &str) -> bool {
    /// Names that product code has too (`com/example`), so they count only at the top.
    const ILLUSTRATIONS: [&str; 8] = [
        "bench/",
        "benchmarks/",
        "demos/",
        "doc/",
        "docs/",
        "example/",
        "samples/",
        "testing/",
    ];
    graph
        .file(path)
        .is_some_and(|file| !graph.is_test_file(file))
        && !is_incidental(path)
        && !ILLUSTRATIONS.iter().any(|top| path.starts_with(top))
}

/// Someone else's text as a block quote, in which nothing is a heading, a link or a block to run.
fn quoted(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| format!("> {}", inert(line.trim())).trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

fn inert(line: &str) -> String {
    let opening = if line.starts_with(['#', '=', '~']) || line.starts_with("---") {
        "\\"
    } else {
        ""
    };
    format!(
        "{opening}{}",
        line.replace("```", "")
            .replace("[[", "\\[\\[")
            .replace("](", "] (")
            .replace("<!--", "")
    )
}
