//! Tells a record from other pages by what it says: a status, a decision, and the reasons for it.

use super::read::status::stated;
use super::read::topic::Topic;
use super::{Form, Note};

/// Statuses that few pages but records have. Plans and tasks are "draft", "done" or "approved" too.
const DECISION_STATUSES: &[&str] = &[
    "accepted",
    "adopted",
    "decided",
    "deprecated",
    "proposed",
    "provisional",
    "implementable",
    "rejected",
    "superseded",
    "superceded",
    "withdrawn",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// It has a status of some kind, as a plan may too.
    Faint,
    /// It has a decision, or a decision's status. That is enough in a run of such pages.
    Likely,
    /// That is enough for a page alone.
    Certain,
}

pub(super) fn likeness(note: &Note) -> Likeness {
    let has = |topics: &[Topic]| note.passages.iter().any(|it| topics.contains(&it.topic));
    // A typing slip in the header must not make a note's rules vanish in silence.
    let has_rules = note.invariants.iter().any(|it| !it.rules.is_empty());
    if has_rules || (note.has_broken_header && note.text.contains("invariants:")) {
        return Likeness::Certain;
    }
    if has(&[Topic::Meeting]) {
        return Likeness::None;
    }
    let status = note
        .field("status")
        .and_then(|it| stated(it.value.as_str()?));
    let has_verdict = status
        .as_ref()
        .is_some_and(|it| DECISION_STATUSES.contains(&it.words.as_str()));
    // Plans and minutes list their "Decisions".
    let mut headings = note
        .passages
        .iter()
        .filter(|it| it.form == Form::Heading && it.topic == Topic::Decision);
    let decides = headings.any(|it| {
        let heading = note.slice(it.span);
        Topic::of(heading) == Topic::Decision && !heading.to_lowercase().contains("decisions")
    });
    let argues = has(&[Topic::Context, Topic::Rationale]);
    let weighs = has(&[Topic::Consequences, Topic::Options, Topic::Rejected]);
    let governs = !note.symbols.is_empty()
        || !note.invariants.is_empty()
        || note.field("applies_to").is_some();
    if (decides && (status.is_some() || argues || weighs))
        || (has_verdict && (governs || has(&[Topic::Decision])))
    {
        Likeness::Certain
    } else if decides || has_verdict {
        Likeness::Likely
    } else if status.is_some() {
        Likeness::Faint
    } else {
        Likeness::None
    }
}
