//! A changed signature warns exactly when it can break a caller that it had.

use super::symbols;
use crate::support::Project;

/// The old header, the caller's body, the new header, and a part of the warning or else nothing.
type Case = [&'static str; 4];

/// Each case gets its own function and caller, all in one change. In `definition` and `caller`, `§`
/// stands for the case's text; in all texts, `#` after `f`, `F`, `C` or `use` stands for its number.
#[track_caller]
fn check(files: [(&str, &str, &str); 2], more: &str, cases: &[Case]) {
    let numbered = |text: &str, at: usize| {
        let names = ["f", "F", "C", "use"].iter();
        names.fold(text.to_owned(), |text, it| {
            text.replace(&format!("{it}#"), &format!("{it}{at}x"))
        })
    };
    let file = |(_, head, each): (&str, &str, &str), column: usize| {
        let parts = cases.iter().enumerate();
        let parts = parts.map(|(at, case)| numbered(&each.replace('§', case[column]), at) + "\n");
        format!("{head}\n{}", parts.collect::<String>())
    };
    let [library, user] = files;
    let project = Project::committed(&format!(
        "//- /{}\n{}//- /{}\n{}{more}",
        library.0,
        file(library, 0),
        user.0,
        file(user, 1)
    ));
    project.write(library.0, file(library, 2));
    let warnings = warnings(&project);
    let wrong = cases.iter().enumerate().filter_map(|(at, case)| {
        let is_its = |it: &&String| {
            ["f", "F", "C"]
                .iter()
                .any(|name| it.contains(&format!("{name}{at}x")))
        };
        let found: Vec<_> = warnings.iter().filter(is_its).collect();
        let is_right = found.len() == usize::from(!case[3].is_empty())
            && found.iter().all(|it| it.contains(case[3]));
        (!is_right).then(|| format!("{case:?} gave {found:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

fn warnings(project: &Project) -> Vec<String> {
    let review = project.json("review");
    let findings = review["findings"].as_array().unwrap().iter();
    let warnings = findings.filter(|it| it["severity"] == "warning");
    warnings
        .map(|it| it["message"].as_str().unwrap().to_owned())
        .collect()
}

#[rustfmt::skip]
#[test]
fn python() {
    let files = [("a.py", "class Pet: pass\nclass Cat(Pet): pass", "§: pass"), ("b.py", "from a import *", "async def use#(x): §")];
    check(files, "", &[
        ["def f#(a)", "f#(x)", "def f#(a, b)", "`b` gets no argument"],
        ["def f#(a)", "f#(x)", "def f#(a, b=1, *c, **d)", ""],
        ["def f#(a, b=1)", "f#(x)", "def f#(a)", ""],
        ["def f#(a, b=1)", "f#(x, 2)", "def f#(a)", "too many"],
        ["def f#(a, b=1)", "f#(x)", "def f#(a, b)", "`b` gets no argument"],
        ["def f#(a)", "f#(x)", "def f#(b)", ""],
        ["def f#(a)", "f#(a=x)", "def f#(b)", "no argument named `a`"],
        ["def f#(a)", "f#(a=x)", "def f#(a, /)", "no argument named `a`"],
        ["def f#(a, b)", "f#(x, 1)", "def f#(a, *, b)", "too many"],
        ["def f#(a, b)", "f#(x, 1)", "def f#(b, a)", "for `a` now goes to `b`"],
        ["def f#(a, b)", "f#(a=x, b=1)", "def f#(b, a)", ""],
        ["def f#(a, c=0)", "f#(x, 1)", "def f#(a, b=0, c=0)", "for `c` now goes to `b`"],
        ["def f#(**k)", "f#(a=x)", "def f#(*k)", "no argument named `a`"],
        ["def f#(a)", "f#(x)", "def f#(a: int) -> int", ""],
        ["def f#(a: int)", "f#(1)", "def f#(a: str)", "`a` is now `str`"],
        ["def f#(a: int)", "f#(x)", "def f#(a: Optional[int])", ""],
        ["def f#(a: List[int])", "f#(x)", "def f#(a: t.Iterable[int] | None)", ""],
        ["def f#(a: Cat)", "f#(x)", "def f#(a: 'Pet')", ""],
        ["def f#(a: Pet)", "f#(Cat())", "def f#(a: Cat)", ""],
        ["def f#(a: Pet)", "f#(x)", "def f#(a: Cat)", "`a` is now `Cat`"],
        ["def f#() -> int", "return f#()", "def f#() -> int | None", "its result is now"],
        ["def f#() -> int", "f#()", "def f#() -> str", ""],
        ["def f#()", "f#()", "async def f#()", "is not awaited"],
        ["async def f#()", "await f#()", "def f#()", "no longer be awaited"],
        ["def f#(a)", "f#(x)", "@cache\ndef f#(a)", ""],
        ["def f#(a)", "Depends(f#)", "def f#(a, b)", ""],
        ["def f#(a)", "f#(*x)", "def f#(a, b)", "`b` is now required"],
        ["class C#:\n  def f#(self, a)", "C#.f#(x, 1)", "class C#:\n  def f#(self, a, b=2)", ""],
        ["class C#:\n  def __init__(self)", "C#()", "class C#:\n  def __init__(self, a)", "`a` gets no argument"],
        ["class C#:\n  def f#(self)", "C#().f#()", "class C#:\n  @property\n  def f#(self)", "now a property"],
    ]);
}

#[rustfmt::skip]
#[test]
fn typescript_and_javascript() {
    let files = [("a.tsx", "", "export § {}"), ("b.tsx", "import * as a from './a';", "async function use#(x) { §; }")];
    check(files, "", &[
        ["function f#(n: number)", "a.f#(1)", "function f#(n: number, round = true, m?: number)", ""],
        ["function f#(n: number)", "a.f#(1)", "function f#(n: number, m: number)", "`m` gets no argument"],
        ["function f#(n: number)", "a.f#(1)", "function f#()", "too many"],
        ["function f#(n: number)", "a.f#(x)", "function f#(n: string)", "`n` is now `string`"],
        ["function f#(n: number)", "a.f#(x)", "function f#(n: string | number)", ""],
        ["function f#(n: number)", "a.f#(x)", "function f#<T>(n: T)", ""],
        ["function f#(n: number)", "a.f#(x)", "function f#(...n: number[])", ""],
        ["function f#(n: string[])", "a.f#(x)", "function f#(n: readonly string[])", ""],
        ["function f#(o: { a: 1 })", "a.f#(x)", "function f#(o: { a: 1; b?: 2 })", ""],
        ["function f#(o: { a: 1 })", "a.f#(x)", "function f#(o: { a: 1; b: 2 })", "`o` is now"],
        ["function F#({ a }: { a: 1 })", "<a.F# a={1} />", "function F#({ a, b }: { a: 1; b?: 2 })", ""],
        ["function F#()", "<a.F# />", "function F#({ b }: { b: 2 })", "other attributes"],
        ["function f#(): number", "await a.f#()", "async function f#(): Promise<number>", ""],
        ["function f#(): number", "x = a.f#()", "async function f#(): Promise<number>", "is not awaited"],
        ["function f#(): number", "x = a.f#()", "function f#(): string", "its result is now `string`"],
    ]);
    let files = [("a.js", "", "export § {}"), ("b.js", "import * as a from './a';", "function use#(x) { §; }")];
    check(files, "", &[
        ["function f#(n, m)", "a.f#(1, 2)", "function f#(n)", ""],
        ["function f#(n, m)", "a.f#(1, 2)", "function f#(m)", "for `n` now goes to `m`"],
        ["function f#(n)", "a.f#(1)", "function f#(n, m)", "`m` gets no argument"],
        ["function f#(n)", "a.f#(1)", "function f#(n, m = 2)", ""],
    ]);
}

#[rustfmt::skip]
#[test]
fn java() {
    let files = [("a/A.java", "package a;", "public class C# { § {} }"), ("b/B.java", "package b;\nimport a.*;", "class Uuse# { void use#(C# c, Thing x) { §; } }")];
    check(files, "", &[
        ["public void f#(int a)", "c.f#(1)", "public void f#(int a, boolean b)", "`b` gets no argument"],
        ["public void f#(int a)", "c.f#(1)", "public void f#(int a) {} public void f#(int a, int b)", ""],
        ["public void f#(int a)", "c.f#(1)", "public void f#(int a, int... b)", ""],
        ["public void f#(int a)", "c.f#(x.n)", "public @Nullable void f#(final @NonNull long b)", ""],
        ["public void f#(int a)", "c.f#(1)", "public void f#(String a)", "`a` is now `String`"],
        ["public void f#(List<A> a)", "c.f#(x.n)", "public void f#(java.util.Collection<A> a)", ""],
        ["public void f#()", "c.f#()", "void f#()", "no longer visible"],
        ["public void f#()", "c.f#()", "protected void f#()", "no longer visible"],
        ["public void f#()", "c.f#()", "public void f#() throws IOException", "throws `IOException`"],
        ["public void f#()", "c.f#()", "public void f#() throws IllegalStateException", ""],
        ["public static void f#()", "C#.f#()", "public void f#()", "no longer static"],
        ["public void f#()", "c.f#()", "public static synchronized int f#()", ""],
        ["public int f#()", "int n = c.f#()", "public void f#()", "no longer has a result"],
        ["public C#(int a)", "new C#(1)", "public C#(int a, int b)", "`b` gets no argument"],
        ["public C#() {} public C#(int a)", "new C#()", "public C#() {} public C#(int a, int b)", ""],
        ["public C#() {} public C#(int a)", "new C#(1)", "public C#()", "too many"],
        ["public int f#; void g()", "x.n = c.f#", "public @Nullable int f#; void g()", ""],
        ["public int f#; void g()", "x.n = c.f#", "public String f#; void g()", "its type is now `String`"],
        ["public static void f#(int a)", "x.each(C#::f#)", "public static void f#(int a, int b)", "`b` is now required"],
    ]);
}

#[rustfmt::skip]
#[test]
fn kotlin() {
    let files = [("a.kt", "package a", "§ {\n}"), ("b.kt", "package a", "fun use#(x: Thing) {\n§\n}")];
    check(files, "", &[
        ["fun f#(a: Int)", "f#(1)", "fun f#(a: Int, b: Int)", "`b` gets no argument"],
        ["fun f#(a: Int)", "f#(x.n)", "fun f#(a: Int?, b: Int = 2)", ""],
        ["fun f#(a: Int)", "f#(a = 1)", "fun f#(b: Int)", "no argument named `a`"],
        ["fun f#(a: Int, g: () -> Unit)", "f#(1) { }", "fun f#(a: Int, b: Int = 2, g: () -> Unit)", ""],
        ["fun f#()", "f#()", "suspend fun f#()", "asynchronous"],
        ["fun f#()", "f#()", "internal fun f#()", ""],
        ["class C#(val a: Int)", "C#(1)", "class C#(val a: Int, val b: Int)", "`b` gets no argument"],
        ["class C#(val a: Int)", "C#(1)", "data class C#(val a: Int, val b: Int = 2)", ""],
    ]);
}

#[rustfmt::skip]
#[test]
fn csharp() {
    let files = [("a.cs", "", "class C# { § {} }"), ("b.cs", "", "class Uuse# { async void use#(C# c, int x) { §; } }")];
    check(files, "", &[
        ["public void F#(int a)", "c.F#(1)", "public void F#(int a, int b)", "`b` gets no argument"],
        ["public void F#(int a)", "c.F#(1)", "[Obsolete] public void F#(int a, int b = 2, params int[] c)", ""],
        ["public void F#(int a)", "c.F#(a: 1)", "public void F#(int b)", "no argument named `a`"],
        ["public void F#(int a)", "c.F#(x)", "public void F#(ref int a)", "`a` is now `ref int`"],
        ["public void F#()", "c.F#()", "void F#()", "no longer visible"],
        ["public void F#()", "c.F#()", "public static void F#()", "now static"],
        ["public void F#()", "c.F#()", "public async Task F#()", "is not awaited"],
        ["public Task F#()", "await c.F#()", "public async Task F#()", ""],
    ]);
}

#[rustfmt::skip]
#[test]
fn go() {
    let files = [("a.go", "package a", "func § {}"), ("b.go", "package a", "func use#(x int) {\n§\n}")];
    check(files, "", &[
        ["f#(a int)", "f#(1)", "f#(a, b int)", "`b` gets no argument"],
        ["f#(a int)", "f#(1)", "f#(b int, more ...Option)", ""],
        ["f#(a int, b int)", "f#(x, x)", "f#(a, b int)", ""],
        ["f#(a int)", "f#(x)", "f#(a *int)", "`a` is now `*int`"],
        ["f#(a int)", "f#(1)", "f#(a int64)", ""],
        ["f#() int", "x = f#()", "f#() (int, error)", "its result is now"],
        ["f#()", "f#()", "f#() error", ""],
    ]);
}

#[rustfmt::skip]
#[test]
fn rust() {
    let files = [("src/a.rs", "", "§ {}"), ("src/lib.rs", "mod a;", "async fn use#(x: X) { §; }")];
    check(files, "//- /Cargo.toml\n[package]\nname = 'a'", &[
        ["pub fn f#(a: u8)", "a::f#(1)", "pub fn f#(a: u8, b: u8)", "`b` gets no argument"],
        ["pub fn f#(a: u8)", "a::f#(x)", "#[inline] pub(crate) const fn f#(mut b: u8)", ""],
        ["pub fn f#(a: X)", "a::f#(x)", "pub fn f#(a: &X)", "`a` is now `&X`"],
        ["pub fn f#(a: &String)", "a::f#(x)", "pub fn f#<'a>(a: &'a str)", ""],
        ["pub fn f#(a: String)", "a::f#(x)", "pub fn f#(a: impl Into<String>)", ""],
        ["pub fn f#() -> u8", "let n = a::f#()", "pub fn f#() -> Option<u8>", "its result is now"],
        ["pub fn f#()", "a::f#()", "fn f#()", "no longer visible"],
        ["pub fn f#()", "a::f#()", "pub async fn f#()", "is not awaited"],
    ]);
}

#[rustfmt::skip]
#[test]
fn swift() {
    let files = [("a.swift", "", "func § {}"), ("b.swift", "", "func use#(x: Int) {\n§\n}")];
    check(files, "", &[
        ["f#(a: Int)", "f#(a: 1)", "f#(a: Int, b: Int)", "`b` gets no argument"],
        ["f#(a: Int)", "f#(a: 1)", "f#(b: Int = 2, a inner: Int)", ""],
        ["f#(_ a: Int)", "f#(1)", "f#(a: Int)", "`a` gets no argument"],
        ["f#(a: Int, b: Int)", "f#(a: 1, b: 2)", "f#(b: Int, a: Int)", "`b` gets no argument"],
        ["f#(a: Int)", "f#(a: x)", "f#(a: Int?)", ""],
        ["f#()", "f#()", "f#() throws", "now throws"],
        ["f#()", "f#()", "f#() async", "is not awaited"],
    ]);
}

#[rustfmt::skip]
#[test]
fn c_and_cpp() {
    let files = [("a.h", "", "§ {}"), ("b.c", "#include \"a.h\"", "void use#(int x) { §; }")];
    check(files, "", &[
        ["void f#(int a)", "f#(1)", "void f#(int a, int b)", "`b` gets no argument"],
        ["void f#(int a)", "f#(x)", "void f#(int *a)", "`a` is now"],
        ["void f#(char *a)", "f#(x)", "void f#(const char *b)", ""],
        ["void f#(int a)", "f#(x)", "void f#(long a, ...)", ""],
    ]);
    let files = [("a.hpp", "", "struct C# {\n§ {}\n};"), ("b.cpp", "#include \"a.hpp\"", "void use#(C# c, X x) { §; }")];
    check(files, "", &[
        ["void f#(int a)", "c.f#(1)", "void f#(int a, int b)", "`b` gets no argument"],
        ["void f#(X a)", "c.f#(x)", "void f#(const X &a, int b = 2) const noexcept", ""],
        ["void f#()", "c.f#()", "private:\nvoid f#()", "no longer visible"],
    ]);
}

#[rustfmt::skip]
#[test]
fn ruby() {
    let files = [("a.rb", "", "class C#\n§\nend\nend"), ("b.rb", "", "def use#(x)\nC#.new.§\nend")];
    check(files, "", &[
        ["def f#(a)", "f#(1)", "def f#(a, b)", "`b` gets no argument"],
        ["def f#(a)", "f#(1) { x }", "def f#(a, b = 2, c: 3, &d)", ""],
        ["def f#(a)", "f#(1)", "def f#(a, b:)", "`b` gets no argument"],
        ["def f#(a:)", "f#(a: 1)", "def f#(b: 1)", "no argument named `a`"],
        ["def f#(a:, b:)", "f#(a: 1, b: 2)", "def f#(options = {})", ""],
        ["def f#", "f#", "private\ndef f#", "no longer visible"],
    ]);
}

#[rustfmt::skip]
#[test]
fn php() {
    let files = [("a.php", "<?php", "class C# { § {} }"), ("b.php", "<?php", "function use#(C# $c, $x) { §; }")];
    check(files, "", &[
        ["function f#($a)", "$c->f#(1)", "function f#($a, $b)", "`$b` gets no argument"],
        ["function f#($a, $b)", "$c->f#(1, 2)", "function f#($a)", ""],
        ["function f#(int $a)", "$c->f#($x)", "public function f#(?int $a, $b = 2): void", ""],
        ["function f#($a)", "$c->f#(a: 1)", "function f#($b)", "no argument named `a`"],
        ["function f#()", "$c->f#()", "protected function f#()", "no longer visible"],
    ]);
}

const POOL: &str = "
//- /a/Pool.java
package a;
class Pool { static void stop(int seconds) { wait(seconds); } }
//- /a/App.java
package a;
class App {
  void quit() { Pool.stop(1); }
  void fail() { Pool.stop(2); }
}";

#[test]
fn callers_that_no_longer_fit_stay_in_the_review_until_each_is_updated() {
    let project = Project::committed(POOL);
    project.replace("a/Pool.java", "int seconds", "int seconds, boolean force");
    assert_eq!(
        symbols(&project.json("review")["impacted"]),
        ["App.quit", "App.fail"]
    );
    let warning = |callers| {
        format!(
            "the signature of `Pool.stop` changed, and can break {callers}: `force` gets no argument"
        )
    };
    assert_eq!(warnings(&project), [warning("2 callers")]);

    // A caller that changes in some other way is still behind.
    project.replace("a/App.java", "stop(1)", "stop(1, true)");
    project.replace("a/App.java", "Pool.stop(2)", "log(); Pool.stop(3)");
    assert_eq!(warnings(&project), [warning("1 caller")]);
    let payload = |session: &str| {
        let input = serde_json::json!({"file_path": project.path("a/Pool.java"), "old_string": "a", "new_string": "b"});
        let payload = serde_json::json!({"session_id": session, "cwd": project.root(), "hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": input});
        project
            .run_with_input("hook post-edit", &payload.to_string())
            .success()
    };
    super::assert_has(&payload("first"), &warning("1 caller"));

    project.replace("a/App.java", "stop(3)", "stop(3, false)");
    assert_eq!(warnings(&project), [""; 0]);
    assert!(!payload("second").contains("signature"));
}

#[test]
fn an_override_that_keeps_the_old_parameters_is_behind() {
    let project = Project::committed(
        "//- /Job.java\ninterface Job { void run(); }\n//- /Nap.java\nclass Nap implements Job { public void run() {} }",
    );
    project.replace("Job.java", "run()", "run(int tries)");
    let warning = "the signature of `Job.run` changed, and can break 1 user: an override still has the old parameters";
    assert_eq!(warnings(&project), [warning]);
    project.replace("Nap.java", "run()", "run(int tries)");
    assert_eq!(warnings(&project), [""; 0]);
}
