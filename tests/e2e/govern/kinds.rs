//! Each kind of rule and each modifier, in `check`, with a base, in the editor and before an edit.

use serde_json::{Value, json};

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
        r"forbid_text: 'uses: \S+@\S+', unless_text: '@[0-9a-f]{7}$', examples: {bad: ['uses: a@v1'], good: ['uses: a@0123abc']}",
        "//- /src/a.yml\n- uses: a/b@0123abc",
        "src/a.yml",
        "- uses: a/b@0123abc\n- uses: c/d@main\n",
    ),
    (
        "require_text: SPDX, unless_text: '@generated'",
        "//- /src/a.ts\n// @generated",
        "src/a.ts",
        "start();\n",
    ),
    (
        "forbid_import: db.py, indirect: true, ignore_imports: ['one.py -> db.py', 'src/old.py -> db']",
        "//- /src/a.py\nimport one\n//- /src/old.py\nimport db\n//- /one.py\nimport db\n//- /two.py\nimport db\n//- /db.py\n",
        "src/a.py",
        "import two\n",
    ),
    (
        "forbid_import: api.py",
        "//- /src/a.py\nimport db\n//- /api.py\nimport db\n//- /db.py\n",
        "src/a.py",
        "from api import db\n",
    ),
    (
        "forbid_import: os.path",
        "//- /src/a.py\nimport os\nos.getcwd()",
        "src/a.py",
        "import os\nos.path.join(a)\n",
    ),
    (
        "only_import: [zod], imports: static",
        "//- /src/package.json\n{\"dependencies\": {\"zod\": \"1\"}, \"devDependencies\": {\"jest\": \"1\"}}",
        "src/package.json",
        "{\"dependencies\": {\"jest\": \"1\"}}\n",
    ),
    (
        "applies_to: ['/*'], names: {file: '^README'}",
        "//- /README.ps1\n//- /src/a.py\n",
        "scratch.txt",
        "x\n",
    ),
    (
        "forbid_pattern: {pattern: $G.scan($$$), not: {pattern: '$G.scan({ $$$, dot: true, $$$ })'}}",
        "//- /src/a.ts\ng.scan({ dot: true });\ng?.scan({ cwd, dot: true });",
        "src/a.ts",
        "g.scan({ cwd, dot: false });\n",
    ),
    (
        "forbid_pattern: {pattern: ask($$$), not: {inside: {pattern: guarded($$$), stopBy: end}}}",
        "//- /src/a.ts\nguarded<Reply>(() => ask());\nawait guarded<Reply>(() => ask());",
        "src/a.ts",
        "other(() => ask());\n",
    ),
    (
        "forbid_pattern: process.exit($$$)",
        "//- /src/a.ts\nconst { exit } = process.other;\nexit(1);",
        "src/a.ts",
        "const { env, exit: quit } = process;\nquit(1);\n",
    ),
    (
        "forbid_pattern: process.env",
        "//- /src/a.ts\nother['env'];",
        "src/a.ts",
        "f(process['env']);\n",
    ),
    (
        "forbid_pattern: URI.create($A)",
        "//- /src/A.java\nclass A { Object a = all.map(Other::create); }",
        "src/A.java",
        "class A { Object a = all.map(URI::create); }\n",
    ),
    (
        "forbid_import: heavy, imports: static",
        "//- /src/a.ts\nconst {\n  a,\n} = await import('heavy');",
        "src/a.ts",
        "import a from 'heavy'; const b = () => import('other');\n",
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

fn ruling(keys: &str) -> String {
    let invariant = format!("- {{rule: It holds., severity: blocking, {keys}}}");
    note(
        &format!("applies_to: [src]\ndrift: off\ninvariants:\n{invariant}"),
        "",
    )
}

fn with_rule(files: &str, keys: &str) -> Project {
    Project::committed(&format!("{files}\n{}", ruling(keys)))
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

/// The keys of an invariant, a file's extension, and code that keeps it and breaks it.
const SPELLINGS: &[(&str, &str, &str, &str)] = &[
    (
        "forbid_pattern: load($$$)",
        "java",
        "class A { B b = other.load(); }",
        "class A { B b = this.load(); }",
    ),
    (
        "forbid_pattern: '$A.get($B, None)'",
        "py",
        "a.get(None)",
        "a.get(\n  b,  # key\n  None,\n)",
    ),
    (
        "forbid_pattern: $A == 0",
        "ts",
        "a = 0;",
        "a == /* none */ 0;",
    ),
    (
        "forbid_pattern: api.load($$$)",
        "ts",
        "await api.save<T>(1);",
        "await api.load<T>(1);",
    ),
    (
        "forbid_import: ..internal..",
        "java",
        "import a.internals.B;",
        "import a.b.internal.C;",
    ),
    (
        "forbid_import: requests",
        "py",
        "# import_module('requests')\nimport_module(name)",
        "importlib.import_module('requests.auth')",
    ),
    (
        "forbid_import: lodash",
        "ts",
        "import(`lodash${name}`);",
        "import(`lodash`);",
    ),
    (
        "forbid_import: log",
        "rs",
        "// log::info!(1)\nfn f() {}",
        "fn f() { log::info!(1); }",
    ),
    (
        "forbid_pattern: 'style={$A}'",
        "tsx",
        "<p id={a} />;",
        "<p style={a} />;",
    ),
    (
        "forbid_pattern: '@Inject $T $F;'",
        "java",
        "class A { private B b; }",
        "class A { @Inject private B b; }",
    ),
    (
        "forbid_pattern: '@Inject'",
        "java",
        "class A { @Other(1) B b; }",
        "class A { @Inject(1) B b; }",
    ),
    (
        "forbid_pattern: new Date()",
        "java",
        "class A { B b = new Outer.Date(); }",
        "class A { B b = new java.util.Date(); }",
    ),
    (
        "forbid_pattern: 'async void $F() { $$$ }'",
        "cs",
        "class A { public void F() { G(); } }",
        "class A { public async void F() { G(); } }",
    ),
    (
        "forbid_pattern: 'except: $$$'",
        "py",
        "try: a()\nexcept E: pass",
        "try:\n  a()\nexcept:\n  pass",
    ),
    (
        "forbid_pattern: '@mark.skip'",
        "py",
        "@mark.slow\ndef f(): pass",
        "@mark.skip(reason=1)\ndef f(): pass",
    ),
    (
        "forbid_pattern: datetime.now()",
        "py",
        "other.datetime.now()",
        "import datetime as dt\ndt.datetime.now()",
    ),
];

#[test]
fn a_ban_sees_each_way_to_write_what_it_forbids() {
    let (mut files, mut invariants) = (String::new(), String::from("drift: off\ninvariants:"));
    for (at, (keys, extension, good, bad)) in SPELLINGS.iter().enumerate() {
        files += &format!(
            "//- /c{at:02}/good.{extension}\n{good}\n//- /c{at:02}/bad.{extension}\n{bad}\n"
        );
        invariants += &format!("\n- {{applies_to: c{at:02}, {keys}}}");
    }
    let found = findings(&governed(&files, &invariants, ""), "check");
    let found: Vec<_> = found.iter().filter_map(|it| it.split('.').next()).collect();
    let expected = (0..SPELLINGS.len()).map(|at| format!("warning violation c{at:02}/bad"));
    assert_eq!(found, expected.collect::<Vec<_>>());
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
        (
            "forbid_text: zzz, unless_text: '(a'",
            "not a regular expression",
        ),
        (
            "forbid_import: a, ignore_imports: [src]",
            "importer -> imported",
        ),
        (
            "forbid_import: a, ignore_imports: ['gone -> a']",
            "matches no file",
        ),
        ("require_file: 'a.md#/({stem}/'", "not a regular expression"),
        ("same_value: ['src/a.ts#n', 'src/a.ts#/zzz/']", "nothing in"),
        (
            "forbid_pattern: {follows: {stopBy: end, precedes: {stopBy: end, has: {stopBy: end, kind: number}}}}",
            "too long",
        ),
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
fn an_expression_picks_the_text_that_must_agree_or_be_there() {
    let project = with_rule(
        "//- /package.json\n{\"version\": \"1.2\"}\n//- /pom.xml\n<a>\r\n<version>1.2</version>\n//- /src/add.ts\n//- /API.md\n## add",
        "same_value: ['package.json#version', 'pom.xml#/^<version>(.*)</'], require_file: 'API.md#/^#{1,3} {stem}$/'",
    );
    check(&project, &[]);
    project.replace("pom.xml", "1.2", "1.3");
    project.replace("API.md", "add", "added");
    let expected = ["error violation pom.xml:2", "error violation src/add.ts:1"];
    check(&project, &expected);
    assert_eq!(findings(&project, "check --base HEAD"), expected);
}

const NESTED: &str = "
//- /src/a.py
//- /src/own/.precedent/config.toml
//- /src/own/docs/decisions/0007-own.md
---
applies_to: [b.py]
drift: off
invariants:
- {forbid_pattern: exec($$$)}
---
# Its own
//- /src/own/b.py
# See ADR-0007.
//- /other/.precedent/config.toml
//- /other/c.py
eval(x)
";

#[test]
fn a_rule_holds_in_a_nested_workspace_at_every_door() {
    let project = with_rule(NESTED, "forbid_pattern: eval($$$)");
    let (path, text) = ("src/own/b.py", "eval(x)\nexec(x)\n");
    check(&project, &[]);
    assert!(project.text("check").contains("checked 1 note"));
    assert!(denies(&project, path, text));
    assert!(!denies(&project, "other/c.py", "eval(y)\n"));

    project.write(path, text);
    let expected = ["error violation src/own/b.py:1"];
    check(&project, &expected);
    assert_eq!(findings(&project, "check --base HEAD"), expected);
    let mut editor = project.editor();
    editor.open(path);
    // Each workspace sends its part when it is ready, so only the whole of both is waited for.
    let broken_lines = |shown: &[Value]| {
        let violations = shown.iter().filter(|it| it["code"] == "violation");
        Vec::from_iter(violations.map(|it| it["range"]["start"]["line"].clone()))
    };
    editor.diagnostics_when(path, |shown| broken_lines(shown) == [0, 1]);
    editor.replace(path, "eval(x)", "pass");
    editor.diagnostics_when(path, |shown| broken_lines(shown) == [1]);

    project.replace(NOTE, "[src]", "[src, '!src/own']");
    check(&project, &[]);
}

#[test]
fn an_import_of_a_nested_workspace_counts() {
    let project = with_rule(NESTED, "forbid_import: other/c.py");
    project.write("src/own/b.py", "from other import c\n");
    check(&project, &["error violation src/own/b.py:1"]);
}

/// In a project of more than a few files, `check` reads only what the rules concern.
#[test]
fn a_check_with_no_index_finds_what_one_with_an_index_does() {
    let deep = format!("eval({}x{})\n", "(".repeat(3000), ")".repeat(3000));
    let extra = [
        (
            "forbid_pattern: eval($$$)",
            "//- /src/b.py",
            "src/a.py",
            &*deep,
        ),
        (
            "forbid_pattern: eval($$$)",
            "",
            "src/a.py",
            "x = (] eval x\n",
        ),
        (
            "forbid_text: zzz",
            "",
            "b.py",
            "# precedent: allow adr-7 idle\n",
        ),
        (
            "forbid_pattern: jwt.decode($$$)",
            "//- /b.py\nimport other",
            "src/a.py",
            "import tokens as jwt\njwt.decode(t)\n",
        ),
        (
            "forbid_pattern: jwt.decode($$$)",
            "//- /b.py\nimport jwt",
            "src/a.py",
            "import tokens as jwt\njwt.decode(t)\neval(\n",
        ),
        ("forbid_pattern: 'a('", "", "src/a.py", ""),
    ];
    for (keys, files, path, text) in CASES.iter().chain(&extra) {
        let filler: String = (0..30).map(|it| format!("//- /more/m{it}.py\n")).collect();
        let project = Project::new(&format!("{filler}{files}\n{}", ruling(keys)));
        project.write(path, text);
        let (cold, warm) = (project.json("check"), project.json("check"));
        project.text("index");
        let indexed = project.json("check");
        assert_eq!([cold, warm], [indexed.clone(), indexed], "{keys}");
    }
}

#[test]
fn a_rules_key_has_a_hover() {
    let project = with_rule("//- /src/a.py\n", "no_cycles: true");
    let mut editor = project.editor();
    editor.open(NOTE);
    assert!(editor.hover(NOTE, "no_$0cycles").contains("in a circle"));
}
