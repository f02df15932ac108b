//! One feature's folder under `specs/`: how it is named and found, and what its documents start from.

use std::fs;

use anyhow::{Context, Result, bail};

use super::outline::Outline;
use super::{Progress, plan};
use crate::files::{NOTE_LIMIT, ReadError, paths};
use crate::notes::edit::slug;
use crate::notes::today;
use crate::text::fill;
use crate::workspace::Snapshot;

const SPECS: &str = "specs";
const OVERRIDES: &str = ".precedent/templates";
const TEMPLATES: [(&str, &str); 5] = [
    ("spec", include_str!("templates/spec.md")),
    ("plan", include_str!("templates/plan.md")),
    ("tasks", include_str!("templates/tasks.md")),
    ("checklist", include_str!("templates/checklist.md")),
    ("agents", include_str!("templates/agents.md")),
];

/// One spec's folder.
pub(crate) struct Feature<'a> {
    pub snapshot: &'a Snapshot,
    pub name: String,
}

impl<'a> Feature<'a> {
    /// The folder for a new spec, numbered after the others. Hold the write lock.
    pub(crate) fn next(snapshot: &'a Snapshot, title: &str) -> Result<Self> {
        let (names, slug) = (spec_names(snapshot), slug(title));
        if let Some(twin) = names.iter().find(|name| slug_of(name) == Some(&slug)) {
            bail!("{SPECS}/{twin} exists already; edit it, or choose another title");
        }
        let last = names.iter().filter_map(|name| number_of(name)).max();
        let name = format!("{:03}-{slug}", last.unwrap_or(0).saturating_add(1));
        Ok(Self { snapshot, name })
    }

    /// The spec that a user names; else the one named like the branch; else the newest.
    pub(crate) fn find(snapshot: &'a Snapshot, written: Option<String>) -> Result<Self> {
        let names = spec_names(snapshot);
        let newest = names
            .last()
            .context("there is no spec yet; run `precedent spec create TITLE`")?;
        let name = match written {
            Some(written) => named(&names, &written)?,
            None => of_branch(snapshot, &names).unwrap_or(newest),
        }
        .clone();
        Ok(Self { snapshot, name })
    }

    pub(crate) fn path(&self, document: &str) -> String {
        format!("{SPECS}/{}/{document}.md", self.name)
    }

    pub(crate) fn read(&self, document: &str) -> Result<Option<String>> {
        read(self.snapshot, &self.path(document))
    }

    pub(crate) fn title(&self) -> Result<String> {
        let first = Outline::of(&self.read("spec")?.unwrap_or_default())
            .headings
            .into_iter()
            .next();
        Ok(first.map_or_else(|| self.name.clone(), |heading| heading.text))
    }

    /// A new document, from its template.
    pub(crate) fn blank(&self, document: &str, title: &str) -> Result<String> {
        let date = today().to_string();
        let values = [
            ("title", title),
            ("name", &self.name),
            ("date", &date),
            ("notes", plan::EMPTY_LIST),
        ];
        Ok(fill(&template(self.snapshot, document)?, &values))
    }

    pub(crate) fn progress(&self, summary: &str) -> Progress {
        Progress {
            spec: Some(format!("{SPECS}/{}", self.name)),
            summary: summary.to_owned(),
            ..Progress::default()
        }
    }
}

/// The project's own template of this name, or else the built-in one.
pub(super) fn template(snapshot: &Snapshot, name: &str) -> Result<String> {
    let built_in = TEMPLATES.iter().find(|it| it.0 == name);
    let (_, built_in) = built_in.with_context(|| {
        format!("no template `{name}`; there are spec, plan, tasks, checklist and agents")
    })?;
    let files = snapshot.source().list_folder(OVERRIDES);
    let own = files
        .iter()
        .find(|path| path.eq_ignore_ascii_case(&format!("{OVERRIDES}/{name}.md")));
    let own = own.map(|path| read(snapshot, path)).transpose()?.flatten();
    Ok(own.unwrap_or_else(|| (*built_in).to_owned()))
}

fn read(snapshot: &Snapshot, path: &str) -> Result<Option<String>> {
    match snapshot.source().read_even_ignored(path, NOTE_LIMIT) {
        Err(ReadError::NotFound) => Ok(None),
        text => Ok(Some(
            text.with_context(|| path.to_owned())?.text.to_string(),
        )),
    }
}

fn of_branch<'n>(snapshot: &Snapshot, names: &'n [String]) -> Option<&'n String> {
    let branch = snapshot.git()?.run(["branch", "--show-current"]).ok()?;
    let branch = String::from_utf8_lossy(&branch);
    names
        .iter()
        .find(|name| *name == paths::file_name(branch.trim()))
}

/// `written` is a spec's folder, a file in it, its number or its slug.
fn named<'n>(names: &'n [String], written: &str) -> Result<&'n String> {
    let folder = written
        .trim_start_matches("./")
        .trim_start_matches("specs/")
        .split('/')
        .next()
        .unwrap_or_default();
    let is_meant = |name: &&String| {
        *name == folder
            || slug_of(name) == Some(folder)
            || folder
                .parse()
                .is_ok_and(|number| number_of(name) == Some(number))
    };
    match names.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [name] => Ok(name),
        [] => bail!("no spec `{written}`; there are {}", names.join(", ")),
        [first, second, ..] => bail!("`{written}` could be {first} or {second}; name the folder"),
    }
}

/// The folders that hold a spec, oldest first.
fn spec_names(snapshot: &Snapshot) -> Vec<String> {
    let folders = paths::safe_join(snapshot.root(), SPECS)
        .ok()
        .and_then(|folder| fs::read_dir(folder).ok());
    let folders = folders
        .into_iter()
        .flatten()
        .flatten()
        .filter(|it| it.path().join("spec.md").exists());
    let mut names: Vec<String> = folders
        .filter_map(|it| it.file_name().into_string().ok())
        .collect();
    names.sort_by_key(|name| (number_of(name), name.clone()));
    names
}

fn number_of(name: &str) -> Option<u32> {
    name.split('-').next()?.parse().ok()
}

fn slug_of(name: &str) -> Option<&str> {
    Some(name.split_once('-')?.1)
}
