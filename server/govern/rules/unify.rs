//! Whether one node of code fits a pattern.
//!
//! It is more lenient than ast-grep where a ban would otherwise miss: `$$$` takes any number of
//! nodes wherever it stands, named arguments come in any order, and modifiers, `?.` and `!` make
//! no difference.

use ast_grep_core::matcher::{PatternNode, kind_utils};
use ast_grep_core::meta_var::{MetaVarEnv, MetaVariable};
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Language as _, Node};

use super::matcher::{EXPANDO, Grammar, is_ellipsis};

pub(super) type Code<'t> = Node<'t, StrDoc<Grammar>>;

/// What the metavariables stand for in one attempt.
pub(super) struct Bindings<'p, 't> {
    bound: Vec<(&'p MetaVariable, Vec<Code<'t>>)>,
    /// How many `$$$` of one list are tried again after a later one has failed. That can help only
    /// if a metavariable is written twice, and each multiplies the time.
    retries: usize,
}

#[derive(PartialEq)]
enum Fit {
    Yes,
    No,
    /// Nor would it fit if an earlier `$$$` took more.
    Never,
}

impl<'p, 't> Bindings<'p, 't> {
    pub(super) fn of(pattern: &'p PatternNode, code: &Code<'t>, repeats: bool) -> Option<Self> {
        let mut bindings = Self {
            bound: Vec::new(),
            retries: if repeats { 2 } else { 0 },
        };
        bindings.fits_itself(pattern, code).then_some(bindings)
    }

    pub(super) fn into_environment(self) -> MetaVarEnv<'t, StrDoc<Grammar>> {
        let mut environment = MetaVarEnv::new();
        for (variable, mut nodes) in self.bound {
            match variable {
                MetaVariable::Capture(name, _) => environment.insert(name, nodes.remove(0)),
                MetaVariable::MultiCapture(name) => environment.insert_multi(name, nodes),
                MetaVariable::Dropped(_) | MetaVariable::Multiple => None,
            };
        }
        environment
    }

    /// Binds nothing if it fails.
    fn fits(&mut self, pattern: &'p PatternNode, code: &Code<'t>) -> bool {
        let before = self.bound.len();
        if self.fits_itself(pattern, code) {
            return true;
        }
        self.bound.truncate(before);
        let is_asserted = code.children().len() == 2
            && code
                .child(1)
                .is_some_and(|it| matches!(&*it.text(), "!" | "!!" | "?"));
        is_asserted && code.child(0).is_some_and(|it| self.fits(pattern, &it))
    }

    fn fits_itself(&mut self, pattern: &'p PatternNode, code: &Code<'t>) -> bool {
        match pattern {
            PatternNode::MetaVar { meta_var } => {
                let wants_named = matches!(
                    meta_var,
                    MetaVariable::Capture(_, true) | MetaVariable::Dropped(true)
                );
                (code.is_named() || !wants_named) && self.bind(meta_var, std::slice::from_ref(code))
            }
            PatternNode::Terminal {
                text,
                is_named,
                kind_id,
            } => {
                let written = code.text();
                let is_same = || {
                    *text == written
                        || (text.contains(EXPANDO) && text.replace(EXPANDO, "$") == written)
                };
                (kind_utils::are_kinds_matching(*kind_id, code.kind_id())
                    && (!is_named || is_same()))
                    || matches!((&**text, &*written), (".", "?." | "&.") | ("->", "?->"))
            }
            PatternNode::Internal { kind_id, children } if code.kind() == "modifiers" => {
                let is_there = |it| code.children().any(|part| self.fits(it, &part));
                *kind_id == code.kind_id() && children.iter().all(is_there)
            }
            PatternNode::Internal { kind_id, children } => {
                is_of_kind(code, *kind_id) && self.fits_list(children, code.children().collect())
            }
        }
    }

    fn fits_list(&mut self, written: &'p [PatternNode], mut parts: Vec<Code<'t>>) -> bool {
        parts.retain(|it| (!it.is_extra() || it.is_error()) && (it.is_named() || it.text() != ","));
        let is_open =
            written.iter().any(|it| is_token(it, &[","])) && written.iter().any(is_ellipsis);
        let wanted = written.iter().filter(|it| !is_token(it, &[","]));
        let (named, ordered): (Vec<_>, Vec<_>) =
            wanted.partition(|it| is_open && is_named_item(it));
        for item in &named {
            let Some(at) = parts.iter().position(|part| self.fits(item, part)) else {
                return false;
            };
            parts.remove(at);
        }
        if self.fits_in_order(&ordered, &parts, 0) == Fit::Yes {
            return true;
        }
        !named.is_empty() && {
            parts.retain(|it| {
                !it.child(1)
                    .is_some_and(|it| NAMING_SIGNS.contains(&&*it.text()))
            });
            self.fits_in_order(&ordered, &parts, 0) == Fit::Yes
        }
    }

    /// Code may have signs that the pattern lacks, and may go on after it. Binds nothing if it fails.
    fn fits_in_order(
        &mut self,
        mut wanted: &[&'p PatternNode],
        mut parts: &[Code<'t>],
        ellipses: usize,
    ) -> Fit {
        let before = self.bound.len();
        let fit = loop {
            let Some((&next, rest)) = wanted.split_first() else {
                return Fit::Yes;
            };
            if is_ellipsis(next) {
                break self.fits_after_ellipsis(next, rest, parts, ellipses);
            }
            let Some((part, later)) = parts.split_first() else {
                break Fit::No;
            };
            let is_terminal = matches!(next, PatternNode::Terminal { .. });
            let is_variable = matches!(next, PatternNode::MetaVar { .. });
            if !(is_variable && is_modifier(part)) && self.fits(next, part) {
                wanted = rest;
            } else if (!is_terminal || part.is_named())
                && !matches!(&*part.text(), "?." | "?")
                && !is_modifier(part)
            {
                break Fit::No;
            }
            parts = later;
        };
        if fit != Fit::Yes {
            self.bound.truncate(before);
        }
        fit
    }

    fn fits_after_ellipsis(
        &mut self,
        ellipsis: &'p PatternNode,
        mut rest: &[&'p PatternNode],
        parts: &[Code<'t>],
        ellipses: usize,
    ) -> Fit {
        while rest.first().is_some_and(|it| is_token(it, &[";"])) {
            rest = &rest[1..];
        }
        let least = if rest.is_empty() { parts.len() } else { 0 };
        for taken in least..=parts.len() {
            let before = self.bound.len();
            match self.fits_in_order(rest, &parts[taken..], ellipses + 1) {
                Fit::Yes => match ellipsis {
                    PatternNode::MetaVar { meta_var } if !self.bind(meta_var, &parts[..taken]) => {
                        self.bound.truncate(before);
                    }
                    _ => return Fit::Yes,
                },
                Fit::Never if ellipses >= self.retries => break,
                Fit::No | Fit::Never => {}
            }
        }
        Fit::Never
    }

    fn bind(&mut self, variable: &'p MetaVariable, nodes: &[Code<'t>]) -> bool {
        if matches!(variable, MetaVariable::Dropped(_) | MetaVariable::Multiple) {
            return true;
        }
        let tokens = |nodes: &[Code<'t>]| -> Vec<String> {
            let leaves = nodes.iter().flat_map(|it| it.dfs());
            let leaves = leaves
                .filter(|it| it.is_named_leaf() || it.is_leaf())
                .filter(|it| !it.is_extra());
            leaves.map(|it| it.text().into_owned()).collect()
        };
        if let Some((_, earlier)) = self.bound.iter().find(|it| it.0 == variable) {
            return tokens(earlier) == tokens(nodes);
        }
        self.bound.push((variable, nodes.to_vec()));
        true
    }
}

const NAMING_SIGNS: [&str; 3] = ["=", ":", "=>"];

/// Such as `public` or an annotation, which a pattern for a declaration need not write.
fn is_modifier(code: &Code<'_>) -> bool {
    let kind = code.kind();
    matches!(
        &*kind,
        "modifiers"
            | "modifier"
            | "visibility_modifier"
            | "accessibility_modifier"
            | "attribute_list"
    )
}

/// Whether `code` is of a kind, or is that kind's form for a value that may be null.
fn is_of_kind(code: &Code<'_>, kind: u16) -> bool {
    let plain_kind = || {
        Some(
            code.lang()
                .kind_to_id(code.kind().strip_prefix("nullsafe_")?),
        )
    };
    kind_utils::are_kinds_matching(kind, code.kind_id()) || plain_kind() == Some(kind)
}

/// A named argument, or a key with its value.
fn is_named_item(node: &PatternNode) -> bool {
    let PatternNode::Internal { children, .. } = node else {
        return false;
    };
    let is_label = |it: &PatternNode| matches!(it, PatternNode::Internal { children, .. } if children.last().is_some_and(|it| is_token(it, &[":"])));
    matches!(&children[..], [name, sign, ..] if is_token(sign, &NAMING_SIGNS) || is_label(name))
}

pub(super) fn is_token(node: &PatternNode, texts: &[&str]) -> bool {
    matches!(node, PatternNode::Terminal { text, is_named: false, .. } if texts.contains(&text.as_str()))
}
