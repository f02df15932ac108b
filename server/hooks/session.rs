//! The start and the end of an agent's work.
//!
//! The start notes where the repository stood, so that the end judges this conversation's work:
//! what it committed on the way included, and what was changed before it left out.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::reply::Verdict;
use super::{Call, reminders};
use crate::api::{self, Page};
use crate::files::CommitId;
use crate::govern::{Code, Finding, Severity};
use crate::workspace::{Comparison, Reading, Snapshot};

/// The work tree as it was when the conversation began.
#[derive(Default, Serialize, Deserialize)]
struct SessionStart {
    head: Option<CommitId>,
    /// The hash of each file that differed from `head`.
    uncommitted: BTreeMap<String, String>,
}

pub(crate) fn start(call: &Call<'_>) -> Result<Verdict> {
    Conversation::prune();
    call.conversation.forget_what_was_told();
    // Indexing now is what lets every edit hook check every rule.
    let snapshot = Snapshot::open_with(call.folder, Reading::Cache, false, None)?;
    snapshot.save();
    if call
        .conversation
        .recall(&session_start_key(&snapshot))
        .is_none()
    {
        call.conversation.keep(
            &session_start_key(&snapshot),
            &serde_json::to_vec(&session_start(&snapshot)?)?,
        );
    }
    let text = reminders::problems(&snapshot) + &api::notes::brief(&snapshot);
    Ok(Verdict::from_text(text))
}

pub(crate) fn stop(call: &Call<'_>) -> Result<Verdict> {
    if call.payload.is_final_stop() {
        return Ok(Verdict::Neutral);
    }
    let snapshot = Snapshot::open(call.folder)?;
    let mut open = unreviewed(call, &snapshot)?;
    snapshot.save();
    open.retain(|it| {
        call.conversation
            .tell(&format!("stop {}", reminders::identity(it)))
    });
    if open.is_empty() {
        snapshot.require_readable()?;
        return Ok(Verdict::Neutral);
    }
    let mut page = Page::new(reminders::BUDGET);
    page.list(
        "Precedent: this work leaves blocking notes unreviewed or broken",
        open.iter().map(reminders::finding),
    );
    page.line(include_str!("texts/unreviewed.txt").trim_end());
    Ok(Verdict::Deny(page.finish()))
}

fn session_start(snapshot: &Snapshot) -> Result<SessionStart> {
    let Some(head) = snapshot.head() else {
        return Ok(SessionStart::default());
    };
    let changes = snapshot.indexed().changes_since(Some(head))?;
    let hashed = changes.iter().map(|change| {
        (
            change.path().to_string(),
            content_hash(snapshot, change.path()),
        )
    });
    Ok(SessionStart {
        head: Some(head.clone()),
        uncommitted: hashed.collect(),
    })
}

fn unreviewed(call: &Call<'_>, snapshot: &Snapshot) -> Result<Vec<Finding>> {
    let notes = snapshot.notes();
    if !notes.iter().any(|note| note.is_blocking()) {
        return Ok(Vec::new());
    }
    let kept = call.conversation.recall(&session_start_key(snapshot));
    let session_start: SessionStart = kept
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let began_at = session_start
        .head
        .filter(|head| is_behind_head(snapshot, head));
    let mut findings = Comparison::since(began_at.as_ref(), snapshot, snapshot).findings()?;
    findings.retain(|finding| {
        let note = finding.note_key.as_deref().and_then(|key| notes.get(key));
        let is_open = match finding.code {
            Code::Violation => finding.severity == Severity::Error,
            // Drift under a glob keeps no baseline, so no review could clear it.
            Code::NeedsReview => finding.anchor.is_some() && finding.severity > Severity::Hint,
            Code::BrokenAnchor => finding.severity > Severity::Info,
            _ => false,
        };
        is_open
            && note.is_some_and(|note| note.is_blocking())
            && session_start.uncommitted.get(&*finding.path)
                != Some(&content_hash(snapshot, &finding.path))
    });
    Ok(findings)
}

/// False after a switch to another branch, whose differences are not the agent's work.
fn is_behind_head(snapshot: &Snapshot, commit: &CommitId) -> bool {
    snapshot.head() == Some(commit)
        || snapshot.git().is_some_and(|git| {
            git.merge_base(commit.as_str())
                .is_ok_and(|base| base == *commit)
        })
}

fn content_hash(snapshot: &Snapshot, path: &str) -> String {
    let text = snapshot.source().read(path).unwrap_or_default();
    blake3::hash(text.as_bytes()).to_string()
}

fn session_start_key(snapshot: &Snapshot) -> String {
    format!("start of {}", snapshot.root().display())
}
