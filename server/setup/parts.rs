//! Works out which parts belong in which files, for the chosen clients and extras.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::clients::{AGENTS, Client, ClientName, Hook, Hooks, Mcp, OnError, Roles, Shape};
use super::merge::{HIDE_STATUS, Part};
use super::texts::{self, Text};
use crate::files::{Disk, NOTE_LIMIT, paths};
use crate::text::fill;

/// What the user asked for. It is remembered, so that a plain `init` brings all of it up to date.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choices {
    pub clients: BTreeSet<ClientName>,
    pub guard: bool,
    pub workflow: bool,
}

/// Parts by path.
pub(crate) type Wanted = BTreeMap<String, Vec<Part>>;

pub(crate) fn for_clients(root: &Path, choices: &Choices) -> Wanted {
    let clients: Vec<&Client> = choices.clients.iter().map(|name| name.row()).collect();
    let mut parts = rules(root, &clients);
    for client in clients {
        parts.extend(client.mcp.iter().map(|mcp| server(root, mcp)));
        parts.extend(client.hooks.iter().flat_map(|it| hooks(it, choices.guard)));
        parts.extend(skills(client, choices.workflow));
        parts.extend(
            client
                .roles
                .iter()
                .filter(|_| choices.workflow)
                .flat_map(roles),
        );
    }
    let mut wanted = Wanted::new();
    for (path, part) in parts {
        let in_file = wanted.entry(through_links(root, path)).or_default();
        if !in_file.contains(&part) {
            in_file.push(part);
        }
    }
    wanted
}

/// Each workspace is a shell word, from the top of the repository, where git runs hooks.
pub(crate) fn for_git(workspaces: &BTreeSet<String>) -> Wanted {
    let block = |(name, text): (&str, &str)| {
        let lines = workspaces.iter().map(|it| fill(text, &[("workspace", it)]));
        (name.to_owned(), vec![Part::Block(lines.collect())])
    };
    let hooks = texts::GIT_HOOKS.into_iter();
    hooks
        .filter(|_| !workspaces.is_empty())
        .map(block)
        .collect()
}

/// `CLAUDE.md` is often a link to `AGENTS.md`, and one skills folder to another. A link that
/// leads elsewhere is left as it is, to be refused when it is read.
fn through_links(root: &Path, path: String) -> String {
    let real = paths::safe_join(root, &path)
        .ok()
        .and_then(|real| paths::relative(root, &real));
    let is_alike = |real: &String| {
        real.ends_with(".md") && !path.ends_with(".json")
            || paths::file_name(real) == paths::file_name(&path)
    };
    real.filter(is_alike).unwrap_or(path)
}

/// Each client gets the block in the file that it will read once all files are made.
fn rules(root: &Path, clients: &[&Client]) -> Vec<(String, Part)> {
    let exists = |path: &str| root.join(path).is_file();
    let made: Vec<&str> = (clients.iter())
        .filter(|client| !client.rules.iter().any(|path| exists(path)))
        .map(|client| {
            if client.rules.contains(&AGENTS) {
                AGENTS
            } else {
                client.rules[0]
            }
        })
        .collect();
    let read = clients.iter().filter_map(|client| {
        client
            .rules
            .iter()
            .find(|path| exists(path) || made.contains(path))
    });
    read.map(|&path| {
        if exists(AGENTS) && imports_agents(root, path) {
            AGENTS
        } else {
            path
        }
    })
    .map(|path| (path.to_owned(), Part::Block(texts::RULES.to_owned())))
    .collect()
}

fn imports_agents(root: &Path, path: &str) -> bool {
    let bytes = paths::safe_join(root, path).and_then(|real| Disk::read_file(&real, NOTE_LIMIT));
    let text = String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default();
    matches!(path, "CLAUDE.md" | "GEMINI.md")
        && text
            .split_whitespace()
            .any(|word| matches!(word, "@AGENTS.md" | "@./AGENTS.md"))
}

fn server(root: &Path, mcp: &Mcp) -> (String, Part) {
    let file = mcp
        .files
        .iter()
        .find(|file| root.join(file).exists())
        .unwrap_or(&mcp.files[0]);
    let value = serde_json::from_str(mcp.entry).expect("a client's entry is JSON");
    (
        (*file).to_owned(),
        Part::Key {
            at: format!("{}.precedent", mcp.under),
            value,
        },
    )
}

fn hooks(hooks: &Hooks, guard: bool) -> Vec<(String, Part)> {
    match *hooks {
        Hooks::Plugin { file, text } => {
            vec![(
                file.to_owned(),
                Part::File(text.replace("GUARD = false", &format!("GUARD = {guard}"))),
            )]
        }
        Hooks::Entries {
            file,
            under,
            shape,
            on_error,
            rows,
        } => (rows.iter())
            .filter(|Hook(.., event)| guard || *event != "pre-shell")
            .map(|hook| {
                (
                    file.to_owned(),
                    Part::Item {
                        at: format!("{under}{}", hook.0),
                        value: hook_entry(shape, on_error, hook),
                    },
                )
            })
            .collect(),
    }
}

/// `start` never hides its status. No client refuses anything for it, and its failure is how a
/// teammate learns that the program is missing.
fn hook_entry(shape: Shape, on_error: OnError, &Hook(when, matcher, event): &Hook) -> Value {
    let command = format!("precedent hook {event}");
    let never_failing = format!("{command}{HIDE_STATUS}");
    let run = match on_error {
        OnError::Refuse if event != "start" => json!({"type": "command", "command": never_failing}),
        OnError::CopilotRefuses if when == "PreToolUse" => json!({
            "type": "command", "command": command, "bash": never_failing, "powershell": never_failing,
        }),
        _ => json!({"type": "command", "command": command}),
    };
    let mut entry = match shape {
        Shape::Nested => json!({"matcher": matcher, "hooks": [run]}),
        Shape::Typed => run,
        Shape::Bare => json!({"command": run["command"], "matcher": matcher}),
    };
    if let Value::Object(keys) = &mut entry {
        keys.retain(|_, value| !value.is_null());
    }
    entry
}

fn skills(client: &Client, workflow: bool) -> impl Iterator<Item = (String, Part)> {
    let extra = if workflow {
        texts::WORKFLOW_SKILLS
    } else {
        &[]
    };
    texts::CORE_SKILLS.iter().chain(extra).map(|skill| {
        let path = format!("{}/precedent-{}/SKILL.md", client.skills, skill.name);
        (path, Part::File(skill.text.to_owned()))
    })
}

fn roles(roles: &Roles) -> Vec<(String, Part)> {
    let role = |role: &Text, limits: &str, method: &str| {
        let (description, instructions) = role.text.split_once('\n').unwrap_or_default();
        let name = format!("precedent-{}", role.name);
        let body = format!("{instructions}\n{method}");
        let values = [
            ("name", &*name),
            ("description", description.trim()),
            ("limits", limits),
            ("body", body.trim()),
        ];
        (
            fill(roles.path, &values),
            Part::File(fill(roles.format, &values)),
        )
    };
    let specialists = texts::SPECIALISTS
        .iter()
        .map(|it| role(it, roles.reader, texts::SPECIALIST_METHOD));
    specialists
        .chain([role(&texts::RUNNER, roles.runner, "")])
        .collect()
}
