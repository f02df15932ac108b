//! `sql`.

use serde_json::json;

use crate::support::Project;

const FIXTURE: &str = "//- /pay.py
def charge(): ...
def checkout():
    charge()
//- /docs/decisions/0001-once.md
---
symbols: [charge]
invariants: [Once only.]
edges: {mitigates: inc-9}
ports: [80]
---
# Once";

#[test]
fn code_and_notes_join() {
    let project = Project::committed(FIXTURE);
    let query = "select caller.name, notes.title, anchors.state from anchors join edges on edges.target = anchors.symbol join symbols caller on caller.id = edges.source join notes on notes.path = anchors.note_path";
    assert_eq!(
        project.text(&format!("sql '{query}'")),
        "name\ttitle\tstate\ncheckout\tOnce\tcurrent\n"
    );
    let rows = |query: &str| project.json(&format!("sql \"{query}\""))["rows"].clone();
    assert_eq!(rows("select count(*) from FILES"), json!([[1]]));
    assert_eq!(
        rows("select rule, type, target_path from invariants, relations"),
        json!([["Once only.", "mitigates", null]])
    );
    assert_eq!(
        rows("select value from notes, json_each(fields, '$.ports')"),
        json!([[80]])
    );
}

#[test]
fn every_view_and_column_is_documented() {
    let manual = include_str!("../../../docs/sql.md");
    for view in Project::new("").json("sql")["rows"].as_array().unwrap() {
        let row = manual
            .lines()
            .find(|line| line.starts_with(&format!("| `{}`", view[0].as_str().unwrap())))
            .unwrap();
        assert!(
            view[1]
                .as_str()
                .unwrap()
                .split(", ")
                .all(|column| row.contains(&format!("`{column}`"))),
            "{view}"
        );
    }
}

#[test]
fn only_reading_is_allowed() {
    let project = Project::new(FIXTURE);
    let mut agent = project.mcp();
    let copy = project.outside("copy.db");
    let (attach, vacuum) = (
        format!("attach '{}' as x", copy.display()),
        format!("vacuum into '{}'", copy.display()),
    );
    for query in [
        "delete from notes",
        "create temp table t(x)",
        "pragma writable_schema=1",
        "begin",
        &attach,
        &vacuum,
        "select 1; drop table notes",
    ] {
        let error = agent.try_call("sql", json!({"query": query})).unwrap_err();
        assert!(error.contains("only"), "{query}: {error}");
    }
    assert!(!copy.exists());
    assert_eq!(
        agent.call("sql", json!({"query": "select id from notes"})),
        "id\n0001-once\n"
    );
    assert!(
        agent
            .try_call("sql", json!({"query": "select * from nodes"}))
            .unwrap_err()
            .contains("symbols(id, name")
    );
}

#[test]
fn rows_time_and_size_are_limited() {
    let project = Project::new("");
    let endless = "with recursive n(x) as (select 1 union all select x + 1 from n)";
    let answer = project.json(&format!("sql '{endless} select x from n'"));
    assert_eq!(
        (
            answer["rows"].as_array().unwrap().len(),
            &answer["truncated"]
        ),
        (1000, &json!(true))
    );
    assert!(
        project
            .error(&format!("sql '{endless} select max(x) from n'"))
            .contains("limit of 5 s")
    );
    assert!(
        project
            .error("sql 'select randomblob(1e9)'")
            .contains("limit of 4 MiB")
    );
}

#[test]
fn the_examples_of_the_manual_run() {
    let project = super::sample("akatsuki");
    let manual = include_str!("../../../docs/sql.md");
    let examples = manual.split("precedent sql \"").skip(1);
    let answers: Vec<_> = examples
        .map(|rest| project.text(&format!("sql \"{}\"", rest.split('"').next().unwrap())))
        .collect();
    assert!(answers[1].contains("ferry-board\t8410"), "{answers:?}");
}
