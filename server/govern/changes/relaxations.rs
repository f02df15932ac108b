//! The ways in which a change makes the check ask for less, so that none of them passes unseen.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::files::Change;
use crate::govern::drift::baseline::Baseline;
use crate::govern::drift::record::{RECORDS_FOLDER, record_path};
use crate::govern::rules::{Waiver, split_by_age};
use crate::govern::{Anchor, AnchorKind, Governance};
use crate::notes::{Invariant, Located, Note, NoteSet, Rule, RuleKind, Status};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Relaxation {
    pub kind: RelaxationKind,
    /// The note's id.
    pub note: String,
    /// Whether the note had a blocking invariant.
    pub blocking: bool,
    pub path: Arc<str>,
    pub line: u32,
    /// A whole sentence, which names the note.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RelaxationKind {
    WeakenedNote,
    Waiver,
    Confirmation,
}

impl Relaxation {
    pub(in crate::govern) fn new(kind: RelaxationKind, note: &Note, how: &str) -> Self {
        Self {
            kind,
            note: note.id.clone(),
            blocking: note.is_blocking(),
            path: note.path.as_str().into(),
            line: note.title.line,
            message: format!("{} {how}", note.label()),
        }
    }
}

/// Every way in which `after` asks for less than `before`.
pub fn weakened(before: &NoteSet, after: &NoteSet) -> Vec<Relaxation> {
    let mut found = Vec::new();
    if before.is_same(after) {
        return found;
    }
    for old in before
        .iter()
        .filter(|it| before.governs(it) && it.status != Status::Proposed)
    {
        let moved = || {
            let renamed = |name: &str| {
                let found = after.resolve(name, &old.path).found();
                found.filter(|it| before.get(&it.key).is_none())
            };
            renamed(&old.id).or_else(|| renamed(&old.label()))
        };
        let ways = match after.get(&old.key).or_else(moved) {
            None => vec!["is deleted".to_owned()],
            Some(new) if !after.governs(new) || new.status == Status::Proposed => {
                vec![format!("becomes {}", after.status(new))]
            }
            Some(new) if new.problems.len() > old.problems.len() => {
                vec!["can no longer be read".to_owned()]
            }
            Some(new) if new.text == old.text => continue,
            Some(new) => weakenings(old, new),
        };
        found.extend(
            ways.iter()
                .map(|how| Relaxation::new(RelaxationKind::WeakenedNote, old, how)),
        );
    }
    found
}

fn weakenings(old: &Note, new: &Note) -> Vec<String> {
    let mut ways = narrowings(
        (&old.applies_to, &old.symbols),
        (&new.applies_to, &new.symbols),
    );
    let tracks = |note: &Note| {
        [AnchorKind::Symbol, AnchorKind::File, AnchorKind::Scope].map(|it| it.drift_severity(note))
    };
    if tracks(new)
        .iter()
        .zip(tracks(old))
        .any(|(new, old)| *new < old)
    {
        ways.push("raises less when its code changes".to_owned());
    }
    for invariant in &old.invariants {
        let sentence = &invariant.text.value;
        let is_reworded = |it: &&Invariant| {
            !invariant.rules.is_empty() && invariant.rules.iter().all(|rule| keeps(it, rule))
        };
        let same = new.invariants.iter().find(|it| it.text.value == *sentence);
        let Some(now) = same.or_else(|| new.invariants.iter().find(is_reworded)) else {
            ways.push(format!("drops or rewords the invariant \"{sentence}\""));
            continue;
        };
        if now.severity < invariant.severity {
            ways.push(format!(
                "lowers \"{sentence}\" from {} to {}",
                invariant.severity, now.severity
            ));
        }
        for rule in invariant.rules.iter().filter(|rule| !keeps(now, rule)) {
            ways.push(format!(
                "loosens the {} rule of \"{sentence}\"",
                rule.kind.as_str()
            ));
        }
        ways.extend(narrowings(anchors_of(invariant, old), anchors_of(now, new)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    ways.retain(|way| seen.insert(way.clone()));
    ways
}

/// Paths and symbols.
type Anchors<'a> = (&'a [Located], &'a [Located]);

fn anchors_of<'a>(invariant: &'a Invariant, note: &'a Note) -> Anchors<'a> {
    match invariant.applies_to.is_empty() && invariant.symbols.is_empty() {
        true => (&note.applies_to, &note.symbols),
        false => (&invariant.applies_to, &invariant.symbols),
    }
}

fn narrowings(old: Anchors, new: Anchors) -> Vec<String> {
    let dropped = missing(old.0, new.0)
        .filter(|it| !it.starts_with('!'))
        .chain(missing(old.1, new.1));
    let excluded = missing(new.0, old.0).filter_map(|it| it.strip_prefix('!'));
    let dropped = dropped.map(|anchor| format!("no longer names `{anchor}`"));
    dropped
        .chain(excluded.map(|path| format!("now excludes `{path}`")))
        .collect()
}

/// Whether an invariant asks at least what `rule` did.
fn keeps(invariant: &Invariant, rule: &Rule) -> bool {
    invariant
        .rules
        .iter()
        .filter(|it| it.kind == rule.kind)
        .any(|now| {
            // A list of callers allows and the others forbid, and in each a `!` turns that around.
            let allows = |value: &str| {
                (rule.kind == RuleKind::OnlyCalledBy)
                    != (value.starts_with('!') && rule.kind != RuleKind::ForbidPattern)
            };
            !missing(&now.values, &rule.values).any(allows)
                && missing(&rule.values, &now.values).all(allows)
        })
}

fn missing<'a>(these: &'a [Located], from: &'a [Located]) -> impl Iterator<Item = &'a str> {
    let values = these.iter().map(|it| it.value.as_str());
    values.filter(|value| from.iter().all(|it| it.value != *value))
}

impl Governance {
    /// The weakened notes, waivers and confirmations that `base` does not have.
    pub fn relaxations_since(&self, base: &Governance) -> Result<Vec<Relaxation>> {
        let mut found = weakened(base.notes(), self.notes());
        // A waiver is only a comment, so its file may not count as changed.
        let changes = self.touched(base.head())?;
        found.extend(
            changes
                .iter()
                .flat_map(|change| self.new_waivers(change, base)),
        );
        found.extend(self.newly_hidden(&changes, base));
        let records: Vec<&str> = changes
            .iter()
            .map(|it| &**it.path())
            .filter(|it| it.starts_with(RECORDS_FOLDER))
            .collect();
        if !records.is_empty() {
            let confirmed = self
                .notes()
                .iter()
                .filter(|note| records.contains(&&*record_path(note)));
            found.extend(confirmed.filter_map(|note| self.new_confirmation(note, base)));
        }
        found.sort_by_key(|it| (!it.blocking, it.kind));
        Ok(found)
    }

    fn new_waivers(&self, change: &Change, base: &Governance) -> Vec<Relaxation> {
        let waivers = |view: &Governance, path: &Option<Arc<str>>| {
            let file = path.as_ref().and_then(|path| view.graph().file(path));
            file.map(|file| view.waivers(file)).unwrap_or_default()
        };
        let (_, new) = split_by_age(waivers(self, &change.new), &waivers(base, &change.old));
        let relaxation = |waiver: Waiver| {
            let how = format!("is waived: {}", waiver.reason);
            Some(Relaxation {
                path: waiver.place.path,
                line: waiver.place.line,
                ..Relaxation::new(RelaxationKind::Waiver, waiver.note.as_ref()?, &how)
            })
        };
        new.into_iter().filter_map(relaxation).collect()
    }

    /// Pinning a baseline, or confirming code that had not changed, silences nothing.
    fn new_confirmation(&self, note: &Note, base: &Governance) -> Option<Relaxation> {
        let old = base.notes().get(&note.key)?;
        let record = self.record(note);
        let (mut labels, mut reasons) = (Vec::new(), Vec::new());
        for anchor in self.tracked_anchors(note) {
            let then = Anchor {
                note: old.clone(),
                ..(*anchor).clone()
            };
            for target in &anchor.targets {
                let name = target.name.as_deref();
                let Some(line) = record.get(anchor.key(), &target.path, name) else {
                    continue;
                };
                let Some(code) = &line.code else { continue };
                let was_so = match base.baseline(&then, target) {
                    Baseline::Absent => true,
                    baseline => baseline
                        .code()
                        .is_some_and(|old| old.is_same_code(code.print)),
                };
                if !was_so {
                    labels.push(format!("`{}`", target.label()));
                    reasons.push(line.reason.as_str());
                }
            }
        }
        labels.dedup();
        reasons.dedup();
        let subject = match labels.len() {
            0 => return None,
            1..=3 => labels.join(", "),
            count => format!("{} and {} more", labels[..2].join(", "), count - 2),
        };
        let reason = Some(reasons.join("; ")).filter(|it| !it.is_empty());
        let how = format!(
            "is confirmed for {subject}: {}",
            reason.as_deref().unwrap_or("no reason given")
        );
        Some(Relaxation::new(RelaxationKind::Confirmation, note, &how))
    }
}
