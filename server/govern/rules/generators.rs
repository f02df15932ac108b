//! Python gives `f(x for x in y)` no list of arguments: the generator stands in its place.

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;

use super::matcher::{EXPANDO, is_ellipsis, is_sign};
use crate::syntax::Language;

const MAX_VARIANTS: usize = 16;

/// The pattern with a generator in place of the lists that would take one argument of any kind.
pub(super) fn with_generators(pattern: &Pattern, text: &str, language: Language) -> Vec<Pattern> {
    let Some(kinds) = &language.dialect().patterns.generators else {
        return Vec::new();
    };
    let kinds = kinds
        .each_ref()
        .map(|it| language.grammar().id_for_node_kind(it, true));
    let variant = |node| {
        let mut variant = pattern.clone();
        variant.node = node;
        variant
    };
    variants(&pattern.node, text, kinds)
        .into_iter()
        .skip(1)
        .map(variant)
        .collect()
}

/// The first is `node` as it is.
fn variants(
    node: &PatternNode,
    text: &str,
    kinds @ [list, generator]: [u16; 2],
) -> Vec<PatternNode> {
    let mut all = vec![node.clone()];
    let PatternNode::Internal { kind_id, children } = node else {
        return all;
    };
    for (at, child) in children.iter().enumerate() {
        let so_far = all.clone();
        for variant in variants(child, text, kinds).into_iter().skip(1) {
            all.extend(so_far.iter().cloned().map(|mut node| {
                if let PatternNode::Internal { children, .. } = &mut node {
                    children[at] = variant.clone();
                }
                node
            }));
        }
        all.truncate(MAX_VARIANTS);
    }
    let mut arguments = children
        .iter()
        .filter(|it| !is_sign(it) && !is_ellipsis(it));
    let takes_any_one = match (arguments.next(), arguments.next()) {
        (None, _) => children.iter().any(is_ellipsis),
        // One that is written twice must match the same code twice.
        (
            Some(PatternNode::MetaVar {
                meta_var: MetaVariable::Capture(name, _),
            }),
            None,
        ) => {
            text.split(|it: char| !it.is_alphanumeric() && it != '_')
                .filter(|it| it.strip_prefix(EXPANDO) == Some(name))
                .count()
                == 1
        }
        (Some(only), rest) => rest.is_none() && matches!(only, PatternNode::MetaVar { .. }),
    };
    if *kind_id == list && takes_any_one {
        let meta_var = MetaVariable::Multiple;
        all.push(PatternNode::Internal {
            kind_id: generator,
            children: vec![PatternNode::MetaVar { meta_var }],
        });
    }
    all
}
