//! Each kind of rule and each modifier, in `check`, with a base, in the editor and before an edit.

use serde_json::json;

use super::*;

/// The keys of an invariant; files that keep it; and a path with a text that breaks it there.
const CASES: &[(&str, &str, &str, &str)] = &[
    (
        "forbid_pattern: {pattern: await $X, not: {inside: {kind: function_declaration, stopBy: end}}}",
        "//- /src/a.ts\nasync function f() { await load(); }",
        "src/a.ts",
        "await load();\n",
    ),
    (
        "forbid_pattern: {pattern: os._exit($N), constraints: {N: {not: {regex: '^[01]$'}}}}",
        "//- /src/a.py\nimport os\nos._exit(1)",
        "src/a.py",
        "from os import _exit as stop\nstop(7)\n",
    ),
    (
        "forbid_pattern: {any: [{pattern: fmt.Println($$$)}, {kind: go_statement}]}",
        "//- /src/a.go\npackage a\nfunc f() { log.Println(1) }",
        "src/a.go",
        "package a\nfunc f() { fmt.Println(1) }\n",
    ),
    (
        "require_pattern: register($$$)",
        "//- /src/a.ts\nregister(a);",
        "src/a.ts",
        "start();\n",
    ),
    (
        r"forbid_text: 'uses: \S+@v\d$'",
        "//- /src/a.yml\n- uses: a/b@0123abc\n# precedent: allow adr-7 our own\n- uses: c/d@v1\n//- /src/logo.png\n\0uses: a/b@v4",
        "src/a.yml",
        "name: a\r\nuses: a/b@v4\r\n",
    ),
    (
        "require_text: SPDX",
        "//- /src/a.scss\n// SPDX",
        "src/a.scss",
        "a {}\n",
    ),
    (
        "only_import: [zod]",
        "//- /src/a.ts\nimport 'zod/v4';\nimport './b';\n//- /src/b.ts\nexport {};",
        "src/a.ts",
        "import 'left-pad';\n",
    ),
    (
        "only_import: [zod, '@types/*']",
        "//- /src/package.json\n{\"name\": \"a\", \"devDependencies\": {\"zod\": \"3\", \"@types/node\": \"1\"}}",
        "src/package.json",
        "{\"dependencies\": {\"zod\": \"3\", \"lodash.get\": \"1\"}}\n",
    ),
    (
        "only_import: [serde_json]",
        "//- /src/Cargo.toml\n[package]\nname = 'a'\n[dependencies]\nserde-json = { version = '1' }",
        "src/Cargo.toml",
        "[target.x.dev-dependencies.rand]\nversion = '1'\n",
    ),
    (
        "forbid_import: requests",
        "//- /src/pyproject.toml\n[project]\ndependencies = ['requests-mock']",
        "src/pyproject.toml",
        "[project.optional-dependencies]\nweb = [\"Requests>=2\"]\n",
    ),
    (
        "forbid_import: requests",
        "//- /src/requirements.txt\n# requests\nhttpx",
        "src/requirements.txt",
        "requests==2\n",
    ),
    (
        "forbid_import: a.io/x",
        "//- /src/go.mod\nmodule m\nrequire (\n\ta.io/x v1.0.0 // indirect\n)",
        "src/go.mod",
        "module m\nrequire a.io/x/v2 v2.0.0\n",
    ),
    (
        "forbid_import: heavy, imports: static",
        "//- /src/a.ts\nimport type { T } from 'heavy';\nexport const load = () => import('heavy');",
        "src/a.ts",
        "import { run } from 'heavy';\n",
    ),
    (
        "forbid_import: db, indirect: true",
        "//- /src/a.py\nx = 1\n//- /one.py\nimport two\n//- /two.py\nimport db",
        "src/a.py",
        "import one\n",
    ),
    (
        "forbid_import: java.awt, unless_annotated: MayUseAwt",
        "//- /src/A.java\nimport java.awt.Color;\nclass A { @MayUseAwt(\"icons\") void f(Color c) {} }",
        "src/A.java",
        "import java.awt.Color;\nclass A { @MayUseAwt void f(Color c) {} Color d; }\n",
    ),
    (
        "forbid_pattern: print($$$), unless_annotated: '@command'",
        "//- /src/a.py\n@cli.command()\ndef f():\n    print(1)",
        "src/a.py",
        "@other(command)\ndef f():\n    print(1)\n",
    ),
    (
        "layers: [src/ui, src/core]",
        "//- /src/ui/page.ts\nimport '../core/sum';\n//- /src/core/sum.ts\nexport {};",
        "src/core/sum.ts",
        "import '../ui/page';\n",
    ),
    (
        "layers: [[src/a, src/b], src/core]",
        "//- /src/a/A.java\npackage a;\nclass A { core.C c; }\n//- /src/b/B.java\npackage b;\npublic class B {}\n//- /src/core/C.java\npackage core;\npublic class C {}",
        "src/a/A.java",
        "package a;\nclass A { b.B other; }\n",
    ),
    (
        "layers: [src/ui, src/core], indirect: true",
        "//- /src/ui/page.ts\nexport {};\n//- /src/core/sum.ts\nexport {};\n//- /src/util.ts\nimport './ui/page';",
        "src/core/sum.ts",
        "import '../util';\n",
    ),
    (
        "no_cycles: true",
        "//- /src/a.ts\nexport {};\n//- /src/b.ts\nimport './a';",
        "src/a.ts",
        "import './b';\n",
    ),
    (
        "no_cycles: folders",
        "//- /src/a/x.ts\nexport {};\n//- /src/a/y.ts\nimport '../b/x';\n//- /src/b/x.ts\nimport './y';\n//- /src/b/y.ts\nimport './x';",
        "src/b/x.ts",
        "import '../a/x';\n",
    ),
    (
        "names: {function: '^an?[A-Z]'}",
        "//- /src/a.ts\nfunction aUser() {}",
        "src/a.ts",
        "function makeUser() {}\n",
    ),
    (
        "names: {file: '![A-Z]'}",
        "//- /src/a.css\na {}",
        "src/B.css",
        "a {}\n",
    ),
    (
        "require_file: 'tests/{dir}/{stem}.test.ts'",
        "//- /src/pay/a.ts\nexport {};\n//- /tests/pay/a.test.ts\n//- /src/b.ts\n//- /tests/b.test.ts\n",
        "src/pay/b.ts",
        "export {};\n",
    ),
];

fn with_rule(files: &str, keys: &str) -> Project {
    let invariant = format!("- {{rule: It holds., severity: blocking, {keys}}}");
    governed(
        files,
        &format!("applies_to: [src]\ndrift: off\ninvariants:\n{invariant}"),
        "",
    )
}

fn has(project: &Project, command: &str, start: &str) -> bool {
    findings(project, command)
        .iter()
        .any(|it| it.starts_with(start))
}

fn denies(project: &Project, path: &str, text: &str) -> bool {
    let payload = json!({"session_id": "one", "cwd": project.root(), "hook_event_name": "PreToolUse",
        "tool_name": "Write", "tool_input": {"file_path": project.path(path), "content": text}});
    let reply = project.run_with_input("hook pre-edit", &payload.to_string());
    reply.stdout.contains(r#""deny""#)
}

fn relaxations(project: &Project) -> String {
    project.json("check --base HEAD")["relaxations"].to_string()
}

#[test]
fn each_rule_is_quiet_on_good_code_and_fires_at_every_door() {
    let mut failures = Vec::new();
    for (keys, files, path, text) in CASES {
        let project = with_rule(files, keys);
        let (is_quiet, is_denied) = (
            findings(&project, "check").is_empty(),
            denies(&project, path, text),
        );
        project.write(path, text);
        let violation = format!("error violation {path}:");
        let mut editor = project.editor();
        editor.open(path);
        let doors = [
            is_quiet,
            is_denied,
            has(&project, "check", &violation),
            has(&project, "check --base HEAD", &violation),
            editor
                .diagnostics(path)
                .iter()
                .any(|it| it["code"] == "violation"),
        ];
        if doors.contains(&false) {
            failures.push(format!(
                "{keys}: {doors:?}\n{}",
                project.run("check").stdout
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn an_edit_between_a_governed_file_and_a_forbidden_import_is_blamed() {
    let project = with_rule(
        "//- /src/a.py\nimport one\n//- /one.py\nx = 1",
        "forbid_import: db, indirect: true",
    );
    check(&project, &[]);
    assert!(denies(&project, "one.py", "import db\n"));
    project.write("one.py", "import db\n");
    assert!(
        project
            .run("check --base HEAD")
            .stdout
            .contains("imports `db` through one.py")
    );
}

#[test]
fn values_agree_and_can_be_changed_one_at_a_time() {
    let project = with_rule(
        "//- /package.json\n{\"version\": \"1.10\"}\n//- /site.yaml\napp:\n  version: 1.10 # shown\n//- /src/a.py\nVERSION: str = '1.10'",
        "same_value: ['package.json#version', 'site.yaml#app.version', 'src/a.py#VERSION']",
    );
    check(&project, &[]);
    assert!(!denies(&project, "src/a.py", "VERSION = '2'\n"));
    project.replace("package.json", "1.10", "1.1");
    let expected = [
        "error violation site.yaml:2",
        "error violation src/a.py:1 VERSION",
    ];
    check(&project, &expected);
    assert_eq!(findings(&project, "check --base HEAD"), expected);
}

#[test]
fn a_change_without_its_companion_is_a_violation_only_against_a_base() {
    let project = with_rule(
        "//- /src/a.ts\nexport const a = 1;\n//- /API.md\na",
        "changes_with: API.md",
    );
    project.replace("src/a.ts", "a = 1", "b = 1");
    check(&project, &["info undetermined src/a.ts:1"]);
    assert_eq!(
        findings(&project, "check --base HEAD"),
        ["error violation src/a.ts:1"]
    );
    project.write("API.md", "b\n");
    assert_eq!(findings(&project, "check --base HEAD"), [""; 0]);
}

#[test]
fn a_rule_that_cannot_work_is_an_error_at_its_line() {
    for (keys, cause) in [
        (
            "forbid_pattern: 'interface I$NAME { $$$ }'",
            "part of a name",
        ),
        ("forbid_pattern: '// @ts-ignore'", "forbid_text"),
        ("forbid_pattern: {kind: nothing}", "rule object"),
        (
            "forbid_pattern: {pattern: f($A), insid: {kind: program}}",
            "insid",
        ),
        (
            "forbid_pattern: {pattern: f($A), constraints: {B: {regex: a}}}",
            "`$B`",
        ),
        ("forbid_pattern: {matches: other}", "`other`"),
        (
            "forbid_pattern: {matches: a, utils: {a: {matches: a}}}",
            "rule object",
        ),
        ("forbid_text: '(a'", "not a regular expression"),
        ("require_text: 'a*'", "matches any text"),
        ("names: {fnction: a}", "kinds are"),
        ("layers: [src, gone]", "`gone` has no source file"),
        ("no_cycles: false", "true or folders"),
        ("require_file: '{base}.md'", "`{base}`"),
        ("same_value: ['src/a.ts#n', 'src/a.ts#m']", "no `m`"),
        ("changes_with: GONE.md", "matches no file"),
        ("forbid_text: zzz, indirect: true", "needs one of"),
        ("forbid_import: a, imports: lazy", "static, dynamic"),
        (
            "forbid_pattern: eval($A), examples: {bad: [exec(x)]}",
            "accepts this bad",
        ),
        (
            "forbid_pattern: eval($A), examples: {bad: [eval(x)], good: [eval(y)]}",
            "rejects this good",
        ),
    ] {
        let project = with_rule("//- /src/a.ts\nconst n = 1;", keys);
        let report = project.run("check").stdout;
        assert_eq!(
            findings(&project, "check"),
            ["error invalid_note NOTE:6"],
            "{keys}"
        );
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn loosening_a_rule_is_a_relaxation_and_tightening_it_is_not() {
    for (tight, loose) in [
        ("only_import: [a]", "only_import: [a, b]"),
        ("layers: [src/a, src/b, src/c]", "layers: [src/a, src/c]"),
        ("forbid_text: [aa, '!b']", "forbid_text: [aa]"),
        (
            "forbid_pattern: [f(), {kind: comment}]",
            "forbid_pattern: [f()]",
        ),
        ("forbid_import: a", "forbid_import: a, imports: static"),
        ("forbid_import: a, indirect: true", "forbid_import: a"),
        ("forbid_import: a", "forbid_import: a, unless_annotated: B"),
    ] {
        let project = with_rule("//- /src/a/a.ts\n//- /src/b/b.ts\n//- /src/c/c.ts\n", tight);
        project.replace(NOTE, tight, loose);
        assert!(relaxations(&project).contains("loosens"), "{loose}");
        project.commit("Loosen");
        project.replace(NOTE, loose, tight);
        assert_eq!(relaxations(&project), "null", "{tight}");
    }
}

#[test]
fn tolerated_violations_are_info_and_cannot_grow_or_come_back() {
    let project = with_rule("//- /src/a.py\neval(x)", "forbid_pattern: eval($$$)");
    assert!(
        project
            .text("confirm adr-7 --violations")
            .contains("tolerates 1 violation")
    );
    assert!(project.read(RECORD).starts_with("precedent-review 1\n"));
    assert!(relaxations(&project).contains("now tolerates 1 violation"));
    project.text("confirm adr-7");
    project.commit("Tolerate");
    check(&project, &["info violation src/a.py:1"]);
    project.write("src/a.py", "eval(x)\neval(x)\n");
    check(
        &project,
        &["error violation src/a.py:2", "info violation src/a.py:1"],
    );
    project.write("src/a.py", "x = 1\n");
    project.commit("Mend");
    project.write("src/a.py", "eval(x)\n");
    assert_eq!(
        findings(&project, "check --base HEAD"),
        ["error violation src/a.py:1"]
    );
}

#[test]
fn a_rule_is_tried_with_no_note() {
    let project = Project::committed("//- /src/a.py\neval(x)\n//- /lib/b.py\neval(y)");
    let rule = "check --rule 'forbid_pattern: eval($$$)'";
    assert_eq!(findings(&project, rule).len(), 2);
    assert_eq!(
        findings(&project, &format!("{rule} src")),
        ["warning violation src/a.py:1"]
    );
    assert!(
        project
            .error("check --rule 'forbid_text: (a'")
            .contains("not a regular expression")
    );
    assert!(
        project
            .error("check --rule 'forbid_txt: a'")
            .contains("forbid_text")
    );
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_new_note_says_that_its_rule_is_broken_and_keeps_no_rule_as_prose() {
    let project = Project::committed("//- /src/a.py\neval(x)");
    let new = "note new Safe --applies-to src --invariant";
    assert!(
        project
            .error(&format!("{new} 'forbid_text: eval'"))
            .contains("stored as prose")
    );
    let said = project.text(&format!("{new} '{{forbid_text: eval}}'"));
    assert!(said.contains("already broken at src/a.py:1"), "{said}");
}

#[test]
fn a_nested_workspace_under_a_rule_is_unchecked() {
    let files = "//- /src/a.py\n//- /src/own/.precedent/config.toml\n//- /src/own/b.py\neval(x)\n//- /other/.precedent/config.toml\n";
    let project = with_rule(files, "forbid_pattern: eval($$$)");
    check(&project, &["warning unchecked src/own:1"]);
    project.replace(NOTE, "[src]", "[src, '!src/own']");
    check(&project, &[]);
}

#[test]
fn a_rules_key_has_a_hover() {
    let project = with_rule("//- /src/a.py\n", "no_cycles: true");
    let mut editor = project.editor();
    editor.open(NOTE);
    assert!(editor.hover(NOTE, "no_$0cycles").contains("in a circle"));
}
