//! Runs the tree-sitter queries in `queries/` on a flattened [`Tree`].
//!
//! tree-sitter's own engine takes tens of milliseconds to compile a query, which a one-shot command
//! cannot afford, and as long as the parse to run it. This one tries only the patterns for a node's
//! kind, when asked. It reads the same syntax, but never backtracks, and a `*` gathers all its
//! nodes into one match.

mod read;

use std::sync::{Arc, OnceLock};

use regex::Regex;
use smallvec::SmallVec;

use super::tree::{NodeId, Tree};

/// What the names after `@` stand for.
pub(crate) trait Capture: Copy + PartialEq {
    fn from_name(name: &str) -> Option<Self>;
}

/// Captured nodes in the order of the pattern, the root first.
pub(crate) type Captures<C> = SmallVec<[(C, NodeId); 8]>;

pub(crate) struct Query<C> {
    /// For each node kind, the rules whose root is of that kind.
    by_kind: Vec<Vec<Rule<C>>>,
}

struct Rule<C> {
    root: Pattern<C>,
    predicates: Arc<[Predicate<C>]>,
}

struct Pattern<C> {
    test: Test<C>,
    field: Option<u16>,
    captures: Vec<C>,
    is_optional: bool,
    repeats: bool,
    /// No named node may lie between the previous match, or the start, and this one.
    is_next: bool,
    is_last: bool,
    children: Vec<Pattern<C>>,
    absent_fields: Vec<u16>,
}

enum Test<C> {
    Kind(u16),
    Named,
    Any,
    OneOf(Vec<Pattern<C>>),
    /// A kind or field that this grammar lacks, in a query shared with a richer one.
    Never,
}

struct Predicate<C> {
    capture: C,
    is_negated: bool,
    condition: Condition,
}

enum Condition {
    AnyOf(Vec<String>),
    Matches(String, OnceLock<Regex>),
}

impl<C: Capture> Query<C> {
    pub(crate) fn new(language: &tree_sitter::Language, source: &str) -> Result<Self, String> {
        let mut by_kind = Vec::new();
        by_kind.resize_with(language.node_kind_count(), Vec::new);
        for Rule { root, predicates } in read::rules(language, source)? {
            root.for_each_choice(&mut |kind, root| {
                let predicates = predicates.clone();
                by_kind[kind as usize].push(Rule { root, predicates });
            });
        }
        Ok(Self { by_kind })
    }

    /// The captures of the first rule that matches at a node; none if no rule does.
    #[inline]
    pub(crate) fn first_match(&self, tree: &Tree, node: NodeId) -> Captures<C> {
        let mut captures = Captures::new();
        let mut rules = self.rules_for(tree, node).iter();
        rules.any(|rule| rule.matches(tree, node, &mut captures));
        captures
    }

    /// Hands `visit` the captures of every rule that matches at a node.
    #[inline]
    pub(crate) fn each_capture(&self, tree: &Tree, node: NodeId, mut visit: impl FnMut(C, NodeId)) {
        for rule in self.rules_for(tree, node) {
            let mut captures = Captures::new();
            rule.matches(tree, node, &mut captures);
            captures.iter().for_each(|&(it, node)| visit(it, node));
        }
    }

    fn rules_for(&self, tree: &Tree, node: NodeId) -> &[Rule<C>] {
        let rules = self.by_kind.get(tree.node(node).kind as usize);
        rules.map_or(&[], Vec::as_slice)
    }
}

impl<C: Capture> Rule<C> {
    /// `captures` must be empty, and stays so unless the rule matches.
    #[inline]
    fn matches(&self, tree: &Tree, node: NodeId, captures: &mut Captures<C>) -> bool {
        let is_match = self.root.matches(tree, node, captures)
            && self.predicates.iter().all(|it| it.holds(tree, captures));
        if !is_match {
            captures.clear();
        }
        is_match
    }
}

impl<C: Capture> Pattern<C> {
    /// Takes `[a b] @c` apart, into `a @c` and `b @c`.
    fn for_each_choice(self, visit: &mut impl FnMut(u16, Self)) {
        match self.test {
            Test::Kind(kind) => visit(kind, self),
            Test::OneOf(choices) => {
                for mut choice in choices {
                    choice.captures.splice(..0, self.captures.iter().copied());
                    choice.for_each_choice(visit);
                }
            }
            Test::Named | Test::Any | Test::Never => {}
        }
    }

    #[inline(always)]
    fn matches(&self, tree: &Tree, id: NodeId, captures: &mut Captures<C>) -> bool {
        let node = tree.node(id);
        let is_of_kind = match self.test {
            Test::Kind(kind) => node.kind == kind,
            Test::Named => node.is_named && !node.is_comment,
            Test::Any | Test::OneOf(_) => true,
            Test::Never => false,
        };
        is_of_kind
            && self.field.is_none_or(|field| field == node.field)
            && self.matches_inside(tree, id, captures)
    }

    fn matches_inside(&self, tree: &Tree, id: NodeId, captures: &mut Captures<C>) -> bool {
        let before = captures.len();
        for &capture in &self.captures {
            captures.push((capture, id));
        }
        let is_match = match &self.test {
            Test::OneOf(choices) => choices
                .iter()
                .any(|choice| choice.matches(tree, id, captures)),
            _ => self.lacks_absent_fields(tree, id) && self.children_match(tree, id, captures),
        };
        if !is_match {
            captures.truncate(before);
        }
        is_match
    }

    fn lacks_absent_fields(&self, tree: &Tree, id: NodeId) -> bool {
        self.absent_fields.iter().all(|&field| {
            tree.children(id)
                .all(|child| tree.node(child).field != field)
        })
    }

    fn children_match(&self, tree: &Tree, parent: NodeId, captures: &mut Captures<C>) -> bool {
        let mut next = parent + 1;
        self.children.iter().all(|pattern| {
            pattern.match_among(tree, parent, &mut next, captures) || pattern.is_optional
        })
    }

    /// Looks for this pattern among the children from `next` on, and moves `next` past it.
    fn match_among(
        &self,
        tree: &Tree,
        parent: NodeId,
        next: &mut NodeId,
        captures: &mut Captures<C>,
    ) -> bool {
        let is_code = |id: NodeId| tree.node(id).is_named && !tree.node(id).is_comment;
        let mut is_found = false;
        for child in tree.children_from(parent, *next) {
            let after = tree.node(child).after;
            let is_placed = !self.is_last || !tree.children_from(parent, after).any(is_code);
            if is_placed && self.matches(tree, child, captures) {
                is_found = true;
                *next = after;
                if !self.repeats {
                    break;
                }
            } else if self.is_next && is_code(child) {
                break;
            }
        }
        is_found
    }
}

impl<C: Capture> Predicate<C> {
    fn holds(&self, tree: &Tree, captures: &Captures<C>) -> bool {
        let mut texts = captures
            .iter()
            .filter(|(it, _)| *it == self.capture)
            .map(|&(_, node)| tree.text(node));
        texts.all(|text| self.condition.holds(text) != self.is_negated)
    }
}

impl Condition {
    fn holds(&self, text: &str) -> bool {
        match self {
            Self::AnyOf(choices) => choices.iter().any(|choice| choice == text),
            Self::Matches(pattern, compiled) => compiled
                .get_or_init(|| Regex::new(pattern).expect("a test compiles every query"))
                .is_match(text),
        }
    }
}
