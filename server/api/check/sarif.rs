//! Findings as a SARIF 2.1.0 log.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::CheckAnswer;
use super::identity::Fingerprints;
use crate::govern::{Code, Finding, Fix, Severity};
use crate::syntax::Span;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn log(answer: &CheckAnswer) -> Value {
    let relaxed = answer.relaxed();
    let findings = || relaxed.iter().chain(&answer.findings);
    let codes: BTreeSet<Code> = findings().map(|it| it.code).collect();
    let rules = codes
        .into_iter()
        .map(|code| json!({"id": code, "shortDescription": {"text": describe(code)}}));
    let mut fingerprints = Fingerprints::default();
    let results = findings().map(|it| result(answer, it, &fingerprints.next(it)));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "precedent",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Value>(),
            }},
            "columnKind": "utf16CodeUnits",
            "results": results.collect::<Value>(),
        }],
    })
}

fn result(answer: &CheckAnswer, finding: &Finding, fingerprint: &str) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    };
    let related = (1..).zip(&finding.related).map(|(id, place)| {
        let mut location = location(answer, &place.path, json!({"startLine": place.line}));
        location["id"] = json!(id);
        location["message"] = message(&place.label);
        location
    });
    let help = finding
        .help
        .as_ref()
        .map(|help| format!("\nhelp: {help}"))
        .unwrap_or_default();
    json!({
        "ruleId": finding.code,
        "level": level,
        "message": message(&format!("{}{help}", finding.message)),
        "locations": [location(answer, &finding.path, region(answer, finding, finding.span))],
        "relatedLocations": related.collect::<Value>(),
        "fixes": finding.fixes.iter().map(|it| fix(answer, finding, it)).collect::<Value>(),
        // GitHub reads only the second.
        "partialFingerprints": {"precedent/v1": fingerprint, "primaryLocationLineHash": fingerprint},
        "properties": {"note": finding.note, "symbol": finding.symbol},
    })
}

fn fix(answer: &CheckAnswer, finding: &Finding, fix: &Fix) -> Value {
    let replacements = fix.edits().map(|(span, text)| {
        json!({"deletedRegion": region(answer, finding, span), "insertedContent": {"text": text}})
    });
    let change = json!({
        "artifactLocation": artifact(answer, &finding.path),
        "replacements": replacements.collect::<Value>(),
    });
    json!({"description": message(&fix.title), "artifactChanges": [change]})
}

fn region(answer: &CheckAnswer, finding: &Finding, span: Span) -> Value {
    match answer
        .positions(finding, span)
        .filter(|_| span != Span::default())
    {
        Some(range) => json!({
            "startLine": range.start.line + 1,
            "startColumn": range.start.column + 1,
            "endLine": range.end.line + 1,
            "endColumn": range.end.column + 1,
        }),
        None => json!({"startLine": finding.line.max(1)}),
    }
}

fn location(answer: &CheckAnswer, path: &str, region: Value) -> Value {
    json!({"physicalLocation": {"artifactLocation": artifact(answer, path), "region": region}})
}

fn artifact(answer: &CheckAnswer, path: &str) -> Value {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let uri: String = answer
        .path_in_repository(path)
        .bytes()
        .map(encode)
        .collect();
    json!({"uri": uri, "uriBaseId": "%SRCROOT%"})
}

/// `[a](b)` would make a link of a note's words, and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace("](", "\\](");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn describe(code: Code) -> &'static str {
    match code {
        Code::Violation => "Code breaks a rule of a note",
        Code::InvalidNote => "A note cannot be read, or has a rule that cannot work",
        Code::NeedsReview => "Code has changed since the note that governs it was reviewed",
        Code::BrokenAnchor => "A note names code that cannot be found",
        Code::AmbiguousAnchor => "A name matches more than one symbol or note",
        Code::Unconfirmed => "A note has no baseline to compare its code with",
        Code::MovedAnchor => "A note names code that has moved or been renamed",
        Code::StaleCitation => "Code cites a note that is no longer in force",
        Code::Unchecked => "A rule could not read some of the code that it governs",
        Code::Undetermined => "A rule can be neither proved nor refuted",
        Code::Invariant => "An invariant applies to changed code",
        Code::BlastRadius => "Other code depends on changed code",
        Code::RELAXED => "The change weakens a note, waives a rule or confirms a review",
        Code::Lint(_) => "A note, waiver or review record needs tidying",
    }
}
