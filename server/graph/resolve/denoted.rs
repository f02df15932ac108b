//! What a name or member denotes, one step at a time, for those who follow a value to where it is written.

use super::heritage::class_of;
use super::value::{Module, Value, Values};
use super::{Resolver, Want};
use crate::graph::{FileId, Graph, SymbolId};
use crate::syntax::{Name, Scope, Term, TermId};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Denoted {
    Symbol(SymbolId),
    /// What an entry of an object, or a field that a method assigns, is given.
    Term(FileId, TermId),
    File(FileId),
}

impl Graph {
    /// The project's class that a term is, or is an instance of.
    pub(crate) fn class_of_term(&self, file: FileId, term: TermId) -> Option<SymbolId> {
        Resolver::new(self, file).class_of_term(file, term)
    }
}

impl Resolver<'_> {
    /// `this` is the class of the receiver, where more is known of that than its term says.
    pub(crate) fn denoted(
        &mut self,
        file: FileId,
        term: TermId,
        this: Option<SymbolId>,
    ) -> Option<Denoted> {
        self.cycles = 0;
        let facts = self.facts(file);
        let place = match facts.term(term) {
            Term::Fixture { name, scope } => {
                return self
                    .fixture(file, facts.name(name), scope)
                    .map(Denoted::Symbol);
            }
            Term::Text(module) => self.module(file, facts.text(module), Scope::FILE),
            Term::Member { object, name } => {
                let object = match this {
                    Some(class) => Value::Instance(class, Values::default()),
                    None => self.value(file, object),
                };
                let object = self.concrete(&object);
                let name = facts.name(name);
                if let Some(given) = object
                    .choices()
                    .iter()
                    .find_map(|it| self.given_to(it, name))
                {
                    return Some(given);
                }
                self.member(&object, name, Want::Value)
            }
            _ => self.place(file, term, Want::Value),
        };
        let exported = self.default_export(&place);
        let mut choices = exported.choices().iter().chain(place.choices());
        choices.find_map(|choice| match choice {
            Value::Named(named) => Some(Denoted::Symbol(named.symbols[0])),
            Value::Type(class, _) => Some(Denoted::Symbol(*class)),
            Value::Lambda(file, term) => Some(Denoted::Term(*file, *term)),
            Value::Module(Module::File(file)) => Some(Denoted::File(*file)),
            _ => None,
        })
    }

    /// The project's class that a term is, or is an instance of.
    pub(crate) fn class_of_term(&mut self, file: FileId, term: TermId) -> Option<SymbolId> {
        self.cycles = 0;
        let value = self.value(file, term);
        match self.concrete(&value) {
            Value::Type(class, _) => Some(class),
            other => class_of(&other),
        }
    }

    /// What each row gives a key, where `term` reads that key from the rows of a table.
    pub(crate) fn column(&mut self, file: FileId, term: TermId) -> Vec<Option<Denoted>> {
        self.cycles = 0;
        let facts = self.facts(file);
        let Term::Member { object, name } = facts.term(term) else {
            return Vec::new();
        };
        let Value::Record(home, first) = self.value(file, object) else {
            return Vec::new();
        };
        let rows = self.facts(home).rows_from(first).iter();
        let cell = |&row: &TermId| {
            let row = self.value(home, row);
            self.given_to(&row, facts.name(name))
        };
        rows.map(cell).collect()
    }

    fn given_to(&mut self, object: &Value, name: Name) -> Option<Denoted> {
        match *object {
            Value::Record(file, entries) => {
                let facts = self.facts(file);
                facts
                    .list(entries)
                    .iter()
                    .find_map(|&entry| match facts.term(entry) {
                        Term::Named { name: key, value } if facts.name(key) == name => {
                            Some(Denoted::Term(file, value))
                        }
                        _ => None,
                    })
            }
            Value::Instance(class, _) => {
                let facts = self.facts(class.file);
                let mut fields = facts.fields.iter();
                let field = fields.find(|it| {
                    it.owner == class.index && facts.name(it.name) == name && it.value.is_known()
                })?;
                Some(Denoted::Term(class.file, field.value))
            }
            _ => None,
        }
    }
}
