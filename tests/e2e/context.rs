//! `context`: what a task gets, and the map that no task gets.

use expect_test::expect;
use precedent::internals::tokens;
use serde_json::{Value, json};

use crate::support::Project;

const SHOP: &str = r#"
//- /shop/pay.py
from shop.money import round_cents


def charge_card(card, amount):
    """Takes the money.

    A long explanation that no task needs.
    """
    total = round_cents(amount)
    return card.debit(total)


def refund(card, amount):
    return card.credit(round_cents(amount))  # The gateway times out on Sundays.
//- /shop/money.py
def round_cents(amount):
    return round(amount, 2)
//- /shop/cart.py
from shop.pay import charge_card


class Cart:
    def checkout(self, card):
        self.lock()
        self.count_stock()
        receipt = charge_card(card, self.total)
        self.unlock()
        return receipt

    def empty(self):
        self.items = []
//- /tests/test_pay.py
from shop.pay import refund


def test_refund_when_the_gateway_times_out():
    refund(None, 1)
//- /docs/decisions/0001-no-retry.md
---
symbols: [charge_card]
invariants: [A charge is sent once.]
---
# Never retry a charge

The gateway is not idempotent.
//- /docs/decisions/0002-sundays.md
# Deploy on weekdays only

Nobody is on call at the weekend.
"#;

fn names(answer: &Value) -> Vec<&str> {
    let symbols = answer["symbols"].as_array().unwrap();
    symbols
        .iter()
        .map(|it| it["symbol"].as_str().unwrap())
        .collect()
}

#[test]
fn a_named_symbol_comes_with_its_note_its_definition_and_its_uses() {
    let project = Project::committed(SHOP);
    expect![[r#"
        ADR-0001: Never retry a charge, on charge_card (docs/decisions/0001-no-retry.md)
          The gateway is not idempotent.
          warning: A charge is sent once.
        named: shop/pay.py:4 charge_card, 1 use found
        shop/pay.py
        4	def charge_card(card, amount):
        5	    """Takes the money. …
        9	    total = round_cents(amount)
        10	    return card.debit(total)
        13	def refund(card, amount):
        14	    return card.credit(round_cents(amount))  # The gateway times out on Sundays.
        shop/cart.py
        4	class Cart:
        5	    def checkout(self, card):
        6	        self.lock()
        7	        self.count_stock()
        8	        receipt = charge_card(card, self.total)
        9	        self.unlock()
        10	        return receipt …
        [the 3 best matching of 3 symbols; … marks omitted lines: read PATH:LINE]
    "#]]
    .assert_eq(&project.text("context 'where is charge_card used?'"));
}

#[test]
fn a_paraphrase_anchors_like_the_identifier() {
    let project = Project::new(SHOP);
    for task in [
        "rounding of cents is wrong",
        "roundCents",
        "money.round_cents()",
    ] {
        let answer = project.json(&format!("context '{task}'"));
        assert_eq!(names(&answer)[0], "round_cents", "{task}");
        assert_eq!(answer["symbols"][0]["total_uses"], 2, "{task}");
    }
}

#[test]
fn comments_are_searched_and_tests_come_after_the_code() {
    let answer = Project::new(SHOP).json("context 'gateway timeout on Sunday'");
    assert_eq!(names(&answer)[0], "refund");
}

#[test]
fn a_note_on_the_subject_is_offered_though_it_governs_no_code() {
    let text = Project::new(SHOP).text("context 'deploy script'");
    expect![[r#"
        related note: Deploy on weekdays only (docs/decisions/0002-sundays.md)
        no code matches the task; try the words or identifiers that the code would use
    "#]]
    .assert_eq(&text);
}

#[test]
fn no_task_gives_the_central_signatures_first() {
    let project = Project::committed(SHOP);
    expect![[r#"
        ADR-0001: Never retry a charge, on charge_card (docs/decisions/0001-no-retry.md)
          The gateway is not idempotent.
          warning: A charge is sent once.
        shop/money.py
        1	def round_cents(amount): …
        shop/pay.py
        4	def charge_card(card, amount): …
        13	def refund(card, amount): …
        shop/cart.py
        4	class Cart:
        5	    def checkout(self, card): …
        12	    def empty(self): …
        [the 6 most central of 6 symbols; … marks omitted lines: read PATH:LINE]
    "#]]
    .assert_eq(&project.text("context"));
}

#[test]
fn a_long_function_shows_the_lines_that_match() {
    let filler: String = (0..400)
        .map(|n| format!("    step_{n} = advance({n})\n"))
        .collect();
    let project = Project::new(&format!(
        "//- /job.py\ndef run():\n{filler}    flush_ledger()\n{filler}"
    ));
    let text = project.text("context 'the ledger is not flushed' --budget 400");
    assert!(text.contains("1\tdef run():"), "{text}");
    assert!(text.contains("402\t    flush_ledger()"), "{text}");
}

#[test]
fn every_budget_is_kept_and_the_total_is_true() {
    let callers: String = (0..3000)
        .map(|n| format!("def caller_{n}():\n    audit_log({n})\n"))
        .collect();
    let project = Project::new(&format!(
        "//- /a.py\ndef audit_log(event):\n    print(event)\n{callers}"
    ));
    let mut client = project.mcp();
    for budget in [100, 300, 2000, 9000] {
        let text = client.call("context", json!({"task": "audit_log", "budget": budget}));
        assert!(tokens(&text) <= budget, "{budget}: {text}");
        assert!(text.contains("3000 uses"), "{text}");
        assert!(text.contains("of 3001 symbols"), "{text}");
    }
}

#[test]
fn a_running_server_finds_what_was_just_written() {
    let project = Project::new(SHOP);
    let mut client = project.mcp();
    let task = json!({"task": "apply the voucher discount"});
    assert!(
        client
            .call("context", task.clone())
            .contains("no code matches")
    );
    project.write(
        "shop/aaa.py",
        "def redeem(voucher):\n    return voucher.discount\n",
    );
    assert_eq!(
        client.call("context", task),
        project.text("context 'apply the voucher discount'")
    );
    assert_eq!(names(&project.json("context voucher")), ["redeem"]);
}

#[test]
fn the_cached_terms_never_outlive_an_edit() {
    let project = Project::new(SHOP);
    // So many files that one edit is too little for the cache to be written again.
    for number in 0..120 {
        project.write(&format!("more/m{number}.py"), "def idle(): ...\n");
    }
    assert_eq!(names(&project.json("context sunday"))[0], "refund");
    project.replace("shop/pay.py", "Sundays", "holidays");
    project.replace("shop/money.py", "2)", "2)  # Not on Sundays.");
    assert_eq!(names(&project.json("context sunday")), ["round_cents"]);
    project.replace("shop/money.py", "Sundays", "holidays");
    assert_eq!(names(&project.json("context sunday")), [""; 0]);
}

#[test]
fn a_word_is_a_name_if_it_is_written_as_code_anywhere() {
    let answer = Project::new(SHOP).json("context 'a refund fails in `refund`'");
    assert_eq!(answer["symbols"][0]["total_uses"], 1);
}

#[test]
fn any_text_is_a_task() {
    let project = Project::new(SHOP);
    let mut client = project.mcp();
    for task in [
        "",
        "   ",
        "\"(*",
        "a.b.c::",
        "支払い 🙂",
        "#12 https://example.org/x",
        &"word ".repeat(20_000),
    ] {
        client.call("context", json!({ "task": task }));
    }
    assert!(
        Project::new("")
            .text("context anything")
            .contains("no code matches")
    );
}
