//! The files that are indexed are those that git lists.

use std::collections::BTreeSet;
use std::fs;

use crate::support::Project;

const FOLDERS: [&str; 6] = ["", "a/", "a/b/", "a/b/a/", "Build/", "{a,b}/"];
const FILES: [&str; 9] = [
    "a.py", "b.py", "A1.py", "{a,b}.py", "[a].py", "!a.py", "#b.py", "$a b.py", "é.py",
];
/// `a**/` is left out: git lets it match slashes, against its own manual.
#[rustfmt::skip]
const NAMES: [&str; 31] = [
    "a", "b", "build", "*", "**", "*.py", "*.PY", "a.py", "?.py", "??.py", "a*", "**.py", "{a,b}", "{a,b}.py",
    "*.{py,js}", "{a", "[ab].py", "[!a].py", "[^b]*", "[a-b]", "[a", "\\[a].py", "[[]a]*", "*[[:digit:]].py",
    "[[:upper:]]*", "\\!a.py", "\\#b.py", "#b.py", "$a\\ b.py", "a\\", "é*",
];

fn rule_file(random: &mut fastrand::Rng) -> String {
    let line = |random: &mut fastrand::Rng| {
        let names =
            (0..random.choice([1, 1, 2, 3]).unwrap()).map(|_| NAMES[random.usize(..NAMES.len())]);
        let names = names.collect::<Vec<_>>().join("/");
        let start = random.choice(["", "", "", "!", "!", "/", "!/"]).unwrap();
        let end = random
            .choice(["\n", "\n", "\n", "/\n", "  \n", "\r\n"])
            .unwrap();
        format!("{start}{names}{end}")
    };
    let mark = random.choice(["", "", "\u{feff}"]).unwrap();
    (0..random.usize(..5)).fold(mark.to_owned(), |file, _| file + &line(random))
}

#[test]
fn generated_rules_leave_out_what_git_leaves_out() {
    let project = Project::new("");
    project.git("init -q");
    for path in FOLDERS
        .iter()
        .flat_map(|folder| FILES.map(|file| format!("{folder}{file}")))
    {
        project.write(&path, "def f():\n    f()\n");
    }
    project.git("add a/b/b.py Build/a.py");
    let mut sizes = BTreeSet::new();
    for seed in 0..60 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (setting, location) =
            [("~/ignored", "home/ignored"), ("../ignored", "ignored")][random.usize(..2)];
        project.git(&format!("config core.excludesFile {setting}"));
        project.git(&format!("config core.ignoreCase {}", random.bool()));
        fs::write(project.outside(location), rule_file(random)).unwrap();
        for file in [
            ".gitignore",
            "a/.gitignore",
            "a/b/.gitignore",
            ".git/info/exclude",
        ] {
            project.write(file, rule_file(random));
        }
        let listed = project.git("ls-files -z --cached --others --exclude-standard *.py");
        let listed: BTreeSet<_> = listed.split_terminator('\0').collect();
        let calls = project.text("export calls");
        let indexed: BTreeSet<_> = calls
            .lines()
            .filter_map(|row| row.split('\t').next())
            .collect();
        assert_eq!(indexed, listed, "seed {seed}");
        sizes.insert(listed.len());
    }
    assert!(
        sizes.len() > 10,
        "the rules leave out too little or too much: {sizes:?}"
    );
}

#[test]
fn a_change_of_git_config_is_seen_by_a_server() {
    let project = Project::committed("//- /a.py\ndef f(): ...");
    project.write_all("//- /Built.py\nfrom a import f\nf()\n//- /.gitignore\nbuilt.py");
    project.git("config core.ignoreCase false");
    let mut agent = project.mcp();
    let mut is_indexed = || {
        let answer = agent.call("symbol", serde_json::json!({"symbol": "f"}));
        answer.contains("Built.py")
    };
    assert!(is_indexed());
    project.git("config core.ignoreCase true");
    assert!(!is_indexed());
}
