//! Gives each argument of a call to a parameter, as the language would.

use crate::graph::Symbol;
use crate::syntax::{FileFacts, Kind, Name, Parameter, Passing, Term, TermId};

/// A way to read the arguments that a call has written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// A closure at the end goes to the last parameter, or in Ruby to none.
    TrailingClosure,
    Plain,
    /// The first is the receiver: `Cart.total(cart)`.
    ReceiverFirst,
}

impl Reading {
    pub(super) const ALL: [Self; 3] = [Self::TrailingClosure, Self::Plain, Self::ReceiverFirst];
}

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub facts: &'a FileFacts,
    pub terms: &'a [TermId],
}

/// For each argument, the position of its parameter if it has one.
pub(super) type Binding = Vec<Option<usize>>;

impl<'a> Arguments<'a> {
    /// `None` if the term is no call.
    pub(super) fn of(facts: &'a FileFacts, term: TermId) -> Option<Self> {
        let terms = facts.arguments(term)?;
        Some(Self { facts, terms })
    }

    pub(super) fn has_spread(self) -> bool {
        (self.terms.iter()).any(|&it| self.facts.is_spread(it))
    }

    pub(super) fn name(self, position: usize) -> Option<&'a str> {
        match self.facts.term(self.terms[position]) {
            Term::Named { name, .. } => Some(self.facts.text(name)),
            _ => None,
        }
    }

    /// The first reading by which they fit a function.
    pub(super) fn reading_for(self, function: Symbol<'_>) -> Option<(Reading, Binding)> {
        let bind = |reading| Some((reading, self.bind(function, reading).ok()?));
        Reading::ALL.into_iter().find_map(bind)
    }

    /// The error says, in words, why they do not fit.
    pub(super) fn bind(self, function: Symbol<'_>, reading: Reading) -> Result<Binding, String> {
        let parameters = function.facts.parameters(function.definition);
        let dialect = self.facts.language.dialect();
        let mut binding: Binding = vec![None; self.terms.len()];
        let mut pending = 0..self.terms.len();
        let last = self.terms.last().map(|&it| self.facts.term(it));
        match reading {
            Reading::Plain => {}
            Reading::ReceiverFirst if function.kind() == Kind::Function => {
                return Err(String::new());
            }
            Reading::ReceiverFirst => _ = pending.next().ok_or_else(String::new)?,
            Reading::TrailingClosure if !matches!(last, Some(Term::Lambda { .. })) => {
                return self.bind(function, Reading::Plain);
            }
            Reading::TrailingClosure if dialect.calls.hashes_and_blocks => pending.end -= 1,
            Reading::TrailingClosure
                if !dialect.scoping.implicit_parameter.is_empty() && !parameters.is_empty() =>
            {
                pending.end -= 1;
                binding[pending.end] = Some(parameters.len() - 1);
            }
            Reading::TrailingClosure => {}
        }
        let takes_names = parameters.iter().any(|it| it.passing == Passing::ByName);
        let (mut next, mut is_in_hash, mut is_after_spread) = (0, false, false);
        for position in pending {
            let name = self.name(position);
            is_after_spread |= self.facts.is_spread(self.terms[position]);
            let taken = match name {
                _ if dialect.members.labels => Some(by_label(function, name, &mut next)?),
                Some(_) if dialect.calls.hashes_and_blocks && !takes_names => {
                    if std::mem::replace(&mut is_in_hash, true) {
                        continue;
                    }
                    self.by_position(parameters, &mut next)?
                }
                Some(name) => {
                    let taken = by_name(function, name)?;
                    next = next.max(taken + usize::from(!parameters[taken].is_variadic));
                    Some(taken)
                }
                None if is_after_spread => None,
                None => self.by_position(parameters, &mut next)?,
            };
            if let Some(at) = taken
                && !parameters[at].is_variadic
                && binding.contains(&taken)
            {
                return Err(format!("{} gets two arguments", label(function, at)));
            }
            binding[position] = taken;
        }
        let is_missing = |&at: &usize| parameters[at].is_required() && !binding.contains(&Some(at));
        match (0..parameters.len()).find(is_missing) {
            Some(at) if !is_after_spread => {
                Err(format!("{} gets no argument", label(function, at)))
            }
            _ => Ok(binding),
        }
    }

    fn by_position(
        self,
        parameters: &[Parameter],
        next: &mut usize,
    ) -> Result<Option<usize>, String> {
        let is_positional =
            |it: &Parameter| !matches!(it.passing, Passing::ByName | Passing::Block);
        let language = self.facts.language;
        let lenient = &language.dialect().calls.extra_arguments_in;
        match (*next..parameters.len()).find(|&at| is_positional(&parameters[at])) {
            Some(at) => {
                // Ruby can require further arguments after a list, which then takes what is left.
                let is_list = parameters[at].is_variadic
                    && !(parameters[at + 1..].iter())
                        .any(|it| is_positional(it) && it.is_required());
                *next = at + usize::from(!is_list);
                Ok(Some(at))
            }
            None if lenient.has(Name::of(language.name())) => Ok(None),
            None => Err("it gets too many arguments".to_owned()),
        }
    }
}

fn by_name(function: Symbol<'_>, name: &str) -> Result<usize, String> {
    let parameters = function.facts.parameters(function.definition);
    let is_ruby_like = function.facts.language.dialect().calls.hashes_and_blocks;
    let is_named = |it: &Parameter| {
        let takes_name =
            it.passing == Passing::ByName || (it.passing == Passing::Either && !is_ruby_like);
        takes_name && function.facts.text(it.name).trim_start_matches('$') == name
    };
    let takes_rest = |it: &Parameter| it.is_variadic && it.passing == Passing::ByName;
    (parameters.iter().position(is_named))
        .or_else(|| parameters.iter().position(takes_rest))
        .ok_or_else(|| format!("it takes no argument named `{name}`"))
}

/// Swift's labels come in order, and only a parameter with a default can be passed over.
fn by_label(function: Symbol<'_>, name: Option<&str>, next: &mut usize) -> Result<usize, String> {
    let parameters = function.facts.parameters(function.definition);
    if name.is_none() && *next > 0 && parameters[*next - 1].is_variadic {
        return Ok(*next - 1);
    }
    for (at, parameter) in parameters.iter().enumerate().skip(*next) {
        if function.facts.text(parameter.name) == name.unwrap_or("_") {
            *next = at + 1;
            return Ok(at);
        }
        if parameter.is_required() {
            return Err(format!("{} gets no argument", label(function, at)));
        }
    }
    Err(
        name.map_or("it gets too many arguments".to_owned(), |name| {
            format!("it takes no argument named `{name}`")
        }),
    )
}

/// A parameter by its name, or by its position if that says more.
pub(super) fn label(function: Symbol<'_>, position: usize) -> String {
    let parameter = function.facts.parameters(function.definition)[position];
    match function.facts.text(parameter.name) {
        name if matches!(name, "" | "_") || name.contains(['{', '[', '(']) => {
            format!("parameter {}", position + 1)
        }
        name => format!("`{name}`"),
    }
}
