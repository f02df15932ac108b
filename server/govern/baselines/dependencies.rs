//! What a symbol rests on: the constants that it reads, the private helpers that only it calls, and
//! where the names that all of those use are imported from.
//!
//! Today's graph says which constants and helpers there are. Another revision has no graph, so they
//! are looked up there by place and name.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::imports::{Imports, definition_of};
use super::{Line, Record};
use crate::govern::Target;
use crate::graph::{Address, Confidence, Edge, EdgeKind, FileId, Symbol, SymbolId};
use crate::revision::{
    CodeVersion, Extent, Fingerprints, IndexedRevision, Location, Revision, SymbolParts,
};
use crate::store::MemoryCache;
use crate::syntax::{Fingerprint, Kind, Modifiers, Scope, Visibility};

/// What follows an anchor in the record's lines for its dependencies.
pub(super) const DEFINITION_LINE: &str = " +uses";
pub(super) const IMPORT_LINE: &str = " +imports";

pub(in crate::govern) struct Dependencies {
    current: Arc<IndexedRevision>,
    by_symbol: MemoryCache<SymbolId, Arc<[Dependency]>>,
}

/// A constant or a helper.
struct Dependency {
    location: Location,
    is_helper: bool,
}

#[derive(Default)]
pub(in crate::govern) struct DependencyChanges {
    /// Each as the words that name it, such as "the constant `LIMIT`".
    pub changed: Vec<String>,
    /// Why some could not be compared.
    pub unknown: Option<String>,
}

/// A symbol in one revision, with a way to read each file around it.
struct Side<'a> {
    symbol: &'a Location,
    revision_of: &'a dyn Fn(&str) -> Result<Revision>,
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

    /// What has changed since a record's line. A record that lists no dependencies may be of a release
    /// that kept none, so then git is asked: for the line's own blob, and for the `commit` that wrote it.
    pub(super) fn changed_since_record(
        &self,
        target: &Target,
        code: &CodeVersion,
        record: &Record,
        key: &str,
        commit: &dyn Fn() -> Result<Revision>,
    ) -> DependencyChanges {
        let (today, location) = (self.current.revision(), target.location());
        let in_git = || {
            let revision_of = |path: &str| match &code.blob {
                Some(blob) if *path == *code.location.path => Ok(today.of_blob(blob)),
                _ => commit(),
            };
            let then = Side {
                symbol: &code.location,
                revision_of: &revision_of,
            };
            let now = Side {
                symbol: &location,
                revision_of: &|_| Ok(today.clone()),
            };
            self.compare_sides(target, &then, &now)
        };
        let lines = self.lines(target, key, &location, &today);
        let recorded = |suffix: &str| -> Vec<&CodeVersion> {
            let lines = record.lines_of(&format!("{key}{suffix}"));
            lines.filter_map(|it| it.code.as_ref()).collect()
        };
        let (definitions, imports) = (recorded(DEFINITION_LINE), recorded(IMPORT_LINE));
        if definitions.is_empty() && imports.is_empty() {
            let changes = in_git();
            let unknown = changes.unknown.filter(|_| !lines.is_empty());
            return DependencyChanges { unknown, ..changes };
        }

        let mut changes = DependencyChanges::default();
        let mut users = vec![String::new()];
        for dependency in self.of(target).iter() {
            let name = &dependency.location.name;
            let same_name = || definitions.iter().filter(|it| it.location.name == *name);
            let then = same_name().find(|it| it.location.path == dependency.location.path);
            let Some(then) =
                then.or_else(|| same_name().find(|it| !self.current.has(&it.location)))
            else {
                continue;
            };
            users.extend(name.clone());
            let now = today
                .code(&dependency.location, Extent::Whole)
                .ok()
                .flatten();
            if !now.is_some_and(|it| it.fingerprints.matches(then.fingerprints)) {
                changes.changed.push(dependency.label());
            }
        }
        let is_kept = |now: &CodeVersion| {
            imports.iter().any(|then| {
                let has_moved = then.location.path == now.location.path
                    || !self.current.source.contains(&then.location.path);
                then.location.name == now.location.name
                    && (then.fingerprints.exact == now.fingerprints.exact
                        || (has_moved && then.fingerprints.shape == now.fingerprints.shape))
            })
        };
        let is_import = |line: &&Line| line.anchor.ends_with(IMPORT_LINE);
        let now: Vec<_> = lines
            .iter()
            .filter(is_import)
            .filter_map(|it| it.code.as_ref())
            .collect();
        let is_own = |then: &&&CodeVersion| self.uses_name(target, then);
        let lost = imports
            .iter()
            .filter(is_own)
            .filter(|then| now.iter().all(|it| it.location.name != then.location.name));
        let doubtful = now.iter().filter(|it| !is_kept(it)).chain(lost);
        let names = doubtful.filter_map(|it| it.location.name.as_deref()?.rsplit_once('>'));
        let mut labels: Vec<_> = (names.filter(|(user, _)| users.iter().any(|it| it == user)))
            .map(|(_, name)| import_label(name))
            .collect();
        // A name can keep its meaning under another import, as when code moves. Only git can tell.
        if !labels.is_empty()
            && let DependencyChanges {
                changed,
                unknown: None,
            } = in_git()
        {
            labels.retain(|it| changed.contains(it));
        }
        changes.changed.extend(labels);
        changes.changed.dedup();
        changes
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

    /// The lines by which a record keeps what a target rests on in `revision`, where it is at `location`.
    pub(crate) fn lines(
        &self,
        target: &Target,
        key: &str,
        location: &Location,
        revision: &Revision,
    ) -> Vec<Line> {
        let side = Side {
            symbol: location,
            revision_of: &|_| Ok(revision.clone()),
        };
        let line = |suffix, code| Line::new(&format!("{key}{suffix}"), Some(code), "");
        let definitions: Vec<_> = (self.of(target).iter())
            .filter_map(|it| self.find(&side, target, &it.location).ok()?)
            .collect();
        let users = definitions
            .iter()
            .map(|it| (&it.location, it.location.name.as_deref()));
        let mut lines = Vec::new();
        for (user, user_name) in [(location, None)].into_iter().chain(users) {
            let imports = Imports::of(revision, user).unwrap_or_default();
            for (name, origin) in imports.with_wildcards_resolved(&self.current.graph) {
                let definition = definition_of(revision, user, &name, Some(&origin))
                    .ok()
                    .flatten();
                let exact = Fingerprint::of_plain_text(&origin);
                let shape = definition
                    .as_ref()
                    .map_or(exact, |it| it.fingerprints.shape);
                let path = definition.map_or(user.path.clone(), |it| it.location.path);
                let code = CodeVersion {
                    location: Location::of_symbol(
                        path,
                        format!("{}>{name}", user_name.unwrap_or_default()),
                    ),
                    fingerprints: Fingerprints { exact, shape },
                    blob: None,
                };
                lines.push(line(IMPORT_LINE, code));
            }
        }
        lines.extend(definitions.into_iter().map(|it| line(DEFINITION_LINE, it)));
        lines
    }

    /// Whether a recorded import is of a name that this target or a dependency uses. The lines of an
    /// anchor also hold those of its other files.
    fn uses_name(&self, target: &Target, import: &CodeVersion) -> bool {
        let Some((user, name)) = import
            .location
            .name
            .as_deref()
            .and_then(|it| it.rsplit_once('>'))
        else {
            return false;
        };
        let dependencies = self.of(target);
        let user = dependencies
            .iter()
            .find(|it| it.location.name.as_deref() == Some(user));
        let user = user.map_or_else(|| target.location(), |it| it.location.clone());
        Imports::of(&self.current.revision(), &user).is_ok_and(|it| it.uses(name))
    }

    fn compare(&self, target: &Target, sides: [(&Location, &Revision); 2]) -> DependencyChanges {
        let [(then, old), (now, new)] = sides;
        self.compare_sides(
            target,
            &Side {
                symbol: then,
                revision_of: &|_| Ok(old.clone()),
            },
            &Side {
                symbol: now,
                revision_of: &|_| Ok(new.clone()),
            },
        )
    }

    fn compare_sides(&self, target: &Target, then: &Side<'_>, now: &Side<'_>) -> DependencyChanges {
        let mut changes = DependencyChanges::default();
        let mut add = |compared: Result<Vec<String>>| match compared {
            Ok(labels) => changes.changed.extend(labels),
            Err(error) => changes.unknown = Some(error.to_string()),
        };
        add(self.changed_imports([(then, then.symbol), (now, now.symbol)]));
        for dependency in self.of(target).iter() {
            let compare = || {
                let find = |side| self.find(side, target, &dependency.location);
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

    fn changed_imports(&self, users: [(&Side<'_>, &Location); 2]) -> Result<Vec<String>> {
        let read = |(side, user): (&Side<'_>, &Location)| {
            Imports::of(&(side.revision_of)(&user.path)?, user)
        };
        let (old, new) = (read(users[0])?, read(users[1])?);
        let mut changed = Vec::new();
        for (name, origins) in old.differences(&new, &self.current.graph) {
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
    fn find(
        &self,
        side: &Side<'_>,
        target: &Target,
        today: &Location,
    ) -> Result<Option<CodeVersion>> {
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
            if let Some(code) = (side.revision_of)(&place.path)?.code(place, Extent::Whole)? {
                return Ok(Some(code));
            }
        }
        let revision = (side.revision_of)("")?;
        let name = today.name.as_deref().unwrap_or_default();
        let moved = revision.find_one(Address { path: None, name })?;
        Ok(moved.filter(|it| !self.current.has(&it.location)))
    }

    fn of(&self, target: &Target) -> Arc<[Dependency]> {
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
                .map(|it| Dependency::of(graph.symbol(it)))
                .collect();
            let mut seen = FxHashSet::default();
            found.retain(|it| seen.insert(it.location.clone()));
            found.into()
        })
    }
}

impl Dependency {
    fn of(symbol: Symbol<'_>) -> Self {
        Self {
            location: Location::of_symbol(symbol.path.into(), symbol.qualified_name()),
            is_helper: symbol.kind().is_function(),
        }
    }

    fn label(&self) -> String {
        let role = if self.is_helper { "helper" } else { "constant" };
        format!(
            "the {role} `{}`",
            self.location.name.as_deref().unwrap_or_default()
        )
    }
}

fn import_label(name: &str) -> String {
    format!("the import of `{name}`")
}

/// The files with code that may rest on one of the `changed` symbols.
pub(in crate::govern) fn dependents(
    current: &IndexedRevision,
    mut changed: Vec<SymbolId>,
) -> Vec<FileId> {
    let graph = &current.graph;
    let (mut files, mut seen) = (Vec::new(), FxHashSet::default());
    loop {
        let around = changed.iter().flat_map(|&it| graph.enclosing(it));
        let is_dependency = |&it: &SymbolId| {
            is_constant(current, graph.symbol(it)) || is_private_function(current, graph.symbol(it))
        };
        let next: Vec<_> = around
            .filter(|it| seen.insert(*it) && is_dependency(it))
            .collect();
        if next.is_empty() {
            files.sort_unstable();
            files.dedup();
            return files;
        }
        let uses = graph.edges_to_each(&next).concat();
        files.extend(uses.iter().map(|it| it.file));
        changed = uses.iter().filter_map(|it| it.from).collect();
    }
}

/// The constants and helpers of `own`, and theirs in turn.
fn dependencies_of(current: &IndexedRevision, own: Vec<SymbolId>) -> Vec<SymbolId> {
    let graph = &current.graph;
    let mut covered: FxHashSet<SymbolId> = own.iter().copied().collect();
    let is_covered = |covered: &FxHashSet<SymbolId>, symbol: SymbolId| {
        let mut around = graph.facts(symbol.file).ancestry(Scope::of(symbol.index));
        around.any(|index| covered.contains(&SymbolId { index, ..symbol }))
    };
    let is_use = |edge: &Edge| matches!(edge.kind, EdgeKind::Calls | EdgeKind::References);
    let (mut found, mut unread) = (Vec::new(), own);
    // Each helper waits here until all of its callers are covered.
    let mut helpers: Vec<(SymbolId, Vec<Edge>)> = Vec::new();
    while !unread.is_empty() {
        let edges = unread.drain(..).flat_map(|it| graph.edges_from(it));
        let edges: Vec<_> = edges
            .filter(|it| is_use(it) && it.confidence == Confidence::Exact)
            .collect();
        for used in edges.into_iter().map(|it| graph.symbol(it.to)) {
            if is_covered(&covered, used.id) || helpers.iter().any(|it| it.0 == used.id) {
                continue;
            }
            if is_constant(current, used) {
                covered.insert(used.id);
                unread.push(used.id);
            } else if graph.is_complete() && is_private_function(current, used) {
                helpers.push((used.id, graph.edges_to(used.id)));
            }
        }
        helpers.retain(|(helper, callers)| {
            let is_allowed = |edge: &Edge| match edge.from {
                Some(from) => {
                    from == *helper
                        || is_covered(&covered, from)
                        || graph.symbol(from).is_test_code()
                }
                None => graph.is_test_file(edge.file),
            };
            let is_only_ours = callers.iter().filter(|it| is_use(it)).all(is_allowed);
            unread.extend(is_only_ours.then_some(*helper));
            !is_only_ours
        });
        covered.extend(&unread);
        found.extend(&unread);
    }
    found
}

/// A value outside any function that is no object's own state, and holds no function.
fn is_constant(current: &IndexedRevision, symbol: Symbol<'_>) -> bool {
    let (definition, facts) = (symbol.definition, symbol.facts);
    let is_shouted = !symbol.name().contains(char::is_lowercase);
    let is_const = || {
        let text = current.source.read(symbol.path).unwrap_or_default();
        definition
            .span
            .slice(&text)
            .split_whitespace()
            .any(|word| word == "const")
    };
    let is_value = match symbol.kind() {
        Kind::Variable | Kind::Variant => true,
        Kind::Field => is_shouted || definition.modifiers.has(Modifiers::STATIC) || is_const(),
        Kind::Macro => is_shouted,
        _ => false,
    };
    let following = facts.definitions[symbol.id.index as usize + 1..].iter();
    let mut inside = following.take_while(|it| definition.span.contains(it.span));
    is_value
        && !definition.modifiers.has(Modifiers::LOCAL)
        && !inside.any(|it| it.kind.is_function())
}

fn is_private_function(current: &IndexedRevision, symbol: Symbol<'_>) -> bool {
    let is_private = |text: Arc<str>| match symbol.facts.visibility(symbol.id.index, &text) {
        Visibility::Type | Visibility::File | Visibility::Module => true,
        // Ruby's `private` lets a subclass call, as other languages' `protected` does.
        Visibility::Subtypes => symbol.facts.language.dialect().members.open_classes,
        _ => false,
    };
    matches!(
        symbol.kind(),
        Kind::Function | Kind::Method | Kind::Property
    ) && current.source.read(symbol.path).is_ok_and(is_private)
}
