//! Renders reStructuredText and AsciiDoc from their outline, which keeps no nesting but that of lists.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Renderer;
use crate::notes::read::markup::outline::CodeBlock;
use crate::notes::read::markup::{Block, Inline, Markup, Outline, Row, pieces};
use crate::notes::{Section, one_line};

static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\*\*([^*]+)\*\*|\B\*([^*\s][^*]*)\*\B|\b_([^_\s][^_]*)_\b")
        .expect("a valid pattern")
});

enum Part<'a> {
    Heading(&'a Section),
    Prose(&'a Block),
    Code(&'a CodeBlock),
    Table(&'a [Row]),
    Attribute(&'a (Range<usize>, Range<usize>)),
}

impl Renderer<'_> {
    pub(super) fn outline(&mut self, text: &str, outline: &Outline) {
        let mut parts: Vec<(usize, Part)> = Vec::new();
        parts.extend(
            outline
                .sections
                .iter()
                .map(|it| (it.span.start as usize, Part::Heading(it))),
        );
        parts.extend(
            outline
                .blocks
                .iter()
                .map(|it| (it.range.start, Part::Prose(it))),
        );
        parts.extend(
            outline
                .code_blocks
                .iter()
                .map(|it| (it.range.start, Part::Code(it))),
        );
        parts.extend(
            outline
                .attributes
                .iter()
                .map(|it| (it.0.start, Part::Attribute(it))),
        );
        let tables = outline.tables.iter();
        parts.extend(tables.filter_map(|it| Some((it.first()?.first()?.start, Part::Table(it)))));
        parts.sort_by_key(|it| it.0);

        // The depth of each open list, as its items are written.
        let mut lists = Vec::new();
        for (start, part) in parts {
            let is_item = matches!(part, Part::Prose(Block { is_item: true, .. }));
            let line = text[..start].rsplit('\n').next().unwrap_or_default();
            self.enter_list(&mut lists, is_item.then_some(line));
            match part {
                Part::Heading(it) if self.is_title(&it.heading.span.range()) => {}
                Part::Heading(it) => {
                    self.open_heading(it.level);
                    self.inline_in(text, it.heading.span.range(), Some(outline));
                    self.close();
                }
                Part::Prose(it) => self.wrapped("p", text, &it.range, outline),
                Part::Code(it) => self.code_block(&it.language, &dedented(&it.content.value)),
                Part::Table(rows) => {
                    self.open("table", Vec::new());
                    for (number, row) in rows.iter().enumerate() {
                        self.open("tr", Vec::new());
                        for cell in row {
                            self.wrapped(
                                if number == 0 { "th" } else { "td" },
                                text,
                                cell,
                                outline,
                            );
                        }
                        self.close();
                    }
                    self.close();
                }
                Part::Attribute((_, value)) if value.is_empty() => {}
                Part::Attribute((key, value)) => {
                    self.open("p", Vec::new());
                    self.element("strong", Vec::new(), &format!("{}: ", &text[key.clone()]));
                    self.inline_in(text, value.clone(), Some(outline));
                    self.close();
                }
            }
        }
        self.enter_list(&mut lists, None);
    }

    /// Opens an item after this bullet, or with none closes all lists.
    fn enter_list(&mut self, lists: &mut Vec<usize>, bullet: Option<&str>) {
        let depth = bullet.map(|it| {
            let (mark, is_repeated) = (it.trim(), it.trim().starts_with(['*', '.']));
            it.len() - it.trim_start().len() + if is_repeated { mark.len() } else { 1 }
        });
        while lists.pop_if(|open| Some(*open) > depth).is_some() {
            self.close();
            self.close();
        }
        let Some((bullet, depth)) = bullet.zip(depth) else {
            return;
        };
        if lists.last() == Some(&depth) {
            self.close();
        } else {
            let is_numbered = bullet.trim_end().ends_with(['.', ')']);
            self.open(if is_numbered { "ol" } else { "ul" }, Vec::new());
            lists.push(depth);
        }
        self.open("li", Vec::new());
    }

    fn wrapped(&mut self, tag: &'static str, text: &str, at: &Range<usize>, outline: &Outline) {
        self.open(tag, Vec::new());
        self.inline_in(text, at.clone(), Some(outline));
        self.close();
    }

    pub(super) fn inline(&mut self, text: &str, at: Range<usize>) {
        self.inline_in(text, at, None);
    }

    /// The outline knows the addresses of links that are given elsewhere on the page.
    fn inline_in(&mut self, text: &str, at: Range<usize>, outline: Option<&Outline>) {
        let mut from = at.start;
        for (piece, inline) in pieces(self.note.markup(), &text[at.clone()]) {
            let start = piece.as_ptr().addr() - text.as_ptr().addr();
            self.emphasised(&text[from..start]);
            from = start + piece.len();
            match inline {
                Inline::Code(code) => self.code_span(code, start..from),
                Inline::Link { words, destination } => {
                    let link = outline.and_then(|it| it.links_in(start..from).first());
                    self.open_link(link.map_or(destination, |it| &it.destination.value), piece);
                    self.text(&one_line(words));
                    self.close();
                }
                Inline::Words(words) => self.prose(words),
                Inline::Hidden => {}
            }
        }
        self.emphasised(&text[from..at.end]);
    }

    fn emphasised(&mut self, words: &str) {
        let mut from = 0;
        for found in EMPHASIS.captures_iter(words) {
            let (whole, [inner]) = found.extract();
            let is_asciidoc = self.note.markup() == Markup::AsciiDoc;
            let tag = match whole.as_bytes() {
                [b'*', b'*', ..] => "strong",
                [b'*', ..] if is_asciidoc => "strong",
                [b'_', ..] if !is_asciidoc => continue,
                _ => "em",
            };
            let start = whole.as_ptr().addr() - words.as_ptr().addr();
            self.prose(&words[from..start]);
            self.element(tag, Vec::new(), inner);
            from = start + whole.len();
        }
        self.prose(&words[from..]);
    }
}

fn dedented(code: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let written = code.lines().filter(|it| !it.trim().is_empty());
    let least = written.map(indent).min().unwrap_or_default();
    code.lines()
        .flat_map(|it| [it.get(least..).unwrap_or_default(), "\n"])
        .collect()
}
