//! Mangled code, templates and data files crash no command, whatever reads them.
//!
//! The tests of languages, routes and data files run it on their own fixtures.

use fastrand::Rng;

use crate::support::{Project, mangle, seeds};

#[rustfmt::skip] // A table.
const PIECES: &[&str] = &[
    "", "\n", "\r\n", "\t", " ", "(", ")", "[", "]", "{", "}", "<", ">", "</", "/>", "{{", "}}", "<%", "%>",
    "<script>", "</script>", "<!--", "---\n", "\"", "'", "`", "\\", "/", "/*", "//", "--", "#", "#if ",
    "#define ", "$", "${", "$$", "@", "!", "!(", "?", "*", "&", "|", "=", "=>", "->", ":", "::", ";", ",",
    ".", "é", "🙂", "\u{feff}", "\u{a0}", "\u{2028}",
];

const NOTE: &str = "---
applies_to: ['**']
drift: warning
symbols: [ANCHORS]
invariants:
- {rule: a, forbid_pattern: '$F($A)'}
- {rule: b, only_import: [nothing]}
- {rule: c, no_cycles: true}
---
# Everything is governed
";

/// Commits the project under a note that has `anchors`, and mangles its other files once for each seed.
pub fn check(project: &Project, anchors: &str) {
    project.git("init -q");
    project.git("add -A");
    let listed = project.git("ls-files");
    let files = Vec::from_iter(listed.lines().map(|it| (it, project.read(it))));
    project.write("docs/decisions/all.md", NOTE.replace("ANCHORS", anchors));
    project.commit("Start");
    for seed in seeds(0..1) {
        let mut random = Rng::with_seed(seed);
        for (path, text) in &files {
            project.write(path, mangle(text, PIECES, &mut random));
        }
        for command in ["review --all", "check", "status", "export graph"] {
            let output = project.run(command);
            let said = [&*output.stdout, &*output.stderr].concat();
            assert!(
                output.code <= 1
                    && !said.contains("panicked")
                    && !said.contains("bug in precedent"),
                "seed {seed}, {command}: {}",
                output.stderr
            );
        }
    }
}
