//! Definitions as users name them.

use std::ops::Deref;

use super::{FileId, Graph, SymbolId};
use crate::files::paths;
use crate::syntax::{Definition, Dialect, FileFacts, Key, Kind, Language, Modifiers, Name, Scope};

/// A definition together with its file.
#[derive(Clone, Copy)]
pub(crate) struct Symbol<'g> {
    pub id: SymbolId,
    pub path: &'g str,
    pub facts: &'g FileFacts,
    pub definition: &'g Definition,
}

impl<'g> Symbol<'g> {
    pub(crate) fn name(self) -> &'g str {
        self.facts.text(self.definition.name)
    }

    /// `Class.name`.
    pub(crate) fn qualified_name(self) -> String {
        self.facts.qualified_name(self.id.index)
    }

    pub(crate) fn dialect(self) -> &'static Dialect {
        self.facts.language.dialect()
    }

    pub(crate) fn kind(self) -> Kind {
        self.definition.kind
    }

    /// The line of the name.
    pub(crate) fn line(self) -> u32 {
        self.facts.line(self.definition.name_span.start)
    }

    /// The named definition that this one is written inside.
    pub(crate) fn parent(self) -> Option<SymbolId> {
        let mut around = self.facts.ancestry(self.definition.parent);
        around
            .find(|&index| self.facts.is_named(index))
            .map(|index| SymbolId { index, ..self.id })
    }

    /// A test that a framework runs.
    pub(crate) fn is_test(self) -> bool {
        let is_callable = self.kind().is_function();
        let is_named_so =
            self.has(Modifiers::TEST_NAME) && !self.has(Modifiers::LOCAL.with(Modifiers::FIXTURE));
        is_callable
            && (self.has(Modifiers::TEST)
                || (is_named_so && is_test_path(self.path, self.facts.language)))
    }

    /// Anything in a test file or a test-only module.
    pub(crate) fn is_test_code(self) -> bool {
        let is_for_tests = |index: u32| {
            let definition = self.facts.definition(index);
            definition.kind == Kind::Suite
                || definition
                    .modifiers
                    .has(Modifiers::TEST.with(Modifiers::TEST_ONLY))
        };
        is_test_path(self.path, self.facts.language)
            || self
                .facts
                .ancestry(Scope::of(self.id.index))
                .any(is_for_tests)
    }

    pub(crate) fn is_entry_point(self) -> bool {
        self.has(Modifiers::ENTRY) && !self.is_test_code()
    }

    /// Whether one anchor names both: overloads, a getter and its setter, a prototype and its
    /// definition, or one function for several platforms in one file.
    pub(crate) fn is_overload_of(self, other: Symbol<'_>) -> bool {
        let is_split = |it: Symbol| {
            it.facts.has_parts(it.definition)
                || (it.has(Modifiers::DECLARATION) && it.dialect().scoping.headers)
        };
        self.name() == other.name()
            && (self.id.file == other.id.file || is_split(self) || is_split(other))
            && self.qualified_name() == other.qualified_name()
    }

    /// Groups those that are [overloads](Self::is_overload_of) of one another, keeping their order.
    pub(crate) fn by_overloads(symbols: impl IntoIterator<Item = Self>) -> Vec<Vec<Self>> {
        /// The parts of one symbol lie close in the list; looking further back would be quadratic.
        const REACH: usize = 64;
        let mut groups: Vec<Vec<Self>> = Vec::new();
        for symbol in symbols {
            let mut recent = groups.iter_mut().rev().take(REACH);
            match recent.find(|group| group[0].is_overload_of(symbol)) {
                Some(group) => group.push(symbol),
                None => groups.push(vec![symbol]),
            }
        }
        groups
    }

    /// Whether only its own file can refer to it.
    pub(super) fn is_file_local(self) -> bool {
        self.has(Modifiers::LOCAL)
            && !self.has(Modifiers::HANDED_OUT)
            && matches!(self.kind(), Kind::Function | Kind::Test | Kind::Suite)
            && self.definition.parent != Scope::FILE
    }

    pub(super) fn has(self, modifiers: Modifiers) -> bool {
        self.definition.modifiers.has(modifiers)
    }
}

impl Graph {
    pub(crate) fn is_test_file(&self, file: FileId) -> bool {
        is_test_path(self.path(file), self.source_file(file).language)
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> Symbol<'_> {
        let facts = self.facts(id.file);
        Symbol {
            id,
            path: self.path(id.file),
            facts,
            definition: facts.definition(id.index),
        }
    }

    /// The named definitions of a file, in source order.
    pub(crate) fn symbols(&self, file: FileId) -> impl Iterator<Item = Symbol<'_>> {
        Symbol::all_in(file, self.path(file), self.facts(file))
    }

    /// A symbol, the definitions around it and the types that those are members of.
    pub(crate) fn enclosing(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> + '_ {
        let outer = |&inner: &SymbolId| self.owner(inner).or_else(|| self.symbol(inner).parent());
        // A type can be extended from inside one of its own methods, which closes a loop.
        std::iter::successors(Some(symbol), outer).take(32)
    }

    /// The innermost named definition around an offset.
    pub(crate) fn symbol_at(&self, file: FileId, offset: u32) -> Option<SymbolId> {
        self.facts(file)
            .named_definition_at(offset)
            .map(|index| SymbolId { file, index })
    }

    /// Every definition with this unqualified name.
    pub(crate) fn named(&self, name: &str) -> Vec<SymbolId> {
        let files = self.files_defining(Key::name(Name::of(name)));
        files
            .into_iter()
            .flat_map(|file| self.symbols(file))
            .filter(|it| it.name() == name)
            .map(|it| it.id)
            .collect()
    }
}

/// Keeps the candidates that pass a test, if any does.
pub(crate) fn prefer<T: Clone, C>(candidates: &mut C, mut is_better: impl FnMut(T) -> bool)
where
    C: Deref<Target = [T]> + FromIterator<T>,
{
    if candidates.len() > 1 && candidates.iter().any(|it| is_better(it.clone())) {
        *candidates = candidates
            .iter()
            .filter(|&it| is_better(it.clone()))
            .cloned()
            .collect();
    }
}

pub(crate) fn is_test_path(path: &str, language: Language) -> bool {
    let tests = &language.dialect().tests;
    (tests.usual_paths && is_usual_test_path(path)) || tests.paths.matches(path)
}

/// By the names of test files and folders that most ecosystems share.
fn is_usual_test_path(path: &str) -> bool {
    const ENDINGS: &str = "_test _tests _unittest _spec .test .spec -test -spec .cy Test Tests";
    let name = paths::file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test_folder = |part: &str| match part {
        "tests" | "__tests__" | "__mocks__" | "e2e" | "cypress" | "androidTest"
        | "testFixtures" => true,
        _ => part.ends_with("Tests") || part.ends_with(".Test"),
    };
    matches!(stem, "tests" | "conftest")
        || stem.starts_with("test_")
        || ENDINGS.split(' ').any(|ending| stem.ends_with(ending))
        || paths::parent(path).split('/').any(is_test_folder)
}
