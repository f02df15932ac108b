//! The sites that today's graph no longer ties to a change: what they used has gone from under them.
//!
//! They are found in a graph that has the old versions of the changed files put back.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{imports, removed};
use crate::govern::{Code, Finding, Place, Severity};
use crate::graph::reach::Via;
use crate::graph::site::Site;
use crate::graph::{Changes, Edge, FileId, Graph, SourceFile, SymbolId};
use crate::revision::FileChange;
use crate::syntax::Span;
use crate::text::counted;

/// The most users that one finding points to.
const RELATED: usize = 30;

#[derive(Default)]
pub(crate) struct Fallout {
    pub(super) stranded: Vec<Stranded>,
    /// The sites that now lead to other code than they did, each with the name of the old.
    pub(super) redirected: Vec<(String, User)>,
}

/// A name that has gone, and the sites that still use it.
pub(super) struct Stranded {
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

impl Fallout {
    pub(crate) fn of(graph: &Graph, files: &[FileChange]) -> Self {
        let mut fallout = Self::new(graph, files, false);
        fallout.redirected.extend(removed::redirected(graph, files));
        let stranded = fallout.stranded.iter().flat_map(|it| &it.users);
        let mut seen: FxHashSet<_> = stranded.map(User::key).collect();
        fallout
            .redirected
            .retain(|(_, user)| user.via.is_some() && seen.insert(user.key()));
        fallout
    }

    /// Enough for [`Self::findings`], at less cost.
    pub(crate) fn only_stranded(graph: &Graph, files: &[FileChange]) -> Self {
        Self::new(graph, files, true)
    }

    /// Each site, with the old name of what it used.
    pub(crate) fn users(&self) -> impl Iterator<Item = (&str, &User)> {
        let stranded = self
            .stranded
            .iter()
            .flat_map(|gone| gone.users.iter().map(|it| (&*gone.old_name, it)));
        stranded.chain(self.redirected.iter().map(|(name, user)| (&**name, user)))
    }

    /// A warning for each name that is gone but still used.
    pub(crate) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.stranded.iter().map(Stranded::finding)
    }

    fn new(graph: &Graph, files: &[FileChange], is_only_stranded: bool) -> Self {
        let mut stranded = removed::stranded(graph, files);
        let Self {
            stranded: mut unexported,
            redirected,
        } = imports::fallout(graph, files, is_only_stranded);
        // A symbol that went together with its export is reported once.
        let users = stranded.iter().flat_map(|it| &it.users);
        let known: FxHashSet<_> = users.map(|it| (it.site.path.clone(), it.span)).collect();
        for export in &mut unexported {
            export
                .users
                .retain(|it| !known.contains(&(it.site.path.clone(), it.span)));
        }
        stranded.extend(unexported);
        stranded.iter_mut().for_each(Stranded::thin_out);
        // Overloads, and the versions of a symbol for each platform, go together.
        let mut seen = FxHashSet::default();
        stranded.retain(|it| {
            !it.users.is_empty() && seen.insert((it.place.path.clone(), it.name.clone()))
        });
        Self {
            stranded,
            redirected,
        }
    }
}

impl Stranded {
    /// Keeps one user for each symbol, and an import only in a file where nothing else is.
    fn thin_out(&mut self) {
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

    fn key(&self) -> (String, String) {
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

/// `graph` with these files as they were.
pub(super) fn with_old_versions<'a>(
    graph: &Graph,
    files: impl IntoIterator<Item = &'a FileChange>,
) -> Graph {
    let old_version = |file: &FileChange| {
        let facts = file.old_facts.clone()?;
        let hash = blake3::hash(facts.fingerprint.to_string().as_bytes());
        Some(Arc::new(SourceFile::loaded(
            file.old_path.clone()?,
            hash.into(),
            facts,
        )))
    };
    graph.update(Changes {
        written: files.into_iter().filter_map(old_version).collect(),
        ..Changes::default()
    })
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
