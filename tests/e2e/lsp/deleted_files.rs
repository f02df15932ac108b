//! After a restart, an editor opens each tab again with the text that it last saw.

use super::*;

const RULE: &str = "docs/decisions/0008-no-credit.md";
const GIFTS: &str = "shop/gifts.py";
const ON_A_BRANCH: &str = "
//- /docs/decisions/0008-no-credit.md
---
applies_to: [shop/**]
invariants:
  - rule: Nothing is credited.
    severity: blocking
    forbid_pattern: $CARD.credit($$$)
---
# No credit
//- /shop/gifts.py
from shop.pay import charge


def gift(card):
    return charge(card, 1)
";

/// Opens the tabs on a note and a caller that `leave` has taken away.
fn restarted(leave: &[&str], spell: fn(String) -> String) -> (Project, Editor) {
    let project = shop();
    project.git("checkout -qb gifts");
    project.write_all(ON_A_BRANCH);
    project.commit("Add gifts");
    let tabs = [RULE, GIFTS].map(|path| (path, spell(project.read(path))));
    leave.iter().for_each(|line| drop(project.git(line)));
    let mut editor = project.editor();
    for (path, text) in tabs {
        editor.open_text(path, &text);
    }
    editor.open(PAY);
    (project, editor)
}

/// The number of notes, the codes of the diagnostics of `shop/pay.py`, and the callers of `charge`.
fn seen(editor: &mut Editor) -> String {
    let notes = editor.request("precedent/status", json!({}))["workspaces"][0]["notes"].take();
    let callers = editor.lens(PAY, "caller")["title"].take();
    format!("{notes} {:?} {callers}", codes(&editor.diagnostics(PAY)))
}

#[test]
fn a_tab_on_a_deleted_file_does_not_bring_it_back() {
    let remove = format!("rm -q {RULE} {GIFTS}");
    for leave in [
        &["checkout -q -"][..],
        &[&remove],
        &[&remove, "commit -qm Drop"],
    ] {
        let (_project, mut editor) = restarted(leave, |text| text);
        assert_eq!(seen(&mut editor), r#"1 [] "2 callers""#, "{leave:?}");
    }
}

#[test]
fn it_stays_gone_however_the_tab_differs_from_what_git_had() {
    let (_project, mut editor) =
        restarted(&["checkout -q -"], |it| it.replace('\n', "\r\n") + "\r\n");
    assert_eq!(seen(&mut editor), r#"1 [] "2 callers""#);
}

#[test]
fn it_counts_again_once_it_is_edited_or_its_file_returns() {
    let (project, mut editor) = restarted(&["checkout -q -"], |text| text);
    editor.replace(GIFTS, "card, 1", "card, 2");
    assert_eq!(seen(&mut editor), r#"1 [] "3 callers""#);
    project.git("checkout -q gifts");
    editor.diagnostics_when(PAY, |all| codes(all) == ["violation"]);
}
