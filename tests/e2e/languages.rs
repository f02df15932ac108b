//! Runs the cases in `tests/languages/`. `docs/adding-a-language.md` describes their format.

use std::collections::BTreeSet;

use crate::support::Project;

macro_rules! languages {
    ($($language:ident),*) => {
        $(mod $language {
            const PAGE: &str = include_str!(concat!("../languages/", stringify!($language), ".md"));

            #[test]
            fn cases() {
                super::check(PAGE);
            }

            #[test]
            fn mangled_cases_crash_nothing() {
                crate::mangled::check(&super::all_cases(PAGE), "");
            }

            #[test]
            fn incremental_equals_fresh() {
                crate::incremental::check(&super::edits(PAGE));
            }
        })*

        #[test]
        fn every_language_has_cases() {
            let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/queries"));
            for folder in folders.unwrap().map(|it| it.unwrap().file_name()) {
                let name = folder.to_str().unwrap();
                assert!([$(stringify!($language)),*].contains(&name) || crate::data::FOLDERS.contains(&name), "{name}");
            }
        }
    };
}

languages!(
    python, javascript, typescript, rust, go, java, kotlin, csharp, swift, c, cpp, ruby, php,
    shell, vue, svelte, astro, angular, erb, dart, scala
);

struct Case<'a> {
    title: &'a str,
    prose: &'a str,
    /// The path and text of each fenced block.
    files: Vec<(&'a str, &'a str)>,
}

fn check(document: &str) {
    let mut failures = Vec::new();
    for section in document.split("\n## ").skip(1) {
        let case = parse(section);
        let problems = match case.title {
            "Formatting" => check_drift(&case, false),
            "Changes" => check_drift(&case, true),
            "Edits" => continue,
            _ => check_edges(&case),
        };
        failures.extend(problems.iter().map(|it| format!("{}: {it}", case.title)));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// Each case in a folder of its own.
fn all_cases(document: &str) -> Project {
    let project = Project::new("");
    let cases = document.split("\n## ").skip(1).map(parse);
    for (number, case) in cases.filter(|it| it.title != "Edits").enumerate() {
        for (path, text) in case.files {
            project.write(&format!("case{number}/{path}"), text);
        }
    }
    project
}

/// The templates from which the incremental test makes this language's files.
fn edits(document: &str) -> Vec<(&str, &str)> {
    let mut cases = document.split("\n## ").skip(1).map(parse);
    cases.find(|it| it.title == "Edits").unwrap().files
}

fn parse(section: &str) -> Case<'_> {
    let (title, prose) = section.split_once('\n').unwrap();
    let file = |block| {
        let (info, text) = str::split_once(block, '\n').unwrap();
        (info.split_whitespace().last().unwrap(), text)
    };
    let files: Vec<_> = prose.split("```").skip(1).step_by(2).map(file).collect();
    assert!(!files.is_empty(), "{title} has no files");
    Case {
        title,
        prose,
        files,
    }
}

/// The words after a marker in a trailing comment.
fn marked<'a>(line: &'a str, marker: &str) -> Vec<&'a str> {
    let words = line.split_once(marker).map_or("", |(_, words)| words);
    words
        .split_whitespace()
        .take_while(|word| !word.ends_with(':') && *word != "-->")
        .collect()
}

fn check_edges(case: &Case) -> Vec<String> {
    let project = Project::new("");
    let mut expected = BTreeSet::new();
    for (path, text) in &case.files {
        project.write(path, text);
        for (number, line) in (1..).zip(text.lines()) {
            expected.extend(
                marked(line, " calls: ")
                    .iter()
                    .map(|it| format!("{path}:{number} calls {it}")),
            );
        }
    }
    // A case that did not parse would prove little.
    let status = project.json("status");
    let unparsed = status["unread"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["cause"] == "syntax_error");
    expected.extend(unparsed.map(|it| format!("a parse of {}:{}", it["path"], it["line"])));
    let label = |path: &str, line: &str, name: &str| {
        let text = project.read(path);
        let line = text
            .lines()
            .nth(line.parse::<usize>().unwrap() - 1)
            .unwrap();
        marked(line, " is: ").first().unwrap_or(&name).to_string()
    };
    let mut found = BTreeSet::new();
    for row in project.text("export calls").lines() {
        let [path, line, target_path, target_line, name] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("not an edge: {row}")
        };
        found.insert(format!(
            "{path}:{line} calls {}",
            label(target_path, target_line, name)
        ));
        let lists_it = |target: &str| {
            let answer = project.json(&format!("callers '{target}'"));
            let mut callers = answer["callers"].as_array().unwrap().iter();
            callers.any(|it| it["path"] == path && it["line"] == line.parse::<u64>().unwrap())
        };
        // A bare name means the outermost of its namesakes, and a line the first definition on it.
        let target = format!("{target_path}#{name}");
        if !lists_it(&target) && !lists_it(&format!("{target_path}:{target_line}")) {
            found.insert(format!("`callers {target}` without {path}:{line}"));
        }
    }
    for claim in case
        .prose
        .lines()
        .filter(|line| line.starts_with("Tests of `"))
    {
        let mut names = claim.split('`').skip(1).step_by(2);
        let symbol = names.next().unwrap();
        expected.extend(names.map(|test| format!("{test} tests {symbol}")));
        let answer = project.json(&format!("tests {symbol}"));
        let tests = answer["tests"].as_array().unwrap().iter();
        found.extend(tests.map(|it| format!("{} tests {symbol}", it["symbol"].as_str().unwrap())));
    }
    let missing = expected
        .difference(&found)
        .map(|it| format!("missing {it}"));
    missing
        .chain(
            found
                .difference(&expected)
                .map(|it| format!("unexpected {it}")),
        )
        .collect()
}

/// Each block holds a file with a function `f`, a line of `~~~`, and the file after an edit.
fn check_drift(case: &Case, should_drift: bool) -> Vec<String> {
    let project = Project::new("");
    let versions = || {
        (0..).zip(&case.files).map(|(number, (path, text))| {
            (
                format!("v{number}/{path}"),
                text.split_once("~~~\n").unwrap(),
            )
        })
    };
    let mut anchors = Vec::new();
    for (path, (before, _)) in versions() {
        project.write(&path, before);
        anchors.push(format!("{path}#f"));
    }
    project.write(
        "docs/decisions/f.md",
        format!("---\nsymbols: [{}]\n---\n# F\n", anchors.join(", ")),
    );
    project.text("confirm f");
    for (path, (_, after)) in versions() {
        project.write(&path, after.replace('\n', "\r\n"));
    }
    let report: serde_json::Value =
        serde_json::from_str(&project.run("check --json").stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    let others = findings
        .iter()
        .filter(|it| it["code"] != "needs_review" && it["severity"] == "warning");
    let is_wrong = |(path, _): &(String, _)| {
        findings
            .iter()
            .any(|it| it["code"] == "needs_review" && it["path"] == **path)
            != should_drift
    };
    let wrong = versions()
        .filter(is_wrong)
        .map(|(_, (before, after))| format!("\n{before}~~~\n{after}"));
    wrong.chain(others.map(ToString::to_string)).collect()
}
