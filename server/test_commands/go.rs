//! `go test`, with the build tags that a test's file needs.

use std::env::consts;
use std::sync::LazyLock;

use regex::Regex;

use super::command::{Runner, Selected, quote, within};
use super::test::Test;
use crate::files::paths;
use crate::text::is_in;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows";
const PROCESSORS: &str =
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";
/// Every set of a constraint's tags is tried.
const MAX_TAGS: usize = 10;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"&&|\|\||[!()]|[\w.]+").expect("valid"));

pub(super) fn select(test: &Test<'_>) -> Option<Selected> {
    let path = test.symbol.path;
    let module = paths::folders_above(path)
        .find(|it| test.has(it, "go.mod"))
        .unwrap_or_default();
    let package = match within(module, paths::parent(path)) {
        "" => ".".to_owned(),
        folder => format!("./{folder}"),
    };
    // `a_windows_test.go` is built only there.
    let suffixes = paths::file_name(path)
        .trim_end_matches("_test.go")
        .split('_')
        .skip(1);
    let suffixes: Vec<_> = suffixes.map(is_set_by_go).collect();
    if suffixes
        .into_iter()
        .rev()
        .take(2)
        .map_while(|it| it)
        .any(|is_set| !is_set)
    {
        return None;
    }
    let go = match tags(&constraint(&test.read(path)))?.join(",").as_str() {
        "" => "go test".to_owned(),
        tags => format!("go test -tags {}", quote(tags)),
    };
    Some(match test.class {
        // A suite's methods are started by a test function, which may have any name.
        Some(_) => (Runner::each(module, go, ""), package),
        None => {
            let command = format!("{go} {} -run", quote(&package));
            (
                Runner::joined(module, command, ["^(", "|", ")$"]),
                test.symbol.name().to_owned(),
            )
        }
    })
}

/// The file's `//go:build` expression, or its older `// +build` lines as one.
fn constraint(text: &str) -> String {
    let head = || {
        text.lines()
            .map(str::trim)
            .take_while(|it| !it.starts_with("package "))
    };
    if let Some(expression) = head().find_map(|it| it.strip_prefix("//go:build ")) {
        return expression.to_owned();
    }
    let as_expression = |line: &str| {
        let options: Vec<_> = line.split_whitespace().collect();
        format!("({})", options.join("||").replace(',', "&&"))
    };
    let lines = head().filter_map(|it| it.strip_prefix("// +build "));
    lines.map(as_expression).collect::<Vec<_>>().join("&&")
}

/// The fewest tags that meet a constraint. `None` if no tags can on this machine.
fn tags(constraint: &str) -> Option<Vec<String>> {
    let tokens: Vec<&str> = TOKEN.find_iter(constraint).map(|it| it.as_str()).collect();
    let is_own_tag = |it: &&str| {
        it.starts_with(|it: char| it.is_alphanumeric() || it == '_') && is_set_by_go(it).is_none()
    };
    let free: Vec<&str> = tokens
        .iter()
        .copied()
        .filter(is_own_tag)
        .take(MAX_TAGS)
        .collect();
    let subset = |bits: u32| -> Vec<String> {
        let chosen = free
            .iter()
            .enumerate()
            .filter(|(at, _)| bits >> at & 1 == 1);
        chosen.map(|it| (*it.1).to_owned()).collect()
    };
    let meets = |tags: &Vec<String>| {
        let is_set =
            |tag: &str| is_set_by_go(tag).unwrap_or_else(|| tags.iter().any(|it| it == tag));
        tokens.is_empty() || holds(&mut tokens.iter().copied(), &is_set, 0)
    };
    (0..1 << free.len())
        .map(subset)
        .filter(meets)
        .min_by_key(Vec::len)
}

/// Evaluates an expression up to its end or its closing bracket.
fn holds<'a>(
    tokens: &mut impl Iterator<Item = &'a str>,
    is_set: &impl Fn(&str) -> bool,
    depth: usize,
) -> bool {
    const MAX_DEPTH: usize = 32;
    let (mut any, mut all, mut is_negated) = (false, true, false);
    while let Some(token) = tokens.next().filter(|_| depth < MAX_DEPTH) {
        match token {
            ")" => break,
            "&&" => {}
            "||" => (any, all) = (any || all, true),
            "!" => is_negated = !is_negated,
            "(" => all &= holds(tokens, is_set, depth + 1) != std::mem::take(&mut is_negated),
            tag => all &= is_set(tag) != std::mem::take(&mut is_negated),
        }
    }
    any || all
}

/// Whether Go sets a tag on this machine. `None` for a tag of the project's own.
fn is_set_by_go(tag: &str) -> Option<bool> {
    let own = [consts::OS, consts::ARCH].map(|name| match name {
        "macos" => "darwin",
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        name => name,
    });
    match tag {
        "unix" => Some(cfg!(unix)),
        _ if is_in("cgo gc", tag) || tag.starts_with("go1.") => Some(true),
        _ => (is_in(SYSTEMS, tag) || is_in(PROCESSORS, tag)).then(|| own.contains(&tag)),
    }
}
