//! Git as teams use it: every kind of clone gives the same answer, or says why it cannot.

mod clones;
mod commits;
mod filters;
mod ignores;
mod merges;
mod problems;
mod shared;

use crate::support::Project;

const NO_EVAL: &str = r#"
//- /docs/decisions/no-eval.md
---
applies_to: ["src/**"]
invariants:
  - rule: Nothing is evaluated.
    severity: blocking
    forbid_pattern: eval($$$)
---
# No eval
"#;

/// The code and path of each error and warning of `check`.
#[track_caller]
fn findings(project: &Project, options: &str) -> Vec<String> {
    let answer = project.json(&format!("check {options}"));
    let findings = answer["findings"].as_array().unwrap().iter();
    findings
        .filter(|it| it["severity"] == "error" || it["severity"] == "warning")
        .map(|it| format!("{} {}", it["code"], it["path"]).replace('"', ""))
        .collect()
}

/// Puts an executable shell script beside the project.
#[cfg(unix)]
fn script(project: &Project, name: &str, body: &str) -> std::path::PathBuf {
    use std::os::unix::fs::PermissionsExt;
    let script = project.outside(name);
    std::fs::create_dir_all(script.parent().unwrap()).unwrap();
    std::fs::write(&script, format!("#!/bin/sh\n{body}\n")).unwrap();
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    script
}
