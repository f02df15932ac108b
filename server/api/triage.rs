//! The backlog as decisions for a person, one cause at a time: what to read, and what can be done.

use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{self, Filter, Identity, identity};
use super::{Terminal, counted, line_around, printable};
use crate::files::Writer;
use crate::govern::{Code, Finding};
use crate::links::sentence_naming;
use crate::notes::{Note, today};
use crate::transaction::Transaction;
use crate::workspace::Snapshot;

/// Until all are asked for, these limits keep a decision on one screen. Its diffs share their lines.
const DIFF_LINES: usize = 36;
const FEWEST_DIFF_LINES: usize = 10;
const PLACES: usize = 8;

/// What a person has said of findings that are still there.
#[derive(Default)]
pub(crate) struct Backlog {
    skipped: FxHashSet<Identity>,
    /// Those to be decided one by one.
    apart: FxHashSet<Identity>,
}

/// Findings that one answer settles. Never empty.
pub(crate) struct Decision(Vec<Finding>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    Confirm,
    Repair,
    /// One of the fixes that every finding offers, by its index and title.
    Fix(usize, String),
    NotAnAnchor,
}

impl Backlog {
    /// The decisions that are open under some notes and paths, most important first.
    pub(crate) fn open<'s>(
        &self,
        snapshot: &'s Snapshot,
        targets: &[String],
    ) -> Result<Vec<Decision>> {
        snapshot.require_readable()?;
        let (filter, all) = (
            Filter::new(snapshot, targets, &[])?,
            snapshot.governance().findings(),
        );
        // A scope's reminder goes when the change is committed.
        let is_reminder = |it: &Finding| it.code == Code::NeedsReview && it.anchor.is_none();
        let open = (all.iter().filter(|it| filter.keeps(it) && !is_reminder(it)))
            .filter(|it| !self.skipped.contains(&identity(it)));
        let (apart, together): (Vec<_>, Vec<_>) =
            open.partition(|it| self.apart.contains(&identity(it)));
        let groups = (apart.into_iter().map(|it| vec![it]))
            .chain(check::causes(together).into_iter().map(|it| it.findings));

        // To confirm an anchor clears all its drift, so none of that may go unseen.
        let mut by_anchor: FxHashMap<_, Vec<&Finding>> = FxHashMap::default();
        for finding in all {
            if let Some(anchor) = drifted_anchor(finding) {
                by_anchor.entry(anchor).or_default().push(finding);
            }
        }
        let decision = |group: Vec<&'s Finding>| {
            let mut findings: Vec<&Finding> = Vec::new();
            for finding in group {
                match drifted_anchor(finding) {
                    Some(anchor) => findings.extend(by_anchor.remove(&anchor).unwrap_or_default()),
                    None => findings.push(finding),
                }
            }
            (!findings.is_empty()).then(|| Decision(findings.into_iter().cloned().collect()))
        };
        Ok(groups.filter_map(decision).collect())
    }

    pub(crate) fn skip(&mut self, decision: &Decision) {
        self.skipped.extend(decision.0.iter().map(identity));
    }

    pub(crate) fn split(&mut self, decision: &Decision) {
        self.apart.extend(decision.0.iter().map(identity));
    }
}

fn drifted_anchor(finding: &Finding) -> Option<(&str, &str)> {
    let is_drift = matches!(finding.code, Code::NeedsReview | Code::Unconfirmed);
    (finding.note_key.as_deref().zip(finding.anchor.as_deref())).filter(|_| is_drift)
}

impl Decision {
    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }

    /// How many different pieces of code it is about.
    fn changes(&self) -> usize {
        let code = self.0.iter().map(|it| (&it.path, &it.symbol));
        code.collect::<FxHashSet<_>>().len()
    }

    pub(crate) fn can_split(&self) -> bool {
        let first = drifted_anchor(&self.0[0]);
        (self.0[1..].iter()).any(|it| first.is_none() || drifted_anchor(it) != first)
    }

    /// The file and line to edit: the note for drift, and else where the finding is.
    pub(crate) fn place_to_edit(&self) -> (Arc<str>, u32) {
        let first = self.0[0].at_anchor().unwrap_or_else(|| self.0[0].clone());
        (first.path, first.line)
    }

    /// What to read before deciding, and whether some of it was left out.
    pub(crate) fn describe(
        &self,
        snapshot: &Snapshot,
        terminal: Terminal,
        whole: bool,
    ) -> (String, bool) {
        let (places, diff_lines) = match whole {
            true => (usize::MAX, usize::MAX),
            false => (PLACES, (DIFF_LINES / self.changes()).max(FEWEST_DIFF_LINES)),
        };
        let (mut text, mut is_cut) = (String::new(), self.size() > places);
        let mut diffs: Vec<String> = Vec::new();
        let shown = &self.0[..self.size().min(places)];
        for (at, finding) in shown.iter().enumerate() {
            if at == 0 || finding.message != shown[at - 1].message {
                text += &terminal.wrap(&check::headline(finding, None, terminal));
            }
            text += &terminal.wrap(&quotation(snapshot, finding, terminal));
            // Several notes may see the same change, which is then shown once, after the last.
            diffs.extend(check::diff_behind(snapshot, finding).filter(|it| !diffs.contains(it)));
            let next = shown.get(at + 1);
            if next.is_none_or(|it| (&it.path, &it.symbol) != (&finding.path, &finding.symbol)) {
                for diff in diffs.drain(..) {
                    let lines: Vec<_> = diff.lines().collect();
                    let kept = lines.len().min(diff_lines);
                    text += &terminal.diff(&lines[..kept].join("\n"));
                    if kept < lines.len() {
                        text += &format!("  … {}\n", counted(lines.len() - kept, "more line"));
                        is_cut = true;
                    }
                }
            }
        }
        if self.size() > places {
            text += &format!("  … {}\n", counted(self.size() - places, "more place"));
        }
        let help = self.0[0]
            .help
            .as_ref()
            .filter(|_| self.0[0].anchor.is_none());
        text.extend(help.map(|it| terminal.wrap(&format!("  help: {}", printable(it)))));
        (text, is_cut)
    }

    /// What would settle all of it, beside an edit by hand.
    pub(crate) fn remedies(&self, snapshot: &Snapshot) -> Vec<Remedy> {
        let all = |holds: &dyn Fn(&Finding) -> bool| self.0.iter().all(holds);
        let is_mention = |finding: &Finding| {
            note_of(snapshot, finding).is_ok_and(|note| {
                let anchors = snapshot.governance().anchors.of_note(note);
                (anchors.iter())
                    .any(|it| it.in_prose && Some(it.key()) == finding.anchor.as_deref())
            })
        };
        let is_writable = |it: &Finding| note_of(snapshot, it).is_ok_and(|note| !note.read_only);
        let is_confirmable = |it: &Finding| match it.code {
            Code::BrokenAnchor | Code::AmbiguousAnchor => is_mention(it),
            code => code == Code::UNREVIEWED || drifted_anchor(it).is_some(),
        };
        let mut remedies = Vec::from_iter(all(&is_confirmable).then_some(Remedy::Confirm));
        if all(&check::is_repairable) {
            remedies.push(Remedy::Repair);
        } else {
            for (at, fix) in self.0[0].fixes.iter().enumerate() {
                if all(&|it| it.fixes.get(at).is_some_and(|own| own.title == fix.title)) {
                    remedies.push(Remedy::Fix(at, fix.title.clone()));
                }
            }
        }
        remedies
            .extend(all(&|it| is_mention(it) && is_writable(it)).then_some(Remedy::NotAnAnchor));
        remedies
    }

    /// Says whether a note or code was changed, so that the snapshot is out of date.
    pub(crate) fn settle(
        &self,
        snapshot: &Snapshot,
        remedy: &Remedy,
        reason: &str,
    ) -> Result<bool> {
        let add_to_notes = |key: &str, value: &dyn Fn(&Finding) -> String| {
            let mut transaction = Transaction::begin(snapshot)?;
            for finding in &self.0 {
                let value = serde_json::Value::from(value(finding));
                transaction.edit(&note_of(snapshot, finding)?.key, |draft, _| match remedy {
                    Remedy::NotAnAnchor => draft.add(key, &value),
                    _ => draft.set(key, &value),
                })?;
            }
            transaction.write().map(drop)
        };
        match remedy {
            Remedy::Confirm if self.0[0].code == Code::UNREVIEWED => {
                add_to_notes("reviewed", &|_| today().to_string())?;
            }
            Remedy::Confirm => {
                let (writer, drift) =
                    (Writer::lock(snapshot.root())?, &snapshot.governance().drift);
                let mut seen = FxHashSet::default();
                for finding in self
                    .0
                    .iter()
                    .filter(|it| seen.insert((&it.note_key, &it.anchor)))
                {
                    let note = note_of(snapshot, finding)?;
                    drift.confirm(&writer, note, finding.anchor.as_deref(), reason)?;
                }
                return Ok(false);
            }
            Remedy::Repair => check::repair(snapshot, &Vec::from_iter(&self.0))?,
            Remedy::Fix(at, _) => {
                check::write_fixes(snapshot, self.0.iter().map(|it| (it, &it.fixes[*at])))?;
            }
            Remedy::NotAnAnchor => {
                add_to_notes("not_anchors", &|it| it.anchor.clone().unwrap_or_default())?;
            }
        }
        Ok(true)
    }

    /// Whether a confirmation has a place for its reason.
    pub(crate) fn takes_reason(&self) -> bool {
        self.0[0].anchor.is_some()
    }
}

fn note_of<'s>(snapshot: &'s Snapshot, finding: &Finding) -> Result<&'s Arc<Note>> {
    let key = finding.note_key.as_ref();
    (key.and_then(|it| snapshot.notes().get(it))).context("the finding has no note")
}

/// What the note says of an anchor; for any other finding, its line.
fn quotation(snapshot: &Snapshot, finding: &Finding, terminal: Terminal) -> String {
    let in_note = finding.at_anchor();
    let at = in_note.as_ref().unwrap_or(finding);
    let line = || {
        let text = snapshot.source().read(&at.path).unwrap_or_default();
        (at.line, line_around(&text, at.span.start as usize))
    };
    let (line, words) = match (note_of(snapshot, finding), &finding.anchor) {
        (Ok(note), Some(anchor)) => match sentence_naming(note, anchor) {
            Some(sentence) => (sentence.line, sentence.text),
            None if at.span.start < note.body_start && !note.summary.is_empty() => {
                (at.line, note.summary.clone())
            }
            None => line(),
        },
        _ => line(),
    };
    let place = terminal.paint(Terminal::DIM, &format!("{}:{line}", at.path));
    format!("  {place} {}", printable(&words))
}
