//! What every command has in common.

use std::process::Stdio;

use crate::support::Project;

const SHOP: &str = "
//- /shop/pay.py
def charge(): ...
def refund():
    charge()
";

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Project::new("").text(&format!("completions {shell}"));
        assert!(script.contains("status") && script.contains("budget"));
    }
}

#[test]
fn calls_are_exported_as_tsv() {
    assert_eq!(
        Project::new(SHOP).text("export calls"),
        "shop/pay.py\t3\tshop/pay.py\t1\tcharge\n"
    );
}

#[test]
fn the_root_is_found_from_a_subfolder() {
    let project = Project::committed(SHOP);
    assert_eq!(
        project.text("-C shop export calls"),
        project.text("export calls")
    );
    assert_eq!(
        project.json("status -C shop")["root"],
        project.root().to_str().unwrap()
    );
}

#[test]
fn a_missing_folder_is_named() {
    assert!(
        Project::new("")
            .error("-C nowhere status")
            .starts_with("error: cannot open nowhere")
    );
}

#[test]
fn status_works_with_no_git_no_commit_and_a_commit() {
    let project = Project::new(SHOP);
    assert!(
        project
            .text("status")
            .contains("(no git)\nindex: 1 file (1 python), 2 symbols")
    );
    project.git("init -q");
    assert!(
        project
            .text("status")
            .contains("(no commit yet)\nindex: 1 file")
    );
    project.commit("Start");
    assert_eq!(
        project.json("status")["head"],
        project.git("rev-parse HEAD").trim()
    );
}

#[test]
fn status_counts_notes_and_findings() {
    let project = Project::committed(SHOP);
    project.write(
        "docs/decisions/once.md",
        "---\nsymbols: [gone]\n---\n# Charge once\n",
    );
    let status = project.json("status");
    assert_eq!(
        (&status["notes"], &status["findings"]["broken_anchor"]),
        (&1.into(), &1.into())
    );
    assert_eq!(status["editor_attached"], false);
}

#[test]
fn status_says_which_notes_reach_code_and_which_busy_code_has_none() {
    let project = Project::committed(
        "//- /docs/decisions/once.md\n---\nsymbols: [charge]\n---\n# Charge once
//- /docs/decisions/kind.md\n---\nstatus: accepted\n---\n# Be kind
//- /pay.py\ndef charge(): ...",
    );
    for round in 0..4 {
        project.write("pay.py", format!("def charge(): return {round}\n"));
        project.write("cart.py", format!("def total(): return {round}\n"));
        project.write(
            "test_cart.py",
            format!("def test_total(): return {round}\n"),
        );
        project.write(&format!("rare{round}.py"), "");
        project.commit("Work");
    }
    let text = project.text("status");
    let expected = "reach code: 1 of 2; `note suggest` may find anchors for docs/decisions/kind.md
no note, though often changed in the last 4 commits (1):\n  cart.py (4 commits)\n";
    assert!(text.contains(expected), "{text}");
    let shallow = project.cloned("--depth 1").json("status");
    assert_eq!(
        shallow["coverage"]["history_problem"],
        "the clone is shallow"
    );
}

#[test]
fn help_lists_each_command_once_under_its_job() {
    let help = Project::new("").text("--help");
    assert!(help.contains("\n\nReview a change:\n  review "), "{help}");
    for command in precedent::internals::command().get_subcommands() {
        let row = format!("\n  {} ", command.get_name());
        assert_eq!(help.matches(&row).count(), 1, "{row} in {help}");
    }
    assert!(help.contains("\n\nOptions:\n  -C <DIR>"), "{help}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(SHOP);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project
        .command("export calls")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn reading_writes_nothing_into_the_work_tree_or_git() {
    let project = Project::committed(SHOP);
    project.write(
        "docs/decisions/once.md",
        "---\nsymbols: [charge]\n---\n# Charge once\n",
    );
    project.commit("Decide");
    project.replace("shop/pay.py", "...", "return 1");
    project.replace("docs/decisions/once.md", "once", "once");
    let everything = || {
        let entries = ignore::WalkBuilder::new(project.root())
            .standard_filters(false)
            .sort_by_file_path(Ord::cmp)
            .build();
        let stamp = |entry: ignore::DirEntry| {
            (
                entry.metadata().unwrap().modified().unwrap(),
                entry.into_path(),
            )
        };
        entries.map(Result::unwrap).map(stamp).collect::<Vec<_>>()
    };
    let before = everything();
    for command in [
        "index",
        "status",
        "check",
        "check --base HEAD",
        "review",
        "callers charge --at HEAD",
    ] {
        project.json(command);
    }
    assert_eq!(everything(), before);
}
