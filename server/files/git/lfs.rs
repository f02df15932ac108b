//! Reads a file in Git LFS as its pointer, the one form of it that every clone has.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Git;
use super::process::Process;
use crate::files::{Disk, NOTE_LIMIT, ReadError, Stamp, paths};

const VERSION_LINE: &str = "version https://git-lfs.github.com/spec/v1";
const MAX_POINTER_BYTES: usize = 1024;
pub(crate) const ATTRIBUTES_FILE: &str = ".gitattributes";

#[derive(Default)]
pub(super) struct Lfs {
    /// Whether any attributes that hold in a folder mention LFS. If none do, git is not asked.
    folders: Mutex<FxHashMap<String, bool>>,
    /// A long-lived `git check-attr`.
    checker: Mutex<Option<Process>>,
    pointers: Mutex<FxHashMap<String, (Stamp, Vec<u8>)>>,
}

pub(crate) fn is_pointer(bytes: &[u8]) -> bool {
    bytes.len() < MAX_POINTER_BYTES
        && bytes.starts_with(VERSION_LINE.as_bytes())
        && memchr::memmem::find(bytes, b"\noid sha256:").is_some()
}

impl Git {
    /// The pointer of the file that is at `location` on disk, if `path` is in LFS.
    pub(crate) fn lfs_pointer(
        &self,
        path: &str,
        location: &Path,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        if !self.is_in_lfs(path)? || !location.is_file() {
            return Ok(None);
        }
        let stamp = Stamp::of(location);
        let known = self.lfs.pointers.lock().get(path).cloned();
        if let Some((_, pointer)) = known.filter(|(old, _)| stamp.matches(*old)) {
            return Ok(Some(pointer));
        }
        let pointer = pointer_to(File::open(location)?)?;
        let known = (stamp, pointer.clone());
        self.lfs.pointers.lock().insert(path.to_owned(), known);
        Ok(Some(pointer))
    }

    /// A blob of `path`; as a pointer if the file has been put in LFS since, or was never converted.
    pub(super) fn as_stored(&self, path: &str, blob: Vec<u8>) -> Result<Vec<u8>, ReadError> {
        if is_pointer(&blob) || !self.is_in_lfs(path)? {
            return Ok(blob);
        }
        Ok(pointer_to(blob.as_slice())?)
    }

    fn is_in_lfs(&self, path: &str) -> Result<bool, ReadError> {
        if !self.mentions_lfs(paths::parent(path)) || !self.settings().is_usable {
            return Ok(false);
        }
        let mut slot = self.lfs.checker.lock();
        let start = || self.spawn(["check-attr", "--stdin", "-z", "filter"]);
        let mut checker = slot.take().map_or_else(start, Ok)?;
        checker.ask(format!("{path}\0").as_bytes())?;
        // The answer is the path, the attribute and its value.
        let Some(value) = (&mut checker.output).split(0).nth(2).transpose()? else {
            checker.finish()?;
            return Err(ReadError::Io("git gave no attributes for it".to_owned()));
        };
        *slot = Some(checker);
        Ok(value == b"lfs")
    }

    fn mentions_lfs(&self, folder: &str) -> bool {
        if let Some(&known) = self.lfs.folders.lock().get(folder) {
            return known;
        }
        let mentions = |file: &Path| match Disk::read_file(file, NOTE_LIMIT) {
            Ok(text) => memchr::memmem::find(&text, b"filter=lfs").is_some(),
            Err(error) => error != ReadError::NotFound,
        };
        let own = paths::child(folder, ATTRIBUTES_FILE);
        let is_inherited = if folder.is_empty() {
            let above = self.root.ancestors().skip(1);
            let above = above.take_while(|above| above.starts_with(&self.top));
            let files = above.map(|above| above.join(ATTRIBUTES_FILE));
            (files.chain([self.common_dir.join("info/attributes")])).any(|file| mentions(&file))
        } else {
            self.mentions_lfs(paths::parent(folder))
        };
        let is_off_disk = || (self.sparse_files()).is_ok_and(|files| files.contains_key(&*own));
        let found = is_inherited || mentions(&self.root.join(&own)) || is_off_disk();
        self.lfs.folders.lock().insert(folder.to_owned(), found);
        found
    }
}

/// What the LFS filter would store for this content. A pointer and an empty file stay as they are.
fn pointer_to(mut content: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    (content.by_ref().take(MAX_POINTER_BYTES as u64)).read_to_end(&mut start)?;
    if start.is_empty() || is_pointer(&start) {
        return Ok(start);
    }
    let (mut hasher, mut size) = (Sha256::new(), 0);
    let mut content = BufReader::with_capacity(1 << 16, start.as_slice().chain(content));
    while let chunk @ [_, ..] = content.fill_buf()? {
        let length = chunk.len();
        hasher.update(chunk);
        size += length as u64;
        content.consume(length);
    }
    let oid = super::hexadecimal(&hasher.finalize());
    Ok(format!("{VERSION_LINE}\noid sha256:{oid}\nsize {size}\n").into_bytes())
}
