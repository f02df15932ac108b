//! Hovers, lenses and code actions in source files.

use expect_test::expect;
use serde_json::json;

use super::*;

#[test]
fn hover_shows_the_decision_on_a_definition_and_on_a_call() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.open(ORDERS);
    let on_call = editor.hover(ORDERS, "cha$0rge(card, 100)");
    expect![[r#"
        **[ADR-0007: Never retry a charge](docs/decisions/0007-never-retry.md)** · accepted

        A timeout may hide a debit, so we do not try again.

        - A card is debited once."#]]
    .assert_eq(&on_call);
    assert_eq!(editor.hover(PAY, "def cha$0rge"), on_call);
}

#[test]
fn hover_is_null_where_no_note_governs() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(ORDERS);
    for place in [
        "ref$0und(card",
        "def can$0cel",
        "ret$0urn charge",
        "charge(ca$0rd",
    ] {
        assert_eq!(
            editor.request("textDocument/hover", editor.at(ORDERS, place)),
            json!(null),
            "{place}"
        );
    }
}

#[test]
fn hover_on_a_caller_marks_the_note_as_indirect() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(ORDERS);
    let hover = editor.hover(ORDERS, "def check$0out");
    assert!(
        hover.contains("Never retry a charge") && hover.contains("indirect, through `charge`"),
        "{hover}"
    );
}

#[test]
fn hover_spells_out_three_notes_and_leaves_out_those_at_both_ends_of_a_call() {
    let wide = |number| {
        format!(
            "//- /docs/decisions/{number:04}-wide.md\n---\napplies_to: [shop/**]\n---\n# Wide {number}\n\nRule {number}.\n"
        )
    };
    let project = shop_with(&(10..20).map(wide).collect::<String>());
    let mut editor = project.editor();
    editor.open(PAY);
    editor.open(ORDERS);
    expect![[r#"
        **[ADR-0007: Never retry a charge](docs/decisions/0007-never-retry.md)** · accepted

        A timeout may hide a debit, so we do not try again.

        - A card is debited once.

        ---

        **[ADR-0019: Wide 19](docs/decisions/0019-wide.md)** · accepted

        Rule 19.

        ---

        **[ADR-0018: Wide 18](docs/decisions/0018-wide.md)** · accepted

        Rule 18.

        ---

        Also:

        - [ADR-0017: Wide 17](docs/decisions/0017-wide.md)
        - [ADR-0016: Wide 16](docs/decisions/0016-wide.md)
        - [ADR-0015: Wide 15](docs/decisions/0015-wide.md)
        - [ADR-0014: Wide 14](docs/decisions/0014-wide.md)
        - [ADR-0013: Wide 13](docs/decisions/0013-wide.md)
        - and 3 more notes"#]]
    .assert_eq(&editor.hover(PAY, "def cha$0rge"));
    assert!(!editor.hover(ORDERS, "cha$0rge(card, 100)").contains("Wide"));
    assert_eq!(editor.hover(ORDERS, "ref$0und(card"), "");
    expect![[r#"
        0: ADR-0019: Wide 19, and 9 more | 2 callers | 1 test | ADR-0007: Never retry a charge
        4: 1 caller | no tests found
    "#]]
    .assert_eq(&editor.show_lenses(PAY));
    assert_eq!(editor.click(PAY, "and 9 more").lines().count(), 10);
}

#[test]
fn hover_puts_a_recurring_incident_first_and_shows_blocking_invariants() {
    let project = shop_with(
        r#"
//- /docs/notes/inc-0002-twice.md
---
id: inc-0002
kind: incident
recurrences: 3
symbols: [charge]
invariants:
  - Logs name the order.
  - {rule: Never loop around `debit`., severity: blocking}
  - {rule: Only refunds credit., symbols: [refund]}
---
# Charged twice

A retry took the money again.
"#,
    );
    let mut editor = project.editor();
    editor.open(PAY);
    expect![[r#"
        **[inc-0002: Charged twice](docs/notes/inc-0002-twice.md)** · incident · accepted · **happened 4 times**

        A retry took the money again.

        - **Blocking:** Never loop around `debit`.
        - Logs name the order.

        ---

        **[ADR-0007: Never retry a charge](docs/decisions/0007-never-retry.md)** · accepted

        A timeout may hide a debit, so we do not try again.

        - A card is debited once."#]].assert_eq(&editor.hover(PAY, "def cha$0rge"));
}

#[test]
fn a_notes_markup_stays_text_in_a_hover() {
    let project = shop_with(
        r#"
//- /docs/decisions/0007-never-retry.md
---
title: "<img src=x> ](https://example.com) `a<b`"
summary: "![pixel](https://example.com/p.png) [run](command:quit) <b>now</b>"
symbols: [charge]
---
"#,
    );
    let mut editor = project.editor();
    editor.open(PAY);
    // An invisible joiner keeps the address from becoming a link.
    let hover = editor
        .hover(PAY, "def cha$0rge")
        .replace('\u{2060}', "(joiner)");
    expect![[r#"
        **[ADR-0007: \<img src=x\> \](https:(joiner)//example.com) `a<b`](docs/decisions/0007-never-retry.md)** · accepted

        pixel run \<b\>now\</b\>"#]].assert_eq(&hover);
}

#[test]
fn hover_on_a_citation_shows_the_note_and_its_successor() {
    let project = shop_with(
        r#"
//- /shop/old.py
# See ADR-0001.
LIMIT = 3
//- /docs/decisions/0001-retry.md
---
status: superseded
edges: {superseded_by: [ADR-7]}
---
# Retry three times
"#,
    );
    let mut editor = project.editor();
    editor.open("shop/old.py");
    expect!["**[ADR-0001: Retry three times](docs/decisions/0001-retry.md)** · **superseded** by [ADR-0007: Never retry a charge](docs/decisions/0007-never-retry.md)"].assert_eq(&editor.hover("shop/old.py", "ADR-00$001"));
    assert_eq!(
        codes(&editor.diagnostics("shop/old.py")),
        ["stale_citation"]
    );
}

#[test]
fn lenses_count_callers_and_tests_and_open_them() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    expect![[r#"
        0: 2 callers | 1 test | ADR-0007: Never retry a charge
        4: 1 caller | no tests found
    "#]]
    .assert_eq(&editor.show_lenses(PAY));
    expect![[r#"
        shop/orders.py 4:11-4:17 checkout
        shop/orders.py 8:11-8:17 renew
    "#]]
    .assert_eq(&editor.click(PAY, "2 callers"));
    expect![[r#"
        tests/test_orders.py 3:4-3:17 test_checkout
    "#]]
    .assert_eq(&editor.click(PAY, "1 test"));
    expect![[r#"
        docs/decisions/0007-never-retry.md 5:2-5:22 ADR-0007: Never retry a charge
    "#]]
    .assert_eq(&editor.click(PAY, "ADR-0007"));
}

#[test]
fn lenses_follow_unsaved_edits_in_other_files() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.open(ORDERS);
    editor.replace(ORDERS, "refund(card, 100)", "charge(card, -100)");
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    expect![[r#"
        0: 3 callers | 1 test | ADR-0007: Never retry a charge (needs review)
        4: no callers found | no tests found
    "#]]
    .assert_eq(&editor.show_lenses(PAY));
}

#[test]
fn half_typed_code_keeps_its_lenses_and_hovers_in_place() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    let (lenses, hover) = (editor.show_lenses(PAY), editor.hover(PAY, "def cha$0rge"));
    editor.replace(PAY, "def charge", "def broken(:\ndef charge");
    assert_eq!(
        editor.show_lenses(PAY),
        lenses.replace("0: ", "1: ").replace("4: ", "5: ")
    );
    assert_eq!(editor.hover(PAY, "def cha$0rge"), hover);
    assert_eq!(editor.show_diagnostics(PAY), "");
}

#[test]
fn typing_in_a_large_file_moves_and_flags_only_what_it_should() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    let hover = editor.hover(PAY, "def cha$0rge");
    let filler = |name: &str| -> String {
        let function = |n| format!("def {name}{n}(value):\n    return value + {n}\n");
        (0..400).map(function).collect()
    };
    let large = format!("{}def charge", filler("above"));
    editor.replace(PAY, "def charge", &large);
    assert_eq!(editor.show_diagnostics(PAY), "");

    editor.replace(PAY, "value + 200", "value + 200\n    pass");
    assert_eq!(editor.hover(PAY, "def cha$0rge"), hover);
    editor.replace(PAY, "debit(cents)", "debit((cents)");
    assert_eq!(editor.show_diagnostics(PAY), "");
    editor.replace(PAY, "debit((cents)", "debit((cents) + 1)");
    let drift = editor.diagnostics(PAY);
    let drift = drift
        .iter()
        .find(|it| it["code"] == "needs_review")
        .unwrap();
    assert_eq!(drift["range"]["start"]["line"], 801);
    editor.replace(PAY, "debit((cents) + 1)", "debit((cents))");
    assert_eq!(editor.show_diagnostics(PAY), "");
}

#[test]
fn whatever_a_lens_opens_is_also_a_code_action() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    expect![[r#"
        refactor: Record a decision for charge
        source.precedent: Open ADR-0007: Never retry a charge
        source.precedent: Show callers of charge
        source.precedent: Show tests of charge
        source.precedent: Show the command that runs the tests of charge
    "#]]
    .assert_eq(&editor.show_actions(PAY, "def cha$0rge"));
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    expect![[r#"
        quickfix: Confirm that ADR-0007 still holds for charge
        quickfix: Show changes to charge since the review of ADR-0007
        quickfix: Open ADR-0007: Never retry a charge
        source.precedent: Show callers of charge
        source.precedent: Show tests of charge
        source.precedent: Show the command that runs the tests of charge
        source.precedent: Record a decision for charge
    "#]]
    .assert_eq(&editor.show_actions(PAY, "cents + $01"));
    let confirm = editor.action(PAY, "cents + $01", "Confirm");
    assert_eq!(
        codes(&list(confirm["diagnostics"].clone())),
        ["needs_review"]
    );
}

#[test]
fn code_gets_no_completion_definition_or_references() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(ORDERS);
    let mut at = editor.at(ORDERS, "cha$0rge(card, 100)");
    at["context"] = json!({"includeDeclaration": true, "triggerKind": 1});
    for feature in ["completion", "definition", "references"] {
        assert_eq!(
            editor.request(&format!("textDocument/{feature}"), at.clone()),
            json!(null),
            "{feature}"
        );
    }
}
