//! Appends names, terms and references to the facts, and puts the facts in order at the end.

use rustc_hash::FxHashSet;

use super::{Lowering, Terms};
use crate::syntax::tree::{NodeId, Tree};
use crate::syntax::{Field, FileFacts, List, Name, NameId, Reference, Span, Term, TermId, Usage};

impl Lowering<'_> {
    pub(super) fn intern(&mut self, text: &str) -> NameId {
        let name = Name::of(text);
        *self
            .interned
            .entry(name)
            .or_insert_with(|| self.facts.names.push(text, name))
    }

    /// The name in a node, without the quotes or sigil of a string, symbol or escaped word.
    pub(super) fn name_of(&mut self, node: NodeId) -> NameId {
        let text = self.tree.text(node);
        match text.as_bytes() {
            [b'"' | b'\'' | b'`', .., b'"' | b'\'' | b'`']
            | [b'<', b'a'..=b'z' | b'A'..=b'Z', .., b'>'] => self.intern(&text[1..text.len() - 1]),
            [b':', second, ..] if *second != b':' => self.intern(&text[1..]),
            _ => self.intern(text),
        }
    }

    pub(super) fn push(&mut self, term: Term) -> TermId {
        self.facts.terms.push(term);
        TermId(self.facts.terms.len() as u32 - 1)
    }

    /// Wraps a term, unless it is unknown.
    pub(super) fn wrap(&mut self, inner: TermId, wrapper: impl FnOnce(TermId) -> Term) -> TermId {
        if inner.is_known() {
            self.push(wrapper(inner))
        } else {
            inner
        }
    }

    pub(super) fn list(&mut self, terms: &[TermId]) -> List {
        if terms.is_empty() {
            return List::EMPTY;
        }
        let list = List(self.facts.lists.len() as u32);
        self.facts.lists.push(TermId(terms.len() as u32));
        self.facts.lists.extend_from_slice(terms);
        list
    }

    /// Joins the known terms; one alone is itself.
    pub(super) fn join(&mut self, terms: &[TermId], joiner: fn(List) -> Term) -> TermId {
        /// More choices than this say too little to be worth keeping.
        const MOST: usize = 8;
        let known: Terms = terms
            .iter()
            .copied()
            .filter(|term| term.is_known())
            .take(MOST)
            .collect();
        match known[..] {
            [] => TermId::UNKNOWN,
            [only] => only,
            _ => {
                let list = self.list(&known);
                self.push(joiner(list))
            }
        }
    }

    pub(super) fn refer(&mut self, name: NameId, span: Span, term: TermId) {
        let usage = if self.context.is_type {
            Usage::Type
        } else {
            Usage::Value
        };
        self.refer_as(usage, name, span, term);
    }

    pub(super) fn refer_as(&mut self, usage: Usage, name: NameId, span: Span, term: TermId) {
        let is_conditional = self.context.branch != Tree::ROOT;
        self.facts.references.push(Reference {
            usage,
            name,
            span,
            is_conditional,
            is_destructured: false,
            term,
        });
    }

    pub(super) fn finish(&mut self) -> FileFacts {
        self.facts.remarks = self.remarks();
        self.fingerprint_file();
        self.facts.alterations = self.alterations();
        self.note_syntax_errors();
        let facts = &mut self.facts;
        drop_outranked(&mut facts.fields);
        let terms = &facts.terms;
        facts
            .references
            .retain(|it| !matches!(terms[it.term.0 as usize], Term::Variable(_)));
        facts.references.sort_by_key(|it| it.span.start);
        facts.syntax_errors = self.tree.errors;
        facts.set_lines(self.tree.source);
        // A copy has no spare capacity; shrinking in place gives none back to the allocator.
        facts.clone()
    }
}

/// Drops the values that a field is given above its written type.
fn drop_outranked(fields: &mut Vec<Field>) {
    let mut annotated = FxHashSet::default();
    fields.reverse();
    fields.retain(|it| match it.is_annotated {
        true => annotated.insert((it.owner, it.name)),
        false => !annotated.contains(&(it.owner, it.name)),
    });
    fields.reverse();
}
