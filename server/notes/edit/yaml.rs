//! Splices in YAML frontmatter, in the style that the neighbouring text has.

use anyhow::{Context, Result, bail};
use serde_json::Value as Json;

use super::Splice;
use crate::notes::read::frontmatter;
use crate::notes::read::text::Text;
use crate::notes::read::yaml::{Entry, Node, Value, find};
use crate::notes::{Markup, Problem};

pub(super) struct Header<'a> {
    text: &'a Text<'a>,
    /// A map, unless the header is empty.
    root: Node,
    /// Where the YAML ends.
    end: usize,
    /// What a first key must be indented by.
    indent: &'static str,
}

impl<'a> Header<'a> {
    pub(crate) fn read(markup: Markup, text: &'a Text<'a>) -> Result<Self, Problem> {
        let header = frontmatter::locate(markup, text, 0)?;
        let root = frontmatter::root(text, header.as_ref())?;
        let (end, indent) = header.map_or((0, ""), |it| (it.yaml.end, it.indent));
        Ok(Self {
            text,
            root,
            end,
            indent,
        })
    }

    pub(crate) fn set(&self, key: &str, value: &Json) -> Result<Option<Splice>> {
        let Some(entry) = find(self.root.entries(), key) else {
            return Ok(Some(self.new_key(key, value)));
        };
        let node = &entry.node;
        if node.to_json() == *value {
            return Ok(None);
        }
        let is_on_key_line =
            self.text.line(node.range.start) == entry.key.line && !node.range.is_empty();
        let written = &self.text.all[node.range.clone()];
        let is_block_text =
            node.text().is_some() && node.delimited && !written.starts_with(['"', '\'']);
        Ok(Some(match value {
            _ if self.root.delimited && !node.range.is_empty() => {
                Splice(node.range.clone(), inline(value, true))
            }
            Json::Array(items) if is_block_list(node) && !items.is_empty() => {
                let first = self.text.line_start(node.items()[0].range.start);
                let lines: Vec<String> = items.iter().map(|it| self.item_line(node, it)).collect();
                Splice(first..node.range.end, lines.join("\n"))
            }
            Json::String(text) if written.starts_with('"') => {
                Splice(node.range.clone(), quoted(text))
            }
            _ if is_on_key_line && !is_block_text && !is_long_list(value) => {
                Splice(node.range.clone(), inline(value, false))
            }
            _ => self.replace_value(entry, value),
        }))
    }

    /// Adds an item to the list at a key, or at a key of a map.
    pub(crate) fn add(&self, keys: &[&str], item: &Json) -> Result<Option<Splice>> {
        let list = || Json::Array(vec![item.clone()]);
        let (key, inner) = (keys[0], keys.get(1).copied());
        let wanted = || inner.map_or_else(list, |inner| serde_json::json!({ inner: list() }));
        let Some(entry) = find(self.root.entries(), key) else {
            return Ok(Some(self.new_key(key, &wanted())));
        };
        match (inner, &entry.node.value) {
            (_, Value::Null) => Ok(Some(self.replace_value(entry, &wanted()))),
            (None, _) => Ok(self.push(entry, item)),
            (Some(inner), Value::Map(entries)) => Ok(match find(entries, inner) {
                Some(list) => self.push(list, item),
                None => Some(self.new_inner_key(&entry.node, inner, &list())),
            }),
            (Some(inner), _) => {
                Ok(self.push(entry, &serde_json::json!({"type": inner, "target": item})))
            }
        }
    }

    /// Takes an item out of the list at a key, or at a key of a map.
    pub(crate) fn remove(&self, keys: &[&str], item: &str) -> Result<Splice> {
        let (key, outer) = (keys[keys.len() - 1], &keys[..keys.len() - 1]);
        let map =
            (outer.iter()).try_fold(&self.root, |map, key| Some(&find(map.entries(), key)?.node));
        let entry = map.and_then(|map| find(map.entries(), key));
        let entry = entry.with_context(|| format!("has no `{key}`"))?;
        let items = entry.node.items();
        let is_it = |node: &Node| {
            let named = find(node.entries(), "rule").map_or(node, |rule| &rule.node);
            named.text().is_some_and(|text| text.value == item)
        };
        let Some(at) = items.iter().position(is_it) else {
            bail!("`{key}` has no item `{item}`");
        };
        let range = items[at].range.clone();
        Ok(match (&entry.node.value, items.get(at + 1)) {
            _ if is_block_list(&entry.node) => Splice(
                self.text.line_start(range.start)..self.text.next_line(range.end),
                String::new(),
            ),
            (Value::List(_), Some(next)) => Splice(range.start..next.range.start, String::new()),
            (Value::List(_), None) if at > 0 => {
                Splice(items[at - 1].range.end..range.end, String::new())
            }
            _ => self.after_colon(entry, " []".to_owned()),
        })
    }

    fn push(&self, entry: &Entry, item: &Json) -> Option<Splice> {
        let node = &entry.node;
        if node.items().iter().any(|it| it.to_json() == *item) {
            return None;
        }
        Some(match (&node.value, node.items().last()) {
            _ if is_block_list(node) => {
                let after = self.text.next_line(node.range.end);
                Splice(after..after, self.item_line(node, item) + "\n")
            }
            (Value::List(_), Some(last)) => Splice(
                last.range.end..last.range.end,
                format!(", {}", inline(item, true)),
            ),
            (_, only) => {
                let items: Json = only
                    .map(Node::to_json)
                    .into_iter()
                    .chain([item.clone()])
                    .collect();
                self.after_colon(entry, format!(" {}", inline(&items, true)))
            }
        })
    }

    fn new_key(&self, key: &str, value: &Json) -> Splice {
        if self.root.delimited {
            return self.new_inner_key(&self.root, key, value);
        }
        let indent = (self.root.entries().first()).map_or(self.indent, |first| {
            self.indent(first.key.span.range().start)
        });
        let line = format!(
            "{indent}{}:{}\n",
            scalar(key, false),
            below_key(value, indent)
        );
        Splice(self.end..self.end, line)
    }

    fn new_inner_key(&self, map: &Node, key: &str, value: &Json) -> Splice {
        let pair = format!("{}: {}", scalar(key, true), inline(value, true));
        match map.entries().last() {
            None => Splice(map.range.clone(), format!("{{{pair}}}")),
            // A last key with no value has no end to add after.
            Some(last) if map.delimited && last.node.range.is_empty() => {
                let inside = map.range.start + 1;
                Splice(inside..inside, format!("{pair}, "))
            }
            Some(last) if map.delimited => Splice(
                last.node.range.end..last.node.range.end,
                format!(", {pair}"),
            ),
            Some(last) => {
                let after = self.text.next_line(map.range.end);
                Splice(
                    after..after,
                    format!("{}{pair}\n", self.indent(last.key.span.range().start)),
                )
            }
        }
    }

    fn replace_value(&self, entry: &Entry, value: &Json) -> Splice {
        let new = match self.root.delimited {
            true => format!(" {}", inline(value, true)),
            false => below_key(value, self.indent(entry.key.span.range().start)),
        };
        self.after_colon(entry, new)
    }

    /// Replaces all of an entry's value, from its colon on.
    fn after_colon(&self, entry: &Entry, new: String) -> Splice {
        let key_end = entry.key.span.range().end;
        let rest = self.text.all[key_end..].trim_start_matches(['"', '\'', ' ', '\t']);
        let colon = self.text.range_of(rest).start;
        // In brackets, a key may stand alone.
        if !rest.starts_with(':') {
            return Splice(colon..colon, format!(":{new}"));
        }
        let start = colon + 1;
        let end = if entry.node.range.is_empty() {
            start
        } else {
            entry.node.range.end.max(start)
        };
        Splice(start..end, new)
    }

    fn item_line(&self, list: &Node, item: &Json) -> String {
        block_item(item, self.indent(list.range.start))
    }

    fn indent(&self, offset: usize) -> &'a str {
        let line = &self.text.all[self.text.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches(' ').len()]
    }
}

fn is_block_list(node: &Node) -> bool {
    matches!(node.value, Value::List(_)) && !node.delimited
}

/// Sentences and maps read better one to a line.
fn is_long_list(value: &Json) -> bool {
    let is_long =
        |item: &Json| item.is_object() || item.as_str().is_some_and(|it| it.contains(' '));
    value
        .as_array()
        .is_some_and(|items| items.iter().any(is_long) || inline(value, false).len() > 88)
}

/// What follows a key's colon.
fn below_key(value: &Json, indent: &str) -> String {
    let indent = format!("{indent}  ");
    match value {
        Json::Array(items) if is_long_list(value) => items
            .iter()
            .map(|item| format!("\n{}", block_item(item, &indent)))
            .collect(),
        Json::Object(map) if !map.is_empty() => map
            .iter()
            .map(|pair| format!("\n{indent}{}", block_pair(pair)))
            .collect(),
        _ => format!(" {}", inline(value, false)),
    }
}

fn block_item(item: &Json, indent: &str) -> String {
    match item {
        Json::Object(map) if !map.is_empty() => {
            let pairs: Vec<String> = map.iter().map(block_pair).collect();
            format!("{indent}- {}", pairs.join(&format!("\n{indent}  ")))
        }
        _ => format!("{indent}- {}", inline(item, false)),
    }
}

fn block_pair((key, value): (&String, &Json)) -> String {
    format!("{}: {}", scalar(key, false), inline(value, false))
}

fn inline(value: &Json, in_brackets: bool) -> String {
    match value {
        Json::String(text) => scalar(text, in_brackets),
        Json::Array(items) => {
            let items: Vec<String> = items.iter().map(|item| inline(item, true)).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(map) => {
            let pairs = map
                .iter()
                .map(|(key, value)| format!("{}: {}", scalar(key, true), inline(value, true)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// A text without quotes where every YAML reader takes it for that same text.
fn scalar(text: &str, in_brackets: bool) -> String {
    let is_keyword = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"]
        .contains(&text.to_lowercase().as_str());
    let is_safe = |it: char| {
        let is_odd = it.is_control() || (it.is_whitespace() && it != ' ');
        !(is_odd || (in_brackets && "[]{},:?".contains(it)))
    };
    let is_date = text.parse::<jiff::civil::Date>().is_ok() && text.len() == 10;
    let is_plain = (text.starts_with(|it: char| it.is_alphabetic() || it == '_') || is_date)
        && text.chars().all(is_safe)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !is_keyword;
    if is_plain {
        text.to_owned()
    } else {
        quoted(text)
    }
}

/// A JSON string is a YAML string.
fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}
