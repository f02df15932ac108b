//! The ways in which one version of the notes asks for less than another.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::DiffCheck;
use crate::govern::baselines::NoteChange;
use crate::govern::catalog::PathPattern;
use crate::govern::{AnchorKind, Governance, Relaxation, RelaxationKind};
use crate::notes::{ImportStyle, Invariant, Located, Note, Rule, RuleKind, RuleModifiers, Status};

impl DiffCheck<'_> {
    /// Every way in which the new notes ask for less than those of `base`.
    pub(super) fn weakened(&self, base: &Governance) -> Vec<Relaxation> {
        let (before, after) = (&base.current.notes, &self.new.current.notes);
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
                let histories = &self.new.anchors.baselines.histories;
                let was_here = |new: &&Arc<Note>| {
                    before.get(&new.key).is_none()
                        && histories
                            .former_paths(new)
                            .iter()
                            .any(|it| **it == *old.key)
                };
                renamed(&old.id)
                    .or_else(|| renamed(&old.label()))
                    .or_else(|| after.iter().find(was_here))
            };
            let ways = match after.get(&old.key).or_else(moved) {
                None if after.for_other_repositories().any(|it| it.key == old.key) => {
                    vec!["is no longer for this repository".to_owned()]
                }
                None => vec!["is deleted".to_owned()],
                Some(new) if !after.governs(new) || new.status == Status::Proposed => {
                    vec![format!("becomes {}", after.status(new))]
                }
                Some(new) if new.problems.len() > old.problems.len() => {
                    vec!["can no longer be read".to_owned()]
                }
                Some(new) if new.text == old.text => continue,
                Some(new) => {
                    let respellings = self.respellings(base, old, new);
                    weakenings(&self.with_values_of_today(old, new), new, &respellings)
                }
            };
            found.extend(
                ways.iter()
                    .map(|how| Relaxation::new(RelaxationKind::WeakenedNote, old, how)),
            );
        }
        found
    }

    /// The anchors of `old` that `new` writes in another way for the same code, each with that way.
    fn respellings(&self, base: &Governance, old: &Note, new: &Note) -> Vec<(String, String)> {
        let (anchors, change) = (&self.new.anchors, NoteChange::in_anchors(old, new));
        let mut found = Vec::new();
        for added in change.added.iter().filter(|it| !it.in_prose) {
            let anchor = self
                .new
                .catalog
                .find(new, &added.key)
                .and_then(|id| anchors.anchor(id));
            let former = anchor
                .filter(|it| !it.governed().is_empty())
                .and_then(|anchor| {
                    anchors
                        .baselines
                        .former_spelling(&anchor, &change, &self.diff.old)
                        .ok()?
                });
            let is_as_wide =
                |former: &String| !added.is_path || self.still_covers(base, former, &added.key);
            found.extend(former.filter(is_as_wide).map(|it| (it, added.key.clone())));
        }
        found
    }

    /// `old`, with each value that its rules no longer have written as its code is now named.
    fn with_values_of_today(&self, old: &Note, new: &Arc<Note>) -> Note {
        let mut old = old.clone();
        let rules = old.invariants.iter_mut().flat_map(|it| &mut it.rules);
        for rule in rules {
            let now = new.invariants.iter().flat_map(|it| &it.rules);
            let now: Vec<_> = now.filter(|it| it.kind == rule.kind).collect();
            let is_kept = |value: &str| {
                now.iter()
                    .flat_map(|it| &it.values)
                    .any(|it| it.value == value)
            };
            for value in rule.values.iter_mut().filter(|it| !is_kept(&it.value)) {
                if let Some(today) = self
                    .new
                    .anchors
                    .value_today(new, value)
                    .filter(|it| is_kept(it))
                {
                    value.value = today;
                }
            }
        }
        old
    }

    /// Whether the pattern `new` has every file that `old` had, wherever that has moved.
    fn still_covers(&self, base: &Governance, old: &str, new: &str) -> bool {
        let (old, new, files) = (
            PathPattern::new(old),
            PathPattern::new(new),
            base.current.source.list(),
        );
        let touched = self.diff.touched().unwrap_or_default();
        let moves: FxHashMap<_, _> = touched
            .iter()
            .filter_map(|it| Some((it.old.as_ref()?, it.new.as_ref())))
            .collect();
        let mut today = old
            .select(&files)
            .filter_map(|path| moves.get(path).copied().unwrap_or(Some(path)));
        // A folder or a glob also covers the files that are yet to come.
        let is_one_file =
            |pattern: &PathPattern, view: &Governance| pattern.is_one_file(&*view.current.source);
        let was_wide =
            !is_one_file(&old, base) && (!old.is_plain() || old.select(&files).next().is_some());
        !(was_wide && is_one_file(&new, self.new)) && today.all(|path| new.matches(path))
    }
}

fn weakenings(old: &Note, new: &Note, respellings: &[(String, String)]) -> Vec<String> {
    let mut ways = narrowings(
        (&old.applies_to, &old.symbols),
        (&new.applies_to, &new.symbols),
        respellings,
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
        let loosened = loosened_modifiers(&invariant.modifiers, &now.modifiers);
        ways.extend(loosened.map(|key| format!("loosens `{key}` of \"{sentence}\"")));
        ways.extend(narrowings(
            anchors_of(invariant, old),
            anchors_of(now, new),
            respellings,
        ));
    }
    let mut seen = FxHashSet::default();
    ways.retain(|way| seen.insert(way.clone()));
    ways
}

/// Paths and symbols.
type WrittenAnchors<'a> = (&'a [Located], &'a [Located]);

fn anchors_of<'a>(invariant: &'a Invariant, note: &'a Note) -> WrittenAnchors<'a> {
    match invariant.applies_to.is_empty() && invariant.symbols.is_empty() {
        true => (&note.applies_to, &note.symbols),
        false => (&invariant.applies_to, &invariant.symbols),
    }
}

fn narrowings(
    old: WrittenAnchors,
    new: WrittenAnchors,
    respellings: &[(String, String)],
) -> Vec<String> {
    let dropped = missing(old.0, new.0)
        .filter(|it| !it.starts_with('!'))
        .chain(missing(old.1, new.1));
    let is_written = |key: &str| new.0.iter().chain(new.1).any(|it| it.value == key);
    let dropped = dropped.filter(|key| {
        !respellings
            .iter()
            .any(|(old, new)| old == key && is_written(new))
    });
    let excluded = missing(new.0, old.0).filter_map(|it| it.strip_prefix('!'));
    let dropped = dropped.map(|anchor| format!("no longer names `{anchor}`"));
    dropped
        .chain(excluded.map(|path| format!("now excludes `{path}`")))
        .collect()
}

/// Whether an invariant asks at least what `rule` did.
fn keeps(invariant: &Invariant, rule: &Rule) -> bool {
    let mut rules = invariant.rules.iter().filter(|it| it.kind == rule.kind);
    rules.any(|now| {
        let (mut added, mut dropped) = (
            missing(&now.values, &rule.values),
            missing(&rule.values, &now.values),
        );
        let is_exception = |value: &str| value.starts_with('!');
        match rule.kind {
            RuleKind::ForbidImport => !added.any(is_exception) && dropped.all(is_exception),
            RuleKind::OnlyCalledBy | RuleKind::OnlyImport => {
                added.all(is_exception) && !dropped.any(is_exception)
            }
            RuleKind::Layers => {
                let mut layers = now.values.iter();
                (rule.values.iter()).all(|old| layers.any(|it| it.value == old.value))
            }
            RuleKind::MustCall
            | RuleKind::NoCycles
            | RuleKind::ForbidPattern
            | RuleKind::RequirePattern
            | RuleKind::ForbidText
            | RuleKind::RequireText
            | RuleKind::Names
            | RuleKind::RequireFile
            | RuleKind::SameValue
            | RuleKind::ChangesWith => dropped
                .chain(missing(&rule.objects, &now.objects))
                .next()
                .is_none(),
        }
    })
}

fn loosened_modifiers(
    old: &RuleModifiers,
    new: &RuleModifiers,
) -> impl Iterator<Item = &'static str> {
    let styles = [
        ImportStyle::Static,
        ImportStyle::Dynamic,
        ImportStyle::Type,
        ImportStyle::Dev,
    ];
    let lacks = |these, from| missing(these, from).next().is_some();
    let keys = [
        (
            "imports",
            styles.iter().any(|&it| old.counts(it) && !new.counts(it)),
        ),
        ("indirect", old.indirect && !new.indirect),
        (
            "unless_annotated",
            lacks(&new.unless_annotated, &old.unless_annotated),
        ),
        ("unless_text", lacks(&new.unless_text, &old.unless_text)),
        (
            "ignore_imports",
            lacks(&new.ignore_imports, &old.ignore_imports),
        ),
        ("examples", lacks(&old.bad_examples, &new.bad_examples)),
    ];
    keys.into_iter().filter(|it| it.1).map(|it| it.0)
}

fn missing<'a>(these: &'a [Located], from: &'a [Located]) -> impl Iterator<Item = &'a str> {
    let values = these.iter().map(|it| it.value.as_str());
    values.filter(|value| from.iter().all(|it| it.value != *value))
}
