//! Notices when a symbol that spans files loses one of them: a C function its definition, or a type
//! the methods that were written apart from it. What is left of it may not have changed at all.

use std::collections::BTreeSet;

use anyhow::Result;

use super::record::Reviewed;
use crate::files::CommitId;
use crate::files::paths::parent;
use crate::govern::history::origins::Origin;
use crate::govern::print::Unit;
use crate::govern::{Anchor, AnchorKind, Governance, Target};
use crate::syntax::{FileFacts, Language, Modifiers};

impl Governance {
    /// The parts of an anchor's baseline that are nowhere now. Its first target answers for them.
    pub(super) fn lost_parts(&self, anchor: &Anchor, target: &Target) -> Vec<Reviewed> {
        if anchor.targets.first() != Some(target) || !self.may_span_files(anchor, target) {
            return Vec::new();
        }
        let record = self.record(&anchor.note);
        let mut parts: Vec<_> = record
            .lines_of(anchor.key())
            .filter_map(|it| it.code.clone())
            .collect();
        if parts.is_empty()
            && let Origin::Commit(commit) = self.origin(&anchor.note)
        {
            parts = self.parts_in(&commit, anchor, target).unwrap_or_default();
        }
        let is_kept = |part: &Reviewed| {
            self.exists(&part.path, part.name.as_deref())
                || anchor
                    .targets
                    .iter()
                    .any(|it| self.is_unchanged(part, it, anchor.kind))
        };
        // A symbol of one part is compared as a whole, wherever it has gone.
        let has_several = parts.len() > 1;
        parts.retain(|part| has_several && !is_kept(part));
        parts
    }

    fn may_span_files(&self, anchor: &Anchor, target: &Target) -> bool {
        let is_prototype = |it| {
            self.graph()
                .symbol(it)
                .definition
                .modifiers
                .has(Modifiers::DECLARATION)
        };
        let symbol = target.symbol.filter(|_| anchor.kind == AnchorKind::Symbol);
        symbol.map(|it| self.graph().symbol(it)).is_some_and(|it| {
            match it.facts.language.family() {
                Language::C => anchor
                    .targets
                    .iter()
                    .filter_map(|it| it.symbol)
                    .any(is_prototype),
                Language::Go | Language::Rust | Language::Swift | Language::CSharp => {
                    it.kind().is_type()
                }
                _ => false,
            }
        })
    }

    /// What a commit has under the target's name, in the files that hold it now and in their folders.
    fn parts_in(
        &self,
        commit: &CommitId,
        anchor: &Anchor,
        target: &Target,
    ) -> Result<Vec<Reviewed>> {
        let name = target.label();
        let homes: BTreeSet<_> = anchor.targets.iter().map(|it| it.path.clone()).collect();
        self.stored(commit, &format!("parts {name:?} {homes:?}"), || {
            let is_c = Language::of_path(&target.path).is_some_and(|it| it.family() == Language::C);
            // Further away, what has the name may be something else; but headers live apart.
            let is_near =
                |path: &str| is_c || homes.iter().any(|home| parent(home) == parent(path));
            let mut files = self.defining_files(commit, name.rsplit('.').next().unwrap_or(name))?;
            files.retain(|path| is_near(path));
            files.extend(homes.iter().cloned());
            let mut parts = Vec::new();
            for path in files {
                if homes.contains(&path) || self.was_part(commit, &path, name)? {
                    parts.extend(self.code_in(commit, &path, Some(name), anchor.kind)?);
                }
            }
            Ok(parts)
        })
    }

    /// Whether a file added to a symbol defined elsewhere, rather than defining a namesake.
    fn was_part(&self, commit: &CommitId, path: &str, name: &str) -> Result<bool> {
        let facts = self.old_file(commit, path)?.and_then(|it| it.facts.clone());
        let is_part = |facts: &FileFacts, index: u32| {
            let modifiers = facts.definition(index).modifiers;
            modifiers.has(Modifiers::PARTIAL)
                || (facts.language.family() == Language::C && !modifiers.has(Modifiers::PRIVATE))
        };
        Ok(facts.is_some_and(|facts| {
            Unit::named(&facts, name)
                .is_some_and(|unit| unit.definitions.iter().all(|&it| is_part(&facts, it)))
        }))
    }
}
