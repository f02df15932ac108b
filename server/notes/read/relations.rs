//! Gives each reference to another note its relation, by its key or by the words around it.
//!
//! Superseding switches a note off, so it is read strictly. What is said of a part, or in passing,
//! is `amends` or `amended_by`.

use std::ops::Range;

use super::Reader;
use super::links::{Reference, without_alias};
use super::text::squash;
use super::topic::Topic;
use super::yaml::Node;
use crate::notes::names::Handles;
use crate::notes::vocabulary::{
    MENTIONS, SUPERSEDED_BY, SUPERSEDES, is_relation_phrase, known_inverse, of_a_part,
    relation_name,
};
use crate::notes::{Located, Relation, Role};
use crate::text::is_in_any_case;

/// How far the words around a reference are read, so that a long run of prose stays cheap.
const REACH: usize = 300;

/// Words that limit a statement to a part of a note, and the same in other languages.
const PARTIAL: &str = "part parts partly partial partially mostly largely only except section sections \
    portion clause paragraph item point aspect aspects teilweise partiellement partie parcialmente parte \
    parzialmente gedeeltelijk delvis частично";
/// The same, in scripts that put no blanks between words.
const PARTIAL_SIGNS: &[&str] = &["§", "一部", "部分", "일부"];
/// What the numbered parts of a note are called, as in `ADR-2 Steps 1–3`.
const NUMBERED_PARTS: &str = "component decision step phase stage rule option requirement";
/// Words after a reference that open a limit, as in `for reads`.
const LIMITS: &str = "for regarding concerning where when with within insofar in on as";
/// Words by which a sentence speaks of the note itself, and others that add nothing.
const FILLERS: &str = "this adr adrs decision record document rfc is was has have been now also and \
    hereby later fully entirely completely status note update updated";
const JOINTS: &[&str] = &["", "and", "adr", "andadr", "und", "et", "y", "e"];

/// Where a reference stands, which decides how much the words before it can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The status, or a list of links.
    Metadata,
    /// Between the title and the first section.
    Opening,
    Prose,
}

impl Reader<'_> {
    pub(super) fn relate(&mut self, name: String, target: Located) {
        let handles = Handles::of_reference(&target.value);
        self.note.relations.push(Relation {
            name,
            target,
            handles,
        });
    }

    /// Reads the targets of a relation that is a key of the metadata.
    pub(super) fn read_targets(&mut self, key: &str, node: &Node) {
        for leaf in node.leaves() {
            let range = leaf.span.range();
            // A bare name may start like a record's and go on, or stand in a list with other ids.
            let is_list_of_names = !leaf.value.contains(['[', ' ', '<']);
            let references = self.references_in(range.clone());
            if is_list_of_names || references.is_empty() {
                self.read_names(key, leaf);
                continue;
            }
            let says_none = is_nothing(&leaf.value);
            let names = self.relation_names(&references, range, Some(key).filter(|_| !says_none));
            for (reference, name) in references.into_iter().zip(names) {
                let name = match name {
                    Some(name) if of_a_part(key) != key || says_none => name,
                    _ if says_none => MENTIONS.to_owned(),
                    _ => of_a_part(key).to_owned(),
                };
                self.relate(name, reference.target);
            }
        }
    }

    /// Ids or titles, parted by commas.
    fn read_names(&mut self, key: &str, written: &Located) {
        // Outside YAML, a value of several words is a remark.
        let is_remark = |name: &str| {
            name.contains(' ')
                && !self.header.contains(&written.span.range().start)
                && of_a_part(key) == key
        };
        if is_nothing(&written.value) || written.value.contains("](") {
            return;
        }
        let names = written
            .value
            .split(',')
            .filter(|it| !is_nothing(without_alias(it)) && !is_remark(it.trim()));
        for name in names.collect::<Vec<_>>() {
            let is_partial = name.contains('#') || speaks_of_a_part(name);
            let target = self.text.narrow(written, without_alias(name));
            self.relate(
                if is_partial { of_a_part(key) } else { key }.to_owned(),
                target,
            );
        }
    }

    /// Reads the references in some prose or a status, but for those that a key has named.
    pub(super) fn read_links(&mut self, range: Range<usize>) {
        let relations = self.note.relations.iter();
        let named: rustc_hash::FxHashSet<u32> = relations.map(|it| it.target.span.start).collect();
        let references = self.references_in(range.clone());
        let names = self.relation_names(&references, range.clone(), None);
        for (reference, name) in references.into_iter().zip(names) {
            let Reference {
                target, is_bare, ..
            } = reference;
            let name = name.or_else(|| (!is_bare).then(|| MENTIONS.to_owned()));
            if let Some(name) = name
                .filter(|_| !named.contains(&target.span.start) && target.value != self.note.path)
            {
                self.relate(name, target);
            }
        }
        self.read_file_links(range);
    }

    /// Whether a line of the status says that another note replaces all of this one.
    pub(super) fn names_a_successor(&self, line: Range<usize>) -> Option<bool> {
        let references = self.references_in(line.clone());
        let names = self.relation_names(&references, line, None);
        (!names.is_empty()).then(|| names.iter().flatten().any(|it| it == SUPERSEDED_BY))
    }

    /// The relation of each reference. Those of a list share the words before and after the list.
    fn relation_names(
        &self,
        references: &[Reference],
        range: Range<usize>,
        key: Option<&str>,
    ) -> Vec<Option<String>> {
        let all = self.text.all;
        let gap = |at: usize| {
            let start = at
                .checked_sub(1)
                .map_or(range.start, |it| references[it].range.end);
            let end = references.get(at).map_or(range.end, |it| it.range.start);
            all.get(start..end).unwrap_or_default()
        };
        let mut names = Vec::with_capacity(references.len());
        while let Some(opening) = references.get(names.len()) {
            let first = names.len();
            let last = (first..references.len() - 1)
                .find(|&at| !only_joins(gap(at + 1)))
                .unwrap_or(references.len() - 1);
            let place = if key.is_some() {
                Place::Metadata
            } else {
                self.place(opening.range.start)
            };
            let remark = |at: usize| remark_after(gap(at + 1), at + 1 < references.len());
            let written = explicit_name(gap(first));
            let label = last_clause(gap(first));
            let name = written.clone().or_else(|| match key {
                Some(key) if first == 0 => {
                    name_of(label, place).or_else(|| name_of(&format!("{key} {label}"), place))
                }
                _ if first > 0 && is_mid_sentence(gap(first), label) && place == Place::Prose => {
                    None
                }
                _ => name_of(label, place).or_else(|| self.name_by_heading(label, opening)),
            });
            names.extend((first..=last).map(|at| {
                // What an option or an example would do has not been done.
                let name = name
                    .as_deref()
                    .filter(|_| written.is_some() || !self.is_hypothetical(opening.range.start))?;
                let is_limited = references[at].has_fragment
                    || limits(remark(at))
                    || (at < last
                        && !remark(last).trim_start().starts_with('(')
                        && limits(remark(last)));
                let is_partial = is_limited
                    || (written.is_none()
                        && self.is_said_in_passing(name, place, opening.range.start, remark(last)));
                Some(if is_partial { of_a_part(name) } else { name }.to_owned())
            }));
        }
        names
    }

    /// Whether "superseded by" is said of a passage and not of the note, or "supersedes" goes on to
    /// name a part.
    fn is_said_in_passing(&self, name: &str, place: Place, offset: usize, remark: &str) -> bool {
        const FEW_WORDS: usize = 3;
        let count = |words: &str| {
            words
                .split_whitespace()
                .filter(|it| it.contains(char::is_alphabetic))
                .count()
        };
        let ends_a_remark = || {
            let paragraph = self
                .outline
                .blocks_in(0..offset)
                .last()
                .filter(|it| it.range.contains(&offset));
            let before = paragraph.map_or("", |it| &self.text.all[it.range.start..offset]);
            let sentences = before.rsplit_once(". ").map_or("", |(earlier, _)| earlier);
            count(sentences.rsplit(':').next().unwrap_or(sentences)) > 2 * FEW_WORDS
        };
        let is_in_force = self.note.field("status").is_some() && !self.note.status.is_retired();
        match (name, place) {
            (SUPERSEDED_BY, Place::Prose) => true,
            (SUPERSEDED_BY, Place::Opening) => is_in_force && count(remark) > FEW_WORDS,
            (SUPERSEDED_BY, Place::Metadata) => ends_a_remark(),
            (SUPERSEDES, Place::Prose) => {
                let next = remark
                    .split_whitespace()
                    .next()
                    .filter(|it| it.starts_with(char::is_alphabetic));
                next.is_some_and(|it| {
                    !is_in_any_case("and in entirely completely fully", &squash(it))
                })
            }
            _ => false,
        }
    }

    fn is_hypothetical(&self, offset: usize) -> bool {
        self.note
            .passage_at(offset as u32)
            .is_some_and(|it| matches!(it.role, Role::Rejected | Role::Example))
    }

    fn place(&self, offset: usize) -> Place {
        let heading = self
            .outline
            .section_at(offset)
            .map(|it| it.heading.value.as_str());
        let is_metadata = |heading| {
            matches!(Topic::of(heading), Topic::Status | Topic::Links)
                || known_inverse(&relation_name(heading)).is_some()
        };
        let in_status = self
            .note
            .field("status")
            .is_some_and(|it| it.value_span.range().contains(&offset));
        if in_status || self.header.contains(&offset) {
            Place::Metadata
        } else if offset < self.opening_end {
            Place::Opening
        } else if heading.is_some_and(is_metadata) {
            Place::Metadata
        } else {
            Place::Prose
        }
    }

    /// A heading such as `Supersedes` names the relation of the links that are listed under it.
    fn name_by_heading(&self, label: &str, reference: &Reference) -> Option<String> {
        let section = self
            .outline
            .section_at(reference.range.start)
            .filter(|_| JOINTS.contains(&squash(label).as_str()))?;
        let name = relation_name(&section.heading.value);
        (of_a_part(&name) != name).then_some(name)
    }
}

/// The `name` of `name:: [[id]]`, given the text before the link.
fn explicit_name(before: &str) -> Option<String> {
    let before = before.trim_end_matches([' ', '*']).strip_suffix("::")?;
    let is_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let name = before
        .trim_end_matches('*')
        .rsplit(|it| !is_name(it))
        .next()?;
    (!name.is_empty()).then(|| relation_name(name))
}

/// The relation that the words before a reference state, if they state one.
fn name_of(label: &str, place: Place) -> Option<String> {
    let lower = label.to_lowercase();
    let words = lower.split(|it: char| !it.is_alphabetic());
    let words: Vec<&str> = words
        .filter(|it| !it.is_empty() && !is_in_any_case(FILLERS, it))
        .collect();
    let is_known = |name: &String| known_inverse(name).is_some();
    let core: Vec<&str> = words
        .iter()
        .copied()
        .filter(|it| !is_in_any_case(PARTIAL, it) && *it != "in")
        .collect();
    let (name, core_name) = (
        relation_name(&words.join(" ")),
        relation_name(&core.join(" ")),
    );
    let is_phrase = |name: &String| place != Place::Prose && is_relation_phrase(name);
    if is_known(&name) || is_phrase(&name) {
        return Some(name);
    }
    if speaks_of_a_part(label) && (is_known(&core_name) || is_phrase(&core_name)) {
        return Some(of_a_part(&core_name).to_owned());
    }
    // `Supersedes the retry count of`, and `The retry count is superseded by`.
    let opening = relation_name(core.first()?);
    let closing = relation_name(&core[core.len().saturating_sub(2)..].join(" "));
    let is_denied = words
        .iter()
        .any(|it| matches!(*it, "not" | "never" | "nothing" | "no" | "none"));
    let name = match place {
        _ if is_denied => return None,
        _ if opening == SUPERSEDES && matches!(words.last(), Some(&("of" | "in" | "from"))) => {
            SUPERSEDES
        }
        Place::Metadata | Place::Opening if closing == SUPERSEDED_BY => SUPERSEDED_BY,
        _ => return None,
    };
    Some(of_a_part(name).to_owned())
}

/// Whether the words before a reference carry on from the reference before it, as in
/// "[A], which supersedes [B]" or "[A] supersedes [B]". Then they say nothing of this note.
fn is_mid_sentence(gap: &str, label: &str) -> bool {
    !gap[..gap.len() - label.len()].contains(['.', ';', '\n'])
}

/// Whether only a comma, an "and" or a title in brackets stands between two references.
fn only_joins(gap: &str) -> bool {
    let outside = match gap.split_once('(').zip(gap.rsplit_once(')')) {
        Some(((before, _), (_, after))) => squash(before) + &squash(after),
        None if gap.len() > REACH => return false,
        None => squash(gap),
    };
    let is_next_line = gap.contains('\n') && gap.trim().is_empty();
    JOINTS.contains(&outside.as_str())
        && !is_next_line
        && clause_breaks(gap).all(|(_, mark)| mark == ',' || mark == '(')
}

/// Each mark that ends a clause, with the offset after it. A line's end is one unless the sentence
/// goes on below it.
fn clause_breaks(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter_map(|(at, mark)| {
        let end = at + mark.len_utf8();
        let rest = &text[end..];
        let is_break = match mark {
            ';' | ',' | '(' | '—' | '|' | '。' | '→' | '·' => true,
            '–' => rest.starts_with(' '),
            '.' | '!' | '?' => rest
                .trim_start_matches(['*', '_'])
                .starts_with(char::is_whitespace),
            '\n' => {
                let line = rest.trim_start_matches([' ', '\t', '>']);
                let is_indented = rest.starts_with("  ") && line.starts_with(char::is_alphabetic);
                !(line.is_empty()
                    || is_indented
                    || line.starts_with(char::is_lowercase)
                    || line.starts_with("ADR"))
            }
            _ => false,
        };
        is_break.then_some((end, mark))
    })
}

/// The words that lead up to a reference, given all the text since the one before.
fn last_clause(gap: &str) -> &str {
    let near = &gap[gap.ceil_char_boundary(gap.len().saturating_sub(REACH))..];
    let clause = &near[clause_breaks(near).last().map_or(0, |(end, _)| end)..];
    // A reference that opens a paragraph has no words before it.
    let paragraph = clause.rsplit("\n\n").next().unwrap_or(clause);
    paragraph.rsplit("\n\r\n").next().unwrap_or(paragraph)
}

/// The rest of a reference's sentence, without the words that lead up to the next reference.
fn remark_after(gap: &str, has_next: bool) -> &str {
    let near = &gap[..gap.floor_char_boundary(REACH)];
    let mut ends =
        clause_breaks(near).filter(|(_, mark)| matches!(mark, ';' | '.' | '\n' | '|' | '。'));
    match ends.next() {
        Some((end, _)) => &near[..end],
        None if has_next
            && near.len() == gap.len()
            && !only_joins(gap)
            && last_clause(gap).len() < gap.len() =>
        {
            &gap[..gap.len() - last_clause(gap).len()]
        }
        None => near,
    }
}

/// Whether the words after a reference limit what is said to a part of that note.
fn limits(remark: &str) -> bool {
    let remark = remark.trim_start_matches(['*', '`', '"', ' ']);
    let lower = remark.to_lowercase();
    let mut words = lower.split_whitespace();
    let first = words.next().unwrap_or_default();
    let opens_limit = is_in_any_case(LIMITS, first);
    let is_numbered_part = is_in_any_case(NUMBERED_PARTS, first.trim_end_matches('s'))
        && words
            .clone()
            .next()
            .is_some_and(|it| it.contains(char::is_numeric));
    // `on 1 May`, `as of v2`, `in full`.
    let is_no_limit = |word: &str| {
        word.contains(char::is_numeric)
            || ["of", "full", "entire", "whole", "favo"]
                .iter()
                .any(|it| word.starts_with(it))
    };
    remark.starts_with(['\'', '’'])
        || is_numbered_part
        || (opens_limit && !words.take(2).any(is_no_limit))
        || speaks_of_a_part(without_history(remark))
}

/// `superseded by B (was: in part by A)` says what it says before the bracket.
pub(super) fn without_history(text: &str) -> &str {
    let cuts = ["(was", "(previously", "(formerly", "(originally"]
        .iter()
        .filter_map(|it| text.find(it));
    &text[..cuts.min().unwrap_or(text.len())]
}

pub(super) fn speaks_of_a_part(words: &str) -> bool {
    // `read-only` is one word, and no limit.
    let lower = words
        .to_lowercase()
        .replace("-in-part", " part")
        .replace("partially-", "partially ");
    let mut each = lower.split(|it: char| !it.is_alphanumeric() && it != '-');
    each.any(|word| is_in_any_case(PARTIAL, word))
        || PARTIAL_SIGNS.iter().any(|it| words.contains(it))
}

pub(super) fn is_filler(word: &str) -> bool {
    is_in_any_case(FILLERS, word)
}

/// What people and templates write where there is no target.
fn is_nothing(target: &str) -> bool {
    let opening = target
        .split([' ', ';', ',', '.', '('])
        .next()
        .unwrap_or(target);
    matches!(
        squash(opening).as_str(),
        "na" | "none" | "no" | "nothing" | "tbd" | "false" | "null"
    ) || squash(target).is_empty()
        || target.starts_with(['{', '<']) && !target.starts_with("<<")
        || target.contains("://") && !target.contains(['[', '<'])
}
