//! Which notes show on which code when their authors wrote no anchors, and why.

use serde_json::{Value, json};

use crate::support::Project;

const QUEUE: &str = "//- /src/jobs.py\ndef enqueue(job):\n    return job\n";

const INVOICES: &str = "//- /src/invoice.py
def round_invoice_total(lines):
    return round_half_even(sum(lines))
//- /src/avatar.py
def crop(picture):
    return picture[:64]
";

const TILL: &str = r#"//- /src/Till.java
import org.quillog.Logger;
class Till {
    Logger log;
    void open() { log.info("x"); }
    int drawers() { return 2; }
}
//- /src/Shelf.java
class Shelf { int size() { return 1; } }
//- /build.gradle
dependencies {
    implementation "org.quillog:quillog:1.0"
    implementation "org.other:other:1.0"
}
"#;

fn record(number: u32, title: &str, decision: &str) -> String {
    format!(
        "//- /docs/adr/{number:04}-record.md\n# {number}. {title}\n\n## Status\n\nAccepted\n\n\
         ## Decision\n\n{decision}\n"
    )
}

/// Some code, one record about it, and four that are not.
fn with_record(code: &str, title: &str, decision: &str) -> Project {
    let others = [
        "Deploy on Fridays never",
        "Write changelogs by hand",
        "Keep images in object storage",
        "Review every migration",
    ];
    let others = (20..)
        .zip(others)
        .map(|(number, it)| record(number, it, it));
    let records: String = others.chain([record(1, title, decision)]).collect();
    Project::committed(&format!("{code}{records}"))
}

fn rounding() -> Project {
    with_record(
        INVOICES,
        "Round invoice totals half to even",
        "Customers compare sums.\n\n## Consequences\n\nAn invoice total is rounded once, half to even, never line by line.",
    )
}

fn logging() -> Project {
    with_record(TILL, "Use Quillog for logging", "We log with Quillog.")
}

fn notes(project: &Project, command: &str) -> Vec<Value> {
    project.json(command)["notes"].as_array().unwrap().clone()
}

fn titles(notes: &[Value], strong: bool) -> Vec<String> {
    let notes = notes.iter().filter(|it| it["strong"] == strong);
    notes
        .map(|it| it["title"].as_str().unwrap().to_owned())
        .collect()
}

fn shown(project: &Project, target: &str) -> Vec<String> {
    titles(&notes(project, &format!("review {target}")), true)
}

fn drifted(project: &Project) -> Vec<Value> {
    let mut findings = project.json("check --base HEAD")["findings"].take();
    let findings = findings.as_array_mut().unwrap().drain(..);
    findings.filter(|it| it["code"] == "needs_review").collect()
}

const NOTHING: [&str; 0] = [];

#[test]
fn a_decision_that_names_no_code_shows_by_its_words() {
    let project = rounding();
    assert_eq!(shown(&project, "crop"), NOTHING);
    assert_eq!(
        shown(&project, "round_invoice_total"),
        ["Round invoice totals half to even"]
    );

    project.replace(
        "src/invoice.py",
        "round_half_even(sum(lines))",
        "sum(round_half_even(line) for line in lines)",
    );
    let listed = notes(&project, "review");
    assert_eq!(titles(&listed, true), ["Round invoice totals half to even"]);
    assert!(
        listed[0]["reason"]
            .as_str()
            .unwrap()
            .starts_with("shares the words `")
    );
    assert_eq!(
        listed[0]["sentence"]["text"],
        "An invoice total is rounded once, half to even, never line by line."
    );
    assert_eq!(
        (&listed[0]["declared"], &listed[0]["on"]),
        (&json!(false), &json!(["src/invoice.py"]))
    );
    assert_eq!(project.run("check --base HEAD").code, 0);
    assert!(drifted(&project).is_empty());
}

#[test]
fn notes_in_other_languages_are_read_by_their_words() {
    let spanish = with_record(
        "//- /src/a.py\ndef numeracion_correlativa(factura):\n    return factura.serie\n\
         //- /src/b.py\ndef recortar(foto):\n    return foto\n",
        "Numeración correlativa de facturas",
        "Cada serie de facturas lleva una numeración correlativa, sin huecos.",
    );
    let japanese = with_record(
        "//- /src/a.py\ndef total(xs):\n    # 請求書の合計を一度だけ丸める\n    return round(sum(xs))\n\
         //- /src/b.py\ndef crop(x):\n    # 画像を切り抜く\n    return x\n",
        "請求書の合計は一度だけ丸める",
        "請求書の合計を最後に丸める。行ごとには丸めない。",
    );
    for project in [spanish, japanese] {
        assert_eq!(
            [
                shown(&project, "src/a.py").len(),
                shown(&project, "src/b.py").len()
            ],
            [1, 0]
        );
    }
}

#[test]
fn a_mention_counts_by_where_it_stands() {
    let rejected = "Use constructors.\n\n## Pros and Cons of the Options\n\n\
        * Bad, because views cannot take arguments (like `AppSettings`).";
    let code = "//- /cli/AppSettings.java\nclass AppSettings { void run() {} }\n";
    let project =
        Project::committed(&(code.to_owned() + &record(1, "Inject by constructor", rejected)));
    assert_eq!(shown(&project, "cli/AppSettings.java"), NOTHING);

    let example = "Each module has a test.\n\n## Examples\n\nA test might call `enqueue()`.";
    let project = Project::committed(
        &[
            QUEUE,
            &record(9, "Testing standards", example),
            &record(
                1,
                "Use a queue",
                "All work goes through `enqueue()`, and `enqueue()` never blocks.",
            ),
        ]
        .concat(),
    );
    let listed = notes(&project, "review enqueue");
    assert_eq!(titles(&listed, true), ["Use a queue"]);
    assert_eq!(titles(&listed, false), ["Testing standards"]);
    assert!(!project.text("review enqueue").contains("Testing standards"));

    project.replace("src/jobs.py", "return job", "return [job]");
    let drifted = drifted(&project);
    assert_eq!(
        drifted.iter().map(|it| &it["note"]).collect::<Vec<_>>(),
        ["0001-record"]
    );
}

#[test]
fn a_changelog_readme_or_lock_file_is_no_anchor() {
    for file in [
        "changelog.md",
        "README.md",
        "Cargo.lock",
        "package-lock.json",
    ] {
        let decision = format!("Lock each stream. Not even `{file}` says why.");
        let project = Project::committed(&format!(
            "//- /{file}\n1\n{}",
            record(1, "Writes take a lock", &decision)
        ));
        project.write(file, "2\n");
        assert_eq!(shown(&project, ""), NOTHING, "{file}");
        assert!(drifted(&project).is_empty(), "{file}");
    }
}

#[test]
fn an_inferred_link_never_fails_a_check_and_new_code_has_no_drift() {
    let note = "//- /docs/adr/0001-a.md\n---\ndrift: warning\n---\n# Use a queue\n\n\
        Work goes through `enqueue()` and `dequeue()`.\n";
    let project = Project::committed(&format!("{QUEUE}{note}"));
    project.write("src/more.py", "def dequeue():\n    return 1\n");
    assert_eq!(shown(&project, ""), ["Use a queue"]);
    assert!(drifted(&project).is_empty());
    project.replace("src/jobs.py", "return job", "return [job]");
    assert_eq!(
        drifted(&project)
            .iter()
            .map(|it| &it["severity"])
            .collect::<Vec<_>>(),
        ["info"]
    );
}

#[test]
fn at_most_three_inferred_links_are_shown_beside_all_that_are_declared() {
    let declared = (1..=4).map(|it| {
        format!("//- /docs/adr/000{it}-a.md\n---\nsymbols: [enqueue]\n---\n# Declared {it}\n")
    });
    let inferred = (5..=9).map(|it| record(it, &format!("`enqueue()` rule {it}"), "So it is."));
    let project =
        Project::committed(&(QUEUE.to_owned() + &String::from_iter(declared.chain(inferred))));
    let listed = notes(&project, "review enqueue");
    let marks: Vec<_> = listed
        .iter()
        .map(|it| (it["declared"] == true, it["strong"] == true))
        .collect();
    assert_eq!(
        marks,
        [
            [(true, true); 4].as_slice(),
            &[(false, true); 3],
            &[(false, false); 2]
        ]
        .concat()
    );
}

#[test]
fn citations_compete_only_in_a_wide_change_that_has_many() {
    let function = |it| format!("def step{it}():\n    # ADR-2{it}\n    return {it}\n");
    let project = with_record(
        &format!(
            "//- /src/steps.py\n{}",
            String::from_iter((0..4).map(function))
        ),
        "One",
        "One.",
    );
    assert_eq!(shown(&project, "src/steps.py").len(), 4);
    for (step, count) in [(0, 1), (1, 2), (2, 0)] {
        project.replace("src/steps.py", &format!("return {step}"), "return 9");
        let listed = notes(&project, "review");
        assert_eq!(
            (titles(&listed, true).len(), listed.len() > step),
            (count, true)
        );
    }
}

#[test]
fn a_wide_change_shows_a_citation_near_its_lines_or_on_its_function() {
    let steps: String = (0..20).map(|it| format!("    step({it})\n")).collect();
    let code = format!(
        "//- /src/steps.py\ndef first():\n    # ADR-20\n    begin()\n{steps}    return 'one'\n\
         //- /src/more.py\n# ADR-21\ndef second():\n{steps}    return 'two'\n"
    );
    let project = with_record(&code, "One", "One.");
    project.replace("src/steps.py", "'one'", "1");
    project.replace("src/more.py", "'two'", "2");
    assert_eq!(shown(&project, ""), ["Write changelogs by hand"]);
    project.replace("src/steps.py", "    begin()\n", "");
    assert_eq!(shown(&project, "").len(), 2);
}

#[test]
fn history_that_cannot_be_read_is_named() {
    let project = quota();
    project.commit("Slow down, as ADR-0001 asks");
    let tree = project.git("rev-parse HEAD:src");
    project.write("src/more.py", "x = 1\n");
    project.commit("More");
    let (folder, name) = tree.trim().split_at(2);
    std::fs::remove_file(project.root().join(format!(".git/objects/{folder}/{name}"))).unwrap();
    let review = project.text("review pause");
    assert!(review.contains("ranked without history"), "{review}");
}

#[test]
fn a_decision_about_a_library_shows_where_it_is_used() {
    let project = logging();
    let counts = [
        "src/Till.java",
        "Till.open",
        "Till.drawers",
        "src/Shelf.java",
    ]
    .map(|it| shown(&project, it).len());
    assert_eq!(counts, [1, 1, 0, 0]);
    assert!(
        project
            .text("why src/Till.java:4")
            .contains("names the package `org.quillog`")
    );

    project.replace("src/Till.java", "return 2", "return 3");
    project.replace("build.gradle", "other:1.0", "other:2.0");
    assert_eq!(shown(&project, ""), NOTHING);
    project.replace("build.gradle", "quillog:1.0", "quillog:2.0");
    assert_eq!(shown(&project, ""), ["Use Quillog for logging"]);
}

#[test]
fn a_library_is_known_in_each_ecosystem_and_a_standard_module_is_none() {
    for (file, code, count) in [
        ("a.py", "from quillog.sinks import Sink", 1),
        ("a.ts", "import { sink } from '@quillog/core';", 1),
        (
            "a.go",
            "package a\nimport \"example.com/team/quillog/v2\"",
            1,
        ),
        ("a.rs", "use quillog::Sink;", 1),
        ("A.cs", "using Quillog.Sinks;", 1),
        ("a.rb", "require 'quillog'", 1),
        ("a.py", "import json", 0),
        ("a.ts", "import { sink } from './quillog';", 0),
    ] {
        let project = with_record(
            &format!("//- /{file}\n{code}\n"),
            "Keep one format",
            "We write JSON with Quillog.",
        );
        let reasons = notes(&project, &format!("why {file}")).into_iter();
        let named =
            reasons.filter(|it| it["reason"].as_str().unwrap().contains("names the package"));
        assert_eq!(named.count(), count, "{code}");
    }
}

#[test]
fn a_package_is_an_anchor() {
    let project = Project::committed(
        r#"//- /docs/decisions/0001-a.md
---
packages: [zod]
---
# Validate at the edge
//- /package.json
{"dependencies": {
  "zod": "3",
  "zod-to-json-schema": "1"
}}
//- /src/form.ts
import { z } from "zod";
export const form = z.object({});
//- /src/sum.ts
export const sum = 1;
"#,
    );
    let counts = ["src/form.ts", "package.json", "src/sum.ts"].map(|it| shown(&project, it).len());
    assert_eq!(counts, [1, 1, 0]);
    project.replace("package.json", r#""1""#, r#""2""#);
    assert_eq!(shown(&project, ""), NOTHING);
    project.replace("package.json", r#""3""#, r#""4""#);
    assert_eq!(shown(&project, ""), ["Validate at the edge"]);

    project.replace("docs/decisions/0001-a.md", "[zod]", "[zodd]");
    assert!(
        project
            .run("check")
            .stdout
            .contains("nothing imports or declares `zodd`")
    );
}

#[test]
fn a_decision_names_a_kind_of_file_or_shows_an_idiom() {
    let project = with_record(
        "//- /ui/card.stories.tsx\nexport const a = 1;\n//- /ui/card.tsx\nexport const b = 1;\n",
        "Show every state",
        "Each state gets an entry in `*.stories.tsx`.",
    );
    assert_eq!(
        [
            shown(&project, "ui/card.stories.tsx").len(),
            shown(&project, "ui/card.tsx").len()
        ],
        [1, 0]
    );

    let project = with_record(
        "//- /a.py\ndef send(x):\n    with attempts( 3, pause=2 ):\n        post(x)\ndef other(x):\n    post(x)\n",
        "Survive a flaky partner",
        "Write it so:\n\n```python\nwith attempts(3, pause=2):\n    ...\n```",
    );
    assert!(project.text("why send").contains("shows the line"));
    assert_eq!(shown(&project, "other"), NOTHING);
}

#[test]
fn not_anchors_outweigh_any_evidence() {
    for barred in [
        "round_invoice_total",
        "src/invoice.py",
        "src/**",
        "invoice.py#round_invoice_total",
    ] {
        let project = rounding();
        project.replace(
            "docs/adr/0001-record.md",
            "Customers",
            "`round_invoice_total()` is it. Customers",
        );
        project.text(&format!("note set ADR-1 not_anchors '{barred}'"));
        project.git("commit -qa --amend -m Start");
        assert_eq!(shown(&project, "round_invoice_total"), NOTHING, "{barred}");
        project.replace("src/invoice.py", "sum(lines)", "sum(lines) + 1");
        assert_eq!(
            (shown(&project, ""), drifted(&project)),
            (vec![], vec![]),
            "{barred}"
        );
    }
}

fn quota() -> Project {
    let project = with_record(
        "//- /src/pace.py\ndef other():\n    return 'untouched'\n",
        "Stay under the partner's quota",
        "We were cut off once.",
    );
    let old = project.read("src/pace.py");
    project.write(
        "src/pace.py",
        format!("def pause(n):\n    return n * 2\n{old}"),
    );
    project
}

#[test]
fn a_commit_that_cited_or_edited_a_decision_ties_its_lines_to_it() {
    let (cited, edited) = (quota(), quota());
    assert_eq!(shown(&cited, "pause"), NOTHING);
    cited.commit("Slow down, as ADR-0001 asks");
    edited.replace("docs/adr/0001-record.md", "once", "twice");
    edited.commit("Slow down");
    for (project, verb) in [(cited, "cited"), (edited, "edited")] {
        assert_eq!(shown(&project, "pause"), ["Stay under the partner's quota"]);
        assert_eq!(shown(&project, "other"), NOTHING);
        let why = project.text("why src/pace.py:2");
        assert!(
            why.contains(&format!("{verb} by commit")) && why.contains("Slow down"),
            "{why}"
        );
        project.git("reset -q HEAD~1");
        assert_eq!(shown(&project, "pause"), NOTHING);
    }
}

#[test]
fn history_is_read_once_and_then_only_its_new_commits() {
    let project = quota();
    project.commit("Slow down, as ADR-0001 asks");
    let reads = || {
        let mut command = project.command("why pause");
        let log = command
            .env("PRECEDENT_LOG", "debug")
            .output()
            .unwrap()
            .stderr;
        let log = String::from_utf8(log).unwrap();
        log.lines()
            .filter_map(|it| it.split("commits to read: ").nth(1)?.trim().parse().ok())
            .collect::<Vec<u32>>()
    };
    assert_eq!([reads(), reads()], [vec![1], vec![]]);
    project.commit("Two");
    project.commit("Three");
    assert_eq!(reads(), [2]);
    assert_eq!(shown(&project, "pause").len(), 1);
}

#[test]
fn a_shallow_clone_is_ranked_without_history() {
    let project = rounding();
    project.write("src/more.py", "x = 1\n");
    project.commit("More, as ADR-0020 asks");
    let url = format!("file://{}", project.root().display()).replace('\\', "/");
    let clone = Project::new("");
    clone.git(&format!("clone -q --depth 1 '{url}' ."));
    assert_eq!(
        [
            shown(&clone, "src/invoice.py").len(),
            shown(&clone, "src/avatar.py").len()
        ],
        [1, 0]
    );
    assert!(clone.text("why crop").contains("shallow clone"));
}

#[test]
fn why_takes_a_line_a_symbol_or_a_file() {
    let project = rounding();
    project.write(
        "src/invoice.py",
        format!("import math\n{}", project.read("src/invoice.py")),
    );
    for (target, uncommitted, lines) in [
        ("src/invoice.py:3", 0, 1),
        ("round_invoice_total", 0, 2),
        ("src/invoice.py", 1, 2),
    ] {
        let answer = project.json(&format!("why {target}"));
        assert_eq!(
            answer["notes"][0]["title"],
            "Round invoice totals half to even"
        );
        assert_eq!(
            (
                &answer["commits"][0]["subject"],
                &answer["commits"][0]["lines"]
            ),
            (&json!("Start"), &json!(lines))
        );
        assert_eq!(answer["uncommitted_lines"], uncommitted);
    }
    assert!(
        project
            .text("why crop")
            .contains("no note is known to bear on it")
    );
    assert!(
        project
            .run("why src/invoice.py:9")
            .stderr
            .contains("has no line 9")
    );
}

#[test]
fn suggested_anchors_are_written_only_on_request() {
    for (project, anchor) in [
        (logging(), ("packages", "org.quillog")),
        (rounding(), ("applies_to", "src/invoice.py")),
        (
            with_record(QUEUE, "Use a queue", "Work goes through `enqueue()`."),
            ("symbols", "src/jobs.py#enqueue"),
        ),
    ] {
        let proposed = notes(&project, "note suggest");
        assert_eq!(proposed.len(), 1);
        assert_eq!(proposed[0]["anchors"].as_array().unwrap().len(), 1);
        assert_eq!(
            (
                &proposed[0]["anchors"][0]["key"],
                &proposed[0]["anchors"][0]["value"]
            ),
            (&json!(anchor.0), &json!(anchor.1))
        );
        assert_eq!(project.git("status --porcelain"), "");

        project.text("note suggest ADR-1 --write");
        assert_eq!(notes(&project, "review src")[0]["declared"], true);
        assert!(notes(&project, "note suggest").is_empty());
    }
}

#[test]
fn every_door_shows_the_same_inferred_link() {
    let project = logging();
    let (title, reason) = ("Use Quillog for logging", "names the package `org.quillog`");
    let mut editor = project.editor();
    editor.open("src/Till.java");
    let hover = editor.hover("src/Till.java", "log.$0info");
    assert!(hover.contains(title) && hover.contains(reason), "{hover}");
    assert_eq!(editor.hover("src/Till.java", "$0drawers"), "");
    let document = json!({"uri": editor.uri("src/Till.java")});
    let lenses = editor.request("textDocument/codeLens", json!({"textDocument": document}));
    assert!(lenses.to_string().contains(title), "{lenses}");
    let view = editor.request("precedent/decisions", document);
    assert_eq!(view["governing"][0]["reason"], reason);

    let mut agent = project.mcp();
    for (tool, arguments) in [
        ("why", json!({"target": "src/Till.java:4"})),
        ("review", json!({"targets": ["Till.open"]})),
        ("context", json!({"task": "Till.open"})),
    ] {
        let answer = agent.call(tool, arguments);
        assert!(
            answer.contains(title) && answer.contains(reason),
            "{tool}: {answer}"
        );
    }

    let before_edit = |old: &str, new: &str| {
        let input = json!({"file_path": project.path("src/Till.java"), "old_string": old, "new_string": new});
        let payload = json!({"session_id": old, "cwd": project.root(), "hook_event_name": "PreToolUse",
                             "tool_name": "Edit", "tool_input": input});
        project
            .run_with_input("hook pre-edit", &payload.to_string())
            .success()
    };
    assert!(before_edit("log.info", "log.warn").contains(reason));
    assert!(!before_edit("return 2", "return 3").contains(title));
}

#[test]
fn the_editor_offers_anchors_in_a_note() {
    let (project, note) = (logging(), "docs/adr/0001-record.md");
    let mut editor = project.editor();
    editor.open(note);
    let start = json!({"line": 0, "character": 0});
    let params = json!({"textDocument": {"uri": editor.uri(note)}, "range": {"start": start, "end": start},
                        "context": {"diagnostics": []}});
    let actions = editor.request("textDocument/codeAction", params);
    let mut actions = actions.as_array().unwrap().iter();
    let offer = actions.find(|it| it["title"] == "Suggest anchors").unwrap();
    let answer = editor.request("workspace/executeCommand", offer["command"].clone());
    assert_eq!(answer["anchors"][0]["value"], "org.quillog");
    let asked = editor.sent("window/showMessageRequest");
    assert!(asked[0].to_string().contains("packages: org.quillog"));
}
