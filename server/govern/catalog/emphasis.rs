//! How much a note makes of each thing that its prose names.

use rustc_hash::FxHashMap;

use crate::notes::{Note, Role};

/// Emphasis falls once a note names more things than this.
const FEW_NAMES: f32 = 6.0;

/// One mention in a decision has an emphasis of 1.
pub(super) fn emphases(note: &Note) -> FxHashMap<&str, f32> {
    let has_decision = note.passages.iter().any(|it| it.role == Role::Decision);
    let mut emphases: FxHashMap<&str, f32> = FxHashMap::default();
    for mention in &note.mentions {
        let role = note.passage_at(mention.target.span.start).map(|it| it.role);
        *emphases.entry(&mention.target.value).or_default() += match role {
            Some(Role::Title) => 3.0,
            Some(Role::Decision) => 1.0,
            Some(Role::Rejected) => 0.0,
            Some(Role::Example) => 0.2,
            _ if !has_decision => 1.0,
            Some(Role::Context) => 0.35,
            _ => 0.5,
        };
    }
    let crowding = damping(emphases.values().map(|it| it.min(1.0)).sum(), FEW_NAMES);
    emphases.values_mut().for_each(|it| *it *= crowding);
    emphases
}

/// 1 up to a few, and then less and less.
pub(in crate::govern) fn damping(count: f32, few: f32) -> f32 {
    (few / count.max(few)).sqrt()
}
