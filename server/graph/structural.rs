//! Which interfaces a type implements just by having their methods, as in Go.
//!
//! Interfaces that ask for the same methods are tested once, and types that fit the same interfaces
//! share one list. Otherwise N types and N interfaces would cost N² tests and N² memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::resolve::Resolver;
use super::{Graph, SymbolId};
use crate::syntax::{Kind, Modifiers, Name};

/// The interfaces that declare a method of one name.
pub(crate) struct Interfaces {
    method_sets: Vec<MethodSet>,
    /// The declarations of several method sets together, by the sets' positions.
    unions: DashMap<Vec<usize>, Arc<[SymbolId]>, FxBuildHasher>,
}

/// Interfaces that ask for the same methods.
struct MethodSet {
    /// The methods of the first of them.
    required: Vec<SymbolId>,
    /// The method of the name in question, in each of them.
    declarations: Vec<SymbolId>,
}

impl Graph {
    /// The interface methods that `method` implements, sorted.
    pub(super) fn implemented_by(&self, method: SymbolId) -> Arc<[SymbolId]> {
        let mut resolver = Resolver::new(self, method.file);
        let owner = resolver.owner(method);
        let Some(owner) = owner.filter(|&it| self.symbol(it).kind() != Kind::Interface) else {
            return Arc::default();
        };
        let interfaces = self.interfaces_declaring(method);
        let sets = &interfaces.method_sets;
        let mut fits = |set: &MethodSet| {
            let mut required = set.required.iter();
            required.all(|&it| resolver.has_method_like(owner, it))
        };
        let fitting: Vec<usize> = (0..sets.len()).filter(|&at| fits(&sets[at])).collect();
        let union = || {
            let declarations = fitting.iter().flat_map(|&at| &sets[at].declarations);
            let mut declarations: Vec<_> = declarations.copied().collect();
            declarations.sort_unstable();
            declarations.into()
        };
        let known = interfaces.unions.entry(fitting.clone());
        known.or_insert_with(union).clone()
    }

    fn interfaces_declaring(&self, method: SymbolId) -> Arc<Interfaces> {
        let memo = &self.hierarchy().interfaces;
        let name = Name::of(self.symbol(method).name());
        if let Some(known) = memo.get(&name) {
            return known.clone();
        }
        let mut sets: BTreeMap<Vec<(&str, usize)>, MethodSet> = BTreeMap::new();
        for declaration in self.methods_named_like(method) {
            let is_declaration = self.symbol(declaration).has(Modifiers::DECLARATION);
            let Some(interface) = is_declaration.then(|| self.owner(declaration)).flatten() else {
                continue;
            };
            let embedded = Resolver::new(self, interface.file).ancestors(interface);
            let lineage = std::iter::once(interface).chain(embedded);
            let required: Vec<_> = lineage.flat_map(|it| self.members(it)).collect();
            let symbols = required.iter().map(|&it| self.symbol(it));
            let mut shape: Vec<_> = symbols
                .map(|it| (it.name(), it.facts.parameters(it.definition).len()))
                .collect();
            shape.sort_unstable();
            let set = sets.entry(shape).or_insert(MethodSet {
                required,
                declarations: Vec::new(),
            });
            set.declarations.push(declaration);
        }
        let interfaces = Interfaces {
            method_sets: sets.into_values().collect(),
            unions: DashMap::default(),
        };
        memo.entry(name).or_insert(interfaces.into()).clone()
    }
}
