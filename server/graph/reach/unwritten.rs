//! The ways in which a test runs code that nothing calls by a name we can resolve: set-up that a
//! test framework runs, local functions handed to others, and methods that a runtime calls.

use super::links::{lineage, receiver};
use super::steps::{CALL, Certainty, Cost, Need, Step};
use super::{Link, Place, Reach, Via};
use crate::files::paths;
use crate::graph::{FileId, Graph, Symbol, SymbolId};
use crate::syntax::{Kind, Modifiers, Term};

const ENCLOSED: Cost = 2;
const CLASS_AS_VALUE: Cost = 6;
const SHARED_SET_UP: Cost = 8;
const BY_NAME: Cost = 8;
const CALLED_BACK: Cost = 20;

/// A name that more files than this use is too common to say what a call on something unknown runs.
const COMMON_NAME: usize = 40;

/// The top level of a test file runs before each of its tests.
pub(super) fn from_top_level(graph: &Graph, file: FileId) -> Vec<Step> {
    let tests = tests_in(graph, file).filter(|_| graph.is_test_file(file));
    tests.map(step(SHARED_SET_UP, Certainty::Likely)).collect()
}

/// The places that may run `symbol`, beyond its written `links`.
pub(super) fn from_symbol(
    reach: &Reach,
    symbol: Symbol<'_>,
    owner: Option<SymbolId>,
    links: &[Link],
) -> Vec<Step> {
    let (graph, mut steps) = (reach.graph, Vec::new());
    if symbol.definition.modifiers.has(Modifiers::LOCAL) || symbol.kind() == Kind::Field {
        steps.extend(symbol.parent().map(step(ENCLOSED, Certainty::Exact)));
    }
    if symbol.is_test_code() {
        let tests = tests_set_up_by(graph, symbol).into_iter();
        steps.extend(tests.map(step(CALL, Certainty::Exact)));
    }
    if let Some(owner) = owner.filter(|_| matches!(symbol.kind(), Kind::Method | Kind::Property)) {
        if is_called_back(graph, symbol, owner, links) {
            steps.push(step(CALLED_BACK, Certainty::Guess)(owner));
        }
        let (need, by_name) = (Some(Need::Named(owner)), step(BY_NAME, Certainty::Guess));
        let callers = callers_by_name(reach, symbol).into_iter().map(by_name);
        steps.extend(callers.map(|step| Step {
            need,
            makes: false,
            ..step
        }));
    }
    steps
}

/// A class that is stored or passed will be called, which runs its constructor.
pub(super) fn from_class_as_value(class: &[Link]) -> impl Iterator<Item = Step> {
    let holders = class
        .iter()
        .filter(|it| it.via == Via::Reference)
        .filter_map(|it| it.edge.from);
    holders.map(step(CLASS_AS_VALUE, Certainty::Guess))
}

fn step(cost: Cost, certainty: Certainty) -> impl Fn(SymbolId) -> Step {
    move |symbol| Step {
        to: Place::Symbol(symbol),
        cost,
        certainty,
        need: None,
        makes: true,
    }
}

/// The symbols that call a method of this name on something unknown.
fn callers_by_name(reach: &Reach, method: Symbol<'_>) -> Vec<SymbolId> {
    let (graph, files) = (reach.graph, reach.files_mentioning(method.name()));
    let files: Vec<_> = (files.iter().copied())
        .filter(|&it| graph.source_file(it).language.family() == method.facts.language.family())
        .take(COMMON_NAME + 1)
        .collect();
    if method.is_test_code() || files.len() > COMMON_NAME {
        return Vec::new();
    }
    let callers_in = |file| {
        let calls = graph.unresolved_calls(file, method.name()).into_iter();
        calls.filter_map(move |call| graph.symbol_at(file, call.start))
    };
    files.into_iter().flat_map(callers_in).collect()
}

/// The tests before which a framework runs this code unasked.
fn tests_set_up_by(graph: &Graph, symbol: Symbol<'_>) -> Vec<SymbolId> {
    if symbol.kind() == Kind::Suite || symbol.kind().is_type() {
        return tests_within(graph, symbol.id);
    }
    let is_automatic = symbol.definition.modifiers.has(Modifiers::AUTOMATIC);
    if !is_automatic && symbol.kind() != Kind::Constructor {
        return Vec::new();
    }
    match graph.owner(symbol.id).or(symbol.parent()) {
        Some(group) => lineage(group, |it| graph.subtypes(it))
            .flat_map(|group| tests_within(graph, group))
            .collect(),
        None if serves_its_folder(symbol) => (graph.files())
            .filter(|&file| paths::is_under(graph.path(file), paths::parent(symbol.path)))
            .filter(|&file| graph.is_test_file(file))
            .flat_map(|file| tests_in(graph, file))
            .collect(),
        None => tests_in(graph, symbol.id.file).collect(),
    }
}

fn serves_its_folder(fixture: Symbol<'_>) -> bool {
    fixture
        .dialect()
        .tests
        .shared_set_up
        .matches(paths::file_name(fixture.path))
}

fn tests_in(graph: &Graph, file: FileId) -> impl Iterator<Item = SymbolId> {
    (graph.symbols(file).filter(|it| it.is_test())).map(|it| it.id)
}

fn tests_within(graph: &Graph, group: SymbolId) -> Vec<SymbolId> {
    let span = graph.symbol(group).definition.span;
    tests_in(graph, group.file)
        .filter(|&test| span.contains(graph.symbol(test).definition.span))
        .collect()
}

/// Whether the language or a library calls this method on objects of its class: an operator, or
/// one that nothing here calls in a class that derives from something outside the project.
fn is_called_back(graph: &Graph, method: Symbol<'_>, owner: SymbolId, links: &[Link]) -> bool {
    let is_called = (links.iter())
        .any(|link| link.is_call() && !matches!(receiver(graph, &link.edge), Some(Term::Super(_))));
    is_protocol(method) || (!is_called && has_outside_base(graph, method, owner))
}

/// Whether the language calls this method by itself, with no call written.
pub(crate) fn is_protocol(method: Symbol<'_>) -> bool {
    // Python's `__repr__` runs only for those who debug.
    method
        .dialect()
        .types
        .called_implicitly
        .matches(method.name())
        && method.name() != "__repr__"
}

fn has_outside_base(graph: &Graph, method: Symbol<'_>, owner: SymbolId) -> bool {
    if method.dialect().scoping.capitals_export {
        // Go names no interface, but a hidden type has no other reason to export a method.
        let is_exported = |name: &str| name.starts_with(char::is_uppercase);
        return is_exported(method.name()) && !is_exported(graph.symbol(owner).name());
    }
    if let Some(extension) = method.definition.extension {
        let bases = method.facts.extensions[extension as usize].bases;
        return !method.facts.list(bases).is_empty() && graph.overridden(method.id).is_empty();
    }
    lineage(owner, |it| graph.supertypes(it)).any(|id| {
        let class = graph.symbol(id);
        class.facts.list(class.definition.bases).len() > graph.supertypes(id).len()
    })
}
