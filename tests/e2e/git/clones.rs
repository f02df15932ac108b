//! Partial clones, sparse checkouts and submodules.

use std::fs;

use serde_json::json;

use super::{NO_EVAL, findings};
use crate::support::Project;

/// Its last commit breaks a rule and changes a governed function, both outside `src/web`.
fn origin() -> Project {
    let project = Project::committed(&format!(
        "{NO_EVAL}
//- /.gitignore
built/
//- /.precedent/config.toml
exclude = 'src/legacy'
//- /docs/decisions/tokens.md
---
symbols: [validate]
---
# Tokens
//- /src/auth/tokens.py
def validate(token):
    return token.ok
//- /src/auth/login.py
from src.auth.tokens import validate
def login(token):
    validate(token)
//- /src/legacy/old.py
eval(old)
//- /src/other/.precedent/config.toml
//- /src/other/own.py
eval(own)
//- /src/web/page.py
from src.auth.tokens import validate
def page(token):
    validate(token)
"
    ));
    project.replace("src/auth/tokens.py", "token.ok", "True");
    project.write("src/auth/run.py", "eval(text)\n");
    project.commit("Loosen");
    project
}

fn answers(project: &Project) -> Vec<String> {
    project.write("src/web/built/bundle.py", "eval(bundle)\n");
    let lines = [
        "check --base HEAD~1",
        "check",
        "review --base HEAD~1",
        "review",
        "callers validate",
        "callers validate --at HEAD~1",
        "read src/auth/login.py",
        "review src/auth",
    ];
    lines.map(|line| project.json(line).to_string()).into()
}

/// How many times git fetches during `work`.
fn fetches(project: &mut Project, work: impl FnOnce(&Project)) -> usize {
    let trace = project.outside("trace");
    fs::write(&trace, "").unwrap();
    project.env = vec![("GIT_TRACE", trace.clone().into())];
    work(project);
    let trace = fs::read_to_string(trace).unwrap();
    trace.matches("built-in: git upload-pack").count()
}

#[test]
fn every_kind_of_clone_answers_as_a_full_one() {
    let origin = origin();
    assert_eq!(
        findings(&origin, "--base HEAD~1"),
        [
            "violation src/auth/run.py",
            "needs_review src/auth/tokens.py"
        ]
    );
    let expected = answers(&origin.cloned(""));
    for (options, sparse) in [
        ("--filter=blob:none", ""),
        ("--filter=tree:0", ""),
        ("", "--cone src/web"),
        ("", "--cone --sparse-index src/web"),
        ("", "--no-cone /src/web/ /src/other/own.py"),
        (
            "--filter=blob:none --sparse",
            "--cone --sparse-index src/web",
        ),
    ] {
        let clone = origin.cloned(options);
        if !sparse.is_empty() {
            clone.git(&format!("sparse-checkout set {sparse}"));
            assert!(!clone.path("src/auth").exists() && !clone.path("docs").exists());
        }
        assert_eq!(answers(&clone), expected, "{options} {sparse}");
    }
}

#[test]
fn a_server_follows_a_sparse_checkout() {
    let project = origin();
    let mut agent = project.mcp();
    let mut check = || agent.call("check", json!({}));
    let whole = check();
    project.git("sparse-checkout set src/web");
    assert_eq!(check(), whole);
    project.git("checkout -q HEAD~1");
    assert!(!check().contains("run.py"));
    project.git("checkout -q main");
    assert_eq!(check(), whole);
}

#[test]
fn a_note_outside_the_cone_is_edited_whole() {
    let project = origin();
    project.git("sparse-checkout set src/web");
    project.text("note set tokens status deprecated");
    let note = project.read("docs/decisions/tokens.md");
    assert!(
        note.contains("deprecated") && note.contains("[validate]"),
        "{note}"
    );
}

#[test]
fn only_a_command_that_names_a_revision_fetches() {
    let origin = origin();
    let mut clone = origin.cloned("--filter=blob:none --sparse");
    let offline = fetches(&mut clone, |clone| {
        assert!(clone.error("check").contains("not in this clone"));
        let refusal = clone.mcp().try_call("check", json!({"base": "HEAD~1"}));
        assert!(refusal.unwrap_err().contains("not in this clone"));
        let told = clone.run_with_input("hook start", "{}");
        assert!(format!("{told:?}").contains("not in this clone"));
    });
    assert_eq!(offline, 0);
    assert!(fetches(&mut clone, |clone| drop(findings(clone, "--base HEAD"))) > 0);
    assert!(findings(&clone, "").contains(&"violation src/auth/run.py".to_owned()));
}

#[test]
fn what_cannot_be_fetched_is_an_error() {
    let origin = origin();
    let clone = origin.cloned("--filter=blob:none");
    let refusal = clone.mcp().try_call("check", json!({"base": "HEAD~1"}));
    assert!(refusal.unwrap_err().contains("--base"));
    drop(origin);
    clone.error("check --base HEAD~1");
    clone.error("callers validate --at HEAD~1");
}

#[test]
fn fetches_come_in_batches() {
    let origin = Project::committed(NO_EVAL);
    for number in 1..=12 {
        origin.write(
            &format!("src/f{number}.py"),
            format!("def f{number}():\n    return 0\n"),
        );
        let note = format!("---\nsymbols: [f{number}]\n---\n# Note {number}\n");
        origin.write(&format!("docs/decisions/{number}.md"), note);
        origin.commit("Decide");
    }
    for number in 1..=12 {
        origin.replace(&format!("src/f{number}.py"), "return 0", "return 1");
        origin.commit("Change");
    }
    let expected = findings(&origin, "--base HEAD~12");
    let mut clone = origin.cloned("--filter=blob:none --sparse");
    let count = fetches(&mut clone, |clone| {
        assert_eq!(findings(clone, "--base HEAD~12"), expected);
    });
    assert_eq!(expected.len(), 12);
    assert!((1..=6).contains(&count), "{count} fetches");
}

#[test]
fn shared_notes_in_a_submodule_hold_or_fail_the_check() {
    let company = Project::committed(&NO_EVAL.replace("docs/decisions/", ""));
    company.write("tool.py", "eval(tool)\n");
    company.commit("Add a tool");
    let project = Project::committed(
        "//- /src/a.py\neval(a)\n//- /.precedent/config.toml\nshared = 'src/company'",
    );
    let url = company.root().display();
    project.git(&format!(
        "-c protocol.file.allow=always submodule -q add '{url}' src/company"
    ));
    project.commit("Share");
    assert_eq!(findings(&project, ""), ["violation src/a.py"]);
    assert_eq!(findings(&project, "--base HEAD~1"), ["violation src/a.py"]);

    let without = project.cloned("");
    assert!(without.path("src/company").is_dir());
    assert!(
        without
            .error("check")
            .contains("src/company is missing or empty")
    );
}
