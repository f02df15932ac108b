//! Compiles an ast-grep pattern for any of our grammars, and finds its matches in a tree.

use std::sync::LazyLock;

use ast_grep_core::matcher::{PatternBuilder, PatternNode};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Node, Pattern, PatternError};
use regex::{Captures, Regex};

use super::generators::with_generators;
use crate::syntax::{Language, Span};

/// Stands in for `$`, which few grammars allow in a name.
pub(super) const EXPANDO: char = 'µ';
static METAVARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\$\$\$([A-Z_][A-Z0-9_]*\b)?|\$\$?[A-Z_][A-Z0-9_]*\b").expect("valid")
});

pub(super) type Document = AstGrep<StrDoc<Grammar>>;

#[derive(Clone)]
pub(super) struct Grammar(Language);

pub(super) struct Matcher {
    pattern: Pattern,
    /// The pattern with a bare generator in place of some lists of arguments.
    variants: Vec<Pattern>,
    /// The longest word that every match holds.
    word: String,
}

impl Matcher {
    /// `None` if the text is not one whole expression, statement or declaration of the language.
    pub(crate) fn compile(text: &str, language: Language) -> Option<Self> {
        let patterns = &language.dialect().patterns;
        let replace = |found: &Captures| match &found[0] {
            global if patterns.variables.iter().any(|it| it == global) => global.to_owned(),
            variable => variable.replace('$', &EXPANDO.to_string()),
        };
        let text = METAVARIABLE.replace_all(text.trim(), replace);
        let pattern = patterns
            .contexts
            .iter()
            .find_map(|context| parse_within(&text, context, language))?;
        // A lone metavariable would forbid everything.
        let is_variable = matches!(pattern.node, PatternNode::MetaVar { .. });
        (!is_variable).then(|| Self {
            word: longest_word(&pattern.node).to_owned(),
            variants: with_generators(&pattern, &text, language),
            pattern,
        })
    }

    /// Saves parsing a text that cannot match.
    pub(crate) fn may_match(&self, text: &str) -> bool {
        text.contains(&self.word)
    }

    /// Visits only the nodes that hold the pattern's word.
    pub(crate) fn find(&self, document: &Document) -> Vec<Span> {
        let places: Vec<usize> = document
            .source()
            .match_indices(&self.word)
            .map(|it| it.0)
            .collect();
        let holds_word = |node: &Node<_>| {
            let range = node.range();
            places
                .get(places.partition_point(|&at| at < range.start))
                .is_some_and(|&at| at < range.end)
        };
        let (mut found, mut pending) = (Vec::new(), vec![document.root()]);
        while let Some(node) = pending.pop() {
            let mut patterns = std::iter::once(&self.pattern).chain(&self.variants);
            if patterns.any(|it| node.matches(it)) && !self.leaves_arguments(&node) {
                found.push(Span::from(node.range()));
            }
            pending.extend(
                node.children()
                    .filter(|child| !child.is_extra() || child.is_error())
                    .filter(holds_word),
            );
        }
        found
    }

    /// With no closing parenthesis to stop at, `eval $A` would match the start of `eval a, b`.
    fn leaves_arguments(&self, node: &Node<'_, StrDoc<Grammar>>) -> bool {
        let written =
            (node.field("arguments")).filter(|_| node.lang().0.dialect().scoping.bare_calls);
        let (Some(written), PatternNode::Internal { children, .. }) = (written, &self.pattern.node)
        else {
            return false;
        };
        let wanted = match &children[..] {
            [.., PatternNode::Internal { kind_id, children }] if *kind_id == written.kind_id() => {
                &children[..]
            }
            // A lone metavariable takes the place of the whole list.
            [.., name, last @ PatternNode::MetaVar { .. }] if !is_sign(name) => {
                std::slice::from_ref(last)
            }
            _ => return false,
        };
        let arguments = written
            .children()
            .filter(|it| it.is_named() && !it.is_extra());
        !wanted.iter().any(is_ellipsis)
            && arguments.count() != wanted.iter().filter(|it| !is_sign(it)).count()
    }
}

pub(super) fn document(text: &str, language: Language, tree: tree_sitter::Tree) -> Document {
    AstGrep::doc(StrDoc {
        src: text.to_owned(),
        lang: Grammar(language),
        tree,
    })
}

fn parse_within(text: &str, context: &str, language: Language) -> Option<Pattern> {
    let (before, after) = context.split_once('…')?;
    let document =
        AstGrep::doc(StrDoc::try_new(&format!("{before}{text}{after}"), Grammar(language)).ok()?);
    let range = before.len()..before.len() + text.len();
    // `$$$` is no statement or member in most grammars, but stands for any number of them.
    let is_fault = |node: Node<_>| {
        (node.is_missing() && node.kind() != ";")
            || (node.is_error() && !node.text().starts_with(EXPANDO))
    };
    if document.root().dfs().any(is_fault) {
        return None;
    }
    let innermost = document
        .root()
        .dfs()
        .filter(|node| node.range() == range && node.is_named())
        .last()?;
    let is_list = innermost.parent().is_none() || innermost.kind().starts_with("statement");
    (!is_list && !innermost.is_error()).then(|| Pattern::from(innermost))
}

pub(super) fn is_sign(node: &PatternNode) -> bool {
    matches!(
        node,
        PatternNode::Terminal {
            is_named: false,
            ..
        }
    )
}

pub(super) fn is_ellipsis(node: &PatternNode) -> bool {
    use MetaVariable::{MultiCapture, Multiple};
    matches!(
        node,
        PatternNode::MetaVar {
            meta_var: Multiple | MultiCapture(_)
        }
    )
}

fn longest_word(node: &PatternNode) -> &str {
    match node {
        PatternNode::MetaVar { .. } => "",
        PatternNode::Terminal { text, .. } => text,
        PatternNode::Internal { children, .. } => children
            .iter()
            .map(longest_word)
            .max_by_key(|it| it.len())
            .unwrap_or_default(),
    }
}

impl ast_grep_core::Language for Grammar {
    fn expando_char(&self) -> char {
        EXPANDO
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.grammar().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.grammar().field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.grammar()
    }
}
