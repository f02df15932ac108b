//! Follows an anchor whose code has moved or been renamed.
//!
//! A candidate is taken only when it is the only one, and was not already there at the baseline: a
//! deleted function must not hand its note to an unrelated one of the same name or code.

use std::sync::Arc;

use rayon::prelude::*;

use super::Anchors;
use crate::govern::baselines::Baseline;
use crate::govern::catalog::{Entry, Form};
use crate::govern::{Anchor, AnchorKind, Resolution, Target};
use crate::graph::{Address, FileId, Symbol, SymbolId, prefer};
use crate::revision::{CodeVersion, Extent, Location, SymbolParts};
use crate::syntax::{Fingerprint, Language};

/// Code shorter than this, in bytes, has copies by chance, so it is not followed into another file.
const MIN_DISTINCTIVE: u32 = 40;

/// The most new names that are tried for a lost symbol; each costs a parse of its old file.
const MAX_TRIED: usize = 4;

/// The shapes of one file's symbols, sorted, each with its first definition.
pub(crate) type Shapes = [(Fingerprint, u32)];

impl Anchors {
    /// Looks for a missing anchor's code. `None` for a mention that never named any.
    pub(super) fn follow(&self, entry: &Entry, mut anchor: Anchor) -> Option<Anchor> {
        let is_glob = matches!(entry.form, Form::Path(_)) && anchor.kind == AnchorKind::Scope;
        if is_glob || entry.note.is_personal() {
            return (!entry.in_prose()).then_some(anchor);
        }
        let baseline = self.baselines.of_lost(entry, anchor.kind);
        if entry.in_prose() && baseline.code().is_none() {
            return None;
        }
        let follow_from = |baseline: &Baseline| {
            (self.follow_symbol(entry, baseline))
                .or_else(|| self.renamed_throughout(entry, baseline, anchor.kind))
        };
        if matches!(anchor.kind, AnchorKind::File | AnchorKind::Scope) {
            if let Some(path) = self.follow_file(entry, &baseline) {
                anchor.resolution = Resolution::Moved(path.to_string());
                anchor.targets = vec![Target::of_file(path)];
            }
        } else if let Some(symbol) = follow_from(&baseline).or_else(|| {
            // It may have drifted first, and been renamed later.
            baseline.code()?;
            follow_from(&self.baselines.last_seen(entry, anchor.kind).ok()??)
        }) {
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
    pub(super) fn new_symbols(&self, entry: &Entry, baseline: &Baseline) -> Vec<Symbol<'_>> {
        let (graph, Some(old)) = (&self.current.graph, baseline.code()) else {
            return Vec::new();
        };
        let Location { path, name } = &old.location;
        let file = (graph.file(path)).or_else(|| graph.file(&self.renamed_file(entry, baseline)?));
        let depth = |name: &str| name.matches('.').count();
        let is_peer = |it: &Symbol| name.as_deref().map(depth) == Some(depth(&it.qualified_name()));
        let is_new = |it: &Symbol| {
            let in_old_file = Location::of_symbol(path.clone(), it.qualified_name());
            self.was_there(entry, baseline, &in_old_file) == Some(false)
        };
        let symbols = file.into_iter().flat_map(|file| graph.symbols(file));
        symbols.filter(is_peer).filter(is_new).collect()
    }

    /// A symbol whose body repeats its name changes shape when it is renamed.
    fn renamed_throughout(
        &self,
        entry: &Entry,
        baseline: &Baseline,
        kind: AnchorKind,
    ) -> Option<Symbol<'_>> {
        let old = baseline.code()?;
        // Git's search for renames is too slow to run for every dead name in old prose.
        if entry.in_prose() && self.current.graph.file(&old.location.path).is_none() {
            return None;
        }
        let candidates = self
            .new_symbols(entry, baseline)
            .into_iter()
            .take(MAX_TRIED);
        only(
            candidates
                .filter(|&it| {
                    self.baselines
                        .is_unchanged(old, &Target::of_symbol(it), kind)
                })
                .collect(),
        )
    }

    fn follow_symbol(&self, entry: &Entry, baseline: &Baseline) -> Option<Symbol<'_>> {
        let address = Address::parse(&entry.key);
        let same_name = || -> Vec<Symbol> {
            let groups = address.path.map(|_| self.candidates(entry, address.name));
            groups.into_iter().flatten().map(|group| group[0]).collect()
        };
        let Some(old) = baseline.code() else {
            let is_file_gone = address
                .path
                .is_some_and(|path| !self.current.source.contains(path));
            return only(same_name()).filter(|_| is_file_gone);
        };
        let name = old.location.name.as_deref()?;
        if let Some(confirmed) = self.defined(&old.location.path, name) {
            return Some(confirmed);
        }
        let was_there =
            |it: Symbol| self.was_there(entry, baseline, &Target::of_symbol(it).location());
        let is_new = |it: &Symbol| was_there(*it) != Some(true);
        let same_shape_in = |file: FileId| self.with_shape(file, old.fingerprints.shape);
        let home = self.current.graph.file(&old.location.path);
        if let Some(renamed) = only(
            home.into_iter()
                .flat_map(same_shape_in)
                .filter(is_new)
                .collect(),
        ) {
            return Some(renamed);
        }

        let mut same_name = same_name();
        same_name.retain(|&it| match was_there(it) {
            Some(was_there) => !was_there,
            None => {
                home.is_none()
                    || same_shape_in(it.id.file)
                        .iter()
                        .any(|other| other.id == it.id)
            }
        });
        prefer(&mut same_name, |it| it.qualified_name() == name);
        prefer(&mut same_name, |it| {
            same_shape_in(it.id.file)
                .iter()
                .any(|other| other.id == it.id)
        });
        if same_name.len() > 1 && home.is_none() {
            let path = self.renamed_file(entry, baseline);
            prefer(&mut same_name, |it| Some(it.path) == path.as_deref());
        }
        only(same_name).or_else(|| {
            let mut same_shape = self.same_shape_anywhere(entry, old);
            same_shape.retain(is_new);
            prefer(&mut same_shape, |it| name.ends_with(it.name()));
            only(same_shape)
        })
    }

    fn same_shape_anywhere(&self, entry: &Entry, old: &CodeVersion) -> Vec<Symbol<'_>> {
        let graph = &self.current.graph;
        let family = Language::of_path(&old.location.path).map(Language::family);
        // To load every file's facts is too much for a dead name in old prose.
        let touched = self.uncommitted.touched().unwrap_or_default();
        let is_touched = |path: &str| {
            touched
                .binary_search_by(|it| (**it.path()).cmp(path))
                .is_ok()
        };
        let files: Vec<_> = graph
            .files()
            .filter(|&it| !entry.in_prose() || is_touched(graph.path(it)))
            .filter(|&it| Some(graph.source_file(it).language.family()) == family)
            .collect();
        let same_shape = files
            .into_par_iter()
            .with_min_len(256)
            .flat_map_iter(|it| self.with_shape(it, old.fingerprints.shape));
        same_shape
            .filter(|it| it.definition.span.end - it.definition.span.start >= MIN_DISTINCTIVE)
            .collect()
    }

    fn with_shape(&self, file: FileId, shape: Fingerprint) -> Vec<Symbol<'_>> {
        let graph = &self.current.graph;
        let shapes = self.shared.shapes.get_or(graph.source_file(file).hash, || {
            let facts = graph.facts(file);
            let shape = |(_, parts): (String, SymbolParts)| {
                (
                    parts.fingerprints(facts, Extent::Whole).shape,
                    parts.definitions[0],
                )
            };
            let mut shapes: Vec<_> = SymbolParts::all(facts).into_iter().map(shape).collect();
            shapes.sort_unstable();
            shapes.into()
        });
        let from = shapes[shapes.partition_point(|it| it.0 < shape)..].iter();
        let same = from.take_while(|it| it.0 == shape);
        same.map(|&(_, index)| graph.symbol(SymbolId { file, index }))
            .collect()
    }

    fn defined(&self, path: &str, name: &str) -> Option<Symbol<'_>> {
        let file = self.current.graph.file(path)?;
        let index = *SymbolParts::named(self.current.graph.facts(file), name)?
            .definitions
            .first()?;
        Some(self.current.graph.symbol(SymbolId { file, index }))
    }

    /// Whether there was already code at `location` at the baseline, if git can tell.
    fn was_there(&self, entry: &Entry, baseline: &Baseline, location: &Location) -> Option<bool> {
        let old = baseline.code()?;
        let blob = old
            .blob
            .as_ref()
            .filter(|_| old.location.path == location.path);
        let in_blob = blob.and_then(|it| {
            self.current
                .revision()
                .of_blob(it)
                .code(location, Extent::Whole)
                .ok()
        });
        let in_commit = || {
            self.baselines
                .revision_of(entry, baseline)
                .ok()?
                .code(location, Extent::Whole)
                .ok()
        };
        Some(in_blob.or_else(in_commit)?.is_some())
    }

    /// Where git says that the file of a baseline has gone.
    fn renamed_file(&self, entry: &Entry, baseline: &Baseline) -> Option<Arc<str>> {
        let head = || self.current.revision().at(self.current.head());
        let revision = self
            .baselines
            .revision_of(entry, baseline)
            .unwrap_or_else(|_| head());
        revision.renamed(&baseline.code()?.location.path).ok()?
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
        let (old, today) = (baseline.code()?, self.current.revision());
        let old_path = &old.location.path;
        if self.current.source.contains(old_path) {
            return Some(old_path.clone());
        }
        let is_same = |path: &str| matches!(today.file(path), Ok(Some(file)) if file.fingerprint == old.fingerprints.exact);
        let by_name = || {
            let mut files = self.files_named(old_path);
            files.retain(|path| {
                let was_there = self.was_there(entry, baseline, &Location::of_file(path.clone()));
                was_there.map_or_else(|| is_same(path), |was_there| !was_there)
            });
            prefer(&mut files, |path| is_same(&path));
            only(files)
        };
        // Git's search for renames is too slow to run for every dead link in old prose.
        if entry.in_prose() {
            return by_name();
        }
        self.renamed_file(entry, baseline)
            .or_else(by_name)
            .or_else(|| {
                let added = self
                    .uncommitted
                    .touched()
                    .ok()?
                    .iter()
                    .filter(|it| it.alters_listing());
                only(
                    added
                        .filter_map(|it| it.new.clone())
                        .filter(|it| is_same(it))
                        .collect(),
                )
            })
    }
}

fn only<T>(mut items: Vec<T>) -> Option<T> {
    items.pop().filter(|_| items.is_empty())
}
