//! Commands and custom requests.

use expect_test::expect;
use serde_json::json;

use super::*;

#[test]
fn a_client_with_a_diff_editor_gets_the_reviewed_text() {
    let project = shop();
    let mut editor = drifted(&project, with_commands(&["precedent.showDiff"]));
    let mut command = editor.action(PAY, "cents + $01", "Show changes")["command"].take();
    assert_eq!(command["command"], "precedent.showDiff");
    let diff = editor.request("precedent/diffSinceReview", command["arguments"][0].take());
    assert_eq!(diff["title"], "charge since the review of ADR-0007");
    assert_eq!(
        (&diff["uri"], &diff["before"]),
        (&json!(editor.uri(PAY)), &json!(project.read(PAY)))
    );
    assert_eq!(diff["range"]["start"]["line"], 0);
}

#[test]
fn any_other_client_gets_the_diff_as_a_file_that_goes_with_the_server() {
    let project = shop();
    let mut editor = drifted(&project, json!({}));
    editor.act(PAY, "cents + $01", "Show changes");
    let shown = editor.wait_for("window/showDocument", |_| true);
    let uri: tower_lsp_server::ls_types::Uri = shown["uri"].as_str().unwrap().parse().unwrap();
    let file = uri.to_file_path().unwrap();
    expect![[r#"
        --- shop/pay.py#charge (reviewed)
        +++ shop/pay.py#charge (now)
        @@ -1,2 +1,2 @@
         def charge(card, cents):
        -    return card.debit(cents)
        +    return card.debit(cents + 1)
    "#]]
    .assert_eq(&std::fs::read_to_string(&file).unwrap());
    assert!(editor.quit().success());
    assert!(!file.exists());
}

#[test]
fn a_lens_asks_which_place_to_open_when_the_client_has_no_list() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.replies.insert(
        "window/showMessageRequest",
        json!({"title": "renew (orders.py:9)"}),
    );
    let command = editor.lens(PAY, "2 callers");
    editor.request("workspace/executeCommand", command);
    let shown = editor.wait_for("window/showDocument", |_| true);
    assert_eq!(
        (&shown["uri"], range(&shown["selection"])),
        (&json!(editor.uri(ORDERS)), "8:11-8:17".to_owned())
    );
}

#[test]
fn a_lens_carries_its_locations_for_the_built_in_references_command() {
    let project = shop();
    let mut editor = project.editor_with(with_commands(&["editor.action.showReferences"]));
    editor.open(PAY);
    let mut command = editor.lens(PAY, "2 callers");
    assert_eq!(command["command"], "editor.action.showReferences");
    assert_eq!(list(command["arguments"][2].take()).len(), 2);
}

#[test]
fn recording_a_decision_opens_a_note_that_governs_the_symbol_at_once() {
    let project = shop();
    let mut editor = project.editor_with(with_commands(&["precedent.newDecision"]));
    editor.open(PAY);
    let mut command =
        editor.action(PAY, "def ref$0und", "Record a decision for refund")["command"].take();
    assert_eq!(command["command"], "precedent.newDecision");
    let mut argument = command["arguments"][0].take();
    argument["title"] = "Refund in full".into();
    let path = "docs/decisions/0008-refund-in-full.md";
    assert_eq!(
        editor.execute("precedent.createNote", argument).unwrap()["uri"],
        editor.uri(path)
    );
    assert!(
        editor
            .hover(PAY, "def ref$0und")
            .contains("ADR-0008: Refund in full")
    );
    editor.open(path);
    let selection = editor.wait_for("window/showDocument", |_| true)["selection"].take();
    assert_eq!(selection["start"], editor.at(path, "$0<!--")["position"]);
    assert_eq!(selection["end"], editor.at(path, "-->$0")["position"]);
    assert_eq!(editor.show_diagnostics(path), "");
}

#[test]
fn a_decision_can_be_recorded_at_the_cursor_without_a_title() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    let argument =
        json!({"uri": editor.uri(PAY), "position": editor.at(PAY, "cre$0dit")["position"]});
    let uri = editor.execute("precedent.createNote", argument).unwrap()["uri"].take();
    let shown = editor.wait_for("window/showDocument", |it| it["uri"] == uri);
    let note = project.read("docs/decisions/0008-decision-on-refund.md");
    let line = note
        .lines()
        .nth(shown["selection"]["start"]["line"].as_u64().unwrap() as usize);
    assert_eq!(line, Some("# Decision on refund"));
    assert_eq!(
        project.json("notes")["notes"][1]["symbols"],
        json!(["shop/pay.py#refund"])
    );
    assert_eq!(
        editor
            .execute("precedent.createNote", json!({}))
            .unwrap_err(),
        "a note needs a title"
    );
}

#[test]
fn the_decisions_view_lists_what_governs_a_file_and_what_needs_review() {
    let project = shop();
    let mut editor = drifted(&project, json!({}));
    let decisions = editor.request("precedent/decisions", json!({"uri": editor.uri(PAY)}));
    assert_eq!(decisions["governing"], decisions["needsReview"]);
    expect![[r#"[{"id":"ADR-0007","title":"Never retry a charge","kind":"decision","status":"accepted","summary":"A timeout may hide a debit, so we do not try again.","uri":"docs/decisions/0007-never-retry.md","root":"","invariants":[{"rule":"A card is debited once.","severity":"warning"}],"anchors":[{"label":"charge","location":{"uri":"shop/pay.py","range":{"start":{"line":0,"character":0},"end":{"line":1,"character":32}}},"needsReview":true,"isWarning":true,"target":{"uri":"shop/pay.py","note":"docs/decisions/0007-never-retry.md","anchor":"shop/pay.py#charge"}}]}]"#]].assert_eq(&editor.short(&decisions["governing"].to_string()));
}

#[test]
fn the_status_is_sent_when_the_index_has_settled() {
    let project = shop();
    let mut editor = drifted(
        &project,
        json!({"initializationOptions": {"statusNotifications": true}}),
    );
    let status = editor.wait_for("precedent/didChange", |it| {
        it["workspaces"][0]["needsReview"] == 1
    });
    assert_eq!(status, editor.request("precedent/status", json!({})));
    let workspace = &status["workspaces"][0];
    assert_eq!(
        ["files", "notes", "violations"].map(|it| &workspace[it]),
        [3, 1, 0].map(|it| json!(it)).each_ref()
    );
}

#[test]
fn review_covers_unsaved_edits() {
    let project = shop();
    let mut editor = drifted(&project, json!({}));
    let mut review = editor.request("precedent/review", json!({}));
    assert!(
        review["markdown"]
            .as_str()
            .unwrap()
            .contains("Never retry a charge"),
        "{review}"
    );
    expect![[r#"
        docs/decisions/0007-never-retry.md 5:2-5:22 ADR-0007: Never retry a charge
        shop/pay.py 0:4-0:10 warning[needs_review]: `charge` has changed since ADR-0007 was written: Never retry a charge
        shop/pay.py 0:4-0:10 info[invariant]: ADR-0007 (warning): A card is debited once.
        shop/pay.py 0:4-0:10 info[blast_radius]: `charge` changed, and it has 2 callers
        shop/pay.py 0:0-0:0 changed: charge
        shop/orders.py 4:0-4:0 impacted: checkout
        shop/orders.py 8:0-8:0 impacted: renew
        tests/test_orders.py 3:0-3:0 test: test_checkout
    "#]].assert_eq(&editor.show_places(review["locations"].take()));
    let error = editor
        .try_request("precedent/review", json!({"base": "nowhere"}))
        .unwrap_err();
    assert!(
        error["message"].as_str().unwrap().contains("nowhere"),
        "{error}"
    );
}

#[test]
fn the_report_links_its_notes_and_places() {
    let project = shop();
    let mut editor = drifted(&project, json!({}));
    let review = editor.request("precedent/review", json!({}));
    let report = editor.short(review["markdown"].as_str().unwrap());
    for link in [
        "[**ADR-0007**](docs/decisions/0007-never-retry.md#L1)",
        "[`shop/pay.py`](shop/pay.py#L1)",
        "[`shop/orders.py:9`](shop/orders.py#L9) `renew`",
    ] {
        assert!(report.contains(link), "no {link} in {report}");
    }
}

#[test]
fn a_decision_is_anchored_to_what_the_cursor_means() {
    let project = shop_with(
        "//- /web/cart.ts\nimport './page';\n\n/** A cart. */\nexport class Cart {\n  /**\n   * Sums the lines.\n   */\n  @cached\n  total() {}\n}\n//- /lib.rs\n/// Rounds down.\n#[inline]\nfn round() {}\n",
    );
    let mut editor = project.editor();
    for (path, place, anchor) in [
        ("web/cart.ts", "A c$0art.", "symbols: [web/cart.ts#Cart]"),
        ("web/cart.ts", "Sums$0", "symbols: [web/cart.ts#Cart.total]"),
        (
            "web/cart.ts",
            "$0  /**",
            "symbols: [web/cart.ts#Cart.total]",
        ),
        ("lib.rs", "down.$0", "symbols: [lib.rs#round]"),
        ("web/cart.ts", "imp$0ort", "applies_to: [web/cart.ts]"),
    ] {
        editor.open(path);
        let argument =
            json!({"uri": editor.uri(path), "position": editor.at(path, place)["position"]});
        let created = editor.execute("precedent.createNote", argument).unwrap();
        let note = project.read(&editor.short(created["uri"].as_str().unwrap()));
        assert!(note.replace('"', "").contains(anchor), "{place}: {note}");
    }
    editor.action("web/cart.ts", "Sums$0", "Record a decision for Cart.total");
}

#[test]
fn a_decision_in_archgates_folder_has_the_keys_that_it_requires() {
    let record = |id: &str, domain: &str| {
        format!(
            "//- /.archgate/adrs/{id}-a.md\n---\nid: {id}\ntitle: A\ndomain: {domain}\nrules: true\n---\n\n## Decision\n\nSo.\n"
        )
    };
    let records = [
        record("BE-001", "backend"),
        record("BE-002", "backend"),
        record("GEN-001", "general"),
    ];
    let project = Project::committed(&format!(
        "//- /pay.py\ndef charge(): ...\n{}",
        records.concat()
    ));
    let argument = json!({"title": "Charge once", "symbol": "charge"});
    project
        .editor()
        .execute("precedent.createNote", argument)
        .unwrap();
    let note = project.read(".archgate/adrs/BE-003-charge-once.md");
    for line in [
        "id: BE-003",
        "title: Charge once",
        "domain: backend",
        "rules: false",
    ] {
        assert!(note.lines().any(|it| it == line), "no `{line}` in {note}");
    }
}

#[test]
fn what_needs_review_here_comes_first_then_warnings_then_notices() {
    let project = shop_with(
        "//- /docs/decisions/0001-a.md\n---\nsymbols: [renew]\ndrift: info\n---\n# A\n//- /docs/decisions/0009-b.md\n---\nsymbols: [test_checkout]\ndrift: info\n---\n# B\n",
    );
    project.replace(ORDERS, "card, 5", "card, 6");
    project.replace("tests/test_orders.py", "None", "1");
    let mut editor = drifted(&project, json!({}));
    let here = json!({"uri": editor.uri("tests/test_orders.py")});
    let notes = list(editor.request("precedent/decisions", here)["needsReview"].take());
    let rows: Vec<_> = notes
        .iter()
        .map(|it| [&it["id"], &it["anchors"][0]["isWarning"]])
        .collect();
    assert_eq!(
        json!(rows),
        json!([["ADR-0009", false], ["ADR-0007", true], ["ADR-0001", false]])
    );
}

#[test]
fn the_lens_the_diagnostic_and_the_list_count_the_same_callers() {
    let project = shop_with(
        "//- /shop/pay.py\ndef charge(card, cents):\n    return card.debit(cents) or charge(card, 0)\n//- /shop/gifts.py\nfrom shop.pay import charge\n\n\ndef twice(card):\n    charge(card, 1)\n    charge(card, 2)\n\n\ndef later(queue):\n    queue.put(charge)\n",
    );
    let mut editor = drifted(&project, json!({}));
    assert_eq!(editor.lens(PAY, "caller")["title"], "3 callers");
    assert_eq!(editor.click(PAY, "caller").lines().count(), 3);
    let shown = editor.show_diagnostics(PAY);
    assert!(
        shown.contains("it has 3 callers and 1 other user"),
        "{shown}"
    );
}

#[test]
fn the_tests_of_a_lens_come_with_commands_that_need_no_shell() {
    let tests: String = (0..12)
        .map(|it| format!("def test_{it}():\n    refund(None, 1)\n"))
        .collect();
    let project = shop_with(&format!(
        "//- /tests/my tests/test_refund.py\nfrom shop.pay import refund\n{tests}"
    ));
    let mut editor = project.editor_with(with_commands(&["precedent.showTests"]));
    editor.open(PAY);
    let mut lens = editor.lens(PAY, "12 tests");
    assert_eq!(lens["command"], "precedent.showTests");
    let run = editor.request("precedent/testRuns", lens["arguments"][0].take())[0].take();
    assert_eq!(run["folder"], editor.uri(""));
    let arguments = list(run["arguments"].clone());
    assert_eq!(arguments[..3], ["python", "-m", "pytest"]);
    assert!(
        arguments.contains(&json!("tests/my tests/test_refund.py::test_11")),
        "{run}"
    );
    assert_eq!(arguments.len(), 15);
    assert!(!editor.show_actions(PAY, "def cha$0rge").contains("command"));
}

#[test]
fn a_client_that_cannot_run_tests_is_shown_the_command() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(PAY);
    editor.act(PAY, "def cha$0rge", "the command that runs the tests");
    let shown = editor.wait_for("window/showMessage", |_| true);
    assert_eq!(
        shown["message"],
        "python -m pytest tests/test_orders.py::test_checkout"
    );
}
