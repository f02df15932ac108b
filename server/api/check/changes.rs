//! The change to the code that lies behind a finding of drift.

use crate::govern::{Code, Finding};
use crate::workspace::Snapshot;

/// A unified diff since the review, or why there is none. `None` for any other kind of finding.
pub(crate) fn diff_behind(snapshot: &Snapshot, finding: &Finding) -> Option<String> {
    let note = snapshot.notes().get(finding.note_key.as_ref()?)?;
    // A scope's reminder has no anchor to confirm, and a file that has left a scope has no text.
    let anchor = match (&finding.anchor, finding.matched.as_str()) {
        _ if finding.code != Code::NeedsReview => return None,
        (Some(anchor), "") => anchor.as_str(),
        (Some(_), _) => return None,
        (None, scope) => scope,
    };
    let drift = &snapshot.governance().drift;
    match drift.since_review(note, anchor, Some(&finding.path)) {
        Ok(since) => Some(since.unified()).filter(|it| !it.is_empty()),
        Err(error) => Some(format!("no diff: {error:#}\n")),
    }
}
