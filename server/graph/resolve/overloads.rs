//! Chooses among functions of one name by the arguments of a call.

use super::Resolver;
use super::calls::Call;
use super::value::{Named, Symbols, Value};
use crate::graph::{FileId, SymbolId, prefer};
use crate::syntax::{Kind, List, Modifiers, Parameter, Term, TermId};

impl<'g> Resolver<'g> {
    /// The functions that suit a call best, nearest first. There are several when the arguments
    /// cannot tell them apart.
    pub(super) fn choose(&mut self, named: &Named, call: Call) -> Symbols {
        let mut candidates = named.symbols.clone();
        if candidates.len() < 2 {
            return candidates;
        }
        let is_declaration = |this: &mut Self, it: SymbolId| {
            this.definition(it).modifiers.has(Modifiers::DECLARATION)
        };
        if !self.dialect.members.overloads && self.is_dynamic() {
            // The signatures say more of the result than the body behind them does.
            prefer(&mut candidates, |it| is_declaration(self, it));
        }
        prefer(&mut candidates, |it| self.takes_count(it, call));
        if !self.dialect.members.overloads {
            // A type's own method hides those of its traits.
            prefer(&mut candidates, |it| {
                self.facts(it.file)
                    .extension(self.definition(it))
                    .is_none_or(|it| it.bases == List::EMPTY)
            });
        }
        if candidates.len() > 1 {
            let fits: Vec<_> = candidates
                .iter()
                .map(|&it| self.fit_of_call(it, named, call))
                .collect();
            let best = fits.iter().max().copied();
            candidates = candidates
                .into_iter()
                .zip(fits)
                .filter(|(_, fit)| Some(*fit) == best)
                .map(|(it, _)| it)
                .collect();
        }
        if !self.dialect.members.overloads
            && self.is_dynamic()
            && is_declaration(self, candidates[0])
        {
            candidates.truncate(1);
        }
        if self.dialect.members.overloads {
            // The nearest function hides those that it overrides.
            let nearest = candidates[0];
            candidates
                .retain(|other| *other == nearest || !self.has_same_parameters(nearest, *other));
        }
        candidates
    }

    /// The definitions that a call runs, and whether that is certain.
    pub(super) fn called(&mut self, named: &Named, call: Call) -> (Symbols, bool) {
        let has_body = |this: &mut Self, it: SymbolId| {
            !this.definition(it).modifiers.has(Modifiers::DECLARATION)
        };
        if !self.dialect.members.overloads {
            let mut versions = if self.is_dynamic() {
                named.symbols.clone()
            } else {
                self.choose(named, call)
            };
            prefer(&mut versions, |it| has_body(self, it));
            if !has_body(self, versions[0]) {
                versions.truncate(1);
            }
            // Several traits, or one trait for several types, can each give a type this method.
            let is_certain = versions.len() == 1
                || self.is_dynamic()
                || self.definition(versions[0]).extension.is_none();
            return (versions, is_certain);
        }
        let best = self.choose(named, call);
        let (first, is_certain) = (best[0], best.len() == 1);
        let is_added =
            self.dialect.members.extensions_by_name && self.definition(first).extension.is_some();
        if (self.dialect.scoping.calls_skip_variables || is_added) && !self.takes_count(first, call)
        {
            // The overload that is meant is from outside.
            return (Symbols::new(), true);
        }
        // One function can have a prototype, and a body for each platform.
        let (mut chosen, owner) = (named.symbols.clone(), self.owner(first));
        chosen
            .retain(|other| self.has_same_parameters(first, *other) && self.owner(*other) == owner);
        if self.dialect.scoping.headers && chosen.len() > 1 {
            let is_read_only = self.is_read_only(call.file, call.callee);
            prefer(&mut chosen, |it| {
                self.definition(it).modifiers.has(Modifiers::READ_ONLY) == is_read_only
            });
        }
        // A protocol's requirement is called as much as the default that an extension gives it.
        if owner.is_none_or(|it| self.definition(it).kind != Kind::Interface) {
            prefer(&mut chosen, |it| has_body(self, it));
        }
        self.keep_nearest(&mut chosen, call.file);
        (chosen, is_certain)
    }

    /// Whether a path starts at something `const`, which picks the `const` one of two overloads.
    fn is_read_only(&mut self, file: FileId, mut path: TermId) -> bool {
        let facts = self.facts(file);
        loop {
            path = match facts.term(path) {
                Term::ReadOnly(_) => return true,
                Term::This(scope) | Term::Name { scope, .. } => {
                    return facts
                        .ancestry(scope)
                        .any(|it| facts.definition(it).modifiers.has(Modifiers::READ_ONLY));
                }
                Term::Member { object, .. }
                | Term::Index { object, .. }
                | Term::Element(object) => object,
                Term::Call { callee, .. } | Term::Generic { base: callee, .. } => callee,
                _ => return false,
            };
        }
    }

    pub(super) fn parameters(&mut self, function: SymbolId) -> &'g [Parameter] {
        self.facts(function.file)
            .parameters(self.definition(function))
    }

    pub(super) fn takes_count(&mut self, function: SymbolId, call: Call) -> bool {
        let (facts, parameters) = (self.facts(call.file), self.parameters(function));
        let required = (self.facts(function.file)).required_count(self.definition(function));
        let is_open = call.arguments.iter().any(|&it| facts.is_spread(it));
        let given = call.arguments.len() - usize::from(is_open);
        (is_open || given >= required)
            && (given <= parameters.len() || parameters.iter().any(|it| it.is_variadic))
    }

    pub(super) fn parameter_for(
        &mut self,
        function: SymbolId,
        call: Call,
        position: usize,
    ) -> Option<&'g Parameter> {
        let (own, facts, parameters) = (
            self.facts(function.file),
            self.facts(call.file),
            self.parameters(function),
        );
        let argument = *call.arguments.get(position)?;
        match facts.term(argument) {
            Term::Named { name, .. } => parameters
                .iter()
                .find(|it| own.name(it.name) == facts.name(name)),
            // A closure after the brackets goes to the last parameter.
            Term::Lambda { .. }
                if position + 1 == call.arguments.len()
                    && !self.dialect.scoping.implicit_parameter.is_empty() =>
            {
                parameters.last()
            }
            _ => parameters
                .iter()
                .take(position)
                .find(|it| it.is_variadic)
                .or(parameters.get(position)),
        }
    }

    /// Whether two definitions are one function, or one overrides the other.
    pub(super) fn has_same_parameters(&mut self, a: SymbolId, b: SymbolId) -> bool {
        let (ours, theirs) = (self.parameters(a), self.parameters(b));
        if a == b || ours.len() != theirs.len() {
            return a == b;
        }
        // Only an override can put a type in place of a type parameter.
        let may_specialise = self.owner(a) != self.owner(b);
        ours.iter().zip(theirs).all(|(x, y)| {
            let has_other_label = self.dialect.members.labels
                && self.facts(a.file).name(x.name) != self.facts(b.file).name(y.name);
            let types = (
                self.value(a.file, x.annotation),
                self.value(b.file, y.annotation),
            );
            (x.is_variadic, x.takes_temporary) == (y.is_variadic, y.takes_temporary)
                && !has_other_label
                && is_same_type(&types.0, &types.1, may_specialise)
        })
    }
}

fn is_same_type(a: &Value, b: &Value, may_specialise: bool) -> bool {
    let are_same_inside = || {
        a.inner().len() == b.inner().len()
            && a.inner()
                .iter()
                .zip(b.inner())
                .all(|(a, b)| is_same_type(a, b, may_specialise))
    };
    match (a, b) {
        (Value::Parameter(a, ..), Value::Parameter(b, ..)) => may_specialise || a == b,
        (Value::Parameter(..), _) | (_, Value::Parameter(..)) => may_specialise,
        (Value::Instance(a, _), Value::Instance(b, _)) => a == b,
        (Value::Outside(a, _), Value::Outside(b, _)) => {
            a == b && (may_specialise || are_same_inside())
        }
        (Value::Signature(_), Value::Signature(_)) => are_same_inside(),
        _ => a == b,
    }
}
