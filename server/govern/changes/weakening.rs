//! The ways in which one version of the notes asks for less than another.

use crate::govern::{AnchorKind, Relaxation, RelaxationKind};
use crate::notes::{Invariant, Located, Note, NoteSet, Rule, RuleKind, Status};

/// Every way in which `after` asks for less than `before`.
pub(crate) fn weakened(before: &NoteSet, after: &NoteSet) -> Vec<Relaxation> {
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
