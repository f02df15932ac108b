//! The start and the end of an agent's work.
//!
//! The start notes how things stood, so that the end judges this conversation's work alone.

mod concerns;
mod history;
mod outset;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::conversation::Conversation;
use super::reply::{Dialect, Verdict};
use super::{Call, reminders};
use crate::api::{self, Page};
use crate::workspace::{Reading, Snapshot, find_root};
use concerns::{Concern, Kind};
use outset::Outset;

const WORKSPACES: &str = "workspaces";
const STARTED: &str = "started";
const RAISED: &str = "raised";

pub(crate) fn start(call: &Call<'_>) -> Result<Verdict> {
    // Copilot runs Claude Code's hooks beside its own, and the agent needs one brief.
    if let (Dialect::Copilot, Some(time)) = (call.dialect, call.payload.timestamp()) {
        if call.conversation.recall(STARTED).as_ref() == Some(time) {
            return Ok(Verdict::Neutral);
        }
        call.conversation.keep(STARTED, time);
    }
    Conversation::prune();
    call.conversation.forget_what_was_told();
    // Indexing now is what lets every edit hook check every rule.
    let snapshot = Snapshot::open_with(call.folder, Reading::Cache, false, None)?;
    snapshot.save();
    visit(call, snapshot.root());
    Outset::record(&call.conversation, &snapshot)?;
    let text = reminders::problems(&snapshot) + &api::notes::brief(&snapshot);
    Ok(Verdict::from_text(text))
}

/// Has `stop` look at this workspace too, wherever the agent is by then, and though only a subagent
/// was there. Returns all that were visited.
pub(crate) fn visit(call: &Call<'_>, root: &Path) -> BTreeSet<PathBuf> {
    let mut roots = visited(call);
    if roots.insert(root.to_owned()) {
        outermost(call).keep(WORKSPACES, &roots);
    }
    roots
}

fn visited(call: &Call<'_>) -> BTreeSet<PathBuf> {
    outermost(call).recall(WORKSPACES).unwrap_or_default()
}

fn outermost(call: &Call<'_>) -> Conversation {
    Conversation::new(call.payload.session())
}

/// Sends the agent back once for each concern, while it lasts. What it leaves even so is told to the user.
pub(crate) fn stop(call: &Call<'_>) -> Result<Verdict> {
    let conversation = &call.conversation;
    let is_second_try = call.payload.was_sent_back();
    // With no memory of what was said, to send the agent back again could go on for ever.
    if call.payload.was_interrupted() || is_second_try && visited(call).is_empty() {
        return Ok(Verdict::Neutral);
    }
    let (concerns, readable) = concerns_in_workspaces(call)?;
    let fact = |to: &str, it: &Concern| format!("{to} {}", it.identity);
    let is_new = |to: &str, it: &Concern| conversation.tell(&fact(to, it));
    let new: Vec<_> = concerns.iter().filter(|it| is_new("agent", it)).collect();
    let open = concerns.iter();
    let mut open: BTreeSet<_> =
        (open.flat_map(|it| ["agent", "user"].map(|to| fact(to, it)))).collect();
    // Within one turn nothing is forgotten, or two concerns could send the agent back in turns.
    if !new.is_empty() {
        open.extend(
            conversation
                .recall::<Vec<String>>(RAISED)
                .unwrap_or_default(),
        );
    }
    conversation.forget_settled(RAISED, &open);
    if !new.is_empty() {
        return Ok(Verdict::Deny(request(&new)));
    }
    readable?;
    let left = concerns.iter();
    let left: Vec<_> = left
        .filter(|it| is_second_try && is_new("user", it))
        .collect();
    if left.is_empty() {
        return Ok(Verdict::Neutral);
    }
    let mut page = Page::new(reminders::BUDGET);
    let texts = left.iter().map(|it| &it.text);
    page.list(
        "Precedent: the agent has left these for you to review",
        texts,
    );
    Ok(Verdict::Warn(page.finish()))
}

/// The concerns, and whether everything could be read.
fn concerns_in_workspaces(call: &Call<'_>) -> Result<(Vec<Concern>, Result<()>)> {
    let here = find_root(call.folder)?;
    let roots = visit(call, &here);
    let (mut concerns, mut readable) = (Vec::new(), Ok(()));
    for root in roots.iter().filter(|root| root.is_dir()) {
        let snapshot = Snapshot::open(root)?;
        for mut concern in Outset::recall(&call.conversation, &snapshot)?.concerns(&snapshot)? {
            if *root != here {
                concern.text = format!("in {}, {}", root.display(), concern.text);
            }
            concerns.push(concern);
        }
        snapshot.save();
        readable = readable.and(snapshot.require_readable());
    }
    Ok((concerns, readable))
}

fn request(concerns: &[&Concern]) -> String {
    let mut page = Page::new(reminders::BUDGET);
    for (kind, heading, advice) in [
        (
            Kind::Relaxation,
            "Precedent: this work waives a rule or weakens a blocking note",
            include_str!("../texts/relaxed.txt"),
        ),
        (
            Kind::Finding,
            "Precedent: this work leaves blocking notes unreviewed or broken",
            include_str!("../texts/unreviewed.txt"),
        ),
    ] {
        let of_kind = concerns.iter().filter(|it| it.kind == kind);
        let texts: Vec<_> = of_kind.map(|it| &it.text).collect();
        if !texts.is_empty() {
            page.list(heading, texts);
            page.line(advice.trim_end());
        }
    }
    page.finish()
}
