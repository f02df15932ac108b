//! Follows a term to what is written: a URL through constants, templates and helpers, and a name
//! to its definition.

use rustc_hash::FxHashMap;

use super::paths::HOLE;
use crate::graph::reach::lineage;
use crate::graph::resolve::{Denoted, Resolver};
use crate::graph::{EdgeKind, FileId, Graph, SymbolId};
use crate::syntax::{FileFacts, Key, Kind, Language, Name, Purpose, Span, Term, TermId, Wiring};

/// How many terms the search for one text may visit.
const MOST_TERMS: u32 = 200;
/// How many names lead from one to the next.
pub(super) const MOST_STEPS: usize = 24;
/// The callers of a name that more files use are not read.
const MOST_FILES: usize = 400;

pub(super) struct Follower<'g> {
    pub graph: &'g Graph,
    resolvers: FxHashMap<Language, Resolver<'g>>,
    /// The names of the functions whose callers were read.
    pub watched: Vec<Key>,
    pub variant: Variant,
}

/// Which of its possible values a text is taken to have.
#[derive(Clone, Copy)]
pub(super) enum Variant {
    First,
    /// The one from this branch of a condition.
    Branch(usize),
    /// The one that it has if an object of a class is of this subclass.
    Subclass {
        base: SymbolId,
        subclass: SymbolId,
    },
}

/// A call of a function, through which its parameters are known.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub function: SymbolId,
    pub file: FileId,
    pub span: Span,
    pub term: TermId,
}

/// A string, as far as it is known.
#[derive(Default)]
pub(super) struct Text {
    pub text: String,
    /// The route whose URL it is, by name.
    pub route_name: Option<String>,
    /// The function whose caller knows more.
    pub asks: Option<SymbolId>,
    /// Likewise, where the parameter is only handed on, and may be no part of the path.
    pub may_ask: Option<SymbolId>,
    /// The most branches that a part of it has.
    pub branches: usize,
    /// The first class whose member it reads.
    pub class: Option<SymbolId>,
    visited: u32,
}

impl<'g> Follower<'g> {
    pub(super) fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            resolvers: FxHashMap::default(),
            watched: Vec::new(),
            variant: Variant::First,
        }
    }

    pub(super) fn resolver(&mut self, file: FileId) -> &mut Resolver<'g> {
        let (graph, language) = (self.graph, self.graph.source_file(file).language);
        self.resolvers
            .entry(language)
            .or_insert_with(|| Resolver::new(graph, file))
    }

    /// What a name or a member stands for.
    pub(super) fn denoted(
        &mut self,
        file: FileId,
        term: TermId,
        this: Option<SymbolId>,
    ) -> Option<Denoted> {
        self.resolver(file).denoted(file, term, this)
    }

    /// The function or class that a term names, through any variables.
    pub(super) fn definition(
        &mut self,
        mut file: FileId,
        mut term: TermId,
        this: Option<SymbolId>,
    ) -> Option<SymbolId> {
        for _ in 0..MOST_STEPS {
            (file, term) = match self.denoted(file, term, this)? {
                Denoted::Symbol(id) if self.is_variable(id) => {
                    (id.file, self.graph.symbol(id).definition.value)
                }
                Denoted::Symbol(id) => return Some(id),
                Denoted::Term(file, term) => (file, term),
                Denoted::File(_) => return None,
            };
        }
        None
    }

    pub(super) fn is_variable(&self, id: SymbolId) -> bool {
        matches!(self.graph.symbol(id).kind(), Kind::Variable | Kind::Field)
    }

    /// A class's own or inherited method of this name.
    pub(super) fn method_named(&mut self, class: SymbolId, name: &str) -> Option<SymbolId> {
        let graph = self.graph;
        let is_it = |&it: &SymbolId| {
            graph.symbol(it).name() == name && graph.symbol(it).kind().is_function()
        };
        let own = |class| graph.members(class).into_iter().find(is_it);
        if graph.files_defining(Key::name(Name::of(name))).is_empty() {
            return None;
        }
        own(class).or_else(|| {
            self.resolver(class.file)
                .ancestors(class)
                .into_iter()
                .find_map(own)
        })
    }

    /// Every call of a function. Unlike [`Graph::edges_to`], this stays on one thread.
    pub(super) fn calls_of(&mut self, function: SymbolId) -> Vec<Call> {
        let graph = self.graph;
        let names = graph.names_of(function);
        self.watched.extend(names.iter().map(|&it| Key::name(it)));
        let mut files: Vec<_> = names
            .iter()
            .flat_map(|&it| graph.files_using(Key::name(it)))
            .collect();
        files.sort_unstable();
        files.dedup();
        if files.len() > MOST_FILES {
            return Vec::new();
        }
        let edges = files.into_iter().flat_map(|file| {
            graph.edges_where(file, |facts, it| names.contains(&facts.name(it.name)))
        });
        let calls = edges.filter(|it| it.to == function && it.kind == EdgeKind::Calls);
        calls
            .filter_map(|edge| {
                let term = graph.facts(edge.file).first_reference_in(edge.span)?.term;
                Some(Call {
                    function,
                    file: edge.file,
                    span: edge.span,
                    term,
                })
            })
            .collect()
    }

    /// The argument that a call gives a parameter.
    pub(super) fn argument(&self, call: Call, position: u32) -> Option<TermId> {
        let (facts, function) = (
            self.graph.facts(call.file),
            self.graph.symbol(call.function),
        );
        let wanted = function.facts.name(
            function
                .facts
                .parameters(function.definition)
                .get(position as usize)?
                .name,
        );
        let arguments = facts.arguments(call.term)?;
        let name_of = |it: TermId| match facts.term(it) {
            Term::Named { name, .. } => Some(facts.name(name)),
            _ => None,
        };
        let named = arguments.iter().find(|&&it| name_of(it) == Some(wanted));
        named
            .or(arguments
                .get(position as usize)
                .filter(|&&it| name_of(it).is_none()))
            .copied()
    }

    /// `calls` lead to the term: first the call of its own function, then that of the caller.
    pub(super) fn text(&mut self, file: FileId, term: TermId, calls: &[Call]) -> Text {
        let mut text = Text::default();
        if term.is_known() {
            self.write(file, term, calls, &mut text);
        }
        text
    }

    fn write(&mut self, file: FileId, term: TermId, calls: &[Call], out: &mut Text) {
        let facts = self.graph.facts(file);
        out.visited += 1;
        match facts.term(term) {
            _ if out.visited > MOST_TERMS => out.text.push(HOLE),
            Term::Text(text) => out.text += facts.text(text),
            Term::Joined { parts, .. } => facts
                .list(parts)
                .iter()
                .for_each(|&it| self.write(file, it, calls, out)),
            // Go's `value, err := ...` takes the first.
            Term::Named { value: inner, .. }
            | Term::Variable(inner)
            | Term::Unwrap(inner)
            | Term::Nth {
                tuple: inner,
                position: 0,
            } if !is_element(facts, term) => self.write(file, inner, calls, out),
            Term::Union(choices) => {
                let choices = facts.list(choices);
                out.branches = out.branches.max(choices.len());
                let first = match self.variant {
                    Variant::Branch(at) if at < choices.len() => at,
                    _ => 0,
                };
                self.write_first(choices[first..].iter().map(|&it| (file, it, calls)), out)
            }
            Term::Argument { .. } | Term::Instance(_)
                if let Some((scope, position)) = facts.parameter_of(term) =>
            {
                let function = scope.definition().map(|index| SymbolId { file, index });
                let call = calls.first().filter(|it| Some(it.function) == function);
                match call.and_then(|&it| Some((it.file, self.argument(it, position)?))) {
                    Some((file, argument)) => self.write(file, argument, &calls[1..], out),
                    None => {
                        let asks = match facts.term(term) {
                            Term::Argument { .. } => &mut out.asks,
                            _ => &mut out.may_ask,
                        };
                        *asks = asks.or(function.filter(|_| call.is_none()));
                        out.text.push(HOLE);
                    }
                }
            }
            Term::Call { .. } | Term::New { .. } => self.write_call(file, term, calls, out),
            Term::Name { .. }
            | Term::Member { .. }
            | Term::Definition(_)
            | Term::Fixture { .. }
            | Term::Qualifier(_) => {
                let this = self.receiver_class(file, term, calls, out);
                let denoted = self.denoted(file, facts.unqualified(term), this);
                let is_field = matches!(denoted, Some(Denoted::Symbol(id)) if self.graph.symbol(id).kind() == Kind::Field);
                let start = out.text.len();
                let held = match denoted {
                    Some(Denoted::Symbol(id)) => {
                        Some((id.file, self.graph.symbol(id).definition.value))
                    }
                    Some(Denoted::Term(file, term)) => Some((file, term)),
                    _ => None,
                };
                match held {
                    Some((file, term)) => self.write(file, term, calls, out),
                    None => out.text.push(HOLE),
                }
                // An empty default only waits for the field's real value.
                if is_field && out.text.len() == start && out.route_name.is_none() {
                    out.text.push(HOLE);
                }
            }
            _ => out.text.push(HOLE),
        }
    }

    /// What a helper returns. One that says no path passes on its receiver or its first argument.
    fn write_call(&mut self, file: FileId, term: TermId, calls: &[Call], out: &mut Text) {
        let facts = self.graph.facts(file);
        let callee = facts.called(term);
        let is_url = |it: &&Wiring| it.call == term && facts.rule_of(it).role == Purpose::Url;
        if let Some(wiring) = facts.wirings.iter().find(is_url) {
            out.route_name = Some(self.text(file, wiring.path, calls).text);
            return;
        }
        let this = self.receiver_class(file, callee, calls, out);
        let function = self.definition(file, callee, this);
        let name = facts.last_name_id(callee).map_or("", |it| facts.text(it));
        let mut helpers = facts.language.frameworks().route_helpers.iter();
        if let Some(route) = helpers
            .find_map(|it| name.strip_suffix(it))
            .filter(|_| function.is_none())
        {
            out.route_name = Some(route.to_owned());
            return;
        }
        let function = function.filter(|&it| self.graph.symbol(it).kind().is_function());
        let call = function.map(|function| Call {
            function,
            file,
            span: Span::default(),
            term,
        });
        let inner: Vec<_> = call.into_iter().chain(calls.iter().copied()).collect();
        let result =
            function.map(|it| (it.file, self.graph.symbol(it).definition.value, &inner[..]));
        let first = facts.arguments(term).and_then(|it| it.first().copied());
        let passed = facts
            .receiver(term)
            .into_iter()
            .chain(first)
            .map(|it| (file, it, calls));
        self.write_first(result.into_iter().chain(passed), out);
    }

    /// The first that holds a path.
    fn write_first<'c>(
        &mut self,
        choices: impl Iterator<Item = (FileId, TermId, &'c [Call])>,
        out: &mut Text,
    ) {
        let start = out.text.len();
        for (file, term, calls) in choices {
            self.write(file, term, calls, out);
            if out.text[start..].contains('/') || out.route_name.is_some() {
                return;
            }
            out.text.truncate(start);
        }
        out.text.push(HOLE);
    }

    /// The class on which a member is read, where a subclass may give it another value. For a member
    /// of `this`, that is the class that the caller has.
    fn receiver_class(
        &mut self,
        file: FileId,
        member: TermId,
        calls: &[Call],
        out: &mut Text,
    ) -> Option<SymbolId> {
        let graph = self.graph;
        let own_scope = |file, term| match graph.facts(file).term(term) {
            Term::This(scope) | Term::SelfType(scope) => Some(scope),
            _ => None,
        };
        let written = (file, graph.facts(file).receiver(member)?);
        let of_callers = calls
            .iter()
            .filter_map(|it| Some((it.file, graph.facts(it.file).receiver(it.term)?)));
        let mut receivers = std::iter::once(written).chain(of_callers);
        let Some((file, receiver)) = receivers.find(|it| own_scope(it.0, it.1).is_none()) else {
            let index = own_scope(written.0, written.1)?
                .definition()
                .filter(|_| calls.is_empty());
            out.asks = out.asks.or(index.map(|index| SymbolId { file, index }));
            return None;
        };
        let class = self.resolver(file).class_of_term(file, receiver)?;
        out.class.get_or_insert(class);
        match self.variant {
            Variant::Subclass { base, subclass } if base == class => Some(subclass),
            _ => Some(class),
        }
    }

    /// The classes below one, at any depth. Unlike [`Graph::subtypes`], this stays on one thread.
    pub(super) fn subclasses(&mut self, base: SymbolId) -> Vec<SymbolId> {
        let graph = self.graph;
        let direct = |class: SymbolId| {
            let name = Name::of(graph.symbol(class).name());
            let files = graph.files_using(Key::derives(name)).into_iter();
            let pairs = files.flat_map(|file| Resolver::new(graph, file).derivations(name));
            pairs.filter(|it| it.0 == class).map(|it| it.1).collect()
        };
        lineage(base, direct).skip(1).take(MOST_STEPS).collect()
    }
}

/// Whether a term is `a[0]`, and not the first result of a call.
fn is_element(facts: &FileFacts, term: TermId) -> bool {
    matches!(facts.term(term), Term::Nth { tuple, .. } if facts.arguments(tuple).is_none())
}
