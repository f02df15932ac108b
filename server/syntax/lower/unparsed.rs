//! Finds paths and calls in code that the grammar left unparsed: macro input and quoted types.
//! Also notes what syntax errors kept from being read.

use super::tags::Role;
use super::{Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{List, Literal, Span, Term, TermId, words};

impl Lowering<'_> {
    pub(super) fn note_syntax_errors(&mut self) {
        let tree = self.tree;
        for node in (0..tree.len()).take_while(|_| tree.errors > 0) {
            let span = tree.span(node);
            let is_error = tree.node(node).is_error();
            if is_error
                && self
                    .facts
                    .unparsed
                    .last()
                    .is_none_or(|it| it.end <= span.start)
            {
                self.facts.unparsed.push(span);
            }
            let is_skipped = is_error || tree.node(tree.node(node).parent).is_error();
            if is_skipped && tree.is_leaf(node) && !tree.node(node).is_comment {
                for (offset, word) in words(tree.text(node)) {
                    let name = self.intern(word);
                    self.facts
                        .skipped_words
                        .push((name, span.start + offset as u32));
                }
            }
        }
    }

    /// Follows chains such as `a::b(c).d()` through bare tokens, and gives a list of the first.
    pub(super) fn scan_tokens(&mut self, group: NodeId) -> TermId {
        let tree = self.tree;
        let (mut chain, mut first) = (TermId::UNKNOWN, None);
        let mut previous = "";
        for token in tree.children(group) {
            let text = tree.text(token);
            let is_link = matches!(previous, "." | "::");
            chain = match self.role(token) {
                Role::Identifier if is_link => self.member_of(chain, token),
                Role::Identifier
                    if matches!(previous, "$" | "fn" | "'") || self.is_named_only(token) =>
                {
                    TermId::UNKNOWN
                }
                Role::Identifier | Role::This => self.visit(token),
                Role::Block => self.macro_input(token),
                Role::Tokens if text.starts_with('(') && chain.is_known() => {
                    self.call_in_tokens(chain, token)
                }
                Role::Tokens => {
                    self.visit(token);
                    // What another macro gives is no value of the project's.
                    if previous == "!" {
                        self.push(Term::Literal(Literal::Other))
                    } else {
                        TermId::UNKNOWN
                    }
                }
                _ if matches!(text, "." | "::") => chain,
                _ if text == "?" => self.wrap(chain, Term::Unwrap),
                _ => {
                    if chain.is_known() {
                        first.get_or_insert(chain);
                    }
                    TermId::UNKNOWN
                }
            };
            previous = text;
        }
        self.push(Term::Sequence(first.unwrap_or_default()))
    }

    /// A macro's name, a field's label or a named argument.
    fn is_named_only(&self, token: NodeId) -> bool {
        let next = self.tree.node(token).after;
        next < self.tree.len() && matches!(self.tree.text(next), "!" | ":" | "=")
    }

    /// The calls in the body of a C macro: each word before a `(` that is not a member.
    pub(super) fn scan_text(&mut self, body: NodeId) {
        let (text, offset) = (self.tree.text(body), self.tree.span(body).start as usize);
        let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_';
        for (open, _) in text.match_indices('(').take(256) {
            let before = text[..open].trim_end_matches(is_letter);
            let is_quoted = before.matches('"').count() % 2 == 1;
            if before.len() < open && !is_quoted && !before.ends_with(['.', '>', '#']) {
                let (name, since) = (
                    self.intern(&text[before.len()..open]),
                    self.facts.references.len(),
                );
                let callee =
                    self.use_name(name, Span::new(offset + before.len(), offset + open), false);
                self.call_with_unknown_arguments(since, callee);
            }
        }
    }

    fn call_with_unknown_arguments(&mut self, since: usize, callee: TermId) -> TermId {
        let unknown = self.push(Term::Spread(TermId::UNKNOWN));
        let arguments = self.list(&[unknown]);
        self.mark_call(since, callee, Term::Call { callee, arguments })
    }

    fn call_in_tokens(&mut self, callee: TermId, arguments: NodeId) -> TermId {
        let since = self.facts.references.len().saturating_sub(1);
        let call = self.call_with_unknown_arguments(since, callee);
        self.visit(arguments);
        call
    }

    /// A Python annotation in quotes: `"app.Flask | None"`, `"list[Item]"`.
    pub(super) fn quoted_type(&mut self, string: NodeId) -> TermId {
        /// Longer text is prose, as in `Annotated[int, "the number of ..."]`.
        const LONGEST: u32 = 200;
        let span = self.tree.span(string);
        let mut rest = Span {
            start: span.start + 1,
            end: span.end.saturating_sub(1),
        };
        if span.end - span.start > LONGEST {
            TermId::UNKNOWN
        } else {
            self.quoted_union(&mut rest)
        }
    }

    fn quoted_union(&mut self, rest: &mut Span) -> TermId {
        let mut choices = Terms::new();
        while choices.is_empty() || self.take_quoted(rest, '|') {
            let object = self.quoted_path(rest);
            let mut arguments = Terms::new();
            while self.take_quoted(rest, if arguments.is_empty() { '[' } else { ',' }) {
                arguments.push(self.quoted_union(rest));
            }
            let arguments = self.list(&arguments);
            let is_generic = arguments != List::EMPTY && self.take_quoted(rest, ']');
            choices.push(if is_generic {
                self.push(Term::Index { object, arguments })
            } else {
                object
            });
        }
        self.join(&choices, Term::Union)
    }

    fn quoted_path(&mut self, rest: &mut Span) -> TermId {
        let mut path = TermId::UNKNOWN;
        while !path.is_known() || self.take_quoted(rest, '.') {
            while self.take_quoted(rest, ' ') {}
            let text = rest.slice(self.tree.source);
            let word = text
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
                .unwrap_or_default();
            if word.is_empty() {
                break;
            }
            let (name, span) = (
                self.intern(word),
                Span {
                    end: rest.start + word.len() as u32,
                    ..*rest
                },
            );
            rest.start = span.end;
            if path.is_known() {
                path = self.push(Term::Member { object: path, name });
                self.refer(name, span, path);
            } else {
                path = self.use_name(name, span, true);
            }
        }
        while self.take_quoted(rest, ' ') {}
        path
    }

    fn take_quoted(&self, rest: &mut Span, mark: char) -> bool {
        let is_next = rest.slice(self.tree.source).starts_with(mark);
        rest.start += u32::from(is_next);
        is_next
    }
}
