//! Walks the relations between notes, in either direction.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::model::Note;
use super::paths::is_under;
use super::set::NoteSet;
use super::vocabulary::{MENTIONS, RELATIONS, inverse};

const SHARES_SCOPE: &str = "shares_scope_with";

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// What the note points at, such as what it depends on.
    #[value(alias = "down")]
    #[serde(alias = "down")]
    Out,
    /// What points at the note: its blast radius.
    #[value(alias = "up")]
    #[serde(alias = "up")]
    In,
    #[default]
    Both,
}

/// A note next to another, and how they relate as seen from that other.
#[derive(Debug, Clone)]
pub struct Neighbour<'a> {
    pub relation: String,
    pub note: &'a Arc<Note>,
    /// `required_by` points in, whichever of the two notes has it written; `None` if symmetric.
    pub points_out: Option<bool>,
}

/// One step of a walk.
#[derive(Debug, Clone)]
pub struct Step<'a> {
    pub depth: u32,
    pub from: &'a Arc<Note>,
    pub to: Neighbour<'a>,
}

impl NoteSet {
    /// The notes that this one links to and those that link to it, each relation once.
    pub fn neighbours<'a>(&'a self, note: &Note) -> Vec<Neighbour<'a>> {
        let written = note.relations.iter().filter_map(|relation| {
            let target = self.resolve(&relation.target.value, &note.path).found()?;
            Some((relation.name.clone(), target, points_out(&relation.name)))
        });
        let implied = self.backlinks(note).map(|link| {
            let name = &link.relation.name;
            (inverse(name), link.from, points_out(name).map(|out| !out))
        });
        let mut all: Vec<Neighbour> = written
            .chain(implied)
            .map(|(relation, note, points_out)| Neighbour {
                relation,
                note,
                points_out,
            })
            .collect();
        // A plain link adds nothing beside a typed one.
        all.sort_by_key(Neighbour::is_plain);
        let (mut seen, mut linked) = (
            FxHashSet::default(),
            FxHashSet::from_iter([note.key.as_str()]),
        );
        all.retain(|it| {
            let is_first = linked.insert(&it.note.key)
                || (it.is_plain() && seen.contains(&(MENTIONS.to_owned(), &it.note.key)));
            seen.insert((it.relation.clone(), &it.note.key))
                && (is_first || !it.is_plain())
                && it.note.key != note.key
        });
        all
    }

    /// The notes in force that list one of the same symbols, or a path that overlaps.
    pub fn sharing_scope<'a>(&'a self, note: &Note) -> Vec<Neighbour<'a>> {
        let shares = |other: &Note| {
            anchors(other).any(|theirs| anchors(note).any(|ours| overlap(ours, theirs)))
        };
        let others = self
            .iter()
            .filter(|other| other.key != note.key && shares(other));
        let neighbours = others
            .filter(|other| self.governs(other))
            .map(|note| Neighbour {
                relation: SHARES_SCOPE.to_owned(),
                note,
                points_out: None,
            });
        neighbours.collect()
    }

    /// The notes within `depth` steps, nearest first. Each is reached once, except that every
    /// relation of the first note is given.
    pub fn walk<'a>(
        &'a self,
        start: &'a Arc<Note>,
        depth: u32,
        direction: Direction,
    ) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        let mut seen = FxHashSet::from_iter([&start.key]);
        let mut queue = VecDeque::from([(start, 1)]);
        while let Some((from, distance)) =
            queue.pop_front().filter(|&(_, distance)| distance <= depth)
        {
            for to in self
                .neighbours(from)
                .into_iter()
                .filter(|it| it.leads(direction))
            {
                let is_new = seen.insert(&to.note.key);
                if is_new {
                    queue.push_back((to.note, distance + 1));
                }
                if is_new || distance == 1 {
                    steps.push(Step {
                        depth: distance,
                        from,
                        to,
                    });
                }
            }
        }
        steps
    }

    /// A shortest chain of relations from one note to another.
    pub fn path<'a>(&'a self, from: &'a Arc<Note>, to: &Note) -> Option<Vec<Step<'a>>> {
        let steps = self.walk(from, u32::MAX, Direction::Both);
        let mut arrivals: FxHashMap<&str, &Step> = FxHashMap::default();
        for step in &steps {
            arrivals.entry(&step.to.note.key).or_insert(step);
        }
        let (mut chain, mut key) = (Vec::new(), to.key.as_str());
        while key != from.key {
            let step = *arrivals.get(key)?;
            chain.push(step.clone());
            key = &step.from.key;
        }
        chain.reverse();
        Some(chain)
    }
}

impl Neighbour<'_> {
    pub fn is_plain(&self) -> bool {
        self.relation == MENTIONS || self.relation == inverse(MENTIONS)
    }

    fn leads(&self, direction: Direction) -> bool {
        match (direction, self.points_out) {
            (Direction::Both, _) | (_, None) => true,
            (_, Some(out)) => out == (direction == Direction::Out),
        }
    }
}

fn points_out(relation: &str) -> Option<bool> {
    match RELATIONS
        .iter()
        .find(|&&(_, backward)| backward == relation)
    {
        Some(&(forward, _)) => (forward != relation).then_some(false),
        None => Some(true),
    }
}

fn anchors(note: &Note) -> impl Iterator<Item = &str> {
    note.symbols
        .iter()
        .chain(&note.applies_to)
        .map(|anchor| anchor.value.as_str())
        .filter(|anchor| !anchor.starts_with('!'))
}

/// Whether two anchors are the same, or one is a folder that holds the other.
fn overlap(a: &str, b: &str) -> bool {
    let holds = |outer: &str, inner| {
        let folder = outer.trim_end_matches(['*', '/']);
        !folder.is_empty() && is_under(inner, folder)
    };
    a == b || holds(a, b) || holds(b, a)
}
