//! Before an edit: applies it in memory, and denies it if it adds a blocking violation.

use std::sync::Arc;

use anyhow::Result;

use super::edit::Operation;
use super::edited_files::EditedFile;
use super::reply::Verdict;
use super::{Call, reminders};
use crate::api::Page;
use crate::files::{CONFIG_PATH, Edits, ReadError, SOURCE_LIMIT, paths};
use crate::govern::{Finding, RECORDS_FOLDER, Severity};
use crate::notes::{Note, shorten};
use crate::workspace::{Comparison, Snapshot};

const QUOTE_CHARACTERS: usize = 400;

pub(crate) fn judge(
    call: &Call<'_>,
    before: &Snapshot,
    edited_files: &[EditedFile],
) -> Result<Verdict> {
    let (edits, unchecked) = proposed_texts(before, edited_files);
    let edited: Vec<Arc<str>> = edits.keys().cloned().collect();
    let after = before.with_edits(edits);
    let comparison = Comparison::of_edit(before, &after, &edited);
    let verdict = comparison.verdict()?;

    let blocking: Vec<&Finding> = verdict
        .violations
        .iter()
        .filter(|it| it.severity == Severity::Error)
        .collect();
    if !blocking.is_empty() {
        return Ok(Verdict::Deny(denial(before, &blocking)));
    }
    let weakened = verdict
        .weakened
        .iter()
        .filter(|it| it.blocking)
        .map(|it| it.message.clone());
    let concerns: Vec<String> = weakened
        .chain(edited_files.iter().filter_map(|it| bypass(before, it)))
        .collect();
    if !concerns.is_empty() {
        let mut page = Page::new(reminders::BUDGET);
        page.list("Precedent: this edit needs the user's consent", concerns);
        return Ok(Verdict::Ask(page.finish().trim_end().to_owned()));
    }

    let mut page = Page::new(reminders::BUDGET);
    page.items(unchecked);
    let put_off = verdict.put_off.join(", ");
    if !put_off.is_empty() {
        page.line(format!(
            "Precedent has no index yet, and put off these rules until after the edit: {put_off}"
        ));
    }
    if edited_files
        .iter()
        .any(|it| matches!(*it.operation, Operation::NotUnderstood(_)))
    {
        return Ok(Verdict::Warn(page.finish()));
    }
    if call.dialect.informs_before_edits() {
        reminders::add(&mut page, &call.conversation, &comparison, &after)?;
    }
    Ok(Verdict::from_text(page.finish()))
}

/// The text that each file would have, and a line for each governed file where that is unknown.
fn proposed_texts(snapshot: &Snapshot, edited_files: &[EditedFile]) -> (Edits, Vec<String>) {
    let (mut edits, mut unchecked) = (Edits::new(), Vec::new());
    for EditedFile {
        path,
        destination,
        operation,
    } in edited_files
    {
        let is_understood = !matches!(**operation, Operation::NotUnderstood(_));
        if is_understood
            && snapshot.is_ignored(path)
            && !snapshot.source().contains(path)
            && !snapshot.notes().is_note_path(path)
        {
            continue;
        }
        let current = match edits.get(path) {
            Some(text) => Ok(text.clone()),
            None => match snapshot.source().read_even_ignored(path, SOURCE_LIMIT) {
                Err(ReadError::NotFound) => Ok(None),
                read => read.map(|it| Some(it.text)),
            },
        };
        match current
            .map_err(Into::into)
            .and_then(|text| operation.apply(text.as_deref()))
        {
            Ok(text) => {
                edits.insert(path.clone(), None);
                edits.extend(destination.clone().map(|path| (path, text.map(Arc::from))));
            }
            Err(cause) if !is_understood || may_be_governed(snapshot, path) => {
                unchecked.push(format!(
                    "Precedent could not check the edit of {path} beforehand: {cause}"
                ));
            }
            Err(_) => {}
        }
    }
    (edits, unchecked)
}

/// A rule such as `only_called_by` can be broken in any file.
fn may_be_governed(snapshot: &Snapshot, path: &str) -> bool {
    let governance = snapshot.governance();
    let mut invariants = snapshot.notes().iter().flat_map(|it| &it.invariants);
    invariants.any(|it| !it.rules.is_empty())
        || !governance.anchors.governing_file(path).is_empty()
        || !governance.anchors.governing_symbols(path).is_empty()
}

/// An edit that could silence a blocking note without showing as a change to it.
fn bypass(
    snapshot: &Snapshot,
    EditedFile {
        path, operation, ..
    }: &EditedFile,
) -> Option<String> {
    let notes = snapshot.notes();
    if paths::is_under(path, RECORDS_FOLDER) {
        Some(format!(
            "{path} is a review record, which only `precedent confirm` should write"
        ))
    } else if &**path == CONFIG_PATH && notes.iter().any(|note| note.is_blocking()) {
        Some(format!("{path} decides which notes and files are checked"))
    } else if matches!(**operation, Operation::Opaque | Operation::NotUnderstood(_))
        && notes.in_file(path).iter().any(|note| note.is_blocking())
    {
        Some(format!(
            "{path} holds a blocking note, and the tool does not say what it will write"
        ))
    } else {
        None
    }
}

fn denial(snapshot: &Snapshot, violations: &[&Finding]) -> String {
    let mut page = Page::new(reminders::BUDGET);
    page.list(
        "Precedent denied this edit, which breaks a blocking invariant",
        violations.iter().map(|it| reminders::finding(it)),
    );
    let mut keys: Vec<&str> = violations
        .iter()
        .filter_map(|it| it.note_key.as_deref())
        .collect();
    keys.sort_unstable();
    keys.dedup();
    page.items(
        keys.into_iter()
            .filter_map(|key| snapshot.notes().get(key))
            .map(|note| quote(note)),
    );
    page.line(include_str!("texts/denied.txt").trim_end());
    page.finish()
}

fn quote(note: &Note) -> String {
    let heading = format!("{}: {} ({})", note.label(), note.title.value, note.path);
    format!("{heading}\n  {}", shorten(&note.summary, QUOTE_CHARACTERS))
        .trim_end()
        .to_owned()
}
