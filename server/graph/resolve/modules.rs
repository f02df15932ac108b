//! Follows imports, exports and wildcards from one module into another.

use super::names::Lookup;
use super::value::{Module, Value};
use super::{Resolver, Want};
use crate::files::paths;
use crate::graph::FileId;
use crate::graph::modules::Location;
use crate::graph::table::{Entry, Holder, Table};
use crate::syntax::{Import, ImportKind, Kind, ModuleSystem, Name, Scope, Term, TermId};

impl Resolver<'_> {
    pub(super) fn module(&mut self, file: FileId, specifier: &str, scope: Scope) -> Value {
        if specifier.is_empty() {
            return Value::Module(Module::Namespace(Name::ROOT));
        }
        if matches!(specifier, "#imports" | "#components")
            && self.graph.layout().has_auto_imports(file)
        {
            return Value::Module(Module::AutoImports(file));
        }
        let found = match self.is_rust() {
            true => self.rust_module(file, specifier, scope),
            false => self
                .graph
                .layout()
                .locate(file, self.language, specifier)
                .and_then(|location| self.module_at(location)),
        };
        found.unwrap_or_else(|| {
            Value::foreign(
                Name::of(specifier.rsplit(['/', '.']).next().unwrap_or_default()),
                Name::EMPTY,
            )
        })
    }

    fn module_at(&mut self, location: Location) -> Option<Value> {
        Some(Value::Module(match location {
            Location::File(file) => Module::File(file),
            Location::Folder(folder) if self.dialect.scoping.imports_bind_packages => {
                // A folder can also hold a generator's `main`, and its own external tests.
                let (graph, language) = (self.graph, self.language);
                let mut files = graph.layout().files_in(&folder).filter(|&it| {
                    graph.source_file(it).language == language && !graph.is_test_file(it)
                });
                Module::Package(files.find(|&file| {
                    let facts = self.facts(file);
                    facts.text(facts.package) != "main"
                })?)
            }
            Location::Folder(folder) => Module::Folder(folder),
        }))
    }

    /// What the imports that bind one name lead to.
    pub(super) fn imported(
        &mut self,
        file: FileId,
        mut imports: Vec<&Import>,
        lookup: Lookup,
    ) -> Option<Value> {
        let facts = self.facts(file);
        let is_published = imports
            .iter()
            .any(|import| import.is_exported && import.kind != ImportKind::Submodule);
        imports.retain(|import| match lookup.written {
            Some(name) => import.kind != ImportKind::Alias && facts.root(import.target) != name,
            None => import.is_exported || (self.shows_private(lookup) && !is_published),
        });
        // `mod run; pub use run::run;` declares a module and a function.
        let is_submodule = |import: &&Import| import.kind == ImportKind::Submodule;
        if imports.iter().any(is_submodule) && !imports.iter().all(is_submodule) {
            imports.retain(|import| is_submodule(import) == (lookup.want == Want::Type));
        }
        imports.retain(|import| lookup.written.is_some() || !self.imports_itself(file, import));
        let found = Value::union(
            imports
                .iter()
                .map(|import| self.follow(file, import.target, lookup.want)),
        );
        let is_meant = found.is_known() || (!imports.is_empty() && !self.is_rust());
        is_meant.then_some(found)
    }

    fn shows_private(&self, lookup: Lookup) -> bool {
        lookup.sees_private && self.is_rust()
    }

    /// `from . import child` in a package's own `__init__.py`, which others see as the child itself.
    fn imports_itself(&mut self, file: FileId, import: &Import) -> bool {
        let facts = self.facts(file);
        let Term::Member { object, name } = facts.term(import.target) else {
            return false;
        };
        self.dialect.imports.modules == ModuleSystem::Python
            && name == import.alias
            && self.value(file, object) == Value::Module(Module::File(file))
    }

    /// Like [`Self::place`], but all before the last name is a module or a type.
    pub(super) fn follow(&mut self, file: FileId, path: TermId, want: Want) -> Value {
        let facts = self.facts(file);
        let Term::Member { object, name } = facts.term(path) else {
            return self.place(file, path, want);
        };
        self.answer(super::Question::Place(file, path, want), |this| {
            let holder = this.follow(
                file,
                object,
                if this.is_dynamic() {
                    Want::Value
                } else {
                    Want::Type
                },
            );
            let holder = this.load(holder);
            this.member(&holder, facts.name(name), want)
        })
    }

    pub(super) fn module_member(
        &mut self,
        module: &Module,
        name: Name,
        want: Want,
    ) -> Option<Value> {
        match module {
            Module::File(file) => self.exported(*file, Scope::FILE, name, want),
            Module::Folder(folder) => self.submodule(folder, name),
            Module::Namespace(namespace) => {
                self.namespace_member(*namespace, name, want, self.file)
            }
            Module::Package(member) => self.package_member(*member, name, want),
            Module::AutoImports(from) => Some(
                self.auto_imported(*from, name, want)
                    .unwrap_or_else(|| Value::foreign(name, Name::EMPTY)),
            ),
        }
    }

    /// What a file, or a module inside one, offers under a name.
    pub(super) fn exported(
        &mut self,
        file: FileId,
        scope: Scope,
        name: Name,
        want: Want,
    ) -> Option<Value> {
        let lookup = Lookup::from_outside(name, want);
        self.exported_directly(file, scope, lookup)
            .or_else(|| self.through_wildcards(file, scope, lookup))
            .or_else(|| self.through_default(file, lookup))
    }

    fn exported_directly(&mut self, file: FileId, scope: Scope, lookup: Lookup) -> Option<Value> {
        self.declared(file, scope, lookup).or_else(|| {
            let path = self.graph.path(file);
            paths::file_name(path)
                .starts_with("__init__.py")
                .then(|| self.submodule(paths::parent(path), lookup.name))?
        })
    }

    /// CommonJS: `module.exports = x` makes the members of `x` the module's, and a module with no
    /// default export is its own.
    fn through_default(&mut self, file: FileId, lookup: Lookup) -> Option<Value> {
        if !self.dialect.scoping.explicit_exports {
            return None;
        }
        if lookup.name == Name::DEFAULT {
            return Some(Value::Module(Module::File(file)));
        }
        let default = self.declared(
            file,
            Scope::FILE,
            Lookup::from_outside(Name::DEFAULT, Want::Value),
        )?;
        match self.load(default) {
            Value::Module(Module::File(other)) => {
                self.exported_directly(other, Scope::FILE, lookup)
            }
            Value::Module(_) | Value::Union(_) | Value::All(_) => None,
            whole => {
                let search = |this: &mut Self| {
                    this.find_member(&whole, lookup.name, lookup.want)
                        .unwrap_or_default()
                };
                Some(self.answer(
                    super::Question::Exported(file, lookup.name, lookup.want),
                    search,
                ))
                .filter(Value::is_known)
            }
        }
    }

    /// A Python module in a package's folder.
    fn submodule(&mut self, folder: &str, name: Name) -> Option<Value> {
        let (graph, start) = (self.graph, paths::child(folder, "").len());
        let child = |file: FileId| {
            graph.path(file)[start..]
                .split(['/', '.'])
                .next()
                .unwrap_or_default()
        };
        let child = graph
            .layout()
            .files_under(folder)
            .map(child)
            .find(|&child| Name::of(child) == name)?;
        self.module_at(graph.layout().python_module(folder, child)?)
    }

    /// Searches a scope's wildcard imports, and theirs in turn, nearest first.
    pub(super) fn through_wildcards(
        &mut self,
        file: FileId,
        scope: Scope,
        lookup: Lookup,
    ) -> Option<Value> {
        self.table(file)
            .get(Holder::Scope(scope), Table::WILDCARD)
            .next()?;
        if lookup.is_import_root && self.crate_named(file, lookup).is_some() {
            return None;
        }
        let mut visited = vec![(file, scope, lookup.sees_private)];
        let mut level = 0..1;
        while !level.is_empty() {
            let mut found = Vec::new();
            for index in level.clone() {
                let (file, scope, sees_private) = visited[index];
                let lookup = Lookup {
                    sees_private,
                    ..lookup
                };
                for target in self.wildcards(file, scope, lookup, index == 0) {
                    found.extend(self.search_wildcard(file, &target, lookup, &mut visited));
                }
            }
            if !found.is_empty() {
                return Some(Value::union(found));
            }
            level = level.end..visited.len();
        }
        None
    }

    fn wildcards(
        &mut self,
        file: FileId,
        scope: Scope,
        lookup: Lookup,
        is_own: bool,
    ) -> Vec<Value> {
        let facts = self.facts(file);
        let is_inside = is_own && lookup.written.is_some();
        // The first word of an import's path is not itself looked up through wildcards that start
        // with a word other than a crate, or each would wait for all the others.
        let mut targets = Vec::new();
        for entry in self.table(file).get(Holder::Scope(scope), Table::WILDCARD) {
            let Entry::Import(index) = entry else {
                continue;
            };
            let import = &facts.imports[index as usize];
            let may_wait = lookup.is_import_root
                && match facts.term(facts.root(import.target)) {
                    Term::Name { name, .. } => {
                        let word = Lookup::from_outside(facts.name(name), Want::Type);
                        self.crate_named(file, word).is_none()
                    }
                    _ => false,
                };
            if (is_inside || import.is_exported || self.shows_private(lookup)) && !may_wait {
                let target = self.follow(file, import.target, Want::Type);
                targets.extend_from_slice(self.load(target).choices());
            }
        }
        targets
    }

    fn search_wildcard(
        &mut self,
        importer: FileId,
        target: &Value,
        lookup: Lookup,
        visited: &mut Vec<(FileId, Scope, bool)>,
    ) -> Option<Value> {
        let holder = match *target {
            Value::Module(Module::File(file)) => (file, Scope::FILE),
            Value::Type(module, _)
                if self.definition(module).kind == Kind::Module
                    && !self.dialect.scoping.namespaces =>
            {
                (module.file, Scope::of(module.index))
            }
            Value::Module(Module::Namespace(namespace)) => {
                return self
                    .namespace_member(namespace, lookup.name, lookup.want, self.file)
                    .filter(|it| {
                        self.dialect.scoping.namespaces_nest || !matches!(it, Value::Module(_))
                    });
            }
            Value::Module(_) | Value::Type(..) => {
                return self.find_member(target, lookup.name, lookup.want);
            }
            _ => return None,
        };
        let (file, scope) = holder;
        if visited.iter().any(|it| (it.0, it.1) == holder) || lookup.name == Name::DEFAULT {
            return None;
        }
        let sees_private = self.shows_private(lookup) && self.lies_within(importer, file);
        visited.push((file, scope, sees_private));
        let lookup = Lookup {
            sees_private,
            ..Lookup::from_outside(lookup.name, lookup.want)
        };
        self.declared(file, scope, lookup)
    }

    /// What calling a required CommonJS module calls; any other value is itself.
    pub(super) fn default_export(&mut self, value: &Value) -> Value {
        match *value {
            Value::Module(Module::File(file)) if self.dialect.scoping.explicit_exports => self
                .declared(
                    file,
                    Scope::FILE,
                    Lookup::from_outside(Name::DEFAULT, Want::Callable),
                )
                .unwrap_or_default(),
            _ => value.clone(),
        }
    }
}
