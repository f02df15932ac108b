//! Scores how well the arguments of a call suit a function's parameters.

use super::calls::Call;
use super::heritage::class_of;
use super::value::{Named, SEQUENCE, Value};
use super::{Resolver, Want};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Kind, Literal, Name, Term, TermId};

/// How well an argument suits a parameter; higher is better.
type Fit = i32;
const EXACT: Fit = 100;
const CONVERTIBLE: Fit = 60;
const UNSURE: Fit = 40;
const ANYTHING: Fit = 20;
const MISMATCH: Fit = -1000;

impl Resolver<'_> {
    pub(super) fn fit_of_call(&mut self, function: SymbolId, named: &Named, call: Call) -> Fit {
        let parameters = self.parameters(function);
        let mut total = -Fit::from(parameters.iter().any(|it| it.is_variadic)) * 30;
        for (position, &argument) in call.arguments.iter().enumerate() {
            if self.facts(call.file).is_spread(argument) {
                continue;
            }
            let Some(parameter) = self.parameter_for(function, call, position) else {
                total += MISMATCH;
                continue;
            };
            let is_labelled = self.dialect.members.labels
                && !parameter.is_variadic
                && self.facts(function.file).text(parameter.name) != "_";
            if is_labelled
                && !matches!(
                    self.facts(call.file).term(argument),
                    Term::Named { .. } | Term::Lambda { .. }
                )
            {
                total += MISMATCH;
            }
            let wanted = self
                .value(function.file, parameter.annotation)
                .substitute(&named.bindings);
            if let Some(member) = self.implied_member(call.file, argument) {
                let has_it = self.find_member(&wanted, member, Want::Value).is_some();
                total += if has_it {
                    EXACT
                } else if class_of(&wanted).is_some() {
                    MISMATCH
                } else {
                    UNSURE
                };
                continue;
            }
            let given = match self.facts(call.file).term(argument) {
                Term::Lambda { .. } => Value::Lambda(call.file, argument),
                _ if self.waits_for_callee(call.file, argument) => Value::Unknown,
                _ => self.value(call.file, argument),
            };
            if parameter.takes_temporary {
                total += if self.is_temporary(call.file, argument) {
                    1
                } else {
                    -1
                };
            }
            let as_list = (parameter.is_variadic && matches!(given, Value::Outside(SEQUENCE, _)))
                .then(|| self.fit(&Value::holding(SEQUENCE, wanted.clone()), &given));
            total += self.fit(&wanted, &given).max(as_list.unwrap_or(MISMATCH));
        }
        total
    }

    /// Whether an argument is a result that no variable with a written type holds.
    fn is_temporary(&mut self, file: FileId, argument: TermId) -> bool {
        matches!(
            self.facts(file).term(argument),
            Term::Call { .. } | Term::New { .. } | Term::Sum(..) | Term::Joined { .. }
        )
    }

    /// Swift's `.name`, which is a member of whatever type is expected.
    fn implied_member(&mut self, file: FileId, argument: TermId) -> Option<Name> {
        let facts = self.facts(file);
        match facts.term(facts.called(argument)) {
            Term::Named { value, .. } => self.implied_member(file, value),
            Term::Member { object, name }
                if matches!(facts.term(object), Term::TypeOf(_))
                    && self.waits_for_callee(file, argument) =>
            {
                Some(facts.name(name))
            }
            _ => None,
        }
    }

    fn fit(&mut self, wanted: &Value, given: &Value) -> Fit {
        if let Value::Parameter(..) = wanted {
            let bound = self.concrete(wanted);
            return if bound.is_known() {
                self.fit(&bound, given) - 1
            } else {
                ANYTHING
            };
        }
        if let (Value::Outside(name, _), Value::Foreign(constant)) = (wanted, given)
            && constant.parent == *name
            && *name != Name::EMPTY
        {
            return EXACT;
        }
        let given = &match given {
            // A constant such as `Double.NaN` usually has the type that holds it.
            Value::Foreign(constant)
                if self
                    .primitive(&Value::Outside(constant.parent, Default::default()))
                    .is_some() =>
            {
                Value::Outside(constant.parent, Default::default())
            }
            other => self.concrete(other),
        };
        if let Some(fit) = self.fit_in_c(wanted, given) {
            return fit;
        }
        match (wanted, given) {
            (Value::Unknown | Value::Outside(Self::ANY, _), Value::Outside(Self::ANY, _)) => EXACT,
            (Value::Unknown | Value::Outside(Self::ANY, _), _) => ANYTHING,
            (Value::Union(choices) | Value::All(choices), _) => choices
                .iter()
                .map(|it| self.fit(it, given))
                .max()
                .unwrap_or(UNSURE),
            (_, Value::Union(choices)) => choices
                .iter()
                .map(|it| self.fit(wanted, it))
                .min()
                .unwrap_or(UNSURE),
            (_, Value::All(parts)) => parts
                .iter()
                .map(|it| self.fit(wanted, it))
                .max()
                .unwrap_or(UNSURE),
            (_, Value::Literal(Literal::Null))
                if self
                    .primitive(wanted)
                    .is_some_and(|it| it != Literal::String) =>
            {
                ANYTHING
            }
            (_, Value::Unknown | Value::Literal(Literal::Null)) => UNSURE,
            (
                _,
                Value::Outside(Name::EMPTY, _) | Value::Literal(Literal::Other) | Value::Foreign(_),
            ) => {
                if class_of(wanted).is_some() {
                    ANYTHING
                } else {
                    UNSURE
                }
            }
            (_, Value::Outside(Self::ANY, _)) => {
                if self.is_dynamic() {
                    UNSURE
                } else {
                    MISMATCH
                }
            }
            (_, Value::Lambda(..) | Value::Named(_) | Value::Signature(_)) => {
                self.fit_of_function(wanted, given)
            }
            (Value::Instance(class, _), Value::Instance(actual, _)) => {
                self.fit_of_class(*class, *actual)
            }
            (Value::Instance(class, _), Value::Record(..))
                if self.definition(*class).kind == Kind::Interface =>
            {
                CONVERTIBLE
            }
            (Value::Instance(class, _), Value::Outside(..) | Value::Literal(_))
                if self.is_extended_to(given, *class) =>
            {
                CONVERTIBLE
            }
            (Value::Outside(name, _), Value::Instance(actual, _)) => {
                let lineage = self.lineage(*actual);
                let outside = lineage.iter().filter_map(|it| {
                    if let Value::Outside(name, _) = it {
                        Some(*name)
                    } else {
                        None
                    }
                });
                let may_be = self.primitive(wanted).is_none() && *name != SEQUENCE;
                outside
                    .map(|it| {
                        if it == *name {
                            CONVERTIBLE + 10
                        } else if may_be {
                            UNSURE - 5
                        } else {
                            MISMATCH
                        }
                    })
                    .max()
                    .unwrap_or(MISMATCH)
            }
            (Value::Outside(..) | Value::Literal(_), Value::Outside(..) | Value::Literal(_)) => {
                self.fit_of_outside(wanted, given)
            }
            (Value::Record(..), Value::Record(..) | Value::Instance(..))
            | (Value::Tuple(_), Value::Tuple(_))
            | (Value::Type(..), Value::Type(..)) => CONVERTIBLE,
            (Value::Outside(..), Value::Type(..) | Value::Tuple(_) | Value::Record(..))
                if self.primitive(wanted).is_none() =>
            {
                UNSURE
            }
            _ => MISMATCH,
        }
    }

    /// The conversions that only C and C++ have: of `char *`, and through a constructor.
    fn fit_in_c(&mut self, wanted: &Value, given: &Value) -> Option<Fit> {
        self.dialect.scoping.headers.then_some(())?;
        let is_chars = |it: &Value| matches!(it, Value::Outside(SEQUENCE, inner) if inner.first().and_then(|it| self.primitive(it)) == Some(Literal::Character));
        match (wanted, given) {
            (Value::Outside(name, _), _) if self.dialect.library.unconvertible.has(*name) => {
                Some(if wanted == given { EXACT } else { MISMATCH })
            }
            // Of the types that a value from outside may have, a string is the most common.
            (_, Value::Unknown | Value::Outside(Name::EMPTY, _))
                if self.primitive(wanted) == Some(Literal::String) =>
            {
                Some(UNSURE + 2)
            }
            (_, Value::Literal(Literal::String)) if is_chars(wanted) => Some(EXACT),
            // A variable's `char *` is known only as `char`.
            (_, Value::Outside(..)) if is_chars(wanted) && !is_chars(given) => {
                match self.primitive(given)? {
                    Literal::Character => Some(EXACT - 1),
                    _ => Some(MISMATCH),
                }
            }
            (Value::Outside(..), _)
                if is_chars(given) && self.primitive(wanted) == Some(Literal::String) =>
            {
                Some(CONVERTIBLE)
            }
            (Value::Instance(class, _), Value::Outside(..) | Value::Literal(Literal::String))
                if is_chars(given) || self.primitive(given) == Some(Literal::String) =>
            {
                let constructors = self.constructors_of(*class)?.symbols;
                let takes_it = constructors.into_iter().any(|it| {
                    let [only] = self.parameters(it) else {
                        return false;
                    };
                    let taken = self.value(it.file, only.annotation);
                    class_of(&taken).is_none() && self.fit(&taken, given) >= CONVERTIBLE
                });
                takes_it.then_some(ANYTHING)
            }
            _ => None,
        }
    }

    /// Whether the project makes a type from outside conform to one of its own.
    fn is_extended_to(&mut self, outside: &Value, interface: SymbolId) -> bool {
        let extensions: Vec<_> = self
            .outside_names(outside)
            .into_iter()
            .flat_map(|name| self.extensions_named(name, None, None))
            .collect();
        extensions.into_iter().any(|(file, index)| {
            let facts = self.facts(file);
            let bases = self.each(
                file,
                facts.list(facts.extensions[index as usize].bases),
                Self::instance,
            );
            bases
                .iter()
                .any(|base| self.seen_as(base, interface).is_some())
        })
    }

    fn fit_of_class(&mut self, wanted: SymbolId, actual: SymbolId) -> Fit {
        if wanted == actual {
            return EXACT;
        }
        match self.ancestors(actual).iter().position(|&it| it == wanted) {
            Some(distance) => EXACT - 1 - distance.min(30) as Fit,
            None => MISMATCH,
        }
    }

    fn fit_of_function(&mut self, wanted: &Value, given: &Value) -> Fit {
        // How many parameters a closure has, and whether it is `async`.
        let shape = match *given {
            Value::Lambda(file, term) => match self.facts(file).term(term) {
                Term::Lambda { parameters, result } => {
                    let facts = self.facts(file);
                    Some((
                        facts.list(parameters).len(),
                        matches!(facts.term(result), Term::Yielded(_)),
                    ))
                }
                _ => None,
            },
            _ => None,
        };
        match (self.signature(wanted), wanted) {
            (Some(parts), _) => {
                let is_awaited = matches!(parts.last(), Some(Value::Outside(name, _)) if self.dialect.calls.futures.has(*name));
                let (arity, is_async) = shape.unzip();
                CONVERTIBLE
                    + 2 * Fit::from(arity.is_some_and(|it| it + 1 == parts.len()))
                    + Fit::from(is_async == Some(is_awaited))
            }
            (None, Value::Outside(name, _))
                if self.primitive(wanted).is_none() && *name != SEQUENCE =>
            {
                UNSURE
            }
            _ => MISMATCH,
        }
    }

    fn fit_of_outside(&mut self, wanted: &Value, given: &Value) -> Fit {
        if let (Value::Outside(a, wanted_inner), Value::Outside(b, given_inner)) = (wanted, given) {
            match (a == b, wanted_inner.first(), given_inner.first()) {
                (true, Some(wanted), Some(given)) if *a == SEQUENCE => {
                    return self.fit(wanted, given);
                }
                (true, ..) => return EXACT,
                _ if self
                    .dialect
                    .library
                    .subtypes
                    .iter()
                    .any(|(base, heirs)| Name::of(base) == *a && heirs.has(*b)) =>
                {
                    return CONVERTIBLE + 10;
                }
                (false, ..)
                    if (*a == SEQUENCE || *b == SEQUENCE)
                        && !self.is_dynamic()
                        && self.dialect.scoping.calls_skip_variables =>
                {
                    return MISMATCH;
                }
                _ => {}
            }
        }
        match (self.primitive(wanted), self.primitive(given)) {
            (Some(a), Some(b)) if a == b => {
                // A literal has the first type listed for its kind.
                let mut usual = self
                    .dialect
                    .library
                    .literals
                    .values()
                    .filter_map(|names| names.iter().next());
                if usual.any(|usual| matches!(wanted, Value::Outside(name, _) if *name == usual)) {
                    EXACT - 1
                } else {
                    CONVERTIBLE + 10
                }
            }
            (
                Some(Literal::Integer | Literal::Float),
                Some(Literal::Character | Literal::Integer),
            ) => CONVERTIBLE,
            (Some(Literal::String), None) => ANYTHING - 10,
            (Some(_), _) => MISMATCH,
            (None, Some(_)) => ANYTHING - 10,
            (None, None) => UNSURE,
        }
    }
}
