//! What the hooks say, and when.

use serde_json::json;

use super::{SHOP, claude, decision, edit, hook};
use crate::support::Project;

const NOTE: &str = "docs/decisions/0007-tokens.md";

fn before(project: &Project, path: &str, old: &str, new: &str) -> (String, String) {
    decision(hook(project, "pre-edit", &edit(project, path, old, new)))
}

fn after(project: &Project, path: &str, old: &str, new: &str) -> String {
    project.replace(path, old, new);
    decision(hook(project, "post-edit", &edit(project, path, old, new))).1
}

fn session(project: &Project, event: &str) -> String {
    hook(
        project,
        event,
        &json!({"session_id": "one", "cwd": project.root()}),
    )
    .success()
}

#[test]
fn the_start_gives_the_brief_and_the_last_checkpoint() {
    let project = Project::committed(SHOP);
    project.text("checkpoint 'Rotating the keys' --task 'Retire legacy'");
    let reply = session(&project, "start");
    for part in [
        r#""hookEventName":"SessionStart""#,
        "Sign tokens with a key pair",
        "Rotating the keys",
        "Retire legacy",
    ] {
        assert!(reply.contains(part), "{reply}");
    }
    assert_eq!(session(&Project::new(""), "start"), "");
}

#[test]
fn notes_are_given_once_in_a_conversation_and_again_after_it_is_compacted() {
    let project = Project::committed(SHOP);
    let (verdict, text) = before(&project, "src/auth.py", "RS256", "ES256");
    assert_eq!(verdict, "none");
    assert!(
        text.contains("Sessions hold no server-side state."),
        "{text}"
    );
    assert_eq!(before(&project, "src/auth.py", "RS256", "PS256").1, "");

    let mut payload = edit(&project, "src/auth.py", "RS256", "ES256");
    payload["agent_id"] = "subagent".into();
    assert_eq!(decision(hook(&project, "pre-edit", &payload)).1, text);
    session(&project, "start");
    assert_eq!(before(&project, "src/auth.py", "RS256", "ES256").1, text);
}

#[test]
fn only_the_incidents_of_the_symbols_touched_are_given() {
    let project = Project::committed(
        "//- /pay.py\ndef charge():\n    return 1\n\ndef refund():\n    return 2\n\ndef renew():\n    charge()\n\
         //- /docs/notes/twice.md\n---\nkind: incident\nsymbols: [charge]\n---\n# Charged twice\n",
    );
    assert_eq!(before(&project, "pay.py", "return 2", "return 3").1, "");
    assert_eq!(
        before(&project, "pay.py", "return 1", "return 1  # once").1,
        ""
    );
    assert!(
        before(&project, "pay.py", "return 1", "return 0")
            .1
            .contains("Charged twice")
    );
    hook(&project, "start", &json!({"session_id": "one"})).success();
    assert!(
        before(&project, "pay.py", "    charge()", "    charge(); charge()")
            .1
            .contains("Charged twice [indirect")
    );
}

#[test]
fn a_new_file_and_a_second_copy_of_an_old_violation_are_denied() {
    let project = Project::committed(SHOP);
    let line = "    return jwt.decode(token, algorithms=[\"HS256\"])\n";
    let input = json!({"file_path": project.path("src/auth_v2.py"), "content": format!("def f(token):\n{line}")});
    assert_eq!(
        decision(hook(
            &project,
            "pre-edit",
            &claude(&project, "Write", input)
        ))
        .0,
        "deny"
    );
    assert_eq!(
        before(&project, "src/auth.py", line, &line.repeat(2)).0,
        "deny"
    );
}

#[test]
fn line_ends_byte_order_marks_and_wrong_indentation_hide_no_violation() {
    let project = Project::committed(SHOP);
    project.write(
        "src/auth.py",
        format!(
            "\u{feff}{}",
            project.read("src/auth.py").replace('\n', "\r\n")
        ),
    );
    let old = "def validate(token):\n    return jwt.decode(token, algorithms=[\"RS256\"])";
    for old in [
        old.to_owned(),
        old.replace('\n', "\r\n"),
        format!("  {}", old.replace('\n', "\n  ")),
    ] {
        assert_eq!(
            before(
                &project,
                "src/auth.py",
                &old,
                &old.replace("RS256", "HS256")
            )
            .0,
            "deny",
            "{old}"
        );
    }
}

#[test]
fn an_edit_that_cannot_be_applied_goes_on_and_is_named() {
    let project = Project::committed(SHOP);
    let (verdict, text) = before(&project, "src/auth.py", "no such text", "x");
    assert_eq!(verdict, "none");
    assert!(
        text.contains("could not check the edit of src/auth.py"),
        "{text}"
    );
}

#[test]
fn weakening_a_blocking_note_is_left_to_the_user() {
    let project = Project::committed(SHOP);
    for (old, new) in [
        ("severity: blocking", "severity: advisory"),
        ("id: adr-0007", "id: adr-0007\nstatus: deprecated"),
    ] {
        assert_eq!(before(&project, NOTE, old, new).0, "ask", "{new}");
    }
    assert_eq!(
        before(&project, NOTE, "mint tokens", "forge tokens").0,
        "none"
    );
    assert_eq!(
        before(&project, ".precedent/reviewed/docs/x", "", "forged").0,
        "ask"
    );

    let deletion =
        json!({"command": format!("*** Begin Patch\n*** Delete File: {NOTE}\n*** End Patch")});
    let mut payload = claude(&project, "apply_patch", deletion);
    payload["turn_id"] = "codex cannot ask".into();
    assert_eq!(decision(hook(&project, "pre-edit", &payload)).0, "deny");
}

#[test]
fn after_an_edit_only_new_drift_and_violations_are_given_and_only_once() {
    let project = Project::committed(SHOP);
    assert_eq!(after(&project, "src/greet.py", "hello", "hi"), "");
    let text = after(&project, "src/auth.py", "RS256", "ES256");
    assert!(
        text.contains("src/auth.py:4: warning[needs_review]") && !text.contains("[violation]"),
        "{text}"
    );
    assert_eq!(after(&project, "src/auth.py", "ES256", "PS256"), "");
    let text = after(&project, "src/auth.py", "PS256", "HS256");
    assert!(
        text.contains("src/auth.py:5: error[violation]") && !text.contains("auth.py:9"),
        "{text}"
    );
}

#[test]
fn after_an_edit_a_broken_anchor_and_a_broken_note_are_given() {
    let project = Project::committed(SHOP);
    let text = after(
        &project,
        "src/auth.py",
        "def validate(token):\n    return jwt.decode(token, algorithms=[\"RS256\"])",
        "",
    );
    assert!(text.contains("broken_anchor"), "{text}");
    assert!(after(&project, NOTE, "symbols: [", "symbols: [[").contains("invalid_note"));
}

#[test]
fn a_required_call_that_is_lost_in_another_file_is_caught_before_and_after() {
    let project = Project::committed(
        "//- /api.py\nfrom checks import guard\ndef pay():\n    guard()\n\
         //- /checks.py\ndef audit():\n    pass\ndef guard():\n    audit()\n\
         //- /docs/decisions/audit.md\n---\nsymbols: [pay]\ninvariants:\n\
         - {rule: Payments are audited., severity: blocking, must_call: audit}\n---\n# Audit\n",
    );
    assert_eq!(
        before(&project, "checks.py", "    audit()", "    pass").0,
        "deny"
    );
    assert!(
        after(&project, "checks.py", "    audit()", "    pass")
            .contains("api.py:2: error[violation]")
    );
}

#[test]
fn a_stop_is_blocked_once_while_a_blocking_note_is_unreviewed() {
    let project = Project::committed(SHOP);
    session(&project, "start");
    assert_eq!(session(&project, "stop"), "");
    project.replace("src/auth.py", "RS256", "ES256");
    project.commit("Work that the agent committed on the way");
    assert_eq!(
        hook(
            &project,
            "stop",
            &json!({"session_id": "unknown", "stop_hook_active": true})
        )
        .success(),
        ""
    );
    let reply = session(&project, "stop");
    assert!(
        reply.contains(r#""decision":"block""#) && reply.contains("ADR-0007"),
        "{reply}"
    );
    assert_eq!(session(&project, "stop"), "");
}

#[test]
fn a_stop_is_not_blocked_by_earlier_work_a_reviewed_note_or_a_mild_one() {
    let project = Project::committed(SHOP);
    project.replace("src/auth.py", "RS256", "ES256");
    session(&project, "start");
    assert_eq!(session(&project, "stop"), "");

    project.replace("src/auth.py", "ES256", "PS256");
    project.text("confirm adr-0007 --reason 'still a key pair'");
    assert_eq!(session(&project, "stop"), "");

    let mild = Project::committed(&SHOP.replace("blocking", "warning"));
    mild.replace("src/auth.py", "RS256", "ES256");
    assert_eq!(session(&mild, "stop"), "");
}

#[test]
fn with_no_cache_local_rules_are_checked_and_the_others_named() {
    let project = Project::new(SHOP);
    project.replace(NOTE, "invariants:", "invariants:\n  - {rule: Only the API validates., severity: blocking, only_called_by: [src/api.py]}");
    project.write("src/api.py", "from src.auth import validate\n");
    (0..40).for_each(|number| project.write(&format!("src/filler{number}.py"), "x = 1\n"));
    let call = "from src.auth import validate\ndef greet(name):\n    validate(name)";

    assert_eq!(before(&project, "src/auth.py", "RS256", "HS256").0, "deny");
    let (verdict, text) = before(&project, "src/greet.py", "def greet(name):", call);
    assert_eq!(verdict, "none");
    assert!(
        text.contains("put off") && text.contains("ADR-0007: only_called_by"),
        "{text}"
    );
    assert!(after(&project, "src/greet.py", "def greet(name):", call).contains("error[violation]"));
    project.write("src/greet.py", "def greet(name):\n    pass\n");
    session(&project, "start");
    assert_eq!(
        before(&project, "src/greet.py", "def greet(name):", call).0,
        "deny"
    );
}

#[test]
fn an_edit_is_judged_in_the_worktree_that_holds_it_and_not_outside() {
    let project = Project::committed(SHOP);
    project.git("worktree add -q .claude/worktrees/x");
    project.remove(NOTE);
    assert_eq!(
        before(
            &project,
            ".claude/worktrees/x/src/auth.py",
            "RS256",
            "HS256"
        )
        .0,
        "deny"
    );
    assert_eq!(before(&project, "src/auth.py", "RS256", "HS256").0, "none");
    assert_eq!(
        before(&project, "../home/auth.py", "", "x = 1"),
        ("none".into(), String::new())
    );
}

#[test]
fn a_hook_that_fails_lets_the_agent_go_on_and_says_why() {
    let project = Project::committed(SHOP);
    project.write(".precedent/config.toml", "notes = [");
    let sound = edit(&project, "src/auth.py", "RS256", "HS256").to_string();
    for (line, input, cause) in [
        ("hook pre-edit", "", "not JSON"),
        ("hook pre-edit", "[1]", "not a JSON object"),
        (
            "hook pre-edit",
            r#"{"tool_name": "Edit", "tool_input": 5}"#,
            "names no file",
        ),
        (
            "hook pre-edit --newer 1",
            "{}",
            "`--newer 1` is not understood",
        ),
        ("hook", "{}", "no event"),
        ("hook sideways", "{}", "no event `sideways`"),
        ("hook pre-edit", &sound, "config.toml"),
        ("-C nowhere hook stop", "{}", "nowhere"),
    ] {
        let output = project.run_with_input(line, input);
        assert!(output.stderr.contains(cause), "{output:?}");
        let stdout = output.success();
        assert!(
            stdout.starts_with(r#"{"systemMessage":"#) && stdout.contains(cause),
            "{stdout}"
        );
    }
}
