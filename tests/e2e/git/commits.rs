//! The gates before a commit and a push: `check --staged`, git's hooks, husky and pre-commit.

use std::env;
use std::path::Path;

use super::{NO_EVAL, findings};
use crate::support::{Output, Project};

const NONE: [&str; 0] = [];

/// A project with an old violation, whose git finds `precedent` on its PATH.
fn project() -> Project {
    let mut project = Project::committed(&format!(
        "{NO_EVAL}//- /src/old.py\neval(old)\n//- /src/a.py\nx = 1"
    ));
    let ours = Path::new(env!("CARGO_BIN_EXE_precedent")).parent().unwrap();
    let path = env::var_os("PATH").unwrap();
    let folders = [ours.to_owned()].into_iter().chain(env::split_paths(&path));
    project
        .env
        .push(("PATH", env::join_paths(folders).unwrap()));
    project
}

fn git(project: &Project, line: &str) -> Output {
    Output::of(project.program("git").args(line.split(' ')), "")
}

#[track_caller]
fn assert_refused(project: &Project, line: &str, cause: &str) {
    let output = git(project, line);
    assert!(
        output.code != 0 && output.stderr.contains(cause),
        "{output:#?}"
    );
}

/// Leaves `feature` checked out. It and `main` have each added a violation.
fn diverge(project: &Project) {
    project.git("branch feature");
    project.write("src/theirs.py", "eval(theirs)\n");
    project.commit("Theirs");
    project.git("checkout -q feature");
    project.write("src/ours.py", "eval(ours)\n");
    project.commit("Ours");
}

#[test]
fn staged_is_the_index_and_its_config() {
    let project = project();
    project.write("src/a.py", "x = 2\neval(staged)\n");
    project.git("add -A");
    project.write_all("//- /src/a.py\nx = 3\n//- /src/untracked.py\neval(untracked)");
    project.remove("docs/decisions/no-eval.md");
    project.write(".precedent/config.toml", "exclude = 'src/a.py'");
    assert_eq!(findings(&project, "--staged"), ["violation src/a.py"]);
    assert!(
        project
            .run("check --staged")
            .stdout
            .contains("eval(staged)")
    );

    project.git("add .precedent");
    project.write(".precedent/config.toml", "");
    assert_eq!(findings(&project, "--staged"), NONE);
    assert!(
        project
            .text("check --staged")
            .contains("no longer covers src/a.py")
    );
}

#[test]
fn a_first_commit_is_judged_whole() {
    let project = Project::new(&format!("{NO_EVAL}//- /src/a.py\neval(a)"));
    project.git("init -q");
    assert_eq!(findings(&project, "--staged"), NONE);
    project.git("add -A");
    assert_eq!(findings(&project, "--staged"), ["violation src/a.py"]);
}

#[cfg(unix)]
#[test]
fn the_commit_hook_judges_what_is_staged() {
    let project = project();
    project.text("init --client generic --git-hooks");
    project.write("src/b.py", "eval(z)\n");
    project.git("add -A");
    project.write("src/b.py", "z\n");
    assert_refused(&project, "commit -qm x", "eval(z)");

    project.write_all("//- /src/a.py\nx = 2\n//- /src/untracked.py\neval(untracked)");
    // With a path, git commits from another index.
    git(&project, "commit -qm x src/a.py").success();
    git(&project, "commit -qam x").success();

    project.write(".precedent/config.toml", "shared = 'missing'");
    project.git("add .precedent");
    assert_refused(&project, "commit -qm x", "missing is missing");
}

#[cfg(unix)]
#[test]
fn a_merge_answers_only_for_what_neither_parent_had() {
    let project = project();
    diverge(&project);
    project.text("init --client generic --git-hooks");
    project.git("merge -q --no-commit main");
    project.write("src/a.py", "eval(merged)\n");
    project.git("add src");
    assert_eq!(findings(&project, "--staged"), ["violation src/a.py"]);
    project.write("src/a.py", "x = 2\n");
    git(&project, "commit -qam Merge").success();
}

#[cfg(unix)]
#[test]
fn a_teammate_without_the_binary_can_commit() {
    let mut project = project();
    project.text("init --client generic --git-hooks");
    let folder = project.outside("bin");
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(which::which("git").unwrap(), folder.join("git")).unwrap();
    project.env = vec![("PATH", folder.into())];
    project.write("src/a.py", "eval(a)\n");
    let output = git(&project, "commit -qam x");
    assert!(
        output.code == 0 && output.stderr.contains("not checked"),
        "{output:#?}"
    );
}

#[cfg(unix)]
#[test]
fn the_hook_moves_to_husky_and_survives_its_install() {
    let project = project();
    let install_husky = || {
        std::fs::remove_dir_all(project.path(".husky/_")).ok();
        super::script(
            &project,
            "project/.husky/_/pre-commit",
            "sh -e .husky/pre-commit",
        );
        project.git("config core.hooksPath .husky/_");
    };
    project.text("init --client generic --git-hooks");
    project.write(".husky/pre-commit", "true\n");
    install_husky();
    assert!(
        project
            .run("doctor")
            .stdout
            .contains(".husky/pre-commit is out of date")
    );
    project.text("init --git-hooks");
    assert!(!project.path(".git/hooks/pre-commit").exists());

    install_husky();
    project.write("src/a.py", "eval(a)\n");
    assert_refused(&project, "commit -qam x", "eval(a)");
    project.text("disconnect --git-hooks");
    assert_eq!(project.read(".husky/pre-commit"), "true\n");
}

#[cfg(unix)]
#[test]
fn pre_commit_judges_a_merge_before_git_has_noted_its_heads() {
    let project = project();
    diverge(&project);
    let hook = "PRE_COMMIT=1 precedent check --base HEAD";
    super::script(&project, "project/.git/hooks/pre-merge-commit", hook);
    let output = git(&project, "merge -q --no-edit main");
    assert!(
        output.code == 0 && output.stderr.contains("no findings"),
        "{output:#?}"
    );
}

#[test]
fn pre_commit_judges_what_is_pushed() {
    let origin = project();
    diverge(&origin);
    let mut project = origin.cloned("");
    project.git("merge -q --no-edit origin/main");
    project.write("src/a.py", "eval(pushed)\n");
    project.commit("Add one");
    project.git("checkout -q main");
    project.write("src/untracked.py", "eval(untracked)\n");
    project.env = vec![
        ("PRE_COMMIT", "1".into()),
        ("PRE_COMMIT_REMOTE_NAME", "origin".into()),
        ("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/feature".into()),
    ];
    // With no range, the remote has nothing yet.
    assert_eq!(findings(&project, "--base HEAD").len(), 4);
    project.env.extend([
        ("PRE_COMMIT_FROM_REF", "origin/feature".into()),
        ("PRE_COMMIT_TO_REF", "feature".into()),
    ]);
    for options in ["", "--base HEAD"] {
        assert_eq!(findings(&project, options), ["violation src/a.py"]);
    }
    project.env.clear();
    assert_eq!(
        findings(&project, "--at feature --base feature~"),
        ["violation src/a.py"]
    );
}

#[test]
fn a_commit_is_judged_under_its_own_config() {
    const CONFIG: &str = ".precedent/config.toml";
    let project = project();
    project.write(CONFIG, "exclude = ['src/hidden/']\n");
    project.write("src/hidden/a.py", "eval(hidden)\n");
    project.commit("Exclude");
    project.git("switch -qc topic");
    project.write(CONFIG, "notes = 'handbook'\nexclude = ['src/old.py']\n");
    let note = project.read("docs/decisions/no-eval.md");
    project.write("handbook/no-exec.md", note.replace("eval(", "exec("));
    project.write("src/a.py", "exec(a)\n");
    project.commit("Another config");
    let expected = ["violation src/a.py", "violation src/hidden/a.py"];
    assert_eq!(findings(&project, ""), expected);
    project.git("switch -q main");
    assert_eq!(findings(&project, "--at topic"), expected);
}

#[test]
fn the_workspaces_of_a_repository_share_its_hooks() {
    let project = project();
    for name in ["a", "b c"] {
        project.write(&format!("{name}/.precedent/config.toml"), "");
        project.write_all(&NO_EVAL.replace("/docs", &format!("/{name}/docs")));
        project.write(&format!("{name}/src/x.py"), "x = 1\n");
    }
    project.commit("Two workspaces");
    assert!(project.text("check --staged").contains("those of a, b c"));
    for name in ["a", "b c", "a"] {
        project.text(&format!("-C '{name}' init --client generic --git-hooks"));
    }
    let is_refused = |name: &str| {
        project.write(&format!("{name}/src/x.py"), "eval(x)\n");
        let is_refused = git(&project, "commit -qam Evaluate").code != 0;
        project.git("reset -q --hard");
        is_refused
    };
    assert_eq!(["a", "b c"].map(is_refused), [true, true]);
    project.text("-C a disconnect");
    assert_eq!(["a", "b c"].map(is_refused), [false, true]);
    project.text("-C 'b c' disconnect");
    assert!(!project.path(".git/hooks/pre-commit").exists());
}
