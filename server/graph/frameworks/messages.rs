//! Finds the listeners of each message, and the method that each queued job runs.

use rustc_hash::FxHashMap;

use super::follow::{Follower, MOST_STEPS};
use super::{Sending, Site};
use crate::graph::{Confidence, FileId, Symbol, SymbolId};
use crate::syntax::{Key, Purpose, TermId};

pub(super) fn all(follower: &mut Follower<'_>) -> Vec<Sending> {
    let graph = follower.graph;
    let (mut sendings, mut known) = (Vec::new(), FxHashMap::default());
    for file in graph.files_using(Key::SENDS_MESSAGES) {
        let facts = graph.facts(file);
        for (at, wiring) in facts.wirings.iter().enumerate() {
            let rule = facts.rule_of(wiring);
            let handlers = match rule.role {
                Purpose::Publish => follower
                    .resolver(file)
                    .class_of_term(file, wiring.target)
                    .map(|class| {
                        let listeners = known.entry((class, &rule.handler));
                        listeners
                            .or_insert_with(|| listeners_of(follower, class, &rule.handler))
                            .clone()
                    }),
                Purpose::Enqueue => job(
                    follower,
                    file,
                    wiring.target.or(wiring.receiver),
                    &rule.handler,
                )
                .map(|it| vec![it]),
                _ => None,
            };
            let (site, confidence) = (Site::Wiring(at), Confidence::Exact);
            sendings.extend(handlers.into_iter().flatten().map(|to| Sending {
                file,
                site,
                to,
                confidence,
            }));
        }
    }
    sendings
}

/// The methods that take a message of this class, and are marked as listeners or named `handler`.
fn listeners_of(follower: &mut Follower<'_>, message: SymbolId, handler: &str) -> Vec<SymbolId> {
    let graph = follower.graph;
    let is_marked = |method: Symbol<'_>| {
        let mut wirings = method.facts.wirings.iter();
        wirings.any(|it| {
            method.definition.span.contains(it.span)
                && method.facts.rule_of(it).role == Purpose::Listener
        })
    };
    let bases = follower.resolver(message.file).ancestors(message);
    let mut listeners = Vec::new();
    for class in std::iter::once(message).chain(bases) {
        for file in graph.files_mentioning(graph.symbol(class).name()) {
            for method in graph.symbols(file).filter(|it| it.kind().is_function()) {
                if let Some(first) = method.facts.parameters(method.definition).first()
                    && (method.name() == handler || is_marked(method))
                    && follower
                        .resolver(file)
                        .class_of_term(file, first.annotation)
                        == Some(class)
                {
                    listeners.push(method.id);
                }
            }
        }
    }
    listeners
}

/// The method of the class that starts a chain such as `Job.set(wait: 5)`.
fn job(follower: &mut Follower<'_>, file: FileId, term: TermId, handler: &str) -> Option<SymbolId> {
    let facts = follower.graph.facts(file);
    let mut chain = std::iter::successors(Some(term), |&it| facts.receiver(it)).take(MOST_STEPS);
    let class = chain.find_map(|it| follower.resolver(file).class_of_term(file, it))?;
    follower.method_named(class, handler)
}
