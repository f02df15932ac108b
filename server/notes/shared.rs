//! Notes that an organisation writes once for many repositories.

use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

use super::folders::{holds_records, named_folder};
use super::layout::Home;
use super::model::{Note, Problem};
use super::names::{Handles, handle, series_prefix};
use super::paths::{is_external, within};
use super::shape::{Likeness, likeness};
use crate::files::Git;
use crate::files::paths::{child, file_name, relative};
use crate::text::is_in_any_case;

/// Where the notes of a shared folder come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedSource {
    /// What leads the id of each note.
    pub name: String,
    /// The folder of the notes, and the folder that stands for it among the review records. They differ
    /// for a checkout that each machine has in another place.
    folders: [String; 2],
    /// The name of the repository that reads the notes, if it has one.
    pub(super) reader: Option<String>,
    /// It keeps its records in a folder of their own, beside other pages.
    pub(super) has_record_folder: bool,
}

impl SharedSource {
    /// Of a folder that the config names.
    pub(super) fn in_workspace(root: &Path, folder: &str) -> Self {
        let checkout = own_checkout(root, &root.join(folder));
        let top = checkout.and_then(|git| relative(root, git.top()));
        let name = top
            .as_deref()
            .map_or_else(|| telling_name(folder), file_name);
        Self::new(name, folder, folder.to_owned())
    }

    /// Of a folder that the environment names. Its name comes from its remote, which all machines share.
    pub(super) fn on_machine(root: &Path, folder: &str) -> Self {
        let location = root.join(folder);
        let Some(git) = own_checkout(root, &location) else {
            let name = telling_name(folder);
            let is_outside = Path::new(folder).is_absolute();
            return Self::new(
                name,
                folder,
                if is_outside {
                    format!("@{name}")
                } else {
                    folder.to_owned()
                },
            );
        };
        let top = git.top().file_name().unwrap_or_default().to_string_lossy();
        let remote = git.remote_name();
        let name = remote.as_deref().map_or(&*top, file_name);
        let inner = relative(git.top(), &location).unwrap_or_default();
        Self::new(
            name,
            folder,
            format!("@{name}/{inner}").trim_end_matches('/').to_owned(),
        )
    }

    fn new(name: &str, folder: &str, among_records: String) -> Self {
        Self {
            // An id is one word, in a waiver and in a shell.
            name: name.replace(char::is_whitespace, "-"),
            folders: [folder.to_owned(), among_records],
            reader: None,
            has_record_folder: false,
        }
    }

    /// The path that the review record of the note at `path` mirrors.
    pub(crate) fn among_records(&self, path: &str) -> String {
        let [folder, mirror] = &self.folders;
        within(path, folder).map_or_else(|| path.to_owned(), |inner| child(mirror, inner))
    }

    pub(super) fn without_machine_paths(&self, text: String) -> String {
        let [folder, mirror] = &self.folders;
        match is_external(folder) {
            true => text.replace(&format!("{folder}/"), &format!("{mirror}/")),
            false => text,
        }
    }

    pub(super) fn look_for_record_folder(&mut self, files: &[Arc<str>]) {
        self.has_record_folder = files.iter().any(|path| self.is_in_record_folder(path));
    }

    fn is_in_record_folder(&self, path: &str) -> bool {
        within(path, &self.folders[0])
            .and_then(named_folder)
            .is_some()
    }
}

/// The repository of a folder, unless that is the one of the workspace or of a folder above.
fn own_checkout(root: &Path, location: &Path) -> Option<Git> {
    Git::discover(location).filter(|git| !root.starts_with(git.top()))
}

/// `company` of `vendor/company/docs/adr`.
fn telling_name(folder: &str) -> &str {
    let is_generic = |name: &str| {
        holds_records(name)
            || is_in_any_case("doc docs notes architecture vendor third_party", name)
    };
    let telling = folder.rsplit('/').take(3).find(|it| !is_generic(it));
    Some(telling.unwrap_or(file_name(folder)))
        .filter(|it| !it.is_empty())
        .unwrap_or("shared")
}

/// Puts the name of their source on the notes of a shared folder, and drops its other pages.
pub(super) fn adopt(mut notes: Vec<Note>, home: &Home) -> Vec<Note> {
    let Some(source) = &home.shared else {
        return notes;
    };
    notes.retain(|note| {
        !source.has_record_folder
            || source.is_in_record_folder(&note.path)
            || note.declares_anchors()
            || note.field("kind").is_some()
            || !note.problems.is_empty()
            || series_prefix(&note.id).is_some()
            || likeness(note) >= Likeness::Likely
    });
    for note in &mut notes {
        let qualified = |name: &String| format!("{}/{name}", source.name);
        let aliases: Vec<_> = note.aliases.iter().map(qualified).collect();
        let id = qualified(&note.id);
        note.aliases.push(std::mem::replace(&mut note.id, id));
        note.aliases.extend(aliases);
        note.handles = Handles::of_note(note);
        note.shared = Some(source.clone());
        note.is_for_others = match is_for(note, source.reader.as_deref()) {
            Ok(is_for_reader) => !is_for_reader,
            Err(problem) => {
                note.problems.push(problem);
                false
            }
        };
    }
    notes
}

/// Whether a note's `repositories` lets it govern the one of this name. With no name, it must be assumed to.
fn is_for(note: &Note, reader: Option<&str>) -> Result<bool, Problem> {
    let (mut is_listed, mut is_excluded) = (None, false);
    for written in &note.repositories {
        let pattern = written.value.trim_start_matches('!');
        let glob = GlobBuilder::new(pattern)
            .case_insensitive(true)
            .literal_separator(true)
            .build();
        let glob = glob.map_err(|error| Problem {
            span: written.span,
            line: written.line,
            message: format!("`{pattern}` is not a glob: {}", error.kind()),
            replacement: None,
        })?;
        let glob = glob.compile_matcher();
        let matches =
            reader.is_some_and(|name| glob.is_match(name) || glob.is_match(file_name(name)));
        match written.value.starts_with('!') {
            true => is_excluded |= matches,
            false => *is_listed.get_or_insert(false) |= matches,
        }
    }
    Ok(reader.is_none() || (is_listed != Some(false) && !is_excluded))
}

impl Note {
    /// Whether it would govern a repository of this name.
    pub(crate) fn is_for(&self, repository: Option<&str>) -> bool {
        is_for(self, repository).unwrap_or(true)
    }

    /// Whether it is for some repositories only, while this one has no name to tell by.
    pub(crate) fn needs_repository_name(&self) -> bool {
        !self.repositories.is_empty() && self.shared.as_ref().is_some_and(|it| it.reader.is_none())
    }

    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.key == name || self.handles.names.contains(&handle(name))
    }

    /// The name of its source, if it is shared.
    pub(crate) fn source_name(&self) -> Option<&str> {
        Some(&self.shared.as_ref()?.name)
    }
}
