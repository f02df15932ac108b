//! `init`, `disconnect` and `doctor`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::SHOP;
use crate::support::{Output, Project};

const EVERYTHING: &str = "init --guard --workflow --client claude,cursor,copilot,windsurf,gemini,antigravity,opencode,codex,zed,generic";

const USERS_FILES: &str = r#"
//- /.zed/settings.json
// My settings
{
  "tab_size": 2, // narrow
}
//- /.claude/settings.json
{
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "./mine.sh" }] }
    ]
  }
}
//- /.codex/config.toml
model = "x" # mine

[mcp_servers.other]
command = "other"
//- /CLAUDE.md
# Mine
"#;

/// Every file with its bytes, and every folder, but for git's own.
fn tree(project: &Project) -> BTreeMap<String, Option<Vec<u8>>> {
    fn walk(root: &Path, folder: &Path, found: &mut BTreeMap<String, Option<Vec<u8>>>) {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let name = path
                .strip_prefix(root)
                .unwrap()
                .to_string_lossy()
                .into_owned();
            if !name.starts_with(".git/") || name.starts_with(".git/hooks") {
                found.insert(name, fs::read(&path).ok());
                if path.is_dir() && !path.is_symlink() {
                    walk(root, &path, found);
                }
            }
        }
    }
    let mut found = BTreeMap::new();
    walk(project.root(), project.root(), &mut found);
    found
}

#[track_caller]
fn assert_tree(project: &Project, expected: &BTreeMap<String, Option<Vec<u8>>>) {
    let found = tree(project);
    let differing: Vec<_> = found
        .keys()
        .chain(expected.keys())
        .filter(|&path| found.get(path) != expected.get(path))
        .collect();
    let texts: Vec<_> = differing
        .iter()
        .map(|path| (path, fs::read_to_string(project.path(path)).ok()))
        .collect();
    assert!(texts.is_empty(), "{texts:#?}");
}

fn parsed(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

/// Runs a program with the binary under test first on the PATH.
fn with_path(project: &Project, program: &str, arguments: &[&str]) -> Output {
    let folder = Path::new(env!("CARGO_BIN_EXE_precedent"))
        .parent()
        .unwrap()
        .to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path =
        std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path))).unwrap();
    Output::of(
        project.program(program).args(arguments).env("PATH", path),
        "",
    )
}

#[test]
fn comments_and_hooks_survive_and_a_second_run_changes_nothing() {
    let project = Project::committed(USERS_FILES);
    assert_eq!(
        project.json("init")["clients"],
        json!(["claude", "codex", "zed"])
    );
    let zed = project.read(".zed/settings.json");
    assert!(
        zed.starts_with("// My settings\n{\n  \"tab_size\": 2, // narrow\n")
            && zed.contains("context_servers"),
        "{zed}"
    );
    let hooks = &parsed(&project, ".claude/settings.json")["hooks"]["PreToolUse"];
    assert_eq!(hooks[0]["hooks"][0]["command"], "./mine.sh");
    assert_eq!(hooks[1]["hooks"][0]["command"], "precedent hook pre-edit");
    assert_eq!(hooks.as_array().unwrap().len(), 2);

    for line in ["init", EVERYTHING] {
        project.text(line);
        let first = tree(&project);
        assert!(project.text("init").contains("nothing to change"));
        assert_tree(&project, &first);
    }
    let outside = project.root().parent().unwrap().to_str().unwrap();
    for (path, bytes) in tree(&project) {
        let text = String::from_utf8(bytes.unwrap_or_default()).unwrap();
        assert!(
            !text.contains(outside) && !text.contains(env!("CARGO_BIN_EXE_precedent")),
            "{path}"
        );
    }
    assert_eq!(fs::read_dir(project.outside("home")).unwrap().count(), 0);
}

#[test]
fn disconnect_gives_back_every_file_byte_for_byte() {
    let project = Project::committed(&format!("{SHOP}{USERS_FILES}"));
    project.write(".mcp.json", r#"{"mcpServers":{"other":{"command":"x"}}}"#);
    project.write(
        ".gemini/settings.json",
        "\u{feff}{\r\n\t\"mcpServers\": {},\r\n\t\"hooks\": {}\r\n}",
    );
    project.write(".cursor/hooks.json", "");
    project.write("AGENTS.md", "No final line break");
    project.write("opencode.jsonc", "// only a comment\n");
    project.write(".git/hooks/post-merge", "#!/usr/bin/env bash\nexec mine\n");
    fs::create_dir(project.path(".windsurf")).unwrap();
    let before = tree(&project);

    assert!(
        project
            .text(&format!("{EVERYTHING} --git-hooks --dry-run"))
            .contains("would update .mcp.json")
    );
    assert_tree(&project, &before);
    project.text("init --client claude");
    project.text(&format!("{EVERYTHING} --git-hooks"));
    assert!(!project.path("opencode.json").exists());
    assert!(!project.git("status --porcelain -uall").contains("backup"));
    project.text("disconnect --guard");
    assert!(!project.read(".claude/settings.json").contains("pre-shell"));
    project.text("disconnect --client cursor");
    assert!(project.path(".agents/skills").exists() && !project.path(".cursor/mcp.json").exists());
    project.text("disconnect");
    assert_tree(&project, &before);
}

#[test]
fn a_clone_with_no_backups_disconnects_as_cleanly() {
    let project = Project::committed(USERS_FILES);
    project.write("GEMINI.md", "One\r\nTwo");
    let before = tree(&project);
    project.text(EVERYTHING);
    fs::remove_dir_all(project.path(".precedent/backup")).unwrap();
    project.text("disconnect");
    assert_tree(&project, &before);
}

#[test]
fn what_the_user_edits_or_adds_later_is_kept() {
    let project = Project::committed(USERS_FILES);
    project.text("init --client claude,cursor");
    let skill = ".claude/skills/precedent-review/SKILL.md";
    project.replace(skill, "# Review changes", "# Our review");
    project.replace(
        ".mcp.json",
        "\"command\": \"precedent\"",
        "\"command\": \"bin/precedent\"",
    );
    project.replace(
        ".claude/settings.json",
        "precedent hook stop",
        "nice precedent hook stop",
    );
    project.replace(
        ".cursor/hooks.json",
        "\"hooks\": {",
        "\"hooks\": {\"afterFileEdit\": [],",
    );
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "\nLater words\n");
    project.text("note new 'Keep it'");
    let edited = tree(&project);

    assert!(
        project
            .text("init --client claude")
            .contains(&format!("kept {skill}"))
    );
    assert_tree(&project, &edited);
    project.text("disconnect");
    assert!(
        project.read(skill).contains("Our review")
            && project.read(".mcp.json").contains("bin/precedent")
    );
    assert_eq!(project.read("CLAUDE.md"), "# Mine\n\nLater words\n");
    assert_eq!(
        parsed(&project, ".cursor/hooks.json"),
        json!({"version": 1, "hooks": {"afterFileEdit": []}})
    );
    assert_eq!(
        project
            .read(".claude/settings.json")
            .matches("precedent hook")
            .count(),
        1
    );
    assert_eq!(project.json("notes")["notes"][0]["title"], "Keep it");
}

#[test]
fn a_client_that_the_guard_cannot_cover_is_named() {
    let text = Project::new("").text("init --client zed,claude --guard");
    assert_eq!(text.matches("has no hooks").count(), 1);
    assert!(text.contains("Zed: has no hooks"), "{text}");
}

#[test]
fn an_entry_that_was_there_before_is_not_taken_out() {
    let entry = r#"{"mcpServers": {"precedent": {"args": ["mcp"], "command": "precedent"}}}"#;
    let project = Project::new(&format!("//- /.mcp.json\n{entry}"));
    project.text("init --client claude");
    project.text("disconnect");
    assert_eq!(project.read(".mcp.json").trim(), entry);
}

#[test]
fn an_installation_of_the_first_release_gains_devin_and_hooks_that_cannot_fail() {
    let hook =
        |event: &str| json!({"type": "command", "command": format!("precedent hook {event}")});
    let nested = |event: &str| json!({"hooks": [hook(event)]});
    let old = [
        (".gemini/settings.json", "AfterAgent", nested("stop")),
        (
            ".github/hooks/precedent.json",
            "PreToolUse",
            hook("pre-edit"),
        ),
        (
            ".windsurf/hooks.json",
            "pre_write_code",
            json!({"command": "precedent hook pre-edit"}),
        ),
    ];
    let project = Project::committed("//- /a.py\n");
    let before = tree(&project);
    let mut receipt = json!({"version": 1, "clients": ["copilot", "windsurf", "gemini"],
                             "folders": [".gemini", ".github", ".github/hooks", ".precedent", ".windsurf"]});
    for (path, event, entry) in &old {
        project.write(path, json!({"hooks": {*event: [entry]}}).to_string());
        let part = json!({"item": {"at": format!("hooks.{event}"), "value": entry}});
        receipt["files"][path] = json!({"created": true, "parts": [part]});
    }
    project.write(".precedent/setup.json", receipt.to_string());

    assert!(
        project
            .run("doctor")
            .stdout
            .contains(".devin/hooks.v1.json is missing")
    );
    project.text("init");
    for (path, event, _) in old {
        assert_eq!(
            parsed(&project, path)["hooks"][event]
                .as_array()
                .unwrap()
                .len(),
            1,
            "{path}"
        );
    }
    assert!(
        project
            .read(".gemini/settings.json")
            .contains("hook stop; exit 0")
    );
    assert_eq!(
        parsed(&project, ".devin/hooks.v1.json")["Stop"],
        json!([nested("stop")])
    );
    assert_eq!(parsed(&project, ".precedent/setup.json")["version"], 1);
    project.text("disconnect");
    assert_tree(&project, &before);
}

/// Copilot CLI and Gemini CLI refuse a tool whose hook fails.
#[cfg(unix)]
#[test]
fn a_hook_that_could_refuse_a_tool_succeeds_without_the_program() {
    let project = Project::new("");
    project.text("init --client claude,copilot,gemini --guard");
    for (path, list, key) in [
        (".claude/settings.json", "PreToolUse", "/hooks/0/bash"),
        (".github/hooks/precedent.json", "PreToolUse", "/bash"),
        (".gemini/settings.json", "BeforeTool", "/hooks/0/command"),
        (".gemini/settings.json", "AfterTool", "/hooks/0/command"),
        (".gemini/settings.json", "AfterAgent", "/hooks/0/command"),
    ] {
        for entry in parsed(&project, path)["hooks"][list].as_array().unwrap() {
            let line = entry.pointer(key).unwrap().as_str().unwrap();
            let mut shell = project.program("/bin/sh");
            shell
                .args(["-c", line])
                .env("PATH", project.outside("home"));
            assert_eq!(Output::of(&mut shell, "{}").success(), "");
        }
    }
    // This is how `cmd.exe` passes such a line on.
    assert_eq!(
        project
            .run_with_input("hook 'stop;' exit 0", "{}")
            .success(),
        ""
    );
}

#[test]
fn parts_from_an_older_release_are_brought_up_to_date() {
    let project = Project::new("");
    project.text("init --client claude");
    for path in [".claude/settings.json", ".precedent/setup.json"] {
        project.replace(path, "Edit|Write|MultiEdit", "Edit");
    }
    assert!(
        project
            .run("doctor")
            .stdout
            .contains(".claude/settings.json is out of date")
    );
    project.text("init");
    let hooks = &parsed(&project, ".claude/settings.json")["hooks"]["PreToolUse"];
    assert_eq!(
        (hooks[0]["matcher"].as_str(), hooks.get(1)),
        (Some("Edit|Write|MultiEdit"), None)
    );
}

#[test]
fn a_file_that_cannot_be_parsed_is_named_and_left_alone() {
    for (path, text, cause) in [
        (
            ".zed/settings.json",
            &b"{\n  \"a\": 1\n  \"b\": 2\n}"[..],
            "not valid JSON",
        ),
        (".zed/settings.json", b"[]", "not a JSON object"),
        (
            ".claude/settings.json",
            br#"{"hooks": {"Stop": 1}}"#,
            "`hooks.Stop` is not an array",
        ),
        (".codex/config.toml", b"a = 1\nb = ", "line 2"),
        (".codex/config.toml", b"mcp_servers = {}", "inline table"),
        (
            "CLAUDE.md",
            b"<!-- precedent:begin -->\nmine",
            "precedent:end",
        ),
        ("CLAUDE.md", b"caf\xe9", "not UTF-8"),
    ] {
        let project = Project::new("");
        project.write(path, text);
        let output = project.run("init --client zed,claude,codex");
        let line = output
            .stdout
            .lines()
            .find(|line| line.starts_with(&format!("left alone {path}: ")));
        assert!(
            output.code == 1 && line.is_some_and(|line| line.contains(cause)),
            "{output:#?}"
        );
        assert_eq!(fs::read(project.path(path)).unwrap(), text);
        assert!(project.path(".mcp.json").exists());
    }
}

#[test]
fn the_rules_go_where_each_client_will_read_them() {
    for (fixture, client, expected) in [
        ("", "zed", "AGENTS.md"),
        ("//- /.rules\nx\n//- /AGENTS.md\nx", "zed", ".rules"),
        ("//- /CLAUDE.md\nx", "opencode", "CLAUDE.md"),
        ("//- /CLAUDE.md\nx", "opencode,codex", "AGENTS.md"),
        (
            "//- /CLAUDE.md\n@AGENTS.md\n//- /AGENTS.md\nx",
            "claude",
            "AGENTS.md",
        ),
    ] {
        let project = Project::new(fixture);
        project.text(&format!("init --client {client}"));
        let has_block = |path: &&str| {
            fs::read_to_string(project.path(path))
                .is_ok_and(|text| text.contains("precedent:begin"))
        };
        assert_eq!(
            ["AGENTS.md", "CLAUDE.md", ".rules"]
                .into_iter()
                .filter(has_block)
                .collect::<Vec<_>>(),
            [expected]
        );
        assert!(
            project
                .read(expected)
                .lines()
                .skip_while(|line| !line.contains("precedent:begin"))
                .count()
                <= 15
        );
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_inside_the_repository_and_never_out_of_it() {
    use std::os::unix::fs::symlink;
    let project = Project::new("//- /AGENTS.md\nMine");
    symlink("AGENTS.md", project.path("CLAUDE.md")).unwrap();
    symlink(project.outside("home"), project.path(".codex")).unwrap();
    let before = tree(&project);
    let output = project.run("init --client claude,codex");
    assert!(
        output
            .stdout
            .contains("left alone .codex/config.toml: leads outside"),
        "{output:#?}"
    );
    assert_eq!(fs::read_dir(project.outside("home")).unwrap().count(), 0);
    assert!(project.path("CLAUDE.md").is_symlink());
    assert_eq!(
        project.read("AGENTS.md").matches("precedent:begin").count(),
        1
    );
    project.text("disconnect");
    assert_tree(&project, &before);
}

#[test]
fn the_home_folder_and_hooks_outside_the_repository_are_refused() {
    let project = Project::committed("");
    assert!(project.error("-C ../home init").contains("home folder"));
    project.git("config core.hooksPath ../home");
    assert!(
        project
            .error("init --git-hooks")
            .contains("outside this repository")
    );
    assert_eq!(project.git("status --porcelain"), "");
}

#[cfg(unix)]
#[test]
fn git_hooks_stop_a_new_violation_and_run_beside_the_users() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::committed(SHOP);
    project.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\necho mine ran >&2\nexit 0\n",
    );
    fs::set_permissions(
        project.path(".git/hooks/pre-commit"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    project.text("init --client generic --git-hooks");

    project.replace("src/greet.py", "hello", "hi");
    let output = with_path(&project, "git", &["commit", "-qam", "Fine"]);
    assert!(
        output.code == 0 && output.stderr.contains("mine ran"),
        "{output:#?}"
    );
    project.replace("src/auth.py", "RS256", "HS256");
    let output = with_path(&project, "git", &["commit", "-qam", "Not fine"]);
    assert!(
        output.code == 1 && output.stderr.contains("HS256 is never accepted"),
        "{output:#?}"
    );

    fs::remove_dir_all(project.outside("cache")).unwrap();
    with_path(&project, "git", &["checkout", "-qb", "other"]).success();
    assert!(project.outside("cache").exists());
}

#[test]
fn doctor_names_each_fault_with_its_fix() {
    let project = Project::committed(SHOP);
    project.text("init --client claude,codex");
    let doctor = || with_path(&project, env!("CARGO_BIN_EXE_precedent"), &["doctor"]);
    assert!(
        doctor()
            .success()
            .contains("ok: connected: Claude Code, Codex")
    );

    project.remove(".mcp.json");
    project.write(".codex/hooks.json", "{");
    project.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    project.write(".gitignore", ".precedent/\n");
    project.write("docs/decisions/bad.md", "---\nsymbols: [\n---\n# Bad\n");
    project.write(".cursor/rules/x.mdc", "");
    let before = tree(&project);
    let output = doctor();
    assert_eq!(output.code, 1);
    for part in [
        "problem: .mcp.json is missing\n  help: run `precedent init`",
        "problem: .codex/hooks.json: not valid JSON",
        "turns all hooks off",
        "git ignores .precedent/reviewed",
        "problem: docs/decisions/bad.md:",
        "precedent init --client cursor",
    ] {
        assert!(output.stdout.contains(part), "{part}\n{}", output.stdout);
    }
    assert_tree(&project, &before);
}
