//! Completion in notes.

use super::*;

const DRAFT: &str = "docs/decisions/0008-draft.md";

/// Opens `text` as a note, and gives what the line at `$0` would be after each item, in order.
fn completed(editor: &mut Editor, text: &str) -> Vec<String> {
    editor.open_text(DRAFT, &text.replace("$0", ""));
    let mut found = editor.request("textDocument/completion", editor.at(DRAFT, text));
    let line = text
        .lines()
        .find(|line| line.contains("$0"))
        .unwrap()
        .replace("$0", "");
    let apply = |item: &Value| {
        let [start, end] = ["start", "end"]
            .map(|it| item["textEdit"]["range"][it]["character"].as_u64().unwrap() as usize);
        [
            &line[..start],
            item["textEdit"]["newText"].as_str().unwrap(),
            &line[end..],
        ]
        .concat()
    };
    list(found.get_mut("items").map(Value::take).unwrap_or_default())
        .iter()
        .map(apply)
        .collect()
}

/// Checks each text, as frontmatter or as prose, with both kinds of line end.
#[track_caller]
fn check(frame: &str, cases: &[(&str, &[&str])]) {
    let project = shop_with(
        "//- /web/[id]/page.ts\nexport class Cart {\n  recharge() {}\n}\n//- /docs/notes/twice.md\n---\nid: inc-0001\n---\n# Charged twice\n",
    );
    let mut editor = project.editor();
    for line_end in ["\n", "\r\n"] {
        for (text, expected) in cases {
            let note = frame.replace("{}", text).replace('\n', line_end);
            assert_eq!(completed(&mut editor, &note), *expected, "{note}");
        }
    }
}

const FRONTMATTER: &str = "---\n{}\n---\n# Draft\n";
const PROSE: &str = "---\nstatus: proposed\n---\n# Draft\n\n{}\n";

#[test]
fn keys_depend_on_where_they_stand() {
    check(
        FRONTMATTER,
        &[
            ("s$0", &["summary: ", "status: ", "symbols: "]),
            ("s$0\nstatus: accepted", &["summary: ", "symbols: "]),
            ("invariants:\n  - ru$0", &["  - rule: "]),
            (
                "invariants:\n- rule: Once.\n  forbid$0",
                &["  forbid_import: ", "  forbid_pattern: ", "  forbid_text: "],
            ),
            ("invariants:\n  - A plain sentence has s$0", &[]),
            (
                "edges:\n  super$0",
                &["  supersedes: ", "  superseded_by: "],
            ),
            ("inv$0", &["invariants:"]),
            ("# s$0", &[]),
        ],
    );
}

#[test]
fn values_come_from_the_keys_vocabulary() {
    check(
        FRONTMATTER,
        &[
            ("status: Pro$0", &["status: proposed"]),
            ("kind: in$0", &["kind: incident", "kind: invariant"]),
            (
                "drift: $0",
                &["drift: off", "drift: info", "drift: warning"],
            ),
            (
                "invariants:\n  - rule: Once.\n    severity: b$0",
                &["    severity: blocking"],
            ),
            ("title: cha$0", &[]),
        ],
    );
}

#[test]
fn symbols_are_found_by_any_part_and_written_in_full() {
    check(
        FRONTMATTER,
        &[
            (
                "symbols: [charge$0]",
                &[
                    "symbols: [shop/pay.py#charge]",
                    "symbols: [\"web/[id]/page.ts#Cart.recharge\"]",
                ],
            ),
            (
                "symbols: [charge, REFU$0",
                &["symbols: [charge, shop/pay.py#refund"],
            ),
            (
                "symbols:\n  - checko$0",
                &[
                    "  - shop/orders.py#checkout",
                    "  - tests/test_orders.py#test_checkout",
                ],
            ),
            (
                "symbols:\n- \"Cart::re$0\"",
                &["- \"web/[id]/page.ts#Cart.recharge\""],
            ),
            (
                "symbols: [\n  charge,\n  rene$0\n]",
                &["  shop/orders.py#renew"],
            ),
            ("symbols: [shop/p$0]", &["symbols: [shop/pay.py]"]),
            (
                "symbols: [shop/pay.py#$0]",
                &[
                    "symbols: [shop/pay.py#charge]",
                    "symbols: [shop/pay.py#refund]",
                ],
            ),
            (
                "invariants:\n  - rule: Once.\n    must_call: refu$0",
                &["    must_call: shop/pay.py#refund"],
            ),
            ("symbols: [charge]$0", &[]),
            (
                "symbols: [shop/pay.py#charge, re$0]",
                &[
                    "symbols: [shop/pay.py#charge, shop/pay.py#refund]",
                    "symbols: [shop/pay.py#charge, shop/orders.py#renew]",
                    "symbols: [shop/pay.py#charge, \"web/[id]/page.ts#Cart.recharge\"]",
                ],
            ),
        ],
    );
}

#[test]
fn paths_go_a_folder_at_a_time_or_by_name() {
    check(
        FRONTMATTER,
        &[
            ("applies_to: [sh$0]", &["applies_to: [shop/]"]),
            (
                "applies_to: [shop/$0]",
                &[
                    "applies_to: [shop/**]",
                    "applies_to: [shop/orders.py]",
                    "applies_to: [shop/pay.py]",
                ],
            ),
            (
                "applies_to: [\"!shop/o$0\"]",
                &["applies_to: [\"!shop/orders.py\"]"],
            ),
            ("applies_to:\n  - pay$0", &["  - shop/pay.py"]),
            ("applies_to: [../$0]", &[]),
        ],
    );
}

#[test]
fn notes_are_found_by_id_or_title() {
    check(
        FRONTMATTER,
        &[("edges:\n  mitigates: [inc$0]", &["  mitigates: [inc-0001]"])],
    );
    check(
        PROSE,
        &[
            ("See [[adr$0", &["See [[0007-never-retry]]"]),
            ("See [[charged tw$0]].", &["See [[inc-0001]]."]),
            ("See [[inc-0001]] or$0", &[]),
            ("[the rule](0007$0)", &["[the rule](0007-never-retry.md)"]),
            (
                "[the incident](../notes/$0)",
                &["[the incident](../notes/twice.md)"],
            ),
        ],
    );
}

#[test]
fn prose_completes_mentions_and_relations_but_not_sentences() {
    check(
        PROSE,
        &[
            ("Call `refu$0", &["Call `refund()`"]),
            (
                "Call `charge()` or `Car$0`.",
                &[
                    "Call `charge()` or `Cart`.",
                    "Call `charge()` or `Cart.recharge()`.",
                ],
            ),
            ("In `shop/o$0`", &["In `shop/orders.py`"]),
            ("- mitig$0", &["- mitigates:: ", "- mitigated_by:: "]),
            ("mi$0", &[]),
            ("This mitig$0", &[]),
            ("```\n`refu$0\n```", &[]),
        ],
    );
}

#[test]
fn completing_in_the_middle_of_a_word_replaces_all_of_it() {
    check(
        FRONTMATTER,
        &[
            ("status: pro$0psed", &["status: proposed"]),
            ("stat$0us: accepted", &["status: accepted"]),
            ("inv$0ariants:", &["invariants:"]),
            (
                "symbols: [refu$0nd, renew]",
                &["symbols: [shop/pay.py#refund, renew]"],
            ),
            (
                "symbols: [\"refu$0nd\"]",
                &["symbols: [\"shop/pay.py#refund\"]"],
            ),
            (
                "symbols: [shop/p$0y.py#refund]",
                &["symbols: [shop/pay.py#refund]"],
            ),
            ("applies_to: [sh$0p/pay.py]", &["applies_to: [shop/pay.py]"]),
        ],
    );
    check(
        PROSE,
        &[
            ("Call `refu$0nd()`.", &["Call `refund()`."]),
            ("Call `refu$0nd.", &["Call `refund()`."]),
            ("See [[inc$0-9]].", &["See [[inc-0001]]."]),
        ],
    );
}

#[test]
fn a_space_brings_suggestions_for_a_value_and_never_in_a_sentence() {
    let project = shop();
    let completion = json!({"completion": {"dynamicRegistration": true}});
    let mut editor = project.editor_with(json!({"capabilities": {"textDocument": completion}}));
    let asked = editor.wait_for("client/registerCapability", |_| true);
    let triggers = list(asked["registrations"][0]["registerOptions"]["triggerCharacters"].clone());
    assert!(triggers.contains(&json!(" ")) && triggers.contains(&json!("i")));
    editor.open_text(DRAFT, "---\nstatus: \n---\n# Draft\n\n- \n");
    for (place, has_items) in [("status: $0", true), ("\n- $0", false)] {
        let mut at = editor.at(DRAFT, place);
        at["context"] = json!({"triggerKind": 2, "triggerCharacter": " "});
        assert_eq!(
            editor.request("textDocument/completion", at).is_object(),
            has_items
        );
    }
}

#[test]
fn accepting_a_key_with_values_or_a_folder_suggests_again() {
    let project = shop();
    let mut editor = project.editor_with(with_commands(&["editor.action.triggerSuggest"]));
    for (line, leads_on) in [
        ("invariants:\n  - sev$0", true),
        ("applies_to: [sh$0]", true),
        ("invariants:\n  - sev$0erity: blocking", false),
        ("summ$0", false),
        ("status: pro$0", false),
    ] {
        let text = FRONTMATTER.replace("{}", line);
        editor.open_text(DRAFT, &text.replace("$0", ""));
        let found = editor.request("textDocument/completion", editor.at(DRAFT, &text));
        let item = &found["items"][0];
        assert!(item.is_object(), "{line}");
        assert_eq!(
            item["command"]["command"] == "editor.action.triggerSuggest",
            leads_on,
            "{line}"
        );
    }
}
