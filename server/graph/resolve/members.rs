//! Finds a member of a value.

use super::heritage::class_of;
use super::value::{Bindings, SELF, Symbols, Value, Values};
use super::{Question, Resolver, Want};
use crate::graph::table::{Entry, Holder, Table};
use crate::graph::{FileId, SymbolId, prefer};
use crate::syntax::{FileFacts, Key, Kind, List, Modifiers, Name, Scope, Term, TermId};

/// How many wrappers, spreads and aliases one search passes through.
const MOST_STEPS: u8 = 6;

#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub name: Name,
    pub want: Want,
    steps: u8,
}

impl Search {
    fn next(self) -> Option<Self> {
        (self.steps < MOST_STEPS).then_some(Self {
            steps: self.steps + 1,
            ..self
        })
    }
}

impl Resolver<'_> {
    /// A member, or else whether it is known to lie outside the project.
    pub(super) fn member(&mut self, object: &Value, name: Name, want: Want) -> Value {
        let found = self.find_member(object, name, want);
        if let Some(found) = found.or_else(|| self.manager(object, name)) {
            return found;
        }
        match object {
            // An iterator stands for what it points to, and a map for its own entries.
            Value::Foreign(outer)
                if self.dialect.library.element_types.has(name) && !outer.arguments.is_empty() =>
            {
                match self.is_map(outer.name) {
                    true => Value::Outside(outer.name, outer.arguments.clone()),
                    false => outer.arguments[0].clone(),
                }
            }
            Value::Foreign(outer) => self
                .global_member(outer.name, name, want)
                .unwrap_or_else(|| Value::foreign(name, outer.name)),
            Value::Module(_) if !self.is_dynamic() => Value::foreign(name, Name::EMPTY),
            _ if want == Want::Value && self.dialect.library.metatype_methods.has(name) => {
                self.type_of(object)
            }
            _ if !self.is_closed(object) => Value::Unknown,
            _ if want == Want::Value => self.library_member(object, name),
            _ => Value::outside(),
        }
    }

    /// A member that the project declares for a global object, as `interface Window` does.
    fn global_member(&mut self, object: Name, name: Name, want: Want) -> Option<Value> {
        let mut globals = self.dialect.library.global_objects.iter();
        let interface = Name::of(globals.find(|it| Name::of(it.0) == object)?.1);
        let files = self.files_defining(Key::name(interface));
        files.into_iter().find_map(|file| {
            let facts = self.facts(file);
            let mut namesakes = (0..)
                .zip(&facts.definitions)
                .filter(|(_, it)| it.kind == Kind::Interface && facts.name(it.name) == interface);
            namesakes.find_map(|(index, _)| {
                let global = Value::Instance(SymbolId { file, index }, Values::default());
                self.find_member(&global, name, want)
            })
        })
    }

    /// Whether a member that was not found on a value cannot be one of the project's.
    pub(super) fn is_closed(&mut self, object: &Value) -> bool {
        match &self.concrete(object) {
            Value::Unknown | Value::Record(..) => false,
            Value::Super(_) => true,
            Value::Outside(name, _) => *name != Self::ANY || !self.is_dynamic(),
            Value::Union(choices) => choices.iter().all(|it| self.is_closed(it)),
            Value::All(parts) => parts.iter().any(|it| self.is_closed(it)),
            Value::Instance(class, _) | Value::Type(class, _) if self.is_dynamic() => self
                .lineage(*class)
                .iter()
                .any(|it| matches!(it, Value::Outside(name, _) if *name != Self::ANY)),
            other => other.is_known(),
        }
    }

    pub(super) fn find_member(&mut self, object: &Value, name: Name, want: Want) -> Option<Value> {
        let search = Search {
            name,
            want,
            steps: 0,
        };
        let asked = match object {
            Value::Instance(class, arguments) if arguments.is_empty() => {
                (*class, false, name, want)
            }
            Value::Type(class, arguments) if arguments.is_empty() => (*class, true, name, want),
            _ => return self.search(object, search),
        };
        if let Some(known) = self.members.get(&asked).filter(|_| !self.has_given_up()) {
            return known.clone();
        }
        let cycles = self.cycles;
        let found = self.search(object, search);
        if self.is_settled(cycles) {
            self.members.insert(asked, found.clone());
        }
        found
    }

    fn search(&mut self, object: &Value, search: Search) -> Option<Value> {
        let Search { name, want, .. } = search;
        if name == Name::known("super") && self.dialect.scoping.path_keywords.has(name) {
            return self.module_above(object);
        }
        match object {
            Value::Module(module) => self.module_member(module, name, want),
            Value::Type(module, _)
                if self.definition(*module).kind == Kind::Module
                    && !self.dialect.members.open_classes =>
            {
                self.exported(module.file, Scope::of(module.index), name, want)
            }
            Value::Type(class, arguments) if self.definition(*class).kind == Kind::Type => {
                match self.instantiate(object, arguments) {
                    Value::Instance(same, _) if same == *class => {
                        self.search_class(*class, arguments, object, search)
                    }
                    aliased => self.search(&aliased, search.next()?),
                }
            }
            Value::Type(class, arguments) | Value::Instance(class, arguments) => {
                self.search_class(*class, arguments, object, search)
            }
            Value::Super(class) => {
                let lineage = self.lineage(*class);
                self.search_lineage(
                    &lineage,
                    &Value::Instance(*class, Values::default()),
                    search,
                )
            }
            Value::Parameter(..) => match self.concrete(object) {
                Value::Instance(class, arguments) => {
                    self.search_class(class, &arguments, object, search)
                }
                bound => self
                    .search(&bound, search.next()?)
                    .or_else(|| self.blanket_member(object, search)),
            },
            Value::Record(file, entries) => self.search_record(*file, *entries, search),
            Value::All(parts) => parts.iter().find_map(|part| self.search(part, search)),
            Value::Union(choices) => {
                let found: Vec<Value> = choices
                    .iter()
                    .filter_map(|choice| self.search(choice, search))
                    .collect();
                (!found.is_empty()).then(|| Value::union(found))
            }
            Value::Named(function) if self.is_dynamic() => {
                self.search_class(function.symbols[0], &Values::default(), object, search)
            }
            Value::Outside(..) | Value::Foreign(_) | Value::Literal(_) => {
                self.foreign_extension_member(object, search)
            }
            _ => None,
        }
    }

    fn search_class(
        &mut self,
        class: SymbolId,
        arguments: &Values,
        receiver: &Value,
        search: Search,
    ) -> Option<Value> {
        let this = Value::Instance(class, arguments.clone());
        let definition = self.definition(class);
        let may_overload = self.dialect.members.overloads && search.want != Want::Type;
        let is_own_final = !may_overload && definition.kind != Kind::Variant;
        if is_own_final
            && let Some(found) = self
                .search_lineage(std::slice::from_ref(&this), receiver, search)
                .filter(|it| self.is_definite(it))
        {
            return Some(found);
        }
        let bindings = self.bind_parameters(class, arguments);
        let mut lineage: Vec<Value> = self
            .lineage(class)
            .iter()
            .map(|it| it.substitute(&bindings))
            .collect();
        // An enum constant has its enum's type, whatever its body overrides.
        lineage.insert(
            if definition.kind == Kind::Variant && !matches!(receiver, Value::Parameter(..)) {
                lineage.len()
            } else {
                0
            },
            this.clone(),
        );
        self.search_lineage(&lineage, receiver, search)
            .or_else(|| self.embedded(&lineage, search.name))
            .or_else(|| self.nested(class, search.name, search.want))
            .or_else(|| self.through_wrapper(&this, search))
            .or_else(|| self.blanket_member(receiver, search))
    }

    /// Whether no ancestor can say more about a member that was found.
    fn is_definite(&mut self, found: &Value) -> bool {
        let Value::Named(named) = found else {
            return false;
        };
        let definition = self.definition(named.symbols[0]);
        !named.is_indirect
            && (!self.is_dynamic()
                || definition.kind != Kind::Field
                || definition.modifiers.has(Modifiers::ANNOTATED))
    }

    /// The first definition among some instances; all of them where they may be overloads; and for
    /// a field without a type, whatever any of them assigns to it.
    pub(super) fn search_lineage(
        &mut self,
        lineage: &[Value],
        receiver: &Value,
        search: Search,
    ) -> Option<Value> {
        let (mut symbols, mut bindings) = (Symbols::new(), Bindings::new());
        for instance in self.worth_searching(lineage, Key::name(search.name)) {
            let (own, own_bindings) = self.own_members(instance, search.name, search.want);
            symbols.extend(
                own.into_iter()
                    .filter(|it| !symbols.contains(it))
                    .collect::<Symbols>(),
            );
            bindings.extend(own_bindings);
            if symbols
                .first()
                .is_some_and(|&it| !self.dialect.members.overloads || !self.is_code(it))
            {
                break;
            }
        }
        if !self.dialect.members.overloads {
            let is_on_type = matches!(receiver, Value::Type(..));
            prefer(&mut symbols, |it| {
                self.definition(it).modifiers.has(Modifiers::STATIC) == is_on_type
            });
        }
        let this = match receiver {
            Value::Type(class, arguments) => Value::Instance(*class, arguments.clone()),
            other => other.clone(),
        };
        bindings.push((SELF, this));
        let defined = Value::named(symbols, bindings);
        if defined.as_ref().is_some_and(|it| self.is_definite(it)) {
            return defined;
        }
        let assigned: Vec<Value> = self
            .worth_searching(lineage, Key::field(search.name))
            .iter()
            .flat_map(|it| self.assigned(it, search.name))
            .collect();
        (defined.is_some() || !assigned.is_empty())
            .then(|| Value::union(defined.into_iter().chain(assigned)))
    }

    /// None of a long lineage, if no file has the key at all.
    fn worth_searching<'v>(&mut self, lineage: &'v [Value], key: Key) -> &'v [Value] {
        let is_in_vain = lineage.len() > 2 && self.graph.is_complete() && !self.is_defined(key);
        if is_in_vain { &[] } else { lineage }
    }

    /// The values that a class's methods assign to a field.
    fn assigned(&mut self, instance: &Value, name: Name) -> Vec<Value> {
        /// Later assignments rarely bring another type.
        const MOST: usize = 4;
        let Some(class) = class_of(instance) else {
            return Vec::new();
        };
        let mut values = Vec::new();
        for part in self.parts_with(class, name) {
            let (facts, holder) = (self.facts(part.file), Holder::Scope(Scope::of(part.index)));
            let term = |entry| match entry {
                Entry::Field(index) => Some(facts.fields[index as usize].value),
                _ => None,
            };
            let entries = self.table(part.file).get(holder, name).take(MOST);
            let terms: Vec<TermId> = entries.filter_map(term).collect();
            if !terms.is_empty() {
                // One question for all, or `a = a.next` would try them in every order.
                let held = self.answer(Question::Assigned(part, name), |this| {
                    Value::Tuple(this.each(part.file, &terms, Self::value))
                });
                let bindings = self.bind_parameters(class, instance.inner());
                let each = if held.is_known() {
                    held.inner()
                } else {
                    held.choices()
                };
                values.extend(each.iter().map(|it| it.substitute(&bindings).indirect()));
            }
        }
        values
    }

    /// What a type itself defines under a name, in its body or in extensions.
    pub(super) fn own_members(
        &mut self,
        instance: &Value,
        name: Name,
        want: Want,
    ) -> (Symbols, Bindings) {
        let Some(class) = class_of(instance) else {
            return Default::default();
        };
        let mut symbols = Symbols::new();
        for part in self.parts_with(class, name) {
            let table = self.table(part.file);
            let shared = table
                .get(Holder::Scope(Scope::of(part.index)), Table::SHARED)
                .filter_map(Entry::definition);
            for holder in std::iter::once(part.index).chain(shared) {
                let indices = table
                    .get(Holder::Scope(Scope::of(holder)), name)
                    .filter_map(Entry::definition);
                symbols.extend(indices.map(|index| SymbolId { index, ..part }));
            }
        }
        let mut bindings = Bindings::new();
        for (file, index) in self.extensions_with(class, name) {
            symbols.extend(self.extension_members(file, index, instance, name, &mut bindings));
        }
        self.keep_members(&mut symbols, want);
        if !symbols.is_empty() {
            bindings.extend(self.bind_parameters(class, instance.inner()));
        }
        (symbols, bindings)
    }

    fn keep_members(&mut self, symbols: &mut Symbols, want: Want) {
        if want == Want::Callable && self.dialect.members.separate_fields {
            symbols.retain(|it| self.definition(*it).kind != Kind::Field);
        }
        symbols.retain(|it| !self.definition(*it).modifiers.has(Modifiers::EXPLICIT));
        self.keep_wanted(symbols, want);
    }

    /// Go: an embedded type is also a field of its own name.
    fn embedded(&mut self, lineage: &[Value], name: Name) -> Option<Value> {
        let mut ancestors = lineage
            .iter()
            .skip(1)
            .filter(|_| self.dialect.members.structural);
        ancestors
            .find(|it| match it {
                Value::Instance(class, _) => Name::of(self.graph.symbol(*class).name()) == name,
                Value::Outside(outside, _) => *outside == name,
                _ => false,
            })
            .cloned()
    }

    /// A class or constant inside an open class, which any file can add.
    pub(super) fn nested(&mut self, class: SymbolId, name: Name, want: Want) -> Option<Value> {
        let namespace = self
            .dialect
            .members
            .open_classes
            .then(|| self.table(class.file).namespace(Scope::of(class.index)))?;
        let own = self
            .own_members(&Value::Instance(class, Values::default()), name, want)
            .0;
        Value::named(own.into_iter().take(1).collect(), Bindings::new())
            .or_else(|| self.namespace_member(namespace, name, want, class.file))
    }

    /// A member of what a smart pointer points to, or of what a Go type is defined as.
    fn through_wrapper(&mut self, wrapper: &Value, search: Search) -> Option<Value> {
        let (class, next) = (class_of(wrapper)?, search.next()?);
        let definition = self.definition(class);
        if definition.kind == Kind::Type && search.want != Want::Callable {
            let underlying = self.value(class.file, definition.value);
            return self.search(&underlying, next);
        }
        let dereference = &self.dialect.members.dereference;
        let inner = (!dereference.has(search.name) && search.want != Want::Type)
            .then(|| self.returned_by_any(wrapper, dereference))??;
        self.search(&inner, next)
    }

    fn search_record(&mut self, file: FileId, entries: List, search: Search) -> Option<Value> {
        let facts = self.facts(file);
        let entries = facts
            .list(entries)
            .iter()
            .filter_map(|&entry| match facts.term(entry) {
                Term::Named { name, value } => Some((facts.name(name), value)),
                _ => None,
            });
        if let Some((_, value)) = entries.clone().find(|(name, _)| *name == search.name) {
            let place = self.place(file, value, search.want);
            return Some(
                if facts.last_name(value) == Some(search.name)
                    && !matches!(facts.term(value), Term::Instance(_))
                {
                    if is_key_its_name(facts, value) {
                        place
                    } else {
                        place.by_key()
                    }
                } else {
                    self.load(place).indirect()
                },
            );
        }
        let next = search.next()?;
        entries
            .filter(|(name, _)| *name == Name::EMPTY)
            .find_map(|(_, spread)| {
                let spread = self.value(file, spread);
                self.search(&spread, next)
            })
    }
}

/// Whether the key of an object's entry is the name of what it holds, and no mere copy of that name:
/// the entry defines it, or is one of a CommonJS module's exports.
fn is_key_its_name(facts: &FileFacts, value: TermId) -> bool {
    let is_defined_here = matches!(facts.term(value), Term::Definition(index) if {
        let definition = facts.definition(index);
        definition.kind != Kind::Function && !definition.modifiers.has(Modifiers::HANDED_OUT)
    });
    is_defined_here || facts.is_exported_as_is(value)
}
