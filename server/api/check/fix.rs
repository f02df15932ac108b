//! Writes the fixes of findings to their files.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::files::Writer;
use crate::govern::{Code, Finding, Fix};
use crate::transaction::Transaction;
use crate::workspace::Snapshot;

/// What `check --fix` did.
#[derive(Default, Serialize)]
pub(super) struct Repairs {
    pub repaired: Vec<Finding>,
    /// Why a file was left as it was. It stops no other.
    pub refused: Vec<String>,
}

impl Repairs {
    /// Applies the fixes that change no meaning.
    pub(super) fn apply(snapshot: &Snapshot, findings: &[Finding]) -> Self {
        let mut by_file: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
        for finding in findings.iter().filter(|it| is_repairable(it)) {
            by_file.entry(&finding.path).or_default().push(finding);
        }
        let mut repairs = Self::default();
        for findings in by_file.into_values() {
            match repair(snapshot, &findings) {
                Ok(()) => repairs.repaired.extend(findings.into_iter().cloned()),
                Err(error) => repairs.refused.push(format!("{error:#}")),
            }
        }
        repairs
    }
}

pub(crate) fn is_repairable(finding: &Finding) -> bool {
    finding.repair().is_some() || is_left_behind(finding)
}

/// A review record whose note has moved.
fn is_left_behind(finding: &Finding) -> bool {
    finding.code == Code::DEAD_RECORD && finding.note_key.is_some()
}

pub(crate) fn repair(snapshot: &Snapshot, findings: &[&Finding]) -> Result<()> {
    for finding in findings.iter().filter(|it| is_left_behind(it)) {
        let note = snapshot
            .notes()
            .named(finding.note_key.as_deref().unwrap_or_default())?;
        // To write a record is also to put it in its place.
        let drift = &snapshot.governance().drift;
        drift.keep_baselines(&Writer::lock(snapshot.root())?, &note.path)?;
    }
    let fixes = findings.iter().filter_map(|it| Some((*it, it.repair()?)));
    write_fixes(snapshot, fixes)
}

/// Each fix is one of its finding's. Notes are checked and keep their baselines, as in any other edit.
pub(crate) fn write_fixes<'a>(
    snapshot: &Snapshot,
    fixes: impl IntoIterator<Item = (&'a Finding, &'a Fix)>,
) -> Result<()> {
    let mut edits = Vec::new();
    for (finding, fix) in fixes {
        edits.extend(fix.edits().map(|(span, text)| (finding, span, text)));
    }
    // From the end of each file, so that no edit moves another.
    edits.sort_by_key(|&(finding, span, _)| (&finding.path, Reverse(span)));
    edits.dedup_by_key(|(finding, span, _)| (finding.path.clone(), *span));
    let mut transaction = Transaction::begin(snapshot)?;
    for edits in edits.chunk_by(|a, b| a.0.path == b.0.path) {
        let path = &*edits[0].0.path;
        let checked = snapshot.source().read(path)?;
        let require_as_checked = |text: Option<&str>| {
            ensure!(
                text == Some(&*checked),
                "{path}: has changed since it was checked\n  help: try again"
            );
            Ok(())
        };
        if snapshot.notes().in_file(path).is_empty() {
            transaction.rewrite(path, |text| {
                require_as_checked(text)?;
                let mut text = checked.to_string();
                edits
                    .iter()
                    .for_each(|(_, span, new)| text.replace_range(span.range(), new));
                Ok(text)
            })?;
            continue;
        }
        require_as_checked(transaction.read(path)?.as_deref())?;
        for &(finding, span, text) in edits {
            let note = finding.note_key.as_deref().unwrap_or(path);
            transaction.edit(note, |draft, _| draft.replace_span(span, text))?;
        }
    }
    transaction.write().map(drop)
}
