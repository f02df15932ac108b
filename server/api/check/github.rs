//! Findings as the workflow commands that GitHub Actions shows on a pull request.

use super::CheckAnswer;
use crate::api::printable;
use crate::govern::{Finding, Severity};

pub(super) fn annotations(answer: &CheckAnswer) -> String {
    let findings = answer.relaxed().into_iter().chain(answer.digest());
    findings
        .map(|it| annotation(answer, &it))
        .chain([data(&answer.summary()) + "\n"])
        .collect()
}

fn annotation(answer: &CheckAnswer, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    // GitHub takes columns only for a range within one line, and its end is inclusive.
    let extent = match answer
        .positions(finding, finding.span)
        .filter(|it| it.start < it.end)
    {
        Some(it) if it.start.line == it.end.line => {
            format!(",col={},endColumn={}", it.start.column + 1, it.end.column)
        }
        Some(it) => format!(",endLine={}", it.end.line + 1),
        None => String::new(),
    };
    let path = answer.path_in_repository(&finding.path);
    let file = property(&path);
    let help = finding
        .help
        .as_ref()
        .map(|help| format!("\nhelp: {help}"))
        .unwrap_or_default();
    // GitHub shows ten annotations of a kind. The rest are only in the log, which drops their places.
    let message = data(&format!(
        "{path}:{}: {}{help}",
        finding.line, finding.message
    ));
    format!(
        "::{level} file={file},line={}{extent},title=precedent%3A {}::{message}\n",
        finding.line, finding.code
    )
}

/// Text that can neither end its command nor start another.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
