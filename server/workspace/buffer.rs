//! An open buffer: its tree, its last good facts, and how it compares with the file on disk.

use std::sync::Arc;

use ropey::Rope;
use xxhash_rust::xxh3::Xxh3Default;

use super::Snapshot;
use super::extractor::Version;
use crate::files::{Edits, Overlay, ReadError, SOURCE_LIMIT, Source};
use crate::graph::SourceFile;
use crate::store::{content_hash, guarded};
use crate::syntax::{Language, Parsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SaveState {
    Saved,
    Unsaved,
    /// Not edited, but the disk has changed and the editor has yet to reload it.
    Behind,
    /// Edited, and the disk has changed too.
    Conflicted,
}

/// What a snapshot knows of a buffer.
#[derive(Clone)]
pub(super) struct BufferView {
    /// What the editor shows.
    pub rope: Rope,
    /// What the snapshot holds: the same, unless the buffer is half-typed.
    pub indexed: Arc<str>,
    pub is_half_typed: bool,
    pub state: SaveState,
}

pub(super) struct Buffer {
    path: Arc<str>,
    tree: Option<Parsed>,
    /// Digests of the file on disk: now, and when the buffer last agreed with it.
    on_disk: Option<u64>,
    origin: Option<u64>,
    /// The file has bytes that the editor decodes in some other way.
    is_lossy: bool,
    is_in_lfs: bool,
    pub view: BufferView,
    pub version: Version,
}

impl Buffer {
    pub(crate) fn open(path: Arc<str>, disk: &dyn Source) -> Self {
        let view = BufferView {
            rope: Rope::new(),
            indexed: "".into(),
            is_half_typed: false,
            state: SaveState::Saved,
        };
        let mut buffer = Self {
            path,
            tree: None,
            on_disk: None,
            origin: None,
            is_lossy: false,
            is_in_lfs: false,
            view,
            version: Version::NoCode,
        };
        buffer.look_at_disk(disk);
        buffer.origin = buffer.on_disk;
        buffer
    }

    pub(crate) fn look_at_disk(&mut self, disk: &dyn Source) {
        let file = disk.read_even_ignored(&self.path, SOURCE_LIMIT);
        self.is_in_lfs = matches!(file, Err(ReadError::InLfs));
        let file = file.ok();
        self.is_lossy = file.as_ref().is_some_and(|file| file.lossy);
        self.on_disk = file.map(|file| self.digest(&file.text));
    }

    pub(crate) fn is_on_disk(&self) -> bool {
        self.on_disk.is_some()
    }

    /// Takes `saved` as what the editor last wrote to the disk.
    pub(crate) fn mark_saved(&mut self, saved: &Rope) {
        self.origin = Some(self.digest(&String::from(saved)));
    }

    /// Whether the disk counts in its place: its file is in Git LFS, or it is not edited and its
    /// file has been moved or deleted.
    pub(crate) fn yields_to_disk(&self) -> bool {
        self.is_in_lfs || (self.view.state == SaveState::Behind && !self.is_on_disk())
    }

    /// Catches up with the editor's text.
    pub(crate) fn update(&mut self, rope: Rope) {
        let text: Arc<str> = String::from(&rope).into();
        let typed = Some(self.digest(&text));
        if typed == self.on_disk {
            self.origin = typed;
        }
        self.view.state = match (typed == self.origin, self.on_disk == self.origin) {
            (true, true) => SaveState::Saved,
            (false, true) => SaveState::Unsaved,
            (true, false) => SaveState::Behind,
            (false, false) => SaveState::Conflicted,
        };
        self.view.rope = rope;
        let is_indexed = text == self.view.indexed && !matches!(self.version, Version::NoCode);
        // Saved text is taken as it is, because grammars also reject some valid code.
        let tolerated = errors(&self.version).filter(|_| self.view.state != SaveState::Saved);
        let version = match is_indexed {
            true => Some(self.version.clone()),
            false => self.parse(&text, tolerated),
        };
        self.view.is_half_typed = version.is_none();
        if let Some(version) = version {
            self.view.indexed = text;
            self.version = version;
        }
    }

    /// Ignores what editors change on loading a file: the kind of line end, a missing last one,
    /// and bytes of another encoding.
    fn digest(&self, text: &str) -> u64 {
        let mut hasher = Xxh3Default::new();
        let mut add = |piece: &str| hasher.update(piece.as_bytes());
        let text = text.strip_suffix('\n').unwrap_or(text);
        if self.is_lossy {
            text.split(|char: char| char == '\r' || !char.is_ascii())
                .for_each(add);
        } else {
            let mut start = 0;
            for end in memchr::memchr_iter(b'\r', text.as_bytes()).chain([text.len()]) {
                add(&text[start..end]);
                start = end + 1;
            }
        }
        hasher.digest()
    }

    /// `None` for a text with more than `tolerated` syntax errors, whose facts are never extracted.
    fn parse(&mut self, text: &Arc<str>, tolerated: Option<u32>) -> Option<Version> {
        let Some(language) = Language::of_file(&self.path, text) else {
            return Some(Version::NoCode);
        };
        let tree = self.tree.take().filter(|it| it.language() == language);
        let parsed = guarded(|| {
            let mut tree = match tree {
                Some(tree) if tolerated.is_some() && tree.is_broken_by(text) => {
                    return Ok((tree, None));
                }
                Some(mut tree) => tree.update(text).map(|()| tree)?,
                None => Parsed::new(language, text)?,
            };
            let is_whole = tolerated.is_none_or(|most| tree.error_count() <= most);
            let facts = is_whole.then(|| tree.facts(text));
            Ok((tree, facts))
        });
        match parsed {
            Ok((tree, facts)) => {
                self.tree = Some(tree);
                let facts = Arc::new(facts?);
                let file = SourceFile::loaded(self.path.clone(), content_hash(text), facts);
                Some(Version::Code(Arc::new(file)))
            }
            Err(reason) => Some(Version::Skipped(reason)),
        }
    }
}

fn errors(version: &Version) -> Option<u32> {
    let Version::Code(file) = version else {
        return None;
    };
    Some(file.loaded_facts()?.syntax_errors)
}

impl Snapshot {
    /// The files that this snapshot has from an editor's buffer with unsaved changes.
    pub(crate) fn unsaved(&self) -> impl Iterator<Item = &Arc<str>> {
        let is_used = |buffer: &BufferView| {
            matches!(buffer.state, SaveState::Unsaved | SaveState::Conflicted)
        };
        self.buffers
            .iter()
            .filter(move |(_, buffer)| is_used(buffer))
            .map(|(path, _)| path)
    }

    /// Whether writing this file would go behind the back of an editor with unsaved changes to it.
    pub(crate) fn is_unsaved(&self, path: &str) -> bool {
        self.unsaved()
            .chain(&self.overruled)
            .any(|unsaved| **unsaved == *path)
    }

    /// The files with unsaved changes for which this snapshot has the disk, which changed too.
    pub(crate) fn overruled(&self) -> &[Arc<str>] {
        &self.overruled
    }

    /// Whether this snapshot has the buffer's last good text, because an edit brought a syntax
    /// error. Such text must never be confirmed.
    pub(crate) fn is_half_typed(&self, path: &str) -> bool {
        self.buffers
            .get(path)
            .is_some_and(|buffer| buffer.is_half_typed)
    }

    /// The snapshot for an agent, where the disk wins over each buffer that it has changed under.
    pub(super) fn for_agent(self: Arc<Self>) -> Arc<Self> {
        let mut buffers = (*self.buffers).clone();
        let is_outdated = |_: &_, buffer: &mut BufferView| {
            matches!(buffer.state, SaveState::Behind | SaveState::Conflicted)
        };
        let outdated: Vec<_> = buffers.extract_if(.., is_outdated).collect();
        if outdated.is_empty() {
            return self;
        }
        let edits: Edits = buffers
            .iter()
            .map(|(path, buffer)| (path.clone(), Some(buffer.indexed.clone())))
            .collect();
        let paths = outdated.iter().map(|(path, _)| path.clone()).collect();
        let mut snapshot = self.derive(
            self.checkout.clone(),
            Overlay::new(self.checkout.disk.clone(), edits),
            paths,
        );
        snapshot.buffers = Arc::new(buffers);
        let conflicted = outdated
            .into_iter()
            .filter(|(_, buffer)| buffer.state == SaveState::Conflicted);
        snapshot.overruled = conflicted.map(|(path, _)| path).collect();
        Arc::new(snapshot)
    }
}
