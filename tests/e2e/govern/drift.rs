//! When anchored code needs review, and what it is compared with.

use super::*;

const DRIFTED: &str = "warning needs_review src/auth.py:1 validate";

fn loosen(project: &Project) {
    project.replace("src/auth.py", "leeway=0", "leeway=9");
}

#[test]
fn a_symbol_drifts_until_it_is_undone_or_confirmed() {
    let project = governed(AUTH, "symbols: [validate]", "`validate()` is strict.");
    project.replace(
        "src/auth.py",
        "claims[\"exp\"] > 0",
        "(claims['exp']\n        > 0)  # late",
    );
    project.replace("src/auth.py", "return None", "return 1");
    check(&project, &[]);
    loosen(&project);
    check(&project, &[DRIFTED]);
    assert_eq!(project.run("check").code, 1);
    project.replace("src/auth.py", "leeway=9", "leeway=0");
    check(&project, &[]);
    loosen(&project);
    project.commit("Loosen");
    check(&project, &[DRIFTED]);
    project.text("confirm ADR-7");
    check(&project, &[]);
    project.replace("src/auth.py", "leeway=9", "leeway=0");
    check(&project, &[DRIFTED]);
}

#[test]
fn checking_writes_nothing() {
    let project = governed(AUTH, "symbols: [validate]", "");
    loosen(&project);
    project.commit("Loosen");
    check(&project, &[DRIFTED]);
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn files_and_mentions_drift_as_info() {
    let project = governed(
        AUTH,
        "applies_to: [compose.yaml]",
        "`validate()` and `AuthService`.",
    );
    project.write("compose.yaml", "port: 80\r\n");
    project.replace("src/auth.py", "return None", "return 1");
    check(&project, &[]);
    project.write("compose.yaml", "port: 81\n");
    loosen(&project);
    project.replace(
        "src/auth.py",
        "class AuthService:",
        "class AuthService(dict):",
    );
    project.commit("Change");
    check(
        &project,
        &[
            "info needs_review compose.yaml:1",
            "info needs_review src/auth.py:1 validate",
            "info needs_review src/auth.py:5 AuthService",
        ],
    );
    assert_eq!(
        (
            project.run("check").code,
            project.run("check --strict").code
        ),
        (0, 1)
    );
    assert_eq!(project.text("check").matches("needs_review").count(), 1);
}

#[test]
fn a_binary_file_drifts_too() {
    let project = Project::new(&note("applies_to: [logo.png]", ""));
    project.write("logo.png", b"\0\xff");
    project.text("confirm adr-7");
    check(&project, &[]);
    project.write("logo.png", b"\0\xfe");
    check(&project, &["info needs_review logo.png:1"]);
}

#[test]
fn only_the_narrowest_scope_drifts_and_only_until_the_commit() {
    let wide = "//- /docs/decisions/wide.md\n---\napplies_to: ['**']\n---\n";
    let project = governed(&format!("{AUTH}{wide}"), "applies_to: ['src/**']", "");
    project.write("src/new.py", "x = 1\n");
    project.replace("src/api.py", "def login", "# A comment.\ndef login");
    check(&project, &[]);
    loosen(&project);
    check(&project, &["info needs_review src/auth.py:1 validate"]);
    assert_eq!(project.json("check")["findings"][0]["note"], "adr-7");
    assert!(project.text("confirm adr-7").contains("nothing to confirm"));
    assert!(!project.path(".precedent").exists());
    project.commit("Loosen");
    check(&project, &[]);
    assert_eq!(
        findings(&project, "check --base HEAD~"),
        ["info needs_review src/auth.py:1 validate"]
    );
}

#[test]
fn a_scope_that_many_notes_share_raises_one_finding() {
    for (notes, expected) in [(3, 3), (12, 1)] {
        let note = |n| format!("//- /docs/decisions/n{n}.md\n---\napplies_to: ['src/**']\n---\n");
        let project =
            Project::committed(&(AUTH.to_owned() + &(0..notes).map(note).collect::<String>()));
        loosen(&project);
        assert_eq!(findings(&project, "check").len(), expected);
        assert_eq!(notes_on(&project, "validate").len(), notes);
    }
}

#[test]
fn the_note_chooses_what_drift_raises() {
    let cases: [(&str, &[&str]); 4] = [
        ("symbols: [validate]\napplies_to: [src]\ndrift: off", &[]),
        (
            "symbols: [validate]\ndrift: info",
            &["info needs_review src/auth.py:1 validate"],
        ),
        (
            "applies_to: [src/auth.py]\ndrift: warning",
            &["warning needs_review src/auth.py:1"],
        ),
        (
            "applies_to: ['src/**']\ndrift: warning",
            &["warning needs_review src/auth.py:1"],
        ),
    ];
    for (frontmatter, expected) in cases {
        let project = governed(AUTH, frontmatter, "");
        loosen(&project);
        check(&project, expected);
        project.commit("Loosen");
        check(&project, expected);
        project.text("confirm --all");
        project.write("src/new.py", "x = 1\n");
        check(&project, &[]);
    }
}

#[test]
fn one_anchor_covers_all_overloads() {
    let code = "//- /A.java\nclass A {\n  A() {}\n  int f() { return 1; }\n  int f(int a) { return 2; }\n}";
    let project = governed(code, "symbols: [f]", "`A` too.");
    check(&project, &[]);
    project.replace("A.java", "2", "3");
    check(&project, &["warning needs_review A.java:3 A.f"]);
}

#[test]
fn code_newer_than_the_note_is_not_drift() {
    let project = governed(AUTH, "symbols: [logout]", "`sign_out()` will come.");
    project.write("src/out.py", "def logout(): pass\ndef sign_out(): pass\n");
    project.commit("Add");
    check(&project, &[]);
}

#[test]
fn an_edit_or_a_move_of_the_note_is_no_review() {
    let project = governed(AUTH, "symbols: [validate]", "");
    loosen(&project);
    project.commit("Loosen");
    project.git(&format!("mv {NOTE} docs/decisions/0007-moved.md"));
    project.commit("Move");
    check(&project, &[DRIFTED]);
    project.replace("docs/decisions/0007-moved.md", "# Tokens", "# All tokens");
    check(&project, &[DRIFTED]);
    project.commit("Edit");
    check(&project, &[DRIFTED]);
}

#[test]
fn an_edit_through_the_tool_is_no_look_at_what_a_symbol_rests_on() {
    let project = governed(
        "//- /a.py\nfrom b import N\ndef f(): return N\n//- /b.py\nN = 1",
        "symbols: [f]",
        "",
    );
    project.write("b.py", "N = 2\n");
    project.text("note append adr-7 'More words.'");
    project.commit("Both");
    check(&project, &["warning needs_review a.py:2 f"]);
}

#[test]
fn a_worktree_drifts_alone() {
    let project = governed(AUTH, "symbols: [validate]", "");
    project.git("worktree add -q .claude/worktrees/x");
    project.replace(".claude/worktrees/x/src/auth.py", "leeway=0", "leeway=9");
    assert_eq!(
        findings(&project, "-C .claude/worktrees/x check"),
        [DRIFTED]
    );
    check(&project, &[]);
}

#[test]
fn a_workspace_may_lie_below_the_top_of_its_repository() {
    let inner = format!(
        "{AUTH}{}//- /.precedent/config.toml\n",
        note("symbols: [validate]", "`login()` calls it.")
    );
    let project = Project::committed(&inner.replace("//- /", "//- /shop/"));
    project.replace("shop/src/auth.py", "leeway=0", "leeway=9");
    project.remove("shop/src/api.py");
    assert_eq!(
        findings(&project, "-C shop check"),
        [DRIFTED, "info broken_anchor NOTE:7 login"]
    );
    assert!(
        project
            .run("-C shop check --format github")
            .stdout
            .contains("file=shop/src/auth.py,")
    );
}

#[test]
fn with_no_git_a_note_is_unconfirmed_until_confirmed() {
    let project = Project::new(&format!(
        "{AUTH}{}",
        note("symbols: [validate]", "`login()` too.")
    ));
    check(
        &project,
        &[
            "warning unconfirmed src/auth.py:1 validate",
            "hint unconfirmed src/api.py:3 login",
        ],
    );
    assert!(
        project
            .run("check")
            .stdout
            .contains("run `precedent confirm adr-7`")
    );
    project.text("confirm adr-7");
    check(&project, &[]);
    loosen(&project);
    check(&project, &[DRIFTED]);
}

#[test]
fn a_note_never_committed_has_the_work_tree_for_its_baseline() {
    let project = Project::new(&format!(
        "{AUTH}{}",
        note("symbols: [validate]\napplies_to: [src]", "")
    ));
    project.git("init -q");
    check(&project, &[]);
    project.git("add src");
    project.git("commit -qm Start");
    loosen(&project);
    check(&project, &[]);
}

#[test]
fn a_shallow_clone_has_no_baseline_until_it_is_deepened() {
    let project = governed(AUTH, "symbols: [validate]", "");
    loosen(&project);
    project.commit("Loosen");
    project.git("clone -q --depth 1 --no-local . ../shallow");
    assert_eq!(
        findings(&project, "-C ../shallow check"),
        ["warning unconfirmed src/auth.py:1 validate"]
    );
    assert!(
        project
            .run("-C ../shallow check")
            .stdout
            .contains("git fetch --unshallow")
    );
    project.git("-C ../shallow fetch -q --unshallow");
    assert_eq!(findings(&project, "-C ../shallow check"), [DRIFTED]);
}

#[test]
fn a_partial_clone_does_not_take_missing_history_for_new_code() {
    let project = governed(AUTH, "symbols: [validate]", "");
    loosen(&project);
    project.commit("Loosen");
    project.git("config uploadpack.allowFilter true");
    project.git("clone -q --filter=blob:none --no-local . ../partial");
    assert_eq!(
        findings(&project, "-C ../partial check"),
        ["warning unconfirmed src/auth.py:1 validate"]
    );
}
