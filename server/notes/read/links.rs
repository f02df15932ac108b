//! Finds where a note refers to another: `[[id]]`, a link to its page, or a bare `ADR-7`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Reader;
use super::markup::{Link, Markup, is_page};
use crate::files::paths::{file_name, parent};
use crate::notes::names::names_one_record;
use crate::notes::{Located, Mention, MentionKind, Note, paths};

static BARE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u:\b)(?:[A-Z]+-)*(?i-u:ADR)[- #]?(?:[A-Za-z]+-)?[0-9]+(?:-[a-z][a-z0-9-]*)?";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Debug)]
pub(super) struct Reference {
    /// With its brackets and words.
    pub range: Range<usize>,
    pub target: Located,
    /// A name that is no link makes a relation only when words before it say which.
    pub is_bare: bool,
    /// It leads to a heading of the target.
    pub has_fragment: bool,
}

impl Reader<'_> {
    /// Every reference in a range of the file, in order.
    pub(super) fn references_in(&self, range: Range<usize>) -> Vec<Reference> {
        let links = self.outline.links_in(range.clone()).iter();
        let mut found: Vec<_> = links.filter_map(|link| self.linked_note(link)).collect();
        found.extend(self.wikilinks(range.clone()));
        found.extend(self.bare_names(range));
        found.sort_by_key(|it| it.range.start);
        // A link's words may be a name too.
        found.dedup_by(|inner, outer| inner.range.start < outer.range.end);
        found
    }

    /// Links to files that are not pages may be anchors.
    pub(super) fn read_file_links(&mut self, range: Range<usize>) {
        for link in self.outline.links_in(range) {
            if let Some(target) = self.destination(link).filter(|it| !is_note_like(&it.value)) {
                let kind = MentionKind::File;
                self.note.mentions.push(Mention { kind, target });
            }
        }
    }

    fn linked_note(&self, link: &Link) -> Option<Reference> {
        let page = self.destination(link).filter(|it| is_note_like(&it.value));
        let written = &self.text.all[link.range.clone()];
        let is_by_label = written.starts_with(":ref:") || written.starts_with("<<");
        let has_fragment =
            !is_page(&link.destination.value) && link.destination.value.contains('#');
        let (target, is_bare) = match page {
            Some(page) => (page, false),
            None => (
                self.text.locate(BARE_NAME.find(written)?.as_str()),
                !is_by_label,
            ),
        };
        Some(Reference {
            range: link.range.clone(),
            target,
            is_bare,
            has_fragment,
        })
    }

    fn wikilinks(&self, range: Range<usize>) -> impl Iterator<Item = Reference> {
        self.text.all[range]
            .split("[[")
            .skip(1)
            .filter_map(|after| {
                let start = self.text.range_of(after).start - "[[".len();
                let (inner, rest) = after.split_once("]]")?;
                let before = &self.text.all[..start];
                let target = without_alias(inner);
                // `[[1]](url)` is a Markdown link, `![[x.png]]` a picture, and `[[x]]` AsciiDoc's anchor.
                let is_picture = before.ends_with('!') && target.contains('.') && !is_page(target);
                let is_anchor = self.markup == Markup::AsciiDoc && !before.ends_with(' ');
                let is_other = before.ends_with('\\')
                    || is_picture
                    || is_anchor
                    || rest.starts_with('(')
                    || inner.contains(['\n', '[']);
                (!is_other && !target.is_empty() && self.is_markup(start)).then(|| Reference {
                    range: start..self.text.range_of(rest).start,
                    target: self.text.locate(target),
                    is_bare: false,
                    has_fragment: inner.contains('#'),
                })
            })
    }

    fn bare_names(&self, range: Range<usize>) -> impl Iterator<Item = Reference> {
        BARE_NAME
            .find_iter(&self.text.all[range])
            .filter_map(|name| {
                let range = self.text.range_of(name.as_str());
                // A name may be set in code type, but in a longer piece of code it is no reference.
                let is_quoted = self.text.all[..range.start].ends_with('`');
                (is_quoted || self.is_markup(range.start)).then(|| Reference {
                    has_fragment: self.text.all[range.end..].starts_with('#'),
                    range,
                    target: self.text.locate(name.as_str()),
                    is_bare: true,
                })
            })
    }

    /// Outside code and comments. A header counts, even where it is written as a comment.
    fn is_markup(&self, offset: usize) -> bool {
        self.header.contains(&offset) || !self.outline.is_opaque(offset)
    }

    fn destination(&self, link: &Link) -> Option<Located> {
        let source = &self.text.all[link.range.clone()];
        let value = destination_path(&self.note, &link.destination.value, source)?;
        Some(Located {
            value,
            ..link.destination.clone()
        })
    }
}

/// The path, from the workspace root, of a destination in a note. `source` is its whole link as written.
pub(super) fn destination_path(note: &Note, destination: &str, source: &str) -> Option<String> {
    let written = destination.split(" \"").next()?.trim();
    if written.contains("://") || written.starts_with("mailto:") {
        return None;
    }
    // A `#` may be part of a note's file name.
    let path = match written.rsplit_once('#') {
        Some((path, _)) if !is_page(written) => path,
        _ => written,
    };
    let mut path =
        percent_encoding::percent_decode_str(path.split('?').next()?).decode_utf8_lossy();
    if source.starts_with(":doc:") {
        path.to_mut().push_str(".rst");
    } else if !source.contains("](")
        && !note.markup().has_frontmatter()
        && !path.contains(['.', '/'])
    {
        // A label or a heading, not a file.
        return None;
    }
    let from = if path.starts_with('/') {
        ""
    } else {
        parent(&note.path)
    };
    paths::join(from, &path).filter(|joined| !path.is_empty() && !joined.is_empty())
}

/// A page, or what a site makes of one: a record's name with no extension.
fn is_note_like(path: &str) -> bool {
    let name = file_name(path);
    is_page(path) || (!name.contains('.') && names_one_record(name))
}

/// `id#heading|alias` names `id`.
pub(super) fn without_alias(target: &str) -> &str {
    let name = target.split(['|', '#']).next().unwrap_or(target);
    name.trim().trim_end_matches('\\').trim_matches('`')
}
