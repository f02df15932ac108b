//! Understands a page's markup. Each markup has a scanner that fills the same `Outline`, so all
//! that reads meaning from a note is written once.

mod asciidoc;
mod inline;
mod lines;
mod markdown;
mod outline;
mod render;
mod rst;

pub(in crate::notes) use self::inline::{Inline, pieces, plain};
pub(in crate::notes) use self::outline::{Block, Link, Outline, Row};
pub(crate) use self::render::{Piece, Referent};
pub(in crate::notes) use self::rst::adornment;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Markup {
    Markdown,
    Mdx,
    Rst,
    AsciiDoc,
}

impl Markup {
    const EXTENSIONS: [(&str, Self); 6] = [
        ("md", Self::Markdown),
        ("markdown", Self::Markdown),
        ("mdx", Self::Mdx),
        ("rst", Self::Rst),
        ("adoc", Self::AsciiDoc),
        ("asciidoc", Self::AsciiDoc),
    ];

    pub(crate) fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let mut known = Self::EXTENSIONS.into_iter();
        known.find_map(|(it, markup)| it.eq_ignore_ascii_case(extension).then_some(markup))
    }

    /// Whether `---` frontmatter is at home in it. The others keep their YAML in a comment.
    pub(in crate::notes) fn has_frontmatter(self) -> bool {
        matches!(self, Self::Markdown | Self::Mdx)
    }

    /// What opens and closes a comment of one line.
    pub(crate) fn comment_marks(self) -> (&'static str, &'static str) {
        match self {
            Self::Markdown => ("<!-- ", " -->"),
            Self::Mdx => ("{/* ", " */}"),
            Self::Rst => (".. ", ""),
            Self::AsciiDoc => ("// ", ""),
        }
    }
}

/// Whether a file is written in a markup that notes can be read from.
pub(crate) fn is_page(path: &str) -> bool {
    Markup::of(path).is_some()
}

/// `Links <!-- optional -->` is `Links`.
pub(super) fn without_comment(written: &str) -> &str {
    let bare = written.split("<!--").next().unwrap_or(written);
    bare.split("{/*").next().unwrap_or(bare).trim()
}
