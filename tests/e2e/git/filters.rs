//! Files whose form on disk is not that of their blob.

use super::findings;
use crate::support::Project;

const WATCHED: &str = "
//- /docs/decisions/data.md
---
drift: warning
applies_to: ['data/*']
---
# Data
//- /main.py
x = 1
";
const CONTENT: &str = "hello\n";
/// What `git lfs pointer` prints for `CONTENT`.
const POINTER: &str = "version https://git-lfs.github.com/spec/v1
oid sha256:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03
size 6
";
const IN_LFS: &str = "[attr]big filter=lfs -text\ndata/my[[:space:]]* big\n";

#[test]
fn ident_is_no_change() {
    let project = Project::committed(&format!(
        "{WATCHED}
//- /.gitattributes
data/* ident
//- /data/query.txt
-- $Id$
select 1
//- /data/version.py
\"\"\"Is $Id$.\"\"\"
VERSION = '$Id$'
//- /data/version.c
static char id[] = \"@(#) $Id$\";
"
    ));
    let clone = project.cloned("");
    assert!(clone.read("data/version.py").contains("$Id: "));
    assert_eq!(findings(&clone, ""), [""; 0]);

    clone.replace("data/query.txt", "select 1", "select 2");
    assert_eq!(findings(&clone, ""), ["needs_review data/query.txt"]);
    clone.text("confirm --all");
    clone.commit("Confirm");
    assert_eq!(findings(&clone.cloned(""), ""), [""; 0]);
}

#[test]
fn a_file_in_lfs_is_the_same_with_or_without_its_content() {
    for path in ["data/my model.bin", "data/my generated.py"] {
        let project = Project::new(WATCHED);
        project.write(".gitattributes", IN_LFS);
        project.write(path, POINTER);
        project.git("init -q");
        project.commit("Start");
        let answers = || ["check", "review"].map(|line| project.json(line));
        let without_content = answers();
        project.write(path, CONTENT);
        assert_eq!(answers(), without_content);
        assert_eq!(findings(&project, ""), [""; 0]);
        let mut editor = project.editor();
        editor.open(path);
        let shown = editor.diagnostics(path);
        assert!(
            shown.iter().all(|it| it["code"] != "needs_review"),
            "{shown:?}"
        );

        project.text("confirm --all");
        project.write(path, POINTER);
        assert_eq!(findings(&project, ""), [""; 0]);
        project.write(path, vec![b'x'; 5 << 20]);
        assert_eq!(findings(&project, ""), [format!("needs_review {path}")]);
    }
}

#[test]
fn moving_a_file_into_lfs_is_no_change() {
    let project = Project::committed(&format!("{WATCHED}//- /data/my model.bin\n{CONTENT}"));
    project.write(".gitattributes", IN_LFS);
    project.write("data/my model.bin", POINTER);
    project.commit("Use LFS");
    assert_eq!(findings(&project, ""), [""; 0]);
}

#[test]
fn a_record_of_the_form_on_disk_stays_valid() {
    // The first release wrote this, with the LFS content present and `$Id$` expanded.
    let record = "precedent-review 1

data/m.bin\tdata/m.bin\t-\t8e4c7c1b99dbfd50e7a95185\t8e4c7c1b99dbfd50e7a95185\t1\tfa61e1ef71c9908c0926776a4aa3504b3a27f159\t-

data/q.txt\tdata/q.txt\t-\t0cbe40241eb6e77c71bc3ba5\t0cbe40241eb6e77c71bc3ba5\t1\t055c8729cdcc372500a08db659c045e16c4409fb\t-
";
    let project = Project::committed(&format!(
        "//- /.gitattributes
*.bin filter=lfs
*.txt ident
//- /data/m.bin
{POINTER}//- /data/q.txt
$Id$
//- /docs/decisions/0001-d.md
---
drift: warning
applies_to: [data/m.bin, data/q.txt]
---
# Data
//- /.precedent/reviewed/docs/decisions/0001-d.md.review
{record}"
    ));
    let clone = project.cloned("--depth 1");
    assert_eq!(findings(&clone, ""), [""; 0]);
    clone.write("data/m.bin", CONTENT);
    assert_eq!(findings(&clone, ""), [""; 0]);
    clone.write("data/m.bin", "other\n");
    assert_eq!(findings(&clone, ""), ["needs_review data/m.bin"]);
}

#[cfg(unix)]
#[test]
fn no_filter_or_hook_of_the_repository_runs() {
    let origin = Project::committed(crate::support::CHARGE_ONCE);
    origin.write(".gitattributes", "*.py filter=a=b.C\n*.md filter=long\n");
    origin.replace("pay.py", "1", "2");
    origin.commit("Change");
    let project = origin.cloned("--filter=blob:none");
    let spy = super::script(&project, "spy", "touch \"$HOME/ran\"; cat");
    for key in ["a=b.C.clean", "a=b.C.smudge", "long.process"] {
        project.git(&format!("config filter.{key} {}", spy.display()));
    }
    project.git("config filter.a=b.C.required true");
    for hook in ["reference-transaction", "post-index-change", "pre-auto-gc"] {
        std::fs::copy(&spy, project.path(&format!(".git/hooks/{hook}"))).unwrap();
    }
    project.replace("pay.py", "2", "3");
    project.replace("docs/decisions/once.md", "once", "once");
    for line in [
        "check --base HEAD~1",
        "review",
        "review --staged",
        "confirm --all",
    ] {
        project.json(line);
    }
    assert!(!project.outside("home/ran").exists());
    project.git("hash-object pay.py");
    assert!(project.outside("home/ran").exists());
}
