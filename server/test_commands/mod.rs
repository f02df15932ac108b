//! The shell commands that run some tests, each with the runner that its package uses.
//!
//! Nothing here runs them.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::files::paths;
use crate::graph::reach::lineage;
use crate::graph::{Graph, Symbol, SymbolId};
use crate::syntax::TestRunner;
use crate::workspace::Snapshot;

/// The most tests, or files of tests, that the commands name.
const NAMED: usize = 10;

/// JavaScript runners: what a test imports or a package depends on, and how to start it.
const SCRIPT_RUNNERS: [(&str, &str); 8] = [
    ("vitest", "npx vitest run"),
    ("bun:test", "bun test"),
    ("node:test", "node --test"),
    ("jest", "npx jest"),
    ("@jest/globals", "npx jest"),
    ("mocha", "npx mocha"),
    ("ava", "npx ava"),
    ("@playwright/test", "npx playwright test"),
];

/// A command without its tests. Tests with equal runners share one command.
#[derive(PartialEq)]
struct Runner {
    folder: String,
    command: String,
    selection: Selection,
}

/// How a command takes its tests.
#[derive(PartialEq)]
enum Selection {
    /// Each is an argument, after this option.
    Each(&'static str),
    /// All are one argument: a prefix, a separator and a suffix.
    Joined([&'static str; 3]),
}

/// A command, quoted for a POSIX shell, and the folder to run it in.
pub(crate) struct TestRun {
    pub folder: String,
    pub command: String,
}

impl TestRun {
    /// The same as one line that works from the workspace root.
    pub(crate) fn line(&self) -> String {
        match self.folder.as_str() {
            "" => self.command.clone(),
            folder => format!("(cd {} && {})", quote(&argument(folder)), self.command),
        }
    }
}

/// The lines that run the first of `tests`.
pub(crate) fn to_run(snapshot: &Snapshot, tests: impl Iterator<Item = SymbolId>) -> Vec<String> {
    runs(snapshot, tests, NAMED)
        .iter()
        .map(TestRun::line)
        .collect()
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
    for (runner, selector) in tests.take(most).filter_map(|test| run(snapshot, test)) {
        match groups.iter_mut().find(|group| group.0 == runner) {
            Some((_, selectors)) if selectors.contains(&selector) => {}
            Some((_, selectors)) => selectors.push(selector),
            None => groups.push((runner, vec![selector])),
        }
    }
    groups
        .iter()
        .map(|(runner, selectors)| runner.with(selectors))
        .collect()
}

/// The runner of a test, and what names the test to it.
fn run(snapshot: &Snapshot, test: Symbol<'_>) -> Option<(Runner, String)> {
    let graph = snapshot.graph();
    let above = |names: &[&str]| nearest(snapshot, test.path, names);
    let (name, qualified) = (test.name().to_owned(), runnable_name(graph, test));
    Some(match test.dialect().tests.runner {
        TestRunner::Python => python(snapshot, test),
        TestRunner::Node => script(snapshot, test),
        TestRunner::Cargo => {
            let manifest = match above(&["Cargo.toml"])?.as_str() {
                "" => String::new(),
                folder => format!(
                    " --manifest-path {}",
                    quote(&argument(&format!("{folder}/Cargo.toml")))
                ),
            };
            (
                Runner::each("", format!("cargo test{manifest} --"), ""),
                qualified.replace('.', "::"),
            )
        }
        TestRunner::Go => {
            let module = above(&["go.mod"]).unwrap_or_default();
            let package = match within(&module, paths::parent(test.path)) {
                "" => ".".to_owned(),
                folder => format!("./{folder}"),
            };
            match graph.owner(test.id) {
                Some(_) => (Runner::each(&module, "go test", ""), package),
                None => (
                    Runner::joined(
                        &module,
                        format!("go test {} -run", quote(&package)),
                        ["^(", "|", ")$"],
                    ),
                    name,
                ),
            }
        }
        TestRunner::Jvm => jvm(snapshot, test, &qualified)?,
        TestRunner::Dotnet => {
            let command = format!(
                "dotnet test {} --filter",
                quote(&argument(&dotnet_project(snapshot, test.path)?))
            );
            let filter = format!("FullyQualifiedName~{}", last_two(&qualified));
            (Runner::joined("", command, ["", "|", ""]), filter)
        }
        TestRunner::Swift => (
            Runner::each(&above(&["Package.swift"])?, "swift test", "--filter "),
            qualified.replace('.', "/"),
        ),
        TestRunner::Ruby => {
            let folder = above(&["Gemfile"]).unwrap_or_default();
            let path = argument(within(&folder, test.path));
            match path.ends_with("_spec.rb") {
                true => (
                    Runner::each(&folder, "bundle exec rspec", ""),
                    format!("{path}:{}", test.line()),
                ),
                false => (
                    Runner::joined(
                        &folder,
                        format!("bundle exec ruby -Itest {} -n", quote(&path)),
                        ["/", "|", "/"],
                    ),
                    regex::escape(&name).replace(' ', "."),
                ),
            }
        }
        TestRunner::Phpunit => (
            Runner::joined(
                &above(&["composer.json"])?,
                "vendor/bin/phpunit --filter",
                ["", "|", ""],
            ),
            regex::escape(&name),
        ),
        TestRunner::None => return None,
    })
}

fn python(snapshot: &Snapshot, test: Symbol<'_>) -> (Runner, String) {
    let above = |names: &[&str]| nearest(snapshot, test.path, names);
    let (path, name) = runnable(snapshot.graph(), test);
    match above(&["manage.py"]).filter(|_| above(&["conftest.py", "pytest.ini"]).is_none()) {
        Some(site) => {
            let module = within(&site, path)
                .trim_end_matches(".py")
                .replace('/', ".");
            (
                Runner::each(&site, "python manage.py test", ""),
                argument(&format!("{module}.{name}")),
            )
        }
        None => (
            Runner::each("", "pytest", ""),
            format!("{}::{}", argument(path), name.replace('.', "::")),
        ),
    }
}

fn script(snapshot: &Snapshot, test: Symbol<'_>) -> (Runner, String) {
    let imports = snapshot.graph().dependencies(test.id.file);
    let imported = SCRIPT_RUNNERS
        .iter()
        .find(|(name, _)| imports.iter().any(|it| it.specifier == *name));
    let depended_on = || {
        paths::folders_above(test.path).find_map(|folder| {
            let text = snapshot
                .source()
                .read(&paths::child(folder, "package.json"))
                .ok()?;
            let package: serde_json::Value = serde_json::from_str(&text).ok()?;
            let has = |name: &str| {
                ["devDependencies", "dependencies"]
                    .iter()
                    .any(|key| package[key].get(name).is_some())
            };
            SCRIPT_RUNNERS.iter().find(|(name, _)| has(name))
        })
    };
    let command = imported
        .or_else(depended_on)
        .map_or("npm test --", |runner| runner.1);
    let package = nearest(snapshot, test.path, &["package.json"]).unwrap_or_default();
    (
        Runner::each(&package, command, ""),
        argument(within(&package, test.path)),
    )
}

fn jvm(snapshot: &Snapshot, test: Symbol<'_>, qualified: &str) -> Option<(Runner, String)> {
    let has = |path: &str| snapshot.source().contains(path);
    let module = nearest(
        snapshot,
        test.path,
        &["pom.xml", "build.gradle", "build.gradle.kts"],
    )?;
    let (class, method) = qualified.rsplit_once('.')?;
    let class = class.replace('.', "$");
    let folder = quote(&argument(&module)).into_owned();
    if has(&paths::child(&module, "pom.xml")) {
        let maven = if has("mvnw") { "./mvnw" } else { "mvn" };
        let project = if module.is_empty() {
            String::new()
        } else {
            format!(" -f {folder}")
        };
        let runner = Runner::joined("", format!("{maven}{project} test"), ["-Dtest=", ",", ""]);
        return Some((runner, format!("{class}#{method}")));
    }
    let gradle = if has("gradlew") {
        "./gradlew"
    } else {
        "gradle"
    };
    let project = if module.is_empty() {
        String::new()
    } else {
        format!(" -p {folder}")
    };
    Some((
        Runner::each("", format!("{gradle}{project} test"), "--tests "),
        format!("{class}.{method}"),
    ))
}

fn dotnet_project(snapshot: &Snapshot, path: &str) -> Option<String> {
    let files = snapshot.source().list();
    let projects = files
        .iter()
        .filter(|it| it.ends_with(".csproj") && paths::is_under(path, paths::parent(it)));
    projects
        .max_by_key(|it| paths::parent(it).len())
        .map(ToString::to_string)
}

/// The file and name under which a test runs: one in a base class runs as its subclass's.
fn runnable<'g>(graph: &'g Graph, test: Symbol<'g>) -> (&'g str, String) {
    let is_base = |class: &SymbolId| {
        ["Mixin", "Base", "Abstract"]
            .iter()
            .any(|word| graph.symbol(*class).name().contains(word))
    };
    let heirs = graph
        .owner(test.id)
        .filter(is_base)
        .map(|base| lineage(base, |it| graph.subtypes(it)));
    match heirs
        .into_iter()
        .flatten()
        .find(|class| !is_base(class))
        .map(|it| graph.symbol(it))
    {
        Some(class) => (
            class.path,
            format!("{}.{}", class.qualified_name(), test.name()),
        ),
        None => (test.path, test.qualified_name()),
    }
}

fn runnable_name(graph: &Graph, test: Symbol<'_>) -> String {
    runnable(graph, test).1
}

fn last_two(qualified: &str) -> &str {
    qualified
        .rmatch_indices('.')
        .nth(1)
        .map_or(qualified, |(at, _)| &qualified[at + 1..])
}

/// The nearest folder above `path` that holds a file with one of `names`.
fn nearest(snapshot: &Snapshot, path: &str, names: &[&str]) -> Option<String> {
    let holds = |folder: &&str| {
        names
            .iter()
            .any(|name| snapshot.source().contains(&paths::child(folder, name)))
    };
    paths::folders_above(path).find(holds).map(str::to_owned)
}

fn within<'p>(folder: &str, path: &'p str) -> &'p str {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .trim_start_matches('/')
}

/// A path that no program can take for an option.
fn argument(path: &str) -> String {
    if path.starts_with('-') {
        format!("./{path}")
    } else {
        path.to_owned()
    }
}

fn quote(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}

impl Runner {
    fn each(folder: &str, command: impl Into<String>, option: &'static str) -> Self {
        Self {
            folder: folder.to_owned(),
            command: command.into(),
            selection: Selection::Each(option),
        }
    }

    fn joined(folder: &str, command: impl Into<String>, marks: [&'static str; 3]) -> Self {
        Self {
            folder: folder.to_owned(),
            command: command.into(),
            selection: Selection::Joined(marks),
        }
    }

    fn with(&self, selectors: &[String]) -> TestRun {
        let tests: String = match self.selection {
            Selection::Each(option) => selectors
                .iter()
                .map(|it| format!(" {option}{}", quote(it)))
                .collect(),
            Selection::Joined([prefix, separator, suffix]) => {
                format!(
                    " {}",
                    quote(&format!("{prefix}{}{suffix}", selectors.join(separator)))
                )
            }
        };
        TestRun {
            folder: self.folder.clone(),
            command: format!("{}{tests}", self.command),
        }
    }
}
