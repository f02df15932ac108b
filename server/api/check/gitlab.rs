//! Findings as the Code Quality report that GitLab shows on a merge request.

use serde_json::{Value, json};

use super::CheckAnswer;
use super::identity::Fingerprints;
use crate::govern::{Code, Finding, Severity};

pub(super) fn report(answer: &CheckAnswer) -> Value {
    let mut fingerprints = Fingerprints::default();
    let issue = |finding: &Finding| {
        let severity = match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "major",
            // It fails nothing, but a reviewer must not miss it.
            _ if finding.code == Code::RELAXED => "major",
            Severity::Info => "minor",
            Severity::Hint => "info",
        };
        let help = finding.help.as_ref().map(|help| format!("; {help}"));
        json!({
            "description": finding.message.clone() + &help.unwrap_or_default(),
            "check_name": finding.code,
            "fingerprint": fingerprints.next(finding),
            "severity": severity,
            "location": {
                "path": answer.path_in_repository(&finding.path),
                "lines": {"begin": finding.line.max(1)},
            },
        })
    };
    answer
        .relaxed()
        .iter()
        .chain(&answer.findings)
        .map(issue)
        .collect()
}
