//! Drafts from comments that lay down a rule for whoever edits the code next.

use rayon::prelude::*;

use super::prose::capitalised;
use super::rule::Rule;
use super::{Candidate, STRONG, WEAK, anchor, is_product_code, quoted};
use crate::graph::{FileId, Graph, Symbol};
use crate::notes::{Kind, one_line};
use crate::syntax::{self, Parsed, Span};
use crate::workspace::Snapshot;

const MAX_QUOTED_CODE: usize = 100;

pub(super) fn candidates(snapshot: &Snapshot) -> Vec<Candidate> {
    let graph = snapshot.graph();
    let files: Vec<FileId> = graph
        .files()
        .filter(|&file| is_product_code(graph, graph.path(file)))
        .collect();
    let mut found: Vec<Candidate> = files
        .into_par_iter()
        .filter_map(|file| in_file(snapshot, file))
        .flatten()
        .collect();
    // One rule, pasted in several places, is one note.
    found.sort_by(|a, b| a.provenance.cmp(&b.provenance));
    found.dedup_by(|copy, kept| {
        let is_same = copy.provenance == kept.provenance;
        if is_same && !kept.symbols.contains(&copy.symbols[0]) {
            kept.symbols.append(&mut copy.symbols);
        }
        is_same
    });
    found
}

fn in_file(snapshot: &Snapshot, file: FileId) -> Option<Vec<Candidate>> {
    let graph = snapshot.graph();
    let text = snapshot.source().read(graph.path(file)).ok();
    let text = text.filter(|text| !is_generated(text))?;
    let comments = Parsed::new(graph.source_file(file).language, &text)
        .ok()?
        .comments();
    let has_marks = comments
        .iter()
        .any(|it| is_marked_as_documentation(it.slice(&text)));
    let mut found: Vec<_> = blocks(&text, comments)
        .into_iter()
        .filter_map(|block| candidate(graph, file, &text, block, has_marks))
        .collect();
    if found.iter().any(|it| it.score >= STRONG) && !is_used_elsewhere(graph, file) {
        found
            .iter_mut()
            .for_each(|it| it.score = it.score.min(STRONG - 1));
    }
    Some(found)
}

/// A file that no other uses, not even a test, is mostly a demo or a tool.
fn is_used_elsewhere(graph: &Graph, file: FileId) -> bool {
    let is_used = |symbol: Symbol| graph.edges_to(symbol.id).iter().any(|it| it.file != file);
    (graph
        .symbols(file)
        .filter(|it| it.kind() != syntax::Kind::Module))
    .any(|it| is_used(it) || it.definition.extension.is_some())
}

fn candidate(
    graph: &Graph,
    file: FileId,
    text: &str,
    comment: Span,
    has_marks: bool,
) -> Option<Candidate> {
    let words = words(comment.slice(text));
    let rule = Rule::read(&words)?;
    let symbol = subject(graph, file, text, comment)?;
    let is_inside = (symbol.definition.span.range()).contains(&comment.range().start);
    let is_doc = is_marked_as_documentation(comment.slice(text))
        || documents(&words, symbol, is_inside, has_marks);
    let score = rule.score(is_doc);
    if score < WEAK {
        return None;
    }
    let mut summary = rule.text.clone();
    // The line gives "this" and "here" their meaning.
    if let Some(code) = line_spoken_of(text, comment).filter(|_| is_inside && !is_doc) {
        summary = format!("At `{code}`: {summary}");
    }
    let hash = blake3::hash(one_line(&words).as_bytes()).to_hex();
    Some(Candidate {
        kind: Kind::Invariant,
        title: format!("{}: {}", short_name(symbol), capitalised(&rule.title)),
        summary,
        gist: rule.text,
        evidence: format!("A comment in {}:\n\n{}", symbol.path, quoted(&words)),
        symbols: vec![anchor(graph, symbol)?],
        provenance: format!("comment {}", &hash[..12]),
        score,
    })
}

/// `Class.method`, without the namespaces around it.
fn short_name(symbol: Symbol) -> String {
    let modules = (symbol.facts.ancestry(symbol.definition.parent))
        .filter(|&it| symbol.facts.definition(it).kind == syntax::Kind::Module);
    let namespace = modules
        .map(|it| symbol.facts.qualified_name(it) + ".")
        .next();
    let name = symbol.qualified_name();
    let inner = namespace.and_then(|it| name.strip_prefix(&it));
    inner.unwrap_or(&name).to_owned()
}

fn is_generated(text: &str) -> bool {
    text.lines()
        .take(30)
        .any(|line| line.contains("DO NOT EDIT") || line.contains("@generated"))
}

/// Joins the comments of adjacent lines.
fn blocks(text: &str, comments: Vec<Span>) -> Vec<Span> {
    let mut blocks: Vec<Span> = Vec::new();
    for comment in comments {
        let start = comment.range().start;
        let comment = Span::new(start, start + comment.slice(text).trim_end().len());
        let is_adjacent = |last: &&mut Span| {
            let between = Span {
                start: last.end,
                end: comment.start,
            }
            .slice(text);
            between.trim().is_empty() && between.matches('\n').count() <= 1
        };
        match blocks.last_mut().filter(is_adjacent) {
            Some(last) => last.end = comment.end,
            None => blocks.push(comment),
        }
    }
    blocks
}

/// A comment without its markers.
fn words(comment: &str) -> String {
    let lines = comment.lines().map(|line| {
        line.trim()
            .trim_end_matches("*/")
            .trim_start_matches(['/', '*', '#', '!', '"'])
            .trim_end_matches("\"\"\"")
            .trim()
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn is_marked_as_documentation(comment: &str) -> bool {
    const MARKERS: [&str; 7] = ["///", "//!", "/**", "\"\"\"", "'''", "#:", "##"];
    MARKERS.iter().any(|marker| comment.starts_with(marker))
}

/// Whether a comment with no such mark describes a definition to those who use it. In a file that
/// `has_marks` on its documentation, the other comments are for maintainers.
fn documents(words: &str, symbol: Symbol, is_inside: bool, has_marks: bool) -> bool {
    if symbol.kind().is_function() && is_inside {
        return false;
    }
    let is_data = matches!(symbol.kind(), syntax::Kind::Field | syntax::Kind::Variable);
    let is_header = [".h", ".hh", ".hpp"]
        .iter()
        .any(|it| symbol.path.ends_with(it));
    // Go has no mark: a comment on an exported name documents it.
    let is_exported =
        symbol.dialect().scoping.capitals_export && symbol.name().starts_with(char::is_uppercase);
    (!has_marks && (!is_data || is_header))
        || is_exported
        || words.split(' ').next() == Some(symbol.name())
}

/// The code that a comment follows on its line, or else the first that it stands above.
fn line_spoken_of(text: &str, comment: Span) -> Option<String> {
    let before = text[..comment.range().start].rsplit('\n').next()?;
    let below = text[comment.range().end..].lines().skip(1).take(3);
    let line = std::iter::once(before)
        .chain(below)
        .map(|line| line.trim().split(" // ").next().unwrap_or_default())
        .take_while(|line| !line.starts_with(['}', '/', '#']) && *line != "end")
        // `try:` and the like could be anywhere.
        .find(|line| line.matches(char::is_alphanumeric).count() > 8)?;
    let line = one_line(line.trim_end_matches([' ', '{', ':', ';', ',', '\\']));
    let is_open = line.matches('(').count() > line.matches(')').count();
    (line.len() <= MAX_QUOTED_CODE && !line.contains('`'))
        .then(|| line + if is_open { "…" } else { "" })
}

/// The definition that a comment stands directly above, or else the one that it is in.
fn subject<'g>(graph: &'g Graph, file: FileId, text: &str, comment: Span) -> Option<Symbol<'g>> {
    let next = text.len() - text[comment.range().end..].trim_start().len();
    let around = graph
        .symbol_at(file, comment.start)
        .map(|id| graph.symbol(id));
    let line = |offset| graph.facts(file).line(offset);
    let below = graph
        .symbols(file)
        .find(|it| line(it.definition.span.start) == line(next as u32));
    around
        .filter(|it| it.kind().is_function())
        .or(below)
        .or(around)
}
