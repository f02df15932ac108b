//! Lowers a syntax tree of any language to [`FileFacts`], led by the roles that its query gives.

mod aggregates;
mod alterations;
mod bindings;
mod bodies;
mod calls;
mod declarations;
mod definitions;
mod expressions;
mod extents;
mod functions;
mod generics;
mod imports;
mod keys;
mod moves;
mod narrowing;
mod output;
mod parameters;
mod qualified;
mod records;
mod remarks;
mod scopes;
mod signatures;
mod strings;
mod tags;
mod templates;
mod types;
mod unparsed;
mod wirings;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::bodies::Body;
pub(crate) use self::bodies::{Earlier, Lowered};
pub(crate) use self::remarks::may_have_remarks;
use self::scopes::{FrameKind, Scopes};
pub(crate) use self::tags::Tag;
use self::tags::{Match, Role, Slot};
use super::grammar::Grammar;
use super::tokens::Tokens;
use super::tree::{NodeId, Tree};
use super::{
    Dialect, FileFacts, Kind, Language, List, Name, NameId, Scope, Term, TermId, with_stack,
};

type Nodes = SmallVec<[NodeId; 8]>;
type Terms = SmallVec<[TermId; 8]>;

pub(crate) fn lower(language: Language, tree: &Tree) -> FileFacts {
    Lowering::of(language, tree, None).finish()
}

/// Like [`lower`], for a file that is being edited. Names keep the numbers that they had `earlier`.
pub(crate) fn lower_again(
    language: Language,
    tree: &Tree,
    earlier: Option<Earlier>,
) -> (FileFacts, Lowered) {
    let mut lowering = Lowering::of(language, tree, earlier);
    if earlier.is_some() && !lowering.has_kept_step() {
        return lower_again(language, tree, None);
    }
    let appended = lowering.facts.clone();
    let facts = lowering.finish();
    let Lowering { tokens, bodies, .. } = lowering;
    (
        facts,
        Lowered {
            facts: appended,
            tokens,
            bodies,
        },
    )
}

struct Lowering<'a> {
    tree: &'a Tree<'a>,
    grammar: &'a Grammar,
    dialect: &'static Dialect,
    tokens: Tokens,
    facts: FileFacts,
    interned: FxHashMap<Name, NameId>,
    scopes: Scopes,
    context: Context,
    /// The type that the place of the next visited node asks for.
    expected: TermId,
    /// What the current function returns so far.
    results: Terms,
    /// The supertypes of the current type so far.
    bases: Terms,
    narrowings: Vec<narrowing::Narrowing>,
    /// The type parameters written above the next definition.
    template: List,
    /// The closure that handles the route being lowered, and its name.
    handler: Option<(NodeId, NameId)>,
    /// Where the outermost definitions lie in the token stream.
    top_level_places: Vec<std::ops::Range<usize>>,
    depth: usize,
    bodies: Vec<Body>,
    earlier: Option<Earlier<'a>>,
}

/// What a node inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Context {
    scope: Scope,
    extension: Option<u32>,
    is_type: bool,
    /// Objects here only configure something, so their functions are not definitions.
    is_argument: bool,
    /// Members here belong to the type itself.
    is_static: bool,
    /// Definitions here are the last resort of a `cfg_if!`.
    is_fallback: bool,
    /// The innermost node of this function that may not run; the root if there is none.
    branch: NodeId,
    /// The type that a declaration gives its declarators.
    declared_type: TermId,
    /// The value that a match's arms take apart.
    subject: TermId,
    /// The value that the current function says it returns.
    result: TermId,
}

impl<'a> Lowering<'a> {
    /// Visits the whole tree.
    fn of(language: Language, tree: &'a Tree<'a>, earlier: Option<Earlier<'a>>) -> Self {
        let grammar = Grammar::of(language);
        let mut facts = FileFacts::empty(language);
        if let Some(earlier) = earlier {
            facts.names = earlier.lowered.facts.names.clone();
        }
        let names = (0..facts.names.count() as u32).map(NameId);
        let mut lowering = Lowering {
            tree,
            grammar,
            dialect: language.dialect(),
            tokens: Tokens::of(
                tree,
                &grammar.format,
                earlier.iter().flat_map(Earlier::tokens),
            ),
            interned: names.map(|id| (facts.name(id), id)).collect(),
            facts,
            scopes: Scopes::default(),
            context: Context::default(),
            expected: TermId::UNKNOWN,
            results: Terms::new(),
            bases: Terms::new(),
            template: List::EMPTY,
            handler: None,
            narrowings: Vec::new(),
            top_level_places: Vec::new(),
            depth: 0,
            bodies: Vec::new(),
            earlier,
        };
        lowering.interned.reserve(tree.len() as usize / 32);
        lowering.children(Tree::ROOT);
        lowering
    }

    fn matched(&self, node: NodeId) -> Match {
        Match::new(node, self.grammar.facts.first_match(self.tree, node))
    }

    fn role(&self, node: NodeId) -> Role {
        self.matched(node).role
    }

    fn visit(&mut self, node: NodeId) -> TermId {
        self.visit_match(&self.matched(node))
    }

    fn visit_match(&mut self, found: &Match) -> TermId {
        let expected = std::mem::take(&mut self.expected);
        self.depth += 1;
        let term = with_stack(self.depth, || {
            let has_scope = found.has(Slot::Scope);
            if has_scope {
                self.open_frame(FrameKind::Block);
            }
            self.visit_all(found, Slot::Before);
            let term = self.play(found, expected);
            self.visit_all(found, Slot::Visit);
            found
                .all(Slot::Annotation)
                .for_each(|written| _ = self.visit_type(written));
            if has_scope {
                self.close_frame();
            }
            term
        });
        self.depth -= 1;
        term
    }

    fn play(&mut self, found: &Match, expected: TermId) -> TermId {
        match found.role {
            Role::Wrapper if found.has(Slot::TypeParameters) => self.template(found),
            Role::Through | Role::Wrapper | Role::Counted => {
                return self.look_through(found.node, expected);
            }
            Role::Block if self.is_template(found.node) => self.define_template(found.node),
            Role::Block => return self.block(found, expected),
            Role::Definition(Kind::Key) => self.define_key(found),
            Role::Definition(kind) => return self.definition(found, kind),
            Role::Match => return self.match_on(found),
            Role::Arm => return self.arm(found),
            Role::Binding | Role::Assignment => return self.binding(found),
            Role::Require => return self.require(found),
            Role::Ignore | Role::Label => {}
            Role::Branch => self.branches(found),
            Role::Extension => self.extension(found),
            Role::Attribute => self.attribute(found),
            Role::Package => self.package(found),
            Role::Base => self.base(found),
            Role::CallSignature => self.call_signature(found),
            Role::TypeParameter => return self.type_variable(found),
            Role::Parameter => self.parameter(found, TermId::UNKNOWN, &mut Vec::new()),
            Role::Import | Role::ImportDefault | Role::ImportRoot | Role::ImportWildcard => {
                self.import(found)
            }
            Role::Export => self.export(found),
            Role::Declaration => self.declaration(found),
            Role::Accessor => self.accessors(found),
            Role::Callbacks => self.callbacks(found),
            Role::Locals => self.template_locals(found),
            Role::Aggregate => return self.aggregate(found, expected),
            Role::Conditions => self.conditions(found),
            Role::Text => self.scan_text(found.node),
            Role::Iteration => self.iteration(found),
            Role::Return | Role::Yield => self.result(found),
            Role::VariantPattern | Role::FieldPattern | Role::RecordPattern => {
                self.bind(found.node, TermId::UNKNOWN, bindings::How::Declare)
            }
            _ => return self.expression(found, expected),
        }
        TermId::UNKNOWN
    }

    /// A node with one child stands for that child.
    fn look_through(&mut self, node: NodeId, expected: TermId) -> TermId {
        let mut children = self.tree.named_children(node);
        match (children.next(), children.next()) {
            (Some(only), None) => self.visit_expecting(only, expected),
            _ => {
                self.children(node);
                TermId::UNKNOWN
            }
        }
    }

    /// Visits the children, and gives the last one's value.
    fn children(&mut self, node: NodeId) -> TermId {
        let tree = self.tree;
        tree.named_children(node)
            .fold(TermId::UNKNOWN, |_, child| self.visit(child))
    }

    fn block(&mut self, found: &Match, expected: TermId) -> TermId {
        let context = Context {
            is_static: self.context.is_static || found.has(Slot::Static),
            ..self.context
        };
        let (tree, mut last) = (self.tree, TermId::UNKNOWN);
        let mut statements = tree
            .named_children(found.get(Slot::Body).unwrap_or(found.node))
            .peekable();
        while let Some(statement) = statements.next() {
            let expected = if statements.peek().is_none() {
                expected
            } else {
                TermId::UNKNOWN
            };
            last = self.within(context, |this| this.visit_expecting(statement, expected));
        }
        if self.dialect.scoping.blocks_have_values {
            last
        } else {
            TermId::UNKNOWN
        }
    }

    /// Visits each child, apart from the condition, as code that may not run.
    fn branches(&mut self, found: &Match) {
        let tree = self.tree;
        for child in tree.named_children(found.node) {
            if !found.all(Slot::Before).any(|condition| condition == child) {
                self.visit_branch(child);
                self.widen(found.node);
            }
        }
    }

    fn visit_branch(&mut self, node: NodeId) -> TermId {
        self.within(
            Context {
                branch: node,
                ..self.context
            },
            |this| this.visit(node),
        )
    }

    fn visit_expecting(&mut self, node: NodeId, expected: TermId) -> TermId {
        self.expected = expected;
        self.visit(node)
    }

    fn visit_slot(&mut self, found: &Match, slot: Slot) -> TermId {
        found
            .get(slot)
            .map_or(TermId::UNKNOWN, |node| self.visit(node))
    }

    fn visit_all(&mut self, found: &Match, slot: Slot) {
        for node in found.all(slot) {
            self.visit(node);
        }
    }

    fn visit_type(&mut self, node: NodeId) -> TermId {
        self.within(
            Context {
                is_type: true,
                ..self.context
            },
            |this| this.visit(node),
        )
    }

    /// A value of the type in the `@type` slot.
    fn annotation(&mut self, found: &Match) -> TermId {
        let written = found
            .get(Slot::Type)
            .map_or(TermId::UNKNOWN, |node| self.visit_type(node));
        let value = self.wrap(written, Term::Instance);
        if found.has(Slot::Array) {
            self.wrap(value, Term::Sequence)
        } else {
            value
        }
    }

    /// The nodes in `@item` slots, and the children of those in `@items` slots.
    fn items(&self, found: &Match) -> Nodes {
        let mut items = Nodes::new();
        for (slot, node) in found.slots() {
            match slot {
                Slot::Item => items.push(node),
                Slot::Items => items.extend(self.tree.named_children(node)),
                _ => {}
            }
        }
        items
    }

    fn within<T>(&mut self, context: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    /// Works inside a definition, which inherits nothing from the code around it.
    fn inside<T>(&mut self, index: u32, kind: FrameKind, work: impl FnOnce(&mut Self) -> T) -> T {
        self.open_frame(kind);
        let context = Context {
            scope: Scope::of(index),
            branch: Tree::ROOT,
            ..Context::default()
        };
        let result = self.within(context, work);
        self.close_frame();
        result
    }
}
