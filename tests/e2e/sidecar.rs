//! Agents beside an editor: whose text they see, and who may start or stop first.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{CHARGE_ONCE, Editor, McpClient, Project};

fn about_charge(agent: &mut McpClient) -> String {
    agent.call("symbol", json!({"symbol": "charge"}))
}

/// Asks until the answer has `expected`, since an editor's socket opens a moment after it starts.
#[track_caller]
fn eventually(agent: &mut McpClient, expected: &str) -> String {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let answer = about_charge(agent);
        if answer.contains(expected) {
            return answer;
        }
        assert!(Instant::now() < deadline, "no `{expected}` in {answer}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// An editor in which `order` has been renamed, and not saved.
fn editing(project: &Project, name: &str) -> Editor {
    let mut editor = project.editor();
    editor.open("pay.py");
    editor.replace("pay.py", "order", name);
    editor.wait_for_index();
    editor
}

#[test]
fn two_agents_an_editor_and_the_cli_share_a_project() {
    let project = Project::committed(CHARGE_ONCE);
    let (mut first, mut editor, mut second) = (project.mcp(), project.editor(), project.mcp());
    project.replace("pay.py", "1", "2");
    for agent in [&mut first, &mut second] {
        assert!(agent.call("check", json!({})).contains("needs_review"));
    }
    editor.diagnostics_when("pay.py", |found| {
        found.iter().any(|it| it["code"] == "needs_review")
    });
    let output = project.run("check");
    assert!(
        output.stdout.contains("needs_review") && output.stderr.is_empty(),
        "{output:#?}"
    );
    assert!(first.close().success() && editor.quit().success() && second.close().success());
}

#[test]
fn only_an_agent_sees_unsaved_text_and_is_told() {
    let project = Project::committed(CHARGE_ONCE);
    let mut agent = project.mcp();
    let on_disk = about_charge(&mut agent);
    let mut editor = editing(&project, "typed");
    let answer = eventually(&mut agent, "typed");
    assert!(
        answer.starts_with("note: includes unsaved edits from the editor: pay.py\n"),
        "{answer}"
    );
    assert_eq!(project.text("symbol charge"), on_disk);
    assert_eq!(project.json("status")["editor_attached"], true);

    editor.save("pay.py");
    editor.wait_for_index();
    assert_eq!(about_charge(&mut agent), on_disk.replace("order", "typed"));
}

#[test]
fn the_disk_wins_when_it_changes_under_a_buffer() {
    let project = Project::committed(CHARGE_ONCE);
    let (mut editor, mut agent) = (editing(&project, "typed"), project.mcp());
    eventually(&mut agent, "typed");
    project.replace("pay.py", "order", "written");
    let answer = about_charge(&mut agent);
    assert!(
        answer.starts_with("note: taken from the disk") && answer.contains("written"),
        "{answer}"
    );

    editor.close("pay.py");
    editor.open("pay.py");
    editor.wait_for_index();
    project.replace("pay.py", "written", "again");
    assert_eq!(about_charge(&mut agent), project.text("symbol charge"));
}

#[test]
fn what_an_editor_does_on_loading_a_file_is_no_unsaved_edit() {
    let project = Project::committed(CHARGE_ONCE);
    project.write("old.py", b"\xef\xbb\xbf# mixed\r\nx = 1\ny = 2");
    project.write("latin.py", b"# caf\xe9\n");
    let (mut editor, mut agent) = (editing(&project, "typed"), project.mcp());
    editor.open_text("old.py", "# mixed\nx = 1\ny = 2\n");
    editor.open_text("latin.py", "# café\n");
    editor.wait_for_index();
    assert!(eventually(&mut agent, "typed").contains("from the editor: pay.py\n"));
}

#[test]
fn an_unedited_buffer_whose_file_has_moved_leaves_the_index() {
    let project = Project::committed(CHARGE_ONCE);
    let mut editor = project.editor();
    editor.open("pay.py");
    assert_ne!(editor.hover("pay.py", "def cha$0rge"), "");
    project.git("mv pay.py billing.py");
    editor.open("billing.py");
    let deadline = Instant::now() + Duration::from_secs(60);
    while editor.hover("billing.py", "def cha$0rge").is_empty()
        || !editor.hover("pay.py", "def cha$0rge").is_empty()
    {
        assert!(Instant::now() < deadline, "the buffer is still indexed");
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(
        editor
            .hover("billing.py", "def cha$0rge")
            .contains("Charge once")
    );
}

#[test]
fn half_typed_text_is_taken_as_it_last_parsed() {
    let project = Project::committed(CHARGE_ONCE);
    let (mut editor, mut agent) = (editing(&project, "typed"), project.mcp());
    eventually(&mut agent, "typed");
    editor.replace("pay.py", "def charge():", "def (:");
    let answer = eventually(&mut agent, "half-typed");
    assert!(
        answer.contains("typed") && answer.contains("Charge once"),
        "{answer}"
    );
}

#[test]
fn an_agent_cannot_confirm_unsaved_text() {
    let project = Project::committed(CHARGE_ONCE);
    let (mut editor, mut agent) = (project.editor(), project.mcp());
    editor.open("pay.py");
    editor.replace("pay.py", "1", "2");
    eventually(&mut agent, "unsaved");
    let refusal = agent
        .try_call("confirm", json!({"notes": "once", "reason": "fine"}))
        .unwrap_err();
    assert!(
        refusal.contains("pay.py") && !project.path(".precedent").exists(),
        "{refusal}"
    );
}

#[test]
fn the_next_editor_takes_over_and_a_dead_ones_socket_does_no_harm() {
    let project = Project::committed(CHARGE_ONCE);
    let mut agent = project.mcp();
    let first = editing(&project, "first");
    eventually(&mut agent, "first");
    let second = editing(&project, "second");
    assert!(about_charge(&mut agent).contains("first"));
    drop(first);
    eventually(&mut agent, "second");
    drop(second);
    assert_eq!(about_charge(&mut agent), project.text("symbol charge"));
    let third = editing(&project, "third");
    eventually(&mut agent, "third");
    assert!(third.quit().success());
}

#[cfg(unix)]
#[test]
fn after_an_editor_dies_mid_call_a_read_is_answered_and_a_write_is_not_repeated() {
    use std::io::{BufRead, BufReader, Write};

    use interprocess::local_socket::ListenerOptions;
    use interprocess::local_socket::traits::ListenerExt;

    let project = Project::committed(CHARGE_ONCE);
    let mut agent = project.mcp();
    let on_disk = about_charge(&mut agent);
    let address = precedent::internals::editor_socket_address(project.root()).unwrap();
    let listener = ListenerOptions::new().name(address).create_sync().unwrap();
    let dying_editor = std::thread::spawn(move || {
        for stream in listener.incoming().take(2).map(Result::unwrap) {
            let mut lines = BufReader::new(&stream).lines().map(Result::unwrap);
            lines.next();
            (&stream).write_all(b"{\"result\": {}}\n").unwrap();
            assert!(lines.any(|line| line.contains("tools/call")));
        }
    });
    assert_eq!(about_charge(&mut agent), on_disk);
    let error = agent
        .try_call("confirm", json!({"notes": "once", "reason": "fine"}))
        .unwrap_err();
    assert!(
        error.contains("may or may not") && !project.path(".precedent").exists(),
        "{error}"
    );
    dying_editor.join().unwrap();
}
