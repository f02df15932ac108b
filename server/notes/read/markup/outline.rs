//! Where the parts of a page are, whatever its markup. Ranges are bytes of the file as written.

use std::ops::Range;

use super::{Inline, Markup, asciidoc, inline, markdown, rst, without_comment};
use crate::notes::read::text::{Text, one_line};
use crate::notes::{Located, Section};
use crate::syntax::Span;

/// Each list is in the order of the page.
#[derive(Debug, Default)]
pub(in crate::notes) struct Outline {
    pub sections: Vec<Section>,
    /// Paragraphs and list items.
    pub blocks: Vec<Block>,
    pub code_spans: Vec<Located>,
    pub links: Vec<Link>,
    pub code_blocks: Vec<CodeBlock>,
    pub tables: Vec<Vec<Row>>,
    /// The key and the value of each `:key: value` line.
    pub attributes: Vec<(Range<usize>, Range<usize>)>,
    /// The names by which other pages refer to this one, as in `.. _ADR-4:`.
    pub labels: Vec<String>,
    /// Code and comments: what is written there is not markup.
    pub(super) opaque: Vec<Range<usize>>,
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
pub(in crate::notes) struct CodeBlock {
    /// With its delimiters.
    pub range: Range<usize>,
    pub language: String,
    pub content: Located,
}

/// The cells of a table's row.
pub(in crate::notes) type Row = Vec<Range<usize>>;

impl Outline {
    /// Scans ranges of the text, which leave out the frontmatter.
    pub(in crate::notes) fn new(markup: Markup, text: &Text, ranges: &[Range<usize>]) -> Self {
        let mut outline = Self::default();
        for range in ranges.iter().cloned() {
            match markup {
                Markup::Markdown | Markup::Mdx => markdown::scan(&mut outline, markup, text, range),
                Markup::Rst => rst::scan(&mut outline, text, range),
                Markup::AsciiDoc => asciidoc::scan(&mut outline, text, range),
            }
        }
        outline.close_sections(ranges.last().map_or(0, |last| last.end));
        outline
    }

    /// Adds the links in the values of a YAML header.
    pub(in crate::notes) fn scan_header(
        &mut self,
        markup: Markup,
        text: &Text,
        yaml: Range<usize>,
    ) {
        for (piece, inline) in inline::pieces(markup, &text.all[yaml]) {
            if let Inline::Link { destination, .. } = inline {
                self.add_link(text, text.range_of(piece), destination);
            }
        }
        self.links.sort_by_key(|link| link.range.start);
    }

    pub(in crate::notes) fn is_opaque(&self, offset: usize) -> bool {
        let after = self.opaque.partition_point(|range| range.start <= offset);
        after > 0 && offset < self.opaque[after - 1].end
    }

    pub(in crate::notes) fn blocks_in(&self, range: Range<usize>) -> &[Block] {
        starting_in(&self.blocks, range, |block| block.range.start)
    }

    pub(in crate::notes) fn links_in(&self, range: Range<usize>) -> &[Link] {
        starting_in(&self.links, range, |link| link.range.start)
    }

    pub(in crate::notes) fn code_spans_in(&self, range: Range<usize>) -> &[Located] {
        starting_in(&self.code_spans, range, |code| code.span.start as usize)
    }

    pub(in crate::notes) fn code_blocks_in(&self, range: Range<usize>) -> &[CodeBlock] {
        starting_in(&self.code_blocks, range, |code| code.range.start)
    }

    /// The last heading before an offset.
    pub(in crate::notes) fn section_at(&self, offset: usize) -> Option<&Section> {
        starting_in(&self.sections, 0..offset + 1, |it| it.span.start as usize).last()
    }

    /// `whole` has the heading's marks or underline too.
    pub(super) fn add_heading(&mut self, text: &Text, level: u8, words: &str, whole: Range<usize>) {
        let words = without_comment(words);
        let body = text.next_line(whole.end);
        self.sections.push(Section {
            heading: text.at(text.range_of(words), one_line(words)),
            level,
            span: Span::from(text.line_start(whole.start)..body),
            body: Span::from(body..body),
        });
    }

    pub(super) fn add_block(&mut self, text: &Text, written: &str, is_item: bool) {
        let range = text.range_of(written.trim());
        self.blocks.push(Block { range, is_item });
    }

    pub(super) fn add_code_block(&mut self, range: Range<usize>, language: &str, content: Located) {
        self.opaque.push(range.clone());
        self.code_blocks.push(CodeBlock {
            range,
            language: language.trim().to_owned(),
            content,
        });
    }

    pub(super) fn add_link(&mut self, text: &Text, range: Range<usize>, destination: &str) {
        let written = &text.all[range.clone()];
        // A link by reference has its destination elsewhere.
        let place = match written.rfind(destination) {
            Some(at) => text.range_of(&written[at..at + destination.len()]),
            None => range.clone(),
        };
        let destination = text.at(place, destination);
        self.links.push(Link { range, destination });
    }

    /// Adds the code spans and links of some prose.
    pub(super) fn scan_inline(&mut self, markup: Markup, text: &Text, prose: &str) {
        for (piece, inline) in inline::pieces(markup, prose) {
            let range = text.range_of(piece);
            match inline {
                Inline::Code(code) => {
                    self.code_spans.push(text.locate(code));
                    self.opaque.push(range);
                }
                Inline::Link { destination, .. } => self.add_link(text, range, destination),
                Inline::Words(_) | Inline::Hidden => {}
            }
        }
    }

    /// A section ends where the next one of its level, or a higher one, starts.
    fn close_sections(&mut self, end: usize) {
        let mut next_start = [end as u32; 7];
        for section in self.sections.iter_mut().rev() {
            let level = usize::from(section.level);
            section.span.end = next_start[level].max(section.body.start);
            section.body.end = section.span.end;
            next_start[level..].fill(section.span.start);
        }
    }
}

fn starting_in<T>(all: &[T], range: Range<usize>, start: impl Fn(&T) -> usize) -> &[T] {
    let from = all.partition_point(|it| start(it) < range.start);
    let to = all.partition_point(|it| start(it) < range.end);
    &all[from..to.max(from)]
}
