//! After the language's own server has renamed a function that notes name.

use expect_test::expect;

use super::*;

const RULE: &str = "docs/decisions/0008-checkout-charges.md";

fn renamed(second_note: &str) -> (Project, Editor) {
    let project = shop_with(&format!(
        "//- /{RULE}\n---\n{second_note}\n---\n# Checkout charges\n"
    ));
    let mut editor = project.editor();
    for path in [PAY, ORDERS, NOTE, RULE] {
        editor.open(path);
    }
    for path in [PAY, ORDERS, ORDERS, ORDERS] {
        editor.replace(path, "charge", "debit_card");
    }
    (project, editor)
}

/// Takes the one fix that is offered on the function.
fn fix(editor: &mut Editor) {
    let mut fixes = editor.actions(PAY, "def deb$0it_card");
    fixes.retain(|it| it["edit"].is_object());
    assert_eq!(fixes.len(), 1, "{fixes:#?}");
    assert_eq!(fixes[0]["title"], "Update 2 notes to name debit_card");
    assert_eq!(
        codes(&list(fixes[0]["diagnostics"].clone())),
        ["moved_anchor"]
    );
    for path in [NOTE, RULE] {
        let edits = list(fixes[0]["edit"]["changes"][editor.uri(path)].clone());
        edits.iter().rev().for_each(|edit| editor.apply(path, edit));
    }
    editor.diagnostics_when(PAY, |all| !codes(all).contains(&"moved_anchor"));
}

#[test]
fn one_fix_at_the_function_repairs_every_note() {
    let (_project, mut editor) = renamed("symbols: [charge]");
    let mut moved = editor.diagnostics(PAY);
    moved.retain(|it| it["code"] == "moved_anchor");
    assert_eq!(moved.len(), 1);
    assert_eq!(range(&moved[0]["range"]), "0:4-0:14");
    expect!["ADR-0007, ADR-0008 still have the old name or path of `debit_card`"]
        .assert_eq(moved[0]["message"].as_str().unwrap());
    assert!(!editor.show_actions(PAY, "def ref$0und").contains("Update"));
    assert!(
        editor
            .hover(PAY, "def deb$0it_card")
            .contains("Never retry")
    );
    fix(&mut editor);
    assert_eq!(editor.show_diagnostics(NOTE), "");
    assert!(
        editor
            .text(NOTE)
            .contains("symbols: [shop/pay.py#debit_card]")
    );
    assert!(editor.text(RULE).contains("symbols: [debit_card]"));
}

#[test]
fn the_same_fix_repairs_a_rule() {
    let rule = "applies_to: [shop/**]\ninvariants:\n  - rule: It is called there.\n    symbols: [renew]\n    must_call: charge";
    let (_project, mut editor) = renamed(rule);
    fix(&mut editor);
    assert!(editor.text(RULE).contains("must_call: debit_card"));
    assert!(!codes(&editor.diagnostics(ORDERS)).contains(&"violation"));
}

#[test]
fn a_moved_file_offers_the_fix_on_its_first_line() {
    let project = shop_with(&format!(
        "//- /{RULE}\n---\napplies_to: [{ORDERS}]\n---\n# Orders\n"
    ));
    project.git("mv shop/orders.py shop/sales.py");
    let mut editor = project.editor();
    editor.open("shop/sales.py");
    let fix = editor.action(
        "shop/sales.py",
        "$0from",
        "Update ADR-0008 to name shop/sales.py",
    );
    assert_eq!(
        fix["edit"]["changes"][editor.uri(RULE)][0]["newText"],
        "shop/sales.py"
    );
}
