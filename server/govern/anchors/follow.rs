//! Follows an anchor whose code has moved or been renamed.
//!
//! A candidate is taken only when it is the only one, and was not already there at the baseline: a
//! deleted function must not hand its note to an unrelated namesake or twin.

use std::sync::Arc;

use rayon::prelude::*;

use super::catalog::{Address, Entry, Form};
use super::resolve::prefer;
use crate::govern::drift::baseline::Baseline;
use crate::govern::drift::record::Reviewed;
use crate::govern::history::origins::Origin;
use crate::govern::history::renames::extension;
use crate::govern::print::Unit;
use crate::govern::{Anchor, AnchorKind, Governance, Resolution, Target};
use crate::graph::{FileId, Symbol, SymbolId};
use crate::syntax::{Fingerprint, Language};

/// Code shorter than this, in bytes, has twins by chance, so it is not followed into another file.
const MIN_DISTINCTIVE: u32 = 40;

/// The most new names that are tried for a lost symbol; each costs a parse of its old file.
const MAX_TRIED: usize = 4;

/// The shapes of one file's symbols, sorted, each with its first definition.
pub(crate) type Shapes = [(Fingerprint, u32)];

impl Governance {
    /// Looks for a missing anchor's code. `None` for a mention that never named any.
    pub(super) fn follow(&self, entry: &Entry, mut anchor: Anchor) -> Option<Anchor> {
        let is_glob = matches!(entry.form, Form::Path(_)) && anchor.kind == AnchorKind::Scope;
        if is_glob || entry.note.is_external() {
            return (!entry.in_prose()).then_some(anchor);
        }
        let baseline = self.lost_baseline(entry, anchor.kind);
        if entry.in_prose() && baseline.code().is_none() {
            return None;
        }
        if matches!(anchor.kind, AnchorKind::File | AnchorKind::Scope) {
            if let Some(path) = self.follow_file(entry, &baseline) {
                anchor.resolution = Resolution::Moved(path.to_string());
                anchor.targets = vec![Target::of_file(path)];
            }
        } else if let Some(symbol) = self
            .follow_symbol(entry, baseline.code())
            .or_else(|| self.renamed_throughout(entry, baseline.code()?, anchor.kind))
        {
            anchor.resolution = Resolution::Moved(self.respell(entry, symbol));
            anchor.targets = self.targets_of(&[symbol], anchor.kind);
        }
        Some(anchor)
    }

    /// Whether a file has a symbol of this shape.
    pub(super) fn has_shape(&self, file: FileId, shape: Fingerprint) -> bool {
        !self.with_shape(file, shape).is_empty()
    }

    /// The symbols that have appeared in the file of a lost one since its baseline.
    pub(super) fn newcomers(&self, entry: &Entry, old: &Reviewed) -> Vec<Symbol<'_>> {
        let graph = self.graph();
        let home = graph
            .file(&old.path)
            .or_else(|| graph.file(&self.renamed_file(&entry.note, &old.path)?));
        let depth = |name: &str| name.matches('.').count();
        let is_peer =
            |it: &Symbol| old.name.as_deref().map(depth) == Some(depth(&it.qualified_name()));
        let old_file = old
            .blob
            .as_ref()
            .and_then(|blob| self.old_blob(blob, &old.path));
        let is_new = |it: &Symbol| {
            old_file.as_ref().is_some_and(|file| {
                file.print(Some(&it.qualified_name()), AnchorKind::Symbol)
                    .is_none()
            })
        };
        home.into_iter()
            .flat_map(|file| graph.symbols(file))
            .filter(is_peer)
            .filter(is_new)
            .collect()
    }

    /// A symbol whose body repeats its name changes shape when it is renamed.
    fn renamed_throughout(
        &self,
        entry: &Entry,
        old: &Reviewed,
        kind: AnchorKind,
    ) -> Option<Symbol<'_>> {
        // Git's search for renames is too slow to run for every dead name in old prose.
        if entry.in_prose() && self.graph().file(&old.path).is_none() {
            return None;
        }
        let newcomers = self.newcomers(entry, old).into_iter().take(MAX_TRIED);
        only(
            newcomers
                .filter(|&it| self.is_unchanged(old, &Target::of_symbol(it), kind))
                .collect(),
        )
    }

    fn follow_symbol(&self, entry: &Entry, old: Option<&Reviewed>) -> Option<Symbol<'_>> {
        let address = Address::parse(&entry.key);
        let namesakes = || -> Vec<Symbol> {
            let groups = address.path.map(|_| self.candidates(entry, address.name));
            groups.into_iter().flatten().map(|group| group[0]).collect()
        };
        let Some(old) = old else {
            let is_file_gone = address
                .path
                .is_some_and(|path| !self.source().contains(path));
            return only(namesakes()).filter(|_| is_file_gone);
        };
        let name = old.name.as_deref()?;
        if let Some(confirmed) = self.defined(&old.path, name) {
            return Some(confirmed);
        }
        let is_new = |it: &Symbol| self.was_there(entry, old, *it) != Some(true);
        let twins_in = |file: FileId| self.with_shape(file, old.print.shape);
        let home = self.graph().file(&old.path);
        if let Some(renamed) = only(home.into_iter().flat_map(twins_in).filter(is_new).collect()) {
            return Some(renamed);
        }

        let mut namesakes = namesakes();
        namesakes.retain(|&it| match self.was_there(entry, old, it) {
            Some(was_there) => !was_there,
            None => home.is_none() || twins_in(it.id.file).iter().any(|twin| twin.id == it.id),
        });
        prefer(&mut namesakes, |it| it.qualified_name() == name);
        prefer(&mut namesakes, |it| {
            twins_in(it.id.file).iter().any(|twin| twin.id == it.id)
        });
        if namesakes.len() > 1 && home.is_none() {
            let path = self.renamed_file(&entry.note, &old.path);
            prefer(&mut namesakes, |it| Some(it.path) == path.as_deref());
        }
        only(namesakes).or_else(|| {
            let mut twins = self.twins_anywhere(old);
            twins.retain(is_new);
            prefer(&mut twins, |it| name.ends_with(it.name()));
            only(twins)
        })
    }

    fn twins_anywhere(&self, old: &Reviewed) -> Vec<Symbol<'_>> {
        let graph = self.graph();
        let family = Language::of_path(&old.path).map(Language::family);
        let files: Vec<_> = graph
            .files()
            .filter(|&it| Some(graph.source_file(it).language.family()) == family)
            .collect();
        let twins = files
            .into_par_iter()
            .with_min_len(256)
            .flat_map_iter(|it| self.with_shape(it, old.print.shape));
        twins
            .filter(|it| it.definition.span.end - it.definition.span.start >= MIN_DISTINCTIVE)
            .collect()
    }

    fn with_shape(&self, file: FileId, shape: Fingerprint) -> Vec<Symbol<'_>> {
        let graph = self.graph();
        let shapes = self.memo().shapes.get_or(graph.source_file(file).hash, || {
            let facts = graph.facts(file);
            let shape = |(_, unit): (String, Unit)| {
                (
                    unit.print(facts, AnchorKind::Symbol).shape,
                    unit.definitions[0],
                )
            };
            let mut shapes: Vec<_> = Unit::all(facts).into_iter().map(shape).collect();
            shapes.sort_unstable();
            shapes.into()
        });
        let from = shapes[shapes.partition_point(|it| it.0 < shape)..].iter();
        let same = from.take_while(|it| it.0 == shape);
        same.map(|&(_, index)| graph.symbol(SymbolId { file, index }))
            .collect()
    }

    fn defined(&self, path: &str, name: &str) -> Option<Symbol<'_>> {
        let file = self.graph().file(path)?;
        let index = *Unit::named(self.graph().facts(file), name)?
            .definitions
            .first()?;
        Some(self.graph().symbol(SymbolId { file, index }))
    }

    /// Whether a symbol already had its name and file at the baseline, if git can tell.
    fn was_there(&self, entry: &Entry, old: &Reviewed, symbol: Symbol<'_>) -> Option<bool> {
        let name = symbol.qualified_name();
        let blob = old.blob.as_ref().filter(|_| *old.path == *symbol.path);
        if let Some(file) = blob.and_then(|blob| self.old_blob(blob, &old.path)) {
            return Some(file.print(Some(&name), AnchorKind::Symbol).is_some());
        }
        let Origin::Commit(commit) = self.origin(&entry.note) else {
            return None;
        };
        Some(
            self.code_in(&commit, symbol.path, Some(&name), AnchorKind::Symbol)
                .ok()?
                .is_some(),
        )
    }

    /// The anchor that names `symbol` alone, as like the old one as it can be.
    pub(super) fn respell(&self, entry: &Entry, symbol: Symbol<'_>) -> String {
        let old = Address::parse(&entry.key);
        let qualified = symbol.qualified_name();
        let is_bare = old.name == old.last_name();
        let short = [symbol.name(), &qualified]
            .into_iter()
            .skip(usize::from(!is_bare));
        let mut short = short.filter(|_| old.path.is_none());
        match short.find(|name| self.candidates(entry, name).len() == 1) {
            Some(name) => name.to_owned(),
            None => format!("{}#{qualified}", symbol.path),
        }
    }

    fn follow_file(&self, entry: &Entry, baseline: &Baseline) -> Option<Arc<str>> {
        let old = baseline.code()?;
        if self.source().contains(&old.path) {
            return Some(old.path.clone());
        }
        let is_same = |path: &Arc<str>| self.print(path, None, AnchorKind::File) == Ok(old.print);
        // Git's search for renames is too slow to run for every dead link in old prose.
        let renamed = (!entry.in_prose())
            .then(|| self.renamed_file(&entry.note, &old.path))
            .flatten();
        renamed
            .or_else(|| {
                let is_new = |path: &Arc<str>| match self.origin(&entry.note) {
                    Origin::Commit(commit) => matches!(
                        self.code_in(&commit, path, None, AnchorKind::File),
                        Ok(None)
                    ),
                    _ => is_same(path),
                };
                let mut namesakes = self.files_named(&old.path);
                namesakes.retain(is_new);
                prefer(&mut namesakes, is_same);
                only(namesakes)
            })
            .or_else(|| {
                let added = (!entry.in_prose()).then(|| self.uncommitted_renames())?;
                let twins = added
                    .added
                    .iter()
                    .filter(|path| extension(path) == extension(&old.path) && is_same(path));
                only(twins.cloned().collect())
            })
    }
}

fn only<T>(mut items: Vec<T>) -> Option<T> {
    items.pop().filter(|_| items.is_empty())
}
