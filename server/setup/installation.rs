//! Brings the files of one folder in line with the parts wanted there: the one routine behind
//! `init`, `disconnect` and `doctor`.
//!
//! A backup is the file as it would be without our parts, and is named after the content that
//! replaced it. So it is restored only over exactly that content, and can never undo a later edit.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::clients::skeleton;
use super::merge::{Document, Mark, Part, Presence};
use super::parts::{Choices, Wanted};
use super::receipt::{Entry, Receipt};
use crate::files::{Writer, paths};

/// A folder that has, or is to get, our parts.
pub(crate) struct Installation {
    root: PathBuf,
    /// The folder of the receipt and the backups.
    state: &'static str,
    writer: Writer,
    pub receipt: Receipt,
}

/// What happens, or would happen, to one file.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Outcome {
    pub path: String,
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Create,
    Update,
    Remove,
    /// A part that the user wrote or edited stays as it is.
    Keep,
    /// The file cannot be read or parsed, and is left alone.
    Skip,
}

/// One file's state before and after. `None` is no file.
struct Step {
    path: String,
    before: Option<String>,
    after: Option<String>,
    /// The text to go back to, unless that is no file.
    backup: Option<String>,
    entry: Entry,
    keeps_an_edit: bool,
}

impl Installation {
    /// Holds the folder's write lock until dropped.
    pub(crate) fn open(root: &Path, state: &'static str) -> Result<Self> {
        let writer = Writer::lock(root)?;
        let receipt = Receipt::read(&writer, &receipt_path(state))?;
        Ok(Self {
            root: root.to_owned(),
            state,
            writer,
            receipt,
        })
    }

    pub(crate) fn reconcile(
        &self,
        choices: &Choices,
        wanted: &Wanted,
        dry_run: bool,
    ) -> Result<Vec<Outcome>> {
        let mut receipt = Receipt {
            choices: choices.clone(),
            ..self.receipt.clone()
        };
        let (mut steps, mut outcomes) = (Vec::new(), Vec::new());
        for path in wanted
            .keys()
            .chain(self.receipt.files.keys())
            .collect::<BTreeSet<_>>()
        {
            match self.plan(path, wanted.get(path).map_or(&[], Vec::as_slice)) {
                Ok(step) => {
                    outcomes.extend(step.outcomes());
                    receipt.files.insert(path.clone(), step.entry.clone());
                    steps.push(step);
                }
                Err(error) => outcomes.push(Outcome {
                    path: path.clone(),
                    action: Action::Skip,
                    reason: Some(error.root_cause().to_string()),
                }),
            }
        }
        receipt.files.retain(|_, entry| !entry.parts.is_empty());
        steps.retain(|step| step.before != step.after);
        if !dry_run {
            self.apply(&steps, receipt)?;
        }
        Ok(outcomes)
    }

    /// Whether the file at `path` can be read, and gives this key this value.
    pub(crate) fn has_key(&self, path: &str, at: &str, value: serde_json::Value) -> bool {
        let document = Document::new(path, self.read(path).ok().flatten().unwrap_or_default());
        document
            .presence(&Mark::Key {
                at: at.to_owned(),
                value,
            })
            .is_ok_and(|it| it == Presence::Intact)
    }

    fn plan(&self, path: &str, wanted: &[Part]) -> Result<Step> {
        let before = self.read(path)?;
        let recorded = self.receipt.files.get(path).cloned().unwrap_or_default();
        let created = before.is_none() || recorded.created;
        let current = Document::new(path, before.clone().unwrap_or_default());
        let original = self.original(path, &current, &recorded.parts)?;
        let is_ours_alone = created && original.is_blank(skeleton(path));
        let original = (!is_ours_alone).then_some(original.text);

        let mut document = current;
        if document.is_blank("") {
            document.text = skeleton(path).to_owned();
        }
        let unchanged = document.text.clone();
        let (parts, keeps_an_edit) = merge(&mut document, &recorded.parts, wanted)?;
        let after = if document.text == unchanged {
            before.clone()
        } else if parts.is_empty() {
            original.clone()
        } else {
            Some(document.text)
        };
        let backup = original.filter(|_| !parts.is_empty());
        Ok(Step {
            path: path.to_owned(),
            before,
            after,
            backup,
            entry: Entry { created, parts },
            keeps_an_edit,
        })
    }

    /// The file without our parts.
    fn original(&self, path: &str, current: &Document, ours: &[Mark]) -> Result<Document> {
        if !ours.is_empty()
            && let Some(backup) = self.read(&self.backup_path(path, &current.text))?
        {
            return Ok(Document::new(path, backup));
        }
        let mut document = current.clone();
        merge(&mut document, ours, &[])?;
        Ok(document)
    }

    fn apply(&self, steps: &[Step], mut receipt: Receipt) -> Result<()> {
        let receipt_path = receipt_path(self.state);
        let written = steps
            .iter()
            .filter(|step| step.after.is_some())
            .map(|step| &step.path);
        receipt.folders.extend(
            written
                .chain([&receipt_path])
                .flat_map(|path| self.missing_folders(path)),
        );
        // Additions are recorded before they are made and removals after, so that an interrupted
        // run forgets nothing.
        let mut interim = receipt.clone();
        for (path, entry) in &self.receipt.files {
            interim
                .files
                .entry(path.clone())
                .or_insert_with(|| entry.clone());
        }
        if !steps.is_empty() {
            interim.write(&self.writer, &receipt_path)?;
        }
        steps.iter().try_for_each(|step| self.write(step))?;
        if receipt.files.is_empty() {
            self.writer.remove(&receipt_path)?;
            self.remove_backups()?;
            self.remove_empty(&mut receipt.folders);
        } else if receipt != self.receipt || !steps.is_empty() {
            self.remove_empty(&mut receipt.folders);
            receipt.write(&self.writer, &receipt_path)?;
        }
        Ok(())
    }

    fn write(&self, step: &Step) -> Result<()> {
        let Some(after) = &step.after else {
            return self.writer.remove(&step.path);
        };
        if let Some(backup) = &step.backup {
            // A client's config may hold tokens, and may be ignored for that reason.
            self.writer
                .write(&format!("{}/backup/.gitignore", self.state), "*\n")?;
            let backup_path = self.backup_path(&step.path, after);
            self.writer.write(&backup_path, backup)?;
            let permissions = self.root.join(&step.path).metadata()?.permissions();
            fs::set_permissions(self.root.join(backup_path), permissions)?;
        }
        self.writer.write(&step.path, after)?;
        if step.before.is_none() && after.starts_with("#!") {
            make_executable(&self.root.join(&step.path))?;
        }
        Ok(())
    }

    fn read(&self, path: &str) -> Result<Option<String>> {
        let text = self.writer.read(path)?.map(String::from_utf8).transpose();
        text.ok().context("not UTF-8 text")
    }

    fn backup_path(&self, path: &str, replaced_by: &str) -> String {
        let hash = blake3::hash(replaced_by.as_bytes()).to_hex();
        format!(
            "{}/backup/{}.{}.bak",
            self.state,
            path.trim_start_matches('.').replace('/', "-"),
            &hash[..12]
        )
    }

    fn remove_backups(&self) -> Result<()> {
        // The last step is not resolved, so a link in the folder's place is not followed.
        let folder = paths::safe_join(&self.root, self.state)?.join("backup");
        if folder.join(".gitignore").exists() {
            fs::remove_dir_all(&folder)
                .with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        Ok(())
    }

    fn missing_folders(&self, path: &str) -> Vec<String> {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders
            .filter(|folder| !self.root.join(folder).exists())
            .map(str::to_owned)
            .collect()
    }

    /// Removes those of `folders` that are empty, deepest first, and forgets them.
    fn remove_empty(&self, folders: &mut BTreeSet<String>) {
        for folder in folders.clone().iter().rev() {
            if paths::safe_join(&self.root, folder).is_ok_and(|real| fs::remove_dir(real).is_ok()) {
                folders.remove(folder);
            }
        }
    }
}

/// Takes out the parts of `ours` that are no longer wanted and adds those that are missing.
/// Gives the parts that are ours afterwards, and whether one of the user's stood in the way.
fn merge(document: &mut Document, ours: &[Mark], wanted: &[Part]) -> Result<(Vec<Mark>, bool)> {
    let marks: Vec<Mark> = wanted.iter().map(Part::mark).collect();
    let (mut parts, mut keeps_an_edit) = (Vec::new(), false);
    for old in ours
        .iter()
        .rev()
        .filter(|old| !marks.iter().any(|new| new.has_place_of(old)))
    {
        match document.presence(old)? {
            Presence::Intact => document.remove(old)?,
            presence => keeps_an_edit |= presence == Presence::Different,
        }
    }
    for (part, mark) in wanted.iter().zip(marks) {
        let old = ours.iter().find(|old| old.has_place_of(&mark));
        match (document.presence(&mark)?, old) {
            (Presence::Intact, None) => continue,
            (Presence::Intact, Some(_)) => {}
            (Presence::Absent, _) => document.add(part)?,
            (Presence::Different, Some(old)) if document.presence(old)? == Presence::Intact => {
                if matches!(old, Mark::Key { .. } | Mark::Item { .. }) {
                    document.remove(old)?;
                }
                document.add(part)?;
            }
            (Presence::Different, _) => {
                keeps_an_edit = true;
                parts.extend(old.cloned());
                continue;
            }
        }
        parts.push(mark);
    }
    Ok((parts, keeps_an_edit))
}

impl Step {
    fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        let change = match (&self.before, &self.after) {
            (before, after) if before == after => None,
            (None, _) => Some((Action::Create, None)),
            (_, None) => Some((Action::Remove, None)),
            _ => Some((Action::Update, None)),
        };
        let kept = self
            .keeps_an_edit
            .then(|| (Action::Keep, Some("your own version stays".to_owned())));
        (change.into_iter().chain(kept)).map(|(action, reason)| Outcome {
            path: self.path.clone(),
            action,
            reason,
        })
    }
}

fn receipt_path(state: &str) -> String {
    format!("{state}/setup.json")
}

#[cfg(unix)]
fn make_executable(location: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(location, fs::Permissions::from_mode(0o755))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
