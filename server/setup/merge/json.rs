//! Keys and array elements of a JSON file, with its comments and layout kept.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

/// Comments and trailing commas, as editors allow, and nothing looser: a file that the client
/// cannot read must be reported, not added to.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) fn get(text: &str, at: &str) -> Result<Option<Value>> {
    let root = parse(text)?;
    Ok(node_at(&root, at).as_ref().and_then(value_of))
}

/// The element of the array at `at` that runs the same command as `wanted`.
pub(crate) fn find_item(text: &str, at: &str, wanted: &Value) -> Result<Option<Value>> {
    let Some(Value::Array(items)) = get(text, at)? else {
        return Ok(None);
    };
    let command = hook_command(wanted);
    let runs_it =
        |item: &Value| command.is_some_and(|command| commands(item).any(|it| it.contains(command)));
    Ok(items
        .iter()
        .find(|&item| item == wanted)
        .or(items.iter().find(|item| runs_it(item)))
        .cloned())
}

/// The command that a hook entry runs, which is what tells one entry from another.
pub(crate) fn hook_command(entry: &Value) -> Option<&str> {
    Some(commands(entry).next()?.trim_end_matches(super::HIDE_STATUS))
}

fn commands(entry: &Value) -> impl Iterator<Item = &str> {
    let nested = entry["hooks"].as_array().into_iter().flatten();
    std::iter::once(entry)
        .chain(nested)
        .filter_map(|hook| hook["command"].as_str())
}

pub(crate) fn add_key(text: &str, at: &str, value: &Value) -> Result<String> {
    let root = parse(text)?;
    let (object, key) = holder(&root, at)?;
    object.append(key, input(value));
    Ok(root.to_string())
}

pub(crate) fn add_item(text: &str, at: &str, value: &Value) -> Result<String> {
    let root = parse(text)?;
    let (object, key) = holder(&root, at)?;
    let array = object.array_value_or_create(key);
    array
        .with_context(|| format!("`{at}` is not an array"))?
        .append(input(value));
    Ok(root.to_string())
}

pub(crate) fn remove_key(text: &str, at: &str) -> Result<String> {
    let root = parse(text)?;
    let (object, key) = holder(&root, at)?;
    if let Some(property) = object.get(key) {
        property.remove();
    }
    prune(&root, at);
    Ok(root.to_string())
}

pub(crate) fn remove_item(text: &str, at: &str, value: &Value) -> Result<String> {
    let root = parse(text)?;
    let items = node_at(&root, at)
        .and_then(|node| node.as_array())
        .map(|array| array.elements());
    if let Some(item) = items
        .into_iter()
        .flatten()
        .find(|item| value_of(item).as_ref() == Some(value))
    {
        item.remove();
    }
    prune(&root, at);
    Ok(root.to_string())
}

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &DIALECT).map_err(|error| anyhow::anyhow!("not valid JSON: {error}"))
}

fn value_of(node: &CstNode) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &DIALECT).ok()
}

fn node_at(root: &CstRootNode, at: &str) -> Option<CstNode> {
    at.split('.').try_fold(root.value()?, |node, key| {
        node.as_object()?.get(key)?.value()
    })
}

/// The object that holds the last key of `at`, made if need be, and that key.
fn holder<'a>(root: &CstRootNode, at: &'a str) -> Result<(CstObject, &'a str)> {
    let mut object = root.object_value_or_create().context("not a JSON object")?;
    let mut keys = at.split('.');
    let last = keys.next_back().unwrap_or(at);
    for key in keys {
        object = object
            .object_value_or_create(key)
            .with_context(|| format!("`{key}` is not an object"))?;
    }
    Ok((object, last))
}

/// Removes the containers along `at` that hold nothing, not even a comment.
fn prune(root: &CstRootNode, mut at: &str) {
    loop {
        if let Some(node) = node_at(root, at) {
            let text: String = node.to_string().split_whitespace().collect();
            match node.parent() {
                Some(property) if text == "{}" || text == "[]" => property.remove(),
                _ => return,
            }
        }
        match at.rsplit_once('.') {
            Some((outer, _)) => at = outer,
            None => return,
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}
