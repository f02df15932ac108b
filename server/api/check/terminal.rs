//! The report for a person: an excerpt and the next step for whatever fails, a line for the rest.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::causes::{Cause, causes};
use super::{CheckAnswer, is_repairable};
use crate::api::{Terminal, printable};
use crate::govern::{Code, Finding, Severity};

/// The most lines of one finding that an excerpt shows, and the most excerpts for one cause.
const EXCERPT_LINES: usize = 3;
const EXCERPTS: usize = 3;

pub(super) fn report(answer: &CheckAnswer, terminal: Terminal) -> String {
    let mut report = String::new();
    for line in answer.repair_lines() {
        report += &terminal.wrap(&printable(&line));
    }
    for relaxation in &answer.relaxations {
        let place = format!("{}:{}", relaxation.path, relaxation.line);
        report += &terminal.wrap(&format!(
            "{}: {}: {}",
            terminal.paint(Terminal::BOLD, &place),
            terminal.paint(Terminal::RELAXED, "relaxed"),
            printable(&relaxation.message)
        ));
    }
    let mut was_long = true;
    for cause in causes(&answer.findings) {
        let is_long = cause.findings[0].severity >= Severity::Warning
            || answer.request.diff
            || terminal.width.is_some();
        if (is_long || was_long) && !report.is_empty() {
            report.push('\n');
        }
        was_long = is_long;
        report += &describe(answer, &cause, terminal);
    }
    if !report.is_empty() {
        report.push('\n');
    }
    report += &terminal.wrap(&printable(&answer.summary()));
    report.extend(next_steps(answer).into_iter().map(|it| terminal.wrap(it)));
    report
}

/// `path:line:column: severity[code]: message`. With no column, the place is left out.
pub(crate) fn headline(finding: &Finding, column: Option<u32>, terminal: Terminal) -> String {
    let place = column.map(|column| {
        let place = format!("{}:{}:{column}", finding.path, finding.line);
        terminal.paint(Terminal::BOLD, &place) + ": "
    });
    let kind = format!("{}[{}]", finding.severity, finding.code);
    let kind = terminal.paint(Terminal::style_of(finding.severity), &kind);
    format!(
        "{}{kind}: {}",
        place.unwrap_or_default(),
        printable(&finding.message)
    )
}

fn describe(answer: &CheckAnswer, cause: &Cause, terminal: Terminal) -> String {
    let findings = cause.folded(answer.places_listed());
    let (first, mut text) = (&findings[0], String::new());
    let fails = first.severity >= Severity::Warning;
    for (at, finding) in findings.iter().enumerate() {
        let range = answer.positions(finding, finding.span);
        let column = range.map_or(1, |it| it.start.column + 1);
        text += &terminal.wrap(&headline(finding, Some(column), terminal));
        if fails && at < EXCERPTS {
            text.extend(excerpt(answer, finding, terminal));
        }
    }
    text.extend(cause.diffs().into_iter().map(|it| terminal.diff(it)));
    let remark = |label: &str, words: &str| {
        let label = terminal.paint(Terminal::DIM, label);
        terminal.wrap(&format!("  {label} {}", printable(words)))
    };
    let is_in_code = matches!(first.code, Code::Violation | Code::NeedsReview);
    let note = first.related.first().filter(|_| fails && is_in_code);
    text.extend(note.map(|it| remark("note:", &format!("{}:{}", it.path, it.line))));
    // A hundred old notes must not take three hundred lines to say that they are old.
    let is_old_drift = !fails && matches!(first.code, Code::NeedsReview | Code::Unconfirmed);
    let help = first.help.as_ref().filter(|_| !is_old_drift);
    text.extend(help.map(|it| remark("help:", it)));
    text
}

fn next_steps(answer: &CheckAnswer) -> Vec<&'static str> {
    let is_old_drift = |it: &Finding| {
        it.code == Code::NeedsReview && it.severity == Severity::Info && it.anchor.is_some()
    };
    let steps = [
        (
            answer.findings.iter().any(is_repairable) && answer.repairs.is_none(),
            "`precedent check --fix` follows what has moved",
        ),
        (
            answer.findings.iter().any(is_old_drift),
            "where a note still holds for its changed code, run `precedent confirm NOTE`; \
            `precedent confirm --interactive` shows each with its diff",
        ),
    ];
    steps.into_iter().filter(|it| it.0).map(|it| it.1).collect()
}

fn excerpt(answer: &CheckAnswer, finding: &Finding, terminal: Terminal) -> Option<String> {
    let text = answer.documents.get(&finding.path)?.text();
    let (before, rest) = text.split_at_checked(finding.span.start as usize)?;
    let marked = finding.span.slice(text);
    let marked: usize = marked
        .split_inclusive('\n')
        .take(EXCERPT_LINES)
        .map(str::len)
        .sum();
    let (marked, after) = rest.split_at(rest[..marked].trim_end().len());
    // Each part is made safe apart, so that the mark stays where it belongs.
    let before = printable(before.rsplit('\n').next()?);
    let marked = printable(marked);
    let after = printable(after.lines().next().unwrap_or_default());
    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .line_start(finding.line as usize)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let level = if finding.severity == Severity::Error {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let mut renderer = if terminal.colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    if let Some(width) = terminal.width {
        renderer = renderer.term_width(width.saturating_sub(2));
    }
    let rendered = renderer.render(&[Group::with_level(level).element(snippet)]);
    // Its first line is an empty gutter.
    (!marked.is_empty()).then(|| {
        rendered
            .lines()
            .skip(1)
            .flat_map(|line| ["  ", line, "\n"])
            .collect()
    })
}
