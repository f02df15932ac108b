//! Turns one reference into edges.

use smallvec::SmallVec;

use super::calls::Call;
use super::value::{Named, Symbols, Value};
use super::{Question, Resolver, Want};
use crate::graph::table::Entry;
use crate::graph::{Confidence, EdgeKind, SymbolId, prefer};
use crate::syntax::{Key, Kind, Modifiers, Name, Reference, Term, Usage};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Referent {
    pub symbol: SymbolId,
    pub kind: EdgeKind,
    pub confidence: Confidence,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub targets: SmallVec<[Referent; 1]>,
    /// Nothing tells where it leads, not even that it leaves the project.
    pub is_undetermined: bool,
    /// The site names a key or a variable that only repeats the target's name.
    pub is_by_copy: bool,
}

impl Outcome {
    fn add(&mut self, symbol: SymbolId, kind: EdgeKind, is_certain: bool) {
        if self.targets.iter().all(|it| it.symbol != symbol) {
            let confidence = if is_certain {
                Confidence::Exact
            } else {
                Confidence::Likely
            };
            self.targets.push(Referent {
                symbol,
                kind,
                confidence,
            });
        }
    }
}

impl Resolver<'_> {
    pub(crate) fn site(&mut self, reference: &Reference) -> Outcome {
        self.cycles = 0;
        let (file, mut outcome) = (self.file, Outcome::default());
        let facts = self.facts(file);
        let place = match (reference.usage, facts.term(reference.term)) {
            (Usage::Call, Term::Call { .. } | Term::New { .. }) => {
                return self.call_site(reference);
            }
            (_, Term::Fixture { name, scope }) => self
                .fixture(file, facts.name(name), scope)
                .map_or(Value::Unknown, Value::symbol),
            (Usage::Import, _) => {
                let wants = [Want::Callable, Want::Type]
                    .map(|want| self.follow(file, reference.term, want));
                Value::union(wants.map(|it| self.default_export(&it)))
            }
            (Usage::Type | Usage::Base, _) => self.place(file, reference.term, Want::Type),
            _ => self.place(file, reference.term, Want::Value),
        };
        for named in place.choices().iter().filter_map(directly_named) {
            outcome.is_by_copy |= named.is_by_key;
            let mut symbols = named.symbols.clone();
            prefer(&mut symbols, |it| {
                !self.definition(it).modifiers.has(Modifiers::DECLARATION)
            });
            for symbol in symbols {
                if let Some(kind) = self.edge_kind(reference, symbol) {
                    outcome.add(symbol, kind, true);
                }
            }
        }
        if reference.usage == Usage::Type
            && outcome.targets.is_empty()
            && let Some(model) = self.model_named(reference.term)
        {
            outcome.add(model, EdgeKind::UsesType, true);
        }
        outcome
    }

    fn edge_kind(&mut self, reference: &Reference, target: SymbolId) -> Option<EdgeKind> {
        let (facts, kind) = (self.facts(self.file), self.definition(target).kind);
        Some(match reference.usage {
            Usage::Import => EdgeKind::Imports,
            Usage::Base => {
                let heir = facts
                    .definition_at(reference.span.start)
                    .map(|index| facts.definition(index).kind);
                if kind == Kind::Interface && heir != Some(Kind::Interface) {
                    EdgeKind::Implements
                } else {
                    EdgeKind::Extends
                }
            }
            _ if kind == Kind::Module && !self.dialect.members.open_classes => return None,
            Usage::Type if matches!(kind, Kind::Variable | Kind::Field) => EdgeKind::References,
            Usage::Type => EdgeKind::UsesType,
            Usage::Call => EdgeKind::Calls,
            Usage::Value if kind == Kind::Property => EdgeKind::Calls,
            Usage::Value => EdgeKind::References,
        })
    }

    fn call_site(&mut self, reference: &Reference) -> Outcome {
        let mut outcome = Outcome::default();
        let Some(call) = self.written_call(self.file, reference.term) else {
            return outcome;
        };
        let facts = self.facts(self.file);
        let is_keyword = matches!(
            facts.term(call.callee),
            Term::This(_) | Term::Super(_) | Term::SelfType(_) | Term::TypeOf(_)
        );
        // A local variable can hold an import under another name.
        if !is_keyword && facts.last_name_id(call.callee) != Some(reference.name) {
            return outcome;
        }
        outcome.is_by_copy = reference.is_destructured;
        let callee = self.callee(call);
        let is_constructing =
            is_keyword || self.dialect.members.factory.has(facts.name(reference.name));
        for choice in callee.choices() {
            match directly_named(choice) {
                // What is called is the variable's copy of the field.
                Some(named) if reference.is_destructured && !self.is_code(named.symbols[0]) => {
                    outcome.add(named.symbols[0], EdgeKind::References, true)
                }
                Some(named) => self.add_called(named, call, &mut outcome),
                None if is_constructing => self.add_constructed(choice, call, &mut outcome),
                None => {}
            }
        }
        if outcome.targets.is_empty()
            && let Some(Value::Named(field)) = self.accessed_field(call)
        {
            outcome.add(field.symbols[0], EdgeKind::References, true);
            return outcome;
        }
        if outcome.targets.is_empty() && self.dialect.members.extensions_by_name {
            if let Some((extensions, call)) = self.extensions_called_plainly(call) {
                self.add_called(&extensions, call, &mut outcome);
                return outcome;
            }
            // The receiver may derive from the extended type, though both lie outside the project.
            if matches!(callee, Value::Outside(..) | Value::Foreign(_))
                && let Some(only) = self.guess(facts.name(reference.name), call)
                && self.may_extend_receiver(only, call)
            {
                outcome.add(only, EdgeKind::Calls, false);
            }
        }
        if !callee.is_known() && !is_keyword {
            self.cycles = 0;
            match self.guess(facts.name(reference.name), call) {
                Some(only) => outcome.add(only, EdgeKind::Calls, false),
                None => outcome.is_undetermined = true,
            }
        }
        outcome
    }

    fn add_called(&mut self, named: &Named, call: Call, outcome: &mut Outcome) {
        outcome.is_by_copy |= named.is_by_key;
        if self.is_code(named.symbols[0]) {
            let (mut symbols, is_certain) = self.called(named, call);
            if self.dialect.markup.is_some() && self.dialect.scoping.bare_calls {
                // A word that gives a helper too few arguments is a variable which the template was given.
                symbols.retain(|it| !call.arguments.is_empty() || self.takes_count(*it, call));
            }
            return symbols
                .into_iter()
                .for_each(|it| outcome.add(it, EdgeKind::Calls, is_certain));
        }
        let type_arguments = match self.facts(call.file).term(call.callee) {
            Term::Generic { arguments, .. } => self.facts(call.file).list(arguments).len(),
            _ => 0,
        };
        for symbol in self.of_arity(named, type_arguments) {
            // `List<T>` is not the project's own `List`.
            if type_arguments > 0
                && self.dialect.members.extensions_by_name
                && self.parameter_names(symbol).is_empty()
            {
                continue;
            }
            if let Some(function) = self.destructured(symbol) {
                outcome.is_by_copy = true;
                self.add_called(&function, call, outcome);
                continue;
            }
            // `T(x)` converts where `T` cannot be constructed.
            let kind = if matches!(self.definition(symbol).kind, Kind::Type | Kind::Module) {
                EdgeKind::UsesType
            } else {
                EdgeKind::Calls
            };
            outcome.add(symbol, kind, true);
        }
    }

    /// The function behind `const { save } = useStore()` at the top of this file.
    fn destructured(&mut self, variable: SymbolId) -> Option<Named> {
        let (facts, definition) = (self.facts(variable.file), self.definition(variable));
        let is_taken = variable.file == self.file
            && definition.kind == Kind::Variable
            && matches!(facts.term(definition.value), Term::Member { name, .. } if name == definition.name);
        let place =
            is_taken.then(|| self.place(variable.file, definition.value, Want::Callable))?;
        directly_named(&place)
            .filter(|it| self.is_code(it.symbols[0]))
            .cloned()
    }

    /// Whether a call of a class runs this one of its overloaded constructors.
    pub(crate) fn runs_constructor(
        &mut self,
        site: &Reference,
        class: SymbolId,
        constructor: SymbolId,
    ) -> bool {
        self.cycles = 0;
        let Some(call) = self.written_call(self.file, site.term) else {
            return true;
        };
        let all = Named {
            symbols: self.graph.constructors(class).into(),
            ..Named::default()
        };
        let mut chosen = self.choose(&all, call);
        chosen.retain(|it| self.takes_count(*it, call));
        // If none fits, the class's own header is meant, or else the call is broken.
        match chosen.is_empty() {
            true => self.parameters(class).is_empty(),
            false => chosen
                .into_iter()
                .any(|it| self.has_same_parameters(it, constructor)),
        }
    }

    /// `super(...)`, `this(...)`, `cls(...)` and `Class.new`.
    fn add_constructed(&mut self, callee: &Value, call: Call, outcome: &mut Outcome) {
        let class = match (callee, self.concrete(callee)) {
            (Value::Super(class), _) => match self.overridden_by_caller(*class, call) {
                Some(Value::Named(method)) => return self.add_called(&method, call, outcome),
                _ if self.dialect.scoping.bare_calls => None,
                _ => self
                    .supertypes(*class)
                    .into_iter()
                    .next()
                    .filter(|&it| self.definition(it).kind != Kind::Interface),
            },
            (Value::Type(class, _), _) => Some(*class),
            (_, Value::Instance(class, _)) if self.dialect.members.overloads => Some(class),
            _ => None,
        };
        if let Some(class) = class {
            // Rust's `Self(..)` runs no code.
            outcome.add(
                class,
                if self.is_rust() {
                    EdgeKind::UsesType
                } else {
                    EdgeKind::Calls
                },
                true,
            );
        }
    }

    /// The only method that a call on an unknown receiver can mean, if its name is distinctive.
    fn guess(&mut self, name: Name, call: Call) -> Option<SymbolId> {
        let facts = self.facts(call.file);
        let Term::Member { .. } = facts.term(facts.called(call.callee)) else {
            return None;
        };
        if self.dialect.library.common_methods.has(name) {
            return None;
        }
        let Value::Named(only) = self.answer(Question::Guess(name), |this| {
            let only = this.only_method(name);
            only.and_then(|it| Value::named(it, Default::default()))
                .unwrap_or_default()
        }) else {
            return None;
        };
        let [only] = self.choose(&only, call)[..] else {
            return None;
        };
        let is_visible =
            only.file == call.file || !self.definition(only).modifiers.has(Modifiers::PRIVATE);
        let is_shipped = !self.graph.is_test_file(only.file) || self.graph.is_test_file(call.file);
        // `helpers.money(1)` names the folder, and `row.tag` does not.
        let path = self.graph.path(only.file);
        let receiver = facts
            .receiver(call.callee)
            .and_then(|it| facts.last_name_id(facts.called(it)));
        let is_out_of_reach = only.file != call.file
            && self.language.frameworks().receiverless_paths.matches(path)
            && receiver.is_none_or(|it| !path.contains(&format!("/{}/", facts.text(it))));
        (is_visible
            && is_shipped
            && !is_out_of_reach
            && self.can_be_member(only)
            && self.takes_count(only, call))
        .then_some(only)
    }

    /// The one member of this name, the one that all others override, or the overloads of one extension.
    fn only_method(&mut self, name: Name) -> Option<Symbols> {
        /// A name in more files than this is not distinctive.
        const MOST_FILES: usize = 12;
        let files = Some(self.files_defining(Key::method(name)))
            .filter(|files| files.len() <= MOST_FILES)?;
        let mut methods = Symbols::new();
        for file in files {
            let facts = self.facts(file);
            for entry in self.table(file).anywhere(name) {
                match entry {
                    Entry::Definition(index)
                        if facts.definition(index).kind == Kind::Method
                            && (self.is_dynamic()
                                || !facts.definition(index).modifiers.has(Modifiers::STATIC)
                                || (self.dialect.members.extensions_by_name
                                    && facts.definition(index).extension.is_some())) =>
                    {
                        methods.push(SymbolId { file, index })
                    }
                    Entry::Definition(index)
                        if facts.definition(index).kind == Kind::Field && self.is_dynamic() =>
                    {
                        return None;
                    }
                    Entry::Field(_) => return None,
                    _ => {}
                }
            }
        }
        let all = methods.clone();
        methods.retain(|it| all.len() == 1 || self.overridden(*it).is_empty());
        if self.is_dynamic() && methods.iter().all(|it| it.file == methods[0].file) {
            prefer(&mut methods, |it| {
                !self.definition(it).modifiers.has(Modifiers::DECLARATION)
            });
        }
        let are_overloads = self.dialect.members.extensions_by_name
            && methods
                .iter()
                .all(|&it| it.file == methods[0].file && self.definition(it).extension.is_some());
        (methods.len() == 1 || are_overloads).then_some(methods)
    }
}

fn directly_named(value: &Value) -> Option<&Named> {
    match value {
        Value::Named(named) if !named.is_indirect => Some(named),
        _ => None,
    }
}
