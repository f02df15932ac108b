//! Finds how far a definition reaches, and what its attributes, keywords and tokens say.

use super::Lowering;
use super::definitions::Outline;
use super::tags::{Role, Slot};
use crate::syntax::repair::Repair;
use crate::syntax::tree::{NodeId, Tree};
use crate::syntax::{Definition, Fingerprint, Kind, Modifiers, Scope, Span, Term, literals};

impl Lowering<'_> {
    /// Fills in a definition's spans, modifiers and fingerprints.
    pub(super) fn measure(&mut self, definition: &mut Definition, outline: Outline, index: u32) {
        let tree = self.tree;
        let last = self.outermost_wrapper(outline.node);
        let first = self.first_attribute(last);
        let head_end = outline.name.or(outline.body).unwrap_or(outline.node + 1);
        let head = self.read_head(first, head_end);

        definition.modifiers = head.modifiers;
        definition.span = Span {
            start: tree.span(first).start,
            end: self.end_of_code(last),
        };
        let start = head
            .first_word
            .map_or(tree.span(head_end.min(tree.len() - 1)).start, |word| {
                tree.span(word).start
            });
        let start = start.clamp(definition.span.start, definition.span.end);
        definition.name_span = outline
            .name
            .map_or(Span { start, end: start }, |name| tree.span(name));
        let before_body =
            |body: NodeId| (first..body).rfind(|&it| tree.is_leaf(it) && !tree.node(it).is_comment);
        let end = outline
            .body
            .map_or(definition.span.end, |body| {
                before_body(body).map_or(start, |it| tree.span(it).end)
            })
            .max(start);
        definition.signature = Span { start, end };
        definition.doc = outline
            .doc
            .map_or_else(|| self.comment_above(first), |doc| tree.span(doc));
        self.fingerprint(definition, outline, first, last);

        if self.dialect.scoping.explicit_exports && definition.parent == Scope::FILE {
            if head.is_default {
                let target = self.push(Term::Definition(index));
                self.export_as("default", target, definition.name_span);
            } else if !head.is_exported {
                definition.modifiers.set(Modifiers::PRIVATE);
            }
        }
    }

    fn outermost_wrapper(&self, node: NodeId) -> NodeId {
        let wraps = |outer: &NodeId| {
            let found = self.matched(*outer);
            matches!(found.role, Role::Wrapper | Role::Same)
                || (found.role == Role::Declaration
                    && self.items(&found).len() == 1
                    && !found.all(Slot::Type).any(|it| self.tree.holds(it, node)))
        };
        self.tree
            .ancestry(node)
            .skip(1)
            .take_while(wraps)
            .filter(|&it| self.role(it) != Role::Same)
            .last()
            .unwrap_or(node)
    }

    /// The first of the attributes written just before a node, or else the node.
    fn first_attribute(&self, node: NodeId) -> NodeId {
        let is_attribute = |&it: &NodeId| self.role(it) == Role::Attribute;
        let preceding = self
            .tree
            .preceding(node)
            .take_while(|it| self.tree.node(*it).is_comment || is_attribute(it));
        preceding.filter(is_attribute).last().unwrap_or(node)
    }

    /// Some grammars put the comments after a body inside it.
    fn end_of_code(&self, node: NodeId) -> u32 {
        let tree = self.tree;
        let last = tree.node(node).after - 1;
        if !tree.node(last).is_comment {
            return tree.span(node).end;
        }
        let code = (node..last).rfind(|&it| tree.is_leaf(it) && !tree.node(it).is_comment);
        tree.span(code.unwrap_or(node)).end
    }

    fn read_head(&self, first: NodeId, end: NodeId) -> Head {
        let tree = self.tree;
        let mut head = Head::default();
        let mut node = first;
        while node < end.min(tree.len()) {
            if tree.node(node).is_named && self.role(node) == Role::Attribute {
                let text = tree.text(node).trim_start_matches(['@', '#', '[']);
                head.modifiers.set(self.dialect.attributes.of(text));
                head.first_word = None;
                node = tree.node(node).after;
                continue;
            }
            if tree.is_leaf(node) && !tree.node(node).is_comment {
                head.read_word(node, tree.text(node));
            }
            node += 1;
        }
        head
    }

    /// The comments on the lines directly above a node.
    pub(super) fn comment_above(&self, node: NodeId) -> Span {
        let tree = self.tree;
        let (mut below, mut doc) = (node, None::<Span>);
        // The comment before a block's first statement can lie outside the block.
        let outer = tree
            .ancestry(node)
            .take_while(|&it| it != Tree::ROOT && tree.span(it).start == tree.span(node).start)
            .last();
        for comment in tree.preceding(outer.unwrap_or(node)) {
            if !tree.node(comment).is_comment
                || !tree.adjoins(comment, below)
                || !tree.starts_line(comment)
            {
                break;
            }
            doc = Some(Span {
                start: tree.span(comment).start,
                end: doc.unwrap_or(tree.span(comment)).end,
            });
            below = comment;
        }
        doc.unwrap_or_default()
    }

    fn fingerprint(
        &mut self,
        definition: &mut Definition,
        outline: Outline,
        first: NodeId,
        last: NodeId,
    ) {
        let tokens = &self.tokens;
        let (start, end) = (tokens.place(first).start, tokens.place(last).end);
        // A constant in a counted group gets its value from those above it.
        let group = self
            .tree
            .ancestry(first)
            .take(3)
            .find(|&it| self.role(it) == Role::Counted);
        let start = group.map_or(start, |it| tokens.place(it).start).min(end);
        let name = outline
            .name
            .map(|it| tokens.place(it))
            .filter(|it| start <= it.start && it.end <= end)
            .unwrap_or(start..start);
        let before = &tokens.stream[start..name.start];
        let body = outline.body.map_or(end, |body| tokens.place(body).start);
        let header_end = if (name.end..=end).contains(&body) {
            body
        } else {
            end
        };

        definition.shape = Fingerprint::of([before, &tokens.stream[name.end..end]]);
        definition.header = match header_end == end {
            true => definition.shape,
            false => Fingerprint::of([before, &tokens.stream[name.end..header_end]]),
        };
        if self.dialect.parsing.repairs.contains(&Repair::Preprocessor)
            && self.tree.has_error_within(first, last)
        {
            definition.shape = self.shape_by_letters(definition);
        }
        definition.fingerprint = definition.shape.named(&tokens.stream[name]);
        let is_outermost = self
            .facts
            .ancestry(definition.parent)
            .all(|it| self.facts.definition(it).kind == Kind::Module);
        if is_outermost && definition.kind != Kind::Module {
            self.top_level_places.push(start..end);
        }
    }

    /// Macros leave much valid C unparsed, and how the parser recovers depends on the layout.
    fn shape_by_letters(&self, definition: &Definition) -> Fingerprint {
        let Definition {
            span, name_span, ..
        } = *definition;
        let around_name = [
            Span {
                end: name_span.start,
                ..span
            },
            Span {
                start: name_span.end,
                ..span
            },
        ];
        let letters = around_name.map(|part| literals::letters(part.slice(self.tree.source)));
        Fingerprint::of(letters.iter().map(String::as_bytes))
    }

    pub(super) fn fingerprint_file(&mut self) {
        let stream = &self.tokens.stream;
        let mut from = 0;
        let mut between = Vec::new();
        for place in &self.top_level_places {
            between.push(&stream[from..place.start.max(from)]);
            from = from.max(place.end);
        }
        between.push(&stream[from..]);
        self.facts.top_level_fingerprint = Fingerprint::of(between);
        self.facts.fingerprint = Fingerprint::of([stream.as_slice()]);
    }
}

/// What comes before a definition's name.
#[derive(Default)]
struct Head {
    modifiers: Modifiers,
    /// The first token after the attributes.
    first_word: Option<NodeId>,
    is_exported: bool,
    is_default: bool,
}

impl Head {
    fn read_word(&mut self, node: NodeId, word: &str) {
        match word {
            "]" if self.first_word.is_none() => return,
            "static" => self.modifiers.set(Modifiers::STATIC),
            "private" | "fileprivate" => self.modifiers.set(Modifiers::PRIVATE),
            "partial" => self.modifiers.set(Modifiers::PARTIAL),
            "export" | "declare" => self.is_exported = true,
            "default" => self.is_default = true,
            _ => {}
        }
        self.first_word.get_or_insert(node);
    }
}
