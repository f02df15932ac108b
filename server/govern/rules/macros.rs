//! Lets a pattern see the code in macros, which the grammars of Rust and C leave as bare tokens.
//!
//! The macro around such code is blanked out and the file is parsed again, so the code keeps its
//! place, and a rule object still sees what encloses it.

use super::matcher::{Document, document};
use super::unify::Code;
use crate::syntax::{Language, MAX_MACRO_NESTING, Parsed, Span};

/// What `find` finds in a document, and then in each macro whose text `may_match`.
pub(super) fn search(
    whole: &Document,
    may_match: &dyn Fn(&str) -> bool,
    find: &dyn Fn(&Document) -> Vec<Span>,
) -> Vec<Span> {
    let (language, mut found, mut opened) = (whole.lang().0, find(whole), None);
    for _ in 0..MAX_MACRO_NESTING {
        let (mut text, inputs) = blank_macros(opened.as_ref().unwrap_or(whole), may_match);
        let Some(mut next) = inputs.first().and_then(|_| parse(&text, language)) else {
            break;
        };
        let spans: Vec<Span> = inputs.iter().map(|it| it.range().into()).collect();
        // The brackets around an input are no code of the author's.
        let is_inside = |span: &Span| {
            let input = spans[..spans.partition_point(|it| it.start <= span.start)].last();
            let is_bracketed = span.slice(whole.source()).starts_with(['(', '[', '{']);
            input.is_some_and(|it| it.contains(*span) && !(it == span && is_bracketed))
        };
        found.extend(find(&next).into_iter().filter(is_inside));

        let root = next.root().get_inner_node();
        let is_faulty = |input: &Code| {
            let around = root.descendant_for_byte_range(input.range().start, input.range().end);
            !input.is_leaf() && around.is_some_and(|it| it.has_error())
        };
        for input in inputs.into_iter().filter(is_faulty) {
            split_into_statements(&input, &mut text);
        }
        if text != next.source().as_bytes()
            && let Some(split) = parse(&text, language)
        {
            found.extend(find(&split).into_iter().filter(is_inside));
            next = split;
        }
        opened = Some(next);
    }
    found
}

/// The text with only the inputs left of its outermost macros, and those inputs in order.
fn blank_macros<'d>(
    document: &'d Document,
    may_match: &dyn Fn(&str) -> bool,
) -> (Vec<u8>, Vec<Code<'d>>) {
    let Some(macros) = &document.lang().0.dialect().patterns.macros else {
        return Default::default();
    };
    let (mut text, mut inputs) = (document.source().as_bytes().to_vec(), Vec::new());
    let mut pending = vec![(document.root(), false)];
    while let Some((node, is_in_macro)) = pending.pop() {
        let is_macro = macros.kinds.iter().any(|it| *it == node.kind());
        if is_macro {
            blank(&node, &mut text);
        }
        if is_in_macro && node.kind() == macros.input {
            let (start, code) = (node.range().start, node.text());
            // C's grammar takes a comment for part of the body, and it would hide the semicolon.
            let mut comments = code.match_indices("//").map(|it| it.0);
            let comment =
                comments.find(|&at| node.is_leaf() && code[..at].matches('"').count() % 2 == 0);
            let code = &code[..comment.unwrap_or(code.len())];
            text[start..start + code.len()].copy_from_slice(code.as_bytes());
            inputs.push(node);
        } else {
            let children = node.children().filter(|it| may_match(&it.text()));
            pending.extend(children.map(|it| (it, is_in_macro || is_macro)));
        }
    }
    inputs.sort_by_key(|it| it.range().start);
    (text, inputs)
}

/// An input with a syntax of its own, as that of `json!`, still has expressions between its signs.
fn split_into_statements(input: &Code<'_>, text: &mut [u8]) {
    let range = input.range();
    (text[range.start], text[range.end - 1]) = (b'{', b'}');
    for tree in input.dfs() {
        let is_block = text.get(tree.range().start) == Some(&b'{');
        let signs = tree
            .children()
            .filter(|it| is_block && matches!(&*it.kind(), "," | ":" | "=>"));
        signs.for_each(|it| blank(&it, text));
    }
}

/// Leaves only a semicolon of a node.
fn blank(node: &Code<'_>, text: &mut [u8]) {
    text[node.range()].fill(b' ');
    text[node.range().end - 1] = b';';
}

fn parse(text: &[u8], language: Language) -> Option<Document> {
    let text = str::from_utf8(text).ok()?;
    let tree = Parsed::new(language, text).ok()?.tree().clone();
    Some(document(text, language, tree))
}
