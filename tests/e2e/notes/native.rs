//! Our own format, as people really type it.

use expect_test::expect;
use precedent::internals::NoteSet;
use serde_json::{Value, json};

use super::{all_notes, column, edges, note};
use crate::support::Project;

fn read(text: &str) -> Value {
    let project = Project::new("");
    project.write("docs/decisions/a.md", text);
    all_notes(&project).remove(0)
}

#[test]
fn loose_typing_reads_like_clean() {
    let clean = read(
        "---\nsummary: \"Cause: a race\"\napplies_to: [\"**/*.py\", \"!tests/**\"]\nsymbols: [a.py#f, g]\ninvariants: [\"One patron: one hold\"]\n---\n# T\n",
    );
    for text in [
        "---\nSummary: Cause: a race\nApplies-To:\n  - **/*.py\n  - !tests/**\nsymbols: a.py:f, `g()`\ninvariants:\n- One patron: one hold\n---\n# T\n",
        "# T\n\n---\nsummary: >-\n  Cause:\n  a race\nappliesTo: '**/*.py, !tests/**'\nsymbols:\n- a.py#f\n- g\n---\n## Invariants\n\n- One patron: one hold\n",
        "\n<!-- a\ncomment -->\n---\ntitle: T\nsummary: 'Cause: a race'\nfiles: [\"./**/*.py\", '!tests\\**']\nsymbols: [a.py#f, g]\ninvariants: 'One patron: one hold'\n...\n",
    ] {
        let mut loose = read(text);
        loose["line"] = clean["line"].clone();
        assert_eq!(loose, clean, "{text}");
    }
}

#[test]
fn what_cannot_be_read_is_an_error_at_its_line() {
    let problems = [
        "---\nid: a\napplies_to: [src\nstatus: accepted\n---\n",
        "---\nid: a\n# Title\n",
        "---\nsymbols: [f]\nsymbols: [g]\n---\n",
        "---\ninvariants:\n  - rule: No.\n    forbid_imports: [os]\n---\n",
        "---\ninvariants:\n  - must_cal: f\n---\n",
        "---\ninvariants:\n  - rule: No.\n    severity: blokcing\n    forbid_import:\n---\n",
        "---\nforbid_import: [os]\n---\n",
        "---\ndrift: loud\n---\n",
    ];
    let found: Vec<String> = problems
        .iter()
        .map(|text| read(text)["problems"].to_string())
        .collect();
    expect![[r#"
        ["line 3: the frontmatter is not valid YAML: a bracket is never closed"]
        ["line 1: the frontmatter has no closing `---`"]
        ["line 3: `symbols` is given twice; keep one"]
        ["line 4: an invariant has no key `forbid_imports`; did you mean `forbid_import`?"]
        ["line 3: an invariant has no key `must_cal`; did you mean `must_call`?"]
        ["line 4: `severity` must be one of advisory, warning, blocking","line 5: `forbid_import` names nothing, so it can never fail"]
        ["line 2: `forbid_import` checks nothing here; put it in an item of `invariants`"]
        ["line 2: `drift` must be one of off, info, warning"]"#]].assert_eq(&found.join("\n"));
}

#[test]
fn broken_yaml_fails_the_check_and_an_empty_list_governs_nothing() {
    let project = Project::committed(
        "//- /a.py\ndef f(): ...\n//- /docs/adr/0001-a.md\n---\nid: a\nsymbols: [f\n---\n# A\n//- /docs/adr/0002-b.md\n---\napplies_to:\n---\n# B",
    );
    assert_eq!(project.run("check").code, 1);
    let finding = &project.json("check")["findings"][0];
    assert_eq!(
        (&finding["code"], &finding["severity"], &finding["line"]),
        (&json!("invalid_note"), &json!("error"), &json!(3))
    );
    assert_eq!(
        project.json("sql 'select count(*) from anchors'")["rows"],
        json!([[0]])
    );
}

#[test]
fn a_note_that_is_no_text_is_reported_and_never_rewritten() {
    let project = Project::new("");
    project.write("docs/notes/latin.md", b"# Caf\xe9\n");
    project.write("docs/notes/mac.md", "---\rid: x\r---\r");
    assert!(
        note(&project, "mac")["problems"]
            .to_string()
            .contains("lone carriage return")
    );
    project.write("docs/notes/huge.md", "x".repeat((1 << 20) + 1));
    assert_eq!(
        note(&project, "latin")["problems"],
        json!(["line 1: holds bytes that are not UTF-8; save it as UTF-8"])
    );
    assert_eq!(
        note(&project, "huge")["problems"],
        json!(["line 1: cannot be read: larger than the limit of 1 MiB"])
    );
    assert!(
        project
            .error("note append latin more")
            .contains("not valid UTF-8")
    );
}

#[test]
fn two_records_with_one_number_both_load() {
    let project = Project::committed("//- /docs/adr/0003-a.md\n# A\n//- /docs/adr/0003-b.md\n# B");
    assert_eq!(all_notes(&project).len(), 2);
    assert!(
        column(&project.json("check")["findings"], "code").contains(&"duplicate_id".to_owned())
    );
    assert!(
        project
            .error("note append ADR-3 more")
            .contains("matches 2 notes")
    );
}

#[test]
fn links_resolve_to_the_nearest_folder() {
    let project = Project::committed(
        "//- /api/docs/adr/0001-x.md
# Old

## Status

Superseded by [new](0002-y.md)
//- /api/docs/adr/0002-y.md
# New
//- /web/docs/adr/0001-x.md
# Old
//- /web/docs/adr/0002-y.md
# New

amends:: [[ADR-1]]",
    );
    let all = all_notes(&project);
    let backlinks: Vec<_> = all
        .iter()
        .map(|note| edges(&note["backlinks"]).join(""))
        .collect();
    assert_eq!(
        backlinks,
        ["", "supersedes 0001-x", "amended_by 0002-y", ""]
    );
    assert_eq!(
        column(&all.into(), "status"),
        ["superseded", "accepted", "accepted", "accepted"]
    );
    assert!(
        !column(&project.json("check")["findings"], "code").contains(&"duplicate_id".to_owned())
    );
}

#[test]
fn only_what_looks_like_code_is_a_mention() {
    let prose = "# T\n\n`status` `GET` `npm run build` `1.2` `validate()` `f(a, b)` `AuthService` `max_size` `a::b` `a.py#f` `src/a.py:12` `config.yaml`\n[x](../../src/my%20file.py#L3) [y](https://example.com/a.py)\n\n```\n`hidden()` [[hidden]]\n```\n<!-- `hidden()` [[hidden]] -->";
    let read = read(prose);
    assert_eq!(
        read["mentions"],
        json!([
            "validate",
            "f",
            "AuthService",
            "max_size",
            "a::b",
            "a.py#f",
            "src/a.py",
            "config.yaml",
            "src/my file.py"
        ])
    );
    assert_eq!(read["edges"], json!([]));
}

#[test]
fn every_span_is_the_text_that_it_stands_for() {
    let text = "---\r\ntitle: 🙂 é\r\nsymbols: [\"a.py#f\", 'g']\r\napplies_to: x/**, y.py\r\ninvariants:\r\n  - rule: Ünï.\r\n    forbid_pattern: eval($X)\r\nedges: {mitigates: \"[[inc-1|it]]\"}\r\n---\r\n🙂 `run(x)` supersedes:: [[adr-2]]\r\n";
    let note = NoteSet::default().parse("docs/notes/a.md", text).remove(0);
    let rule = &note.invariants[0].rules[0];
    let anchors = note
        .symbols
        .iter()
        .chain(&note.applies_to)
        .chain(note.mentions.iter().map(|it| &it.target));
    let others = [
        &note.title,
        &note.invariants[0].text,
        &rule.key,
        &rule.values[0],
    ];
    let all = anchors
        .chain(others)
        .chain(note.relations.iter().map(|it| &it.target));
    let spanned: Vec<String> = all
        .map(|it| format!("{}:{}", it.line, note.slice(it.span)))
        .collect();
    assert_eq!(
        spanned,
        [
            "3:a.py#f",
            "3:g",
            "4:x/**",
            "4:y.py",
            "10:run",
            "2:🙂 é",
            "6:Ünï.",
            "7:forbid_pattern",
            "7:eval($X)",
            "8:inc-1",
            "10:adr-2"
        ]
    );
}

#[test]
fn a_summary_is_the_point_in_whole_sentences() {
    for (decision, summary) in [
        (
            "One, e.g. `a. B`. See [two](b.md). Three.",
            "One, e.g. `a. B`. See two.",
        ),
        ("Use codes. They are:\n\n- 1", "Use codes."),
        ("Use four codes:\n\n| a |\n|-|", "Use four codes."),
        (
            "Chosen: X, because\n\n* it is fast. Very.\n* it is small",
            "Chosen: X, because it is fast; it is small.",
        ),
    ] {
        let text =
            format!("# T\n\n## Context\n\nWhy.\n\n## Decision\n\n<!-- hint -->\n\n{decision}");
        assert_eq!(read(&text)["summary"], summary);
    }
}

#[test]
fn a_half_typed_header_keeps_its_last_good_reading_until_it_is_saved() {
    let project = Project::committed(
        "//- /pay.py
def charge(): ...
def refund(): ...
//- /docs/decisions/once.md
---
title: Charge once
symbols: [charge]
---
Why.",
    );
    let (path, mut editor) = ("docs/decisions/once.md", project.editor());
    let is_governed = |editor: &mut crate::support::Editor, name: &str| {
        let hover = editor.hover("pay.py", &format!("def $0{name}"));
        hover.contains("Charge once")
    };
    editor.open("pay.py");
    editor.open(path);
    for (old, new) in [("[charge]", "[charge, ref"), ("---\nWhy.", "é")] {
        editor.replace(path, old, new);
        assert!(is_governed(&mut editor, "charge"));
        assert_eq!(editor.diagnostics(path)[0]["code"], "invalid_note");
    }
    editor.replace(path, "charge, ref\né", "refund]\n---");
    assert!(!is_governed(&mut editor, "charge") && is_governed(&mut editor, "refund"));

    editor.replace(path, "refund]", "refund");
    assert!(is_governed(&mut editor, "refund"));
    editor.save(path);
    assert!(!is_governed(&mut editor, "refund"));
}

#[test]
fn a_date_that_could_be_either_is_reported() {
    let project = Project::new("//- /main.py\n");
    for (written, read, is_doubtful) in [
        ("3/5/2126", "2126-05-03", true),
        ("12/25/2126", "2126-12-25", false),
        ("25/12/2126", "2126-12-25", false),
        ("3.5.2126", "2126-05-03", false),
        ("March 5, 2126", "2126-03-05", false),
    ] {
        project.write("docs/notes/a.md", format!("---\ndate: {written}\n---\n"));
        assert_eq!(note(&project, "a")["date"], read);
        let found = project.json("check").to_string();
        assert_eq!(found.contains("ambiguous_date"), is_doubtful, "{found}");
    }
}

#[test]
fn pasted_yaml_may_bring_its_own_marker() {
    let project = Project::new("//- /docs/notes/a.md\n---\n---\nstatus: rejected\n---\n# A");
    assert_eq!(note(&project, "a")["status"], "rejected");
}
