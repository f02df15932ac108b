//! Violations that a note's review record tolerates.
//!
//! Each is a line with no code, whose anchor names the file, the symbol and a hash of what matched.

use rustc_hash::FxHashMap;

use super::Rules;
use crate::govern::baselines::{Line, TOLERATED_LINE};
use crate::govern::{Code, Finding, Severity};
use crate::notes::Note;

impl Rules {
    /// Turns into info the violations that their note's record lists, in a line that is wanted.
    /// Equal violations are numbered, so `findings` must have all of a file's.
    pub(in crate::govern) fn tolerate(
        &self,
        findings: &mut [Finding],
        is_wanted: &dyn Fn(&Note, &str) -> bool,
    ) {
        for (at, key) in keys(findings) {
            let finding = &mut findings[at];
            let note = (finding.note_key.as_ref()).and_then(|it| self.current.notes.get(it));
            let records = &self.anchors.baselines.records;
            if note.is_some_and(|it| records.of(it).has(&key) && is_wanted(it, &key)) {
                finding.severity = finding.severity.min(Severity::Info);
                finding.message.insert_str(0, "tolerated: ");
            }
        }
    }

    /// The lines that would tolerate a note's violations of today.
    pub(in crate::govern) fn tolerating_lines(&self, note: &Note, reason: &str) -> Vec<Line> {
        let mut paths = self.files_under_rules(&|it| it.note.key == note.key);
        paths.sort_unstable();
        paths.dedup();
        let mut findings: Vec<_> = paths
            .iter()
            .flat_map(|it| self.rule_findings(it, &|_| true))
            .collect();
        findings.retain(|it| it.note_key.as_ref() == Some(&note.key));
        let keys = keys(&findings).into_iter();
        keys.map(|(_, key)| Line::new(&key, None, reason)).collect()
    }
}

/// The position of each violation with its name in a record, in which equal ones are numbered.
fn keys(findings: &[Finding]) -> Vec<(usize, String)> {
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    let violations = findings
        .iter()
        .enumerate()
        .filter(|it| it.1.code == Code::Violation);
    let keys = violations.map(|(at, finding)| {
        let matched: String = finding.matched.split_whitespace().collect();
        let hash = blake3::hash(matched.as_bytes()).to_hex();
        let symbol = finding.symbol.as_deref().unwrap_or_default();
        let key = format!("{TOLERATED_LINE}{}#{symbol} {}", finding.path, &hash[..12]);
        let count = counts.entry((&finding.note_key, key.clone())).or_default();
        *count += 1;
        (at, format!("{key} {count}"))
    });
    keys.collect()
}
