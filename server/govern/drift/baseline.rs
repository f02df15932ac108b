//! What anchored code is compared with: its line in the note's review record, or else the code at
//! the last commit that changed the note.

use std::sync::Arc;

use anyhow::Result;
use regex::{NoExpand, Regex};

use super::record::{Fault, Line, Record, Reviewed};
use crate::files::CommitId;
use crate::files::paths::file_name;
use crate::govern::anchors::catalog::Entry;
use crate::govern::history::origins::Origin;
use crate::govern::print::Print;
use crate::govern::{Anchor, AnchorKind, Governance, Resolution, Target};
use crate::notes::Note;
use crate::syntax::{FINGERPRINT_SCHEME, Language, extract};

pub(crate) enum Baseline {
    Recorded(Reviewed),
    /// From the last commit that changed the note.
    Committed(Reviewed),
    /// There is nothing to differ from: the code or the note is newer than any baseline.
    Absent,
    /// Says why.
    Unknown(String),
    /// The record is damaged. Says how.
    Damaged(String),
}

impl Baseline {
    pub(crate) fn code(&self) -> Option<&Reviewed> {
        match self {
            Self::Recorded(code) | Self::Committed(code) => Some(code),
            _ => None,
        }
    }
}

impl Reviewed {
    /// A new name alone is no change.
    pub(crate) fn is_same_code(&self, print: Print) -> bool {
        self.print.fingerprint == print.fingerprint || self.print.shape == print.shape
    }

    fn last_name(&self) -> Option<&str> {
        self.name.as_deref()?.rsplit('.').next()
    }
}

impl Governance {
    pub(in crate::govern) fn baseline(&self, anchor: &Anchor, target: &Target) -> Baseline {
        let record = self.record(&anchor.note);
        if let Some(fault) = &record.fault {
            return fault.baseline();
        }
        match self.line_for(&record, anchor, target) {
            Some(line) => self.recorded(line, anchor.kind),
            // The anchor was confirmed before this part of it was written.
            None if record.lines_of(anchor.key()).next().is_some() => Baseline::Absent,
            None => self.at_origin(&anchor.note, |commit| {
                self.target_in(commit, anchor, target)
            }),
        }
    }

    /// The baseline of one file of a scope, which need not be there any more.
    pub(super) fn file_baseline(&self, anchor: &Anchor, path: &Arc<str>) -> Baseline {
        match self.record(&anchor.note).get(anchor.key(), path, None) {
            Some(line) => self.recorded(line, anchor.kind),
            None => self.at_origin(&anchor.note, |commit| {
                self.code_in(commit, path, None, anchor.kind)
            }),
        }
    }

    /// Whether a target is its baseline, but for its name wherever that is written: a recursive
    /// function and a class with constructors repeat theirs.
    pub(in crate::govern) fn is_unchanged(
        &self,
        old: &Reviewed,
        target: &Target,
        kind: AnchorKind,
    ) -> bool {
        let Ok(print) = self.print_of(target, kind) else {
            return false;
        };
        let renamed = || {
            let (name, old_name) = (target.name.as_deref()?, old.last_name()?);
            let new_name = name.rsplit('.').next().filter(|it| *it != old_name)?;
            let text = self.old_text(old.blob.as_ref()?)?;
            let word = Regex::new(&format!(r"(?-u:\b){}(?-u:\b)", regex::escape(old_name))).ok()?;
            let facts = extract(
                Language::of_path(&old.path)?,
                &word.replace_all(&text, NoExpand(new_name)),
            )
            .ok()?;
            Print::of(&facts, Some(name), kind)
        };
        old.is_same_code(print) || renamed() == Some(print)
    }

    /// The baseline of an anchor that names nothing today.
    pub(in crate::govern) fn lost_baseline(&self, entry: &Entry, kind: AnchorKind) -> Baseline {
        let record = self.record(&entry.note);
        // A type's own file says more of it than one that only adds members.
        let is_defined = |line: &&Line| {
            line.code
                .as_ref()
                .is_none_or(|it| !self.exists(&it.path, it.name.as_deref()))
        };
        let lines = || record.lines_of(&entry.key);
        match lines().find(is_defined).or_else(|| lines().next()) {
            Some(line) => self.recorded(line, kind),
            None => self.at_origin(&entry.note, |commit| self.named_in(commit, entry, kind)),
        }
    }

    /// A target as a commit has it, under the name and path that it had then.
    pub(super) fn target_in(
        &self,
        commit: &CommitId,
        anchor: &Anchor,
        target: &Target,
    ) -> Result<Option<Reviewed>> {
        if let Some(code) =
            self.code_in(commit, &target.path, target.name.as_deref(), anchor.kind)?
        {
            return Ok(Some(code));
        }
        let catalog = self.catalog();
        let may_have_moved =
            target.name.is_some() || matches!(anchor.resolution, Resolution::Moved(_));
        let is_lead = anchor.targets.first() == Some(target);
        let Some(id) = catalog
            .find(&anchor.note, anchor.key())
            .filter(|_| may_have_moved && is_lead)
        else {
            return Ok(None);
        };
        let then = self.named_in(commit, &catalog.entries[id], anchor.kind)?;
        // What is still in its old place is a namesake.
        Ok(then.filter(|code| !self.exists(&code.path, code.name.as_deref())))
    }

    fn at_origin(
        &self,
        note: &Note,
        find: impl FnOnce(&CommitId) -> Result<Option<Reviewed>>,
    ) -> Baseline {
        match self.origin(note) {
            Origin::Uncommitted => Baseline::Absent,
            Origin::Unknown(why) => Baseline::Unknown(why.to_owned()),
            Origin::Commit(commit) => match find(&commit) {
                Ok(Some(code)) => Baseline::Committed(code),
                Ok(None) => Baseline::Absent,
                Err(error) => Baseline::Unknown(error.to_string()),
            },
        }
    }

    /// The line of a target, which may have been written before the code moved, or before the
    /// anchor was spelt as it is now.
    fn line_for<'r>(
        &self,
        record: &'r Record,
        anchor: &Anchor,
        target: &Target,
    ) -> Option<&'r Line> {
        let name = target.name.as_deref();
        if let Some(line) = record.get(anchor.key(), &target.path, name) {
            return Some(line);
        }
        if record.is_empty() {
            return None;
        }
        let print = self.print_of(target, anchor.kind).ok()?;
        let is_gone = |code: &Reviewed| !self.exists(&code.path, code.name.as_deref());
        let resembles = |code: &Reviewed| {
            let is_namesake = match name {
                Some(name) => code.last_name() == name.rsplit('.').next(),
                None => code.name.is_none() && file_name(&code.path) == file_name(&target.path),
            };
            is_namesake || code.print.shape == print.shape
        };
        let is_lead = anchor.kind != AnchorKind::Scope && anchor.targets.first() == Some(target);
        let moved = record.lines_of(anchor.key()).find(|line| {
            line.code
                .as_ref()
                .is_some_and(|code| (is_lead || resembles(code)) && is_gone(code))
        });
        moved.or_else(|| {
            let is_orphan =
                |line: &&Line| self.catalog().find(&anchor.note, &line.anchor).is_none();
            let is_here =
                |code: &Reviewed| code.path == target.path && code.name.as_deref() == name;
            let fits = |code: &Reviewed| is_here(code) || (resembles(code) && is_gone(code));
            record
                .lines()
                .filter(|line| line.code.as_ref().is_some_and(fits))
                .find(is_orphan)
        })
    }

    /// Takes a line of another scheme by fingerprinting its blob again.
    fn recorded(&self, line: &Line, kind: AnchorKind) -> Baseline {
        let Some(code) = line.code.clone() else {
            return Baseline::Absent;
        };
        if line.scheme == FINGERPRINT_SCHEME {
            return Baseline::Recorded(code);
        }
        let old = code
            .blob
            .as_ref()
            .and_then(|blob| self.old_blob(blob, &code.path));
        match old.and_then(|old| old.print(code.name.as_deref(), kind)) {
            Some(print) => Baseline::Recorded(Reviewed { print, ..code }),
            None => Baseline::Unknown(
                "another release confirmed it, for text that git no longer has".to_owned(),
            ),
        }
    }
}

impl Fault {
    fn baseline(&self) -> Baseline {
        match self {
            Self::Damaged(how) => Baseline::Damaged(how.clone()),
            Self::Newer => {
                Baseline::Unknown("a later release of precedent wrote its review record".to_owned())
            }
        }
    }
}
