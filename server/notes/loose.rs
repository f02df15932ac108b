//! The looser ways in which simplegraph and Bathynaut match an anchor to code.

use std::sync::Arc;

use super::{Format, Note};
use crate::files::paths::{file_name, is_under};

impl Note {
    /// Whether its anchors may mean more than they spell out.
    pub fn has_loose_anchors(&self) -> bool {
        matches!(self.format, Format::Simplegraph | Format::Bathynaut)
    }

    /// The files that a path anchor means in this note's format, given its first `exact` match.
    /// Exact matches may be left out.
    pub fn loose_files(
        &self,
        written: &str,
        exact: Option<&str>,
        files: &[Arc<str>],
    ) -> Vec<Arc<str>> {
        let select = |test: &dyn Fn(&str) -> bool| -> Vec<_> {
            files.iter().filter(|path| test(path)).cloned().collect()
        };
        match (self.format, exact) {
            // The whole path of a file or folder leaves no doubt about what was meant.
            (Format::Simplegraph, None) => {
                let written = written.trim_matches('/').to_lowercase();
                let inner = format!("/{written}/");
                let found = select(&|path| format!("/{}/", path.to_lowercase()).contains(&inner));
                if !found.is_empty() {
                    return found;
                }
                let ends = select(&|path| ends_with_part(&written, &path.to_lowercase(), '/'));
                Vec::from_iter(ends.into_iter().max_by_key(|path| path.len()))
            }
            (Format::Bathynaut, Some(file)) if file == written => {
                select(&|path| file_name(path) == written && path != written)
            }
            (Format::Bathynaut, _) => {
                let (part, folder) = (
                    written.replace('*', ""),
                    written.trim_end_matches(['*', '/']),
                );
                select(&|path| path.contains(&part) && !is_under(path, folder))
            }
            _ => Vec::new(),
        }
    }
}

/// simplegraph takes two names for one if, in any letter case, either is the end of the other.
pub(crate) fn names_match_loosely(written: &str, qualified: &str) -> bool {
    let [a, b] =
        [written, qualified].map(|name| name.to_lowercase().replace("::", ".").replace('#', "."));
    ends_with_part(&a, &b, '.') || ends_with_part(&b, &a, '.')
}

fn ends_with_part(whole: &str, end: &str, separator: char) -> bool {
    whole
        .strip_suffix(end)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}
