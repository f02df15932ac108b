//! Puts a hook's verdict in the words of each client.
//!
//! Invariant: no reply grants a permission. Where there is nothing to say, the client's own
//! permission rules decide as if the hook were absent.

use clap::ValueEnum;
use serde_json::{Value, json};

/// When a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Event {
    Start,
    PreEdit,
    PostEdit,
    PreShell,
    Stop,
}

/// Whose protocol a hook speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Dialect {
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
    Windsurf,
}

pub(crate) enum Verdict {
    Neutral,
    /// Lets the agent go on, and tells it something.
    Inform(String),
    /// Leaves the action to the user.
    Ask(String),
    /// Refuses the action; at a stop, sends the agent back to work.
    Deny(String),
}

impl Verdict {
    /// Informs, if there is anything to say.
    pub(crate) fn from_text(text: String) -> Self {
        if text.trim().is_empty() {
            Self::Neutral
        } else {
            Self::Inform(text)
        }
    }
}

/// What the process prints, and its exit status.
#[derive(Default)]
pub(crate) struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl Dialect {
    /// Whether text given before an edit reaches the agent. If not, it is given afterwards.
    pub(crate) fn informs_before_edits(self) -> bool {
        matches!(self, Self::Claude | Self::Codex | Self::Copilot)
    }

    pub(crate) fn reply(self, event: Event, verdict: Verdict) -> Reply {
        match verdict {
            Verdict::Neutral => self.neutral(),
            Verdict::Inform(text) => self.inform(event, text),
            Verdict::Ask(reason) if matches!(self, Self::Claude | Self::Copilot) => {
                permission("ask", reason)
            }
            Verdict::Ask(reason) => self.deny(format!(
                "{reason}\n{}",
                include_str!("texts/cannot-ask.txt").trim_end()
            )),
            Verdict::Deny(reason) if event == Event::Stop => self.send_back(reason),
            Verdict::Deny(reason) => self.deny(reason),
        }
    }

    fn neutral(self) -> Reply {
        match self {
            // Cursor takes silence for invalid JSON, and blocks the tool.
            Self::Cursor | Self::Gemini | Self::Opencode => printed(json!({})),
            _ => Reply::default(),
        }
    }

    fn inform(self, event: Event, text: String) -> Reply {
        let name = match (self, event) {
            (_, Event::PreEdit) if !self.informs_before_edits() => {
                return Reply {
                    stderr: text,
                    ..self.neutral()
                };
            }
            (Self::Cursor, _) => return printed(json!({"additional_context": text})),
            (Self::Opencode, _) => return printed(json!({"context": text})),
            // Status 2 is Windsurf's only way to the agent, and blocks nothing after the fact.
            (Self::Windsurf, Event::PostEdit) => return status_two(text),
            (Self::Windsurf, _) => return self.neutral(),
            (_, Event::Start) => "SessionStart",
            (Self::Gemini, _) => "AfterTool",
            (_, Event::PostEdit) => "PostToolUse",
            _ => "PreToolUse",
        };
        printed(json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}))
    }

    fn deny(self, reason: String) -> Reply {
        match self {
            Self::Claude | Self::Codex | Self::Copilot => permission("deny", reason),
            Self::Cursor => printed(
                json!({"permission": "deny", "agent_message": reason, "user_message": reason}),
            ),
            Self::Gemini | Self::Opencode => printed(json!({"decision": "deny", "reason": reason})),
            Self::Windsurf => status_two(reason),
        }
    }

    fn send_back(self, reason: String) -> Reply {
        match self {
            Self::Claude | Self::Codex => printed(json!({"decision": "block", "reason": reason})),
            Self::Copilot => printed(json!({"hookSpecificOutput": {
                "hookEventName": "Stop", "decision": "block", "reason": reason,
            }})),
            Self::Cursor => printed(json!({"followup_message": reason})),
            Self::Gemini | Self::Opencode | Self::Windsurf => self.deny(reason),
        }
    }

    /// Lets the agent go on, and tells the user why the hook could not do its job.
    pub(crate) fn failure(self, cause: &str) -> Reply {
        let message = format!("precedent checked nothing: {cause}");
        let reply = match self {
            Self::Cursor | Self::Windsurf => self.neutral(),
            _ => printed(json!({"systemMessage": message})),
        };
        Reply {
            stderr: message + "\n",
            ..reply
        }
    }
}

fn permission(decision: &str, reason: String) -> Reply {
    printed(json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }}))
}

fn printed(value: Value) -> Reply {
    Reply {
        stdout: format!("{value}\n"),
        ..Reply::default()
    }
}

fn status_two(text: String) -> Reply {
    Reply {
        stderr: text + "\n",
        status: 2,
        ..Reply::default()
    }
}
