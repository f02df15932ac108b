//! One pass over Markdown that notes where its parts are. The readers work from this outline.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::text::{Text, one_line};
use crate::notes::{Located, Section};
use crate::syntax::Span;

#[derive(Debug, Default)]
pub(in crate::notes) struct Outline {
    pub sections: Vec<Section>,
    /// Top-level paragraphs and the items of top-level lists, in order.
    pub blocks: Vec<Block>,
    pub code_spans: Vec<Located>,
    pub links: Vec<Link>,
    pub fences: Vec<Fence>,
    pub tables: Vec<Vec<Row>>,
    /// Code and comments, in order: what is written there is not Markdown.
    opaque: Vec<Range<usize>>,
}

#[derive(Debug)]
pub(in crate::notes) struct Block {
    /// Without a list item's bullet.
    pub range: Range<usize>,
    pub is_item: bool,
}

#[derive(Debug)]
pub(in crate::notes) struct Link {
    pub range: Range<usize>,
    pub destination: Located,
}

#[derive(Debug)]
pub(in crate::notes) struct Fence {
    pub info: String,
    pub content: Located,
}

pub(in crate::notes) type Row = Vec<Range<usize>>;

impl Outline {
    /// Scans ranges of the text, which leave out the frontmatter.
    pub(crate) fn new(text: &Text, ranges: &[Range<usize>]) -> Self {
        let mut outline = Self::default();
        for range in ranges {
            outline.scan(text, range.clone());
        }
        outline.close_sections(ranges.last().map_or(0, |last| last.end));
        outline
    }

    pub(crate) fn is_opaque(&self, offset: usize) -> bool {
        let after = self.opaque.partition_point(|range| range.start <= offset);
        after > 0 && offset < self.opaque[after - 1].end
    }

    pub(crate) fn blocks_in(&self, range: Range<usize>) -> &[Block] {
        slice_in(&self.blocks, range, |block| block.range.start)
    }

    pub(crate) fn links_in(&self, range: Range<usize>) -> &[Link] {
        slice_in(&self.links, range, |link| link.range.start)
    }

    pub(crate) fn code_spans_in(&self, range: Range<usize>) -> &[Located] {
        slice_in(&self.code_spans, range, |code| code.span.start as usize)
    }

    fn scan(&mut self, text: &Text, scanned: Range<usize>) {
        let parser = Parser::new_ext(&text.all[scanned.clone()], Options::ENABLE_TABLES);
        let (mut list_depth, mut in_fence) = (0, false);
        for (event, at) in parser.into_offset_iter() {
            let at = scanned.start + at.start..scanned.start + at.end;
            let written = &text.all[at.clone()];
            match event {
                Event::Start(Tag::Heading { level, .. }) if list_depth == 0 => {
                    self.heading(text, level as u8, at)
                }
                Event::Start(Tag::List(_)) => list_depth += 1,
                Event::End(TagEnd::List(_)) => list_depth -= 1,
                Event::Start(Tag::Paragraph) if list_depth == 0 => self.block(text, written, false),
                Event::Start(Tag::Item) if list_depth == 1 => {
                    let item = written
                        .trim_start()
                        .trim_start_matches(|it: char| it.is_ascii_digit());
                    self.block(text, item.get(1..).unwrap_or(item), true);
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    in_fence = true;
                    self.fence(text, &kind, at);
                }
                Event::End(TagEnd::CodeBlock) => in_fence = false,
                Event::Text(line) if in_fence => self.extend_fence(&line, at),
                Event::Start(Tag::HtmlBlock) if is_comment(written) => self.opaque.push(at),
                Event::InlineHtml(_) if is_comment(written) => self.opaque.push(at),
                Event::Code(_) => {
                    self.code_spans
                        .push(text.locate(written.trim_matches('`').trim()));
                    self.opaque.push(at);
                }
                Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }) if link_type != LinkType::Email => {
                    self.link(text, &dest_url, at);
                }
                Event::Start(Tag::Table(_)) => self.tables.push(Vec::new()),
                Event::Start(Tag::TableHead | Tag::TableRow) => {
                    self.tables
                        .last_mut()
                        .into_iter()
                        .for_each(|rows| rows.push(Row::new()));
                }
                Event::Start(Tag::TableCell) => {
                    if let Some(row) = self.tables.last_mut().and_then(|rows| rows.last_mut()) {
                        row.push(text.range_of(written.trim()));
                    }
                }
                _ => {}
            }
        }
    }

    fn heading(&mut self, text: &Text, level: u8, at: Range<usize>) {
        let written = text.all[at.clone()].trim();
        let words = match written.strip_prefix('#') {
            Some(_) => without_closing_hashes(written.trim_start_matches('#')),
            None => written
                .rsplit_once('\n')
                .map_or(written, |(words, _underline)| words),
        };
        let words = without_comment(words);
        let body = text.next_line(text.range_of(written).end);
        self.sections.push(Section {
            heading: text.at(text.range_of(words), one_line(words)),
            level,
            span: Span::from(text.line_start(at.start)..body),
            body: Span::from(body..body),
        });
    }

    fn close_sections(&mut self, end: usize) {
        let mut next_start = [end as u32; 7];
        for section in self.sections.iter_mut().rev() {
            let level = usize::from(section.level);
            section.span.end = next_start[level].max(section.body.start);
            section.body.end = section.span.end;
            next_start[level..].fill(section.span.start);
        }
    }

    fn block(&mut self, text: &Text, written: &str, is_item: bool) {
        let range = text.range_of(written.trim());
        self.blocks.push(Block { range, is_item });
    }

    fn fence(&mut self, text: &Text, kind: &CodeBlockKind, at: Range<usize>) {
        let info = match kind {
            CodeBlockKind::Fenced(info) => info.trim().to_owned(),
            CodeBlockKind::Indented => String::new(),
        };
        let first_line = text.next_line(at.start).min(at.end);
        let content = text.at(first_line..first_line, "");
        self.fences.push(Fence { info, content });
        self.opaque.push(at);
    }

    fn extend_fence(&mut self, line: &str, at: Range<usize>) {
        if let Some(Fence { content, .. }) = self.fences.last_mut() {
            content.value.push_str(line);
            content.span.end = content.span.end.max(at.end as u32);
        }
    }

    fn link(&mut self, text: &Text, destination: &str, range: Range<usize>) {
        let written = &text.all[range.clone()];
        // A link by reference has its destination elsewhere.
        let place = match written.rfind(destination) {
            Some(at) => text.range_of(&written[at..at + destination.len()]),
            None => range.clone(),
        };
        let destination = text.at(place, destination);
        self.links.push(Link { range, destination });
    }
}

fn slice_in<T>(all: &[T], range: Range<usize>, start: impl Fn(&T) -> usize) -> &[T] {
    let from = all.partition_point(|it| start(it) < range.start);
    let to = all.partition_point(|it| start(it) < range.end);
    &all[from..to.max(from)]
}

fn is_comment(html: &str) -> bool {
    html.trim_start().starts_with("<!--")
}

/// `Links <!-- optional -->` is `Links`.
pub(super) fn without_comment(written: &str) -> &str {
    written.split("<!--").next().unwrap_or(written).trim()
}

/// `Title ##` is `Title`, but `Use C#` stays.
fn without_closing_hashes(words: &str) -> &str {
    let bare = words.trim_end_matches('#');
    if bare.ends_with(' ') { bare } else { words }
}
