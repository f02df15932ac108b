//! The paths by which a test reaches code.

use super::{assert_has, symbols};
use crate::support::Project;

#[track_caller]
fn check(fixture: &str, cases: &[(&str, &[&str])]) {
    let project = Project::new(fixture);
    for (symbol, expected) in cases {
        assert_eq!(
            symbols(&project.json(&format!("tests {symbol}"))["tests"]),
            *expected,
            "{symbol}"
        );
    }
}

#[test]
fn properties_decorators_fixtures_and_callable_objects_are_paths() {
    check(
        r#"
//- /app.py
def logged(function):
    def wrapper():
        return function()
    return wrapper

@logged
def greet(): ...

class Cart:
    @property
    def total(self): ...

class Hook:
    def __call__(self): ...

def connect(): ...
def reset(): ...
def unused(): ...
//- /tests/conftest.py
import pytest
from app import connect

@pytest.fixture
def database():
    return connect()
//- /tests/test_app.py
from app import Cart, Hook, greet, reset

def test_first(database): ...

def test_second():
    greet()

def test_third():
    assert Cart().total

def test_fourth():
    hook = Hook()
    hook()

class TestGroup:
    def setup_method(self):
        reset()
    def test_fifth(self): ...
"#,
        &[
            ("connect", &["test_first"]),
            ("logged", &["test_second"]),
            ("Cart.total", &["test_third"]),
            ("Hook.__call__", &["test_fourth"]),
            ("reset", &["TestGroup.test_fifth"]),
            ("unused", &[]),
        ],
    );
}

#[test]
fn a_test_that_makes_the_right_class_comes_before_one_that_only_shares_the_call() {
    check(
        r#"
//- /formats.py
class Format:
    def write(self): ...
class Json(Format):
    def write(self): ...
class Yaml(Format):
    def write(self): ...

def save(format: Format):
    format.write()
//- /test_formats.py
from formats import Json, Yaml, save

def test_first():
    save(Json())

def test_second():
    save(Yaml())
"#,
        &[
            ("Json.write", &["test_first"]),
            ("Yaml.write", &["test_second"]),
            ("Yaml.write --all", &["test_second", "test_first"]),
            ("Format.write", &[]),
        ],
    );
}

#[test]
fn set_up_in_a_suite_counts_for_the_tests_of_that_suite() {
    let project = Project::new(
        r#"
//- /cart.ts
export function fill() {}
//- /cart.test.ts
import { fill } from "./cart";
describe("full", () => {
  beforeEach(() => fill());
  it("has items", () => {});
});
describe("empty", () => {
  it("has none", () => {});
});
"#,
    );
    assert_eq!(
        symbols(&project.json("tests fill")["tests"]),
        ["full.has items"]
    );
}

#[test]
fn far_tests_are_left_for_all_and_the_answer_says_so() {
    let near: String = (0..40)
        .map(|n| format!("def test_{n}():\n    one()\n"))
        .collect();
    let chain: String = (1..12)
        .map(|n| format!("def step{n}():\n    step{}()\n", n - 1))
        .collect();
    let project = Project::new(&format!(
        "//- /app.py\ndef one(): ...\ndef step0():\n    one()\n{chain}//- /test_app.py\nfrom app import *\n{near}def test_far():\n    step11()\n"
    ));
    assert_eq!(symbols(&project.json("tests one")["tests"]).len(), 40);
    assert_has(&project.text("tests one"), "--all");
    assert_eq!(
        symbols(&project.json("tests one --all")["tests"]).last(),
        Some(&"test_far")
    );
}
