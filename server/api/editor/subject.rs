//! Finds what a cursor is on, in code or in a note.

use std::sync::Arc;

use crate::govern::Anchor;
use crate::graph::{Symbol, SymbolId};
use crate::notes::{Located, Note, RuleKind};
use crate::syntax::Span;
use crate::workspace::Snapshot;

/// Something written in a note that leads elsewhere.
pub(super) enum Reference<'s> {
    Anchor(Arc<Anchor>),
    /// A link, with the note that it means.
    Link(Span, &'s Arc<Note>),
    /// A symbol that a rule names, with its definitions.
    Named(Span, Vec<SymbolId>),
}

/// The note at an offset of a file. Some formats keep many in one file.
pub(super) fn note_at<'s>(
    snapshot: &'s Snapshot,
    path: &str,
    offset: u32,
) -> Option<&'s Arc<Note>> {
    snapshot
        .notes()
        .in_file(path)
        .iter()
        .rfind(|note| note.span.touches(offset))
}

pub(super) fn reference_at<'s>(
    snapshot: &'s Snapshot,
    note: &Arc<Note>,
    offset: u32,
) -> Option<Reference<'s>> {
    let is_here = |written: &Located| written.span.touches(offset);
    let link = || {
        let relation = note.relations.iter().find(|it| is_here(&it.target))?;
        let target = snapshot
            .notes()
            .resolve(&relation.target.value, &note.path)
            .found()?;
        Some(Reference::Link(relation.target.span, target))
    };
    let anchor = || {
        let anchors = snapshot.governance().anchors.of_note(note);
        anchors
            .into_iter()
            .find(|it| is_here(&it.written))
            .map(Reference::Anchor)
    };
    let named = || {
        let rules = note.invariants.iter().flat_map(|it| &it.rules);
        let rules =
            rules.filter(|rule| matches!(rule.kind, RuleKind::MustCall | RuleKind::OnlyCalledBy));
        let mentions = note.mentions.iter().map(|it| &it.target);
        let name = rules
            .flat_map(|rule| &rule.values)
            .chain(mentions)
            .find(|it| is_here(it))?;
        let symbols = snapshot.graph().find(&name.value);
        (!symbols.is_empty()).then_some(Reference::Named(name.span, symbols))
    };
    link().or_else(anchor).or_else(named)
}

/// The innermost named definition around an offset.
pub(super) fn symbol_at<'s>(snapshot: &'s Snapshot, path: &str, offset: u32) -> Option<Symbol<'s>> {
    let graph = snapshot.graph();
    Some(graph.symbol(graph.symbol_at(graph.file(path)?, offset)?))
}

/// The definition that a cursor means: the one around it, or the one that follows the indentation
/// or the doc comment that it is in.
pub(super) fn symbol_meant<'s>(
    snapshot: &'s Snapshot,
    path: &str,
    offset: u32,
) -> Option<Symbol<'s>> {
    let (graph, document) = (snapshot.graph(), snapshot.document(path)?);
    let (before, after) = document.text().split_at_checked(offset as usize)?;
    let is_indent = |it: char| it == ' ' || it == '\t';
    let starts_line = before.rsplit('\n').next()?.chars().all(is_indent);
    let indent = after.len() - after.trim_start_matches(is_indent).len();
    let offset = offset + if starts_line { indent as u32 } else { 0 };
    let is_documented = |it: &Symbol| {
        let doc = it.definition.doc;
        doc != Span::default() && doc.touches(offset)
    };
    let documented = graph.symbols(graph.file(path)?).find(is_documented);
    let name = documented.map(|it| it.definition.name_span.start);
    symbol_at(snapshot, path, name.unwrap_or(offset))
}

/// The whole of the definition whose name is at `name`; a file's empty span stays as it is.
pub(super) fn extent(snapshot: &Snapshot, path: &str, name: Span) -> Span {
    let symbol = symbol_at(snapshot, path, name.start).filter(|it| it.definition.name_span == name);
    symbol.map_or(name, |symbol| symbol.definition.span)
}
