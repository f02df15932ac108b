//! Workspace-relative paths, and their safe translation to and from the disk's.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::ReadError;

/// Resolves `.`, `..` and backslashes. `None` if the path is absolute or climbs above the root,
/// which is itself the empty string.
pub(crate) fn normalize(path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) || path.contains('\0') || (cfg!(windows) && path.contains(':'))
    {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The folder that holds `path`; the root is the empty string.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The path of `name` in `folder`.
pub(crate) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// The folders around a path, from the nearest to the root, which is the empty string.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/')
        .map(|(end, _)| &path[..end])
        .chain([""])
}

/// Whether `path` is the file `scope`, or lies in that folder.
pub(crate) fn is_within(path: &str, scope: &str) -> bool {
    path == scope || is_under(path, scope)
}

/// Whether `end` is all of `path`, or its last folders and name.
pub(crate) fn ends_with(path: &str, end: &str) -> bool {
    let folder = path.strip_suffix(end);
    folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// Whether `path` lies at any depth below `folder`.
pub(crate) fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.starts_with('/'))
}

/// Where `path` really is under the canonical `root`, symlinks resolved. It need not exist.
/// Refuses whatever leads out of `root` or into `.git`.
pub(crate) fn safe_join(root: &Path, path: &str) -> Result<PathBuf, ReadError> {
    let real = resolve(&root.join(normalize(path).ok_or(ReadError::Outside)?))?;
    let inside = real.strip_prefix(root).map_err(|_| ReadError::Outside)?;
    if inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err(ReadError::Outside);
    }
    Ok(real)
}

/// The workspace path of an absolute path, which need not exist; `None` if it is outside `root`.
pub(crate) fn relative(root: &Path, absolute: &Path) -> Option<String> {
    let slashed = |inside: &Path| {
        let names = inside.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Some(names.collect::<Option<Vec<_>>>()?.join("/"))
    };
    (absolute.strip_prefix(root).ok().and_then(slashed))
        .or_else(|| slashed(resolve(absolute).ok()?.strip_prefix(root).ok()?))
}

/// Canonicalizes the part of `path` that exists and appends the rest.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (dunce::canonicalize(path), path.parent(), path.file_name()) {
        // A dangling symlink is not "missing": writing to it would land wherever it points.
        (Err(error), Some(folder), Some(name))
            if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() =>
        {
            Ok(resolve(folder)?.join(name))
        }
        (resolved, ..) => resolved,
    }
}
