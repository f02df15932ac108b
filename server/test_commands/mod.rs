//! The shell commands that run some tests, each with the runner that its package uses.
//!
//! Nothing here runs them. A test that no command is known to run gets none, since many runners pass
//! when they select nothing.

mod cargo;
mod command;
mod dotnet;
mod go;
mod javascript;
mod jvm;
mod php;
mod python;
mod ruby;
mod swift;
mod test;

use rustc_hash::FxHashSet;

pub(crate) use self::command::TestRun;
use self::command::{Runner, Selected};
use self::test::Test;
use crate::graph::SymbolId;
use crate::syntax::TestRunner;
use crate::workspace::Snapshot;

/// The most tests, or files of tests, that the commands name.
const NAMED: usize = 10;

/// The lines that run the first of `tests`.
pub(crate) fn to_run(snapshot: &Snapshot, tests: impl Iterator<Item = SymbolId>) -> Vec<String> {
    let runs = runs(snapshot, tests, NAMED);
    runs.iter().map(TestRun::line).collect()
}

/// The commands that run the first `most` of `tests`.
pub(crate) fn runs(
    snapshot: &Snapshot,
    tests: impl Iterator<Item = SymbolId>,
    most: usize,
) -> Vec<TestRun> {
    let mut groups: Vec<(Runner, Vec<String>)> = Vec::new();
    let mut scripts = FxHashSet::default();
    // A JavaScript runner is given whole files.
    let tests = (tests.map(|it| snapshot.graph().symbol(it)))
        .filter(|it| it.dialect().tests.runner != TestRunner::Node || scripts.insert(it.id.file));
    let selected = tests
        .take(most)
        .flat_map(|it| select(&Test::new(snapshot, it)));
    for (runner, selector) in selected {
        match groups.iter_mut().find(|group| group.0 == runner) {
            Some((_, selectors)) if selectors.contains(&selector) => {}
            Some((_, selectors)) => selectors.push(selector),
            None => groups.push((runner, vec![selector])),
        }
    }
    let runs = groups
        .iter()
        .map(|(runner, selectors)| runner.with(selectors));
    runs.collect()
}

/// A test in a base class runs once in each class that inherits it.
fn select(test: &Test<'_>) -> Vec<Selected> {
    let in_each_class = |select: fn(&Test<'_>) -> Option<Selected>| {
        let copies = test.in_concrete_classes(|_| true);
        copies.iter().filter_map(select).collect()
    };
    match test.symbol.dialect().tests.runner {
        TestRunner::Python => python::select(test),
        TestRunner::Node => Vec::from_iter(javascript::select(test)),
        TestRunner::Cargo => Vec::from_iter(cargo::select(test)),
        TestRunner::Go => Vec::from_iter(go::select(test)),
        TestRunner::Jvm => in_each_class(jvm::select),
        TestRunner::Dotnet => in_each_class(dotnet::select),
        TestRunner::Swift => in_each_class(swift::select),
        TestRunner::Ruby => in_each_class(ruby::select),
        TestRunner::Phpunit => in_each_class(php::select),
        TestRunner::None => Vec::new(),
    }
}
