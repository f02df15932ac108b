//! Compiles an ast-grep pattern for any of our grammars, and finds its matches in a tree.

use std::borrow::Cow;
use std::sync::LazyLock;

use ast_grep_core::matcher::{PatternBuilder, PatternNode, kind_utils};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Node, Pattern, PatternError};
use regex::{Captures, Regex};

use super::cues::Cue;
use super::generators::with_generators;
use super::macros;
use super::objects::TimedObject;
use super::unify::{Bindings, is_token};
use crate::syntax::{Language, Span};

/// Stands in for `$`, which few grammars allow in a name.
pub(super) const EXPANDO: char = 'µ';
/// Leads a rule object's pattern that brings no `context` of its own, and so needs one of ours.
pub(super) const WHOLE_PATTERN: char = '\u{1}';
static METAVARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\$\$\$([A-Z_][A-Z0-9_]*\b)?|\$\$?[A-Z_][A-Z0-9_]*\b").expect("valid")
});

pub(super) type Document = AstGrep<StrDoc<Grammar>>;

#[derive(Clone)]
pub(super) struct Grammar(pub Language);

/// Why a pattern could never match in a language. The later ones say more.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Refusal {
    Syntax,
    Comment,
    PartOfName,
    Object(String),
}

pub(super) struct Matcher {
    pattern: Pattern,
    /// The pattern with a bare generator in place of some lists of arguments, or as a member.
    variants: Vec<Pattern>,
    /// The longest word that every match holds.
    word: String,
    /// The names and literals that every match holds.
    names: Vec<String>,
    pub cues: Vec<Cue>,
    /// Whether a metavariable is written twice.
    repeats: bool,
}

impl Matcher {
    pub(super) fn compile(text: &str, language: Language) -> Result<Self, Refusal> {
        let text = with_expando(text.trim(), language);
        let pattern = parse(&text, language)?;
        // A lone metavariable would forbid everything.
        if matches!(pattern.node, PatternNode::MetaVar { .. }) {
            return Err(Refusal::Syntax);
        }
        let (mut terminals, mut names, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for leaf in leaves(&pattern.node) {
            match leaf {
                PatternNode::Terminal { text, is_named, .. } if !is_token(leaf, &[",", ";"]) => {
                    terminals.push(text.replace(EXPANDO, "$"));
                    names.extend(terminals.last().filter(|_| *is_named).cloned());
                }
                PatternNode::MetaVar {
                    meta_var: MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name),
                } => variables.push(name),
                _ => {}
            }
        }
        variables.sort_unstable();
        Ok(Self {
            cues: Cue::all(&text, &names, language),
            word: terminals
                .into_iter()
                .max_by_key(String::len)
                .unwrap_or_default(),
            names,
            repeats: variables.windows(2).any(|it| it[0] == it[1]),
            variants: [
                with_generators(&pattern, &text, language),
                as_member(&text, language),
            ]
            .concat(),
            pattern,
        })
    }

    /// Saves parsing a text that cannot match, whatever its imports rename.
    pub(super) fn may_match_somehow(&self, text: &str) -> bool {
        self.cues.iter().all(|it| it.is_in(text))
    }

    /// Whether the text may match in this very spelling.
    pub(super) fn may_match(&self, text: &str) -> bool {
        text.contains(&self.word) && self.names.iter().all(|it| text.contains(it))
    }

    /// The matches that `object` accepts too.
    pub(super) fn find(&self, document: &Document, object: Option<&TimedObject<'_>>) -> Vec<Span> {
        let find = |it: &Document| self.find_in_tree(it, object);
        macros::search(document, &|it| self.may_match(it), &find)
    }

    /// Visits only the nodes that hold the pattern's word.
    fn find_in_tree(&self, document: &Document, object: Option<&TimedObject<'_>>) -> Vec<Span> {
        let places: Vec<usize> =
            memchr::memmem::find_iter(document.source().as_bytes(), &self.word).collect();
        let holds_word = |node: &Node<_>| {
            let range = node.range();
            places
                .get(places.partition_point(|&at| at < range.start))
                .is_some_and(|&at| at < range.end)
        };
        let (mut found, mut pending) = (Vec::new(), vec![document.root()]);
        while let Some(node) = pending.pop() {
            let patterns = std::iter::once(&self.pattern).chain(&self.variants);
            let mut fits = patterns.filter_map(|it| Bindings::of(&it.node, &node, self.repeats));
            if fits.any(|bound| object.is_none_or(|it| it.accepts(&node, bound.into_environment())))
                && !self.leaves_arguments(&node)
            {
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

fn with_expando(text: &str, language: Language) -> Cow<'_, str> {
    let globals = &language.dialect().patterns.variables;
    METAVARIABLE.replace_all(text, |found: &Captures| match &found[0] {
        global if globals.iter().any(|it| it == global) => global.to_owned(),
        variable => variable.replace('$', &EXPANDO.to_string()),
    })
}

/// `text` must be one whole expression, statement or declaration of the language.
fn parse(text: &str, language: Language) -> Result<Pattern, Refusal> {
    let mut contexts = language.dialect().patterns.contexts.iter();
    let parsed = contexts.find_map(|context| parse_within(text, context, language));
    let pattern = parsed.unwrap_or(Err(Refusal::Syntax))?;
    let is_part_of_name = |leaf: &&PatternNode| {
        matches!(leaf, PatternNode::Terminal { text, .. }
            if text.contains(EXPANDO) && text.chars().all(|it| it.is_alphanumeric() || it == '_'))
    };
    match leaves(&pattern.node).iter().any(is_part_of_name) {
        true => Err(Refusal::PartOfName),
        false => Ok(pattern),
    }
}

/// What reads as something local, or as an assignment, may also be a member or an element's attribute.
fn as_member(text: &str, language: Language) -> Vec<Pattern> {
    let is_member = |pattern: &Pattern| {
        matches!(pattern.node, PatternNode::Internal { kind_id, .. }
            if matches!(language.grammar().node_kind_for_id(kind_id), Some("field_declaration" | "method_declaration" | "jsx_attribute")))
    };
    let contexts = language.dialect().patterns.contexts.iter();
    let readings = contexts.filter(|_| text.ends_with([';', '}']) || text.contains('='));
    readings
        .filter_map(|it| parse_within(text, it, language)?.ok())
        .filter(is_member)
        .collect()
}

fn parse_within(text: &str, context: &str, language: Language) -> Option<Result<Pattern, Refusal>> {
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
    (!is_list && !innermost.is_error()).then(|| match innermost.kind().contains("comment") {
        true => Err(Refusal::Comment),
        false => Ok(Pattern::from(innermost)),
    })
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
    match node {
        PatternNode::MetaVar { meta_var } => matches!(meta_var, Multiple | MultiCapture(_)),
        // Where the grammar allows no name, the parser's error takes in the comma after it.
        PatternNode::Internal { kind_id, children } => {
            kind_utils::is_error_kind(*kind_id)
                && children
                    .iter()
                    .all(|it| is_ellipsis(it) || is_token(it, &[","]))
        }
        PatternNode::Terminal { .. } => false,
    }
}

fn leaves(node: &PatternNode) -> Vec<&PatternNode> {
    match node {
        PatternNode::Internal { children, .. } => children.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

impl ast_grep_core::Language for Grammar {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        with_expando(query, self.0)
    }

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
        let mut whole = None;
        let built = builder.build(|source| {
            whole = source
                .strip_prefix(WHOLE_PATTERN)
                .map(|it| it.trim().to_owned());
            // Kotlin's scanner never returns from an annotation that ends the text.
            StrDoc::try_new(&format!("{source}\n"), self.clone())
        });
        whole.map_or(built, |text| {
            parse(&text, self.0).map_err(|_| PatternError::Parse(text.replace(EXPANDO, "$")))
        })
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.grammar()
    }
}
