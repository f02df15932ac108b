//! Finds the routes that one wiring or one file declares, each with its handler.

use super::follow::{Follower, MOST_STEPS};
use super::paths::join;
use super::prefixes::{Prefixes, WiringId, extent};
use super::table::{Route, test_around};
use crate::graph::resolve::Denoted;
use crate::graph::{FileId, Graph, SymbolId};
use crate::syntax::{ImportKind, Methods, Modifiers, NameId, Purpose, Scope, Term, TermId};

/// A route without the prefixes of its wiring.
struct Declared {
    methods: Methods,
    path: String,
    name: String,
    handler: SymbolId,
}

pub(super) fn routes_of_wiring(prefixes: &mut Prefixes<'_>, id: WiringId) -> Vec<Route> {
    let (graph, (facts, wiring)) = (prefixes.follower.graph, prefixes.wiring(id));
    let declared = match facts.rule_of(wiring).role {
        Purpose::Route if extent(facts, wiring).is_none() => single(prefixes, id),
        Purpose::Resource => resource(prefixes, id),
        _ => None,
    };
    let (mut routes, test) = (Vec::new(), test_around(graph, id.0, wiring.span));
    for Declared {
        methods,
        path,
        name,
        handler,
    } in declared.unwrap_or_default()
    {
        let symbol = graph.symbol(handler);
        // A method with no body and no override describes a client.
        if symbol.has(Modifiers::DECLARATION) && graph.overriders(handler).is_empty() {
            continue;
        }
        for mut path in prefixes.under(id, &path) {
            if path.contains('[') {
                let class = graph
                    .owner(handler)
                    .map_or("", |it| graph.symbol(it).name());
                path = path.replace("[controller]", class.trim_end_matches("Controller"));
                path = path.replace("[action]", symbol.name().trim_end_matches("Async"));
            }
            routes.extend(
                methods
                    .each()
                    .map(|it| Route::new(graph, it, &path, &name, handler, id.0).in_test(test)),
            );
        }
    }
    routes
}

/// The routes that a file's path declares.
pub(super) fn routes_of_file(graph: &Graph, file: FileId) -> Vec<Route> {
    let mut routes = Vec::new();
    for rule in &graph.source_file(file).language.frameworks().files {
        let Some(found) = rule
            .paths
            .groups(graph.path(file))
            .filter(|_| !rule.exports.is_empty())
        else {
            continue;
        };
        let group = |name| found.name(name).map_or("", |it| it.as_str());
        let path = join(
            &rule.prefix,
            group("path")
                .trim_end_matches("index")
                .trim_end_matches('/'),
        );
        for name in &rule.exports {
            let methods = Methods::named(name).or(Methods::named(group("method")));
            routes.extend(
                exported(graph, file, name)
                    .map(|it| Route::new(graph, methods, &path, "", it, file)),
            );
        }
    }
    routes
}

fn exported(graph: &Graph, file: FileId, name: &str) -> Option<SymbolId> {
    let facts = graph.facts(file);
    let defined = graph
        .symbols(file)
        .find(|it| it.name() == name && it.definition.parent == Scope::FILE);
    defined.map(|it| it.id).or_else(|| {
        let mut exports = facts
            .imports
            .iter()
            .filter(|it| it.kind == ImportKind::Alias);
        let export = exports.find(|it| facts.text(it.alias) == name)?;
        handler(&mut Follower::new(graph), file, export.target, MOST_STEPS)
            .filter(|it| it.file == file)
    })
}

fn single(prefixes: &mut Prefixes<'_>, id: WiringId) -> Option<Vec<Declared>> {
    let (graph, (facts, wiring)) = (prefixes.follower.graph, prefixes.wiring(id));
    let (rule, written) = (facts.rule_of(wiring), prefixes.own_path(id));
    let (methods, path) = Methods::split_off(&written);
    let action = Some(facts.text(wiring.action)).filter(|it| !it.is_empty());
    let target = match facts.term(wiring.target) {
        _ if rule.annotation => graph.symbol_at(id.0, wiring.span.start),
        // A closure in a test is no symbol of its own.
        Term::Lambda { .. } => graph.symbol_at(id.0, wiring.span.start),
        _ => handler(&mut prefixes.follower, id.0, wiring.target, MOST_STEPS)
            .or_else(|| controller(prefixes, id)),
    }?;
    let declared = |methods: Methods, handler: SymbolId| {
        let name = match facts.text(wiring.name) {
            "" if rule.annotation => graph.symbol(handler).name(),
            name => name,
        };
        Declared {
            methods,
            path: path.to_owned(),
            name: name.to_owned(),
            handler,
        }
    };
    let methods = methods.or(wiring.methods);
    if !graph.symbol(target).kind().is_type() {
        return Some(vec![declared(methods, target)]);
    }
    let from_path = path
        .rsplit('/')
        .next()
        .filter(|_| !rule.class_ending.is_empty());
    let action = action
        .or(Some(&*rule.handler).filter(|it| !it.is_empty()))
        .or(from_path);
    if let Some(action) = action {
        return Some(vec![declared(
            methods,
            prefixes.follower.method_named(target, action)?,
        )]);
    }
    // A class handles each method with its function of that name, and the others through its base.
    let own = graph.members(target).into_iter().filter_map(|member| {
        let methods = Methods::named(graph.symbol(member).name());
        (methods != Methods::ANY).then(|| declared(methods, member))
    });
    Some(own.chain([declared(methods, target)]).collect())
}

fn resource(prefixes: &mut Prefixes<'_>, id: WiringId) -> Option<Vec<Declared>> {
    let (graph, (facts, wiring)) = (prefixes.follower.graph, prefixes.wiring(id));
    let (rule, written) = (facts.rule_of(wiring), prefixes.own_path(id));
    let class = handler(&mut prefixes.follower, id.0, wiring.target, MOST_STEPS)
        .or_else(|| controller(prefixes, id))?;
    let base = Some(facts.text(wiring.name))
        .filter(|it| !it.is_empty())
        .unwrap_or(&written);
    let declared = |[action, methods, path, name]: &[String; 4]| {
        let method = prefixes.follower.method_named(class, action);
        // Where classes are named by convention, only the actions that they have count.
        let handler = match rule.class_ending.is_empty() {
            true => method
                .filter(|&it| graph.owner(it) == Some(class))
                .unwrap_or(class),
            false => method?,
        };
        Some(Declared {
            methods: Methods::in_text(methods),
            path: join(&written.replace('.', "/{parent}/"), path),
            name: name.replace('$', base),
            handler,
        })
    };
    Some(rule.actions.iter().filter_map(declared).collect())
}

/// The function or class in a term, inside any wrappers.
fn handler(
    follower: &mut Follower<'_>,
    file: FileId,
    term: TermId,
    steps: usize,
) -> Option<SymbolId> {
    let (facts, steps) = (follower.graph.facts(file), steps.checked_sub(1)?);
    match facts.term(term) {
        Term::Text(_) | Term::Unknown => None,
        Term::Sequence(inner) | Term::Spread(inner) => handler(follower, file, inner, steps),
        Term::TypeOf(instance) => follower.resolver(file).class_of_term(file, instance),
        Term::Call { .. } | Term::New { .. } => {
            let arguments = facts.arguments(term)?.iter().rev().copied();
            let mut parts = arguments
                .chain([facts.called(term)])
                .chain(facts.receiver(term));
            let is_wrapped =
                |&it: &TermId| !matches!(facts.term(it), Term::Named { .. } | Term::Record(_));
            let graph = follower.graph;
            let is_code = |it: &SymbolId| {
                graph.symbol(*it).kind().is_function() || graph.symbol(*it).kind().is_type()
            };
            parts
                .by_ref()
                .filter(is_wrapped)
                .find_map(|it| handler(follower, file, it, steps).filter(is_code))
        }
        _ => match follower.denoted(file, term, None)? {
            Denoted::Symbol(id) if follower.is_variable(id) => {
                let value = follower.graph.symbol(id).definition.value;
                let is_alias = follower.graph.facts(id.file).arguments(value).is_none();
                is_alias
                    .then(|| handler(follower, id.file, value, steps))
                    .flatten()
                    .or(Some(id))
            }
            Denoted::Symbol(id) => Some(id),
            Denoted::Term(file, term) => handler(follower, file, term, steps),
            Denoted::File(_) => None,
        },
    }
}

/// The class that a wiring, or a group around it, names in text: `admin/users` for `Admin::UsersController`.
fn controller(prefixes: &mut Prefixes<'_>, id: WiringId) -> Option<SymbolId> {
    let (graph, facts) = (prefixes.follower.graph, prefixes.wiring(id).0);
    let around: Vec<_> = std::iter::once(id)
        .chain(prefixes.groups_around(id))
        .collect();
    let mut words = Vec::new();
    let mut named = None;
    for at in around {
        let wiring = prefixes.wiring(at).1;
        let (rule, path, class) = (
            facts.rule_of(wiring),
            prefixes.own_path(at),
            facts.text(wiring.class),
        );
        let by_convention = (rule.role == Purpose::Resource)
            .then(|| facts.text(wiring.name))
            .filter(|it| !it.is_empty());
        let written = if wiring.class != NameId::EMPTY {
            Some(class)
        } else {
            by_convention
        };
        match written.filter(|_| named.is_none() && !rule.class_ending.is_empty()) {
            Some(written) => named = Some((written.to_owned(), &rule.class_ending)),
            None if rule.role != Purpose::Resource => words.push(path),
            None => {}
        }
        words.extend([class.to_owned(), facts.text(wiring.action).to_owned()]);
    }
    let (written, ending) = named?;
    let last = written.rsplit(['/', '\\']).next()?;
    let capitalised = last.split('_').flat_map(|it| {
        let mut letters = it.chars();
        letters
            .next()
            .map(|it| it.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
    });
    let stem: String = capitalised.collect();
    let names = [format!("{stem}{ending}"), format!("{stem}s{ending}"), stem];
    let is_class = |it: &SymbolId| {
        graph.symbol(*it).kind().is_type() && graph.symbol(*it).facts.language == facts.language
    };
    let classes = names
        .iter()
        .map(|it| {
            graph
                .named(it)
                .into_iter()
                .filter(is_class)
                .collect::<Vec<_>>()
        })
        .find(|it| !it.is_empty())?;
    // Of several, the one whose folders are those that the route names.
    let context = words.join("/").to_lowercase();
    let score = |class: &SymbolId| {
        let folders = graph
            .path(class.file)
            .rsplit('/')
            .skip(1)
            .map(str::to_lowercase);
        let is_named = |folder: String| {
            if context.split(['/', '\\']).any(|it| it == folder) {
                1
            } else {
                -1
            }
        };
        folders.map(is_named).sum::<i32>()
    };
    let best = classes.iter().map(score).max()?;
    let mut best = classes.iter().filter(|it| score(it) == best);
    best.next().copied().filter(|_| best.next().is_none())
}
