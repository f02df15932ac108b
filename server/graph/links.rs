//! The memo of one file's resolved references and imports, with a record of what resolving them read.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::resolve::{Outcome, Referent, Resolver};
use super::{Confidence, Dependency, Edge, EdgeKind, FileId, Graph, Symbol, SymbolId};
use crate::syntax::{FileFacts, Key, Kind, Modifiers, Reference};

#[derive(Clone)]
pub(crate) struct Links {
    /// One for each of the file's references.
    slots: Vec<Slot>,
    targets: Vec<Referent>,
    /// One for each way of following an import.
    pub(super) dependencies: [Option<Arc<[Dependency]>>; 2],
    named_outright: Option<Arc<[Edge]>>,
    read_files: Vec<FileId>,
    /// Includes the keys that no file had.
    read_keys: Vec<Key>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    first_target: u32,
    targets: u16,
    is_resolved: bool,
    is_undetermined: bool,
}

impl Links {
    pub(crate) fn depends_on(&self, files: &FxHashSet<FileId>, keys: &FxHashSet<Key>) -> bool {
        self.read_files.iter().any(|file| files.contains(file))
            || self.read_keys.iter().any(|key| keys.contains(key))
    }

    /// Whether nothing tells where a reference leads, not even that it leaves the project.
    pub(crate) fn is_undetermined(&self, reference: usize) -> bool {
        self.slots[reference].is_undetermined
    }

    fn new(references: usize) -> Self {
        Self {
            slots: vec![Slot::default(); references],
            targets: Vec::new(),
            dependencies: Default::default(),
            named_outright: None,
            read_files: Vec::new(),
            read_keys: Vec::new(),
        }
    }

    fn targets(&self, reference: usize) -> &[Referent] {
        let slot = self.slots[reference];
        &self.targets[slot.first_target as usize..][..slot.targets as usize]
    }

    fn record(&mut self, reference: usize, outcome: Outcome) {
        self.slots[reference] = Slot {
            first_target: self.targets.len() as u32,
            targets: outcome.targets.len() as u16,
            is_resolved: true,
            is_undetermined: outcome.is_undetermined,
        };
        self.targets.extend(outcome.targets);
    }
}

impl Graph {
    /// The edges of the references that `is_wanted` picks.
    pub(super) fn edges_where(
        &self,
        file: FileId,
        is_wanted: impl Fn(&FileFacts, &Reference) -> bool,
    ) -> Vec<Edge> {
        crate::cancel::check();
        let facts = self.facts(file);
        let wanted: Vec<usize> = (0..facts.references.len())
            .filter(|&it| is_wanted(facts, &facts.references[it]))
            .collect();
        let links = self.resolve(file, &wanted);
        let mut edges = Vec::new();
        for index in wanted {
            let Reference {
                span,
                is_conditional,
                ..
            } = facts.references[index];
            edges.extend(links.targets(index).iter().map(|target| {
                Edge {
                    file,
                    span,
                    line: facts.line(span.start),
                    from: facts
                        .named_definition_at(span.start)
                        .map(|index| SymbolId { file, index }),
                    to: target.symbol,
                    kind: target.kind,
                    confidence: target.confidence,
                    is_conditional,
                }
            }));
        }
        edges
    }

    /// A file's sure uses of the types, functions and static members of other files. It is the very
    /// same list for as long as nothing changes that it rests on.
    pub(crate) fn uses_named_outright(&self, file: FileId) -> Arc<[Edge]> {
        let known = self.links(file).lock().clone();
        if let Some(uses) = known.and_then(|it| it.named_outright.clone()) {
            return uses;
        }
        let is_named_outright = |used: Symbol<'_>| match used.kind() {
            Kind::Module => false,
            Kind::Constructor | Kind::Function => true,
            kind => kind.is_type() || used.definition.modifiers.has(Modifiers::STATIC),
        };
        let all = self.resolve(file, &Vec::from_iter(0..self.facts(file).references.len()));
        let uses = self.edges_in(file).into_iter().filter(|edge| {
            edge.confidence == Confidence::Exact
                && edge.kind != EdgeKind::Imports
                && edge.to.file != edge.file
                && is_named_outright(self.symbol(edge.to))
        });
        let uses: Arc<[Edge]> = uses.collect();
        let read = (all.read_files.clone(), all.read_keys.clone());
        self.remember(file, read, |it| it.named_outright = Some(uses.clone()));
        uses
    }

    /// Frees what is remembered of a file's edges, for a caller that will not ask again.
    pub(crate) fn forget_edges(&self, file: FileId) {
        *self.links(file).lock() = None;
    }

    /// Resolves outside the lock, so that a graph being updated never waits for a reader.
    pub(super) fn resolve(&self, file: FileId, references: &[usize]) -> Arc<Links> {
        let facts = self.facts(file);
        let known = self.links(file).lock().clone();
        let is_missing = |&index: &usize| {
            known
                .as_ref()
                .is_none_or(|links| !links.slots[index].is_resolved)
        };
        let missing: Vec<usize> = references.iter().copied().filter(is_missing).collect();
        if let Some(known) = known.filter(|_| missing.is_empty()) {
            return known;
        }
        let mut resolver = Resolver::new(self, file);
        resolver.expect_sites(missing.len());
        let outcomes: Vec<Outcome> = missing
            .iter()
            .map(|&index| resolver.site(&facts.references[index]))
            .collect();
        self.remember(file, resolver.into_reads(), |links| {
            let outcomes = missing.into_iter().zip(outcomes);
            outcomes.for_each(|(index, outcome)| links.record(index, outcome));
        })
    }

    /// Writes to a file's memo, which then lasts until one of the files or keys that were `read` changes.
    pub(super) fn remember(
        &self,
        file: FileId,
        read: (
            impl IntoIterator<Item = FileId>,
            impl IntoIterator<Item = Key>,
        ),
        write: impl FnOnce(&mut Links),
    ) -> Arc<Links> {
        let references = self.facts(file).references.len();
        let mut guard = self.links(file).lock();
        let shared = guard.get_or_insert_with(|| Arc::new(Links::new(references)));
        let links = Arc::make_mut(shared);
        write(links);
        merge(&mut links.read_files, read.0);
        merge(&mut links.read_keys, read.1);
        shared.clone()
    }
}

fn merge<T: Ord>(sorted: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    sorted.extend(more);
    sorted.sort_unstable();
    sorted.dedup();
}
