//! Renumbers facts, after the part of each array before them has grown or shrunk.

use crate::syntax::{
    Definition, Extension, Field, FileFacts, Import, List, Parameter, Reference, Scope, Span, Term,
    TermId, Wiring,
};

/// Moves the numbers from `old` on, so that `old` becomes `new`.
#[derive(Clone, Copy)]
pub(crate) struct Shift {
    pub old: u32,
    pub new: u32,
}

impl Shift {
    pub(crate) fn of(self, number: u32) -> u32 {
        match number >= self.old {
            true => number - self.old + self.new,
            false => number,
        }
    }

    /// A span moves whole or not at all, so one that ends where text is inserted does not grow.
    pub(crate) fn span(self, span: Span) -> Span {
        match span.start >= self.old {
            true => Span {
                start: self.of(span.start),
                end: self.of(span.end),
            },
            false => span,
        }
    }
}

#[derive(Clone, Copy)]
enum Array {
    Definitions,
    Imports,
    References,
    Extensions,
    Fields,
    Parameters,
    Terms,
    Lists,
    Wirings,
}

/// The length of each [`Array`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sizes([u32; 9]);

impl Sizes {
    pub(crate) fn of(facts: &FileFacts) -> Self {
        let lengths = [
            facts.definitions.len(),
            facts.imports.len(),
            facts.references.len(),
            facts.extensions.len(),
            facts.fields.len(),
            facts.parameters.len(),
            facts.terms.len(),
            facts.lists.len(),
            facts.wirings.len(),
        ];
        Self(lengths.map(|length| length as u32))
    }
}

/// What lay past `old` in each array now lies past `new`.
pub(crate) struct Moves {
    pub old: Sizes,
    pub new: Sizes,
    pub bytes: Shift,
}

impl Moves {
    pub(crate) fn sizes(&self, sizes: Sizes) -> Sizes {
        Sizes(std::array::from_fn(|at| self.shift(at).of(sizes.0[at])))
    }

    /// Appends what lies between two sizes of `from`.
    pub(crate) fn copy(&self, from: &FileFacts, start: Sizes, end: Sizes, to: &mut FileFacts) {
        let range = |array: Array| start.0[array as usize] as usize..end.0[array as usize] as usize;
        let definitions = from.definitions[range(Array::Definitions)].iter();
        (to.definitions).extend(definitions.map(|it| self.definition(it)));
        let imports = from.imports[range(Array::Imports)].iter();
        to.imports.extend(imports.map(|it| Import {
            target: self.term(it.target),
            scope: self.scope(it.scope),
            span: self.bytes.span(it.span),
            ..*it
        }));
        let references = from.references[range(Array::References)].iter();
        to.references.extend(references.map(|it| Reference {
            span: self.bytes.span(it.span),
            term: self.term(it.term),
            ..*it
        }));
        let extensions = from.extensions[range(Array::Extensions)].iter();
        to.extensions.extend(extensions.map(|it| Extension {
            name: it.name,
            target: self.term(it.target),
            bases: self.list(it.bases),
        }));
        let fields = from.fields[range(Array::Fields)].iter();
        to.fields.extend(fields.map(|it| Field {
            owner: self.index(Array::Definitions, it.owner),
            value: self.term(it.value),
            ..*it
        }));
        let parameters = from.parameters[range(Array::Parameters)].iter();
        to.parameters.extend(parameters.map(|it| Parameter {
            annotation: self.term(it.annotation),
            type_span: self.bytes.span(it.type_span),
            ..*it
        }));
        let wirings = from.wirings[range(Array::Wirings)].iter();
        to.wirings.extend(wirings.map(|it| Wiring {
            span: self.bytes.span(it.span),
            end: it.end - it.span.start + self.bytes.of(it.span.start),
            call: self.term(it.call),
            receiver: self.term(it.receiver),
            path: self.term(it.path),
            target: self.term(it.target),
            ..*it
        }));
        let terms = from.terms[range(Array::Terms)].iter();
        to.terms.extend(terms.map(|&it| self.content(it)));
        let mut lists = &from.lists[range(Array::Lists)];
        while let [length, rest @ ..] = lists {
            let items;
            (items, lists) = rest.split_at(length.0 as usize);
            to.lists.push(*length);
            to.lists.extend(items.iter().map(|&it| self.term(it)));
        }
    }

    pub(crate) fn term(&self, term: TermId) -> TermId {
        TermId(self.index(Array::Terms, term.0))
    }

    fn list(&self, list: List) -> List {
        List(self.index(Array::Lists, list.0))
    }

    fn scope(&self, scope: Scope) -> Scope {
        let moved = |index| Scope::of(self.index(Array::Definitions, index));
        scope.definition().map_or(scope, moved)
    }

    fn index(&self, array: Array, index: u32) -> u32 {
        self.shift(array as usize).of(index)
    }

    fn shift(&self, array: usize) -> Shift {
        let (old, new) = (self.old.0[array], self.new.0[array]);
        Shift { old, new }
    }

    fn definition(&self, old: &Definition) -> Definition {
        Definition {
            parent: self.scope(old.parent),
            extension: old.extension.map(|it| self.index(Array::Extensions, it)),
            span: self.bytes.span(old.span),
            name_span: self.bytes.span(old.name_span),
            signature: self.bytes.span(old.signature),
            type_span: self.bytes.span(old.type_span),
            doc: self.bytes.span(old.doc),
            value: self.term(old.value),
            bases: self.list(old.bases),
            type_parameters: self.list(old.type_parameters),
            parameters: match old.parameters {
                (_, 0) => (0, 0),
                (first, count) => (self.index(Array::Parameters, first), count),
            },
            ..*old
        }
    }

    fn content(&self, mut term: Term) -> Term {
        let parts = term.parts();
        for inner in parts.terms.into_iter().flatten() {
            *inner = self.term(*inner);
        }
        if let Some(list) = parts.list {
            *list = self.list(*list);
        }
        if let Some(scope) = parts.scope {
            *scope = self.scope(*scope);
        }
        match term {
            Term::Definition(index) => Term::Definition(self.index(Array::Definitions, index)),
            other => other,
        }
    }
}
