//! Finds the folders that other tools, or the user, have marked as holding notes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::folders::is_foreign;
use super::layout::{Home, Layout};
use super::load::KEPT_FOLDERS;
use super::paths::{is_external, is_under, join};
use super::read::markup::is_page;
use super::series::{self, Samples};
use super::shared::SharedSource;
use super::vocabulary::Format;
use crate::files::paths::{child, file_name, normalize, parent, relative};
use crate::files::{Disk, NOTE_LIMIT, Source};

const SHARED_VARIABLE: &str = "PRECEDENT_SHARED";

/// The variables by which a user names a folder, with its format if that is known, and whether it
/// is never written.
const VARIABLES: &[(&str, Option<Format>, bool)] = &[
    ("PRECEDENT_VAULT", None, false),
    (SHARED_VARIABLE, None, true),
    ("AKATSUKI_VAULT", Some(Format::Akatsuki), false),
    ("SIMPLEGRAPH_ROOT", Some(Format::Simplegraph), false),
    ("SIMPLEGRAPH_SHARED", Some(Format::Simplegraph), true),
];

/// What a folder of notes may hold and still have no code.
const DOCUMENT_ENDINGS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "svg", "webp", "pdf", "txt", "canvas", "drawio", "puml",
];

/// Where to look for notes besides the usual places.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    homes: Vec<Home>,
    patterns: Vec<String>,
    /// The folders of all of those.
    pub(super) folders: Vec<String>,
}

impl Settings {
    /// Takes the config's `notes` (folders, files or globs) and `shared` (folders), and the folders
    /// that the environment names. Only the environment, being the user's own, can name a folder
    /// outside the workspace: the config comes with the repository.
    pub fn new(root: &Path, notes: &[String], shared: &[String]) -> Self {
        let mut settings = Self::default();
        let listed = notes
            .iter()
            .map(|it| (it, false))
            .chain(shared.iter().map(|it| (it, true)));
        for (entry, is_shared) in listed {
            let Some(path) = normalize(entry) else {
                continue;
            };
            let folder = folder_of_entry(&path);
            let is_partial = folder != path;
            settings.folders.push(folder.to_owned());
            if is_shared || !is_partial {
                settings.homes.push(Home {
                    folder: folder.to_owned(),
                    read_only: is_shared,
                    shared: is_shared.then(|| SharedSource::in_workspace(root, folder)),
                    is_partial,
                    ..Home::default()
                });
            }
            settings.patterns.extend(is_partial.then_some(path));
        }
        for &(variable, format, read_only) in VARIABLES {
            let folders = folders_in(variable).into_iter();
            for mut home in folders.filter_map(|it| named_home(root, &it, format, read_only)) {
                if variable == SHARED_VARIABLE {
                    home.shared = Some(SharedSource::on_machine(root, &home.folder));
                }
                settings.folders.push(home.folder.clone());
                settings.homes.push(home);
            }
        }
        settings
    }

    /// The folders that hold notes whether or not the walk enters them.
    pub(crate) fn named_folders(&self) -> Vec<String> {
        let kept = KEPT_FOLDERS.iter().map(|it| (*it).to_owned());
        self.folders.iter().cloned().chain(kept).collect()
    }

    pub(crate) fn has_unnamed_reader(&self) -> bool {
        let mut sources = self.homes.iter().filter_map(|it| it.shared.as_ref());
        sources.any(|it| it.reader.is_none())
    }

    /// Tells the shared notes which repository reads them. Its name is asked for only if there are any.
    pub(crate) fn for_repository(mut self, name: impl Fn() -> Option<String>) -> Self {
        for source in self.homes.iter_mut().filter_map(|it| it.shared.as_mut()) {
            source.reader = name();
        }
        self
    }
}

/// The folder that an entry of the config names, or that holds its page or all matches of its glob.
pub(crate) fn folder_of_entry(path: &str) -> &str {
    match path.find(['*', '{', '?']) {
        Some(wildcard) => parent(&path[..wildcard]),
        None if is_page(path) => parent(path),
        None => path,
    }
}

/// The folders that are named, in the config or the environment, and cannot be read; with why.
pub(crate) fn unread_folders<'a>(
    root: &Path,
    listed: impl Iterator<Item = &'a String>,
) -> Vec<String> {
    let outside = listed
        .filter(|entry| normalize(entry).is_none())
        .map(|entry| {
            format!(
                "{entry} (outside the workspace; name it in PRECEDENT_VAULT or PRECEDENT_SHARED)"
            )
        });
    let missing = VARIABLES.iter().flat_map(|&(variable, ..)| {
        folders_in(variable).into_iter().filter_map(move |folder| {
            let cause = match root.join(&folder).read_dir() {
                Err(_) => "no readable folder",
                Ok(entries) if variable == SHARED_VARIABLE => {
                    let is_empty = entries.flatten().all(|it| it.file_name() == ".git");
                    is_empty.then_some("empty")?
                }
                Ok(_) => return None,
            };
            Some(format!("{} (in {variable}, but {cause})", folder.display()))
        })
    });
    outside.chain(missing).collect()
}

fn folders_in(variable: &str) -> Vec<PathBuf> {
    let value = std::env::var_os(variable).unwrap_or_default();
    std::env::split_paths(&value)
        .filter(|it| !it.as_os_str().is_empty())
        .collect()
}

fn named_home(
    root: &Path,
    location: &Path,
    format: Option<Format>,
    read_only: bool,
) -> Option<Home> {
    let location = dunce::canonicalize(root.join(location))
        .ok()
        .filter(|it| it.is_dir())?;
    let format = format.unwrap_or_else(|| format_at(&Disk::new(&location)));
    let outside = || location.to_str().map(|it| it.replace('\\', "/"));
    let folder = relative(root, &location).or_else(outside)?;
    Some(Home {
        folder,
        format,
        read_only,
        ..Home::default()
    })
}

/// The format of a folder, by the files at its top.
fn format_at(folder: &dyn Source) -> Format {
    if is_simplegraph(folder, "") {
        Format::Simplegraph
    } else if is_akatsuki(folder, &folder.list(), "") {
        Format::Akatsuki
    } else {
        Format::Native
    }
}

/// Whether a change in this file's text can move the note folders.
pub(super) fn is_marker(path: &str) -> bool {
    matches!(file_name(path), ".adr-dir" | ".log4brains.yml" | "INDEX.md")
}

pub(super) fn layout(
    source: &dyn Source,
    files: &[Arc<str>],
    settings: &Settings,
    samples: &mut Samples,
) -> Layout {
    let (nested, mut files) = (source.nested_workspaces().to_vec(), Cow::Borrowed(files));
    if !nested.is_empty() {
        files
            .to_mut()
            .retain(|it| !source.is_in_nested_workspace(it));
    }
    let (files, mut homes) = (&*files, Vec::new());
    for path in files {
        let folder = parent(path);
        match file_name(path) {
            ".adr-dir" if !is_foreign(folder) => homes.extend(adr_tools(source, path)),
            ".log4brains.yml" if !is_foreign(folder) => homes.extend(log4brains(source, path)),
            "graph_index.md" | "regressions.md"
                if file_name(folder) == "core" && !is_foreign(folder) =>
            {
                homes.extend(simplegraph(source, folder));
            }
            _ => {}
        }
    }
    homes.extend(agent_memories(source));
    let vaults = ["", "akatsuki", "akatsuvault"]
        .into_iter()
        .filter(|it| is_akatsuki(source, files, it));
    homes.extend(vaults.map(|folder| home(folder, Format::Akatsuki)));
    // `SIMPLEGRAPH_ROOT` has its shared sibling too.
    let roots =
        (settings.homes.iter()).filter(|it| it.format == Format::Simplegraph && !it.read_only);
    homes.extend(roots.filter_map(|root| shared_sibling(&root.folder)));
    for mut named in settings.homes.iter().cloned() {
        if let Some(shared) = named.shared.as_mut().filter(|_| !named.is_partial) {
            shared.look_for_record_folder(&files_under(source, &named.folder));
        }
        match homes.iter_mut().find(|home| home.folder == named.folder) {
            Some(found) => {
                found.read_only |= named.read_only;
                found.shared = found.shared.take().or(named.shared);
            }
            None => homes.push(named),
        }
    }
    // A tool's folder inside a shared one is shared too.
    for outer in settings
        .homes
        .iter()
        .filter(|it| it.shared.is_some() && !it.is_partial)
    {
        for home in homes
            .iter_mut()
            .filter(|it| is_under(&it.folder, &outer.folder))
        {
            if !settings.folders.contains(&home.folder) {
                (home.read_only, home.shared) = (true, outer.shared.clone());
            }
        }
    }
    let series = series::find(source, files, samples);
    let layout = Layout::new(homes.clone(), settings.patterns.clone(), BTreeSet::new());
    if has_no_code(files) && !files.iter().any(|path| layout.role(path).is_some()) {
        homes.push(home("", format_at(source)));
    }
    Layout::new(homes, settings.patterns.clone(), series).without(nested)
}

/// The files at any depth in a folder of notes, which may lie outside the workspace.
pub(super) fn files_under(source: &dyn Source, folder: &str) -> Vec<Arc<str>> {
    if !is_external(folder) {
        return source.list_folder(folder);
    }
    let inner = Disk::new(Path::new(folder)).list_folder("");
    inner
        .iter()
        .map(|path| child(folder, path).into())
        .collect()
}

fn home(folder: &str, format: Format) -> Home {
    Home {
        folder: folder.to_owned(),
        format,
        ..Home::default()
    }
}

fn text(source: &dyn Source, path: &str) -> Option<Arc<str>> {
    Some(source.read_even_ignored(path, NOTE_LIMIT).ok()?.text)
}

fn adr_tools(source: &dyn Source, marker: &str) -> Option<Home> {
    let folder = join(parent(marker), text(source, marker)?.trim())?;
    Some(home(&folder, Format::Nygard))
}

fn log4brains(source: &dyn Source, marker: &str) -> Vec<Home> {
    #[derive(Deserialize)]
    struct Config {
        project: Package,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Package {
        name: Option<String>,
        adr_folder: String,
        packages: Option<Vec<Package>>,
    }
    let config = text(source, marker).and_then(|text| serde_saphyr::from_str::<Config>(&text).ok());
    let Some(Config { project }) = config else {
        return Vec::new();
    };
    let packages = project
        .packages
        .into_iter()
        .flatten()
        .map(|it| (it.adr_folder, it.name));
    let folders = std::iter::once((project.adr_folder, None)).chain(packages);
    let homes = folders.filter_map(|(folder, package)| {
        let folder = join(parent(marker), &folder)?;
        Some(Home {
            package,
            ..home(&folder, Format::Log4brains)
        })
    });
    homes.collect()
}

fn is_simplegraph(source: &dyn Source, folder: &str) -> bool {
    let has = |name| source.contains(&child(folder, name));
    has("graph_index.md") || (has("regressions.md") && has("invariants.md"))
}

fn simplegraph(source: &dyn Source, core: &str) -> Vec<Home> {
    if !is_simplegraph(source, core) {
        return Vec::new();
    }
    let own = home(core, Format::Simplegraph);
    [own].into_iter().chain(shared_sibling(core)).collect()
}

fn shared_sibling(core: &str) -> Option<Home> {
    let folder = child(parent(core), "shared");
    let is_there = !is_external(&folder) || Path::new(&folder).is_dir();
    (!core.is_empty() && folder != core && is_there).then(|| Home {
        read_only: true,
        ..home(&folder, Format::Simplegraph)
    })
}

/// These folders are often ignored by git, so they are looked for by name.
fn agent_memories(source: &dyn Source) -> Vec<Home> {
    let mut homes = vec![
        home(".buddhi/docs", Format::Okf),
        home("docs/okf", Format::Okf),
    ];
    for folder in [".bathynaut/memory", ".agents/memory"] {
        let files = source.list_folder(folder);
        if has_folder(&files, &child(folder, "wiki")) {
            homes.push(home(folder, Format::Bathynaut));
        } else if !files.is_empty() {
            homes.push(home(folder, Format::Native));
        }
    }
    homes
}

fn is_akatsuki(source: &dyn Source, files: &[Arc<str>], folder: &str) -> bool {
    let has = |name| has_folder(files, &child(folder, name));
    // A code repository may have an INDEX.md and an AGENTS.md too, but not with frontmatter.
    let has_index = || {
        source.contains(&child(folder, "AGENTS.md"))
            && text(source, &child(folder, "INDEX.md")).is_some_and(|it| it.starts_with("---"))
    };
    (has("20-Projects") && has("40-Systems"))
        || has_index()
        || !source.list_folder(&child(folder, ".akatsuki")).is_empty()
}

fn has_folder(files: &[Arc<str>], folder: &str) -> bool {
    let prefix = format!("{folder}/");
    let first = files.partition_point(|path| **path < *prefix);
    files
        .get(first)
        .is_some_and(|path| path.starts_with(&prefix))
}

fn has_no_code(files: &[Arc<str>]) -> bool {
    let is_document = |path: &Arc<str>| {
        let ending = path
            .rsplit_once('.')
            .map(|(_, ending)| ending.to_lowercase());
        path.starts_with('.')
            || is_page(path)
            || file_name(path).starts_with("LICENSE")
            || ending.is_some_and(|ending| DOCUMENT_ENDINGS.contains(&ending.as_str()))
    };
    files.iter().all(is_document)
}
