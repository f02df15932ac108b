//! Chooses the lines of a file that each compressed mode keeps.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::graph::topology::units;
use crate::syntax::{Definition, FileFacts, Kind, Parsed, Span};

/// The grammars' names for a statement that only imports.
const IMPORT_NODES: [&str; 9] = [
    "import",
    "import_declaration",
    "import_from_statement",
    "import_statement",
    "namespace_use_declaration",
    "preproc_include",
    "use_declaration",
    "using_directive",
    "extern_crate_declaration",
];

static LICENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)copyright|licen[cs]e").expect("a valid pattern"));
/// A comment line that a compiler or Precedent acts on.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^#!|//go:|//export |\+build |<reference |@ts-|frozen_string_literal|coding[:=]|precedent:|ADR[-\s(]*\d")
        .expect("a valid pattern")
});

/// The lines of a signature, without decorators. A variable's is the line of its name.
pub(crate) fn signature_range(facts: &FileFacts, definition: &Definition) -> RangeInclusive<u32> {
    let name = facts.line(definition.name_span.start);
    let Span { start, end } = definition.signature;
    if matches!(
        definition.kind,
        Kind::Variable | Kind::Field | Kind::Variant
    ) || start == end
    {
        return name..=name;
    }
    facts.line(start).min(name)..=facts.line(end - 1).max(name)
}

/// The lines that declare something, with the first line of each doc comment.
pub(crate) fn signature_lines(facts: &FileFacts, text: &str) -> Vec<u32> {
    let units = units(facts);
    let is_local = |definition: &Definition| {
        let around = definition
            .parent
            .definition()
            .and_then(|parent| units[parent as usize]);
        around.is_some_and(|unit| facts.definition(unit).kind.is_function())
    };
    let mut lines = Vec::new();
    for definition in &facts.definitions {
        if is_local(definition) || facts.text(definition.name).is_empty() {
            continue;
        }
        lines.extend(facts.line(definition.span.start)..=*signature_range(facts, definition).end());
        lines.extend(summary(definition.doc, text).map(|span| facts.line(span.start)));
    }
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// Every line but those that hold nothing except boilerplate: imports, the licence, comments
/// without words, and doc comments past their first line.
pub(crate) fn logic_lines(facts: &FileFacts, text: &str) -> Vec<u32> {
    let mut is_boilerplate = vec![false; text.len()];
    for span in boilerplate(facts, text) {
        is_boilerplate
            .get_mut(span.range())
            .unwrap_or_default()
            .fill(true);
    }
    let mut start = 0;
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let mut bytes = line.bytes().zip(&is_boilerplate[start..]);
        if bytes.any(|(byte, &dropped)| !dropped && !byte.is_ascii_whitespace())
            || DIRECTIVE.is_match(line)
        {
            lines.push(number);
        }
        start += line.len();
    }
    lines
}

fn boilerplate(facts: &FileFacts, text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for definition in &facts.definitions {
        let kept_end = summary(definition.doc, text).map_or(definition.doc.start, |kept| kept.end);
        spans.push(Span {
            start: kept_end,
            ..definition.doc
        });
    }
    let Ok(parsed) = Parsed::new(facts.language, text) else {
        return spans;
    };
    let comments = parsed.comments();
    spans.extend(
        comments
            .iter()
            .filter(|comment| !comment.slice(text).contains(char::is_alphanumeric)),
    );
    spans.extend(licence(&comments, text));
    let root = parsed.tree().root_node();
    let statements = root.named_children(&mut root.walk()).collect::<Vec<_>>();
    let imports = statements
        .iter()
        .filter(|node| IMPORT_NODES.contains(&node.kind()) && !node.has_error());
    spans.extend(
        imports
            .map(|node| Span::from(node.byte_range()))
            .filter(|&span| {
                !facts
                    .language
                    .dialect()
                    .imports
                    .with_effect
                    .matches(span.slice(text))
            }),
    );
    spans
}

/// The first line of a doc comment that has words.
fn summary(doc: Span, text: &str) -> Option<Span> {
    let comment = doc.slice(text);
    let start = comment.find(char::is_alphanumeric)?;
    let end = comment[start..]
        .find('\n')
        .map_or(comment.len(), |length| start + length);
    Some(Span::new(
        doc.start as usize + start,
        doc.start as usize + end,
    ))
}

/// The unbroken run of comments at the top of a file, if it is a licence.
fn licence(comments: &[Span], text: &str) -> Option<Span> {
    let mut header = Span::default();
    for comment in comments {
        let gap = Span {
            start: header.end,
            end: comment.start,
        }
        .slice(text);
        if !gap.trim().is_empty() || (header.end > 0 && gap.matches('\n').count() > 1) {
            break;
        }
        header.end = comment.end;
    }
    LICENCE.is_match(header.slice(text)).then_some(header)
}
