//! Rust's module tree, which follows from `mod` declarations as well as from paths.

use super::names::Lookup;
use super::value::{Module, Value};
use super::{Question, Resolver, Want};
use crate::files::paths;
use crate::graph::modules::Location;
use crate::graph::{FileId, SymbolId};
use crate::syntax::{ImportKind, Kind, ModuleSystem, Scope, Term};

/// Deeper module trees are cycles.
const DEEPEST: usize = 32;

impl Resolver<'_> {
    pub(super) fn is_rust(&self) -> bool {
        self.dialect.imports.modules == ModuleSystem::Cargo
    }

    pub(super) fn rust_module(
        &mut self,
        file: FileId,
        specifier: &str,
        scope: Scope,
    ) -> Option<Value> {
        let facts = self.facts(file);
        let mut inline = facts
            .ancestry(scope)
            .filter(|&index| facts.definition(index).kind == Kind::Module);
        let module = |index: Option<u32>| {
            index.map_or(Value::Module(Module::File(file)), |index| {
                Value::Type(SymbolId { file, index }, Default::default())
            })
        };
        let file = match specifier {
            "self" => return Some(module(inline.next())),
            "super" if inline.next().is_some() => return Some(module(inline.next())),
            "super" => self.parent_module(file)?,
            "crate" | "$crate" => self.modules_around(file).last()?,
            _ => match specifier.strip_prefix("./") {
                Some(name) => self.child_module(file, scope, name)?,
                None => self.library_root(file, specifier)?,
            },
        };
        Some(Value::Module(Module::File(file)))
    }

    /// Whether a file's module is that of `outer`, or one inside it.
    pub(super) fn lies_within(&mut self, file: FileId, outer: FileId) -> bool {
        self.modules_around(file).any(|it| it == outer)
    }

    /// A file, and those of the modules around it, innermost first.
    fn modules_around(&mut self, file: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(file), |&it| self.parent_module(it)).take(DEEPEST)
    }

    /// `super` in the middle of a path.
    pub(super) fn module_above(&mut self, module: &Value) -> Option<Value> {
        match *module {
            Value::Module(Module::File(file)) => self.rust_module(file, "super", Scope::FILE),
            Value::Type(inline, _) => {
                self.rust_module(inline.file, "super", Scope::of(inline.index))
            }
            _ => None,
        }
    }

    /// A crate of the workspace, which needs no import.
    pub(super) fn crate_named(&mut self, file: FileId, lookup: Lookup) -> Option<Value> {
        let facts = self.facts(file);
        let name = facts
            .names
            .find(lookup.name)
            .filter(|_| self.is_rust() && lookup.want == Want::Type)?;
        self.library_root(file, facts.text(name))
            .map(|root| Value::Module(Module::File(root)))
    }

    fn library_root(&mut self, from: FileId, name: &str) -> Option<FileId> {
        match self.graph.layout().locate(from, self.language, name)? {
            Location::File(root) => Some(root),
            Location::Folder(_) => None,
        }
    }

    fn child_module(&mut self, file: FileId, scope: Scope, name: &str) -> Option<FileId> {
        let facts = self.facts(file);
        let inline = facts
            .ancestry(scope)
            .map(|index| facts.text(facts.definition(index).name));
        let inline: Vec<&str> = inline.collect();
        self.graph.layout().child_module(file, &inline, name)
    }

    fn parent_module(&mut self, file: FileId) -> Option<FileId> {
        match self.answer(Question::Parent(file), |this| {
            this.find_parent(file)
                .map_or(Value::Unknown, |it| Value::Module(Module::File(it)))
        }) {
            Value::Module(Module::File(parent)) => Some(parent),
            _ => None,
        }
    }

    /// The file that declares this one as a module.
    fn find_parent(&mut self, file: FileId) -> Option<FileId> {
        let parents = self.graph.layout().possible_parents(file);
        let declarer = parents.files.iter().find(|&&it| self.declares(it, file));
        declarer.copied().or(parents.conventional)
    }

    fn declares(&mut self, parent: FileId, child: FileId) -> bool {
        let (facts, path) = (self.facts(parent), self.graph.path(child));
        facts
            .imports
            .iter()
            .filter(|import| import.kind == ImportKind::Submodule)
            .any(|import| match facts.term(import.target) {
                Term::Module { specifier, scope } => {
                    let name = facts.text(specifier).trim_start_matches("./");
                    path.contains(paths::file_name(name))
                        && self.child_module(parent, scope, name) == Some(child)
                }
                _ => false,
            })
    }
}
