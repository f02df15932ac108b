//! The cases of every language serve as code to edit.

use regex::{Captures, Regex};

use super::*;
use crate::syntax::{NameId, Names, extract};

#[test]
fn facts_after_edits_equal_fresh_facts() {
    let mut random = fastrand::Rng::with_seed(7);
    let name = Regex::new(r"NameId\((\d+)\)").unwrap();
    let spelled = |mut facts: FileFacts| {
        let names: Names = std::mem::take(&mut facts.names);
        let spell = |id: &Captures| names.text(NameId(id[1].parse().unwrap())).to_owned();
        name.replace_all(&format!("{facts:?}"), spell).into_owned()
    };
    let mut compared = 0;
    for (language, code) in cases() {
        let mut parsed = Parsed::new(language, &code).unwrap();
        for _ in 0..6 {
            for text in [edited(&code, &mut random), code.clone()] {
                parsed.update(&text).unwrap();
                let kept = parsed.facts(&text.as_str().into());
                let fresh = extract(language, &text).unwrap();
                if fresh.syntax_errors == 0 {
                    assert_eq!(spelled(kept), spelled(fresh), "{text}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 500);
}

#[test]
fn an_edit_in_one_body_builds_on_the_last_facts() {
    let before: Arc<str> = "def a():\n    one()\ndef b():\n    two()\n".into();
    let after: Arc<str> = before.replace("one()", "other()").into();
    let mut parsed = Parsed::new(Language::of_path("a.py").unwrap(), &before).unwrap();
    parsed.facts(&before);
    parsed.update(&after).unwrap();
    // Only a lowering that builds on the last one can still know the old name.
    let names = parsed.facts(&after).names;
    assert!(names.find(crate::syntax::Name::of("one")).is_some());
}

#[test]
fn an_excerpt_calls_only_broken_text_broken() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut broken = 0;
    for (language, code) in cases().into_iter().step_by(5) {
        let code = code.repeat(16_000 / code.len() + 1);
        let parsed = Parsed::new(language, &code).unwrap();
        for _ in 0..4 {
            let text = edited(&code, &mut random);
            if parsed.is_broken_by(&text) {
                let mut whole = parsed.clone();
                whole.update(&text).unwrap();
                assert!(whole.tree().root_node().has_error(), "{text}");
                broken += 1;
            }
        }
    }
    assert!(broken > 20, "{broken}");
}

fn cases() -> Vec<(Language, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/languages");
    let mut paths: Vec<_> = (std::fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        let page = std::fs::read_to_string(path).unwrap();
        let blocks = page.split("```").skip(1).step_by(2);
        cases.extend(blocks.filter_map(|block| {
            let (info, code) = block.split_once('\n')?;
            Some((Language::of_path(info)?, code.to_owned()))
        }));
    }
    cases
}

/// A key press somewhere, or one line in place of another or above it.
fn edited(code: &str, random: &mut fastrand::Rng) -> String {
    if random.bool() {
        let mut lines: Vec<_> = code.split_inclusive('\n').collect();
        let (at, line) = (random.usize(..lines.len()), *random.choice(&lines).unwrap());
        lines.splice(at..at + random.usize(..2), [line]);
        return lines.concat();
    }
    let at = random.usize(..code.len());
    let typed = random.choice(["x", " ", "\n", "(", "\"", "}", "// "]);
    let rest = &code[(at + random.usize(..3)).min(code.len())..];
    format!("{}{}{rest}", &code[..at], typed.unwrap())
}
