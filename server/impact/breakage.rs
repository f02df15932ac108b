//! The sites that a change can break: what they use has gone, or no longer takes what they give it.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::signature::{self, Misfit};
use super::versions::Versions;
use super::{imports, removed, routes};
use crate::govern::{Code, Finding, Place, Severity, Target};
use crate::graph::reach::Via;
use crate::graph::site::Site;
use crate::graph::{Edge, FileId, Graph, SymbolId};
use crate::revision::{ChangeKind, Diff, FileChange};
use crate::syntax::Span;
use crate::text::counted;

/// The most users that one finding points to.
pub(super) const RELATED: usize = 30;

#[derive(Default)]
pub(crate) struct Breakage {
    pub(super) missing: Vec<Missing>,
    pub(super) misfits: Vec<Misfit>,
    /// The sites that no longer lead to the code that they did, each with the name of that code.
    pub(super) redirected: Vec<(String, User)>,
}

/// A name that has gone, and the sites that still use it.
pub(super) struct Missing {
    pub old_name: String,
    /// Its name today, or the old one.
    pub name: String,
    /// Where it is or was. The label says what became of it: "was removed".
    pub place: Place,
    pub users: Vec<User>,
}

/// A site of today's code.
#[derive(Clone)]
pub(crate) struct User {
    pub site: Site,
    pub span: Span,
    pub from: Option<SymbolId>,
    /// `None` for an import.
    pub via: Option<Via>,
}

impl Breakage {
    /// What `files`, which are some of the changes of `diff`, can break.
    pub(crate) fn of(diff: &Diff, files: &[FileChange]) -> Result<Self> {
        Self::find(diff, files, true)
    }

    /// Enough for [`Self::findings`], at less cost.
    pub(crate) fn for_findings(diff: &Diff, files: &[FileChange]) -> Result<Self> {
        Self::find(diff, files, false)
    }

    /// Each site that today's graph does not tie to the change, with the old name of what it used.
    pub(crate) fn users(&self) -> impl Iterator<Item = (&str, &User)> {
        let missing = self.missing.iter();
        let missing = missing.flat_map(|gone| gone.users.iter().map(|it| (&*gone.old_name, it)));
        missing.chain(self.redirected.iter().map(|(name, user)| (&**name, user)))
    }

    /// A warning for each name that is gone but still used, and each signature that a site may not fit.
    pub(crate) fn findings(&self, graph: &Graph) -> Vec<Finding> {
        let misfit = |it: &Misfit| {
            let symbol = graph.symbol(it.symbol);
            let place = Target::of_symbol(symbol).place(it.message.clone());
            Finding {
                symbol: Some(symbol.qualified_name()),
                related: related(it.users.iter().cloned()),
                ..Finding::new(Code::BlastRadius, Severity::Warning, place)
            }
        };
        let missing = self.missing.iter().map(Missing::finding);
        missing.chain(self.misfits.iter().map(misfit)).collect()
    }

    fn find(diff: &Diff, files: &[FileChange], wants_redirected: bool) -> Result<Self> {
        let graph = &diff.new.graph;
        let with_routes: Vec<_> = files
            .iter()
            .filter(|it| routes::may_matter(graph, it))
            .collect();
        let may_matter = |file: &FileChange| {
            let has_left = file
                .symbols
                .iter()
                .any(|it| it.old.is_some() && it.kind != ChangeKind::Modified);
            has_left
                || file.kind != ChangeKind::Modified
                || file.top_level_changed
                || signature::may_matter(graph, file)
        };
        // Most edits are inside a body, and need no look at the rest of the diff.
        if with_routes.is_empty() && !files.iter().any(may_matter) {
            return Ok(Self::default());
        }
        let versions = Versions::of(diff)?;
        let misfits = signature::misfits(&versions, files);
        let mut found = imports::breakage(&versions, files, wants_redirected);
        let unexported = std::mem::take(&mut found.missing);

        // A site is reported once: as a misfit, or for a symbol that went, or else for its export.
        let place = |it: &User| (it.site.path.clone(), it.span);
        let mut known: FxHashSet<_> = misfits.iter().flat_map(|it| &it.users).map(place).collect();
        for mut group in [
            removed::missing(&versions, files),
            unexported,
            routes::missing(&versions, &with_routes),
        ] {
            group
                .iter_mut()
                .for_each(|it| it.users.retain(|user| !known.contains(&place(user))));
            known.extend(group.iter().flat_map(|it| &it.users).map(place));
            found.missing.extend(group);
        }
        found
            .missing
            .iter_mut()
            .for_each(Missing::keep_distinct_users);
        // Overloads, and the versions of a symbol for each platform, go together.
        let mut seen = FxHashSet::default();
        (found.missing).retain(|it| {
            !it.users.is_empty() && seen.insert((it.place.path.clone(), it.name.clone()))
        });

        if wants_redirected {
            for misfit in &misfits {
                let name = graph.symbol(misfit.symbol).qualified_name();
                let is_tied = |it: &&User| {
                    let edges = graph
                        .file(&it.site.path)
                        .map(|file| graph.edges_at(file, it.span.start));
                    edges.is_some_and(|it| !it.is_empty())
                };
                let calls = misfit
                    .users
                    .iter()
                    .filter(|it| it.via != Some(Via::Inheritance));
                let untied = calls.filter(|it| !is_tied(it));
                found
                    .redirected
                    .extend(untied.map(|it| (name.clone(), it.clone())));
            }
            found
                .redirected
                .extend(removed::redirected(&versions, files));
            let missing = found.missing.iter().flat_map(|it| &it.users);
            let mut seen: FxHashSet<_> = missing.map(User::key).collect();
            (found.redirected).retain(|(_, user)| user.via.is_some() && seen.insert(user.key()));
        }
        Ok(Self { misfits, ..found })
    }
}

impl Missing {
    /// Keeps one user for each symbol, and an import only in a file where nothing else is.
    fn keep_distinct_users(&mut self) {
        let users = &mut self.users;
        users.sort_by(|a, b| (&a.site.path, a.span).cmp(&(&b.site.path, b.span)));
        let uses = users.iter().filter(|it| it.via.is_some());
        let files: FxHashSet<_> = uses.map(|it| it.site.path.clone()).collect();
        let mut seen = FxHashSet::default();
        users.retain(|it| {
            (it.via.is_some() || !files.contains(&it.site.path)) && seen.insert(it.key())
        });
    }

    /// Its `matched` is the old name, which sets it apart from a finding on a new signature.
    fn finding(&self) -> Finding {
        let (what, users) = (&self.place.label, counted(self.users.len(), "place"));
        let label = format!("`{}` {what}, and is still used in {users}", self.old_name);
        let place = Place {
            label,
            ..self.place.clone()
        };
        Finding {
            symbol: Some(self.name.clone()),
            matched: self.old_name.clone(),
            related: related(self.users.iter().cloned()),
            ..Finding::new(Code::BlastRadius, Severity::Warning, place)
        }
    }
}

impl User {
    pub(super) fn of_edge(graph: &Graph, edge: &Edge) -> Self {
        Self::at(graph, edge.file, edge.span, Via::of(edge.kind))
    }

    pub(super) fn at(graph: &Graph, file: FileId, span: Span, via: Option<Via>) -> Self {
        let (line, from) = (
            graph.facts(file).line(span.start),
            graph.symbol_at(file, span.start),
        );
        Self {
            site: Site::within(graph, file, line, from),
            span,
            from,
            via,
        }
    }

    pub(super) fn key(&self) -> (String, String) {
        (self.site.path.clone(), self.site.symbol.clone())
    }
}

/// The places to which a finding points.
pub(super) fn related(users: impl Iterator<Item = User>) -> Vec<Place> {
    let place = |user: User| Place {
        path: user.site.path.into(),
        span: user.span,
        line: user.site.line,
        label: user.site.symbol,
    };
    users.take(RELATED).map(place).collect()
}

/// The start of a line that a file had, or of its last line if it is now shorter.
pub(super) fn former_place(graph: &Graph, path: &Arc<str>, line: u32, label: &str) -> Place {
    let facts = graph.file(path).map(|file| graph.facts(file));
    let line = facts.map_or(line, |facts| line.min(facts.line_count()).max(1));
    let start = facts.and_then(|facts| facts.line_start(line)).unwrap_or(0);
    Place {
        path: path.clone(),
        span: Span { start, end: start },
        line,
        label: label.to_owned(),
    }
}
