//! What is flagged, where and when.

use expect_test::expect;
use serde_json::json;

use super::*;

#[test]
fn typing_raises_drift_before_any_save_and_undoing_clears_it() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    assert_eq!(editor.show_diagnostics(PAY), "");
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    expect![[r#"
        0:4-0:10 warning[needs_review]: `charge` has changed since ADR-0007 was written: Never retry a charge
          docs/decisions/0007-never-retry.md 1:10-1:28 anchored by ADR-0007
        0:4-0:10 info[invariant]: ADR-0007 (warning): A card is debited once.
          docs/decisions/0007-never-retry.md 3:4-3:27 the invariant
        0:4-0:10 info[blast_radius]: `charge` changed, and it has 2 callers
          shop/orders.py 4:11-4:17 checkout
          shop/orders.py 8:11-8:17 renew
    "#]].assert_eq(&editor.show_diagnostics(PAY));
    editor.replace(PAY, "debit(cents + 1)", "debit(cents)");
    assert_eq!(editor.show_diagnostics(PAY), "");
}

#[test]
fn reformatting_raises_nothing() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.replace(
        PAY,
        "debit(cents)",
        "debit(\n        cents,  # whole\n    )",
    );
    assert_eq!(editor.show_diagnostics(PAY), "");
}

#[test]
fn drift_shows_on_the_anchor_of_a_closed_note_and_goes_when_the_edit_is_dropped() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    editor.diagnostics_when(NOTE, |all| !all.is_empty());
    expect![[r#"
        1:10-1:28 warning[needs_review]: `charge` has changed since ADR-0007 was written: Never retry a charge
          shop/pay.py 0:4-0:10 the anchored code
    "#]].assert_eq(&editor.show_diagnostics(NOTE));
    editor.close(PAY);
    editor.diagnostics_when(NOTE, <[_]>::is_empty);
    editor.diagnostics_when(PAY, <[_]>::is_empty);
}

#[test]
fn a_change_on_disk_is_reported_without_opening_the_file() {
    let project = shop();
    let mut editor = project.editor();
    project.replace(PAY, "debit(cents)", "debit(cents + 1)");
    editor.diagnostics_when(PAY, |all| codes(all) == ["needs_review"]);
    project.text("confirm adr-7");
    editor.diagnostics_when(PAY, <[_]>::is_empty);
}

#[test]
fn old_drift_of_a_mention_is_quiet_in_code_until_that_code_is_touched() {
    let note = "docs/decisions/0008-refunds.md";
    let project = shop_with(&format!(
        "//- /{note}\n# Refund in full\n\n`refund()` takes no fee.\n"
    ));
    project.replace(PAY, "credit(cents)", "credit(cents - 1)");
    project.commit("Take a fee");
    let mut editor = project.editor();
    editor.open(PAY);
    editor.open(note);
    assert_eq!(editor.show_diagnostics(PAY), "");
    assert_eq!(codes(&editor.diagnostics(note)), ["needs_review"]);
    // On a busy machine, a hover may come before it knows.
    assert!((0..100).any(|_| {
        editor
            .hover(PAY, "def ref$0und")
            .contains("**needs review**")
    }));
    assert!(
        editor
            .show_lenses(PAY)
            .contains("ADR-0008: Refund in full (needs review)")
    );
    assert!(
        editor
            .show_actions(PAY, "def ref$0und")
            .contains("source.precedent: Confirm that ADR-0008")
    );

    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    assert!(!editor.show_diagnostics(PAY).contains("ADR-0008"));
    editor.replace(PAY, "cents - 1", "cents - 2");
    assert!(
        editor
            .show_diagnostics(PAY)
            .contains("info[needs_review]: `refund` has changed since ADR-0008")
    );
}

#[test]
fn findings_of_one_code_on_one_symbol_merge() {
    let project = shop_with(
        "//- /docs/decisions/0008-cents.md\n---\nsymbols: [charge]\n---\n# Whole cents\n",
    );
    let mut editor = project.editor();
    editor.open(PAY);
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    let all = editor.diagnostics(PAY);
    assert_eq!(codes(&all), ["needs_review", "invariant", "blast_radius"]);
    let message = all[0]["message"].as_str().unwrap();
    assert!(
        message.contains("ADR-0007") && message.contains("ADR-0008"),
        "{message}"
    );
}

#[test]
fn a_merged_diagnostic_spells_out_five_findings() {
    let note = |number| {
        format!("//- /docs/decisions/00{number}-more.md\n---\nsymbols: [charge]\n---\n# More\n")
    };
    let project = shop_with(&(10..17).map(note).collect::<String>());
    let mut editor = project.editor();
    editor.open(PAY);
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    let drift = editor.diagnostics(PAY).remove(0);
    let lines: Vec<_> = drift["message"].as_str().unwrap().lines().collect();
    assert_eq!((lines.len(), lines[5]), (6, "and 3 more"));
}

#[test]
fn a_new_signature_or_a_removal_warns_while_callers_remain() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.replace(PAY, "refund(card, cents)", "refund(card, cents, why)");
    expect![[r#"
        4:4-4:10 warning[blast_radius]: the signature of `refund` changed, and can break 1 caller: `why` gets no argument
          shop/orders.py 12:11-12:17 cancel
    "#]]
    .assert_eq(&editor.show_diagnostics(PAY));
    editor.replace(
        PAY,
        "def refund(card, cents, why):\n    return card.credit(cents)\n",
        "",
    );
    expect![[r#"
        4:0-4:0 warning[blast_radius]: `refund` was removed, and is still used in 1 place
          shop/orders.py 12:11-12:17 cancel
    "#]]
    .assert_eq(&editor.show_diagnostics(PAY));
}

#[test]
fn a_violation_has_its_exact_range_with_emoji_and_crlf() {
    let project = shop_with(
        r#"
//- /docs/decisions/0009-no-print.md
---
applies_to: [shop/**]
drift: off
invariants:
  - {rule: Nothing prints., severity: blocking, forbid_pattern: print($$$ARGS)}
---
# Log, never print
"#,
    );
    let path = "shop/greet.py";
    project.write(
        path,
        "\u{feff}# 🧾 receipts\r\ndef greet():\r\n    return '👩‍💻é'\r\n",
    );
    project.commit("Greet");
    let mut editor = project.editor();
    editor.open_text(path, project.read(path).trim_start_matches('\u{feff}'));
    assert_eq!(editor.show_diagnostics(path), "");
    editor.replace(path, "é'", "é' + print('🙂')");
    let all = editor.diagnostics(path);
    assert_eq!(codes(&all), ["invariant", "violation"]);
    let (start, end) = (editor.at(path, "$0print"), editor.at(path, "'🙂')$0"));
    assert_eq!(
        all[1]["range"],
        json!({"start": start["position"], "end": end["position"]})
    );
    assert_eq!(range(&all[1]["range"]), "2:22-2:33");
    assert_eq!(
        (&all[1]["severity"], &all[1]["source"]),
        (&json!(1), &json!("precedent"))
    );
}

#[test]
fn a_file_with_no_grammar_drifts_too() {
    let project = shop_with(
        "//- /compose.yaml\nport: 80\n//- /docs/decisions/0010-port.md\n---\napplies_to: [compose.yaml]\n---\n# One port\n",
    );
    let mut editor = project.editor();
    editor.open("compose.yaml");
    editor.replace("compose.yaml", "80", "81");
    assert_eq!(codes(&editor.diagnostics("compose.yaml")), ["needs_review"]);
    editor.act("compose.yaml", "8$01", "Confirm");
    editor.diagnostics_when("compose.yaml", <[_]>::is_empty);
}

#[test]
fn a_folder_with_no_git_works() {
    let project = Project::new(SHOP);
    let mut editor = project.editor();
    editor.open(PAY);
    assert!(
        editor
            .hover(PAY, "def cha$0rge")
            .contains("Never retry a charge")
    );
    assert_eq!(codes(&editor.diagnostics(PAY)), ["unconfirmed"]);
    editor.act(PAY, "def cha$0rge", "Confirm");
    editor.diagnostics_when(PAY, <[_]>::is_empty);
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    assert_eq!(codes(&editor.diagnostics(PAY)), ["needs_review"]);
}

#[test]
fn a_file_past_the_size_limit_is_named_and_the_rest_goes_on() {
    let project = shop();
    let mut editor = project.editor();
    editor.open_text("shop/huge.py", &"x = 1\n".repeat(800_000));
    let all = editor.diagnostics("shop/huge.py");
    assert_eq!(codes(&all), ["not_indexed"]);
    assert!(
        all[0]["message"].as_str().unwrap().contains("4 MiB"),
        "{all:?}"
    );
    editor.open(PAY);
    assert!(
        editor
            .hover(PAY, "def cha$0rge")
            .contains("Never retry a charge")
    );
}
