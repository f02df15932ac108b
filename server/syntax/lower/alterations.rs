//! The statements outside any definition that alter a variable of the file, such as `HOSTS += [...]`.

use rustc_hash::FxHashMap;

use super::Lowering;
use crate::syntax::tree::{NodeId, Tree};
use crate::syntax::{Fingerprint, Kind, Scope};

/// The methods by which collections change. Any other call, such as `log.info(...)`, is only a use.
const ALTERING_METHODS: [&str; 19] = [
    "add",
    "append",
    "clear",
    "concat",
    "delete",
    "discard",
    "extend",
    "insert",
    "merge!",
    "pop",
    "push",
    "remove",
    "reverse",
    "set",
    "setdefault",
    "sort",
    "splice",
    "unshift",
    "update",
];
const COMPARISONS: [&str; 6] = ["==", "===", "!=", "!==", "<=", ">="];

impl Lowering<'_> {
    /// An alteration counts with all of the `if` or loop that it stands in.
    pub(super) fn alterations(&self) -> Vec<(u32, Fingerprint)> {
        let (tree, facts) = (self.tree, &self.facts);
        let variables: FxHashMap<&str, u32> = (0..)
            .zip(&facts.definitions)
            .filter(|(_, it)| it.kind == Kind::Variable && it.parent == Scope::FILE)
            .map(|(index, it)| (facts.text(it.name), index))
            .collect();
        let is_in_definition = |node| {
            let around = facts.definition_at(tree.span(node).start);
            around.is_some_and(|it| facts.definition(it).span.contains(tree.span(node)))
        };
        let mut found = Vec::new();
        for outermost in tree
            .named_children(Tree::ROOT)
            .filter(|_| !variables.is_empty())
        {
            let (mut node, mut altered) = (outermost, Vec::new());
            while node < tree.node(outermost).after {
                if is_in_definition(node) {
                    node = tree.node(node).after;
                    continue;
                }
                let variable = tree.is_leaf(node).then(|| variables.get(tree.text(node)));
                altered.extend(
                    variable
                        .flatten()
                        .filter(|_| self.is_altered(node))
                        .copied(),
                );
                node += 1;
            }
            altered.sort_unstable();
            altered.dedup();
            let tokens = &self.tokens.stream[self.tokens.place(outermost)];
            found.extend(
                altered
                    .into_iter()
                    .map(|it| (it, Fingerprint::of([tokens]))),
            );
        }
        found
    }

    /// Whether a name opens a statement that assigns to it or to a part of it, or changes its items.
    fn is_altered(&self, name: NodeId) -> bool {
        let tree = self.tree;
        let around = tree.ancestry(name);
        let opened = around
            .take_while(|&it| it != Tree::ROOT && tree.span(it).start == tree.span(name).start);
        // A named argument looks like an assignment.
        let is_token = |&it: &NodeId| tree.is_leaf(it) && !tree.node(it).is_comment;
        let before = (0..name).rev().find(is_token);
        let is_argument = before.is_some_and(|it| matches!(tree.text(it), "(" | ","));
        let alters = |part| {
            let text = tree.text(part);
            match tree.node(part).is_named {
                true => ALTERING_METHODS.contains(&text),
                false => text == "<<" || (text.ends_with('=') && !COMPARISONS.contains(&text)),
            }
        };
        !is_argument && opened.flat_map(|it| tree.children(it).skip(1)).any(alters)
    }
}
