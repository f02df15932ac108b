//! Resolves a note's anchors against the code.
//!
//! We never choose among candidates: a decision shown on the wrong function misleads more than one
//! not shown. What is not where the note says is handed to `follow`.

use std::sync::Arc;

use super::Anchors;
use crate::files::paths;
use crate::govern::catalog::{Entry, EntryId, Form};
use crate::govern::{Anchor, AnchorKind, Resolution, Target, packages};
use crate::graph::Symbol;
use crate::notes::Note;

/// A mention of more types than this is a common word.
const MAX_SHARED: usize = 3;

impl Anchors {
    /// A note's anchors in the order written, without the mentions that are only prose.
    pub(crate) fn of_note(&self, note: &Arc<Note>) -> Vec<Arc<Anchor>> {
        let entries = self.catalog.of_note(note);
        let mut anchors: Vec<_> = entries.filter_map(|id| self.anchor(id)).collect();
        anchors.sort_by_key(|anchor| anchor.written.span);
        anchors
    }

    /// `None` for a mention that is only prose.
    pub(in crate::govern) fn anchor(&self, id: EntryId) -> Option<Arc<Anchor>> {
        self.by_entry.get_or(id, || {
            let entry = &self.catalog.entries[id];
            let anchor = self.as_written(entry)?;
            let is_in_passing = self.is_in_passing(entry);
            match anchor.resolution {
                // What a note names only in passing is not worth a search of history.
                Resolution::Missing | Resolution::Ambiguous if is_in_passing => None,
                Resolution::Shared if is_in_passing => Some(anchor),
                Resolution::Missing if anchor.kind == AnchorKind::Package => Some(anchor),
                Resolution::Missing => self.follow(entry, anchor),
                Resolution::Pending if entry.in_prose() => None,
                Resolution::Ambiguous | Resolution::Shared if entry.in_prose() => {
                    self.as_first_meant(entry, anchor)
                }
                _ => Some(anchor),
            }
            .map(|anchor| {
                let is_in_passing = is_in_passing || self.is_disowned(&anchor);
                Arc::new(Anchor {
                    is_in_passing,
                    ..anchor
                })
            })
        })
    }

    /// What an entry names today, with no look at history.
    pub(super) fn as_written(&self, entry: &Arc<Entry>) -> Option<Anchor> {
        let files = || self.current.source.list();
        let (kind, targets) = match &entry.form {
            Form::Symbol | Form::SymbolMention => return Some(self.symbol_anchor(entry)),
            Form::Path(pattern) if pattern.is_one_file(&*self.current.source) => (
                AnchorKind::File,
                vec![Target::of_file(pattern.text().into())],
            ),
            Form::Path(pattern) => {
                let files = files();
                let mut matches = pattern.select(&files).peekable();
                let is_lost_file = pattern.is_plain() && matches.peek().is_none();
                let kept = matches.filter(|path| !entry.within.excludes(path));
                let kind = if is_lost_file {
                    AnchorKind::File
                } else {
                    AnchorKind::Scope
                };
                (kind, kept.cloned().map(Target::of_file).collect())
            }
            Form::Package => {
                let files = files();
                let users = self.files_using_package(entry, &files);
                (
                    AnchorKind::Package,
                    users.cloned().map(Target::of_file).collect(),
                )
            }
            Form::FileMention => match &self.mentioned_files(&entry.key)[..] {
                [] => (AnchorKind::Scope, Vec::new()),
                [path] => (AnchorKind::Scope, vec![Target::of_file(path.clone())]),
                _ => return None,
            },
        };
        let resolution = if targets.is_empty() {
            Resolution::Missing
        } else {
            Resolution::Found
        };
        Some(entry.anchor(kind, resolution, targets))
    }

    /// The source files that import an entry's package, and the manifests that declare it.
    fn files_using_package<'a>(
        &'a self,
        entry: &'a Entry,
        files: &'a [Arc<str>],
    ) -> impl Iterator<Item = &'a Arc<str>> {
        let (graph, name) = (&self.current.graph, packages::last_name(&entry.key));
        let spellings = [name.to_owned(), name.replace('-', "_")];
        let mut sources: Vec<_> = spellings
            .iter()
            .flat_map(|it| graph.files_that_may_import(it))
            .collect();
        sources.sort_unstable();
        sources.dedup();
        let sources = sources.into_iter().map(|it| &graph.source_file(it).path);
        let manifests = files.iter().filter(|it| packages::is_manifest(it));
        let all = sources.chain(manifests);
        all.filter(|path| self.packages_in(path)(&entry.key) && !entry.within.excludes(path))
    }

    /// Gives a test of whether a file imports or declares a package.
    pub(super) fn packages_in(&self, path: &str) -> impl Fn(&str) -> bool {
        let facts = self
            .current
            .graph
            .file(path)
            .map(|it| self.current.graph.facts(it));
        let imports = facts.map(|it| (packages::imports(it), it.language));
        let manifest = packages::is_manifest(path).then(|| self.current.source.read(path).ok());
        let manifest = manifest.flatten().unwrap_or_default();
        move |package| {
            manifest
                .lines()
                .any(|line| packages::declares(line, package))
                || (imports.as_ref())
                    .is_some_and(|(all, language)| packages::is_imported(all, package, *language))
        }
    }

    /// The file at this path, or else the files whose paths end with it.
    pub(super) fn mentioned_files(&self, written: &str) -> Vec<Arc<str>> {
        if self.current.source.contains(written) {
            return vec![written.into()];
        }
        let files = self.current.source.list();
        files
            .iter()
            .filter(|path| paths::ends_with(path, written))
            .cloned()
            .collect()
    }

    pub(super) fn files_named(&self, path: &str) -> Vec<Arc<str>> {
        let (name, files) = (paths::file_name(path), self.current.source.list());
        files
            .iter()
            .filter(|it| paths::ends_with(it, name))
            .cloned()
            .collect()
    }

    fn symbol_anchor(&self, entry: &Arc<Entry>) -> Anchor {
        let is_mention = entry.in_prose();
        let kind = if is_mention {
            AnchorKind::Mention
        } else {
            AnchorKind::Symbol
        };
        let groups = self.candidates(entry, &entry.key);
        let leads = || {
            groups
                .iter()
                .map(|group| Target::of_symbol(group[0]))
                .collect()
        };
        let are_types = groups.iter().all(|group| group[0].kind().is_type());
        let (resolution, targets) = match &groups[..] {
            [] if self.current.graph.is_complete() => (Resolution::Missing, Vec::new()),
            [] => (Resolution::Pending, Vec::new()),
            [group] => (Resolution::Found, self.targets_of(group, kind)),
            _ if is_mention && are_types && groups.len() <= MAX_SHARED => {
                (Resolution::Shared, leads())
            }
            _ => (Resolution::Ambiguous, leads()),
        };
        entry.anchor(kind, resolution, targets)
    }

    /// The different things that `written` may mean, each with all its overloads and parts.
    pub(super) fn candidates(&self, entry: &Entry, written: &str) -> Vec<Vec<Symbol<'_>>> {
        let graph = &self.current.graph;
        let mut ids = graph.find(written);
        if ids.is_empty() {
            ids = self.find_loosely(entry, written);
        }
        entry.candidates(ids.into_iter().map(|id| graph.symbol(id)).collect())
    }

    /// One target for each file that holds a part of the symbol, or a member of a type that is named
    /// in `symbols`.
    pub(super) fn targets_of(&self, group: &[Symbol<'_>], kind: AnchorKind) -> Vec<Target> {
        let lead = group[0];
        let mut targets: Vec<Target> = group.iter().copied().map(Target::of_symbol).collect();
        targets.dedup_by(|a, b| a.path == b.path);
        if kind != AnchorKind::Symbol || !lead.kind().is_type() {
            return targets;
        }
        let mut members = self.current.graph.members(lead.id);
        members.sort_unstable();
        for member in members.into_iter().map(|id| self.current.graph.symbol(id)) {
            if targets.iter().all(|target| &*target.path != member.path) {
                let qualified = member.qualified_name();
                let owner = qualified
                    .strip_suffix(member.name())
                    .and_then(|it| it.strip_suffix('.'));
                targets.extend(owner.map(|owner| Target {
                    name: Some(owner.to_owned()),
                    ..Target::of_symbol(member)
                }));
            }
        }
        targets
    }
}
