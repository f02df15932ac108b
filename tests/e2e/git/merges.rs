//! A merge in progress, and the index of a commit in progress.

use super::{NO_EVAL, findings};
use crate::support::{Output, Project};

#[test]
fn a_merge_in_progress_is_judged_as_its_commit_will_be() {
    let project = Project::committed(&format!("{NO_EVAL}//- /src/both.py\nx = 1"));
    project.git("branch feature");
    project.write_all("//- /src/theirs.py\neval(theirs)\n//- /src/both.py\nx = 2");
    project.commit("Theirs");
    project.git("checkout -q feature");
    project.write_all("//- /src/ours.py\neval(ours)\n//- /src/both.py\nx = 3");
    project.commit("Ours");
    assert_eq!(
        Output::of(project.program("git").args(["merge", "main"]), "").code,
        1
    );

    let ours = ["violation src/ours.py"];
    assert!(
        project
            .error("review --staged")
            .contains("src/both.py: has a merge conflict")
    );
    project.write("src/both.py", "x = 4\n");
    assert_eq!(findings(&project, "--base main"), ours);
    project.commit("Merge");
    assert_eq!(findings(&project, "--base main"), ours);
}

#[cfg(unix)]
#[test]
fn the_index_of_a_commit_hook_counts_however_it_is_spelt() {
    let mut project = Project::committed(&format!("{NO_EVAL}//- /src/a.py\nx = 1"));
    let link = project.outside("link");
    std::os::unix::fs::symlink(project.root(), &link).unwrap();
    let other = Project::committed("//- /b.py");
    project.write("src/a.py", "eval(a)\n");
    for (index, is_ours) in [
        (link.join(".git/next-index"), true),
        (".git/next-index".into(), true),
        (project.outside("index"), true),
        (other.path(".git/index"), false),
    ] {
        project.env = vec![("GIT_INDEX_FILE", index.into())];
        if is_ours {
            project.git("add -A");
        }
        let review = project.json("review --staged").to_string();
        assert_eq!(review.contains("violation"), is_ours, "{:?}", project.env);
    }
}
