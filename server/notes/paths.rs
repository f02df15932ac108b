//! Arithmetic on the `/`-separated paths that notes live at and link to. No I/O.

use crate::files::paths::{child, file_name, normalize, parent};

/// The file's name without its folders and `.md`.
pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    match name.rsplit_once('.') {
        Some((stem, _)) if is_markdown(name) => stem,
        _ => name,
    }
}

pub(super) fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
    })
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
