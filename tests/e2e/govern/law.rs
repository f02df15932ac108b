//! The law of baselines: what counts as a look at changed code, and what does not.

use super::*;

const DRIFTED: &str = "warning needs_review src/auth.py:1 validate";
const PROSE: &str = "Tokens are chekced once.\n\nOne.\n\nTwo.\n\nThree.\n\nThe last paragraph.";

fn drifted() -> Project {
    let project = governed(AUTH, "symbols: [validate, login]", PROSE);
    project.replace("src/auth.py", "=0", "=9");
    project.commit("Loosen");
    project
}

fn drift(project: &Project) -> Vec<String> {
    let mut found = findings(project, "check");
    found.retain(|it| it.contains("needs_review") || it.contains("unconfirmed"));
    found
}

#[test]
fn a_note_written_before_its_code_governs_it_from_its_first_commit() {
    for (frontmatter, prose, expected) in [
        (
            "symbols: [logout]",
            "",
            "warning needs_review lib/out.py:1 logout",
        ),
        (
            "",
            "`logout()` will come.",
            "info needs_review lib/out.py:1 logout",
        ),
        (
            "applies_to: ['*/out.py']\ndrift: warning",
            "",
            "warning needs_review lib/out.py:1",
        ),
    ] {
        let project = governed(AUTH, frontmatter, prose);
        let text = "def logout(user):\n    user.end_sessions()\n    user.forget()\n    return 1\n";
        project.write("src/out.py", text);
        project.commit("Add");
        check(&project, &[]);
        project.replace("src/out.py", "1", "2");
        project.commit("Change");
        project.write("lib/out.py", project.read("src/out.py"));
        project.remove("src/out.py");
        project.commit("Move");
        check(&project, &[expected]);
        project.write("lib/out.py", text);
        check(&project, &[]);
    }
}

#[test]
fn no_edit_of_the_note_alone_is_a_look() {
    let project = drifted();
    for (old, new) in [
        ("chekced", "checked"),
        ("One.", "One.\n"),
        ("Two.", "A wholly new sentence."),
        ("id: adr-7", "id: adr-7\ntags: [auth]"),
        ("[validate,", "[src/auth.py#validate,"),
        (", login]", "]"),
    ] {
        project.replace(NOTE, old, new);
        project.commit("Edit");
        check(&project, &[DRIFTED]);
    }
    let text = project.read(NOTE);
    project.replace(NOTE, "validate]", "validate");
    project.commit("Break the header");
    project.write(NOTE, &text);
    project.commit("Mend it");
    check(&project, &[DRIFTED]);
    project.remove(NOTE);
    project.commit("Delete");
    project.write(NOTE, &text);
    project.commit("Restore");
    check(&project, &[DRIFTED]);
    project.remove(NOTE);
    project.write("docs/adr/0007-all.md", text.replace('\n', "\r\n\r\n"));
    check(&project, &[DRIFTED]);
    project.commit("Format and move");
    check(&project, &[DRIFTED]);
}

#[test]
fn a_change_to_both_is_a_look_only_if_it_alters_the_words() {
    for (old, new, is_look) in [
        ("Two.", "Nine seconds are allowed.", true),
        ("# Tokens", "# Lenient tokens", true),
        ("Two.", "**Two.**", false),
        ("One.\n\nTwo.", "1. One.\n2. Two.", false),
        ("Three.", "[Three](https://example.com/three).", false),
        (
            "id: adr-7",
            "id: adr-7\ntags: [auth]\ndate: 2026-10-12",
            false,
        ),
    ] {
        let project = drifted();
        project.replace("src/auth.py", "=9", "=8");
        project.replace(NOTE, old, new);
        assert_eq!(drift(&project), [DRIFTED], "{new}");
        project.commit("Both");
        assert_eq!(drift(&project).is_empty(), is_look, "{new}");
    }
}

#[test]
fn a_look_at_one_anchor_is_none_at_another() {
    let project = drifted();
    project.replace("src/api.py", "(request)\n", "(request.token)\n");
    project.replace(NOTE, "Two.", "Only the token is passed.");
    project.commit("Both");
    check(&project, &[DRIFTED]);
}

#[test]
fn rewording_the_passage_of_a_mention_is_a_look() {
    let prose = "`validate()` is strcit about time.\n\nAnother paragraph.";
    for (old, new, is_look) in [
        ("about time", "but allows nine seconds", true),
        ("strcit", "strict", false),
        ("about time", "about\ntime", false),
        ("Another", "A different", false),
        ("`validate()`", "`src/auth.py#validate`", false),
    ] {
        let project = governed(AUTH, "", prose);
        project.replace("src/auth.py", "=0", "=9");
        project.commit("Loosen");
        project.replace(NOTE, old, new);
        project.commit("Edit");
        assert_eq!(drift(&project).is_empty(), is_look, "{new}");
    }
}

#[test]
fn a_repaired_anchor_keeps_its_baseline_and_weakens_nothing() {
    for is_confirmed in [false, true] {
        let project = governed(
            AUTH,
            "symbols: [src/auth.py#validate]",
            "`validate()` is strict.",
        );
        if is_confirmed {
            project.text("confirm adr-7");
            project.commit("Confirm");
        }
        project.replace("src/auth.py", "def validate", "def verify");
        project.write(NOTE, project.read(NOTE).replace("validate", "verify"));
        assert_eq!(project.json("review")["relaxations"], serde_json::json!([]));
        check(&project, &[]);
        project.replace("src/auth.py", "=0", "=9");
        project.commit("Rename and loosen");
        check(&project, &["warning needs_review src/auth.py:1 verify"]);
    }
}

#[test]
fn moving_a_folder_with_its_anchor_weakens_nothing_but_narrowing_it_does() {
    let project = governed(AUTH, "applies_to: ['src/**']", "");
    project.git("mv src core");
    let relaxations = |anchor: &str| {
        project.write_all(&note(&format!("applies_to: ['{anchor}']"), ""));
        project.json("review")["relaxations"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        ["core/**", "core", "core/auth.py", "docs"].map(relaxations),
        [0, 0, 1, 1]
    );
}

#[test]
fn a_merged_branch_is_one_change() {
    let project = governed(AUTH, "symbols: [validate]", PROSE);
    project.git("checkout -qb topic");
    project.replace("src/auth.py", "=0", "=9");
    project.commit("Loosen");
    project.replace(NOTE, "Tokens are", "With nine seconds to spare, tokens are");
    project.commit("Explain");
    check(&project, &[DRIFTED]);
    project.git("checkout -q main");
    project.replace(NOTE, "The last", "The final");
    project.commit("Polish");
    project.git("merge -q --no-edit topic");
    check(&project, &[]);
}

#[test]
fn catching_up_with_the_main_branch_is_no_look() {
    let project = governed(AUTH, "symbols: [validate]", PROSE);
    project.git("branch topic");
    project.replace("src/auth.py", "=0", "=9");
    project.commit("Loosen");
    project.replace(NOTE, "chekced", "checked");
    project.commit("Typo");
    project.git("checkout -q topic");
    project.commit("Work");
    check(&project, &[]);
    project.git("merge -q --no-edit main");
    check(&project, &[DRIFTED]);
}

#[test]
fn a_branch_has_not_looked_at_what_the_main_branch_changed_meanwhile() {
    let code = "//- /a.py\ndef f():\n    one = 1\n    a()\n    b()\n    c()\n    two = 2\n";
    for has_note in [true, false] {
        let project = Project::committed(code);
        if has_note {
            project.write_all(&note("symbols: [f]", "Old."));
            project.commit("Decide");
        }
        project.git("checkout -qb topic");
        project.write_all(&note("symbols: [f]", "The second is three."));
        project.replace("a.py", "2", "3");
        project.commit("Both");
        project.git("checkout -q main");
        project.replace("a.py", "1", "0");
        project.commit("Unseen");
        project.git("merge -q --no-edit topic");
        check(&project, &["warning needs_review a.py:1 f"]);
    }
}

#[test]
fn a_note_that_git_ignores_is_unconfirmed() {
    let project = governed(
        &format!("{AUTH}//- /.gitignore\ndocs/"),
        "symbols: [validate]",
        "",
    );
    check(&project, &["warning unconfirmed src/auth.py:1 validate"]);
    project.text("confirm adr-7");
    check(&project, &[]);
}

#[test]
fn a_file_added_to_a_confirmed_scope_drifts_from_its_first_commit() {
    let project = governed(AUTH, "applies_to: [src]\ndrift: warning", "");
    project.text("confirm adr-7");
    project.write("src/new.py", "x = 1\n");
    project.commit("Add");
    check(&project, &[]);
    project.write("src/new.py", "x = 2\n");
    project.commit("Change");
    check(&project, &["warning needs_review src/new.py:1"]);
    project.git("clone -q --depth 1 --no-local . ../shallow");
    assert_eq!(
        findings(&project, "-C ../shallow check"),
        ["hint unconfirmed src/new.py:1"]
    );
}

#[test]
fn a_partial_clone_needs_no_old_note_for_code_that_never_changed() {
    let project = governed(AUTH, "symbols: [validate]", PROSE);
    project.replace(NOTE, "Two.", "A wholly new sentence.");
    project.commit("Edit");
    project.git("config uploadpack.allowFilter true");
    project.git("clone -q --filter=blob:none --no-local . ../partial");
    assert_eq!(findings(&project, "-C ../partial check"), [""; 0]);
    project.replace("../partial/src/auth.py", "=0", "=9");
    assert_eq!(findings(&project, "-C ../partial check"), [DRIFTED]);
}
