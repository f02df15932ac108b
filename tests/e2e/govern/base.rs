//! `check --base`: only what a change adds.

use super::*;

const RULED: &str = "symbols: [validate]
invariants:
- rule: No eval.
  severity: blocking
  applies_to: [src]
  forbid_pattern: [eval($A), exec($A)]";

/// On the branch `topic`, with an old violation, old drift and an old broken anchor.
fn adopted() -> Project {
    let rotten = "//- /docs/decisions/rotten.md\n---\nsymbols: [gone, login]\n---\n//- /src/old.py\ndef old(x):\n    eval(x)\n";
    let project = governed(&format!("{AUTH}{rotten}"), RULED, "");
    project.replace("src/api.py", "validate(request)", "validate(request.token)");
    project.commit("Drift");
    project.git("checkout -qb topic");
    assert_eq!(findings(&project, "check").len(), 3);
    project
}

/// What fails the check since `main`.
fn failures(project: &Project) -> Vec<String> {
    let mut found = findings(project, "check --base main");
    found.retain(|it| !it.starts_with("info"));
    assert_eq!(
        project.run("check --base main").code,
        i32::from(!found.is_empty())
    );
    found
}

fn relaxations(project: &Project) -> Vec<String> {
    let answer = project.json("check --base main");
    let relaxations = answer["relaxations"].as_array().into_iter().flatten();
    relaxations
        .map(|it| it["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn old_findings_stay_old_when_their_lines_and_files_move() {
    let project = adopted();
    assert_eq!(findings(&project, "check --base main"), [""; 0]);
    project.replace(
        "src/old.py",
        "def old(x):\n    eval(x)",
        "import os\n\ndef old(x):\n    eval(\n        x,\n    )",
    );
    project.replace("docs/decisions/rotten.md", "symbols", "tags: a\nsymbols");
    assert_eq!(failures(&project), [""; 0]);
    project.git("mv src/old.py src/older.py");
    project.commit("Move");
    assert_eq!(failures(&project), [""; 0]);
}

#[test]
fn new_findings_are_reported_from_the_merge_base() {
    let project = adopted();
    project.git("checkout -q main");
    project.remove("src/old.py");
    project.commit("Main moves on");
    project.git("checkout -q topic");
    project.replace("src/old.py", "eval(x)", "eval(x)\n    eval(x)");
    project.replace("src/auth.py", "=0", "=9");
    project.commit("Topic");
    assert_eq!(
        failures(&project),
        [
            "error violation src/old.py:3 old",
            "warning needs_review src/auth.py:1 validate"
        ]
    );
    project.replace(
        "src/api.py",
        "def login(request)",
        "def sign_in(request, user)",
    );
    assert!(
        failures(&project)
            .contains(&"warning broken_anchor docs/decisions/rotten.md:2 login".to_owned())
    );
}

#[test]
fn drift_drops_to_info_when_the_same_change_edits_the_note() {
    let project = governed(AUTH, "symbols: [validate]", "");
    project.text("confirm adr-7");
    project.commit("Confirm");
    project.git("checkout -qb topic");
    project.replace("src/auth.py", "=0", "=9");
    project.replace(NOTE, "# Tokens", "# Tokens, with leeway");
    project.commit("Both");
    assert_eq!(
        findings(&project, "check --base main"),
        ["info needs_review src/auth.py:1 validate"]
    );
}

#[test]
fn a_shallow_clone_still_knows_what_changed_since_the_base() {
    let project = adopted();
    project.replace("src/auth.py", "=0", "=9");
    project.commit("Loosen");
    project.git("clone -q --depth 2 --no-local . ../shallow");
    let found = findings(&project, "-C ../shallow check --base HEAD~");
    assert_eq!(found[0], "warning needs_review src/auth.py:1 validate");
    assert!(
        found.iter().all(|it| !it.contains("unconfirmed")),
        "{found:?}"
    );
    assert!(
        project
            .error("-C ../shallow check --base origin/main")
            .contains("fetch-depth: 0")
    );
}

#[test]
fn waivers_and_confirmations_are_listed_first() {
    let project = adopted();
    project.text("confirm adr-7");
    assert_eq!(relaxations(&project), [""; 0]);
    project.replace(
        "src/old.py",
        "eval(x)",
        "eval(x)  # precedent: allow adr-7 trusted",
    );
    project.replace("src/auth.py", "=0", "=9");
    project.text("confirm adr-7 --reason skew");
    assert_eq!(
        relaxations(&project),
        [
            "ADR-0007 is waived: trusted",
            "ADR-0007 is confirmed for `validate`: skew"
        ]
    );
    assert!(
        project
            .text("check --base main")
            .starts_with("src/old.py:2: relaxed: ")
    );
}

#[test]
fn deleting_a_waiver_brings_back_its_violation() {
    let project = governed(
        &format!("{AUTH}//- /src/old.py\neval(1)  # precedent: allow adr-7 trusted"),
        RULED,
        "",
    );
    project.write("src/old.py", "eval(1)\n");
    assert_eq!(failures(&project), ["error violation src/old.py:1"]);
}

#[test]
fn each_way_to_weaken_a_note_is_listed() {
    let project = adopted();
    let original = project.read(NOTE);
    let cases = [
        (
            "blocking",
            "advisory",
            "lowers \"No eval.\" from blocking to advisory",
        ),
        (
            "eval($A), ",
            "",
            "loosens the forbid_pattern rule of \"No eval.\"",
        ),
        ("[src]", "[src, '!src/old.py']", "now excludes `src/old.py`"),
        ("[validate]", "[]", "no longer names `validate`"),
        (
            "id: adr-7",
            "id: adr-7\ndrift: off",
            "raises less when its code changes",
        ),
        (
            "id: adr-7",
            "id: adr-7\nstatus: proposed",
            "becomes proposed",
        ),
        ("[validate]", "[validate", "can no longer be read"),
    ];
    for (old, new, message) in cases {
        project.write(NOTE, original.replace(old, new));
        assert_eq!(relaxations(&project), [format!("ADR-0007 {message}")]);
    }
    project.write(
        NOTE,
        original
            .replace("No eval.", "Never evaluate.")
            .replace("exec($A)", "exec($A), compile($A)"),
    );
    assert_eq!(relaxations(&project), [""; 0]);
    project.write(
        "docs/decisions/0008-new.md",
        "---\nsupersedes: adr-7\n---\n",
    );
    assert_eq!(relaxations(&project), ["ADR-0007 becomes superseded"]);
    project.remove(NOTE);
    assert_eq!(relaxations(&project), ["ADR-0007 is deleted"]);
}

#[test]
fn hiding_a_governed_file_is_listed() {
    let project = adopted();
    // Git's rules hide no file that is tracked.
    project.write(".gitignore", "old.py\n");
    assert_eq!(relaxations(&project), [""; 0]);
    project.write(".precedent/config.toml", "exclude = ['src/old.py']\n");
    assert_eq!(
        relaxations(&project),
        ["ADR-0007 no longer covers src/old.py, which .precedent/config.toml now leaves out"]
    );
}

#[test]
fn hiding_the_file_of_an_anchored_symbol_is_listed() {
    let project = governed(
        "//- /src/a.py\ndef validate():\n    return 1\n",
        "symbols: [validate]",
        "",
    );
    project.write("src/pyvenv.cfg", "");
    assert_eq!(
        relaxations(&project),
        ["ADR-0007 no longer covers src/a.py, which src/pyvenv.cfg now leaves out"]
    );
}

#[test]
fn marking_a_governed_folder_as_someone_elses_is_listed_once() {
    for (path, marker) in [
        ("src/CACHEDIR.TAG", "src/CACHEDIR.TAG"),
        ("src/pyvenv.cfg", "src/pyvenv.cfg"),
    ] {
        let project = adopted();
        project.write("src/fresh/pyvenv.cfg", "");
        assert_eq!(relaxations(&project), [""; 0]);
        project.write(path, "");
        let loss =
            |note| format!("{note} no longer covers src/api.py, which {marker} now leaves out");
        assert_eq!(relaxations(&project), ["ADR-0007", "rotten"].map(loss));
        assert!(project.text("review").contains(marker));
        project.commit("Mark");
        project.write("src/more/CACHEDIR.TAG", "");
        assert!(project.json("check --base HEAD")["relaxations"].is_null());
    }
}

#[test]
fn a_record_whose_file_is_renamed_keeps_its_old_findings() {
    let project = Project::committed(
        "//- /a.py\neval(1)\n//- /docs/adr/0007-x.md\n---\napplies_to: [a.py]\ninvariants:\n- {rule: a, forbid_pattern: eval($A)}\n---\n",
    );
    project.git("mv docs/adr/0007-x.md docs/adr/0007-y.md");
    let answer = project.json("check --base HEAD");
    assert_eq!(answer["findings"], serde_json::json!([]));
    assert!(answer["relaxations"].is_null(), "{answer}");
}
