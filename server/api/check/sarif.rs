//! Findings as a SARIF 2.1.0 log.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::CheckAnswer;
use crate::govern::{Code, Finding, Fix, Severity};
use crate::syntax::Span;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RELAXED: Code = Code::Lint("relaxed");

pub(super) fn log(answer: &CheckAnswer) -> Value {
    let relaxed = answer.relaxations.first().map(|_| RELAXED);
    let codes: BTreeSet<Code> = answer
        .findings
        .iter()
        .map(|it| it.code)
        .chain(relaxed)
        .collect();
    let rules = codes
        .into_iter()
        .map(|code| json!({"id": code, "shortDescription": {"text": describe(code)}}));
    let relaxations = answer.relaxations.iter().map(|it| {
        let location = location(answer, &it.path, json!({"startLine": it.line}));
        json!({"ruleId": RELAXED, "level": "note", "message": message(&it.message), "locations": [location]})
    });
    let mut seen = FxHashMap::default();
    let findings = answer
        .findings
        .iter()
        .map(|it| result(answer, it, &mut seen));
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
            "results": relaxations.chain(findings).collect::<Value>(),
        }],
    })
}

/// `seen` counts the findings that are alike but for their lines.
fn result(
    answer: &CheckAnswer,
    finding: &Finding,
    seen: &mut FxHashMap<blake3::Hash, u32>,
) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    };
    let identity = json!([
        finding.code,
        finding.note,
        finding.path,
        finding.symbol,
        finding.matched
    ]);
    let identity = blake3::hash(identity.to_string().as_bytes());
    let count = seen.entry(identity).or_default();
    *count += 1;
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
        "partialFingerprints": {"precedent/v1": format!("{}:{count}", &identity.to_hex()[..16])},
        "properties": {"note": finding.note, "symbol": finding.symbol},
    })
}

fn fix(answer: &CheckAnswer, finding: &Finding, fix: &Fix) -> Value {
    let replacement = json!({"deletedRegion": region(answer, finding, fix.span), "insertedContent": {"text": fix.text}});
    let change =
        json!({"artifactLocation": artifact(answer, &finding.path), "replacements": [replacement]});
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
        RELAXED => "The change weakens a note, waives a rule or confirms a review",
        Code::Lint(_) => "A note, waiver or review record needs tidying",
    }
}
