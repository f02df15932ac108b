//! Looks a free name up through the scopes around it.

use super::value::{Bindings, Module, Symbols, Value};
use super::{Question, Resolver, Want};
use crate::files::paths;

use crate::graph::table::{Entry, Holder};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Key, Kind, Modifiers, Name, Scope, TEMPLATE, TermId};

/// A name being looked up, and where it is written.
#[derive(Clone, Copy)]
pub(crate) struct Lookup {
    pub name: Name,
    pub want: Want,
    /// The term that is the name, if it is written in the file being searched.
    pub written: Option<TermId>,
    /// A variable that cannot be meant, since the name is in its own value.
    pub excluded: Option<u32>,
    /// Whether it is the first word of an import's path.
    pub is_import_root: bool,
    /// A Rust module's private imports are there for the modules inside it.
    pub sees_private: bool,
}

impl Lookup {
    pub(crate) fn from_outside(name: Name, want: Want) -> Self {
        Self {
            name,
            want,
            written: None,
            excluded: None,
            is_import_root: false,
            sees_private: true,
        }
    }
}

impl Resolver<'_> {
    pub(super) fn lookup(
        &mut self,
        file: FileId,
        term: TermId,
        name: Name,
        scope: Scope,
        want: Want,
    ) -> Value {
        let facts = self.facts(file);
        let is_variable =
            |&index: &u32| matches!(facts.definition(index).kind, Kind::Variable | Kind::Field);
        let excluded = scope
            .definition()
            .filter(is_variable)
            .filter(|_| self.dialect.scoping.assignment_declares);
        let lookup = Lookup {
            name,
            want,
            written: Some(term),
            excluded,
            is_import_root: self.is_import_root(file, term),
            sees_private: true,
        };
        let mut is_in_function = false;
        for index in facts.ancestry(scope) {
            if let Some(found) =
                self.lookup_in_definition(SymbolId { file, index }, lookup, is_in_function)
            {
                return found;
            }
            is_in_function |= facts.definition(index).kind.is_function();
        }
        let is_special = excluded
            .is_some_and(|index| facts.name(facts.definition(index).name) == name)
            || lookup.is_import_root;
        match is_special {
            true => self.lookup_in_file(file, lookup),
            false => self.answer(Question::Global(file, name, want), |this| {
                this.lookup_in_file(
                    file,
                    Lookup {
                        written: Some(TermId::UNKNOWN),
                        excluded: None,
                        ..lookup
                    },
                )
            }),
        }
    }

    fn is_import_root(&mut self, file: FileId, term: TermId) -> bool {
        let facts = self.facts(file);
        let can_be =
            self.dialect.scoping.namespaces_nest || !self.dialect.scoping.path_keywords.is_empty();
        // Imports are in source order, as terms are.
        let next = facts
            .imports
            .partition_point(|import| import.target.0 < term.0);
        can_be
            && facts
                .imports
                .get(next)
                .is_some_and(|import| facts.root(import.target) == term)
    }

    fn lookup_in_definition(
        &mut self,
        symbol: SymbolId,
        lookup: Lookup,
        is_in_function: bool,
    ) -> Option<Value> {
        let (facts, definition) = (self.facts(symbol.file), self.definition(symbol));
        let (scope, members) = (Scope::of(symbol.index), &self.dialect.members);
        if facts.name(definition.name) == const { Name::known(TEMPLATE) }
            && let Some(found) = self.in_template_context(symbol.file, lookup)
        {
            return Some(found);
        }
        if definition.kind == Kind::Type && members.implicit_this {
            // An alias has the members of what it names, which is the very name being looked up.
            return None;
        }
        let is_class = definition.kind.is_type()
            || definition.kind == Kind::Variant
            || (definition.kind == Kind::Module && members.open_classes);
        if is_class {
            // A class's header cannot see its members.
            if facts
                .list(definition.bases)
                .last()
                .zip(lookup.written)
                .is_some_and(|(base, name)| name.0 <= base.0)
                && !members.open_classes
            {
                return None;
            }
            let sees_class_body =
                members.explicit_self && (!is_in_function || lookup.want == Want::Type);
            return match members.implicit_this {
                true => self.lookup_on_this(Value::Instance(symbol, Default::default()), lookup),
                false => self
                    .declared(symbol.file, scope, lookup)
                    .filter(|_| sees_class_body),
            };
        }
        if definition.kind == Kind::Module && self.dialect.scoping.namespaces {
            return self.lookup_in_namespaces(symbol.file, scope, lookup);
        }
        let found = self
            .declared(symbol.file, scope, lookup)
            .or_else(|| self.through_wildcards(symbol.file, scope, lookup));
        found.or_else(|| {
            let target = facts
                .extension(definition)
                .filter(|it| {
                    members.implicit_this && lookup.written.is_some_and(|name| name.0 > it.target.0)
                })?
                .target;
            let this = self.extended(symbol.file, target);
            self.lookup_on_this(this, lookup)
        })
    }

    fn lookup_on_this(&mut self, this: Value, lookup: Lookup) -> Option<Value> {
        let is_constant = self.dialect.members.open_classes && lookup.want == Want::Type;
        match &this {
            // A constant's lookup must not wait for the bases, whose own names come through here.
            Value::Instance(class, _) if is_constant => {
                self.nested(*class, lookup.name, lookup.want)
            }
            _ => self.find_member(&this, lookup.name, lookup.want),
        }
    }

    fn lookup_in_file(&mut self, file: FileId, lookup: Lookup) -> Value {
        let scoping = &self.dialect.scoping;
        let found = if scoping.namespaces {
            self.lookup_in_namespaces(file, Scope::FILE, lookup)
                .or_else(|| self.through_global_imports(lookup))
        } else if scoping.imports_bind_packages {
            self.lookup_in_package(file, lookup)
        } else {
            self.declared(file, Scope::FILE, lookup)
                .or_else(|| self.through_wildcards(file, Scope::FILE, lookup))
        };
        let found = found
            .or_else(|| self.crate_named(file, lookup))
            .or_else(|| self.auto_imported(file, lookup.name, lookup.want));
        found.unwrap_or_else(|| Value::foreign(lookup.name, Name::EMPTY))
    }

    /// What one scope defines or imports under a name. With several, any may be meant: they are
    /// overloads, or versions for different platforms.
    pub(super) fn declared(&mut self, file: FileId, scope: Scope, lookup: Lookup) -> Option<Value> {
        let facts = self.facts(file);
        let (mut symbols, mut imports) = (Symbols::new(), Vec::new());
        for entry in self.table(file).get(Holder::Scope(scope), lookup.name) {
            match entry {
                Entry::Definition(index) if Some(index) != lookup.excluded => {
                    symbols.push(SymbolId { file, index })
                }
                Entry::Import(index) => imports.push(&facts.imports[index as usize]),
                _ => {}
            }
        }
        if lookup.written.is_none() && scope == Scope::FILE && self.dialect.scoping.explicit_exports
        {
            symbols.retain(|it| !facts.definition(it.index).modifiers.has(Modifiers::PRIVATE));
        }
        if self.dialect.scoping.namespaces
            && scope
                .definition()
                .is_none_or(|it| facts.definition(it).kind == Kind::Module)
        {
            // The namespace has these too, together with their namesakes in other files.
            symbols.clear();
        }
        let is_wanted = self.keep_wanted(&mut symbols, lookup.want);
        // Of a type's versions, the one with the optional feature is the one that code is written for.
        let is_stand_in = |it: &SymbolId| {
            facts.definition(it.index).kind.is_type()
                && facts
                    .definition(it.index)
                    .modifiers
                    .has(Modifiers::FALLBACK)
        };
        if !imports.is_empty() || !symbols.iter().all(is_stand_in) {
            symbols.retain(|it| !is_stand_in(it));
        }
        let defined = Value::named(symbols, Bindings::new());
        let imported = if imports.is_empty() {
            None
        } else {
            self.imported(file, imports, lookup)
        };
        match (defined, imported) {
            (Some(defined), Some(imported)) if is_wanted => Some(Value::union([defined, imported])),
            (defined, imported) => imported.or(defined),
        }
    }

    /// Keeps the definitions that suit a position best, and says whether they suit it well.
    pub(super) fn keep_wanted(&mut self, symbols: &mut Symbols, want: Want) -> bool {
        let (is_dynamic, skips_variables) =
            (self.is_dynamic(), self.dialect.scoping.calls_skip_variables);
        let has_type_names = self.dialect.members.overloads;
        let mut rank = |symbol: SymbolId| {
            let kind = self.definition(symbol).kind;
            let holds_names = kind.is_type() || kind == Kind::Module;
            match (want, kind) {
                (_, Kind::Constructor) if has_type_names => None,
                (Want::Type, _) if holds_names || kind == Kind::Variant => Some(0),
                (Want::Type, _) => is_dynamic.then_some(2),
                (Want::Callable, Kind::Variable | Kind::Field | Kind::Property)
                    if skips_variables =>
                {
                    None
                }
                (_, Kind::Interface | Kind::Type | Kind::Module) => Some(2),
                (Want::Callable, _) => Some(u8::from(!kind.is_function() && kind != Kind::Macro)),
                (Want::Value, Kind::Variable | Kind::Field | Kind::Property) => Some(0),
                (Want::Value, _) => Some(1),
            }
        };
        let best = symbols.iter().filter_map(|&symbol| rank(symbol)).min();
        symbols.retain(|symbol| best.is_some() && rank(*symbol) == best);
        best.is_some_and(|best| best < 2)
    }

    /// Go: the file's imports, then its package.
    fn lookup_in_package(&mut self, file: FileId, lookup: Lookup) -> Option<Value> {
        let facts = self.facts(file);
        let own = self.module_member(&Module::Package(file), lookup.name, lookup.want);
        own.or_else(|| self.declared(file, Scope::FILE, lookup))
            .or_else(|| {
                facts
                    .imports
                    .iter()
                    .filter(|it| facts.name(it.alias) == Name::EMPTY)
                    .find_map(|import| match self.value(file, import.target) {
                        Value::Module(Module::Package(member)) => {
                            let package = self.facts(member);
                            (package.name(package.package) == lookup.name)
                                .then_some(Value::Module(Module::Package(member)))
                        }
                        _ => None,
                    })
            })
            .or_else(|| self.through_wildcards(file, Scope::FILE, lookup))
    }

    /// A scope's imports, its namespace, and the namespaces around that.
    fn lookup_in_namespaces(
        &mut self,
        file: FileId,
        scope: Scope,
        lookup: Lookup,
    ) -> Option<Value> {
        let facts = self.facts(file);
        let (outer, path) = match scope.definition().map(|index| facts.definition(index)) {
            Some(definition) => (
                self.table(file).namespace(definition.parent),
                facts.text(definition.name),
            ),
            None => (Name::ROOT, facts.text(facts.package)),
        };
        let own = self.table(file).namespace(scope);
        let around = self.namespaces_around(outer, path, scope);
        self.declared(file, scope, lookup)
            .or_else(|| self.namespace_member(own, lookup.name, lookup.want, file))
            .or_else(|| self.through_wildcards(file, scope, lookup))
            .or_else(|| {
                around.into_iter().find_map(|namespace| {
                    self.namespace_member(namespace, lookup.name, lookup.want, file)
                })
            })
    }

    /// The namespaces between `outer` and `outer.path` that code there can see, innermost first.
    fn namespaces_around(&self, outer: Name, path: &str, scope: Scope) -> Vec<Name> {
        let mut levels = vec![outer];
        for part in Name::parts(path).filter(|_| self.dialect.scoping.namespaces_nest) {
            levels.push(levels[levels.len() - 1].join(Name::of(part)));
        }
        levels
            .into_iter()
            .skip(usize::from(scope != Scope::FILE))
            .rev()
            .collect()
    }

    fn through_global_imports(&mut self, lookup: Lookup) -> Option<Value> {
        let files = self.files_defining(Key::GLOBAL_IMPORTS);
        files
            .into_iter()
            .filter(|_| !lookup.is_import_root)
            .find_map(|file| {
                self.through_wildcards(
                    file,
                    Scope::FILE,
                    Lookup::from_outside(lookup.name, lookup.want),
                )
            })
    }

    /// A macro in scope, or else the only one of its name: `#[macro_use]` needs no import.
    pub(super) fn macro_named(&mut self, file: FileId, name: Name) -> Value {
        let mut found = Symbols::new();
        for other in self.files_defining(Key::name(name)) {
            let (facts, table) = (self.facts(other), self.table(other));
            let macros = table
                .anywhere(name)
                .filter_map(Entry::definition)
                .filter(|&it| facts.definition(it).kind == Kind::Macro);
            found.extend(macros.map(|index| SymbolId { file: other, index }));
        }
        self.keep_nearest(&mut found, file);
        Value::named(found, Bindings::new()).unwrap_or_else(|| Value::foreign(name, Name::EMPTY))
    }

    /// A pytest fixture: in the test's class or file, or in a `conftest.py` above it.
    pub(super) fn fixture(&mut self, file: FileId, name: Name, asker: Scope) -> Option<SymbolId> {
        let facts = self.facts(file);
        let own_class = asker
            .definition()
            .map(|index| facts.definition(index).parent);
        let lookup = Lookup {
            excluded: asker.definition(),
            written: Some(TermId::UNKNOWN),
            ..Lookup::from_outside(name, Want::Callable)
        };
        let conftests = paths::folders_above(self.graph.path(file))
            .filter_map(|folder| self.graph.file(&paths::child(folder, "conftest.py")));
        let mut scopes = own_class
            .into_iter()
            .chain([Scope::FILE])
            .map(|scope| (file, scope))
            .chain(
                conftests
                    .filter(|&it| it != file)
                    .map(|it| (it, Scope::FILE)),
            );
        scopes.find_map(|(holder, scope)| {
            let lookup = Lookup {
                excluded: lookup.excluded.filter(|_| holder == file),
                ..lookup
            };
            let Value::Named(named) = self
                .declared(holder, scope, lookup)
                .or_else(|| self.through_wildcards(holder, scope, lookup))?
            else {
                return None;
            };
            named
                .symbols
                .iter()
                .copied()
                .find(|&it| self.definition(it).modifiers.has(Modifiers::FIXTURE))
        })
    }

    pub(super) fn fixture_value(&mut self, file: FileId, name: Name, asker: Scope) -> Value {
        let Some(fixture) = self.fixture(file, name, asker) else {
            return Value::Unknown;
        };
        let term = self.definition(fixture).value;
        let given = self.value(fixture.file, term);
        Value::union(given.choices().iter().map(|it| {
            if matches!(it, Value::Outside(..)) {
                self.unwrapped(it)
            } else {
                it.clone()
            }
        }))
    }
}
