//! Notices when a symbol that spans files loses or gains one: a C function its definition, or a type
//! the methods that are written apart from it. The rest of it may not have changed at all.

use std::collections::BTreeSet;

use anyhow::Result;

use super::record::Reviewed;
use crate::files::CommitId;
use crate::files::paths::parent;
use crate::govern::history::origins::Origin;
use crate::govern::print::Unit;
use crate::govern::{Anchor, AnchorKind, Governance, Target};
use crate::graph::Symbol;
use crate::syntax::{Definition, FileFacts, Language, Modifiers};

impl Governance {
    /// The parts of an anchor's baseline that are nowhere now. Its first target answers for them.
    pub(super) fn lost_parts(&self, anchor: &Anchor, target: &Target) -> Vec<Reviewed> {
        if anchor.targets.first() != Some(target) {
            return Vec::new();
        }
        let mut parts = self.former_parts(anchor);
        let is_kept = |part: &Reviewed| {
            self.exists(&part.path, part.name.as_deref())
                || anchor
                    .targets
                    .iter()
                    .any(|it| self.is_unchanged(part, it, anchor.kind))
                || self.only_traded_members(anchor, Some(part), None)
        };
        // A symbol of one part is compared as a whole, wherever it has gone.
        let has_several = parts.len() > 1;
        parts.retain(|part| has_several && !is_kept(part));
        parts
    }

    /// Whether a target with no baseline of its own adds members, outside tests, to a type with one.
    pub(in crate::govern) fn is_new_part(&self, anchor: &Anchor, target: &Target) -> bool {
        let is_test_code = target
            .symbol
            .is_some_and(|it| self.graph().symbol(it).is_test_code());
        let is_type = self.lead(anchor).is_some_and(|it| it.kind().is_type());
        is_type && !is_test_code && anchor.targets.len() > 1 && {
            let parts = self.former_parts(anchor);
            // A line that was written for a mention of the type says nothing of its other files.
            let header = self.print_of(&anchor.targets[0], AnchorKind::Mention).ok();
            let accounts_for_it = |part: &Reviewed| {
                header.is_some_and(|it| it.fingerprint == part.print.fingerprint)
                    || self.is_unchanged(part, target, anchor.kind)
            };
            !parts.is_empty() && !parts.iter().any(accounts_for_it)
        }
    }

    /// What each file had of a symbol at its baseline; empty for one that cannot span files.
    pub(super) fn former_parts(&self, anchor: &Anchor) -> Vec<Reviewed> {
        let Some(lead) = self
            .lead(anchor)
            .filter(|&it| self.may_span_files(anchor, it))
        else {
            return Vec::new();
        };
        let record = self.record(&anchor.note);
        let mut parts: Vec<_> = record
            .lines_of(anchor.key())
            .filter_map(|it| it.code.clone())
            .collect();
        if parts.is_empty()
            && let Origin::Commit(commit) = self.origin(&anchor.note)
        {
            parts = self
                .parts_in(&commit, anchor, &lead.qualified_name())
                .unwrap_or_default();
            // Further away, what has the name may be something else; but headers live apart.
            let is_near = |path: &str| {
                lead.facts.language.family() == Language::C
                    || anchor
                        .targets
                        .iter()
                        .any(|it| parent(&it.path) == parent(path))
            };
            parts.retain(|part| is_near(&part.path) || self.shares_a_member(anchor, part));
        }
        parts
    }

    /// The first definition of what a note names in `symbols`.
    pub(super) fn lead(&self, anchor: &Anchor) -> Option<Symbol<'_>> {
        let symbol = anchor.governed().first()?.symbol?;
        (anchor.kind == AnchorKind::Symbol).then(|| self.graph().symbol(symbol))
    }

    fn may_span_files(&self, anchor: &Anchor, lead: Symbol<'_>) -> bool {
        let language = lead.facts.language;
        if lead.kind().is_type() {
            return anchor.targets.len() > 1 || language.dialect().types.span_files;
        }
        let is_prototype = |it| {
            self.graph()
                .symbol(it)
                .definition
                .modifiers
                .has(Modifiers::DECLARATION)
        };
        language.family() == Language::C
            && anchor
                .targets
                .iter()
                .filter_map(|it| it.symbol)
                .any(is_prototype)
    }

    /// What a commit has under a name: in the files that hold it now, and in those that added to it.
    fn parts_in(&self, commit: &CommitId, anchor: &Anchor, name: &str) -> Result<Vec<Reviewed>> {
        let homes: BTreeSet<_> = anchor.targets.iter().map(|it| it.path.clone()).collect();
        self.stored(commit, &format!("all parts {name:?} {homes:?}"), || {
            let mut files = self.defining_files(commit, name.rsplit('.').next().unwrap_or(name))?;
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
        let is_part = |facts: &FileFacts, it: &Definition| {
            let is_linked = facts.language.family() == Language::C
                && !it.kind.is_type()
                && !it.modifiers.has(Modifiers::PRIVATE);
            is_linked || can_be_reopened(facts, it)
        };
        Ok(facts.is_some_and(|facts| {
            Unit::named(&facts, name).is_some_and(|unit| {
                unit.definitions
                    .iter()
                    .all(|&it| is_part(&facts, facts.definition(it)))
            })
        }))
    }
}

/// A partial class, or any class of Ruby.
pub(crate) fn can_be_reopened(facts: &FileFacts, definition: &Definition) -> bool {
    definition.modifiers.has(Modifiers::PARTIAL)
        || (facts.language.dialect().members.open_classes && definition.kind.is_type())
}
