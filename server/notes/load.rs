//! Reads the notes of a workspace from a `Source`, and keeps them in step with it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::cache;
use super::discover::{self, Settings};
use super::layout::{DECISIONS_FOLDER, FileRole, Layout, NOTES_FOLDER};
use super::model::{Note, Problem};
use super::paths::{is_external, within};
use super::read;
use super::series::Samples;
use super::set::NoteSet;
use super::shape::{Likeness, likeness};
use crate::files::paths::is_within;
use crate::files::{Disk, NOTE_LIMIT, ReadError, Source, Text};
use crate::store::Store;

/// Folders that hold notes even where git ignores them.
pub(crate) const KEPT_FOLDERS: &[&str] = &[
    DECISIONS_FOLDER,
    NOTES_FOLDER,
    "docs/adr",
    "doc/adr",
    ".archgate/adrs",
];

/// What a set was discovered from, to tell when that must be done again.
#[derive(Debug, Default)]
pub(super) struct Origin {
    files: Arc<[Arc<str>]>,
    settings: Settings,
    samples: Samples,
}

impl NoteSet {
    /// Finds and reads every note. One that cannot be read is there too, with its problem.
    pub fn load(source: &dyn Source, settings: &Settings) -> Self {
        Self::default().reloaded(source, settings)
    }

    /// Like `load`, but parses only the notes that `store` does not have as they are.
    pub(crate) fn load_through(store: &Store, source: &dyn Source, settings: &Settings) -> Self {
        let mut stored = None;
        let set = Self::read(source, settings, |layout| {
            let files = cache::read(store, layout);
            stored
                .insert(Self::new(layout.clone(), files, Arc::default()))
                .clone()
        });
        if !stored.is_some_and(|it| it.is_same(&set)) {
            cache::write(store, set.layout(), &set.files);
        }
        set
    }

    /// The set after these files were written, created or deleted. Other paths may be among them.
    ///
    /// When no note changed, the result `is_same` as this set.
    pub fn updated<'a>(
        &self,
        source: &dyn Source,
        changed: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let changed: Vec<&str> = changed.into_iter().collect();
        let mut set = self.clone();
        let files = source.list();
        let is_relisted = !Arc::ptr_eq(&files, &self.origin.files) && files != self.origin.files;
        let moves_folders =
            |path: &&str| discover::is_marker(path) || self.origin.samples.contains_key(*path);
        if is_relisted || changed.iter().any(moves_folders) {
            let (settings, mut samples) =
                (self.origin.settings.clone(), self.origin.samples.clone());
            for path in &changed {
                samples.remove(*path);
            }
            if discover::layout(source, &files, &settings, &mut samples) != *self.layout() {
                return self.reloaded(source, &settings);
            }
            set.origin = Arc::new(Origin {
                files,
                settings,
                samples,
            });
        }
        for path in changed
            .into_iter()
            .filter(|path| self.layout().role(path).is_some())
        {
            let notes = self.read_file(source, self.layout(), path);
            if notes.as_deref() != self.files.get(path).map(|notes| &**notes) {
                set.replace_file(path, notes);
            }
        }
        set
    }

    /// Reads every file again, but parses only those that differ. No watcher covers the folders
    /// outside the workspace, so this is how their changes are seen.
    pub fn reloaded(&self, source: &dyn Source, settings: &Settings) -> Self {
        Self::read(source, settings, |layout| match layout == self.layout() {
            true => self.clone(),
            false => Self::default(),
        })
    }

    /// `earlier` gives the notes that were last read under a layout.
    fn read(
        source: &dyn Source,
        settings: &Settings,
        earlier: impl FnOnce(&Layout) -> Self,
    ) -> Self {
        let files = source.list();
        let mut samples = Samples::new();
        let layout = discover::layout(source, &files, settings, &mut samples);
        let earlier = earlier(&layout);
        let paths = note_paths(source, &files, &layout, settings);
        let read = paths.into_par_iter().filter_map(|path| {
            let notes = earlier.read_file(source, &layout, &path)?;
            Some((path.into(), notes))
        });
        let notes = read.collect();
        let origin = Arc::new(Origin {
            files,
            settings: settings.clone(),
            samples,
        });
        if notes == *earlier.files && layout == *earlier.layout() {
            return Self { origin, ..earlier };
        }
        Self::new(layout, notes, origin)
    }

    /// `reloaded`, under the settings that the set was loaded with.
    pub fn refreshed(&self, source: &dyn Source) -> Self {
        self.reloaded(source, &self.origin.settings)
    }

    /// The folders that hold notes whether or not the walk enters them.
    pub(crate) fn named_folders(&self) -> Vec<String> {
        self.origin.settings.named_folders()
    }

    /// The set as it would be if a file had this text.
    pub fn with_text(&self, path: &str, text: &str) -> Self {
        let mut set = self.clone();
        let notes = self.parse(path, text).into_iter().map(Arc::new);
        set.replace_file(path, Some(notes.collect()));
        set
    }

    /// The text of a file in a note folder, which may lie outside the workspace.
    pub fn text_of(&self, source: &dyn Source, path: &str) -> Result<Text, ReadError> {
        text_of(source, self.layout(), path)
    }

    /// The notes of a file, shared with this set if the text is the same. `None` if there is no file.
    fn read_file(
        &self,
        source: &dyn Source,
        layout: &Layout,
        path: &str,
    ) -> Option<Arc<[Arc<Note>]>> {
        let home = layout.home_of(path);
        let notes = match text_of(source, layout, path) {
            Err(ReadError::NotFound) => return None,
            _ if layout.role(path) == Some(FileRole::Raw) => Vec::new(),
            Err(cause) => vec![read::unreadable(
                path,
                home,
                format!("cannot be read: {cause}"),
            )],
            Ok(text) => {
                let is_known = |notes: &&Arc<[Arc<Note>]>| {
                    notes.first().is_some_and(|it| {
                        it.problems.is_empty() && it.text == text.text && !text.lossy
                    })
                };
                if let Some(known) = self.files.get(path).filter(is_known) {
                    return Some(known.clone());
                }
                let mut notes = read::parse(path, &text.text, home);
                if text.lossy {
                    report_stray_bytes(&mut notes);
                }
                notes
            }
        };
        Some(notes.into_iter().map(Arc::new).collect())
    }
}

fn note_paths(
    source: &dyn Source,
    files: &[Arc<str>],
    layout: &Layout,
    settings: &Settings,
) -> BTreeSet<String> {
    let homes = layout.homes().iter().map(|home| home.folder.as_str());
    // The walk does not enter a submodule, so a pattern that leads into one would match nothing.
    let clones = source.nested_clones();
    let in_clones = settings.folders.iter().map(String::as_str);
    let in_clones = in_clones.filter(|folder| clones.iter().any(|it| is_within(folder, &it.0)));
    let folders: BTreeSet<_> = homes
        .chain(in_clones)
        .chain(KEPT_FOLDERS.iter().copied())
        .collect();
    // The root's ignored files are builds and dependencies, not notes.
    let folders = folders.into_iter().filter(|it| !it.is_empty());
    let listed = folders.flat_map(|folder| discover::files_under(source, folder));
    let mut paths: BTreeSet<_> = listed.map(|path| path.to_string()).collect();
    paths.retain(|path| layout.role(path).is_some());
    paths.extend(
        files
            .iter()
            .filter(|path| layout.role(path).is_some())
            .map(|path| path.to_string()),
    );
    paths
}

fn text_of(source: &dyn Source, layout: &Layout, path: &str) -> Result<Text, ReadError> {
    if !is_external(path) {
        return source.read_even_ignored(path, NOTE_LIMIT);
    }
    let folder = &layout.home_of(path).folder;
    let inner = within(path, folder).ok_or(ReadError::Outside)?;
    let location = crate::files::paths::safe_join(Path::new(folder), inner)?;
    if location.extension() != Path::new(path).extension() {
        return Err(ReadError::Outside);
    }
    Text::decode(&Disk::read_file(&location, NOTE_LIMIT)?)
}

fn report_stray_bytes(notes: &mut [Note]) {
    for note in notes {
        note.read_only = true;
        // In a record that only has words, a name in another encoding does no harm.
        let declares = note
            .all_symbols()
            .chain(note.all_applies_to())
            .next()
            .is_some()
            || !note.invariants.is_empty();
        if !declares && likeness(note) >= Likeness::Likely {
            continue;
        }
        let Some(at) = note.slice(note.span).find(char::REPLACEMENT_CHARACTER) else {
            continue;
        };
        let at = note.span.start as usize + at;
        note.problems.push(Problem {
            span: (at..at + char::REPLACEMENT_CHARACTER.len_utf8()).into(),
            line: note.text[..at].matches('\n').count() as u32 + 1,
            message: "holds bytes that are not UTF-8; save it as UTF-8".to_owned(),
            replacement: None,
        });
    }
}
