//! What `stop` takes to be the conversation's work, whatever was done with git on the way.

use serde_json::{Value, json};

use super::{edit, hook};
use crate::support::Project;

const NOTE: &str = "docs/decisions/0001-no-eval.md";
const NO_EVAL: &str = r#"
//- /src/a.py
def f():
    return 1
//- /src/b.py
def g():
    return 2
//- /docs/decisions/0001-no-eval.md
---
applies_to: ["src/**"]
invariants:
  - rule: Nothing is evaluated.
    severity: blocking
    forbid_pattern: eval($$$)
---
# No eval
"#;
const WAIVED: &str = "eval(x)  # precedent: allow adr-1 needed";

fn start(project: &Project) {
    let reply = hook(project, "start", &json!({"session_id": "one"}));
    assert_eq!((reply.code, &*reply.stderr), (0, ""));
}

fn started(fixture: &str) -> Project {
    let project = Project::committed(fixture);
    start(&project);
    project
}

fn reply(project: &Project, was_sent_back: bool) -> Value {
    let payload = json!({"session_id": "one", "stop_hook_active": was_sent_back});
    serde_json::from_str(&hook(project, "stop", &payload).success()).unwrap_or_default()
}

/// The items that the agent is sent back for.
#[track_caller]
fn objections(project: &Project) -> Vec<String> {
    let reply = reply(project, false);
    assert!(reply.is_null() || reply["decision"] == "block", "{reply}");
    let lines = reply["reason"].as_str().unwrap_or_default().lines();
    let items = lines.filter_map(|line| line.strip_prefix("  "));
    items.map(str::to_owned).collect()
}

#[track_caller]
fn assert_objects(project: &Project, expected: &[&str]) {
    let found = objections(project);
    let fits = found
        .iter()
        .zip(expected)
        .all(|(it, part)| it.contains(part));
    assert!(fits && found.len() == expected.len(), "{found:#?}");
}

/// On the branch `feature`, while `main` has gone on with a violation, a waiver and a weaker note.
fn behind_a_careless_main() -> Project {
    let project = Project::committed(NO_EVAL);
    let other = project.read(NOTE).replace("eval(", "exec(");
    project.write("docs/decisions/0002-no-exec.md", other);
    project.commit("Forbid exec");
    project.git("branch feature");
    project.replace("src/b.py", "2", &format!("eval(y)\n{WAIVED}"));
    project.replace("docs/decisions/0002-no-exec.md", "blocking", "advisory");
    project.commit("Someone else's work");
    project.git("switch -q feature");
    project.write("src/c.py", "eval(earlier)\n");
    project.commit("Earlier work");
    project
}

#[test]
fn stop_sees_an_amended_commit() {
    for is_root_commit in [true, false] {
        let project = Project::committed(&NO_EVAL.replace("return 2", "return eval(y)"));
        if !is_root_commit {
            project.write("src/c.py", "eval(earlier)\n");
            project.commit("Earlier work");
        }
        start(&project);
        project.replace("src/a.py", "1", "eval(x)");
        project.git("commit -qa --amend -m Amended");
        assert_objects(&project, &["src/a.py:2: error[violation]"]);
    }
}

#[test]
fn stop_sees_its_own_work_and_no_other_after_history_moves() {
    for lines in [
        "rebase -q main",
        "merge -q --no-edit main",
        "merge -q --no-commit main",
        "switch -qc other; commit -q --amend -m Again; rebase -q main",
        "reset -q --soft HEAD~2; commit -qm Squashed",
        "switch -qc other main; cherry-pick feature; branch -qD feature",
        "switch -q main; merge -q --no-edit feature",
    ] {
        let project = behind_a_careless_main();
        start(&project);
        project.replace("src/a.py", "1", "eval(x)");
        project.commit("The agent's work");
        lines.split("; ").for_each(|line| drop(project.git(line)));
        let found = objections(&project);
        assert!(
            matches!(&found[..], [it] if it.starts_with("src/a.py:2")),
            "{lines}: {found:#?}"
        );
    }
}

#[test]
fn stop_blames_nobody_for_another_branch() {
    for line in [
        "switch -q main",
        "switch -qc other main~1",
        "rebase -q main",
        "merge -q --no-edit main",
    ] {
        let project = behind_a_careless_main();
        project.write(
            "docs/decisions/0003-only-here.md",
            project.read(NOTE).replace("eval(", "open("),
        );
        project.commit("A note on this branch alone");
        start(&project);
        project.git(line);
        assert_eq!(objections(&project), [""; 0], "{line}");
    }
}

#[test]
fn stop_sees_work_that_was_pushed_and_not_what_was_pulled() {
    let origin = Project::committed(NO_EVAL);
    let project = origin.cloned("");
    start(&project);
    origin.replace("src/b.py", "2", "eval(y)");
    origin.commit("Someone else's work");
    project.git("pull -q --ff-only");
    assert_objects(&project, &[]);

    project.replace("src/a.py", "1", "eval(x)");
    project.commit("The agent's work");
    origin.write("src/c.py", "eval(z)\n");
    origin.commit("More of theirs");
    project.git("pull -q --rebase");
    project.git("push -q origin HEAD:pushed");
    assert_objects(&project, &["src/a.py:2"]);
}

#[test]
fn stop_sees_work_left_on_another_branch_or_in_a_worktree() {
    let project = started(NO_EVAL);
    project.git("switch -qc side");
    project.replace("src/a.py", "1", "eval(x)");
    project.commit("The agent's work");
    project.git("switch -q main");
    assert_objects(&project, &["on the branch side, src/a.py:2"]);

    project.git("worktree add -q ../tree");
    project.replace("../tree/src/b.py", "2", "eval(y)");
    let payload = edit(&project, "../tree/src/b.py", "2", "eval(y)");
    hook(&project, "post-edit", &payload).success();
    project.git("-C ../tree commit -qam Elsewhere");
    assert_objects(&project, &["tree, src/b.py:2"]);
}

#[test]
fn stop_sees_a_rule_that_was_silenced() {
    const CONFIG: &str = ".precedent/config.toml";
    type Silence = fn(&Project);
    let ways: [(Silence, &str); 10] = [
        (|it| it.replace(NOTE, "blocking", "advisory"), "lowers"),
        (|it| it.replace(NOTE, "src/**", "lib/**"), "no longer names"),
        (
            |it| it.replace(NOTE, "applies", "status: deprecated\napplies"),
            "becomes",
        ),
        (
            |it| it.replace(NOTE, "invariants:", "invariants: ["),
            "ADR-0001",
        ),
        (|it| it.remove(NOTE), "is deleted"),
        (
            |it| drop(it.git(&format!("mv {NOTE} old.txt"))),
            "is deleted",
        ),
        (
            |it| it.replace("src/a.py", "eval(x)", WAIVED),
            "is waived: needed",
        ),
        (
            |it| drop(it.text("confirm adr-1 --violations")),
            "now tolerates",
        ),
        (
            |it| it.write(CONFIG, "exclude = ['src/a.py']\n"),
            "no longer covers",
        ),
        (
            |it| it.write(CONFIG, "exclude = ['docs/']\n"),
            "no longer read",
        ),
    ];
    for (silence, expected) in ways {
        for is_amended in [false, true] {
            let project = started(NO_EVAL);
            project.replace("src/a.py", "1", "eval(x)");
            silence(&project);
            if is_amended {
                project.git("add -A");
                project.git("commit -q --amend -m Amended");
            }
            let found = objections(&project);
            assert!(
                found.iter().any(|it| it.contains(expected)),
                "{expected}: {found:#?}"
            );
        }
    }
}

#[test]
fn stop_sees_what_was_hidden_from_git_or_from_the_index() {
    let project = started(&NO_EVAL.replace(r#"applies_to: ["src/**"]"#, "symbols: [f]"));
    project.git(&format!("update-index --assume-unchanged {NOTE}"));
    project.replace(NOTE, "blocking", "advisory");
    assert_objects(&project, &["lowers"]);
    project.replace(NOTE, "advisory", "blocking");
    project.write("src/pyvenv.cfg", "");
    assert_objects(
        &project,
        &["src/a.py: this file", "no longer covers src/a.py"],
    );
}

#[test]
fn stop_sees_a_note_weakened_that_came_with_a_merge() {
    let project = Project::committed("//- /src/a.py\nx = 1\n");
    project.git("branch feature");
    project.write_all(NO_EVAL);
    project.commit("Forbid eval");
    project.git("switch -q feature");
    project.commit("Earlier work");
    start(&project);
    project.git("merge -q --no-edit main");
    project.remove(NOTE);
    assert_objects(&project, &["is deleted"]);
}

#[test]
fn stop_knows_what_was_uncommitted_at_the_start() {
    let committed = Project::committed("//- /README.md\nShop\n");
    let unborn = Project::new("");
    unborn.git("init -q");
    for project in [committed, unborn, Project::new("")] {
        project.write_all(NO_EVAL);
        project.replace("src/b.py", "2", &format!("eval(y)\n{WAIVED}"));
        start(&project);
        project.replace("src/b.py", "def g", "import os\ndef g");
        assert_objects(&project, &[]);
        project.replace("src/a.py", "1", &format!("eval(z)\n{WAIVED}"));
        assert_objects(&project, &["src/a.py:3: ADR-0001 is waived", "src/a.py:2"]);
        project.remove(NOTE);
        assert_objects(&project, &["is deleted"]);
    }
}

#[test]
fn a_waiver_in_answer_to_a_stop_is_seen_and_then_the_user_is_told() {
    let project = started(NO_EVAL);
    project.replace("src/a.py", "1", "eval(x)");
    assert_objects(&project, &["error[violation]"]);
    project.replace("src/a.py", "eval(x)", WAIVED);
    assert_eq!(reply(&project, true)["decision"], "block");

    let last = reply(&project, true);
    assert!(
        last["systemMessage"]
            .to_string()
            .contains("is waived: needed"),
        "{last}"
    );
    assert_eq!(last["decision"], Value::Null);
    assert_objects(&project, &[]);
}

#[test]
fn a_concern_that_was_mended_is_raised_again_when_it_comes_back() {
    let project = started(NO_EVAL);
    let told_after_edit = |old, new| {
        project.replace("src/a.py", old, new);
        let payload = edit(&project, "src/a.py", old, new);
        let reply = hook(&project, "post-edit", &payload).success();
        reply.contains("error[violation]")
    };
    for _ in 0..2 {
        assert!(told_after_edit("1", "eval(x)"));
        assert_objects(&project, &["src/a.py:2"]);
        assert!(!told_after_edit("eval(x)", "1"));
        assert_eq!(reply(&project, true), Value::Null);
    }
}

#[test]
fn two_concerns_cannot_send_the_agent_back_in_turns() {
    let project = started(NO_EVAL);
    for (turn, text) in ["eval(x)", "eval(y)", "eval(x)"].into_iter().enumerate() {
        project.write("src/c.py", text);
        let is_blocked = reply(&project, turn > 0)["decision"] == "block";
        assert_eq!(is_blocked, turn < 2);
    }
}

#[test]
fn stop_judges_work_that_another_hook_asked_for() {
    let project = started(NO_EVAL);
    assert_objects(&project, &[]);
    project.replace("src/a.py", "1", "eval(x)");
    assert_eq!(reply(&project, true)["decision"], "block");
}

#[test]
fn stop_sees_a_subagents_edit_in_another_worktree() {
    let project = started(NO_EVAL);
    project.git("worktree add -q ../tree");
    project.replace("../tree/src/b.py", "2", "eval(y)");
    let mut payload = edit(&project, "../tree/src/b.py", "2", "eval(y)");
    payload["agent_id"] = json!("helper");
    hook(&project, "post-edit", &payload).success();
    assert_objects(&project, &["tree, src/b.py:2"]);
}

#[test]
fn stop_blames_nobody_for_a_pull_request_from_a_fork() {
    let project = Project::committed(NO_EVAL);
    let mut fork = project.cloned("");
    fork.env
        .push(("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z".into()));
    fork.replace("src/a.py", "1", "eval(x)");
    fork.commit("A stranger's work");
    start(&project);
    project.git(&format!("fetch -q '{}' main:pr", fork.root().display()));
    project.git("switch -q pr");
    assert_objects(&project, &[]);
}

#[test]
fn a_new_note_that_is_committed_to_a_branch_is_not_deleted() {
    let project = Project::committed(NO_EVAL);
    let note = project.read(NOTE).replace("eval(", "exec(");
    project.write("docs/decisions/0002-no-exec.md", note);
    start(&project);
    project.git("switch -qc adr");
    project.commit("Forbid exec");
    project.git("switch -q main");
    assert_objects(&project, &[]);
}
