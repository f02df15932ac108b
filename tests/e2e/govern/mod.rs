//! Anchors, drift, review records and rules, through `check` and `confirm`.

mod anchors;
mod backlog;
mod base;
mod dependencies;
mod doors;
mod drift;
mod following;
mod fuzz;
mod gates;
mod histories;
mod kinds;
mod languages;
mod law;
mod output;
mod parts;
mod records;
mod rules;
mod spellings;

use crate::support::Project;

const NOTE: &str = "docs/decisions/0007-tokens.md";
const RECORD: &str = ".precedent/reviewed/docs/decisions/0007-tokens.md.review";

const AUTH: &str = r#"
//- /src/auth.py
def validate(token):
    claims = decode(token, leeway=0)
    return claims["exp"] > 0

class AuthService:
    def refresh(self, token):
        return validate(token)

    def revoke(self, token):
        return None
//- /src/api.py
from src.auth import validate

def login(request):
    return validate(request)
//- /compose.yaml
port: 80
"#;

/// `code`, committed with one note that has this frontmatter and prose.
fn governed(code: &str, frontmatter: &str, prose: &str) -> Project {
    Project::committed(&format!("{code}\n{}", note(frontmatter, prose)))
}

/// The frontmatter starts on line 3.
fn note(frontmatter: &str, prose: &str) -> String {
    format!("//- /{NOTE}\n---\nid: adr-7\n{frontmatter}\n---\n# Tokens\n\n{prose}\n")
}

/// Each finding as `severity code path:line symbol`, with `NOTE` for the usual note's path.
fn findings(project: &Project, command: &str) -> Vec<String> {
    let answer = project.json(command);
    let line = |it: &serde_json::Value| {
        let field = |name: &str| it[name].as_str().unwrap_or_default();
        let path = field("path").replace(NOTE, "NOTE");
        let line = format!(
            "{} {} {path}:{} {}",
            field("severity"),
            field("code"),
            it["line"],
            field("symbol")
        );
        line.trim_end().to_owned()
    };
    answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[track_caller]
fn check(project: &Project, expected: &[&str]) {
    assert_eq!(
        findings(project, "check"),
        expected,
        "{}",
        project.run("check").stdout
    );
}

/// The ids of the notes that govern a symbol or file, with a `~` before an indirect one.
fn notes_on(project: &Project, target: &str) -> Vec<String> {
    let answer = project.json(&format!("review {target}"));
    let id = |it: &serde_json::Value| {
        format!(
            "{}{}",
            if it["indirect"] == true { "~" } else { "" },
            it["id"].as_str().unwrap()
        )
    };
    let notes = answer["notes"].as_array().unwrap().iter();
    notes.filter(|it| it["strong"] == true).map(id).collect()
}
