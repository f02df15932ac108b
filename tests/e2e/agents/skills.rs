//! The skills, roles and rules as installed: each command and tool that they name exists.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::Project;

/// The installed files, by path.
fn installed(options: &str) -> (Project, Vec<(String, String)>) {
    let project = Project::committed("");
    project.text(&format!("init {options}"));
    let paths = project.git("ls-files --others");
    let files = paths
        .lines()
        .map(|path| (path.to_owned(), project.read(path)))
        .collect();
    (project, files)
}

#[test]
fn the_default_installs_the_core_skills_and_the_workflow_adds_the_rest() {
    let count = |options: &str, folder: &str| {
        installed(options)
            .1
            .iter()
            .filter(|(path, _)| path.starts_with(folder))
            .count()
    };
    assert_eq!(count("--client claude", ".claude/skills"), 9);
    assert_eq!(count("--client claude", ".claude/agents"), 0);
    assert_eq!(count("--client claude --workflow", ".claude/skills"), 17);
    assert_eq!(count("--client claude --workflow", ".claude/agents"), 8);
}

#[test]
fn every_command_that_a_text_names_parses() {
    let (project, mut files) = installed("--client claude --workflow --guard");
    for name in ["spec", "plan", "tasks", "checklist", "agents"] {
        files.push((
            name.to_owned(),
            project.text(&format!("spec template {name}")),
        ));
    }
    let named = Regex::new(r#"`(precedent [^`]+)`|"(precedent hook [^"]+)""#).unwrap();
    let (mut lines, mut faults) = (BTreeSet::new(), Vec::new());
    for (_, text) in &files {
        lines.extend(
            named
                .captures_iter(text)
                .map(|found| found.extract::<1>().1[0]),
        );
    }
    for line in &lines {
        // A text may name a command without all of its arguments.
        let error = precedent::internals::command()
            .try_get_matches_from(shlex::split(line).unwrap())
            .err();
        let error = error.filter(|it| it.kind() != clap::error::ErrorKind::MissingRequiredArgument);
        faults.extend(error.map(|error| format!("{line}: {}", error.kind())));
    }
    assert!(lines.len() > 60, "{lines:#?}");
    assert_eq!(faults, [""; 0]);
}

#[test]
fn every_tool_and_skill_that_a_text_names_exists_and_specialists_only_read() {
    let (project, files) = installed("--client claude,copilot,gemini --workflow");
    let listing = project.mcp().request("tools/list", json!({}));
    let tools = listing
        .pointer("/result/tools")
        .or(listing.get("tools"))
        .unwrap()
        .as_array()
        .unwrap();
    let tool = Regex::new(r"(?:mcp__precedent__|mcp_precedent_|, precedent/)(\w+)").unwrap();
    let skill = Regex::new(r"the (precedent-[\w-]+) skill").unwrap();
    let mut seen = 0;
    for (path, text) in &files {
        for found in tool.captures_iter(text) {
            let listed = tools
                .iter()
                .find(|it| it["name"] == found[1])
                .expect(&found[0]);
            assert_eq!(
                listed["annotations"]["readOnlyHint"], true,
                "{path}: {}",
                &found[1]
            );
            seen += 1;
        }
        for found in skill.captures_iter(text) {
            assert!(
                project.path(".claude/skills").join(&found[1]).exists(),
                "{path}: {}",
                &found[1]
            );
        }
    }
    assert_eq!(seen, 3 * 7 * 5);
}

#[test]
fn every_skill_and_role_has_the_header_that_clients_require() {
    let (_project, files) =
        installed("--client claude,cursor,copilot,gemini,opencode,codex --workflow");
    let mut seen = 0;
    for (path, text) in files
        .iter()
        .filter(|(path, _)| path.contains("/precedent-"))
    {
        let header: Value = match text.strip_prefix("---\n") {
            Some(rest) => {
                serde_saphyr::from_str(rest.split_once("\n---\n").unwrap().0).expect(path)
            }
            None => toml::from_str(text).expect(path),
        };
        let name = header["name"].as_str().unwrap();
        assert!(
            path.contains(&format!("/{name}/")) || path.contains(&format!("/{name}.")),
            "{path}"
        );
        assert!(
            (40..=1024).contains(&header["description"].as_str().unwrap().len()),
            "{path}"
        );
        assert!(text.lines().count() <= 20 && !text.contains("{{"), "{path}");
        seen += 1;
    }
    assert_eq!(seen, 2 * 17 + 6 * 8);
}
