//! Renders a note's text as elements for a page, whatever its markup.
//!
//! Invariant: tags and attribute names come from this code alone. Whatever a note writes, HTML
//! included, ends up as text or as an attribute's value, and only a web or mail address as `href`.

mod markdown;
mod outlined;

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::{Markup, Outline};
use crate::notes::read::links::destination_path;
use crate::notes::read::text::Text;
use crate::notes::{Mention, Note};

/// A bare address, or what may be a note's name.
static LINKABLE: LazyLock<Regex> = LazyLock::new(|| {
    let address = r#"https?://[^\s<>"]*[^\s<>"'.,;:!?)\]*_]"#;
    let name = r"(?-u:\b)(?:[A-Z]{2,}(?:-[A-Z]+)*-|(?i-u:ADR)[- #]?)[0-9]+(?-u:\b)";
    Regex::new(&format!("{address}|{name}")).expect("a valid pattern")
});

/// The elements as a flat list, which no depth of nesting can overflow.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Piece {
    Text(String),
    Open(&'static str, Attributes),
    Close,
}

type Attributes = Vec<(&'static str, String)>;

/// Something in the project that a note's text points at.
pub(crate) enum Referent<'a> {
    Mention(&'a Mention),
    /// From the workspace root.
    Path(&'a str),
    Picture(&'a str),
    /// What may be the id, alias or title of a note.
    Name(&'a str),
}

/// Gives the page's own name for a referent, if it has one.
type Locate<'a> = &'a mut dyn FnMut(Referent) -> Option<String>;

struct Renderer<'a> {
    note: &'a Note,
    locate: Locate<'a>,
    pieces: Vec<Piece>,
    /// The open elements.
    tags: Vec<&'static str>,
    /// The written levels of the headings that the present one stands under.
    levels: Vec<u8>,
}

impl Note {
    /// All of the text but the frontmatter, the title and comments.
    pub(crate) fn render(&self, locate: Locate<'_>) -> Vec<Piece> {
        let legible = self.text.replace('\u{a0}', "  ");
        let body = self.body_start as usize..self.span.end as usize;
        let mut renderer = Renderer {
            note: self,
            locate,
            pieces: Vec::new(),
            tags: Vec::new(),
            levels: Vec::new(),
        };
        match self.markup() {
            Markup::Markdown | Markup::Mdx => renderer.markdown(&legible, body),
            markup @ (Markup::Rst | Markup::AsciiDoc) => {
                let outline = Outline::new(markup, &Text::new(&legible), &[body]);
                renderer.outline(&legible, &outline);
            }
        }
        renderer.pieces
    }
}

impl Renderer<'_> {
    fn open(&mut self, tag: &'static str, attributes: Attributes) {
        self.tags.push(tag);
        self.pieces.push(Piece::Open(tag, attributes));
    }

    fn close(&mut self) {
        self.tags.pop();
        self.pieces.push(Piece::Close);
    }

    fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.pieces.push(Piece::Text(text.to_owned()));
        }
    }

    fn element(&mut self, tag: &'static str, attributes: Attributes, text: &str) {
        self.open(tag, attributes);
        self.text(text);
        self.close();
    }

    fn is_in_link(&self) -> bool {
        self.tags.contains(&"a")
    }

    fn is_title(&self, heading: &Range<usize>) -> bool {
        let title = self.note.title.span;
        title.start < title.end && heading.contains(&(title.start as usize))
    }

    /// The title is the page's `h1`, and no level is skipped below it.
    fn open_heading(&mut self, level: u8) {
        self.levels.retain(|&outer| outer < level);
        self.levels.push(level);
        let tags = ["h2", "h3", "h4", "h5", "h6"];
        self.open(tags[self.levels.len().min(tags.len()) - 1], Vec::new());
    }

    /// Words, among which addresses and the names of notes become links.
    fn prose(&mut self, words: &str) {
        let mut from = 0;
        if !self.is_in_link() {
            for found in LINKABLE.find_iter(words) {
                let written = found.as_str();
                let target = match is_web_address(written) {
                    true => Some(("href", written.to_owned())),
                    false => (self.locate)(Referent::Name(written)).map(|it| ("to", it)),
                };
                if let Some(target) = target {
                    self.text(&words[from..found.start()]);
                    self.element("a", vec![target], written);
                    from = found.end();
                }
            }
        }
        self.text(&words[from..]);
    }

    /// A code span, which leads to the code or the note that it names.
    fn code_span(&mut self, code: &str, at: Range<usize>) {
        let mut mentions = self.note.mentions.iter();
        let mention = mentions.find(|it| at.contains(&(it.target.span.start as usize)));
        let referents = [
            mention.map(Referent::Mention),
            Some(Referent::Path(code)).filter(|_| code.contains(['.', '/'])),
            Some(Referent::Name(code)).filter(|_| LINKABLE.is_match(code)),
        ];
        let target = match self.is_in_link() {
            true => None,
            false => referents.into_iter().flatten().find_map(&mut *self.locate),
        };
        match target {
            Some(target) => {
                self.open("a", vec![("to", target)]);
                self.element("code", Vec::new(), code);
                self.close();
            }
            None => self.element("code", Vec::new(), code),
        }
    }

    fn code_block(&mut self, language: &str, code: &str) {
        let language = language.split([' ', ',', '{']).next().unwrap_or_default();
        self.element(
            "pre",
            vec![("language", language.to_owned())],
            code.trim_end(),
        );
    }

    /// Opens a link. One that leads nowhere opens a `span`, which says where it was meant to lead.
    fn open_link(&mut self, destination: &str, source: &str) {
        if is_web_address(destination) {
            return self.open("a", vec![("href", destination.to_owned())]);
        }
        let (page, section) = destination.split_once('#').unwrap_or((destination, ""));
        let target = match destination_path(self.note, destination, source) {
            _ if page.is_empty() => Some(String::new()),
            Some(path) => (self.locate)(Referent::Path(&path)),
            None => None,
        };
        match target.or_else(|| (self.locate)(Referent::Name(page))) {
            Some(target) => self.open("a", vec![("to", target), ("section", section.to_owned())]),
            None => self.open("span", vec![("missing", destination.to_owned())]),
        }
    }

    /// A picture from elsewhere is not loaded, only linked.
    fn picture(&mut self, destination: &str, description: &str) {
        let path = destination_path(self.note, destination, "](");
        if let Some(name) = path.and_then(|it| (self.locate)(Referent::Picture(&it))) {
            let attributes = vec![("picture", name), ("alt", description.to_owned())];
            return self.element("img", attributes, "");
        }
        let words = [description, destination]
            .into_iter()
            .find(|it| !it.is_empty());
        let words = format!("Picture: {}", words.unwrap_or_default());
        if self.is_in_link() {
            return self.text(&words);
        }
        self.open_link(destination, "](");
        self.text(&words);
        self.close();
    }
}

fn is_web_address(destination: &str) -> bool {
    let scheme = destination.split_once(':').map_or("", |it| it.0);
    let schemes = ["http", "https", "mailto"];
    schemes.iter().any(|it| it.eq_ignore_ascii_case(scheme))
}
