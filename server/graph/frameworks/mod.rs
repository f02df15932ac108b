//! The edges that a framework makes: from a request to the handler of its route, and from a message
//! to its listeners.
//!
//! What each framework means is data, in `queries/<language>/frameworks.toml`. All routes and all
//! senders are linked at once, but only when a symbol that may handle or send something is asked about.
//! That work runs on one thread, since other threads wait for it.

mod follow;
mod handlers;
mod messages;
mod paths;
mod prefixes;
mod requests;
mod table;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::follow::Follower;
pub(crate) use self::table::Route;
use self::table::Table;
use super::{Confidence, Edge, EdgeKind, FileId, Graph, SourceFile, SymbolId};
use crate::syntax::{Key, Methods, Span};

/// What is known of a graph's routes and senders. It outlives the edits that cannot change it.
#[derive(Default)]
pub(super) struct Linked {
    table: OnceLock<Arc<Table>>,
    requests: OnceLock<Arc<Sent>>,
    messages: OnceLock<Arc<Sent>>,
}

/// Every request, or every message, that has a handler.
#[derive(Default)]
struct Sent {
    by_handler: FxHashMap<SymbolId, Vec<Sending>>,
    by_file: FxHashMap<FileId, Vec<Sending>>,
    /// The names of the functions whose callers were read.
    watched: Vec<Key>,
}

#[derive(Clone, Copy)]
struct Sending {
    file: FileId,
    site: Site,
    to: SymbolId,
    confidence: Confidence,
}

#[derive(Clone, Copy)]
enum Site {
    /// By its position, which an edit elsewhere in the file leaves as it is.
    Wiring(usize),
    /// A call of a function that sends on its caller's behalf.
    Call(Span),
}

impl Linked {
    /// What still holds after edits that changed no file's interface.
    pub(super) fn after(&self, edited: &[&SourceFile]) -> Self {
        let is_kept = |watched: &[Key]| {
            let mut summaries = edited.iter().filter_map(|it| it.summary.as_ref());
            !summaries.any(|summary| watched.iter().any(|&key| summary.uses.has(key)))
        };
        let table = self.table.get().filter(|it| is_kept(&it.watched));
        let requests = (self.requests.get()).filter(|it| table.is_some() && is_kept(&it.watched));
        Self {
            table: table.cloned().map(OnceLock::from).unwrap_or_default(),
            requests: requests.cloned().map(OnceLock::from).unwrap_or_default(),
            messages: self.messages.clone(),
        }
    }
}

impl Sent {
    fn new(sendings: impl IntoIterator<Item = Sending>, watched: Vec<Key>) -> Arc<Self> {
        let mut sent = Self {
            watched,
            ..Self::default()
        };
        for sending in sendings {
            sent.by_handler.entry(sending.to).or_default().push(sending);
            sent.by_file.entry(sending.file).or_default().push(sending);
        }
        sent.into()
    }
}

impl Graph {
    /// Every route, by file.
    pub(crate) fn routes(&self) -> &[Route] {
        &self.route_table().routes
    }

    /// The routes that a symbol handles.
    pub(crate) fn routes_of(&self, symbol: SymbolId) -> Vec<&Route> {
        let routes = if self.may_handle(symbol) {
            self.routes()
        } else {
            &[]
        };
        routes.iter().filter(|it| it.handler == symbol).collect()
    }

    /// The handlers of the route that is written `GET /orders/{id}`.
    pub(crate) fn handlers_of(&self, written: &str) -> Vec<SymbolId> {
        let (methods, path) = Methods::split_off(written);
        let shape = paths::shape(&paths::segments_of_route(path));
        let routes = self
            .routes()
            .iter()
            .filter(|it| it.methods.overlaps(methods) && it.shape() == shape);
        let mut routes: Vec<_> = routes.collect();
        if routes.iter().any(|it| it.methods == methods) {
            routes.retain(|it| it.methods == methods);
        }
        let mut handlers: Vec<_> = routes.iter().map(|it| it.handler).collect();
        handlers.sort_unstable();
        handlers.dedup();
        handlers
    }

    /// The requests and messages that a symbol handles.
    pub(crate) fn sent_to(&self, symbol: SymbolId) -> Vec<Edge> {
        if !self.may_handle(symbol) {
            return Vec::new();
        }
        let requests = self
            .route_table()
            .handlers
            .contains(&symbol)
            .then(|| self.requests());
        let sent = requests.into_iter().chain([self.messages()]);
        self.edges_of(sent.filter_map(|it| it.by_handler.get(&symbol)))
    }

    /// The requests and messages that start in a file.
    pub(crate) fn sent_in(&self, file: FileId) -> Vec<Edge> {
        let sent = [self.requests(), self.messages()].into_iter();
        self.edges_of(sent.filter_map(|it| it.by_file.get(&file)))
    }

    /// Those that start in a symbol.
    pub(crate) fn sent_from(&self, symbol: SymbolId) -> Vec<Edge> {
        if !self.has_senders(symbol.file) && !self.callees(symbol).any(|it| self.may_wrap(it)) {
            return Vec::new();
        }
        let (mut edges, span) = (
            self.sent_in(symbol.file),
            self.symbol(symbol).definition.span,
        );
        edges.retain(|it| span.contains(it.span));
        edges
    }

    /// The requests of today's code whose route `before` had and this graph lacks, by that route.
    pub(crate) fn requests_to_lost_routes<'b>(
        &self,
        before: &'b Graph,
    ) -> Vec<(&'b Route, Vec<Edge>)> {
        let old = before.route_table();
        let is_lost = self.route_table().lacks(old);
        let mut lost: Vec<_> = old.routes.iter().map(|it| (it, Vec::new())).collect();
        if is_lost.contains(&true) {
            let mut follower = Follower::new(self);
            let is_closer =
                |route: &Route, file: FileId| before.path(route.file) == self.path(file);
            for found in requests::all(&mut follower, old, &is_closer) {
                if is_lost[found.route]
                    && !self.route_table().serves(
                        &found.request,
                        found.confidence,
                        &old.routes[found.route],
                    )
                {
                    lost[found.route].1.push(self.edge_of(&found.sending(old)));
                }
            }
        }
        lost.retain(|it| !it.1.is_empty());
        lost
    }

    fn route_table(&self) -> &Table {
        self.linked().table.get_or_init(|| Table::of(self).into())
    }

    fn requests(&self) -> &Sent {
        self.linked().requests.get_or_init(|| {
            let (table, mut follower) = (self.route_table(), Follower::new(self));
            let found = requests::all(&mut follower, table, &|route, file| route.file == file);
            Sent::new(found.iter().map(|it| it.sending(table)), follower.watched)
        })
    }

    fn messages(&self) -> &Sent {
        let link = || Sent::new(messages::all(&mut Follower::new(self)), Vec::new());
        self.linked().messages.get_or_init(link)
    }

    /// A quick test that every handler passes.
    pub(crate) fn may_handle(&self, id: SymbolId) -> bool {
        let symbol = self.symbol(id);
        let frameworks = symbol.facts.language.frameworks();
        let is_named = |id: SymbolId| {
            let mut names = self.names_of(id).into_iter();
            names.any(|it| !self.files_using(Key::handler(it)).is_empty())
        };
        let is_conventional = || {
            frameworks
                .rules
                .iter()
                .any(|it| it.handler == symbol.name())
        };
        self.may_declare_routes(id.file)
            || frameworks.handler_paths.matches(symbol.path)
            || is_conventional()
            || is_named(id)
            || self.owner(id).is_some_and(is_named)
    }

    /// A quick test that a function must pass for its calls to count as requests.
    fn may_wrap(&self, function: SymbolId) -> bool {
        self.has_senders(function.file)
            || self.callees(function).any(|it| self.has_senders(it.file))
    }

    fn has_senders(&self, file: FileId) -> bool {
        (self.source_file(file).summary.as_ref()).is_some_and(|it| it.uses.has(Key::SENDS))
    }

    fn callees(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> {
        let edges = self.edges_from(symbol).into_iter();
        edges
            .filter(|it| it.kind == EdgeKind::Calls)
            .map(|it| it.to)
    }

    /// Whether a file declares a route, a prefix or a listener, by its code or by its path.
    pub(crate) fn may_declare_routes(&self, file: FileId) -> bool {
        let source = self.source_file(file);
        (source.summary.as_ref()).is_some_and(|it| it.uses.has(Key::DECLARES_HANDLERS))
            || (source.language.frameworks().files.iter()).any(|it| it.paths.matches(&source.path))
    }

    fn edges_of<'s>(&self, lists: impl Iterator<Item = &'s Vec<Sending>>) -> Vec<Edge> {
        lists.flatten().map(|it| self.edge_of(it)).collect()
    }

    fn edge_of(&self, sending: &Sending) -> Edge {
        let (file, facts) = (sending.file, self.facts(sending.file));
        let span = match sending.site {
            Site::Wiring(at) => facts.wirings[at].span,
            Site::Call(span) => span,
        };
        Edge {
            file,
            span,
            line: facts.line(span.start),
            from: self.symbol_at(file, span.start),
            to: sending.to,
            kind: EdgeKind::Sends,
            confidence: sending.confidence,
            is_conditional: facts
                .first_reference_in(span)
                .is_some_and(|it| it.is_conditional),
        }
    }
}
