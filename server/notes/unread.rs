//! The pages that look like records and are not read, so that none is passed over in silence.

use std::collections::BTreeMap;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::folders::{self, Standing};
use super::names::series_prefix;
use super::paths::{collection_of, stem};
use super::read::markup::is_page;
use super::series::{Series, page_likeness};
use super::set::NoteSet;
use super::shape::Likeness;
use crate::files::Source;
use crate::files::paths::file_name;
use crate::text::is_in_any_case;

const OTHER_FORMATS: &str = "txt org html htm tex typ textile wiki qmd ipynb docx odt pdf";

/// The pages of one folder that are not read for one reason.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Unread {
    pub folder: String,
    pub paths: Vec<String>,
    pub reason: &'static str,
}

impl NoteSet {
    /// This reads every page of the workspace that is no note.
    pub(crate) fn unread_records(&self, source: &dyn Source) -> Vec<Unread> {
        let files = source.list();
        let others = files
            .par_iter()
            .filter(|path| !self.files.contains_key(*path));
        let unread: Vec<_> = others
            .filter_map(|path| Some((path, why_unread(source, path)?)))
            .collect();
        let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (path, reason) in unread {
            groups
                .entry((collection_of(path), reason))
                .or_default()
                .push(path.to_string());
        }
        let groups = groups.into_iter().map(|((folder, reason), paths)| Unread {
            folder: folder.to_owned(),
            paths,
            reason,
        });
        groups.collect()
    }
}

/// `None` for a file that does not look like a record.
fn why_unread(source: &dyn Source, path: &str) -> Option<&'static str> {
    if !is_page(path) {
        let (name, extension) = file_name(path).rsplit_once('.')?;
        let prefix = is_in_any_case(OTHER_FORMATS, extension).then(|| series_prefix(name))??;
        let is_record = folders::holds_records(prefix)
            || folders::holds_records(file_name(collection_of(path)));
        return is_record.then_some("not Markdown, MDX, reStructuredText or AsciiDoc");
    }
    if folders::is_template(stem(path)) || folders::is_signpost(stem(path)) {
        return None;
    }
    let (series, standing) = (Series::of(path), folders::standing(path));
    let is_other = folders::holds_other_series(collection_of(path));
    let least = match series_prefix(stem(path)) {
        _ if is_other => Likeness::Certain,
        Some(prefix) if folders::holds_proposals(collection_of(path), prefix) => Likeness::None,
        Some(_) => Likeness::Likely,
        None => Likeness::Certain,
    };
    (page_likeness(source, path) >= least).then_some(match series {
        _ if standing == Standing::Foreign => "among tests, examples, skills or copies",
        _ if is_other => "among posts, plans, minutes or reports",
        Some(_) => "too few of the pages there have a status or a decision",
        None => "no number or date in the name",
    })
}

impl fmt::Display for Unread {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.paths.as_slice() {
            [path] => write!(out, "{path} ({})", self.reason),
            paths => write!(
                out,
                "{} and {} more there ({})",
                paths[0],
                paths.len() - 1,
                self.reason
            ),
        }
    }
}
