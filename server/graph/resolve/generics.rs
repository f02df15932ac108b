//! Binds type parameters, from written arguments or from the values passed.

use smallvec::SmallVec;

use super::Resolver;
use super::value::{Bindings, Named, Symbols, Value};
use crate::graph::{SymbolId, prefer};
use crate::syntax::{Name, Term};

impl Resolver<'_> {
    pub(super) fn bind_parameters(&mut self, generic: SymbolId, arguments: &[Value]) -> Bindings {
        if arguments.is_empty() {
            return Bindings::new();
        }
        let pairs = self
            .parameter_names(generic)
            .into_iter()
            .zip(arguments.iter().cloned());
        pairs.filter(|(_, argument)| argument.is_known()).collect()
    }

    /// `Command` and `Command<T>` are different types.
    pub(super) fn of_arity(&mut self, types: &Named, arity: usize) -> Symbols {
        let mut symbols = types.symbols.clone();
        if self.dialect.members.overloads {
            prefer(&mut symbols, |it| self.parameter_names(it).len() == arity);
        }
        symbols
    }

    pub(super) fn parameter_names(&mut self, generic: SymbolId) -> SmallVec<[Name; 2]> {
        let (facts, definition) = (self.facts(generic.file), self.definition(generic));
        let declared = facts
            .list(definition.type_parameters)
            .iter()
            .filter_map(|&it| match facts.term(it) {
                Term::TypeParameter { name, .. } => Some(facts.name(name)),
                _ => None,
            });
        let mut names: SmallVec<[Name; 2]> = declared.collect();
        if names.is_empty() && self.dialect.members.explicit_self {
            // `class Box(Generic[T])` declares its parameters by using them.
            for base in self
                .each(generic.file, facts.list(definition.bases), Self::instance)
                .iter()
            {
                for argument in base.inner() {
                    if let Value::Parameter(name, ..) = argument
                        && !names.contains(name)
                    {
                        names.push(*name);
                    }
                }
            }
        }
        names
    }

    /// Binds the parameters in `pattern` to the matching parts of `actual`. The first binding wins.
    pub(super) fn unify(&mut self, pattern: &Value, actual: &Value, bindings: &mut Bindings) {
        if !actual.is_known() || !pattern.has_parameters() {
            return;
        }
        match (pattern, actual) {
            (Value::Parameter(name, ..), _) if bindings.iter().all(|(bound, _)| bound != name) => {
                bindings.push((*name, actual.clone()))
            }
            (Value::Union(choices) | Value::All(choices), _) => choices
                .iter()
                .for_each(|it| self.unify(it, actual, bindings)),
            (Value::Outside(Self::METATYPE, inner), _) => {
                let instance = self.instantiate(actual, &Default::default());
                self.unify(&inner[0], &instance, bindings);
            }
            (Value::Signature(parts), _) => {
                if let Some(result) = parts.last().filter(|it| it.has_parameters()) {
                    let returned = self.result_of(actual);
                    self.unify(result, &returned, bindings);
                }
            }
            (Value::Instance(wanted, inner), Value::Instance(..) | Value::Parameter(..)) => {
                let seen_as = self.seen_as(actual, *wanted).unwrap_or_default();
                inner
                    .iter()
                    .zip(seen_as.inner())
                    .for_each(|(pattern, actual)| self.unify(pattern, actual, bindings));
            }
            (
                Value::Outside(_, inner) | Value::Tuple(inner),
                Value::Outside(_, given) | Value::Tuple(given),
            ) => {
                inner
                    .iter()
                    .zip(given.iter())
                    .for_each(|(pattern, actual)| self.unify(pattern, actual, bindings));
            }
            _ => {}
        }
    }
}
