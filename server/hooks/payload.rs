//! Reads what a client sends to a hook into one model.
//!
//! Clients run each other's hooks and some ignore matchers, so both the client and the action are
//! told from the payload itself. A tool that is not known to edit or to run commands is left alone.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::edit::{FileEdit, Operation, Replacement};
use super::patch;
use super::reply::Dialect;

pub(crate) struct Payload(Value);

/// Tools that write files, in lower case.
const EDIT_TOOLS: &[&str] = &[
    "apply_patch",
    "applypatch",
    "create_file",
    "delete",
    "edit",
    "insert_edit_into_file",
    "multi_replace_string_in_file",
    "multiedit",
    "patch",
    "replace",
    "replace_string_in_file",
    "strreplace",
    "write",
    "write_file",
    "pre_write_code",
    "post_write_code",
    "afterfileedit",
];

/// Tools that run a command line, in lower case.
const SHELL_TOOLS: &[&str] = &[
    "bash",
    "exec",
    "powershell",
    "run_in_terminal",
    "run_shell_command",
    "shell",
    "pre_run_command",
    "beforeshellexecution",
];

impl Payload {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let value: Value = serde_json::from_str(&text).context("the payload is not JSON")?;
        ensure!(value.is_object(), "the payload is not a JSON object");
        Ok(Self(value))
    }

    pub(crate) fn dialect(&self) -> Dialect {
        let has = |key: &str| self.0.get(key).is_some();
        let event = text(&self.0, &["hook_event_name"]).unwrap_or_default();
        if has("agent_action_name") {
            Dialect::Windsurf
        } else if has("cursor_version") || has("workspace_roots") {
            Dialect::Cursor
        } else if matches!(event, "BeforeTool" | "AfterTool" | "AfterAgent") {
            Dialect::Gemini
        } else if has("turn_id") {
            Dialect::Codex
        } else if has("timestamp") || has("hookEventName") {
            Dialect::Copilot
        } else {
            Dialect::Claude
        }
    }

    /// The folder that the agent works in, from which relative paths start.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        let first_root = self.0["workspace_roots"][0].as_str();
        let candidates = [
            text(&self.0, &["cwd"]),
            text(self.input(), &["cwd"]),
            first_root,
        ];
        let folder = candidates.into_iter().flatten().find(|it| !it.is_empty());
        folder.map(PathBuf::from)
    }

    /// Names the conversation. A subagent has one of its own, since it saw nothing of its parent's.
    pub(crate) fn conversation(&self) -> Option<String> {
        let keys = [
            "conversation_id",
            "session_id",
            "sessionId",
            "trajectory_id",
        ];
        let agent = text(&self.0, &["agent_id"]).unwrap_or_default();
        text(&self.0, &keys).map(|id| format!("{id}/{agent}"))
    }

    /// Whether the agent stops after a stop hook sent it back, or because the user stopped it.
    pub(crate) fn is_final_stop(&self) -> bool {
        self.0["stop_hook_active"] == true
            || self.0["loop_count"].as_u64().is_some_and(|count| count > 0)
            || text(&self.0, &["status"]).is_some_and(|status| status != "completed")
    }

    /// The command line, if the tool runs one.
    pub(crate) fn command(&self) -> Option<String> {
        if !self.is_tool(SHELL_TOOLS) {
            return None;
        }
        match field(self.input(), &["command", "command_line"])? {
            Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok(),
            line => line.as_str().map(str::to_owned),
        }
    }

    /// What the tool does to files, in order; nothing if it does not edit.
    pub(crate) fn edits(&self) -> Result<Vec<FileEdit>> {
        if let Some(command) = self.command() {
            return patch::parse_command(&command);
        }
        if !self.is_tool(EDIT_TOOLS) {
            return Ok(Vec::new());
        }
        let input = self.input();
        let patch_keys = ["command", "input", "patchText", "patch"];
        if let Some(patch) = input.as_str().or_else(|| text(input, &patch_keys)) {
            return patch::parse(patch);
        }
        if self.is_tool(&["delete"]) {
            return Ok(vec![FileEdit::new(path(input)?, Operation::Delete)]);
        }
        match field(input, &["edits", "replacements"]) {
            Some(Value::Array(steps)) => steps.iter().map(|step| file_edit(step, input)).collect(),
            _ => Ok(vec![file_edit(input, input)?]),
        }
    }

    fn is_tool(&self, names: &[&str]) -> bool {
        let tool = text(
            &self.0,
            &["tool_name", "agent_action_name", "hook_event_name"],
        );
        tool.is_some_and(|tool| names.iter().any(|name| name.eq_ignore_ascii_case(tool)))
    }

    fn input(&self) -> &Value {
        field(&self.0, &["tool_input", "tool_info"]).unwrap_or(&self.0)
    }
}

/// Reads one step of a tool call, which names its own file or shares that of the whole call.
fn file_edit(step: &Value, call: &Value) -> Result<FileEdit> {
    let old = text(step, &["old_string", "oldString"]);
    let new = text(step, &["new_string", "newString"]);
    let operation = match (old, new, text(step, &["content", "contents"])) {
        (Some(old), Some(new), _) => Operation::Replace(Replacement {
            old: old.to_owned(),
            new: new.to_owned(),
            everywhere: field(step, &["replace_all", "replaceAll", "allow_multiple"])
                .is_some_and(|flag| flag == true || flag == "true")
                || step["expected_replacements"].as_u64() > Some(1),
        }),
        (.., Some(content)) => Operation::Write(content.to_owned()),
        _ => Operation::Opaque,
    };
    Ok(FileEdit::new(
        path(step).or_else(|_| path(call))?,
        operation,
    ))
}

fn path(input: &Value) -> Result<&str> {
    match text(input, &["file_path", "filePath", "path"]) {
        Some(path) if !path.is_empty() => Ok(path),
        _ => bail!("the payload names no file"),
    }
}

fn field<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let mut values = keys.iter().filter_map(|key| object.get(key));
    values.find(|value| !value.is_null())
}

fn text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    field(object, keys)?.as_str()
}
