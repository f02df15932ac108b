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
    Devin,
    Gemini,
    Opencode,
    Windsurf,
}

pub(crate) enum Verdict {
    Neutral,
    /// Lets the agent go on, and tells it something.
    Inform(String),
    /// Lets the agent go on, and tells the user something. At an edit the agent is told too.
    Warn(String),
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
            Verdict::Warn(text) => self.warn(Some(event), text.trim_end()),
            Verdict::Ask(reason) if matches!(self, Self::Claude | Self::Copilot) => {
                printed(permission("ask", &reason))
            }
            Verdict::Ask(reason) => self.deny(format!(
                "{reason}\n{}",
                include_str!("texts/cannot-ask.txt").trim_end()
            )),
            Verdict::Deny(reason) if event == Event::Stop => self.send_back(reason),
            Verdict::Deny(reason) => self.deny(reason),
        }
    }

    /// Lets the agent go on, and says why the hook could not do its job.
    pub(crate) fn failure(self, event: Option<Event>, cause: &str) -> Reply {
        self.warn(event, &format!("precedent checked nothing: {cause}"))
    }

    fn neutral(self) -> Reply {
        match self {
            // Some versions of Cursor take silence for invalid JSON, and block the tool.
            Self::Cursor | Self::Gemini | Self::Opencode => printed(json!({})),
            _ => Reply::default(),
        }
    }

    fn inform(self, event: Event, text: String) -> Reply {
        match self.context(event, &text) {
            Some(reply) => printed(reply),
            // Status 2 is Windsurf's only way to the agent, and blocks nothing after the fact.
            None if (self, event) == (Self::Windsurf, Event::PostEdit) => status_two(text),
            None => self.warn(None, text.trim_end()),
        }
    }

    /// Not every client shows a `systemMessage`, so the agent is told too where it can be.
    fn warn(self, event: Option<Event>, text: &str) -> Reply {
        let mut reply = match self {
            Self::Cursor | Self::Windsurf => json!({}),
            _ => json!({"systemMessage": text}),
        };
        if let Some(context) = event.and_then(|event| self.context(event, text)) {
            reply = merged(reply, context);
        }
        Reply {
            stderr: format!("{text}\n"),
            ..if self == Self::Windsurf {
                self.neutral()
            } else {
                printed(reply)
            }
        }
    }

    /// The reply that gives `text` to the agent, if the client takes one at this event.
    fn context(self, event: Event, text: &str) -> Option<Value> {
        let name = match event {
            Event::Start => "SessionStart",
            Event::PreEdit | Event::PreShell if self.informs_before_edits() => "PreToolUse",
            Event::PreEdit if self == Self::Cursor => "PreToolUse",
            Event::PostEdit if self == Self::Gemini => "AfterTool",
            Event::PostEdit => "PostToolUse",
            Event::PreEdit | Event::PreShell | Event::Stop => return None,
        };
        let context = json!({"additionalContext": text});
        match self {
            Self::Windsurf => None,
            Self::Cursor => Some(json!({"additional_context": text})),
            Self::Opencode => Some(json!({"context": text})),
            Self::Copilot if name != "PreToolUse" => Some(at_both_levels(name, context)),
            _ => Some(nested(name, context)),
        }
    }

    fn deny(self, reason: String) -> Reply {
        let denial = permission("deny", &reason);
        match self {
            Self::Claude | Self::Codex | Self::Copilot => printed(denial),
            Self::Cursor => printed(
                json!({"permission": "deny", "agent_message": reason, "user_message": reason}),
            ),
            Self::Devin => printed(merged(block(&reason), denial)),
            Self::Gemini | Self::Opencode => printed(json!({"decision": "deny", "reason": reason})),
            Self::Windsurf => status_two(reason),
        }
    }

    fn send_back(self, reason: String) -> Reply {
        match self {
            Self::Claude | Self::Codex | Self::Devin => printed(block(&reason)),
            Self::Copilot => printed(at_both_levels("Stop", block(&reason))),
            Self::Cursor => printed(json!({"followup_message": reason})),
            Self::Gemini | Self::Opencode | Self::Windsurf => self.deny(reason),
        }
    }
}

fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

fn permission(decision: &str, reason: &str) -> Value {
    let keys = json!({"permissionDecision": decision, "permissionDecisionReason": reason});
    nested("PreToolUse", keys)
}

fn nested(event: &str, keys: Value) -> Value {
    json!({"hookSpecificOutput": merged(json!({"hookEventName": event}), keys)})
}

/// Copilot CLI reads these keys at the top level and VS Code nested, and their payloads are alike.
fn at_both_levels(event: &str, keys: Value) -> Value {
    merged(keys.clone(), nested(event, keys))
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(keys), Value::Object(more)) = (&mut object, more) {
        keys.extend(more);
    }
    object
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
