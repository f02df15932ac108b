//! Over generated changes, `check --base`, `review`, the editor and the hooks report the same new
//! findings.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::support::seeds;

const FILES: [&str; 2] = ["src/pay.py", "src/limits.py"];
const CODES: [&str; 3] = ["violation", "needs_review", "broken_anchor"];

/// `legacy` already breaks the rule.
const SHOP: &str = "
//- /src/limits.py
LIMIT = 100
UNUSED = 1
//- /src/pay.py
from src.limits import LIMIT
from safe import debit

def _round(cents):
    return cents // 1

def charge(cents):
    return debit(min(_round(cents), LIMIT))

def refund(cents):
    return 0 - cents

def legacy(text):
    eval(text)
    return 'old'

def receipt(order):
    return order.total
";
const RULES: &str = "symbols: [charge, refund]
invariants:
- rule: No eval.
  severity: blocking
  applies_to: [src]
  forbid_pattern: eval($A)";

/// Each applies whichever others do.
const EDITS: [(usize, &str, &str); 12] = [
    (1, "100", "200"),
    (1, "UNUSED = 1", "UNUSED = 2"),
    (0, "from safe", "from lax"),
    (0, "// 1", "// 5"),
    (0, "min(", "max("),
    (0, "0 - cents", "0  -  cents  # back"),
    (0, "def refund(cents)", "def repay(cents, why)"),
    (0, "def legacy", "def ancient"),
    (0, "    return 'old'", "    eval(text)\n    return 'old'"),
    (0, "order.total", "eval(order.total)"),
    (0, "def receipt", "# Printed.\n\n\ndef receipt"),
    (0, "import debit", "import debit, credit"),
];

/// Each as `path:line code`.
type Findings = BTreeSet<String>;

fn of_answer(answer: &Value) -> Findings {
    let all = answer["findings"].as_array().unwrap().iter();
    let text = |it: &Value, key: &str| it[key].as_str().unwrap().to_owned();
    all.filter(|it| it["standing"].is_null())
        .filter(|it| {
            CODES.contains(&&*text(it, "code"))
                && ["error", "warning"].contains(&&*text(it, "severity"))
        })
        .map(|it| format!("{}:{} {}", text(it, "path"), it["line"], text(it, "code")))
        .collect()
}

fn of_hook(project: &Project, event: &str, session: &str, edited: &str) -> Findings {
    let name = if event == "stop" {
        "Stop"
    } else {
        "PostToolUse"
    };
    let payload = json!({"session_id": session, "cwd": project.root(), "hook_event_name": name,
        "tool_name": "Edit", "tool_input": {"file_path": project.path(edited), "old_string": "a", "new_string": "b"}});
    let reply = project
        .run_with_input(&format!("hook {event}"), &payload.to_string())
        .success();
    let pattern = regex::Regex::new(r"((?:src|docs)/\S+:\d+): (?:error|warning)\[(\w+)\]").unwrap();
    let found = pattern.captures_iter(&reply);
    found.map(|it| format!("{} {}", &it[1], &it[2])).collect()
}

/// The editor shows old findings too, so these are all that `check` has without a base.
fn of_editor(project: &Project, texts: &[String; 2]) -> Findings {
    let mut editor = project.editor();
    editor.open(NOTE);
    for (path, text) in FILES.iter().zip(texts) {
        editor.open(path);
        editor.change(path, json!([{"text": text}]), text.clone());
    }
    let mut found = Findings::new();
    for path in [FILES[0], NOTE] {
        // A version of its own makes sure that the answer has seen both edits.
        let text = editor.text(path).to_owned();
        editor.change(path, json!([{"text": text}]), text);
        for it in editor.diagnostics(path) {
            let (code, line) = (
                it["code"].as_str().unwrap(),
                it["range"]["start"]["line"].as_u64().unwrap(),
            );
            // Drift shows on the note's anchor as well as on the code.
            let is_copy = path == NOTE && code == "needs_review";
            if CODES.contains(&code) && it["severity"].as_u64().unwrap() <= 2 && !is_copy {
                found.insert(format!("{path}:{} {code}", line + 1));
            }
        }
    }
    found
}

#[test]
fn every_door_reports_the_same_new_findings() {
    let mut seen = BTreeSet::new();
    for seed in seeds(0..10) {
        let mut random = Rng::with_seed(seed);
        let project = governed(SHOP, RULES, "");
        if random.bool() {
            project.text("confirm adr-7");
            project.commit("Confirm");
        }
        let mut texts = FILES.map(|path| project.read(path));
        for (file, old, new) in EDITS.into_iter().filter(|_| random.u8(..4) == 0) {
            texts[file] = texts[file].replacen(old, new, 1);
        }
        let in_editor = of_editor(&project, &texts);
        for (path, text) in FILES.iter().zip(&texts) {
            project.write(path, text);
        }

        let new = of_answer(&project.json("check --base HEAD"));
        let context = format!("seed {seed}\n{}", project.git("diff"));
        assert_eq!(of_answer(&project.json("review")), new, "review, {context}");
        assert_eq!(
            of_hook(&project, "stop", "end", FILES[0]),
            new,
            "stop, {context}"
        );
        let after_edits = FILES
            .iter()
            .flat_map(|path| of_hook(&project, "post-edit", "edits", path));
        assert_eq!(
            after_edits.collect::<Findings>(),
            new,
            "post-edit, {context}"
        );

        let old_violation = texts[0]
            .lines()
            .position(|it| it.contains("eval(text)"))
            .unwrap()
            + 1;
        let mut standing = new.clone();
        standing.insert(format!("{}:{old_violation} violation", FILES[0]));
        assert_eq!(in_editor, standing, "editor, {context}");
        seen.extend(
            new.iter()
                .map(|it| it.rsplit(' ').next().unwrap().to_owned()),
        );
    }
    assert_eq!(seen.len(), CODES.len(), "the seeds raise only {seen:?}");
}
