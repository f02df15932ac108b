//! The property that an edit through the tool keeps every byte that it does not mean to change.

mod shapes;

use fastrand::Rng;
use serde_json::{Value, json};

use self::shapes::{PROJECT, Part, SHAPES, Shape};
use crate::support::{McpClient, Project};

const WORDS: &[&str] = &[
    "plain",
    "yes",
    "a: b",
    "# not a comment",
    "it's \"quoted\"",
    "12.50",
    "- dash",
    "*star",
    "naïve 🙂",
    "a, b",
    "back\\slash",
];

struct Edit {
    /// The part that it may touch.
    part: &'static str,
    arguments: Value,
    /// SQL that is true of the note `n` afterwards.
    outcome: String,
}

fn edit(rng: &mut Rng, shape: &Shape) -> Edit {
    let is_node = shape.path.starts_with("core/");
    let words = WORDS[rng.usize(..WORDS.len())];
    let quoted = format!("'{}'", words.replace('\'', "''"));
    let exists = |view: &str, test: &str| {
        format!("exists (select 1 from {view} where note = n.id and {test})")
    };
    let anchor = |name: &str| exists("anchors", &format!("anchor = '{name}'"));
    let (part, mut arguments, outcome) = match rng.usize(..8) {
        0 => (
            "status",
            json!({"action": "set", "key": "status", "value": "deprecated"}),
            "status = 'deprecated'".to_owned(),
        ),
        1 => (
            "owner",
            json!({"action": "set", "key": "owner", "value": words}),
            format!("coalesce(fields ->> 'owner', fields ->> 'Owner') = {quoted}"),
        ),
        2 => (
            "symbols",
            json!({"action": "set", "key": "symbols", "value": ["g", "h"]}),
            format!(
                "{} and {} and not {}",
                anchor("g"),
                anchor("h"),
                anchor("f")
            ),
        ),
        3 => (
            "symbols",
            json!({"action": "set", "key": "symbols", "value": "g", "add": true}),
            anchor("g"),
        ),
        4 => (
            "edges",
            json!({"action": "link", "relation": "mitigates", "target": "b"}),
            exists("relations", "type = 'mitigates' and target = 'B'"),
        ),
        // A node has no list of invariants.
        5 if !is_node => (
            "invariants",
            json!({"action": "set", "key": "invariants", "value": words, "add": true}),
            exists("invariants", &format!("rule = {quoted}")),
        ),
        6 => (
            "Context",
            json!({"action": "replace", "section": "context", "text": "New\nwords."}),
            "body like '%words.%' and body not like '%Why.%'".to_owned(),
        ),
        _ => (
            "Context",
            json!({"action": "append", "section": "Context", "text": "New\nwords."}),
            "body like '%words.%'".to_owned(),
        ),
    };
    arguments["note"] = shape.id.into();
    Edit {
        part,
        arguments,
        outcome,
    }
}

/// The note as one editor or another would save it.
fn saved(mut parts: Vec<Part>, rng: &mut Rng) -> Vec<Part> {
    parts.retain(|(_, text)| !text.is_empty());
    if rng.bool()
        && let Some((_, last)) = parts.last_mut()
    {
        last.pop();
    }
    if rng.bool() {
        (parts.iter_mut()).for_each(|(_, text)| *text = text.replace('\n', "\r\n"));
    }
    if rng.bool() {
        parts.insert(0, ("kept", "\u{feff}".to_owned()));
    }
    parts
}

fn joined(parts: &[Part]) -> String {
    parts.iter().map(|(_, text)| text.as_str()).collect()
}

/// Whether `after` is `before` with text put in at one place.
fn is_insertion(before: &str, after: &str) -> bool {
    let same = before
        .bytes()
        .zip(after.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    after.as_bytes()[same..].ends_with(&before.as_bytes()[same..])
}

fn keeps_the_rest(parts: &[Part], edit: &Edit, after: &str) -> bool {
    let Some(at) = parts.iter().position(|&(name, _)| name == edit.part) else {
        return is_insertion(&joined(parts), after);
    };
    let rest = after.strip_prefix(&joined(&parts[..at]));
    let Some(new) = rest.and_then(|rest| rest.strip_suffix(&joined(&parts[at + 1..]))) else {
        return false;
    };
    let (old, mut new) = (&parts[at].1, new.chars());
    let only_adds = edit.arguments["add"] == true
        || ["link", "append"].contains(&edit.arguments["action"].as_str().unwrap());
    let is_empty_value = ["[]", "{}", "_(none)_"].iter().any(|it| old.contains(it));
    !only_adds || is_empty_value || old.chars().all(|kept| new.any(|it| it == kept))
}

fn holds(agent: &mut McpClient, id: &str, outcome: &str) -> bool {
    let query = format!("select count(*) found from notes n where id = '{id}' and {outcome}");
    agent.call("sql", json!({"query": query})) == "found\n1\n"
}

#[test]
fn an_edit_keeps_every_other_byte() {
    let project = Project::new(PROJECT);
    let mut agent = project.mcp();
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(490, |rounds| rounds.parse().unwrap());
    for (seed, shape) in (0..rounds).zip(SHAPES.iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let parts = saved((shape.draw)(&mut rng), &mut rng);
        let before = joined(&parts);
        project.write(shape.path, &before);

        let edit = edit(&mut rng, shape);
        let reply = agent.try_call("record", edit.arguments.clone());
        let after = project.read(shape.path);
        let context = format!(
            "seed {seed}: {}\n{reply:?}\n{before}\n=>\n{after}",
            edit.arguments
        );
        assert!(
            reply.is_ok() && keeps_the_rest(&parts, &edit, &after),
            "{context}"
        );
        let has_bare_line_feed = |text: &str| text.replace("\r\n", "").contains('\n');
        assert_eq!(
            has_bare_line_feed(&after),
            has_bare_line_feed(&before),
            "{context}"
        );
        assert!(holds(&mut agent, shape.id, &edit.outcome), "{context}");
    }
}
