//! Reads links to other notes: `[[id]]`, `name:: [[id]]`, Markdown links and bare `ADR-7`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Reader;
use super::text::squash;
use super::yaml::Node;
use crate::files::paths::parent;
use crate::notes::names::Handles;
use crate::notes::paths::{self, is_markdown};
use crate::notes::vocabulary::{MENTIONS, SUPERSEDED_BY, SUPERSEDES, known_inverse, relation_name};
use crate::notes::{Format, Located, Mention, MentionKind, Relation};

/// A wikilink, a Markdown link, or a bare record name such as `ADR-0007` or `ADR 7`.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\[\[([^\[\]\n]+)\]\]|\[[^\]\n]*\]\(<?([^)>\n]+)>?\)|(?-u:\b)((?:[A-Z]+-)*(?i-u:ADR)[- #]?(?:[A-Za-z]+-)?[0-9]+(?:-[a-z][a-z0-9-]*)?)";
    Regex::new(pattern).expect("a valid pattern")
});

/// How far back a link's label is looked for, so that a long line of links stays cheap.
const LABEL_REACH: usize = 400;

/// Words by which a line says that only a part of a note is replaced.
const PARTIAL: &[&str] = &[
    "part",
    "parts",
    "partly",
    "partial",
    "partially",
    "only",
    "except",
    "section",
    "portion",
];

impl Reader<'_> {
    /// Reads the targets of a relation that the metadata names.
    pub(super) fn read_targets(&mut self, name: &str, node: &Node) {
        for leaf in node.leaves() {
            let mut targets = self.references(leaf);
            // A bare name may start like a record's and go on, or stand in a list with other ids.
            if !leaf.value.contains('[') && (targets.is_empty() || !leaf.value.contains(' ')) {
                let names = leaf
                    .value
                    .split(',')
                    .map(without_alias)
                    .filter(|it| !is_nothing(it));
                targets = names.map(|name| self.text.narrow(leaf, name)).collect();
            }
            let name = qualified(name, &leaf.value);
            for target in targets {
                self.relate(name.clone(), target);
            }
        }
    }

    /// Every note that a line of metadata refers to.
    pub(super) fn references(&self, written: &Located) -> Vec<Located> {
        let found = REFERENCE.captures_iter(&written.value).filter_map(|found| {
            if let Some(destination) = found.get(2) {
                let place = self.text.narrow(written, destination.as_str());
                let label = REFERENCE.captures(found[0].trim_start_matches('['));
                let by_label = label
                    .and_then(|it| it.get(3))
                    .map(|it| self.text.narrow(written, it.as_str()));
                return self
                    .destination(&place)
                    .filter(|it| is_markdown(&it.value))
                    .or(by_label);
            }
            let name = without_alias(found.get(1).or(found.get(3))?.as_str());
            (!name.is_empty()).then(|| self.text.narrow(written, name))
        });
        found.collect()
    }

    pub(super) fn relate(&mut self, name: String, target: Located) {
        let handles = Handles::of_reference(&target.value);
        self.note.relations.push(Relation {
            name,
            target,
            handles,
        });
    }

    /// Reads the links of the prose, leaving alone those that the metadata has given a type.
    pub(super) fn read_links(&mut self, body: Range<usize>) {
        let typed: rustc_hash::FxHashSet<u32> = self
            .note
            .relations
            .iter()
            .map(|it| it.target.span.start)
            .collect();
        // The outline of a simplegraph file is that of all its nodes, none of which has such a section.
        let labelled = if self.note.format == Format::Simplegraph {
            Vec::new()
        } else {
            self.link_sections()
        };
        for (start, target) in self.wikilinks(body.clone()) {
            if !typed.contains(&target.span.start) {
                self.relate(self.label(start, &labelled), target);
            }
        }
        for link in self.outline.links_in(body) {
            let Some(target) = self.destination(&link.destination) else {
                continue;
            };
            if !is_markdown(&target.value) {
                let kind = MentionKind::File;
                self.note.mentions.push(Mention { kind, target });
            } else if !typed.contains(&target.span.start) && target.value != self.note.path {
                self.relate(self.label(link.range.start, &labelled), target);
            }
        }
    }

    /// Each `[[target]]` outside code and comments, with where its brackets open.
    fn wikilinks(&self, body: Range<usize>) -> Vec<(usize, Located)> {
        let text = &self.text.all[body];
        let links = text.split("[[").skip(1).filter_map(|after| {
            let start = self.text.range_of(after).start - "[[".len();
            let (inner, rest) = after.split_once("]]")?;
            let before = &self.text.all[..start];
            let target = without_alias(inner);
            // `[[1]](url)` is a Markdown link, and `![[x.png]]` a picture.
            let is_picture = before.ends_with('!') && target.contains('.') && !is_markdown(target);
            let is_other = before.ends_with('\\')
                || is_picture
                || rest.starts_with('(')
                || inner.contains(['\n', '[']);
            let is_link = !is_other && !target.is_empty() && !self.outline.is_opaque(start);
            is_link.then(|| (start, self.text.locate(target)))
        });
        links.collect()
    }

    /// The path, from the workspace root, that a Markdown link leads to.
    fn destination(&self, link: &Located) -> Option<Located> {
        let written = link.value.split(" \"").next()?.trim();
        if written.contains("://") || written.starts_with("mailto:") {
            return None;
        }
        // A `#` may be part of a note's file name.
        let path = if is_markdown(written) {
            written
        } else {
            written.rsplit_once('#').map_or(written, |it| it.0)
        };
        let path =
            percent_encoding::percent_decode_str(path.split('?').next()?).decode_utf8_lossy();
        let from = if path.starts_with('/') {
            ""
        } else {
            parent(&self.note.path)
        };
        let value =
            paths::join(from, &path).filter(|joined| !path.is_empty() && !joined.is_empty())?;
        Some(Located {
            value,
            ..link.clone()
        })
    }

    /// The sections in which any words before a link name its relation.
    fn link_sections(&self) -> Vec<Range<usize>> {
        let sections = self.outline.sections.iter().filter(|section| {
            let heading = squash(&section.heading.value);
            heading == "links" || super::status::is_heading(&heading)
        });
        sections.map(|section| section.body.range()).collect()
    }

    /// The relation of the link at `start`, by the words before it on its line.
    fn label(&self, start: usize, labelled: &[Range<usize>]) -> String {
        let line_start = self.text.line_start(start);
        if start - line_start > LABEL_REACH {
            return MENTIONS.to_owned();
        }
        let before = &self.text.all[line_start..start];
        if let Some((name, between)) = before.rsplit_once("::")
            && only_links(between)
        {
            let is_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
            let name = name
                .trim_end_matches('*')
                .rsplit(|it| !is_name(it))
                .next()
                .unwrap_or("");
            if !name.is_empty() {
                return relation_name(name);
            }
        }
        let (words, between) = before.split_at(before.find('[').unwrap_or(before.len()));
        let name = relation_name(words);
        let is_free = labelled.iter().any(|section| section.contains(&start))
            && (1..=3).contains(
                &words
                    .split_whitespace()
                    .filter(|it| !squash(it).is_empty())
                    .count(),
            )
            && !words.contains([',', ';', '.']);
        if only_links(between) && (is_free || known_inverse(&name).is_some()) {
            let line = &self.text.all[line_start..self.text.next_line(start)];
            return qualified(&name, line);
        }
        MENTIONS.to_owned()
    }
}

/// Whether a text holds nothing but links and what joins them in a list.
fn only_links(text: &str) -> bool {
    REFERENCE
        .split(text)
        .all(|between| matches!(squash(between).as_str(), "" | "and"))
}

/// A relation as the line that it stands in qualifies it.
fn qualified(name: &str, line: &str) -> String {
    let is_partial = of_a_part(name) != name && speaks_of_a_part(line);
    if is_partial { of_a_part(name) } else { name }.to_owned()
}

/// A note that supersedes a part of another amends it: the rest stays in force.
pub(super) fn of_a_part(name: &str) -> &str {
    match name {
        SUPERSEDES => "amends",
        SUPERSEDED_BY => "amended_by",
        _ => name,
    }
}

pub(super) fn speaks_of_a_part(line: &str) -> bool {
    let mut words = REFERENCE
        .split(line)
        .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '-'));
    words.any(|word| PARTIAL.contains(&word.to_lowercase().as_str()))
}

/// `id#heading|alias` names `id`.
fn without_alias(target: &str) -> &str {
    let name = target.split(['|', '#']).next().unwrap_or(target);
    name.trim().trim_end_matches('\\').trim_matches('`')
}

/// What people and templates write where there is no target.
fn is_nothing(target: &str) -> bool {
    matches!(
        squash(target).as_str(),
        "" | "na" | "none" | "no" | "nothing" | "tbd" | "false"
    ) || target.starts_with(['{', '<'])
        || target.contains("://")
}
