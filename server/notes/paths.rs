//! Arithmetic on the `/`-separated paths that notes live at and link to. No I/O.

use super::names::series_prefix;
use super::read::markup::is_page;
use crate::files::paths::{child, file_name, normalize, parent};
use crate::text::is_in_any_case;

/// A note's name: that of its file without the extension, or of the folder that is its own.
pub(super) fn stem(path: &str) -> &str {
    file_name(if has_own_folder(path) {
        parent(path)
    } else {
        without_extension(path)
    })
}

/// A page's path without its extension. Any other name stays whole.
pub(super) fn without_extension(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|_| is_page(path))
        .map_or(path, |(rest, _)| rest)
}

/// Whether a page is the main one of a folder for one record, as `0007-x/README.md` is.
pub(super) fn has_own_folder(path: &str) -> bool {
    let folder = file_name(parent(path));
    let is_main = |(stem, _): (&str, &str)| {
        stem == folder || is_in_any_case("readme index _index adr decision", stem)
    };
    file_name(path).rsplit_once('.').is_some_and(is_main)
        && is_page(path)
        && series_prefix(folder).is_some()
}

/// The folder that holds a note and its neighbours.
pub(super) fn collection_of(path: &str) -> &str {
    if has_own_folder(path) {
        parent(parent(path))
    } else {
        parent(path)
    }
}

/// The rest of a path that lies in a folder; `""` is the workspace root.
pub(super) fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return (!is_external(path)).then_some(path);
    }
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub(super) fn is_under(path: &str, folder: &str) -> bool {
    within(path, folder).is_some()
}

pub(super) fn is_external(path: &str) -> bool {
    std::path::Path::new(path).is_absolute()
}

/// Follows `relative` from a folder. `None` when it climbs out of the workspace.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let path = normalize(child(folder, relative).trim_start_matches('/'))?;
    Some(if folder.starts_with('/') {
        format!("/{path}")
    } else {
        path
    })
}

/// The target of a Markdown link from the file `from` to the file `to`.
pub(crate) fn link_between(from: &str, to: &str) -> String {
    let mut base = parent(from);
    let mut link = String::new();
    while !base.is_empty() && !is_under(to, base) {
        base = parent(base);
        link.push_str("../");
    }
    for character in within(to, base).unwrap_or(to).chars() {
        match character {
            ' ' | '#' | '%' | '(' | ')' | '<' | '>' | '?' => {
                link.push_str(&format!("%{:02X}", u32::from(character)));
            }
            _ => link.push(character),
        }
    }
    link
}
