//! Reads what a client sends to a hook into one model.
//!
//! Clients run each other's hooks, so the client is told from the payload itself.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::reply::Dialect;
use super::tool_call::ToolCall;

pub(crate) struct Payload(Value);

impl Payload {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let value: Value = serde_json::from_str(&text).context("the payload is not JSON")?;
        ensure!(value.is_object(), "the payload is not a JSON object");
        Ok(Self(value))
    }

    pub(crate) fn dialect(&self) -> Dialect {
        let has = |key: &str| self.0.get(key).is_some();
        let event = self.text(&["hook_event_name"]).unwrap_or_default();
        // Devin writes Claude Code's shape, with no transcript and with tools in lower case.
        let is_devin = || {
            has("prompt_id")
                || matches!(self.text(&["tool_name"]), Some("edit" | "write" | "exec"))
                || std::env::var_os("DEVIN_PROJECT_DIR").is_some()
        };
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
        } else if !has("transcript_path") && is_devin() {
            Dialect::Devin
        } else {
            Dialect::Claude
        }
    }

    /// The folder that the agent works in, from which relative paths start.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        let candidates = [
            self.text(&["cwd"]),
            self.input()["cwd"].as_str(),
            self.0["workspace_roots"][0].as_str(),
        ];
        let folder = candidates.into_iter().flatten().find(|it| !it.is_empty());
        folder.map(PathBuf::from)
    }

    /// Names the conversation. A subagent has one of its own, since it saw nothing of its parent's.
    pub(crate) fn conversation(&self) -> Option<String> {
        let agent = self.text(&["agent_id"]).unwrap_or_default();
        self.session().map(|id| format!("{id}/{agent}"))
    }

    /// Names what an agent and its subagents have in common.
    pub(crate) fn session(&self) -> Option<&str> {
        self.text(&[
            "conversation_id",
            "session_id",
            "sessionId",
            "trajectory_id",
        ])
    }

    /// When the event took place. It is the same for each hook that the event runs.
    pub(crate) fn timestamp(&self) -> Option<&Value> {
        self.field(&["timestamp"])
    }

    /// Whether the agent stops again, after a stop hook sent it back.
    pub(crate) fn was_sent_back(&self) -> bool {
        self.0["stop_hook_active"] == true || self.0["loop_count"].as_u64() > Some(0)
    }

    /// Whether the user or an error has stopped the agent.
    pub(crate) fn was_interrupted(&self) -> bool {
        self.text(&["status"]).is_some_and(|it| it != "completed")
    }

    pub(crate) fn tool_call(&self) -> Result<ToolCall<'_>> {
        // Windsurf and Cursor have events that are their own tool.
        let event = self.text(&["agent_action_name", "hook_event_name"]);
        let event = event.filter(|it| !it.ends_with("ToolUse") && !it.ends_with("Tool"));
        let name = self.text(&["tool_name", "toolName"]).or(event);
        let name = name.context("the payload is not understood: it names no tool")?;
        Ok(ToolCall::new(name, self.input()))
    }

    fn input(&self) -> &Value {
        self.field(&["tool_input", "toolArgs", "tool_info"])
            .unwrap_or(&self.0)
    }

    fn field(&self, keys: &[&str]) -> Option<&Value> {
        let mut values = keys.iter().filter_map(|key| self.0.get(key));
        values.find(|value| !value.is_null())
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        self.field(keys)?.as_str()
    }
}
