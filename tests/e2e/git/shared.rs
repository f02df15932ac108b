//! An organisation's notes, from a submodule or another checkout.

use serde_json::{Value, json};

use super::{NO_EVAL, findings};
use crate::support::Project;

const NONE: [&str; 0] = [];
const DRIFT: [&str; 1] = ["needs_review src/a.py"];
const CODE: &str = "//- /src/a.py\ndef f():\n    return 1\n";
const ON_F: &str =
    "//- /0001-a.md\n---\nsymbols: [f]\n---\n# Keep it small\n\nIt returns a constant.\n";
const CONFIG: &str = "//- /.precedent/config.toml\nshared = 'vendor/co'\n";
const LOCAL: &str = "-c protocol.file.allow=always";

fn no_eval() -> String {
    NO_EVAL.replace("docs/decisions/no-eval", "0002-no-eval")
}

fn add_submodule(project: &Project, company: &Project, folder: &str) {
    let url = company.root().display();
    project.git(&format!("{LOCAL} submodule -q add 'file://{url}' {folder}"));
    project.commit("Share");
}

/// The company's repository, and one that has it at `vendor/co`.
fn with_submodule(notes: &str, code: &str) -> (Project, Project) {
    let (company, project) = (
        Project::committed(notes),
        Project::committed(&format!("{CONFIG}{code}")),
    );
    add_submodule(&project, &company, "vendor/co");
    (company, project)
}

/// Commits the company's edits and checks them out in the project, which does not stage that.
fn update(project: &Project, company: &Project) {
    company.commit("Edit");
    project.git(&format!("{LOCAL} submodule -q update --remote"));
}

fn change_f(project: &Project, number: u32) {
    project.write("src/a.py", format!("def f():\n    return {number}\n"));
}

#[track_caller]
fn relaxations(project: &Project, options: &str) -> Vec<String> {
    let answer = project.json(&format!("check {options}"));
    let all = answer["relaxations"].as_array().into_iter().flatten();
    all.map(|it| it["message"].as_str().unwrap().to_owned())
        .collect()
}

fn commit_on(project: &mut Project, day: u32) {
    project.env.push((
        "GIT_COMMITTER_DATE",
        format!("2024-01-{day:02}T12:00:00Z").into(),
    ));
    project.git("init -q -b main");
    project.commit("Work");
}

#[test]
fn a_shared_rule_is_idle_where_it_has_no_code() {
    let note = |header: &str| format!("---\n{header}\n---\n# Shared\n\nSee `Nothing.here()`.\n");
    let rule =
        |scope: &str, rule: &str| note(&format!("{scope}\ninvariants:\n  - rule: So.\n    {rule}"));
    let project = Project::committed(&format!("{CONFIG}{CODE}"));
    let (web, src) = ("applies_to: ['web/**']", "applies_to: ['src/**']");
    let notes = [
        note("symbols: [absent]\napplies_to: [web/app.py]\npackages: [zod]"),
        rule(web, "forbid_import: sqldriver"),
        rule(web, "forbid_pattern: eval($$$)"),
        rule(src, "forbid_import: 'web/**'"),
        rule(src, "layers: [web, src]"),
        rule("", "same_value: [package.json#version, site.yaml#version]"),
        rule("symbols: [f]", "only_called_by: ['web/**', 'src/**']"),
        rule("symbols: [absent]", "must_call: audit"),
    ];
    for (number, text) in notes.iter().enumerate() {
        project.write(&format!("vendor/co/000{number}-a.md"), text);
    }
    project.commit("Share");
    assert_eq!(project.json("check")["findings"], json!([]));

    project.write("web/app.py", "import sqldriver\n");
    assert_eq!(findings(&project, ""), ["violation web/app.py"]);
    project.remove("web/app.py");
    // What could not work in any repository is still a fault.
    project.write("vendor/co/0009-a.md", rule(src, "forbid_text: '('"));
    assert_eq!(findings(&project, ""), ["invalid_note vendor/co/0009-a.md"]);
}

#[test]
fn a_note_in_a_submodule_drifts_and_is_confirmed_here() {
    let (_company, project) = with_submodule(ON_F, CODE);
    assert_eq!(project.json("check")["findings"], json!([]));
    change_f(&project, 2);
    project.git("add -A");
    for options in ["", "--base HEAD", "--staged"] {
        assert_eq!(findings(&project, options), DRIFT, "{options}");
    }
    project.commit("Change");
    assert!(
        project
            .run("check")
            .stdout
            .contains("since co/ADR-0001 was written")
    );
    project.text("confirm --all");
    assert_eq!(findings(&project, ""), NONE);
    assert!(
        project
            .path(".precedent/reviewed/vendor/co/0001-a.md.review")
            .exists()
    );
    assert_eq!(project.git("-C vendor/co status --short"), "");
    assert!(
        project
            .error("note set co/ADR-1 status rejected")
            .contains("read-only")
    );
}

#[test]
fn no_update_or_move_of_a_submodule_is_a_look() {
    let (company, project) = with_submodule(ON_F, CODE);
    change_f(&project, 2);
    project.commit("Change");
    company.replace("0001-a.md", "a constant", "the same number always");
    company.git("mv 0001-a.md 0001-small.md");
    // This one arrives after the change.
    company.write("0003-later.md", "---\nsymbols: [f]\n---\n# Later\n");
    update(&project, &company);
    assert_eq!(findings(&project, ""), DRIFT);
    project.commit("Update");
    assert_eq!(findings(&project, ""), DRIFT);
    project.git("mv vendor/co vendor/acme");
    project.replace(".precedent/config.toml", "vendor/co", "vendor/acme");
    project.commit("Move");
    assert_eq!(findings(&project, ""), DRIFT);
}

#[test]
fn an_update_that_weakens_a_rule_is_a_relaxation() {
    let (company, project) = with_submodule(
        &format!("{ON_F}{}", no_eval()),
        &format!("{CODE}//- /src/b.py\neval(b)\nexec(b)"),
    );
    company.replace("0002-no-eval.md", "blocking", "advisory");
    company.remove("0001-a.md");
    company.write_all(&no_eval().replace("0002", "0003").replace("eval", "exec"));
    update(&project, &company);
    let expected = [
        "co/ADR-0002 lowers \"Nothing is evaluated.\" from blocking to advisory",
        "co/ADR-0001 is deleted",
    ];
    let assert_seen = |options: &str| {
        assert_eq!(relaxations(&project, options), expected, "{options}");
        assert_eq!(
            findings(&project, options),
            ["violation src/b.py"],
            "{options}"
        );
    };
    assert_seen("--base HEAD");
    assert_eq!(relaxations(&project, "--staged"), NONE);
    project.git("add -A");
    assert_seen("--staged");
    project.commit("Update");
    assert_seen("--base HEAD~");
    assert_seen("--at HEAD --base HEAD~");
    assert_eq!(
        project.json("review --base HEAD~")["relaxations"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(findings(&project, "--base HEAD"), NONE);
}

#[test]
fn so_is_a_change_that_takes_code_from_under_a_shared_note() {
    let (_company, project) = with_submodule(ON_F, CODE);
    project.replace("src/a.py", "def f", "def renamed");
    assert_eq!(project.json("check --base HEAD"), json!({"findings": []}));
    change_f(&project, 2);
    project.replace("src/a.py", "def f", "def other");
    assert_eq!(
        relaxations(&project, "--base HEAD"),
        ["co/ADR-0001 no longer finds `f` here"]
    );
    assert_eq!(findings(&project, ""), NONE);
    project.write(".precedent/config.toml", "");
    assert_eq!(
        relaxations(&project, "--base HEAD"),
        ["the shared notes of vendor/co are no longer read"]
    );
}

#[test]
fn a_submodule_that_is_missing_stale_or_shallow_proves_nothing() {
    let (company, project) = with_submodule(&format!("{ON_F}{}", no_eval()), CODE);
    change_f(&project, 2);
    project.commit("Change");
    company.replace("0002-no-eval.md", "blocking", "advisory");
    update(&project, &company);
    project.commit("Update");

    let clone = project.cloned("");
    assert!(
        clone
            .error("check")
            .contains("vendor/co is missing or empty")
    );
    clone
        .write_all("//- /.precedent/config.toml\nshared = 'vendor'\n//- /vendor/other.md\n# Other");
    assert!(
        clone
            .error("check")
            .contains("vendor/co is missing or empty")
    );
    clone.git("checkout -q .precedent");
    clone.git(&format!("{LOCAL} submodule -q update --init --depth 1"));
    assert_eq!(findings(&clone, ""), ["unconfirmed src/a.py"]);
    assert!(
        clone
            .error("check --base HEAD~")
            .contains("git -C vendor/co fetch --unshallow")
    );
    clone.git(&format!("{LOCAL} -C vendor/co fetch -q --unshallow"));
    assert_eq!(findings(&clone, ""), DRIFT);

    project.git("-C vendor/co checkout -q HEAD~");
    assert!(project.error("check").contains("is behind the commit"));
}

#[test]
fn the_usual_folder_may_be_a_submodule_with_no_config() {
    let (company, project) = (Project::committed(ON_F), Project::committed(CODE));
    add_submodule(&project, &company, "docs/adr");
    change_f(&project, 2);
    assert_eq!(findings(&project, ""), DRIFT);
    assert!(
        project
            .cloned("")
            .error("check")
            .contains("docs/adr is missing or empty")
    );
}

#[test]
fn a_note_in_another_checkout_drifts_and_its_record_fits_every_machine() {
    let mut company = Project::new(&ON_F.replace("/0001", "/adr/0001"));
    let mut project = Project::new(CODE);
    commit_on(&mut project, 1);
    change_f(&project, 2);
    commit_on(&mut project, 2);
    commit_on(&mut company, 3);
    company.git("remote add origin git@example.com:acme/rules.git");
    project
        .env
        .push(("PRECEDENT_SHARED", company.root().into()));
    assert_eq!(project.json("check")["findings"], json!([]));

    change_f(&project, 3);
    assert_eq!(findings(&project, "--base HEAD"), DRIFT);
    commit_on(&mut project, 4);
    company.replace("adr/0001-a.md", "a constant", "the same number always");
    commit_on(&mut company, 5);
    assert_eq!(findings(&project, ""), DRIFT);
    project.text("confirm rules/ADR-1");
    assert!(
        project
            .path(".precedent/reviewed/@rules/adr/0001-a.md.review")
            .exists()
    );
    assert_eq!(company.git("status --short"), "");

    // As in CI: inside the workspace, under another name.
    project.git(&format!(
        "clone -q --depth 1 'file://{}' checkout",
        company.root().display()
    ));
    project.git("-C checkout remote set-url origin https://example.com/acme/rules");
    project.env.push(("PRECEDENT_SHARED", "checkout".into()));
    assert_eq!(project.json("check")["findings"], json!([]));
    change_f(&project, 4);
    assert_eq!(findings(&project, "--base HEAD"), DRIFT);

    project.env.clear();
    assert!(project.text("check").contains("checkout is not read"));
    std::fs::create_dir(project.outside("empty")).unwrap();
    for folder in ["empty", "absent"] {
        project
            .env
            .push(("PRECEDENT_SHARED", project.outside(folder).into()));
        assert!(project.error("check").contains("notes not read"));
    }
}

#[test]
fn a_shared_folder_with_no_history_is_unconfirmed() {
    let (company, mut project) = (Project::new(ON_F), Project::committed(CODE));
    project
        .env
        .push(("PRECEDENT_SHARED", company.root().into()));
    assert_eq!(findings(&project, ""), ["unconfirmed src/a.py"]);
    project.text("confirm --all");
    change_f(&project, 2);
    assert_eq!(findings(&project, ""), DRIFT);
}

#[test]
fn repositories_says_whom_a_note_is_for() {
    let note = no_eval().replace("/0002", "/vendor/co/0002");
    let note = note.replacen(
        "---\n",
        "---\nrepositories: [shop-*, acme/site, '!shop-old']\n",
        1,
    );
    let project = Project::committed(&format!("{CONFIG}{note}//- /src/a.py\neval(a)"));
    assert!(project.error("check").contains("set `name`"));
    project.git("remote add origin none");
    for (url, applies) in [
        ("git@example.com:acme/billing.git", false),
        ("https://example.com/acme/site/", true),
        ("https://example.com/other/site", false),
        ("https://example.com/acme/shop-old", false),
        ("git@example.com:acme/Shop-API.git", true),
    ] {
        project.git(&format!("remote set-url origin {url}"));
        assert_eq!(findings(&project, "").len(), usize::from(applies), "{url}");
    }
    project.replace(
        ".precedent/config.toml",
        "shared",
        "name = 'billing'\nshared",
    );
    assert_eq!(findings(&project, ""), NONE);
    assert!(relaxations(&project, "--base HEAD")[0].contains("co/ADR-0002 no longer applies"));
    assert!(
        project
            .error("confirm co/ADR-2")
            .contains("leave this one out")
    );
}

#[test]
fn a_bare_number_means_the_repositorys_own_note() {
    let shared = no_eval().replace("/0002", "/vendor/co/0002").replacen(
        "---\n",
        "---\nsupersedes: ADR-5\n",
        1,
    );
    let project = Project::committed(&format!(
        "{CONFIG}{shared}//- /docs/adr/0002-own.md\n# Own\n//- /docs/adr/0005-kept.md\n# Kept\n\
         //- /src/a.py\n# ADR-2\ndef own(): ...\n\n\n# See co/ADR-2 and co/ADR-5.\ndef theirs(): ...\n\
         eval(a)  # precedent: allow co/ADR-2 trusted\neval(b)  # precedent: allow ADR-2 trusted"
    ));
    let cited = |symbol: &str| -> Vec<Value> {
        let notes = project.json(&format!("symbol {symbol}"))["notes"].take();
        let cited = notes
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["anchor"] == "citation");
        cited.map(|it| it["id"].clone()).collect()
    };
    assert_eq!(cited("own"), ["0002-own"]);
    assert_eq!(cited("theirs"), ["co/0002-no-eval"]);
    assert_eq!(findings(&project, ""), ["violation src/a.py"]);
    assert_eq!(project.json("status")["notes_in_force"], 3);
}

#[test]
fn of_a_whole_handbook_only_the_records_are_notes() {
    let notes = format!(
        "{}//- /guides/setup.md\n# Setup\n\nCall `f()`.\n{}",
        ON_F.replace("/0001", "/docs/adr/0001"),
        no_eval()
    );
    let (_company, project) = with_submodule(&notes, CODE);
    assert_eq!(project.json("status")["notes"], 2);
    for key in ["shared", "notes"] {
        project.write(
            ".precedent/config.toml",
            format!("{key} = 'vendor/co/docs/adr/*.md'"),
        );
        change_f(&project, 2);
        assert_eq!(project.json("status")["notes"], 1);
        assert_eq!(findings(&project, ""), DRIFT);
    }
}

#[test]
fn every_door_gives_the_same_answer_and_follows_an_update() {
    let (company, project) = with_submodule(&format!("{ON_F}{}", no_eval()), CODE);
    let edit = json!({"session_id": "one", "cwd": project.root(), "hook_event_name": "PreToolUse", "tool_name": "Edit",
        "tool_input": {"file_path": project.path("src/a.py"), "old_string": "1", "new_string": "eval(a)"}});
    let reply = project
        .run_with_input("hook pre-edit", &edit.to_string())
        .success();
    assert!(
        reply.contains("deny") && reply.contains("co/ADR-0002"),
        "{reply}"
    );

    project.replace("src/a.py", "1", "eval(a)");
    let both = ["violation src/a.py", "needs_review src/a.py"];
    assert_eq!(findings(&project, "--base HEAD"), both);
    let (mut editor, mut agent) = (project.editor(), project.mcp());
    editor.open("src/a.py");
    let mut wait_for = |codes: &[&str]| {
        editor.diagnostics_when("src/a.py", |all| {
            let failing = all.iter().filter(|it| it["severity"].as_u64() <= Some(2));
            let mut found: Vec<_> = failing.map(|it| it["code"].as_str().unwrap()).collect();
            found.sort_unstable();
            found == codes
        });
    };
    wait_for(&["needs_review", "violation"]);
    let answer = agent.call("check", json!({"base": "HEAD"}));
    assert!(answer.contains("1 error, 1 warning"), "{answer}");

    company.remove("0002-no-eval.md");
    update(&project, &company);
    wait_for(&["needs_review"]);
    let answer = agent.call("check", json!({"base": "HEAD"}));
    assert!(answer.contains("co/ADR-0002 is deleted"), "{answer}");
    agent.call(
        "confirm",
        json!({"notes": ["co/ADR-1"], "reason": "Still small"}),
    );
    wait_for(&[]);
}

#[test]
fn a_shared_rule_may_exempt_a_file_of_another_repository() {
    let project = Project::committed(
        "//- /.precedent/config.toml\nshared = 'vendor/co'\n//- /src/a.py\nimport os\n\
         //- /vendor/co/0001-a.md\n---\napplies_to: [src]\ninvariants:\n  - rule: No drivers.\n    \
         forbid_import: sqldriver\n    ignore_imports: ['src/legacy.py -> sqldriver']\n---\n# A\n",
    );
    assert_eq!(project.run("check").code, 0);
    project.write("src/a.py", "import sqldriver\n");
    assert!(project.run("check").stdout.contains("violation"));
}
