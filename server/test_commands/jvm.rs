//! Maven, and Gradle with its plugins for Android and Kotlin Multiplatform.

use std::sync::LazyLock;

use regex::Regex;

use super::command::{Runner, Selected, quote, quoted_path, within};
use super::test::Test;
use crate::files::paths;

const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const GRADLE_ROOTS: [&str; 3] = ["settings.gradle", "settings.gradle.kts", "gradlew"];

static PACKAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^package\s+([\w.`]+)").expect("valid"));
static ANDROID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^android\s*\{|(?i:android[.-]?(application|library|feature))\b[^\n]*?(apply\W+false)?\W*$").expect("valid")
});
static FLAVOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:(?:create|register)\("(\w+)"\)|(\w+))\s*\{((?:[^{}]|\{[^{}]*\})*)\}"#)
        .expect("valid")
});
static DIMENSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"dimension\W+(\w+)"#).expect("valid"));

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let class = test.class.or_else(|| {
        let around = test
            .graph()
            .enclosing(test.symbol.id)
            .map(|it| test.graph().symbol(it));
        around.filter(|it| it.kind().is_type()).last()
    })?;
    let class_name = class.qualified_name().replace('.', "$");
    // A test that is named by a string is no method, so its whole class runs.
    let method = Some(test.symbol.name().trim_matches('`')).filter(|_| !is_named_by_string(test));
    let module = test.nearest(&[
        "pom.xml",
        GRADLE_BUILDS[0],
        GRADLE_BUILDS[1],
        GRADLE_ROOTS[0],
        GRADLE_ROOTS[1],
    ])?;
    let with_method = |class: &str, mark: char| {
        method.map_or(class.to_owned(), |it| format!("{class}{mark}{it}"))
    };
    if test.has(module, "pom.xml") {
        return Some((maven(test, module), with_method(&class_name, '#')));
    }
    let text = test.read(test.path());
    let package = PACKAGE
        .captures(&text)
        .map(|it| it[1].replace('`', "") + ".");
    let class_name = package.unwrap_or_default() + &class_name;
    let (runner, mark) = gradle(test, module);
    Some((runner, with_method(&class_name, mark)))
}

fn is_named_by_string(test: &Test<'_>) -> bool {
    let (text, start) = (
        test.read(test.symbol.path),
        test.symbol.definition.name_span.start as usize,
    );
    text.get(start.saturating_sub(1)..=start)
        .is_some_and(|it| it.contains('"'))
}

/// A module is built from its reactor, along with the modules that it depends on.
fn maven(test: &Test<'_>, module: &str) -> Runner {
    let mut reactor = module;
    for folder in paths::folders_above(module).filter(|it| *it != module) {
        let pom = test.read(&paths::child(folder, "pom.xml"));
        let mut listed = pom
            .split("<module>")
            .skip(1)
            .filter_map(|it| it.split('<').next());
        let is_it = |written: &str| {
            paths::normalize(written.trim().trim_end_matches("pom.xml")).as_deref()
                == Some(within(folder, reactor))
        };
        if listed.any(is_it) {
            reactor = folder;
        }
    }
    let maven = if test.has(reactor, "mvnw") {
        "./mvnw"
    } else {
        "mvn"
    };
    let command = match within(reactor, module) {
        "" if !test
            .read(&paths::child(module, "pom.xml"))
            .contains("<module>") =>
        {
            format!("{maven} test")
        }
        "" => format!("{maven} -N test"),
        // The other modules have no such test. Surefire 2 and 3 each have their own switch for that.
        module => format!(
            "{maven} -pl {} -am test -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false",
            quoted_path(module)
        ),
    };
    Runner::joined(reactor, command, ["-Dtest=", ",", ""])
}

/// The runner, and what it puts between a class and a method.
fn gradle(test: &Test<'_>, nearest_build: &str) -> (Runner, char) {
    let root = test.nearest(&GRADLE_ROOTS).unwrap_or(nearest_build);
    // A project need not have a build file of its own.
    let is_source_set = |it: &&str| {
        paths::file_name(paths::parent(it)) == "src" && paths::is_under(it, nearest_build)
    };
    let source_set = paths::folders_above(test.path())
        .filter(is_source_set)
        .last();
    let project = source_set.map_or(nearest_build, |it| paths::parent(paths::parent(it)));
    let build: String = GRADLE_BUILDS
        .iter()
        .map(|it| test.read(&paths::child(project, it)).to_string())
        .collect();
    let is_android = test.has(project, "src/main/AndroidManifest.xml")
        || ANDROID.captures_iter(&build).any(|it| it.get(2).is_none());
    let variant = |named: &str| match named {
        "" => flavor(&build) + "Debug",
        "Debug" | "Release" => flavor(&build) + named,
        _ if named.ends_with("Debug") || named.ends_with("Release") => named.to_owned(),
        _ => format!("{named}Debug"),
    };
    let set = source_set.map_or("test", paths::file_name);
    let on_device = set
        .strip_prefix("androidTest")
        .or((set == "androidInstrumentedTest").then_some(""));
    let task = match (set, on_device.filter(|_| is_android)) {
        (_, Some(named)) => format!("connected{}AndroidTest", variant(named)),
        ("commonTest", _) if !is_android || build.contains("jvm(") => "jvmTest".to_owned(),
        ("commonTest" | "androidUnitTest", _) => format!("test{}UnitTest", variant("")),
        _ if is_android && set.starts_with("test") => {
            format!("test{}UnitTest", variant(&set["test".len()..]))
        }
        _ if set.ends_with("Test") => set.to_owned(),
        _ => "test".to_owned(),
    };

    let gradle = if test.has(root, "gradlew") {
        "./gradlew"
    } else {
        "gradle"
    };
    let has_subprojects = || {
        GRADLE_ROOTS[..2]
            .iter()
            .any(|it| test.read(&paths::child(root, it)).contains("include"))
    };
    let command = match within(root, project) {
        // A bare task runs in every project, and fails in those that have no such test.
        "" if has_subprojects() => format!("{gradle} {}", quote(&format!(":{task}"))),
        "" => format!("{gradle} {}", quote(&task)),
        project => format!("{gradle} -p {} {}", quoted_path(project), quote(&task)),
    };
    match on_device.filter(|_| is_android) {
        Some(_) => (
            Runner::joined(
                root,
                command,
                [
                    "-Pandroid.testInstrumentationRunnerArguments.class=",
                    ",",
                    "",
                ],
            ),
            '#',
        ),
        None => (Runner::each(root, command, "--tests "), '.'),
    }
}

/// The first product flavor of each dimension, as a task's name has them.
fn flavor(build: &str) -> String {
    let mut rest = build
        .split_once("productFlavors")
        .and_then(|it| it.1.split_once('{'))
        .map_or("", |it| it.1);
    let (mut dimensions, mut name) = (Vec::new(), String::new());
    while let Some(found) = FLAVOR.captures(rest) {
        let dimension = DIMENSION.captures(&found[3]).map(|it| it[1].to_owned());
        if !dimensions.contains(&dimension) {
            let mut letters = found
                .get(1)
                .or(found.get(2))
                .map_or("", |it| it.as_str())
                .chars();
            name.extend(
                letters
                    .next()
                    .map(|it| it.to_ascii_uppercase())
                    .into_iter()
                    .chain(letters),
            );
            dimensions.push(dimension);
        }
        rest = &rest[found[0].len()..];
    }
    name
}
