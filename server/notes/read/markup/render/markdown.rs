//! Renders Markdown and MDX.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag,
    TextMergeWithOffset,
};
use regex::Regex;

use super::Renderer;
use crate::notes::read::markup::Markup;
use crate::notes::read::markup::markdown::plain_markdown;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_WIKILINKS);

static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<!--(?s:.)*?-->").expect("a valid pattern"));

/// Where the next cell of a table goes.
#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    column: usize,
    rows: usize,
}

impl Renderer<'_> {
    pub(super) fn markdown(&mut self, text: &str, body: Range<usize>) {
        let written = text[body.clone()].trim_start_matches('\u{feff}');
        let start = body.end - written.len();
        let (markdown, _) = plain_markdown(self.note.markup(), written);
        let events = Parser::new_ext(&markdown, OPTIONS).into_offset_iter();
        let mut events =
            TextMergeWithOffset::new(events).map(|(it, at)| (it, start + at.start..start + at.end));
        let mut table = Table::default();
        while let Some((event, at)) = events.next() {
            let mut content = || words_to_end(&mut events.by_ref().map(|it| it.0));
            match event {
                Event::Start(Tag::Heading { .. }) if self.is_title(&at) => drop(content()),
                // MDX has no indented code: this is prose inside a component.
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
                    if self.note.markup() == Markup::Mdx =>
                {
                    content();
                    self.open("p", Vec::new());
                    self.inline(text, at);
                    self.close();
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    self.code_block("", &content())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    self.code_block(&info, &content());
                }
                Event::Start(Tag::HtmlBlock) => {
                    let html = content();
                    let html = COMMENT.replace_all(&html, "");
                    if !html.trim().is_empty() {
                        self.code_block("html", html.trim());
                    }
                }
                Event::Start(Tag::Image { dest_url, .. }) => self.picture(&dest_url, &content()),
                Event::Start(tag) => self.start(tag, &mut table),
                Event::End(_) => self.close(),
                Event::Text(words) => self.prose(&words),
                Event::Code(code) => self.code_span(&code, at),
                Event::InlineHtml(html) if matches!(&*html, "<br>" | "<br/>" | "<br />") => {
                    self.element("br", Vec::new(), "");
                }
                Event::InlineHtml(html) | Event::Html(html) => {
                    self.text(&COMMENT.replace_all(&html, ""))
                }
                Event::InlineMath(math) | Event::DisplayMath(math) => self.text(&math),
                Event::FootnoteReference(label) => self.element("sup", Vec::new(), &label),
                Event::SoftBreak => self.text(" "),
                Event::HardBreak => self.element("br", Vec::new(), ""),
                Event::Rule => self.element("hr", Vec::new(), ""),
                Event::TaskListMarker(is_done) => self.text(if is_done { "☑ " } else { "☐ " }),
            }
        }
    }

    /// Opens exactly one element.
    fn start(&mut self, tag: Tag, table: &mut Table) {
        let (name, attributes) = match tag {
            // The frontmatter has the title, and this says it again.
            Tag::Heading {
                level: HeadingLevel::H1,
                ..
            } if self.pieces.is_empty()
                && self.note.sections.iter().filter(|it| it.level == 1).count() == 1 =>
            {
                ("p", vec![("class", "subtitle".to_owned())])
            }
            Tag::Heading { level, .. } => return self.open_heading(level as u8),
            Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            } => {
                return self.open_link(&format!("mailto:{dest_url}"), "");
            }
            Tag::Link { dest_url, .. } => return self.open_link(&dest_url, ""),
            Tag::FootnoteDefinition(label) => {
                self.open("div", vec![("class", "footnote".to_owned())]);
                return self.element("sup", Vec::new(), &label);
            }
            Tag::BlockQuote(alert) => {
                let alert = alert.map(|it| ("data-alert", format!("{it:?}")));
                ("blockquote", Vec::from_iter(alert))
            }
            Tag::List(Some(first)) => ("ol", vec![("start", first.to_string())]),
            Tag::Table(alignments) => {
                *table = Table {
                    alignments,
                    ..Table::default()
                };
                ("table", Vec::new())
            }
            Tag::TableHead | Tag::TableRow => {
                (table.column, table.rows) = (0, table.rows + 1);
                ("tr", Vec::new())
            }
            Tag::TableCell => {
                let alignment = table.alignments.get(table.column);
                let alignment = alignment.map(|it| ("data-align", format!("{it:?}")));
                table.column += 1;
                (
                    if table.rows == 1 { "th" } else { "td" },
                    Vec::from_iter(alignment),
                )
            }
            Tag::Paragraph => ("p", Vec::new()),
            Tag::List(None) => ("ul", Vec::new()),
            Tag::Item => ("li", Vec::new()),
            Tag::Emphasis => ("em", Vec::new()),
            Tag::Strong => ("strong", Vec::new()),
            Tag::Strikethrough => ("del", Vec::new()),
            _ => ("span", Vec::new()),
        };
        self.open(name, attributes);
    }
}

/// Takes the events of the element that has just started, and gives their words.
fn words_to_end<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let (mut words, mut depth) = (String::new(), 0);
    for event in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(text) | Event::Code(text) | Event::Html(text) => words += &text,
            _ => {}
        }
    }
    words
}
