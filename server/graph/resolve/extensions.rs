//! Finds the members that extensions give a type, the project's own or not.

use super::calls::Call;
use super::members::Search;
use super::value::{Bindings, Named, SELF, Symbols, Value};
use super::{Resolver, Want};
use crate::graph::table::{Entry, Holder};
use crate::graph::{FileId, SymbolId, prefer};
use crate::syntax::{Import, Name, Scope, Term};

impl Resolver<'_> {
    pub(super) fn extension_members(
        &mut self,
        file: FileId,
        extension: u32,
        receiver: &Value,
        name: Name,
        bindings: &mut Bindings,
    ) -> Symbols {
        let indices = self
            .table(file)
            .get(Holder::Extension(extension), name)
            .filter_map(Entry::definition);
        let members: Symbols = indices
            .map(|index| SymbolId { file, index })
            .filter(|&it| self.can_be_member(it))
            .collect();
        if !members.is_empty() {
            let target = self.extension_target(file, extension);
            self.unify(&target, receiver, bindings);
        }
        members
    }

    /// To Java, a Kotlin extension is only a static function.
    pub(super) fn can_be_member(&mut self, method: SymbolId) -> bool {
        self.dialect.members.imported_extensions
            || self.definition(method).extension.is_none()
            || !self
                .facts(method.file)
                .language
                .dialect()
                .members
                .imported_extensions
    }

    /// Whether a method extends a type that the receiver of a call, which is from outside, may have.
    pub(super) fn may_extend_receiver(&mut self, method: SymbolId, call: Call) -> bool {
        let receiver = self.facts(call.file).receiver(call.callee);
        let Some((index, receiver)) = self.definition(method).extension.zip(receiver) else {
            return false;
        };
        let is_named = matches!(self.value(call.file, receiver), Value::Outside(name, _) if name != Name::EMPTY);
        match self.extension_target(method.file, index) {
            // Nothing derives from a string or a number.
            target @ Value::Outside(..) => !is_named || self.primitive(&target).is_none(),
            target => matches!(target, Value::Parameter(..)),
        }
    }

    /// The extensions that `Texts.Trim(text)` names through their class, and the call less its receiver.
    pub(super) fn extensions_called_plainly<'c>(
        &mut self,
        call: Call<'c>,
    ) -> Option<(Named, Call<'c>)> {
        let facts = self.facts(call.file);
        let (class, name) = match facts.term(facts.called(call.callee)) {
            Term::Member { object, name } => match self.value(call.file, object) {
                Value::Type(class, _) => (class, name),
                _ => return None,
            },
            Term::Name { name, scope } => {
                let index = facts
                    .ancestry(scope)
                    .find(|&it| facts.definition(it).kind.is_type())?;
                (
                    SymbolId {
                        file: call.file,
                        index,
                    },
                    name,
                )
            }
            _ => return None,
        };
        let home = self.facts(class.file);
        let namesakes = self
            .table(class.file)
            .anywhere(facts.name(name))
            .filter_map(Entry::definition);
        let is_meant = |&index: &u32| {
            let definition = home.definition(index);
            definition.parent == Scope::of(class.index) && definition.extension.is_some()
        };
        let symbols: Symbols = namesakes
            .filter(is_meant)
            .map(|index| SymbolId { index, ..class })
            .collect();
        let arguments = call.arguments.get(1..).filter(|_| !symbols.is_empty())?;
        Some((
            Named {
                symbols,
                ..Named::default()
            },
            Call { arguments, ..call },
        ))
    }

    /// The names that the type of a value from outside may have.
    pub(super) fn outside_names(&self, object: &Value) -> Vec<Name> {
        match object {
            Value::Outside(name, _) if *name != Name::EMPTY => vec![*name],
            Value::Foreign(foreign) => vec![foreign.name],
            Value::Literal(literal) => self
                .dialect
                .library
                .literals
                .iter()
                .filter(|(kind, _)| *literal == (**kind).into())
                .flat_map(|(_, names)| names.iter())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A member that the project adds to a type from outside.
    pub(super) fn foreign_extension_member(
        &mut self,
        object: &Value,
        search: Search,
    ) -> Option<Value> {
        let names = self.outside_names(object);
        let (mut symbols, mut bindings) = (Symbols::new(), Bindings::new());
        for name in names
            .into_iter()
            .filter(|_| !self.is_dynamic())
            .collect::<Vec<_>>()
        {
            for (file, index) in self.extensions_named(name, None, Some(search.name)) {
                if !matches!(self.extension_target(file, index), Value::Instance(..)) {
                    symbols.extend(self.extension_members(
                        file,
                        index,
                        object,
                        search.name,
                        &mut bindings,
                    ));
                }
            }
        }
        prefer(&mut symbols, |it| self.is_imported(it));
        // A module's own extension hides one with the same parameters in another.
        let home = self.file;
        let mut nearest = symbols.clone();
        self.keep_nearest(&mut nearest, home);
        symbols.retain(|it| {
            nearest.contains(it)
                || !nearest
                    .iter()
                    .any(|&near| self.has_same_parameters(near, *it))
        });
        bindings.push((SELF, object.clone()));
        Value::named(symbols, bindings)
    }

    /// Whether this resolver's file imports a definition by name, or else shares its package.
    fn is_imported(&mut self, symbol: SymbolId) -> bool {
        let (own, other) = (self.facts(self.file), self.facts(symbol.file));
        let package = other.text(other.package);
        let names_it = |import: &&Import| {
            own.name(import.alias) == other.name(other.definition(symbol.index).name)
        };
        match own.imports.iter().find(names_it) {
            Some(import) => own
                .written_path(import.target)
                .strip_prefix(package)
                .is_some_and(|rest| {
                    rest.split('.').count() <= other.ancestry(Scope::of(symbol.index)).count() + 1
                }),
            None => {
                own.text(own.package) == package
                    || own
                        .imports
                        .iter()
                        .any(|it| own.written_path(it.target) == package)
            }
        }
    }

    /// A member that an extension gives every type, as `impl<T: Read> ReadExt for T` does.
    pub(super) fn blanket_member(&mut self, receiver: &Value, search: Search) -> Option<Value> {
        if self.is_dynamic()
            || search.want != Want::Callable
            || self.dialect.library.common_methods.has(search.name)
        {
            return None;
        }
        for (file, index) in self.extensions_named(Name::EMPTY, None, Some(search.name)) {
            if !matches!(self.extension_target(file, index), Value::Parameter(..)) {
                continue;
            }
            let mut bindings = Bindings::from_iter([(SELF, receiver.clone())]);
            let own = self.extension_members(file, index, receiver, search.name, &mut bindings);
            let facts = self.facts(file);
            let traits = self.each(
                file,
                facts.list(facts.extensions[index as usize].bases),
                Self::instance,
            );
            if let Some(found) = Value::named(own, bindings)
                .or_else(|| self.search_lineage(&traits, receiver, search))
            {
                return Some(found);
            }
        }
        None
    }
}
