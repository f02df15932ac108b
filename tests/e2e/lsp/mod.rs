//! `precedent lsp`, driven as an editor would.

mod abilities;
mod code;
mod commands;
mod completion;
mod confirming;
mod deleted_files;
mod diagnostics;
mod notes;
mod protocol;
mod renames;

use serde_json::{Value, json};

use crate::support::{Editor, Project};

const PAY: &str = "shop/pay.py";
const ORDERS: &str = "shop/orders.py";
const NOTE: &str = "docs/decisions/0007-never-retry.md";

const SHOP: &str = r#"
//- /shop/pay.py
def charge(card, cents):
    return card.debit(cents)


def refund(card, cents):
    return card.credit(cents)
//- /shop/orders.py
from shop.pay import charge, refund


def checkout(card):
    return charge(card, 100)


def renew(card):
    return charge(card, 5)


def cancel(card):
    return refund(card, 100)
//- /tests/test_orders.py
from shop.orders import checkout


def test_checkout():
    assert checkout(None)
//- /docs/decisions/0007-never-retry.md
---
symbols: [shop/pay.py#charge]
invariants:
  - A card is debited once.
---
# Never retry a charge

## Decision

A timeout may hide a debit, so we do not try again.
"#;

fn shop() -> Project {
    Project::committed(SHOP)
}

/// The shop with more files, or other texts for its own.
fn shop_with(fixture: &str) -> Project {
    Project::committed(&format!("{SHOP}{}", fixture.trim_start()))
}

/// An editor in which `charge` has an unsaved change.
fn drifted(project: &Project, params: Value) -> Editor {
    let mut editor = project.editor_with(params);
    editor.open(PAY);
    editor.replace(PAY, "debit(cents)", "debit(cents + 1)");
    editor
}

fn with_commands(commands: &[&str]) -> Value {
    json!({"initializationOptions": {"clientCommands": commands}})
}

/// `line:column-line:column`, from 0 as the protocol counts.
fn range(range: &Value) -> String {
    let [start, end] =
        ["start", "end"].map(|end| format!("{}:{}", range[end]["line"], range[end]["character"]));
    format!("{start}-{end}")
}

fn list(value: Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics
        .iter()
        .map(|it| it["code"].as_str().unwrap())
        .collect()
}

impl Editor {
    fn show_diagnostics(&mut self, path: &str) -> String {
        let diagnostics = self.diagnostics(path);
        let line = |it: &Value| {
            let severity =
                ["error", "warning", "info", "hint"][it["severity"].as_u64().unwrap() as usize - 1];
            let related = self
                .show_places(it["relatedInformation"].clone())
                .replace('\n', "\n  ");
            let (code, message) = (
                it["code"].as_str().unwrap(),
                it["message"].as_str().unwrap(),
            );
            let text = format!(
                "{} {severity}[{code}]: {message}\n  {related}",
                range(&it["range"])
            );
            format!("{}\n", text.trim_end())
        };
        diagnostics.iter().map(line).collect()
    }

    /// Locations, places or related information, one a line.
    fn show_places(&self, places: Value) -> String {
        let line = |it: &Value| {
            let location = it.get("location").unwrap_or(it);
            let label = it["label"]
                .as_str()
                .or(it["message"].as_str())
                .unwrap_or_default();
            let text = format!(
                "{} {} {label}",
                location["uri"].as_str().unwrap(),
                range(&location["range"])
            );
            format!("{}\n", self.short(text.trim_end()))
        };
        list(places).iter().map(line).collect()
    }

    /// The lenses of a file, all resolved.
    fn lenses(&mut self, path: &str) -> Vec<Value> {
        let lenses = self.request(
            "textDocument/codeLens",
            json!({"textDocument": {"uri": self.uri(path)}}),
        );
        list(lenses)
            .into_iter()
            .map(|lens| self.request("codeLens/resolve", lens))
            .collect()
    }

    fn show_lenses(&mut self, path: &str) -> String {
        let lenses = self.lenses(path);
        let line = |row: &[Value]| {
            let titles: Vec<_> = row
                .iter()
                .map(|it| it["command"]["title"].as_str().unwrap())
                .collect();
            format!(
                "{}: {}\n",
                row[0]["range"]["start"]["line"],
                titles.join(" | ")
            )
        };
        lenses
            .chunk_by(|a, b| a["range"]["start"]["line"] == b["range"]["start"]["line"])
            .map(line)
            .collect()
    }

    /// The command of the first lens whose title holds `title`.
    #[track_caller]
    fn lens(&mut self, path: &str, title: &str) -> Value {
        let mut commands = self
            .lenses(path)
            .into_iter()
            .map(|mut lens| lens["command"].take());
        commands
            .find(|it| it["title"].as_str().unwrap().contains(title))
            .unwrap()
    }

    /// The places that a lens opens.
    #[track_caller]
    fn click(&mut self, path: &str, title: &str) -> String {
        let argument = self.lens(path, title)["arguments"][0].take();
        let places = self.request("precedent/locations", argument);
        self.show_places(places)
    }

    #[track_caller]
    fn actions(&mut self, path: &str, place: &str) -> Vec<Value> {
        let at = self.at(path, place);
        let range = json!({"start": at["position"], "end": at["position"]});
        let context = json!({"diagnostics": self.diagnostics(path)});
        list(self.request(
            "textDocument/codeAction",
            json!({"textDocument": at["textDocument"], "range": range, "context": context}),
        ))
    }

    #[track_caller]
    fn show_actions(&mut self, path: &str, place: &str) -> String {
        let line = |it: &Value| {
            format!(
                "{}: {}\n",
                it["kind"].as_str().unwrap(),
                it["title"].as_str().unwrap()
            )
        };
        self.actions(path, place).iter().map(line).collect()
    }

    #[track_caller]
    fn action(&mut self, path: &str, place: &str, title: &str) -> Value {
        let actions = self.actions(path, place);
        let found = actions
            .iter()
            .find(|it| it["title"].as_str().unwrap().contains(title));
        found
            .unwrap_or_else(|| panic!("no `{title}` among {actions:#?}"))
            .clone()
    }

    /// Runs the command of a code action.
    #[track_caller]
    fn act(&mut self, path: &str, place: &str, title: &str) -> Value {
        let command = self.action(path, place, title)["command"].take();
        self.request("workspace/executeCommand", command)
    }

    fn execute(&mut self, command: &str, argument: Value) -> Result<Value, String> {
        let params = json!({"command": command, "arguments": [argument]});
        (self.try_request("workspace/executeCommand", params))
            .map_err(|error| self.short(error["message"].as_str().unwrap()))
    }

    /// Makes a text edit of the server's in an open buffer, whose text must be ASCII.
    fn apply(&mut self, path: &str, edit: &Value) {
        let mut text = self.text(path).to_owned();
        let [start, end] = ["start", "end"].map(|end| {
            let [line, column] =
                ["line", "character"].map(|it| edit["range"][end][it].as_u64().unwrap() as usize);
            text.split_inclusive('\n')
                .take(line)
                .map(str::len)
                .sum::<usize>()
                + column
        });
        text.replace_range(start..end, edit["newText"].as_str().unwrap());
        self.change(
            path,
            json!([{"range": edit["range"], "text": edit["newText"]}]),
            text,
        );
    }
}
