//! From code to the notes that govern it, closest first.
//!
//! Only the anchors that the catalog lists under a file's names and folders are resolved, so the
//! cost follows the file and not the number of notes.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Anchors, NotAnchors};
use crate::govern::catalog::{Entry, EntryId, Form};
use crate::govern::{Anchor, AnchorKind, Governing, Resolution, Target};
use crate::graph::{EdgeKind, FileId, SymbolId};
use crate::revision::ChangeKind;
use crate::revision::CodeVersion;
use crate::revision::SymbolParts;
use crate::syntax::{Kind, Name};

/// The ties between one file and the notes.
#[derive(Default)]
pub(crate) struct FileAnchors {
    /// On single symbols, closest first.
    symbols: Vec<Governing>,
    /// On the whole file, closest first.
    pub file: Vec<Governing>,
    /// The anchors that keep a baseline here. A scope's only target is this file.
    pub tracked: Vec<Arc<Anchor>>,
}

/// The notes that govern a file as a whole, closest first. Shared, as there may be hundreds.
pub(crate) struct FileNotes(Arc<FileAnchors>);

impl std::ops::Deref for FileNotes {
    type Target = [Governing];

    fn deref(&self) -> &[Governing] {
        &self.0.file
    }
}

impl Anchors {
    /// The notes that govern a symbol, each once: its own, those of the types around it and those
    /// of its file, closest first.
    pub(crate) fn governing(&self, symbol: SymbolId) -> Vec<Governing> {
        let own = self.on_symbol(symbol);
        let links = self.in_file(self.current.graph.path(symbol.file));
        let is_new = |it: &&Governing| own.iter().all(|known| !Arc::ptr_eq(&known.note, &it.note));
        let of_file: Vec<_> = links.file.iter().filter(is_new).cloned().collect();
        [own, of_file].into_iter().flatten().collect()
    }

    /// The notes that name what a symbol calls directly, or its file, but do not govern the symbol.
    pub(crate) fn governing_callees(&self, symbol: SymbolId) -> Vec<Governing> {
        let graph = &self.current.graph;
        let calls = graph
            .edges_from(symbol)
            .into_iter()
            .filter(|edge| edge.kind == EdgeKind::Calls);
        let mut callees: Vec<_> = calls.map(|edge| edge.to).collect();
        callees.sort_unstable();
        callees.dedup();
        let mut found = Vec::new();
        for callee in callees {
            let links = self.in_file(graph.path(callee.file));
            let of_file = links
                .file
                .iter()
                .take_while(|it| it.kind <= AnchorKind::File)
                .cloned();
            let constructors = graph
                .constructors(callee)
                .into_iter()
                .flat_map(|it| self.on_symbol(it));
            let notes = self
                .on_symbol(callee)
                .into_iter()
                .chain(constructors)
                .chain(of_file);
            // Prose names error and value types in passing, and half the code builds one.
            let is_in_passing = |it: &Governing| {
                it.kind == AnchorKind::Mention
                    && it
                        .symbol
                        .is_some_and(|it| graph.symbol(it).kind().is_type())
            };
            let notes = notes.filter(|it| !is_in_passing(it));
            found.extend(notes.map(|it| Governing {
                indirect: true,
                symbol: it.symbol.or(Some(callee)),
                ..it
            }));
        }
        if !found.is_empty() {
            let (own, of_file) = (
                self.on_symbol(symbol),
                self.on_file(graph.path(symbol.file)),
            );
            let direct = || own.iter().chain(&*of_file);
            found.retain(|it| direct().all(|known| !Arc::ptr_eq(&known.note, &it.note)));
        }
        self.closest_first(found, |_| None)
    }

    /// The notes that govern a file as a whole, in any language or none, closest first.
    pub(crate) fn governing_file(&self, path: &str) -> Vec<Governing> {
        self.in_file(path).file.clone()
    }

    /// Like `governing_file`, with nothing copied.
    pub(crate) fn on_file(&self, path: &str) -> FileNotes {
        FileNotes(self.in_file(path))
    }

    /// The notes on single symbols of a file, once for each symbol, closest first.
    pub(crate) fn governing_symbols(&self, path: &str) -> Vec<Governing> {
        self.in_file(path).symbols.clone()
    }

    pub(in crate::govern) fn in_file(&self, path: &str) -> Arc<FileAnchors> {
        let find = || Arc::new(self.find_in_file(path.into()));
        self.by_file.get_or(path.to_owned(), find)
    }

    /// Like `governing`, without the notes of the whole file.
    pub(crate) fn on_symbol(&self, symbol: SymbolId) -> Vec<Governing> {
        let graph = &self.current.graph;
        let is_constructor = graph.symbol(symbol).kind() == Kind::Constructor;
        let mut found = Vec::new();
        for outer in self.current.graph.enclosing(symbol) {
            // To mention a type is not to speak of each of its members.
            let takes_mentions =
                outer == symbol || is_constructor || !graph.symbol(outer).kind().is_type();
            let links = self.in_file(graph.path(outer.file));
            let here = links.symbols.iter().filter(|it| it.symbol == Some(outer));
            found.extend(
                here.filter(|it| takes_mentions || it.kind != AnchorKind::Mention)
                    .cloned(),
            );
        }
        // A note on the symbol itself comes before one on its type.
        found.sort_by_key(|it| (it.kind, it.symbol != Some(symbol)));
        let mut seen = FxHashSet::default();
        found.retain(|it| seen.insert(Arc::as_ptr(&it.note)));
        found
    }

    fn find_in_file(&self, path: Arc<str>) -> FileAnchors {
        let catalog = &self.catalog;
        let mut links = FileAnchors::default();
        if self.current.notes.is_empty() {
            return links;
        }
        for (id, may_have_moved) in self.entries_near(&path) {
            let entry = &catalog.entries[id];
            match &entry.form {
                _ if self.is_in_passing(entry) => {}
                Form::Path(pattern) if !may_have_moved => {
                    if pattern.matches(&path) && !entry.within.excludes(&path) {
                        let kind = if pattern.is_only(&path) {
                            AnchorKind::File
                        } else {
                            AnchorKind::Scope
                        };
                        links.add_file(entry, kind, &path, pattern.narrowness());
                    }
                }
                Form::FileMention => {
                    if !self.current.notes.is_note_path(&path)
                        && self.mentioned_files(&entry.key) == [path.clone()]
                    {
                        links.add_file(entry, AnchorKind::Scope, &path, u32::MAX);
                    }
                }
                Form::SymbolMention if !may_have_moved => {
                    let anchor = self.as_written(entry).and_then(|it| match it.resolution {
                        Resolution::Ambiguous | Resolution::Shared
                            if it.targets.iter().any(|it| it.path == path)
                                && self.older_candidates(&it) == Some(1) =>
                        {
                            self.anchor(id)
                        }
                        _ => Some(Arc::new(it)),
                    });
                    self.add_anchor(&mut links, entry, anchor, &path);
                }
                _ => self.add_anchor(&mut links, entry, self.anchor(id), &path),
            }
        }
        if !catalog.packages.is_empty() {
            let has_package = self.packages_in(&path);
            for entry in catalog.packages.iter().map(|&id| &catalog.entries[id]) {
                if has_package(&entry.key) && !entry.within.excludes(&path) {
                    links.add_file(entry, AnchorKind::Package, &path, 0);
                }
            }
        }
        for citation in self
            .citations_in(&path)
            .into_iter()
            .filter(|it| self.current.notes.governs(&it.note))
        {
            let list = if citation.symbol.is_some() {
                &mut links.symbols
            } else {
                &mut links.file
            };
            list.push(Governing {
                note: citation.note,
                kind: AnchorKind::Citation,
                anchor: citation.place.label.into(),
                in_prose: false,
                path: path.clone(),
                symbol: citation.symbol,
                indirect: false,
                narrowness: 0,
            });
        }
        let is_disowned = |it: &Governing| {
            let is_named_outright = matches!(it.kind, AnchorKind::Symbol | AnchorKind::File);
            let barred = NotAnchors::of(&it.note).filter(|_| !is_named_outright);
            barred.is_some_and(|barred| barred.has(&self.current.graph, &path, it.symbol))
        };
        links.symbols.retain(|it| !is_disowned(it));
        links.file.retain(|it| !is_disowned(it));
        links.tracked.retain(|it| !self.is_disowned(it));
        links.symbols = self.closest_first(links.symbols, |it| it.symbol);
        links.file = self.closest_first(links.file, |_| None);
        links
    }

    /// The entries that may lead to a file, each with whether it would take following a move.
    fn entries_near(&self, path: &str) -> Vec<(EntryId, bool)> {
        let catalog = &self.catalog;
        let file = self.current.graph.file(path);
        let named = file.into_iter().flat_map(|file| self.entries_naming(file));
        let mut near: Vec<_> = catalog
            .near(path)
            .chain(named)
            .map(|id| (id, false))
            .collect();
        let lost = self
            .lost()
            .iter()
            .filter(|&&id| self.may_lead_to(&catalog.entries[id], file));
        near.extend(lost.map(|&id| (id, true)));
        // Finding every lost mention takes a search of history, so only fresh renames are followed.
        if file.is_some() && catalog.has_mentions && self.current.graph.is_complete() {
            let change = self.uncommitted.file(path);
            let renamed = change
                .iter()
                .flat_map(|it| &it.symbols)
                .filter(|it| it.kind == ChangeKind::Renamed);
            for old in renamed.filter_map(|it| it.old.as_ref()?.name.rsplit('.').next()) {
                near.extend(catalog.naming(Name::of(old)).iter().map(|&id| (id, true)));
            }
        }
        near.sort_unstable_by_key(|&(id, may_have_moved)| (id, !may_have_moved));
        near.dedup_by_key(|it| it.0);
        near
    }

    /// The symbol anchors and mentions that have the name of a source file, or a name defined in it.
    pub(in crate::govern) fn entries_naming(&self, file: FileId) -> impl Iterator<Item = EntryId> {
        let (catalog, graph) = (&self.catalog, &self.current.graph);
        let source = graph.source_file(file);
        let is_worth_loading = source.language.is_data()
            || source
                .summary
                .as_ref()
                .is_none_or(|it| catalog.may_name(it));
        let facts = is_worth_loading.then(|| graph.facts(file));
        let by_name = facts.into_iter().flat_map(move |facts| {
            let defined = facts.definitions.iter().map(|it| it.name);
            let names = defined.chain(facts.extensions.iter().map(|it| it.name));
            names.flat_map(move |name| catalog.naming(facts.name(name)))
        });
        let routes = catalog.naming(Name::ROUTE).iter().filter(move |&&id| {
            let handlers = self.current.graph.find(&catalog.entries[id].key);
            handlers.iter().any(|it| it.file == file)
        });
        by_name
            .chain(routes)
            .chain(catalog.with_file_name(self.current.graph.path(file)))
            .copied()
    }

    fn may_lead_to(&self, lost: &Entry, file: Option<FileId>) -> bool {
        if matches!(lost.form, Form::Path(_)) || lost.note.has_loose_anchors() {
            return true;
        }
        file.is_some_and(|file| {
            let baseline = self.baselines.of_lost(lost, AnchorKind::Symbol);
            let is_here = |old: &CodeVersion| {
                self.current
                    .graph
                    .file(&old.location.path)
                    .is_none_or(|home| home == file)
                    || self.has_shape(file, old.fingerprints.shape)
            };
            baseline.code().is_some_and(is_here)
        })
    }

    fn add_anchor(
        &self,
        links: &mut FileAnchors,
        entry: &Entry,
        anchor: Option<Arc<Anchor>>,
        path: &Arc<str>,
    ) {
        let Some(anchor) = anchor else { return };
        let Some(target) = anchor.governed().iter().find(|it| it.path == *path) else {
            return;
        };
        let governing = |symbol| Governing {
            symbol,
            ..entry.governing(anchor.kind, path, 0)
        };
        match target.symbol.zip(target.name.as_deref()) {
            Some((lead, name)) => {
                let overloads = SymbolParts::named(self.current.graph.facts(lead.file), name)
                    .unwrap_or_default()
                    .definitions;
                let symbols = overloads
                    .into_iter()
                    .map(|index| SymbolId { index, ..lead });
                links
                    .symbols
                    .extend(symbols.chain([lead]).map(Some).map(governing));
            }
            None => links.file.push(governing(None)),
        }
        if anchor.drift_severity().is_some() {
            links.tracked.push(anchor);
        }
    }

    /// Sorts, and keeps each note's closest anchor for each `place`.
    fn closest_first(
        &self,
        mut found: Vec<Governing>,
        place: impl Fn(&Governing) -> Option<SymbolId>,
    ) -> Vec<Governing> {
        let catalog = &self.catalog;
        found.sort_by_cached_key(|it| (it.kind, Reverse(it.narrowness), catalog.rank(&it.note)));
        let mut seen = FxHashSet::default();
        found.retain(|it| seen.insert((Arc::as_ptr(&it.note), place(it))));
        found
    }
}

impl FileAnchors {
    fn add_file(&mut self, entry: &Arc<Entry>, kind: AnchorKind, path: &Arc<str>, narrowness: u32) {
        let narrowness = if kind == AnchorKind::Scope {
            narrowness
        } else {
            0
        };
        self.file.push(entry.governing(kind, path, narrowness));
        if kind.drift_severity(&entry.note).is_some() {
            let targets = vec![Target::of_file(path.clone())];
            self.tracked
                .push(Arc::new(entry.anchor(kind, Resolution::Found, targets)));
        }
    }
}

impl Entry {
    fn governing(&self, kind: AnchorKind, path: &Arc<str>, narrowness: u32) -> Governing {
        Governing {
            note: self.note.clone(),
            kind,
            anchor: self.key.clone(),
            in_prose: self.in_prose(),
            path: path.clone(),
            symbol: None,
            indirect: false,
            narrowness,
        }
    }
}
