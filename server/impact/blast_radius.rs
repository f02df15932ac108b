//! How many others depend on each changed symbol.

use rustc_hash::{FxHashMap, FxHashSet};

use super::breakage::{Breakage, RELATED, User, related};
use crate::govern::{Code, Finding, Severity, Target};
use crate::graph::Graph;
use crate::graph::reach::{Link, Place, Reach, address};
use crate::revision::{ChangeKind, FileChange};
use crate::text::counted;

/// The distinct places of some links, and the first link in each: product code before tests.
struct Users {
    places: FxHashSet<Place>,
    links: Vec<Link>,
}

impl Users {
    fn new(graph: &Graph, links: &[Link]) -> Self {
        let mut places = FxHashSet::default();
        let mut links: Vec<_> = links
            .iter()
            .copied()
            .filter(|it| places.insert(it.place()))
            .collect();
        links.sort_by_cached_key(|it| it.place().is_test_code(graph));
        Self { places, links }
    }
}

/// One finding for each modified symbol that has users, unless `breakage` warns of it.
pub(crate) fn blast_radius(
    graph: &Graph,
    reach: &Reach<'_>,
    files: &[FileChange],
    breakage: &Breakage,
) -> Vec<Finding> {
    let changes = files
        .iter()
        .flat_map(|it| &it.symbols)
        .filter(|it| it.kind == ChangeKind::Modified);
    let warned: FxHashSet<_> = breakage.misfits.iter().map(|it| it.symbol).collect();
    let symbols: Vec<_> = changes
        .filter_map(|it| it.symbol)
        .filter(|it| !warned.contains(it))
        .collect();
    reach.learn(&symbols);
    // Many methods may share one list of calls through a base method.
    let mut shared = FxHashMap::default();
    let mut findings = Vec::new();
    for id in symbols {
        let links = reach.links(id);
        let mut direct = Users::new(graph, &links.direct);
        let dispatched: &Users = (shared.entry(address(&links.dispatched)))
            .or_insert_with(|| Users::new(graph, &links.dispatched));
        let own = Place::Symbol(id);
        direct.links.retain(|it| it.place() != own);
        // As `Reach::callers` counts them, without going through a shared list for each method.
        let apart = (direct.links.iter()).filter(|it| !dispatched.places.contains(&it.place()));
        let (calling, others): (Vec<&Link>, Vec<_>) = apart.partition(|it| it.is_call());
        let is_recursive = dispatched.places.contains(&own);
        let callers = calling.len() + dispatched.links.len() - usize::from(is_recursive);
        let users = match (callers, others.len()) {
            (0, 0) => continue,
            (callers, 0) => counted(callers, "caller"),
            (0, others) => counted(others, "user"),
            (callers, others) => format!(
                "{} and {}",
                counted(callers, "caller"),
                counted(others, "other user")
            ),
        };
        direct.places.insert(own);
        let further = dispatched
            .links
            .iter()
            .filter(|it| !direct.places.contains(&it.place()));
        let mut shown: Vec<_> = direct
            .links
            .iter()
            .take(RELATED)
            .chain(further.take(RELATED))
            .collect();
        shown.sort_by_cached_key(|it| (it.place().is_test_code(graph), it.via));
        let symbol = graph.symbol(id);
        let name = symbol.qualified_name();
        let place =
            Target::of_symbol(symbol).place(format!("`{name}` changed, and it has {users}"));
        findings.push(Finding {
            symbol: Some(name),
            related: related(shown.iter().map(|it| User::of_edge(graph, &it.edge))),
            ..Finding::new(Code::BlastRadius, Severity::Info, place)
        });
    }
    findings
}
