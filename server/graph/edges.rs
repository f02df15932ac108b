//! Questions about edges. Each resolves only the references that could answer it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::index::FileIds;
use super::resolve::Resolver;
use super::{Edge, EdgeKind, FileId, Graph, Symbol, SymbolId};
use crate::syntax::{Key, Kind, Name, Span, Usage};

/// The words by which a class or a method is called without its name.
const KEYWORDS: [Name; 8] = [
    Name::known("super"),
    Name::known("this"),
    Name::known("self"),
    Name::known("Self"),
    Name::known("cls"),
    Name::known("base"),
    Name::known("static"),
    Name::known("new"),
];

/// The position of a symbol that was asked for and, if another stands in for it, as what.
type Asker = (usize, Option<EdgeKind>);

impl Graph {
    /// Every edge that starts in a file, in source order. Safe to call for many files in parallel.
    pub(crate) fn edges_in(&self, file: FileId) -> Vec<Edge> {
        self.edges_where(file, |_, _| true)
    }

    /// Only the calls among [`Self::edges_in`], which is quicker.
    pub(crate) fn calls_in(&self, file: FileId) -> Vec<Edge> {
        let facts = self.facts(file);

        let mut is_property = vec![None; facts.names.count()];
        for read in facts
            .references
            .iter()
            .filter(|it| it.usage == Usage::Value)
        {
            let is_defined = || {
                let key = Key::property(facts.name(read.name));
                self.languages_defining(key).next().is_some()
            };
            is_property[read.name.0 as usize].get_or_insert_with(is_defined);
        }
        let mut edges = self.edges_where(file, |_, reference| match reference.usage {
            Usage::Value => is_property[reference.name.0 as usize] == Some(true),
            usage => usage == Usage::Call,
        });
        edges.retain(|edge| edge.kind == EdgeKind::Calls);
        edges
    }

    /// The edges that start within a span of a file.
    pub(crate) fn edges_within(&self, file: FileId, span: Span) -> Vec<Edge> {
        self.edges_where(file, |_, reference| span.contains(reference.span))
    }

    /// The edges that start in a symbol or in those nested in it.
    pub(crate) fn edges_from(&self, symbol: SymbolId) -> Vec<Edge> {
        self.edges_within(symbol.file, self.symbol(symbol).definition.span)
    }

    /// The edges of the name under a cursor.
    pub(crate) fn edges_at(&self, file: FileId, offset: u32) -> Vec<Edge> {
        self.edges_where(file, |_, reference| reference.span.touches(offset))
    }

    /// Every edge to a symbol, by path and position. Calls to a class count for its constructors.
    pub(crate) fn edges_to(&self, symbol: SymbolId) -> Vec<Edge> {
        self.edges_to_each(&[symbol]).concat()
    }

    /// [`Self::edges_to`] for several symbols in one parallel pass, in the order given.
    pub(crate) fn edges_to_each(&self, symbols: &[SymbolId]) -> Vec<Vec<Edge>> {
        let stand_ins: Vec<_> = symbols
            .par_iter()
            .with_min_len(8)
            .map(|&symbol| self.stand_ins(symbol))
            .collect();
        let mut askers: FxHashMap<SymbolId, SmallVec<[Asker; 1]>> = FxHashMap::default();
        for (position, (&symbol, stand_ins)) in symbols.iter().zip(stand_ins).enumerate() {
            askers.entry(symbol).or_default().push((position, None));
            for (stand_in, kind) in stand_ins {
                askers
                    .entry(stand_in)
                    .or_default()
                    .push((position, Some(kind)));
            }
        }
        let sites = self.sites_that_may_name(askers.keys().copied().collect());
        let token = crate::cancel::Token::current();
        let search = |(file, names): &(FileId, FxHashSet<Name>)| {
            token.check();
            let mut edges = self.edges_where(*file, |facts, reference| {
                names.contains(&facts.name(reference.name))
            });
            edges.retain(|edge| askers.contains_key(&edge.to));
            edges
        };
        let mut answers = vec![Vec::new(); symbols.len()];
        for edge in sites
            .par_iter()
            .with_min_len(4)
            .flat_map_iter(search)
            .collect::<Vec<Edge>>()
        {
            for &(position, stands_in_as) in &askers[&edge.to] {
                match stands_in_as {
                    None => answers[position].push(edge),
                    Some(kind)
                        if edge.kind == EdgeKind::Calls
                            && self.may_run(&edge, symbols[position]) =>
                    {
                        answers[position].push(Edge {
                            to: symbols[position],
                            kind,
                            ..edge
                        })
                    }
                    Some(_) => {}
                }
            }
        }
        answers
    }

    /// Whether a call of a class can run a member of it, which it may not if that is one of several
    /// constructors.
    fn may_run(&self, call: &Edge, member: SymbolId) -> bool {
        let symbol = self.symbol(member);
        if symbol.kind() != Kind::Constructor || !symbol.dialect().members.overloads {
            return true;
        }
        let references = &self.facts(call.file).references;
        let site = &references[references.partition_point(|it| it.span.start < call.span.start)];
        Resolver::new(self, call.file).runs_constructor(site, call.to, member)
    }

    /// The symbols whose calls also reach this one, and as what.
    fn stand_ins(&self, id: SymbolId) -> Vec<(SymbolId, EdgeKind)> {
        let symbol = self.symbol(id);
        let runs_on_call = symbol
            .facts
            .language
            .dialect()
            .members
            .call_operator
            .has(Name::of(symbol.name()));
        if symbol.kind() != Kind::Constructor && !runs_on_call {
            return Vec::new();
        }
        let mut classes: Vec<SymbolId> = self.owner(id).into_iter().collect();
        if runs_on_call {
            // An object that is made to be called will be, though where cannot be told by name.
            return classes
                .into_iter()
                .map(|class| (class, EdgeKind::References))
                .collect();
        }
        let mut next = 0;
        while let Some(&class) = classes.get(next) {
            let heirs = self
                .subtypes(class)
                .into_iter()
                .filter(|heir| !classes.contains(heir));
            classes.extend(
                heirs
                    .filter(|&heir| self.constructors(heir).contains(&id))
                    .collect::<Vec<_>>(),
            );
            next += 1;
        }
        classes
            .into_iter()
            .map(|class| (class, EdgeKind::Calls))
            .collect()
    }

    /// For each file that may refer to one of the symbols, the names to look for there.
    fn sites_that_may_name(&self, symbols: Vec<SymbolId>) -> Vec<(FileId, FxHashSet<Name>)> {
        let names_of = |&id: &SymbolId| {
            let symbol = self.symbol(id);
            let has_keywords =
                symbol.kind().is_type() || symbol.facts.language.dialect().scoping.bare_calls;
            let names = if symbol.is_file_local() {
                vec![Name::of(symbol.name())]
            } else {
                self.names_of(id)
            };
            (id, names, has_keywords, symbol.is_file_local())
        };
        let mut sites: BTreeMap<FileId, FxHashSet<Name>> = BTreeMap::new();
        let mut searched = FxHashSet::default();
        for (id, names, has_keywords, is_local) in symbols
            .par_iter()
            .with_min_len(8)
            .map(names_of)
            .collect::<Vec<_>>()
        {
            let keywords = if has_keywords { &KEYWORDS[..] } else { &[] };
            sites
                .entry(id.file)
                .or_default()
                .extend(names.iter().chain(keywords));
            for name in names
                .into_iter()
                .filter(|&name| !is_local && searched.insert((name, has_keywords)))
            {
                let overriding = self
                    .files_defining(Key::method(name))
                    .into_iter()
                    .filter(|_| has_keywords);
                for file in self
                    .files_using(Key::name(name))
                    .into_iter()
                    .chain(overriding)
                {
                    sites
                        .entry(file)
                        .or_default()
                        .extend(keywords.iter().chain([&name]));
                }
            }
        }
        sites.into_iter().collect()
    }

    /// A symbol's name, and those that imports and exports give it.
    pub(super) fn names_of(&self, id: SymbolId) -> Vec<Name> {
        let symbol = self.symbol(id);
        let mut names = vec![Name::of(symbol.name())];
        names.extend(symbol.accessor_names());
        let mut next = 0;
        while let Some(&name) = names
            .get(next)
            .filter(|_| !symbol.facts.is_in_type(symbol.definition) || symbol.kind().is_type())
        {
            next += 1;
            for file in self.files_using(Key::renamed(name)) {
                let facts = self.facts(file);
                for import in facts
                    .imports
                    .iter()
                    .filter(|it| facts.renamed_name(it) == Some(name))
                {
                    let alias = facts.name(import.alias);
                    if !names.contains(&alias)
                        && Resolver::new(self, file)
                            .imported_symbols(import)
                            .contains(&id)
                    {
                        names.push(alias);
                    }
                }
            }
        }
        if names.contains(&Name::DEFAULT) {
            names.extend(self.layout().auto_import_names(id.file));
        }
        names
    }

    /// Whether an edge's site names a key or a variable that only repeats its target's name.
    pub(crate) fn is_by_copy(&self, edge: &Edge) -> bool {
        let site = self.facts(edge.file).first_reference_in(edge.span);
        site.is_some_and(|it| Resolver::new(self, edge.file).site(it).is_by_copy)
    }

    /// The sites in a file that call `name` on something unknown.
    pub(crate) fn unresolved_calls(&self, file: FileId, name: &str) -> Vec<Span> {
        let (facts, name) = (self.facts(file), Name::of(name));
        let is_call = |&index: &usize| {
            facts.references[index].usage == Usage::Call
                && facts.name(facts.references[index].name) == name
        };
        let calls: Vec<usize> = (0..facts.references.len()).filter(is_call).collect();
        let links = self.resolve(file, &calls);
        calls
            .into_iter()
            .filter(|&it| links.is_undetermined(it))
            .map(|it| facts.references[it].span)
            .collect()
    }

    /// About how many files use a symbol, going by its name alone: namesakes share their users.
    pub(crate) fn estimated_users(&self, symbol: Symbol<'_>) -> f32 {
        let key = Key::name(Name::of(symbol.name()));
        let count = |files: FileIds| {
            files
                .into_iter()
                .filter(|&file| !self.is_test_file(file))
                .count() as f32
        };
        count(self.files_using(key)) / count(self.files_defining(key)).max(1.0)
    }

    /// The files that may use this name; for callers that remain after a symbol has gone.
    pub(crate) fn files_mentioning(&self, name: &str) -> Vec<FileId> {
        self.files_using(Key::name(Name::of(name))).into_vec()
    }
}
