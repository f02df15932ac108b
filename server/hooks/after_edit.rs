//! After an edit: the drift and the violations that the edited files did not have at HEAD, each
//! once in a conversation.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::reply::Verdict;
use super::targets::Target;
use super::{Call, reminders};
use crate::api::Page;
use crate::files::{SOURCE_LIMIT, Text};
use crate::govern::{Code, Finding, Severity};
use crate::workspace::Snapshot;

pub(crate) fn report(call: &Call<'_>, after: &Snapshot, targets: &[Target]) -> Result<Verdict> {
    let paths = targets
        .iter()
        .flat_map(|it| [Some(&it.path), it.destination.as_ref()])
        .flatten();
    let edited: Vec<Arc<str>> = paths
        .cloned()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let before = after.with_edits(
        edited
            .iter()
            .map(|path| (path.clone(), committed_text(after, path)))
            .collect(),
    );

    let mut page = Page::new(reminders::BUDGET);
    let mut findings = new_findings(&before, after, &edited);
    findings.retain(|it| call.conversation.tell(&reminders::identity(it)));
    if !findings.is_empty() {
        page.list(
            "Precedent: new findings after this edit",
            findings.iter().map(reminders::finding),
        );
        page.line(include_str!("texts/after-edit.txt").trim_end());
    }
    reminders::add(&mut page, &call.conversation, &before, after, &edited);
    after.save();
    Ok(Verdict::from_text(page.finish()))
}

fn committed_text(snapshot: &Snapshot, path: &str) -> Option<Arc<str>> {
    let bytes = snapshot
        .git()?
        .file_at(snapshot.head()?, path, SOURCE_LIMIT)
        .ok()?;
    Some(Text::decode(&bytes).ok()?.text)
}

fn new_findings(before: &Snapshot, after: &Snapshot, edited: &[Arc<str>]) -> Vec<Finding> {
    // An anchor that the edit broke is reported in its note.
    let governing = edited
        .iter()
        .flat_map(|path| before.governance().governing_symbols(path));
    let notes: BTreeSet<String> = governing.map(|it| it.note.path.clone()).collect();
    let findings = |snapshot: &Snapshot| {
        let in_file = |path: &str| snapshot.governance().findings_in(path);
        let in_notes = notes.iter().flat_map(|path| in_file(path));
        let in_notes = in_notes.filter(|it| {
            matches!(
                it.code,
                Code::BrokenAnchor | Code::MovedAnchor | Code::AmbiguousAnchor
            )
        });
        edited
            .iter()
            .flat_map(|path| in_file(path))
            .chain(in_notes)
            .collect::<Vec<_>>()
    };
    let mut found = findings(after);
    found.retain(|it| {
        it.severity > Severity::Hint
            && !matches!(
                it.code,
                Code::Unconfirmed | Code::Undetermined | Code::Lint(_)
            )
    });
    if !found.is_empty() {
        let old: BTreeSet<String> = findings(before).iter().map(reminders::identity).collect();
        found.retain(|it| !old.contains(&reminders::identity(it)));
    }
    // A call that another file must make can be lost in this one.
    let elsewhere = before
        .governance()
        .judge_edit(after.governance(), edited)
        .violations;
    found.extend(
        elsewhere
            .into_iter()
            .filter(|it| !edited.contains(&it.path)),
    );
    Finding::sort(&mut found);
    found
}
