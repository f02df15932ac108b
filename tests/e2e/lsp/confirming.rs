//! Confirming from an editor, where the code may be unsaved.

use expect_test::expect;

use super::*;

const RECORD: &str = ".precedent/reviewed/docs/decisions/0007-never-retry.md.review";
const CONFIRMED: [&str; 2] = ["invariant", "blast_radius"];

/// An editor in which the unsaved change to `charge` has been confirmed.
fn confirmed_unsaved(project: &Project) -> Editor {
    let mut editor = drifted(project, json!({}));
    let result = editor.act(PAY, "cents + $01", "Confirm");
    assert_eq!(
        result["message"],
        "confirmed ADR-0007 for shop/pay.py#charge; save shop/pay.py to record it"
    );
    editor.diagnostics_when(PAY, |all| codes(all) == CONFIRMED);
    editor
}

/// The answer to this comes after all that was due has been written.
fn shut_down(mut editor: Editor) {
    editor.send(json!({"id": "last", "method": "shutdown"}));
    editor.response(json!("last")).unwrap();
}

#[test]
fn confirming_unsaved_code_clears_its_drift_and_is_recorded_once_saved() {
    let project = shop();
    let mut editor = confirmed_unsaved(&project);
    assert!(!project.path(RECORD).exists());
    editor.replace(PAY, "credit(cents)", "credit(cents - 1)");
    assert!(!codes(&editor.diagnostics(PAY)).contains(&"needs_review"));
    editor.save(PAY);
    editor.wait_until(|| project.path(RECORD).exists());
    assert_eq!(project.run("check").code, 0);
}

#[test]
fn a_confirmation_survives_saving_and_quitting_at_once() {
    let project = shop();
    let mut editor = confirmed_unsaved(&project);
    editor.save(PAY);
    shut_down(editor);
    assert_eq!(project.run("check").code, 0);
}

#[test]
fn confirmed_text_that_is_discarded_leaves_no_drift() {
    let ways: [fn(&mut Editor); 3] = [
        |editor| editor.replace(PAY, "cents + 1", "cents"),
        |editor| {
            editor.close(PAY);
            editor.open(PAY);
        },
        |editor| {
            editor.replace(PAY, "cents + 1)", "cents)  # as it was");
            editor.save(PAY);
        },
    ];
    for discard in ways {
        let project = shop();
        let mut editor = confirmed_unsaved(&project);
        discard(&mut editor);
        editor.diagnostics_when(PAY, <[_]>::is_empty);
        shut_down(editor);
        assert!(!project.path(RECORD).exists());
        assert_eq!(project.run("check").code, 0);
    }
}

#[test]
fn a_confirmation_does_not_cover_what_is_typed_after_it() {
    for (old, new) in [("cents + FEE", "cents - FEE"), ("FEE = 1", "FEE = 2")] {
        let project = shop_with(
            "//- /shop/pay.py\nFEE = 0\n\n\ndef charge(card, cents):\n    return card.debit(cents + FEE)\n",
        );
        let mut editor = project.editor();
        editor.open(PAY);
        editor.replace(PAY, "FEE = 0", "FEE = 1");
        editor.act(PAY, "cents + $0FEE", "Confirm");
        editor.diagnostics_when(PAY, |all| !codes(all).contains(&"needs_review"));
        editor.replace(PAY, old, new);
        assert!(
            codes(&editor.diagnostics(PAY)).contains(&"needs_review"),
            "{new}"
        );
        editor.save(PAY);
        shut_down(editor);
        assert_eq!(project.run("check").code, 1, "{new}");
    }
}

#[test]
fn a_client_that_can_ask_for_a_reason_gives_one_from_the_quick_fix() {
    let project = shop();
    let mut editor = drifted(&project, with_commands(&["precedent.confirmWithReason"]));
    editor.save(PAY);
    let mut command = editor.action(PAY, "cents + $01", "Confirm")["command"].take();
    assert_eq!(command["command"], "precedent.confirmWithReason");
    let mut argument = command["arguments"][0].take();
    argument["reason"] = "the fee is agreed".into();
    let result = editor.execute("precedent.confirm", argument).unwrap();
    assert_eq!(
        result["message"],
        "confirmed ADR-0007 for shop/pay.py#charge"
    );
    assert!(project.read(RECORD).contains("the fee is agreed"));
}

#[test]
fn confirming_covers_only_the_selected_anchor() {
    let project = shop();
    project.replace(NOTE, "#charge]", "#charge, refund]");
    project.commit("Govern refunds");
    let mut editor = drifted(&project, json!({}));
    editor.replace(PAY, "credit(cents)", "credit(cents - 1)");
    editor.act(PAY, "cents + $01", "Confirm");
    let drifted =
        editor.request("precedent/decisions", json!({}))["needsReview"][0]["anchors"].take();
    expect![[r#"
        shop/pay.py 4:0-5:33 refund
    "#]]
    .assert_eq(&editor.show_places(drifted));

    let file = json!({"uri": editor.uri(PAY), "reason": "the fee is agreed"});
    assert_eq!(
        editor.execute("precedent.confirm", file.clone()).unwrap()["message"],
        "confirmed ADR-0007 for shop/pay.py; save shop/pay.py to record it"
    );
    editor.save(PAY);
    let record = || std::fs::read_to_string(project.path(RECORD)).unwrap_or_default();
    editor.wait_until(|| record().contains("the fee is agreed"));
    assert_eq!(
        editor.execute("precedent.confirm", file).unwrap_err(),
        "nothing in shop/pay.py needs review"
    );
}

#[test]
fn half_typed_code_cannot_be_confirmed() {
    let project = shop();
    let mut editor = drifted(&project, json!({}));
    editor.diagnostics(PAY);
    editor.replace(PAY, "cents + 1)", "cents + 1 +");
    let error = editor
        .execute("precedent.confirm", json!({"note": "adr-7"}))
        .unwrap_err();
    assert!(
        error.contains("shop/pay.py") && error.contains("syntax error"),
        "{error}"
    );
    assert!(!project.path(".precedent").exists());
}
