//! Scans Markdown and MDX.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Markup, Outline, Row};
use crate::notes::read::text::Text;

pub(super) fn scan(outline: &mut Outline, markup: Markup, text: &Text, scanned: Range<usize>) {
    let (markdown, comments) = plain_markdown(markup, &text.all[scanned.clone()]);
    let in_file = |at: Range<usize>| scanned.start + at.start..scanned.start + at.end;
    let (mut list_depth, mut in_code) = (0, false);
    for (event, at) in Parser::new_ext(&markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let at = in_file(at);
        let written = &text.all[at.clone()];
        match event {
            Event::Start(Tag::Heading { level, .. }) if list_depth == 0 => {
                let whole = written.trim();
                outline.add_heading(
                    text,
                    level as u8,
                    heading_words(whole),
                    text.range_of(whole),
                );
            }
            Event::Start(Tag::List(_)) => list_depth += 1,
            Event::End(TagEnd::List(_)) => list_depth -= 1,
            Event::Start(Tag::Paragraph) if list_depth == 0 => {
                outline.add_block(text, written, false);
            }
            Event::Start(Tag::Item) if list_depth == 1 => {
                let item = written.trim_start().trim_start_matches(char::is_numeric);
                outline.add_block(text, item.get(1..).unwrap_or(item), true);
            }
            // MDX has no indented code: this is prose inside a component.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if markup == Markup::Mdx => {
                if list_depth == 0 {
                    outline.add_block(text, written, false);
                }
                outline.scan_inline(markup, text, written);
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code = true;
                let (language, first) = match &kind {
                    CodeBlockKind::Fenced(info) => (&**info, text.next_line(at.start).min(at.end)),
                    CodeBlockKind::Indented => ("", at.start),
                };
                outline.add_code_block(at, language, text.at(first..first, ""));
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(line) if in_code => {
                if let Some(code) = outline.code_blocks.last_mut() {
                    code.content.value.push_str(&line);
                    code.content.span.end = code.content.span.end.max(at.end as u32);
                }
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)
                if written.trim_start().starts_with("<!--") =>
            {
                outline.opaque.push(at);
            }
            Event::Code(_) => {
                let code = written.trim_matches('`').trim();
                outline.code_spans.push(text.locate(code));
                outline.opaque.push(at);
            }
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                ..
            }) if link_type != LinkType::Email => outline.add_link(text, at, &dest_url),
            Event::Start(Tag::Table(_)) => outline.tables.push(Vec::new()),
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                if let Some(rows) = outline.tables.last_mut() {
                    rows.push(Row::new());
                }
            }
            Event::Start(Tag::TableCell) => {
                if let Some(row) = outline.tables.last_mut().and_then(|rows| rows.last_mut()) {
                    row.push(text.range_of(written.trim()));
                }
            }
            _ => {}
        }
    }
    outline.opaque.extend(comments.into_iter().map(in_file));
    outline.opaque.sort_by_key(|range| range.start);
}

/// `Title ##` is `Title`, but `Use C#` stays.
fn heading_words(heading: &str) -> &str {
    if !heading.starts_with('#') {
        return heading
            .rsplit_once('\n')
            .map_or(heading, |(words, _)| words);
    }
    let words = heading.trim_start_matches('#');
    let bare = words.trim_end_matches('#');
    if bare.ends_with(' ') { bare } else { words }
}

/// The text with blanks, byte for byte, in place of what a Markdown parser would misread: `:::note`
/// marks, and MDX's imports, comments and components. With where those blanks are.
pub(super) fn plain_markdown(markup: Markup, written: &str) -> (Cow<'_, str>, Vec<Range<usize>>) {
    let is_mdx = markup == Markup::Mdx;
    if !is_mdx && !written.contains(":::") {
        return (written.into(), Vec::new());
    }
    let mut blanks = Vec::new();
    let (mut at, mut in_fence) = (0, false);
    while let Some(line) = written[at..].split_inclusive('\n').next() {
        let start = at + line.len() - line.trim_start().len();
        let (content, rest) = (line.trim(), &written[start..]);
        let follows_blank = written[..at]
            .lines()
            .next_back()
            .is_none_or(|it| it.trim().is_empty());
        let length = match content {
            _ if content.starts_with("```") || content.starts_with("~~~") => {
                in_fence = !in_fence;
                None
            }
            _ if in_fence || content.is_empty() => None,
            _ if content.starts_with(":::") => Some(content.len()),
            _ if !is_mdx => None,
            _ if follows_blank && (line.starts_with("import ") || line.starts_with("export ")) => {
                Some(paragraph_length(rest))
            }
            _ if content.starts_with("{/*") => {
                Some(rest.find("*/}").map_or(rest.len(), |it| it + 3))
            }
            _ if content.starts_with('<') && !content.starts_with("<!--") => tag_length(rest),
            _ => None,
        };
        blanks.extend(length.map(|length| start..start + length));
        at = length.map_or(at + line.len(), |length| start + length);
    }
    let mut markdown = written.to_owned();
    for blank in &blanks {
        let bytes = written[blank.clone()].bytes();
        let spaces: String = bytes
            .map(|it| if it == b'\n' { '\n' } else { ' ' })
            .collect();
        markdown.replace_range(blank.clone(), &spaces);
    }
    (markdown.into(), blanks)
}

fn paragraph_length(text: &str) -> usize {
    let lines = text.split_inclusive('\n');
    lines
        .take_while(|it| !it.trim().is_empty())
        .map(str::len)
        .sum()
}

/// The length of the JSX tag that a text starts with. A `>` in braces is code.
fn tag_length(text: &str) -> Option<usize> {
    const LONGEST_TAG: usize = 2000;
    let mut depth = 0;
    let end = text.bytes().take(LONGEST_TAG).position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'>' && depth == 0
    });
    end.map(|end| end + 1)
}
