//! Other tools' notes, read in place.

use serde_json::{Value, json};

use super::{SAMPLES, all_notes, column, edges, note, sample, sample_files};
use crate::support::{Output, Project};

fn our_kind(theirs: &Value) -> &str {
    match theirs["kind"].as_str().unwrap() {
        _ if theirs["file"].as_str().unwrap().contains("/ADRs/") => "decision",
        "adr" | "Decision" => "decision",
        "Regression" => "incident",
        "Invariant" => "invariant",
        "Component" | "moc" | "note" | "project" | "service" | "daily" => "entity",
        same => same,
    }
}

fn our_word(theirs: &Value, default: &str) -> String {
    match theirs.as_str().unwrap_or(default) {
        "active" | "live" | "stale" => "accepted",
        "draft" => "proposed",
        "HIGH" => "blocking",
        "references" => "mentions",
        same => same,
    }
    .to_lowercase()
}

fn sorted<'a>(lists: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    let mut all: Vec<&str> = lists
        .into_iter()
        .flat_map(|it| it.as_array().unwrap())
        .map(|it| it.as_str().unwrap())
        .collect();
    all.sort();
    all
}

#[test]
fn every_sample_reads_as_expected() {
    for name in SAMPLES {
        let project = sample(name);
        let expected: Value = serde_json::from_str(&project.read("expected.json")).unwrap();
        let (ours, theirs) = (all_notes(&project), expected["notes"].as_array().unwrap());
        assert_eq!(ours.len(), theirs.len(), "{name}: {ours:#?}");
        for theirs in theirs {
            let ours = ours.iter().find(|it| it["id"] == theirs["id"]).unwrap();
            let context = format!("{name}: {ours:#}");
            assert_eq!(ours["path"], theirs["file"], "{context}");
            assert_eq!(
                &ours["title"],
                theirs.get("h1").unwrap_or(&theirs["title"]),
                "{context}"
            );
            assert_eq!(ours["kind"], our_kind(theirs), "{context}");
            assert_eq!(
                ours["status"],
                our_word(&theirs["status"], "accepted"),
                "{context}"
            );
            assert_eq!(
                ours["recurrences"],
                theirs["regressed_n_times"].as_u64().unwrap_or(0),
                "{context}"
            );
            assert_eq!(ours.get("problems"), None, "{context}");
            let invariants = theirs["invariants"].as_array().unwrap().iter();
            let invariants: Value = invariants.map(|it| json!({"rule": it["text"], "severity": our_word(&it["severity"], "warning")})).collect();
            assert_eq!(ours["invariants"], invariants, "{context}");
            let anchors = &theirs["anchors"];
            assert_eq!(
                sorted([&ours["applies_to"]]),
                sorted([&anchors["paths"], &anchors["globs"]]),
                "{context}"
            );
            assert_eq!(ours["symbols"], anchors["symbols"], "{context}");
            assert_eq!(ours["mentions"], anchors["body_mentions"], "{context}");
            let relations = theirs["relations"].as_array().unwrap().iter();
            let relations: Value = relations
                .map(|it| json!({"type": our_word(&it["type"], ""), "target": it["target"]}))
                .collect();
            assert_eq!(ours["edges"], relations, "{context}");
        }
    }
}

#[test]
fn the_way_a_note_is_saved_changes_nothing() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace("# ", "#\u{a0}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| text.replace("---\n", "--- \n").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for name in SAMPLES {
        let project = sample(name);
        let clean = all_notes(&project);
        for way in ways {
            for (path, text) in sample_files(name)
                .iter()
                .filter(|(path, _)| path.ends_with(".md") || path == ".adr-dir")
            {
                project.write(path, way(text));
            }
            assert_eq!(all_notes(&project), clean, "{name}");
        }
    }
}

#[test]
fn a_status_is_read_as_people_write_it() {
    let cases = [
        (
            "---\nstatus: \"accepted; supersedes ADR-0001\"\n---\n# B",
            "superseded",
            "accepted",
        ),
        (
            "---\nstatus: proposed\nsupersedes: ADR-1\n---\n# B",
            "accepted",
            "proposed",
        ),
        (
            "# B\n\n## Status\n\nAccepted.\n\nThe part on caching is superseded by [1](0001-a.md).",
            "accepted",
            "accepted",
        ),
        (
            "# B\n\n## Status\n\nAccepted\n\nSuperseded by [A](0001-a.md) for reads only.",
            "accepted",
            "accepted",
        ),
        (
            "# B\n\n## Status\n\nPartially superseded by ADR-1",
            "accepted",
            "accepted",
        ),
        (
            "# B\n\n## Status\n\nAccepted\n\nSupersedes part of ADR-1",
            "accepted",
            "accepted",
        ),
        (
            "# B\n\n## Status\n\nAccepted\n\nRejected options are listed below.",
            "accepted",
            "accepted",
        ),
        (
            "# B\n\n## Status\n\n- 2020-01-01 proposed\n- 2020-02-01 rejected",
            "accepted",
            "rejected",
        ),
        (
            "# B\n\n## Status\n\n~~Accepted~~ ❌ **Deprecated**",
            "accepted",
            "deprecated",
        ),
        ("# B\n\n## Estado\n\nRechazada", "accepted", "rejected"),
        (
            "# B\n\n**Status:** Withdrawn\n**Date:** 2020-01-01",
            "accepted",
            "rejected",
        ),
        (
            "# B\n\n| | |\n|-|-|\n| Status | Draft |\n| Supersedes | N/A |\n| Superseded by: | N/A |",
            "accepted",
            "proposed",
        ),
        (
            "# B\n\n| | |\n|-|-|\n| Status | Approved |\n| Supersedes | [A](0001-a.md) |",
            "superseded",
            "accepted",
        ),
        (
            "# B\n\n* Status: {proposed | rejected | accepted}",
            "accepted",
            "accepted",
        ),
    ];
    let project = Project::new("//- /docs/adr/0001-a.md\n# A");
    for (text, first, second) in cases {
        project.write("docs/adr/0002-b.md", text);
        assert_eq!(
            column(&project.json("notes")["notes"], "status"),
            [first, second],
            "{text}"
        );
    }
}

#[test]
fn templates_indexes_and_other_projects_are_not_notes() {
    let project = Project::new("//- /main.py\n");
    let notes = [
        "docs/adr/0012-use-a-jinja-template.md",
        "docs/notes/email-template.md",
        "pkg/doc/architecture/decisions/0001-C#.md",
    ];
    let others = [
        "README.md",
        "docs/guide.md",
        "docs/adr/assets/how-to.md",
        "docs/adr/README.md",
        "docs/adr/index.md",
        "docs/adr/ADR-0000-template.md",
        "docs/adr/adr-template-bare.md",
        "docs/adr/templates/x.md",
        "tests/fixtures/docs/adr/0001-x.md",
    ];
    notes
        .iter()
        .chain(&others)
        .for_each(|path| project.write(path, "# Title\n"));
    assert_eq!(column(&project.json("notes")["notes"], "path"), notes);
}

#[test]
fn archgate_records_anchor_by_their_files() {
    let project = Project::new(
        "//- /src/cli.ts\n//- /.archgate/adrs/ARCH-001-commands.md\n---\nid: ARCH-001\ntitle: Command structure\nrules: true\nfiles: [\"src/**/*.ts\"]\n---\n## Decision\n\nOne file a command.",
    );
    let record = note(&project, "ARCH-001");
    assert_eq!(
        (&record["title"], &record["kind"]),
        (&json!("Command structure"), &json!("decision"))
    );
    assert_eq!(
        (&record["applies_to"], &record["summary"]),
        (&json!(["src/**/*.ts"]), &json!("One file a command."))
    );
}

#[test]
fn log4brains_packages_prefix_their_ids() {
    let project = Project::new(
        "//- /.log4brains.yml
project:
  name: shop
  adrFolder: ./records
  packages:
    - {name: web, path: ./web, adrFolder: ./web/records}
//- /records/20240101-a.md
# A

- Status: superseded by [b](../web/records/20240202-b.md)
//- /web/records/20240202-b.md
# B

- status: pondering
- Tags: ui css",
    );
    assert_eq!(
        edges(&note(&project, "20240101-a")["edges"]),
        ["superseded_by web/20240202-b"]
    );
    let second = note(&project, "web/20240202-b");
    assert_eq!(
        (&second["status"], &second["tags"]),
        (&json!("proposed"), &json!(["ui", "css"]))
    );
}

#[test]
fn okf_pages_anchor_by_path_and_title_even_when_ignored() {
    let project = Project::committed(
        "//- /.gitignore
.buddhi/
//- /src/pay.py
class Card:
    def charge(self): ...
//- /.buddhi/docs/index.md
# Index
//- /.buddhi/docs/src/pay/Card.charge.md
---
type: Method
title: Card.charge
description: Takes the money.
sources:
  - id: s1
    resource: src/pay.py#L40-L41
---
# Summary

Calls: `refund()`
//- /.agents/memory/MEMORY.md
index
//- /.agents/memory/tech-decisions.md
We use Postgres.",
    );
    assert_eq!(
        column(&project.json("notes")["notes"], "id"),
        ["tech-decisions", "src/pay/Card.charge"]
    );
    let page = note(&project, "src/pay/Card.charge");
    assert_eq!(
        (&page["symbols"], &page["mentions"]),
        (&json!(["src/pay.py#Card.charge"]), &json!([]))
    );
    assert_eq!(page["summary"], "Takes the money.");
}

#[test]
fn a_folder_of_notes_with_no_code_is_a_workspace() {
    let project = Project::new(
        "//- /README.md\n# Hello\n//- /0001-a.md\n# A\n//- /team/b.md\n# B\n\n[[ADR-1]]",
    );
    assert_eq!(edges(&note(&project, "b")["edges"]), ["mentions 0001-a"]);
    assert_eq!(all_notes(&project).len(), 2);
}

#[test]
fn only_the_user_can_name_a_folder_outside() {
    let project = Project::new("//- /main.py\n//- /.precedent/config.toml\nnotes = \"../vault\"");
    let vault = project.outside("vault");
    std::fs::create_dir(&vault).unwrap();
    std::fs::write(
        vault.join("db.md"),
        "---\ntype: service\nports: 5432\n---\n# Database\n",
    )
    .unwrap();
    let listed = project.run("notes");
    assert!(!listed.stdout.contains("Database") && listed.stderr.contains("not read: ../vault"));
    project.remove(".precedent/config.toml");

    let misspelt = Output::of(
        project.command("notes").env("AKATSUKI_VAULT", "../valt"),
        "",
    );
    assert!(misspelt.stderr.contains("../valt (in AKATSUKI_VAULT"));

    let run = |variable, line| Output::of(project.command(line).env(variable, &vault), "");
    assert_eq!(
        run("AKATSUKI_VAULT", "notes").success(),
        "db [entity] Database\n"
    );
    assert!(
        run("PRECEDENT_SHARED", "note set db ports 5433")
            .stderr
            .contains("read-only")
    );
    run("AKATSUKI_VAULT", "note set db ports 5433").success();
    assert!(
        std::fs::read_to_string(vault.join("db.md"))
            .unwrap()
            .contains("ports: 5433\n")
    );
}

#[test]
fn a_server_sees_changes_in_a_vault_outside() {
    let project = Project::new("//- /main.py\n");
    let vault = project.outside("vault");
    std::fs::create_dir(&vault).unwrap();
    std::fs::write(vault.join("README.md"), "").unwrap();
    let mut command = project.command("mcp");
    command.env("PRECEDENT_SHARED", &vault);
    let mut agent = crate::support::McpClient::start(command, None);
    assert_eq!(
        agent.call("recall", json!({"query": "queues"})),
        "no note matches\n"
    );
    std::fs::write(vault.join("org-1.md"), "# One queue a team\n").unwrap();
    assert!(
        agent
            .call("recall", json!({"query": "queues"}))
            .contains("One queue a team")
    );
}

/// What each anchor reaches, as `note anchor kind path`.
fn reach(project: &Project) -> Vec<String> {
    let query =
        "select note || ' ' || anchor || ' ' || kind || ' ' || path from anchors order by 1";
    let rows = project.text(&format!("sql \"{query}\""));
    rows.lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn simplegraph_anchors_match_by_their_end_in_any_case() {
    let project = Project::committed(
        "//- /src/Water/valve.py
class Valve:
    def open_for(self): ...
//- /src/sensors.py
def read_probe(): ...
//- /src/util.py
//- /lib/util.py
//- /util.py
//- /core/graph_index.md
//- /core/decisions.md
## NODE: END
**Files:** `water/VALVE.py` (the relay, mostly)

## NODE: LONG
**Files:** `/home/x/garden/src/util.py`

## NODE: WHOLE
**Files:** `util.py`

## NODE: FOLDER
**Paths:** `SRC/water/`

## NODE: NAMES
**Symbols:** `valve::OPEN_FOR`, `garden.io.Probes#read_probe`",
    );
    assert_eq!(
        reach(&project),
        [
            "END water/VALVE.py file src/Water/valve.py",
            "FOLDER SRC/water/ scope src/Water/valve.py",
            "LONG /home/x/garden/src/util.py file src/util.py",
            "NAMES garden.io.Probes#read_probe symbol src/sensors.py",
            "NAMES valve::OPEN_FOR symbol src/Water/valve.py",
            "WHOLE util.py file util.py",
        ]
    );
    assert_eq!(project.json("check")["findings"], json!([]));
    let shown = project.text("symbol open_for");
    assert!(
        ["END", "FOLDER", "NAMES"]
            .iter()
            .all(|id| shown.contains(id)),
        "{shown}"
    );

    project.replace("src/Water/valve.py", "...", "return 1");
    let drift = project.json("check")["findings"].to_string();
    assert!(
        drift.contains("needs_review") && drift.contains("END") && drift.contains("NAMES"),
        "{drift}"
    );
    project.replace("core/decisions.md", "water/VALVE", "ter/valve");
    assert!(
        project
            .json("check")
            .to_string()
            .contains("no file ter/valve.py")
    );
}

#[test]
fn a_loose_path_takes_in_a_new_file() {
    let project = Project::new(
        "//- /a/pump.py\n//- /core/graph_index.md\n//- /core/decisions.md\n## NODE: PUMPS\n**Files:** `Pump.py`",
    );
    let mut agent = project.mcp();
    let query = json!({"query": "select path from anchors order by 1"});
    assert_eq!(agent.call("sql", query.clone()), "path\na/pump.py\n");
    project.write("b/pump.py", "");
    assert_eq!(agent.call("sql", query), "path\na/pump.py\nb/pump.py\n");
}

#[test]
fn bathynaut_anchors_match_as_they_do_there() {
    let project = Project::committed(
        "//- /src/auth/jwt.ts
export function verify() {}
export function refreshToken() {}
//- /src/auth.ts
//- /web/src/auth/form.tsx
//- /.bathynaut/memory/wiki/decisions/base.md
---
applies_to: [jwt.ts, '*.tsx']
---
//- /.bathynaut/memory/wiki/decisions/part.md
---
applies_to: src/auth
---
//- /.bathynaut/memory/wiki/entities/agents.md
They `verify`, then call `session.refreshToken()`.",
    );
    assert_eq!(
        reach(&project),
        [
            "agents session.refreshToken mention src/auth/jwt.ts",
            "agents verify mention src/auth/jwt.ts",
            "base *.tsx scope web/src/auth/form.tsx",
            "base jwt.ts file src/auth/jwt.ts",
            "part src/auth scope src/auth.ts",
            "part src/auth scope src/auth/jwt.ts",
            "part src/auth scope web/src/auth/form.tsx",
        ]
    );
    assert_eq!(project.json("check")["findings"], json!([]));
}

#[test]
fn the_quirks_of_each_tool_are_read() {
    let project = Project::new(
        "//- /main.py
//- /archive/graph/graph_index.md
//- /archive/graph/regressions.md
## NODE: REG_OPEN
**Tags:** data loss
**REGRESSED_N_TIMES:** 3 (twice in May)

## NODE: REG_DONE✅
//- /archive/shared/decisions.md
## NODE: DEC_SHARED
//- /docs/decisions/0001-a.md
---
status: {proposed | accepted | superseded by [ADR-0005](0005-example.md)}
---
# A
//- /docs/decisions/0002-b.md
---
amends: [ADR-0001](0001-a.md)
---
# B
//- /akatsuki/.akatsuki/x
//- /akatsuki/90-Reference/templates/mail.md
---
role: primary: for now
invariants:
  - One rule: no mail: ever
---
![[0002-b]] ![[logo.png]]
//- /docs/okf/src/docs/build.md
# Summary",
    );
    let mut command = project.command("notes --json");
    let listed = Output::of(command.env("SIMPLEGRAPH_ROOT", "archive/graph"), "").success();
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let notes = listed["notes"].as_array().unwrap();
    let note = |id: &str| notes.iter().find(|it| it["id"] == id).expect(id);
    assert!(
        notes.iter().all(|it| it.get("problems").is_none()),
        "{listed:#}"
    );
    let open = note("REG_OPEN");
    assert_eq!(
        json!([open["status"], open["tags"], open["recurrences"]]),
        json!(["accepted", ["data loss"], 3])
    );
    assert_eq!(note("REG_DONE")["status"], "resolved");
    assert_eq!(note("DEC_SHARED")["kind"], "decision");
    assert_eq!(note("0001-a")["edges"], json!([]));
    assert_eq!(edges(&note("0002-b")["edges"]), ["amends 0001-a"]);
    assert_eq!(edges(&note("mail")["edges"]), ["mentions 0002-b"]);
    assert_eq!(
        column(&note("mail")["invariants"], "rule"),
        ["One rule: no mail: ever"]
    );
    assert_eq!(note("src/docs/build")["kind"], "entity");
}
