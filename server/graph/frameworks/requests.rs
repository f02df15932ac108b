//! Finds the route of each request.

use rustc_hash::{FxHashMap, FxHashSet};

use super::follow::{Call, Follower, Text, Variant};
use super::paths::Url;
use super::table::{Destination, Request, Route, Table, test_around};
use super::{Sending, Site};
use crate::files::paths;
use crate::graph::{Confidence, FileId, Graph};
use crate::syntax::{FileFacts, Key, Methods, Purpose, Term, TermId, Wiring};

/// How many functions a URL may be handed through on its way to the call that sends it.
const MOST_WRAPPERS: usize = 2;

pub(super) struct Found {
    pub request: Request,
    /// Its position in the table.
    pub route: usize,
    pub confidence: Confidence,
    file: FileId,
    site: Site,
}

struct Search<'a, 'g> {
    follower: &'a mut Follower<'g>,
    table: &'a Table,
    is_near: &'a dyn Fn(&Route, FileId) -> bool,
    found: Vec<Found>,
}

impl Found {
    pub(super) fn sending(&self, table: &Table) -> Sending {
        Sending {
            file: self.file,
            site: self.site,
            to: table.routes[self.route].handler,
            confidence: self.confidence,
        }
    }
}

/// The requests that mean a route of `table`. One that `is_near` a request's file goes before others.
pub(super) fn all(
    follower: &mut Follower<'_>,
    table: &Table,
    is_near: &dyn Fn(&Route, FileId) -> bool,
) -> Vec<Found> {
    let graph = follower.graph;
    let mut search = Search {
        follower,
        table,
        is_near,
        found: Vec::new(),
    };
    for file in graph
        .files_using(Key::SENDS)
        .into_iter()
        .filter(|_| !table.routes.is_empty())
    {
        let facts = graph.facts(file);
        for (at, wiring) in facts.wirings.iter().enumerate() {
            if facts.rule_of(wiring).role == Purpose::Request {
                search.follow(file, at, wiring, &mut Vec::new());
            }
        }
    }
    let mut built_with = FxHashMap::default();
    search.found.retain(|it| {
        let folder = paths::parent(graph.path(it.file));
        !serves_itself(graph, it.file)
            || built_with
                .entry(folder)
                .or_insert_with(|| imported_from(graph, folder))
                .contains(&*table.routes[it.route].path)
    });
    // A call of a wrapper that is named like a client is found twice.
    let mut seen = FxHashSet::default();
    search.found.sort_by_key(|it| it.confidence);
    search
        .found
        .retain(|it| seen.insert((it.file, graph.edge_of(&it.sending(table)).span, it.route)));
    search.found
}

impl Search<'_, '_> {
    /// Where the URL depends on a function's caller, each call of that function is a request.
    fn follow(&mut self, file: FileId, at: usize, wiring: &Wiring, calls: &mut Vec<Call>) {
        let count = self.found.len();
        let (text, found) = self.find(file, at, wiring, calls, Variant::First);
        let is_open =
            |it: &Found| matches!(&it.request.destination, Destination::Url(url) if url.is_open);
        let wants_more = found.as_ref().is_none_or(is_open) && calls.len() < MOST_WRAPPERS;
        let asks = text.asks.or(text.may_ask.filter(|_| found.is_none()));
        if let Some(function) = asks.filter(|&it| wants_more && self.follower.graph.may_wrap(it)) {
            for call in self.follower.calls_of(function) {
                calls.push(call);
                self.follow(file, at, wiring, calls);
                calls.pop();
            }
        }
        if self.found.len() > count {
            return;
        }
        let mut variants: Vec<_> = (1..text.branches).map(Variant::Branch).collect();
        if let Some(base) = text.class.filter(|_| found.is_none()) {
            let subclasses = self.follower.subclasses(base).into_iter();
            variants.extend(subclasses.map(|subclass| Variant::Subclass { base, subclass }));
        }
        self.found.extend(found);
        for variant in variants {
            let mut found = self.find(file, at, wiring, calls, variant).1;
            if let (Some(found), Variant::Subclass { .. }) = (&mut found, variant) {
                found.confidence = Confidence::Likely;
            }
            self.found.extend(found);
        }
    }

    fn find(
        &mut self,
        file: FileId,
        at: usize,
        wiring: &Wiring,
        calls: &[Call],
        variant: Variant,
    ) -> (Text, Option<Found>) {
        let graph = self.follower.graph;
        self.follower.variant = variant;
        let text = self.follower.text(file, wiring.path, calls);
        let (sender, site) = calls.last().map_or((file, Site::Wiring(at)), |it| {
            (it.file, Site::Call(it.span))
        });
        let given = calls
            .iter()
            .map(|it| method_given(graph.facts(it.file), it.term));
        let methods = given.fold(wiring.methods, |inner, outer| outer.or(inner));
        let destination = (text.route_name.clone().map(Destination::RouteName))
            .or_else(|| Url::read(&text.text).map(Destination::Url));
        let found = destination.and_then(|destination| {
            let mut request = Request {
                methods,
                destination,
                is_in_test: graph.is_test_file(sender),
                test: test_around(
                    graph,
                    sender,
                    calls.last().map_or(wiring.span, |it| it.span),
                ),
            };
            let find =
                |request: &Request| self.table.find(request, &|it| (self.is_near)(it, sender));
            let (route, confidence) = find(&request).or_else(|| {
                // A wrapper that is told no method sends a GET.
                request.methods = Methods::named("GET");
                (methods == Methods::ANY && !calls.is_empty()).then(|| find(&request))?
            })?;
            Some(Found {
                request,
                route,
                confidence,
                file: sender,
                site,
            })
        });
        (text, found)
    }
}

/// Whether a test file runs its server in its own process, and so has only the routes that it imports.
fn serves_itself(graph: &Graph, file: FileId) -> bool {
    let facts = graph.facts(file);
    let library = &facts.language.frameworks().test_server;
    let mut imports = facts.imports.iter();
    !library.is_empty() && imports.any(|it| facts.written_path(it.target) == *library)
}

/// The paths of the files in a folder, and of all that they import at any depth.
fn imported_from<'g>(graph: &'g Graph, folder: &str) -> FxHashSet<&'g str> {
    let mut waiting: Vec<_> = graph.layout().files_in(folder).collect();
    let mut paths: FxHashSet<_> = waiting.iter().map(|&it| graph.path(it)).collect();
    while let Some(file) = waiting.pop() {
        let dependencies = graph.dependencies(file);
        let imported = dependencies.iter().flat_map(|it| it.files.iter().copied());
        waiting.extend(imported.filter(|&it| paths.insert(graph.path(it))));
    }
    paths
}

/// The method that a call of a wrapper passes, by itself or among its options.
fn method_given(facts: &FileFacts, term: TermId) -> Methods {
    let parts = match facts.term(term) {
        Term::Text(text) if facts.text(text).chars().all(char::is_uppercase) => {
            return Methods::named(facts.text(text));
        }
        Term::Member { name, .. } if facts.text(name).starts_with("Method") => {
            return Methods::in_text(facts.text(name));
        }
        Term::Named { name, value } if facts.text(name) == "method" => {
            let Term::Text(text) = facts.term(value) else {
                return Methods::ANY;
            };
            return Methods::named(facts.text(text));
        }
        Term::Record(entries) => facts.list(entries),
        _ => facts.arguments(term).unwrap_or_default(),
    };
    let plain = parts.iter().filter(|&&it| facts.arguments(it).is_none());
    plain.fold(Methods::ANY, |all, &it| all.or(method_given(facts, it)))
}
