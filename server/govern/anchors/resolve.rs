//! Resolves a note's anchors against the code.
//!
//! We never choose among candidates: a decision shown on the wrong function misleads more than one
//! not shown. What is not where the note says is handed to `follow`.

use std::sync::Arc;

use super::catalog::{Address, Entry, EntryId, Form};
use crate::files::paths;
use crate::govern::{Anchor, AnchorKind, Governance, Resolution, Target};
use crate::graph::{Symbol, SymbolId};
use crate::notes::Note;
use crate::syntax::{Kind, Modifiers};

/// A mention of more types than this is a common word.
const MAX_SHARED: usize = 3;

impl Governance {
    /// A note's anchors in the order written, without the mentions that are only prose.
    pub(crate) fn anchors(&self, note: &Arc<Note>) -> Vec<Arc<Anchor>> {
        let entries = self.catalog().of_note(note);
        let mut anchors: Vec<_> = entries.filter_map(|id| self.anchor(id)).collect();
        anchors.sort_by_key(|anchor| anchor.written.span);
        anchors
    }

    /// `None` for a mention that is only prose.
    pub(in crate::govern) fn anchor(&self, id: EntryId) -> Option<Arc<Anchor>> {
        self.known.anchors.get_or(id, || {
            let entry = &self.catalog().entries[id];
            let anchor = self.as_written(entry)?;
            match anchor.resolution {
                Resolution::Missing => self.follow(entry, anchor),
                Resolution::Pending if entry.in_prose() => None,
                Resolution::Ambiguous | Resolution::Shared if entry.in_prose() => {
                    self.as_first_meant(entry, anchor)
                }
                _ => Some(anchor),
            }
            .map(Arc::new)
        })
    }

    /// What an entry names today, with no look at history.
    pub(super) fn as_written(&self, entry: &Entry) -> Option<Anchor> {
        let files = || self.source().list();
        let (kind, targets) = match &entry.form {
            Form::Symbol | Form::SymbolMention => return Some(self.symbol_anchor(entry)),
            Form::Path(pattern) if pattern.is_one_file(self.source()) => (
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

    /// The file at this path, or else the files whose paths end with it.
    pub(super) fn mentioned_files(&self, written: &str) -> Vec<Arc<str>> {
        if self.source().contains(written) {
            return vec![written.into()];
        }
        let files = self.source().list();
        files
            .iter()
            .filter(|path| ends_with_path(path, written))
            .cloned()
            .collect()
    }

    pub(super) fn files_named(&self, path: &str) -> Vec<Arc<str>> {
        let (name, files) = (paths::file_name(path), self.source().list());
        files
            .iter()
            .filter(|it| ends_with_path(it, name))
            .cloned()
            .collect()
    }

    fn symbol_anchor(&self, entry: &Entry) -> Anchor {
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
            [] if self.graph().is_complete() => (Resolution::Missing, Vec::new()),
            [] => (Resolution::Pending, Vec::new()),
            [group] => (Resolution::Found, self.targets_of(group, kind)),
            _ if is_mention && are_types && groups.len() <= MAX_SHARED => {
                (Resolution::Shared, leads())
            }
            _ => (Resolution::Ambiguous, leads()),
        };
        entry.anchor(kind, resolution, targets)
    }

    /// Like `Graph::find`, but also takes Javadoc's `Class#method`, and only the end of a path.
    pub(in crate::govern) fn find(&self, written: &str) -> Vec<SymbolId> {
        let graph = self.graph();
        let address = Address::parse(written);
        match address.path {
            Some(path) if graph.file(path).is_some() => graph.find(written),
            Some(end) => {
                let mut found = graph.find(address.name);
                found.retain(|it| ends_with_path(graph.path(it.file), end));
                found
            }
            None => graph.find(&written.replace('#', ".")),
        }
    }

    /// The different things that `written` may mean, each with all its overloads and parts.
    pub(super) fn candidates(&self, entry: &Entry, written: &str) -> Vec<Vec<Symbol<'_>>> {
        let graph = self.graph();
        let mut ids = self.find(written);
        if ids.is_empty() {
            ids = self.find_loosely(entry, written);
        }
        let mut found: Vec<_> = ids.into_iter().map(|id| graph.symbol(id)).collect();
        let is_local = |it: &Symbol| it.definition.modifiers.has(Modifiers::LOCAL);
        if entry.in_prose() {
            found.retain(|it| !is_local(it) && it.kind() != Kind::Module);
        }
        prefer(&mut found, |it| !is_local(it));

        let mut groups = Symbol::by_overloads(found);
        prefer(&mut groups, |group| {
            group.iter().any(|it| entry.within.contains(it.path))
        });

        if entry.in_prose() {
            prefer(&mut groups, |group| !group[0].is_test_code());
        }
        groups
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
        let mut members = self.graph().members(lead.id);
        members.sort_unstable();
        for member in members.into_iter().map(|id| self.graph().symbol(id)) {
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

impl Entry {
    pub(crate) fn anchor(
        &self,
        kind: AnchorKind,
        resolution: Resolution,
        targets: Vec<Target>,
    ) -> Anchor {
        Anchor {
            note: self.note.clone(),
            kind,
            written: self.written.clone(),
            in_prose: self.in_prose(),
            resolution,
            targets,
            rivals: Vec::new(),
        }
    }
}

pub(crate) fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end)
        .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// Keeps only the preferred items, if there are any.
pub(crate) fn prefer<T>(items: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if items.len() > 1 && items.iter().any(&is_preferred) {
        items.retain(is_preferred);
    }
}
