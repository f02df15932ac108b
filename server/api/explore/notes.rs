//! Each note as the log lists it: its status, its date, its rules and its relations.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::findings::{Findings, Tied};
use super::links::Links;
use crate::explore::{dates, shape};
use crate::govern::{self, Code};
use crate::notes::vocabulary::{MENTIONS, RELATIONS, SUPERSEDES, known_inverse};
use crate::notes::{Invariant, Kind, Note, RuleKind, Severity, Status};
use crate::workspace::Snapshot;

/// Numbers the notes in the order of the note set.
pub(super) struct Notes<'s> {
    snapshot: &'s Snapshot,
    by_key: FxHashMap<&'s str, usize>,
    /// What stands for each in the page's address: its label, unless another note has that too.
    addresses: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Record<'s> {
    address: &'s str,
    key: &'s str,
    label: String,
    title: &'s str,
    kind: Kind,
    status: Status,
    retired: bool,
    date: Option<&'s str>,
    /// If it gives no date: the day on which git first had its file.
    added: Option<String>,
    path: &'s str,
    summary: &'s str,
    tags: &'s [String],
    recurrence: Option<String>,
    invariants: Vec<InvariantRecord<'s>>,
    relations: Vec<Relation<'s>>,
    /// How many places it governs.
    places: usize,
}

#[derive(Serialize)]
struct InvariantRecord<'s> {
    text: &'s str,
    severity: Severity,
    /// Each rule's key, with its values.
    rules: Vec<(&'static str, Vec<&'s str>)>,
    state: State,
}

/// What `check` says of an invariant.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Holds,
    Violated,
    /// No violation was found, but not everything could be checked.
    Uncertain,
    /// Only a change can break it.
    OnChange,
    /// It has no rule.
    Prose,
    Retired,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Relation<'s> {
    /// As said of this note, or if `inverse` of the other.
    name: &'s str,
    inverse: bool,
    note: usize,
    /// The note that would supersede is not accepted, so the other stands.
    proposed: bool,
}

impl<'s> Notes<'s> {
    pub(super) fn new(snapshot: &'s Snapshot) -> Self {
        let notes = || snapshot.notes().iter();
        let mut labels: FxHashMap<String, usize> = FxHashMap::default();
        notes().for_each(|it| *labels.entry(it.label()).or_default() += 1);
        let address = |note: &Note| match labels[&note.label()] {
            1 => format!("note:{}", note.label()),
            _ => format!("note:{}", note.key),
        };
        Self {
            snapshot,
            by_key: notes().map(|it| it.key.as_str()).zip(0..).collect(),
            addresses: notes().map(|it| address(it)).collect(),
        }
    }

    pub(super) fn index(&self, note: &Note) -> usize {
        self.by_key[note.key.as_str()]
    }

    pub(super) fn address(&self, note: &Note) -> &str {
        &self.addresses[self.index(note)]
    }

    pub(super) fn records(&self, findings: &Findings, links: &Links) -> Vec<Record<'_>> {
        let (snapshot, notes) = (self.snapshot, self.snapshot.notes());
        let undated = notes
            .iter()
            .filter(|it| it.date.is_none() && !it.is_external());
        let added = dates::first_committed(snapshot, undated.map(|it| it.path.as_str()));
        let is_all_read = snapshot.require_readable().is_ok();
        let mut by_note: FxHashMap<Option<usize>, Vec<&Tied>> = FxHashMap::default();
        for tied in &findings.all {
            by_note.entry(tied.note_index).or_default().push(tied);
        }
        let mut records = Vec::new();
        for (index, (note, relations)) in notes.iter().zip(self.relations()).enumerate() {
            let (own, status) = (
                by_note.remove(&Some(index)).unwrap_or_default(),
                notes.status(note),
            );
            let invariants = note
                .invariants
                .iter()
                .enumerate()
                .map(|(at, it)| InvariantRecord {
                    text: &it.text.value,
                    severity: it.severity,
                    rules: (it.rules.iter())
                        .map(|rule| {
                            let values = rule.values.iter().chain(&rule.objects);
                            (
                                rule.kind.as_str(),
                                values.map(|it| it.value.as_str()).collect(),
                            )
                        })
                        .collect(),
                    state: match status.is_retired() {
                        true => State::Retired,
                        false => State::of(it, at, &own, is_all_read),
                    },
                });
            records.push(Record {
                address: &self.addresses[index],
                key: &note.key,
                label: note.label(),
                title: &note.title.value,
                kind: note.kind,
                status,
                retired: status.is_retired(),
                date: note.date.as_deref(),
                added: added.get(note.path.as_str()).cloned(),
                path: &note.path,
                summary: &note.summary,
                tags: &note.tags,
                recurrence: note.recurrence_mark(),
                invariants: invariants.collect(),
                relations,
                places: links.governed[index].len(),
            });
        }
        records
    }

    /// For each note, its relations as seen from it, whichever of the two notes states them.
    fn relations(&self) -> Vec<Vec<Relation<'s>>> {
        let set = self.snapshot.notes();
        let notes: Vec<_> = set.iter().collect();
        let mut stated: FxHashMap<(usize, usize), Vec<&str>> = FxHashMap::default();
        for (from, to, name) in shape::note_links(self.snapshot) {
            let (from, to) = (from as usize, to as usize);
            let forward = RELATIONS.iter().find(|it| it.1 == name);
            let (pair, name) = forward.map_or(((from, to), name), |it| ((to, from), it.0));
            stated.entry(pair).or_default().push(name);
        }
        let mut all = vec![Vec::new(); notes.len()];
        for (&(from, to), names) in stated.iter().filter(|it| it.0.0 != it.0.1) {
            let mut either_way = names
                .iter()
                .chain(stated.get(&(to, from)).into_iter().flatten());
            let is_typed = either_way.any(|&it| it != MENTIONS);
            for &name in names {
                let proposed = name == SUPERSEDES && set.governs(notes[to]);
                // A note that says it is amended knows best how much of it is left.
                if (name == MENTIONS && is_typed) || (proposed && names.contains(&"amends")) {
                    continue;
                }
                let relation = |name, inverse, note| Relation {
                    name,
                    inverse,
                    note,
                    proposed,
                };
                all[from].push(relation(name, false, to));
                all[to].push(match known_inverse(name) {
                    Some(inverse) => relation(inverse, false, from),
                    None => relation(name, true, from),
                });
            }
        }
        for relations in &mut all {
            relations.sort_unstable();
            relations.dedup();
        }
        all
    }
}

impl State {
    fn of(invariant: &Invariant, index: usize, of_note: &[&Tied], is_all_read: bool) -> Self {
        let own = || {
            of_note
                .iter()
                .filter(|it| it.invariant_index == Some(index))
        };
        let is_doubtful = of_note.iter().any(|it| match it.finding.code {
            Code::InvalidNote => true,
            Code::BrokenAnchor | Code::AmbiguousAnchor => {
                it.finding.severity >= govern::Severity::Warning
            }
            Code::Unchecked | Code::Undetermined => it.invariant_index.is_none_or(|it| it == index),
            _ => false,
        });
        match &invariant.rules[..] {
            [] => Self::Prose,
            _ if own().any(|it| it.finding.code == Code::Violation) => Self::Violated,
            _ if is_doubtful || !is_all_read => Self::Uncertain,
            rules if rules.iter().all(|it| it.kind == RuleKind::ChangesWith) => Self::OnChange,
            _ => Self::Holds,
        }
    }
}
