//! After an edit: the findings that the edited files add to those of HEAD, each once while it lasts.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::edited_files::EditedFile;
use super::reply::Verdict;
use super::{Call, reminders, session};
use crate::api::Page;
use crate::govern::{Code, Finding, Severity};
use crate::impact;
use crate::workspace::{Comparison, Snapshot};

pub(crate) fn report(
    call: &Call<'_>,
    after: &Snapshot,
    edited_files: &[EditedFile],
) -> Result<Verdict> {
    let paths = edited_files
        .iter()
        .flat_map(|it| [Some(&it.path), it.destination.as_ref()])
        .flatten();
    let edited: Vec<Arc<str>> = paths
        .cloned()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let comparison = Comparison::since_head_in(&edited, after);

    let mut page = Page::new(reminders::BUDGET);
    let mut findings = comparison.findings()?;
    findings.retain(|it| {
        it.severity > Severity::Hint && !matches!(it.code, Code::Undetermined | Code::Lint(_))
    });
    findings.extend(impact::warnings(after, &edited)?);
    // After a commit, the same finding is that of another change.
    let fact = |it: &Finding| format!("{} {:?}", reminders::identity(it), after.head());
    let list = format!("findings of {} {edited:?}", after.root().display());
    (call.conversation).forget_settled(&list, &findings.iter().map(fact).collect());
    findings.retain(|it| call.conversation.tell(&fact(it)));
    if !findings.is_empty() {
        page.list(
            "Precedent: new findings after this edit",
            findings.iter().map(reminders::finding),
        );
        if findings.iter().any(|it| it.code == Code::Violation) {
            page.line("Mend each violation.");
        }
        if findings
            .iter()
            .any(|it| it.code == Code::NeedsReview && it.anchor.is_some())
        {
            page.line(include_str!("texts/after-edit.txt").trim_end());
        }
    }
    reminders::add(&mut page, &call.conversation, &comparison, after)?;
    session::visit(call, after.root());
    after.save();
    Ok(Verdict::from_text(page.finish()))
}
