//! Notices when a symbol that spans files loses or gains one: a C function its definition, or a type
//! the methods that are written apart from it. The rest of it may not have changed at all.

use std::collections::BTreeSet;

use anyhow::Result;

use super::DriftCheck;
use crate::files::paths::parent;
use crate::govern::baselines::Baseline;
use crate::govern::{Anchor, AnchorKind, Target};
use crate::graph::{Address, Symbol};
use crate::revision::SymbolParts;
use crate::revision::{CodeVersion, Effort, Extent, Location, Revision};
use crate::syntax::{Definition, FileFacts, Modifiers};

impl DriftCheck {
    /// The parts of an anchor's baseline that are nowhere now. Its first target answers for them.
    pub(super) fn lost_parts(&self, anchor: &Anchor, target: &Target) -> Vec<CodeVersion> {
        if anchor.targets.first() != Some(target) {
            return Vec::new();
        }
        let mut parts = self.former_parts(anchor);
        let is_kept = |part: &CodeVersion| {
            self.current.has(&part.location)
                || anchor
                    .targets
                    .iter()
                    .any(|it| self.baselines().is_unchanged(part, it, anchor.kind))
                || self.only_members_moved(anchor, Some(part), None)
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
            .is_some_and(|it| self.current.graph.symbol(it).is_test_code());
        let is_type = self.lead(anchor).is_some_and(|it| it.kind().is_type());
        is_type && !is_test_code && anchor.targets.len() > 1 && {
            let parts = self.former_parts(anchor);
            // A line that was written for a mention of the type says nothing of its other files.
            let header = self
                .current
                .revision()
                .code(&anchor.targets[0].location(), Extent::TypeHeader)
                .ok()
                .flatten();
            let accounts_for_it = |part: &CodeVersion| {
                header
                    .as_ref()
                    .is_some_and(|it| it.fingerprints.exact == part.fingerprints.exact)
                    || self.baselines().is_unchanged(part, target, anchor.kind)
            };
            !parts.is_empty() && !parts.iter().any(accounts_for_it)
        }
    }

    /// What each file had of a symbol at its baseline; empty for one that cannot span files.
    pub(super) fn former_parts(&self, anchor: &Anchor) -> Vec<CodeVersion> {
        let Some(lead) = self
            .lead(anchor)
            .filter(|&it| self.may_span_files(anchor, it))
        else {
            return Vec::new();
        };
        let mut baselines = anchor
            .targets
            .iter()
            .map(|it| self.baselines().of(anchor, it));
        let baseline = baselines
            .find(|it| it.code().is_some())
            .unwrap_or(Baseline::New);
        let record = self.baselines().records.of(&anchor.note);
        let key = match &baseline {
            Baseline::Recorded(_, key) => key,
            _ => anchor.key(),
        };
        let mut parts: Vec<_> = record
            .lines_of(key)
            .filter_map(|it| it.code.clone())
            .collect();
        if let (true, Baseline::Committed(_, revision)) = (parts.is_empty(), &baseline) {
            parts = parts_in(revision, anchor, &lead.qualified_name()).unwrap_or_default();
            // Further away, what has the name may be something else; but headers live apart.
            let is_near = |path: &str| {
                lead.facts.language.dialect().scoping.headers
                    || anchor
                        .targets
                        .iter()
                        .any(|it| parent(&it.path) == parent(path))
            };
            parts.retain(|part| is_near(&part.location.path) || self.shares_a_member(anchor, part));
        }
        parts
    }

    /// The first definition of what a note names in `symbols`.
    pub(super) fn lead(&self, anchor: &Anchor) -> Option<Symbol<'_>> {
        let symbol = anchor.governed().first()?.symbol?;
        (anchor.kind == AnchorKind::Symbol).then(|| self.current.graph.symbol(symbol))
    }

    fn may_span_files(&self, anchor: &Anchor, lead: Symbol<'_>) -> bool {
        let language = lead.facts.language;
        if lead.kind().is_type() {
            return anchor.targets.len() > 1 || language.dialect().types.span_files;
        }
        let is_prototype = |it| {
            self.current
                .graph
                .symbol(it)
                .definition
                .modifiers
                .has(Modifiers::DECLARATION)
        };
        language.dialect().scoping.headers
            && anchor
                .targets
                .iter()
                .filter_map(|it| it.symbol)
                .any(is_prototype)
    }
}

/// What a revision has under a name: in the files that hold it now, and in those that added to it.
fn parts_in(revision: &Revision, anchor: &Anchor, name: &str) -> Result<Vec<CodeVersion>> {
    let today: BTreeSet<_> = anchor.targets.iter().map(|it| it.path.clone()).collect();
    let find = || {
        let mut files = today.clone();
        files.extend(revision.files_defining(Address { path: None, name }, Effort::Thorough)?);
        let mut parts = Vec::new();
        for path in files {
            let facts = revision.file(&path)?.and_then(|it| it.facts.clone());
            if today.contains(&path) || facts.is_some_and(|it| adds_to(&it, name)) {
                parts.extend(
                    revision.code(&Location::of_symbol(path, name.to_owned()), Extent::Whole)?,
                );
            }
        }
        Ok(parts)
    };
    revision.remember(|| format!("parts {name:?} {today:?}"), find)
}

/// Whether a file adds to a symbol defined elsewhere, rather than defining another of that name.
fn adds_to(facts: &FileFacts, name: &str) -> bool {
    let is_part = |it: &Definition| match it.kind.is_type() {
        true => facts.has_parts(it),
        false => facts.language.dialect().scoping.headers && !it.modifiers.has(Modifiers::PRIVATE),
    };
    SymbolParts::named(facts, name).is_some_and(|parts| {
        parts
            .definitions
            .iter()
            .all(|&it| is_part(facts.definition(it)))
    })
}
