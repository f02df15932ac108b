//! Finds what a cursor is on, in code or in a note.

use std::sync::Arc;

use crate::govern::{Anchor, Target};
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

/// The definition around an offset, as a note's anchor would name it.
pub(crate) fn symbol_address(snapshot: &Snapshot, path: &str, offset: u32) -> Option<String> {
    symbol_at(snapshot, path, offset).map(|symbol| Target::of_symbol(symbol).address())
}

/// The whole of the definition whose name is at `name`; a file's empty span stays as it is.
pub(super) fn extent(snapshot: &Snapshot, path: &str, name: Span) -> Span {
    let symbol = symbol_at(snapshot, path, name.start).filter(|it| it.definition.name_span == name);
    symbol.map_or(name, |symbol| symbol.definition.span)
}
