//! A hash of all that other files can learn from a file.
//!
//! While it stays the same, edges that lead into the file or through it stay right.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{FileFacts, List, NameId, Purpose, Term, TermId};

impl FileFacts {
    pub(crate) fn interface(&self) -> u64 {
        let mut out = Interface::new(self);
        out.name(self.package);
        for it in &self.definitions {
            (
                it.kind,
                it.modifiers,
                it.parent,
                it.extension,
                it.parameters.1,
            )
                .hash(&mut out.hasher);
            out.name(it.name)
                .term(it.value)
                .list(it.bases)
                .list(it.type_parameters);
            for parameter in self.parameters(it) {
                (
                    parameter.is_optional,
                    parameter.is_variadic,
                    parameter.takes_temporary,
                )
                    .hash(&mut out.hasher);
                out.name(parameter.name).term(parameter.annotation);
            }
        }
        for it in &self.imports {
            (it.kind, it.scope, it.is_exported).hash(&mut out.hasher);
            out.name(it.alias).term(it.target);
        }
        for it in &self.extensions {
            out.name(it.name).term(it.target).list(it.bases);
        }
        for it in &self.fields {
            it.owner.hash(&mut out.hasher);
            out.name(it.name).term(it.value);
        }
        out.wirings(|_| true);
        out.finish()
    }

    /// A hash of the routes, prefixes and listeners that the file declares.
    pub(crate) fn declared_wirings(&self) -> u64 {
        let mut out = Interface::new(self);
        out.wirings(Purpose::declares);
        out.finish()
    }
}

/// Terms are numbered as they are met, so that an edit elsewhere does not renumber them.
struct Interface<'f> {
    facts: &'f FileFacts,
    hasher: Xxh3Default,
    numbers: FxHashMap<TermId, usize>,
    queue: Vec<TermId>,
}

impl<'f> Interface<'f> {
    fn new(facts: &'f FileFacts) -> Self {
        Self {
            facts,
            hasher: Xxh3Default::new(),
            numbers: FxHashMap::default(),
            queue: Vec::new(),
        }
    }

    fn finish(mut self) -> u64 {
        while let Some(term) = self.queue.pop() {
            self.content(self.facts.term(term));
        }
        self.hasher.finish()
    }

    fn wirings(&mut self, is_wanted: fn(Purpose) -> bool) {
        let facts = self.facts;
        for (at, it) in facts.wirings.iter().enumerate() {
            if is_wanted(facts.rule_of(it).role) {
                // Those in its arguments come just before it.
                let earlier = facts.wirings[..at].iter().rev();
                let nested = earlier.take_while(|inner| inner.span.start > it.span.start);
                self.plain((it.rule, it.methods, nested.count()));
                self.plain(facts.definition_at(it.span.start));
                self.name(it.name).name(it.class).name(it.action);
                self.term(it.receiver).term(it.path).term(it.target);
            }
        }
    }

    fn name(&mut self, name: NameId) -> &mut Self {
        self.plain(self.facts.name(name))
    }

    fn plain(&mut self, value: impl Hash) -> &mut Self {
        value.hash(&mut self.hasher);
        self
    }

    fn term(&mut self, term: TermId) -> &mut Self {
        let next = self.numbers.len();
        let number = *self.numbers.entry(term).or_insert(next);
        if number == next {
            self.queue.push(term);
        }
        self.plain(number as u32)
    }

    fn list(&mut self, list: List) -> &mut Self {
        let terms = self.facts.list(list);
        terms
            .iter()
            .fold(self.plain(terms.len() as u32), |out, &term| out.term(term))
    }

    /// Hashes what a term points to, and then the term without those numbers.
    fn content(&mut self, mut term: Term) {
        let parts = term.parts();
        if let Some(name) = parts.name {
            self.name(std::mem::take(name));
        }
        for inner in parts.terms.into_iter().flatten() {
            self.term(std::mem::take(inner));
        }
        if let Some(list) = parts.list {
            self.list(std::mem::take(list));
        }
        self.plain(term);
    }
}
