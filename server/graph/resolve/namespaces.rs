//! Finds names in packages and namespaces, which span files.

use super::value::{Bindings, Module, Symbols, Value};
use super::{Resolver, Want};
use crate::files::paths;
use crate::graph::index::FileIds;
use crate::graph::modules::shared_depth;
use crate::graph::table::{Entry, Holder};
use crate::graph::{FileId, SymbolId, prefer};
use crate::syntax::{Key, Kind, Modifiers, Name, Scope};

impl Resolver<'_> {
    pub(super) fn package_member(
        &mut self,
        member: FileId,
        name: Name,
        want: Want,
    ) -> Option<Value> {
        let (graph, facts) = (self.graph, self.facts(member));
        let (folder, package) = (paths::parent(graph.path(member)), facts.name(facts.package));
        let mut symbols = Symbols::new();
        let mut files = self.files_defining_in(Key::name(name), folder);
        files.retain(|file| *file != member);
        for file in files.into_iter().chain([member]) {
            let facts = self.facts(file);
            if facts.name(facts.package) == package {
                let indices = self
                    .table(file)
                    .get(Holder::Scope(Scope::FILE), name)
                    .filter_map(Entry::definition);
                symbols.extend(indices.map(|index| SymbolId { file, index }));
            }
        }
        // Namesakes are for other platforms, and a file's own is the one built with it.
        if symbols.iter().any(|it| it.file == self.file) {
            symbols.retain(|it| it.file == self.file);
        }
        self.keep_wanted(&mut symbols, want);
        Value::named(symbols, Bindings::new())
    }

    pub(super) fn namespace_member(
        &mut self,
        namespace: Name,
        name: Name,
        want: Want,
        from: FileId,
    ) -> Option<Value> {
        let is_open = self.dialect.members.open_classes;
        let mut files = self.files_with_qualified(namespace.join(name), from);
        if is_open
            && want != Want::Callable
            && files.len() > 1
            && let Some(nearest) = self.nearest_opening(&files, namespace, name, from)
        {
            files = FileIds::from_slice(&[nearest]);
        }
        let mut symbols = self.in_namespace(&files, namespace.join(name), name, from);
        symbols.retain(|it| self.definition(*it).kind != Kind::Module || is_open);
        self.keep_wanted(&mut symbols, want);
        if symbols.len() > 1
            && symbols
                .iter()
                .any(|&it| self.definition(it).kind == Kind::Macro)
        {
            // A function that is declared nowhere in sight cannot be meant instead of a macro.
            let is_in_sight =
                |it: &SymbolId| it.file == from || is_header(self.graph.path(it.file));
            let mut near = symbols.clone();
            near.retain(|it| is_in_sight(it));
            if near
                .iter()
                .all(|&it| self.definition(it).kind == Kind::Macro)
            {
                symbols = near;
            }
        }
        if symbols
            .iter()
            .all(|&it| !self.definition(it).kind.is_function())
        {
            prefer(&mut symbols, |it| {
                !self.definition(it).modifiers.has(Modifiers::DECLARATION)
            });
            self.keep_nearest(&mut symbols, from);
            symbols.truncate(if is_open { 1 } else { 4 });
        }
        let inner = namespace.join(name);
        let is_namespace =
            |this: &mut Self| want != Want::Callable && this.is_defined(Key::namespace(inner));
        Value::named(symbols, Bindings::new())
            .or_else(|| is_namespace(self).then_some(Value::Module(Module::Namespace(inner))))
    }

    pub(super) fn files_with_qualified(&mut self, qualified: Name, from: FileId) -> FileIds {
        let mut files = self.files_defining(Key::qualified(qualified));
        if self.graph.source_file(from).summary.is_none() {
            files.insert(files.partition_point(|&it| it < from), from);
        }
        files
    }

    /// The file nearest to `from` that opens a class or module, which thousands may.
    fn nearest_opening(
        &mut self,
        files: &[FileId],
        namespace: Name,
        name: Name,
        from: FileId,
    ) -> Option<FileId> {
        let graph = self.graph;
        let under = |folder: &str| {
            let prefix = paths::child(folder, "");
            let rest = &files[files.partition_point(|&it| *graph.path(it) < *prefix)..];
            &rest[..rest.partition_point(|&it| graph.path(it).starts_with(&prefix))]
        };
        let own = files.binary_search(&from).is_ok().then_some(from);
        let near = paths::folders_above(graph.path(from)).flat_map(under);
        own.into_iter().chain(near.copied()).find(|&file| {
            let openings = self.in_namespace(&[file], namespace.join(name), name, from);
            openings
                .iter()
                .map(|&it| self.definition(it))
                .any(|it| !it.kind.is_function() && !it.modifiers.has(Modifiers::DECLARATION))
        })
    }

    /// The definitions in some files that have a qualified name, ending in `name`, and that `from` can see.
    pub(super) fn in_namespace(
        &mut self,
        files: &[FileId],
        qualified: Name,
        name: Name,
        from: FileId,
    ) -> Symbols {
        let mut symbols = Symbols::new();
        for &file in files {
            let table = self.table(file);
            let facts = self.facts(file);
            let dialect = facts.language.dialect();
            let is_hidden = |index: u32| {
                let definition = facts.definition(index);
                let hiding = if dialect.scoping.headers {
                    Modifiers::STATIC
                } else {
                    Modifiers::PRIVATE
                };
                let is_header = dialect.scoping.headers && is_header(self.graph.path(file));
                let is_stand_in = definition.kind.is_function()
                    && self.graph.is_test_file(file)
                    && !self.graph.is_test_file(from);
                file != from
                    && !is_header
                    && (is_stand_in
                        || definition.modifiers.has(hiding)
                        || definition.kind == Kind::Macro)
            };
            let candidates = table.anywhere(name).filter_map(Entry::definition);
            let is_meant = |&index: &u32| {
                (facts.definition(index).extension.is_none() || dialect.members.imported_extensions)
                    && table.namespace(Scope::of(index)) == qualified
                    && !is_hidden(index)
            };
            symbols.extend(
                candidates
                    .filter(is_meant)
                    .map(|index| SymbolId { file, index }),
            );
        }
        symbols
    }

    /// Of namesakes in several programs of one repository, keeps those closest to a file.
    pub(super) fn keep_nearest(&mut self, symbols: &mut Symbols, from: FileId) {
        if symbols.len() < 2 {
            return;
        }
        let closeness =
            |symbol: &SymbolId| shared_depth(self.graph.path(symbol.file), self.graph.path(from));
        let closest = symbols.iter().map(closeness).max();
        symbols.retain(|symbol| Some(closeness(symbol)) == closest);
    }
}

fn is_header(path: &str) -> bool {
    path.rsplit('.')
        .next()
        .is_some_and(|it| it.starts_with('h'))
}
