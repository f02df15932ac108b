//! Anchors whose code has moved, been renamed or gone.

use super::*;

const VALIDATE: &str =
    "def validate(token):\n    claims = decode(token, leeway=0)\n    return claims[\"exp\"] > 0\n";

/// Runs `scenario` against a baseline from history and from a record.
fn with_either_baseline(frontmatter: &str, prose: &str, scenario: impl Fn(&Project)) {
    for is_confirmed in [false, true] {
        let project = governed(AUTH, frontmatter, prose);
        if is_confirmed {
            project.text("confirm adr-7");
            project.commit("Confirm");
        }
        scenario(&project);
    }
}

#[track_caller]
fn check_before_and_after_commit(project: &Project, expected: &[&str]) {
    check(project, expected);
    project.commit("Change");
    check(project, expected);
}

#[test]
fn a_renamed_symbol_stays_governed_without_drift() {
    with_either_baseline("symbols: [validate]", "", |project| {
        project.replace("src/auth.py", "def validate", "def verify");
        check_before_and_after_commit(project, &["info moved_anchor NOTE:3 verify"]);
        assert!(project.text("check").contains("help: write verify"));
        assert_eq!(notes_on(project, "verify"), ["adr-7"]);
    });
}

#[test]
fn a_symbol_that_repeats_its_name_is_followed_too() {
    let class = "class Pool {\n    int size;\n    int limit;\n    int waiting;\n    int timeout;\n    long created;\n    Pool() {}\n}\n";
    let project = governed(
        &format!("//- /a.py\ndef walk(n):\n    walk(n - 1)\n//- /Pool.java\n{class}"),
        "symbols: [walk, Pool]",
        "",
    );
    project.write(
        "a.py",
        "def visit(n):\n    visit(n - 1)\ndef other(): pass\n",
    );
    project.git("mv Pool.java Lake.java");
    project.write("Lake.java", class.replace("Pool", "Lake"));
    check_before_and_after_commit(
        &project,
        &[
            "info moved_anchor NOTE:3 visit",
            "info moved_anchor NOTE:3 Lake",
        ],
    );
    assert_eq!(notes_on(&project, "Lake.size"), ["adr-7"]);
}

#[test]
fn a_symbol_is_followed_into_another_file_under_another_name() {
    with_either_baseline("symbols: [src/auth.py#validate]", "", |project| {
        project.replace("src/auth.py", VALIDATE, "");
        project.write("src/tokens.py", VALIDATE.replace("validate", "verify"));
        check_before_and_after_commit(project, &["info moved_anchor NOTE:3 verify"]);
        assert!(
            project
                .text("check")
                .contains("help: write src/tokens.py#verify")
        );
        assert_eq!(notes_on(project, "verify"), ["adr-7"]);
    });
}

#[test]
fn a_symbol_that_moves_and_changes_still_drifts() {
    let drifted = "warning needs_review src/tokens.py:1 validate";
    let cases: [(&str, &[&str]); 2] = [
        ("symbols: [validate]", &[drifted]),
        (
            "symbols: [src/auth.py#validate]",
            &[drifted, "info moved_anchor NOTE:3 validate"],
        ),
    ];
    for (frontmatter, expected) in cases {
        with_either_baseline(frontmatter, "", |project| {
            project.replace("src/auth.py", VALIDATE, "");
            project.write("src/tokens.py", VALIDATE.replace("=0", "=9"));
            check_before_and_after_commit(project, expected);
            project.text("confirm adr-7");
            check(project, &expected[1..]);
        });
    }
}

#[test]
fn repairing_an_anchor_is_no_review() {
    let project = governed(AUTH, "symbols: [src/auth.py#validate]", "");
    project.text("confirm adr-7");
    project.git("mv src/auth.py src/tokens.py");
    project.replace("src/tokens.py", "=0", "=9");
    project.replace(NOTE, "auth.py", "tokens.py");
    check_before_and_after_commit(&project, &["warning needs_review src/tokens.py:1 validate"]);
    project.text("confirm adr-7");
    assert!(!project.read(RECORD).contains("auth.py"));
}

#[test]
fn a_deleted_symbol_is_not_handed_to_an_old_namesake_or_twin() {
    let twin = VALIDATE.replace("validate", "twin");
    let code = format!("{AUTH}//- /src/forms.py\ndef validate(form): pass\n{twin}");
    let project = governed(&code, "symbols: [src/auth.py#validate]", "");
    project.replace("src/auth.py", VALIDATE, "def inspect(token): pass\n");
    check_before_and_after_commit(&project, &["warning broken_anchor NOTE:3 validate"]);
    assert!(
        project
            .run("check")
            .stdout
            .contains("if it is now src/auth.py#inspect or")
    );
    assert!(
        project
            .text("confirm adr-7")
            .contains("broken or ambiguous")
    );
    check(&project, &["warning broken_anchor NOTE:3 validate"]);
}

#[test]
fn a_moved_file_stays_governed() {
    for (old, new) in [
        ("compose.yaml", "deploy/compose.yaml"),
        ("compose.yaml", "stack.yaml"),
        ("src/auth.py", "lib/tokens.py"),
    ] {
        with_either_baseline(&format!("applies_to: [{old}]"), "", |project| {
            project.write(new, project.read(old));
            project.remove(old);
            check_before_and_after_commit(project, &["info moved_anchor NOTE:3"]);
            assert_eq!(notes_on(project, new), ["adr-7"]);
            project.write(new, project.read(new) + "x: 1\n");
            assert!(findings(project, "check").contains(&format!("info needs_review {new}:1")));
        });
    }
}

#[test]
fn a_mention_that_no_longer_resolves_is_reported_until_it_is_confirmed() {
    with_either_baseline(
        "",
        "`validate()` uses `decode()`, as `compose.yaml` says.",
        |project| {
            project.replace("src/auth.py", VALIDATE, "");
            project.remove("compose.yaml");
            check_before_and_after_commit(
                project,
                &[
                    "info broken_anchor NOTE:7 validate",
                    "info broken_anchor NOTE:7",
                ],
            );
            project.text("confirm adr-7");
            check(project, &[]);
        },
    );
}

#[test]
fn a_renamed_mention_stays_governed() {
    with_either_baseline("", "`AuthService` is small.", |project| {
        project.replace("src/auth.py", "AuthService", "Sessions");
        assert_eq!(notes_on(project, "src/auth.py#Sessions"), ["adr-7"]);
        check_before_and_after_commit(project, &["info moved_anchor NOTE:7 Sessions"]);
    });
}

#[test]
fn a_note_that_tells_of_a_rename_is_not_asked_to_follow_it() {
    with_either_baseline("", "`AuthService` becomes `Sessions`.", |project| {
        project.replace("src/auth.py", "AuthService", "Sessions");
        check_before_and_after_commit(project, &[]);
    });
}

#[test]
fn a_rule_on_calls_follows_the_symbols_that_it_names() {
    let rules = "invariants:\n- rule: Validate.\n  symbols: [AuthService.refresh]\n  must_call: validate\n\
        - rule: Few callers.\n  symbols: [AuthService.revoke]\n  only_called_by: [logout]";
    let logout = "//- /src/out.py\nfrom src.auth import AuthService\n\ndef logout(token):\n    AuthService().revoke(token)\n";
    let project = governed(
        &format!("{AUTH}{logout}"),
        &format!("drift: off\n{rules}"),
        "",
    );
    check(&project, &[]);
    project.write(
        "src/auth.py",
        project.read("src/auth.py").replace("validate", "verify"),
    );
    project.replace("src/out.py", "def logout", "def leave");
    let moved = [
        "info moved_anchor NOTE:7 verify",
        "info moved_anchor NOTE:10 leave",
    ];
    check_before_and_after_commit(&project, &moved);
    project.replace("src/auth.py", "return verify(token)", "return token");
    assert!(findings(&project, "check")[0].starts_with("warning violation src/auth.py"));
}

#[test]
fn a_rule_goes_with_its_symbol_and_its_file() {
    let rules = "invariants:\n- rule: No leeway.\n  symbols: [validate]\n  forbid_pattern: decode($T, leeway=0)\n\
        - rule: No auth.\n  applies_to: [src/api.py]\n  forbid_import: [src/auth.py]";
    let project = governed(AUTH, rules, "");
    project.replace("src/auth.py", "def validate", "def verify");
    project.git("mv src/api.py src/web.py");
    check(
        &project,
        &[
            "warning violation src/auth.py:2 verify",
            "warning violation src/web.py:1",
            "info moved_anchor NOTE:5 verify",
            "info moved_anchor NOTE:8",
        ],
    );
}

#[test]
fn a_tracked_scope_needs_review_for_a_file_that_leaves_it() {
    const LEFT: &[&str] = &["warning needs_review NOTE:3"];
    with_either_baseline(
        "applies_to: ['src/**', '!src/auth.py']\ndrift: warning",
        "",
        |project| {
            project.git("mv src/api.py src/web.py");
            project.remove("src/auth.py");
            check(project, &[]);
            project.write("src/other.py", "x = 1\n");
            project.git("mv src/web.py web.py");
            check(project, LEFT);
            project.remove("web.py");
            assert_eq!(findings(project, "check --base HEAD"), LEFT);
            assert!(
                project
                    .run("check")
                    .stdout
                    .contains("src/api.py has left `src/**`")
            );
            project.text("note set adr-7 tags a");
            check_before_and_after_commit(project, LEFT);
            assert_eq!(findings(project, "check --base HEAD"), [""; 0]);
            project.text("confirm adr-7");
            assert_eq!(
                project.json("check --base HEAD")["relaxations"][0]["kind"],
                "confirmation"
            );
            check_before_and_after_commit(project, &[]);

            project.remove("src/other.py");
            assert!(findings(project, "check").contains(&LEFT[0].to_owned()));
            project.text("confirm adr-7");
            check(project, &["warning broken_anchor NOTE:3"]);
        },
    );
}

#[test]
fn a_file_outside_a_sparse_checkout_has_not_left_its_scope() {
    with_either_baseline("applies_to: ['src/**']\ndrift: warning", "", |project| {
        project.git("update-index --skip-worktree src/api.py");
        project.remove("src/api.py");
        check(project, &[]);
    });
}

#[test]
fn a_note_keeps_its_baseline_when_it_moves() {
    const DRIFTED: &str = "warning needs_review src/auth.py:1 validate";
    for new in ["docs/decisions/0007-moved.md", "docs/adr/0007-tokens.md"] {
        with_either_baseline("symbols: [validate]", "", |project| {
            project.replace("src/auth.py", "=0", "=9");
            project.write(new, project.read(NOTE));
            project.remove(NOTE);
            assert_eq!(findings(project, "check")[0], DRIFTED);
            assert_eq!(findings(project, "check --base HEAD")[0], DRIFTED);
            project.git("add -A");
            assert_eq!(findings(project, "check")[0], DRIFTED);
            project.text("confirm adr-7");
            assert!(!project.path(RECORD).exists());
            check_before_and_after_commit(project, &[]);
        });
    }
}

#[test]
fn a_record_that_its_note_left_behind_stays_in_force() {
    let project = governed(AUTH, "symbols: [validate]", "");
    project.replace("src/auth.py", "=0", "=9");
    project.text("confirm adr-7");
    project.commit("Loosen");
    project.git(&format!("mv {NOTE} docs/decisions/0007-moved.md"));
    check_before_and_after_commit(
        &project,
        &["info dead_record .precedent/reviewed/NOTE.review:1"],
    );
    assert!(
        project
            .text("check")
            .contains("move it to .precedent/reviewed/docs/decisions/0007-moved.md.review")
    );
}

#[test]
fn a_mention_stays_on_its_symbol_when_another_takes_the_name() {
    for (mention, name, rival) in [
        ("validate()", "validate", "def validate(form): pass\n"),
        ("AuthService", "AuthService", "class AuthService: pass\n"),
    ] {
        let project = governed(AUTH, "", &format!("`{mention}` is strict."));
        project.write("src/forms.py", rival);
        let check_meaning = || {
            assert_eq!(
                notes_on(&project, &format!("src/auth.py#{name}")),
                ["adr-7"]
            );
            assert_eq!(notes_on(&project, &format!("src/forms.py#{name}")), [""; 0]);
        };
        check_before_and_after_commit(&project, &[]);
        check_meaning();
        project.text("confirm adr-7");
        check(&project, &[]);
        check_meaning();
        project.replace("src/auth.py", "=0", "=9");
        project.replace("src/auth.py", "AuthService:", "AuthService(dict):");
        assert!(findings(&project, "check")[0].starts_with("info needs_review src/auth.py"));
        project.git("checkout src/auth.py");
        project.replace(NOTE, mention, &format!("src/auth.py#{mention}"));
        check(&project, &[]);
        check_meaning();
    }
}

#[test]
fn a_mention_whose_symbol_gave_way_to_several_is_reported_until_it_is_confirmed() {
    with_either_baseline("", "`validate()` is strict.", |project| {
        project.replace("src/auth.py", VALIDATE, "");
        project.write_all("//- /a.py\ndef validate(a): pass\n//- /b.py\ndef validate(b): pass");
        check_before_and_after_commit(project, &["info ambiguous_anchor NOTE:7 validate"]);
        project.text("confirm adr-7");
        check(project, &[]);
    });
}
