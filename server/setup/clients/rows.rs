//! What each agent client reads, as rows of data. `docs/agents.md` says how each was confirmed.

use super::{Client, ClientName, Hook, Hooks, Mcp, OnError, Roles, Shape};

pub(crate) const AGENTS: &str = "AGENTS.md";
const SHARED_SKILLS: &str = ".agents/skills";
const CURSOR_HOOKS: &str = ".cursor/hooks.json";
const DEVIN_EDITS: &str = "^(edit|write|apply_patch|notebook_edit)$";
const COMMON_ENTRY: &str = r#"{"command": "precedent", "args": ["mcp"]}"#;
const TYPED_ENTRY: &str = r#"{"type": "stdio", "command": "precedent", "args": ["mcp"]}"#;
const MARKDOWN_ROLE: &str = include_str!("../texts/role.md");

const fn common_mcp(files: &'static [&'static str]) -> Mcp {
    Mcp {
        files,
        under: "mcpServers",
        entry: COMMON_ENTRY,
    }
}

const GENERIC: Client = Client {
    title: "any AGENTS.md reader",
    markers: &[],
    programs: &[],
    mcp: &[],
    rules: &[AGENTS],
    skills: SHARED_SKILLS,
    hooks: &[],
    roles: None,
    next_step: Some("if your client speaks MCP, give it the command `precedent mcp`"),
};

const CLAUDE: Client = Client {
    title: "Claude Code",
    markers: &[".claude", "CLAUDE.md"],
    programs: &["claude"],
    mcp: &[common_mcp(&[".mcp.json"])],
    rules: &["CLAUDE.md", ".claude/CLAUDE.md"],
    skills: ".claude/skills",
    hooks: &[Hooks::Entries {
        file: ".claude/settings.json",
        under: "hooks.",
        shape: Shape::Nested,
        on_error: OnError::CopilotRefuses,
        rows: &[
            Hook("SessionStart", None, "start"),
            Hook("PreToolUse", Some("Edit|Write|MultiEdit"), "pre-edit"),
            Hook("PreToolUse", Some("Bash|PowerShell"), "pre-shell"),
            Hook("PostToolUse", Some("Edit|Write|MultiEdit"), "post-edit"),
            Hook("Stop", None, "stop"),
        ],
    }],
    roles: Some(Roles {
        path: ".claude/agents/{{name}}.md",
        format: MARKDOWN_ROLE,
        reader: "tools: Read, Grep, Glob, mcp__precedent__context, mcp__precedent__review, \
                 mcp__precedent__symbol, mcp__precedent__recall, mcp__precedent__map",
        runner: "tools: Bash, Read",
    }),
    next_step: Some("approve the `precedent` server when it asks"),
};

const CURSOR: Client = Client {
    title: "Cursor",
    markers: &[".cursor", ".cursorrules"],
    programs: &["cursor"],
    // Cursor does not start a server in the project's folder.
    mcp: &[Mcp {
        files: &[".cursor/mcp.json"],
        under: "mcpServers",
        entry: r#"{"command": "precedent", "args": ["-C", "${workspaceFolder}", "mcp"]}"#,
    }],
    hooks: &[Hooks::Entries {
        file: CURSOR_HOOKS,
        under: "hooks.",
        shape: Shape::Bare,
        on_error: OnError::GoOn,
        rows: &[
            Hook("sessionStart", None, "start"),
            Hook("preToolUse", Some("Write|Delete"), "pre-edit"),
            Hook("beforeShellExecution", None, "pre-shell"),
            Hook("postToolUse", Some("Write|Delete"), "post-edit"),
            Hook("stop", None, "stop"),
        ],
    }],
    roles: Some(Roles {
        path: ".cursor/agents/{{name}}.md",
        format: MARKDOWN_ROLE,
        reader: "readonly: true",
        runner: "readonly: false",
    }),
    next_step: Some("turn on the `precedent` server in its MCP settings"),
    ..GENERIC
};

const COPILOT: Client = Client {
    title: "GitHub Copilot",
    markers: &[".vscode", ".github/copilot-instructions.md"],
    programs: &["code", "copilot"],
    mcp: &[
        Mcp {
            files: &[".vscode/mcp.json"],
            under: "servers",
            entry: TYPED_ENTRY,
        },
        // For Copilot CLI.
        common_mcp(&[".mcp.json", ".github/mcp.json"]),
    ],
    rules: &[".github/copilot-instructions.md", AGENTS],
    hooks: &[Hooks::Entries {
        file: ".github/hooks/precedent.json",
        under: "hooks.",
        shape: Shape::Typed,
        on_error: OnError::CopilotRefuses,
        rows: &[
            Hook("SessionStart", None, "start"),
            Hook("PreToolUse", None, "pre-edit"),
            Hook("PreToolUse", None, "pre-shell"),
            Hook("PostToolUse", None, "post-edit"),
            Hook("Stop", None, "stop"),
        ],
    }],
    roles: Some(Roles {
        path: ".github/agents/{{name}}.agent.md",
        format: MARKDOWN_ROLE,
        reader: "tools: [read, search, precedent/context, precedent/review, precedent/symbol, \
                 precedent/recall, precedent/map]",
        runner: "tools: [execute, read]",
    }),
    next_step: Some("trust the `precedent` server when it asks"),
    ..GENERIC
};

const WINDSURF: Client = Client {
    title: "Windsurf and Devin",
    markers: &[".windsurf", ".windsurfrules", ".devin"],
    programs: &["windsurf", "devin"],
    mcp: &[common_mcp(&[".devin/mcp_config.json"])],
    hooks: &[
        Hooks::Entries {
            file: ".devin/hooks.v1.json",
            under: "",
            shape: Shape::Nested,
            on_error: OnError::GoOn,
            rows: &[
                Hook("SessionStart", None, "start"),
                Hook("PreToolUse", Some(DEVIN_EDITS), "pre-edit"),
                Hook("PreToolUse", Some("^exec$"), "pre-shell"),
                Hook("PostToolUse", Some(DEVIN_EDITS), "post-edit"),
                Hook("Stop", None, "stop"),
            ],
        },
        // For Cascade, the agent before Devin.
        Hooks::Entries {
            file: ".windsurf/hooks.json",
            under: "hooks.",
            shape: Shape::Bare,
            on_error: OnError::GoOn,
            rows: &[
                Hook("pre_write_code", None, "pre-edit"),
                Hook("pre_run_command", None, "pre-shell"),
                Hook("post_write_code", None, "post-edit"),
            ],
        },
    ],
    next_step: Some(
        "Cascade reads MCP servers only from your user settings: add `precedent mcp` there",
    ),
    ..GENERIC
};

const GEMINI: Client = Client {
    title: "Gemini CLI",
    markers: &[".gemini", "GEMINI.md"],
    programs: &["gemini"],
    mcp: &[common_mcp(&[".gemini/settings.json"])],
    rules: &["GEMINI.md"],
    hooks: &[Hooks::Entries {
        file: ".gemini/settings.json",
        under: "hooks.",
        shape: Shape::Nested,
        on_error: OnError::Refuse,
        rows: &[
            Hook("SessionStart", None, "start"),
            Hook("BeforeTool", Some("^(replace|write_file)$"), "pre-edit"),
            Hook("BeforeTool", Some("^run_shell_command$"), "pre-shell"),
            Hook("AfterTool", Some("^(replace|write_file)$"), "post-edit"),
            Hook("AfterAgent", None, "stop"),
        ],
    }],
    roles: Some(Roles {
        path: ".gemini/agents/{{name}}.md",
        format: MARKDOWN_ROLE,
        reader: "tools: [read_file, grep_search, glob, mcp_precedent_context, mcp_precedent_review, \
                 mcp_precedent_symbol, mcp_precedent_recall, mcp_precedent_map]",
        runner: "tools: [run_shell_command, read_file]",
    }),
    next_step: Some("trust this folder when it asks"),
    ..GENERIC
};

// It gets no hooks: some versions refuse every tool unless a hook grants the permission.
const ANTIGRAVITY: Client = Client {
    title: "Antigravity",
    markers: &[
        ".agent",
        ".agents/rules",
        ".agents/mcp_config.json",
        ".agents/hooks.json",
    ],
    programs: &["antigravity"],
    mcp: &[common_mcp(&[".agents/mcp_config.json"])],
    next_step: None,
    ..GENERIC
};

const OPENCODE: Client = Client {
    title: "OpenCode",
    markers: &[".opencode", "opencode.json", "opencode.jsonc"],
    programs: &["opencode"],
    mcp: &[Mcp {
        files: &["opencode.json", "opencode.jsonc"],
        under: "mcp",
        entry: r#"{"type": "local", "command": ["precedent", "mcp"], "enabled": true}"#,
    }],
    rules: &[AGENTS, "CLAUDE.md"],
    hooks: &[Hooks::Plugin {
        file: ".opencode/plugins/precedent.js",
        text: include_str!("../texts/opencode.mjs"),
    }],
    roles: Some(Roles {
        path: ".opencode/agents/{{name}}.md",
        format: MARKDOWN_ROLE,
        reader: "mode: subagent\npermission: { edit: deny, bash: deny, precedent_record: deny, \
                 precedent_confirm: deny, precedent_checkpoint: deny }",
        runner: "mode: subagent\npermission: { edit: deny }",
    }),
    next_step: None,
    ..GENERIC
};

const CODEX: Client = Client {
    title: "Codex",
    markers: &[".codex"],
    programs: &["codex"],
    mcp: &[Mcp {
        files: &[".codex/config.toml"],
        under: "mcp_servers",
        entry: COMMON_ENTRY,
    }],
    rules: &["AGENTS.override.md", AGENTS],
    hooks: &[Hooks::Entries {
        file: ".codex/hooks.json",
        under: "hooks.",
        shape: Shape::Nested,
        on_error: OnError::GoOn,
        rows: &[
            Hook("SessionStart", None, "start"),
            Hook("PreToolUse", Some("apply_patch|Bash"), "pre-edit"),
            Hook("PreToolUse", Some("Bash"), "pre-shell"),
            Hook("PostToolUse", Some("apply_patch|Bash"), "post-edit"),
            Hook("Stop", None, "stop"),
        ],
    }],
    roles: Some(Roles {
        path: ".codex/agents/{{name}}.toml",
        format: include_str!("../texts/role.toml.in"),
        reader: "sandbox_mode = \"read-only\"",
        runner: "# It keeps the sandbox of the conversation that starts it.",
    }),
    next_step: Some("trust this project, then trust the hooks with `/hooks`"),
    ..GENERIC
};

const ZED: Client = Client {
    title: "Zed",
    markers: &[".zed", ".rules"],
    programs: &["zed"],
    mcp: &[Mcp {
        files: &[".zed/settings.json"],
        under: "context_servers",
        entry: COMMON_ENTRY,
    }],
    rules: &[
        ".rules",
        ".cursorrules",
        ".windsurfrules",
        ".clinerules",
        ".github/copilot-instructions.md",
        "AGENT.md",
        AGENTS,
        "CLAUDE.md",
        "GEMINI.md",
    ],
    next_step: Some("trust this worktree when it asks"),
    ..GENERIC
};

impl ClientName {
    pub(crate) fn row(self) -> &'static Client {
        match self {
            Self::Claude => &CLAUDE,
            Self::Cursor => &CURSOR,
            Self::Copilot => &COPILOT,
            Self::Windsurf => &WINDSURF,
            Self::Gemini => &GEMINI,
            Self::Antigravity => &ANTIGRAVITY,
            Self::Opencode => &OPENCODE,
            Self::Codex => &CODEX,
            Self::Zed => &ZED,
            Self::Generic => &GENERIC,
        }
    }
}

/// What a new file at `path` starts from. It stays for as long as the file does.
pub(crate) fn skeleton(path: &str) -> &'static str {
    match path {
        CURSOR_HOOKS => "{\n  \"version\": 1\n}\n",
        _ if path.ends_with(".json") => "{}\n",
        _ if !path.contains('.') => "#!/bin/sh\n",
        _ => "",
    }
}
