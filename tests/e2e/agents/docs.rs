//! `docs plan` and `docs new`.

use crate::support::Project;

const CART: &str = "
//- /cart.py
from tax import index

class Cart:
    def total(self):
        def rounded(x):
            return index(x)
        return rounded(1)

def ping():
    return pong()

def pong():
    return ping()
//- /tax.py
def index(amount):
    return amount * 2
//- /tests/test_cart.py
from tax import index

def test_total():
    assert index(1)
";

fn column(project: &Project, line: &str, list: &str, key: &str) -> Vec<String> {
    let plan = project.json(line);
    plan[list]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it[key].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn callees_come_first_and_tests_and_local_functions_not_at_all() {
    let project = Project::committed(CART);
    assert_eq!(
        column(&project, "docs plan", "missing", "symbol"),
        ["index", "Cart.total", "Cart", "pong", "ping"]
    );
    assert_eq!(
        column(&project, "docs plan tax.py", "missing", "doc"),
        ["docs/okf/tax/index_.md"]
    );
    assert!(project.error("docs plan nowhere").contains("no such file"));
}

#[test]
fn a_page_drifts_and_is_confirmed_like_any_note() {
    let project = Project::committed(CART);
    let page = "docs/okf/tax/index_.md";
    let stale = || column(&project, "docs plan", "stale", "reason");
    project.text("docs new index");
    assert!(project.read(page).contains("def index(amount)"));
    assert!(
        project
            .read(page)
            .ends_with("Called by: Cart.total.rounded\n")
    );
    assert!(
        project
            .error("docs new index")
            .contains("has a page already")
    );
    assert_eq!(stale(), ["it is not filled in"]);
    project.write(page, project.read(page).replace("[FILL IN", "[Doubles"));
    assert_eq!(project.json("docs plan")["documented"], 1);

    project.replace("tax.py", "amount * 2", "amount*2  # same");
    assert_eq!(stale(), [""; 0]);
    project.replace("tax.py", "*2", "*3");
    assert_eq!(stale(), ["its code has changed"]);
    assert_eq!(project.json("check")["findings"][0]["code"], "needs_review");
    project.text(&format!("confirm {page} --reason triples"));
    assert_eq!(stale(), [""; 0]);
    project.write("tax.py", "");
    assert_eq!(stale(), ["its code is gone"]);
}
