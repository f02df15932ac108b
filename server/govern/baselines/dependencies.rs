//! What a symbol rests on: the constants that it reads, the private helpers that only it calls, and
//! where the names that all of those use are imported from.
//!
//! Today's graph says which constants and helpers there are. Another revision has no graph, so they
//! are looked up there by place and name.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::dependency_search::dependencies_of;
use super::imports::{UsedImports, definition_of};
use crate::govern::Target;
use crate::graph::{Address, Symbol, SymbolId};
use crate::revision::{CodeVersion, Extent, IndexedRevision, Location, Revision, SymbolParts};
use crate::store::MemoryCache;

pub(in crate::govern) struct Dependencies {
    pub(super) current: Arc<IndexedRevision>,
    by_symbol: MemoryCache<SymbolId, Arc<[ConstantOrHelper]>>,
}

pub(super) struct ConstantOrHelper {
    pub location: Location,
    is_helper: bool,
    pub extent: Extent,
}

#[derive(Default)]
pub(in crate::govern) struct DependencyChanges {
    /// Each as the words that name it, such as "the constant `LIMIT`".
    pub changed: Vec<String>,
    /// Why some could not be compared.
    pub unknown: Option<String>,
}

/// A symbol in one revision, with a way to read each file around it.
pub(super) struct SymbolInRevision<'a> {
    pub symbol: &'a Location,
    pub revision_of: &'a dyn Fn(&str) -> Result<Revision>,
}

impl Dependencies {
    pub(super) fn new(current: Arc<IndexedRevision>) -> Self {
        let by_symbol = MemoryCache::default();
        Self { current, by_symbol }
    }

    /// What has changed since `revision`, in which the target was at `then`.
    pub(crate) fn changed_since(
        &self,
        target: &Target,
        then: &Location,
        revision: &Revision,
    ) -> DependencyChanges {
        self.compare(
            target,
            [
                (then, revision),
                (&target.location(), &self.current.revision()),
            ],
        )
    }

    pub(super) fn differ(
        &self,
        target: &Target,
        sides: [(&Location, &Revision); 2],
    ) -> Result<bool> {
        match self.compare(target, sides) {
            DependencyChanges {
                changed,
                unknown: Some(why),
            } if changed.is_empty() => anyhow::bail!(why),
            changes => Ok(!changes.changed.is_empty()),
        }
    }

    /// The constant or helper that a label of [`DependencyChanges`] names.
    pub(crate) fn labelled(&self, target: &Target, label: &str) -> Option<Location> {
        Some(
            self.of(target)
                .iter()
                .find(|it| it.label() == label)?
                .location
                .clone(),
        )
    }

    fn compare(&self, target: &Target, sides: [(&Location, &Revision); 2]) -> DependencyChanges {
        let [(then, old), (now, new)] = sides;
        self.compare_sides(
            target,
            &SymbolInRevision {
                symbol: then,
                revision_of: &|_| Ok(old.clone()),
            },
            &SymbolInRevision {
                symbol: now,
                revision_of: &|_| Ok(new.clone()),
            },
        )
    }

    pub(super) fn compare_sides(
        &self,
        target: &Target,
        then: &SymbolInRevision<'_>,
        now: &SymbolInRevision<'_>,
    ) -> DependencyChanges {
        let mut changes = DependencyChanges::default();
        let mut add = |compared: Result<Vec<String>>| match compared {
            Ok(labels) => changes.changed.extend(labels),
            Err(error) => changes.unknown = Some(error.to_string()),
        };
        add(self.changed_imports([(then, then.symbol), (now, now.symbol)]));
        for dependency in self.of(target).iter() {
            let compare = || {
                let find = |side| self.find(side, target, dependency);
                let Some((old, new)) = find(then)?.zip(find(now)?) else {
                    return Ok(Vec::new());
                };
                match old.fingerprints.matches(new.fingerprints) {
                    true => self.changed_imports([(then, &old.location), (now, &new.location)]),
                    false => Ok(vec![dependency.label()]),
                }
            };
            add(compare());
        }
        let mut seen = FxHashSet::default();
        changes.changed.retain(|it| seen.insert(it.clone()));
        changes
    }

    fn changed_imports(
        &self,
        users: [(&SymbolInRevision<'_>, &Location); 2],
    ) -> Result<Vec<String>> {
        let read = |(side, user): (&SymbolInRevision<'_>, &Location)| {
            UsedImports::of(&(side.revision_of)(&user.path)?, user)
        };
        let (old, new) = (read(users[0])?, read(users[1])?);
        let mut changed = Vec::new();
        for (name, origins) in old.differences(&new, &self.current.graph, &users[1].1.path) {
            // The whole revision, since the definition is in another file than its user.
            let definition = |at: usize| {
                let (side, user) = users[at];
                definition_of(
                    &(side.revision_of)("")?,
                    user,
                    &name,
                    origins[at].as_deref(),
                )
            };
            let is_same = match definition(0).ok().flatten().zip(definition(1)?) {
                Some((then, now)) if then.location == now.location => true,
                Some((then, now)) => {
                    let has_left = (users[1].0.revision_of)("")?
                        .code(&then.location, Extent::Whole)?
                        .is_none();
                    has_left && then.fingerprints.matches(now.fingerprints)
                }
                None => false,
            };
            changed.extend((!is_same).then(|| import_label(&name)));
        }
        Ok(changed)
    }

    /// A dependency on one side: in its place, beside the symbol, or wherever its name is.
    pub(super) fn find(
        &self,
        side: &SymbolInRevision<'_>,
        target: &Target,
        dependency: &ConstantOrHelper,
    ) -> Result<Option<CodeVersion>> {
        let (today, extent) = (&dependency.location, dependency.extent);
        let beside = Location {
            path: side.symbol.path.clone(),
            ..today.clone()
        };
        let places = if today.path == target.path {
            [&beside, today]
        } else {
            [today, &beside]
        };
        for place in places {
            if let Some(code) = (side.revision_of)(&place.path)?.code(place, extent)? {
                return Ok(Some(code));
            }
        }
        let revision = (side.revision_of)("")?;
        let name = today.name.as_deref().unwrap_or_default();
        let moved = revision.find_one(Address { path: None, name })?;
        match moved.filter(|it| !self.current.has(&it.location)) {
            Some(moved) => revision.code(&moved.location, extent),
            None => Ok(None),
        }
    }

    pub(super) fn of(&self, target: &Target) -> Arc<[ConstantOrHelper]> {
        let Some((lead, name)) = target.symbol.zip(target.name.as_deref()) else {
            return Arc::default();
        };
        self.by_symbol.get_or(lead, || {
            let graph = &self.current.graph;
            let parts = SymbolParts::named(graph.facts(lead.file), name).unwrap_or_default();
            let parts = parts.definitions.into_iter().chain(parts.members);
            let found = dependencies_of(
                &self.current,
                parts.map(|index| SymbolId { index, ..lead }).collect(),
            );
            let mut found: Vec<_> = found
                .into_iter()
                .map(|it| ConstantOrHelper::of(graph.symbol(it), target))
                .collect();
            let mut seen = FxHashSet::default();
            found.retain(|it| seen.insert(it.location.clone()));
            found.into()
        })
    }
}

impl ConstantOrHelper {
    /// The anchored variable itself is compared already, so only its alterations are left.
    fn of(symbol: Symbol<'_>, anchored: &Target) -> Self {
        let location = Location::of_symbol(symbol.path.into(), symbol.qualified_name());
        Self {
            extent: match location == anchored.location() {
                true => Extent::Alterations,
                false => Extent::WithAlterations,
            },
            location,
            is_helper: symbol.kind().is_function(),
        }
    }

    pub(super) fn label(&self) -> String {
        let role = match (self.extent, self.is_helper) {
            (Extent::Alterations, _) => "code that alters",
            (_, true) => "helper",
            (_, false) => "constant",
        };
        format!(
            "the {role} `{}`",
            self.location.name.as_deref().unwrap_or_default()
        )
    }
}

pub(super) fn import_label(name: &str) -> String {
    format!("the import of `{name}`")
}
