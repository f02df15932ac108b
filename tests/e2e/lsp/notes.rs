//! Navigation, hovers, lenses and fixes inside notes.

use expect_test::expect;
use serde_json::json;

use super::*;

const INCIDENT: &str = "docs/notes/inc-0001-twice.md";

fn linked_shop() -> Project {
    shop_with(
        r#"
//- /docs/notes/inc-0001-twice.md
---
id: inc-0001
kind: incident
applies_to: [shop/**]
edges:
  mitigated_by: [ADR-7]
---
# Charged twice

`checkout()` tried again. See [[0007-never-retry]] and [the rule](../decisions/0007-never-retry.md).
//- /shop/retry.py
def backoff():
    # Not for charges: ADR-0007.
    return 2
"#,
    )
}

fn definition(editor: &mut Editor, path: &str, place: &str) -> String {
    let locations = editor.request("textDocument/definition", editor.at(path, place));
    editor.show_places(locations)
}

#[test]
fn definition_leads_from_an_anchor_to_its_code_and_from_a_link_to_its_note() {
    let project = linked_shop();
    let mut editor = project.editor();
    editor.open(NOTE);
    editor.open(INCIDENT);
    assert_eq!(
        definition(&mut editor, NOTE, "pay.py#cha$0rge"),
        "shop/pay.py 0:4-0:10\n"
    );
    assert_eq!(
        definition(&mut editor, INCIDENT, "`check$0out()`"),
        "shop/orders.py 3:4-3:12\n"
    );
    assert_eq!(
        definition(&mut editor, INCIDENT, "sh$0op/**")
            .lines()
            .count(),
        3
    );
    for link in ["[AD$0R-7]", "[[0007-ne$0ver", "../deci$0sions"] {
        assert_eq!(
            definition(&mut editor, INCIDENT, link),
            format!("{NOTE} 5:2-5:22\n"),
            "{link}"
        );
    }
    assert_eq!(definition(&mut editor, INCIDENT, "tried ag$0ain"), "");
}

#[test]
fn references_are_the_links_and_the_citations_of_a_note() {
    let project = linked_shop();
    let mut editor = project.editor();
    editor.open(NOTE);
    let mut at = editor.at(NOTE, "# Ne$0ver");
    at["context"] = json!({"includeDeclaration": false});
    let backlinks = editor.request("textDocument/references", at);
    expect![[r#"
        docs/notes/inc-0001-twice.md 5:17-5:22
        docs/notes/inc-0001-twice.md 9:32-9:48
        docs/notes/inc-0001-twice.md 9:66-9:98
        shop/retry.py 1:23-1:31
    "#]]
    .assert_eq(&editor.show_places(backlinks));
    expect![[r#"
        docs/notes/inc-0001-twice.md 5:17-5:22 inc-0001: Charged twice (mitigated by)
        docs/notes/inc-0001-twice.md 9:32-9:48 inc-0001: Charged twice (mentions)
        docs/notes/inc-0001-twice.md 9:66-9:98 inc-0001: Charged twice (mentions)
        shop/retry.py 1:23-1:31 ADR-0007
    "#]]
    .assert_eq(&editor.click(NOTE, "4 backlinks"));
}

#[test]
fn hover_on_an_anchor_shows_its_signature_and_review_state() {
    let project = linked_shop();
    let mut editor = project.editor();
    for path in [NOTE, INCIDENT, PAY] {
        editor.open(path);
    }
    editor.diagnostics(NOTE);
    expect![[r#"
        ```python
        def charge(card, cents):
        ```

        [`shop/pay.py#charge`](shop/pay.py#L1) · unchanged since its review"#]]
    .assert_eq(&editor.hover(NOTE, "#cha$0rge"));
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    editor.diagnostics(PAY);
    assert!(
        editor
            .hover(NOTE, "#cha$0rge")
            .ends_with("**needs review**")
    );
    expect![[r#"
        Covers 3 files:

        - [`shop/orders.py`](shop/orders.py#L1)
        - [`shop/pay.py`](shop/pay.py#L1)
        - [`shop/retry.py`](shop/retry.py#L1)"#]]
    .assert_eq(&editor.hover(INCIDENT, "sh$0op/**"));
    assert!(
        editor
            .hover(INCIDENT, "[AD$0R-7]")
            .contains("so we do not try again")
    );
    assert_eq!(
        editor.hover(INCIDENT, "applies$0_to"),
        "Files, folders and globs that it governs"
    );
}

#[test]
fn a_notes_lenses_say_how_much_it_governs_and_how_much_has_drifted() {
    let project = linked_shop();
    let mut editor = project.editor();
    editor.open(PAY);
    expect![[r#"
        7: governs 1 symbol and 3 files
    "#]]
    .assert_eq(&editor.show_lenses(INCIDENT));
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    expect![[r#"
        5: governs 1 symbol | 1 needs review | 4 backlinks
    "#]]
    .assert_eq(&editor.show_lenses(NOTE));
    assert_eq!(
        editor.click(NOTE, "1 needs review"),
        "shop/pay.py 0:4-0:10 charge (needs review)\n"
    );
}

#[test]
fn drift_can_be_confirmed_from_the_note() {
    let project = shop();
    project.replace(PAY, "debit(cents)", "debit(cents + 1)");
    let mut editor = project.editor();
    editor.open(NOTE);
    expect![[r#"
        quickfix: Confirm that ADR-0007 still holds for charge
        quickfix: Show changes to charge since the review of ADR-0007
        source.precedent: Confirm that ADR-0007 still holds for all its code
        source.precedent: Show: governs 1 symbol
        source.precedent: Show: 1 needs review
    "#]]
    .assert_eq(&editor.show_actions(NOTE, "#cha$0rge"));
    editor.act(NOTE, "#cha$0rge", "Show changes");
    editor.act(NOTE, "A time$0out", "for all its code");
    editor.diagnostics_when(NOTE, <[_]>::is_empty);
}

#[test]
fn an_unsaved_edit_to_a_note_changes_hovers_in_code_at_once() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(NOTE);
    editor.open(PAY);
    editor.replace(NOTE, "#charge", "#refund");
    editor.replace(NOTE, "# Never retry", "# Never repeat");
    assert_eq!(editor.hover(PAY, "def cha$0rge"), "");
    assert!(
        editor
            .hover(PAY, "def ref$0und")
            .contains("Never repeat a charge")
    );
    editor.close(NOTE);
    assert!(
        editor
            .hover(PAY, "def cha$0rge")
            .contains("Never retry a charge")
    );
}

#[test]
fn a_note_that_was_never_saved_governs() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.open_text(
        "docs/decisions/0008-new.md",
        "---\nsymbols: [refund]\n---\n# Refund in full\n",
    );
    assert!(editor.hover(PAY, "def ref$0und").contains("Refund in full"));
}

#[test]
fn a_mistake_is_flagged_exactly_and_its_quick_fix_mends_it() {
    let project = linked_shop();
    let mut editor = project.editor();
    let mistakes = [
        (
            NOTE,
            "#charge",
            "#chrage",
            "shop/pay.py#chrage",
            "broken_anchor",
        ),
        (
            INCIDENT,
            "[[0007-never-retry]]",
            "[[0007-never-rety]]",
            "0007-never-rety",
            "broken_link",
        ),
        (
            NOTE,
            "  - A card is debited once.",
            "  - {rule: Once., must_cal: refund}",
            "must_cal",
            "invalid_note",
        ),
    ];
    for (path, right, wrong, flagged, code) in mistakes {
        editor.open(path);
        editor.replace(path, right, wrong);
        let all = editor.diagnostics(path);
        let found = all
            .iter()
            .find(|it| it["code"] == code)
            .unwrap_or_else(|| panic!("no {code} in {all:#?}"));
        let ends = [format!("$0{flagged}"), format!("{flagged}$0")]
            .map(|place| editor.at(path, &place)["position"].take());
        assert_eq!(
            found["range"],
            json!({"start": ends[0], "end": ends[1]}),
            "{code}"
        );
        let fix = editor.actions(path, flagged).remove(0);
        editor.apply(path, &fix["edit"]["changes"][editor.uri(path)][0]);
        assert!(
            !codes(&editor.diagnostics(path)).contains(&code),
            "{}",
            editor.text(path)
        );
        editor.close(path);
        editor.diagnostics_when(path, <[_]>::is_empty);
    }
}

#[test]
fn markdown_that_is_no_note_is_left_alone() {
    let project =
        shop_with("//- /README.md\n---\nsymbols: [nothing]\n---\n# Shop\n\n`charge()` and [[adr\n");
    let mut editor = project.editor();
    editor.open("README.md");
    assert_eq!(editor.show_diagnostics("README.md"), "");
    assert_eq!(editor.show_lenses("README.md"), "");
    assert_eq!(editor.show_actions("README.md", "cha$0rge"), "");
    assert_eq!(editor.hover("README.md", "cha$0rge"), "");
    assert_eq!(definition(&mut editor, "README.md", "cha$0rge"), "");
    assert_eq!(
        editor.request("textDocument/completion", editor.at("README.md", "[[adr$0")),
        json!(null)
    );
}
