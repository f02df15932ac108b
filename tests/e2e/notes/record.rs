//! The note commands and the `record` tool.

use expect_test::{Expect, expect};
use serde_json::json;

use super::{all_notes, column, edges, note, sample, undated};
use crate::support::Project;

const CODE: &str = "//- /pay.py\ndef charge():\n    return 1\ndef refund():\n    return 2\n//- /eu.py\ndef rate(): ...\n//- /us.py\ndef rate(): ...\n";

/// Runs commands in a sample, and shows the lines that they took from or added to its notes.
fn check_changes(name: &str, commands: &[&str], expected: Expect) {
    let project = sample(name);
    project.git("init -q -b main");
    project.commit("Start");
    commands
        .iter()
        .for_each(|command| drop(project.text(command)));
    project.git("add -A");
    let diff = project.git("diff --cached -U0 --no-prefix -- *.md");
    let lines = diff
        .lines()
        .filter(|line| line.starts_with(['+', '-']) && !line.starts_with("--- "));
    expected.assert_eq(&undated(&lines.collect::<Vec<_>>().join("\n")));
}

#[test]
fn a_new_note_is_anchored_and_starts_clean() {
    let project = Project::new(CODE);
    let said = project.text("note new 'Never retry a charge' --summary 'It is not idempotent.' --symbol pay.py:1 --tag money --enforcement blocking --invariant 'Cause: none.' --invariant '{rule: No clock., forbid_import: [time]}'");
    assert_eq!(
        said,
        "created adr-0001: docs/decisions/0001-never-retry-a-charge.md\n"
    );
    expect![[r#"
        ---
        id: adr-0001
        kind: decision
        status: accepted
        date: TODAY
        tags: [money]
        symbols: [pay.py#charge]
        enforcement: blocking
        invariants:
          - "Cause: none."
          - rule: No clock.
            forbid_import: [time]
        ---
        # Never retry a charge

        ## Context

        <!-- What forces a choice? -->

        ## Decision

        It is not idempotent.

        ## Consequences

        <!-- What gets easier, and what gets harder? -->
    "#]]
    .assert_eq(&undated(
        &project.read("docs/decisions/0001-never-retry-a-charge.md"),
    ));
    assert_eq!(project.json("check --strict")["findings"], json!([]));
    project.replace("pay.py", "return 1", "return 3");
    assert_eq!(
        column(&project.json("check")["findings"], "code"),
        ["needs_review"]
    );
}

#[test]
fn each_kind_has_its_own_ids_and_template() {
    let project = Project::new(CODE);
    for (kind, id) in [
        ("incident", "inc-0001"),
        ("regression", "inc-0002"),
        ("pattern", "pat-0001"),
        ("entity", "ent-0001"),
        ("architecture", "arch-0001"),
        ("invariant", "inv-0001"),
        ("watchlist", "watch-0001"),
    ] {
        project.text(&format!(
            "note new '../A: b' --kind {kind} --summary 'The point.'"
        ));
        let new = note(&project, id);
        assert_eq!(
            (&new["path"], &new["summary"]),
            (
                &json!(format!("docs/notes/{id}-a-b.md")),
                &json!("The point.")
            )
        );
    }
}

#[test]
fn anchors_are_checked_before_anything_is_written() {
    let project = Project::new(CODE);
    assert!(
        project
            .error("note new T --symbol chrage")
            .contains("chrage")
    );
    assert!(
        project
            .error("note new T --symbol rate --status proposed")
            .contains("eu.py#rate")
    );
    assert!(
        project
            .error("note new T --applies-to gone.py")
            .contains("gone.py")
    );
    assert!(
        project
            .error("note new T --invariant '{rule: No., forbid_imprt: os}'")
            .contains("forbid_import")
    );
    assert!(
        project
            .error("note new T --supersedes adr-9")
            .contains("no note `adr-9`")
    );
    assert!(
        project
            .error("note new T --folder ../out")
            .contains("outside")
    );
    assert!(
        project
            .error("note new T --id ../x")
            .contains("an id is made of")
    );
    assert!(!project.path("docs").exists() && !project.path(".precedent").exists());
}

#[test]
fn an_edit_is_not_a_review() {
    let project = Project::committed(&format!(
        "{CODE}//- /docs/decisions/a.md\n---\nsymbols: [charge]\n---\n# A"
    ));
    project.replace("pay.py", "return 1", "return 3");
    project.text("note append a 'More words.'");
    project.commit("Edit both");
    assert_eq!(
        column(&project.json("check")["findings"], "code"),
        ["needs_review"]
    );
}

#[test]
fn a_proposal_retires_nothing_until_it_is_accepted() {
    let project = Project::new(CODE);
    project.text("note new Old");
    project.text("note new New --status proposed --supersedes ADR-1");
    assert_eq!(note(&project, "adr-0001")["status"], "accepted");
    project.text("note set adr-2 status accepted");
    assert!(
        project
            .read("docs/decisions/0001-old.md")
            .contains("status: superseded\n")
    );
    assert_eq!(
        edges(&note(&project, "adr-0001")["edges"]),
        ["superseded_by adr-0002"]
    );
    assert!(
        project
            .error("note link adr-1 supersedes adr-2")
            .contains("neither would be in force")
    );
    assert!(
        project
            .text("note link adr-2 supersedes adr-1")
            .starts_with("nothing to change")
    );
}

#[test]
fn a_correction_is_dated_and_shown_with_the_summary() {
    let project = Project::new("//- /docs/notes/a.md\n# A\n\nThe relay failed.");
    project.text("note append a 'It was the probe.' --correction");
    assert_eq!(
        undated(note(&project, "a")["summary"].as_str().unwrap()),
        "The relay failed. **Corrected TODAY:** It was the probe."
    );
}

#[test]
fn a_second_recurrence_takes_a_root_cause() {
    let project = Project::new(CODE);
    project.text("note new 'Charge once' --symbol charge --summary 'A charge is made once.'");
    project.text("note new 'Double billing' --kind incident --symbol charge --text 'A retry made a second charge.'");
    assert!(
        project
            .error("note recur adr-1")
            .contains("only an incident")
    );
    project.text("note recur inc-1 'After a timeout.'");
    let before = project.read("docs/notes/inc-0001-double-billing.md");
    let refusal = project.error("note recur inc-1 --source-of-truth 'The ledger.' --broken-invariant n/a --why-fixes-failed 'the ledger'");
    assert!(
        !refusal.contains("--source-of-truth")
            && refusal.contains("--broken-invariant")
            && refusal.contains("--why-fixes-failed"),
        "{refusal}"
    );
    assert_eq!(
        project.read("docs/notes/inc-0001-double-billing.md"),
        before
    );
    project.text("note recur inc-1 --source-of-truth 'The ledger.' --broken-invariant 'One key, one charge.' --why-fixes-failed 'Each mended one caller.'");
    expect![[r#"
        ---
        id: inc-0001
        kind: incident
        status: accepted
        date: TODAY
        symbols: [charge]
        recurrences: 2
        invariants:
          - One key, one charge.
        ---
        # Double billing

        A retry made a second charge.

        ## Recurrences

        - TODAY: After a timeout.
        - TODAY: It came back.
          - Source of truth: The ledger.
          - Broken invariant: One key, one charge.
          - Why earlier fixes failed: Each mended one caller.
    "#]]
    .assert_eq(&undated(
        &project.read("docs/notes/inc-0001-double-billing.md"),
    ));
    assert_eq!(
        column(&project.json("recall charge")["notes"], "id"),
        ["inc-0001", "adr-0001"]
    );
    assert_eq!(all_notes(&project)[0]["id"], "inc-0001");
}

#[test]
fn twenty_writers_lose_nothing() {
    let project = Project::committed(&format!(
        "{CODE}//- /docs/notes/a.md\n---\nsymbols: [charge]\n---\n# A"
    ));
    project.text("notes --index");
    std::thread::scope(|scope| {
        for writer in 0..20 {
            let project = &project;
            scope.spawn(move || {
                project.text(&format!("note append a 'Line {writer}.'"));
                project.text("note new Same --symbol refund");
                project.text(&format!("log Entry {writer}."));
            });
        }
    });
    let (text, ledger) = (project.read("docs/notes/a.md"), project.text("log"));
    assert!((0..20).all(
        |it| text.contains(&format!("Line {it}.")) && ledger.contains(&format!("Entry {it}."))
    ));
    let ids: Vec<String> = (1..=20)
        .map(|number| format!("adr-{number:04}"))
        .chain(["a".to_owned()])
        .collect();
    assert_eq!(column(&project.json("notes")["notes"], "id"), ids);
    assert_eq!(
        project.read("docs/notes/index.md").matches("\n- [").count(),
        21
    );
}

#[test]
fn a_note_that_is_unsaved_in_the_editor_is_not_overwritten() {
    let project = Project::new("//- /docs/decisions/0001-a.md\n# A");
    let (path, mut editor) = ("docs/decisions/0001-a.md", project.editor());
    editor.open(path);
    editor.replace(path, "# A", "# A, retyped");
    editor.hover(path, "retyped");
    let mut agent = project.mcp();
    for change in [
        json!({"action": "append", "note": "adr-1", "text": "More."}),
        json!({"title": "B", "supersedes": "adr-1"}),
    ] {
        assert!(
            agent
                .try_call("record", change)
                .unwrap_err()
                .contains("unsaved edits")
        );
    }
    for line in ["note append adr-1 More.", "note new B --supersedes adr-1"] {
        assert!(project.error(line).contains("unsaved edits"));
    }
    assert_eq!(
        (project.read(path), all_notes(&project).len()),
        ("# A\n".to_owned(), 1)
    );

    editor.save(path);
    editor.hover(path, "retyped");
    project.text("note append adr-1 More.");
    assert_eq!(project.read(path), "# A, retyped\n\nMore.\n");
}

#[test]
fn the_tool_does_what_the_commands_do() {
    let project = Project::new(CODE);
    let mut agent = project.mcp();
    agent.call(
        "record",
        json!({"title": "Double billing", "kind": "incident", "symbols": "charge"}),
    );
    agent.call(
        "record",
        json!({"action": "new", "title": "Keys", "summary": "Every charge has a key."}),
    );
    agent.call(
        "record",
        json!({"action": "link", "note": "ADR-1", "relation": "Mitigates", "target": "inc-1"}),
    );
    assert!(
        agent
            .call("recall", json!({"query": "inc-0001"}))
            .contains("links: mitigated_by adr-0001")
    );
    assert!(
        agent
            .try_call(
                "record",
                json!({"action": "replace", "note": "adr-1", "text": "x"})
            )
            .unwrap_err()
            .contains("needs `section`")
    );
}

#[test]
fn adr_tools_records_stay_in_their_format() {
    let commands = [
        "note new 'Round each line' --summary 'Receipts must add up.' --symbol order_total --invariant 'Lines sum to the total.' --supersedes 3",
        "note set adr-5 status accepted",
        "note set adr-2 title 'Use cents'",
    ];
    check_changes(
        "adr-tools",
        &commands,
        expect![[r#"
        +++ docs/decisions-log/0002-keep-prices-in-whole-cents.md
        -# 2. Keep prices in whole cents
        +# 2. Use cents
        +++ docs/decisions-log/0003-round-once-per-order.md
        -Accepted
        +Superseded by [6. Round each line](0006-round-each-line.md)
        +++ docs/decisions-log/0005-keep-orders-in-memory.md
        -Proposed
        +Accepted
        +++ docs/decisions-log/0006-round-each-line.md
        +# 6. Round each line
        +
        +Date: TODAY
        +
        +Symbols: `order_total`
        +
        +## Status
        +
        +Accepted
        +
        +Supersedes [3. Round once per order](0003-round-once-per-order.md)
        +
        +## Context
        +
        +<!-- What forces a choice? -->
        +
        +## Decision
        +
        +Receipts must add up.
        +
        +## Consequences
        +
        +<!-- What gets easier, and what gets harder? -->
        +
        +## Invariants
        +
        +- Lines sum to the total."#]],
    );
}

#[test]
fn madr_records_stay_in_their_format() {
    let commands = [
        "note link 20260610-round-distances-on-screen supersedes adr-3",
        "note set 20260610-round-distances-on-screen status accepted",
        "note set adr-1 symbols TileCache --add",
        "note link adr-4 amends adr-1",
    ];
    check_changes(
        "madr",
        &commands,
        expect![[r#"
        +++ docs/decisions/0001-fetch-tiles-every-time.md
        +Symbols: `TileCache`
        +
        +++ docs/decisions/0003-cap-the-tile-cache.md
        -status: "accepted"
        +status: "superseded by [20260610-round-distances-on-screen](20260610-round-distances-on-screen.md)"
        +++ docs/decisions/0004-measure-in-metres.md
        +
        +## Links
        +
        +* Amends [ADR-0001](0001-fetch-tiles-every-time.md)
        +++ docs/decisions/20260610-round-distances-on-screen.md
        -- Status: draft <!-- optional -->
        +- Status: accepted <!-- optional -->
        +- Supersedes [ADR-0003](0003-cap-the-tile-cache.md)"#]],
    );
}

#[test]
fn simplegraph_nodes_stay_in_their_format() {
    let commands = [
        "note link REG_NEGATIVE_MOISTURE relates_to WATERING",
        "note set REG_MOISTURE_ABOVE_ONE symbols read_moisture --add",
        "note recur REG_MOISTURE_ABOVE_ONE --source-of-truth 'The probe.' --broken-invariant 'At most 1.' --why-fixes-failed 'One caller clamped.'",
        "note append DEC_CLOSE_IN_FINALLY 'Timers close it too.' --correction",
        "note set REG_VALVE_STUCK_OPEN status resolved",
        "note set INV_VALVE_CLOSES symbols run_cycle --remove",
    ];
    check_changes(
        "simplegraph",
        &commands,
        expect![[r#"
        +++ core/archive/resolved_regressions.md
        -**Edges:** _(none)_
        +**Edges:**
        +- RELATES_TO → WATERING
        +++ core/decisions.md
        +
        +⚠ CORRECTED TODAY: Timers close it too.
        -**LastUpdated:** 2026-11-20
        +**LastUpdated:** TODAY
        +++ core/invariants.md
        -**Symbols:** `run_cycle`, `Valve.close`
        +**Symbols:** `Valve.close`
        +++ core/regressions.md
        -## NODE: REG_VALVE_STUCK_OPEN
        +## NODE: REG_VALVE_STUCK_OPEN ✅
        +
        +TODAY: It came back.
        -**REGRESSED_N_TIMES:** 1
        +**REGRESSED_N_TIMES:** 2
        -**LastUpdated:** 2026-11-02
        +**LastUpdated:** TODAY
        +**Symbols:** `read_moisture`
        +**RootCause:** TODAY: Source of truth: The probe. / Broken invariant: At most 1. / Why earlier fixes failed: One caller clamped.
        +**Priority:** HIGH"#]],
    );
    assert!(
        sample("simplegraph")
            .error("note append WATERING '\n## NODE: FAKE'")
            .contains("add or hide a note")
    );
}

#[test]
fn vault_notes_stay_in_their_format() {
    check_changes(
        "bathynaut",
        &["note new 'Serve by need' --summary 'Need first.' --supersedes adr-002"],
        expect![[r#"
            +++ .bathynaut/memory/wiki/decisions/adr-002-serve-holds-in-order.md
            -status: active
            +status: superseded
            +superseded_by: adr-003-serve-by-need
            +++ .bathynaut/memory/wiki/decisions/adr-003-serve-by-need.md
            +---
            +id: adr-003-serve-by-need
            +kind: decision
            +status: active
            +date: TODAY
            +title: Serve by need
            +summary: Need first.
            +edges:
            +  supersedes: [adr-002-serve-holds-in-order]
            +---
            +# Serve by need
            +
            +## Context
            +
            +<!-- What forces a choice? -->
            +
            +## Decision
            +
            +Need first.
            +
            +## Consequences
            +
            +<!-- What gets easier, and what gets harder? -->"#]],
    );
    check_changes(
        "akatsuki",
        &[
            "note link ferry-board watched_by AGENTS",
            "note set timetable-feed ports 8421 8422",
        ],
        expect![[r#"
            +++ 20-Projects/ferry-board.md
            +  watched_by: [AGENTS]
            +++ 40-Systems/timetable-feed.md
            -ports: 8420
            +ports: [8421, 8422]"#]],
    );
}

#[test]
fn a_value_is_checked_and_written_in_the_form_that_lasts() {
    let project = Project::new(CODE);
    project.write("docs/notes/a.md", "---\nkind: incident\n---\n# A\n");
    for (line, cause) in [
        ("date yesterday", "YYYY-MM-DD"),
        ("recurrences lots", "a number"),
        ("id 'a b'", "letters, digits"),
    ] {
        assert!(project.error(&format!("note set a {line}")).contains(cause));
    }
    for line in [
        "Reviewed today",
        "tag 'x, y'",
        "tags x --remove",
        "symbols pay.py:4",
    ] {
        project.text(&format!("note set a {line}"));
    }
    expect![[r#"
        ---
        kind: incident
        reviewed: TODAY
        tags: ["y"]
        symbols: [pay.py#refund]
        ---
        # A
    "#]]
    .assert_eq(&undated(&project.read("docs/notes/a.md")));
    project.text("note recur a Again.");
    assert_eq!(note(&project, "a")["summary"], "");
}

#[test]
fn a_link_in_the_frontmatter_can_be_taken_out() {
    let project = Project::new(
        "//- /docs/notes/inc-0001-b.md
# B
//- /docs/notes/a.md
---
amends: gone
edges:
  mitigates: [inc-0001, c]
---
fixes:: [[inc-1]]",
    );
    project.text("note set a mitigates inc-1 --remove");
    project.text("note set a amends gone --remove");
    assert_eq!(
        edges(&note(&project, "a")["edges"]),
        ["mitigates c", "fixes inc-0001-b"]
    );
    assert!(
        project
            .error("note set a fixes inc-1 --remove")
            .contains("a.md:6: not changed")
    );
    assert!(
        project
            .error("note set a refines c --remove")
            .contains("has no link")
    );
}

#[test]
fn replacing_a_section_keeps_the_pages_link_targets_and_footnotes() {
    const PATH: &str = "docs/decisions/0001-a.md";
    let definitions = "[rfc]: https://example.com/rfc\n[^1]: Measured\n    in May.\n";
    let page = |last: &str| {
        format!("# A\n\n## Context\n\nSee [it][rfc][^1].\n\n## Consequences\n\n{last}{definitions}")
    };
    for (old, line_end) in [("Old.\n\n", "\n"), ("Old.\n\n", "\r\n"), ("", "\n")] {
        let project = Project::new(CODE);
        project.write(PATH, page(old).replace('\n', line_end));
        project.text("note replace adr-1 New. --section Consequences");
        assert_eq!(project.read(PATH), page("New.\n\n").replace('\n', line_end));
    }
}

#[test]
fn a_list_is_edited_by_the_items_that_it_is_read_as() {
    const PATH: &str = "docs/decisions/0001-a.md";
    let project = Project::new(CODE);
    project.write(PATH, "---\nsymbols: charge, refund\ntags: a, b\n---\n# A\n");
    for change in [
        "symbols charge --remove",
        "tags c,d --add",
        "tags a,d --remove",
        "symbols pay.py:1 --add",
        "symbols pay.py:1 --remove",
    ] {
        project.text(&format!("note set adr-1 {change}"));
    }
    assert_eq!(
        project.read(PATH),
        "---\nsymbols: [refund]\ntags: [b, c]\n---\n# A\n"
    );
}

#[test]
fn a_change_that_would_not_do_what_it_says_is_refused() {
    let project = Project::new(CODE);
    for title in ["A", "B", "C"] {
        project.text(&format!("note new {title} --status accepted"));
    }
    project.text("note set adr-3 supersedes adr-1");
    project.git("init -q -b main");
    project.commit("Start");
    for (change, cause) in [
        ("supersedes adr-1 --remove", "says that it is superseded"),
        ("supersedes adr-2", "--add"),
    ] {
        let error = project.error(&format!("note set adr-3 {change}"));
        assert!(error.contains(cause), "{error}");
    }
    let call = json!({"action": "append", "note": "adr-2", "text": "Hi", "symbols": ["refund"], "title": ""});
    let error = project.mcp().try_call("record", call).unwrap_err();
    assert!(error.contains("does not take symbols;"), "{error}");
    assert_eq!(project.git("status --short"), "");
}
