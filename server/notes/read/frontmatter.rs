//! Finds the YAML header of a note.

use std::ops::Range;

use super::is_known_key;
use super::text::Text;
use super::yaml::{self, Node, Value};
use crate::notes::Problem;
use crate::syntax::Span;

pub(in crate::notes) struct Frontmatter {
    /// From the opening `---` to the line after the closing one.
    pub whole: Range<usize>,
    pub yaml: Range<usize>,
}

/// Blank lines, comments and a title may stand above the header.
pub(in crate::notes) fn locate(text: &Text, start: usize) -> Result<Option<Frontmatter>, Problem> {
    let mut lines = text.lines(start..text.all.len());
    let mut in_comment = false;
    let opening = lines.find(|line| {
        let is_comment = in_comment || line.starts_with("<!--");
        in_comment = is_comment && !line.contains("-->");
        !(is_comment || line.trim().is_empty() || line.starts_with("# "))
    });
    let Some(opening) = opening.filter(|line| line.trim_end() == "---") else {
        return Ok(None);
    };
    let opening = text.range_of(opening);
    let mut yaml_start = text.next_line(opening.start);
    let markers = lines.filter(|line| matches!(line.trim_end(), "---" | "..."));
    let mut markers = markers.map(|line| text.range_of(line).start);
    let mut closing = markers.next();
    // YAML that was pasted in may have brought its own `---`.
    if closing == Some(yaml_start)
        && first_key(&text.all[text.next_line(yaml_start)..]).is_some_and(is_known_key)
        && let Some(next) = markers.next()
    {
        (yaml_start, closing) = (text.next_line(yaml_start), Some(next));
    }
    let yaml = yaml_start..closing.unwrap_or(text.all.len());
    let is_first = text.all[start..opening.start].trim().is_empty();
    let has_keys = first_key(&text.all[yaml.clone()]).is_some();
    match closing {
        Some(closing) if is_first || has_keys => {
            let whole = opening.start..text.next_line(closing);
            Ok(Some(Frontmatter { whole, yaml }))
        }
        None if has_keys => {
            Err(text.problem(Span::from(opening), "the frontmatter has no closing `---`"))
        }
        // A horizontal rule.
        _ => Ok(None),
    }
}

fn first_key(yaml: &str) -> Option<&str> {
    let mut lines = yaml
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let key = lines
        .next()
        .and_then(|line| line.split_once(':'))
        .map(|(key, _)| key);
    key.filter(|key| {
        key.chars()
            .all(|it| it.is_ascii_lowercase() || matches!(it, '_' | '-'))
    })
}

/// The header's map, or a null if there is none.
pub(in crate::notes) fn root(text: &Text, header: Option<&Frontmatter>) -> Result<Node, Problem> {
    let Some(header) = header else {
        return Ok(Node::plain(text.at(0..0, "")));
    };
    let root = yaml::parse(text, header.yaml.clone())?;
    match root.value {
        Value::Map(_) | Value::Null => Ok(root),
        _ => {
            let message = "the frontmatter is not a set of `key: value` lines";
            Err(text.problem(Span::from(root.range), message))
        }
    }
}
