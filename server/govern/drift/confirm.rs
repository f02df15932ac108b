//! The only writers of review records.
//!
//! A record is read again under the writer's lock, so a confirmation made meanwhile is kept.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::DriftCheck;
use crate::files::{BlobId, SOURCE_LIMIT, Text, Writer};
use crate::govern::baselines::{Baseline, Fault, Line, Record, Records, record_path};
use crate::govern::{Anchor, AnchorKind, Review, Target};
use crate::notes::Note;
use crate::revision::{FileVersion, Location};

/// What `confirm` did for one note.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Confirmed {
    pub note: String,
    /// The review record, if it was written.
    pub record: Option<String>,
    /// The code that needed review or had no baseline, as `path#name` or a path.
    pub cleared: Vec<String>,
    /// How many symbols and files the confirmation covers.
    pub covered: usize,
    /// With `--violations`, how many are tolerated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerated: Option<usize>,
    /// Broken and ambiguous anchors, which only an edit to the note can mend.
    pub unresolved: Vec<String>,
}

/// The files read during one confirmation, each with the blob of that very text.
type SavedFiles = FxHashMap<Arc<str>, FileVersion>;

impl DriftCheck {
    /// Records that a note holds for the code in this view, at one anchor or at all.
    pub(crate) fn confirm(
        &self,
        writer: &Writer,
        note: &Arc<Note>,
        anchor: Option<&str>,
        reason: &str,
    ) -> Result<Confirmed> {
        let label = note.label();
        ensure!(
            self.current.graph.is_complete(),
            "the index is still being built; confirm {label} when it is done"
        );
        ensure!(
            !note.is_personal(),
            "{label} lies outside the repository, so it has no review record"
        );
        ensure!(
            self.current.notes.governs(note),
            "{label} is {}, so it governs nothing",
            self.current.notes.status(note)
        );
        if let Some(problem) = note.problems.first() {
            bail!(
                "{}:{}: {}\n  help: mend the note, then confirm it",
                note.path,
                problem.line,
                problem.message
            );
        }
        let mut anchors = self.tracked_anchors(note);
        let mentions = self
            .catalog
            .of_note(note)
            .filter(|&id| self.catalog.entries[id].in_prose());
        let is_lost = |it: &Arc<Anchor>| it.governed().is_empty() && it.drift_severity().is_none();
        anchors.extend(
            mentions
                .filter_map(|id| self.anchors.anchor(id))
                .filter(is_lost),
        );
        let mut done = Confirmed {
            note: note.id.clone(),
            unresolved: self.unresolved(note, anchor),
            ..Confirmed::default()
        };
        if let Some(key) = anchor {
            ensure!(
                self.catalog.find(note, key).is_some(),
                "{label} has no anchor `{key}`"
            );
            anchors = with_same_code(anchors, key);
        }

        let file = RecordFile::read(&self.baselines().records, writer, note)?;
        let (old, mut new) = (&file.record, Record::default());
        let is_replaced = |line: &Line| match anchors.iter().find(|it| it.key() == line.owner()) {
            Some(anchor) => {
                !anchor.targets.is_empty()
                    || anchor.in_prose
                    || !self.deleted_files(anchor).is_empty()
            }
            None => anchor.is_none() && self.catalog.find(note, line.owner()).is_none(),
        };
        old.lines()
            .filter(|line| line.is_tolerated_violation() || !is_replaced(line))
            .for_each(|line| new.insert(line.clone()));
        let mut saved = SavedFiles::default();
        for anchor in &anchors {
            let deleted = self.deleted_files(anchor);
            done.cleared.extend(deleted.iter().map(ToString::to_string));
            if anchor.governed().is_empty() && (anchor.in_prose || !deleted.is_empty()) {
                new.insert(Line::new(anchor.key(), None, reason));
            }
            if anchor.in_prose && anchor.governed().is_empty() {
                done.cleared.push(anchor.key().to_owned());
            }
            for target in anchor.governed() {
                if self.review(anchor, target) > Review::Current
                    && !done.cleared.contains(&target.address())
                {
                    done.cleared.push(target.address());
                }
                new.insert(self.line_for_today(anchor, target, reason, old, &mut saved)?);
                if anchor.kind == AnchorKind::Symbol {
                    for line in self.baselines().dependencies.lines(
                        target,
                        anchor.key(),
                        &target.location(),
                        &self.current.revision(),
                    ) {
                        new.insert(line_with_reason(line, reason, old));
                    }
                }
                done.covered += 1;
            }
        }
        done.record = file.replace(writer, &new)?;
        Ok(done)
    }

    /// Puts `lines` in place of those that tolerate violations. Gives the record's path, if it changed.
    pub(in crate::govern) fn replace_tolerated(
        &self,
        writer: &Writer,
        note: &Note,
        lines: Vec<Line>,
    ) -> Result<Option<String>> {
        let file = RecordFile::read(&self.baselines().records, writer, note)?;
        let mut new = Record::default();
        let others = file
            .record
            .lines()
            .filter(|it| !it.is_tolerated_violation());
        others.for_each(|line| new.insert(line.clone()));
        for line in lines {
            let old = file.record.lines_of(&line.anchor).next().cloned();
            new.insert(old.unwrap_or(line));
        }
        file.replace(writer, &new)
    }

    /// Records the baselines that the notes of a file have now. Call it before editing that file, since
    /// a tool's edit that is committed along with the code would otherwise pass for a look at it.
    pub(crate) fn keep_baselines(&self, writer: &Writer, note_path: &str) -> Result<()> {
        let records = &self.baselines().records;
        for note in self.current.notes.in_file(note_path) {
            if note.is_personal() || records.of(note).fault.is_some() {
                continue;
            }
            let file = RecordFile::read(records, writer, note)?;
            let mut new = file.record.clone();
            let mut anchors = self.tracked_anchors(note);
            anchors.retain(|it| file.record.lines_of(it.key()).next().is_none());
            anchors
                .iter()
                .flat_map(|it| self.committed_lines(it))
                .for_each(|line| new.insert(line));
            if new.fault.is_none() {
                file.replace(writer, &new)?;
            }
        }
        Ok(())
    }

    /// All that an anchor with no line in its record is compared with.
    fn committed_lines(&self, anchor: &Anchor) -> Vec<Line> {
        let (baselines, key) = (self.baselines(), anchor.key());
        let lost = (anchor.targets.is_empty())
            .then(|| (None, baselines.of_lost(&anchor.entry, anchor.kind)));
        let of_targets = anchor
            .targets
            .iter()
            .map(|it| (Some(it), baselines.of(anchor, it)));
        let (mut lines, mut reason) = (Vec::new(), String::new());
        for (target, baseline) in of_targets.chain(lost) {
            let Baseline::Committed(code, revision) = baseline else {
                continue;
            };
            let Some(commit) = revision.commit() else {
                continue;
            };
            reason = format!("as of {}", commit.short());
            if let Some(target) = target.filter(|_| anchor.kind == AnchorKind::Symbol) {
                lines.extend(
                    baselines
                        .dependencies
                        .lines(target, key, &code.location, &revision),
                );
            }
            lines.push(Line::new(key, Some(code), &reason));
        }
        let mut gone = self.former_parts(anchor);
        gone.retain(|part| part.blob.is_some() && !self.current.has(&part.location));
        gone.extend(self.deleted_files(anchor).into_iter().filter_map(|path| {
            let (start, _) = baselines.written_in(&anchor.entry, anchor.kind).ok()?;
            start
                .code(&Location::of_file(path), anchor.kind.extent())
                .ok()?
        }));
        lines.extend(
            gone.into_iter()
                .map(|code| Line::new(key, Some(code), &reason)),
        );
        lines
    }

    fn unresolved(&self, note: &Note, only: Option<&str>) -> Vec<String> {
        let catalog = &self.catalog;
        let entries = catalog.of_note(note).filter(|&id| {
            !catalog.entries[id].in_prose() && !self.anchors.is_wide(&catalog.entries[id])
        });
        let anchors = entries
            .filter_map(|id| self.anchors.anchor(id))
            .filter(|it| it.governed().is_empty())
            .filter(|it| !(note.may_be_idle() && it.targets.is_empty()));
        anchors
            .map(|it| it.key().to_owned())
            .filter(|key| only.is_none_or(|only| only == key))
            .collect()
    }

    /// The old line if it still holds, so that a record changes only where the code has.
    fn line_for_today(
        &self,
        anchor: &Anchor,
        target: &Target,
        reason: &str,
        old: &Record,
        saved: &mut SavedFiles,
    ) -> Result<Line> {
        let (path, location, today) = (&target.path, target.location(), self.current.revision());
        ensure!(
            !self.current.half_typed.contains(path),
            "{path} has a new syntax error; confirm when it parses again"
        );
        let now = today
            .code(&location, anchor.kind.extent())?
            .with_context(|| format!("{path} is gone"))?;
        if let Some(line) = old
            .get(anchor.key(), &location)
            .filter(|it| it.holds_for(&now))
        {
            return Ok(line.clone());
        }
        if !saved.contains_key(path) {
            let bytes = self
                .current
                .source
                .bytes(path, SOURCE_LIMIT)
                .with_context(|| path.to_string())?;
            let blob = self.blob_of(path, &bytes);
            saved.insert(
                path.clone(),
                FileVersion {
                    blob,
                    ..today.parse(path, &bytes)
                },
            );
        }
        let code = saved[path].code(&location, anchor.kind.extent());
        ensure!(
            code.as_ref()
                .is_some_and(|it| it.fingerprints == now.fingerprints),
            "{path} changed while it was being confirmed; try again"
        );
        Ok(Line::new(anchor.key(), code, reason))
    }

    /// A record is of use without a blob, so a git that cannot store one does not stop it.
    fn blob_of(&self, path: &str, bytes: &[u8]) -> Option<BlobId> {
        let git = self.current.checkout.git()?;
        let committed = self
            .current
            .head()
            .and_then(|head| git.blob_at(head, path, SOURCE_LIMIT).ok());
        match committed {
            Some((blob, content)) if content == bytes => Some(blob),
            _ => git.hash_blob(path, bytes).ok(),
        }
    }
}

/// A dependency's old line if it still holds. One that has changed gets the reason, since the anchor's
/// own line may not change at all.
fn line_with_reason(line: Line, reason: &str, old: &Record) -> Line {
    let Some(code) = &line.code else { return line };
    match old.get(&line.anchor, &code.location) {
        Some(old) if old.holds_for(code) => old.clone(),
        _ => Line::new(&line.anchor, line.code, reason),
    }
}

/// The anchor `key`, and those that name the very same code, whose drift is shown as one.
pub(super) fn with_same_code(mut anchors: Vec<Arc<Anchor>>, key: &str) -> Vec<Arc<Anchor>> {
    let chosen = anchors
        .iter()
        .find(|it| it.key() == key)
        .map(|it| it.targets.clone())
        .unwrap_or_default();
    anchors.retain(|it| {
        it.key() == key
            || (!it.targets.is_empty() && it.targets.iter().all(|target| chosen.contains(target)))
    });
    anchors
}

/// A note's record as the disk has it under the writer's lock.
struct RecordFile {
    record: Record,
    path: String,
    /// Where it is, if the note has moved without it.
    left_at: Option<String>,
}

impl RecordFile {
    fn read(records: &Records, writer: &Writer, note: &Note) -> Result<Self> {
        let path = record_path(note);
        let own = writer.read(&path)?;
        let left_at = records.left_behind(note).filter(|_| own.is_none());
        let bytes = left_at.as_ref().map_or(Ok(own), |it| writer.read(it))?;
        let parse =
            |bytes: Vec<u8>| Record::parse(Text::decode(&bytes).as_ref().map_or("", |it| &it.text));
        let record = bytes.map(parse).unwrap_or_default();
        ensure!(
            record.fault != Some(Fault::Newer),
            "{}: a later release wrote it\n  help: upgrade precedent",
            left_at.unwrap_or(path)
        );
        Ok(Self {
            record,
            path,
            left_at,
        })
    }

    /// The record's path, if it had to change.
    fn replace(self, writer: &Writer, new: &Record) -> Result<Option<String>> {
        if *new == self.record && self.left_at.is_none() {
            return Ok(None);
        }
        let (path, text) = (self.path, new.to_string());
        ensure!(
            text.len() as u64 <= SOURCE_LIMIT,
            "{path}: would be larger than the limit of 4 MiB\n  help: narrow the note's scope, or drop `drift: warning`"
        );
        match new.is_empty() {
            true => writer.remove(&path)?,
            false => writer.write(&path, text)?,
        }
        self.left_at.map(|it| writer.remove(&it)).transpose()?;
        Ok(Some(path))
    }
}
