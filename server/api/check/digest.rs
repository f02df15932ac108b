//! Folds the findings that would repeat into one line for each note.

use rustc_hash::FxHashMap;

use crate::api::some_of;
use crate::govern::{Code, Finding, Severity};

/// Keeps the order. Drift that fails no check, and anchors that lack a baseline, are given once for
/// each note, at its first anchor.
pub(super) fn digest(findings: &[Finding]) -> Vec<Finding> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut places = FxHashMap::default();
    for finding in findings {
        let folds = finding.code == Code::Unconfirmed
            || (finding.code == Code::NeedsReview && finding.severity < Severity::Warning);
        let key = (
            &finding.note_key,
            finding.code,
            finding.severity,
            finding.anchor.is_some(),
        );
        let at = if folds {
            *places.entry(key).or_insert(groups.len())
        } else {
            groups.len()
        };
        match groups.get_mut(at) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups.iter().map(|group| fold(group)).collect()
}

fn fold(group: &[&Finding]) -> Finding {
    let first = group[0];
    let Some(mut folded) = first.at_anchor().filter(|_| group.len() > 1) else {
        return first.clone();
    };
    let label = |it: &&Finding| {
        it.symbol
            .as_ref()
            .map_or_else(|| it.path.to_string(), |name| format!("`{name}`"))
    };
    let others: Vec<String> = group[1..].iter().map(label).collect();
    folded.message = format!("{} (also {})", first.message, some_of(&others, 3));
    folded
}
