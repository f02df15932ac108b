//! Narrows findings to those of some notes, paths and codes.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;

use crate::files::paths;
use crate::govern::{Code, Finding, PathPattern, Relaxation};
use crate::notes::Lookup;
use crate::workspace::Snapshot;

/// What cannot match anything is an error: a typo must not give a green check.
pub(crate) struct Filter<'a> {
    snapshot: &'a Snapshot,
    /// By key.
    notes: FxHashSet<String>,
    paths: Vec<PathPattern>,
    codes: &'a [String],
}

impl<'a> Filter<'a> {
    pub(crate) fn new(
        snapshot: &'a Snapshot,
        targets: &[String],
        codes: &'a [String],
    ) -> Result<Self> {
        let mut filter = Self {
            snapshot,
            notes: FxHashSet::default(),
            paths: Vec::new(),
            codes,
        };
        for code in codes {
            let known = Vec::from_iter(Code::IN_CHECK.iter().map(|it| it.as_str()));
            ensure!(
                known.contains(&code.as_str()),
                "no code `{code}`\n  help: write one of {}",
                known.join(", ")
            );
        }
        targets.iter().try_for_each(|it| filter.add(it))?;
        Ok(filter)
    }

    fn add(&mut self, target: &str) -> Result<()> {
        let (snapshot, notes) = (self.snapshot, self.snapshot.notes());
        let path = snapshot.locate(target).map(|path| match path.as_str() {
            "" => PathPattern::new("**"),
            path => PathPattern::new(path),
        });
        let files = snapshot.source().list();
        let exists = |it: &PathPattern| {
            it.select(&files).next().is_some() || snapshot.root().join(it.text()).exists()
        };
        let path = path.filter(exists);
        match (notes.resolve(target, ""), &path) {
            (Lookup::Found(note), _) => self.notes.extend([note.key.clone()]),
            (_, Some(_)) => {}
            (Lookup::Ambiguous(_), None) => notes.named(target).map(drop)?,
            (Lookup::Missing, None) => {
                let near = notes.nearest_id(target);
                let near = near.map(|id| format!("\n  help: did you mean {id}?"));
                bail!(
                    "no note, file or folder `{target}`{}",
                    near.unwrap_or_default()
                );
            }
        }
        self.paths.extend(path);
        Ok(())
    }

    /// A path has the findings in it, and those elsewhere that are about it.
    pub(crate) fn keeps(&self, finding: &Finding) -> bool {
        let key = finding.note_key.as_ref();
        let note = key.and_then(|it| self.snapshot.notes().get(it));
        let related = finding.related.iter().map(|it| &*it.path);
        let mut places = related.chain([&*finding.path, &finding.matched]);
        // A note that cannot be read may govern any path, and a folder that was not read holds some.
        let may_hide_more = |it: &PathPattern| match finding.code {
            Code::InvalidNote => note.is_none_or(|note| {
                let anchors = || self.snapshot.governance().anchors.of_note(note);
                !note.problems.is_empty()
                    || (anchors().iter().flat_map(|it| &it.targets)).any(|at| it.matches(&at.path))
            }),
            _ => &*finding.path == "." || paths::is_under(it.base(), &finding.path),
        };
        self.has_code(finding.code)
            && (self.is_everywhere()
                || note.is_some_and(|it| self.has_note(&it.key, &it.path))
                || places.any(|it| self.has_path(it))
                || self.paths.iter().any(may_hide_more))
    }

    pub(super) fn keeps_relaxation(&self, relaxation: &Relaxation) -> bool {
        let mut notes = self.snapshot.notes().namesakes(&relaxation.note);
        self.has_code(Code::RELAXED)
            && (self.is_everywhere()
                || self.has_path(&relaxation.path)
                || notes.any(|it| self.has_note(&it.key, &it.path)))
    }

    fn is_everywhere(&self) -> bool {
        self.notes.is_empty() && self.paths.is_empty()
    }

    fn has_code(&self, code: Code) -> bool {
        self.codes.is_empty() || self.codes.iter().any(|it| it == code.as_str())
    }

    fn has_note(&self, key: &str, path: &str) -> bool {
        self.notes.contains(key) || self.has_path(path)
    }

    fn has_path(&self, path: &str) -> bool {
        !path.is_empty() && self.paths.iter().any(|it| it.matches(path))
    }
}
