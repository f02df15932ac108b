//! Chooses the findings that an editor shows.
//!
//! Errors and warnings show anywhere. Lesser drift shows in its note, but in code only once that
//! code differs from HEAD, so a repository with a hundred old decisions opens quiet.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::renames::renames;
use super::subject::extent;
use crate::govern::{Code, Finding, Severity, Target};
use crate::impact;
use crate::workspace::Snapshot;

/// How many findings one diagnostic spells out.
const MERGED_MESSAGES: usize = 5;

/// The diagnostics of an open file, with the codes that are `wanted`.
pub(crate) fn diagnostics(
    snapshot: &Snapshot,
    path: &str,
    wanted: impl Fn(Code) -> bool,
) -> Vec<Finding> {
    let mut findings = snapshot.governance().findings_in(path);
    findings.extend(not_indexed(snapshot, path));
    findings.extend(renames(snapshot, path).into_iter().map(|it| it.finding));
    if wanted(Code::Invariant) || wanted(Code::BlastRadius) {
        findings.extend(impact::findings(snapshot, path));
    }
    findings.retain(|finding| wanted(finding.code) && is_shown(snapshot, finding));
    merged(findings)
}

/// The errors and warnings of every file, for those that are not open.
pub(crate) fn diagnostics_everywhere(
    snapshot: &Snapshot,
    wanted: impl Fn(Code) -> bool,
) -> BTreeMap<Arc<str>, Vec<Finding>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let governance = snapshot.governance();
    let findings = governance
        .findings()
        .iter()
        .filter(|it| it.severity >= Severity::Warning && wanted(it.code));
    for finding in findings
        .flat_map(|it| [Some(it.clone()), it.at_anchor()])
        .flatten()
    {
        files.entry(finding.path.clone()).or_default().push(finding);
    }
    files
        .into_iter()
        .map(|(path, findings)| (path, merged(findings)))
        .collect()
}

/// Says why a source file is left out, lest its silence be taken for health.
fn not_indexed(snapshot: &Snapshot, path: &str) -> Option<Finding> {
    let reason = snapshot.skipped().get(path)?;
    let place = Target::of_file(path.into()).place(format!("{path} is not indexed: {reason}"));
    Some(Finding::new(
        Code::Lint("not_indexed"),
        Severity::Info,
        place,
    ))
}

pub(super) fn is_shown(snapshot: &Snapshot, finding: &Finding) -> bool {
    let is_quiet = finding.severity < Severity::Warning
        && matches!(
            finding.code,
            Code::NeedsReview | Code::Unconfirmed | Code::Undetermined
        );
    !is_quiet
        || snapshot.notes().is_note_path(&finding.path)
        || is_on_changed_code(snapshot, finding)
}

fn is_on_changed_code(snapshot: &Snapshot, finding: &Finding) -> bool {
    let governance = snapshot.governance();
    if finding.anchor.is_some() && finding.code != Code::Undetermined {
        let is_same = |it: &Finding| it.note_key == finding.note_key && it.symbol == finding.symbol;
        return !governance.uncommitted.old.is_empty()
            && (governance
                .new_drift_in(&governance.uncommitted, &finding.path)
                .iter())
            .any(is_same);
    }
    let Some(change) = governance.uncommitted.file(&finding.path) else {
        return false;
    };
    let Some(name) = &finding.symbol else {
        return true;
    };
    let code = extent(snapshot, &finding.path, finding.span);
    change.symbols.iter().any(|changed| match changed.symbol {
        Some(symbol) => {
            changed.name == *name || code.contains(snapshot.graph().symbol(symbol).definition.span)
        }
        None => changed
            .name
            .strip_prefix(name.as_str())
            .is_some_and(|member| member.starts_with('.')),
    })
}

/// Makes one diagnostic of the findings of one code at one place, and words it for an editor.
fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|it| (it.span, it.code, std::cmp::Reverse(it.severity)));
    let merge = |same: &[Finding]| {
        let (shown, rest) = same.split_at(same.len().min(MERGED_MESSAGES));
        let mut lines: Vec<_> = shown.iter().map(message).collect();
        lines.extend((!rest.is_empty()).then(|| format!("and {} more", rest.len())));
        let related = shown
            .iter()
            .flat_map(|it| it.related.iter().cloned())
            .collect();
        Finding {
            message: lines.join("\n"),
            related,
            ..same[0].clone()
        }
    };
    findings
        .chunk_by(|a, b| (a.span, a.code) == (b.span, b.code))
        .map(merge)
        .collect()
}

/// The help of drift names a command, which a code action replaces here.
fn message(finding: &Finding) -> String {
    match &finding.help {
        Some(help) if !matches!(finding.code, Code::NeedsReview | Code::Unconfirmed) => {
            format!("{}\nhelp: {help}", finding.message)
        }
        _ => finding.message.clone(),
    }
}
