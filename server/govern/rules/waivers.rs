//! `precedent: allow <note-id> <reason>`, on or above a line, waives one violation there.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{CheckedFile, Rules, Violation};
use crate::govern::{Code, Finding, Place, Severity};
use crate::notes::{Note, NoteSet};
use crate::syntax::{Remark, Span};

static WAIVER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"precedent:[ \t]*allow[ \t]+([^ \t\r\n]+)([^\r\n]*)").expect("valid")
});

pub(in crate::govern) struct Waiver {
    /// `None` if it names no note, or several.
    pub note: Option<Arc<Note>>,
    /// Its label is the note's id as written.
    pub place: Place,
    pub reason: String,
    /// For a waiver on a line of its own, the lines on which its violation may start.
    above: Option<RangeInclusive<u32>>,
}

impl Rules {
    pub(in crate::govern) fn waivers(&self, path: &Arc<str>) -> Vec<Waiver> {
        let (file, notes) = (CheckedFile::new(self, path.clone()), &self.current.notes);
        if let Some(id) = file.id {
            let graph = &self.current.graph;
            return match graph.source_file(id).may_have_remarks() {
                true => waivers_in(notes, &file, &graph.facts(id).remarks),
                false => Vec::new(),
            };
        }
        if !(self.catalog.rules.iter())
            .any(|it| self.governs_whole(it, path) || it.values.contains(path))
        {
            return Vec::new();
        }
        // With no grammar to tell comments, each waiver is one from the signs before it.
        let text = file.text();
        let remarks = WAIVER.find_iter(text).map(|found| {
            let is_sign = |it: char| !it.is_alphanumeric() && it != '\n';
            let span = Span::new(
                text[..found.start()].trim_end_matches(is_sign).len(),
                found.end(),
            );
            Remark {
                span,
                text: span.slice(text).trim_end_matches("-->").to_owned(),
            }
        });
        waivers_in(notes, &file, &remarks.collect::<Vec<_>>())
    }
}

fn waivers_in(notes: &NoteSet, file: &CheckedFile<'_>, remarks: &[Remark]) -> Vec<Waiver> {
    let (path, mut waivers) = (&file.path, Vec::new());
    for remark in remarks {
        for found in WAIVER.captures_iter(&remark.text) {
            let (start, whole) = (remark.span.start as usize, found.get_match());
            // Documentation that quotes the form is no waiver.
            if remark.text[..whole.start()].ends_with('`') {
                continue;
            }
            let span = Span::new(start + whole.start(), start + whole.end());
            let (line, text) = (file.line(span.start), file.text());
            let before = Span::new(0, span.range().start).slice(text);
            let line_start = before.rfind('\n').map_or(0, |at| at as u32 + 1);
            let is_alone = match remark.span.start >= line_start {
                true => Span {
                    start: line_start,
                    end: remark.span.start,
                }
                .slice(text)
                .trim_matches([' ', '\t', '{'])
                .is_empty(),
                false => !Span {
                    start: line_start,
                    end: span.start,
                }
                .slice(text)
                .contains(char::is_alphanumeric),
            };
            let id = found[1].trim_end_matches([':', ',', '*', '/']);
            waivers.push(Waiver {
                note: notes.resolve(id, path).found().cloned(),
                place: Place {
                    path: path.clone(),
                    span,
                    line,
                    label: id.to_owned(),
                },
                reason: found[2]
                    .trim()
                    .trim_end_matches("*/")
                    .trim_start_matches(['-', ':'])
                    .trim()
                    .to_owned(),
                above: is_alone.then(|| line..=file.line(remark.span.end.saturating_sub(1)) + 1),
            });
        }
    }
    waivers
}

/// The violations that remain, and the waivers that found none.
pub(in crate::govern) fn waive(
    mut violations: Vec<Violation>,
    mut waivers: Vec<Waiver>,
) -> (Vec<Finding>, Vec<Waiver>) {
    violations.sort_by_key(|it| (it.finding.code, it.finding.span));
    waivers.retain(|waiver| {
        let at = violations.iter().position(|it| waiver.covers(it));
        at.map(|at| violations.remove(at)).is_none()
    });
    (
        violations
            .into_iter()
            .map(Violation::into_finding)
            .collect(),
        waivers,
    )
}

/// The waivers that `old` has too, and the new ones.
pub(in crate::govern) fn split_by_age(
    waivers: Vec<Waiver>,
    old: &[Waiver],
) -> (Vec<Waiver>, Vec<Waiver>) {
    let mut old: Vec<_> = old.iter().collect();
    waivers.into_iter().partition(|waiver| {
        let at = old
            .iter()
            .position(|it| it.place.label == waiver.place.label && it.reason == waiver.reason);
        at.map(|at| old.swap_remove(at)).is_some()
    })
}

impl Waiver {
    fn covers(&self, violation: &Violation) -> bool {
        let is_near = violation.lines.contains(&self.place.line)
            || self
                .above
                .as_ref()
                .is_some_and(|it| it.contains(violation.lines.start()));
        is_near
            && !self.reason.is_empty()
            && self.note.as_ref().map(|it| &it.key) == violation.finding.note_key.as_ref()
    }

    pub(super) fn into_unused(self) -> Finding {
        let id = self.place.label.clone();
        let (label, help) = match &self.note {
            None => (
                format!("this waiver names no single note: `{id}`"),
                "`precedent notes` lists their ids",
            ),
            Some(_) if self.reason.is_empty() => (
                "a waiver with no reason waives nothing".to_owned(),
                "say why, after the note's id",
            ),
            Some(note) => (
                format!("nothing here violates {}", note.label()),
                "delete the waiver, or move it to its line",
            ),
        };
        let finding = Finding::new(
            Code::Lint("unused_waiver"),
            Severity::Info,
            Place {
                label,
                ..self.place
            },
        );
        let finding = Finding {
            matched: id,
            ..finding.with_help(help)
        };
        match &self.note {
            Some(note) => finding.of_note(note),
            None => finding,
        }
    }
}
