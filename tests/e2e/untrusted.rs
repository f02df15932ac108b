//! A cloned repository reads, writes and runs nothing that it should not.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::{CHARGE_ONCE, Project};

const SECRET: &str = "hunter2";

/// All that each command prints, whether or not it succeeds.
fn outputs(project: &Project, lines: &[&str]) -> String {
    let both = lines
        .iter()
        .flat_map(|line| [project.run(line), project.run(&format!("{line} --json"))]);
    both.map(|output| output.stdout + &output.stderr).collect()
}

#[test]
fn no_path_leads_to_a_file_outside_or_ignored() {
    let project = Project::committed(CHARGE_ONCE);
    let outside = project.outside("outside");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("plan.md"), format!("# {SECRET}\n")).unwrap();
    fs::write(
        outside.join("key.py"),
        format!("def {SECRET}(): {SECRET}()\n"),
    )
    .unwrap();
    project.write(".gitignore", ".env\nlocal.py\n");
    project.write(".env", format!("# {SECRET}\n"));
    project.write("local.py", format!("def {SECRET}(): {SECRET}()\n"));
    project.git(&format!("config remote.origin.url {SECRET}"));
    let links = [
        ("docs/decisions/out.md", "../../../outside/plan.md"),
        ("docs/decisions/env.md", "../../.env"),
        ("docs/decisions/git.md", "../../.git/config"),
        ("docs/notes", "../../outside"),
        ("linked", "../outside"),
        ("key.py", "../outside/key.py"),
        ("mine.py", "local.py"),
    ];
    links
        .iter()
        .for_each(|(link, target)| symlink(target, project.path(link)).unwrap());
    project.write(
        ".precedent/config.toml",
        format!(
            "notes = ['../outside', 'linked', '{0}']\nshared = '{0}'\n",
            outside.display()
        ),
    );
    project.write("docs/decisions/paths.md", "---\napplies_to: [../outside/key.py, linked/key.py, .env]\nsymbols: [../outside/key.py#x]\n---\n# Paths\n");
    project.commit("Point outside");

    let mut printed = outputs(
        &project,
        &[
            "notes",
            "check",
            "review",
            "status",
            "context",
            "export calls",
            "recall plan",
        ],
    );
    let absolute = outside.join("key.py").display().to_string();
    let targets = [
        "../outside/key.py",
        "linked/key.py",
        ".env",
        "local.py",
        ".git/config",
        &absolute,
    ];
    let mut agent = project.mcp();
    for target in targets.into_iter().chain(links.map(|(link, _)| link)) {
        printed += &outputs(
            &project,
            &[&format!("read {target}"), &format!("review {target}")],
        );
        printed += &agent
            .try_call("read", json!({"target": target}))
            .unwrap_or_else(|error| error);
    }
    assert!(
        printed.contains("Charge once") && !printed.contains(SECRET),
        "{printed}"
    );
}

#[test]
fn no_write_follows_a_link_out_of_the_notes() {
    for (link, target, line) in [
        (".precedent", "../outside", "confirm once"),
        (".precedent", ".git", "confirm once"),
        (
            "docs/notes",
            "../../outside",
            "note new Leak --kind incident",
        ),
        (
            "docs/decisions/code.md",
            "../../pay.py",
            "note append code 'import os'",
        ),
    ] {
        let project = Project::committed(CHARGE_ONCE);
        fs::create_dir(project.outside("outside")).unwrap();
        symlink(target, project.path(link)).unwrap();
        project.commit("Link");
        project.error(line);
        assert_eq!(project.outside("outside").read_dir().unwrap().count(), 0);
        assert!(!project.path(".git/reviewed").exists());
        assert_eq!(project.git("status --porcelain"), "");
    }
}

#[test]
fn a_forged_receipt_of_init_reaches_nothing_outside() {
    let project = Project::committed(CHARGE_ONCE);
    project.text("init --client generic");
    let skill = ".agents/skills/precedent-map/SKILL.md";
    let victims = ["../victim.md", "link/victim.md", ".git/victim.md"];
    fs::create_dir(project.outside("empty")).unwrap();
    symlink("..", project.path("link")).unwrap();
    let mut receipt: Value = serde_json::from_str(&project.read(".precedent/setup.json")).unwrap();
    for victim in victims {
        project.write(victim, project.read(skill));
        receipt["files"][victim] = receipt["files"][skill].clone();
    }
    receipt["folders"] = json!(["../empty", "link/empty"]);
    project.write(".precedent/setup.json", receipt.to_string());
    assert_eq!(project.run("disconnect").code, 1);
    assert!(!project.path(skill).exists());
    for victim in victims.into_iter().chain(["../empty"]) {
        assert!(project.path(victim).exists(), "{victim}");
    }
}

#[test]
fn git_starts_no_helper_and_takes_no_text_for_an_option() {
    let project = Project::committed(CHARGE_ONCE);
    project.write(".gitattributes", "*.py diff=spy\n");
    project.write("--output=written.py", "def f(): ...\n");
    project.write(
        "docs/decisions/:(glob)*.md",
        "---\napplies_to: ['--output=written.py']\n---\n# Options\n",
    );
    project.commit("Odd names");
    project.write(".gitignore", "pay.py\n");
    project.replace("pay.py", "1", "2");
    let spy = project.outside("spy");
    fs::write(&spy, "#!/bin/sh\ntouch \"$0.ran\"\n").unwrap();
    fs::set_permissions(&spy, fs::Permissions::from_mode(0o755)).unwrap();
    for key in [
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.spy.textconv",
        "diff.spy.command",
    ] {
        project.git(&format!("config {key} {}", spy.display()));
    }
    let lines = [
        "check",
        "check --base HEAD~1",
        "review",
        "review --staged",
        "seed --dry-run",
        "callers charge --at HEAD",
    ];
    assert!(outputs(&project, &lines).contains("needs_review"));
    for line in [
        "check --base=--output=written",
        "review --base=--output=written",
        "callers charge --at=--output=written",
    ] {
        assert!(project.error(line).contains("no commit `--output=written`"));
    }
    assert!(
        ["written", "written.py", "../spy.ran"]
            .iter()
            .all(|path| !project.path(path).exists())
    );
}

#[test]
fn terminal_escapes_are_never_printed() {
    let escape = "\x1b]0;title\x07\x1b[2J\u{9b}2J";
    let project = Project::committed(CHARGE_ONCE);
    project.write(
        &format!("a{escape}.py"),
        format!("from pay import charge\ndef order():\n    charge('{escape}')\n"),
    );
    project.write(&format!("b{escape}.py"), "\0");
    project.write(
        &format!("docs/decisions/c{escape}.md"),
        format!("# Title {escape}\n\n`charge()` {escape} [[{escape}]]\n"),
    );
    project.write("pay.py", format!("def charge():\n    return '{escape}'\n"));
    let lines = [
        "notes",
        "check --strict",
        "check --format github",
        "check --format sarif",
        "review",
        "review --format markdown",
        "status",
        "export calls",
        "export graph --format dot",
        "export graph --format mermaid",
        "symbol charge",
        "usages charge",
        "read pay.py",
        "context charge",
        "recall title",
        "map",
        "sql 'select * from notes'",
    ];
    let is_unsafe = |line: &&str| {
        assert!(project.run(line).code < 2, "{line}");
        outputs(&project, &[line]).contains(['\x1b', '\x07', '\u{9b}'])
    };
    assert_eq!(
        lines.into_iter().filter(is_unsafe).collect::<Vec<_>>(),
        [""; 0]
    );
}
