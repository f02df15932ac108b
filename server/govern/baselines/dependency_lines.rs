//! Keeps what a symbol rests on in its review record, so that no history is needed to compare it.

use anyhow::Result;

use super::dependencies::{SymbolInRevision, import_label};
use super::imports::{UsedImports, definition_of};
use super::record::{DEFINITION_LINE, IMPORT_LINE};
use super::{Dependencies, DependencyChanges, Line, Record};
use crate::govern::Target;
use crate::revision::{CodeVersion, Fingerprints, Location, Revision};
use crate::syntax::Fingerprint;

impl Dependencies {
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
            let then = SymbolInRevision {
                symbol: &code.location,
                revision_of: &revision_of,
            };
            let now = SymbolInRevision {
                symbol: &location,
                revision_of: &|_| Ok(today.clone()),
            };
            self.compare_sides(target, &then, &now)
        };
        let recorded = |suffix: &str| -> Vec<&CodeVersion> {
            let lines = record.lines_of(&format!("{key}{suffix}"));
            lines.filter_map(|it| it.code.as_ref()).collect()
        };
        let (definitions, imports) = (recorded(DEFINITION_LINE), recorded(IMPORT_LINE));
        // To find an imported name's definition is slow, and needed only if its origin has changed.
        let is_recorded = |origin| imports.iter().any(|it| it.fingerprints.exact == origin);
        let lines = self.lines_where(target, key, (&location, &today), &|it| {
            !imports.is_empty() && !is_recorded(it)
        });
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
                .code(&dependency.location, dependency.extent)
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

    /// The lines by which a record keeps what a target rests on in `revision`, where it is at `location`.
    pub(crate) fn lines(
        &self,
        target: &Target,
        key: &str,
        location: &Location,
        revision: &Revision,
    ) -> Vec<Line> {
        self.lines_where(target, key, (location, revision), &|_| true)
    }

    /// `needs_definition` picks, by its origin, each import whose line has its definition's shape.
    fn lines_where(
        &self,
        target: &Target,
        key: &str,
        (location, revision): (&Location, &Revision),
        needs_definition: &dyn Fn(Fingerprint) -> bool,
    ) -> Vec<Line> {
        let side = SymbolInRevision {
            symbol: location,
            revision_of: &|_| Ok(revision.clone()),
        };
        let line = |suffix, code| Line::new(&format!("{key}{suffix}"), Some(code), "");
        let definitions: Vec<_> = (self.of(target).iter())
            .filter_map(|it| self.find(&side, target, it).ok()?)
            .collect();
        let users = definitions
            .iter()
            .map(|it| (&it.location, it.location.name.as_deref()));
        let mut lines = Vec::new();
        for (user, user_name) in [(location, None)].into_iter().chain(users) {
            let imports = UsedImports::of(revision, user).unwrap_or_default();
            for (name, origin) in imports.with_wildcards_resolved(&self.current.graph, &user.path) {
                let exact = Fingerprint::of_plain_text(&origin);
                let find = || definition_of(revision, user, &name, Some(&origin)).ok()?;
                let definition = needs_definition(exact).then(find).flatten();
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
        UsedImports::of(&self.current.revision(), &user).is_ok_and(|it| it.uses(name))
    }
}
