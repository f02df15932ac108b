//! What a definition's header says to its callers: types, keywords, and who may see it.

use super::types::is_word_character;
use crate::files::paths;
use crate::graph::reach::{lineage, receiver};
use crate::graph::{Edge, Graph, Symbol, SymbolId};
use crate::impact::versions::Versions;
use crate::syntax::{Calls, Kind, Name, Parameter, Span, Visibility};

#[derive(Clone, Copy)]
pub(super) struct Header<'a> {
    pub symbol: Symbol<'a>,
    /// Of its whole file.
    pub text: &'a str,
}

impl<'a> Header<'a> {
    pub(super) fn calls(self) -> &'static Calls {
        &self.symbol.facts.language.dialect().calls
    }

    pub(super) fn parameters(self) -> &'a [Parameter] {
        self.symbol.facts.parameters(self.symbol.definition)
    }

    pub(super) fn name_of(self, position: usize) -> &'a str {
        self.symbol.facts.text(self.parameters()[position].name)
    }

    pub(super) fn type_of(self, position: usize) -> &'a str {
        self.parameters()[position].type_span.slice(self.text)
    }

    pub(super) fn result(self) -> &'a str {
        self.symbol.definition.type_span.slice(self.text)
    }

    /// Whether having no written result means having none.
    pub(super) fn writes_its_result(self) -> bool {
        let body = self
            .text
            .get(self.symbol.definition.signature.range().end..);
        !self
            .symbol
            .facts
            .language
            .dialect()
            .members
            .assignment_adds_fields
            && !body.is_some_and(|it| it.trim_start().starts_with('='))
    }

    pub(super) fn has_async_keyword(self) -> bool {
        let is_async = |word: &str| self.calls().asynchronous.has(Name::of(without_group(word)));
        self.words().into_iter().any(is_async)
    }

    /// What a caller must catch. Where no names are written, the keyword stands for all.
    pub(super) fn thrown(self) -> Vec<&'a str> {
        let calls = self.calls();
        let words = self.words().into_iter().map(without_group);
        let mut words = words.skip_while(|it| !calls.throws.has(Name::of(it)));
        if calls.unchecked.is_empty() {
            return words.next().into_iter().collect();
        }
        let names = words
            .skip(1)
            .filter(|it| it.starts_with(char::is_uppercase));
        names
            .filter(|it| !calls.unchecked.has(Name::of(it)))
            .collect()
    }

    pub(super) fn visibility(self) -> Visibility {
        self.symbol
            .facts
            .visibility(self.symbol.id.index, self.text)
    }

    /// Whether a site of today's code may name this definition of today's.
    pub(super) fn is_visible(self, versions: &Versions<'_>, site: &Edge) -> bool {
        let (graph, own) = (versions.after, self.symbol);
        let (path, is_same_file) = (graph.path(site.file), site.file == own.id.file);
        let is_in_package = || {
            let facts = graph.facts(site.file);
            facts.text(facts.package) == own.facts.text(own.facts.package)
        };
        let owners = enclosing_types(graph, own.id);
        let is_owner = |id: SymbolId| {
            (owners.iter()).any(|&it| graph.symbol(it).name() == graph.symbol(id).name())
        };
        let around = site
            .from
            .map(|it| enclosing_types(graph, it))
            .unwrap_or_default();
        let is_in_subtype = || {
            let mut bases = around
                .iter()
                .flat_map(|&it| lineage(it, |it| graph.supertypes(it)));
            bases.any(is_owner) || (own.kind() == Kind::Method && receiver(graph, site).is_none())
        };
        match self.visibility() {
            Visibility::Type if !owners.is_empty() => around.iter().any(|&it| is_owner(it)),
            Visibility::Type | Visibility::File => is_same_file,
            Visibility::Module => is_same_file || paths::is_under(path, module_folder(own.path)),
            Visibility::ParentModule => {
                let parent = paths::parent(module_folder(own.path));
                paths::is_under(path, parent) || module_folder(path) == parent
            }
            Visibility::Package => is_in_package(),
            Visibility::Subtypes => is_in_subtype(),
            Visibility::PackageAndSubtypes => is_in_package() || is_in_subtype(),
            Visibility::Unit => {
                let unit = |path| versions.folder_with(path, &self.calls().units);
                // A build can show its own tests what is internal, except in a language with no namespaces.
                let is_friend = graph.is_test_file(site.file)
                    && own.facts.language.dialect().scoping.namespaces;
                is_friend || unit(path) == unit(own.path)
            }
            Visibility::Public => true,
        }
    }

    /// The words around the name and the parameters.
    fn words(self) -> Vec<&'a str> {
        let definition = self.symbol.definition;
        let mut words = self.words_in(definition.span.start, definition.name_span.start);
        words.extend(self.words_in(definition.name_span.end, definition.signature.end));
        words
    }

    /// Those outside brackets. A group right after a word belongs to it, as in `pub(crate)`.
    fn words_in(self, start: u32, end: u32) -> Vec<&'a str> {
        let text = Span {
            start,
            end: end.max(start),
        }
        .slice(self.text);
        let mut depth = 0;
        let is_gap = |character: char| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth <= 0 && character != ')' && !is_word_character(character)
        };
        text.split(is_gap).filter(|it| !it.is_empty()).collect()
    }
}

fn without_group(word: &str) -> &str {
    word.split('(').next().unwrap_or(word)
}

/// The types that a symbol is, or lies in.
fn enclosing_types(graph: &Graph, symbol: SymbolId) -> Vec<SymbolId> {
    let outward = std::iter::successors(Some(symbol), |&it| graph.symbol(it).parent());
    let types = outward.flat_map(|it| {
        [
            graph.symbol(it).kind().is_type().then_some(it),
            graph.owner(it),
        ]
    });
    types.flatten().collect()
}

/// The folder of the modules below the one that a file is.
fn module_folder(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |it| it.0);
    match paths::file_name(stem) {
        "mod" | "lib" | "main" => paths::parent(path),
        _ => stem,
    }
}
