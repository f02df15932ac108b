//! Each rule, and its waiver, in each language.

use super::*;

/// `main` imports `package` and the file of `guarded`, which `run` calls beside the pattern, each on
/// a line marked `BAD`. `run` never calls `audit`.
struct Case<'a> {
    files: &'a str,
    main: &'a str,
    forbidden_file: &'a str,
    package: &'a str,
    pattern: &'a str,
}

#[track_caller]
fn check_rules(case: Case) {
    let Case {
        files,
        main,
        forbidden_file,
        package,
        pattern,
    } = case;
    let rules = format!(
        "drift: off\ninvariants:
- {{rule: a, applies_to: [{main}], forbid_import: [{forbidden_file}, '{package}']}}
- {{rule: b, symbols: [guarded], only_called_by: [audit]}}
- {{rule: c, symbols: [run], must_call: audit}}
- {{rule: d, applies_to: [{main}], forbid_pattern: '{pattern}'}}"
    );
    let project = governed(files, &rules, "");
    let text = project.read(main);
    let marked = (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.ends_with("BAD"));
    let expected: Vec<_> = marked
        .map(|(line, _)| format!("warning violation {main}:{line}"))
        .collect();
    let without_symbol = |it: String| it.split(' ').take(3).collect::<Vec<_>>().join(" ");
    let found: Vec<_> = findings(&project, "check")
        .into_iter()
        .map(without_symbol)
        .collect();
    assert_eq!(found, expected, "{}", project.run("check").stdout);

    project.write(
        main,
        text.replace("BAD", "precedent: allow adr-7 on purpose"),
    );
    check(&project, &[]);
}

#[test]
fn python() {
    check_rules(Case {
        files: r#"
//- /db.py
def guarded(): pass
def audit(): pass
//- /main.py
import net as n  # BAD
from db import guarded as g  # BAD
def run():  # BAD
    g()  # BAD
    n.open("x")  # BAD
    print('net.open("x")')  # net.open("x")"#,
        main: "main.py",
        forbidden_file: "db.py",
        package: "net",
        pattern: "net.open($A)",
    });
}

#[test]
fn javascript_and_typescript() {
    for ending in ["js", "ts", "tsx"] {
        check_rules(Case {
            files: &r#"
//- /db.END
export function guarded() {}
export function audit() {}
//- /main.END
import * as n from "node:net"; // BAD
import { guarded as g } from "./db"; // BAD
export function run() { // BAD
  g(); // BAD
  n.open('x'); // BAD
  log(`net.open("x")`); // net.open("x")
}"#
            .replace("END", ending),
            main: &format!("main.{ending}"),
            forbidden_file: &format!("db.{ending}"),
            package: "net",
            pattern: "net.open(\"x\")",
        });
    }
}

#[test]
fn rust() {
    check_rules(Case {
        files: r#"
//- /Cargo.toml
[package]
name = "a"
//- /src/lib.rs
mod app;
mod db;
//- /src/db.rs
pub fn guarded() {}
pub fn audit() {}
pub const LIMIT: u8 = 1;
//- /src/app.rs
use std::fs as disk; // BAD
use crate::db::guarded as g; // BAD
fn run() { // BAD
    g(); // BAD
    disk::read("x"); // BAD
    let limit = crate::db::LIMIT; // BAD
    std::fs::write("x", "y"); // BAD
    log("std::fs::read(1)"); // std::fs::read(1)
}"#,
        main: "src/app.rs",
        forbidden_file: "src/db.rs",
        package: "std::fs",
        pattern: "std::fs::read($A)",
    });
}

#[test]
fn go() {
    check_rules(Case {
        files: r#"
//- /go.mod
module example.com/a
//- /db/db.go
package db
func Open() {}
//- /guard.go
package main
func guarded() {}
func audit() {}
//- /main.go
package main
import (
	web "net/http" // BAD
	store "example.com/a/db" // BAD
)
func run() { // BAD
	guarded() // BAD
	web.Get("x") // BAD
	store.Open("http.Get(1)") // http.Get(1)
}"#,
        main: "main.go",
        forbidden_file: "db",
        package: "net/http",
        pattern: "http.Get($A)",
    });
}

#[test]
fn java() {
    check_rules(Case {
        files: r#"
//- /db/Db.java
package db;
public class Db { public static void guarded() {} public static void audit() {} }
//- /app/Main.java
package app;
import static java.lang.System.exit; // BAD
import db.Db; // BAD
class Main {
    void run() { // BAD
        Db.guarded(); // BAD
        exit(1); // BAD
        log("System.exit(1)"); // System.exit(1)
    }
}"#,
        main: "app/Main.java",
        forbidden_file: "db/**",
        package: "java.lang",
        pattern: "System.exit($A)",
    });
}

#[test]
fn kotlin() {
    check_rules(Case {
        files: r#"
//- /db/Db.kt
package db
fun guarded() {}
fun audit() {}
//- /app/Main.kt
package app
import java.lang.Thread as T // BAD
import db.guarded as g // BAD
fun run() { // BAD
    g() // BAD
    T.sleep(1) // BAD
    log("Thread.sleep(1)") // Thread.sleep(1)
}"#,
        main: "app/Main.kt",
        forbidden_file: "db/**",
        package: "java.lang",
        pattern: "Thread.sleep($A)",
    });
}

#[test]
fn csharp() {
    check_rules(Case {
        files: r#"
//- /Data/Db.cs
namespace Data;
public class Db { public static void guarded() {} public static void audit() {} }
//- /Main.cs
using T = System.Threading.Thread; // BAD
using Data; // BAD
class Main {
    void run() { // BAD
        Db.guarded(); // BAD
        T.Sleep(1); // BAD
        Log("Thread.Sleep(1)"); // Thread.Sleep(1)
    }
}"#,
        main: "Main.cs",
        forbidden_file: "Data/**",
        package: "System.Threading",
        pattern: "Thread.Sleep($A)",
    });
}

#[test]
fn swift() {
    check_rules(Case {
        files: r#"
//- /Package.swift
//- /Sources/Db/Db.swift
public func guarded() {}
public func audit() {}
//- /Sources/App/App.swift
import UIKit // BAD
import Db // BAD
func run() { // BAD
    guarded() // BAD
    fatalError("x") // BAD
    log("fatalError(1)") // fatalError(1)
}"#,
        main: "Sources/App/App.swift",
        forbidden_file: "Sources/Db/**",
        package: "UIKit",
        pattern: "fatalError($A)",
    });
}

#[test]
fn c_and_cpp() {
    for ending in ["c", "cpp"] {
        check_rules(Case {
            files: &r#"
//- /db.h
static void guarded(void) {}
static void audit(void) {}
//- /main.END
#include <stdio.h> // BAD
#include "db.h" // BAD
void run(char *line) { // BAD
    guarded(); // BAD
    if (gets(line)) {} // BAD
    puts("gets(line)"); // gets(line)
}"#
            .replace("END", ending),
            main: &format!("main.{ending}"),
            forbidden_file: "db.h",
            package: "stdio.h",
            pattern: "gets($A)",
        });
    }
}

#[test]
fn ruby() {
    check_rules(Case {
        files: r#"
//- /db.rb
module Db
  def self.guarded; end
  def self.audit; end
end
//- /main.rb
require "net/http" # BAD
require_relative "db" # BAD
def run # BAD
  Db.guarded # BAD
  YAML.load(1) # BAD
  puts "YAML.load(1)" # YAML.load(1)
end"#,
        main: "main.rb",
        forbidden_file: "db.rb",
        package: "net/http",
        pattern: "YAML.load($A)",
    });
}

#[test]
fn php() {
    check_rules(Case {
        files: r#"
//- /Data/Db.php
<?php
namespace Data;
class Db { static function guarded() {} static function audit() {} }
//- /main.php
<?php
use Vendor\Shell as S; // BAD
use Data\Db as D; // BAD
function run($x) { // BAD
    D::guarded(); // BAD
    S::exec($_GET['x']); // BAD
    S::exec($x['x']); // Shell::exec($_GET['x'])
}"#,
        main: "main.php",
        forbidden_file: "Data/**",
        package: "Vendor",
        pattern: "Shell::exec($_GET[$KEY])",
    });
}

#[test]
fn a_pattern_may_be_a_statement_a_clause_or_a_declaration() {
    let cases = [
        ("a.py", "def f():\n    assert x\n", "assert $A"),
        ("a.py", "from os import *\n", "from $M import *"),
        (
            "a.py",
            "try:\n    f()\nexcept:\n    pass\n",
            "try:\\n  $$$\\nexcept:\\n  pass",
        ),
        ("a.ts", "const a = b as any;\n", "$A as any"),
        ("a.ts", "try { f() } catch (e) {}\n", "catch ($E) {}"),
        ("a.js", "var a = 1;\n", "var $A = $B"),
        ("a.tsx", "const a = <img src={x} />;\n", "<img $$$ />"),
        ("a.rs", "fn f() { g(a.unwrap()); }\n", "$A.unwrap()"),
        ("a.rs", "fn f() { unsafe { g(); h() } }\n", "unsafe { $$$ }"),
        ("a.rs", "fn f() { println!(\"{}\", 1); }\n", "println!($$$)"),
        ("a.go", "package a\nfunc f() { go g() }\n", "go $F($$$)"),
        (
            "a.go",
            "package a\nfunc init() { g() }\n",
            "func init() { $$$ }",
        ),
        (
            "A.java",
            "class A { void f() { throw new Error(1); } }\n",
            "throw new Error($$$);",
        ),
        (
            "A.java",
            "class A { void f() { synchronized (this) { g(); } } }\n",
            "synchronized ($A) { $$$ }",
        ),
        ("A.java", "class A { @Autowired B b; }\n", "@Autowired"),
        (
            "A.cs",
            "class A { void F() { var a = t.Result; } }\n",
            "$A.Result",
        ),
        ("a.kt", "class A {\n  @Inject\n  val b = 1\n}\n", "@Inject"),
        ("a.kt", "fun f() { val a = b!! }\n", "$A!!"),
        ("a.swift", "func f() { let a = try! g() }\n", "try! $A"),
        ("a.c", "void f() { goto end; end: ; }\n", "goto $L;"),
        ("a.cpp", "using namespace std;\n", "using namespace std;"),
        ("a.php", "<?php\nfunction f() { echo $a; }\n", "echo $A;"),
    ];
    let file = |(n, (path, text, pattern)): (usize, &(&str, &str, &str))| {
        format!(
            "//- /{n}/{path}\n{text}//- /docs/decisions/n{n}.md\n---\napplies_to: ['{n}']\ninvariants:\n- {{rule: a, forbid_pattern: \"{pattern}\"}}\n---\n"
        )
    };
    let project = Project::new(&cases.iter().enumerate().map(file).collect::<String>());
    let found = findings(&project, "check");
    let is_missed = |&(n, _): &(usize, _)| {
        found
            .iter()
            .filter(|it| it.starts_with(&format!("warning violation {n}/")))
            .count()
            != 1
    };
    let missed: Vec<_> = cases.iter().enumerate().filter(is_missed).collect();
    assert!(missed.is_empty(), "{missed:#?}\n{found:#?}");
}
