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
        let facts = self.facts(file);
        let named = (0..facts.definitions.len() as u32).filter(|&index| facts.is_named(index));
        named.map(move |index| self.symbol(SymbolId { file, index }))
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

    /// The symbols that `name`, `Class.name`, `Class::name`, `path#Class.name` or `path:line`
    /// names. Overloads and a prototype with its definition are each listed: see
    /// [`Symbol::is_overload_of`].
    pub(crate) fn find(&self, written: &str) -> Vec<SymbolId> {
        let file_at = |path: &str| self.file(&paths::normalize(path)?);
        let splits = written
            .match_indices(['#', ':'])
            .map(|(at, _)| (&written[..at], &written[at + 1..]));
        let located = splits
            .into_iter()
            .find_map(|(path, rest)| Some((file_at(path)?, rest)));
        let (file, name) = located.map_or((None, written), |(file, rest)| (Some(file), rest));
        if let (Some(file), Ok(line)) = (file, name.parse()) {
            return self.symbol_on_line(file, line).into_iter().collect();
        }
        // A name such as `operator()` ends in its own brackets.
        let name = name.trim();
        let found = [Some(name), name.strip_suffix("()")]
            .into_iter()
            .flatten()
            .map(|name| self.find_in(file, name));
        found
            .into_iter()
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    fn find_in(&self, file: Option<FileId>, name: &str) -> Vec<SymbolId> {
        // A test's own name can hold a `.`, so any ending may be the name.
        let endings = name
            .match_indices(['.', ':', '>'])
            .map(|(at, _)| &name[at + 1..])
            .chain([name]);
        let mut candidates: Vec<SymbolId> = match file {
            Some(file) => self.symbols(file).map(|it| it.id).collect(),
            None => endings.flat_map(|ending| self.named(ending)).collect(),
        };
        candidates.sort_unstable();
        self.best_named(candidates, name, &dotted(name), file.is_some())
    }

    /// A full name beats a partial one within a file; a class beats its own constructors; and a
    /// body beats the signatures of its overloads.
    fn best_named(
        &self,
        candidates: Vec<SymbolId>,
        name: &str,
        wanted: &str,
        prefers_full: bool,
    ) -> Vec<SymbolId> {
        let ends_in = |full: &str| {
            dotted(full)
                .strip_suffix(wanted)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let mut found: Vec<Symbol> = candidates.into_iter().map(|id| self.symbol(id)).collect();
        found.retain(|it| {
            it.name() == name
                || (name.ends_with(it.name())
                    && (ends_in(&it.qualified_name()) || ends_in(&module_path(*it))))
        });
        prefer(&mut found, |it| {
            prefers_full && dotted(&it.qualified_name()) == wanted
        });
        prefer(&mut found, |it| it.kind() != Kind::Constructor);
        prefer(&mut found, |it| {
            it.kind().is_function() || !it.has(Modifiers::DECLARATION)
        });
        found.into_iter().map(|it| it.id).collect()
    }

    /// The definition that is named on a line, or else the innermost one around it.
    fn symbol_on_line(&self, file: FileId, line: u32) -> Option<SymbolId> {
        let facts = self.facts(file);
        let holds_line = |it: &Symbol| {
            (facts.line(it.definition.span.start)
                ..=facts.line(it.definition.span.end.saturating_sub(1)))
                .contains(&line)
        };
        let named_here = self.symbols(file).find(|it| it.line() == line);
        named_here
            .or_else(|| self.symbols(file).filter(holds_line).last())
            .map(|it| it.id)
    }
}

fn dotted(name: &str) -> String {
    name.replace("::", ".").replace("->", ".")
}

/// `package.module.Class.name`, as far as the file's package or path tells it.
fn module_path(symbol: Symbol) -> String {
    let stem = symbol
        .path
        .rsplit_once('.')
        .map_or(symbol.path, |(stem, _)| stem);
    let stem = ["/__init__", "/mod", "/index"]
        .iter()
        .fold(stem, |stem, main| stem.trim_end_matches(main));
    match symbol.facts.text(symbol.facts.package) {
        "" => format!("{}.{}", stem.replace('/', "."), symbol.qualified_name()),
        package => format!("{package}.{}", symbol.qualified_name()),
    }
}

/// Keeps the candidates that pass a test, if any does.
pub(crate) fn prefer<T: Copy, C>(candidates: &mut C, mut is_better: impl FnMut(T) -> bool)
where
    C: Deref<Target = [T]> + FromIterator<T>,
{
    if candidates.len() > 1 && candidates.iter().any(|&it| is_better(it)) {
        *candidates = candidates
            .iter()
            .copied()
            .filter(|&it| is_better(it))
            .collect();
    }
}

fn is_test_path(path: &str, language: Language) -> bool {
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
