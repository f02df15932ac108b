//! Links to lines of files, as a code host shows them.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use crate::files::paths;
use crate::workspace::Snapshot;

/// The host and the repository of a remote. A user, a password and an SSH port are left out.
static REMOTE: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"https?://(?:[^/]*@)?([\w.-]+(?::\d+)?)/|ssh://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):";
    Regex::new(&format!(r"^(?:{host})([\w./-]+?)(?:\.git)?/?$")).expect("valid")
});
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');
const IN_URL: &AsciiSet = &IN_PATH.remove(b':').remove(b'%').remove(b'~');

pub(super) struct FileLinks<'a> {
    snapshot: &'a Snapshot,
    /// What goes before a path from the top of the repository.
    base: String,
}

impl<'a> FileLinks<'a> {
    /// With no `base` and no remote on GitHub or GitLab, links are relative.
    pub(super) fn new(snapshot: &'a Snapshot, base: Option<&str>) -> Self {
        let base = base.map(str::to_owned).or_else(|| files_of_head(snapshot));
        let base =
            base.map(|it| format!("{}/", utf8_percent_encode(it.trim_end_matches('/'), IN_URL)));
        Self {
            snapshot,
            base: base.unwrap_or_default(),
        }
    }

    /// Markdown as a link to a line. A file that the host does not have gets none.
    pub(super) fn link(&self, markdown: &str, path: &str, line: Option<u32>) -> String {
        let snapshot = self.snapshot;
        let is_shared = snapshot.notes().in_file(path).iter().any(|it| it.read_only);
        if is_shared || !snapshot.source().contains(path) {
            return markdown.to_owned();
        }
        let folder = (snapshot.git()).and_then(|git| paths::relative(git.top(), snapshot.root()));
        let whole = paths::child(&folder.unwrap_or_default(), path);
        // A page is shown rendered, with no lines, unless its source is asked for.
        let plain = if crate::notes::is_page(path) {
            "?plain=1"
        } else {
            ""
        };
        let line = line
            .map(|line| format!("{plain}#L{line}"))
            .unwrap_or_default();
        format!(
            "[{markdown}]({}{}{line})",
            self.base,
            utf8_percent_encode(&whole, IN_PATH)
        )
    }
}

fn files_of_head(snapshot: &Snapshot) -> Option<String> {
    let url = snapshot.git()?.settings().remote_url.as_deref()?;
    let found = REMOTE.captures(url.trim())?;
    let host = (1..=3).find_map(|group| found.get(group))?.as_str();
    let route = match host {
        _ if host.contains("github") => "blob",
        _ if host.contains("gitlab") => "-/blob",
        _ => return None,
    };
    Some(format!(
        "https://{host}/{}/{route}/{}",
        &found[4],
        snapshot.head()?
    ))
}
