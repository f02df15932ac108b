//! One turn at writing notes: under the lock, from the files as they are now, all checked first.

pub(crate) mod index;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::files::{Edits, NOTE_LIMIT, Writer};
use crate::govern::{Code, Finding};
use crate::notes::edit::Draft;
use crate::notes::{Note, NoteSet};
use crate::workspace::{Snapshot, editor_socket};

const BOM: &str = "\u{feff}";

pub(crate) struct Transaction<'a> {
    snapshot: &'a Snapshot,
    writer: Writer,
    /// As on the disk, with the staged drafts. The snapshot may be older than the lock.
    pub notes: NoteSet,
    /// What the editor says is unsaved, which a command's own snapshot cannot know.
    unsaved: Vec<String>,
    /// In the order first staged.
    staged: Vec<Staged>,
}

struct Staged {
    path: String,
    /// `None` for a new file.
    before: Option<Arc<str>>,
    after: Arc<str>,
}

/// What a note command did.
#[derive(Debug, Serialize)]
pub(crate) struct Recorded {
    pub id: String,
    pub path: String,
    /// The line of the title.
    pub line: u32,
    pub created: bool,
    /// Every note file that changed; none if all was so already.
    pub written: Vec<String>,
    pub warnings: Vec<String>,
}

impl<'a> Transaction<'a> {
    pub(crate) fn begin(snapshot: &'a Snapshot) -> Result<Self> {
        let writer = Writer::lock(snapshot.root())?;
        let notes = snapshot
            .notes()
            .refreshed(&snapshot.indexed().checkout.disk.again());
        Ok(Self {
            snapshot,
            writer,
            notes,
            unsaved: editor_socket::unsaved_files(snapshot.root()),
            staged: Vec::new(),
        })
    }

    /// Changes the note that a user named. Nothing is written before `finish`.
    pub(crate) fn edit(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Draft, &NoteSet) -> Result<()>,
    ) -> Result<Arc<Note>> {
        let note = self.notes.named(name)?;
        let mut draft = Draft::new(&self.notes, note, &note.text)?;
        change(&mut draft, &self.notes)?;
        self.stage(&draft)
    }

    pub(crate) fn stage(&mut self, draft: &Draft) -> Result<Arc<Note>> {
        let Note {
            path, text, key, ..
        } = draft.note();
        match self.staged.iter_mut().find(|it| it.path == *path) {
            Some(staged) => staged.after = text.clone(),
            None => {
                let before = self
                    .notes
                    .in_file(path)
                    .first()
                    .map(|note| note.text.clone());
                self.staged.push(Staged {
                    path: path.clone(),
                    before,
                    after: text.clone(),
                });
            }
        }
        self.notes = self.notes.with_text(path, text);
        self.notes
            .get(key)
            .cloned()
            .context("the change would give the note another id")
    }

    /// Checks and writes what is staged, and reports on `subject`.
    pub(crate) fn finish(mut self, subject: &Note) -> Result<Recorded> {
        let created = self
            .staged
            .iter()
            .any(|it| it.path == subject.path && it.before.is_none());
        let (written, warnings) = self.write()?;
        let (id, path) = (subject.id.clone(), subject.path.clone());
        Ok(Recorded {
            id,
            path,
            line: subject.title.line,
            created,
            written,
            warnings,
        })
    }

    /// Returns the paths written, and what went wrong too late to refuse.
    pub(crate) fn write(&mut self) -> Result<(Vec<String>, Vec<String>)> {
        self.staged
            .retain(|it| it.before.as_ref() != Some(&it.after));
        let edits: Edits = self
            .staged
            .iter()
            .map(|it| (it.path.as_str().into(), Some(it.after.clone())))
            .collect();
        let after = self.snapshot.with_edits(edits);
        for staged in &self.staged {
            self.with_file(&staged.path, |_, _, old| staged.require_unchanged(old))?;
            self.require_sound_anchors(&after, &staged.path)?;
        }
        for staged in &self.staged {
            if staged.before.is_some() && !Path::new(&staged.path).is_absolute() {
                self.snapshot
                    .governance()
                    .drift
                    .keep_baselines(&self.writer, &staged.path)?;
            }
            self.rewrite(&staged.path, |old| {
                staged
                    .require_unchanged(old)
                    .map(|()| staged.after.to_string())
            })?;
        }
        let mut warnings = Vec::new();
        let new = self
            .staged
            .iter()
            .filter(|it| it.before.is_none())
            .flat_map(|it| after.notes().in_file(&it.path));
        for note in new {
            if let Err(error) =
                after
                    .governance()
                    .drift
                    .confirm(&self.writer, note, None, "recorded")
            {
                warnings.push(format!("{} has no baseline yet: {error:#}", note.id));
            }
        }
        for note in self
            .staged
            .iter()
            .flat_map(|it| after.notes().in_file(&it.path))
        {
            warnings.extend(self.broken_rules(&after, note));
        }
        if index::exists(&self.writer) {
            warnings.extend(
                index::write(&self.writer, &self.notes)
                    .err()
                    .map(|error| format!("{error:#}")),
            );
        }
        Ok((self.staged.drain(..).map(|it| it.path).collect(), warnings))
    }

    /// Says so if a note's rules have changed, and the code of today breaks them.
    fn broken_rules(&self, after: &Snapshot, note: &Arc<Note>) -> Option<String> {
        let rules = |note: &Note| -> Vec<String> {
            let rules = note.invariants.iter().flat_map(|it| &it.rules);
            let values =
                rules.flat_map(|it| [&it.key].into_iter().chain(&it.values).chain(&it.objects));
            values.map(|it| it.value.clone()).collect()
        };
        let old = self.snapshot.notes().get(&note.key).map(|it| rules(it));
        (rules(note) != old.unwrap_or_default()).then_some(())?;
        let mut findings = after.governance().rule_findings_of(note);
        findings.retain(|it| it.code == crate::govern::Code::Violation);
        let places: Vec<_> = findings
            .iter()
            .map(|it| format!("{}:{}", it.path, it.line))
            .collect();
        (!places.is_empty()).then(|| {
            format!(
                "{} is already broken at {}",
                note.id,
                crate::text::some_of(&places, 5)
            )
        })
    }

    /// The text of a file that is no note, if it is there.
    pub(crate) fn read(&self, path: &str) -> Result<Option<String>> {
        self.with_file(path, |_, _, text| Ok(text.map(str::to_owned)))
    }

    /// Replaces a file's text, given the text that it has now. A byte order mark stays.
    pub(crate) fn rewrite(
        &self,
        path: &str,
        change: impl FnOnce(Option<&str>) -> Result<String>,
    ) -> Result<()> {
        self.with_file(path, |writer, inner, old| {
            let has_bom = writer
                .read(inner)?
                .is_some_and(|bytes| bytes.starts_with(BOM.as_bytes()));
            let new = change(old)?;
            ensure!(
                new.len() as u64 <= NOTE_LIMIT,
                "{path}: would be larger than the limit of 1 MiB"
            );
            writer.write(inner, [if has_bom { BOM } else { "" }, &new].concat())
        })
    }

    /// Hands over a file's writer, its path for that writer, and its text.
    fn with_file<T>(
        &self,
        path: &str,
        work: impl FnOnce(&Writer, &str, Option<&str>) -> Result<T>,
    ) -> Result<T> {
        ensure!(
            !self.snapshot.is_unsaved(path) && self.unsaved.iter().all(|it| it != path),
            "{path}: has unsaved edits in the editor, so it was not changed\n  help: save it there, then try again"
        );
        let vault = &self.notes.layout().home_of(path).folder;
        // A vault outside has a lock of its own, as several workspaces may share it.
        let outside = Path::new(vault)
            .is_absolute()
            .then(|| Writer::lock(Path::new(vault)))
            .transpose()?;
        let (writer, inner) = match &outside {
            Some(writer) => (writer, &path[vault.len() + 1..]),
            None => (&self.writer, path),
        };
        let old = writer.read(inner)?.map(String::from_utf8).transpose();
        let old = old.ok().with_context(|| {
            format!("{path}: is not UTF-8, so it was not changed\n  help: save it as UTF-8")
        })?;
        work(
            writer,
            inner,
            old.as_deref()
                .map(|text| text.strip_prefix(BOM).unwrap_or(text)),
        )
    }

    /// Refuses anchors and rules that the change itself brings and that cannot work.
    fn require_sound_anchors(&self, after: &Snapshot, path: &str) -> Result<()> {
        let faults = |snapshot: &Snapshot| {
            let in_prose = |finding: &Finding| {
                let mut mentions = snapshot
                    .notes()
                    .in_file(path)
                    .iter()
                    .flat_map(|note| &note.mentions);
                mentions.any(|mention| mention.target.span == finding.span)
            };
            let mut found = snapshot.governance().findings_in(path);
            found.retain(|it| {
                matches!(
                    it.code,
                    Code::BrokenAnchor | Code::AmbiguousAnchor | Code::InvalidNote
                ) && !in_prose(it)
            });
            found
        };
        let mut new = faults(after);
        if !new.is_empty() {
            let old = faults(self.snapshot);
            new.retain(|it| old.iter().all(|old| old.message != it.message));
        }
        let describe = |it: &Finding| match &it.help {
            Some(help) => format!("{}\n  help: {help}", it.message),
            None => it.message.clone(),
        };
        if !new.is_empty() {
            bail!(
                "nothing was written: {}",
                new.iter().map(describe).collect::<Vec<_>>().join("\n")
            );
        }
        Ok(())
    }
}

impl Staged {
    /// Editors and other programs do not take our lock.
    fn require_unchanged(&self, now: Option<&str>) -> Result<()> {
        ensure!(
            now == self.before.as_deref(),
            "{}: was written by something else meanwhile\n  help: try again",
            self.path
        );
        Ok(())
    }
}
