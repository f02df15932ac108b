//! Which files are indexed, and what happens to those that cannot be.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use crate::support::{CHARGE_ONCE, Project};

const CODE: &str = "def f():\n    f()\n";

/// The files that hold a call.
fn indexed(project: &Project) -> Vec<String> {
    let calls = project.text("export calls");
    let files: BTreeSet<_> = calls
        .lines()
        .map(|row| row.split('\t').next().unwrap().to_owned())
        .collect();
    files.into_iter().collect()
}

/// Waits until stamps are old enough to be trusted, and has them cached.
fn settle(project: &Project) {
    std::thread::sleep(Duration::from_millis(40));
    project.text("index");
}

fn with_code(project: Project, paths: &[&str]) -> Project {
    paths.iter().for_each(|path| project.write(path, CODE));
    project
}

#[test]
fn ignored_and_foreign_files_are_left_out() {
    let markers = "
//- /.gitignore
/out
*_gen.py
//- /pkg/.gitignore
!kept_gen.py
//- /env/pyvenv.cfg
//- /example/.precedent/config.toml
//- /.precedent/config.toml
exclude = \"third_party/\"
";
    let left_out = [
        "out/a.py",
        "a_gen.py",
        "env/a.py",
        "example/a.py",
        "pkg/third_party/a.py",
        "node_modules/a.py",
    ];
    for project in [Project::new(markers), Project::committed(markers)] {
        let project = with_code(
            with_code(project, &left_out),
            &[".tools/a.py", "pkg/kept_gen.py", "pkg/out/a.py"],
        );
        assert_eq!(
            indexed(&project),
            [".tools/a.py", "pkg/kept_gen.py", "pkg/out/a.py"]
        );
    }
}

#[test]
fn what_git_tracks_is_indexed_though_a_rule_matches_it() {
    let rules = "//- /.gitignore\nout/\n*_gen.py\n//- /out/.gitignore\n!*.py\n";
    let files = [
        "a_gen.py",
        "b_gen.py",
        "node_modules/a.py",
        "out/deep/a.py",
        "out/deep/b.py",
        "out/other/a.py",
        "out.py",
    ];
    let project = with_code(Project::committed(rules), &files);
    let mut agent = project.mcp();
    let mut assert_indexed = |expected: &[&str]| {
        assert_eq!(indexed(&project), expected);
        let served = agent.call("sql", json!({"query": "select path from files"}));
        let served: Vec<_> = served.lines().filter(|row| row.ends_with(".py")).collect();
        assert_eq!(served, expected);
        // Long enough for the server to watch, and then to rely on its watcher.
        std::thread::sleep(Duration::from_millis(300));
        settle(&project);
    };
    assert_indexed(&["out.py"]);
    project.git("add -f a_gen.py out/deep/a.py node_modules/a.py");
    assert_indexed(&["a_gen.py", "out.py", "out/deep/a.py"]);
    project.git("rm -q --cached out/deep/a.py");
    assert_indexed(&["a_gen.py", "out.py"]);
}

#[test]
fn a_change_to_a_tracked_file_is_reviewed_though_a_rule_matches_it() {
    let project = Project::committed(CHARGE_ONCE);
    project.write(".gitignore", "*.py\n");
    project.commit("Ignore");
    project.replace("pay.py", "1", "2");
    assert_eq!(project.json("review")["changed"][0]["symbol"], "charge");
    assert_eq!(project.json("check")["findings"][0]["code"], "needs_review");
    project.git("rm -qf pay.py");
    assert!(project.text("review").contains("pay.py"));
    assert_eq!(
        project.json("callers charge --at HEAD")["callers"][0]["symbol"],
        "order"
    );
}

#[test]
fn exclude_leaves_out_notes_but_gitignore_does_not() {
    let project = Project::committed(
        "
//- /.gitignore
mine.md
//- /.precedent/config.toml
exclude = 'drafts/'
//- /docs/decisions/mine.md
# Mine
//- /docs/decisions/drafts/idea.md
# Idea
",
    );
    assert_eq!(project.text("notes"), "mine [decision] Mine\n");
}

#[test]
fn a_change_to_any_ignore_rule_is_seen_with_a_warm_cache() {
    let project = with_code(
        Project::committed("//- /.gitignore\n"),
        &["a/deep/x.py", "b/deep/x.py"],
    );
    let rules = [
        (".gitignore", "a/deep/x.py"),
        ("a/.gitignore", "x.py"),
        (".git/info/exclude", "/a/deep"),
        (".precedent/config.toml", "exclude = ['a/**/*.py']"),
    ];
    for (file, rule) in rules {
        settle(&project);
        project.write(file, rule);
        assert_eq!(indexed(&project), ["b/deep/x.py"], "{file}");
        settle(&project);
        project.write(file, "");
        assert_eq!(indexed(&project), ["a/deep/x.py", "b/deep/x.py"], "{file}");
    }
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::new("//- /a.py\ndef f():\n    f()\n");
    settle(&project);
    let modified = project.path("a.py").metadata().unwrap().modified().unwrap();
    project.write("a.py", "def g():\n    g()\n");
    std::fs::File::options()
        .write(true)
        .open(project.path("a.py"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert!(project.text("export calls").ends_with("\tg\n"));
}

#[test]
fn a_checkout_and_a_pull_are_seen_with_no_server_running() {
    let project = Project::committed("//- /a.py\ndef one(): one()\n");
    project.write("a.py", "def one(): one()\ndef two(): two()\n");
    settle(&project);
    assert!(project.text("export calls").contains("two"));
    project.git("checkout -q a.py");
    settle(&project);
    project.git("clone -q . ../upstream");
    std::fs::write(project.outside("upstream/b.py"), "def three(): three()\n").unwrap();
    project.git("-C ../upstream add -A");
    project.git("-C ../upstream commit -qm Three");
    project.git("pull -q ../upstream main");
    assert_eq!(
        project.text("export calls"),
        "a.py\t1\ta.py\t1\tone\nb.py\t1\tb.py\t1\tthree\n"
    );
}

#[test]
fn a_worktree_inside_the_checkout_is_a_workspace_of_its_own() {
    let project = Project::committed(CHARGE_ONCE);
    project.git("worktree add -q .claude/worktrees/x");
    project.replace(".claude/worktrees/x/pay.py", "1", "2");
    assert_eq!(
        project.json("-C .claude/worktrees/x check")["findings"][0]["code"],
        "needs_review"
    );
    assert_eq!(project.json("check")["findings"], json!([]));
    let status = project.json("status");
    assert_eq!(
        (&status["symbols"], &status["notes"]),
        (&json!(2), &json!(1))
    );
}

#[test]
fn a_workspace_can_be_a_folder_of_a_repository() {
    let around = "
//- /other.py
def charge(): ...
//- /.gitignore
/shop/built
//- /shop/built/pay.py
def charge(): ...
//- /shop/.precedent/config.toml
";
    let project = Project::committed(&(CHARGE_ONCE.replace("//- /", "//- /shop/") + around));
    project.write("shop/pay.py", "def charge():\n    return 2\n");
    assert_eq!(
        project.json("-C shop check")["findings"][0]["path"],
        "pay.py"
    );
    assert_eq!(
        project.json("-C shop callers charge --at HEAD")["callers"][0]["symbol"],
        "order"
    );
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let utf16: Vec<u8> = "\u{feff}def f():\n    f()\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [&[u8]; 4] = [
        b"\xef\xbb\xbfdef f():\n    f()\n",
        b"def f():\r\n    f()",
        b"def f(): # caf\xe9\n    f()\n",
        &utf16,
    ];
    for bytes in forms {
        let project = Project::new("");
        project.write("a.py", bytes);
        assert_eq!(
            project.text("export calls"),
            "a.py\t2\ta.py\t1\tf\n",
            "{bytes:?}"
        );
    }
}

fn padded(length: usize) -> String {
    format!("{CODE}#{}", "x".repeat(length - CODE.len() - 1))
}

#[test]
fn files_past_a_limit_are_named_and_the_rest_goes_on() {
    let project = Project::new("");
    let nested = |depth: usize| format!("{CODE}x = {}{}\n", "[".repeat(depth), "]".repeat(depth));
    project.write("at_size.py", padded(4 << 20));
    project.write("past_size.py", padded((4 << 20) + 1));
    project.write("at_depth.py", nested(1_990));
    project.write("past_depth.py", nested(100_000));
    project.write("binary.py", b"\x7fELF\0\0\0\x01");
    for _ in ["cold", "warm"] {
        assert_eq!(indexed(&project), ["at_depth.py", "at_size.py"]);
        let skipped = json!([
            {"path": "binary.py", "reason": "binary, not text"},
            {"path": "past_depth.py", "reason": "syntax is nested deeper than the limit of 2,000"},
            {"path": "past_size.py", "reason": "larger than the limit of 4 MiB"},
        ]);
        assert_eq!(project.json("index")["skipped"], skipped);
        assert!(
            project
                .run("export calls")
                .stderr
                .contains("not indexed: binary.py (binary, not text)")
        );
    }
}

#[test]
fn a_note_past_its_limit_fails_the_check() {
    let project = Project::new("");
    let note = |length: usize| format!("# Long\n{}", "x".repeat(length - 7));
    project.write("docs/decisions/at.md", note(1 << 20));
    project.write("docs/decisions/past.md", note((1 << 20) + 1));
    let findings = project.json("check")["findings"].take();
    let errors: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] == "error")
        .collect();
    assert_eq!(errors.len(), 1, "{findings}");
    assert_eq!(errors[0]["path"], "docs/decisions/past.md");
    assert!(errors[0]["message"].as_str().unwrap().contains("1 MiB"));
}

#[cfg(unix)]
#[test]
fn symlink_loops_and_pipes_are_passed_over() {
    let project = with_code(Project::new(""), &["src/a.py"]);
    for (link, target) in [
        ("src/up", ".."),
        ("src/self.py", "self.py"),
        ("src/copy.py", "a.py"),
        (".gitignore", "src/pipe.py"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert!(
        project
            .program("mkfifo")
            .arg("src/pipe.py")
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(indexed(&project), ["src/a.py"]);
}

#[test]
fn a_bad_config_is_an_error_at_its_line() {
    let problems = [
        (
            "notes = []\nexclud = []\n",
            "config.toml:2: unknown field `exclud`",
        ),
        ("\nnotes = [\"a\"\n", "config.toml:2: "),
        (
            "notes = 3\n",
            "config.toml:1: expected a string or a list of strings",
        ),
        ("exclude = ['{a']\n", "config.toml: in `exclude`: "),
    ];
    for (config, message) in problems {
        let project = Project::new(&format!("//- /.precedent/config.toml\n{config}"));
        let error = project.error("status");
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_config_past_its_limit_is_refused() {
    let project = with_code(Project::new(""), &["a.py", "b.py"]);
    let config = |length: usize| format!("exclude = 'a.py'\n#{}", "x".repeat(length - 18));
    project.write(".precedent/config.toml", config(1 << 20));
    assert_eq!(indexed(&project), ["b.py"]);
    project.write(".precedent/config.toml", config((1 << 20) + 1));
    assert!(
        project
            .error("status")
            .contains("config.toml: larger than the limit of 1 MiB")
    );
}

#[test]
fn a_config_as_windows_saves_it_is_read() {
    let project = with_code(Project::new(""), &["a.py", "b.py"]);
    project.write(
        ".precedent/config.toml",
        "\u{feff}# Ours\r\nexclude = [\r\n  'a.py',\r\n]\r\n",
    );
    assert_eq!(indexed(&project), ["b.py"]);
}
