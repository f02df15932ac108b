//! `review`, `rename` and the questions about one symbol.

mod change;
mod comment;
mod fallout;
mod reaching_tests;
mod rename;
mod signatures;
mod symbol;
mod test_commands;

use serde_json::Value;

/// One field of each item of a list.
#[track_caller]
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let items = list.as_array().expect("a list").iter();
    items.map(|item| item[field].as_str().unwrap()).collect()
}

#[track_caller]
fn symbols(list: &Value) -> Vec<&str> {
    each(list, "symbol")
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

const SHOP: &str = r#"
//- /pay.py
def charge(card, cents):
    """Takes the money."""
    return send(card, cents)

def send(card, cents):
    return (card, cents)

def refund(card):
    return card
//- /orders.py
from pay import charge

def checkout(cart):
    return charge(cart.card, 100)
//- /cli.py
from orders import checkout

def main():
    checkout(None)
//- /tests/test_shop.py
from orders import checkout
from pay import charge

def test_checkout():
    checkout(None)

def test_charge():
    charge("card", 1)
//- /docs/decisions/0001-charge-once.md
---
id: adr-0001
symbols: [pay.py#charge]
invariants:
  - rule: A card is never charged twice.
    severity: blocking
    forbid_pattern: retry($$$ARGS)
---
# Charge once

A failed `charge()` is reported, never repeated.
"#;
