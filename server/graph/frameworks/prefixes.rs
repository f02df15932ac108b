//! Works out the prefixes of a route: from its router, the groups around it, and where those are mounted.

use rustc_hash::FxHashMap;

use super::follow::{Follower, MOST_STEPS};
use super::paths::{HOLE, join};
use crate::files::paths;
use crate::graph::resolve::Denoted;
use crate::graph::{FileId, SymbolId};
use crate::syntax::{FileFacts, Purpose, Scope, Span, Term, TermId, Wiring};

/// A router that is mounted in more places than this is listed under the first of them.
const MOST_PREFIXES: usize = 8;

/// A wiring, by its position in its file's facts.
pub(super) type WiringId = (FileId, usize);

/// Something that routes can be declared on, or in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Router {
    Wiring(WiringId),
    /// The result of a call that no rule knows.
    Call(FileId, TermId),
    Symbol(SymbolId),
    /// A parameter of a function, or with `None` its receiver.
    Parameter(SymbolId, Option<u32>),
    File(FileId),
}

pub(super) struct Prefixes<'g> {
    pub follower: Follower<'g>,
    /// Each with the path from its row, if it mounts every row of a table.
    mounts: FxHashMap<Router, Vec<(WiringId, Option<String>)>>,
    /// Empty while it is being worked out.
    known: FxHashMap<Router, Vec<String>>,
    global: Vec<WiringId>,
    depth: usize,
}

impl<'g> Prefixes<'g> {
    pub(super) fn new(follower: Follower<'g>, wirings: &[WiringId]) -> Self {
        let (mounts, known, global) = Default::default();
        let mut prefixes = Self {
            follower,
            mounts,
            known,
            global,
            depth: 0,
        };
        for &id in wirings {
            let (facts, wiring) = prefixes.wiring(id);
            match facts.rule_of(wiring).role {
                Purpose::GlobalPrefix => prefixes.global.push(id),
                // The class of a resource may declare further routes.
                Purpose::Mount | Purpose::Resource if !prefixes.mount_rows(id) => {
                    let file = prefixes.file_ending(facts.text(wiring.class));
                    if let Some(router) =
                        file.or_else(|| prefixes.router(id.0, wiring.target, MOST_STEPS))
                    {
                        prefixes.mounts.entry(router).or_default().push((id, None));
                    }
                }
                _ => {}
            }
        }
        prefixes
    }

    /// Takes a mount in a loop over a table for one of each row, and says whether it is such.
    fn mount_rows(&mut self, id: WiringId) -> bool {
        let wiring = self.wiring(id).1;
        let [paths, routers] =
            [wiring.path, wiring.target].map(|it| self.follower.resolver(id.0).column(id.0, it));
        for row in paths.iter().zip(&routers) {
            if let (&Some(Denoted::Term(file, path)), &Some(Denoted::Term(home, router))) = row
                && let Some(router) = self.router(home, router, MOST_STEPS)
            {
                let path = self.follower.text(file, path, &[]).text;
                self.mounts
                    .entry(router)
                    .or_default()
                    .push((id, Some(path)));
            }
        }
        !paths.is_empty() && !routers.is_empty()
    }

    pub(super) fn wiring(&self, (file, at): WiringId) -> (&'g FileFacts, &'g Wiring) {
        let facts = self.follower.graph.facts(file);
        (facts, &facts.wirings[at])
    }

    /// The file of routes that a mount names by its path.
    fn file_ending(&self, path: &str) -> Option<Router> {
        let graph = self.follower.graph;
        let path = Some(path).filter(|it| it.contains('.'))?;
        graph
            .files()
            .find(|&it| graph.path(it).ends_with(path))
            .map(Router::File)
    }

    /// The path that a wiring has by itself.
    pub(super) fn own_path(&mut self, id: WiringId) -> String {
        let (facts, wiring) = self.wiring(id);
        let rule = facts.rule_of(wiring);
        let mut path = self.follower.text(id.0, wiring.path, &[]).text;
        if !wiring.path.is_known() && rule.path_from_handler {
            let handler = facts.definition_at(wiring.span.start);
            path += handler.map_or("", |it| facts.text(facts.definition(it).name));
        }
        match rule.template.as_str() {
            "" => path,
            template => template.replace('$', &path),
        }
    }

    /// `path` under each prefix of a wiring.
    pub(super) fn under(&mut self, id: WiringId, path: &str) -> Vec<String> {
        let (facts, wiring) = self.wiring(id);
        let is_absolute = facts.rule_of(wiring).absolute_paths && path.starts_with(['/', '~']);
        let prefixes = if is_absolute {
            vec![String::new()]
        } else {
            self.around(id)
        };
        prefixes
            .iter()
            .map(|it| join(it, path.trim_start_matches('~')))
            .collect()
    }

    /// The groups that a wiring is written in, innermost first.
    pub(super) fn groups_around(&self, id: WiringId) -> Vec<WiringId> {
        let (facts, wiring) = self.wiring(id);
        let own = extent(facts, wiring).filter(|_| facts.rule_of(wiring).annotation);
        let mut groups: Vec<_> = (facts.wirings.iter().enumerate())
            .filter_map(|(at, it)| Some((extent(facts, it)?, at)))
            .filter(|&(extent, _)| extent.contains(wiring.span) && Some(extent) != own)
            .collect();
        groups.sort_by_key(|(extent, _)| extent.end - extent.start);
        groups.into_iter().map(|(_, at)| (id.0, at)).collect()
    }

    /// The prefixes that a wiring gets from its receiver, or else from where it is written.
    fn around(&mut self, id: WiringId) -> Vec<String> {
        let (facts, wiring) = self.wiring(id);
        let receiver = self.router(id.0, wiring.receiver, MOST_STEPS);
        let (made, other) = match receiver {
            Some(Router::Wiring(_)) => (receiver, None),
            _ => (None, receiver),
        };
        let group = self.groups_around(id).first().map(|&it| Router::Wiring(it));
        let scope = facts.definition_at(wiring.span.start).map(Scope::of);
        let definitions = facts
            .ancestry(scope.unwrap_or_default())
            .map(|index| Router::Symbol(SymbolId { file: id.0, index }));
        let is_annotation = facts.rule_of(wiring).annotation;
        let inherited = is_annotation.then(|| self.group_of_a_base(id)).flatten();
        let candidates = [made, group, other, inherited]
            .into_iter()
            .flatten()
            .chain(definitions);
        for router in candidates.chain([Router::File(id.0)]) {
            let prefixes = self.of(router);
            if !prefixes.is_empty() {
                return prefixes;
            }
        }
        let graph = self.follower.graph;
        let covers = |it: &WiringId| {
            is_annotation && paths::is_under(graph.path(id.0), paths::parent(graph.path(it.0)))
        };
        let mut rules = facts.language.frameworks().files.iter();
        vec![match self.global.iter().copied().find(covers) {
            Some(global) => self.own_path(global),
            None => rules
                .find(|it| it.paths.matches(graph.path(id.0)))
                .map(|it| it.prefix.clone())
                .unwrap_or_default(),
        }]
    }

    /// A class without a prefix of its own has that of its base.
    fn group_of_a_base(&mut self, id: WiringId) -> Option<Router> {
        let (graph, (facts, wiring)) = (self.follower.graph, self.wiring(id));
        let method = graph
            .symbol_at(id.0, wiring.span.start)
            .filter(|_| extent(facts, wiring).is_none())?;
        let bases = self.follower.resolver(id.0).ancestors(graph.owner(method)?);
        bases.into_iter().find_map(|base| {
            let (facts, span) = (graph.facts(base.file), graph.symbol(base).definition.span);
            let at = facts
                .wirings
                .iter()
                .position(|it| extent(facts, it) == Some(span))?;
            Some(Router::Wiring((base.file, at)))
        })
    }

    /// None for a router that nothing is known of.
    fn of(&mut self, router: Router) -> Vec<String> {
        if let Some(known) = self.known.get(&router) {
            return known.clone();
        }
        if self.depth > MOST_STEPS {
            return vec![HOLE.to_string()];
        }
        self.known.insert(router, Vec::new());
        self.depth += 1;
        let own = match router {
            Router::Wiring(id) => {
                let (facts, wiring) = self.wiring(id);
                join(&self.own_path(id), &facts.rule_of(wiring).nested)
            }
            _ => String::new(),
        };
        let mut prefixes = Vec::new();
        for (mount, row) in self.mounts.get(&router).cloned().unwrap_or_default() {
            let (facts, wiring) = self.wiring(mount);
            let replaces = facts.rule_of(wiring).replaces_prefix && wiring.path.is_known();
            let outer = match row {
                Some(path) => self.under(mount, &path),
                None => self.of(Router::Wiring(mount)),
            };
            prefixes.extend(
                outer
                    .iter()
                    .map(|it| join(it, if replaces { "" } else { &own })),
            );
        }
        match router {
            Router::Wiring(id) if prefixes.is_empty() => prefixes = self.under(id, &own),
            Router::Parameter(function, position) => {
                prefixes = self.of_arguments(function, position)
            }
            _ => {}
        }
        prefixes.sort();
        prefixes.dedup();
        prefixes.truncate(MOST_PREFIXES);
        self.depth -= 1;
        self.known.insert(router, prefixes.clone());
        prefixes
    }

    /// Those of the routers that product code passes to a function.
    fn of_arguments(&mut self, function: SymbolId, position: Option<u32>) -> Vec<String> {
        let graph = self.follower.graph;
        let mut prefixes = Vec::new();
        for call in self.follower.calls_of(function) {
            let argument = match position {
                Some(position) => self.follower.argument(call, position),
                None => graph.facts(call.file).receiver(call.term),
            };
            let router = argument
                .filter(|_| !graph.is_test_file(call.file))
                .and_then(|it| self.router(call.file, it, MOST_STEPS));
            // A parameter that is handed on has lost its name, so take the caller's own at that place.
            let handed_on = || {
                Some(Router::Parameter(
                    graph.symbol_at(call.file, call.span.start)?,
                    position,
                ))
            };
            prefixes.extend(
                router
                    .or_else(handed_on)
                    .map(|it| self.of(it))
                    .unwrap_or_default(),
            );
        }
        prefixes
    }

    /// The router that a term is, or that it was made from by a chain of calls.
    fn router(&mut self, file: FileId, term: TermId, steps: usize) -> Option<Router> {
        let (graph, steps) = (self.follower.graph, steps.checked_sub(1)?);
        let facts = graph.facts(file);
        let function = |scope: Scope| {
            Some(SymbolId {
                file,
                index: scope.definition()?,
            })
        };
        match facts.term(term) {
            Term::Argument { scope, position } => {
                Some(Router::Parameter(function(scope)?, Some(position)))
            }
            Term::This(scope) => {
                let extension =
                    function(scope).filter(|&it| graph.symbol(it).definition.extension.is_some());
                Some(Router::Parameter(
                    extension.filter(|_| facts.language.dialect().members.overloads)?,
                    None,
                ))
            }
            Term::Joined { parts: list, .. } | Term::Tuple(list) | Term::Union(list) => {
                self.router(file, *facts.list(list).first()?, steps)
            }
            Term::Variable(inner) | Term::Unwrap(inner) | Term::Named { value: inner, .. } => {
                self.router(file, inner, steps)
            }
            Term::Call { .. } | Term::New { .. } => {
                let at = facts.wirings.iter().position(|it| it.call == term);
                if let Some(at) = at {
                    let wiring = &facts.wirings[at];
                    return match facts.rule_of(wiring).role {
                        Purpose::Router => Some(Router::Wiring((file, at))),
                        _ => self.router(file, wiring.receiver, steps),
                    };
                }
                let maker = self.follower.definition(file, facts.called(term), None);
                let is_outside = maker.is_none();
                let passed = facts
                    .receiver(term)
                    .into_iter()
                    .chain(facts.arguments(term)?.first().copied());
                let mut passed = passed.filter(|_| is_outside);
                (maker
                    .filter(|&it| graph.symbol(it).kind().is_function())
                    .map(Router::Symbol))
                .or_else(|| passed.find_map(|it| self.router(file, it, steps)))
                .or(Some(Router::Call(file, term)))
            }
            Term::Name { .. }
            | Term::Member { .. }
            | Term::Definition(_)
            | Term::Module { .. }
            | Term::Text(_)
            | Term::TypeOf(_) => match self.follower.denoted(file, term, None) {
                Some(Denoted::Symbol(id)) if self.follower.is_variable(id) => {
                    let held = self.router(id.file, graph.symbol(id).definition.value, steps);
                    held.or(Some(Router::Symbol(id)))
                }
                Some(Denoted::Symbol(id)) => Some(Router::Symbol(id)),
                Some(Denoted::Term(file, term)) => self.router(file, term, steps),
                Some(Denoted::File(file)) => Some(Router::File(file)),
                None => self.router(file, facts.receiver(term)?, steps),
            },
            _ => None,
        }
    }
}

/// The code on whose routes a wiring puts its prefix, if it is a group.
pub(super) fn extent(facts: &FileFacts, wiring: &Wiring) -> Option<Span> {
    let rule = facts.rule_of(wiring);
    if !rule.annotation {
        let is_group = matches!(
            rule.role,
            Purpose::Group | Purpose::Resource | Purpose::Mount
        );
        return is_group.then_some(Span {
            start: wiring.span.end,
            end: wiring.end,
        });
    }
    let annotated = facts.definition(facts.definition_at(wiring.span.start)?);
    (rule.role == Purpose::Group || (rule.role == Purpose::Route && annotated.kind.is_type()))
        .then_some(annotated.span)
}
