//! Finds the YAML header of a note: its frontmatter, or a comment in a markup that has none.

use std::ops::Range;

use super::is_known_key;
use super::markup::Markup;
use super::text::Text;
use super::yaml::{self, Node, Value};
use crate::notes::Problem;
use crate::syntax::Span;

pub(in crate::notes) struct Frontmatter {
    /// From the opening `---` to the line after the closing one.
    pub whole: Range<usize>,
    pub yaml: Range<usize>,
    /// What a first key must be indented by.
    pub indent: &'static str,
}

const RST_OPENING: &str = ".. precedent:";
const ASCIIDOC_OPENING: &str = "# precedent";
const ASCIIDOC_DELIMITER: &str = "////";

/// A header with no keys, to put at the start of a note.
pub(in crate::notes) fn blank(markup: Markup) -> String {
    match markup {
        Markup::Markdown | Markup::Mdx => "---\n---\n".to_owned(),
        Markup::Rst => format!("{RST_OPENING}\n\n"),
        Markup::AsciiDoc => {
            format!("{ASCIIDOC_DELIMITER}\n{ASCIIDOC_OPENING}\n{ASCIIDOC_DELIMITER}\n")
        }
    }
}

pub(in crate::notes) fn locate(
    markup: Markup,
    text: &Text,
    start: usize,
) -> Result<Option<Frontmatter>, Problem> {
    let comment = match markup {
        Markup::Markdown | Markup::Mdx => return between_dashes(text, start),
        Markup::Rst => rst_comment(text, start),
        Markup::AsciiDoc => asciidoc_comment(text, start)?,
    };
    // Site generators put frontmatter on pages of any markup.
    match (between_dashes(text, start)?, comment) {
        (Some(_), Some(comment)) => {
            let at = Span::from(comment.whole.start..comment.yaml.start);
            Err(text.problem(at, "this note has frontmatter too; move these keys there"))
        }
        (dashes, comment) => Ok(dashes.or(comment)),
    }
}

/// Where the YAML starts, if the line after `above` lies in a header that is being typed.
pub(crate) fn open_header(markup: Markup, above: &str, line: &str) -> Option<usize> {
    let text = Text::new(above);
    let mut lines = above.lines().map(str::trim_end).filter(|it| !it.is_empty());
    let is_dashes = |line: &str| matches!(line, "---" | "...");
    let opening = match (lines.next()?, markup) {
        (first @ "---", _) => lines.all(|it| !is_dashes(it)).then_some(first),
        (_, Markup::Markdown | Markup::Mdx) => None,
        (first, Markup::Rst) => {
            let outermost = lines.rfind(|it| !it.starts_with(' ')).unwrap_or(first);
            (outermost == RST_OPENING && line.starts_with(' ')).then_some(outermost)
        }
        (_, Markup::AsciiDoc) => {
            let mark = lines.rfind(|&it| it == ASCIIDOC_OPENING || it == ASCIIDOC_DELIMITER);
            mark.filter(|&it| it == ASCIIDOC_OPENING)
        }
    };
    Some(text.range_of(opening?).end)
}

fn rst_comment(text: &Text, start: usize) -> Option<Frontmatter> {
    let mut lines = text.lines(start..text.all.len());
    let opening = text.range_of(lines.find(|line| line.trim_end() == RST_OPENING)?);
    let body = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let last = body.filter(|line| !line.trim().is_empty()).last();
    let end = text.next_line(last.map_or(opening.start, |line| text.range_of(line).start));
    Some(Frontmatter {
        whole: opening.start..end,
        yaml: text.next_line(opening.start)..end,
        indent: "   ",
    })
}

fn asciidoc_comment(text: &Text, start: usize) -> Result<Option<Frontmatter>, Problem> {
    let lines = || text.lines(start..text.all.len()).map(str::trim_end);
    let mut pairs = lines().zip(lines().skip(1));
    let Some((delimiter, opening)) =
        pairs.find(|&pair| pair == (ASCIIDOC_DELIMITER, ASCIIDOC_OPENING))
    else {
        return Ok(None);
    };
    let Some((_, closing)) = pairs.find(|&(_, line)| line == ASCIIDOC_DELIMITER) else {
        return Err(text.problem(
            Span::from(text.range_of(opening)),
            "this comment has no closing `////`",
        ));
    };
    let [delimiter, opening, closing] =
        [delimiter, opening, closing].map(|it| text.range_of(it).start);
    Ok(Some(Frontmatter {
        whole: delimiter..text.next_line(closing),
        yaml: text.next_line(opening)..closing,
        indent: "",
    }))
}

/// Blank lines, comments and a title may stand above the header.
fn between_dashes(text: &Text, start: usize) -> Result<Option<Frontmatter>, Problem> {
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
            Ok(Some(Frontmatter {
                whole,
                yaml,
                indent: "",
            }))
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
