//! The one parser and matcher of the ways to write a symbol: `name`, `Class.name`, `Class::name`,
//! `Class#name`, `module.name`, `path#name`, `path:line` and `GET /route`.

use super::{FileId, Graph, Symbol, SymbolId, prefer};
use crate::files::paths;
use crate::syntax::{FileFacts, Key, Kind, Language, Methods, Modifiers, Name};

/// What may stand before the last part of a name; the `>` is that of `->`.
const SEPARATORS: [char; 5] = ['.', ':', '#', '\\', '>'];

/// A symbol as a user or a note writes it.
#[derive(Clone, Copy)]
pub(crate) struct Address<'a> {
    /// A file's path, or its last folders and name.
    pub path: Option<&'a str>,
    /// `Class.name` in any spelling, or a line number.
    pub name: &'a str,
}

impl<'a> Address<'a> {
    pub(crate) fn parse(written: &'a str) -> Self {
        Self::parse_with(written, |_| false)
    }

    /// `is_file` knows the source files whose paths do not look like one, such as a script's.
    fn parse_with(written: &'a str, is_file: impl Fn(&str) -> bool) -> Self {
        let written = written.trim().trim_matches('`');
        let is_path = |text: &str| {
            Language::of_path(text)
                .or(Language::of_data(text))
                .is_some()
                || (text.contains('/') && !text.contains(' '))
                || is_file(text)
        };
        let split = (written.match_indices(['#', ':']))
            .map(|(at, _)| (&written[..at], &written[at + 1..]))
            .find(|(path, _)| is_path(path));
        let (path, name) = split.map_or((None, written), |(path, name)| (Some(path), name));
        // Test runners write `path::name`.
        let name = name.trim_start_matches(':').trim();
        Self { path, name }
    }

    /// Whether it is written `GET /orders/{id}`, and so names the handler of that route.
    pub(crate) fn is_route(self) -> bool {
        let path = Methods::split_off(self.name).1;
        self.path.is_none() && path.len() < self.name.len() && path.starts_with('/')
    }

    /// The line of `path:line`, or of a compiler's `path:line:column`.
    pub(crate) fn line(self) -> Option<u32> {
        self.path.and(self.name.split(':').next()?.parse().ok())
    }

    /// The name without what qualifies it.
    pub(crate) fn last_name(self) -> &'a str {
        let start = self.name.rfind(SEPARATORS).map_or(0, |at| at + 1);
        // In JavaScript, `#` also starts the name of a private member.
        let before = self.name[..start].strip_suffix('#');
        let is_private = before.is_some_and(|it| it.is_empty() || it.ends_with('.'));
        &self.name[start - usize::from(is_private)..]
    }

    /// Whether the symbol may be in the file at `path`.
    pub(crate) fn allows(self, path: &str) -> bool {
        self.path.is_none_or(|end| paths::ends_with(path, end))
    }

    /// The symbols that it names among some. A full name beats a partial one within a file, a class
    /// beats its own constructors, and a body beats the signatures of its overloads.
    pub(crate) fn select<'g>(self, mut symbols: Vec<Symbol<'g>>) -> Vec<Symbol<'g>> {
        if let Some(line) = self.line() {
            return on_line(&symbols, line);
        }
        // A name such as `operator()` ends in its own brackets.
        let name = match self.name.strip_suffix("()") {
            Some(bare) if !symbols.iter().any(|it| self.name.ends_with(it.name())) => bare,
            _ => self.name,
        };
        let wanted = dotted(name);
        symbols.retain(|it| {
            it.name() == name
                || (name.ends_with(it.name())
                    && (ends_with_name(&it.qualified_name(), &wanted)
                        || ends_with_name(&module_path(*it), &wanted)))
        });
        prefer(&mut symbols, |it| {
            self.path.is_some() && dotted(&it.qualified_name()) == wanted
        });
        prefer(&mut symbols, |it| it.kind() != Kind::Constructor);
        prefer(&mut symbols, |it| {
            it.kind().is_function() || !it.has(Modifiers::DECLARATION)
        });
        symbols
    }

    /// The unqualified names that it may end in. There are several, since a test's own name can
    /// hold a `.`.
    fn endings(self) -> impl Iterator<Item = &'a str> {
        let names = [Some(self.name), self.name.strip_suffix("()")];
        names.into_iter().flatten().flat_map(|name| {
            let starts = name.match_indices(SEPARATORS).map(|(at, _)| at + 1);
            starts.chain([0]).map(move |start| &name[start..])
        })
    }
}

impl Graph {
    /// Parses `written` with the knowledge of which files there are.
    pub(crate) fn address<'a>(&self, written: &'a str) -> Address<'a> {
        Address::parse_with(written, |path| self.file(path).is_some())
    }

    /// The symbols that `written` names. Overloads, and a prototype and its definition, are each
    /// listed: see [`Symbol::is_overload_of`].
    pub(crate) fn find(&self, written: &str) -> Vec<SymbolId> {
        self.find_address(self.address(written))
    }

    pub(crate) fn find_address(&self, address: Address<'_>) -> Vec<SymbolId> {
        let handlers = address.is_route().then(|| self.handlers_of(address.name));
        if let Some(handlers) = handlers.filter(|it| !it.is_empty()) {
            return handlers;
        }
        let exact = address
            .path
            .and_then(|it| self.file(&paths::normalize(it)?));
        let mut files: Vec<FileId> = match (exact, address.line()) {
            (Some(file), _) => vec![file],
            (None, Some(_)) => self.files().collect(),
            (None, None) if address.path.and_then(Language::of_data).is_some() => {
                self.files().collect()
            }
            (None, None) => (address.endings())
                .flat_map(|name| self.files_defining(Key::name(Name::of(name))))
                .collect(),
        };
        files.retain(|&file| exact.is_some() || address.allows(self.path(file)));
        files.sort_unstable();
        files.dedup();
        let symbols = files.into_iter().flat_map(|file| self.symbols(file));
        let found = address.select(symbols.collect());
        found.into_iter().map(|it| it.id).collect()
    }
}

impl<'g> Symbol<'g> {
    /// The named definitions of a file, in source order. It need not be in a graph.
    pub(crate) fn all_in(
        file: FileId,
        path: &'g str,
        facts: &'g FileFacts,
    ) -> impl Iterator<Item = Self> {
        let named = (0..facts.definitions.len() as u32).filter(|&index| facts.is_named(index));
        named.map(move |index| Self {
            id: SymbolId { file, index },
            path,
            facts,
            definition: facts.definition(index),
        })
    }
}

/// In each file, the definition that is named on a line, or else the innermost one around it.
fn on_line<'g>(symbols: &[Symbol<'g>], line: u32) -> Vec<Symbol<'g>> {
    let holds_line = |it: &&Symbol| {
        let span = it.definition.span;
        (it.facts.line(span.start)..=it.facts.line(span.end.saturating_sub(1))).contains(&line)
    };
    let files = symbols.chunk_by(|a, b| a.id.file == b.id.file);
    files
        .filter_map(|file| {
            let named_here = file.iter().find(|it| it.line() == line);
            named_here
                .or_else(|| file.iter().rfind(holds_line))
                .copied()
        })
        .collect()
}

fn dotted(name: &str) -> String {
    let name = name.replace("::", ".").replace("->", ".");
    name.replace(['#', '\\'], ".")
}

fn ends_with_name(full: &str, wanted: &str) -> bool {
    let full = dotted(full);
    let outer = full.strip_suffix(wanted);
    outer.is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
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
