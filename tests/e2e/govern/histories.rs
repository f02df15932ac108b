//! Over generated histories, drift equals a simple model of the law of baselines.

use fastrand::Rng;

use super::*;
use crate::support::seeds;

const CHANGES: usize = 9;

/// The number in a function's body, and the value of the constant that it reads.
type Code = (u8, u8);

#[derive(Clone, Default)]
struct Function {
    code: Option<Code>,
    name: String,
    path: String,
    /// As the note writes it, which may lag behind a rename.
    anchor: String,
    baseline: Option<Code>,
    is_recorded: bool,
}

struct History {
    project: Project,
    random: Rng,
    functions: Vec<Function>,
    note_path: String,
    wording: usize,
    formatting: usize,
    /// Makes each new name and path unique.
    counter: usize,
    log: Vec<String>,
}

impl History {
    fn start(seed: u64) -> Self {
        let mut history = Self {
            project: Project::committed("//- /other.py\nx = 0"),
            random: Rng::with_seed(seed),
            functions: vec![Function::default(); 3],
            note_path: NOTE.to_owned(),
            wording: 0,
            formatting: 0,
            counter: 0,
            log: vec![format!("seed {seed}")],
        };
        for at in 0..3 {
            // The last is written after its note.
            let code = (at < 2).then_some((0, 0));
            history.functions[at] = Function {
                name: format!("check{at}"),
                path: format!("src/part{at}.py"),
                baseline: code,
                code,
                ..Function::default()
            };
            history.respell(at);
        }
        history.write();
        history.project.commit("Decide");
        history
    }

    /// One change of a few edits: a commit, or a branch that is merged or squashed.
    fn change(&mut self) {
        let (before, wording) = (self.functions.clone(), self.wording);
        let merge = ["", "", "--no-ff", "--squash"][self.random.usize(..4)];
        self.log.push(format!("change {merge}"));
        if !merge.is_empty() {
            self.project.git("checkout -qB topic");
        }
        for at in 0..3 {
            if !self.functions[at]
                .anchor
                .ends_with(&self.functions[at].name)
            {
                self.respell(at);
            }
        }
        for _ in 0..self.random.usize(1..4) {
            self.edit();
            self.write();
            if !merge.is_empty() {
                self.project.commit("Work");
            }
        }
        if merge.is_empty() {
            self.compare("before the commit");
        } else {
            self.project.git("checkout -q main");
            self.project
                .write("other.py", format!("x = {}\n", self.log.len()));
            self.project.commit("Meanwhile");
            self.project
                .git(&format!("merge -q --no-edit {merge} topic"));
        }
        for (function, before) in self.functions.iter_mut().zip(&before) {
            let was_seen = self.wording != wording && function.code != before.code;
            if function.baseline.is_none() || (was_seen && !function.is_recorded) {
                function.baseline = function.code;
            }
        }
        self.project.commit("Change");
        self.compare("after the commit");
        match self.random.u8(..9) {
            0 => self.confirm(),
            1 => self.rename_alone(),
            _ => {}
        }
    }

    fn edit(&mut self) {
        let (at, kind) = (self.random.usize(..3), self.random.u8(..10));
        self.counter += 1;
        self.log.push(format!("  edit {kind} of {at}"));
        let value = self.random.u8(..3);
        let function = &mut self.functions[at];
        match (kind, &mut function.code) {
            (0 | 1, _) => self.wording += 1,
            (2, _) => self.formatting += 1,
            (3, _) => {
                self.project.remove(&self.note_path);
                let folder = ["docs/adr", "docs/decisions", "doc/adr"][value as usize];
                self.note_path = format!("{folder}/0007-tokens{}.md", self.counter % 2);
            }
            (_, None) => function.code = Some((value, 0)),
            (4..=6, Some(code)) => code.0 = value,
            (7, Some(code)) => code.1 = value,
            (8, _) => {
                self.project.remove(&function.path);
                function.path = format!("lib{}/part{at}.py", self.counter);
                self.respell(at);
            }
            _ => {
                function.name = format!("verify{at}_{}", self.counter);
                self.respell(at);
            }
        }
    }

    /// The note is repaired only by the next change.
    fn rename_alone(&mut self) {
        self.log.push("rename alone".to_owned());
        self.functions[0].name = format!("renamed_{}", self.log.len());
        self.write();
        self.project.commit("Rename");
        self.compare("after a rename");
    }

    fn confirm(&mut self) {
        self.log.push("confirm".to_owned());
        self.project.text("confirm adr-7");
        for function in &mut self.functions {
            (function.baseline, function.is_recorded) = (function.code, function.code.is_some());
        }
        self.project.commit("Confirm");
    }

    fn respell(&mut self, at: usize) {
        let Function {
            name, path, anchor, ..
        } = &mut self.functions[at];
        *anchor = match self.random.u8(..3) {
            0 => name.clone(),
            1 => format!("part{at}.{name}"),
            _ => format!("{path}#{name}"),
        };
    }

    fn write(&self) {
        for (
            at,
            Function {
                code, name, path, ..
            },
        ) in self.functions.iter().enumerate()
        {
            if let Some((number, limit)) = code {
                let body =
                    format!("return token.part{at}.is_valid({number}, LIMIT{at}, strictly=True)");
                let text = format!("LIMIT{at} = {limit}\n\ndef {name}(token):\n    {body}\n");
                self.project.write(path, text);
            }
        }
        let anchors: Vec<_> = self.functions.iter().map(|it| it.anchor.as_str()).collect();
        let (gap, end) = [(" ", "\n"), ("\n", "\r\n"), ("\n\n", "\n")][self.formatting % 3];
        let text = format!(
            "---\nid: adr-7\ntags: [t{}]\nsymbols: [{}]\n---\n# Tokens\n\nEvery token that reaches any of our services is checked{gap}before its claims are read, and it lasts {} minutes at the most.\n",
            self.formatting,
            anchors.join(", "),
            self.wording
        );
        self.project.write(&self.note_path, text.replace('\n', end));
    }

    fn compare(&self, when: &str) {
        let drifted = self
            .functions
            .iter()
            .filter(|it| it.baseline.is_some() && it.code != it.baseline);
        let mut expected: Vec<_> = drifted
            .map(|it| format!("warning needs_review {}:3 {}", it.path, it.name))
            .collect();
        let mut found = findings(&self.project, "check");
        found.retain(|it| it.contains("needs_review") || it.contains("unconfirmed"));
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{when}\n{}", self.log.join("\n"));
    }
}

#[test]
fn drift_equals_the_model_of_the_law() {
    for seed in seeds(0..6) {
        let mut history = History::start(seed);
        (0..CHANGES).for_each(|_| history.change());
    }
}
