//! The law of the live index: after any sequence of edits, renames, deletions and checkouts, every
//! answer equals that of a fresh index of the same text.
//!
//! `languages.rs` runs it for each language, with the templates in that language's cases.
//! `PRECEDENT_TEST_SEEDS=0..100` runs more sequences than the usual few.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::json;

use crate::support::{Editor, McpClient, Output, Project, seeds};

const CONFIG: &str = ".precedent/config.toml";
const STEPS: usize = 18;
const FOLDERS: [&str; 3] = ["one", "two", "one/deep"];
const MODULES: [&str; 3] = ["a", "b", "c"];
const NAMES: [&str; 3] = ["red", "green", "blue"];

/// The path and text of a file, with words in capitals that [`Session::fill`] replaces.
type Template = (&'static str, &'static str);

const NOTE: Template = (
    "docs/decisions/MODULE.md",
    "---
status: STATUS
symbols: [CLASS.METHOD, 'SOURCE#DEFINED']
applies_to: ['FOLDER/**']
\
     invariants:
  - rule: Kept apart
    forbid_import: ['two/**']
    indirect: true
  - rule: In no circle
    no_cycles: true
---
\
     # About DEFINED
`CALLED()` and [[OTHER]].
",
);

pub fn check(templates: &[Template]) {
    let mut crosses_files = false;
    for seed in seeds(0..1) {
        let mut session = Session::start(seed, templates);
        for step in 0..STEPS {
            session.step();
            session.editor.wait_for_index();
            // Asking fills the caches that later steps must invalidate.
            let live = answers(&mut session.agent);
            if step % 3 == 2 {
                session.compare_with_fresh(&live);
                crosses_files = crosses_files || session.has_call_between_files();
            }
        }
    }
    assert!(
        crosses_files,
        "the templates never make one file call another"
    );
}

fn answers(agent: &mut McpClient) -> String {
    let symbols = NAMES.map(|name| ("symbol", json!({"symbol": name})));
    let tables = ["symbols", "edges", "notes", "anchors"]
        .map(|table| ("sql", json!({"query": format!("select * from {table}")})));
    let mut text = String::new();
    for (tool, mut arguments) in symbols
        .into_iter()
        .chain(tables)
        .chain([("check", json!({})), ("review", json!({}))])
    {
        arguments["budget"] = 1_000_000.into();
        let answer = agent
            .try_call(tool, arguments)
            .unwrap_or_else(|error| error);
        assert!(!answer.contains("bug in precedent"), "{answer}");
        text.extend(
            answer
                .split_inclusive('\n')
                .skip_while(|line| line.starts_with("note: ")),
        );
    }
    text
}

struct Session {
    project: Project,
    editor: Editor,
    agent: McpClient,
    random: Rng,
    templates: Vec<Template>,
    /// For each open buffer, the file as it was when the two last agreed.
    origins: BTreeMap<String, Option<String>>,
    history: Vec<String>,
}

impl Session {
    fn start(seed: u64, templates: &[Template]) -> Self {
        let project = Project::committed("");
        let (editor, agent) = (project.editor(), project.mcp());
        let history = vec![format!("seed {seed}")];
        let mut session = Self {
            project,
            editor,
            agent,
            // Each language gets another sequence of steps.
            random: Rng::with_seed(seed << 16 | templates[0].1.len() as u64),
            templates: templates.to_vec(),
            origins: BTreeMap::new(),
            history,
        };
        for branch in ["main", "other"] {
            (0..12).for_each(|_| session.write());
            session.project.git(&format!("checkout -q -B {branch}"));
            session.project.commit(branch);
        }
        session
    }

    fn step(&mut self) {
        let config = fs::read(self.project.path(CONFIG)).ok();
        match self.random.u8(..14) {
            0..=3 => self.write(),
            4..=6 => self.type_into_buffer(),
            7 => self.leave_buffer(),
            8 => self.shell(|session| format!("rm -f {}", session.path())),
            9 => self.shell(|session| {
                let (from, folder) = (session.path(), session.pick(FOLDERS));
                format!("mkdir -p {folder}; mv {from} {folder}/ 2>/dev/null")
            }),
            10 => self.shell(|session| {
                session
                    .pick([
                        "mkdir -p one two; mv one x; mv two one; mv x two",
                        "rm -rf one/deep",
                        "rm -rf two; mkdir two",
                    ])
                    .into()
            }),
            11 => self
                .shell(|session| format!("git checkout -qf {}", session.pick(["main", "other"]))),
            12 => self.shell(|session| {
                session
                    .pick([
                        "git add -A; git commit -qm More",
                        "git add -A",
                        "git reset -q --soft other",
                    ])
                    .into()
            }),
            _ => self.shell(|_| format!("'{}' confirm --all", env!("CARGO_BIN_EXE_precedent"))),
        }
        // What a buffer stood at while it was excluded is not known, so the disk would win.
        if config != fs::read(self.project.path(CONFIG)).ok() {
            std::mem::take(&mut self.origins)
                .keys()
                .for_each(|path| self.editor.close(path));
        }
        for (path, origin) in &mut self.origins {
            let on_disk = fs::read_to_string(self.project.path(path)).ok();
            if on_disk.as_deref() == Some(self.editor.text(path)) {
                *origin = on_disk;
            }
        }
    }

    fn compare_with_fresh(&self, mut live: &str) {
        let copy = Project::new("");
        Output::of(
            self.project
                .program("cp")
                .args(["-a", "."])
                .arg(copy.root()),
            "",
        )
        .success();
        assert_eq!(
            self.project.text("export calls"),
            copy.text("export calls"),
            "{:#?}",
            self.history
        );
        for (path, origin) in &self.origins {
            if fs::read_to_string(copy.path(path)).ok() == *origin {
                copy.write(path, self.editor.text(path));
            }
        }
        fs::remove_dir_all(copy.outside("cache")).unwrap();
        let mut fresh = answers(&mut copy.mcp());
        // Git pairs a staged move by how alike the files on disk are, whatever a buffer holds.
        if !self.origins.is_empty()
            && !self
                .project
                .git("diff HEAD --name-only --diff-filter=R")
                .is_empty()
        {
            fresh.truncate(fresh.rfind("Review of").unwrap());
            live = &live[..live.rfind("Review of").unwrap()];
        }
        let difference = similar::TextDiff::from_lines(fresh.as_str(), live)
            .unified_diff()
            .to_string();
        assert!(
            difference.is_empty(),
            "{}\n{difference}",
            self.history.join("\n")
        );
    }

    fn has_call_between_files(&self) -> bool {
        let calls = self.project.text("export calls");
        calls
            .lines()
            .any(|it| it.split('\t').next() != it.split('\t').nth(2))
    }

    fn write(&mut self) {
        let (path, text) = match self.random.u8(..8) {
            0 => (
                CONFIG.into(),
                format!("exclude = '{}'", self.pick(["deep/", "b.*", "none"])),
            ),
            _ => {
                let path = self.path();
                let text = self.text_for(&path);
                (path, text)
            }
        };
        self.history.push(format!("write {path}: {text:?}"));
        self.project.write(&path, text);
    }

    fn type_into_buffer(&mut self) {
        let open = self
            .random
            .choice(self.origins.keys().cloned())
            .filter(|_| self.random.bool());
        let path = open.unwrap_or_else(|| self.path());
        if !self.origins.contains_key(&path) {
            let on_disk = fs::read_to_string(self.project.path(&path)).ok();
            self.editor
                .open_text(&path, on_disk.as_deref().unwrap_or_default());
            self.origins.insert(path.clone(), on_disk);
        }
        let (old, new) = (self.editor.text(&path).to_owned(), self.text_for(&path));
        let shared = old
            .bytes()
            .zip(new.bytes())
            .take_while(|(old, new)| old == new)
            .count();
        self.history.push(format!("type {path}: {new:?}"));
        let before = &old[..shared];
        let start = json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len()});
        let change = json!([{"range": {"start": start, "end": {"line": 999, "character": 0}}, "text": new[shared..]}]);
        self.editor.change(&path, change, new);
    }

    fn leave_buffer(&mut self) {
        let Some(path) = self.random.choice(self.origins.keys().cloned()) else {
            return;
        };
        if self.random.bool() {
            self.history.push(format!("save {path}"));
            fs::create_dir_all(self.project.path(&path).parent().unwrap()).unwrap();
            self.editor.save(&path);
        } else {
            self.history.push(format!("close {path}"));
            self.editor.close(&path);
            self.origins.remove(&path);
        }
    }

    /// Runs a script, which may well fail: its file may be gone, or there may be nothing to commit.
    fn shell(&mut self, script: impl FnOnce(&mut Self) -> String) {
        let script = script(self);
        Output::of(self.project.program("sh").args(["-c", &script]), "");
        self.history.push(script);
    }

    fn pick<const N: usize>(&mut self, choices: [&'static str; N]) -> &'static str {
        choices[self.random.usize(..N)]
    }

    fn path(&mut self) -> String {
        let (path, _) = match self.random.u8(..7) {
            0 => NOTE,
            1..=3 => self.templates[0],
            _ => *self.random.choice(&self.templates).unwrap(),
        };
        self.fill(path)
    }

    fn text_for(&mut self, path: &str) -> String {
        let name = path.rsplit('/').next().unwrap();
        let module = name.split('.').next().unwrap();
        let fits = |it: &&Template| it.0.replace("MODULE", module).rsplit('/').next() == Some(name);
        let fitting: Vec<_> = self.templates.iter().chain([&NOTE]).filter(fits).collect();
        let text = self.random.choice(fitting).unwrap().1;
        self.fill(
            &text
                .replace("SOURCE", self.templates[0].0)
                .replace("MODULE", module),
        )
    }

    /// Few names in many arrangements, so that one file's edit often changes another's edges.
    fn fill(&mut self, template: &str) -> String {
        let mut words = vec![
            ("FOLDER", self.pick(FOLDERS)),
            ("PACKAGE", self.pick(["one", "two", "one.deep", ""])),
            ("MODULE", self.pick(MODULES)),
            ("OTHER", self.pick(MODULES)),
            ("CLASS", self.pick(["Cart", "Order"])),
            ("BASE", self.pick(["Cart", "Order", "Other"])),
            ("NUMBER", self.pick(["0", "1", "2"])),
            ("STATUS", self.pick(["accepted", "accepted", "rejected"])),
        ];
        words.extend(["IMPORTED", "DEFINED", "CALLED", "METHOD"].map(|it| (it, self.pick(NAMES))));
        let replace = |text: String, (word, choice)| text.replace::<&str>(word, choice);
        words.into_iter().fold(template.to_owned(), replace)
    }
}
