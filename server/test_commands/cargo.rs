//! `cargo test`, with the target and the features that a test needs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::command::{Runner, Selected, quote, quoted_path, within};
use super::test::Test;
use crate::files::paths;

/// The first group is a feature that a `cfg` asks for. One that it rules out has none.
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"cfg_attr\([^\]]*|not\((?:[^()]|\([^()]*\))*\)|\bfeature\s*=\s*"([^"]+)""#)
        .expect("valid")
});
static IGNORED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(#\[|,\s*)ignore\b").expect("valid"));

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let package = test.nearest(&["Cargo.toml"])?;
    let (manifest, path) = (
        paths::child(package, "Cargo.toml"),
        within(package, test.path()),
    );
    let mut command = "cargo test".to_owned();
    if !package.is_empty() {
        command += &format!(" --manifest-path {}", quoted_path(&manifest));
    }
    // A plain run builds these without running their tests.
    command += match path.split('/').next() {
        Some("examples") => " --examples",
        Some("benches") => " --benches",
        _ => "",
    };
    let attributes = attributes(test, package);
    let asked = FEATURE
        .captures_iter(&attributes)
        .filter_map(|it| Some(it.get(1)?.as_str().to_owned()));
    let features: BTreeSet<_> = asked
        .chain(required_features(&test.read(&manifest), path))
        .collect();
    if !features.is_empty() {
        command += &format!(" --features {}", quote(&Vec::from_iter(features).join(",")));
    }
    command += if IGNORED.is_match(&attributes) {
        " -- --include-ignored"
    } else {
        " --"
    };
    Some((
        Runner::each("", command, ""),
        test.symbol.qualified_name().replace('.', "::"),
    ))
}

/// The attributes of a test and of every module around it, in its own file and in those above.
fn attributes(test: &Test<'_>, package: &str) -> String {
    let graph = test.graph();
    let around = graph.enclosing(test.symbol.id);
    let mut attributes: String = around.map(|it| test.header(graph.symbol(it))).collect();
    let text = test.read(test.path());
    attributes.extend(text.lines().filter(|it| it.starts_with("#![cfg(")));

    let file = test.path().trim_end_matches(".rs").trim_end_matches("/mod");
    let modules = std::iter::once(file).chain(paths::folders_above(file));
    for module in modules
        .take_while(|it| paths::is_under(paths::parent(it), package))
        .filter(|it| !it.is_empty())
    {
        let name = regex::escape(paths::file_name(module));
        let declaration =
            format!(r"((?:#\[[^\]]*\]\s*)+)(?:pub(?:\([^)]*\))?\s+)?mod\s+{name}\s*;");
        let Ok(declaration) = Regex::new(&declaration) else {
            continue;
        };
        for ending in [".rs", "/mod.rs", "/lib.rs", "/main.rs"] {
            let parent = test.read(&format!("{}{ending}", paths::parent(module)));
            attributes.extend(declaration.find(&parent).map(|it| it.as_str()));
        }
    }
    attributes
}

/// Cargo passes over a target that lacks these, and says nothing.
fn required_features(manifest: &str, path: &str) -> Vec<String> {
    let manifest: toml::Table = manifest.parse().unwrap_or_default();
    let kinds = [
        ("test", "tests"),
        ("example", "examples"),
        ("bench", "benches"),
        ("bin", "src/bin"),
    ];
    let of_kind = |(kind, folder): (&str, &str)| {
        let holds_test = |target: &&toml::Value| {
            let text = |key: &str| target.get(key).and_then(toml::Value::as_str);
            let usual = paths::child(folder, text("name").unwrap_or_default());
            text("path").map_or(
                paths::is_within(path.trim_end_matches(".rs"), &usual),
                |it| it == path,
            )
        };
        let target = manifest.get(kind)?.as_array()?.iter().find(holds_test)?;
        target.get("required-features")?.clone().try_into().ok()
    };
    kinds.into_iter().find_map(of_kind).unwrap_or_default()
}
