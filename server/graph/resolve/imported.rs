//! Says which definitions and files an import leads to.

use super::value::{Module, Symbols, Value};
use super::{Resolver, Want};
use crate::files::paths;
use crate::graph::FileId;
use crate::graph::modules::Location;
use crate::syntax::{Import, Key, Kind, ModuleSystem, Name, Term, TermId};

impl Resolver<'_> {
    /// The definitions that an import gives its name to.
    pub(crate) fn imported_symbols(&mut self, import: &Import) -> Symbols {
        let mut symbols = Symbols::new();
        for want in [Want::Callable, Want::Type] {
            let place = self.follow(self.file, import.target, want);
            for choice in place.choices() {
                match self.default_export(choice) {
                    Value::Named(named) => symbols.extend(named.symbols.iter().copied()),
                    _ => continue,
                }
            }
        }
        symbols
    }

    /// The file that a name comes from, if nothing but a framework's convention imports it.
    pub(crate) fn auto_import(&mut self, name: TermId) -> Option<FileId> {
        let facts = self.facts(self.file);
        let Term::Name { name: word, .. } = facts.term(name) else {
            return None;
        };
        if self
            .table(self.file)
            .anywhere(facts.name(word))
            .next()
            .is_some()
        {
            return None;
        }
        match self
            .auto_imported(self.file, facts.name(word), Want::Value)?
            .choices()
            .first()?
        {
            Value::Named(named) => Some(named.symbols[0].file).filter(|&it| it != self.file),
            _ => None,
        }
    }

    /// The files that an import names. In Python and JavaScript that is the module written, even if
    /// the name taken from it is another module; so no other file has to be read.
    pub(crate) fn files_named(&mut self, path: TermId) -> Vec<FileId> {
        let facts = self.facts(self.file);
        let root = facts.root(path);
        match self.dialect.imports.modules {
            ModuleSystem::Python => {
                let (layout, written) = (self.graph.layout(), facts.written_path(path));
                match layout.locate(self.file, self.language, &written) {
                    Some(Location::File(file)) => vec![file],
                    Some(Location::Folder(folder)) => layout.files_under(&folder).collect(),
                    None => self.files_imported(root),
                }
            }
            ModuleSystem::Node if matches!(facts.term(root), Term::Module { .. }) => {
                self.files_imported(root)
            }
            _ => self.files_imported(path),
        }
    }

    /// The files that an import's path leads into.
    pub(crate) fn files_imported(&mut self, mut path: TermId) -> Vec<FileId> {
        let (graph, facts) = (self.graph, self.facts(self.file));
        loop {
            self.cycles = 0;
            let mut files = Vec::new();
            let places =
                [Want::Type, Want::Callable].map(|want| self.follow(self.file, path, want));
            let wanted = if self.dialect.scoping.namespaces {
                &places[..]
            } else {
                &places[..1]
            };
            for choice in wanted.iter().flat_map(Value::choices) {
                match choice {
                    Value::Module(Module::File(file)) => files.push(*file),
                    Value::Module(Module::Folder(folder)) => {
                        files.extend(graph.layout().files_under(folder))
                    }
                    Value::Module(Module::Package(member)) => files.extend(
                        graph
                            .layout()
                            .files_in(paths::parent(graph.path(*member)))
                            .filter(|&it| !graph.is_test_file(it)),
                    ),
                    Value::Module(Module::Namespace(namespace)) if *namespace != Name::ROOT => {
                        files.extend(self.files_in_namespace(*namespace))
                    }
                    Value::Named(named)
                        if self.dialect.scoping.namespaces || facts.root(path) == path =>
                    {
                        files.extend(named.symbols.iter().map(|it| it.file))
                    }
                    _ => {}
                }
            }
            files.sort_unstable();
            files.dedup();
            path = match facts.term(path) {
                Term::Member { object, .. }
                    if files.is_empty() && !self.is_foreign_namespace(object) =>
                {
                    facts.unqualified(object)
                }
                _ => return files,
            };
        }
    }

    /// `com.other.Thing` is no import of the project's own `com`.
    fn is_foreign_namespace(&mut self, holder: TermId) -> bool {
        self.dialect.scoping.namespaces
            && !matches!(self.follow(self.file, holder, Want::Type), Value::Named(_))
    }

    fn files_in_namespace(&mut self, namespace: Name) -> Vec<FileId> {
        let mut files = self.files_defining(Key::namespace(namespace)).into_vec();
        files.retain(|&file| {
            let facts = self.facts(file);
            facts
                .definitions
                .iter()
                .any(|it| it.kind != Kind::Module && facts.namespace(it.parent) == namespace)
        });
        files
    }
}
