//! A rule sees through the ways of writing one thing, and tells apart things that only look alike.

use super::*;

/// Asserts that the findings are the violations on the lines that end in `BAD`.
#[track_caller]
fn check_marked(files: &str, rule: &str) {
    let project = governed(
        files,
        &format!("drift: off\ninvariants:\n- {{rule: a, {rule}}}"),
        "",
    );
    let mut expected = Vec::new();
    for file in files.split("//- /").skip(1) {
        let path = file.lines().next().unwrap();
        let marked = (file.lines().enumerate()).filter(|(_, line)| line.ends_with("BAD"));
        expected.extend(marked.map(|(line, _)| format!("warning violation {path}:{line}")));
    }
    let found: Vec<_> = (findings(&project, "check").iter())
        .map(|it| it.split(' ').take(3).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(found, expected, "{rule}\n{files}");
}

#[test]
fn a_pattern_matches_full_names_type_arguments_and_bare_calls_but_no_local_namesake() {
    let cases = [
        (
            "a.py",
            "jwt.decode($$$)",
            "from jwt import decode\ndef f(decode):\n  decode(t)\ndef g():\n  decode(t) # BAD",
        ),
        (
            "a.py",
            "jwt.decode($$$)",
            "def f():\n  import jwt as j\n  j.decode(t) # BAD\ndef g(j):\n  j.decode(t)",
        ),
        (
            "a.py",
            "datetime.now()",
            "import datetime\ndatetime.datetime.now() # BAD\nx.datetime.now()",
        ),
        (
            "a.ts",
            "exec($$$)",
            "import {exec as e} from 'x';\ne(1) // BAD\nfunction f(e) { e(1) }",
        ),
        (
            "a.js",
            "os.exit($$$)",
            "const o = require('os');\no.exit(1) // BAD\nfunction f(o) { o.exit(1) }",
        ),
        (
            "a.ts",
            "fetch($A)",
            "fetch<A>(1) // BAD\nwindow.fetch(1) // BAD\napi.fetch(1)",
        ),
        (
            "a.cs",
            "DateTime.Now",
            "class A { object a = System.DateTime.Now; } // BAD",
        ),
        (
            "A.java",
            "new Date()",
            "import java.util.Date;\nclass A { Date a = new java.util.Date(); } // BAD",
        ),
        (
            "a.rs",
            "thread::sleep($A)",
            "fn f() { std::thread::sleep(1); } // BAD",
        ),
        (
            "a.rb",
            "eval($A)",
            "eval x # BAD\neval(x) # BAD\neval x, y\neval(x, y)",
        ),
        ("a.rb", "Time.now", "::Time.now # BAD\nTime.zone.now"),
        (
            "a.php",
            "var_dump($$$)",
            "<?php\n\\var_dump($a); // BAD\n$x->var_dump(1);",
        ),
    ];
    for (path, pattern, text) in cases {
        let rule = format!("applies_to: [{path}], forbid_pattern: '{pattern}'");
        check_marked(&format!("//- /{path}\n{text}"), &rule);
    }
}

#[test]
fn a_pattern_matches_in_the_arguments_and_bodies_of_macros() {
    let rust = r#"//- /a.rs
macro_rules! first {
    ($x:expr) => { $x.get(0).unwrap() }; // BAD
}
fn f() {
    assert!(a.unwrap()); // BAD
    let v = vec![1, format!("é{}", b.unwrap())]; // BAD
    matches!(c.unwrap(), Some(n) if n > 1); // BAD
    json!({ "key": d.unwrap() }); // BAD
    info!(%e, key = ?g.unwrap(), "text"); // BAD
    println!("h.unwrap() {}", unwrap);
}
#[test]
fn test_f() { assert!(i.unwrap()); }"#;
    let outside_tests =
        "not: {inside: {kind: function_item, has: {field: name, regex: ^test_}, stopBy: end}}";
    check_marked(
        rust,
        &format!("applies_to: [a.rs], forbid_pattern: {{pattern: $A.unwrap(), {outside_tests}}}"),
    );
    let cases = [
        (
            "a.rs",
            "'panic!($$$)'",
            "fn f() {\n  let v = vec![g(panic!())]; // BAD\n}",
        ),
        ("a.rs", "'write($$$)'", "fn f() { write!(a, write); }"),
        ("a.rs", "'g([$$$])'", "fn f() { g(vec![g]); }"),
        (
            "a.rs",
            "'std::thread::sleep($A)'",
            "use std::thread::sleep as nap;\nfn f() { dbg!(nap(1)); } // BAD",
        ),
        (
            "a.rs",
            "{kind: unsafe_block}",
            "cfg_net! {\n  fn f() { unsafe { g() } } // BAD\n}",
        ),
        (
            "a.c",
            "'gets($A)'",
            "#define READ(b) gets(b) // BAD\n#define TWICE(b) do { \\\n  gets(b); } while (0) // BAD\n#define NAME \"gets(b)\"\nint a;",
        ),
    ];
    for (path, pattern, code) in cases {
        check_marked(
            &format!("//- /{path}\n{code}"),
            &format!("applies_to: [{path}], forbid_pattern: {pattern}"),
        );
    }
}

#[test]
fn a_forbidden_file_is_caught_however_it_is_reached() {
    let cases = [
        "//- /db/s.json\n{}\n//- /app/a.ts\nimport s from '../db/s.json' // BAD",
        "//- /db/Db.java\npackage db;\npublic class Db { public static void a() {} }\n//- /app/A.java\npackage app;\nclass A { void f() { db.Db.a(); } } // BAD",
        "//- /db/Db.cs\nnamespace N;\nclass Db {}\n//- /core/C.cs\nnamespace N;\nclass Core {}\n//- /app/A.cs\nusing N;\nclass A { Core c; }\n//- /app/B.cs\nusing N;\nclass B { Db c; } // BAD",
        "//- /db/Db.php\n<?php\nnamespace Db;\nclass Store {}\n//- /app/A.php\n<?php\nnew \\Db\\Store(); // BAD\nnew \\Db\\Store();",
        "//- /db/Db.swift\nstruct Store {}\n//- /app/A.swift\nlet store = Store() // BAD",
        "//- /db/store.rb\nmodule App\n class Store; end\nend\n//- /app/a.rb\nmodule App\n def self.f; end\nend\n//- /app/b.rb\nApp.f\nApp::Store.new # BAD",
    ];
    for files in cases {
        check_marked(files, "applies_to: [app], forbid_import: ['db/**']");
    }
    check_marked(
        "//- /a.ts\nimport a from 'lodash/fp' // BAD\nimport b from 'lodash.get'",
        "applies_to: [a.ts], forbid_import: [lodash]",
    );
}

#[test]
fn must_call_holds_for_each_overload_and_through_methods_that_the_language_calls() {
    let cases = [
        "//- /A.java\nclass A {\n void audit() {}\n void run() { audit(); }\n void run(long a) { run(); }\n void run(int a) {} // BAD\n}",
        "//- /a.py\ndef audit(): pass\nclass T:\n  def __enter__(self): audit()\ndef run():\n  with T(): pass",
        "//- /a.ts\nfunction audit() {}\nfunction run(a: string): void;\nfunction run(a: any) { audit() }",
    ];
    for files in cases {
        check_marked(files, "symbols: [run], must_call: audit");
    }
}

#[test]
fn must_call_is_undetermined_behind_an_unresolved_call_of_a_method_that_would_do() {
    let project = governed(
        "//- /a.py\ndef audit(): pass\nclass T:\n  def go(self): audit()\nclass U:\n  def go(self): pass\ndef run(t):\n  t.go()",
        "invariants:\n- {rule: a, symbols: [run], must_call: audit}",
        "",
    );
    check(&project, &["info undetermined a.py:6 run"]);
}

#[test]
fn a_pattern_follows_a_module_that_is_loaded_inside_a_function() {
    let bodies = [
        "const j = require('jwt');\nj.decode(t); // BAD\n[].map(j => j.decode(t));",
        "const { decode: d, sign } = await import('jwt');\nd(t); // BAD\nsign(t);",
        "const { decode } = require('jwt');\nif (t) { decode(t) } // BAD\n{ const decode = 1; decode(t) }",
        "const d = require('jwt').decode;\nd(t); // BAD",
        "const j = (await import('jwt')).default;\nj.decode(t); // BAD",
        "let j;\nif (t) { j = require('jwt') }\nj.decode(t); // BAD",
        "import('jwt').then(({ decode }) => decode(t)); // BAD\nimport('jwt').then(j => j.decode(t)); // BAD",
        "require(\"jwt\").decode(t); // BAD\nrequire('other').decode(t);",
    ];
    for ending in ["js", "ts"] {
        let files = (0..).zip(bodies).map(|(n, body)| format!("//- /a{n}.{ending}\nasync function f(t) {{\n{body}\n}}\nfunction g(j, d) {{ j.decode(1); d(1) }}\n"));
        check_marked(
            &files.collect::<String>(),
            "applies_to: ['a*'], forbid_pattern: 'jwt.decode($$$)'",
        );
    }
}

#[test]
fn a_bare_generator_is_one_argument() {
    let cases = [
        (
            "sum($A)",
            "sum(x for x in y if x) # BAD\nsum(a, b)\nmax(x for x in y)",
        ),
        ("sum($$$)", "sum(x for x in y) # BAD"),
        ("f(sum($A))", "f(sum(x for x in y)) # BAD\nf(x for x in y)"),
        ("sum($A, $B)", "sum(x for x in y)"),
        ("sum()", "sum(x for x in y)"),
    ];
    for (pattern, text) in cases {
        check_marked(
            &format!("//- /a.py\n{text}"),
            &format!("applies_to: [a.py], forbid_pattern: '{pattern}'"),
        );
    }
}

#[test]
fn a_name_in_a_pattern_is_no_alias_of_something_else_unless_it_abbreviates_that() {
    let rule = "applies_to: ['?.*'], forbid_pattern: ['jwt.decode($$$)', 'np.load($A)']";
    let cases = [
        "//- /a.py\nimport tokens as jwt\njwt.decode(t)\n//- /b.py\nimport jwt\njwt.decode(t) # BAD",
        "//- /a.py\nimport jwt\ndef f():\n  import tokens as jwt\n  jwt.decode(t)\njwt.decode(t) # BAD",
        "//- /a.js\nimport jwt from 'jwt';\njwt.decode(t) // BAD\nfunction f() { const jwt = require('tokens'); jwt.decode(t) }",
        "//- /a.py\nimport numpy as np\nfrom jose import jwt\nnp.load(t) # BAD\njwt.decode(t) # BAD",
        "//- /a.ts\nimport jwt from 'jsonwebtoken';\njwt.decode(t) // BAD",
        "//- /a.ts\nimport jwt from './tokens';\njwt.decode(t) // BAD",
    ];
    for files in cases {
        check_marked(files, rule);
    }
    let rule = "invariants:\n- {rule: a, applies_to: ['*.py'], forbid_pattern: jwt.decode($A)}";
    let project = governed("//- /a.py\nimport tokens as jwt\njwt.decode(t)", rule, "");
    check(&project, &["info undetermined a.py:2"]);
}

#[test]
fn must_call_goes_by_what_an_alias_stands_for() {
    let python = "//- /log.py\ndef audit(): pass\ndef other(): pass\n//- /a.py\n";
    let script = "//- /log.ts\nexport function audit() {}\nexport function other() {}\n//- /a.ts\n";
    let cases = [
        (python, "from log import audit as a\ndef run(): a()"),
        (python, "import log as l\ndef run(): l.audit()"),
        (
            python,
            "from log import other as audit\ndef run(): audit() # BAD",
        ),
        (
            script,
            "import { audit as a } from './log';\nfunction run() { a() }",
        ),
        (
            script,
            "import { other as audit } from './log';\nfunction run() { audit() } // BAD",
        ),
    ];
    for (files, text) in cases {
        check_marked(
            &format!("{files}{text}"),
            "symbols: [run], must_call: audit",
        );
    }
}

#[test]
fn a_pattern_matches_arguments_in_any_order_optional_chains_and_indirect_calls() {
    for (path, pattern, code) in [
        (
            "a.py",
            "f($$$A, k=[1])",
            "f(t, k=[1], z=2) # BAD\nf(z=2, k=[1]) # BAD\nf(t, k=[2])",
        ),
        (
            "a.py",
            "run($$$, shell=True, $$$)",
            "run(c, shell=True) # BAD\nrun(c, shell=False)",
        ),
        ("a.py", "f($$$, $LAST)", "f(a, b) # BAD\nf(a) # BAD\nf()"),
        (
            "a.py",
            "f($$$, $A, $$$, $A, $$$)",
            "f(a, b, c, b) # BAD\nf(a, b, c)",
        ),
        (
            "a.ts",
            "f({ $$$, dot: true })",
            "f({ dot: true, a }) // BAD\nf({ dot: false })",
        ),
        (
            "a.ts",
            "db.query($$$)",
            "db?.query(x) // BAD\ndb!.query(x) // BAD\ndb.query?.(x) // BAD\nda?.query(x)",
        ),
        (
            "a.kt",
            "db.query($$$)",
            "fun f() {\ndb?.query(1) // BAD\ndb!!.query(1) // BAD\n}",
        ),
        (
            "a.cs",
            "db.Query($$$)",
            "class A { void F() {\ndb?.Query(1); // BAD\ndb?.Other(1);\n} }",
        ),
        ("a.php", "$A->query($$$)", "<?php\n$db?->query(1); // BAD"),
        ("a.rb", "db.query($$$)", "db&.query(1) # BAD"),
        (
            "a.js",
            "eval($A)",
            "const run = eval;\nrun(x); // BAD\neval.call(null, x); // BAD\nother(x);",
        ),
    ] {
        check_marked(
            &format!("//- /{path}\n{code}\n"),
            &format!("applies_to: [{path}], forbid_pattern: '{pattern}'"),
        );
    }
}

#[test]
fn a_package_is_seen_where_no_import_line_names_it() {
    for (path, package, code) in [
        (
            "A.java",
            "java.util.Date",
            "import java.util.*;\nclass A { List<A> a;\nDate d; // BAD\n}",
        ),
        (
            "A.java",
            "java.util.Date",
            "class A { Object d = new java.util.Date(); } // BAD",
        ),
        (
            "A.java",
            "java.util.Date",
            "import java.util.*;\nimport java.sql.Date;\nclass A { Date d; }",
        ),
        (
            "A.cs",
            "System.IO",
            "class C { void F() { System.IO.File.Delete(x); } } // BAD",
        ),
        (
            "a.py",
            "os.path",
            "import os\nos.getcwd()\nos.path.join(a) # BAD",
        ),
        (
            "src/a.py",
            "src.db",
            "from .db import x # BAD\nfrom .dbs import y",
        ),
    ] {
        check_marked(
            &format!("//- /{path}\n{code}\n"),
            &format!("applies_to: [{path}], forbid_import: {package}"),
        );
    }
}

#[test]
fn a_guarded_function_is_called_by_any_spelling_and_only_real_tests_are_exempt() {
    let files = "//- /a.ts
import { charge } from './pay';
charge.call(null, 1); // BAD
const pay = charge;
pay(1); // BAD
//- /abTest.ts
import { charge } from './pay';
charge(1); // BAD
//- /pay-spec.ts
import { charge } from './pay';
charge(1);
it('charges', () => {});
//- /pay.ts
export function charge(x: number) { return x; }
";
    check_marked(files, "symbols: [charge], only_called_by: []");
}
