//! The code actions at a cursor: first what answers a finding, then whatever a lens would open.
//!
//! Editors ask at every move of the cursor, so nothing here walks the graph.

use std::sync::Arc;

use super::card::heading;
use super::diagnostics::is_shown;
use super::drift::Drift;
use super::lenses::{is_counted, note_offers};
use super::places::on_file_itself;
use super::renames::{Rename, renames};
use super::subject::{extent, note_at, symbol_meant};
use super::{Action, Edit, Offer, Prominence, Query, Suggestion};
use crate::govern::{Code, Finding, Fix, Target};
use crate::graph::Symbol;
use crate::links::{Link, Ranker};
use crate::notes::Note;
use crate::syntax::Span;
use crate::workspace::Snapshot;

/// More notes than this are opened through one list.
const SEPARATE_NOTES: usize = 3;
/// The most severe findings come first, and each that is answered makes room for another.
const ANSWERED_FINDINGS: usize = 6;

pub(crate) fn actions(snapshot: &Snapshot, path: &str, selection: Span) -> Vec<Suggestion> {
    let Some(document) = snapshot.document(path) else {
        return Vec::new();
    };
    let lines = whole_lines(document.text(), selection);
    let findings = snapshot.governance().findings_in(path);
    let renames = renames(snapshot, path).into_iter();
    let mut suggestions: Vec<_> = renames
        .filter_map(|it| for_rename(snapshot, it, lines))
        .collect();
    suggestions.extend(
        findings
            .iter()
            .map(|it| for_finding(snapshot, it, lines))
            .filter(|suggestions| !suggestions.is_empty())
            .take(ANSWERED_FINDINGS)
            .flatten(),
    );
    let on_request = |offer| Suggestion {
        offer,
        prominence: Prominence::OnRequest,
    };
    if let Some(note) = note_at(snapshot, path, selection.start) {
        suggestions.extend(
            for_note(snapshot, note, &findings)
                .into_iter()
                .map(on_request),
        );
    } else if let Some(symbol) = symbol_meant(snapshot, path, selection.start) {
        suggestions.extend(for_symbol(snapshot, symbol).into_iter().map(on_request));
        suggestions.push(new_decision(symbol, lines));
    } else {
        let notes = on_file_itself(snapshot, path);
        suggestions.extend(
            open_notes(&notes, Query::FileNotes, 0)
                .into_iter()
                .map(on_request),
        );
    }
    suggestions.sort_by_key(|it| it.prominence == Prominence::OnRequest);
    let mut seen = rustc_hash::FxHashSet::default();
    suggestions.retain(|it| seen.insert(it.offer.title.clone()));
    suggestions
}

fn whole_lines(text: &str, span: Span) -> Span {
    let (before, after) = (
        Span {
            start: 0,
            end: span.start,
        }
        .slice(text),
        text.get(span.end as usize..).unwrap_or_default(),
    );
    Span::new(
        before.rfind('\n').map_or(0, |at| at + 1),
        span.end as usize + after.find('\n').unwrap_or(after.len()),
    )
}

fn overlap(a: Span, b: Span) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// Drift can be answered from anywhere in the code that drifted; other findings on their lines.
fn for_finding(snapshot: &Snapshot, finding: &Finding, lines: Span) -> Vec<Suggestion> {
    let is_near = overlap(lines, extent(snapshot, &finding.path, finding.span));
    let is_about_file = finding.span == Span::default();
    if !is_near && !is_about_file {
        return Vec::new();
    }
    let mut offers = fixes(finding);
    offers.extend(
        Drift::of(snapshot, finding)
            .into_iter()
            .flat_map(|drift| for_drift(drift, finding)),
    );
    let note = finding
        .note_key
        .as_ref()
        .and_then(|key| snapshot.notes().get(key));
    offers.extend(
        note.filter(|note| is_near && note.path != *finding.path)
            .map(|note| open_note(note, finding.span.start)),
    );
    let prominence = if is_near && is_shown(snapshot, finding) {
        Prominence::Fix(finding.code, finding.span)
    } else {
        Prominence::OnRequest
    };
    offers
        .into_iter()
        .map(|offer| Suggestion { offer, prominence })
        .collect()
}

fn fixes(finding: &Finding) -> Vec<Offer> {
    let offer = |fix: &Fix| Offer::new(&fix.title, Action::Edit(Edit::of_fix(finding, fix)));
    finding.fixes.iter().map(offer).collect()
}

fn for_rename(
    snapshot: &Snapshot,
    Rename { finding, fix }: Rename,
    lines: Span,
) -> Option<Suggestion> {
    overlap(lines, extent(snapshot, &finding.path, finding.span)).then_some(Suggestion {
        offer: fix,
        prominence: Prominence::Fix(finding.code, finding.span),
    })
}

fn for_drift(Drift { note, at }: Drift, finding: &Finding) -> Vec<Offer> {
    let (label, code) = (
        note.label(),
        finding.symbol.as_deref().unwrap_or(&at.path).to_owned(),
    );
    let confirm = Action::Confirm {
        note: at.note.clone(),
        anchor: Some(at.anchor.clone()),
    };
    let mut offers = vec![Offer::new(
        format!("Confirm that {label} still holds for {code}"),
        confirm,
    )];
    if finding.code == Code::NeedsReview {
        offers.push(Offer::new(
            format!("Show changes to {code} since the review of {label}"),
            Action::Diff(at),
        ));
    }
    offers
}

fn for_note(snapshot: &Snapshot, note: &Arc<Note>, findings: &[Finding]) -> Vec<Offer> {
    let mut drifts = findings.iter().filter_map(|it| Drift::of(snapshot, it));
    let confirm = drifts.any(|drift| drift.at.note == note.key).then(|| {
        let title = format!("Confirm that {} still holds for all its code", note.label());
        Offer::new(
            title,
            Action::Confirm {
                note: note.key.clone(),
                anchor: None,
            },
        )
    });
    let lenses = note_offers(snapshot, note).into_iter().map(|offer| Offer {
        title: format!("Show: {}", offer.title),
        ..offer
    });
    let may_suggest = snapshot.notes().governs(note) && !note.declares_anchors() && !note.read_only;
    let suggest = may_suggest
        .then(|| Offer::new("Suggest anchors", Action::SuggestAnchors(note.key.clone())));
    confirm.into_iter().chain(suggest).chain(lenses).collect()
}

fn for_symbol(snapshot: &Snapshot, symbol: Symbol<'_>) -> Vec<Offer> {
    let (name, offset) = (symbol.qualified_name(), symbol.definition.name_span.start);
    let notes = Ranker::hurried(snapshot).on_symbol(symbol.id);
    let mut offers = open_notes(&notes, Query::Notes, offset);
    if is_counted(symbol) && snapshot.graph().is_complete() {
        offers.push(Offer::show(
            format!("Show callers of {name}"),
            Query::Callers,
            offset,
        ));
        offers.push(Offer::show(
            format!("Show tests of {name}"),
            Query::Tests,
            offset,
        ));
        offers.push(Offer::new(
            format!("Show the command that runs the tests of {name}"),
            Action::TestCommands(offset),
        ));
    }
    offers
}

fn open_notes(notes: &[Link], all: Query, offset: u32) -> Vec<Offer> {
    let mut offers: Vec<_> = notes
        .iter()
        .take(SEPARATE_NOTES)
        .map(|it| open_note(&it.note, offset))
        .collect();
    if notes.len() > offers.len() {
        offers.push(Offer::show(
            format!("Show all {} notes that govern this code", notes.len()),
            all,
            offset,
        ));
    }
    offers
}

fn open_note(note: &Note, offset: u32) -> Offer {
    Offer::show(
        format!("Open {}", heading(note)),
        Query::Note(note.key.clone()),
        offset,
    )
}

fn new_decision(symbol: Symbol<'_>, lines: Span) -> Suggestion {
    let target = Target::of_symbol(symbol);
    let offer = Offer::new(
        format!("Record a decision for {}", target.label()),
        Action::NewDecision {
            symbol: target.address(),
        },
    );
    let prominence = if overlap(lines, target.span) {
        Prominence::Invited
    } else {
        Prominence::OnRequest
    };
    Suggestion { offer, prominence }
}
