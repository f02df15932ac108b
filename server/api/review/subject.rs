//! Turns a request into the code to review: a diff, a proposed edit, or some files and symbols.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Review;
use super::targets::{Targets, named_in_words};
use crate::api::brief::NoteBrief;
use crate::files::{Edits, ReadError, SOURCE_LIMIT, paths};
use crate::govern::{Finding, Relaxation};
use crate::impact::{self, Breakage};
use crate::revision::{Diff, FileChange, Revision};
use crate::workspace::{Comparison, Snapshot};

#[derive(Default)]
pub(super) struct Subject {
    pub title: String,
    /// What differs from the base.
    pub changes: Vec<FileChange>,
    /// The base, unless the subject is the named code as it stands.
    pub old: Option<Revision>,
    pub breakage: Breakage,
    /// What was named to be reviewed as it stands, changed or not.
    pub named: Targets,
    /// Whether `new_findings` says which findings are new.
    pub is_change: bool,
    pub new_findings: Vec<Finding>,
    pub relaxations: Vec<Relaxation>,
    /// The notes that governed the symbols that the change removes.
    pub notes_of_removed: Vec<NoteBrief>,
}

/// The snapshot to review, unless that is the work tree's.
pub(super) fn view(request: &Review, snapshot: &Snapshot) -> Result<Option<Snapshot>> {
    ensure!(
        request.old_text.is_none() || request.new_text.is_some(),
        "the old text needs a new text to take its place"
    );
    let Some(new_text) = &request.new_text else {
        return request.staged.then(|| snapshot.staged()).transpose();
    };
    ensure!(
        request.base.is_none() && !request.staged,
        "a proposed edit is reviewed alone; leave out base and staged"
    );
    let path = edited_path(request, snapshot)?;
    let text = match &request.old_text {
        Some(old_text) => replaced(snapshot, &path, old_text, new_text)?,
        None => new_text.trim_start_matches('\u{feff}').to_owned(),
    };
    ensure!(
        text.len() as u64 <= SOURCE_LIMIT,
        "{path}: {}",
        ReadError::TooLarge {
            limit: SOURCE_LIMIT
        }
    );
    Ok(Some(
        snapshot.with_edits(Edits::from([(path, Some(text.into()))])),
    ))
}

fn edited_path(request: &Review, snapshot: &Snapshot) -> Result<Arc<str>> {
    let [target] = request.targets.as_slice() else {
        bail!("a proposed edit takes one target, the path of its file");
    };
    let path = snapshot
        .locate(target)
        .with_context(|| format!("{target}: {}", ReadError::Outside))?;
    let location = paths::safe_join(snapshot.root(), &path).with_context(|| path.clone())?;
    ensure!(
        !location.is_dir(),
        "{target} is a folder; a proposed edit takes the path of a file"
    );
    let is_seen = snapshot.source().contains(&path) || !snapshot.is_ignored(&path);
    ensure!(
        is_seen || snapshot.notes().is_note_path(&path),
        "{path} is ignored, so nothing governs it"
    );
    Ok(path.into())
}

fn replaced(snapshot: &Snapshot, path: &str, old: &str, new: &str) -> Result<String> {
    let text = snapshot
        .source()
        .read_even_ignored(path, SOURCE_LIMIT)
        .with_context(|| path.to_owned())?;
    // Line ends mean nothing to a review, and an agent seldom sends those that the file has.
    let [text, old, new] = [&*text.text, old, new].map(|text| text.replace("\r\n", "\n"));
    match text.matches(&old).count() {
        1 => Ok(text.replacen(&old, &new, 1)),
        0 => bail!("{path} does not hold the old text; copy it exactly"),
        count => bail!("{path} holds the old text {count} times; give more of the lines around it"),
    }
}

impl Subject {
    /// `reviewed` is `snapshot` itself or its [`view`].
    pub(crate) fn new(request: &Review, snapshot: &Snapshot, reviewed: &Snapshot) -> Result<Self> {
        if request.new_text.is_some() {
            return Self::proposed(edited_path(request, snapshot)?, snapshot, reviewed);
        }
        if request.targets.is_empty() || request.base.is_some() || request.staged {
            return Self::diff(request, snapshot, reviewed);
        }

        let named = Targets::resolve(snapshot, &request.targets, &|path| {
            snapshot.governance().uncommitted.file(path).is_some()
        })?;
        let changes = snapshot
            .governance()
            .uncommitted
            .some_files(&named.paths(snapshot))?;
        let changes = named.narrow(snapshot, changes);
        let subject = Self {
            title: named_in_words(snapshot, &request.targets),
            changes,
            named,
            ..Self::default()
        };
        subject.with_breakage(&snapshot.governance().uncommitted)
    }

    fn proposed(path: Arc<str>, before: &Snapshot, after: &Snapshot) -> Result<Self> {
        let title = format!("a proposed edit to {path}");
        let comparison = Comparison::of_edit(before, after, &[path]);
        let (changes, verdict) = (comparison.diff.files()?.to_vec(), comparison.verdict()?);
        let subject = Self {
            title,
            breakage: Breakage::default(),
            notes_of_removed: NoteBrief::of_removed(&comparison, after, &changes)?,
            changes,
            old: Some(comparison.diff.old.clone()),
            named: Targets::default(),
            is_change: false,
            new_findings: verdict.violations,
            relaxations: verdict.weakened,
        };
        subject.with_breakage(&comparison.diff)
    }

    fn diff(request: &Review, snapshot: &Snapshot, reviewed: &Snapshot) -> Result<Self> {
        let git = snapshot.require_git().map_err(|error| {
            anyhow!("{error}, so it has no diff; name the files or symbols to review")
        })?;
        let base = request
            .base
            .as_deref()
            .map(|it| git.merge_base(it))
            .transpose()?;
        let kind = if request.staged {
            "staged changes"
        } else {
            "changes"
        };
        let title = match request.base.as_deref().zip(base.as_ref()) {
            Some((written, commit)) => format!("{kind} since {written} ({})", commit.short()),
            None if request.staged => kind.to_owned(),
            None => "uncommitted changes".to_owned(),
        };
        let comparison = Comparison::since(base.as_ref(), snapshot, reviewed);
        let changes = comparison.diff.files()?.to_vec();
        let mut subject = Self {
            title,
            changes,
            old: Some(comparison.diff.old.clone()),
            is_change: true,
            ..Self::default()
        };
        let mut scope = None;
        if !request.targets.is_empty() {
            let is_changed = |path: &str| subject.changes.iter().any(|it| &*it.path == path);
            let targets = Targets::resolve(reviewed, &request.targets, &is_changed)?;
            scope = Some(targets.paths(reviewed));
            subject.changes = targets.narrow(reviewed, subject.changes);
            subject.title += &format!(" in {}", named_in_words(snapshot, &request.targets));
        }
        if scope.is_none() || !subject.changes.is_empty() {
            subject.new_findings = comparison.findings()?;
            subject.relaxations = comparison.relaxations()?;
            subject.notes_of_removed =
                NoteBrief::of_removed(&comparison, reviewed, &subject.changes)?;
        }
        subject
            .new_findings
            .retain(|it| scope.as_ref().is_none_or(|paths| paths.contains(&it.path)));
        subject.with_breakage(&comparison.diff)
    }

    fn with_breakage(mut self, diff: &Diff) -> Result<Self> {
        for file in &mut self.changes {
            impact::leave_out_locals(&diff.new.graph, file);
        }
        self.breakage = Breakage::of(diff, &self.changes)?;
        Ok(self)
    }
}
