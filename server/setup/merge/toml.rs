//! Tables of a TOML file. They are added and cut as text, so that every other byte stays.

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::files::block::{append_paragraph, cut_paragraph};

pub(crate) fn get(text: &str, at: &str) -> Result<Option<Value>> {
    let table: toml::Table = toml::from_str(text).map_err(|error| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(0, |before| before.matches('\n').count());
        anyhow!("not valid TOML: {} on line {}", error.message(), line + 1)
    })?;
    let pointer = format!("/{}", at.replace('.', "/"));
    Ok(serde_json::to_value(table)?.pointer(&pointer).cloned())
}

pub(crate) fn add(text: &str, at: &str, value: &Value) -> Result<String> {
    let changed = append_paragraph(text, &format!("[{at}]\n{}", toml::to_string(value)?));
    get(&changed, at).map_err(|_| anyhow!("`[{at}]` cannot be added to an inline table"))?;
    Ok(changed)
}

pub(crate) fn remove(text: &str, at: &str) -> Result<String> {
    let document = toml_edit::Document::parse(text)?;
    let item = at
        .split('.')
        .try_fold(document.as_item(), |item, key| item.get(key));
    let table = item
        .and_then(toml_edit::Item::as_table)
        .filter(|table| !table.is_dotted());
    let table = table.with_context(|| format!("`{at}` is no longer a table of its own"))?;
    let header = table.span().context("a table has no position")?;
    let ends = table
        .iter()
        .filter_map(|(_, item)| item.span())
        .map(|span| span.end);
    let end = ends.max().unwrap_or(header.end);
    let line_end = text[end..]
        .find('\n')
        .map_or(text.len(), |offset| end + offset + 1);
    Ok(cut_paragraph(text, header.start..line_end))
}
