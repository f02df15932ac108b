//! The law of baselines, for an anchor with no review record: drift goes away only when the code
//! goes back, or someone has looked.
//!
//! Someone has looked when one change alters both the code and the note's words, or rewords the
//! passage of a mention. Until then, the baseline is the first commit that had both the anchor and its
//! code. A note's edits are read from the newest back, and the anchor is followed through its spellings.

use anyhow::{Result, bail};

use super::history::NoteEdit;
use super::{Baselines, NoteChange};
use crate::govern::catalog::{Entry, PathPattern};
use crate::govern::{Anchor, AnchorKind, Target};
use crate::graph::{Address, Symbol};
use crate::revision::{CodeVersion, Effort, Location, Revision};

/// An anchor whose baseline is wanted.
#[derive(Clone)]
pub(super) struct Watched<'a> {
    pub entry: &'a Entry,
    pub kind: AnchorKind,
    /// Its code today; `None` if it names none.
    pub target: Option<&'a Target>,
    /// All of its targets: a symbol may have parts in several files.
    pub parts: &'a [Target],
    /// Its spellings from today's back to the one of the edit in hand.
    pub spellings: Vec<String>,
    /// Where its code was last seen.
    pub seen: Option<Location>,
}

#[derive(Clone)]
pub(super) enum Start {
    Code(CodeVersion, Revision),
    /// The anchor was once spelt like this, and the record has lines for that spelling.
    Recorded(String),
    NoCode,
}

impl<'a> Watched<'a> {
    pub(super) fn of_target(anchor: &'a Anchor, target: &'a Target) -> Self {
        Self {
            target: Some(target),
            parts: &anchor.targets,
            seen: Some(target.location()),
            ..Self::of_lost(&anchor.entry, anchor.kind)
        }
    }

    pub(super) fn of_lost(entry: &'a Entry, kind: AnchorKind) -> Self {
        Self {
            entry,
            kind,
            target: None,
            parts: &[],
            spellings: vec![entry.key.to_string()],
            seen: None,
        }
    }

    pub(super) fn location(&self) -> Option<Location> {
        self.target.map(Target::location)
    }

    pub(super) fn key(&self) -> &str {
        self.spellings
            .last()
            .expect("it starts with today's spelling")
    }

    pub(super) fn effort(&self, key: &str) -> Effort {
        match self.entry.in_prose() && !key.to_lowercase().contains("test") {
            true => Effort::Quick,
            false => Effort::Thorough,
        }
    }

    pub(super) fn is_path(&self) -> bool {
        matches!(self.kind, AnchorKind::File | AnchorKind::Scope)
    }
}

impl Baselines {
    /// The revision in which an anchor was written, or its passage last reworded, and its place in
    /// history.
    pub(in crate::govern) fn written_in(
        &self,
        entry: &Entry,
        kind: AnchorKind,
    ) -> Result<(Revision, usize)> {
        self.follow_spellings(&mut Watched::of_lost(entry, kind))
    }

    /// Adds an anchor's earlier spellings, back to where it was written. No code is compared, which
    /// makes this cheap.
    fn follow_spellings(&self, watched: &mut Watched<'_>) -> Result<(Revision, usize)> {
        let note = &watched.entry.note;
        let edits = self.histories.edits(note)?;
        for (at, edit) in edits.iter().enumerate() {
            let Some(earlier) = self.spelling_before_edit(watched, edit, &edits[at + 1..])? else {
                return Ok((edit.after.clone(), edit.position));
            };
            if earlier != watched.key() {
                watched.spellings.push(earlier);
            }
        }
        bail!("git has no commit that added the note")
    }

    /// How an anchor was spelt in `before`, given what changed in its note since. `None` if it is new.
    pub(in crate::govern) fn former_spelling(
        &self,
        anchor: &Anchor,
        change: &NoteChange,
        before: &Revision,
    ) -> Result<Option<String>> {
        let watched = match anchor.targets.first() {
            Some(target) => Watched::of_target(anchor, target),
            None => Watched::of_lost(&anchor.entry, anchor.kind),
        };
        self.spelling_before(&watched, change, before, &self.current.revision())
    }

    pub(super) fn last_look(&self, watched: &Watched<'_>) -> Result<Start> {
        let edits = self.histories.edits(&watched.entry.note)?;
        let record = self.records.of(&watched.entry.note);
        if !record.is_empty() {
            let mut respelt = watched.clone();
            // History that cannot be read matters only if the record has none of the spellings so far.
            self.follow_spellings(&mut respelt).ok();
            let mut earlier = respelt.spellings.into_iter().skip(1);
            if let Some(key) = earlier.find(|key| record.lines_of(key).next().is_some()) {
                return Ok(Start::Recorded(key));
            }
        }
        let start = (self.walk(watched.clone(), &edits))
            .or_else(|error| self.same_at_every_edit(watched, &edits).ok_or(error))?;
        match start {
            // Most lost mentions are only prose, so their code is followed once it is known to exist.
            Start::Code(code, _) if watched.seen.is_none() => {
                let seen = Some(code.location);
                self.walk(
                    Watched {
                        seen,
                        ..watched.clone()
                    },
                    &edits,
                )
            }
            start => Ok(start),
        }
    }

    /// A partial clone lacks the old texts of a note. If the code was the same at each of its edits, it
    /// does not matter which of them was the last look.
    fn same_at_every_edit(&self, watched: &Watched<'_>, edits: &[NoteEdit]) -> Option<Start> {
        let (first, later) = edits.split_last()?;
        self.histories
            .change(&watched.entry.note, first)
            .ok()
            .filter(|it| it.is_creation)?;
        let code = self.locate(watched, &first.after).ok()??;
        let committed = later.iter().filter(|it| it.step.is_some());
        let mut differences =
            committed.map(|edit| self.differs(watched, &edit.after, &code, &first.after));
        differences
            .all(|it| matches!(it, Ok(false)))
            .then(|| Start::Code(code.clone(), first.after.clone()))
    }

    fn walk(&self, mut watched: Watched<'_>, edits: &[NoteEdit]) -> Result<Start> {
        let note = &watched.entry.note;
        for (at, edit) in edits.iter().enumerate() {
            let change = self.histories.change(note, edit)?;
            let Some(earlier) = self.spelling_before_edit(&watched, edit, &edits[at + 1..])? else {
                return self.first_code(&watched, edit);
            };
            let mut then = watched.clone();
            if earlier != watched.key() {
                then.spellings.push(earlier);
            }
            if change.words_changed && self.may_alter(&watched, edit)? {
                let after = self.locate(&watched, &edit.after)?;
                then.seen = after.as_ref().map(|it| it.location.clone()).or(then.seen);
                if let Some(after) = after
                    && self.differs(&then, &edit.before, &after, &edit.after)?
                {
                    return self.looked_at(then, after, edit, &edits[at + 1..]);
                }
            }
            watched = then;
        }
        bail!("git has no commit that added the note")
    }

    /// The code that the author of `edit` saw. A merge also holds what the main line changed
    /// meanwhile, which counts only if someone looked at that too.
    fn looked_at(
        &self,
        watched: Watched<'_>,
        code: CodeVersion,
        edit: &NoteEdit,
        earlier: &[NoteEdit],
    ) -> Result<Start> {
        if let Some(branch) = edit.branch()
            && let Some(on_branch) = self.locate(&watched, &branch)?
            && self.differs(&watched, &branch, &code, &edit.after)?
            && let Start::Code(older, revision) = self.walk(watched.clone(), earlier)?
            && self.differs(&watched, &edit.before, &older, &revision)?
        {
            return Ok(Start::Code(on_branch, branch));
        }
        Ok(Start::Code(code, edit.after.clone()))
    }

    /// Whether the anchor's code in `revision` differs from `code`, which is that of `other`.
    fn differs(
        &self,
        watched: &Watched<'_>,
        revision: &Revision,
        code: &CodeVersion,
        other: &Revision,
    ) -> Result<bool> {
        let Some(own) = self.locate(watched, revision)? else {
            return Ok(true);
        };
        if !revision.is_same_code(&own, code, watched.kind.extent()) {
            return Ok(true);
        }
        let Some(target) = watched
            .target
            .filter(|_| watched.kind == AnchorKind::Symbol)
        else {
            return Ok(false);
        };
        let sides = [(&own.location, revision), (&code.location, other)];
        Ok(self.dependencies.differ(target, sides)?
            || self.other_parts_differ(target, revision, other)?)
    }

    /// Like [`Self::spelling_before`]. A declared anchor that was only missing for a while, as under a
    /// broken header, does not start again.
    fn spelling_before_edit(
        &self,
        watched: &Watched<'_>,
        edit: &NoteEdit,
        earlier: &[NoteEdit],
    ) -> Result<Option<String>> {
        let (note, key) = (&watched.entry.note, watched.key());
        let change = self.histories.change(note, edit)?;
        let spelling = self.spelling_before(watched, change, &edit.before, &edit.after)?;
        if spelling.is_none() && !change.is_creation && !watched.entry.in_prose() {
            for edit in earlier {
                let Ok(change) = self.histories.change(note, edit) else {
                    break;
                };
                if change
                    .dropped
                    .iter()
                    .any(|it| it.key == key && !it.in_prose)
                {
                    return Ok(Some(key.to_owned()));
                }
            }
        }
        Ok(spelling)
    }

    /// How the anchor was spelt before a change to its note; `None` if it starts with that change.
    fn spelling_before(
        &self,
        watched: &Watched<'_>,
        change: &NoteChange,
        before: &Revision,
        after: &Revision,
    ) -> Result<Option<String>> {
        let key = watched.key().to_owned();
        let graph = &self.current.graph;
        let is_reworded = watched.entry.in_prose() && change.reworded_mentions.contains(&key);
        // A mention of a type watched only its header, so there is no baseline yet for the rest.
        let is_type = (watched.target.and_then(|it| it.symbol))
            .is_some_and(|it| graph.symbol(it).kind().is_type());
        let is_promoted = is_type && !watched.entry.in_prose() && change.promoted.contains(&key);
        if change.is_creation || is_reworded || is_promoted {
            return Ok(None);
        }
        let Some(added) = change.added.iter().find(|it| it.key == key) else {
            return Ok(Some(key));
        };
        let dropped = change
            .dropped
            .iter()
            .filter(|it| it.is_path == added.is_path);
        let dropped: Vec<&str> = dropped.map(|it| it.key.as_str()).collect();
        if dropped.is_empty() {
            return Ok(None);
        }
        let code = self.locate(watched, after)?;
        let mut dead = Vec::new();
        for old in dropped {
            if let Some(code) = &code
                && self.names(watched, old, &code.location, after)?
            {
                return Ok(Some(old.to_owned()));
            }
            if self.names_nothing(watched, old, after)? {
                dead.push(old);
            }
        }
        let extent = watched.kind.extent();
        let has_same_name = |old: &&&str| match added.is_path {
            true => old.rsplit('/').next() == key.rsplit('/').next(),
            false => Address::parse(old).last_name() == Address::parse(&key).last_name(),
        };
        let had_same_code = |old: &&&str| {
            let then = self.named(watched, old, before).ok().flatten();
            (then.zip(code.as_ref()))
                .is_some_and(|(then, now)| after.is_same_code(&then, now, extent))
        };
        let stood_here = |old: &&&str| added.replaces.as_deref() == Some(**old);
        let repaired = (dead.iter().filter(has_same_name).find(stood_here))
            .or_else(|| dead.iter().find(has_same_name))
            .or_else(|| dead.iter().find(had_same_code))
            .or_else(|| dead.iter().find(stood_here));
        Ok(repaired.map(|it| (*it).to_owned()))
    }

    /// Whether `key` names the code at `location`, alone or among others.
    fn names(
        &self,
        watched: &Watched<'_>,
        key: &str,
        location: &Location,
        revision: &Revision,
    ) -> Result<bool> {
        if watched.is_path() {
            return Ok(PathPattern::new(key).matches(&location.path));
        }
        let address = Address::parse(key);
        let within_file = Address {
            path: Some(&location.path),
            ..address
        };
        let is_among = |found: Vec<Symbol<'_>>| {
            found
                .iter()
                .any(|it| Some(it.qualified_name()) == location.name)
        };
        let question = || format!("names {key} {location:?}");
        Ok(address.allows(&location.path)
            && revision.remember(question, || {
                revision.find(within_file, Effort::Thorough, is_among)
            })?)
    }
}

impl NoteEdit {
    /// For a merge, the branch as its author left it.
    pub(super) fn branch(&self) -> Option<Revision> {
        Some(self.after.at(Some(self.step.as_ref()?.branch.as_ref()?)))
    }
}
