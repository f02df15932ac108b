//! Agent clients: their set-up, their hooks and the workflows of their skills.

mod docs;
mod fuzz;
mod guard;
mod hooks;
mod init;
mod limits;
mod patches;
mod payloads;
mod skills;
mod spec;
mod stop;

use serde_json::{Value, json};

use crate::support::{Output, Project};

/// `legacy` already breaks the rule; `greet` is governed by nothing.
const SHOP: &str = r#"
//- /src/auth.py
import jwt


def validate(token):
    return jwt.decode(token, algorithms=["RS256"])


def legacy(token):
    return jwt.decode(token, algorithms=["HS256"])
//- /src/greet.py
def greet(name):
    return "hello " + name
//- /docs/decisions/0007-tokens.md
---
id: adr-0007
applies_to: ["src/auth*"]
symbols: [src/auth.py#validate]
invariants:
  - Sessions hold no server-side state.
  - rule: HS256 is never accepted.
    severity: blocking
    forbid_pattern: jwt.decode($$$ARGS, algorithms=["HS256"])
---
# Sign tokens with a key pair

A shared secret would let any service mint tokens.
"#;

fn hook(project: &Project, event: &str, payload: &Value) -> Output {
    project.run_with_input(&format!("hook {event}"), &payload.to_string())
}

/// Claude Code's payload for a tool call.
fn claude(project: &Project, tool: &str, input: Value) -> Value {
    json!({"session_id": "one", "cwd": project.root(), "hook_event_name": "PreToolUse",
           "tool_name": tool, "tool_input": input})
}

fn edit(project: &Project, path: &str, old: &str, new: &str) -> Value {
    claude(
        project,
        "Edit",
        json!({"file_path": project.path(path), "old_string": old, "new_string": new}),
    )
}

/// The permission decision in a reply of Claude Code's kind, or `none`, and the text that goes with it.
#[track_caller]
fn decision(output: Output) -> (String, String) {
    assert_eq!(output.stderr, "");
    let reply: Value = serde_json::from_str(&output.success()).unwrap_or_default();
    let field = |key: &str| reply["hookSpecificOutput"][key].as_str().map(str::to_owned);
    let text = field("permissionDecisionReason").or(field("additionalContext"));
    (
        field("permissionDecision").unwrap_or("none".into()),
        text.unwrap_or_default(),
    )
}
