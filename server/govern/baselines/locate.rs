//! Finds an anchor's code in other revisions, and the commit in which it first appeared.

use std::sync::Arc;

use anyhow::Result;

use super::history::NoteEdit;
use super::law::{Start, Watched};
use super::{Baseline, Baselines, NoteChange};
use crate::files::{BlobId, CommitId, Step};
use crate::govern::catalog::{Entry, PathPattern};
use crate::govern::{Anchor, AnchorKind, Target};
use crate::graph::Address;
use crate::revision::{CodeVersion, Extent, Location, Revision, SymbolParts};

/// How many of the latest commits are searched for code that has gone.
const RECENT_STEPS: usize = 200;

impl Baselines {
    /// A target as another revision has it, under the name and path that it had then.
    pub(in crate::govern) fn target_in(
        &self,
        revision: &Revision,
        anchor: &Anchor,
        target: &Target,
    ) -> Result<Option<CodeVersion>> {
        if anchor.kind == AnchorKind::Scope || anchor.targets.first() != Some(target) {
            return revision.code(&target.location(), anchor.kind.extent());
        }
        let mut watched = Watched::of_target(anchor, target);
        if let Some(code) = self.locate(&watched, revision)? {
            return Ok(Some(code).filter(|it| !anchor.has_other_part_at(target, &it.location)));
        }
        let Some(old) = self.histories.note_in(revision, &anchor.note)? else {
            return Ok(None);
        };
        let change = NoteChange::in_anchors(&old, &anchor.note);
        let spelling = self.former_spelling(anchor, &change, revision)?;
        watched
            .spellings
            .extend(spelling.filter(|it| it != anchor.key()));
        self.locate(&watched, revision)
    }

    /// A lost symbol as it was just before it went, if that was recent. It may have changed between its
    /// baseline and then.
    pub(in crate::govern) fn last_seen(
        &self,
        entry: &Entry,
        kind: AnchorKind,
    ) -> Result<Option<Baseline>> {
        let (today, watched) = (self.current.revision(), Watched::of_lost(entry, kind));
        let head = today.at(self.current.head());
        if let Some(code) = self.locate(&watched, &head)? {
            return Ok(Some(Baseline::Committed(code, head)));
        }
        let Some((location, commit)) = self.last_removal(&watched)? else {
            return Ok(None);
        };
        let revision = today.at(Some(&commit));
        Ok((revision.code(&location, kind.extent())?).map(|it| Baseline::Committed(it, revision)))
    }

    /// Where a declared symbol was before one of the latest commits took it away, and in which commit.
    fn last_removal(&self, watched: &Watched<'_>) -> Result<Option<(Location, CommitId)>> {
        let is_declared = !watched.entry.in_prose() && !watched.is_path();
        let Some(head) = self.current.head().filter(|_| is_declared) else {
            return Ok(None);
        };
        let commits = self.current.require_commits()?;
        commits.remember(
            head,
            &format!("last removal {:?}", watched.spellings),
            || {
                for step in commits.steps(head)?.iter().rev().take(RECENT_STEPS) {
                    if let Some(location) = self.taken_away(watched, step)?
                        && (watched.spellings.iter())
                            .any(|it| Address::parse(it).allows(&location.path))
                    {
                        return Ok(step.parent.clone().map(|parent| (location, parent)));
                    }
                }
                Ok(None)
            },
        )
    }

    /// The anchor's code in `revision`: where it was last seen, or else what its spelling names.
    pub(super) fn locate(
        &self,
        watched: &Watched<'_>,
        revision: &Revision,
    ) -> Result<Option<CodeVersion>> {
        if let Some(seen) = &watched.seen
            && let Some(code) = revision.code(seen, watched.kind.extent())?
        {
            return Ok(Some(code));
        }
        // If that code is still in its place today, it only shares a name with the anchor's.
        let is_other = |code: &CodeVersion| {
            watched.target.is_some()
                && watched.spellings.len() == 1
                && self.current.has(&code.location)
                && watched
                    .parts
                    .iter()
                    .all(|it| it.location() != code.location)
        };
        Ok(self
            .named(watched, watched.key(), revision)?
            .filter(|it| !is_other(it)))
    }

    /// The one symbol or file that `key` names in `revision`.
    pub(super) fn named(
        &self,
        watched: &Watched<'_>,
        key: &str,
        revision: &Revision,
    ) -> Result<Option<CodeVersion>> {
        let (entry, extent) = (watched.entry, watched.kind.extent());
        if watched.is_path() {
            return revision.code(
                &Location::of_file(PathPattern::new(key).text().into()),
                extent,
            );
        }
        let question = || {
            let narrowing: Vec<_> = entry.note.all_applies_to().map(|it| &it.value).collect();
            format!("named {:?}", (key, entry.in_prose(), narrowing))
        };
        let search = || {
            revision.find(
                Address::parse(key),
                watched.effort(key),
                |symbols| match &entry.candidates(symbols)[..] {
                    [group] => Some(Location::of_symbol(
                        group[0].path.into(),
                        group[0].qualified_name(),
                    )),
                    _ => None,
                },
            )
        };
        let location = revision.remember(question, search)?;
        location.map_or(Ok(None), |it| revision.code(&it, extent))
    }

    pub(super) fn names_nothing(
        &self,
        watched: &Watched<'_>,
        key: &str,
        revision: &Revision,
    ) -> Result<bool> {
        revision.remember(
            || format!("nothing {} {key}", watched.is_path()),
            || match watched.is_path() {
                true => {
                    let pattern = PathPattern::new(key);
                    Ok(pattern
                        .select(&revision.files_under(pattern.base())?)
                        .next()
                        .is_none())
                }
                false => revision.find(Address::parse(key), watched.effort(key), |found| {
                    found.is_empty()
                }),
            },
        )
    }

    /// False if an edit surely left the anchor's code alone. It spares most edits a parse.
    pub(super) fn may_alter(&self, watched: &Watched<'_>, edit: &NoteEdit) -> Result<bool> {
        let Some(seen) = &watched.seen else {
            return Ok(false);
        };
        let Some(Step {
            commit,
            parent: Some(parent),
            ..
        }) = &edit.step
        else {
            return Ok(false);
        };
        // What a symbol rests on, and the members of a type, may be in any file.
        if watched.kind == AnchorKind::Symbol {
            return Ok(true);
        }
        let commits = self.current.require_commits()?;
        commits.remember(
            commit,
            &format!("may alter {seen:?} {}", watched.key()),
            || {
                let changes = commits.changes(parent, commit)?;
                if changes.iter().any(|it| it.path == seen.path) {
                    return Ok(true);
                }
                let text = edit.after.text(&seen.path);
                let Some(name) = seen.last_name() else {
                    return Ok(matches!(text, Ok(None)));
                };
                let written = changes
                    .iter()
                    .filter_map(|it| Some((it.path.clone(), it.new.clone()?)));
                Ok(!text?.is_some_and(|it| it.contains(name))
                    && !commits
                        .files_defining(
                            written.collect(),
                            Address::parse(watched.key()).last_name(),
                        )?
                        .is_empty())
            },
        )
    }

    /// Whether a type's members in other files differ between two revisions.
    pub(super) fn other_parts_differ(
        &self,
        target: &Target,
        old: &Revision,
        new: &Revision,
    ) -> Result<bool> {
        let graph = &self.current.graph;
        let Some(lead) = target.symbol.map(|it| graph.symbol(it)) else {
            return Ok(false);
        };
        let members = graph.members(lead.id).into_iter().map(|it| it.file);
        let overloads = graph.named(lead.name()).into_iter();
        let overloads = overloads.filter(|&it| graph.symbol(it).is_overload_of(lead));
        let mut files: Vec<_> = members.chain(overloads.map(|it| it.file)).collect();
        files.retain(|&file| file != lead.id.file);
        files.sort_unstable();
        files.dedup();
        for file in files {
            let part = Location {
                path: graph.source_file(file).path.clone(),
                name: target.name.clone(),
            };
            let exact = |revision: &Revision| {
                anyhow::Ok(
                    revision
                        .code(&part, Extent::Whole)?
                        .map(|it| it.fingerprints.exact),
                )
            };
            if exact(old)? != exact(new)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The anchor's code in the first revision, from `edit` on, that has it.
    pub(super) fn first_code(&self, watched: &Watched<'_>, edit: &NoteEdit) -> Result<Start> {
        for revision in edit.branch().into_iter().chain([edit.after.clone()]) {
            if let Some(code) = self.locate(watched, &revision)? {
                return Ok(Start::Code(code, revision));
            }
        }
        let (Some(head), Some(start)) = (self.current.head(), &edit.step) else {
            return Ok(Start::NoCode);
        };
        let mut committed = self.at_head(watched, &edit.after.at(Some(head)))?;
        if committed.is_none() && watched.target.is_none() {
            committed = self.last_removal(watched)?.map(|it| it.0);
        }
        let Some(committed) = committed else {
            return Ok(Start::NoCode);
        };
        let commits = self.current.require_commits()?;
        let question = (&start.commit, &committed, &watched.spellings, watched.kind);
        let first = commits.remember(head, &format!("first {question:?}"), || {
            let steps = commits.steps(head)?;
            let later = steps
                .rsplit(|it| it.commit == start.commit)
                .next()
                .unwrap_or_default();
            self.trace(watched, committed.clone(), &start.commit, later)
        })?;
        Ok(first.map_or(Start::NoCode, |(code, commit)| {
            Start::Code(code, edit.after.at(Some(&commit)))
        }))
    }

    /// Where the anchor's code is in HEAD.
    fn at_head(&self, watched: &Watched<'_>, head: &Revision) -> Result<Option<Location>> {
        for spellings in [&watched.spellings[..1], &watched.spellings] {
            let then = Watched {
                spellings: spellings.to_vec(),
                seen: watched.location(),
                ..watched.clone()
            };
            if let Some(code) = self.locate(&then, head)? {
                return Ok(Some(code.location));
            }
        }
        let Some(file) = watched.target.filter(|_| watched.is_path()) else {
            return Ok(None);
        };
        let changes = self.current.changes_since(head.commit())?.into_iter();
        let mut moves = changes.filter(|it| it.new.as_ref() == Some(&file.path));
        let old = moves.find_map(|it| it.old).filter(|it| watched.covers(it));
        Ok(old.map(Location::of_file))
    }

    /// Follows the code at `location` back through its moves, to `start` or to the step that wrote it.
    fn trace(
        &self,
        watched: &Watched<'_>,
        mut location: Location,
        start: &CommitId,
        mut steps: &[Step],
    ) -> Result<Option<(CodeVersion, CommitId)>> {
        let (today, extent) = (self.current.revision(), watched.kind.extent());
        let mut first = None;
        while let Some((at, code)) = self.arrival(&location, extent, steps)? {
            first = Some((code, steps[at].commit.clone()));
            let Some(former) = self.moved_from(watched, &location, &steps[at])? else {
                break;
            };
            if let Some(code) = today.at(Some(start)).code(&former, extent)? {
                return Ok(Some((code, start.clone())));
            }
            (location, steps) = (former, &steps[..at]);
        }
        Ok(first)
    }

    /// The first of `steps` to have code at `location`.
    fn arrival(
        &self,
        location: &Location,
        extent: Extent,
        steps: &[Step],
    ) -> Result<Option<(usize, CodeVersion)>> {
        let (commits, today) = (self.current.require_commits()?, self.current.revision());
        for (at, step) in steps.iter().enumerate() {
            let Some(parent) = &step.parent else { continue };
            let changes = commits.changes(parent, &step.commit)?;
            let Some(blob) = changes
                .iter()
                .find(|it| it.path == location.path)
                .and_then(|it| it.new.as_ref())
            else {
                continue;
            };
            let may_have_it = match location.last_name() {
                Some(name) => commits.text(&location.path, blob)?.contains(name),
                None => true,
            };
            if may_have_it
                && let Some(code) = today.at(Some(&step.commit)).code(location, extent)?
            {
                return Ok(Some((at, code)));
            }
        }
        Ok(None)
    }

    /// Where the code that `step` put at `location` was before.
    fn moved_from(
        &self,
        watched: &Watched<'_>,
        location: &Location,
        step: &Step,
    ) -> Result<Option<Location>> {
        let (true, Some(parent)) = (watched.is_path(), &step.parent) else {
            return self.taken_away(watched, step);
        };
        let renames = self
            .current
            .require_commits()?
            .renames(parent, &step.commit)?;
        let mut renames = renames.iter().filter_map(|it| it.rename());
        let old = renames.find(|(old, new)| **new == location.path && watched.covers(old));
        Ok(old.map(|it| Location::of_file(it.0.clone())))
    }

    /// A symbol that `step` removed, and that has a name which the anchor has had.
    fn taken_away(&self, watched: &Watched<'_>, step: &Step) -> Result<Option<Location>> {
        let (commits, Some(parent)) = (self.current.require_commits()?, &step.parent) else {
            return Ok(None);
        };
        let today = self.current.revision();
        let (before, after) = (today.at(Some(parent)), today.at(Some(&step.commit)));
        let changes = commits.changes(parent, &step.commit)?;
        let replaced = changes
            .iter()
            .filter_map(|it| Some((it.path.clone(), it.old.clone()?)));
        let replaced: Vec<(Arc<str>, BlobId)> = replaced.collect();
        let spelt = watched
            .spellings
            .iter()
            .map(|it| Address::parse(it).last_name());
        let mut names: Vec<&str> = spelt.collect();
        names.extend(watched.seen.as_ref().and_then(Location::last_name));
        names.dedup();
        for name in names {
            for path in commits.files_defining(replaced.clone(), name)? {
                let facts = before.file(&path)?.and_then(|it| it.facts.clone());
                for (symbol, _) in facts.iter().flat_map(|it| SymbolParts::all(it)) {
                    let location = Location::of_symbol(path.clone(), symbol);
                    if location.last_name() == Some(name)
                        && after.code(&location, Extent::Whole)?.is_none()
                    {
                        return Ok(Some(location));
                    }
                }
            }
        }
        Ok(None)
    }
}

impl Watched<'_> {
    /// Whether a file at `path` was under the anchor in any of its spellings.
    fn covers(&self, path: &str) -> bool {
        self.spellings
            .iter()
            .any(|it| PathPattern::new(it).matches(path))
    }
}
