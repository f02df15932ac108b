//! `review` of each kind of target.

use expect_test::expect;
use serde_json::{Value, json};

use super::{SHOP, assert_has, each, symbols};
use crate::support::Project;

fn shop_with_a_changed_charge() -> Project {
    let project = Project::committed(SHOP);
    project.replace("pay.py", "send(card, cents)", "send(card, cents + 1)");
    project
}

/// The severities of the findings with one code.
fn severities<'a>(review: &'a Value, code: &str) -> Vec<&'a str> {
    let findings = review["findings"].as_array().unwrap().iter();
    findings
        .filter(|it| it["code"] == code)
        .map(|it| it["severity"].as_str().unwrap())
        .collect()
}

#[test]
fn the_uncommitted_diff_is_reviewed_by_default() {
    let project = shop_with_a_changed_charge();
    expect![[r#"
        Review of uncommitted changes: 1 file, 1 symbol
        Risk medium (0.35): a review of ADR-0001 is due; under a blocking invariant of ADR-0001; 2 dependents, 1 of them direct; reached from 1 entry point
        Notes (1):
          ADR-0001: Charge once [needs review], on charge (docs/decisions/0001-charge-once.md)
            A failed `charge()` is reported, never repeated.
            blocking: A card is never charged twice.
        Findings (1):
          pay.py:1 warning[needs_review]: `charge` has changed since ADR-0001 was written: Charge once
            help: if the note still holds, run `precedent confirm adr-0001`; if not, change the code or the note
        Files (1):
          pay.py: charge
        Can break, by distance (2):
          1: orders.py:4 checkout calls charge
          2: cli.py:4 main calls checkout
        Flows from entry points (1):
          cli.py:3 main > checkout > charge
        Run first (1):
          python -m pytest tests/test_shop.py::test_charge tests/test_shop.py::test_checkout
        Tests, nearest first (2):
          tests/test_shop.py:7 test_charge
          tests/test_shop.py:4 test_checkout through `checkout`
    "#]].assert_eq(&project.text("review"));
    let review = project.json("review");
    assert_eq!(symbols(&review["changed"]), ["charge"]);
    assert_eq!(symbols(&review["impacted"]), ["checkout", "main"]);
    assert_eq!(symbols(&review["tests"]), ["test_charge", "test_checkout"]);
    assert_eq!(
        review["flows"][0]["steps"],
        json!(["main", "checkout", "charge"])
    );
    assert_eq!(severities(&review, "invariant"), ["info"]);
    assert_eq!(severities(&review, "blast_radius"), ["info"]);
}

#[test]
fn formatting_alone_has_no_blast_radius() {
    let project = Project::committed(SHOP);
    project.replace(
        "pay.py",
        "return send(card, cents)",
        "# Once.\n    return send(\n        card,\n        cents,\n    )",
    );
    let review = project.json("review");
    for list in ["changed", "impacted", "tests", "notes", "findings"] {
        assert_eq!(review[list], json!([]), "{list}");
    }
    assert_eq!(review["risk"]["level"], "low");
}

#[test]
fn files_folders_and_symbols_are_reviewed_as_they_stand() {
    let project = Project::new(SHOP);
    let file = project.json("review pay.py");
    assert_eq!(symbols(&file["changed"]), ["charge", "send", "refund"]);
    assert_eq!(symbols(&file["untested"]), ["refund"]);
    assert_eq!(
        file["importers"],
        json!([{"path": "orders.py", "distance": 1}, {"path": "cli.py", "distance": 2}])
    );
    assert_eq!(
        symbols(&project.json("review send")["impacted"]),
        ["charge", "checkout", "main"]
    );
    assert_eq!(
        symbols(&project.json("review tests")["tests"]),
        ["test_checkout", "test_charge"]
    );
    assert_has(&project.error("review pya.py"), "the nearest is pay.py");
    assert_has(&project.error("review chrage"), "pay.py#charge");
    assert_has(
        &project.error("review ../outside.py"),
        "outside the workspace",
    );
    assert_has(&project.error("review"), "name the files or symbols");
}

#[test]
fn a_caller_of_governed_code_gets_the_note_as_indirect() {
    let review = Project::new(SHOP).json("review checkout");
    assert_eq!(each(&review["notes"], "id"), ["adr-0001"]);
    assert_eq!(review["notes"][0]["indirect"], true);
}

#[test]
fn staged_changes_are_reviewed_without_the_unstaged() {
    let project = shop_with_a_changed_charge();
    project.git("add pay.py");
    project.replace("pay.py", "return card\n", "return None\n");
    assert_eq!(
        symbols(&project.json("review --staged")["changed"]),
        ["charge"]
    );
    assert_eq!(
        symbols(&project.json("review")["changed"]),
        ["charge", "refund"]
    );
}

#[test]
fn a_base_is_taken_from_where_the_branch_forked() {
    let project = Project::committed(SHOP);
    project.git("branch topic");
    project.replace("cli.py", "None", "1");
    project.commit("Move main on");
    project.git("checkout -q topic");
    project.replace("pay.py", "return card\n", "return None\n");
    project.commit("Refund nothing");
    project.replace("orders.py", "100", "200");
    assert_eq!(
        symbols(&project.json("review --base main")["changed"]),
        ["checkout", "refund"]
    );
    assert_eq!(
        symbols(&project.json("review pay.py --base main")["changed"]),
        ["refund"]
    );
    assert_has(&project.error("review --base nowhere"), "nowhere");
}

#[test]
fn a_repository_with_no_commit_is_all_new() {
    let project = Project::new(SHOP);
    project.git("init -q");
    assert!(symbols(&project.json("review")["changed"]).contains(&"charge"));
}

#[test]
fn a_removed_symbol_warns_while_it_is_used() {
    let project = Project::committed(SHOP);
    project.write("pay.py", "def refund(card):\n    return card\n");
    let review = project.json("review");
    assert_eq!(each(&review["changed"], "change"), ["removed", "removed"]);
    assert_eq!(severities(&review, "blast_radius"), ["warning"]);
    assert_eq!(each(&review["notes"], "id"), ["adr-0001"]);
    assert!(symbols(&review["impacted"]).ends_with(&["checkout", "main"]));
    assert_eq!(symbols(&review["tests"]), ["test_charge", "test_checkout"]);

    project.write("orders.py", "def checkout(cart): ...\n");
    project.remove("tests/test_shop.py");
    assert!(
        severities(&project.json("review"), "blast_radius")
            .iter()
            .all(|it| *it == "info")
    );
}

#[test]
fn a_removed_file_and_a_caller_in_the_same_file_are_both_seen() {
    let project = Project::committed(SHOP);
    project.remove("orders.py");
    project.replace(
        "pay.py",
        "def send(card, cents):\n    return (card, cents)\n",
        "",
    );
    let text = project.text("review");
    assert_has(&text, "`checkout` was removed, and is still used");
    assert_has(&text, "`send` was removed, and is still used");
}

#[test]
fn a_moved_file_warns_until_its_importers_follow() {
    let project =
        Project::committed("//- /a.py\ndef f(): pass\n//- /b.py\nfrom a import f\ndef g(): f()\n");
    project.git("mv a.py c.py");
    assert_has(&project.text("review"), "`f` was moved, and is still used");
    project.replace("b.py", "from a", "from c");
    assert!(severities(&project.json("review"), "blast_radius").is_empty());
}

#[test]
fn a_hidden_function_and_a_prototype_with_no_body_strand_their_callers() {
    let project = Project::committed(
        r#"
//- /a.ts
export function f() {}
//- /b.ts
import { f } from "./a";
function g() { f() }
//- /t.h
int t(void);
//- /t.c
int t(void) { return 1; }
//- /u.c
#include "t.h"
int u(void) { return t(); }
"#,
    );
    project.replace("a.ts", "export ", "");
    project.remove("t.c");
    let text = project.text("review");
    assert_has(&text, "`f` was made private, and is still used");
    assert_has(&text, "`t` was removed, and is still used");
}

#[test]
fn a_renamed_symbol_warns_until_its_callers_follow() {
    let project = Project::committed(SHOP);
    project.replace("pay.py", "def send", "def transmit");
    assert_has(
        &project.text("review"),
        "`send` was renamed to `transmit`, and is still used",
    );
    project.replace("pay.py", "return send", "return transmit");
    assert_eq!(
        severities(&project.json("review"), "blast_radius"),
        ["info"]
    );
}

#[test]
fn a_new_signature_warns_until_every_caller_has_changed() {
    let project = Project::committed(SHOP);
    project.replace(
        "pay.py",
        "def send(card, cents)",
        "def send(card, cents, key)",
    );
    assert_eq!(
        severities(&project.json("review"), "blast_radius"),
        ["warning"]
    );
    project.replace(
        "pay.py",
        "return send(card, cents)",
        "return send(card, cents, 1)",
    );
    assert_eq!(
        severities(&project.json("review"), "blast_radius"),
        ["info", "info"]
    );
}

#[test]
fn a_closure_is_reviewed_as_the_function_around_it() {
    let project = Project::committed(
        "//- /a.py\ndef outer():\n    def inner():\n        return 1\n    return inner\ndef user():\n    def step():\n        outer()\n    step()\n",
    );
    project.replace("a.py", "1", "2");
    let review = project.json("review");
    assert_eq!(symbols(&review["changed"]), ["outer"]);
    assert_eq!(symbols(&review["impacted"]), ["user"]);
}

#[test]
fn a_long_walk_says_where_it_stopped_and_all_goes_on() {
    let chain: String = (1..=100)
        .map(|n| format!("def step{n}():\n    step{}()\n", n - 1))
        .collect();
    let project = Project::new(&format!("//- /a.py\ndef step0(): ...\n{chain}"));
    let nearest = project.json("review step0");
    assert_eq!(
        nearest["impacted_complete_to"],
        symbols(&nearest["impacted"]).len()
    );
    let all = project.json("review step0 --all");
    assert_eq!(
        (
            symbols(&all["impacted"]).len(),
            &all["impacted_complete_to"]
        ),
        (100, &Value::Null)
    );
}

#[test]
fn the_blast_radius_passes_through_an_interface() {
    let project = Project::new(
        r#"
//- /store.ts
export interface Store { save(): void }
export class Disk implements Store { save() {} }
export function flush(store: Store) { store.save(); }
export function stop(store: Store) { flush(store); }
"#,
    );
    let review = project.json("review Disk.save");
    assert_eq!(symbols(&review["impacted"]), ["flush", "stop"]);
    assert_eq!(each(&review["impacted"], "via"), ["dispatch", "call"]);
}

#[test]
fn a_proposed_edit_is_judged_alone_and_never_written() {
    let project = Project::committed(SHOP);
    project.replace("pay.py", "return card\n", "return None\n");
    let on_disk = project.read("pay.py");
    let mut agent = project.mcp();
    let edit = |old: &str| json!({"targets": ["pay.py"], "old_text": old, "new_text": "return retry(send, card)"});
    let text = agent.call("review", edit("return send(card, cents)"));
    assert_has(&text, "1 file, 1 symbol");
    assert_has(&text, "Risk critical");
    assert_has(&text, "pay.py:3 error[violation]");
    assert_has(
        &agent.try_call("review", edit("return")).unwrap_err(),
        "3 times",
    );
    assert_has(
        &agent.try_call("review", edit("absent")).unwrap_err(),
        "does not hold",
    );

    let piped = project.run_with_input(
        "review pay.py --new-text -",
        &on_disk.replace("return send", "return retry"),
    );
    assert_eq!(piped.code, 1, "{piped:?}");
    assert_eq!(project.read("pay.py"), on_disk);
}

#[test]
fn what_a_change_relaxes_comes_first() {
    let project = Project::committed(SHOP);
    project.replace(
        "pay.py",
        "return send(card, cents)",
        "return retry(card)  # precedent: allow adr-0001 it is safe",
    );
    project.replace("docs/decisions/0001-charge-once.md", "blocking", "advisory");
    project.text("confirm adr-0001 --reason checked");
    assert_eq!(
        each(&project.json("review")["relaxations"], "kind"),
        ["weakened_note", "waiver", "confirmation"]
    );
    assert_eq!(
        project.text("review").lines().nth(1),
        Some("Relaxed by this change (3):")
    );
}

#[test]
fn blocking_notes_and_incidents_lead_whatever_their_anchor() {
    let project = shop_with_a_changed_charge();
    project.write_all(
        "//- /docs/decisions/0002-plain.md\n---\nid: plain\nsymbols: [charge]\n---\n# Plain\n\
         //- /docs/notes/twice.md\n---\nkind: incident\nrecurrences: 1\napplies_to: ['*.py']\n---\n# Twice\n",
    );
    assert_eq!(
        each(&project.json("review charge")["notes"], "id"),
        ["twice", "adr-0001", "plain"]
    );
}

#[test]
fn markdown_keeps_the_text_of_notes_as_text() {
    let project = Project::committed(&SHOP.replace(
        "A card is never charged twice.",
        "'Ask @ops <img src=x> [now](y)'",
    ));
    project.replace("pay.py", "send(card, cents)", "send(card, 0)");
    let comment = project.text("review --format markdown");
    assert_has(&comment, "Ask @\u{2060}ops \\<img src=x\\> \\[now\\](y)");
    assert_has(
        &comment,
        "<details><summary>Can break, by distance (2)</summary>\n\n- 1: `orders.py:4` `checkout` calls `charge`",
    );
}

#[test]
fn a_type_that_asks_more_can_break_its_implementors_matches_and_literals() {
    let java = "//- /I.java\ninterface I { void a(); }\n//- /A.java\nclass A implements I { public void a() {} }\n";
    let rust = "//- /lib.rs\nenum E { X }\nstruct S { y: u8 }\nfn m(e: E) { match e { E::X => {} } }\nfn s() { S { y: 1 }; }\n";
    let cases = [
        (java, "I.java", "a();", "a(int x);", "A"),
        (java, "I.java", "a();", "a(); void b();", "A"),
        (rust, "lib.rs", "{ X }", "{ X, Z }", "m"),
        (rust, "lib.rs", "y: u8", "y: u8, z: u8", "s"),
    ];
    for (files, path, old, new, broken) in cases {
        let project = Project::committed(files);
        project.replace(path, old, new);
        assert_eq!(symbols(&project.json("review")["impacted"]), [broken]);
    }
}

#[test]
fn a_waiver_that_comes_or_goes_alone_is_reviewed() {
    let project =
        Project::committed(&SHOP.replace("return send(card, cents)", "return retry(card)"));
    let waiver = "retry(card)  # precedent: allow adr-0001 it is safe";
    project.replace("pay.py", "retry(card)", waiver);
    assert_has(&project.text("review"), "ADR-0001 is waived: it is safe");
    project.commit("Waive");
    project.replace("pay.py", waiver, "retry(card)");
    assert_has(&project.run("review").stdout, "pay.py:3 error[violation]");
}

#[test]
fn a_note_needs_review_if_any_file_of_its_scope_does() {
    let files: String = (10..30)
        .map(|n| format!("//- /src/a{n}.py\nx = {n}\n"))
        .collect();
    let project = Project::committed(&format!(
        "{files}//- /docs/decisions/a.md\n---\napplies_to: [src]\ndrift: warning\n---\n# A"
    ));
    project.write("src/a20.py", "x = 0\n");
    let review = project.json("review src");
    assert_eq!(each(&review["notes"], "review"), ["needs_review"]);
    assert_eq!(review["files"][10]["change"], "modified");
}

#[test]
fn a_change_to_many_files_is_compared_file_by_file() {
    let file = |n| format!("//- /src/p{n}/a.py\ndef kept(): ...\ndef f(): return 1\n");
    let project = Project::committed(&(0..50).map(file).collect::<String>());
    (0..50).for_each(|n| project.replace(&format!("src/p{n}/a.py"), "1", "2"));
    project.write("src/z/a.py", "def g(): ...\n");
    let mut expected = vec!["modified"; 50];
    expected.push("added");
    let review = project.json("review");
    let mut changes = each(&review["changed"], "change");
    changes.sort_by(|a, b| b.cmp(a));
    assert_eq!(changes, expected);
}
