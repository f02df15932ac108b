//! The runners of JavaScript and TypeScript, each of which is given whole files.

use serde_json::Value;

use super::command::{Runner, Selected, argument, quote, quoted_path, within};
use super::test::Test;
use crate::files::paths;

struct ScriptRunner {
    /// What a test imports, or its package depends on.
    packages: &'static [&'static str],
    /// The word by which a script in `package.json` starts it.
    word: &'static str,
    program: &'static str,
    /// What comes between the options and the files.
    last_option: &'static str,
    files: Files,
}

/// How a runner reads the names of files.
#[derive(Clone, Copy, PartialEq)]
enum Files {
    Paths,
    /// Without `./`, a name is a filter on the usual names of tests.
    DottedPaths,
    Expressions,
    Globs,
    /// Globs since Node 21, and paths before.
    PathsOrGlobs,
}

/// Where a package depends on several, the first counts.
const RUNNERS: [ScriptRunner; 8] = [
    runner(&["vitest"], "vitest", "npx vitest run", "", Files::Paths),
    runner(&["bun:test"], "bun", "bun test", "", Files::DottedPaths),
    runner(
        &["node:test"],
        "--test",
        "node",
        " --test",
        Files::PathsOrGlobs,
    ),
    runner(
        &["react-scripts"],
        "react-scripts",
        "npx react-scripts test --watchAll=false",
        " --runTestsByPath",
        Files::Paths,
    ),
    runner(
        &["jest", "@jest/globals"],
        "jest",
        "npx jest",
        " --runTestsByPath",
        Files::Paths,
    ),
    runner(&["mocha"], "mocha", "npx mocha", "", Files::Paths),
    runner(&["ava"], "ava", "npx ava", "", Files::Globs),
    runner(
        &["@playwright/test", "playwright/test"],
        "playwright",
        "npx playwright test",
        "",
        Files::Expressions,
    ),
];

/// The options of a script that say how tests are loaded. Each takes a value.
const LOADING_OPTIONS: [&str; 9] = [
    "--conditions",
    "--env-file",
    "--config",
    "-c",
    "--import",
    "--loader",
    "--experimental-loader",
    "--require",
    "-r",
];
const GLOB_SIGNS: [char; 8] = ['[', ']', '(', ')', '{', '}', '*', '?'];

const fn runner(
    packages: &'static [&'static str],
    word: &'static str,
    program: &'static str,
    last_option: &'static str,
    files: Files,
) -> ScriptRunner {
    ScriptRunner {
        packages,
        word,
        program,
        last_option,
        files,
    }
}

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let folder = test.nearest(&["package.json"]).unwrap_or_default();
    let (package, path) = (manifest(test, folder), within(folder, test.path()));
    let Some(runner) = imported_runner(test).or_else(|| depended_on(test)) else {
        // Karma takes no file of its own accord.
        if package["devDependencies"].get("@angular/cli").is_some() {
            return Some((
                Runner::each(folder, "npx ng test --watch=false", "--include "),
                argument(path),
            ));
        }
        package["scripts"].get("test")?;
        return Some((Runner::each(folder, "npm test --", ""), argument(path)));
    };
    let start = runner.start(&runner.script(&package, path).unwrap_or_default());
    let selector = match runner.files {
        // A test file of Node's runs its tests when it is run itself.
        Files::PathsOrGlobs if path.contains(GLOB_SIGNS) => {
            return Some(Runner::fixed(
                folder,
                format!("{start} {}", quoted_path(path)),
            ));
        }
        Files::Paths | Files::PathsOrGlobs => argument(path),
        Files::DottedPaths => format!("./{path}"),
        Files::Expressions => argument(&escaped(path, |it| {
            GLOB_SIGNS.contains(&it) || "+$^|".contains(it)
        })),
        Files::Globs => argument(&path.replace(GLOB_SIGNS, "?")),
    };
    Some((
        Runner::each(folder, start + runner.last_option, ""),
        selector,
    ))
}

impl ScriptRunner {
    /// The words of the script that starts this runner: `test:e2e` for a path with `e2e`, else `test`.
    fn script(&self, package: &Value, path: &str) -> Option<Vec<String>> {
        let is_in_path = |word: &str| {
            path.split(|it: char| !it.is_alphanumeric())
                .any(|it| it == word)
        };
        let scripts = package["scripts"].as_object()?.iter();
        let fitting = scripts.filter_map(|(name, script)| {
            let rank = match name.strip_prefix("test")? {
                "" => 1,
                rest if rest.strip_prefix([':', '-']).is_some_and(is_in_path) => 0,
                ":unit" => 2,
                _ => return None,
            };
            let mut commands = script.as_str()?.split("&&").filter_map(shlex::split);
            let starts_it =
                |word: &String| paths::file_name(word).trim_end_matches(".js") == self.word;
            Some((rank, commands.find(|words| words.iter().any(starts_it))?))
        });
        fitting.min().map(|it| it.1)
    }

    /// The program, with the options by which a script loads tests. An editor starts it with no shell,
    /// so Node's own options are arguments too.
    fn start(&self, script: &[String]) -> String {
        let is_node = self.program == "node";
        let (mut for_node, mut options, mut has_started) = (Vec::new(), String::new(), false);
        let mut words = script.iter().map(String::as_str);
        while let Some(word) = words.next() {
            // Options before that are a wrapper's, as in `c8 -r lcov node --test`.
            let name = paths::file_name(word);
            has_started |=
                name.starts_with(self.word) || (is_node && matches!(name, "node" | "tsx"));
            match word.split_once('=').unwrap_or((word, "")) {
                ("NODE_OPTIONS", value) => {
                    for_node.extend(value.split_whitespace().filter(|it| !it.starts_with('$')))
                }
                (name, value) if has_started && LOADING_OPTIONS.contains(&name) => {
                    let value = Some(value)
                        .filter(|it| !it.is_empty())
                        .or_else(|| words.next());
                    options += &format!(" {name} {}", quote(value.unwrap_or_default()));
                }
                (name, _) if name.starts_with("--experimental-") && !name.contains("coverage") => {
                    for_node.push(word)
                }
                _ => {}
            }
        }
        let program = if is_node && script.iter().any(|it| it == "tsx") {
            "npx tsx"
        } else {
            self.program
        };
        let program = match program.strip_prefix("npx ") {
            _ if for_node.is_empty() => program.to_owned(),
            Some(rest) if !is_node => format!(
                "npx {} {rest}",
                quote(&format!("--node-options={}", for_node.join(" ")))
            ),
            _ => format!(
                "{program} {}",
                shlex::try_join(for_node).unwrap_or_default()
            ),
        };
        program + &options
    }
}

/// A test may take its `test` from a file of fixtures, which imports the runner.
fn imported_runner(test: &Test<'_>) -> Option<&'static ScriptRunner> {
    let graph = test.graph();
    let named_in = |file| {
        let imports = graph.dependencies(file);
        RUNNERS.iter().find(|runner| {
            imports
                .iter()
                .any(|it| runner.packages.contains(&&*it.specifier))
        })
    };
    let file = test.symbol.id.file;
    named_in(file).or_else(|| {
        let imports = graph.dependencies(file);
        let mut files = imports.iter().flat_map(|it| it.files.iter());
        files.find_map(|&it| named_in(it))
    })
}

fn depended_on(test: &Test<'_>) -> Option<&'static ScriptRunner> {
    paths::folders_above(test.path()).find_map(|folder| {
        let package = manifest(test, folder);
        let has = |name: &&str| {
            ["devDependencies", "dependencies"]
                .iter()
                .any(|key| package[key].get(name).is_some())
        };
        let installed = || RUNNERS.iter().filter(|it| it.packages.iter().any(has));
        let in_script =
            installed().find(|it| it.script(&package, within(folder, test.path())).is_some());
        in_script.or_else(|| installed().next())
    })
}

fn manifest(test: &Test<'_>, folder: &str) -> Value {
    serde_json::from_str(&test.read(&paths::child(folder, "package.json"))).unwrap_or_default()
}

fn escaped(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let escape = |it: char| is_special(it).then_some('\\').into_iter().chain([it]);
    text.chars().flat_map(escape).collect()
}
