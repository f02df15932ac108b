//! What anchored code is compared with: its line in the note's review record, or else the code as it
//! was when someone last looked at it, which `law.rs` finds in history.

mod dependencies;
mod dependency_lines;
mod dependency_search;
mod history;
mod imports;
mod law;
mod locate;
mod note_change;
mod record;
mod records;

use std::sync::Arc;

pub(super) use self::dependencies::{Dependencies, DependencyChanges};
pub(super) use self::dependency_search::dependents;
pub(super) use self::history::NoteHistories;
use self::law::{Start, Watched};
pub(super) use self::note_change::NoteChange;
pub(super) use self::record::TOLERATED_LINE;
pub(super) use self::record::{Fault, Line, Record};
pub(crate) use self::record::{RECORDS_FOLDER, record_path};
pub(super) use self::records::Records;
use super::catalog::{Catalog, Entry};
use super::{Anchor, AnchorKind, Target};
use crate::files::SOURCE_LIMIT;
use crate::files::paths::file_name;
use crate::revision::{CodeVersion, FileVersion, IndexedRevision, Location, Revision};
use crate::store::MemoryCache;
use crate::syntax::FINGERPRINT_SCHEME;

#[derive(Clone)]
pub(super) enum Baseline {
    /// From the record's line for this spelling of the anchor.
    Recorded(CodeVersion, String),
    /// From history.
    Committed(CodeVersion, Revision),
    /// There is nothing to differ from: the code or the anchor is new.
    New,
    /// Says why.
    Unknown(String),
    /// The record is damaged. Says how.
    Damaged(String),
}

pub(super) struct Baselines {
    current: Arc<IndexedRevision>,
    catalog: Arc<Catalog>,
    pub histories: Arc<NoteHistories>,
    pub records: Records,
    pub dependencies: Dependencies,
    starts: MemoryCache<StartKey, Result<Start, String>>,
}

/// The note, the anchor and where its code is today.
type StartKey = (String, Arc<str>, Option<Location>);

impl Baseline {
    pub(super) fn code(&self) -> Option<&CodeVersion> {
        match self {
            Self::Recorded(code, _) | Self::Committed(code, _) => Some(code),
            _ => None,
        }
    }
}

impl Baselines {
    pub(super) fn new(current: Arc<IndexedRevision>, catalog: Arc<Catalog>) -> Self {
        let histories = Arc::new(NoteHistories::new(current.clone(), catalog.clone()));
        Self {
            records: Records::new(current.clone(), histories.clone()),
            dependencies: Dependencies::new(current.clone()),
            starts: MemoryCache::default(),
            histories,
            current,
            catalog,
        }
    }

    /// The baseline of one of an anchor's targets.
    pub(super) fn of(&self, anchor: &Anchor, target: &Target) -> Baseline {
        let record = self.records.of(&anchor.note);
        match &record.fault {
            Some(Fault::Damaged(how)) => return Baseline::Damaged(how.clone()),
            Some(Fault::Newer) => {
                let why = "a later release of precedent wrote its review record";
                return Baseline::Unknown(why.to_owned());
            }
            None => {}
        }
        // Each file of a scope has a history of its own; the parts of a symbol share one.
        let lead = match anchor.kind {
            AnchorKind::Scope => target,
            _ => anchor.targets.first().unwrap_or(target),
        };
        let in_record = |key: &str| {
            let line = self.line_for(&record, key, anchor, target)?;
            Some(self.recorded(line, anchor.kind))
        };
        if let Some(baseline) = in_record(anchor.key()) {
            return baseline;
        }
        let mut lines = record.lines_of(anchor.key());
        // The anchor was confirmed before this part of it was written, or when it named nothing.
        let came_later = |line: &Line| match &line.code {
            _ if anchor.kind == AnchorKind::Scope => false,
            Some(code) => lead != target || anchor.has_other_part_at(target, &code.location),
            None => anchor.in_prose,
        };
        if lines.any(came_later) {
            return Baseline::New;
        }
        match self.start(&Watched::of_target(anchor, lead)) {
            Ok(Start::Code(code, revision))
                if lead == target && !anchor.has_other_part_at(target, &code.location) =>
            {
                Baseline::Committed(code, revision)
            }
            Ok(Start::Code(_, revision)) => {
                match revision.code(&target.location(), anchor.kind.extent()) {
                    Ok(code) => code.map_or(Baseline::New, |it| Baseline::Committed(it, revision)),
                    Err(error) => Baseline::Unknown(error.to_string()),
                }
            }
            Ok(Start::Recorded(key)) => in_record(&key).unwrap_or(Baseline::New),
            Ok(Start::NoCode) => Baseline::New,
            Err(why) => Baseline::Unknown(why),
        }
    }

    /// The baseline of an anchor that names nothing today, or several things.
    pub(super) fn of_lost(&self, entry: &Entry, kind: AnchorKind) -> Baseline {
        let record = self.records.of(&entry.note);
        let in_record = |key: &str| {
            // A type's own file says more of it than one that only adds members.
            let is_gone = |line: &&Line| {
                (line.code.as_ref()).is_none_or(|it| !self.current.has(&it.location))
            };
            let line = record.lines_of(key).find(is_gone);
            Some(self.recorded(line.or_else(|| record.lines_of(key).next())?, kind))
        };
        in_record(&entry.key).unwrap_or_else(|| match self.start(&Watched::of_lost(entry, kind)) {
            Ok(Start::Code(code, revision)) => Baseline::Committed(code, revision),
            Ok(Start::Recorded(key)) => in_record(&key).unwrap_or(Baseline::New),
            Ok(Start::NoCode) => Baseline::New,
            Err(why) => Baseline::Unknown(why),
        })
    }

    /// The whole revision that a baseline was taken from, as far as git can tell.
    pub(super) fn revision_of(
        &self,
        entry: &Entry,
        baseline: &Baseline,
    ) -> anyhow::Result<Revision> {
        match baseline {
            Baseline::Committed(_, revision) => Ok(revision.clone()),
            Baseline::Recorded(code, _) => self.records.written_in(&entry.note, code),
            _ => anyhow::bail!("it has no baseline"),
        }
    }

    /// Whether a target is still the code of its baseline.
    pub(super) fn is_unchanged(
        &self,
        old: &CodeVersion,
        target: &Target,
        kind: AnchorKind,
    ) -> bool {
        let (today, extent) = (self.current.revision(), kind.extent());
        let Ok(Some(new)) = today.code(&target.location(), extent) else {
            return false;
        };
        // An earlier release may have read the same text in another way: with no grammar, say.
        let has_same_text = || {
            let again = today
                .of_blob(old.blob.as_ref()?)
                .code(&old.location, extent);
            Some(again.ok()??.fingerprints.matches(new.fingerprints))
        };
        let has_same_bytes = || {
            let bytes = self.current.source.bytes(&target.path, SOURCE_LIMIT);
            bytes.is_ok_and(|it| FileVersion::of_bytes(&it).fingerprint == old.fingerprints.exact)
        };
        today.is_same_code(old, &new, extent)
            || has_same_text() == Some(true)
            || (target.name.is_none() && has_same_bytes())
    }

    /// What a target rests on that is no longer as it was at its baseline.
    pub(super) fn changed_dependencies(
        &self,
        anchor: &Anchor,
        target: &Target,
        baseline: &Baseline,
    ) -> DependencyChanges {
        match baseline {
            _ if anchor.kind != AnchorKind::Symbol => DependencyChanges::default(),
            Baseline::Committed(code, revision) => {
                (self.dependencies).changed_since(target, &code.location, revision)
            }
            Baseline::Recorded(code, key) => {
                let record = self.records.of(&anchor.note);
                let revision = || self.revision_of(&anchor.entry, baseline);
                (self.dependencies).changed_since_record(target, code, &record, key, &revision)
            }
            _ => DependencyChanges::default(),
        }
    }

    fn start(&self, watched: &Watched<'_>) -> Result<Start, String> {
        let entry = watched.entry;
        let key = (
            entry.note.key.clone(),
            entry.key.clone(),
            watched.location(),
        );
        (self.starts).get_or(key, || self.last_look(watched).map_err(|it| it.to_string()))
    }

    /// The line of a target under the spelling `key`. It may have been written before the code moved,
    /// or under a spelling that the note no longer has.
    fn line_for<'r>(
        &self,
        record: &'r Record,
        key: &str,
        anchor: &Anchor,
        target: &Target,
    ) -> Option<&'r Line> {
        let location = target.location();
        if record.is_empty() {
            return None;
        }
        if let Some(line) = record.get(key, &location) {
            return Some(line);
        }
        let today = self
            .current
            .revision()
            .code(&location, anchor.kind.extent());
        let shape = today.ok()??.fingerprints.shape;
        let is_gone = |code: &CodeVersion| !self.current.has(&code.location);
        let resembles = |code: &CodeVersion| {
            let old = &code.location;
            let has_same_name = old.last_name() == location.last_name()
                && (old.name.is_some() || file_name(&old.path) == file_name(&location.path));
            has_same_name || code.fingerprints.shape == shape
        };
        let is_lead = anchor.kind != AnchorKind::Scope && anchor.targets.first() == Some(target);
        let moved = record.lines_of(key).find(|line| {
            (line.code.as_ref()).is_some_and(|code| (is_lead || resembles(code)) && is_gone(code))
        });
        moved.or_else(|| {
            let fits = |code: &CodeVersion| {
                code.location == location || (resembles(code) && is_gone(code))
            };
            let mut fitting = record
                .lines()
                .filter(|line| line.code.as_ref().is_some_and(fits));
            fitting.find(|line| {
                !line.is_dependency() && self.catalog.find(&anchor.note, &line.anchor).is_none()
            })
        })
    }

    /// Takes a line of another scheme by fingerprinting its blob again.
    pub(crate) fn recorded(&self, line: &Line, kind: AnchorKind) -> Baseline {
        let Some(code) = line.code.clone() else {
            return Baseline::New;
        };
        if line.scheme == FINGERPRINT_SCHEME {
            return Baseline::Recorded(code, line.anchor.clone());
        }
        let again = code.blob.as_ref().and_then(|blob| {
            let text = self.current.revision().of_blob(blob);
            text.code(&code.location, kind.extent()).ok()?
        });
        match again {
            Some(code) => Baseline::Recorded(code, line.anchor.clone()),
            None => Baseline::Unknown(
                "another release confirmed it, for text that git no longer has".to_owned(),
            ),
        }
    }
}
