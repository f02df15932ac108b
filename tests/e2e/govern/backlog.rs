//! Working through findings: filters, causes, `check --fix` and `confirm --interactive`.

use expect_test::expect;

use super::*;

const OTHER: &str = "docs/decisions/0008-login.md";

fn other_note(frontmatter: &str, prose: &str) -> String {
    format!("//- /{OTHER}\n---\nid: adr-8\n{frontmatter}\n---\n# Login\n\n{prose}\n")
}

/// `validate` has drifted from ADR-7, and `login` from ADR-8.
fn drifted() -> Project {
    let code = format!(
        "{AUTH}{}",
        other_note("symbols: [login]", "A login is one call.")
    );
    let project = governed(&code, "symbols: [validate]", "A token has no leeway.");
    project.replace("src/auth.py", "=0", "=41");
    project.replace("src/api.py", "(request)\n", "(request.token)\n");
    project
}

#[test]
fn check_takes_notes_paths_and_codes() {
    let project = drifted();
    let (auth, api) = (
        "warning needs_review src/auth.py:1 validate",
        "warning needs_review src/api.py:3 login",
    );
    for (arguments, expected) in [
        ("ADR-7", &[auth][..]),
        (OTHER, &[api]),
        ("src/api.py", &[api]),
        ("'src/au*.py'", &[auth]),
        ("-C src auth.py", &[auth]),
        ("adr-7 src/api.py", &[api, auth]),
        (". --code violation,needs_review", &[api, auth]),
        ("src --base HEAD", &[api, auth]),
        ("compose.yaml", &[]),
        ("adr-7 --code violation", &[]),
    ] {
        assert_eq!(
            findings(&project, &format!("check {arguments}")),
            expected,
            "{arguments}"
        );
    }
    assert_eq!(
        project.text("check compose.yaml"),
        "no findings (2 more left out); checked 2 notes\n"
    );
}

#[test]
fn a_filter_gives_no_green_check_by_mistake() {
    let project = drifted();
    assert!(
        project
            .error("check scr")
            .contains("no note, file or folder `scr`")
    );
    assert!(
        project
            .error("check adr-9")
            .contains("no note, file or folder `adr-9`")
    );
    assert!(project.error("check --code drift").contains("needs_review"));
    // Nobody knows what this note governs.
    project.replace(OTHER, "[login]", "[login");
    assert_eq!(project.run("check compose.yaml").code, 1);
}

#[test]
fn check_shows_the_diff_since_the_review_to_people_and_agents() {
    let project = drifted();
    let changed = "+    claims = decode(token, leeway=41)";
    assert!(!project.run("check adr-7").stdout.contains(changed));
    assert!(project.run("check adr-7 --diff").stdout.contains(changed));
    assert!(
        project
            .run("check adr-8 --diff")
            .stdout
            .contains("@@ -3,2 +3,2 @@")
    );
    let answer = project.json("check adr-7 --diff");
    assert!(
        answer["findings"][0]["diff"]
            .as_str()
            .unwrap()
            .contains(changed)
    );
    let arguments = serde_json::json!({"targets": ["adr-7"], "code": "needs_review", "diff": true});
    let text = project.mcp().call("check", arguments);
    assert!(text.contains(changed) && !text.contains("login"), "{text}");
}

#[test]
fn a_diff_has_the_code_before_a_doc_comment() {
    let code = |words: &str, value: u32| {
        let steps = "    step()\n".repeat(8);
        format!(
            "def validate():\n    \"\"\"Checks.\n\n    {words}\n    \"\"\"\n{steps}    return {value}\n"
        )
    };
    let project = governed(
        &format!("//- /a.py\n{}", code("Old words.", 1)),
        "symbols: [validate]",
        "",
    );
    project.write("a.py", code("New words.", 2));
    let shown = project.run("check --diff").stdout;
    let place = |line: &str| shown.find(line).expect(&shown);
    assert!(place("+    return 2") < place("+    New words."), "{shown}");
}

/// One change under two notes, one rename in both, and a retired note that is cited five times.
fn backlog() -> Project {
    let retired = "//- /docs/decisions/0001-old.md\n---\nstatus: superseded by ADR-7\n---\n# Old\n";
    let citing = format!("//- /src/old.py\n{}", "x = 1  # ADR-1\n".repeat(5));
    let prose = "Only `AuthService.revoke()` ends a session.";
    let code = format!(
        "{AUTH}{retired}{citing}{}",
        other_note("symbols: [validate]", prose)
    );
    let project = governed(
        &code,
        "symbols: [validate, AuthService.revoke]",
        "A token has no leeway.",
    );
    project.replace("src/auth.py", "=0", "=41");
    project.replace("src/auth.py", "def revoke", "def end");
    project.commit("Move on");
    project
}

#[test]
fn findings_are_grouped_by_cause_with_the_most_important_first() {
    let project = backlog();
    expect![[r#"
        src/auth.py:1:5: warning[needs_review]: `validate` has changed since ADR-0007 was written: Tokens (also for adr-8)
          1 | def validate(token):
            |     ^^^^^^^^
          note: docs/decisions/0007-tokens.md:3
          help: if the notes still hold, run `precedent confirm adr-7 adr-8`; if not, change the code or the notes

        src/old.py:1:10: info[stale_citation]: ADR-0001 is superseded: Old (also at src/old.py:2, src/old.py:3, src/old.py:4 and 1 more)
          help: ADR-0007 took its place: Tokens
        docs/decisions/0007-tokens.md:3:21: info[moved_anchor]: `AuthService.revoke` is now `AuthService.end` in src/auth.py (also at docs/decisions/0008-login.md:7)
          help: write AuthService.end, or run `precedent check --fix`

        2 warnings, 7 notices; checked 3 notes
        `precedent check --fix` follows what has moved
    "#]].assert_eq(&project.run("check").stdout);
    let narrowed = project.text("check --code stale_citation");
    assert!(
        narrowed.contains("src/old.py:4, src/old.py:5)"),
        "{narrowed}"
    );
}

#[test]
fn fix_follows_a_rename_everywhere_and_leaves_what_needs_a_person() {
    let project = backlog();
    let before = project.read("src/old.py");
    let answer = project.json("check --fix");
    assert_eq!(answer["repaired"].as_array().unwrap().len(), 2);
    assert!(project.read(NOTE).contains("[validate, AuthService.end]"));
    assert!(
        project
            .read(OTHER)
            .contains("Only `AuthService.end()` ends")
    );
    assert_eq!(project.read("src/old.py"), before);
    project.commit("Repair");
    let drift = "warning needs_review src/auth.py:1 validate";
    assert_eq!(
        findings(&project, "check --code needs_review,moved_anchor"),
        [drift, drift]
    );
    assert_eq!(
        project.json("check --fix")["repaired"],
        serde_json::json!([])
    );
}

#[test]
fn fix_follows_what_a_rule_names_and_relaxes_nothing() {
    let project = governed(
        "//- /src/a.py\ndef f():\n    return 1\n//- /src/b.py\nfrom a import f\n\ndef g():\n    return f()",
        "symbols: [g]\ninvariants:\n- rule: Call it.\n  must_call: f",
        "",
    );
    project.git("mv src/a.py src/c.py");
    project.replace("src/c.py", "def f", "def first");
    project.write(
        "src/b.py",
        "from c import first\n\ndef g():\n    return first()\n",
    );
    project.run("check --fix");
    assert!(project.read(NOTE).contains("must_call: first\n"));
    assert!(project.json("check --base HEAD")["relaxations"].is_null());
}

#[test]
fn fix_keeps_a_note_s_bytes_links_and_yaml() {
    let project = Project::committed(AUTH);
    let text = "\u{feff}---\nid: adr-7\napplies_to: [src/api.py]\n---\n# Tokens\n\nSee [it](../../src/api.py#L3), \
        or `src/api.py`.\n";
    project.write(NOTE, text.replace('\n', "\r\n"));
    project.commit("Decide");
    project.write("src/[id]/.keep", "");
    project.git("mv src/api.py 'src/[id]/api.py'");
    project.text("check --fix");
    let expected = text
        .replace("[src/api.py]", "[\"src/api.py\"]")
        .replace("src/api", "src/[id]/api");
    assert_eq!(project.read(NOTE), expected.replace('\n', "\r\n"));
    check(&project, &[]);
}

#[test]
fn fix_moves_a_record_after_its_note_and_confirms_nothing() {
    let project = governed(AUTH, "symbols: [validate]", "");
    project.text("confirm adr-7");
    project.commit("Confirm");
    project.git(&format!("mv {NOTE} docs/decisions/0007-moved.md"));
    project.replace("src/auth.py", "=0", "=9");
    assert_eq!(
        findings(&project, "check --fix"),
        ["warning needs_review src/auth.py:1 validate"]
    );
    assert!(!project.path(RECORD).exists());
}

#[test]
fn a_backlog_is_worked_to_zero_one_cause_at_a_time() {
    let project = backlog();
    let output = project.run_with_input("confirm --interactive", "what\nc\nclock skew\n1\nf\n");
    expect![[r#"

        ── 1 of 3: 2 findings
        warning[needs_review]: `validate` has changed since ADR-0007 was written: Tokens
          docs/decisions/0007-tokens.md:3 A token has no leeway.
        warning[needs_review]: `validate` has changed since ADR-0008 was written: Login
          docs/decisions/0008-login.md:3 Only `AuthService.revoke()` ends a session.
          --- src/auth.py#validate (reviewed)
          +++ src/auth.py#validate (now)
          @@ -1,3 +1,3 @@
           def validate(token):
          -    claims = decode(token, leeway=0)
          +    claims = decode(token, leeway=41)
               return claims["exp"] > 0

        [c] confirm  [e] edit  [o] one by one  [s] skip  [q] quit
        > [c] confirm  [e] edit  [o] one by one  [s] skip  [q] quit
        > why it still holds (optional): 
        ── 2 of 3: 5 findings
        info[stale_citation]: ADR-0001 is superseded: Old
          src/old.py:1 x = 1 # ADR-1
          src/old.py:2 x = 1 # ADR-1
          src/old.py:3 x = 1 # ADR-1
          src/old.py:4 x = 1 # ADR-1
          src/old.py:5 x = 1 # ADR-1
          help: ADR-0007 took its place: Tokens

        [1] Cite ADR-0007  [e] edit  [o] one by one  [s] skip  [q] quit
        > 
        ── 3 of 3: 2 findings
        info[moved_anchor]: `AuthService.revoke` is now `AuthService.end` in src/auth.py
          docs/decisions/0007-tokens.md:3 A token has no leeway.
          docs/decisions/0008-login.md:7 Only `AuthService.revoke()` ends a session.

        [f] fix  [e] edit  [o] one by one  [s] skip  [q] quit
        > 
        3 decisions made, 0 left; commit the changes, with those under .precedent/reviewed
    "#]]
    .assert_eq(&output.success());
    check(&project, &[]);
    assert!(project.read(RECORD).contains("clock skew"));
    assert_eq!(project.read("src/old.py"), "x = 1  # ADR-7\n".repeat(5));
}

#[test]
fn nothing_is_confirmed_that_was_skipped_or_left_unanswered() {
    for input in ["", "q\n", "s\ns\ns\n", "c\n"] {
        let project = backlog();
        project.run_with_input("confirm -i", input).success();
        assert_eq!(project.git("status --short"), "", "{input:?}");
    }
    let project = backlog();
    project
        .run_with_input("confirm -i --reason skew", "o\nc\ns\nq\n")
        .success();
    let left = project.json("check --code needs_review")["findings"].clone();
    assert_eq!(
        (left.as_array().unwrap().len(), &left[0]["note"]),
        (1, &"adr-8".into())
    );
}

#[test]
fn all_that_a_confirmation_clears_is_shown_first() {
    let project = governed(AUTH, "applies_to: [src]\ndrift: warning", "");
    project.replace("src/auth.py", "=0", "=41");
    project.replace("src/api.py", "(request)\n", "(request.token)\n");
    let shown = project
        .run_with_input("confirm -i src/api.py", "q\n")
        .success();
    assert!(
        shown.contains("=41") && shown.contains("request.token"),
        "{shown}"
    );
}

#[test]
fn a_mention_can_be_disowned_whether_its_code_has_changed_or_gone() {
    let project = governed(
        AUTH,
        "status: accepted",
        "`validate()` is strict, unlike `login()`.",
    );
    project.replace("src/auth.py", "=0", "=41");
    project.remove("src/api.py");
    project.commit("Move on");
    assert_eq!(findings(&project, "check").len(), 2);
    project
        .run_with_input("confirm -i", "n\nnot an anchor\n")
        .success();
    check(&project, &[]);
    assert_eq!(notes_on(&project, "validate"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_note_is_edited_in_the_user_s_editor() {
    let mut project = governed(AUTH, "symbols: [validate, gone]", "");
    project.env.push(("EDITOR", "no-such-editor".into()));
    let output = project.run_with_input("confirm -i", "e\nq\n");
    assert!(
        output.stderr.contains("cannot start `no-such-editor`"),
        "{output:?}"
    );
    project
        .env
        .push(("VISUAL", "sed -i.old 's/, gone//'".into()));
    let shown = project.run_with_input("confirm -i", "e\n").success();
    assert!(shown.contains("1 decision made, 0 left"), "{shown}");
}

#[test]
fn a_repaired_anchor_keeps_its_own_baseline_whatever_the_prose_keeps() {
    let symbols = "symbols: [src/auth.py#validate, src/auth.py#AuthService.refresh]";
    for is_by_hand in [false, true] {
        let project = governed(
            AUTH,
            symbols,
            "See `validate()` and `src/auth.py::validate`.",
        );
        project.git("mv src/auth.py src/tokens.py");
        project.commit("Move");
        if is_by_hand {
            project.replace(NOTE, symbols, &symbols.replace("auth.py", "tokens.py"));
        } else {
            project.text("check --fix");
            assert!(!project.read(NOTE).contains("auth.py"));
        }
        project.commit("Repair");
        assert_eq!(findings(&project, "check --code needs_review"), [""; 0]);
    }
}

#[test]
fn a_repair_follows_a_file_into_exclusions_and_compared_values() {
    let header = "applies_to: [src, '!src/api.py']\ninvariants:\n\
        - {rule: R, forbid_text: login}\n\
        - {rule: S, same_value: ['src/api.py#/def (l)/', 'src/auth.py#/(l)eeway/']}";
    let project = governed(AUTH, header, "`src/api.py` is exempt.");
    project.write("src/web/api.py", project.read("src/api.py"));
    project.remove("src/api.py");
    project.commit("Move");
    project.text("check --fix");
    assert!(!project.read(NOTE).contains("src/api.py"));
    check(&project, &[]);
}

#[test]
fn citing_a_successor_leaves_no_dead_link() {
    let project = Project::committed(
        "//- /docs/adr/0001-cookies.md\n---\nstatus: superseded\nsuperseded_by: ADR-2\n---\n# Cookies\n\
         //- /docs/adr/0002-tokens.md\n---\nstatus: accepted\n---\n# Tokens\n\
         //- /a.py\n# See docs/adr/0001-cookies.md\na = 1\n# See /adr/0001-cookies/\nb = 1\n# ADR-001\nc = 1\n",
    );
    project.run_with_input("confirm -i", "1\n1\n1\n");
    assert_eq!(
        project.read("a.py"),
        "# See docs/adr/0002-tokens.md\na = 1\n# See /adr/0002-tokens/\nb = 1\n# ADR-002\nc = 1\n"
    );
}
