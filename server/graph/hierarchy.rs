//! Which types derive from which, and which methods override which.

use std::cell::LazyCell;
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::resolve::{Ancestry, Resolver};
use super::structural::Interfaces;
use super::{Graph, Symbol, SymbolId};
use crate::syntax::{Key, Kind, Modifiers, Name, Scope};

type RelativesCache = DashMap<SymbolId, Arc<[SymbolId]>, FxBuildHasher>;

/// The bases that are written under one name, each with a type that derives from it.
type Derivations = Arc<[(SymbolId, SymbolId)]>;

/// Answers that hold until some file's interface changes.
#[derive(Default)]
pub(crate) struct Hierarchy {
    supertypes: RelativesCache,
    subtypes: RelativesCache,
    overridden: RelativesCache,
    overriders: RelativesCache,
    derivations: DashMap<Name, Derivations, FxBuildHasher>,
    pub interfaces: DashMap<Name, Arc<Interfaces>, FxBuildHasher>,
    pub ancestries: DashMap<SymbolId, Arc<Ancestry>, FxBuildHasher>,
}

fn remembered(
    memo: &RelativesCache,
    symbol: SymbolId,
    compute: impl FnOnce() -> Vec<SymbolId>,
) -> Vec<SymbolId> {
    if let Some(known) = memo.get(&symbol) {
        return known.to_vec();
    }
    let mut answer = compute();
    answer.retain(|&other| other != symbol);
    memo.insert(symbol, answer.as_slice().into());
    answer
}

impl Graph {
    /// The type that a symbol is a member of, wherever that is defined.
    pub(crate) fn owner(&self, symbol: SymbolId) -> Option<SymbolId> {
        Resolver::new(self, symbol.file).owner(symbol)
    }

    /// A type's own members, those in `impl` blocks, extensions and partial classes included.
    pub(crate) fn members(&self, owner: SymbolId) -> Vec<SymbolId> {
        let mut resolver = Resolver::new(self, owner.file);
        let mut members = Vec::new();
        for part in resolver.parts(owner) {
            let is_child = |it: &Symbol| {
                it.definition.parent == Scope::of(part.index) && it.definition.extension.is_none()
            };
            members.extend(self.symbols(part.file).filter(is_child).map(|it| it.id));
        }
        for (file, extension) in resolver.extensions(owner) {
            members.extend(
                self.symbols(file)
                    .filter(|it| it.definition.extension == Some(extension))
                    .map(|it| it.id),
            );
        }
        members
    }

    pub(crate) fn supertypes(&self, symbol: SymbolId) -> Vec<SymbolId> {
        remembered(&self.hierarchy().supertypes, symbol, || {
            let mut found = Resolver::new(self, symbol.file).supertypes(symbol);
            if self.is_structural(symbol) && self.symbol(symbol).kind() != Kind::Interface {
                let methods = self
                    .members(symbol)
                    .into_iter()
                    .filter(|&it| self.symbol(it).kind() == Kind::Method);
                found.extend(
                    methods
                        .flat_map(|method| self.overridden(method))
                        .filter_map(|it| self.owner(it)),
                );
                found.sort_unstable();
                found.dedup();
            }
            found
        })
    }

    /// The types that directly extend or implement this one, implicitly too in Go.
    pub(crate) fn subtypes(&self, symbol: SymbolId) -> Vec<SymbolId> {
        remembered(&self.hierarchy().subtypes, symbol, || {
            let parts = LazyCell::new(|| Resolver::new(self, symbol.file).parts(symbol));
            let mut found = Vec::new();
            for name in self.names_of(symbol) {
                let derivations = self.derivations(name);
                let own = derivations.iter().filter(|(base, _)| parts.contains(base));
                found.extend(own.map(|&(_, heir)| heir));
            }
            if self.is_structural(symbol) {
                let implementations = self
                    .members(symbol)
                    .into_iter()
                    .flat_map(|method| self.overriders(method));
                found.extend(implementations.filter_map(|it| self.owner(it)));
            }
            found.sort_unstable();
            found.dedup();
            found
        })
    }

    /// The methods that this one overrides or implements, at any depth.
    pub(crate) fn overridden(&self, method: SymbolId) -> Vec<SymbolId> {
        self.shared_overridden(method).to_vec()
    }

    /// [`Self::overridden`] without a copy. Go methods that fit the same interfaces share one list.
    pub(super) fn shared_overridden(&self, method: SymbolId) -> Arc<[SymbolId]> {
        if !self.can_override(method) {
            return Arc::default();
        }
        let memo = &self.hierarchy().overridden;
        if let Some(known) = memo.get(&method) {
            return known.clone();
        }
        let found = if self.is_structural(method) {
            self.implemented_by(method)
        } else {
            let bases = Resolver::new(self, method.file).overridden(method);
            bases.into_iter().filter(|&it| it != method).collect()
        };
        memo.entry(method).or_insert(found).clone()
    }

    /// The methods that override or implement this one, at any depth.
    pub(crate) fn overriders(&self, method: SymbolId) -> Vec<SymbolId> {
        if !self.can_override(method) {
            return Vec::new();
        }
        remembered(&self.hierarchy().overriders, method, || {
            let is_final = match self.is_structural(method) {
                true => !self.symbol(method).has(Modifiers::DECLARATION),
                false => !self.owner(method).is_some_and(|it| self.may_have_heirs(it)),
            };
            let candidates = if is_final {
                Vec::new()
            } else {
                self.methods_named_like(method)
            };
            candidates
                .into_iter()
                .filter(|&other| self.shared_overridden(other).contains(&method))
                .collect()
        })
    }

    /// What runs when a class is called: its constructors, or else the inherited ones.
    pub(crate) fn constructors(&self, class: SymbolId) -> Vec<SymbolId> {
        let own = |class: SymbolId| -> Vec<SymbolId> {
            self.members(class)
                .into_iter()
                .filter(|&it| self.symbol(it).kind() == Kind::Constructor)
                .collect()
        };
        let lineage = Resolver::new(self, class.file).ancestors(class);
        std::iter::once(class)
            .chain(lineage)
            .map(own)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Worked out once for a name, since hundreds of types may share one such as `Model`.
    fn derivations(&self, name: Name) -> Derivations {
        let memo = &self.hierarchy().derivations;
        if let Some(known) = memo.get(&name) {
            return known.clone();
        }
        let files = self.files_using(Key::derives(name)).into_vec();
        let in_file = |file| Resolver::new(self, file).derivations(name);
        let found: Vec<_> = files
            .into_par_iter()
            .with_min_len(8)
            .flat_map_iter(in_file)
            .collect();
        memo.entry(name).or_insert(found.into()).clone()
    }

    fn may_have_heirs(&self, class: SymbolId) -> bool {
        let symbol = self.symbol(class);
        let name = Name::of(symbol.name());
        // An anonymous class or an enum constant derives without saying so.
        symbol.facts.language.dialect().members.overloads
            || [Key::derives(name), Key::renamed(name)]
                .into_iter()
                .any(|key| !self.files_using(key).is_empty())
    }

    fn can_override(&self, method: SymbolId) -> bool {
        matches!(self.symbol(method).kind(), Kind::Method | Kind::Property)
    }

    fn is_structural(&self, symbol: SymbolId) -> bool {
        self.source_file(symbol.file)
            .language
            .dialect()
            .members
            .structural
    }

    /// The methods of this name, in the same family of languages.
    pub(super) fn methods_named_like(&self, method: SymbolId) -> Vec<SymbolId> {
        let symbol = self.symbol(method);
        let name = Name::of(symbol.name());
        let mut found = Vec::new();
        for file in self.files_defining(Key::method(name)) {
            if self.source_file(file).language.family() == symbol.facts.language.family() {
                let indices = self
                    .table(file)
                    .anywhere(name)
                    .filter_map(|entry| entry.definition());
                found.extend(
                    indices
                        .map(|index| SymbolId { file, index })
                        .filter(|&it| self.can_override(it)),
                );
            }
        }
        found.sort_unstable();
        found
    }
}
