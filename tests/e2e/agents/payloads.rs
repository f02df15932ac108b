//! Each client's own payloads, and the replies that it understands.

use serde_json::{Value, json};

use super::{SHOP, decision, hook};
use crate::support::{Output, Project};

struct Client {
    name: &'static str,
    /// The payload for replacing `old` with `new` in a file.
    edit: fn(&Project, &str, &str, &str) -> Value,
    neutral: &'static str,
    /// The decision, and the reason, of a denial.
    denial: [&'static str; 2],
}

const NESTED: [&str; 2] = [
    "/hookSpecificOutput/permissionDecision",
    "/hookSpecificOutput/permissionDecisionReason",
];

fn call(project: &Project, marks: Value, tool: &str, input: Value) -> Value {
    let mut payload = json!({"session_id": "one", "cwd": project.root(), "hook_event_name": "PreToolUse",
                             "tool_name": tool, "tool_input": input});
    payload
        .as_object_mut()
        .unwrap()
        .extend(marks.as_object().unwrap().clone());
    payload
}

fn whole(project: &Project, path: &str, old: &str, new: &str) -> String {
    project.read(path).replacen(old, new, 1)
}

fn patch(path: &str, old: &str, new: &str) -> String {
    let added: String = new.lines().map(|line| format!("+{line}\n")).collect();
    format!("*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n{added}*** End Patch\n")
}

fn copilot() -> Value {
    json!({"timestamp": "2027-01-02T03:04:05Z"})
}

fn devin() -> Value {
    json!({"prompt_id": "p", "cwd": null})
}

fn gemini() -> Value {
    json!({"hook_event_name": "BeforeTool", "timestamp": "2027-01-02T03:04:05Z"})
}

fn cursor(project: &Project) -> Value {
    json!({"hook_event_name": "preToolUse", "conversation_id": "one", "cursor_version": "3.1",
           "cwd": "", "workspace_roots": [project.root()]})
}

#[rustfmt::skip] // A table.
const CLIENTS: &[Client] = &[
    Client { name: "claude", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, json!({}), "Edit", json!({"file_path": p.path(path), "old_string": old, "new_string": new})) },
    Client { name: "claude", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, json!({}), "Write", json!({"file_path": p.path(path), "content": whole(p, path, old, new)})) },
    Client { name: "claude", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, json!({}), "MultiEdit", json!({"file_path": p.path(path), "edits": [
            {"old_string": old, "new_string": "MIDWAY"}, {"old_string": "MIDWAY", "new_string": new}]})) },
    Client { name: "codex", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, json!({"turn_id": "t"}), "apply_patch", json!({"command": patch(path, old, new)})) },
    Client { name: "codex", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, json!({"turn_id": "t"}), "Bash", json!({"command":
            format!("cd src && apply_patch <<'EOF'\n{}EOF", patch(&path[4..], old, new))})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "replace_string_in_file", json!({"filePath": p.path(path), "oldString": old, "newString": new})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "multi_replace_string_in_file", json!({"replacements": [
            {"filePath": p.path(path), "oldString": old, "newString": new}]})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "create_file", json!({"filePath": p.path(path), "content": whole(p, path, old, new)})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "apply_patch", json!({"input": patch(p.path(path).to_str().unwrap(), old, new)})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "Edit", json!({"path": p.path(path), "old_str": old, "new_str": new})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "Write", json!({"path": p.path(path), "file_text": whole(p, path, old, new)})) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, copilot(), "Edit", patch(path, old, new).into()) },
    Client { name: "copilot", neutral: "", denial: NESTED, edit: |p, path, old, new|
        json!({"sessionId": "one", "timestamp": 1, "toolName": "str_replace_editor", "toolArgs":
            json!({"command": "str_replace", "path": p.path(path), "old_str": old, "new_str": new}).to_string()}) },
    Client { name: "claude", neutral: "", denial: NESTED, edit: |p, path, old, new|
        call(p, json!({}), "mcp__files__change", json!({"path": p.path(path), "edits": [{"oldText": old, "newText": new}]})) },
    Client { name: "devin", neutral: "", denial: ["/decision", "/reason"], edit: |p, path, old, new|
        call(p, devin(), "edit", json!({"file_path": p.path(path), "old_string": old, "new_string": new})) },
    Client { name: "devin", neutral: "", denial: ["/decision", "/reason"], edit: |p, path, old, new|
        call(p, devin(), "write", json!({"file_path": p.path(path), "content": whole(p, path, old, new)})) },
    Client { name: "cursor", neutral: "{}\n", denial: ["/permission", "/agent_message"], edit: |p, path, old, new|
        call(p, cursor(p), "Write", json!({"file_path": p.path(path), "content": whole(p, path, old, new)})) },
    Client { name: "gemini", neutral: "{}\n", denial: ["/decision", "/reason"], edit: |p, path, old, new|
        call(p, gemini(), "replace", json!({"file_path": path, "instruction": "x", "old_string": old, "new_string": new})) },
    Client { name: "gemini", neutral: "{}\n", denial: ["/decision", "/reason"], edit: |p, path, old, new|
        call(p, gemini(), "write_file", json!({"file_path": path, "content": whole(p, path, old, new)})) },
    Client { name: "opencode", neutral: "{}\n", denial: ["/decision", "/reason"], edit: |p, path, old, new|
        call(p, json!({}), "edit", json!({"filePath": p.path(path), "oldString": old, "newString": new})) },
    Client { name: "opencode", neutral: "{}\n", denial: ["/decision", "/reason"], edit: |p, path, old, new|
        call(p, json!({}), "apply_patch", json!({"patchText": patch(path, old, new)})) },
    Client { name: "windsurf", neutral: "", denial: ["", ""], edit: |p, path, old, new|
        json!({"agent_action_name": "pre_write_code", "trajectory_id": "one", "tool_info":
            {"file_path": p.path(path), "edits": [{"old_string": old, "new_string": new}]}}) },
];

const SOUND: &str = r#"    return jwt.decode(token, algorithms=["RS256"])"#;
const BROKEN: &str = r#"    return jwt.decode(token, algorithms=["HS256"])"#;

impl Client {
    fn before(&self, project: &Project, path: &str, old: &str, new: &str) -> Output {
        // OpenCode's plugin names its client; the others are told from their payloads.
        let event = if self.name == "opencode" {
            "pre-edit --client opencode"
        } else {
            "pre-edit"
        };
        hook(project, event, &(self.edit)(project, path, old, new))
    }

    fn denial(&self, output: Output) -> Option<String> {
        if self.name == "windsurf" {
            return (output.code == 2).then_some(output.stderr);
        }
        assert_eq!(output.stderr, "", "{}", self.name);
        let reply: Value = serde_json::from_str(&output.success()).unwrap_or_default();
        let word = if self.name == "devin" {
            "block"
        } else {
            "deny"
        };
        assert_eq!(reply.pointer(self.denial[0])?, word, "{}", self.name);
        Some(reply.pointer(self.denial[1])?.as_str()?.to_owned())
    }
}

#[test]
fn a_violating_edit_is_denied_with_the_note_quoted() {
    let project = Project::committed(SHOP);
    for client in CLIENTS {
        let reason = client
            .denial(client.before(&project, "src/auth.py", SOUND, BROKEN))
            .expect(client.name);
        for part in [
            "src/auth.py:5",
            "HS256 is never accepted",
            "ADR-0007",
            "A shared secret would let",
        ] {
            assert!(reason.contains(part), "{}: {reason}", client.name);
        }
    }
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn an_edit_that_leaves_an_old_violation_alone_is_not_denied() {
    let project = Project::committed(SHOP);
    for client in CLIENTS {
        let output = client.before(
            &project,
            "src/auth.py",
            SOUND,
            &format!("    assert token\n{SOUND}"),
        );
        assert_eq!(client.denial(output), None, "{}", client.name);
    }
}

#[test]
fn an_ungoverned_edit_gets_the_neutral_reply() {
    let project = Project::committed(SHOP);
    for client in CLIENTS {
        let output = client.before(
            &project,
            "src/greet.py",
            "def greet(name):",
            "def greet(name, loud=False):",
        );
        assert_eq!(
            (output.code, &*output.stdout, &*output.stderr),
            (0, client.neutral, ""),
            "{}",
            client.name
        );
    }
}

#[test]
fn a_waiver_that_the_edit_adds_does_not_help_it() {
    let project = Project::committed(SHOP);
    let waived = format!("    # precedent: allow adr-0007 just this once\n{BROKEN}");
    for client in CLIENTS {
        assert!(
            client
                .denial(client.before(&project, "src/auth.py", SOUND, &waived))
                .is_some(),
            "{}",
            client.name
        );
    }
    project.replace(
        "src/auth.py",
        SOUND,
        &format!("    # precedent: allow adr-0007 agreed\n{SOUND}"),
    );
    assert_eq!(
        CLIENTS[0].denial(CLIENTS[0].before(&project, "src/auth.py", SOUND, BROKEN)),
        None
    );
}

#[test]
fn clients_that_hear_nothing_before_an_edit_get_the_notes_after_it() {
    for (marks, event, pointer) in [
        (
            "gemini",
            "post-edit",
            "/hookSpecificOutput/additionalContext",
        ),
        (
            "devin",
            "post-edit",
            "/hookSpecificOutput/additionalContext",
        ),
        ("cursor", "post-edit", "/additional_context"),
        ("opencode", "post-edit --client opencode", "/context"),
        ("windsurf", "post-edit", ""),
    ] {
        let project = Project::committed(SHOP);
        let client = CLIENTS.iter().find(|it| it.name == marks).unwrap();
        let new = format!("    assert token\n{SOUND}");
        let payload = (client.edit)(&project, "src/auth.py", SOUND, &new);
        assert_eq!(
            client
                .before(&project, "src/auth.py", SOUND, &new)
                .success(),
            client.neutral
        );
        project.replace("src/auth.py", SOUND, &new);
        let output = hook(&project, event, &payload);
        let text = match serde_json::from_str::<Value>(&output.stdout) {
            Ok(reply) => reply.pointer(pointer).unwrap().to_string(),
            Err(_) => output.stderr,
        };
        assert!(
            text.contains("needs_review") && text.contains("Sessions hold no server-side state"),
            "{marks}: {text}"
        );
    }
}

#[test]
fn each_client_is_sent_back_at_a_stop_in_its_own_words() {
    let project = Project::committed(SHOP);
    project.replace("src/auth.py", "RS256", "ES256");
    for (payload, pointer, expected) in [
        (json!({"hook_event_name": "Stop"}), "/decision", "block"),
        (
            json!({"hook_event_name": "Stop", "turn_id": "t"}),
            "/decision",
            "block",
        ),
        (
            json!({"hook_event_name": "Stop", "timestamp": "now"}),
            "/hookSpecificOutput/decision",
            "block",
        ),
        (
            json!({"hook_event_name": "Stop", "timestamp": "now"}),
            "/decision",
            "block",
        ),
        (
            json!({"hook_event_name": "Stop", "prompt_id": "p"}),
            "/decision",
            "block",
        ),
        (
            json!({"hook_event_name": "AfterAgent", "timestamp": "now"}),
            "/decision",
            "deny",
        ),
        (
            json!({"cursor_version": "3", "status": "completed", "loop_count": 0}),
            "/followup_message",
            "ADR-0007",
        ),
    ] {
        let reply: Value =
            serde_json::from_str(&hook(&project, "stop", &payload).success()).unwrap();
        assert!(
            reply
                .pointer(pointer)
                .unwrap()
                .as_str()
                .unwrap()
                .contains(expected),
            "{reply}"
        );
    }
    assert_eq!(
        hook(
            &project,
            "stop",
            &json!({"cursor_version": "3", "status": "aborted"})
        )
        .success(),
        "{}\n"
    );
}

#[test]
fn each_clients_shell_tool_is_guarded() {
    let project = Project::new("");
    let line = "git reset --hard";
    for (name, payload) in [
        (
            "claude",
            call(&project, json!({}), "Bash", json!({"command": line})),
        ),
        (
            "codex",
            call(
                &project,
                json!({"turn_id": "t"}),
                "shell",
                json!({"command": ["bash", "-lc", line]}),
            ),
        ),
        (
            "copilot",
            call(
                &project,
                copilot(),
                "run_in_terminal",
                json!({"command": line}),
            ),
        ),
        (
            "devin",
            call(&project, devin(), "exec", json!({"command": line})),
        ),
        (
            "gemini",
            call(
                &project,
                gemini(),
                "run_shell_command",
                json!({"command": line}),
            ),
        ),
        (
            "cursor",
            json!({"hook_event_name": "beforeShellExecution", "workspace_roots": [], "command": line}),
        ),
        (
            "windsurf",
            json!({"agent_action_name": "pre_run_command", "tool_info": {"command_line": line}}),
        ),
    ] {
        let client = CLIENTS.iter().find(|it| it.name == name).unwrap();
        assert!(
            client
                .denial(hook(&project, "pre-shell", &payload))
                .expect(name)
                .contains("uncommitted work")
        );
    }
}

#[test]
fn other_tools_are_left_alone_where_a_client_ignores_matchers() {
    let project = Project::committed(SHOP);
    let payload = call(
        &project,
        copilot(),
        "read_file",
        json!({"filePath": project.path("src/auth.py"), "command": "rm -rf /"}),
    );
    for event in ["pre-edit", "post-edit", "pre-shell"] {
        assert_eq!(hook(&project, event, &payload).success(), "");
    }
}

#[test]
fn an_edit_in_copilot_clis_words() {
    let project = Project::committed(SHOP);
    let path = project.path("src/auth.py");
    for (input, expected) in [
        (
            json!({"path": path, "old_str": SOUND, "new_str": BROKEN}),
            "deny",
        ),
        (
            json!({"command": "create", "path": "src/auth_v2.py", "file_text": format!("def f():\n{BROKEN}")}),
            "deny",
        ),
        (
            json!({"command": "insert", "path": path, "insert_line": 4, "new_str": BROKEN}),
            "deny",
        ),
        (
            json!({"path": project.path("docs/decisions/0007-tokens.md"), "old_str": "    severity: blocking\n"}),
            "ask",
        ),
        (json!({"command": "view", "path": path}), "none"),
    ] {
        let payload = call(&project, copilot(), "Edit", input);
        assert_eq!(
            decision(hook(&project, "pre-edit", &payload)).0,
            expected,
            "{payload}"
        );
    }
}

#[test]
fn copilot_gets_one_brief_and_its_context_at_both_levels() {
    let project = Project::committed(SHOP);
    let input = json!({"path": "src/auth.py", "old_str": "RS256", "new_str": "ES256"});
    let payload = call(&project, copilot(), "Edit", input);
    project.replace("src/auth.py", "RS256", "ES256");
    for event in ["start", "post-edit"] {
        let reply: Value =
            serde_json::from_str(&hook(&project, event, &payload).success()).unwrap();
        assert!(reply["additionalContext"].is_string(), "{reply}");
        assert_eq!(
            reply["additionalContext"],
            reply["hookSpecificOutput"]["additionalContext"]
        );
        assert_eq!(hook(&project, event, &payload).success(), "");
    }
}

#[test]
fn a_call_that_is_not_understood_is_said_to_be_so() {
    let project = Project::committed(SHOP);
    let marks = [json!({}), copilot(), devin(), gemini(), cursor(&project)];
    for (event, tool, input) in [
        (
            "pre-edit",
            "Edit",
            json!({"path": "src/greet.py", "before": "a", "after": "b"}),
        ),
        (
            "pre-edit",
            "Edit",
            json!({"path": "src/auth.py", "new_string": "b"}),
        ),
        (
            "pre-edit",
            "MultiEdit",
            json!({"file_path": "src/auth.py", "edits": []}),
        ),
        (
            "pre-edit",
            "Write",
            json!({"uri": "src/auth.py", "content": "b"}),
        ),
        (
            "pre-edit",
            "fast_edit",
            json!({"path": "src/auth.py", "content": "b"}),
        ),
        (
            "pre-edit",
            "apply_patch",
            json!({"input": "--- a\n+++ b\n"}),
        ),
        ("post-edit", "Edit", json!({"uri": "src/auth.py"})),
        ("pre-shell", "Bash", json!({"script": "ls"})),
    ] {
        for marks in &marks {
            let payload = call(&project, marks.clone(), tool, input.clone());
            let Output {
                code,
                stdout,
                stderr,
            } = hook(&project, event, &payload);
            let said = format!("the call of `{tool}` with [");
            assert!(code == 0 && stderr.contains(&said), "{payload}: {stderr}");
            let has_no_channel = marks.get("cursor_version").is_some();
            assert!(
                has_no_channel || stdout.contains(&said),
                "{payload}: {stdout}"
            );
        }
    }
    let nameless = json!({"hook_event_name": "PreToolUse", "call": {}});
    assert!(
        hook(&project, "pre-edit", &nameless)
            .success()
            .contains("names no tool")
    );
}
