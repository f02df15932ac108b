//! pytest, and Django's own runner.

use std::sync::LazyLock;

use globset::Glob;
use regex::Regex;

use super::command::{Runner, Selected, argument, within};
use super::test::Test;
use crate::files::paths;
use crate::graph::Symbol;
use crate::graph::reach::lineage;

/// The files that configure pytest, each with the start of its section there.
const CONFIGS: [(&str, &str); 7] = [
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

static CLASS_PATTERNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^python_classes\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)").expect("valid")
});

pub(super) fn select(test: &Test<'_>) -> Vec<Selected> {
    let site = test.nearest(&["manage.py"]).filter(|_| !needs_pytest(test));
    let copies = test.in_concrete_classes(|class| match site {
        Some(_) => is_test_case(test, class),
        None => is_collected(test, class),
    });
    let select = |test: &Test<'_>| match site {
        Some(site) => {
            let module = within(site, test.path())
                .trim_end_matches(".py")
                .replace('/', ".");
            let label = argument(&format!("{module}.{}", test.qualified_name()));
            (Runner::each(site, "python manage.py test", ""), label)
        }
        None => with_pytest(test),
    };
    copies.iter().map(select).collect()
}

fn with_pytest(test: &Test<'_>) -> Selected {
    let project = config(test).map(|it| it.0);
    let project = project.or_else(|| test.nearest(&["manage.py", "pyproject.toml", "setup.py"]));
    let project = project.unwrap_or_default();
    // Only this spelling lets a test import from the current folder.
    let command = if finds_own_code(test, project) {
        "pytest"
    } else {
        "python -m pytest"
    };
    let path = argument(within(project, test.path()));
    (
        Runner::each(project, command, ""),
        format!("{path}::{}", test.qualified_name().replace('.', "::")),
    )
}

/// The folder and the text of pytest's configuration.
fn config<'a>(test: &Test<'a>) -> Option<(&'a str, String)> {
    paths::folders_above(test.path()).find_map(|folder| {
        CONFIGS
            .iter()
            .filter(|it| test.has(folder, it.0))
            .find_map(|(name, section)| {
                let text = test.read(&paths::child(folder, name));
                Some((folder, text[text.find(section)?..].to_owned()))
            })
    })
}

/// Django's runner knows only the subclasses of `TestCase`.
fn needs_pytest(test: &Test<'_>) -> bool {
    config(test).is_some()
        || test.nearest(&["conftest.py"]).is_some()
        || test.imports("pytest")
        || test.class.is_none()
        || test
            .in_concrete_classes(|class| is_test_case(test, class))
            .is_empty()
}

/// Whether the project is installed, or pytest puts its folder on the path.
fn finds_own_code(test: &Test<'_>, project: &str) -> bool {
    let above_package = paths::folders_above(test.path()).find(|it| !test.has(it, "__init__.py"));
    above_package == Some(project)
        || ["conftest.py", "setup.py"]
            .iter()
            .any(|name| test.has(project, name))
        || test
            .read(&paths::child(project, "pyproject.toml"))
            .contains("[build-system]")
        || config(test).is_some_and(|it| it.1.contains("pythonpath"))
}

/// To name a class that pytest does not collect stops the whole run.
fn is_collected(test: &Test<'_>, class: Symbol<'_>) -> bool {
    let graph = test.graph();
    let mut members = graph
        .members(class.id)
        .into_iter()
        .map(|it| graph.symbol(it));
    let is_switched_off = |it: Symbol<'_>| {
        it.name() == "__test__"
            && it
                .definition
                .span
                .slice(&test.read(it.path))
                .ends_with("False")
    };
    !members.any(is_switched_off)
        && (has_collected_name(test, class.name()) || is_test_case(test, class))
}

fn has_collected_name(test: &Test<'_>, name: &str) -> bool {
    let config = config(test).unwrap_or_default().1;
    let written = CLASS_PATTERNS
        .captures(&config)
        .map_or("Test", |it| it.extract::<1>().1[0]);
    let patterns = written.split(|it: char| it.is_whitespace() || "[\"',".contains(it));
    patterns.filter(|it| !it.is_empty()).any(|pattern| {
        name.starts_with(pattern)
            || Glob::new(pattern).is_ok_and(|it| it.compile_matcher().is_match(name))
    })
}

/// Whether a class derives from `TestCase`, or from a library's base class for tests.
fn is_test_case(test: &Test<'_>, class: Symbol<'_>) -> bool {
    let graph = test.graph();
    lineage(class.id, |it| graph.supertypes(it)).any(|it| {
        let header = test.header(graph.symbol(it));
        let bases = header.rsplit_once('(').map_or("", |it| it.1);
        bases.contains("TestCase") || (bases.contains("Test") && graph.supertypes(it).is_empty())
    })
}
