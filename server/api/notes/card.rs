//! A note as answers show it.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use crate::notes::vocabulary::{MENTIONS, inverse};
use crate::notes::{Format, Kind, Located, Note, NoteSet, Severity, Status, is_page};

/// How many items of a list fit on a card's line.
const LISTED: usize = 6;

#[derive(Debug, Serialize)]
pub(crate) struct Card {
    pub id: String,
    pub title: String,
    pub kind: Kind,
    pub status: Status,
    pub path: String,
    pub line: u32,
    format: Format,
    date: Option<String>,
    summary: String,
    tags: Vec<String>,
    recurrences: u32,
    #[serde(skip)]
    recurrence_mark: Option<String>,
    enforcement: Severity,
    applies_to: Vec<String>,
    symbols: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    packages: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_anchors: Vec<String>,
    /// What the prose names that may be code.
    mentions: Vec<String>,
    invariants: Vec<InvariantCard>,
    edges: Vec<Edge>,
    /// The relations that other notes declare, named from this side.
    backlinks: Vec<Edge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
}

#[derive(Debug, Serialize)]
struct InvariantCard {
    rule: String,
    severity: Severity,
    #[serde(flatten)]
    checks: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
struct Edge {
    #[serde(rename = "type")]
    relation: String,
    target: String,
}

impl Card {
    pub(crate) fn new(notes: &NoteSet, note: &Note) -> Self {
        let invariants = note.invariants.iter().map(|invariant| InvariantCard {
            rule: invariant.text.value.clone(),
            severity: invariant.severity,
            checks: invariant
                .rules
                .iter()
                .map(|rule| {
                    (
                        rule.kind.as_str().to_owned(),
                        [values(&rule.values), values(&rule.objects)]
                            .concat()
                            .into(),
                    )
                })
                .collect(),
        });
        let edges = note.relations.iter().filter_map(|relation| {
            let written = &relation.target.value;
            let found = notes.resolve(written, &note.path).found().map(|it| &it.id);
            // A plain link to some other page of the repository is no relation.
            let is_other_page = relation.name == MENTIONS && is_page(written);
            let target = found.or((!is_other_page).then_some(written))?.clone();
            Some(Edge {
                relation: relation.name.clone(),
                target,
            })
        });
        let backlinks = notes.backlinks(note).map(|it| Edge {
            relation: inverse(&it.relation.name),
            target: it.from.id.clone(),
        });
        Self {
            id: note.id.clone(),
            title: note.title.value.clone(),
            kind: note.kind,
            status: notes.status(note),
            path: note.path.clone(),
            line: note.title.line,
            format: note.format,
            date: note.date.clone(),
            summary: note.summary.clone(),
            tags: note.tags.clone(),
            recurrences: note.recurrences,
            recurrence_mark: note.recurrence_mark(),
            enforcement: note.enforcement,
            applies_to: values(&note.applies_to),
            symbols: values(&note.symbols),
            packages: values(&note.packages),
            not_anchors: values(&note.not_anchors),
            mentions: distinct(note.mentions.iter().map(|it| it.target.value.clone())),
            invariants: invariants.collect(),
            edges: distinct(edges),
            backlinks: distinct(backlinks),
            problems: note
                .problems
                .iter()
                .map(|it| format!("line {}: {}", it.line, it.message))
                .collect(),
        }
    }

    /// `id [kind, status] title`, with nothing said of a status that is in force.
    pub(crate) fn headline(&self) -> String {
        let mut marks = vec![self.kind.to_string()];
        marks.extend((self.status != Status::Accepted).then(|| self.status.to_string()));
        marks.extend(self.recurrence_mark.clone());
        marks.extend((!self.problems.is_empty()).then(|| "invalid".to_owned()));
        format!("{} [{}] {}", self.id, marks.join(", "), self.title)
    }

    /// The invariants, the most severe first.
    pub(crate) fn invariant_lines(&self) -> Vec<String> {
        let mut invariants: Vec<&InvariantCard> = self.invariants.iter().collect();
        invariants.sort_by_key(|it| Reverse(it.severity));
        let line = |it: &&InvariantCard| {
            let checks = it
                .checks
                .iter()
                .map(|(kind, values)| format!(" ({kind}: {values})"));
            format!("{}: {}{}", it.severity, it.rule, checks.collect::<String>())
        };
        invariants.iter().map(line).collect()
    }

    pub(crate) fn anchors(&self) -> impl Iterator<Item = &String> {
        self.symbols
            .iter()
            .chain(&self.applies_to)
            .chain(&self.packages)
    }
}

impl fmt::Display for Card {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n  {}:{}", self.headline(), self.path, self.line)?;
        if !self.summary.is_empty() && self.invariants.iter().all(|it| it.rule != self.summary) {
            write!(out, "\n  {}", self.summary)?;
        }
        let invariants = self.invariant_lines();
        for line in invariants.iter().take(LISTED).chain(&self.problems) {
            write!(out, "\n  {line}")?;
        }
        if invariants.len() > LISTED {
            write!(
                out,
                "\n  … {} more invariants (read {})",
                invariants.len() - LISTED,
                self.id
            )?;
        }
        write_list(out, "governs", self.anchors().cloned().collect())?;
        let links = distinct(self.edges.iter().chain(&self.backlinks));
        write_list(
            out,
            "links",
            links
                .iter()
                .map(|it| format!("{} {}", it.relation, it.target))
                .collect(),
        )
    }
}

fn write_list(out: &mut fmt::Formatter<'_>, name: &str, items: Vec<String>) -> fmt::Result {
    match items.len() {
        0 => Ok(()),
        1..=LISTED => write!(out, "\n  {name}: {}", items.join(", ")),
        all => write!(
            out,
            "\n  {name}: {} and {} more",
            items[..LISTED].join(", "),
            all - LISTED
        ),
    }
}

fn values(written: &[Located]) -> Vec<String> {
    written.iter().map(|it| it.value.clone()).collect()
}

fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.filter(|item| seen.insert(item.clone())).collect()
}
