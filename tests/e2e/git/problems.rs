//! What cannot be read is named in every door, and passes no gate.

use serde_json::json;

use super::NO_EVAL;
use crate::support::Project;

fn project() -> Project {
    Project::committed(&format!("{NO_EVAL}//- /src/a.py\ndef f():\n    f()"))
}

#[track_caller]
fn assert_every_door_says(project: &Project, problem: &str) {
    for gate in ["check", "check --base HEAD", "review"] {
        assert_eq!(project.error(gate).matches(problem).count(), 1, "{gate}");
    }
    let answered = project.run("callers f");
    assert!(
        answered.code == 0 && answered.stderr.contains(problem),
        "{answered:?}"
    );
    assert!(project.run("doctor").stdout.contains(problem));

    let mut agent = project.mcp();
    assert!(
        agent
            .try_call("check", json!({}))
            .unwrap_err()
            .contains(problem)
    );
    assert!(agent.call("status", json!({})).contains(problem));
    let says = |params: &serde_json::Value| params.to_string().contains(problem);
    project.editor().wait_for("window/showMessage", says);

    let input =
        json!({"file_path": project.path("src/a.py"), "old_string": "f()", "new_string": "g()"});
    let payload = json!({"session_id": "one", "tool_name": "Edit", "tool_input": input});
    for event in ["start", "pre-edit", "stop"] {
        let reply = project.run_with_input(&format!("hook {event}"), &payload.to_string());
        assert!(
            reply.code != 2 && format!("{reply:?}").contains(problem),
            "{event}: {reply:?}"
        );
    }
}

#[test]
fn a_repository_that_git_refuses() {
    let mut project = project();
    project.env = vec![("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1".into())];
    assert_every_door_says(&project, "--add safe.directory");

    let mut agent = project.mcp();
    agent.try_call("check", json!({})).unwrap_err();
    project.git("config --global safe.directory *");
    agent.call("check", json!({}));
    project.text("check");
}

#[cfg(unix)]
#[test]
fn a_git_that_is_too_old() {
    let mut project = project();
    let old = "[ \"$1\" = version ] && echo 'git version 2.30.2 (Apple Git-1)' || exit 129";
    let git = super::script(&project, "bin/git", old);
    project.env = vec![("PATH", git.parent().unwrap().into())];
    assert_every_door_says(&project, "git 2.30.2 is too old; install git 2.31 or later");
}

#[test]
fn a_folder_of_notes_that_is_missing() {
    let project = project();
    project.write(".precedent/config.toml", "shared = 'vendor/decisions'\n");
    assert_every_door_says(&project, "vendor/decisions is missing");

    for (entry, is_missing) in [
        ("handbook", true),
        ("handbook/*.md", true),
        ("src/DECISIONS.md", true),
        ("src/*/DECISIONS.md", false),
        ("./docs/decisions/", false),
        ("docs/decisions/no-eval.md", false),
    ] {
        project.write(".precedent/config.toml", format!("notes = '{entry}'\n"));
        assert_eq!(project.run("check").code == 2, is_missing, "{entry}");
    }
}

#[test]
fn a_damaged_index_fails_the_check_and_is_not_remembered() {
    let project = project();
    project.write_all("//- /src/a.py\neval(a)\n//- /.gitignore\nsrc");
    let index = std::fs::read(project.path(".git/index")).unwrap();
    project.write(".git/index", "damaged");
    assert!(project.error("check").contains("index"));
    project.write(".git/index", index);
    assert_eq!(project.run("check").code, 1);
}

#[test]
fn the_log_shows_scans_and_git_processes_on_request() {
    let mut project = project();
    let quiet = project.run("check --base HEAD");
    assert_eq!(quiet.stderr, "");
    project.env = vec![("PRECEDENT_LOG", "debug".into())];
    let logged = project.run("check --base HEAD");
    assert_eq!(logged.stdout, quiet.stdout);
    for span in [
        "command{name=\"check\"}",
        "scan{",
        "git{args=[\"merge-base\"",
    ] {
        assert!(logged.stderr.contains(span), "{}", logged.stderr);
    }
}
