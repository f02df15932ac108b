//! Keeps a mention on its symbol when newer symbols take the same name.

use super::Anchors;
use crate::govern::baselines::Baseline;
use crate::govern::catalog::Entry;
use crate::govern::{Anchor, Resolution, Target};
use crate::graph::Address;

/// The most candidates that are looked for in the note's commit; each costs a read of its file.
const MAX_CHECKED: usize = 8;

impl Anchors {
    /// A mention of several symbols, narrowed to the one that it named at its baseline. If it had no
    /// such meaning, it is shared or, as `None`, only prose.
    pub(super) fn as_first_meant(&self, entry: &Entry, mut anchor: Anchor) -> Option<Anchor> {
        let was_plain = self
            .older_candidates(&anchor)
            .is_some_and(|count| count <= 1);
        let baseline = was_plain.then(|| self.baselines.of_lost(entry, anchor.kind));
        let Some(old) = baseline.as_ref().and_then(Baseline::code) else {
            return (anchor.resolution == Resolution::Shared).then_some(anchor);
        };
        let is_in_place = |it: &Target| it.location() == old.location;
        let at = anchor.targets.iter().position(is_in_place).or_else(|| {
            let mut moved = (0..anchor.targets.len()).filter(|&at| {
                self.baselines
                    .is_unchanged(old, &anchor.targets[at], anchor.kind)
            });
            moved.next().filter(|_| moved.next().is_none())
        });
        match at {
            Some(at) => {
                let meant = anchor.targets.remove(at);
                anchor.targets = vec![meant];
                anchor.resolution = Resolution::Found;
            }
            None => anchor.resolution = Resolution::Ambiguous,
        }
        Some(anchor)
    }

    /// How many of a mention's candidates seem to have been where they are at its baseline, up to two. It spares
    /// most common names a search of history. `None` if there is no baseline.
    pub(super) fn older_candidates(&self, anchor: &Anchor) -> Option<usize> {
        if anchor.note.is_personal() || !self.current.graph.is_complete() {
            return None;
        }
        if let Some(line) = self
            .baselines
            .records
            .of(&anchor.note)
            .lines_of(anchor.key())
            .next()
        {
            return line.code.as_ref().map(|_| 1);
        }
        let (revision, _) = self.baselines.written_in(&anchor.entry, anchor.kind).ok()?;
        revision.commit()?;
        let name = Address::parse(anchor.key()).last_name();
        let was_there = |it: &&Target| revision.may_define(&it.path, name);
        Some(
            anchor
                .targets
                .iter()
                .take(MAX_CHECKED)
                .filter(was_there)
                .take(2)
                .count(),
        )
    }
}
