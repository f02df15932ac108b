//! Finds where a name is written, and sorts the places into certain and uncertain.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Occurrence;
use crate::api::line_around;
use crate::files::SOURCE_LIMIT;
use crate::govern::Resolution;
use crate::graph::{Confidence, Edge, EdgeKind, Graph, SymbolId};
use crate::notes::{Located, Note, RuleKind};
use crate::syntax::{Language, Parsed, Span};
use crate::workspace::Snapshot;

pub(super) struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Sites {
    /// In order within each file.
    pub edits: BTreeMap<Arc<str>, Vec<Edit>>,
    pub certain: Vec<Occurrence>,
    pub uncertain: Vec<Occurrence>,
}

/// What the index knows of a place, by the offset at which the name starts there.
type Known = BTreeMap<Arc<str>, BTreeMap<u32, Knowledge>>;

#[derive(Clone, Copy)]
enum Knowledge {
    Certain(&'static str),
    Uncertain(&'static str),
}

impl Sites {
    pub(crate) fn find(snapshot: &Snapshot, family: &[SymbolId], new: &str) -> Self {
        let graph = snapshot.graph();
        let old = graph.symbol(family[0]).name();
        let mut known = in_code(graph, family);
        for note in snapshot
            .notes()
            .iter()
            .filter(|note| note.text.contains(old) && !note.is_external())
        {
            known
                .entry(note.path.as_str().into())
                .or_default()
                .extend(in_note(snapshot, note, family));
        }
        // A name that nothing else has is worth a look wherever it is written.
        if graph.named(old).iter().all(|it| family.contains(it)) && is_distinctive(old) {
            let others = snapshot.source().list();
            let others = others
                .iter()
                .filter(|path| !path.starts_with(crate::govern::RECORDS_FOLDER));
            for path in others {
                known.entry(path.clone()).or_default();
            }
        }
        let files: Vec<_> = known
            .par_iter()
            .map(|(path, known)| Self::in_file(snapshot, path, known, [old, new]))
            .collect();
        let mut all = Self::default();
        for file in files {
            all.edits.extend(file.edits);
            all.certain.extend(file.certain);
            all.uncertain.extend(file.uncertain);
        }
        all.uncertain.sort_by_key(|it| it.kind == "text");
        all
    }

    fn in_file(
        snapshot: &Snapshot,
        path: &Arc<str>,
        known: &BTreeMap<u32, Knowledge>,
        [old, new]: [&str; 2],
    ) -> Self {
        let mut sites = Self::default();
        let Ok(file) = snapshot.source().read_even_ignored(path, SOURCE_LIMIT) else {
            return sites;
        };
        let text = &*file.text;
        let tree =
            std::cell::LazyCell::new(|| Parsed::new(Language::of_file(path, text)?, text).ok());
        let (mut line, mut counted) = (1, 0);
        for start in words(text, old) {
            line += text[counted..start].matches('\n').count() as u32;
            counted = start;
            let span = Span::new(start, start + old.len());
            let knowledge = match known.get(&span.start) {
                Some(&knowledge) => knowledge,
                None if names_another(snapshot.graph(), path, span) => continue,
                None if Language::of_path(path).is_some_and(|it| it.dialect().scoping.headers)
                    && tree.as_ref().is_some_and(|it| repeats_tag(it, span, known)) =>
                {
                    Knowledge::Certain("definition")
                }
                // A file may be named after the symbol, and keeps its name.
                None if text[..start].ends_with('/') && !text[..start].ends_with("//") => continue,
                None if is_code(snapshot.graph(), path, span) => Knowledge::Uncertain("unresolved"),
                None => Knowledge::Uncertain("text"),
            };
            let occurrence = |kind| Occurrence {
                path: path.clone(),
                line,
                kind,
                text: line_around(text, start),
            };
            match knowledge {
                Knowledge::Uncertain(why) => sites.uncertain.push(occurrence(why)),
                Knowledge::Certain(kind) => {
                    let tree = (kind == "reference").then(|| tree.as_ref()).flatten();
                    let edit = tree.and_then(|it| shorthand(it, span, [old, new]));
                    let text = new.to_owned();
                    let edits = sites.edits.entry(path.clone()).or_default();
                    edits.push(edit.unwrap_or(Edit { span, text }));
                    sites.certain.push(occurrence(kind));
                }
            }
        }
        sites
    }
}

/// A call that uses a field under another name, as Lombok's `getName()` does.
fn is_accessor_call(graph: &Graph, edge: &Edge) -> bool {
    let (facts, field) = (graph.facts(edge.file), graph.symbol(edge.to));
    let site = facts.first_reference_in(edge.span);
    edge.kind == EdgeKind::References
        && site.is_some_and(|it| {
            facts.arguments(it.term).is_some() && facts.text(it.name) != field.name()
        })
}

fn in_code(graph: &Graph, family: &[SymbolId]) -> Known {
    let mut known = Known::new();
    let mut add = |file, start, knowledge| {
        known
            .entry(graph.source_file(file).path.clone())
            .or_default()
            .insert(start, knowledge);
    };
    let symbol = graph.symbol(family[0]);
    let family_of = |file| graph.source_file(file).language.family();
    for file in graph
        .files_mentioning(symbol.name())
        .into_iter()
        .filter(|&it| family_of(it) == family_of(symbol.id.file))
    {
        for span in graph.unresolved_calls(file, symbol.name()) {
            add(
                file,
                span.start,
                Knowledge::Uncertain("call on something unknown"),
            );
        }
    }
    for edge in graph.edges_to_each(family).iter().flatten() {
        let knowledge = match edge.confidence {
            Confidence::Exact if graph.is_by_copy(edge) => {
                Knowledge::Uncertain("a key or variable of the same name, which stays")
            }
            Confidence::Exact if is_accessor_call(graph, edge) => {
                Knowledge::Uncertain("a generated accessor, which stays")
            }
            Confidence::Exact => Knowledge::Certain(kind_of(graph, edge)),
            Confidence::Likely => Knowledge::Uncertain("likely"),
        };
        add(edge.file, edge.span.start, knowledge);
    }
    for &id in family {
        add(
            id.file,
            graph.symbol(id).definition.name_span.start,
            Knowledge::Certain("definition"),
        );
    }
    let types = family
        .iter()
        .filter(|&&it| graph.symbol(it).kind().is_type());
    for member in types.flat_map(|&it| graph.members(it)) {
        let destructor = graph.symbol(member);
        if destructor.name().strip_prefix('~') == Some(symbol.name()) {
            let start = destructor.definition.name_span.end - symbol.name().len() as u32;
            add(member.file, start, Knowledge::Certain("definition"));
        }
    }
    known
}

fn kind_of(graph: &Graph, edge: &Edge) -> &'static str {
    let facts = graph.facts(edge.file);
    let site = facts.first_reference_in(edge.span);
    match edge.kind {
        EdgeKind::Calls | EdgeKind::Sends => "call",
        EdgeKind::Imports => "import",
        EdgeKind::References if site.is_some_and(|it| facts.is_exported_as_is(it.term)) => "export",
        // `const { total } = require("./cart")`.
        EdgeKind::References if facts.imports.iter().any(|it| it.span == edge.span) => "import",
        EdgeKind::References => "reference",
        EdgeKind::Extends | EdgeKind::Implements | EdgeKind::UsesType => "type",
    }
}

/// The anchors and rules of a note that name one of `family`, or a member of one.
fn in_note(snapshot: &Snapshot, note: &Arc<Note>, family: &[SymbolId]) -> Vec<(u32, Knowledge)> {
    let graph = snapshot.graph();
    let old = graph.symbol(family[0]).name();
    // How many parts from the end of a written name stand for the symbol: 1 in `Class.method` for the class.
    let depth = |symbol: SymbolId| {
        let outer = |&it: &SymbolId| graph.owner(it).or(graph.symbol(it).parent());
        std::iter::successors(Some(symbol), outer)
            .take(8)
            .position(|it| family.contains(&it))
    };
    let site = |written: &Located, depth: usize, knowledge| {
        let text = note.slice(written.span);
        // A `#` follows a path, or a class as Ruby and Javadoc write its methods.
        let is_path = |&end: &usize| Language::of_path(&text[..end]).is_some();
        let name_start = text.rfind('#').filter(is_path).unwrap_or(0);
        let is_part = |&start: &usize| {
            let rest = text[start..].replace("::", ".").replace(".#", ".");
            start >= name_start && rest.matches(['.', '#']).count() == depth
        };
        Some((
            written.span.start + words(text, old).find(is_part)? as u32,
            knowledge,
        ))
    };
    let certain = |kind| {
        if note.read_only {
            Knowledge::Uncertain("in a read-only note")
        } else {
            Knowledge::Certain(kind)
        }
    };
    let mut sites = Vec::new();
    for anchor in snapshot.governance().anchors.of_note(note) {
        let is_sure = anchor.resolution == Resolution::Found;
        let knowledge = if is_sure {
            certain("anchor")
        } else {
            Knowledge::Uncertain("ambiguous anchor")
        };
        let depth = anchor.targets.iter().find_map(|it| depth(it.symbol?));
        let repeats = note
            .mentions
            .iter()
            .map(|it| &it.target)
            .chain(note.all_symbols());
        let written = repeats
            .filter(|it| it.value == anchor.written.value)
            .chain([&anchor.written]);
        sites.extend(written.filter_map(|written| site(written, depth?, knowledge)));
    }
    let rules = note.invariants.iter().flat_map(|it| &it.rules);
    let naming = rules.filter(|it| matches!(it.kind, RuleKind::MustCall | RuleKind::OnlyCalledBy));
    for value in naming.flat_map(|it| &it.values) {
        let depths: Option<Vec<_>> = graph.find(&value.value).into_iter().map(depth).collect();
        sites.extend(depths.and_then(|depths| site(value, *depths.first()?, certain("rule"))));
    }
    sites
}

/// Whether the name at `span` defines or resolves to some symbol. Those of ours are already known.
fn names_another(graph: &Graph, path: &str, span: Span) -> bool {
    graph.file(path).is_some_and(|file| {
        let defined = graph
            .symbol_at(file, span.start)
            .map(|it| graph.symbol(it).definition.name_span);
        defined == Some(span) || !graph.edges_at(file, span.start).is_empty()
    })
}

fn is_code(graph: &Graph, path: &str, span: Span) -> bool {
    let references = graph.file(path).map(|file| &graph.facts(file).references);
    references.is_some_and(|all| all.binary_search_by_key(&span, |it| it.span).is_ok())
}

/// What takes the place of a name that is at once a key and a variable, so that the other one stays.
/// `None` for any other name.
fn shorthand(parsed: &Parsed, span: Span, [old, new]: [&str; 2]) -> Option<Edit> {
    let root = parsed.tree().root_node();
    let node = root.descendant_for_byte_range(span.range().start, span.range().end)?;
    let parent = node.parent()?;
    let (span, text) = match (node.kind(), parent.kind()) {
        ("shorthand_property_identifier", _) | (_, "shorthand_field_initializer") => {
            (span, format!("{old}: {new}"))
        }
        ("shorthand_property_identifier_pattern", _) => (span, format!("{new}: {old}")),
        // The key goes before any `ref` or `mut`.
        ("shorthand_field_identifier", _) => {
            let start = parent.start_byte();
            (Span::new(start, start), format!("{new}: "))
        }
        _ => return None,
    };
    Some(Edit { span, text })
}

/// Whether this is the second `Cart` of `typedef struct Cart {} Cart`, and the first is renamed.
fn repeats_tag(parsed: &Parsed, span: Span, known: &BTreeMap<u32, Knowledge>) -> bool {
    let root = parsed.tree().root_node();
    let tag = (root.descendant_for_byte_range(span.range().start, span.range().end))
        .and_then(|name| name.parent().filter(|it| it.kind() == "type_definition"))
        .and_then(|it| it.child_by_field_name("type")?.child_by_field_name("name"));
    tag.and_then(|it| known.get(&(it.start_byte() as u32)))
        .is_some_and(|it| matches!(it, Knowledge::Certain(_)))
}

/// Whether a name is unlikely to be a word of prose.
fn is_distinctive(name: &str) -> bool {
    crate::search::words::parts(name).count() > 1
}

pub(super) fn is_word(char: char) -> bool {
    char.is_alphanumeric() || char == '_'
}

/// The offsets at which `word` stands whole.
fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_whole = |&start: &usize| {
        !text[..start].ends_with(is_word) && !text[start + word.len()..].starts_with(is_word)
    };
    text.match_indices(word)
        .map(|(start, _)| start)
        .filter(is_whole)
}
