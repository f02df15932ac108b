//! Keys, tables and resources as anchors, and records that a release without their grammar wrote.

use serde_json::Value;

use crate::support::Project;

/// The folders of `queries/` that these tests cover.
pub const FOLDERS: [&str; 6] = ["data", "json", "protobuf", "terraform", "toml", "yaml"];

/// An anchor, its file, and the file reformatted. `111` is inside the anchor and `222` outside.
const CASES: [(&str, &str, &str); 8] = [
    (
        "compose.yaml#services.api",
        "services:\n    api:\n        ports: ['80']\n        run: |\n            a\n              111\n    web: {size: 222}\n",
        "---\nservices:\n  # The API\n  api:\n    ports: [\"80\"]\n    run: |\n      a\n        111\n  web: { size: 222 }\n",
    ),
    (
        "package.json#dependencies.@scope/zod.js",
        "{\"dependencies\":{\"@scope/zod.js\":\"111\",\"vue\":\"222\"}}",
        "{\n  \"dependencies\": {\n    \"@scope/zod.js\": \"111\",\n    \"vue\": \"222\"\n  }\n}\n",
    ),
    (
        "pyproject.toml#tool.ruff",
        "[tool.ruff]\nsrc=['a']\n[tool.mypy]\nsize=222\n[tool.ruff.lint]\nmost=111\n",
        "[tool.ruff]\nsrc = [\n  \"a\",\n]\n\n[tool.mypy]\nsize = 222\n\n[tool.ruff.lint]\nmost = 111 # Enough\n",
    ),
    (
        "db/schema.sql#orders",
        "create table if not exists shop.orders (id int, note text default ';');\n\
         create function f() returns int as $$ begin alter table orders drop x; return 222; end $$;\n\
         alter table shop.orders add size char(111);\n",
        "CREATE TABLE IF NOT EXISTS shop.orders (\n  id INT, -- The key\n  note TEXT DEFAULT ';'\n);\n\
         CREATE FUNCTION f() RETURNS INT AS $$\nBEGIN\n  ALTER TABLE orders DROP x;\n  RETURN 222;\nEND $$;\n\
         ALTER TABLE shop.orders ADD size CHAR(111);\n",
    ),
    (
        "schema.sql#orders.note",
        "create table `orders` (id decimal(222, 2), note char(111), primary key (id));",
        "CREATE TABLE `orders` (\n  id DECIMAL(222, 2),\n  note CHAR(111),\n  PRIMARY KEY (id)\n);\n",
    ),
    (
        "main.tf#bucket.logs",
        "resource \"bucket\" \"logs\" {\nkeep=111\ntags={a=1,b=2}\n}\nresource \"bucket\" \"tmp\" { keep = 222 }\n",
        "resource \"bucket\" \"logs\" {\n  keep = 111 # Days\n  tags = {\n    a = 1\n    b = 2\n  }\n}\n\nresource \"bucket\" \"tmp\" {\n  keep = 222\n}\n",
    ),
    (
        "vars.tf#variable.size",
        "variable \"size\" { default = 111 }\nlocals { size = 222 }\n",
        "variable \"size\" {\n  default = 111\n}\nlocals {\n  size = 222\n}\n",
    ),
    (
        "shop.proto#Order.id",
        "syntax='proto3';message Order{int32 id=111;oneof to{string name=222;}}",
        "syntax = \"proto3\";\n\nmessage Order {\n  // The key\n  int32 id = 111;\n  oneof to {\n    string name = 222;\n  }\n}\n",
    ),
];

fn note(anchors: &str) -> String {
    format!("---\n{anchors}\n---\n# Kept small\nIt stays small.\n")
}

/// The paths that have a warning or an error, each with its code.
fn problems(project: &Project) -> Vec<String> {
    let report: Value = serde_json::from_str(&project.run("check --json").stdout).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let serious = findings.filter(|it| it["severity"] == "warning" || it["severity"] == "error");
    serious
        .map(|it| {
            format!(
                "{} {}",
                it["code"].as_str().unwrap(),
                it["path"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_key_drifts_only_for_its_own_value() {
    for (number, (anchor, before, formatted)) in CASES.into_iter().enumerate() {
        let (project, path) = (Project::committed(""), anchor.split('#').next().unwrap());
        project.write(path, before);
        project.write(
            "docs/decisions/small.md",
            note(&format!("symbols: ['{anchor}']")),
        );
        // The baseline is a record and a commit by turns.
        if number % 2 == 0 {
            project.text("confirm small");
        }
        project.commit("Decide");
        project.write(path, formatted.replace("222", "333").replace('\n', "\r\n"));
        assert_eq!(problems(&project), [""; 0], "{anchor}");
        project.replace(path, "111", "444");
        assert_eq!(
            problems(&project),
            [format!("needs_review {path}")],
            "{anchor}"
        );
        assert!(project.text("review").contains("Kept small"), "{anchor}");
    }
}

#[test]
fn mangled_files_crash_nothing() {
    let project = Project::new("");
    for (anchor, _, text) in CASES {
        project.write(anchor.split('#').next().unwrap(), text);
    }
    let anchors = CASES.map(|it| format!("'{}'", it.0));
    crate::mangled::check(&project, &anchors.join(", "));
}

#[test]
fn a_formatter_causes_no_drift_in_a_whole_file() {
    let component = (
        "Trip.vue#",
        "<template><p a='1'>111 b</p></template>",
        "<template>\n  <p a=\"1\">\n    111\n    b\n  </p>\n</template>\n",
    );
    for (anchor, before, formatted) in CASES.into_iter().chain([component]) {
        let (project, path) = (Project::committed(""), anchor.split('#').next().unwrap());
        project.write(path, before);
        project.write(
            "docs/decisions/small.md",
            note(&format!("applies_to: {path}\ndrift: warning")),
        );
        project.commit("Decide");
        project.write(path, formatted);
        assert_eq!(problems(&project), [""; 0], "{path}");
        project.replace(path, "111", "444");
        assert_eq!(problems(&project), [format!("needs_review {path}")]);
    }
}

#[test]
fn only_what_a_note_or_a_question_names_is_read() {
    let project = Project::committed(
        "//- /app.py\ndef api(): ...\n//- /deploy/compose.yaml\nservices:\n  api:\n    size: 1\n",
    );
    let files = || project.text("sql 'select distinct path from symbols'");
    assert!(!files().contains("compose"));
    assert!(
        project
            .text("symbol compose.yaml#services.api")
            .contains("deploy/compose.yaml:2")
    );
    project.write(
        "docs/decisions/small.md",
        note("symbols: [api, 'compose.yaml#services.api']"),
    );
    project.commit("Decide");
    assert!(files().contains("compose"));
    assert_eq!(problems(&project), [""; 0]);
}

#[test]
fn the_editor_follows_a_key_as_it_is_typed() {
    let project = Project::committed(
        "//- /compose.yaml\nservices:\n  api:\n    size: 1\n  web:\n    size: 2\n",
    );
    let mut editor = project.editor();
    editor.open("compose.yaml");
    assert_eq!(editor.hover("compose.yaml", "api"), "");
    let text = note("symbols: ['compose.yaml#services.api']");
    project.write("docs/decisions/small.md", text);
    project.commit("Decide");
    editor.open("docs/decisions/small.md");
    editor.wait_for_index();
    assert!(editor.hover("compose.yaml", "api").contains("Kept small"));
    assert_eq!(editor.hover("compose.yaml", "web"), "");
    editor.replace("compose.yaml", "size: 1", "size: 3");
    editor.diagnostics_when("compose.yaml", |all| {
        all.iter().any(|it| it["code"] == "needs_review")
    });
}

/// Release 0.1.0 wrote this record, when it read the first three files as plain text and could not
/// parse the last.
#[test]
fn a_file_that_gains_a_grammar_does_not_drift() {
    let files = [
        (
            "A.vue",
            "<script>\nexport default {}\n</script>\n<template><p>a</p></template>\n",
            "43a24d318e3e73b71acf7829",
            "efcaf0f07476875809cc0ff910792554c3f54be5",
        ),
        (
            "bin/run",
            "#!/bin/sh\necho a\n",
            "b4d2ecaf904aca38c1f0f734",
            "0264b8822bc9cb9f22b10696d26663b14f471380",
        ),
        (
            "c.yaml",
            "a: 1\n",
            "a96cd3566741c7b259db38d2",
            "a8926a52d8dcba5c4386945476ab6a2ad008afd4",
        ),
        (
            "R.kt",
            "interface Lamp { fun dim() }\n\ninterface Fan { fun spin() }\n",
            "d00f77717ba3cbf327a4d4c6",
            "9b6ab6c1c03c787c319b697110df0f71b45ee4a9",
        ),
    ];
    for (path, text, fingerprint, blob) in files {
        let project = Project::new("");
        project.write(path, text);
        project.write(
            "docs/decisions/old.md",
            note(&format!("applies_to: {path}\ndrift: warning")),
        );
        let line = [path, path, "-", fingerprint, fingerprint, "1", blob, "-"].join("\t");
        project.write(
            ".precedent/reviewed/docs/decisions/old.md.review",
            format!("precedent-review 1\n\n{line}\n"),
        );
        // Plain text needs no git to be compared.
        if path != "R.kt" {
            assert_eq!(problems(&project), [""; 0]);
        }
        project.git("init -q");
        project.commit("Old");
        assert_eq!(problems(&project), [""; 0]);
        project.write(
            path,
            text.replace("a\n", "b\n")
                .replace(">a<", ">b<")
                .replace('1', "2")
                .replace("dim", "lit"),
        );
        assert_eq!(problems(&project), [format!("needs_review {path}")]);
    }
}
