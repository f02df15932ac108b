//! Keeps track of what is on disk, and reads only the files whose stamps have changed.
//!
//! Its state is saved in the cache as one value, so a warm start costs one read, a `stat` for each
//! folder and source file, and no facts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::context::WorkspaceContext;
use super::extractor::Version;
use crate::files::git::ATTRIBUTES_FILE;
use crate::files::{CONFIG_PATH, Config, Disk, Git, Ignores, Listing, Source, Stamp, Text, paths};
use crate::govern;
use crate::graph::SourceFile;
use crate::notes::{NoteSet, Settings, is_page};
use crate::store::{Key, facts_key};
use crate::syntax::{Language, Summary};

/// A change to this few files is read at once, and kept in memory, whatever the [`Reading`].
const FEW: usize = 24;

/// What becomes of the files that are new or have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// They are read, and their facts stay in memory: for a question about to be asked.
    Keep,
    /// They are read into the cache, from which facts load on demand.
    Cache,
    /// If there are many, they stay pending: the graph is incomplete, and reads one when needed.
    Defer,
    /// As `Defer`, but each is hashed, and those that may cite a note or waive a rule are read.
    Skim,
}

#[derive(Clone)]
struct Entry {
    stamp: Stamp,
    version: Version,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    listing: Arc<Listing>,
    attributes: Vec<Stamp>,
    code: Vec<(Arc<str>, Stamp, SavedVersion)>,
}

#[derive(Serialize, Deserialize)]
enum SavedVersion {
    Code(Language, [u8; 32], Arc<Summary>),
    Skimmed(Language, [u8; 32]),
    Skipped(Arc<str>),
}

pub(super) struct Scanner {
    context: Arc<WorkspaceContext>,
    /// A server must also notice changes to files that are not code.
    tracks_every_file: bool,
    listing: Arc<Listing>,
    /// The stamps of the `.gitattributes` files, which say what is read as an LFS pointer.
    attributes: Vec<Stamp>,
    entries: BTreeMap<Arc<str>, Entry>,
    is_saved: bool,
    has_scanned: bool,
    pub config: Arc<Config>,
    pub disk: Arc<Disk>,
}

impl Scanner {
    /// Starts from what the cache remembers. Scan before believing it.
    pub(crate) fn restore(context: Arc<WorkspaceContext>, tracks_every_file: bool) -> Self {
        let disk = context.disk.lock().clone();
        let saved: Saved = thread::scope(|scope| {
            // Git reads its config while the cache is read.
            scope.spawn(|| disk.git_problem());
            let saved = context.store.get(saved_key(&context));
            saved.unwrap_or_default()
        });
        let entries = saved.code.into_iter().map(|(path, stamp, version)| {
            let version = match version {
                SavedVersion::Skipped(reason) => Version::Skipped(reason),
                SavedVersion::Skimmed(language, hash) => {
                    Version::Code(Arc::new(SourceFile::skimmed(path.clone(), language, hash)))
                }
                SavedVersion::Code(language, hash, summary) => Version::Code(Arc::new(
                    SourceFile::summarised(path.clone(), language, hash, summary),
                )),
            };
            (path, Entry { stamp, version })
        });
        Self {
            disk,
            has_scanned: false,
            config: Arc::default(),
            listing: saved.listing,
            attributes: saved.attributes,
            entries: entries.collect(),
            is_saved: true,
            tracks_every_file,
            context,
        }
    }

    pub(crate) fn git(&self) -> Option<&Arc<Git>> {
        self.disk.ignores().git()
    }

    pub(crate) fn listing(&self) -> &Listing {
        &self.listing
    }

    pub(crate) fn version(&self, path: &str) -> Version {
        self.entries
            .get(path)
            .map_or(Version::NoCode, |entry| entry.version.clone())
    }

    pub(crate) fn versions(&self) -> impl Iterator<Item = (&Arc<str>, &Version)> {
        self.entries
            .iter()
            .map(|(path, entry)| (path, &entry.version))
    }

    /// Walks the whole workspace, and returns the paths that were added, changed or removed.
    pub(crate) fn scan(&mut self) -> Vec<Arc<str>> {
        let _span = tracing::debug_span!("scan", root = ?self.context.root).entered();
        // While a server is up, `git init` may be run, and git's config or attributes may change.
        let is_first = !std::mem::replace(&mut self.has_scanned, true);
        let git = (self.git()).filter(|git| is_first || git.has_current_settings());
        self.list_files(git.cloned());
        let files = self.disk.list();
        let attributes = files.iter().filter(|path| path.ends_with(ATTRIBUTES_FILE));
        let attributes: Vec<_> = attributes.map(|path| self.disk.stamp(path)).collect();
        if attributes != self.attributes || attributes.contains(&Stamp::UNKNOWN) {
            if !is_first {
                self.list_files(None);
            }
            self.attributes = attributes;
            self.is_saved = false;
            for entry in self.entries.values_mut() {
                entry.stamp = Stamp::UNKNOWN;
            }
        }

        let mut listed = files.iter().peekable();
        let is_gone = |path: &Arc<str>, _: &mut Entry| {
            while listed.next_if(|file| *file < path).is_some() {}
            listed.peek() != Some(&path)
        };
        let mut changed: Vec<_> = self
            .entries
            .extract_if(.., is_gone)
            .map(|(path, _)| path)
            .collect();
        let is_tracked = |path: &&Arc<str>| self.tracks_every_file || Language::may_claim(path);
        let tracked: Vec<_> = files.iter().filter(is_tracked).cloned().collect();
        changed.extend(self.restamp(&tracked));
        changed
    }

    /// Like [`Self::scan`], given that nothing but `touched` can have changed.
    pub(crate) fn scan_only(&mut self, touched: &[Arc<str>]) -> Vec<Arc<str>> {
        if touched.iter().any(|path| self.may_change_listing(path)) {
            return self.scan();
        }
        let listed: Vec<_> = touched
            .iter()
            .filter(|path| self.disk.contains(path))
            .cloned()
            .collect();
        self.restamp(&listed)
    }

    /// Has `path` read again at the next scan, whatever its stamp.
    pub(crate) fn mark_changed(&mut self, path: &str) {
        if let Some(entry) = self.entries.get_mut(path) {
            entry.stamp = Stamp::UNKNOWN;
        }
    }

    /// Reads the pending files, and returns their paths.
    pub(crate) fn read_pending(&mut self, reading: Reading) -> Vec<Arc<str>> {
        let wants_all = matches!(reading, Reading::Keep | Reading::Cache);
        let is_pending = |version: &Version| {
            matches!(version, Version::Code(file)
                if file.is_unseen() || (wants_all && file.summary.is_none()))
        };
        let pending = self.versions().filter(|(_, version)| is_pending(version));
        let pending: Vec<_> = pending.map(|(path, _)| path.clone()).collect();
        let reading = if pending.len() <= FEW {
            Reading::Keep
        } else {
            reading
        };
        if reading == Reading::Defer || pending.is_empty() {
            return Vec::new();
        }
        let _span = tracing::debug_span!("index", files = pending.len()).entered();
        self.is_saved = false;
        let read = read_in_parallel(&self.context, pending, reading);
        for (path, version) in &read {
            self.entries
                .entry(path.clone())
                .and_modify(|entry| entry.version = version.clone());
        }
        read.into_iter().map(|(path, _)| path).collect()
    }

    /// Writes the scanner's state, and all else that is unwritten, to the cache.
    pub(crate) fn save(&mut self) {
        let store = &self.context.store;
        if !std::mem::replace(&mut self.is_saved, true) {
            let code: Vec<_> = self.entries.iter().filter_map(saved_entry).collect();
            let (key, count) = (saved_key(&self.context), code.len());
            store.put(
                key,
                &Saved {
                    listing: self.listing.clone(),
                    attributes: self.attributes.clone(),
                    code,
                },
            );
            let facts = self.versions().filter_map(|(_, version)| match version {
                Version::Code(file) => Some(facts_key(file.language, &file.hash)),
                Version::Skipped(_) | Version::NoCode => None,
            });
            store.prune(count, || facts.chain([key]).collect());
        }
        store.flush();
    }

    /// Reads the config, and walks the folders under it. With no `git`, looks for the repository.
    fn list_files(&mut self, git: Option<Arc<Git>>) {
        let root = &self.context.root;
        let git = git.or_else(|| Git::discover(root).map(Arc::new));
        let unlisted = Disk::unlisted(Ignores::new(root, git.clone(), &[]));
        self.config = Arc::new(Config::load(&unlisted));
        // The notes say which nested workspaces to enter, and entering one may reveal another.
        let (mut entered, mut tried) = (self.listing.entered.clone(), Vec::new());
        while !tried.contains(&entered) {
            tried.push(entered.clone());
            let ignores = Ignores::new(root, git.clone(), &self.config.exclude).entering(entered);
            let listing = self.listing.refreshed(&ignores);
            if listing != *self.listing {
                self.listing = Arc::new(listing);
                self.is_saved = false;
            }
            *self.context.unread_folders.lock() = self.listing.failures(&ignores);
            self.disk = Arc::new(Disk::listed(ignores, &self.listing));
            entered = self.workspaces_under_rules();
        }
        *self.context.disk.lock() = self.disk.clone();
    }

    fn workspaces_under_rules(&self) -> Vec<Arc<str>> {
        if self.disk.nested_workspaces().is_empty() {
            return Vec::new();
        }
        let settings = Settings::new(&self.context.root, &self.config.notes, &self.config.shared);
        let notes = NoteSet::load_through(&self.context.store, &*self.disk, &settings);
        govern::workspaces_under_rules(&notes, &*self.disk)
    }

    fn may_change_listing(&self, path: &str) -> bool {
        if path == CONFIG_PATH
            || (!self.disk.nested_workspaces().is_empty() && is_page(path))
            || Ignores::affects_neighbours(paths::file_name(path))
            || self.listing.has_folder(path)
        {
            return true;
        }
        match self.context.root.join(path).symlink_metadata() {
            Ok(found) if found.is_dir() => true,
            Ok(found) if found.is_file() => !self.disk.contains(path) && !self.disk.hides(path),
            _ => self.disk.contains(path),
        }
    }

    /// Marks as pending those of the listed `files` whose stamps differ, and returns them.
    fn restamp(&mut self, files: &[Arc<str>]) -> Vec<Arc<str>> {
        let stamps = files
            .par_iter()
            .with_min_len(256)
            .map(|path| (path, self.disk.stamp(path)));
        let is_same = |path: &str, stamp: Stamp| {
            self.entries.get(path).is_some_and(|entry| {
                // What git could not give may have been fetched since.
                let is_retried =
                    matches!(entry.version, Version::Skipped(_)) && self.disk.is_sparse(path);
                stamp.matches(entry.stamp) && !is_retried
            })
        };
        let changed: Vec<_> = stamps
            .filter(|(path, stamp)| !is_same(path, *stamp))
            .collect();
        for &(path, stamp) in &changed {
            let pending = language_on_disk(&self.disk, path)
                .map(|language| SourceFile::pending(path.clone(), language));
            self.is_saved &= pending.is_none();
            let version = pending.map_or(Version::NoCode, |file| Version::Code(Arc::new(file)));
            self.entries.insert(path.clone(), Entry { stamp, version });
        }
        changed.into_iter().map(|(path, _)| path.clone()).collect()
    }
}

/// Reads no more of a file than could be its `#!` line.
fn language_on_disk(disk: &Disk, path: &str) -> Option<Language> {
    let start = match Language::of_path(path).is_none() && Language::may_claim(path) {
        true => disk.read_start(path, 256).ok()?,
        false => Vec::new(),
    };
    Language::of_file(path, &Text::decode(&start).ok()?.text)
}

fn saved_key(context: &WorkspaceContext) -> Key {
    Key::new("scan", &[context.root.as_os_str().as_encoded_bytes()])
}

fn saved_entry((path, entry): (&Arc<str>, &Entry)) -> Option<(Arc<str>, Stamp, SavedVersion)> {
    let version = match &entry.version {
        Version::Code(file) if file.is_unseen() => return None,
        Version::Code(file) => match file.summary.clone() {
            Some(summary) => SavedVersion::Code(file.language, file.hash, summary),
            None => SavedVersion::Skimmed(file.language, file.hash),
        },
        Version::Skipped(reason) => SavedVersion::Skipped(reason.clone()),
        Version::NoCode => return None,
    };
    Some((path.clone(), entry.stamp, version))
}

/// Uses threads of its own, so that a question asked meanwhile finds the shared pool free.
fn read_in_parallel(
    context: &WorkspaceContext,
    mut files: Vec<Arc<str>>,
    reading: Reading,
) -> Vec<(Arc<str>, Version)> {
    if files.len() > 1 && reading != Reading::Skim {
        // Largest first, so that no thread is left alone with a large file at the end.
        files.sort_by_cached_key(|path| {
            Reverse(
                context
                    .root
                    .join(&**path)
                    .metadata()
                    .map_or(0, |file| file.len()),
            )
        });
    }
    context.files_read.store(0, Relaxed);
    context.files_to_read.store(files.len(), Relaxed);
    let next = AtomicUsize::new(0);
    let work = || {
        let mut read = Vec::new();
        while let Some(path) = files
            .get(next.fetch_add(1, Relaxed))
            .filter(|_| !context.is_closing.load(Relaxed))
        {
            let version = context.version_on_disk(path, reading);
            read.push((
                path.clone(),
                if reading == Reading::Cache {
                    unloaded(version)
                } else {
                    version
                },
            ));
            context.files_read.fetch_add(1, Relaxed);
        }
        read
    };
    thread::scope(|scope| {
        let threads = thread::available_parallelism()
            .map_or(1, usize::from)
            .min(files.len());
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(super::STACK_BYTES)
                .spawn_scoped(scope, work)
                .ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut read = work();
        read.extend(
            helpers
                .into_iter()
                .flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))),
        );
        read
    })
}

fn unloaded(version: Version) -> Version {
    if let Version::Code(file) = &version
        && let Some(summary) = file.summary.clone()
    {
        return Version::Code(Arc::new(SourceFile::summarised(
            file.path.clone(),
            file.language,
            file.hash,
            summary,
        )));
    }
    version
}
